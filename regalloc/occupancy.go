package regalloc

import "pablo/internal/base/dense"

// blockUsage sums up a block, so that most questions need not look at its points.
type blockUsage struct {
	throughout units // promised from its start to its end
	somewhere  units // promised at some of its points
	hinted     units // wanted by some of its segments
}

// occupancy is which units are promised when: to fixed operands, clobbers or colored segments.
type occupancy struct {
	usage  []blockUsage // by block
	points []units
}

func (a *Allocator) resetOccupancy() {
	a.usage = dense.Zeroed(a.usage, len(a.blocks))
	a.points = dense.Zeroed(a.points, int(usePoint(a.numbers)))
	for i := range a.blocked {
		b := &a.blocked[i]
		a.points[b.at].add(b.units)
		a.usage[b.block].somewhere.add(b.units)
	}
	for s := range a.segments {
		if seg := &a.segments[s]; seg.hint != 0 {
			a.usage[seg.block].hinted.add(a.m.units[seg.hint])
		}
	}
}

// inner is seg's span less the ends at which it is in a required register anyway.
func (seg *segment) inner() span {
	inner := seg.span
	if seg.fixedStart {
		inner.from = defPoint(seg.from/3) + 1
	}
	if seg.fixedEnd {
		inner.to--
	}
	return inner
}

func (a *Allocator) spansBlock(seg *segment) bool {
	return seg.exits && seg.from == a.blocks[seg.block].start()
}

// occupied is the units that are promised anywhere in seg.
func (a *Allocator) occupied(seg *segment) units {
	usage := &a.usage[seg.block]
	busy := usage.throughout
	if a.spansBlock(seg) || !usage.somewhere.overlaps(a.m.classes[a.vars[seg.v].class].units) {
		return busy.or(usage.somewhere)
	}
	for inner := seg.inner(); inner.from <= inner.to; inner.from++ {
		busy = busy.or(a.points[inner.from])
	}
	return busy
}

func (a *Allocator) occupy(seg *segment, taken units) {
	usage := &a.usage[seg.block]
	if a.spansBlock(seg) {
		usage.throughout.add(taken)
		return
	}
	usage.somewhere.add(taken)
	for inner := seg.inner(); inner.from <= inner.to; inner.from++ {
		a.points[inner.from].add(taken)
	}
}
