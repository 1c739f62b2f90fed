package mir_test

import (
	"fmt"

	"pablo/regalloc/mir"
)

// A function that negates its argument, on a machine that passes both in r0.
func Example() {
	const r0, r1, general = 1, 2, 1
	const enter, negate, leave = mir.FirstTargetOp, mir.FirstTargetOp + 1, mir.FirstTargetOp + 2
	f := &mir.Func{Name: "minus", File: &mir.RegisterFile{
		Registers: []mir.Register{r0: {Name: "r0"}, r1: {Name: "r1"}},
		Classes:   []mir.RegisterClass{general: {Name: "general", Registers: []mir.Reg{r0, r1}}},
	}}
	x, y := f.NewVar(general, 8), f.NewVar(general, 8)
	f.Blocks = []mir.Block{{Freq: 1, Insts: []mir.Inst{
		f.NewInst(enter, mir.Operand{Var: x, Role: mir.Def, Reg: r0}),
		f.NewInst(negate, mir.Operand{Var: y, Role: mir.Def, Tie: 2}, mir.Operand{Var: x}),
		f.NewInst(leave, mir.Operand{Var: y, Reg: r0}),
	}}}

	names := map[mir.Op]string{enter: "enter", negate: "negate", leave: "leave"}
	fmt.Print(f.Text(mir.Names{Op: func(inst *mir.Inst) string { return names[inst.Op] }}))
	// Output:
	// func minus
	// b0: ; from [] to [], frequency 1
	//	v1.r0 = enter
	//	v2 tied to v1 = negate v1
	//	leave v2.r0
}
