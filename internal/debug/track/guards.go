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

// unmet is the guard of a position that HideSpeculation has made.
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
	x := speculation{Tracker: t, Schedule: s, shownIn: slices.Repeat([]cfg.Block{cfg.None}, len(t.within))}
	for _, b := range s.TreeOrder {
		nodes := s.Blocks[b].Nodes
		for i, n := range nodes {
			if op := t.g.Op(n); i == 0 || op.IsEffect() || op == graph.Return {
				x.show(t.placeOf(t.g.PositionOf(n)).guard, b)
			}
		}
		var last, hidden graph.Position
		for _, n := range nodes {
			if p := t.g.PositionOf(n); p != last {
				last, hidden = p, x.hide(p, b)
			}
			t.g.SetPosition(n, hidden)
		}
	}
}

type speculation struct {
	*Tracker
	*sched.Schedule
	shownIn []cfg.Block // by guard: the last block that showed it. In preorder, no earlier one is of use.
}

func (s *speculation) holds(x guard, in cfg.Block) bool {
	return x == 0 || s.shownIn[x] != cfg.None && s.Dominates(s.shownIn[x], in)
}

func (s *speculation) show(x guard, in cfg.Block) {
	for ; !s.holds(x, in); x = s.within[x] {
		s.shownIn[x] = in
	}
}

func (s *speculation) hide(p graph.Position, in cfg.Block) graph.Position {
	at := s.placeOf(p)
	if s.holds(at.guard, in) {
		return p
	}
	line, call := s.g.Explain(p)
	hidden := s.g.NewPosition(line, s.hide(call, in))
	s.setPlace(hidden, place{instance: at.instance, guard: unmet})
	return hidden
}

// IsSpeculated reports whether HideSpeculation has made a position.
func (t *Tracker) IsSpeculated(p graph.Position) bool { return t.placeOf(p).guard == unmet }
