package regalloc

import (
	"cmp"

	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/regalloc/mir"
)

// Checker proves allocations. The zero value is ready, and may be reused.
//
// It matches the allocated instructions with the original ones, sums up each block as where
// every location's content comes from, and then traces each value that is read back along every
// path to its definition. It shares nothing with the allocator but the description of registers.
type Checker struct {
	// Names words the errors.
	Names mir.Names
	// AnyClass lets a variable be in any register, for when its class is only a guess.
	AnyClass bool

	before, after *mir.Func
	file          *mir.RegisterFile
	m             *machine
	overlapping   [][]mir.Reg // by register
	flow          cfg.Flow    // of after
	values        []checkedValue
	ways          dense.Groups[way] // by original block
	detours       []int32
	tracer
}

// checkedValue describes a variable of the original function.
type checkedValue struct {
	def   *mir.Inst
	block int32
	root  mir.Var // the variable that it is a copy of, or itself
	bytes uint8   // how much of root it needs
}

// A way is an original edge, with the blocks that were added on it.
type way struct {
	from      int32
	predIndex int32
	via       extent // in Checker.detours
}

// Check proves that after, which has registers and slots, computes what before does, which is in
// SSA form. They have the same variables, and after may have more blocks at its end.
// A fault is an *Error about an instruction of after, or one of before that is missing.
func (c *Checker) Check(before, after *mir.Func) error {
	c.before, c.after = before, after
	asRead := *after // its numbers are looked up in the tables of before
	asRead.File, asRead.Vars = before.File, before.Vars
	if err := cmp.Or(validate(before, c.Names), validate(&asRead, c.Names)); err != nil {
		return err
	}
	if err := c.learnRegisters(before.File); err != nil {
		return err
	}
	if len(after.Blocks) < len(before.Blocks) {
		return c.fault(0, nil, "some blocks are missing")
	}
	analyze(&c.flow, after)
	if err := c.findWays(); err != nil {
		return err
	}
	c.findValues()
	c.resetTracer()
	for _, b := range c.flow.Order {
		if err := c.checkBlock(b); err != nil {
			return err
		}
	}
	if err := c.trace(); err != nil {
		return err
	}
	return c.checkBareRegisters()
}

func (c *Checker) fault(b int32, inst *mir.Inst, format string, args ...any) error {
	return newError(c.after, b, inst, format, args...)
}

func (c *Checker) learnRegisters(file *mir.RegisterFile) error {
	if file == c.file {
		return nil
	}
	m, err := newMachine(file)
	if err != nil {
		return err
	}
	c.file, c.m = file, m
	c.overlapping = make([][]mir.Reg, len(m.units))
	for r := range m.units {
		for other := range m.units {
			if m.units[r].overlaps(m.units[other]) {
				c.overlapping[r] = append(c.overlapping[r], mir.Reg(other))
			}
		}
	}
	return nil
}

// findValues gives a copy the identity of its source, since an allocator may add or drop copies.
func (c *Checker) findValues() {
	f := c.before
	c.values = dense.Zeroed(c.values, len(f.Vars))
	for _, b := range c.flow.Order {
		if int(b) >= len(f.Blocks) {
			continue
		}
		for i := range f.Blocks[b].Insts {
			inst := &f.Blocks[b].Insts[i]
			ops := f.OperandsOf(inst)
			for _, op := range ops {
				if op.Role != mir.Use && op.Var != 0 {
					c.values[op.Var] = checkedValue{inst, b, op.Var, f.Vars[op.Var].Bytes}
				}
			}
			if from := c.copiedOperand(b, inst); from != 0 {
				def, source := &c.values[ops[0].Var], &c.values[ops[from].Var]
				def.root, def.bytes = source.root, min(def.bytes, source.bytes)
			}
		}
	}
}

// copiedOperand is the index of the operand that inst only renames, or zero. The phi of a block with
// one way in is such a copy, and its moves may come after the block's start.
func (c *Checker) copiedOperand(b int32, inst *mir.Inst) int32 {
	if ways := c.ways.Of(b); inst.Op == mir.Phi && len(ways) == 1 {
		return 1 + ways[0].predIndex
	} else if isPureCopy(c.before, inst) {
		return 1
	}
	return 0
}

