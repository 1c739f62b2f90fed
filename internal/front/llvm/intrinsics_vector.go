package llvm

import (
	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target"
)

// vectorIntrinsics are those that LLVM's vectorizer and immintrin.h make for newer processors.
func vectorIntrinsics() map[string]*intrinsic {
	return map[string]*intrinsic{
		"masked.load":          single("VpBV|VpkBV", maskedRead(0)),
		"masked.expandload":    single("VpBV", maskedRead(ir.Packed)),
		"masked.gather":        single("VPBV|VPkBV", maskedRead(0)),
		"masked.store":         single("vVpB|vVpkB", maskedWrite(0)),
		"masked.compressstore": single("vVpB", maskedWrite(ir.Packed)),
		"masked.scatter":       single("vVPB|vVPkB", maskedWrite(0)),
		"vector.reverse": single("VV", func(b *builder, c *call) graph.Node {
			return b.shuffle(c.result, c.args[0], c.args[0], func(lane int) int { return c.result.Lanes() - 1 - lane })
		}),
	}
}

// shuffle takes each lane of a vector of type t from those of x and then y.
func (b *builder) shuffle(t graph.Type, x, y graph.Node, source func(lane int) int) graph.Node {
	lanes := make([]int64, t.Lanes())
	for i := range lanes {
		lanes[i] = int64(source(i))
	}
	return b.pure(graph.Shuffle, t, x, y, ir.VectorConst(b.Graph, graph.Vector(graph.I32, len(lanes)), lanes))
}

func maskedRead(aux int64) func(*builder, *call) graph.Node {
	return func(b *builder, c *call) graph.Node {
		mask, otherwise := c.args[len(c.args)-2], c.args[len(c.args)-1]
		return b.maskedAccess(c, [...]graph.Op{ir.MaskedLoad, ir.Gather}, aux, c.args[0], otherwise, mask)
	}
}

func maskedWrite(aux int64) func(*builder, *call) graph.Node {
	return func(b *builder, c *call) graph.Node {
		mask := c.args[len(c.args)-1]
		return b.maskedAccess(c, [...]graph.Op{ir.MaskedStore, ir.Scatter}, aux, c.args[1], c.args[0], mask)
	}
}

// maskedAccess makes the first of ops for one address, and the second for a vector of them.
func (b *builder) maskedAccess(c *call, ops [2]graph.Op, aux int64, address, x, mask graph.Node) graph.Node {
	if b.Type(x).Elem().Bits()%8 != 0 {
		b.p.failAt(c.pos, "the lanes of a masked access must be whole bytes")
	}
	if !b.Type(address).IsVector() {
		return ir.AccessMasked(&b.Cursor, ops[0], 0, aux, address, x, mask)
	}
	base, indices, scale := b.splitAddresses(address)
	return ir.AccessMasked(&b.Cursor, ops[1], 0, scale, base, x, mask, indices)
}

// splitAddresses restates a vector of addresses as base + indices*scale.
func (b *builder) splitAddresses(addresses graph.Node) (base, indices graph.Node, scale int64) {
	base, indices, scale = b.Const(graph.Ptr, 0), addresses, 1
	if b.Op(indices) == graph.AddPtr && b.Op(b.Left(indices)) == graph.Splat {
		base, indices = b.Left(b.Left(indices)), b.Right(indices)
	}
	if b.Op(indices) == graph.Mul {
		if k, ok := target.SplatConstant(b.Graph, b.Right(indices)); ok && (k == 2 || k == 4 || k == 8) {
			indices, scale = b.Left(indices), k
		}
	}
	if b.Op(indices) == graph.Sext && b.Type(b.Left(indices)).Elem() == graph.I32 {
		indices = b.Left(indices)
	}
	return base, indices, scale
}
