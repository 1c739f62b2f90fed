package graph_test

import (
	"strings"
	"testing"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/ir"
	"pablo/internal/ir/ssa"
)

// countdown builds `for n != 0 { n-- }; return n`, and gives the subtraction and the branch too.
func countdown() (g *graph.Graph, step, branch graph.Node) {
	var flow cfg.Flow
	flow.Reset(4)
	for _, e := range [][2]cfg.Block{{0, 1}, {1, 2}, {1, 3}, {2, 1}} {
		flow.AddEdge(e[0], e[1])
	}
	flow.Analyze()
	var b ssa.Builder
	g = graph.New(nil, 0)
	g.Trace.Names = true
	b.Start(g, &flow)
	n, unread := b.NewVariable(graph.I32, "n"), b.NewVariable(graph.I32, "unread")
	b.Assigns(n, 0)
	b.Assigns(n, 2)
	b.Assigns(unread, 2)
	for block := range b.Blocks() {
		switch block {
		case 0:
			b.Set(n, b.Param(0, graph.I32))
			b.Jump()
		case 1:
			head := b.Control
			b.Branch(b.CompareConst(graph.Ne, b.Get(n), 0), 0)
			branch = ir.Successor(b.Graph, head)
		case 2:
			step = b.BinaryConst(graph.Sub, b.Get(n), 1)
			b.Set(n, step)
			b.Set(unread, step)
			b.Jump()
		case 3:
			b.Return(b.Get(n))
		}
	}
	return b.Graph, step, branch
}

func TestBuilderMakesPrunedSSA(t *testing.T) {
	const want = `%1 = Start
  %2 = Proj memory of %1
  %3 = Proj i32 #0 of %1
%4 = Proj control of %1
%5 = Region %4, %10
  %6 = Phi %2, %6 at %5
  %n.7 = Phi i32 %3, %11 at %5
  %8 = Cmp i1 ne %n.7, 0
%9 = If %8 at %5
%10 = Proj true of %9
  %11 = Sub i32 %n.7, 1
%12 = Proj false of %9
%13 = Return %6, %n.7 at %12
`
	g, _, _ := countdown()
	if err := g.Verify(); err != nil {
		t.Error(err)
	}
	if got := g.Text(nil); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestVerifyRejects(t *testing.T) {
	for want, damage := range map[string]func(g *graph.Graph, step, branch graph.Node){
		"cannot take operands": func(g *graph.Graph, step, _ graph.Node) {
			g.SetInput(step, graph.InRight, g.Const(graph.I64, 1))
		},
		"was removed": func(g *graph.Graph, step, _ graph.Node) { g.Remove(step) },
		"lacks input 2": func(g *graph.Graph, step, _ graph.Node) {
			g.SetInput(step, graph.InRight, graph.None)
		},
		"does not match its region": func(g *graph.Graph, step, _ graph.Node) { g.AppendInputs(g.Left(step), step) },
		"control successors": func(g *graph.Graph, _, branch graph.Node) {
			g.Add(graph.Halt, graph.Void, 0, g.ControlOf(branch), graph.EntryMemory)
		},
		"needs control": func(g *graph.Graph, step, _ graph.Node) {
			g.SetInput(step, graph.InRight, g.Add(graph.UDiv, graph.I32, 0, graph.None, g.Left(step), g.Left(step)))
		},
	} {
		g, step, branch := countdown()
		damage(g, step, branch)
		if err := g.Verify(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
}
