package lower

import (
	"math"
	"slices"

	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
)

// Prepare reshapes control flow, before scheduling, where that allows better instructions.
// It is optional, and leaves dead nodes to be swept.
func Prepare(fn *graph.Function) {
	g := fn.Graph
	private := !slices.ContainsFunc(fn.Signature.Params, func(p graph.Param) bool { return p.Align != 0 })
	var returns, branches []graph.Node
	for n := range graph.Node(g.Len()) {
		switch g.Op(n) {
		case graph.Return:
			returns = append(returns, n)
		case graph.If:
			if _, _, _, ok := junction(g, g.Left(n)); ok {
				branches = append(branches, n)
			}
		case graph.Local, graph.StackAlloc, graph.VaStart, graph.FrameAddress, graph.ReturnAddress:
			private = private && g.UseCount(n) == 0
		}
	}
	if private {
		// No callee can see into a frame whose address is never taken.
		for i := range g.Calls {
			g.Calls[i].Attrs |= graph.Tail
		}
	}
	for _, ret := range returns {
		splitReturn(fn, ret)
	}
	for len(branches) > 0 {
		branches = splitBranch(g, dense.Pop(&branches), branches)
	}
}

// splitReturn gives each tail call that leads to ret a Return of its own.
func splitReturn(fn *graph.Function, ret graph.Node) {
	g := fn.Graph
	if g.Op(g.ControlOf(ret)) != graph.Region {
		return
	}
	for _, tail := range ir.Tails(g, ret) {
		memory := g.FindProj(tail.Call, graph.ProjMemory)
		if memory != graph.None && mayJump(fn, tail.Call, tail.Results) && g.Permit("return after tail call") {
			g.Position = g.PositionOf(ret)
			tail.Cut(g)
			after := graph.Cursor{Graph: g, Control: g.FindProj(tail.Call, graph.ProjControl), Memory: memory}
			after.Return(tail.Results...)
		}
	}
}

// junction takes apart a condition that is first && second or first || second, and has no
// other user. The way ends is the one that first alone can decide for.
func junction(g *graph.Graph, n graph.Node) (first, second graph.Node, ends int64, ok bool) {
	switch op := g.Op(n); {
	case g.UseCount(n) != 1:
	case op == graph.And:
		return g.Left(n), g.Right(n), graph.ProjFalse, true
	case op == graph.Or:
		return g.Left(n), g.Right(n), graph.ProjTrue, true
	case op == graph.Select && g.Is(g.In(n, graph.InIfFalse), 0):
		return g.In(n, graph.InCondition), g.In(n, graph.InIfTrue), graph.ProjFalse, true
	case op == graph.Select && g.Is(g.In(n, graph.InIfTrue), -1):
		return g.In(n, graph.InCondition), g.In(n, graph.InIfFalse), graph.ProjTrue, true
	}
	return graph.None, graph.None, 0, false
}

// splitBranch tests the two parts of a junction one after the other, so that neither needs
// a register and the second may be skipped. It adds the branches that it leaves to pending.
func splitBranch(g *graph.Graph, branch graph.Node, pending []graph.Node) []graph.Node {
	cond := g.In(branch, graph.InCondition)
	first, second, ends, ok := junction(g, cond)
	if !ok || !g.Permit("split branch") {
		return pending
	}
	g.Position = g.PositionOf(branch)
	p := halfOf(graph.Probability(g.Aux(branch)), ends)
	var ways [2]graph.Node
	ways[graph.ProjTrue], ways[graph.ProjFalse] = g.Branch(g.ControlOf(branch), first, p)
	g.SetInput(branch, graph.InControl, ways[1-ends])
	g.SetInput(branch, graph.InCondition, second)
	g.SetAux(branch, int64(p))
	g.Remove(cond)
	late := g.FindProj(branch, ends)
	join := g.Add(graph.Region, graph.Control, 0, graph.None, ways[ends])
	g.MoveUses(late, join)
	g.AppendInputs(join, late)
	return append(pending, g.ControlOf(ways[ends]), branch)
}

// halfOf is the probability of each of two tests that together have p.
func halfOf(p graph.Probability, ends int64) graph.Probability {
	if ends == graph.ProjTrue {
		return halfOf(p.Negated(), graph.ProjFalse).Negated()
	}
	return graph.Probability(math.Sqrt(float64(p * graph.Certain)))
}
