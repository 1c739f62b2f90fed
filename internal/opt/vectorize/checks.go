package vectorize

import (
	"slices"

	"pablo/graph"
	"pablo/internal/analysis/alias"
	"pablo/internal/analysis/induction"
	"pablo/internal/ir"
)

// A loop that needs more checks than this is left alone.
const maxChecks = 12

// require adds a condition on which the new loop runs.
func (v *Vectorizer) require(cond graph.Node) {
	switch {
	case v.g.Is(cond, 0):
		v.refused = true
	case !v.g.Is(cond, -1) && !slices.Contains(v.checks, cond):
		v.checks = append(v.checks, cond)
		v.refused = v.refused || len(v.checks) > maxChecks
	}
}

// checkCounts keeps loops of fewer than least iterations scalar, and requires that no counter that is
// extended wraps in those that are done.
func (v *Vectorizer) checkCounts(count, done graph.Node, least int64) {
	v.require(v.g.CompareConst(graph.Ult, v.g.BinaryConst(graph.Add, count, -least), induction.MaxCount))
	last := v.g.BinaryConst(graph.Add, done, -1)
	for _, m := range v.body {
		if cond := v.StaysInRange(m.node, last); cond != graph.None {
			v.require(cond)
		}
	}
}

// checkOverlaps requires that doing a group of iterations access by access changes no result.
// Group is how many go together and count how many there are in all, both as I64s.
func (v *Vectorizer) checkOverlaps(group, count graph.Node) {
	g := v.g
	for i, later := range v.accesses {
		for _, earlier := range v.accesses[:i] {
			if v.refused || !v.mayConflict(earlier, later) {
				continue
			}
			a, b := g.In(earlier, graph.InAddress), g.In(later, graph.InAddress)
			if v.Of(a).Step != v.Of(b).Step {
				v.require(v.areApart(earlier, later, count))
				continue
			}
			// The later access must not touch what the earlier one does in a later iteration of its group.
			if v.backward {
				a, b = b, a
			}
			ahead := v.distance(v.First(a), v.First(b))
			reach := g.BinaryConst(graph.Mul, group, v.accessType(later).Bytes())
			v.require(g.Compare(graph.Uge, g.BinaryConst(graph.Add, ahead, -1), g.BinaryConst(graph.Add, reach, -1)))
		}
	}
}

// mayConflict reports whether one access may write what another touches, in any two iterations.
func (v *Vectorizer) mayConflict(a, b graph.Node) bool {
	if v.g.Op(a) == graph.Load && v.g.Op(b) == graph.Load || v.sliceOf(a) != v.sliceOf(b) {
		return false
	}
	anywhere := func(n graph.Node) alias.Location {
		l := v.alias.Of(n)
		l.Offset, l.Size = 0, alias.UnknownSize
		return l
	}
	return v.alias.MayOverlap(anywhere(a), anywhere(b))
}

// distance is to - from, with the constant parts taken together.
func (v *Vectorizer) distance(from, to graph.Node) graph.Node {
	g := v.g
	from, fromOffset := ir.SplitOffset(g, from)
	to, toOffset := ir.SplitOffset(g, to)
	return g.BinaryConst(graph.Add, g.Binary(graph.Sub, to, from), toOffset-fromOffset)
}

// areApart is the condition that two accesses share no byte in count iterations.
func (v *Vectorizer) areApart(a, b, count graph.Node) graph.Node {
	g := v.g
	aLow, aSize := v.extent(a, count)
	bLow, bSize := v.extent(b, count)
	// They overlap if -bSize < bLow - aLow < aSize.
	shifted := g.BinaryConst(graph.Add, g.Binary(graph.Add, v.distance(aLow, bLow), bSize), -1)
	return g.Compare(graph.Uge, shifted, g.BinaryConst(graph.Add, g.Binary(graph.Add, aSize, bSize), -1))
}

// extent is the lowest address and the number of bytes that an access touches in count iterations.
func (v *Vectorizer) extent(access, count graph.Node) (low, size graph.Node) {
	g := v.g
	address, bytes := g.In(access, graph.InAddress), v.accessType(access).Bytes()
	switch {
	case v.isFixed(address):
		return address, g.Const(graph.I64, bytes)
	case v.backward:
		low = v.At(address, g.BinaryConst(graph.Add, count, -1))
	default:
		low = v.First(address)
	}
	return low, g.BinaryConst(graph.Mul, count, bytes)
}
