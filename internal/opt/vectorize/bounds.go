package vectorize

import (
	"pablo/graph"
	"pablo/internal/analysis/ranges"
	"pablo/internal/ir/eval"
)

// shortestLane is the shortest type, up to limit, that holds all the values of some nodes, and the extension
// that restores them. It is no shorter than what they are loaded as, since to cut that would cost more than it saves.
func (v *Vectorizer) shortestLane(limit graph.Type, nodes ...graph.Node) (graph.Type, graph.Op) {
	bounds, least := ranges.Empty, int64(8)
	for _, n := range nodes {
		bounds, least = bounds.Union(v.boundsOf(n)), max(least, v.naturalBits(n))
	}
	for bits := least; bits < limit.Bits(); bits *= 2 {
		for _, extend := range [...]graph.Op{graph.Zext, graph.Sext} {
			if bounds.Survives(graph.Int(bits), extend) {
				return graph.Int(bits), extend
			}
		}
	}
	return limit, graph.Sext
}

func (v *Vectorizer) naturalBits(n graph.Node) int64 {
	if m := v.member(n); m != nil && isLane(graph.Int(max(m.natural, 1))) {
		return m.natural
	}
	return 0
}

// boundsOf is for an integer of at most 64 bits.
func (v *Vectorizer) boundsOf(n graph.Node) ranges.Interval {
	g := v.g
	if m := v.member(n); m != nil {
		return m.bounds
	}
	if k, ok := g.Int(n); ok {
		return ranges.Exactly(g.Type(n), k)
	}
	if op := g.Op(n); (op == graph.Zext || op == graph.Sext) && g.Type(n).IsWord() {
		return ranges.Transfer(eval.Of(g, n), 0, ranges.Full(g.Type(g.Left(n))), ranges.Empty)
	}
	return ranges.Full(g.Type(n))
}

// findBounds trusts no flag, so it holds of partial sums too.
func (v *Vectorizer) findBounds(n graph.Node) ranges.Interval {
	g, t := v.g, v.g.Type(n)
	switch op := g.Op(n); {
	case v.choices(n) != nil && t.IsWord():
		bounds := ranges.Empty
		for _, choice := range v.choices(n) {
			bounds = bounds.Union(v.boundsOf(choice))
		}
		return bounds
	case !ranges.Follows(op) || !t.IsWord() || !g.Type(g.Left(n)).IsWord():
		return ranges.Full(t)
	}
	if bounds, ok := v.interpolationBounds(n); ok {
		return bounds
	}
	in := g.Operands(n)
	found := ranges.Transfer(eval.Of(g, n), 0, v.boundsOf(in[0]), v.boundsOf(in[min(1, len(in)-1)]))
	// Only the least number has a negative magnitude.
	if v.magnitudeOf(n) != graph.None && found.Low > ranges.Full(t).Low {
		return ranges.Signed(t, 0, found.High)
	}
	return found
}

// interpolationBounds is for x * w + y * (k - w), which lies between x * k and y * k if w is from 0 to k.
// The bounds of the two products would not show that they cannot both be large.
func (v *Vectorizer) interpolationBounds(n graph.Node) (ranges.Interval, bool) {
	const factorBits = 31 // so that the products here do not overflow
	g, t := v.g, v.g.Type(n)
	if g.Op(n) != graph.Add || g.Op(g.Left(n)) != graph.Mul || g.Op(g.Right(n)) != graph.Mul {
		return ranges.Empty, false
	}
	operands := func(n graph.Node, swap int) (graph.Node, graph.Node) {
		return g.Operands(n)[swap], g.Operands(n)[1-swap]
	}
	for order := range 8 { // of the operands of all three
		first, second := operands(n, order&1)
		x, weight := operands(first, order>>1&1)
		y, rest := operands(second, order>>2)
		if g.Op(rest) != graph.Sub || g.Right(rest) != weight {
			continue
		}
		k, constant := g.Int(g.Left(rest))
		weights, ends := v.boundsOf(weight), v.boundsOf(x).Union(v.boundsOf(y))
		isShare := constant && weights.IsNonNegative() && weights.High <= k
		isSmall := k < 1<<factorBits && -1<<factorBits <= ends.Low && ends.High < 1<<factorBits
		if all := ranges.Full(t); isShare && isSmall && all.Low <= k*ends.Low && k*ends.High <= all.High {
			return ranges.Signed(t, k*ends.Low, k*ends.High), true
		}
	}
	return ranges.Empty, false
}

// magnitudeOf is x if n is the greater of x and -x, and else None.
func (v *Vectorizer) magnitudeOf(n graph.Node) graph.Node {
	g := v.g
	negates := func(a, b graph.Node) bool { return g.Op(a) == graph.Sub && g.Is(g.Left(a), 0) && g.Right(a) == b }
	switch {
	case g.Op(n) != graph.SMax:
	case negates(g.Right(n), g.Left(n)):
		return g.Left(n)
	case negates(g.Left(n), g.Right(n)):
		return g.Right(n)
	}
	return graph.None
}
