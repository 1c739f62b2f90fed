package legalize

import (
	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/eval"
)

// wordCount is how many words hold an integer of type t.
func wordCount(t graph.Type) int { return int((t.Bits() + 63) / 64) }

// roundedUp is the narrowest of I32, I64 and the integers of whole words that holds t.
func roundedUp(t graph.Type) graph.Type {
	if t.Bits() <= 32 {
		return graph.I32
	}
	return graph.Int(64 * int64(wordCount(t)))
}

// fold is Binary with the shortcuts that keep known zeros in sight, and code small at -O0.
func fold(g *graph.Graph, op graph.Op, x, y graph.Node) graph.Node {
	t := g.Type(x)
	a, xKnown := g.Int(x)
	b, yKnown := g.Int(y)
	if xKnown && yKnown && t.IsWord() {
		v, _ := eval.Operation{Op: op, Result: t, Operand: t}.Eval(a, b, 0)
		return g.Const(t, v)
	}
	if xKnown && op.Commutes() {
		x, y, b, yKnown = y, x, a, true
	}
	switch {
	case !yKnown:
	case b == 0 && (op == graph.And || op == graph.Mul || op == graph.UMulHigh):
		return y
	case b == 0, b == -1 && op == graph.And:
		return x
	}
	return g.Binary(op, x, y)
}

func foldConst(g *graph.Graph, op graph.Op, x graph.Node, y int64) graph.Node {
	return fold(g, op, x, g.Const(g.Type(x), y))
}

func choose(g *graph.Graph, cond, x, y graph.Node) graph.Node {
	if x == y {
		return x
	}
	return g.Select(cond, x, y)
}

// signOf is all ones if x is negative, else zero.
func signOf(g *graph.Graph, x graph.Node) graph.Node {
	return foldConst(g, graph.AShr, x, g.Type(x).Bits()-1)
}

// withSign negates x if sign is all ones.
func withSign(g *graph.Graph, x, sign graph.Node) graph.Node {
	return g.Binary(graph.Sub, g.Binary(graph.Xor, x, sign), sign)
}

// simplerArithmetic rewrites n with more basic operations. It returns None if n is basic itself.
func simplerArithmetic(g *graph.Graph, n graph.Node) graph.Node {
	in := g.Operands(n)
	switch g.Op(n) {
	case graph.ShlOrZero:
		return shiftOrZero(g, in[0], in[1])
	case graph.UMin:
		return g.Select(g.Compare(graph.Ult, in[0], in[1]), in[0], in[1])
	case graph.UMax:
		return g.Select(g.Compare(graph.Ult, in[0], in[1]), in[1], in[0])
	case graph.SMin:
		return g.Select(g.Compare(graph.Slt, in[0], in[1]), in[0], in[1])
	case graph.SMax:
		return g.Select(g.Compare(graph.Slt, in[0], in[1]), in[1], in[0])
	case graph.FunnelL, graph.FunnelR:
		return funnel(g, g.Op(n), in[0], in[1], in[2])
	case graph.UMulHigh:
		return highProduct(g, graph.Zext, in[0], in[1])
	case graph.SMulHigh:
		return highProduct(g, graph.Sext, in[0], in[1])
	case graph.Overflows:
		return overflows(g, graph.Overflow(g.Aux(n)), in[0], in[1])
	case ir.SAddSat, ir.UAddSat, ir.SSubSat, ir.USubSat, ir.Abs, ir.Average:
		return laneArithmetic(g, g.Op(n), in...)
	case graph.Popcount:
		if g.Type(n).IsWord() {
			return countOnes(g, in[0])
		}
	}
	return graph.None
}

func shiftOrZero(g *graph.Graph, x, amount graph.Node) graph.Node {
	t := g.Type(x)
	if g.Op(amount) != graph.Const {
		return g.Select(g.CompareConst(graph.Ult, amount, t.Bits()), g.Binary(graph.Shl, x, amount), g.Const(t, 0))
	}
	if by, ok := g.Uint(amount); ok && by < uint64(t.Bits()) {
		return g.Binary(graph.Shl, x, amount)
	}
	return g.Const(t, 0)
}

