package regalloc

import (
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/regalloc/mir"
)

// storePlan weighs storing a variable wherever it is evicted against storing it once.
type storePlan struct {
	cost      float32 // of storing at each eviction
	dominator int32   // 1 + a block that dominates them all, or zero if none needs a store
	once      segmentID
}

// placeStores decides where values are written to their slots. In SSA form a slot stays valid,
// so one store above all evictions serves as well as one at each; the colder choice wins.
func (a *Allocator) placeStores() {
	a.stores = dense.Zeroed(a.stores, len(a.vars))
	a.edgeStores = a.edgeStores[:0]
	for s := range a.segments {
		seg := &a.segments[s]
		seg.clean = seg.loaded || a.vars[seg.v].remat || a.vars[seg.v].unbounded
	}
	for _, b := range a.flow.Order {
		a.findCleanEntries(b)
	}
	for _, e := range a.events {
		if seg := &a.segments[e.segment]; !seg.clean {
			a.noteEviction(seg, a.blocks[seg.block].freq)
		}
	}
	for _, b := range a.flow.Order {
		a.findEdgeStores(b)
	}
	for s := 1; s < len(a.segments); s++ {
		a.considerSingleStore(segmentID(s))
	}
	for v := range a.stores {
		if once := a.stores[v].once; once != 0 {
			a.segments[once].store = true
		}
	}
	for i := range a.events {
		a.events[i].store = a.storesOnEviction(a.events[i].segment)
	}
}

func (a *Allocator) storesOnEviction(s segmentID) bool {
	return !a.segments[s].clean && a.stores[a.segments[s].v].once == 0
}

// findCleanEntries finds the values that are already in their slots on every way into b.
func (a *Allocator) findCleanEntries(b int32) {
	edges, entry := a.inEdges(b), a.blocks[b].entry
	for s := entry.from; s < entry.to; s++ {
		seg := &a.segments[s]
		if seg.clean {
			continue
		}
		phi, clean := a.isPhiOf(seg.v, b), true
		for i := 0; i < len(edges) && clean; i++ {
			e := &edges[i]
			from := a.links[e.links+s-entry.from]
			switch {
			case a.flow.IsBackEdge(e.from, b):
				clean = !phi && a.flow.Dominates(b, e.from)
			case phi && a.vars[a.source(seg.v, e)].web != a.vars[seg.v].web:
				clean = false
			case from != 0:
				clean = a.segments[from].clean
			}
		}
		seg.clean = clean
	}
}

func (a *Allocator) noteEviction(seg *segment, freq float32) {
	plan := &a.stores[seg.v]
	plan.cost += freq
	plan.dominator = 1 + a.flow.CommonDominator(plan.dominator+cfg.None, seg.block)
}

// findEdgeStores finds the values that leave a predecessor in registers and enter b in memory.
func (a *Allocator) findEdgeStores(b int32) {
	edges, info := a.inEdges(b), &a.blocks[b]
	liveIns, phis := a.liveInsOf(b), a.phisOf(b)
	if int(info.entry.len()) == len(liveIns)+len(phis) {
		return
	}
	stamp := a.nextStamp()
	for s := info.entry.from; s < info.entry.to; s++ {
		a.vars[a.segments[s].v].mark = stamp
	}
	absent := a.absent[:0]
	for _, live := range liveIns {
		if a.vars[live.v].mark != stamp {
			absent = append(absent, live.v)
		}
	}
	for i := range phis {
		if a.isMemoryPhi(&phis[i]) {
			absent = append(absent, a.phiDef(&phis[i]))
		}
	}
	a.absent = absent
	for i := range edges {
		e := &edges[i]
		stamp := a.markExits(e.from)
		e.stores.from = int32(len(a.edgeStores))
		for _, v := range absent {
			source := a.source(v, e)
			s := a.markedExit(source, stamp)
			if s != 0 && !a.segments[s].clean && a.vars[source].web == a.vars[v].web {
				a.edgeStores = append(a.edgeStores, s)
				a.noteEviction(&a.segments[s], e.freq)
			}
		}
		e.stores.to = int32(len(a.edgeStores))
	}
}

func (a *Allocator) isMemoryPhi(phi *mir.Inst) bool {
	return a.segmentOf[phi.First] == 0 && (a.nextUse[phi.First] != dead || a.vars[a.phiDef(phi)].unbounded)
}

// considerSingleStore makes the start of s its variable's one store, if that is the best yet.
func (a *Allocator) considerSingleStore(s segmentID) {
	seg := &a.segments[s]
	v, plan, info := &a.vars[seg.v], &a.stores[seg.v], &a.blocks[seg.block]
	if v.unbounded {
		seg.store = !seg.loaded && !v.remat && seg.block == v.defBlock
		return
	}
	if plan.dominator == 0 || seg.loaded || v.late && seg.block == v.defBlock {
		return
	}
	// One store is smaller than several, so it wins a near tie.
	cost := info.freq
	if plan.once == 0 {
		cost *= 0.99
	}
	if a.random != nil {
		cost = plan.cost * 2 * a.random.Float32()
	}
	if cost < plan.cost && a.flow.Dominates(seg.block, plan.dominator+cfg.None) {
		plan.once, plan.cost = s, min(cost, info.freq)
	}
}
