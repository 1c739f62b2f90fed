package divide

import (
	"math/bits"

	"pablo/graph"
)

// Inverse is the number whose product with an odd one is 1, modulo 2^64.
func Inverse(odd uint64) uint64 {
	inverse := odd // right in 3 bits, and each of Newton's steps doubles that
	for range 5 {
		inverse *= 2 - odd*inverse
	}
	return inverse
}

// Leaves is the condition that the word x, or each lane of x, leaves the remainder r when divided by c.
// Both are sign-extended, and c is not zero.
func Leaves(g Lanewise, x graph.Node, c, r int64, signed bool) graph.Node {
	mask := g.Type(x).Elem().Mask()
	d, size := uint64(c)&mask, uint64(r)&mask
	if signed {
		d, size = uint64(max(c, -c)), uint64(max(r, -r))
	}
	above, below := mask/2, mask/2+1 // how far the signed values reach from zero
	switch {
	case size >= d:
		return g.Const(graph.Vector(graph.I1, g.Type(x).Lanes()), 0)
	case !signed:
		return inProgression(g, x, size, d, (mask-size)/d)
	case r > 0:
		return inProgression(g, x, size, d, (above-size)/d)
	}
	steps := (below - size) / d
	first := -size - steps*d
	if r == 0 {
		steps += above / d
	}
	return inProgression(g, x, first, d, steps)
}

// inProgression is the condition that x is first + i*d for some i up to last. A product with the inverse
// permutes the words, and takes each multiple of d to its quotient. An even d has none, but a rotation
// divides by its twos, and turns what they leave into a large number.
func inProgression(g Lanewise, x graph.Node, first, d, last uint64) graph.Node {
	t, twos := g.Type(x), bits.TrailingZeros64(d)
	inverse := Inverse(d >> twos)
	i := g.BinaryConst(graph.Add, g.BinaryConst(graph.Mul, x, int64(inverse)), int64(-first*inverse))
	if twos > 0 {
		i = g.Make(graph.FunnelR, t, 0, graph.None, i, i, g.constant(t, int64(twos)))
	}
	return g.Compare(graph.Ule, i, g.constant(t, int64(last)))
}