func funnel(g *graph.Graph, op graph.Op, high, low, amount graph.Node) graph.Node {
	t := g.Type(high)
	width := t.Bits()
	near, far, toward, away := high, low, graph.Shl, graph.LShr
	if op == graph.FunnelR {
		near, far, toward, away = low, high, graph.LShr, graph.Shl
	}
	if width == 1 {
		return near
	}
	if known, ok := g.Uint(amount); ok {
		by := int64(known % uint64(width))
		if by == 0 {
			return near
		}
		return g.Binary(graph.Or, g.BinaryConst(toward, near, by), g.BinaryConst(away, far, width-by))
	}
	// A division by a constant cannot trap, so it may run as early as it likes.
	by := g.Make(graph.URem, t, 0, graph.EntryControl, amount, g.Const(t, width))
	// The far half moves in two steps, since one of the whole width would be poison.
	rest := g.Binary(away, g.BinaryConst(away, far, 1), g.Binary(graph.Sub, g.Const(t, width-1), by))
	return g.Binary(graph.Or, g.Binary(toward, near, by), rest)
}

// fullProduct multiplies at a width where nothing is lost.
func fullProduct(g *graph.Graph, extend graph.Op, x, y graph.Node) graph.Node {
	double := roundedUp(graph.Int(2 * g.Type(x).Bits()))
	return g.Binary(graph.Mul, g.Convert(extend, double, x), g.Convert(extend, double, y))
}

func highProduct(g *graph.Graph, extend graph.Op, x, y graph.Node) graph.Node {
	t := g.Type(x)
	if t.IsWide() {
		return g.Convert(graph.Trunc, t, g.BinaryConst(graph.LShr, fullProduct(g, extend, x, y), t.Bits()))
	}
	op := graph.UMulHigh
	if extend == graph.Sext {
		op = graph.SMulHigh
	}
	return g.Convert(graph.Trunc, t, g.Binary(op, atTop(g, x), g.Convert(extend, graph.I64, y)))
}

// atTop moves a narrow integer to the upper end of a word.
func atTop(g *graph.Graph, x graph.Node) graph.Node {
	return g.BinaryConst(graph.Shl, g.Convert(graph.Zext, graph.I64, x), 64-g.Type(x).Bits())
}

func overflows(g *graph.Graph, kind graph.Overflow, x, y graph.Node) graph.Node {
	t := g.Type(x)
	extend := graph.Sext
	switch kind {
	case graph.SignedAdd:
		sum := g.Binary(graph.Add, x, y)
		wrongSign := g.Binary(graph.And, g.Binary(graph.Xor, x, sum), g.Binary(graph.Xor, y, sum))
		return g.CompareConst(graph.Slt, wrongSign, 0)
	case graph.SignedSub:
		difference := g.Binary(graph.Sub, x, y)
		wrongSign := g.Binary(graph.And, g.Binary(graph.Xor, x, y), g.Binary(graph.Xor, x, difference))
		return g.CompareConst(graph.Slt, wrongSign, 0)
	case graph.UnsignedMul:
		extend = graph.Zext
	}
	if t.IsWord() {
		return g.Make(graph.Overflows, graph.I1, int64(kind), graph.None, atTop(g, x), g.Convert(extend, graph.I64, y))
	}
	product := fullProduct(g, extend, x, y)
	return g.Compare(graph.Ne, product, g.Convert(extend, g.Type(product), g.Convert(graph.Trunc, t, product)))
}

// countOnes sums ever wider fields, and then the bytes with one multiplication.
func countOnes(g *graph.Graph, x graph.Node) graph.Node {
	t := g.Type(x)
	field := func(v graph.Node, shift, mask int64) graph.Node {
		return g.BinaryConst(graph.And, foldConst(g, graph.LShr, v, shift), mask*0x0101010101010101)
	}
	v := g.Resize(graph.Zext, roundedUp(t), x)
	v = g.Binary(graph.Sub, v, field(v, 1, 0x55))
	v = g.Binary(graph.Add, field(v, 0, 0x33), field(v, 2, 0x33))
	v = field(g.Binary(graph.Add, v, g.BinaryConst(graph.LShr, v, 4)), 0, 0x0f)
	v = g.BinaryConst(graph.LShr, g.BinaryConst(graph.Mul, v, 0x0101010101010101), roundedUp(t).Bits()-8)
	return g.Resize(graph.Zext, t, v)
}
