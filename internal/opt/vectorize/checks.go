package vectorize

import (
	"math"
	"slices"

	"pablo/graph"
	"pablo/internal/analysis/alias"
	"pablo/internal/analysis/induction"
	"pablo/internal/ir"
)

// A loop that needs more checks than this is left alone.
const maxChecks = 64

// maxTable is the most entries that an indexed access may reach, if its extent is to be checked.
const maxTable = 1 << 16

// require adds a condition on which the new loops run.
func (v *Vectorizer) require(cond graph.Node) {
	switch {
	case v.g.Is(cond, 0):
		v.refuse("it is too short, or its arrays overlap")
	case v.g.Is(cond, -1) || slices.Contains(v.checks, cond):
	case len(v.checks) == maxChecks:
		v.refuse("too many of its arrays may overlap")
	default:
		v.checks = append(v.checks, cond)
	}
}

// countIterations is an I64: for how many iterations no exit is sure to be taken, save the ending after
// the last if mayEnd is set. If readsAhead is set, one more iteration is sure to run whole.
func (v *Vectorizer) countIterations(mayEnd, readsAhead bool) (count graph.Node) {
	g := v.g
	for i := range v.exits {
		e := &v.exits[i]
		if e.test.Counter == graph.None {
			stays := g.Bool(g.Aux(e.way) == graph.ProjFalse)
			v.require(g.Compare(graph.Eq, v.First(v.conditionOf(e.way)), stays))
			continue
		}
		repeats, guard := v.Repeats(e.test)
		switch v.require(guard); {
		case e == v.ending && mayEnd:
			repeats = g.BinaryConst(graph.Add, repeats, 1)
		case e != v.ending && readsAhead:
			v.require(g.CompareConst(graph.Ne, repeats, 0))
			repeats = g.BinaryConst(graph.Add, repeats, -1)
		}
		if count == graph.None {
			count = repeats
		}
		count = g.Binary(graph.UMin, count, repeats)
	}
	return count
}

// checkAssumptions keeps loops of fewer than least iterations scalar, and requires what the
// analysis took for granted, such as that no counter that is extended wraps within count iterations.
func (v *Vectorizer) checkAssumptions(count graph.Node, least int) {
	g, most := v.g, int64(induction.MaxCount)
	if slices.ContainsFunc(v.reductions, v.countsIterations) {
		most = math.MaxInt32
	}
	v.require(g.CompareConst(graph.Ult, g.BinaryConst(graph.Add, count, -int64(least)), most))
	last := g.BinaryConst(graph.Add, count, -1)
	for _, m := range v.body {
		if cond := v.StaysInRange(m.node, last); cond != graph.None {
			v.require(cond)
		}
	}
	for _, a := range v.assumed {
		v.require(g.CompareConst(graph.Eq, v.distance(v.First(a.from), v.First(a.to)), a.offset))
	}
}

// hazard is what two families must keep clear of. If they have one step, the distance from the first to
// the second, in the direction of that step, may not lie between low and high plus the steps of all lanes but one.
type hazard struct {
	first, second int
	low, high     int64
}

// findHazards looks at each pair of accesses that may conflict. Those of one family bound the lanes at once.
func (v *Vectorizer) findHazards() (hazards []hazard, mostLanes int) {
	mostLanes = math.MaxInt32
	for j, y := range v.accesses {
		for _, x := range v.accesses[:j] {
			if x.group == y.group && x.group != noGroup || !v.mayConflict(x, y) {
				continue
			}
			h := v.hazardOf(x, y)
			step := max(v.families[x.family].step, -v.families[x.family].step)
			samePair := func(k hazard) bool { return k.first == h.first && k.second == h.second }
			switch i := slices.IndexFunc(hazards, samePair); {
			case x.family == y.family && step != 0:
				mostLanes = min(mostLanes, h.mostLanes(step, v.sizeOf(x)+v.sizeOf(y)))
			case x.family == y.family:
				if x.offset < y.offset+v.sizeOf(y) && y.offset < x.offset+v.sizeOf(x) {
					mostLanes = 0
				}
			case i < 0:
				hazards = append(hazards, h)
			default:
				hazards[i].low, hazards[i].high = min(hazards[i].low, h.low), max(hazards[i].high, h.high)
			}
		}
	}
	return hazards, mostLanes
}

// hazardOf takes accesses in the program's order. The one that the vector loop does second must not
// touch what the first does in a later lane, nor in its own lane if the two have changed places.
func (v *Vectorizer) hazardOf(x, y access) hazard {
	step, nearest := v.families[x.family].step, int64(1)
	if step == 0 || step != v.families[y.family].step {
		return hazard{first: min(x.family, y.family), second: max(x.family, y.family)}
	}
	if x.group > y.group {
		if v.leadsTo(x.block, y.block) {
			nearest = 0
		}
		x, y = y, x
	}
	ahead := y.offset - x.offset
	if step < 0 {
		step, ahead = -step, v.sizeOf(x)-v.sizeOf(y)-ahead
	}
	return hazard{x.family, y.family, nearest*step - v.sizeOf(y) - ahead, v.sizeOf(x) - ahead}
}

