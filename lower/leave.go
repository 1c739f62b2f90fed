package lower

import (
	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// stackEnd needs no frame pointer, since any address in the stack gives the same.
func (s *Selector) stackEnd() mir.Var {
	inStack := s.gpr(x86.LEA, 8, x86.M(x86.Address{Space: x86.Outgoing}))
	return s.gpr(x86.OR, 8, x86.R(inStack), x86.Imm(deopt.StackAlign-1))
}

// poll tests the word against a register that is never zero. Unlike a test against an
// immediate, that fuses with its branch.
func (s *Selector) poll(n graph.Node) x86.Cond {
	word, end := deopt.Word(s.g.Aux(n)), s.reg(s.g.Left(n))
	address := x86.M(x86.Address{Base: end, Disp: word.Offset()})
	if word == deopt.CountWord {
		s.emit(x86.SUB, 8, address, x86.Imm(1))
		return x86.Equal
	}
	s.emit(x86.TEST, 8, address, x86.R(end))
	return x86.NotEqual
}

// leave hands a state to the runtime, which saves only the general registers.
func (s *Selector) leave(n graph.Node) {
	state := ir.State(s.g, n)
	exit := deopt.Exit{Scope: module.Scope(s.g, n), Locations: make([]deopt.Location, len(state))}
	variables := make([]mir.Var, len(state))
	for i, value := range state {
		if k, constant := s.g.Int(value); constant || value == graph.TopNode {
			exit.Locations[i] = deopt.Location{Place: deopt.Immediate, Value: k}
		} else {
			variables[i] = s.asInteger(value)
		}
	}
	for i, v := range variables {
		if v != 0 {
			s.emit(x86.STATE, 0, x86.R(v), x86.Imm(int64(i)))
		}
	}
	s.emit(x86.LEAVE, 0, x86.Direct(s.fn.Module.Runtime), x86.Imm(int64(len(x86.FrameOf(&s.f).Exits))))
	x86.FrameOf(&s.f).Exits = append(x86.FrameOf(&s.f).Exits, exit)
}

// holdStates keeps the allocator from making a state's value again where it is used,
// which would leave it in no register or slot.
func (s *Selector) holdStates() {
	if len(x86.FrameOf(&s.f).Exits) == 0 {
		return
	}
	held := make([]bool, len(s.f.Vars))
	for _, b := range s.blocks {
		for i := b.first; i < b.end; i++ {
			if inst := &s.code[i]; inst.Op == x86.STATE {
				held[s.f.OperandsOf(inst)[0].Var] = true
			}
		}
	}
	for _, b := range s.blocks {
		for i := b.first; i < b.end; i++ {
			if inst := &s.code[i]; inst.Flags&mir.Remat != 0 && held[s.f.OperandsOf(inst)[0].Var] {
				inst.Flags &^= mir.Remat
			}
		}
	}
}
