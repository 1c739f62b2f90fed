package lower_test

import (
	"io"
	"strings"
	"testing"

	"pablo/graph"
	"pablo/lower"
	"pablo/regalloc"
	"pablo/sched"
)

func wordToWord() *graph.Signature {
	return &graph.Signature{Params: []graph.Param{{Type: graph.I64}}, Results: []graph.Param{{Type: graph.I64}}}
}

// unary is a function from a word to a word.
func unary(body func(c *graph.Cursor, x graph.Node) graph.Node) *graph.Function {
	g := graph.New(nil, 0)
	c := graph.Cursor{Graph: g, Control: graph.EntryControl, Memory: graph.EntryMemory}
	c.Return(body(&c, g.Param(0, graph.I64)))
	return &graph.Function{Symbol: 1, Signature: wordToWord(), Graph: g}
}

func callOut(c *graph.Cursor, x graph.Node) graph.Node {
	call := c.Call(graph.CallSite{Signature: wordToWord()}, c.Add(graph.Global, graph.Ptr, 2, graph.None), x)
	return c.Not(c.Add(graph.Proj, graph.I64, graph.ProjValue, call))
}

func wantError(t *testing.T, what string, err error, want string) {
	if t.Helper(); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, want %q", what, err, want)
	}
}

func TestWrongSignatures(t *testing.T) {
	for want, spoil := range map[string]func(*graph.Function){
		"symbol1: has no Signature":      func(f *graph.Function) { f.Signature = nil },
		"has no parameter 0":             func(f *graph.Function) { f.Signature.Params = nil },
		"but the Signature has 0":        func(f *graph.Function) { f.Signature.Results = nil },
		"parameter 0 is i64, but":        func(f *graph.Function) { f.Signature.Params[0].Type = graph.F64 },
		"): result 0 is i64, but":        func(f *graph.Function) { f.Signature.Results[0].Type = graph.I32 },
		"CallSite has no Signature":      func(f *graph.Function) { f.Graph.Calls[0].Signature = nil },
		"has no call result 0":           func(f *graph.Function) { f.Graph.Calls[0].Signature.Results = nil },
		"cannot take operands of types ": func(f *graph.Function) { f.Graph.Calls[0].Signature.Params = nil },
	} {
		fn := unary(callOut)
		spoil(fn)
		wantError(t, "Legalize", new(lower.Selector).Legalize(fn), want)
		_, err := new(lower.Selector).Select(fn, new(sched.Schedule))
		wantError(t, "Select", err, want)
	}
}

func TestIncompleteSchedules(t *testing.T) {
	for name, steps := range map[string]func(*sched.Schedule, *graph.Graph){
		"none":          func(*sched.Schedule, *graph.Graph) {},
		"FindBlocks":    (*sched.Schedule).FindBlocks,
		"Place":         (*sched.Schedule).Place,
		"Run and Place": func(s *sched.Schedule, g *graph.Graph) { s.Run(g); s.Place(g) },
		"another graph": func(s *sched.Schedule, _ *graph.Graph) { s.Run(unary(callOut).Graph) },
		"stale": func(s *sched.Schedule, g *graph.Graph) {
			s.Run(g)
			g.SetInput(s.Blocks[0].End, graph.InResults, g.Const(graph.I64, 1))
		},
	} {
		fn, schedule := unary(callOut), new(sched.Schedule)
		steps(schedule, fn.Graph)
		_, err := new(lower.Selector).Select(fn, schedule)
		wantError(t, name, err, "symbol1: call Schedule.Run")

		schedule.Run(fn.Graph)
		for range 2 {
			if _, err := new(lower.Selector).Select(fn, schedule); err != nil {
				t.Errorf("%s, then Run: %v", name, err)
			}
		}
	}
}

func TestEmitNeedsAllocation(t *testing.T) {
	for name, body := range map[string]func(*graph.Cursor, graph.Node) graph.Node{
		"call":     callOut,
		"identity": func(_ *graph.Cursor, x graph.Node) graph.Node { return x }, // every operand demands a register
		"constant": func(c *graph.Cursor, _ graph.Node) graph.Node { return c.Const(graph.I64, 5) },
		"square":   func(c *graph.Cursor, x graph.Node) graph.Node { return c.Binary(graph.Mul, x, x) },
	} {
		f, err := selectFor("", unary(body))
		if err != nil {
			t.Fatal(err)
		}
		wantError(t, name, lower.Emit(io.Discard, f, lower.Object), "allocate registers before Emit")
		if err := new(regalloc.Allocator).Allocate(f, regalloc.Options{}); err != nil {
			t.Fatal(err)
		}
		wantError(t, name, lower.Emit(io.Discard, f, 9), "format 9")
		if err := lower.Emit(io.Discard, f, lower.Object); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// What Legalize cuts up still agrees with the signatures that it leaves.
func TestLegalizedSignaturesAgree(t *testing.T) {
	for _, typ := range []graph.Type{
		graph.I1, graph.Int(24), graph.Int(128), graph.Int(200), graph.F32, graph.F80,
		graph.Vector(graph.I32, 2), graph.Vector(graph.I32, 3), graph.Vector(graph.I64, 8), graph.Vector(graph.I1, 8),
	} {
		g, one := graph.New(nil, 0), []graph.Param{{Type: typ}}
		signature := &graph.Signature{Params: one, Results: one}
		c := graph.Cursor{Graph: g, Control: graph.EntryControl, Memory: graph.EntryMemory}
		callee := g.Add(graph.Global, graph.Ptr, 2, graph.None)
		call := c.Call(graph.CallSite{Signature: signature}, callee, g.Param(0, typ))
		c.Return(g.Add(graph.Proj, typ, graph.ProjValue, call))
		fn := &graph.Function{Symbol: 1, Signature: signature, Graph: g}
		if err := new(lower.Selector).Legalize(fn); err != nil {
			t.Errorf("%v: %v", typ, err)
		} else if _, err := selectFor("", fn); err != nil {
			t.Errorf("%v: %v", typ, err)
		}
	}
}
