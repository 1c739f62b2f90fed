package regalloc_test

import (
	"strings"
	"testing"

	"pablo/regalloc"
	"pablo/regalloc/mir"
)

// twoBlocks defines x, and in a second block overwrites it with y. Operands holds x, y and x.
func twoBlocks() *mir.Func {
	f := &mir.Func{Name: "f", File: &mir.RegisterFile{
		Registers: []mir.Register{{}, {Name: "a"}, {Name: "b"}, {Name: "ab", Parts: []mir.Reg{1, 2}}},
		Classes:   []mir.RegisterClass{{}, {Name: "general", Registers: []mir.Reg{1, 2}}},
		Clobbers:  [][]mir.Reg{{1}},
	}}
	x, y := f.NewVar(1, 8), f.NewVar(1, 8)
	enter := f.NewInst(mir.FirstTargetOp, mir.Operand{Var: x, Role: mir.Def})
	negate := f.NewInst(mir.FirstTargetOp+1, mir.Operand{Var: y, Role: mir.Def, Tie: 2}, mir.Operand{Var: x})
	f.Blocks = []mir.Block{
		{Insts: []mir.Inst{enter, {Op: mir.Jump}}, Succs: []mir.BlockID{1}},
		{Insts: []mir.Inst{negate}, Preds: []mir.BlockID{0}},
	}
	return f
}

func TestMalformedFunctions(t *testing.T) {
	for _, test := range []struct {
		want   string
		tables bool // it spoils what the checker reads only of the original
		spoil  func(*mir.Func)
	}{
		{"needs a register file", true, func(f *mir.Func) { f.File = nil }},
		{"and an entry block", false, func(f *mir.Func) { f.Blocks = nil }},
		{"block 0: it has an edge with block 8", false, func(f *mir.Func) { f.Blocks[0].Succs[0] = 8 }},
		{"block 1: it has an edge with block -1", false, func(f *mir.Func) { f.Blocks[1].Preds[0] = -1 }},
		{"outside Func.Operands", false, func(f *mir.Func) { f.Blocks[1].Insts[0].Count = 99 }},
		{"clobber set 2", false, func(f *mir.Func) { f.Blocks[1].Insts[0].Clobbers = 2 }},
		{"a copy must have", false, func(f *mir.Func) { f.Blocks[1].Insts[0] = mir.Inst{Op: mir.Copy} }},
		{"block 1: instruction 0 (op6): operand 1: register 4", false, func(f *mir.Func) { f.Operands[2].Reg = 4 }},
		{"role 4", false, func(f *mir.Func) { f.Operands[2].Role, f.Operands[1].Tie = 4, 0 }},
		{"operand 1: class 2", false, func(f *mir.Func) { f.Operands[2].Class = 2 }},
		{"variable 3", false, func(f *mir.Func) { f.Operands[2].Var = 3 }},
		{"variable's class 2", true, func(f *mir.Func) { f.Vars[1].Class = 2 }},
		{"Tie is 3", false, func(f *mir.Func) { f.Operands[1].Tie = 3 }},
		{"Tie is 1", false, func(f *mir.Func) { f.Operands[1].Tie = 1 }},
		{"operand 1: Tie is 2", false, func(f *mir.Func) { f.Operands[2].Tie = 2 }},
		{"Registers[3] lists register 4", true, func(f *mir.Func) { f.File.Registers[3].Parts[0] = 4 }},
		{"Classes[1] lists register 0", true, func(f *mir.Func) { f.File.Classes[1].Registers[0] = 0 }},
		{"Clobbers[0] lists register 4", true, func(f *mir.Func) { f.File.Clobbers[0][0] = 4 }},
	} {
		expect := func(entry string, err error) {
			if err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("%s: got %v, want %q", entry, err, test.want)
			}
		}
		bad, allocated := twoBlocks(), twoBlocks()
		if err := new(regalloc.Allocator).Allocate(allocated, regalloc.Options{Verify: true}); err != nil {
			t.Fatal(err)
		}
		test.spoil(bad)
		expect("Allocate", new(regalloc.Allocator).Allocate(bad, regalloc.Options{}))
		expect("Check of the original", new(regalloc.Checker).Check(bad, allocated))
		if !test.tables {
			test.spoil(allocated)
			expect("Check of the allocation", new(regalloc.Checker).Check(twoBlocks(), allocated))
		}
	}
}
