package minir

import (
	"errors"
	"slices"

	"pablo/regalloc"
	"pablo/regalloc/mir"
)

// translation is a Function as machine IR. An instruction's Node is 1 + its index in ops.
type translation struct {
	doc     *Document
	fn      *Function
	machine Machine
	ssa     *mir.Func
	ops     []*Op
	// first is where the function's first block is. If it has predecessors it goes last,
	// and a jump takes its place.
	first mir.BlockID
}

// begin makes the blocks and their edges.
func (d *Document) begin(fn *Function, m Machine, allocated bool) (*translation, error) {
	ssa := &mir.Func{Name: fn.Label, Blocks: make([]mir.Block, len(fn.Blocks))}
	t := &translation{doc: d, fn: fn, machine: m, ssa: ssa}
	for _, block := range fn.Blocks {
		if t.first == 0 && slices.ContainsFunc(block.Edges, func(e Edge) bool { return e.To == 0 }) {
			t.first = mir.BlockID(len(fn.Blocks))
			t.ssa.Blocks = append(t.ssa.Blocks, mir.Block{Preds: []mir.BlockID{0}})
			t.ssa.Blocks[0] = mir.Block{Insts: []mir.Inst{{Op: mir.Jump}}, Succs: []mir.BlockID{t.first}}
		}
	}
	for b, source := range fn.Blocks {
		id := t.blockID(mir.BlockID(b))
		block := &t.ssa.Blocks[id]
		block.Freq = source.Frequency
		for _, e := range source.Edges {
			to := t.blockID(e.To)
			block.Succs = append(block.Succs, to)
			t.ssa.Blocks[to].Preds = append(t.ssa.Blocks[to].Preds, id)
		}
	}
	return t, m.Start(fn, t.ssa, allocated)
}

func (t *translation) blockID(b mir.BlockID) mir.BlockID {
	if b == 0 {
		return t.first
	}
	return b
}

// source is the block that b comes from, or nil if it was added.
func (t *translation) source(b mir.BlockID) *Block {
	switch {
	case b == t.first:
		return &t.fn.Blocks[0]
	case b == 0 || int(b) >= len(t.fn.Blocks):
		return nil
	}
	return &t.fn.Blocks[b]
}

// translate takes a function in SSA form.
func (d *Document) translate(fn *Function, m Machine) (*translation, error) {
	fn.normalize()
	t, err := d.begin(fn, m, false)
	if err != nil {
		return nil, err
	}
	for b := range fn.Blocks {
		source, id := &fn.Blocks[b], t.blockID(mir.BlockID(b))
		insts := make([]mir.Inst, len(source.Ops))
		for i := range source.Ops {
			switch op := &source.Ops[i]; {
			case op.Name == OpPhi:
				insts[i], err = t.phi(op, id, false)
			case t.isFreeMove(source, i):
				insts[i], err = t.copy(op, m.Operand(&op.Defs[0]), m.Operand(&op.Uses[0]))
			default:
				insts[i], err = t.inst(source, i)
			}
			if err != nil {
				return nil, err
			}
		}
		t.ssa.Blocks[id].Insts = insts
	}
	return t, t.finish()
}

// isFreeMove reports whether an operation is a move of the kind that an allocator adds and drops.
func (t *translation) isFreeMove(block *Block, i int) bool {
	op := &block.Ops[i]
	branches := i == len(block.Ops)-1 && len(block.Edges) > 0
	return op.isMove() && (op.Name == OpCopy || op.Slot() > t.fn.FixedSlots) && !branches
}

func (t *translation) number(inst mir.Inst, op *Op) mir.Inst {
	t.ops = append(t.ops, op)
	inst.Node = int32(len(t.ops))
	return inst
}

