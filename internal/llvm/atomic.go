package llvm

import "pablo/internal/graph"

// update is an operation of atomicrmw.
type update struct {
	name  string
	kind  typeKind // kindOther allows any
	apply binaryFunc
}

type binaryFunc func(b *builder, x, y graph.Node) graph.Node

func binaryOp(op graph.Op) binaryFunc {
	return func(b *builder, x, y graph.Node) graph.Node { return b.Binary(op, x, y) }
}

// The first three are single instructions.
var updates = []update{
	{"xchg", kindOther, nil},
	{"add", kindInt, nil},
	{"sub", kindInt, nil},
	{"and", kindInt, binaryOp(graph.And)},
	{"or", kindInt, binaryOp(graph.Or)},
	{"xor", kindInt, binaryOp(graph.Xor)},
	{"nand", kindInt, func(b *builder, x, y graph.Node) graph.Node { return b.Not(b.Binary(graph.And, x, y)) }},
	{"max", kindInt, binaryOp(graph.SMax)},
	{"min", kindInt, binaryOp(graph.SMin)},
	{"umax", kindInt, binaryOp(graph.UMax)},
	{"umin", kindInt, binaryOp(graph.UMin)},
	{"fadd", kindFloat, binaryOp(graph.FAdd)},
	{"fsub", kindFloat, binaryOp(graph.FSub)},
	{"fmax", kindFloat, pickNumber(graph.FloatGreater)},
	{"fmin", kindFloat, pickNumber(graph.FloatLess)},
	{"fmaximum", kindFloat, pickOrNaN(graph.FloatGreater)},
	{"fminimum", kindFloat, pickOrNaN(graph.FloatLess)},
	{"usub_sat", kindInt, (*builder).subtractToZero},
	{"usub_cond", kindInt, func(b *builder, x, y graph.Node) graph.Node {
		return b.Select(b.Compare(graph.Uge, x, y), b.Binary(graph.Sub, x, y), x)
	}},
	{"uinc_wrap", kindInt, func(b *builder, x, y graph.Node) graph.Node {
		return b.Select(b.Compare(graph.Uge, x, y), b.Const(b.Type(x), 0), b.BinaryConst(graph.Add, x, 1))
	}},
	{"udec_wrap", kindInt, func(b *builder, x, y graph.Node) graph.Node {
		return b.Binary(graph.UMin, b.BinaryConst(graph.Add, x, -1), y)
	}},
}

func (b *builder) buildReadModifyWrite(u *update, address, operand graph.Node) graph.Node {
	t := b.Type(operand)
	word := graph.Int(t.Bits())
	switch u.name {
	case "xchg":
		return b.bitcast(t, b.ordered(graph.AtomicSwap, word, address, b.bitcast(word, operand)))
	case "add":
		return b.ordered(graph.AtomicAdd, t, address, operand)
	case "sub":
		return b.ordered(graph.AtomicAdd, t, address, b.Neg(operand))
	}
	first := []graph.Node{b.ordered(graph.OrderedLoad, word, address)}
	last := b.repeat(first, graph.Likely, func(expected []graph.Node) ([]graph.Node, graph.Node) {
		updated := b.bitcast(word, u.apply(b, b.bitcast(t, expected[0]), operand))
		found := b.ordered(graph.AtomicCompareSwap, word, address, expected[0], updated)
		return []graph.Node{found}, b.Compare(graph.Eq, found, expected[0])
	})
	return b.bitcast(t, last[0])
}
