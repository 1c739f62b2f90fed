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

// MarkSpeculated marks the nodes that run although the source may never reach their lines: they have left a loop
// or the arm of a branch, or they stand for equal nodes elsewhere. The start of a block, and its effects, show which
// guards hold in the blocks that it dominates.
func (t *Tracker) MarkSpeculated(s *sched.Schedule, marks []bool) {
	if t == nil || len(t.within) == 1 {
		return
	}
	// By guard: the last block that showed it. In preorder, no earlier one is of use.
	shownIn := slices.Repeat([]cfg.Block{cfg.None}, len(t.within))
	holds := func(x guard, in cfg.Block) bool {
		return x == 0 || shownIn[x] != cfg.None && s.Dominates(shownIn[x], in)
	}
	guardOf := func(n graph.Node) guard { return t.placeOf(t.g.PositionOf(n)).guard }
	for _, b := range s.TreeOrder {
		nodes := s.Blocks[b].Nodes
		for i, n := range nodes {
			if op := t.g.Op(n); i == 0 || op.IsEffect() || op == graph.Return {
				for x := guardOf(n); !holds(x, b); x = t.within[x] {
					shownIn[x] = b
				}
			}
		}
		for _, n := range nodes {
			marks[n] = marks[n] || !holds(guardOf(n), b)
		}
	}
}
