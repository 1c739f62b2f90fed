package lower

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// A call that is caught ends its block, and has the Catch's two successors. It defines the registers
// in which the unwinder delivers an exception, so the allocator needs to know nothing more.

// thrownIn are the registers of a Landing's values.
var thrownIn = [...]mir.Reg{x86.RAX, x86.RDX}

// startWay begins a successor of a Catch. It is selected before the call is.
func (s *Selector) startWay(way graph.Node) {
	g, catch := s.g, s.g.ControlOf(way)
	call := ir.CaughtCall(g, catch)
	c := s.conventionOf(g.Calls[g.Aux(call)].Signature)
	if g.Aux(way) == graph.ProjReturned {
		s.fetchResults(call, c)
		return
	}
	for i, v := range s.resultsOf(ir.LandingOf(g, catch), ir.ProjException, len(thrownIn)) {
		if result := s.resultIn(call, c, thrownIn[i]); v != 0 && result != graph.None {
			s.add(s.f.NewInst(mir.Copy, mir.Operand{Var: v, Role: mir.Def}, mir.Operand{Var: s.variable(result)}))
		}
	}
}

// receiveThrown has a call define the values of its Landing, save those that share a register with a result.
func (s *Selector) receiveThrown(call, catch graph.Node) {
	for i, v := range s.resultsOf(ir.LandingOf(s.g, catch), ir.ProjException, len(thrownIn)) {
		if v != 0 && s.resultIn(call, &s.convention, thrownIn[i]) == graph.None {
			s.registers = append(s.registers, x86.Out(v, thrownIn[i]))
		}
	}
	s.registers = append(s.registers, x86.CaughtBy(s.g.Aux(catch)))
}

// resultIn is the result that a call leaves in a register, or None.
func (s *Selector) resultIn(call graph.Node, c *x86.Convention, r mir.Reg) graph.Node {
	if i := slices.IndexFunc(c.Results, func(p x86.Place) bool { return p.Reg == r }); i >= 0 {
		return s.g.FindProj(call, graph.ProjValue+int64(i))
	}
	return graph.None
}
