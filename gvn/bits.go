package gvn

import (
	"math/bits"

	"pablo/graph"
)

// Bits says which bits of an integer are known to be zero, and which to be one.
// For a type wider than 64 bits, bit 63 speaks for itself and all the bits above it.
type Bits struct{ Zero, One uint64 }

const topBit = 1 << 63

func maskOf(t graph.Type) uint64 {
	if t.IsWide() {
		return ^uint64(0)
	}
	return t.Mask()
}

func signOf(t graph.Type) uint64 { return maskOf(t) &^ (maskOf(t) >> 1) }

// Bits is what is known of the scalar integer n in the attached graph.
func (o *Optimizer) Bits(n graph.Node) Bits {
	g := o.g
	if g.Op(n) != graph.Const {
		if int(n) < len(o.known) {
			return o.known[n]
		}
		return Bits{}
	}
	if v, ok := g.Int(n); ok {
		mask := maskOf(g.Type(n))
		return Bits{^uint64(v) & mask, uint64(v) & mask}
	}
	low := uint64(graph.WrapBig(g.Big(n), 64).Int64())
	return Bits{^low &^ topBit, low &^ topBit}
}

func (b Bits) meet(other Bits) Bits { return Bits{b.Zero & other.Zero, b.One & other.One} }

func (b Bits) not() Bits { return Bits{b.One, b.Zero} }

// most is the highest unsigned value of a type of at most 64 bits.
func (b Bits) most(t graph.Type) uint64 { return ^b.Zero & t.Mask() }

func (o *Optimizer) isNonNegative(n graph.Node) bool { return o.Bits(n).Zero&signOf(o.g.Type(n)) != 0 }

// atMost is what is known of a value no greater than limit.
func atMost(limit uint64) Bits { return Bits{Zero: ^uint64(0) << bits.Len64(limit)} }

func lowZeros(count int) uint64 { return 1<<count - 1 }

func sumBits(x, y Bits, carry uint64) Bits {
	most, least := ^x.Zero+^y.Zero+carry, x.One+y.One+carry
	carryKnown := ^(most ^ x.Zero ^ y.Zero) | (least ^ x.One ^ y.One)
	known := (x.Zero | x.One) & (y.Zero | y.One) & carryKnown
	return Bits{^most & known, least & known}
}

// computeBits works out n's bits from its operands'. It ignores n's flags, which value
// numbering may yet take away.
func (o *Optimizer) computeBits(n graph.Node) Bits {
	g := o.g
	t, operands := g.Type(n), g.Operands(n)
	if !t.IsInt() || len(operands) == 0 {
		return o.addressBits(n)
	}
	var x, y Bits
	if x = o.Bits(operands[0]); len(operands) > 1 {
		y = o.Bits(operands[1])
	}
	var b Bits
	switch g.Op(n) {
	case graph.And:
		b = Bits{x.Zero | y.Zero, x.One & y.One}
	case graph.Or:
		b = Bits{x.Zero & y.Zero, x.One | y.One}
	case graph.Xor:
		b = Bits{x.Zero&y.Zero | x.One&y.One, x.Zero&y.One | x.One&y.Zero}
	case graph.Select:
		b = y.meet(o.Bits(operands[2]))
	case graph.Phi:
		b = x
		for i := 1; i < len(operands) && b != (Bits{}); i++ {
			b = b.meet(o.Bits(operands[i]))
		}
	default:
		if t.IsWide() {
			return o.wideBits(n, x, y)
		}
		b = o.wordBits(n, x, y)
	}
	return Bits{b.Zero & maskOf(t), b.One & maskOf(t)}
}

func (o *Optimizer) addressBits(n graph.Node) Bits {
	if g := o.g; g.Op(n) == graph.Local {
		return Bits{Zero: uint64(max(g.Locals[g.Aux(n)].Align, 1) - 1)}
	}
	return Bits{}
}

func (o *Optimizer) wideBits(n graph.Node, x, y Bits) Bits {
	g := o.g
	switch g.Op(n) {
	case graph.Add:
		b := sumBits(x, y, 0)
		if x.Zero&y.Zero&b.Zero&topBit != 0 {
			return b
		}
		return Bits{b.Zero &^ topBit, b.One &^ topBit}
	case graph.Shl, graph.ShlOrZero:
		by, ok := g.Uint(g.In(n, 2))
		if !ok {
			return Bits{Zero: lowZeros(bits.TrailingZeros64(^x.Zero))}
		}
		by = min(by, 63)
		b := Bits{(x.Zero<<by | lowZeros(int(by))) &^ topBit, x.One << by &^ topBit}
		if int64(x.Zero)>>(63-by) == -1 {
			b.Zero |= topBit
		}
		return b
	case graph.Zext:
		if from := g.Type(g.In(n, 1)); from.Bits() < 64 {
			return Bits{x.Zero | ^from.Mask(), x.One}
		}
	}
	return Bits{}
}

func (o *Optimizer) wordBits(n graph.Node, x, y Bits) Bits {
	g := o.g
	t, from := g.Type(n), g.Type(g.In(n, 1))
	switch op := g.Op(n); op {
	case graph.Add, graph.AddPtr:
		return sumBits(x, y, 0)
	case graph.Sub:
		return sumBits(x, y.not(), 1)
	case graph.Mul:
		b := Bits{}
		if high, low := bits.Mul64(x.most(t), y.most(t)); high == 0 {
			b = atMost(low)
		}
		b.Zero |= lowZeros(bits.TrailingZeros64(^x.Zero) + bits.TrailingZeros64(^y.Zero))
		return b
	case graph.UDiv:
		return atMost(x.most(t) / max(y.One, 1))
	case graph.URem:
		return atMost(min(x.most(t), y.most(t)-1))
	case graph.UMin:
		return atMost(min(x.most(t), y.most(t)))
	case graph.UMax, graph.SMin, graph.SMax:
		return x.meet(y)
	case graph.Shl, graph.ShlOrZero, graph.LShr, graph.AShr:
		return shiftBits(op, t, x, y)
	case graph.Popcount, graph.LeadingZeros, graph.TrailingZeros:
		return atMost(uint64(t.Bits()))
	case graph.Zext:
		return Bits{x.Zero | ^from.Mask(), x.One}
	case graph.Sext:
		return Bits{uint64(from.Wrap(int64(x.Zero))), uint64(from.Wrap(int64(x.One)))}
	case graph.Trunc:
		return x
	}
	return Bits{}
}

func shiftBits(op graph.Op, t graph.Type, x, amount Bits) Bits {
	by, exact := min(amount.One, 64), amount.Zero|amount.One == t.Mask()
	switch left := op == graph.Shl || op == graph.ShlOrZero; {
	case exact && left:
		return Bits{x.Zero<<by | lowZeros(int(by)), x.One << by}
	case exact && op == graph.LShr:
		return Bits{^(x.most(t) >> by), x.One >> by}
	case exact:
		return Bits{uint64(t.Wrap(int64(x.Zero)) >> by), uint64(t.Wrap(int64(x.One)) >> by)}
	case left:
		return Bits{Zero: lowZeros(bits.TrailingZeros64(^x.Zero))}
	case op == graph.LShr:
		return atMost(x.most(t))
	}
	return Bits{}
}
