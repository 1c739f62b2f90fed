package regalloc

import (
	"errors"
	"fmt"

	"pablo/regalloc/mir"
)

// isSealed reports whether f comes straight from the compiler's own pipeline, so that it needs no validation.
func isSealed(f *mir.Func) bool {
	target, ok := f.Target.(interface{ Sealed() bool })
	return ok && target.Sealed()
}

// validate checks that every number in f stands for something, which all else takes for granted.
func validate(f *mir.Func, names mir.Names) error {
	if f.File == nil || len(f.Blocks) == 0 {
		return newError(f, 0, nil, "a function needs a register file and an entry block")
	}
	for b := range int32(len(f.Blocks)) {
		block := &f.Blocks[b]
		for _, neighbors := range [...][]mir.BlockID{block.Preds, block.Succs} {
			for _, other := range neighbors {
				if !inRange(other, f.Blocks) {
					return newError(f, b, nil, "it has an edge with block %d, which does not exist", other)
				}
			}
		}
		for i := range block.Insts {
			inst := &block.Insts[i]
			if err := validateInst(f, inst); err != nil {
				return newError(f, b, inst, "instruction %d (%s): %v", i, names.OfOp(inst), err)
			}
		}
	}
	return nil
}

func validateInst(f *mir.Func, inst *mir.Inst) error {
	if inst.First < 0 || inst.Count < 0 || int(inst.First)+int(inst.Count) > len(f.Operands) {
		return errors.New("its operands lie outside Func.Operands")
	}
	if int(inst.Clobbers) > len(f.File.Clobbers) {
		return fmt.Errorf("clobber set %d does not exist", inst.Clobbers)
	}
	ops := f.OperandsOf(inst)
	if inst.Op == mir.Copy && (len(ops) != 2 || ops[0].Role == mir.Use || ops[1].Role != mir.Use) {
		return errors.New("a copy must have one def, then one use")
	}
	for i, op := range ops {
		tiedToUse := op.Role != mir.Use && inRange(int(op.Tie)-1, ops) && ops[op.Tie-1].Role == mir.Use
		switch {
		case op.Role > mir.EarlyDef:
			return fmt.Errorf("operand %d: role %d does not exist", i, op.Role)
		case op.Reg != 0 && !inRange(op.Reg, f.File.Registers):
			return fmt.Errorf("operand %d: register %d does not exist", i, op.Reg)
		case op.Class != 0 && !inRange(op.Class, f.File.Classes):
			return fmt.Errorf("operand %d: class %d does not exist", i, op.Class)
		case op.Var != 0 && !inRange(op.Var, f.Vars):
			return fmt.Errorf("operand %d: variable %d does not exist", i, op.Var)
		case op.Var != 0 && !inRange(f.Vars[op.Var].Class, f.File.Classes):
			return fmt.Errorf("operand %d: its variable's class %d does not exist", i, f.Vars[op.Var].Class)
		case op.Tie != 0 && !tiedToUse:
			return fmt.Errorf("operand %d: Tie is %d, but must be on a def, and 1 + the index of a use", i, op.Tie)
		}
	}
	return nil
}

// validateFile checks that a register file lists only its own registers.
func validateFile(file *mir.RegisterFile) (err error) {
	check := func(registers []mir.Reg, kind string, owner int) {
		for _, r := range registers {
			if err == nil && (r == 0 || !inRange(r, file.Registers)) {
				err = fmt.Errorf("RegisterFile.%s[%d] lists register %d, which does not exist", kind, owner, r)
			}
		}
	}
	for i, r := range file.Registers {
		check(r.Parts, "Registers", i)
	}
	for i, c := range file.Classes {
		check(c.Registers, "Classes", i)
	}
	for i, set := range file.Clobbers {
		check(set, "Clobbers", i)
	}
	return err
}

func inRange[I ~int | ~int32 | ~uint16 | ~uint8, T any](i I, list []T) bool {
	return i >= 0 && int(i) < len(list)
}
