package regalloc

import (
	"slices"

	"pablo/regalloc/mir"
)

// assignConstrained handles any instruction, and reports whether its constraints can be met.
func (a *Allocator) assignConstrained(inst *mir.Inst, number int32) bool {
	a.commuteIfBetter(inst, number)
	meets := func() bool { return a.findDemands(inst, number) && a.solveOrEvict(true) }
	if !meets() && (!a.commuteIfAllowed(inst) || !meets()) {
		return false
	}
	a.moves = a.moves[:0]
	for i := range a.demands {
		if p := &a.demands[i]; p.value != 0 && a.holder[p.reg] == 0 {
			a.holder[p.reg] = p.value
			a.addMove(p.value, location{reg: p.reg}, p.value, a.vars[p.value].reg)
		}
	}
	a.forgetHolders()
	a.emitMoves(a.reservedAt(number).before)
	for _, v := range a.held {
		a.vars[v].reg = 0
	}
	a.held, a.busy = a.held[:0], units{}
	for i := range a.demands {
		p := &a.demands[i]
		if p.survives() {
			a.hold(p.segment, p.reg)
		}
		if p.use != noOperand {
			a.f.Operands[p.use].Reg = p.reg
		}
		if p.def != noOperand {
			a.f.Operands[p.def].Reg = p.reg
		}
	}
	return true
}

func (a *Allocator) commuteIfBetter(inst *mir.Inst, number int32) {
	if inst.Flags&mir.Commutes == 0 {
		return
	}
	ops := a.f.OperandsOf(inst)
	ends := func(i int) bool { return a.segments[a.segmentOf[int(inst.First)+i]].to == usePoint(number) }
	for i := range ops {
		if tie := int(ops[i].Tie) - 1; tie >= 0 {
			color := a.segments[a.segmentOf[int(inst.First)+i]].color
			hasColor := func(i int) bool { return color != 0 && a.vars[ops[i].Var].reg == color }
			if commutes(inst, ops, tie) && ends(tie+1) && (!ends(tie) || hasColor(tie+1)) {
				a.commute(inst, tie)
			}
			return
		}
	}
}

// commuteIfAllowed gives constraints that one order of the operands cannot meet a try with the other.
func (a *Allocator) commuteIfAllowed(inst *mir.Inst) bool {
	ops := a.f.OperandsOf(inst)
	def := slices.IndexFunc(ops, func(o mir.Operand) bool { return o.Tie != 0 })
	if def < 0 || !commutes(inst, ops, int(ops[def].Tie)-1) {
		return false
	}
	a.commute(inst, int(ops[def].Tie)-1)
	return true
}

// findDemands lists what an instruction needs of registers. It reports false for a tie that cannot hold.
func (a *Allocator) findDemands(inst *mir.Inst, number int32) bool {
	reserved := a.reservedAt(number)
	a.base = taken{reserved.before, a.m.clobbers[inst.Clobbers].or(reserved.before.and(reserved.after)), reserved.after}
	a.demands = a.demands[:0]
	ops, stamp := a.f.OperandsOf(inst), a.nextStamp()
	addSurvivor := func(v mir.Var, s segmentID) {
		if info := &a.vars[v]; info.mark != stamp && a.segments[s].to > usePoint(number) {
			info.mark = stamp
			a.demands = append(a.demands, demand{
				value: v, segment: s, use: noOperand, def: noOperand, class: info.class, phases: throughout,
				want: info.reg,
			})
		}
	}
	for _, v := range a.held {
		addSurvivor(v, a.vars[v].segment)
	}
	var tied units // a set of operand indexes
	for i := range ops {
		if ops[i].Role == mir.Use && ops[i].Var != 0 {
			addSurvivor(ops[i].Var, a.segmentOf[inst.First+int32(i)])
		}
	}
	for i := range ops {
		if tie := int(ops[i].Tie) - 1; tie >= 0 {
			if tied.add(unit(tie)); !a.addTiedDemand(inst.First+int32(i), inst.First+int32(tie)) {
				return false
			}
		}
	}
	for i := range ops {
		if ops[i].Role == mir.Use && ops[i].Var != 0 && (i >= MaxUnits || !tied.overlaps(unit(i))) {
			a.demands = append(a.demands, a.useDemand(inst.First+int32(i)))
		}
	}
	for i := range ops {
		if ops[i].Role != mir.Use && ops[i].Tie == 0 {
			a.addDefDemand(inst.First + int32(i))
		}
	}
	return true
}

