package regalloc

import "pablo/regalloc/mir"

// chainReach is how many tied successors of a segment have a say in its register.
const chainReach = 4

// pick chooses a register of class outside busy for segment s, or zero if there is none.
// If liked is as good as any, it is taken.
func (a *Allocator) pick(s segmentID, class mir.Class, busy units, liked mir.Reg) mir.Reg {
	m, seg := a.m, &a.segments[s]
	if a.chance(4) {
		registers := m.classes[class].registers
		if r := registers[a.random.IntN(len(registers))]; m.isFree(r, class, busy) {
			return r
		}
	}
	if m.isFree(seg.color, class, busy) {
		return seg.color
	}
	avoid := busy.or(a.occupied(seg))
	for _, r := range [...]mir.Reg{seg.hint, liked} {
		if m.isFree(r, class, avoid) {
			return r
		}
	}
	best := m.firstFree(class, avoid)
	if best == 0 {
		return a.pickLongestFree(seg, class, busy)
	}
	for range chainReach {
		if seg.next == 0 {
			break
		}
		if seg = &a.segments[seg.next]; seg.color != 0 {
			if m.isFree(seg.color, class, avoid) {
				return seg.color
			}
			break
		}
		avoid.add(a.occupied(seg))
		if !m.units[best].overlaps(avoid) {
			continue
		}
		r := m.firstFree(class, avoid)
		if r == 0 {
			break
		}
		best = r
	}
	return best
}

// pickLongestFree chooses the register whose promise falls due last.
func (a *Allocator) pickLongestFree(seg *segment, class mir.Class, busy units) mir.Reg {
	best := a.m.firstFree(class, busy)
	for at := seg.from; at <= seg.to && best != 0; at++ {
		if busy.add(a.points[at]); a.m.units[best].overlaps(busy) {
			r := a.m.firstFree(class, busy)
			if r == 0 {
				break
			}
			best = r
		}
	}
	return best
}
