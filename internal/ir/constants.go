package ir

import (
	"math/big"

	"pablo/graph"
)

// VectorConst returns the vector whose lanes, of at most 64 bits, are given.
func VectorConst(g *graph.Graph, t graph.Type, lanes []int64) graph.Node {
	v, lane := new(big.Int), new(big.Int)
	for i := len(lanes) - 1; i >= 0; i-- {
		v.Lsh(v, uint(t.Elem().Bits())).Or(v, lane.SetUint64(uint64(lanes[i])&t.Elem().Mask()))
	}
	return g.BigConst(t, v)
}

// Lane returns the ith lane of a constant vector, sign-extended. It has at most 64 bits.
func Lane(g *graph.Graph, n graph.Node, i int) int64 {
	width := g.Type(n).Elem().Bits()
	return graph.WrapBig(new(big.Int).Rsh(g.Big(n), uint(i)*uint(width)), width).Int64()
}

// UnsignedBig returns v's low bits, zero-extended. It returns v itself if that fits already.
func UnsignedBig(v *big.Int, bits int64) *big.Int {
	if v.Sign() >= 0 && int64(v.BitLen()) <= bits {
		return v
	}
	mask := new(big.Int).Lsh(big.NewInt(1), uint(bits))
	return mask.And(v, mask.Sub(mask, big.NewInt(1)))
}
