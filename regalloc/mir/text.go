package mir

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Names words operations and variables for people. A nil field stands for plain numbers.
type Names struct {
	Op  func(*Inst) string // asked only for the target's operations
	Var func(Var) string
}

var opNames = [FirstTargetOp]string{Phi: "phi", Copy: "copy", Spill: "spill", Reload: "reload", Jump: "jump"}

// OfOp names inst's operation.
func (n Names) OfOp(inst *Inst) string {
	switch {
	case inst.Op < FirstTargetOp:
		return opNames[inst.Op]
	case n.Op != nil:
		return n.Op(inst)
	}
	return "op" + strconv.Itoa(int(inst.Op))
}

// OfVar names v.
func (n Names) OfVar(v Var) string {
	if n.Var != nil {
		return n.Var(v)
	}
	return "v" + strconv.Itoa(int(v))
}

var rolePrefixes = [...]string{ImplicitDef: "implicit ", EarlyDef: "early "}

// Text is a dump of f for people, with one instruction to a line.
func (f *Func) Text(names Names) string {
	if names.Op == nil && f.Target != nil {
		names.Op = func(inst *Inst) string { return f.Target.OpName(inst.Op) }
	}
	var text strings.Builder
	fmt.Fprintf(&text, "func %s\n", f.Name)
	for id := range f.Blocks {
		b := &f.Blocks[id]
		fmt.Fprintf(&text, "b%d: ; from %v to %v, frequency %.3g", id, b.Preds, b.Succs, b.Freq)
		if b.Label != "" {
			fmt.Fprintf(&text, ", %q", b.Label)
		}
		text.WriteByte('\n')
		for i := range b.Insts {
			fmt.Fprintf(&text, "\t%s\n", f.instText(&b.Insts[i], names))
		}
	}
	return text.String()
}

func (f *Func) instText(inst *Inst, names Names) string {
	var defs, uses []string
	for _, op := range f.OperandsOf(inst) {
		text := rolePrefixes[op.Role] + f.operandText(op, names)
		if op.Tie != 0 {
			text += " tied to " + f.operandText(f.OperandsOf(inst)[op.Tie-1], names)
		}
		if op.Role == Use {
			uses = append(uses, text)
		} else {
			defs = append(defs, text)
		}
	}
	if inst.Imm != 0 {
		uses = append(uses, strconv.FormatInt(inst.Imm, 10))
	}
	text := strings.TrimSpace(names.OfOp(inst) + " " + strings.Join(uses, ", "))
	if len(defs) > 0 {
		text = strings.Join(defs, ", ") + " = " + text
	}
	if inst.Clobbers != 0 {
		text += " ; clobbers"
	}
	return text
}

func (f *Func) operandText(op Operand, names Names) string {
	switch {
	case op.Var == 0:
		return f.File.Registers[op.Reg].Name
	case op.Slot != 0:
		return names.OfVar(op.Var) + ".slot" + strconv.Itoa(int(op.Slot-1))
	case op.Reg != 0:
		return names.OfVar(op.Var) + "." + f.File.Registers[op.Reg].Name
	case op.Class != 0:
		return names.OfVar(op.Var) + "." + f.File.Classes[op.Class].Name
	}
	return names.OfVar(op.Var)
}

// CopyTo makes other a copy of f that register allocation of f does not change.
func (f *Func) CopyTo(other *Func) {
	blocks, vars, operands := other.Blocks[:0], other.Vars[:0], other.Operands[:0]
	*other = *f
	other.Vars, other.Operands = append(vars, f.Vars...), append(operands, f.Operands...)
	other.Slots = slices.Clone(f.Slots)
	for _, b := range f.Blocks {
		b.Insts, b.Preds, b.Succs = slices.Clone(b.Insts), slices.Clone(b.Preds), slices.Clone(b.Succs)
		blocks = append(blocks, b)
	}
	other.Blocks = blocks
}
