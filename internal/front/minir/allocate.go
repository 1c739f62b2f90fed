package minir

import (
	"slices"

	"pablo/regalloc"
	"pablo/regalloc/mir"
)

// Options steer [Document.Allocate].
type Options struct {
	regalloc.Options
	// Machine makes the instructions that are allocated, and Judge those of a function that is
	// allocated already. If either is nil, the document is taken at its word.
	Machine, Judge Machine
	Remat          bool        // repeat the operations that allow it, in place of reloads
	OnlySpill      bool        // leave the functions in SSA form, with their pressure lowered
	Report         func(Stats) // if set, it is called for each function
}

// Allocate gives registers to the functions in SSA form, and proves those that have them.
func (d *Document) Allocate(options Options) error {
	generic := newGeneric(d)
	if options.Machine == nil {
		options.Machine = generic
	}
	if options.Judge == nil {
		options.Judge = generic
	}
	var a regalloc.Allocator
	for _, fn := range d.Functions {
		if err := d.allocate(fn, &options, &a); err != nil {
			return err
		}
	}
	return nil
}

func (d *Document) allocate(fn *Function, options *Options, a *regalloc.Allocator) error {
	t, f, err := d.prove(fn, options.Judge, a)
	proved := t != nil
	switch {
	case err != nil:
		return err
	case proved && options.OnlySpill:
		return d.Errorf(fn.Pos, "function %s is past spilling: it is allocated already", fn.Label)
	case !proved:
		// What the judge would refuse in the result is refused now, at its place in the input.
		if options.Judge != options.Machine {
			if _, err = d.translate(fn, options.Judge); err != nil {
				return err
			}
		}
		if t, err = d.translate(fn, options.Machine); err != nil {
			return err
		}
		if f, err = t.allocate(a, options); err != nil {
			return err
		}
	}
	if options.Report != nil {
		stats, err := t.stats(a, f, proved, !options.OnlySpill)
		if err != nil {
			return t.locate(err)
		}
		options.Report(stats)
	}
	switch {
	case proved:
	case options.OnlySpill:
		t.rewriteSpilled(f)
	default:
		fn.RecordJoins()
		t.rewrite(f, t.place)
		fn.Allocated = true
	}
	return nil
}

// allocate returns an allocated copy, whose operands are in their original order.
func (t *translation) allocate(a *regalloc.Allocator, options *Options) (*mir.Func, error) {
	for b := 0; b < len(t.ssa.Blocks) && !options.Remat; b++ {
		for i := range t.ssa.Blocks[b].Insts {
			t.ssa.Blocks[b].Insts[i].Flags &^= mir.Remat
		}
	}
	f := new(mir.Func)
	t.ssa.CopyTo(f)
	a.Names = t.names()
	if err := a.Allocate(f, options.Options); err != nil {
		return nil, t.locate(err)
	}
	for i, original := range t.ssa.Operands {
		if f.Operands[i].Var != original.Var {
			f.Operands[i], f.Operands[i+1] = f.Operands[i+1], f.Operands[i]
		}
	}
	return f, nil
}

// Compile returns fn as allocated machine IR. If it has its registers already, they are proved.
func (d *Document) Compile(
	fn *Function, m Machine, a *regalloc.Allocator, options regalloc.Options,
) (*mir.Func, error) {
	t, f, err := d.prove(fn, m, a)
	if t != nil || err != nil {
		return f, err
	}
	if t, err = d.translate(fn, m); err != nil {
		return nil, err
	}
	a.Names = t.names()
	return t.ssa, t.locate(a.Allocate(t.ssa, options))
}

// place gives o the register or slot of an allocated operand.
func (t *translation) place(o *Operand, from *mir.Operand) {
	o.Var, o.Class, o.Reg = from.Var, 0, t.doc.Target.Register(t.ssa.File.Registers[from.Reg].Name)
	if from.Slot != 0 {
		o.Reg, o.Slot = 0, from.Slot+t.fn.FixedSlots
	}
}

