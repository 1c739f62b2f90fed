package regalloc

import (
	"cmp"
	"slices"

	"pablo/internal/base/dense"
	"pablo/regalloc/mir"
)

// A bond joins two segments: it costs a move at freq to give them different registers.
type bond struct {
	to   segmentID
	freq float32
	next int32
	// firm bonds stay within a web, so their ends never overlap and may be colored together.
	firm bool
}

// A chunk is the segments that firm bonds connect.
type chunk struct {
	members  extent // in colorer.members
	weight   float32
	crossing bool
}

type colorer struct {
	occupancy
	bonds     []bond
	firstBond []int32 // by segment
	visited   []int32 // by segment, compared with a stamp
	members   []segmentID
	chunks    []chunk
	region    []segmentID
	frontier  []bond
	scores    []float32 // by register
}

// color offers registers to the segments that cross edges or meet a required register.
// The rest are left to the assigner, since within a block first come, first served is best.
func (a *Allocator) color() {
	a.resetOccupancy()
	a.findBonds()
	a.findChunks()
	a.scores = dense.Zeroed(a.scores, len(a.m.units))
	slices.SortFunc(a.chunks, func(x, y chunk) int {
		switch {
		case x.crossing && !y.crossing:
			return -1
		case y.crossing && !x.crossing:
			return 1
		case x.weight != y.weight:
			return cmp.Compare(y.weight, x.weight)
		}
		return cmp.Compare(x.members.from, y.members.from)
	})
	for _, c := range a.chunks {
		if !a.chance(6) {
			a.colorChunk(a.members[c.members.from:c.members.to])
		}
	}
}

func (a *Allocator) findBonds() {
	pairs := len(a.links)
	for s := range a.segments {
		if a.segments[s].next != 0 {
			pairs++
		}
	}
	a.bonds = append(slices.Grow(a.bonds[:0], 1+2*pairs), bond{})
	a.firstBond = dense.Zeroed(a.firstBond, len(a.segments))
	join := func(x, y segmentID, freq float32) {
		firm := a.vars[a.segments[x].v].web == a.vars[a.segments[y].v].web
		n := int32(len(a.bonds))
		a.bonds = append(a.bonds, bond{y, freq, a.firstBond[x], firm})
		a.firstBond[x] = n
		a.bonds = append(a.bonds, bond{x, freq, a.firstBond[y], firm})
		a.firstBond[y] = n + 1
	}
	for i := range a.edges {
		e := &a.edges[i]
		for k, from := range a.linksOf(e) {
			if from != 0 {
				join(from, a.blocks[e.to].entry.from+int32(k), e.freq)
			}
		}
	}
	for s := range a.segments {
		if seg := &a.segments[s]; seg.next != 0 {
			join(segmentID(s), seg.next, a.blocks[seg.block].freq)
		}
	}
}

func (a *Allocator) findChunks() {
	a.visited = dense.Zeroed(a.visited, len(a.segments))
	a.members, a.chunks = a.members[:0], a.chunks[:0]
	stamp := a.nextStamp()
	for s := range a.segments {
		seg := &a.segments[s]
		bonded := a.firstBond[s] != 0 && (seg.exits || seg.from == a.blocks[seg.block].start())
		if a.visited[s] == stamp || !bonded && seg.hint == 0 && !seg.crossing {
			continue
		}
		c := chunk{members: extent{from: int32(len(a.members))}}
		a.visited[s] = stamp
		a.members = append(a.members, segmentID(s))
		for i := int(c.members.from); i < len(a.members); i++ {
			member := &a.segments[a.members[i]]
			c.crossing = c.crossing || member.crossing
			if member.hint != 0 {
				c.weight += a.blocks[member.block].freq
			}
			for at := a.firstBond[a.members[i]]; at != 0; at = a.bonds[at].next {
				b := &a.bonds[at]
				c.weight += b.freq
				if b.firm && a.visited[b.to] != stamp {
					a.visited[b.to] = stamp
					a.members = append(a.members, b.to)
				}
			}
		}
		c.members.to = int32(len(a.members))
		a.chunks = append(a.chunks, c)
	}
}

