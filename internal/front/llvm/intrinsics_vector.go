package llvm

import (
	"pablo/graph"
	"pablo/internal/ir"
)

// vectorIntrinsics are those that LLVM's vectorizer makes for newer processors.
func vectorIntrinsics() map[string]*intrinsic {
	return map[string]*intrinsic{
		"masked.load":    single("VpBV|VpkBV", (*builder).buildMaskedLoad),
		"masked.gather":  single("VPBV|VPkBV", (*builder).buildMaskedLoad),
		"masked.store":   single("vVpB|vVpkB", (*builder).buildMaskedStore),
		"masked.scatter": single("vVPB|vVPkB", (*builder).buildMaskedStore),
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

// maskedAddress is where a lane of a masked access goes: to a spare slot if its mask is off.
func (b *builder) maskedAddress(c *call, t graph.Type, address, mask graph.Node) func(lane int) graph.Node {
	if t.Elem().Bits()%8 != 0 {
		b.p.failAt(c.pos, "the lanes of a masked access must be whole bytes")
	}
	size := t.Elem().Bytes()
	spare := b.newLocal(c.instruction, size, 1)
	return func(lane int) graph.Node {
		at := b.lane(address, lane)
		if !b.Type(address).IsVector() {
			at = b.Offset(address, int64(lane)*size)
		}
		return b.Select(b.lane(mask, lane), at, spare)
	}
}

func (b *builder) buildMaskedLoad(c *call) graph.Node {
	mask, otherwise := c.args[len(c.args)-2], c.args[len(c.args)-1]
	address := b.maskedAddress(c, c.result, c.args[0], mask)
	loaded := b.eachLane(c.result, func(lane int) graph.Node { return b.Load(c.result.Elem(), address(lane), 0) })
	return b.Select(mask, loaded, otherwise)
}

func (b *builder) buildMaskedStore(c *call) graph.Node {
	t := b.Type(c.args[0])
	address := b.maskedAddress(c, t, c.args[1], c.args[len(c.args)-1])
	for lane := range t.Lanes() {
		b.Store(address(lane), b.lane(c.args[0], lane), 0)
	}
	return graph.None
}
