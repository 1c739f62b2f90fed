package x86

import "pablo/regalloc/mir"

// How often a block must run, for each call, to be worth some more bytes.
const (
	warmFrequency = 0.1
	hotFrequency  = 3
)

// orderBlocks fills e.order with the blocks that are still needed, in their final order.
func (e *Emitter) orderBlocks() {
	e.threadJumps()
	e.markReached()
	first := max(e.firstEdge, e.blocks[e.early.start].target+1)
	e.firstEdge = first
	e.order = e.order[:0]
	for b := range first {
		if e.blocks[b].reached {
			e.blocks[b].position = int32(len(e.order))
			e.order = append(e.order, b)
		}
	}
	if int(first) < len(e.blocks) {
		e.placeEdgeBlocks(first)
	}
	if !e.options.Quick && !FrameOf(e.f).Compact {
		e.raiseLatches()
		e.alignLoops()
	}
}

// succ is where the edge at a position of b's Succs really leads.
func (e *Emitter) succ(b mir.BlockID, position int) mir.BlockID {
	return e.blocks[e.f.Blocks[b].Succs[position]].target
}

// threadJumps gives each block the first block on from it that does more than jump.
func (e *Emitter) threadJumps() {
	const unknown = -1
	for b := range e.blocks {
		e.blocks[b].target = unknown
	}
	for start := range mir.BlockID(len(e.blocks)) {
		b := start
		for e.blocks[b].target == unknown {
			e.blocks[b].target = b // so a cycle of jumps ends here
			if len(e.instsOf(b)) > 0 || len(e.f.Blocks[b].Succs) != 1 {
				break
			}
			e.work = append(e.work, b)
			b = e.f.Blocks[b].Succs[0]
		}
		target := e.blocks[b].target
		for _, passed := range e.work {
			e.blocks[passed].target = target
		}
		e.work = e.work[:0]
	}
}

func (e *Emitter) markReached() {
	start := e.blocks[e.early.start].target
	e.blocks[start].reached = true
	for e.enqueue(start); len(e.work) > 0; {
		b := e.dequeue()
		for i := range e.f.Blocks[b].Succs {
			if s := e.succ(b, i); !e.blocks[s].reached {
				e.blocks[s].reached = true
				e.enqueue(s)
			}
		}
	}
}

// firstEdgeBlock finds where the blocks begin that the allocator added, for moves on an edge.
func (e *Emitter) firstEdgeBlock() mir.BlockID {
	first := mir.BlockID(len(e.blocks))
	for ; first > 1; first-- {
		b := &e.f.Blocks[first-1]
		if len(b.Preds) != 1 || len(b.Succs) != 1 {
			break
		}
		for i := range b.Insts {
			if b.Insts[i].Op >= mir.FirstTargetOp && b.Insts[i].Flags&mir.Remat == 0 {
				return first
			}
		}
	}
	return first
}

// placeEdgeBlocks puts the blocks from first on where they cost the fewest taken jumps.
func (e *Emitter) placeEdgeBlocks(first mir.BlockID) {
	for b := first; int(b) < len(e.blocks); b++ {
		from, to := e.f.Blocks[b].Preds[0], e.succ(b, 0)
		if e.blocks[b].reached && e.blocks[from].reached && from < first && to < first && e.blocks[to].position > 0 {
			e.placeEdgeBlock(b, from, to)
		}
	}
	e.work = append(e.work, e.order...)
	e.order = e.order[:0]
	add := func(b mir.BlockID) {
		e.blocks[b].position = int32(len(e.order))
		e.order = append(e.order, b)
	}
	for _, b := range e.work {
		if before := e.blocks[b].before; before != 0 {
			add(before)
		}
		add(b)
		if after := e.blocks[b].after; after != 0 {
			add(after)
		}
	}
	e.work = e.work[:0]
	for b := first; int(b) < len(e.blocks); b++ {
		if e.blocks[b].reached && !e.blocks[b].placed {
			add(b)
		}
	}
}

func (e *Emitter) placeEdgeBlock(b, from, to mir.BlockID) {
	source, target := &e.blocks[from], &e.blocks[to]
	frequency := e.f.Blocks[b].Freq
	above := e.order[target.position-1]
	canFollow := source.after == 0 && len(e.f.Blocks[from].Succs) <= 2
	switch {
	case above == from && canFollow:
		source.after = b
	case target.before == 0 && e.fallThrough(above) < frequency:
		target.before = b
	case canFollow && e.fallThrough(from) < frequency:
		source.after = b
	default:
		return
	}
	e.blocks[b].placed = true
}

// fallThrough estimates how often b runs on into the next of the blocks in e.order.
func (e *Emitter) fallThrough(b mir.BlockID) float32 {
	blocks := e.f.Blocks
	succs, next := blocks[b].Succs, int(e.blocks[b].position)+1
	if next == len(e.order) || len(succs) > 2 {
		return -1
	}
	for _, s := range succs {
		viaEdgeBlock := s >= e.firstEdge && e.succ(s, 0) == e.order[next]
		switch {
		case e.blocks[s].target != e.order[next] && !viaEdgeBlock:
		case len(succs) == 1:
			return blocks[b].Freq
		case len(blocks[s].Preds) == 1:
			return blocks[s].Freq
		default:
			return min(blocks[b].Freq/2, blocks[s].Freq)
		}
	}
	return -1
}

// raiseLatches moves a block that only leads from a loop's last test back to its top, as one of
// moves does, to just above that top. An iteration then takes one jump and not a branch and a jump.
func (e *Emitter) raiseLatches() {
	const maxLoopBlocks = 64 // each move shifts the whole loop
	blocks := e.f.Blocks
	for at := 1; at < len(e.order); at++ {
		latch, test := e.order[at], e.order[at-1]
		jumpsToTest := len(blocks[latch].Succs) == 1 && len(blocks[test].Succs) == 2
		if !jumpsToTest || blocks[latch].Freq < hotFrequency || at+1 == len(e.order) {
			continue
		}
		top, exit := int(e.blocks[e.succ(latch, 0)].position), e.order[at+1]
		a, b := e.succ(test, 0), e.succ(test, 1)
		if top == 0 || top >= at || at-top > maxLoopBlocks || (a != latch || b != exit) && (a != exit || b != latch) ||
			2*e.fallThrough(e.order[top-1]) >= blocks[latch].Freq {
			continue
		}
		copy(e.order[top+1:], e.order[top:at])
		e.order[top] = latch
		for position := top; position <= at; position++ {
			e.blocks[e.order[position]].position = int32(position)
		}
	}
}

// alignLoops marks the tops of hot loops: blocks that a hot jump reaches from below,
// and that are seldom reached through the padding.
func (e *Emitter) alignLoops() {
	blocks := e.f.Blocks
	for _, b := range e.order {
		if blocks[b].Freq < hotFrequency {
			continue
		}
		for i := range blocks[b].Succs {
			s := e.succ(b, i)
			top := &e.blocks[s]
			if top.position <= e.blocks[b].position && blocks[s].Freq >= hotFrequency &&
				(top.position == 0 || 2*e.fallThrough(e.order[top.position-1]) < blocks[s].Freq) {
				top.aligned = true
			}
		}
	}
}
