package track

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/sched"
)

// guard stands for the source's blocks that run under one condition. Zero is for those that always run.
// Each other lies within another, which holds whenever it does.
type guard int32

// unmet is the guard of a position that has been hidden.
const unmet guard = -1

func (t *Tracker) newGuard(within guard) guard {
	t.within = append(t.within, within)
	return guard(len(t.within) - 1)
}

// findGuards gives a block the guard of its dominator if it always follows that, and else one of its own.
func (r *Recorder) findGuards(flow *cfg.Flow) {
	const exit = 0 // of the function, and so the entry of the reversed flow, where each block is numbered one higher
	backward := &r.backward
	backward.Reset(1 + flow.Len())
	for _, b := range flow.Order {
		if len(flow.Succs(b)) == 0 {
			backward.AddEdge(exit, 1+b)
		}
		for _, next := range flow.Succs(b) {
			backward.AddEdge(1+next, 1+b)
		}
	}
	backward.Analyze()
	r.guards = dense.Zeroed(r.guards, flow.Len())
	for _, b := range flow.Order[1:] {
		idom := flow.Idom(b)
		canEnd := backward.Reachable(1+b) && backward.Reachable(1+idom)
		alwaysFollows := len(flow.Succs(idom)) == 1 || canEnd && backward.Dominates(1+b, 1+idom)
		if r.guards[b] = r.guards[idom]; !alwaysFollows {
			r.guards[b] = r.newGuard(r.guards[idom])
		}
	}
}

// HideSpeculation is for the nodes that run although the source may never reach their lines: they have left a loop
// or the arm of a branch, or they stand for equal nodes elsewhere. It gives them positions with no variables, since
// those would have values that they may never take. The start of a block, and its effects, show which guards hold
// in the blocks that it dominates. It follows the last pass.
func (t *Tracker) HideSpeculation(s *sched.Schedule) {
	if t == nil || len(t.within) == 1 {
		return
	}
	// By guard: the last block that showed it. In preorder, no earlier one is of use.
	shownIn := slices.Repeat([]cfg.Block{cfg.None}, len(t.within))
	for _, b := range s.TreeOrder {
		holds := func(x guard) bool { return x <= 0 || shownIn[x] != cfg.None && s.Dominates(shownIn[x], b) }
		nodes := s.Blocks[b].Nodes
		for i, n := range nodes {
			if op := t.g.Op(n); i == 0 || op.IsEffect() || op == graph.Return {
				for x := t.guardOf(n); !holds(x); x = t.within[x] {
					shownIn[x] = b
				}
			}
		}
		t.hideAll(nodes, holds)
	}
}

// HideBeforeCopy is HideSpeculation for one block, whose copy may come to lie where a guard holds for another trip of a loop.
func (t *Tracker) HideBeforeCopy(nodes []graph.Node) {
	if t == nil || len(t.within) == 1 {
		return
	}
	var shown []guard
	for _, n := range nodes {
		isPinned := t.g.IsControl(n) || t.g.Op(n).IsEffect() || t.g.Op(n).IsBranch()
		if isPinned && !slices.Contains(shown, t.guardOf(n)) {
			shown = append(shown, t.guardOf(n))
		}
	}
	t.hideAll(nodes, func(x guard) bool {
		return x <= 0 || slices.ContainsFunc(shown, func(inner guard) bool { return t.liesWithin(inner, x) })
	})
}

func (t *Tracker) liesWithin(inner, outer guard) bool {
	for inner > outer { // a guard is made after those that it lies within
		inner = t.within[inner]
	}
	return inner == outer
}

func (t *Tracker) guardOf(n graph.Node) guard { return t.placeOf(t.g.PositionOf(n)).guard }

func (t *Tracker) hideAll(nodes []graph.Node, holds func(guard) bool) {
	var last, hidden graph.Position
	for _, n := range nodes {
		if p := t.g.PositionOf(n); p != last {
			last, hidden = p, t.hide(p, holds)
		}
		t.g.SetPosition(n, hidden)
	}
}

func (t *Tracker) hide(p graph.Position, holds func(guard) bool) graph.Position {
	at := t.placeOf(p)
	if holds(at.guard) {
		return p
	}
	line, call := t.g.LineAndCall(p)
	hidden := t.g.NewPosition(line, t.hide(call, holds))
	t.setPlace(hidden, place{instance: at.instance, guard: unmet})
	return hidden
}

// IsSpeculated reports whether a position has been hidden.
func (t *Tracker) IsSpeculated(p graph.Position) bool { return t.placeOf(p).guard == unmet }
