package minir

import (
	"maps"
	"math/bits"
	"slices"

	"pablo/regalloc"
	"pablo/regalloc/mir"
)

// prover recovers the original of an allocated function, so that the checker can compare the two.
// The original has the same operations without their registers, and the phis that Joins records.
// Of the moves, it keeps only the copies that give a variable its one definition.
type prover struct {
	*translation
	placed    [][]mir.Inst // by block: the instructions of the allocation
	defined   []bool       // by variable: an operation or a join defines it
	copied    []mir.Var    // by variable: the one that it is a copy of
	emitted   []bool       // by variable: constants has it
	constants []mir.Inst   // those that may be repeated anywhere, which the original has at its start
	// chosen is set by any sign that an allocator has been at work. Without one, the registers
	// may as well be the constraints of a function in SSA form.
	chosen bool
	// hasOriginal says that another file has the original, so that only the allocation is needed.
	hasOriginal bool
}

// mayBeAllocated reports whether fn says that it is, or has no phi and a place for every operand.
func (fn *Function) mayBeAllocated() bool {
	placed := true
	fn.EachOperand(func(op *Op, _ mir.Role, o *Operand) {
		placed = placed && op.Name != OpPhi && (o.Reg != 0 || o.Slot != 0)
	})
	return fn.Allocated || placed
}

// prove checks fn if it is allocated, and returns its original and itself. Otherwise both are nil.
func (d *Document) prove(fn *Function, m Machine, a *regalloc.Allocator) (*translation, *mir.Func, error) {
	if d.Original != nil {
		return d.proveAgainstOriginal(fn, m, a)
	}
	if !fn.mayBeAllocated() {
		return nil, nil, nil
	}
	t, err := d.begin(fn, m, true)
	if err != nil {
		return nil, nil, err
	}
	p := newProver(t)
	p.findDefs()
	allocated, err := p.recoverBlocks()
	if err != nil || !p.chosen {
		return nil, nil, err
	}
	a.Names = t.names()
	if err := a.CheckSSA(t.ssa); err != nil {
		return nil, nil, t.locate(err)
	}
	_, guessed := m.(*generic)
	checker := regalloc.Checker{Names: a.Names, AnyClass: guessed}
	return t, allocated, t.locate(checker.Check(t.ssa, allocated))
}

func (d *Document) proveAgainstOriginal(
	fn *Function, m Machine, a *regalloc.Allocator,
) (*translation, *mir.Func, error) {
	original, err := d.translateOriginal(fn, m, a)
	if err != nil {
		return nil, nil, err
	}
	fn.FixedSlots = original.fn.FixedSlots
	t, err := d.begin(fn, m, true)
	if err != nil {
		return nil, nil, err
	}
	t.ops = slices.Clip(original.ops)
	p := newProver(t)
	p.hasOriginal = true
	allocated, err := p.recoverBlocks()
	if err == nil {
		err = t.compare(original, allocated)
	}
	t.ssa = original.ssa
	return t, allocated, err
}

func newProver(t *translation) *prover {
	count := len(t.fn.Vars)
	p := &prover{
		translation: t, chosen: t.fn.Allocated, placed: make([][]mir.Inst, len(t.ssa.Blocks)),
		defined: make([]bool, count), copied: make([]mir.Var, count), emitted: make([]bool, count),
	}
	p.placed[0] = t.ssa.Blocks[0].Insts
	return p
}

// recoverBlocks fills in the original, and returns the allocation.
func (p *prover) recoverBlocks() (*mir.Func, error) {
	for b := range p.fn.Blocks {
		if err := p.recoverBlock(p.blockID(mir.BlockID(b))); err != nil {
			return nil, err
		}
	}
	if err := p.finish(); err != nil {
		return nil, err
	}
	return p.allocation(), nil
}

func (p *prover) findDefs() {
	for b := range p.fn.Blocks {
		block := &p.fn.Blocks[b]
		for _, join := range block.Joins {
			p.defined[join.Defs[0].Var], p.chosen = true, true
		}
		for i, op := range block.Ops {
			if !p.isFreeMove(block, i) {
				for _, def := range slices.Concat(op.Defs, op.ImplicitDefs) {
					p.defined[def.Var] = p.defined[def.Var] || def.Slot == 0
				}
			}
		}
	}
}

func (p *prover) recoverBlock(b mir.BlockID) error {
	source := p.source(b)
	for i := 0; i < len(source.Joins) && !p.hasOriginal; i++ {
		phi, err := p.phi(&source.Joins[i], b, true)
		if err != nil {
			return err
		}
		p.ssa.Blocks[b].Insts = append(p.ssa.Blocks[b].Insts, phi)
	}
	for i := range source.Ops {
		inst, kept, err := p.recoverOp(source, i)
		if err != nil {
			return err
		}
		p.placed[b] = append(p.placed[b], inst)
		if regalloc.IsRemat(p.ssa, &inst) && (i < len(source.Ops)-1 || len(source.Edges) == 0) {
			if v := p.ssa.Operands[inst.First].Var; !p.emitted[v] {
				p.emitted[v], p.constants = true, append(p.constants, inst)
			}
		} else if kept {
			p.ssa.Blocks[b].Insts = append(p.ssa.Blocks[b].Insts, inst)
		}
	}
	return nil
}

