package legalize

import (
	"math/bits"

	"pablo/graph"
	"pablo/internal/ir"
)

func isSigned(op graph.Op) bool    { return op == graph.SDiv || op == graph.SRem }
func isRemainder(op graph.Op) bool { return op == graph.URem || op == graph.SRem }

func (l *Legalizer) dividesByConstant(n graph.Node) bool {
	g := l.g
	return g.Op(n) >= graph.UDiv && g.Op(n) <= graph.SRem && g.Op(g.In(n, 2)) == graph.Const && !g.Is(g.In(n, 2), 0)
}

// divideByConstant multiplies by a reciprocal instead, after Granlund and Montgomery.
func divideByConstant(g *graph.Graph, n graph.Node) graph.Node {
	op, x, divisor := g.Op(n), g.In(n, 1), g.In(n, 2)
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
	odd := d >> twos
	inverse := odd // right in 3 bits, and each of Newton's steps doubles that
	for range 5 {
		inverse *= 2 - odd*inverse
	}
	return g.BinaryConst(graph.Mul, foldConst(g, shift, x, int64(twos)), int64(inverse))
}

// reciprocal finds the least p from least on for which x*m>>p is x/d whenever x is below 2^width,
// where m is 2^p/d rounded up. It fails if m would outgrow a word. The divisor is no power of two.
func reciprocal(d uint64, width, least int) (m uint64, p int, ok bool) {
	for p = least; p < 64+bits.Len64(d); p++ {
		high, low := uint64(0), uint64(1)<<p
		if p >= 64 {
			high = 1 << (p - 64)
		}
		q, r := bits.Div64(high, low, d)
		if bits.Len64(d-r) <= p-width {
			return q + 1, p, true
		}
	}
	return 0, 0, false
}

func unsignedQuotient(g *graph.Graph, x graph.Node, d uint64) graph.Node {
	t := g.Type(x)
	width, twos := int(t.Bits()), bits.TrailingZeros64(d)
	switch {
	case d&(d-1) == 0:
		return foldConst(g, graph.LShr, x, int64(twos))
	case d > t.Mask()/2:
		return g.Convert(graph.Zext, t, g.CompareConst(graph.Uge, x, int64(d)))
	}
	x = g.Resize(graph.Zext, graph.I64, x)
	if m, p, ok := reciprocal(d, width, width); ok && p < 64 && bits.Len64(m)+width <= 64 {
		return g.Convert(graph.Trunc, t, g.BinaryConst(graph.LShr, g.BinaryConst(graph.Mul, x, int64(m)), int64(p)))
	}
	m, p, ok := reciprocal(d, width, 64)
	if !ok && twos > 0 {
		x = g.BinaryConst(graph.LShr, x, int64(twos))
		m, p, ok = reciprocal(d>>twos, width-twos, 64)
	}
	if ok {
		return g.Resize(graph.Zext, t, foldConst(g, graph.LShr, g.BinaryConst(graph.UMulHigh, x, int64(m)), int64(p-64)))
	}
	// The multiplier has 65 bits. Its top one adds x, which is done by halves so as not to overflow.
	m, _ = bits.Div64(1<<bits.Len64(d)-d, 0, d)
	high := g.BinaryConst(graph.UMulHigh, x, int64(m+1))
	half := g.Binary(graph.Add, g.BinaryConst(graph.LShr, g.Binary(graph.Sub, x, high), 1), high)
	return g.BinaryConst(graph.LShr, half, int64(bits.Len64(d)-1))
}

// signedQuotient divides by a positive d.
func signedQuotient(g *graph.Graph, x graph.Node, d uint64) graph.Node {
	t := g.Type(x)
	if d&(d-1) == 0 {
		return shiftTowardZero(g, x, int64(bits.TrailingZeros64(d)))
	}
	width := int(t.Bits())
	long := g.Resize(graph.Sext, graph.I64, x)
	var floor graph.Node
	if width <= 32 {
		m, p, _ := reciprocal(d, width-1, width-1)
		floor = g.BinaryConst(graph.AShr, g.BinaryConst(graph.Mul, long, int64(m)), int64(p))
	} else {
		m, p, _ := reciprocal(d, width-1, 64)
		floor = g.BinaryConst(graph.SMulHigh, long, int64(m))
		if int64(m) < 0 {
			floor = g.Binary(graph.Add, floor, long)
		}
		floor = foldConst(g, graph.AShr, floor, int64(p-64))
	}
	return g.Binary(graph.Sub, g.Resize(graph.Sext, t, floor), signOf(g, x))
}

// shiftTowardZero is signed division by a power of two, at any width.
func shiftTowardZero(g *graph.Graph, x graph.Node, by int64) graph.Node {
	if by == 0 {
		return x
	}
	sign := x
	if by > 1 {
		sign = signOf(g, x)
	}
	bias := g.BinaryConst(graph.LShr, sign, g.Type(x).Bits()-by)
	return g.BinaryConst(graph.AShr, g.Binary(graph.Add, x, bias), by)
}
