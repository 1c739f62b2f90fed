package regalloc_test

import (
	"fmt"
	"log"

	"pablo/regalloc"
	"pablo/regalloc/mir"
)

// A value that outlives a call, which destroys every register, is spilled.
func Example() {
	const r0, r1, general = 1, 2, 1
	const enter, call, leave = mir.FirstTargetOp, mir.FirstTargetOp + 1, mir.FirstTargetOp + 2
	f := &mir.Func{Name: "keep", File: &mir.RegisterFile{
		Registers: []mir.Register{r0: {Name: "r0"}, r1: {Name: "r1"}},
		Classes:   []mir.RegisterClass{general: {Name: "general", Registers: []mir.Reg{r0, r1}}},
		Clobbers:  [][]mir.Reg{{r0, r1}},
	}}
	x := f.NewVar(general, 8)
	f.Blocks = []mir.Block{{Freq: 1, Insts: []mir.Inst{
		f.NewInst(enter, mir.Operand{Var: x, Role: mir.Def, Reg: r1}),
		{Op: call, Clobbers: 1},
		f.NewInst(leave, mir.Operand{Var: x, Reg: r0}),
	}}}

	var allocator regalloc.Allocator
	if err := allocator.Allocate(f, regalloc.Options{Verify: true}); err != nil {
		log.Fatal(err)
	}
	names := map[mir.Op]string{enter: "enter", call: "call", leave: "leave"}
	fmt.Print(f.Text(mir.Names{Op: func(inst *mir.Inst) string { return names[inst.Op] }}))
	// Output:
	// func keep
	// b0: ; from [] to [], frequency 1
	//	v1.r1 = enter
	//	v1.slot0 = spill v1.r1
	//	call ; clobbers
	//	v1.r0 = reload v1.slot0
	//	leave v1.r0
}
