package legalize

import (
	"slices"

	"pablo/graph"
)

// floatsAsBits keeps in integers the floats that are only moved or have their signs changed, for
// a function that has no registers for floats. It comes last, and leaves dead nodes to be swept.
func floatsAsBits(g *graph.Graph) {
	for n := range graph.Node(g.Len()) {
		g.Position = g.PositionOf(n)
		if op := g.Op(n); op == graph.Store || op == graph.Ordered {
			for i := graph.InValue; i < len(g.Inputs(n)); i++ {
				g.SetInput(n, i, asBits(g, g.In(n, i)))
			}
		} else if t := g.Type(n); fitsWord(t) {
			if bits := onBits(g, n); bits != graph.None {
				g.Replace(n, g.Convert(graph.Bitcast, t, bits))
			}
		}
	}
	for n := range graph.Node(g.Len()) {
		if g.Op(n) != graph.Bitcast || g.Op(g.Left(n)) != graph.Bitcast {
			continue
		}
		if source := g.Left(g.Left(n)); g.Type(source) == g.Type(n) {
			g.Replace(n, source)
		}
	}
}

func fitsWord(t graph.Type) bool { return t == graph.F32 || t == graph.F64 }

// asBits is n, as an integer if it is a float.
func asBits(g *graph.Graph, n graph.Node) graph.Node {
	if n == graph.None || !fitsWord(g.Type(n)) {
		return n
	}
	return g.Convert(graph.Bitcast, graph.Int(g.Type(n).Bits()), n)
}

// onBits makes the integer that has the bits of the float n, or returns None if that takes arithmetic.
func onBits(g *graph.Graph, n graph.Node) graph.Node {
	t := graph.Int(g.Type(n).Bits())
	sign := int64(-1) << (t.Bits() - 1)
	switch op := g.Op(n); {
	case op == graph.Const:
		bits, _ := g.Int(n)
		return g.Const(t, bits)
	case op == graph.FNeg:
		return g.BinaryConst(graph.Xor, asBits(g, g.Left(n)), sign)
	case op == graph.FAbs:
		return g.BinaryConst(graph.And, asBits(g, g.Left(n)), ^sign)
	case op == graph.Load, op == graph.Phi, op == graph.Select, op == graph.Freeze,
		op == graph.Proj && g.Op(g.ControlOf(n)) == graph.Ordered:
		inputs := slices.Clone(g.Inputs(n))
		for i, in := range inputs {
			inputs[i] = asBits(g, in)
		}
		return g.Add(op, t, g.Aux(n), inputs[0], inputs[1:]...)
	}
	return graph.None
}