func (t *translation) inst(block *Block, i int) (mir.Inst, error) {
	op, successors := &block.Ops[i], 0
	if i == len(block.Ops)-1 {
		successors = len(block.Edges)
	}
	if op.Name == OpJump && successors == 1 && len(op.Defs)+len(op.Uses)+len(op.ImplicitDefs) == 0 {
		return t.number(mir.Inst{Op: mir.Jump}, op), nil
	}
	inst, err := t.machine.Inst(op, successors)
	if err != nil {
		return inst, t.doc.Errorf(op.Pos, "%v", err)
	}
	return t.number(inst, op), nil
}

func (t *translation) copy(op *Op, def, use mir.Operand) (mir.Inst, error) {
	def.Role = mir.Def
	return t.number(t.ssa.NewInst(mir.Copy, def, use), op), t.checkMove(op, def.Var, use.Var)
}

func (t *translation) checkMove(op *Op, to, from mir.Var) error {
	if !t.machine.CanMove(to, from) {
		return t.doc.Errorf(op.Pos, "the machine cannot move %s to %s", t.fn.Vars[from].Name, t.fn.Vars[to].Name)
	}
	return nil
}

// phi puts the operands in the order of b's predecessors. If blocks may have been added on the
// edges, an operand may name one further back.
func (t *translation) phi(op *Op, b mir.BlockID, detours bool) (mir.Inst, error) {
	if b == t.first {
		return mir.Inst{}, t.doc.Errorf(op.Pos, "the first block cannot have a phi, which would have no value on entry")
	}
	given, taken := make(map[mir.BlockID]mir.Var, len(op.Uses)), make(map[mir.BlockID]bool, len(op.Uses))
	for _, use := range op.Uses {
		if old := given[t.blockID(use.From)]; use.Var == 0 || old != 0 && old != use.Var {
			return mir.Inst{}, t.doc.Errorf(use.Pos, "the phi needs one variable for block %s",
				t.fn.Blocks[use.From].Label)
		}
		given[t.blockID(use.From)] = use.Var
	}
	operands := []mir.Operand{{Var: op.Defs[0].Var, Role: mir.Def}}
	for _, pred := range t.ssa.Blocks[b].Preds {
		from := pred
		for steps := 0; detours && given[from] == 0 && len(t.ssa.Blocks[from].Preds) > 0 && steps < maxDetour; steps++ {
			from = t.soleWayInto(from)
		}
		if given[from] == 0 {
			return mir.Inst{}, t.doc.Errorf(op.Pos, "the phi for %s has no operand for block %s",
				t.fn.Vars[op.Defs[0].Var].Name, t.source(pred).Label)
		}
		if err := t.checkMove(op, op.Defs[0].Var, given[from]); err != nil {
			return mir.Inst{}, err
		}
		operands, taken[from] = append(operands, mir.Operand{Var: given[from]}), true
	}
	for _, use := range op.Uses {
		if !taken[t.blockID(use.From)] && !detours {
			return mir.Inst{}, t.doc.Errorf(use.Pos, "block %s is no predecessor of block %s",
				t.fn.Blocks[use.From].Label, t.source(b).Label)
		}
	}
	return t.number(t.ssa.NewInst(mir.Phi, operands...), op), nil
}

// maxDetour is how many blocks may have been added on one edge.
const maxDetour = 8

// soleWayInto is the only block that leads to b, or else b. Predecessors are grouped by block.
func (t *translation) soleWayInto(b mir.BlockID) mir.BlockID {
	if preds := t.ssa.Blocks[b].Preds; preds[0] == preds[len(preds)-1] {
		return preds[0]
	}
	return b
}

// finish refuses a read of what is marked dead.
func (t *translation) finish() (err error) {
	dead := make([]bool, len(t.fn.Vars))
	t.fn.EachOperand(func(_ *Op, _ mir.Role, o *Operand) { dead[o.Var] = dead[o.Var] || o.Dead })
	t.fn.EachOperand(func(op *Op, role mir.Role, o *Operand) {
		if err == nil && role == mir.Use && dead[o.Var] && op.Name != OpSpill && op.Name != OpReload {
			err = t.doc.Errorf(o.Pos, "%s is read, but its definition is marked %s", t.fn.Vars[o.Var].Name, deadMark)
		}
	})
	if err != nil {
		return err
	}
	return t.machine.Finish()
}