// findWays follows each original edge through the added blocks.
func (c *Checker) findWays() error {
	originals := len(c.before.Blocks)
	c.ways.Reset(originals)
	c.detours = c.detours[:0]
	predIndexes := map[[2]mir.BlockID][]int32{}
	for b := range c.before.Blocks {
		for i, p := range c.before.Blocks[b].Preds {
			key := [2]mir.BlockID{p, mir.BlockID(b)}
			predIndexes[key] = append(predIndexes[key], int32(i))
		}
	}
	for _, b := range c.flow.Order {
		if int(b) >= originals {
			continue
		}
		want, got := c.before.Blocks[b].Succs, c.after.Blocks[b].Succs
		if len(want) != len(got) {
			return c.fault(b, nil, "the block has %d successors, but had %d", len(got), len(want))
		}
		for i, s := range got {
			via := extent{from: int32(len(c.detours))}
			limit := len(c.detours) + len(c.after.Blocks) // the added blocks may form a cycle
			for int(s) >= originals && len(c.after.Blocks[s].Succs) == 1 && len(c.detours) < limit {
				c.detours = append(c.detours, int32(s))
				s = c.after.Blocks[s].Succs[0]
			}
			key := [2]mir.BlockID{mir.BlockID(b), s}
			if s != want[i] || len(predIndexes[key]) == 0 {
				return c.fault(b, nil, "the block's edge number %d does not lead where it did", i+1)
			}
			via.to = int32(len(c.detours))
			c.ways.Add(int32(s), way{b, predIndexes[key][0], via})
			predIndexes[key] = predIndexes[key][1:]
		}
	}
	c.ways.Seal()
	return nil
}

// isOptional reports whether an allocator may drop inst, or put it elsewhere.
func isOptional(f *mir.Func, inst *mir.Inst) bool {
	return inst.Op == mir.Phi || isPureCopy(f, inst) || IsRemat(f, inst)
}

// checkBlock matches b's instructions with the original ones and runs them symbolically.
func (c *Checker) checkBlock(b int32) error {
	var expected []mir.Inst
	if int(b) < len(c.before.Blocks) {
		expected = c.before.Blocks[b].Insts
	} else {
		expected = []mir.Inst{{Op: mir.Jump}}
	}
	skipOptional := func() {
		for len(expected) > 0 && isOptional(c.before, &expected[0]) {
			expected = expected[1:]
		}
	}
	insts := c.after.Blocks[b].Insts
	for i := range insts {
		inst := &insts[i]
		err := c.checkOperands(b, inst)
		switch {
		case err != nil:
		case inst.Op == mir.Phi:
			err = c.fault(b, inst, "a phi is left")
		case i == len(insts)-1 && len(c.after.Blocks[b].Succs) > 0 && (isMove(c.after, inst) || len(expected) == 0):
			err = c.fault(b, inst, "%s comes after the end of its block", c.Names.OfOp(inst))
		case isMove(c.after, inst):
			err = c.runMove(b, inst)
		case c.isRepeat(inst):
			err = c.runInst(b, inst, c.values[c.after.Operands[inst.First].Var].def)
		default:
			if skipOptional(); len(expected) == 0 {
				return c.fault(b, inst, "%s is not in the original", c.Names.OfOp(inst))
			}
			err = c.runInst(b, inst, &expected[0])
			expected = expected[1:]
		}
		if err != nil {
			return err
		}
	}
	if skipOptional(); len(expected) > 0 {
		return c.fault(b, &expected[0], "%s is missing", c.Names.OfOp(&expected[0]))
	}
	c.finishBlock(b)
	return nil
}

func isMove(f *mir.Func, inst *mir.Inst) bool {
	return inst.Op == mir.Spill || inst.Op == mir.Reload || isPureCopy(f, inst)
}

// isRepeat reports whether inst defines a variable that may be computed anywhere.
func (c *Checker) isRepeat(inst *mir.Inst) bool {
	if inst.Count != 1 || c.after.Operands[inst.First].Role != mir.Def {
		return false
	}
	def := c.values[c.after.Operands[inst.First].Var].def
	return def != nil && IsRemat(c.before, def)
}

// checkOperands checks that each operand has a register, or a slot where one belongs.
func (c *Checker) checkOperands(b int32, inst *mir.Inst) error {
	ops := c.after.OperandsOf(inst)
	defAndUse := len(ops) == 2 && ops[0].Role == mir.Def && ops[1].Role == mir.Use
	if isMove(c.after, inst) && (!defAndUse || ops[0].Var == 0 || ops[1].Var == 0) {
		return c.fault(b, inst, "%s must have one def and one use, both variables", c.Names.OfOp(inst))
	}
	for i, op := range ops {
		wantsSlot := inst.Op == mir.Spill && i == 0 || inst.Op == mir.Reload && i == 1
		switch {
		case wantsSlot && (op.Slot <= 0 || int(op.Slot) > len(c.after.Slots)):
			return c.fault(b, inst, "%s has no slot for %s", c.Names.OfOp(inst), c.Names.OfVar(op.Var))
		case !wantsSlot && (op.Slot != 0 || op.Reg == 0):
			return c.fault(b, inst, "%s has no register for %s", c.Names.OfOp(inst), c.Names.OfVar(op.Var))
		}
	}
	return nil
}
