package regalloc

import (
	"slices"

	"pablo/internal/base/dense"
	"pablo/regalloc/mir"
)

// A location is a register or a slot. As a source, neither means rematerialization.
type location struct {
	reg  mir.Reg
	slot int32
}

type move struct {
	to, from   location
	def, value mir.Var
	done       bool
	nextReader int32 // 1 + another move from the same slot
}

type holding struct {
	reg mir.Reg
	v   mir.Var
}

// mover turns moves that happen all at once into a sequence.
type mover struct {
	moves     []move
	filling   []int32   // the moves to registers that are still to do
	emptying  []int32   // the moves from registers that are still to do
	ready     []int32   // moves to slots that nothing needs any more
	settled   []holding // registers that have their final value
	untouched units     // those, and the reserved ones

	starved  bool      // bare registers left no register for a move between slots
	borrowed mir.Reg   // a register on loan for moves between slots
	lenders  []holding // what it displaced
	loans    []int32   // their slots
}

// addMove asks for value, which is in register from or else in memory, to be at to as def.
func (a *Allocator) addMove(def mir.Var, to location, value mir.Var, from mir.Reg) {
	source := location{reg: from}
	if from == 0 && !a.vars[value].remat {
		source.slot = a.slotOf(value)
	}
	a.moves = append(a.moves, move{to: to, from: source, def: def, value: value, done: to == source})
}

// emitMoves emits a.moves. It changes no other register that a move names, nor any of reserved.
func (a *Allocator) emitMoves(reserved units) {
	left := 0
	for i := range a.moves {
		if !a.moves[i].done {
			left++
		}
	}
	if left == 0 {
		return
	}
	a.startMoves(reserved)
	for stuck := 0; left > 0; {
		before := left
		for len(a.ready) > 0 {
			a.emitMove(dense.Pop(&a.ready))
			left--
		}
		a.repay()
		for i := 0; i < len(a.filling); i++ {
			if id := a.filling[i]; a.blocker(id) < 0 {
				a.filling = slices.Delete(a.filling, i, i+1)
				a.emitMove(id)
				left--
				i--
			}
		}
		switch {
		case left < before:
		case len(a.filling) > 0:
			a.vacateRegister(a.moves[a.blocker(a.filling[0])].from.reg)
		default:
			for a.moves[stuck].done {
				stuck++
			}
			a.vacateSlot(a.moves[stuck].to.slot)
		}
	}
	a.releaseTemporaries()
}

func (a *Allocator) startMoves(reserved units) {
	a.filling, a.emptying, a.ready, a.settled = a.filling[:0], a.emptying[:0], a.ready[:0], a.settled[:0]
	a.untouched = reserved
	for i := range a.moves {
		m := &a.moves[i]
		if m.done {
			a.settle(m)
			continue
		}
		if m.from.reg != 0 {
			a.emptying = append(a.emptying, int32(i))
		} else if m.from.slot != 0 {
			s := &a.slots[m.from.slot]
			m.nextReader, s.firstReader = s.firstReader, int32(i)+1
			s.readers++
		}
	}
	for i := len(a.moves) - 1; i >= 0; i-- {
		switch m := &a.moves[i]; {
		case m.done:
		case m.to.reg != 0:
			a.filling = append(a.filling, int32(i))
		case a.slots[m.to.slot].readers == 0:
			a.ready = append(a.ready, int32(i))
		default:
			a.slots[m.to.slot].writer = int32(i) + 1
		}
	}
	slices.Reverse(a.filling)
}

func (a *Allocator) settle(m *move) {
	if m.to.reg != 0 {
		a.settled = append(a.settled, holding{m.to.reg, m.def})
		a.untouched.add(a.m.units[m.to.reg])
	}
}

// blocker is another move that has yet to read what move id would overwrite, or -1.
func (a *Allocator) blocker(id int32) int32 {
	target := a.m.units[a.moves[id].to.reg]
	for _, other := range a.emptying {
		if other != id && a.m.units[a.moves[other].from.reg].overlaps(target) {
			return other
		}
	}
	return -1
}

// inUse is the units that hold something needed.
func (a *Allocator) inUse() units {
	busy := a.untouched
	for _, id := range a.emptying {
		busy.add(a.m.units[a.moves[id].from.reg])
	}
	return busy
}

