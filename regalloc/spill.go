package regalloc

import (
	"slices"

	"pablo/internal/base/dense"
	"pablo/regalloc/mir"
)

// Evicting a value that needs no store costs less, so it counts as this much farther away.
const (
	cleanBias = 1.5
	rematBias = 2.5
)

// typicalEntries is about how many values enter a block in registers. It only sizes a table.
const typicalEntries = 6

type spiller struct {
	resident []mir.Var // the values that are in registers
	pressure []int32   // by pool
	limits   []int32   // by pool
	narrowed []int32   // limits at a constrained instruction
	current  int32     // the block being walked
	entrySelector
}

// spill walks the blocks in order, and evicts the value whose next use is farthest whenever a
// pool is overdrawn. It tries once more if that shows better choices at the starts of blocks.
func (a *Allocator) spill() {
	a.limits = a.limits[:0]
	for i := range a.m.pools {
		limit := a.m.capacity(&a.m.pools[i], units{})
		if a.random != nil && !a.chance(3) {
			limit = min(limit, 2+a.random.Int32N(5))
		}
		a.limits = append(a.limits, limit)
	}
	a.narrowed = dense.Zeroed(a.narrowed, len(a.limits))
	a.segmentOf = dense.Zeroed(a.segmentOf, len(a.f.Operands))
	a.bannedPhis = dense.Zeroed(a.bannedPhis, len(a.vars))
	a.spillBlocks()
	if !a.opts.Fast && a.banWastefulEntries() {
		a.spillBlocks()
	}
}

func (a *Allocator) spillBlocks() {
	entries := min(len(a.liveIns), typicalEntries*len(a.blocks))
	a.segments = append(slices.Grow(a.segments[:0], len(a.vars)+entries), segment{})
	a.exits, a.events, a.blocked = a.exits[:0], a.events[:0], a.blocked[:0]
	for v := range a.vars {
		a.vars[v].evicted = false
	}
	for _, b := range a.flow.Order {
		info := &a.blocks[b]
		a.current = b
		a.pressure = dense.Zeroed(a.pressure, len(a.limits))
		info.events.from = int32(len(a.events))
		a.enterBlock(b)
		body := a.bodyOf(b)
		for i := range body {
			if !a.isDropped(&body[i]) {
				a.spillInst(&body[i], info.head+1+int32(i))
			}
		}
		info.events.to = int32(len(a.events))
		info.exit.from = int32(len(a.exits))
		for _, v := range a.resident {
			s := &a.segments[a.vars[v].segment]
			s.to, s.exits, s.fixedEnd = info.end(), true, false
			a.exits = append(a.exits, a.vars[v].segment)
			a.vars[v].segment = 0
		}
		info.exit.to = int32(len(a.exits))
		a.resident = a.resident[:0]
	}
	a.linkEdges()
}

// press adds n values of class c to the pressure.
func (a *Allocator) press(c mir.Class, n int32) {
	class := &a.m.classes[c]
	for _, p := range class.pools {
		a.pressure[p] += n * class.size
	}
}

func (a *Allocator) admit(v mir.Var, from point) *segment {
	a.vars[v].segment = segmentID(len(a.segments))
	a.segments = append(dense.Roomy(a.segments, 1), segment{span: span{from, from}, v: v, block: a.current})
	a.resident = append(a.resident, v)
	a.press(a.vars[v].class, 1)
	return &a.segments[len(a.segments)-1]
}

func (a *Allocator) release(v mir.Var, to point) {
	info := &a.vars[v]
	a.segments[info.segment].to = to
	info.segment = 0
	a.resident = removeVar(a.resident, v)
	a.press(info.class, -1)
}

func removeVar(list []mir.Var, v mir.Var) []mir.Var {
	last := len(list) - 1
	at := last
	for list[at] != v {
		at--
	}
	list[at] = list[last]
	return list[:last]
}

// spillInst makes room for one instruction. While it runs, a variable that the instruction
// touches has its stamp as mark, and a scratch of one if it cannot be evicted just now.
func (a *Allocator) spillInst(inst *mir.Inst, number int32) {
	ops, stamp := a.f.OperandsOf(inst), a.nextStamp()
	constrained := inst.Clobbers != 0 || len(a.reserved) > 0
	overlapping := false
	for i := range ops {
		op := &ops[i]
		constrained = constrained || op.Reg != 0
		if op.Role != mir.Use || op.Var == 0 {
			overlapping = overlapping || op.Role == mir.EarlyDef || op.Tie != 0
			continue
		}
		v := &a.vars[op.Var]
		if v.segment == 0 {
			a.admit(op.Var, usePoint(number)).loaded = true
		}
		v.mark, v.scratch, v.distance = stamp, 1, a.nextUse[inst.First+int32(i)]
		a.segmentOf[inst.First+int32(i)] = v.segment
		s := &a.segments[v.segment]
		s.read, s.fixedEnd = true, op.Reg != 0
		if s.hint == 0 {
			s.hint = op.Reg
		}
	}
	if overlapping {
		a.pressOverlappingDefs(inst, ops, 1)
		a.relieve(a.limits, number)
		a.pressOverlappingDefs(inst, ops, -1)
	} else {
		a.relieve(a.limits, number)
	}
	for i := range ops {
		if v := &a.vars[ops[i].Var]; ops[i].Role == mir.Use && v.segment != 0 {
			if v.scratch = 0; v.distance == dead {
				a.release(ops[i].Var, usePoint(number))
			}
		}
	}
	if constrained {
		a.spillAcross(inst, number)
	}
	a.spillDefs(inst, number)
}