func (t *translation) names() mir.Names {
	return mir.Names{
		Op:  func(inst *mir.Inst) string { return t.ops[inst.Node-1].Name },
		Var: func(v mir.Var) string { return t.fn.Vars[v].Name },
	}
}

// locate gives a fault that the allocator or the checker found its place in the file.
func (t *translation) locate(err error) error {
	fault, ok := errors.AsType[*regalloc.Error](err)
	if !ok {
		return err
	}
	at := t.fn.Pos
	if fault.Inst.Node != 0 {
		at = t.ops[fault.Inst.Node-1].Pos
	} else if block := t.source(fault.Block); block != nil {
		at = block.Pos
	}
	return t.doc.Errorf(at, "in function %s, %s", t.fn.Label, fault.Message)
}

// normalize brings a function in SSA form to what machine IR can say. A phi's constants and
// fixed registers go to copies, a phi does not end its block, and all slots are fixed.
func (fn *Function) normalize() {
	var names Names
	copies := make([][]Op, len(fn.Blocks))
	for b := range fn.Blocks {
		block, phis := &fn.Blocks[b], 0
		var pins []Op
		for i := range block.Ops {
			op := &block.Ops[i]
			if fn.FixedSlots = max(fn.FixedSlots, op.Slot()); op.Name != OpPhi {
				continue
			}
			phis++
			piece := func(at Pos) Operand {
				return Operand{Var: fn.addPiece(op.Defs[0].Var, &names), Class: fn.Vars[op.Defs[0].Var].Class, Pos: at}
			}
			for k := range op.Uses {
				if use := &op.Uses[k]; use.Constant != nil || use.Reg != 0 && use.Var != 0 {
					def := piece(use.Pos)
					if def.Reg = use.Reg; def.Reg != 0 {
						def.Class = use.Class
					}
					source := Operand{Constant: use.Constant, Var: use.Var, Pos: use.Pos}
					move := Op{Name: OpCopy, Defs: []Operand{def}, Uses: []Operand{source}, Pos: use.Pos}
					copies[use.From] = append(copies[use.From], move)
					use.Constant, use.Var, use.Reg = nil, def.Var, 0
				}
			}
			if def := op.Defs[0]; def.Reg != 0 {
				op.Defs[0] = piece(def.Pos)
				pins = append(pins, Op{Name: OpCopy, Defs: []Operand{def}, Uses: []Operand{op.Defs[0]}, Pos: op.Pos})
			}
		}
		if len(pins) > 0 && phis == len(block.Ops) {
			pins = append(pins, Op{Name: OpJump, Pos: pins[0].Pos})
		}
		block.Ops = slices.Insert(block.Ops, phis, pins...)
	}
	for b := range fn.Blocks {
		block := &fn.Blocks[b]
		if len(block.Edges) == 0 {
			continue
		}
		if last := &block.Ops[len(block.Ops)-1]; last.Name == OpPhi || last.Slot() != 0 {
			block.Ops = append(block.Ops, Op{Name: OpJump, Pos: last.Pos})
		}
		block.Ops = slices.Insert(block.Ops, len(block.Ops)-1, copies[b]...)
	}
}

// addPiece adds a variable like v. It fills names with those that are taken, if it is nil.
func (fn *Function) addPiece(v mir.Var, names *Names) mir.Var {
	if *names == nil {
		*names = make(Names, len(fn.Vars))
		for _, other := range fn.Vars {
			(*names)[other.Name] = 0
		}
	}
	piece := fn.Vars[v]
	piece.Name = names.Fresh(piece.Name)
	fn.Vars = append(fn.Vars, piece)
	return mir.Var(len(fn.Vars) - 1)
}
