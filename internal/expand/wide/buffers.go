package wide

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
)

// Buffers are allocated as registers are in SSA form: a value keeps one slot for all its life.
// A slot is a pointer, though, so a phi's move is a swap of pointers and copies nothing.

// A swap gives slot to the pointer that slot from had. A block's swaps happen at once.
type swap struct{ to, from int32 }

// findLiveness lists the stored values that are live into each block, not counting its phis.
func (p *plan) findLiveness() {
	var users dense.Groups[cfg.Block]
	users.Reset(len(p.values))
	for _, b := range p.s.Order {
		for _, at := range p.blocks[b].stages {
			for _, r := range at.reads {
				users.Add(int32(r.node), b)
			}
		}
		for _, n := range slices.Concat(p.blocks[b].handsOn, p.blocks[b].handsOut) {
			users.Add(int32(n), b)
		}
	}
	users.Seal()
	var work []cfg.Block
	for n := range graph.Node(len(p.values)) {
		for work = append(work, users.Of(int32(n))...); len(work) > 0; {
			b := dense.Pop(&work)
			live := &p.blocks[b].liveIn
			if b != p.values[n].home && (len(*live) == 0 || (*live)[len(*live)-1] != n) {
				*live = append(*live, n)
				work = append(work, p.s.Preds(b)...)
			}
		}
	}
}

// copySharedPhiInputs makes sure that each phi after b gets a buffer that nothing else needs.
func (p *plan) copySharedPhiInputs(b cfg.Block) {
	handsOn := p.blocks[b].handsOn
	taken := make(map[graph.Node]bool, len(handsOn))
	for i, n := range handsOn {
		if _, lives := slices.BinarySearch(p.blocks[p.s.Succs(b)[0]].liveIn, n); lives || taken[n] {
			handsOn[i] = p.copyOf(n, b)
		}
		taken[n] = true
	}
}

type allocator struct {
	*plan
	busy     []bool       // by slot
	lastRead []int32      // by node: the last stage of the current block that needs it
	feeds    []graph.Node // by node: a phi that takes it
	freed    []int32      // the slots that the current pass reads for the last time
}

func (p *plan) assignSlots() {
	a := allocator{plan: p, lastRead: make([]int32, len(p.values)), feeds: make([]graph.Node, len(p.values))}
	for _, b := range p.s.Order {
		for i, phi := range p.widePhis(b) {
			a.feeds[p.blocks[b].handsOn[i]] = phi
		}
	}
	for _, b := range p.s.Order {
		a.enter(b)
		for index := range p.blocks[b].stages {
			a.assignStage(&p.blocks[b].stages[index], int32(index))
		}
	}
	p.slots = int32(len(a.busy))
	for _, b := range p.s.Order {
		p.findSwaps(b)
	}
}

// enter finds the slots in use at the start of b, and how long b needs each value.
func (a *allocator) enter(b cfg.Block) {
	block := &a.blocks[b]
	clear(a.busy)
	for _, n := range block.liveIn {
		a.busy[a.values[n].slot] = true
	}
	if len(block.phis) > 0 {
		first := a.s.Preds(b)[0]
		phis := a.widePhis(first)
		for i, phi := range phis {
			a.take(phi, a.values[a.blocks[first].handsOn[i]].slot)
		}
	}
	for index, at := range block.stages {
		for _, r := range at.reads {
			a.lastRead[r.node] = int32(index)
		}
	}
	for _, n := range slices.Concat(block.handsOn, block.handsOut) {
		a.lastRead[n] = atEnd
	}
	for _, next := range a.s.Succs(b) {
		for _, n := range a.blocks[next].liveIn {
			a.lastRead[n] = atEnd
		}
	}
}

func (a *allocator) assignStage(at *stage, index int32) {
	at.descends = a.shouldDescend(at)
	setBusy := func(lagging, busy bool) {
		for _, r := range at.reads {
			if lagging == (r.shifted && !at.descends) && a.lastRead[r.node] == index {
				slot := a.values[r.node].slot
				a.busy[slot], a.freed = busy, append(a.freed, slot)
			}
		}
	}
	a.freed = a.freed[:0]
	setBusy(false, false)
	setBusy(true, true)
	// Values that can take their phi's slot choose first.
	for _, n := range at.members {
		if phi := a.feeds[n]; phi != graph.None && a.isFree(a.values[phi].slot) {
			a.take(n, a.values[phi].slot)
		}
	}
	for _, n := range at.members {
		if v := &a.values[n]; v.stored && v.slot == noSlot {
			a.take(n, a.inPlace())
		}
	}
	setBusy(true, false)
}

// shouldDescend reports whether a pass shifts a buffer by a variable, and otherwise only combines
// buffers bit by bit. It carries nothing, so it can go downward and work in place.
func (p *plan) shouldDescend(at *stage) bool {
	for _, n := range at.members {
		switch op := p.g.Op(n); {
		case p.isVariableShift(n):
			continue
		case op == graph.Add || op == ir.Accumulate || op == graph.Cmp || isShift(op) || p.values[n].output != noOutput:
			return false
		}
		for _, in := range p.g.Operands(n) {
			if base := p.values[in].base; !p.canStore(base) && !isUniform(p.g, base) {
				return false
			}
		}
	}
	return slices.ContainsFunc(at.members, p.isVariableShift)
}

func (a *allocator) isFree(slot int32) bool { return slot != noSlot && !a.busy[slot] }

// inPlace is a free slot that the pass reads, and so has in its cache.
func (a *allocator) inPlace() int32 {
	for len(a.freed) > 0 {
		if slot := dense.Pop(&a.freed); a.isFree(slot) {
			return slot
		}
	}
	return noSlot
}

func (a *allocator) take(n graph.Node, slot int32) {
	if !a.isFree(slot) {
		slot = int32(slices.Index(a.busy, false))
	}
	if slot == noSlot {
		slot, a.busy = int32(len(a.busy)), append(a.busy, false)
	}
	a.values[n].slot, a.busy[slot] = slot, true
}

// findSwaps moves each phi's input into the phi's slot, and the pointers that this displaces
// into the slots that it empties.
func (p *plan) findSwaps(b cfg.Block) {
	block := &p.blocks[b]
	balance := map[int32]int{}
	for i, phi := range p.widePhis(b) {
		if to, from := p.values[phi].slot, p.values[block.handsOn[i]].slot; to != from {
			block.swaps = append(block.swaps, swap{to, from})
			balance[to]++
			balance[from]--
		}
	}
	var displaced []int32
	for _, s := range block.swaps {
		if balance[s.to] > 0 {
			displaced = append(displaced, s.to)
		}
	}
	for _, s := range block.swaps {
		if balance[s.from] < 0 {
			block.swaps = append(block.swaps, swap{s.from, dense.Pop(&displaced)})
		}
	}
}
