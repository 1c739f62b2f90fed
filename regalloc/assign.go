package regalloc

import (
	"slices"

	"pablo/regalloc/mir"
)

// assigner follows the plan through one block at a time. A live value that it does not hold in
// a register is in its slot.
type assigner struct {
	code          []mir.Inst // of all blocks and edges
	held          []mir.Var
	busy          units
	origin        mir.Origin // for the instructions that are inserted
	firstInserted int        // the first operand that the allocator added
}

func (a *Allocator) assign() error {
	a.code, a.held, a.busy = slices.Grow(a.code[:0], int(a.numbers)+len(a.events)), a.held[:0], units{}
	a.firstInserted = len(a.f.Operands)
	a.resetSlots()
	for _, b := range a.flow.Order {
		if err := a.assignBlock(b); err != nil {
			return err
		}
	}
	return nil
}

func (a *Allocator) assignBlock(b int32) error {
	info, body := &a.blocks[b], a.bodyOf(b)
	a.current = b
	info.code.from = int32(len(a.code))
	if len(body) > 0 {
		a.origin = body[0].Origin
	}
	a.assignEntry(b)
	events := a.events[info.events.from:info.events.to]
	for i := range body {
		inst, number := &body[i], info.head+1+int32(i)
		if a.isDropped(inst) {
			continue
		}
		a.origin = inst.Origin
		for ; len(events) > 0 && events[0].number == number; events = events[1:] {
			a.carryOut(events[0])
		}
		if number == info.last && len(a.f.Blocks[b].Succs) > 1 {
			a.moveToColors(number)
		}
		if !a.assignPlain(inst, number) && !a.assignConstrained(inst, number) {
			return a.fault(b, inst, "no choice of registers meets the constraints of %s", a.Names.OfOp(inst))
		}
		a.finishInst(inst, number)
	}
	for _, v := range a.held {
		a.segments[a.vars[v].segment].out = a.vars[v].reg
		a.vars[v].reg = 0
	}
	a.held, a.busy = a.held[:0], units{}
	info.code.to = int32(len(a.code))
	return nil
}

func (a *Allocator) hold(s segmentID, r mir.Reg) {
	v := a.segments[s].v
	a.vars[v].reg, a.vars[v].segment = r, s
	a.held = append(a.held, v)
	a.busy.add(a.m.units[r])
}

func (a *Allocator) free(v mir.Var) {
	a.busy.remove(a.m.units[a.vars[v].reg])
	a.vars[v].reg = 0
	a.held = removeVar(a.held, v)
}

func (a *Allocator) carryOut(e event) {
	v := a.segments[e.segment].v
	if a.vars[v].reg == 0 {
		return
	}
	if e.store {
		a.store(v)
	}
	if e.kind == evictUnused {
		a.free(v)
	}
}

// store writes a held value to its slot.
func (a *Allocator) store(v mir.Var) {
	if !a.vars[v].remat {
		a.emitSpill(v, a.slotOf(v), a.vars[v].reg)
	}
}

// assignEntry places the values that enter b: in their colors, or else where they come from.
func (a *Allocator) assignEntry(b int32) {
	info := &a.blocks[b]
	reserved := a.reservedAt(info.head).after
	for s := info.entry.from; s < info.entry.to; s++ {
		if r := a.segments[s].color; r != 0 && !a.m.units[r].overlaps(a.busy.or(reserved)) {
			a.hold(s, r)
		}
	}
	if int(info.entry.len()) > len(a.held) && !a.assignUncolored(b, reserved) {
		a.packEntry(b, reserved)
	}
	for _, v := range a.held {
		seg := &a.segments[a.vars[v].segment]
		if seg.in = a.vars[v].reg; seg.store {
			a.store(v)
		}
	}
}

func (a *Allocator) assignUncolored(b int32, reserved units) bool {
	var hottest *edge
	edges, entry := a.inEdges(b), a.blocks[b].entry
	for i := range edges {
		if e := &edges[i]; !a.flow.IsBackEdge(e.from, b) && (hottest == nil || e.freq > hottest.freq) {
			hottest = e
		}
	}
	for k, from := range a.linksOf(hottest) {
		s := entry.from + int32(k)
		if v := &a.vars[a.segments[s].v]; v.reg == 0 && a.m.isFree(a.segments[from].out, v.class, a.busy.or(reserved)) {
			a.hold(s, a.segments[from].out)
		}
	}
	for s := entry.from; s < entry.to; s++ {
		if v := &a.vars[a.segments[s].v]; v.reg == 0 {
			r := a.pick(s, v.class, a.busy.or(reserved), 0)
			if r == 0 {
				return false
			}
			a.hold(s, r)
		}
	}
	return true
}

// moveToColors brings values to the registers in which the successors expect them, once for
// all the edges.
func (a *Allocator) moveToColors(number int32) {
	for moved := true; moved; {
		moved = false
		for _, id := range a.held {
			v := &a.vars[id]
			seg := &a.segments[v.segment]
			busy := a.busy.or(a.reservedAt(number).before)
			if seg.color == v.reg || !seg.exits || !a.m.isFree(seg.color, v.class, busy) {
				continue
			}
			a.emitCopy(id, seg.color, id, v.reg)
			a.busy = a.busy.without(a.m.units[v.reg]).or(a.m.units[seg.color])
			v.reg, moved = seg.color, true
		}
	}
}

