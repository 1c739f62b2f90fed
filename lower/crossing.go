package lower

import (
	"pablo/graph"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// Values cross a call in registers, each in its own. The exception is a vector of 32 bytes with AVX but no AVX2.
// It is computed by halves, which are joined on one side of the call and taken apart on the other.

// arrival is a register that a Start or a Call sets.
type arrival struct {
	tuple    graph.Node
	register mir.Reg
}

// sendInRegister adds the ith of some values to s.registers.
func (s *Selector) sendInRegister(values []graph.Node, params []graph.Param, places []x86.Place, i int) {
	if places[i].IsUpper {
		return
	}
	v := s.passed(values[i], &params[i])
	if x86.IsLowerHalf(places, i) {
		upper := s.passed(values[i+1], &params[i+1])
		v = s.vec(x86.Named("vinsertf128"), ymmBytes, x86.R(v), x86.R(upper), x86.Imm(1))
	}
	s.registers = append(s.registers, x86.In(v, places[i].Reg))
}

// receiveInRegisters adds to s.registers those in which a tuple gives values that are wanted.
func (s *Selector) receiveInRegisters(tuple graph.Node, values []mir.Var, places []x86.Place) {
	for i, v := range values {
		r := places[i].Reg
		if x86.IsLowerHalf(places, i) && (v != 0 || values[i+1] != 0) {
			v = s.joined(arrival{tuple, r})
		}
		if v != 0 && r != 0 && !places[i].IsUpper {
			s.registers = append(s.registers, x86.Out(v, r))
		}
	}
}

// takeHalves follows the instruction that receives those.
func (s *Selector) takeHalves(tuple graph.Node, values []mir.Var, places []x86.Place) {
	for i, v := range values {
		switch from := (arrival{tuple, places[i].Reg}); {
		case v == 0:
		case places[i].IsUpper:
			s.define(v, x86.Named("vextractf128"), ymmBytes, x86.R(s.joined(from)), x86.Imm(1))
		case x86.IsLowerHalf(places, i):
			s.bind(v, s.joined(from), len(s.f.Operands))
		}
	}
}

// joined is the variable that has both halves.
func (s *Selector) joined(a arrival) mir.Var {
	if s.frame.joined == nil {
		s.frame.joined = map[arrival]mir.Var{}
	}
	if s.frame.joined[a] == 0 {
		s.frame.joined[a] = s.f.NewVar(x86.Vec, ymmBytes)
	}
	return s.frame.joined[a]
}
