package legalize

import (
	"math/big"

	"pablo/graph"
	"pablo/internal/ir"
)

// laneArithmetic spells out an op from SAddSat to Average, with operations that every vector register has.
func laneArithmetic(g *graph.Graph, op graph.Op, in ...graph.Node) graph.Node {
	x, y, t := in[0], in[len(in)-1], g.Type(in[0])
	number := func(v *big.Int) graph.Node {
		if t.IsVector() {
			return g.Convert(graph.Splat, t, g.BigConst(t.Elem(), v))
		}
		return g.BigConst(t, v)
	}
	switch op {
	case ir.Abs:
		return g.Binary(graph.SMax, x, ir.Neg(g, x))
	case ir.UAddSat:
		return g.Binary(graph.Add, g.Binary(graph.UMin, x, g.Not(y)), y)
	case ir.USubSat:
		return g.Binary(graph.Sub, g.Binary(graph.UMax, x, y), y)
	case ir.Average:
		half := g.Binary(graph.LShr, g.Binary(graph.Xor, x, y), number(big.NewInt(1)))
		return g.Binary(graph.Sub, g.Binary(graph.Or, x, y), half)
	}
	sign := new(big.Int).Lsh(big.NewInt(1), uint(t.Elem().Bits()-1))
	least, most := number(sign), number(new(big.Int).Not(sign))
	wrapping, overflow := graph.Add, graph.SignedAdd
	if op == ir.SSubSat {
		wrapping, overflow = graph.Sub, graph.SignedSub
	}
	if !t.IsVector() {
		// It can only overflow on the side of its first operand.
		overflows := g.Make(graph.Overflows, graph.I1, int64(overflow), graph.None, x, y)
		return g.Select(overflows, g.Binary(graph.Xor, signOf(g, x), most), g.Binary(wrapping, x, y))
	}
	// Keep y within the room that x leaves.
	with := func(op graph.Op, limit int64) graph.Node { return g.BinaryConst(op, x, limit) }
	var low, high graph.Node
	if op == ir.SAddSat {
		low, high = g.Binary(graph.Sub, least, with(graph.SMin, 0)), g.Binary(graph.Sub, most, with(graph.SMax, 0))
	} else {
		low, high = g.Binary(graph.Sub, with(graph.SMax, -1), most), g.Binary(graph.Sub, with(graph.SMin, -1), least)
	}
	return g.Binary(wrapping, x, g.Binary(graph.SMin, g.Binary(graph.SMax, y, low), high))
}
