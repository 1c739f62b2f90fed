package pipeline

import (
	"errors"

	"pablo/internal/obj"
	"pablo/internal/target/x86"
	"pablo/regalloc"
)

const noAssembler = "assembly cannot be compiled into memory, unless its text is empty; write an object file"

// checkModuleAssembly refuses the statements outside all functions, if no assembler will see them.
func (u *Unit) checkModuleAssembly() error {
	if m := u.Module; u.options.InMemory && len(m.Verbatim.Text) > 0 {
		return m.FaultAt(m.FirstStatement(), noAssembler)
	}
	return nil
}

// checkInlineAssembly does so for those of a function.
func (w *worker) checkInlineAssembly(code *obj.Code) error {
	if w.options.InMemory && code.Statement != (obj.Place{}) {
		return w.unit.Module.FaultAt(code.Statement, noAssembler)
	}
	return nil
}

// blameAssembly turns the allocator's failure at a statement, which is its author's fault, into an error of the input.
func (w *worker) blameAssembly(err error) error {
	if fault, ok := errors.AsType[*regalloc.Error](err); ok && fault.Inst.Op == x86.ASSEMBLY {
		return x86.FrameOf(w.machine).Statements[fault.Inst.Imm].Errorf(
			"this assembly asks for more registers than there are, or for one twice")
	}
	return err
}