// colorChunk gives all members one register or, failing that, splits them at cold bonds.
func (a *Allocator) colorChunk(members []segmentID) {
	var busy units
	for _, s := range members {
		busy.add(a.conflicts(s))
	}
	if a.colorRegion(members, busy) || len(members) == 1 {
		return
	}
	slices.SortFunc(members, func(x, y segmentID) int {
		hotterFirst := cmp.Compare(a.blocks[a.segments[y].block].freq, a.blocks[a.segments[x].block].freq)
		return cmp.Or(hotterFirst, cmp.Compare(x, y))
	})
	for _, s := range members {
		if a.segments[s].color == 0 {
			busy := a.growRegion(s)
			a.colorRegion(a.region, busy)
		}
	}
}

// conflicts is the units that s cannot have: those in use, and those outside its class.
func (a *Allocator) conflicts(s segmentID) units {
	seg := &a.segments[s]
	outside := a.m.allocatable.without(a.m.classes[a.vars[seg.v].class].units)
	return a.occupied(seg).or(outside)
}

// growRegion spreads from seed along the hottest bonds for as long as some register fits.
func (a *Allocator) growRegion(seed segmentID) (busy units) {
	class, stamp := a.vars[a.segments[seed].v].class, a.nextStamp()
	a.region = a.region[:0]
	a.frontier = append(a.frontier[:0], bond{to: seed})
	for len(a.frontier) > 0 {
		s := a.popHottest()
		if a.visited[s] == stamp {
			continue
		}
		a.visited[s] = stamp
		wider := busy.or(a.conflicts(s))
		if a.m.firstFree(class, wider) == 0 {
			continue
		}
		busy, a.region = wider, append(a.region, s)
		for at := a.firstBond[s]; at != 0; at = a.bonds[at].next {
			if b := a.bonds[at]; b.firm && a.visited[b.to] != stamp && a.segments[b.to].color == 0 {
				a.pushFrontier(b)
			}
		}
	}
	return busy
}

// pushFrontier and popHottest keep frontier as a binary heap, without container/heap's boxing.
func (a *Allocator) pushFrontier(b bond) {
	a.frontier = append(a.frontier, b)
	heap := a.frontier
	for i := len(heap) - 1; i > 0 && heap[(i-1)/2].freq < heap[i].freq; i = (i - 1) / 2 {
		heap[i], heap[(i-1)/2] = heap[(i-1)/2], heap[i]
	}
}

func (a *Allocator) popHottest() segmentID {
	hottest := a.frontier[0].to
	a.frontier[0] = a.frontier[len(a.frontier)-1]
	dense.Pop(&a.frontier)
	heap := a.frontier
	for i, child := 0, 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].freq > heap[child].freq {
			child++
		}
		if heap[child].freq <= heap[i].freq {
			break
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
	return hottest
}

// colorRegion picks the free register that saves the most moves, and reports whether there is one.
func (a *Allocator) colorRegion(region []segmentID, busy units) bool {
	if len(region) == 0 {
		return false
	}
	class := a.vars[a.segments[region[0]].v].class
	if a.m.firstFree(class, busy) == 0 {
		return false
	}
	clear(a.scores)
	var wanted units
	for _, s := range region {
		seg := &a.segments[s]
		a.scores[seg.hint] += a.blocks[seg.block].freq
		wanted.add(a.usage[seg.block].hinted)
		for at := a.firstBond[s]; at != 0; at = a.bonds[at].next {
			b := &a.bonds[at]
			if other := &a.segments[b.to]; other.color != 0 {
				a.scores[other.color] += b.freq
			} else if !b.firm {
				a.scores[other.hint] += b.freq / 2
			}
		}
	}
	best, bestScore := mir.Reg(0), float32(-1)
	for _, r := range a.m.classes[class].registers {
		own := a.m.units[r]
		if own.overlaps(busy) {
			continue
		}
		score := a.scores[r]
		if a.chance(4) {
			score = a.random.Float32() * farAway
		}
		// With no calls to go by, every register is as cheap as a volatile one.
		if score == 0 && (own.within(a.m.volatile) || a.m.volatile.empty()) && !own.overlaps(wanted) {
			score = 1e-20
		}
		if score > bestScore {
			best, bestScore = r, score
		}
	}
	for _, s := range region {
		if seg := &a.segments[s]; a.m.classes[a.vars[seg.v].class].has[best] {
			seg.color = best
			a.occupy(seg, a.m.units[best])
		}
	}
	return true
}
