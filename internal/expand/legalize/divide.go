package legalize

import (
	"math/bits"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/divide"
	"pablo/internal/target"
)

func isSigned(op graph.Op) bool    { return op == graph.SDiv || op == graph.SRem }
func isRemainder(op graph.Op) bool { return op == graph.URem || op == graph.SRem }

func (l *Legalizer) dividesByConstant(n graph.Node) bool {
	g := l.g
	return g.Op(n) >= graph.UDiv && g.Op(n) <= graph.SRem && g.Op(g.Right(n)) == graph.Const && !g.Is(g.Right(n), 0)
}

// divideByConstant multiplies by a reciprocal instead.
func divideByConstant(g *graph.Graph, n graph.Node) graph.Node {
	op, x, divisor := g.Op(n), g.Left(n), g.Right(n)
	d, _ := g.Uint(divisor)
	value, _ := g.Int(divisor)
	negative := isSigned(op) && value < 0
	if negative {
		d = -uint64(value)
	}
	var q graph.Node
	switch {
	case op == graph.URem && d&(d-1) == 0:
		return g.BinaryConst(graph.And, x, int64(d-1))
	case g.Flags(n)&graph.Exact != 0:
		q = exactQuotient(g, isSigned(op), x, d)
	case isSigned(op):
		q = signedQuotient(g, x, d)
	default:
		q = unsignedQuotient(g, x, d)
	}
	switch {
	case isRemainder(op):
		return g.Binary(graph.Sub, x, g.BinaryConst(graph.Mul, q, int64(d)))
	case negative:
		return ir.Neg(g, q)
	}
	return q
}

// exactQuotient shifts out d's factors of two, and multiplies by the inverse of the rest.
func exactQuotient(g *graph.Graph, signed bool, x graph.Node, d uint64) graph.Node {
	shift, twos := graph.LShr, bits.TrailingZeros64(d)
	if signed {
		shift = graph.AShr
	}
	return g.BinaryConst(graph.Mul, foldConst(g, shift, x, int64(twos)), int64(divide.Inverse(d>>twos)))
}

func unsignedQuotient(g *graph.Graph, x graph.Node, d uint64) graph.Node {
	t := g.Type(x)
	switch {
	case d&(d-1) == 0:
		return divide.Unsigned(g, x, t.Bits(), d, t.Mask())
	case d > t.Mask()/2:
		return g.Convert(graph.Zext, t, g.CompareConst(graph.Uge, x, int64(d)))
	}
	x = g.Resize(graph.Zext, graph.I64, x)
	// The whole product of a short x may fit a word.
	if m, p, ok := divide.Reciprocal(d, t.Mask(), t.Bits(), 64-t.Bits()); ok && p < 64 {
		product := g.BinaryConst(graph.Mul, x, int64(m))
		return g.Convert(graph.Trunc, t, g.BinaryConst(graph.LShr, product, p))
	}
	return g.Resize(graph.Zext, t, divide.Unsigned(g, x, 64, d, t.Mask()))
}

// signedQuotient divides by a positive d.
func signedQuotient(g *graph.Graph, x graph.Node, d uint64) graph.Node {
	t := g.Type(x)
	width, magnitude := t.Bits(), t.Mask()/2+1
	if d&(d-1) == 0 {
		return divide.Signed(g, x, width, d)
	}
	long := g.Resize(graph.Sext, graph.I64, x)
	if width > 32 {
		return g.Resize(graph.Sext, t, divide.Signed(g, long, 64, d))
	}
	// The whole product of a short x fits a word.
	m, p, _ := divide.Reciprocal(d, magnitude, width-1, 64)
	floor := g.BinaryConst(graph.AShr, g.BinaryConst(graph.Mul, long, int64(m)), p)
	return g.Binary(graph.Sub, g.Resize(graph.Sext, t, floor), signOf(g, x))
}

// divided takes lanes of 16 or 32 bits that are all divided by one constant.
func (v vectors) divided(n graph.Node) (vector, bool) {
	g, op, t := v.g, v.g.Op(n), v.g.Type(n)
	d, constant := target.SplatConstant(g, g.Right(n))
	lanes := target.LaneOp{Op: op, To: t.Elem(), From: t.Elem(), Last: target.Constant}
	if !constant || d < 2 || v.machine.LaneTime(lanes) == target.Unbounded {
		return vector{}, false
	}
	return v.apply(t, func(t graph.Type, x ...graph.Node) graph.Node {
		a, width := divide.Lanewise{Graph: g}, t.Elem().Bits()
		var q graph.Node
		if isSigned(op) {
			q = divide.Signed(a, x[0], width, uint64(d))
		} else {
			q = divide.Unsigned(a, x[0], width, uint64(d), t.Elem().Mask())
		}
		if isRemainder(op) {
			return g.Binary(graph.Sub, x[0], a.BinaryConst(graph.Mul, q, d))
		}
		return q
	}, v.operand(g.Left(n)))
}
