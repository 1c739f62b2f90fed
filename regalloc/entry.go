package regalloc

import (
	"cmp"
	"slices"

	"pablo/internal/base/dense"
	"pablo/regalloc/mir"
)

const (
	// A value enters a join in a register if this share of the traffic has it in one.
	joinShare = 0.3
	// A value is loaded before a loop if its next use is nearer than this.
	loopReach = horizon / exitDiscount / 4
)

type candidate struct {
	v        mir.Var
	distance float32
	rank     float32 // lower is better
}

type entrySelector struct {
	candidates []candidate
	bannedPhis []bool // by variable
	payoff     []payoff
}

// payoff is what a trial showed of a segment.
type payoff struct {
	read    float32 // the chance that it is read before it is evicted or goes round its loop
	needed  float32 // the same, if going round counts as a read
	reloads float32 // how often edges reload it
}

// enterBlock picks the values that are in registers at the start of b.
func (a *Allocator) enterBlock(b int32) {
	info := &a.blocks[b]
	a.findCandidates(b)
	limits := a.limits
	if reserved := a.reservedAt(info.head).after; !reserved.empty() {
		a.blocked = append(a.blocked, blockage{defPoint(info.head), b, reserved})
		a.narrowLimits(reserved)
		limits = a.narrowed
	}
	for _, c := range a.candidates {
		a.press(a.vars[c.v].class, 1)
	}
	crowded := a.overdrawn(limits)
	clear(a.pressure)
	if crowded {
		slices.SortFunc(a.candidates, func(x, y candidate) int {
			return cmp.Or(cmp.Compare(x.rank, y.rank), cmp.Compare(x.v, y.v))
		})
	}
	info.entry.from = int32(len(a.segments))
	for _, c := range a.candidates {
		v := &a.vars[c.v]
		if crowded {
			a.press(v.class, 1)
			full := a.overdrawn(limits)
			if a.press(v.class, -1); full {
				continue
			}
		}
		a.admit(c.v, info.start())
		v.distance = c.distance
	}
	info.entry.to = int32(len(a.segments))
	for i := range info.phis {
		phi := &a.f.Blocks[b].Insts[i]
		a.segmentOf[phi.First] = a.vars[a.phiDef(phi)].segment
	}
}

func (a *Allocator) overdrawn(limits []int32) bool {
	for p, limit := range limits {
		if a.pressure[p] > limit {
			return true
		}
	}
	return false
}

// findCandidates lists the values that mostly arrive in registers and, at a loop's header,
// those that the loop reads.
func (a *Allocator) findCandidates(b int32) {
	liveIns, phis, header := a.liveInsOf(b), a.phisOf(b), a.flow.IsHeader(b)
	for _, live := range liveIns {
		a.vars[live.v].weight = 0
	}
	for i := range phis {
		a.vars[a.phiDef(&phis[i])].weight = 0
	}
	traffic := float32(0)
	edges := a.inEdges(b)
	for i := range edges {
		e := &edges[i]
		if a.flow.IsBackEdge(e.from, b) {
			continue
		}
		traffic += e.freq
		stamp := a.markExits(e.from)
		for _, s := range a.exitsOf(e.from) {
			if v := a.segments[s].v; !a.isPhiOf(v, b) {
				a.vars[v].weight += e.freq
			}
		}
		for j := range phis {
			// An operand from another web must pass through a register anyway.
			def, use := &a.vars[a.phiDef(&phis[j])], &a.vars[a.phiUse(&phis[j], e)]
			if use.mark == stamp || use.web != def.web {
				def.weight += e.freq
			}
		}
	}
	a.candidates = a.candidates[:0]
	consider := func(v mir.Var, distance float32) {
		share := a.vars[v].weight / traffic
		switch {
		case a.chance(8):
		case header && (distance < loopReach || share >= joinShare):
			rank := distance
			if a.vars[v].remat {
				rank *= rematBias
			} else if !a.isPhiOf(v, b) {
				rank *= cleanBias
			}
			a.candidates = append(a.candidates, candidate{v, distance, rank})
		case share >= joinShare:
			a.candidates = append(a.candidates, candidate{v, distance, -share - urgency(distance)/4})
		}
	}
	for i := range phis {
		if v := a.phiDef(&phis[i]); a.nextUse[phis[i].First] != dead && !a.bannedPhis[v] {
			consider(v, a.nextUse[phis[i].First])
		}
	}
	for _, live := range liveIns {
		if !live.banned {
			consider(live.v, live.distance)
		}
	}
}

// banWastefulEntries finds values that edges reload more often than they are then read, and
// reports whether keeping them out is worth another trial.
func (a *Allocator) banWastefulEntries() bool {
	if !slices.Contains(a.links, 0) {
		return false
	}
	a.findPayoffs()
	gain := float32(0)
	for _, b := range a.flow.Order {
		info, stamp := &a.blocks[b], a.nextStamp()
		found := false
		for s := info.entry.from; s < info.entry.to; s++ {
			seen, v := a.payoff[s], a.segments[s].v
			saved := seen.needed * info.freq
			if a.flow.IsHeader(b) {
				saved = seen.read * info.freq
			}
			if a.isPhiOf(v, b) {
				saved += info.freq / 4
			}
			if seen.reloads > saved*1.05 {
				gain += seen.reloads - saved
				a.vars[v].mark, found = stamp, true
				a.bannedPhis[v] = a.bannedPhis[v] || a.isPhiOf(v, b)
			}
		}
		if found {
			liveIns := a.liveInsOf(b)
			for i := range liveIns {
				liveIns[i].banned = a.vars[liveIns[i].v].mark == stamp
			}
		}
	}
	return gain > a.blocks[0].freq/2
}

func (a *Allocator) findPayoffs() {
	a.payoff = dense.Zeroed(a.payoff, len(a.segments))
	for i := len(a.edges) - 1; i >= 0; i-- {
		e := &a.edges[i]
		if a.flow.IsBackEdge(e.from, e.to) {
			for _, from := range a.linksOf(e) {
				a.payoff[from].needed += e.freq / a.blocks[e.from].freq
			}
		}
	}
	// Edges are sorted by target, so a segment is complete before its predecessors are reached.
	for i := len(a.edges) - 1; i >= 0; i-- {
		e := &a.edges[i]
		odds, back := e.freq/a.blocks[e.from].freq, a.flow.IsBackEdge(e.from, e.to)
		for k, from := range a.linksOf(e) {
			s := a.blocks[e.to].entry.from + int32(k)
			to := &a.payoff[s]
			if a.segments[s].read {
				to.read, to.needed = 1, 1
			}
			switch {
			case from == 0:
				a.chargeReload(s, e)
			case !back:
				a.payoff[from].read += odds * to.read
				a.payoff[from].needed += odds * to.needed
			}
		}
	}
}

// chargeReload blames a reload on its segment and on the one at the header of the loop, since
// the value would not be worth reloading if it were not expected there.
func (a *Allocator) chargeReload(s segmentID, e *edge) {
	v := a.segments[s].v
	web := a.vars[v].web
	if a.vars[a.source(v, e)].web != web {
		return
	}
	a.payoff[s].reloads += e.freq
	loop := a.flow.LoopOf(e.to)
	if loop == 0 || a.flow.IsHeader(e.to) {
		return
	}
	header := a.blocks[a.flow.Loops[loop].Header].entry
	for h := header.from; h < header.to; h++ {
		if a.vars[a.segments[h].v].web == web {
			a.payoff[h].reloads += e.freq
		}
	}
}
