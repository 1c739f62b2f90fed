// Allocator uses package regalloc on a machine of its own, with three registers. It prints a loop
// in SSA form, allocates its registers, prints it again, and runs it in a simulator.
//
//	go run ./examples/allocator
package main

import (
	"fmt"
	"log"

	"pablo/regalloc"
	"pablo/regalloc/mir"
)

func main() {
	f := factorialPlusSum()
	fmt.Println(f.Text(names))
	var allocator regalloc.Allocator
	if err := allocator.Allocate(f, regalloc.Options{Verify: true}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(f.Text(names))
	fmt.Println("f(5) =", run(f, 5))
}

// factorialPlusSum computes n! + (1 + ... + n) - n, for n from 1. It keeps more values alive than
// the machine has registers.
func factorialPlusSum() *mir.Func {
	f := &mir.Func{Name: "f", File: registers}
	variable := func() mir.Var { return f.NewVar(general, 8) }
	use := func(v mir.Var) mir.Operand { return mir.Operand{Var: v} }
	def := func(v mir.Var) mir.Operand { return mir.Operand{Var: v, Role: mir.Def} }
	overwrite := func(v mir.Var) mir.Operand { return mir.Operand{Var: v, Role: mir.Def, Tie: 2} }
	in := func(r mir.Reg, operand mir.Operand) mir.Operand {
		operand.Reg = r
		return operand
	}
	// A constant is cheaper to make again than to reload.
	number := func(v mir.Var, value int64) mir.Inst {
		inst := f.NewInst(constant, def(v))
		inst.Imm, inst.Flags = value, mir.Remat
		return inst
	}

	n, zero, one := variable(), variable(), variable()
	i, product, sum := variable(), variable(), variable()
	nextI, nextProduct, nextSum := variable(), variable(), variable()
	total, result := variable(), variable()
	const entry, loop, exit = 0, 1, 2
	f.Blocks = []mir.Block{
		entry: {Freq: 1, Succs: []mir.BlockID{loop}, Insts: []mir.Inst{
			f.NewInst(enter, in(a, def(n))),
			number(zero, 0),
			number(one, 1),
			f.NewInst(mir.Jump),
		}},
		loop: {Freq: 10, Preds: []mir.BlockID{entry, loop}, Succs: []mir.BlockID{loop, exit}, Insts: []mir.Inst{
			f.NewInst(mir.Phi, def(i), use(n), use(nextI)),
			f.NewInst(mir.Phi, def(product), use(one), use(nextProduct)),
			f.NewInst(mir.Phi, def(sum), use(zero), use(nextSum)),
			f.NewInst(multiply, in(a, def(nextProduct)), in(a, use(product)), use(i)),
			f.NewInst(add, overwrite(nextSum), use(sum), use(i)),
			f.NewInst(subtract, overwrite(nextI), use(i), use(one)),
			f.NewInst(branch, use(nextI)),
		}},
		exit: {Freq: 1, Preds: []mir.BlockID{loop}, Insts: []mir.Inst{
			f.NewInst(add, overwrite(total), use(nextProduct), use(nextSum)),
			f.NewInst(subtract, overwrite(result), use(total), use(n)),
			f.NewInst(leave, in(a, use(result))),
		}},
	}
	return f
}