// finishInst emits inst, whose operands have their registers, and notes what it ends and starts.
func (a *Allocator) finishInst(inst *mir.Inst, number int32) {
	ops := a.f.OperandsOf(inst)
	a.code = append(a.code, *inst)
	for i := range ops {
		v := &a.vars[ops[i].Var]
		if ops[i].Role == mir.Use && v.reg != 0 && a.segments[v.segment].to == usePoint(number) {
			a.free(ops[i].Var)
		}
	}
	for i := range ops {
		if ops[i].Role == mir.Use || ops[i].Var == 0 {
			continue
		}
		s := a.segmentOf[inst.First+int32(i)]
		if a.segments[s].store {
			a.emitSpill(ops[i].Var, a.slotOf(ops[i].Var), ops[i].Reg)
		}
		if a.nextUse[inst.First+int32(i)] != dead {
			a.hold(s, ops[i].Reg)
		}
	}
}

// isPureCopy reports whether inst only gives a variable a second name.
func isPureCopy(f *mir.Func, inst *mir.Inst) bool {
	return inst.Op == mir.Copy && inst.Count == 2 && inst.Clobbers == 0 &&
		f.Operands[inst.First].Var != 0 && f.Operands[inst.First+1].Var != 0
}

// assignPlain handles the common instruction, with no constraint but one def's tie. If it gives
// up, it has done no more than reload some uses.
func (a *Allocator) assignPlain(inst *mir.Inst, number int32) bool {
	if inst.Clobbers != 0 || len(a.reserved) > 0 {
		return false
	}
	ops, def := a.f.OperandsOf(inst), -1
	for i := range ops {
		op := &ops[i]
		if op.Reg != 0 || op.Class != 0 || op.Role != mir.Use && (op.Role != mir.Def || def >= 0) {
			return false
		}
		if op.Role == mir.Def {
			def = i
		}
	}
	var ending units
	for i := range ops {
		if i == def {
			continue
		}
		v, s := &a.vars[ops[i].Var], a.segmentOf[inst.First+int32(i)]
		if v.reg == 0 {
			r := a.pick(s, v.class, a.busy, 0)
			if r == 0 {
				return false
			}
			a.emitLoad(ops[i].Var, r)
			a.hold(s, r)
		}
		if !a.m.classes[v.class].has[v.reg] {
			return false
		}
		if a.segments[s].to == usePoint(number) {
			ending.add(a.m.units[v.reg])
		}
	}
	if def >= 0 && !a.assignPlainDef(inst, def, ending) {
		return false
	}
	for ops, i := a.f.OperandsOf(inst), 0; i < len(ops); i++ {
		if ops[i].Reg == 0 {
			ops[i].Reg = a.vars[ops[i].Var].reg
		}
	}
	return true
}

func (a *Allocator) assignPlainDef(inst *mir.Inst, def int, ending units) bool {
	ops := a.f.OperandsOf(inst)
	s, class := a.segmentOf[inst.First+int32(def)], a.vars[ops[def].Var].class
	after := a.busy.without(ending)
	tie := tiedUse(inst, &ops[def])
	if ops[def].Tie == 0 {
		var source mir.Reg
		if tie >= 0 {
			source = a.vars[ops[tie].Var].reg
		}
		ops[def].Reg = a.pick(s, class, after, source)
		return ops[def].Reg != 0
	}
	if commutes(inst, ops, tie) && a.overwriteRank(ops[tie+1].Var, s, after) > a.overwriteRank(ops[tie].Var, s, after) {
		a.commute(inst, tie)
	}
	use := ops[tie].Var
	from := a.vars[use].reg
	if a.vars[use].class != class {
		return false
	}
	r := from
	rank := a.overwriteRank(use, s, after)
	if rank == 0 || rank == 1 && a.m.isFree(a.segments[s].color, class, a.busy) {
		if r = a.pick(s, class, a.busy, 0); r == 0 {
			return false
		}
	}
	ops[def].Reg, ops[tie].Reg = r, r
	if r != from {
		a.emitCopy(use, r, use, from)
	}
	return true
}

// overwriteRank says how well the register of use suits the def with segment s: 0 if it is
// still needed, 1 if it is promised to another or is not the def's color, else 2.
func (a *Allocator) overwriteRank(use mir.Var, s segmentID, after units) int {
	r, seg := a.vars[use].reg, &a.segments[s]
	switch {
	case a.m.units[r].overlaps(after):
		return 0
	case seg.color == r || seg.color == 0 && !a.m.units[r].overlaps(a.occupied(seg)):
		return 2
	}
	return 1
}

func (a *Allocator) commute(inst *mir.Inst, tie int) {
	at := int(inst.First) + tie
	a.f.Operands[at], a.f.Operands[at+1] = a.f.Operands[at+1], a.f.Operands[at]
	a.segmentOf[at], a.segmentOf[at+1] = a.segmentOf[at+1], a.segmentOf[at]
}