func (a *Allocator) classOf(op *mir.Operand) mir.Class {
	if op.Class != 0 {
		return op.Class
	}
	return a.vars[op.Var].class
}

func (a *Allocator) useDemand(use int32) demand {
	op := &a.f.Operands[use]
	return demand{
		value: op.Var, segment: a.segmentOf[use], use: use, def: noOperand,
		class: a.classOf(op), phases: reading, fixed: op.Reg, want: a.vars[op.Var].reg,
	}
}

func (a *Allocator) addDefDemand(def int32) {
	op := &a.f.Operands[def]
	p := demand{
		segment: a.segmentOf[def], use: noOperand, def: def, class: a.classOf(op), phases: writing, fixed: op.Reg,
	}
	unread := op.Var == 0 || a.nextUse[def] == dead && !a.vars[op.Var].unbounded
	switch op.Role {
	case mir.EarlyDef:
		p.phases = throughout
	case mir.ImplicitDef:
		if p.phases = clobbering; !unread {
			p.phases |= writing
		}
	}
	if op.Var != 0 {
		a.demands = append(a.demands, p)
		return
	}
	if p.phases&reading != 0 {
		a.base.read.add(a.m.units[op.Reg])
	}
	if p.phases&clobbering != 0 {
		a.base.clobbered.add(a.m.units[op.Reg])
	}
	if p.phases&writing != 0 {
		a.base.written.add(a.m.units[op.Reg])
	}
}

func (a *Allocator) addTiedDemand(def, use int32) bool {
	defOp, useOp := &a.f.Operands[def], &a.f.Operands[use]
	if defOp.Reg != 0 && useOp.Reg != 0 && defOp.Reg != useOp.Reg {
		return false
	}
	p := a.useDemand(use)
	p.def, p.phases, p.fixed = def, reading|writing, max(defOp.Reg, useOp.Reg)
	switch {
	case defOp.Reg == 0:
		p.also = a.classOf(defOp)
	case useOp.Reg == 0:
		p.also = p.class
	}
	if defOp.Var == 0 {
		p.phases = reading
		a.base.written.add(a.m.units[defOp.Reg])
	} else {
		p.segment = a.segmentOf[def]
	}
	if useOp.Var == 0 {
		p.phases &^= reading
	}
	if color := a.segments[p.segment].color; a.m.isFree(color, p.class, a.busy) {
		p.want = color
	}
	a.demands = append(a.demands, p)
	return true
}

// solveOrEvict gives up surviving values until the demands can be met. Counting pressure
// cannot foresee every such case when classes overlap irregularly.
func (a *Allocator) solveOrEvict(store bool) bool {
	for {
		steps := finalSteps
		if slices.ContainsFunc(a.demands, func(p demand) bool { return p.survives() }) {
			steps = quickSteps
		}
		if a.solve(steps) {
			return true
		}
		if steps == finalSteps {
			return false
		}
		at := a.leastNeeded()
		if v := a.demands[at].value; store && a.vars[v].reg != 0 {
			a.store(v)
		}
		a.demands = slices.Delete(a.demands, at, at+1)
	}
}

// leastNeeded picks the surviving demand to give up: one that competes with a demand that greedy
// placement leaves out, and whose segment lasts longest.
func (a *Allocator) leastNeeded() int {
	var contested units
	if a.placeFixed() {
		a.placeGreedily()
	}
	a.forgetHolders()
	if at := slices.IndexFunc(a.demands, func(p demand) bool { return p.reg == 0 }); at >= 0 {
		contested = a.m.classes[a.demands[at].class].units
	}
	best, bestScore := 0, int64(-1)
	for i := range a.demands {
		p := &a.demands[i]
		score := int64(a.segments[p.segment].to)
		if a.m.classes[p.class].units.overlaps(contested) {
			score += 1 << 32
		}
		if p.survives() && score > bestScore {
			best, bestScore = i, score
		}
	}
	return best
}

// packEntry places the values that enter b when picking one by one has left no room.
func (a *Allocator) packEntry(b int32, reserved units) {
	a.base, a.demands = taken{written: reserved}, a.demands[:0]
	for s := a.blocks[b].entry.from; s < a.blocks[b].entry.to; s++ {
		v := &a.vars[a.segments[s].v]
		a.demands = append(a.demands, demand{
			segment: s, use: noOperand, def: noOperand, class: v.class, phases: writing, want: v.reg,
		})
		v.reg = 0
	}
	a.held, a.busy = a.held[:0], units{}
	a.solveOrEvict(false)
	for _, p := range a.demands {
		a.hold(p.segment, p.reg)
	}
}