// rewriteSpilled gives the function the spills and reloads of an allocation, and nothing else of it.
func (t *translation) rewriteSpilled(allocated *mir.Func) {
	fn := t.fn
	f, origins := regalloc.Unassign(t.ssa, allocated)
	var names Names
	pieces := make([]mir.Var, len(origins))
	for v := range fn.Vars {
		pieces[v] = mir.Var(v)
	}
	t.rewrite(f, func(o *Operand, from *mir.Operand) {
		if from.Slot != 0 {
			o.Slot = from.Slot + fn.FixedSlots
			return
		}
		if pieces[from.Var] == 0 {
			pieces[from.Var] = fn.addPiece(origins[from.Var], &names)
		}
		if o.Var == 0 {
			o.Class = fn.Vars[origins[from.Var]].Class
		}
		o.Var = pieces[from.Var]
	})
	original := make([]mir.Var, len(fn.Vars))
	for v, piece := range pieces {
		original[piece] = origins[v]
	}
	fn.eachOp(func(op *Op) {
		if op.Name == OpSpill && len(op.Defs) == 1 && op.Defs[0].Slot > fn.FixedSlots {
			op.Defs[0].Var = original[op.Uses[0].Var]
		} else if op.Name == OpReload && len(op.Uses) == 1 && op.Uses[0].Slot > fn.FixedSlots {
			op.Uses[0].Var = original[op.Defs[0].Var]
		}
	})
	fn.FixedSlots += int32(len(f.Slots))
	fn.RecordJoins()
}

// rewrite gives the function the blocks of f, less those that cannot be reached.
func (t *translation) rewrite(f *mir.Func, fill func(*Operand, *mir.Operand)) {
	order, index, labels := []mir.BlockID{t.first}, make([]mir.BlockID, len(f.Blocks)), Names{}
	for b := range mir.BlockID(len(f.Blocks)) {
		if b != t.first && len(f.Blocks[b].Preds) > 0 {
			index[b], order = mir.BlockID(len(order)), append(order, b)
		}
	}
	for _, block := range t.fn.Blocks {
		labels[block.Label] = 0
	}
	blocks := make([]Block, len(order))
	for i, b := range order {
		from, block := &f.Blocks[b], &blocks[i]
		if source := t.source(b); source != nil {
			*block = *source
		} else {
			*block = Block{Label: labels.Fresh("edge"), Frequency: from.Freq, Edges: make([]Edge, 1)}
		}
		for k, s := range from.Succs {
			block.Edges[k].To = index[s]
		}
		for k := range block.Joins {
			uses := &block.Joins[k].Uses
			*uses = slices.DeleteFunc(*uses, func(use Operand) bool { return use.From != 0 && index[use.From] == 0 })
			for j := range *uses {
				(*uses)[j].From = index[(*uses)[j].From]
			}
		}
		block.Ops = make([]Op, len(from.Insts))
		for k := range from.Insts {
			op := t.opOf(f, &from.Insts[k], fill)
			for j := 0; op.Name == OpPhi && j < len(op.Uses); j++ {
				op.Uses[j].From = index[from.Preds[j]]
			}
			block.Ops[k] = op
		}
	}
	t.fn.Blocks = blocks
}

// opOf is the operation that inst came from, or a new one, with its variables filled in.
func (t *translation) opOf(f *mir.Func, inst *mir.Inst, fill func(*Operand, *mir.Operand)) Op {
	op, operands := Op{Name: t.names().OfOp(inst)}, f.OperandsOf(inst)
	if inst.Node != 0 {
		op = *t.ops[inst.Node-1]
	}
	if inst.Node != 0 && inst.Op != mir.Phi {
		op.Defs, op.Uses = slices.Clone(op.Defs), slices.Clone(op.Uses)
		pairOperands(&op, operands, false, fill)
	} else if len(operands) > 0 {
		list := make([]Operand, len(operands))
		for i := range operands {
			fill(&list[i], &operands[i])
		}
		op.Defs, op.Uses = list[:1:1], list[1:]
	}
	return op
}
