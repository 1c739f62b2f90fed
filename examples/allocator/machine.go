package main

import "pablo/regalloc/mir"

// The machine has three registers. Its additions and subtractions overwrite their first operand,
// and its products are made only in a.
const (
	a mir.Reg = iota + 1
	b
	c
)

const general mir.Class = 1

var registers = &mir.RegisterFile{
	Registers: []mir.Register{a: {Name: "a"}, b: {Name: "b"}, c: {Name: "c"}},
	Classes:   []mir.RegisterClass{general: {Name: "general", Registers: []mir.Reg{a, b, c}}},
}

const (
	enter    = mir.FirstTargetOp + iota // defines the argument
	constant                            // defines Imm
	add
	subtract
	multiply
	branch // to the first successor unless its operand is zero
	leave  // with a result
)

var names = mir.Names{Op: func(inst *mir.Inst) string {
	return []string{"enter", "constant", "add", "subtract", "multiply", "branch", "leave"}[inst.Op-enter]
}}

// run simulates an allocated function. It looks only at registers and slots, never at variables.
func run(f *mir.Func, argument int64) int64 {
	values, slots := make([]int64, len(registers.Registers)), make([]int64, len(f.Slots))
	for block := &f.Blocks[0]; ; {
		way := 0
		for _, inst := range block.Insts {
			at := func(i int) *int64 {
				operand := f.OperandsOf(&inst)[i]
				if operand.Slot != 0 {
					return &slots[operand.Slot-1]
				}
				return &values[operand.Reg]
			}
			switch inst.Op {
			case mir.Copy, mir.Spill, mir.Reload:
				*at(0) = *at(1)
			case enter:
				*at(0) = argument
			case constant:
				*at(0) = inst.Imm
			case add:
				*at(0) += *at(2)
			case subtract:
				*at(0) -= *at(2)
			case multiply:
				values[a] *= *at(2)
			case branch:
				if *at(0) == 0 {
					way = 1
				}
			case leave:
				return values[a]
			}
		}
		block = &f.Blocks[block.Succs[way]]
	}
}
