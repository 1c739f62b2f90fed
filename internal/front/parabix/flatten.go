package parabix

import (
	"fmt"
	"math/big"
	"strconv"

	"pablo/internal/front/pablo"
	"pablo/internal/ir/module"
)

// flattener lays code out as the blocks of Pablo IR.
type flattener struct {
	*pablo.Program
	code      *code
	variables map[value]pablo.Variable
	taken     map[string]bool
}

func (c *code) flatten(file string, start position) *pablo.Program {
	p := &pablo.Program{File: file, Width: pablo.DefaultWidth, Text: &module.Text{HasEnd: true}, Promises: true}
	f := flattener{p, c, map[value]pablo.Variable{}, map[string]bool{}}
	for _, out := range c.outputs { // they have the first choice of names
		p.Outputs, p.Text.Outputs = append(p.Outputs, f.newVariable(out.name)), append(p.Text.Outputs, out.TextOutput)
	}
	p.InputLines, p.Unused = map[pablo.Variable]int32{}, c.unused
	for _, in := range c.inputs {
		v := f.variable(in.value)
		p.Inputs, p.Text.Inputs, p.InputLines[v] = append(p.Inputs, v), append(p.Text.Inputs, in.TextInput), in.at.Line
	}
	var copies []pablo.Instruction
	for i, out := range c.outputs {
		if _, shared := f.variables[out.value]; shared || out.value < firstVariable {
			from := []pablo.Operand{f.operand(out.value, out.at)}
			copies = append(copies, pablo.Instruction{Position: out.at, Result: p.Outputs[i], Operands: from})
		} else {
			f.variables[out.value] = p.Outputs[i]
		}
	}
	f.newBlock("entry", start)
	f.steps(c.steps)
	f.block().Code = append(f.block().Code, copies...)
	f.block().Exit = pablo.Exit{Position: f.block().Position, Op: pablo.Ret}
	return p
}

// newVariable makes a name unique with a number, which is all that a nameless value gets.
func (f *flattener) newVariable(name string) pablo.Variable {
	v := len(f.Variables)
	if name == "" {
		name = strconv.Itoa(v)
	}
	for f.taken[name] {
		name = fmt.Sprint(name, ".", v)
	}
	f.taken[name], f.Variables = true, append(f.Variables, name)
	return pablo.Variable(v)
}

func (f *flattener) variable(v value) pablo.Variable {
	if _, ok := f.variables[v]; !ok {
		f.variables[v] = f.newVariable(f.code.names[v])
	}
	return f.variables[v]
}

var constants = [firstVariable]*big.Int{zero: big.NewInt(0), minusOne: big.NewInt(-1)}

func (f *flattener) operand(v value, at position) pablo.Operand {
	if v < firstVariable {
		return pablo.Operand{Position: at, Constant: constants[v]}
	}
	return pablo.Operand{Position: at, Variable: f.variable(v)}
}

func (f *flattener) block() *pablo.Block { return &f.Blocks[len(f.Blocks)-1] }

// here refers to the block at hand.
func (f *flattener) here() pablo.Target {
	return pablo.Target{Position: f.block().Position, Label: f.block().Label, Block: len(f.Blocks) - 1}
}

func (f *flattener) newBlock(label string, at position) pablo.Target {
	if len(f.Blocks) > 0 {
		label += strconv.Itoa(len(f.Blocks))
	}
	f.Blocks = append(f.Blocks, pablo.Block{Position: at, Label: label})
	return f.here()
}

func (f *flattener) steps(steps []step) {
	for _, s := range steps {
		if s.body != nil {
			f.body(s.body, s.at)
			continue
		}
		operands := []pablo.Operand{f.operand(s.x, s.at), f.operand(s.y, s.at)}
		if s.op == pablo.Shl {
			operands[1].Constant = big.NewInt(s.by)
		}
		in := pablo.Instruction{Position: s.at, Op: s.op, Result: f.variable(s.result), Operands: operands}
		f.block().Code = append(f.block().Code, in)
	}
}

func (f *flattener) body(b *body, at position) {
	jump := func(from, to pablo.Target) {
		f.Blocks[from.Block].Exit = pablo.Exit{Position: at, Op: pablo.Br, Targets: []pablo.Target{to}}
	}
	before := f.here()
	if b.loop {
		jump(before, f.newBlock("while", at))
	}
	f.steps(b.test)
	test, first := f.here(), f.newBlock("body", at)
	f.steps(b.steps)
	last, end := f.here(), f.newBlock("end", at)
	f.Blocks[test.Block].Exit = pablo.Exit{
		Position: at, Op: pablo.Cb, Condition: f.operand(b.condition, at), Targets: []pablo.Target{first, end},
	}
	join := end
	if b.loop {
		join = test
	}
	jump(last, join)
	for _, p := range b.phis {
		pairs := []pablo.Pair{
			{Value: f.operand(p.before, at), From: before}, {Value: f.operand(p.after, at), From: last},
		}
		phis := &f.Blocks[join.Block].Phis
		*phis = append(*phis, pablo.Phi{Position: at, Result: f.variable(p.result), Pairs: pairs})
	}
}
