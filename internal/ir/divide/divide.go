// Package divide divides by a constant with no division, after Granlund and Montgomery. It serves
// words and the lanes of vectors alike.
package divide

import (
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
)

// Arithmetic makes nodes, as a Graph does.
type Arithmetic interface {
	Binary(op graph.Op, x, y graph.Node) graph.Node
	BinaryConst(op graph.Op, x graph.Node, k int64) graph.Node
}

// Lanewise is the Arithmetic of vectors, and of words too.
type Lanewise struct{ *graph.Graph }

// BinaryConst has k in each lane of its right operand.
func (g Lanewise) BinaryConst(op graph.Op, x graph.Node, k int64) graph.Node {
	return g.Binary(op, x, g.constant(g.Type(x), k))
}

func (g Lanewise) constant(t graph.Type, k int64) graph.Node {
	if !t.IsVector() {
		return g.Const(t, k)
	}
	return ir.VectorConst(g.Graph, t, slices.Repeat([]int64{k}, t.Lanes()))
}

// Reciprocal finds the least p from least on for which x*m>>p is x/d for all x up to highest, where m is
// 2^p/d rounded up. It fails if m would have more than width bits. The divisor is no power of two.
func Reciprocal(d, highest uint64, least, width int64) (m uint64, p int64, ok bool) {
	for p = least; p < width+int64(bits.Len64(d)); p++ {
		high, low := powerOfTwo(p)
		q, r := bits.Div64(high, low, d)
		if errorHigh, errorLow := bits.Mul64(d-r, highest); errorHigh < high || errorHigh == high && errorLow < low {
			return q + 1, p, true
		}
	}
	return 0, 0, false
}

func powerOfTwo(p int64) (high, low uint64) {
	if p >= 64 {
		return 1 << (p - 64), 0
	}
	return 0, 1 << p
}

// Unsigned is x/d, where x has width bits and is at most highest. It needs a UMulHigh of that width.
func Unsigned(a Arithmetic, x graph.Node, width int64, d, highest uint64) graph.Node {
	twos, length := int64(bits.TrailingZeros64(d)), int64(bits.Len64(d))
	if d&(d-1) == 0 {
		return shiftDown(a, x, twos)
	}
	if m, p, ok := Reciprocal(d, highest, width, width); ok {
		return shiftDown(a, a.BinaryConst(graph.UMulHigh, x, int64(m)), p-width)
	}
	if twos > 0 {
		return Unsigned(a, shiftDown(a, x, twos), width, d>>twos, highest>>twos)
	}
	// The multiplier is one bit too long. That bit adds x, by halves so as not to overflow.
	m, _ := bits.Div64(1<<length-d, 0, d)
	high := a.BinaryConst(graph.UMulHigh, x, int64(m>>(64-width)+1))
	half := shiftDown(a, a.Binary(graph.Sub, x, high), 1)
	return shiftDown(a, a.Binary(graph.Add, half, high), length-1)
}

// Signed is x/d for a positive d, where x has width bits. It needs an SMulHigh of that width.
func Signed(a Arithmetic, x graph.Node, width int64, d uint64) graph.Node {
	if d&(d-1) == 0 {
		return TowardZero(a, x, width, int64(bits.TrailingZeros64(d)))
	}
	m, p, _ := Reciprocal(d, 1<<(width-1), width, width)
	floor := a.BinaryConst(graph.SMulHigh, x, int64(m))
	if m>>(width-1) != 0 {
		floor = a.Binary(graph.Add, floor, x) // the product took m for negative
	}
	if p > width {
		floor = a.BinaryConst(graph.AShr, floor, p-width)
	}
	return a.Binary(graph.Sub, floor, a.BinaryConst(graph.AShr, x, width-1))
}

// TowardZero is the signed quotient of x, which has width bits, and 2^by.
func TowardZero(a Arithmetic, x graph.Node, width, by int64) graph.Node {
	if by == 0 {
		return x
	}
	sign := x
	if by > 1 {
		sign = a.BinaryConst(graph.AShr, x, width-1)
	}
	return a.BinaryConst(graph.AShr, a.Binary(graph.Add, x, shiftDown(a, sign, width-by)), by)
}

func shiftDown(a Arithmetic, x graph.Node, by int64) graph.Node {
	if by == 0 {
		return x
	}
	return a.BinaryConst(graph.LShr, x, by)
}
