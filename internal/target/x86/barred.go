package x86

import (
	"fmt"
	"slices"

	"pablo/internal/target/cpu"
	"pablo/regalloc/mir"
)

// BarredError says that a function needs registers that its features bar.
type BarredError struct {
	Function, Registers string
	Line                int32 // of the source, or zero
}

func (e *BarredError) Error() string {
	return fmt.Sprintf("%s needs the %s registers for its floating point, but its target features take them away",
		e.Function, e.Registers)
}

// checkBars sees that no barred register is touched. The emitter adds no use of a vector register
// to a function that has none.
func (e *Emitter) checkBars() error {
	f, features := e.f, e.options.CPU
	if features&(cpu.NoSSE|cpu.NoX87) == 0 {
		return nil
	}
	isVector := func(o mir.Operand) bool { return o.Reg >= XMM0 }
	var found *BarredError
	for b := range f.Blocks {
		for i := range f.Blocks[b].Insts {
			switch in := &f.Blocks[b].Insts[i]; {
			case features.Has(cpu.NoX87) && FLD <= in.Op && in.Op <= FPOP:
				found = &BarredError{f.Name, "x87", in.Line}
			case !features.Has(cpu.NoVectorRegisters) && (in.Op == ENTRY || in.Op == MOVAPS):
				// The first SSE suffices to save variadic arguments.
			case features.Has(cpu.NoSSE) && slices.ContainsFunc(f.OperandsOf(in), isVector):
				found = &BarredError{f.Name, "SSE", in.Line}
			}
			if found != nil && found.Line != 0 {
				return found
			}
		}
	}
	if found != nil {
		return found
	}
	return nil
}