// pressOverlappingDefs counts the defs that need a register while the uses are read: early
// ones, and tied ones whose use lives on. Evicting such a use makes room, too.
func (a *Allocator) pressOverlappingDefs(inst *mir.Inst, ops []mir.Operand, n int32) {
	for i := range ops {
		def := &ops[i]
		if def.Var == 0 || def.Role != mir.EarlyDef && def.Tie == 0 {
			continue
		}
		if tie := int(def.Tie) - 1; tie >= 0 {
			use := &a.vars[ops[tie].Var]
			if use.distance == dead || commutes(inst, ops, tie) && a.vars[ops[tie+1].Var].distance == dead {
				continue
			}
			use.scratch = 0
		}
		a.press(a.vars[def.Var].class, n)
	}
}

// spillAcross fits the values that outlive an instruction into the registers it leaves alone.
func (a *Allocator) spillAcross(inst *mir.Inst, number int32) {
	reserved := a.reservedAt(number)
	read, clobbered, written := reserved.before, a.m.clobbers[inst.Clobbers], reserved.after
	var kept units // required for a use that may stay there
	for _, op := range a.f.OperandsOf(inst) {
		switch required := a.m.units[op.Reg]; {
		case op.Reg == 0:
		case op.Role == mir.Def:
			written.add(required)
		case op.Role == mir.ImplicitDef:
			clobbered.add(required)
		case op.Role == mir.EarlyDef:
			read.add(required)
			written.add(required)
		case a.vars[op.Var].segment != 0:
			kept.add(required)
		default:
			read.add(required)
		}
	}
	a.blocked = append(a.blocked,
		blockage{usePoint(number), a.current, read.or(kept)},
		blockage{clobberPoint(number), a.current, clobbered},
		blockage{defPoint(number), a.current, written})
	a.narrowLimits(read.or(clobbered).or(written))
	if inst.Clobbers != 0 {
		a.dropConstants(number, clobbered)
	}
	a.relieve(a.narrowed, number)
	if inst.Clobbers != 0 {
		for _, v := range a.resident {
			a.segments[a.vars[v].segment].crossing = true
		}
	}
}

// dropConstants evicts, outside loops, the constants that would take a callee-saved register.
func (a *Allocator) dropConstants(number int32, clobbered units) {
	if a.flow.LoopOf(a.current) != 0 {
		return
	}
	for i := len(a.resident) - 1; i >= 0; i-- {
		if v := &a.vars[a.resident[i]]; v.remat && a.m.classes[v.class].units.overlaps(clobbered) {
			a.evict(a.resident[i], number)
		}
	}
}

func (a *Allocator) narrowLimits(blocked units) {
	for p := range a.narrowed {
		a.narrowed[p] = min(a.limits[p], a.m.capacity(&a.m.pools[p], blocked))
	}
}

func (a *Allocator) spillDefs(inst *mir.Inst, number int32) {
	ops := a.f.OperandsOf(inst)
	for i := range ops {
		op := &ops[i]
		if op.Role == mir.Use || op.Var == 0 {
			continue
		}
		s := a.admit(op.Var, writePoint(number, op.Role))
		s.hint, s.fixedStart = op.Reg, op.Reg != 0
		v := &a.vars[op.Var]
		v.mark, v.scratch, v.distance = a.stamp, 1, a.nextUse[inst.First+int32(i)]
		a.segmentOf[inst.First+int32(i)] = v.segment
	}
	a.relieve(a.limits, number)
	for i := range ops {
		op := &ops[i]
		if op.Role == mir.Use || op.Var == 0 {
			continue
		}
		if tie := tiedUse(inst, op); tie >= 0 {
			a.chain(inst, tie, a.vars[op.Var].segment)
		}
		if a.vars[op.Var].distance == dead {
			a.release(op.Var, defPoint(number))
		}
	}
}

// chain notes that def can take over the register of a use that has just ended.
func (a *Allocator) chain(inst *mir.Inst, tie int, def segmentID) {
	ops := a.f.OperandsOf(inst)
	ended := func(i int) bool { return ops[i].Var != 0 && a.vars[ops[i].Var].segment == 0 }
	if commutes(inst, ops, tie) && ended(tie+1) &&
		(!ended(tie) || a.vars[ops[tie+1].Var].web == a.vars[a.segments[def].v].web) {
		tie++
	}
	if ended(tie) {
		a.segments[a.segmentOf[int(inst.First)+tie]].next = def
	}
}

// relieve evicts values until the pressure is within limits, or nothing more can go.
func (a *Allocator) relieve(limits []int32, number int32) {
	for p, limit := range limits {
		for a.pressure[p] > limit {
			v := a.victim(int32(p), number)
			if v == 0 {
				break
			}
			a.evict(v, number)
		}
	}
}

func (a *Allocator) victim(pool, number int32) (victim mir.Var) {
	info := &a.blocks[a.current]
	now, farthest := float32(number-info.head-1), float32(-1)
	for _, id := range a.resident {
		v := &a.vars[id]
		if v.mark == a.stamp && v.scratch != 0 || !slices.Contains(a.m.classes[v.class].pools, pool) {
			continue
		}
		distance := v.distance - now
		switch {
		case a.random != nil:
			distance = a.random.Float32()
		case v.remat:
			distance *= rematBias
		case v.evicted || a.blocks[v.defBlock].freq < info.freq/2:
			distance *= cleanBias
		}
		if distance > farthest {
			victim, farthest = id, distance
		}
	}
	return victim
}

func (a *Allocator) evict(v mir.Var, number int32) {
	info := &a.vars[v]
	info.evicted = true
	if info.mark == a.stamp {
		a.events = append(a.events, event{number: number, segment: info.segment, kind: evictUsed})
		a.release(v, usePoint(number))
		return
	}
	a.events = append(a.events, event{number: number, segment: info.segment, kind: evictUnused})
	a.segments[info.segment].fixedEnd = false
	a.release(v, usePoint(number)-1)
}