// recoverOp also reports whether the original has the instruction.
func (p *prover) recoverOp(block *Block, i int) (inst mir.Inst, kept bool, err error) {
	op := &block.Ops[i]
	if op.Name == OpPhi {
		return inst, false, p.doc.Errorf(op.Pos, "function %s should be allocated, but a phi is left", p.fn.Label)
	}
	if !p.isFreeMove(block, i) {
		if inst, err = p.inst(block, i); err == nil && !regalloc.IsRemat(p.ssa, &inst) {
			lacksRegister := func(o mir.Operand) bool { return o.Reg == 0 }
			p.chosen = p.chosen || slices.ContainsFunc(p.ssa.OperandsOf(&inst), lacksRegister)
		}
		return inst, true, err
	}
	def, use := op.Defs[0].Var, op.Uses[0].Var
	switch {
	case p.hasOriginal || def == use || p.defined[def] || p.copied[def] == use:
		p.chosen = true
	case p.copied[def] != 0:
		return inst, false, p.doc.Errorf(op.Pos,
			"%s is set from both %s and %s, so it needs an entry in its block's joins, or --original",
			p.fn.Vars[def].Name, p.fn.Vars[p.copied[def]].Name, p.fn.Vars[use].Name)
	default:
		p.copied[def], kept, p.chosen = use, true, p.chosen || op.Name != OpCopy
	}
	inst, err = p.copy(op, mir.Operand{Var: def}, mir.Operand{Var: use})
	return inst, kept, err
}

// allocation is the function as the file has it. Its instructions have the operands of the original's,
// at the same places, with the registers and slots filled in.
func (p *prover) allocation() *mir.Func {
	f := new(mir.Func)
	p.ssa.CopyTo(f)
	slots := p.numberSlots(f)
	for b, insts := range p.placed {
		f.Blocks[b].Insts = slices.Clone(insts)
		for i := range insts {
			if inst := &f.Blocks[b].Insts[i]; inst.Node != 0 {
				p.place(f, inst, slots)
			}
		}
	}
	p.ssa.Blocks[0].Insts = append(p.constants, p.ssa.Blocks[0].Insts...)
	return f
}

// numberSlots closes the gaps between the slots' numbers, and makes each as large as its values.
func (p *prover) numberSlots(f *mir.Func) map[int32]int32 {
	sizes := map[int32]uint8{}
	p.fn.EachOperand(func(_ *Op, _ mir.Role, o *Operand) {
		if o.Slot > p.fn.FixedSlots {
			sizes[o.Slot] = max(sizes[o.Slot], p.fn.Vars[o.Var].Bytes)
		}
	})
	numbers := map[int32]int32{}
	for _, slot := range slices.Sorted(maps.Keys(sizes)) {
		size := int64(1) << bits.Len8(sizes[slot]-1)
		f.Slots = append(f.Slots, mir.Area{Size: size, Align: size})
		numbers[slot] = int32(len(f.Slots))
	}
	return numbers
}

func (p *prover) place(f *mir.Func, inst *mir.Inst, slots map[int32]int32) {
	op, operands := p.ops[inst.Node-1], f.OperandsOf(inst)
	if inst.Op == mir.Copy {
		inst.Op = moveOps[op.Name]
	}
	pairOperands(op, operands, inst.Op < mir.FirstTargetOp, func(given *Operand, operand *mir.Operand) {
		operand.Reg, operand.Slot = p.machine.Operand(given).Reg, slots[given.Slot]
	})
	if inst.Flags&mir.Commutes != 0 {
		def := operands[0]
		if first, second := &operands[def.Tie-1], &operands[def.Tie]; first.Reg != def.Reg && second.Reg == def.Reg {
			*first, *second = *second, *first
		}
	}
}

var moveOps = map[string]mir.Op{OpCopy: mir.Copy, OpSpill: mir.Spill, OpReload: mir.Reload}

// pairOperands matches the variables of an operation with those of its instruction.
func pairOperands(op *Op, operands []mir.Operand, withSlots bool, visit func(*Operand, *mir.Operand)) {
	lists := op.lists()
	for i := range operands {
		if operands[i].Var == 0 {
			continue
		}
		list := &lists[operands[i].Role]
		for (*list)[0].Var == 0 || (*list)[0].Slot != 0 && !withSlots {
			*list = (*list)[1:]
		}
		visit(&(*list)[0], &operands[i])
		*list = (*list)[1:]
	}
}
