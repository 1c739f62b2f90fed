package regalloc

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"pablo/internal/base/dense"
	"pablo/regalloc/mir"
)

// A slot belongs to one web, or is a temporary for parallel moves. Slots whose lives do not
// overlap end up in the same piece of the frame.
type slot struct {
	life  span
	bytes uint8
	area  int32 // 1 + an index of mir.Func.Slots

	// During a parallel move: how many moves still read it, 1 + the first, and 1 + its writer.
	readers, firstReader, writer int32
}

type frame struct {
	slots       []slot  // entry 0 is unused
	slotOfWeb   []int32 // by root
	temporaries []int32
	lent        int // how many of them the current parallel move has
	byStart     []int32
	byEnd       []int32
	vacant      [9][]int32 // areas, by the logarithm of their size
}

var (
	never   = span{math.MaxInt32, -1}
	forever = span{0, math.MaxInt32}
)

func (a *Allocator) resetSlots() {
	a.slots = append(a.slots[:0], slot{})
	a.slotOfWeb = dense.Zeroed(a.slotOfWeb, len(a.vars))
	a.temporaries = a.temporaries[:0]
}

func (a *Allocator) slotOf(v mir.Var) int32 {
	id := &a.slotOfWeb[a.vars[v].web]
	if *id == 0 {
		*id = int32(len(a.slots))
		a.slots = append(a.slots, slot{life: never})
	}
	return *id
}

func (a *Allocator) temporarySlot() int32 {
	if a.lent == len(a.temporaries) {
		a.temporaries = append(a.temporaries, int32(len(a.slots)))
		a.slots = append(a.slots, slot{life: forever})
	}
	a.lent++
	return a.temporaries[a.lent-1]
}

func (a *Allocator) releaseTemporaries() { a.lent = 0 }

func (a *Allocator) touchSlot(id int32, v mir.Var) {
	a.slots[id].bytes = max(a.slots[id].bytes, a.f.Vars[v].Bytes, 1)
}

func (s *span) cover(other span) {
	s.from, s.to = min(s.from, other.from), max(s.to, other.to)
}

// findRevived marks the variables that a second return from a call may find in their slots.
func (a *Allocator) findRevived() {
	var calls []span
	for _, b := range a.flow.Order {
		body := a.bodyOf(b)
		for i := range body {
			if body[i].Flags&mir.ReturnsTwice != 0 {
				at := clobberPoint(a.blocks[b].head + 1 + int32(i))
				calls = append(calls, span{at, at})
			}
		}
	}
	for id := 0; id < len(a.vars) && calls != nil; id++ {
		v := &a.vars[id]
		for s := v.spans; s != 0 && !v.revived; s = a.spans[s].next {
			v.revived = overlapsAny(calls, a.spans[s].span)
		}
	}
}

// findSlotLives covers each web from its first point to its last. A phi also covers the ends of
// its predecessors, where its slot is written.
func (a *Allocator) findSlotLives() {
	for id := range a.vars {
		v := &a.vars[id]
		if a.slotOfWeb[v.web] == 0 {
			continue
		}
		life := &a.slots[a.slotOfWeb[v.web]].life
		if v.lacksSpans() || v.revived {
			*life = forever
		}
		for s := v.spans; s != 0; s = a.spans[s].next {
			life.cover(a.spans[s].span)
		}
		if a.isPhiOf(mir.Var(id), v.defBlock) {
			for _, p := range a.flow.Preds(v.defBlock) {
				life.cover(span{a.blocks[p].end(), a.blocks[p].end()})
			}
		}
	}
}

// layOutSlots makes f.Slots by a linear scan, and points the operands at them.
func (a *Allocator) layOutSlots() {
	f := a.f
	f.Slots = f.Slots[:0]
	if len(a.slots) == 1 {
		return
	}
	a.findSlotLives()
	a.byStart = a.byStart[:0]
	for id := range a.slots {
		if a.slots[id].bytes != 0 {
			a.byStart = append(a.byStart, int32(id))
		}
	}
	a.byEnd = append(a.byEnd[:0], a.byStart...)
	slices.SortFunc(a.byStart, func(x, y int32) int {
		return cmp.Or(cmp.Compare(a.slots[x].life.from, a.slots[y].life.from), cmp.Compare(x, y))
	})
	slices.SortFunc(a.byEnd, func(x, y int32) int {
		return cmp.Or(cmp.Compare(a.slots[x].life.to, a.slots[y].life.to), cmp.Compare(x, y))
	})
	for i := range a.vacant {
		a.vacant[i] = a.vacant[i][:0]
	}
	ending := a.byEnd
	for _, id := range a.byStart {
		s := &a.slots[id]
		for ; a.slots[ending[0]].life.to < s.life.from; ending = ending[1:] {
			old := &a.slots[ending[0]]
			a.vacant[old.sizeLog()] = append(a.vacant[old.sizeLog()], old.area)
		}
		if vacant := &a.vacant[s.sizeLog()]; len(*vacant) > 0 {
			s.area = dense.Pop(vacant)
			continue
		}
		f.Slots = append(f.Slots, mir.Area{Size: 1 << s.sizeLog(), Align: 1 << s.sizeLog()})
		s.area = int32(len(f.Slots))
	}
	inserted := f.Operands[a.firstInserted:]
	for i := range inserted {
		inserted[i].Slot = a.slots[inserted[i].Slot].area
	}
}

func (s *slot) sizeLog() int { return bits.Len8(s.bytes - 1) }
