package lower

import (
	"pablo/graph"
	"pablo/internal/analysis/induction"
	"pablo/internal/ir"
	"pablo/sched"
)

// A loop's counter needs no copy if its old value is dead once the next is made. The scheduler
// sees to that, but folding an address into a later access moves a use of the old value down.
// So the step waits for the end of its block, or else the address is put in terms of it.

// maxStepUsers bounds the users of a step that are looked at.
const maxStepUsers = 8

// canWait reports whether nothing in the step n's block wants it before the branch there does.
func (s *Selector) canWait(n graph.Node, block *sched.Block) bool {
	g := s.g
	if g.UseCount(n) > maxStepUsers || g.Op(block.End) != graph.If && g.Op(block.End) != graph.Region {
		return false
	}
	for user := range g.Uses(n) {
		if g.Op(user) == graph.Trunc {
			user = ir.SoleUser(g, user)
		}
		switch {
		case user == graph.None:
			return false
		case g.Op(user) == graph.Phi, s.schedule.BlockOf(user) != s.schedule.BlockOf(n):
		case g.Op(user) != graph.Cmp || ir.SoleUser(g, user) != block.End:
			return false
		}
	}
	return true
}

// runsFirst reports whether step, if it dominates the node at hand, is made before it.
func (s *Selector) runsFirst(step graph.Node) bool {
	if s.nodes[step].waits && s.schedule.BlockOf(step) == s.block {
		return s.g.Op(s.node) == graph.If
	}
	return s.nodes[step].order < s.nodes[s.node].order
}

// afterStep puts a term of an address in terms of its next value, if that has been made already.
func (s *Selector) afterStep(term *graph.Node, scale int64, disp *int64) {
	step := s.nodes[*term].step
	if step == graph.None || !s.runsFirst(step) {
		return
	}
	k, constant := induction.Increment(s.g, step)
	if total := *disp - k*scale; constant && isDisplacement(k) && isDisplacement(total) &&
		s.schedule.Dominates(s.schedule.BlockOf(step), s.block) {
		*term, *disp = step, total
	}
}
