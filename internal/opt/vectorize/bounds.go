package vectorize

import (
	"math"
	"math/bits"

	"pablo/graph"
)

// bounds are the least and the greatest value of an integer, read as signed.
type bounds struct{ low, high int64 }

// Bounds are worked out only while they lie within this, so that no product overflows.
var tracked = bounds{math.MinInt32, math.MaxInt32}

func signedBounds(t graph.Type) bounds {
	high := int64(t.Mask() >> 1)
	return bounds{^high, high}
}

func unsignedBounds(t graph.Type) bounds { return bounds{0, int64(min(t.Mask(), math.MaxInt64))} }

func (b bounds) within(outer bounds) bool { return outer.low <= b.low && b.high <= outer.high }

func (b bounds) union(c bounds) bounds { return bounds{min(b.low, c.low), max(b.high, c.high)} }

// lane is the shortest type, up to limit, that holds the values, and the extension that restores them.
func (b bounds) lane(limit graph.Type) (graph.Type, graph.Op) {
	for _, t := range []graph.Type{graph.I8, graph.I16, graph.I32} {
		switch {
		case t.Bits() >= limit.Bits():
		case b.within(unsignedBounds(t)):
			return t, graph.Zext
		case b.within(signedBounds(t)):
			return t, graph.Sext
		}
	}
	return limit, graph.Sext
}

// boundsOf is for an integer of at most 64 bits.
func (v *Vectorizer) boundsOf(n graph.Node) bounds {
	if m := v.member(n); m != nil {
		return m.bounds
	}
	g := v.g
	if k, ok := g.Int(n); ok {
		return bounds{k, k}
	}
	switch g.Op(n) {
	case graph.Zext:
		return unsignedBounds(g.Type(g.In(n, 1)))
	case graph.Sext:
		return signedBounds(g.Type(g.In(n, 1)))
	}
	return signedBounds(g.Type(n))
}

// findBounds trusts no flag, so it holds of partial sums too.
func (v *Vectorizer) findBounds(n graph.Node) bounds {
	g, t := v.g, v.g.Type(n)
	if !t.IsWord() {
		return bounds{}
	}
	found := signedBounds(t)
	switch op := g.Op(n); op {
	case graph.Select:
		found = v.boundsOf(g.In(n, 2)).union(v.boundsOf(g.In(n, 3)))
	case graph.Zext, graph.Sext, graph.Trunc:
		if from := g.Type(g.In(n, 1)); from.IsWord() {
			if found = v.boundsOf(g.In(n, 1)); op == graph.Zext && found.low < 0 {
				found = unsignedBounds(from)
			}
		}
	case graph.Add, graph.Sub, graph.Mul, graph.UDiv, graph.URem, graph.SDiv, graph.And, graph.Or, graph.Xor,
		graph.Shl, graph.LShr, graph.AShr, graph.UMin, graph.UMax, graph.SMin, graph.SMax:
		if x, y := v.boundsOf(g.In(n, 1)), v.boundsOf(g.In(n, 2)); x.within(tracked) && y.within(tracked) {
			found = combineBounds(op, x, y, found)
		}
		if v.magnitudeOf(n) != graph.None && found.low > signedBounds(t).low {
			found.low = 0
		}
	}
	if !found.within(signedBounds(t)) {
		return signedBounds(t)
	}
	return found
}

func combineBounds(op graph.Op, x, y, unknown bounds) bounds {
	shifts := y.low == y.high && y.low >= 0 && y.low < 32
	switch {
	case op == graph.Add:
		return bounds{x.low + y.low, x.high + y.high}
	case op == graph.Sub:
		return bounds{x.low - y.high, x.high - y.low}
	case op == graph.Mul:
		a, b, c, d := x.low*y.low, x.low*y.high, x.high*y.low, x.high*y.high
		return bounds{min(a, b, c, d), max(a, b, c, d)}
	case op == graph.SMin:
		return bounds{min(x.low, y.low), min(x.high, y.high)}
	case op == graph.SMax:
		return bounds{max(x.low, y.low), max(x.high, y.high)}
	case op == graph.Shl && shifts:
		return bounds{x.low << y.low, x.high << y.low}
	case shifts && (op == graph.AShr || op == graph.LShr && x.low >= 0):
		return bounds{x.low >> y.low, x.high >> y.low}
	case y.low > 0 && y.low == y.high && (op == graph.SDiv || op == graph.UDiv && x.low >= 0):
		return bounds{x.low / y.low, x.high / y.low}
	case y.low < 0:
	case op == graph.And, op == graph.URem, op == graph.UMin && x.low < 0:
		return bounds{0, y.high}
	case x.low < 0:
	case op == graph.UMin:
		return bounds{0, min(x.high, y.high)}
	case op == graph.UMax:
		return x.union(y)
	case op == graph.Or, op == graph.Xor:
		return bounds{0, 1<<bits.Len64(uint64(x.high|y.high)) - 1}
	}
	return unknown
}

// magnitudeOf is x if n is the greater of x and -x, and else None.
func (v *Vectorizer) magnitudeOf(n graph.Node) graph.Node {
	g := v.g
	for i := 1; i <= 2 && g.Op(n) == graph.SMax; i++ {
		if x, other := g.In(n, i), g.In(n, 3-i); g.Op(other) == graph.Sub && g.Is(g.In(other, 1), 0) && g.In(other, 2) == x {
			return x
		}
	}
	return graph.None
}