func (a *Allocator) emitMove(id int32) {
	m := &a.moves[id]
	if m.from.reg != 0 {
		a.repay()
		at := slices.Index(a.emptying, id)
		a.emptying[at] = a.emptying[len(a.emptying)-1]
		dense.Pop(&a.emptying)
	}
	a.transfer(m.def, m.to, m.value, m.from)
	m.done = true
	a.settle(m)
	if s := &a.slots[m.from.slot]; s.readers > 0 {
		if s.readers--; s.readers == 0 {
			a.unblockSlot(s)
		}
	}
}

func (a *Allocator) unblockSlot(s *slot) {
	if s.writer != 0 {
		a.ready = append(a.ready, s.writer-1)
	}
	s.readers, s.firstReader, s.writer = 0, 0, 0
}

func (a *Allocator) transfer(def mir.Var, to location, value mir.Var, from location) {
	r := from.reg
	if r == 0 {
		if r = to.reg; r == 0 {
			r = a.scratchRegister(a.vars[value].class)
		}
		a.emitLoadFrom(value, r, from.slot)
	}
	if to.reg == 0 {
		a.emitSpill(def, to.slot, r)
	} else if to.reg != r {
		a.emitCopy(def, to.reg, value, r)
	}
}

// vacateRegister breaks a cycle: it moves what r holds to a free register, or else to memory.
func (a *Allocator) vacateRegister(r mir.Reg) {
	busy := a.inUse()
	for _, id := range a.filling {
		busy.add(a.m.units[a.moves[id].to.reg])
	}
	var spare location
	for _, id := range a.emptying {
		m := &a.moves[id]
		if m.from.reg != r {
			continue
		}
		if spare == (location{}) {
			if spare.reg = a.m.firstFree(a.vars[m.value].class, busy); spare.reg == 0 {
				spare.slot = a.temporarySlot()
			}
			a.transfer(m.value, spare, m.value, m.from)
		}
		m.from = spare
	}
	a.emptying = slices.DeleteFunc(a.emptying, func(id int32) bool { return a.moves[id].from.reg == 0 })
}

// vacateSlot breaks a cycle among slots.
func (a *Allocator) vacateSlot(id int32) {
	var spare location
	for at := a.slots[id].firstReader; at != 0; at = a.moves[at-1].nextReader {
		m := &a.moves[at-1]
		if m.done {
			continue
		}
		if spare.slot == 0 {
			spare.slot = a.temporarySlot()
			a.transfer(m.value, spare, m.value, m.from)
		}
		m.from = spare
	}
	a.unblockSlot(&a.slots[id])
}

// scratchRegister finds a register for a move between slots. If none is free it borrows one.
func (a *Allocator) scratchRegister(class mir.Class) mir.Reg {
	if a.m.classes[class].has[a.borrowed] {
		return a.borrowed
	}
	a.repay()
	if r := a.m.firstFree(class, a.inUse()); r != 0 {
		return r
	}
	reserved := a.untouched
	for _, h := range a.settled {
		reserved.remove(a.m.units[h.reg])
	}
	if a.borrowed = a.m.firstFree(class, reserved); a.borrowed == 0 {
		a.starved = true
		return a.m.classes[class].registers[0]
	}
	lend := func(h holding) {
		known := func(other holding) bool { return other.reg == h.reg }
		if a.m.units[h.reg].overlaps(a.m.units[a.borrowed]) && !slices.ContainsFunc(a.lenders, known) {
			slot := a.temporarySlot()
			a.lenders, a.loans = append(a.lenders, h), append(a.loans, slot)
			a.emitSpill(h.v, slot, h.reg)
		}
	}
	for _, id := range a.emptying {
		lend(holding{a.moves[id].from.reg, a.moves[id].value})
	}
	for _, h := range a.settled {
		lend(h)
	}
	return a.borrowed
}

// repay gives back a borrowed register.
func (a *Allocator) repay() {
	for i, h := range a.lenders {
		a.emitLoadFrom(h.v, h.reg, a.loans[i])
	}
	a.borrowed, a.lenders, a.loans = 0, a.lenders[:0], a.loans[:0]
}
