package memory

import (
	"cmp"
	"math"
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
)

// sharingSteps, for each node, bounds the search for objects that can share. The rest keep their own slots.
const sharingSteps = 64

// marker is a LifeStart or a LifeEnd at its place in the program.
type marker struct {
	block cfg.Block
	rank  int32
}

func compareMarkers(a, b marker) int {
	return cmp.Or(cmp.Compare(a.block, b.block), cmp.Compare(a.rank, b.rank))
}

// segment is a stretch of one block during which an object is alive.
type segment struct {
	marker
	until int32
	slot  int32
}

// sharing colours the objects of one frame, largest first.
type sharing struct {
	*Optimizer
	slots    []graph.Node // the first object of each
	occupied [][]segment  // by block
	entered  []graph.Node // by block: the last object found alive at its start
	taken    []graph.Node // by slot: the last object found to be alive while it is in use
	steps    int
}

// ShareSlots makes one object of those that are never alive together, and removes all
// LifeStarts and LifeEnds. No pass that trusts type tags may follow it.
func (o *Optimizer) ShareSlots(f *module.Function) (changed bool) {
	mayShare, g := o.start(f), f.Graph
	if len(g.Locals) == 0 {
		return false
	}
	var markers []graph.Node
	o.locals = o.locals[:0]
	for n := range graph.Node(g.Len()) {
		if ir.IsLifeMarker(g.Op(n)) {
			markers = append(markers, n)
		} else if g.Op(n) == graph.Local && ir.HasLifeStart(g, n) {
			o.locals = append(o.locals, n)
		}
	}
	if mayShare && len(o.locals) > 1 {
		o.colourSlots()
	}
	g.Because("end of lifetimes")
	for _, n := range markers {
		g.Replace(n, g.In(n, graph.InMemory))
	}
	return len(markers) > 0
}

func (o *Optimizer) colourSlots() {
	g := o.g
	o.startEvents()
	blocks := len(o.Schedule.Blocks)
	s := sharing{Optimizer: o, occupied: make([][]segment, blocks), entered: make([]graph.Node, blocks)}
	s.steps = sharingSteps * g.Len()
	slices.SortStableFunc(o.locals, func(a, b graph.Node) int { return cmp.Compare(ir.Object(g, b).Size, ir.Object(g, a).Size) })
	for _, local := range o.locals {
		life := s.lifeOf(local)
		slot := s.freeSlot(local, life)
		if s.steps < 0 || !g.Permit("objects that are never alive together") {
			return
		}
		for _, part := range life {
			part.slot = slot
			s.occupied[part.block] = append(s.occupied[part.block], part)
		}
		if int(slot) == len(s.slots) {
			s.slots, s.taken = append(s.slots, local), append(s.taken, graph.None)
			continue
		}
		shared, own := ir.Object(g, s.slots[slot]), ir.Object(g, local)
		shared.Align, shared.ByteArray = max(shared.Align, own.Align), max(shared.ByteArray, own.ByteArray)
		shared.HasArray = shared.HasArray || own.HasArray
		g.Replace(local, s.slots[slot])
	}
}

// lifeOf walks from each LifeStart of an object to the LifeEnds that follow it.
func (s *sharing) lifeOf(local graph.Node) (life []segment) {
	g := s.g
	var work, ends []marker
	for user := range g.Uses(local) {
		switch at := (marker{s.Schedule.BlockOf(user), s.rank[user]}); {
		case at.block == cfg.None:
		case g.Op(user) == graph.LifeStart:
			work = append(work, at)
		case g.Op(user) == graph.LifeEnd:
			ends = append(ends, at)
		}
	}
	slices.SortFunc(ends, compareMarkers)
	for len(work) > 0 {
		from := dense.Pop(&work)
		s.steps--
		if i, _ := slices.BinarySearchFunc(ends, from, compareMarkers); i < len(ends) && ends[i].block == from.block {
			life = append(life, segment{marker: from, until: ends[i].rank})
			continue
		}
		life = append(life, segment{marker: from, until: math.MaxInt32})
		for _, next := range s.Schedule.Succs(from.block) {
			if s.entered[next] != local {
				s.entered[next], work = local, append(work, marker{block: next})
			}
		}
	}
	return life
}

// freeSlot is the first slot that is unused throughout life, or the number of a new one.
func (s *sharing) freeSlot(local graph.Node, life []segment) (slot int32) {
	for _, part := range life {
		if s.steps -= len(s.occupied[part.block]); s.steps < 0 {
			break
		}
		for _, other := range s.occupied[part.block] {
			if part.rank < other.until && other.rank < part.until {
				s.taken[other.slot] = local
			}
		}
	}
	for int(slot) < len(s.slots) && s.taken[slot] == local {
		slot++
	}
	return slot
}
