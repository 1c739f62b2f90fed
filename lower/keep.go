package lower

import (
	"slices"

	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// A function with a convention of its own keeps more registers than System V's do. It takes them as parameters and
// hands them back as results, so the allocator saves just those that are disturbed.

// kept is such a register, and the variable that has its first value.
type kept struct {
	register mir.Reg
	v        mir.Var
}

func (s *Selector) findKept() {
	if s.frame.kept = nil; len(s.fn.Keeps) == 0 {
		return
	}
	c := s.conventionOf(s.fn.Signature)
	returnsAddress := c.ResultsInMemory() || x86.ReturnedParam(s.fn.Signature) >= 0
	for _, r := range s.fn.Keeps {
		switch {
		case slices.Contains(c.Results, x86.Place{Reg: r}), r == x86.RAX && returnsAddress:
		case x86.BankOf(r) == x86.GPR:
			s.frame.kept = append(s.frame.kept, kept{r, s.newGPR()})
		case s.fn.Machine.HasFloats():
			size := xmmBytes
			if s.fn.KeepsLongVectors {
				size = s.features.RegisterBits() / 8
			}
			s.frame.kept = append(s.frame.kept, kept{r, s.f.NewVar(x86.Vec, uint8(size))})
		}
	}
}

// enter emits the function's first instruction, which defines s.registers and those that it keeps.
func (s *Selector) enter() {
	s.emit(x86.ENTRY, 0, s.registers...)
	if len(s.frame.kept) > 0 {
		s.receiveKept(&s.code[len(s.code)-1])
	}
	if s.fn.EntryHook != 0 {
		s.emit(x86.CALL, 0, x86.Direct(s.fn.EntryHook))
	}
}

// receiveKept makes a parameter that comes in a kept register a copy of that.
func (s *Selector) receiveKept(entry *mir.Inst) {
	var copies [][2]mir.Var
	for _, k := range s.frame.kept {
		own := mir.Operand{Var: k.v, Reg: k.register, Role: mir.Def}
		operands := s.f.OperandsOf(entry)
		if i := slices.IndexFunc(operands, func(o mir.Operand) bool { return o.Reg == k.register }); i >= 0 {
			copies, operands[i] = append(copies, [2]mir.Var{operands[i].Var, k.v}), own
		} else {
			s.f.Operands, entry.Count = append(s.f.Operands, own), entry.Count+1
		}
	}
	for _, c := range copies {
		s.bind(c[0], c[1], len(s.f.Operands))
	}
}

// returnKept adds to s.registers those that are kept, but for any in which a tail call passes an argument.
func (s *Selector) returnKept(arguments []x86.Place) {
	for _, k := range s.frame.kept {
		if !slices.Contains(arguments, x86.Place{Reg: k.register}) {
			s.registers = append(s.registers, x86.In(k.v, k.register))
		}
	}
}
