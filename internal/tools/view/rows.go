package view

import (
	"fmt"
	"strings"

	"pablo/graph"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

var looks = [...]string{dataFlow: "data", controlFlow: "control", memoryFlow: "memory"}

func nodeRows(s *Stage) []row {
	var rows []row
	for _, v := range s.nodes {
		if len(s.blocks) > 0 && s.blocks[v.block].head == v {
			rows = append(rows, heading(v.block, "", s.blocks[v.block].frequency))
		}
		rows = append(rows, v.row())
	}
	return rows
}

func (v *node) row() row {
	return row{Text: v.text(), Key: v.key, Node: v.id, Line: v.line, Look: looks[v.flow]}
}

func heading(block int32, label string, frequency float32) row {
	return row{Text: fmt.Sprintf("B%d %s ×%.3g", block, spell(label), frequency), Look: "heading"}
}

// operand is how a row names v.
func (v *node) operand() string {
	switch {
	case v == nil:
		return "_"
	case v.op == graph.Global:
		return spell(v.detail)
	case v.isConstant():
		return shorten(v.detail)
	case v.name == "":
		return v.number()
	case v.flow == controlFlow:
		return spell(v.name)
	}
	return "%" + spell(v.name)
}

// label tells v from others of its name.
func (v *node) label() string {
	if v.name == "" || v.isConstant() {
		return v.operand()
	}
	return v.number() + " " + v.operand()
}

// text is v on one line.
func (v *node) text() string {
	if v.name == "" {
		return fmt.Sprintf("%-5s %s", v.number(), v.expression())
	}
	return fmt.Sprintf("%-5s %s = %s", v.number(), v.operand(), v.expression())
}

func (v *node) expression() string {
	var operands []string
	for _, in := range v.inputs[1:] {
		operands = append(operands, in.operand())
	}
	words := []string{v.operation()}
	if len(operands) > 0 {
		words = append(words, strings.Join(operands, ", "))
	}
	switch {
	case v.op == graph.Proj:
		words = append(words, "of", v.inputs[0].operand())
	case v.inputs[0] != nil:
		words = append(words, "at", v.inputs[0].operand())
	}
	if v.note != "" {
		words = append(words, " ;", v.note)
	}
	return strings.Join(words, " ")
}

func (h *history) machineRows(f *mir.Func) []row {
	var rows []row
	for id := range f.Blocks {
		b := &f.Blocks[id]
		head := heading(int32(id), b.Label, b.Freq)
		for _, succ := range b.Succs {
			head.Text += fmt.Sprintf(" → B%d", succ)
		}
		rows = append(rows, head)
		for i := range b.Insts {
			inst, key := &b.Insts[i], h.key(graph.Node(b.Insts[i].Node))
			rows = append(rows, row{Text: instructionText(f, inst), Key: key, Line: inst.Line, Look: "instruction"})
		}
	}
	return rows
}

// instructionText shows what register allocation cares about. The assembly has the rest.
func instructionText(f *mir.Func, inst *mir.Inst) string {
	var defs, uses []string
	for _, o := range f.OperandsOf(inst) {
		var parts []string
		if o.Var != 0 {
			parts = append(parts, fmt.Sprintf("v%d", o.Var))
		}
		if o.Slot != 0 {
			parts = append(parts, fmt.Sprintf("slot%d", o.Slot-1))
		} else if o.Reg != 0 {
			parts = append(parts, f.File.Registers[o.Reg].Name)
		}
		if o.Role == mir.Use {
			uses = append(uses, strings.Join(parts, "."))
		} else {
			defs = append(defs, strings.Join(parts, "."))
		}
	}
	if inst.Imm != 0 {
		uses = append(uses, fmt.Sprintf("$%d", inst.Imm))
	}
	if inst.Space != 0 {
		uses = append(uses, fmt.Sprintf("[%+d]", inst.Disp))
	}
	text := "  "
	if len(defs) > 0 {
		text += strings.Join(defs, ", ") + " = "
	}
	names := mir.Names{Op: func(inst *mir.Inst) string { return x86.OpName(inst.Op) }}
	return text + names.OfOp(inst) + " " + strings.Join(uses, ", ")
}
