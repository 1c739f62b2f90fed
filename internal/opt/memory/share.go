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

// The walks over the objects' lifetimes take this many steps for each node, in equal shares.
// An object that outlives very many others or spans very many blocks keeps a slot of its own.
const (
	stepsPerNode = 64
	leastShare   = 1024
)

// marker is a LifeStart or a LifeEnd at its place in the program.
type marker struct {
	block  cfg.Block
	rank   int32
	object int32
}

func byPlace(a, b marker) int {
	return cmp.Or(cmp.Compare(a.block, b.block), cmp.Compare(a.rank, b.rank))
}

// ShareSlots removes all LifeStarts and LifeEnds. If allowed, it first makes one object of those
// that are never alive together.
func (o *Optimizer) ShareSlots(f *module.Function, allowed bool) {
	g := f.Graph
	if o.g = g; len(g.Locals) == 0 {
		return
	}
	var markers []graph.Node
	o.locals = o.locals[:0]
	for n := range graph.Node(g.Len()) {
		if ir.IsLifeMarker(g.Op(n)) {
			markers = append(markers, n)
		} else if g.Op(n) == graph.Local && ir.HasUser(g, n, graph.LifeStart) {
			o.locals = append(o.locals, n)
		}
	}
	var reused map[graph.Node]bool
	if allowed && len(o.locals) > 1 {
		reused = o.colourSlots(f)
	}
	g.Because("end of lifetimes")
	for _, n := range markers {
		// Through a pointer that has escaped, type tags would let one object's accesses pass the next one's.
		at := ir.Before(g, n)
		if g.Position = g.PositionOf(n); g.Op(n) == graph.LifeStart && reused[g.In(n, graph.InAddress)] {
			at.Effect(graph.Fence, graph.Void, 0)
		}
		g.Replace(n, at.Memory)
	}
}

// colourSlots gives each object, largest first, the first slot that none of its neighbours has.
// It returns the slots that several objects use, if any of them escapes.
func (o *Optimizer) colourSlots(f *module.Function) (reused map[graph.Node]bool) {
	g := o.g
	bySize := func(a, b graph.Node) int { return cmp.Compare(ir.Object(g, b).Size, ir.Object(g, a).Size) }
	slices.SortStableFunc(o.locals, bySize)
	o.alias.Analyze(f, o.Hidden)
	escapes := func(local graph.Node) bool { return o.alias.Objects[o.alias.ObjectOf(local)].Escapes }
	neighbours, apart := o.findInterference()

	var slots []graph.Node
	slotOf, takenFor := make([]int, len(o.locals)), make([]int, 1+len(o.locals)) // both are 1 + an index
	reused = map[graph.Node]bool{}
	for i, local := range o.locals {
		if apart[i] {
			continue
		}
		for _, other := range neighbours.Of(int32(i)) {
			takenFor[slotOf[other]] = 1 + i
		}
		for slotOf[i] = 1; takenFor[slotOf[i]] == 1+i; {
			slotOf[i]++
		}
		if slotOf[i] > len(slots) {
			slots = append(slots, local)
		} else if first := slots[slotOf[i]-1]; g.Permit("objects that are never alive together") {
			shared, own := ir.Object(g, first), ir.Object(g, local)
			shared.Align, shared.ByteArray = max(shared.Align, own.Align), max(shared.ByteArray, own.ByteArray)
			shared.HasArray = shared.HasArray || own.HasArray
			reused[first] = reused[first] || escapes(first) || escapes(local)
			g.Replace(local, first)
		}
	}
	return reused
}

// findInterference walks from each LifeStart to the LifeEnds that follow it. Two objects are
// neighbours if one is alive where the other starts. One is apart if its walk was too long.
func (o *Optimizer) findInterference() (neighbours dense.Groups[int32], apart []bool) {
	g, s := o.g, o.Schedule
	o.startEvents()
	markersOf := func(list []marker, object int, op graph.Op) []marker {
		for user := range g.Uses(o.locals[object]) {
			if g.Op(user) == op && s.BlockOf(user) != cfg.None {
				list = append(list, marker{s.BlockOf(user), o.rank[user], int32(object)})
			}
		}
		return list
	}
	var starts, ends, work []marker
	for i := range o.locals {
		starts = markersOf(starts, i, graph.LifeStart)
	}
	slices.SortFunc(starts, byPlace)
	neighbours.Reset(len(o.locals))
	apart = make([]bool, len(o.locals))
	entered := make([]int, len(s.Blocks)) // 1 + the last object found alive at its start
	for i := range o.locals {
		ends = markersOf(ends[:0], i, graph.LifeEnd)
		slices.SortFunc(ends, byPlace)
		steps := max(stepsPerNode*g.Len()/len(o.locals), leastShare)
		for work = markersOf(work[:0], i, graph.LifeStart); len(work) > 0 && steps > 0; steps-- {
			from := dense.Pop(&work)
			until := marker{block: from.block, rank: math.MaxInt32}
			if k, _ := slices.BinarySearchFunc(ends, from, byPlace); k < len(ends) && ends[k].block == from.block {
				until = ends[k]
			}
			k, _ := slices.BinarySearchFunc(starts, from, byPlace)
			for ; k < len(starts) && byPlace(starts[k], until) < 0 && steps > 0; k, steps = k+1, steps-1 {
				neighbours.Add(int32(i), starts[k].object)
				neighbours.Add(starts[k].object, int32(i))
			}
			for _, next := range s.Succs(from.block) {
				if until.rank == math.MaxInt32 && entered[next] != 1+i {
					entered[next], work = 1+i, append(work, marker{block: next})
				}
			}
		}
		apart[i] = steps <= 0
	}
	neighbours.Seal()
	return neighbours, apart
}