// mostLanes is for two accesses of one family, which together have so many bytes.
func (h hazard) mostLanes(step, bytes int64) int {
	// In the lane that is k on, they overlap if high + k*step - bytes < 0 < high + k*step.
	k := (h.low + bytes - h.high) / step
	if h.high+k*step <= 0 {
		k = -h.high/step + 1
	}
	if h.high+k*step >= bytes {
		return math.MaxInt32
	}
	return int(min(k, math.MaxInt32))
}

// mayConflict reports whether one access may write what another touches, in any two iterations.
func (v *Vectorizer) mayConflict(x, y access) bool {
	op := v.g.Op(x.node)
	keepOrder := op == v.g.Op(y.node) && (op == graph.Load || x.group == noGroup && y.group == noGroup)
	if keepOrder || sliceOf(v.g, x.node) != sliceOf(v.g, y.node) {
		return false
	}
	if v.turnOf(x) > v.turnOf(y) {
		x, y = y, x
	}
	first, second := v.alias.Ahead(x.node), v.alias.Of(y.node)
	first.Offset, first.Size, second.Offset, second.Size = 0, alias.UnknownSize, 0, alias.UnknownSize
	// The analysis has not seen the phis that follow the loops that were changed.
	return max(first.Base, second.Base) >= v.firstNew || v.alias.MayOverlap(first, second)
}

// turnOf orders accesses as the new code does them. At a fixed address, a load goes before the loops and a store after.
func (v *Vectorizer) turnOf(a access) int {
	if a.group == noGroup && v.g.Op(a.node) == graph.Store {
		return len(v.groups)
	}
	return a.group
}

// checkHazards requires that doing a number of iterations access by access changes no result.
// Lanes is that number and count how many there are in all, both as I64s.
func (v *Vectorizer) checkHazards(hazards []hazard, lanes, count graph.Node) {
	g := v.g
	for _, h := range hazards {
		from, to := v.families[h.first], v.families[h.second]
		if from.step != to.step || from.step == 0 {
			v.require(v.areApart(h.first, h.second, count))
			continue
		}
		step := from.step
		if step < 0 {
			from, to, step = to, from, -step
		}
		beyond := g.BinaryConst(graph.Add, v.distance(v.First(from.anchor), v.First(to.anchor)), -h.low-1)
		span := g.BinaryConst(graph.Add, g.BinaryConst(graph.Mul, lanes, step), h.high-h.low-step-1)
		v.require(g.Compare(graph.Uge, beyond, span))
	}
}

// distance is to - from, with the constant parts taken together.
func (v *Vectorizer) distance(from, to graph.Node) graph.Node {
	g := v.g
	from, fromOffset := ir.SplitOffset(g, from)
	to, toOffset := ir.SplitOffset(g, to)
	return g.BinaryConst(graph.Add, g.Binary(graph.Sub, to, from), toOffset-fromOffset)
}

// areApart is the condition that two families share no byte in count iterations.
func (v *Vectorizer) areApart(a, b int, count graph.Node) graph.Node {
	g := v.g
	aLow, aSize := v.extent(a, count)
	bLow, bSize := v.extent(b, count)
	// They overlap if -bSize < bLow - aLow < aSize.
	shifted := g.BinaryConst(graph.Add, g.Binary(graph.Add, v.distance(aLow, bLow), bSize), -1)
	return g.Compare(graph.Uge, shifted, g.BinaryConst(graph.Add, g.Binary(graph.Add, aSize, bSize), -1))
}

// extent is the lowest address and the number of bytes that a family may touch in count iterations.
func (v *Vectorizer) extent(family int, count graph.Node) (low, size graph.Node) {
	g, f := v.g, v.families[family]
	first, end := int64(math.MaxInt64), int64(math.MinInt64)
	for _, a := range v.accesses {
		if a.family == family {
			first, end = min(first, a.offset), max(end, a.offset+v.sizeOf(a))
		}
	}
	if f.index != graph.None {
		entries := v.boundsOf(f.index)
		if entries.Extent() > maxTable {
			v.refuse("an address that it computes may overlap another")
		}
		low = g.Offset(v.First(f.base), entries.Low*f.scale+first)
		return low, g.Const(graph.I64, int64(entries.Extent())*f.scale+end-first)
	}
	last := g.BinaryConst(graph.Add, count, -1)
	if low = v.First(f.anchor); f.step < 0 {
		low = v.At(f.anchor, last)
	}
	travelled := g.BinaryConst(graph.Mul, last, max(f.step, -f.step))
	return g.Offset(low, first), g.BinaryConst(graph.Add, travelled, end-first)
}
