package legalize

import (
	"pablo/graph"
	"pablo/internal/ir"
)

// format gives the bits of a float's fraction and the bias of its exponent.
func format(t graph.Type) (fraction, bias int64) {
	switch t {
	case graph.F32:
		return 23, 127
	case graph.F64:
		return 52, 1023
	}
	return 63, 16383
}

// wideToFloat converts the leading bits, with one more that says if any of the rest is set so
// that it rounds as the whole would, and scales the result.
func wideToFloat(g *graph.Graph, n graph.Node) graph.Node {
	t, x := g.Type(n), g.Left(n)
	magnitude := x
	if g.Op(n) == graph.SIntToFloat {
		magnitude = withSign(g, x, signOf(g, x))
	}
	whole := roundedUp(g.Type(x))
	magnitude = g.Resize(graph.Zext, whole, magnitude)
	zeros := g.Unary(graph.LeadingZeros, g.BinaryConst(graph.Or, magnitude, 1))
	normal := g.Binary(graph.Shl, magnitude, zeros)

	leading := func(x graph.Node) graph.Node {
		sticky := g.Convert(graph.Zext, graph.I64, g.CompareConst(graph.Ne, g.BinaryConst(graph.Shl, x, 63), 0))
		return g.Convert(graph.SIntToFloat, t, g.Binary(graph.Or, g.BinaryConst(graph.LShr, topWord(g, x), 1), sticky))
	}
	var value graph.Node
	dropped := whole.Bits() - 63
	if t == graph.F80 {
		high := scaled(g, g.Convert(graph.UIntToFloat, t, topWord(g, normal)), g.Const(graph.I64, 63))
		value, dropped = g.Binary(graph.FAdd, high, leading(g.BinaryConst(graph.Shl, normal, 64))), dropped-64
	} else {
		value = leading(normal)
	}
	value = scaled(g, value, g.Binary(graph.Sub, g.Const(graph.I64, dropped), g.Convert(graph.Trunc, graph.I64, zeros)))
	if g.Op(n) == graph.SIntToFloat {
		return g.Select(g.CompareConst(graph.Slt, x, 0), g.Unary(graph.FNeg, value), value)
	}
	return value
}

// topWord is the upper 64 bits of a wide integer.
func topWord(g *graph.Graph, x graph.Node) graph.Node {
	return g.Convert(graph.Trunc, graph.I64, g.BinaryConst(graph.LShr, x, g.Type(x).Bits()-64))
}

// scaled multiplies x by two to the power, which must not be below the normal exponents.
func scaled(g *graph.Graph, x, power graph.Node) graph.Node {
	t := g.Type(x)
	fraction, bias := format(t)
	exponent := g.BinaryConst(graph.SMin, g.BinaryConst(graph.Add, power, bias), 2*bias+1)
	if t == graph.F80 {
		return g.Binary(graph.FMul, x, g.Make(ir.F80FromWords, t, 0, graph.None, g.Const(graph.I64, -1<<63), exponent))
	}
	pattern := g.Resize(graph.Zext, graph.Int(t.Bits()), g.BinaryConst(graph.Shl, exponent, fraction))
	return g.Binary(graph.FMul, x, g.Convert(graph.Bitcast, t, pattern))
}

// floatToWide shifts the significand by the exponent.
func floatToWide(g *graph.Graph, n graph.Node) graph.Node {
	t, x := g.Type(n), g.Left(n)
	fraction, bias := format(g.Type(x))
	var significand, top graph.Node // the first with its leading one in bit 63; the second is sign and exponent
	if g.Type(x) == graph.F80 {
		significand, top = f80Word(g, x, 0), f80Word(g, x, 1)
	} else {
		pattern := g.Resize(graph.Zext, graph.I64, g.Convert(graph.Bitcast, graph.Int(g.Type(x).Bits()), x))
		significand = g.BinaryConst(graph.Or, g.BinaryConst(graph.Shl, pattern, 63-fraction), -1<<63)
		top = g.BinaryConst(graph.LShr, pattern, fraction)
	}
	left := g.BinaryConst(graph.Sub, g.BinaryConst(graph.And, top, 2*bias+1), bias+63)
	vanishes := g.CompareConst(graph.Slt, left, -63)
	small := g.Select(vanishes, g.Const(graph.I64, 0), g.Binary(graph.LShr, significand, ir.Neg(g, left)))
	word := g.Select(g.CompareConst(graph.Slt, left, 0), small, significand)
	value := g.Binary(graph.Shl, g.Convert(graph.Zext, t, word), g.Convert(graph.Zext, t, g.BinaryConst(graph.SMax, left, 0)))
	if g.Op(n) == graph.FloatToUInt {
		return value
	}
	return withSign(g, value, g.Convert(graph.Sext, t, g.CompareConst(graph.Ugt, top, 2*bias+1)))
}

func f80Word(g *graph.Graph, x graph.Node, index int) graph.Node {
	return g.Make(ir.F80Word, graph.I64, int64(index), graph.None, x)
}
