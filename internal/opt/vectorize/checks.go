package vectorize

import (
	"slices"

	"pablo/graph"
	"pablo/internal/analysis/alias"
	"pablo/internal/ir"
	"pablo/internal/ir/eval"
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

// sureRepeats is an I64: how often the loop is sure to go round again. It may do so more often,
// if the counter wraps or steps over its bound.
func (v *Vectorizer) sureRepeats() graph.Node {
	g, t := v.g, v.test
	step, _ := v.stepOf(t.counter)
	from, to := v.first(t.counter), v.first(t.bound)
	if t.cond != graph.Ne {
		v.require(g.Compare(t.cond, from, to))
	}
	if step < 0 {
		from, to, step = to, from, -step
	}
	distance := g.Resize(graph.Zext, graph.I64, g.Binary(graph.Sub, to, from))
	switch {
	case eval.Holds(t.cond, 0):
		distance = g.BinaryConst(graph.Add, distance, step)
	case t.cond != graph.Ne:
		distance = g.BinaryConst(graph.Add, distance, step-1)
	}
	return g.Make(graph.UDiv, graph.I64, 0, graph.EntryControl, distance, g.Const(graph.I64, step))
}

// checkCount keeps short loops scalar, and long ones within maxCount.
func (v *Vectorizer) checkCount(repeats graph.Node, least int64) {
	v.require(v.g.CompareConst(graph.Ult, v.g.BinaryConst(graph.Add, repeats, -least), maxCount))
}

// checkExtensions requires that no counter that is extended wraps up to the last iteration.
func (v *Vectorizer) checkExtensions(last graph.Node) {
	g := v.g
	for _, m := range v.body {
		op := g.Op(m.node)
		if !m.affine || m.step == 0 || op != graph.Zext && op != graph.Sext {
			continue
		}
		narrow := g.In(m.node, 1)
		if op == graph.Sext && v.neverWraps(narrow) {
			continue
		}
		start := g.Convert(op, graph.I64, v.first(narrow))
		end := g.Binary(graph.Add, start, g.BinaryConst(graph.Mul, last, m.step))
		v.require(g.Compare(graph.Eq, end, g.Convert(op, graph.I64, g.Convert(graph.Trunc, g.Type(narrow), end))))
	}
}

// neverWraps reports whether the program promises that an affine node steps as a signed number.
func (v *Vectorizer) neverWraps(n graph.Node) bool {
	g := v.g
	switch op := g.Op(n); {
	case v.isFixed(n):
		return true
	case op == graph.Phi:
		return g.Flags(g.In(n, v.back))&graph.NoSignedWrap != 0
	case op != graph.Add && op != graph.Sub && op != graph.Trunc || g.Flags(n)&graph.NoSignedWrap == 0:
		return false
	}
	return !slices.ContainsFunc(g.Operands(n), func(in graph.Node) bool { return !v.neverWraps(in) })
}

// checkOverlaps requires that doing a group of iterations access by access changes no result.
// Group is how many go together and count how many there are in all, both as I64s.
func (v *Vectorizer) checkOverlaps(group, count graph.Node) {
	g := v.g
	for i, later := range v.accesses {
		for _, earlier := range v.accesses[:i] {
			if v.refused || g.Op(earlier) == graph.Load && g.Op(later) == graph.Load || !v.mayOverlap(earlier, later) {
				continue
			}
			a, b := g.In(earlier, graph.InAddress), g.In(later, graph.InAddress)
			aStep, _ := v.stepOf(a)
			if bStep, _ := v.stepOf(b); aStep != bStep {
				v.require(v.areApart(earlier, later, count))
				continue
			}
			// The later access must not touch what the earlier one does in a later iteration of its group.
			if v.backward {
				a, b = b, a
			}
			ahead := v.distance(v.first(a), v.first(b))
			reach := g.BinaryConst(graph.Mul, group, v.accessType(later).Bytes())
			v.require(g.Compare(graph.Uge, g.BinaryConst(graph.Add, ahead, -1), g.BinaryConst(graph.Add, reach, -1)))
		}
	}
}

func (v *Vectorizer) mayOverlap(a, b graph.Node) bool {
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
		low = v.at(address, g.BinaryConst(graph.Add, count, -1))
	default:
		low = v.first(address)
	}
	return low, g.BinaryConst(graph.Mul, count, bytes)
}
