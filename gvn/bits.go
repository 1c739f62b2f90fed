package gvn

import (
	"math/bits"

	"pablo/graph"
)

// knownBits says which bits of an integer are known to be zero, and which to be one.
// For a type wider than 64 bits, bit 63 speaks for itself and all the bits above it.
type knownBits struct{ zero, one uint64 }

const topBit = 1 << 63

func maskOf(t graph.Type) uint64 {
	if t.IsWide() {
		return ^uint64(0)
	}
	return t.Mask()
}

func signOf(t graph.Type) uint64 { return maskOf(t) &^ (maskOf(t) >> 1) }

// bits is what is known of the scalar integer n in the attached graph.
func (o *Optimizer) bits(n graph.Node) knownBits {
	g := o.g
	if g.Op(n) != graph.Const {
		if int(n) < len(o.known) {
			return o.known[n]
		}
		return knownBits{}
	}
	if v, ok := g.Int(n); ok {
		mask := maskOf(g.Type(n))
		return knownBits{^uint64(v) & mask, uint64(v) & mask}
	}
	low := uint64(graph.WrapBig(g.Big(n), 64).Int64())
	return knownBits{^low &^ topBit, low &^ topBit}
}

func (b knownBits) meet(other knownBits) knownBits {
	return knownBits{b.zero & other.zero, b.one & other.one}
}

func (b knownBits) not() knownBits { return knownBits{b.one, b.zero} }

// most is the highest unsigned value of a type of at most 64 bits.
func (b knownBits) most(t graph.Type) uint64 { return ^b.zero & t.Mask() }

// atMost is what is known of a value no greater than limit.
func atMost(limit uint64) knownBits { return knownBits{zero: ^uint64(0) << bits.Len64(limit)} }

func lowZeros(count int) uint64 { return 1<<count - 1 }

func sumBits(x, y knownBits, carry uint64) knownBits {
	most, least := ^x.zero+^y.zero+carry, x.one+y.one+carry
	carryKnown := ^(most ^ x.zero ^ y.zero) | (least ^ x.one ^ y.one)
	known := (x.zero | x.one) & (y.zero | y.one) & carryKnown
	return knownBits{^most & known, least & known}
}

// computeBits works out n's bits from its operands'. It ignores n's flags, which value
// numbering may yet take away.
func (o *Optimizer) computeBits(n graph.Node) knownBits {
	g := o.g
	t, operands := g.Type(n), g.Operands(n)
	if !t.IsInt() || len(operands) == 0 {
		return o.addressBits(n)
	}
	var x, y knownBits
	if x = o.bits(operands[0]); len(operands) > 1 {
		y = o.bits(operands[1])
	}
	var b knownBits
	switch g.Op(n) {
	case graph.And:
		b = knownBits{x.zero | y.zero, x.one & y.one}
	case graph.Or:
		b = knownBits{x.zero & y.zero, x.one | y.one}
	case graph.Xor:
		b = knownBits{x.zero&y.zero | x.one&y.one, x.zero&y.one | x.one&y.zero}
	case graph.Select:
		b = y.meet(o.bits(operands[2]))
	case graph.Phi:
		b = x
		for i := 1; i < len(operands) && b != (knownBits{}); i++ {
			b = b.meet(o.bits(operands[i]))
		}
	default:
		if t.IsWide() {
			return o.wideBits(n, x, y)
		}
		b = o.wordBits(n, x, y)
	}
	return knownBits{b.zero & maskOf(t), b.one & maskOf(t)}
}

func (o *Optimizer) addressBits(n graph.Node) knownBits {
	if g := o.g; g.Op(n) == graph.Local {
		return knownBits{zero: uint64(max(g.Locals[g.Aux(n)].Align, 1) - 1)}
	}
	return knownBits{}
}

func (o *Optimizer) wideBits(n graph.Node, x, y knownBits) knownBits {
	g := o.g
	switch g.Op(n) {
	case graph.Add:
		b := sumBits(x, y, 0)
		if x.zero&y.zero&b.zero&topBit != 0 {
			return b
		}
		return knownBits{b.zero &^ topBit, b.one &^ topBit}
	case graph.Shl, graph.ShlOrZero:
		by, ok := g.Uint(g.Right(n))
		if !ok {
			return knownBits{zero: lowZeros(bits.TrailingZeros64(^x.zero))}
		}
		by = min(by, 63)
		b := knownBits{(x.zero<<by | lowZeros(int(by))) &^ topBit, x.one << by &^ topBit}
		if int64(x.zero)>>(63-by) == -1 {
			b.zero |= topBit
		}
		return b
	case graph.Zext:
		if from := g.Type(g.Left(n)); from.Bits() < 64 {
			return knownBits{x.zero | ^from.Mask(), x.one}
		}
	}
	return knownBits{}
}

func (o *Optimizer) wordBits(n graph.Node, x, y knownBits) knownBits {
	g := o.g
	t, from := g.Type(n), g.Type(g.Left(n))
	switch op := g.Op(n); op {
	case graph.Add, graph.AddPtr:
		return sumBits(x, y, 0)
	case graph.Sub:
		return sumBits(x, y.not(), 1)
	case graph.Mul:
		b := knownBits{}
		if high, low := bits.Mul64(x.most(t), y.most(t)); high == 0 {
			b = atMost(low)
		}
		b.zero |= lowZeros(bits.TrailingZeros64(^x.zero) + bits.TrailingZeros64(^y.zero))
		return b
	case graph.UDiv:
		return atMost(x.most(t) / max(y.one, 1))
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
		return knownBits{x.zero | ^from.Mask(), x.one}
	case graph.Sext:
		return knownBits{uint64(from.Wrap(int64(x.zero))), uint64(from.Wrap(int64(x.one)))}
	case graph.Trunc:
		return x
	case graph.Cmp:
		if from.IsWord() {
			return compareBits(g.Cond(n), from, x, y)
		}
	}
	return knownBits{}
}

// compareBits decides a comparison from the ranges that the known bits allow.
func compareBits(c graph.Cond, t graph.Type, x, y knownBits) knownBits {
	if c.IsSigned() {
		// Flipping the sign bit turns signed order into unsigned.
		flip := func(v knownBits) knownBits {
			swap := (v.zero ^ v.one) & signOf(t)
			return knownBits{v.zero ^ swap, v.one ^ swap}
		}
		x, y, c = flip(x), flip(y), c.Unsigned()
	}
	if c == graph.Ule || c == graph.Ugt {
		x, y, c = y, x, c.Swapped()
	}
	var b knownBits // of Eq or Ult
	switch {
	case c <= graph.Ne && x.zero&y.one|x.one&y.zero != 0, c > graph.Ne && x.one >= y.most(t):
		b.zero = 1
	case c > graph.Ne && x.most(t) < y.one:
		b.one = 1
	}
	if c == graph.Ne || c == graph.Uge {
		return b.not()
	}
	return b
}

func shiftBits(op graph.Op, t graph.Type, x, amount knownBits) knownBits {
	by, exact := min(amount.one, 64), amount.zero|amount.one == t.Mask()
	switch left := op == graph.Shl || op == graph.ShlOrZero; {
	case exact && left:
		return knownBits{x.zero<<by | lowZeros(int(by)), x.one << by}
	case exact && op == graph.LShr:
		return knownBits{^(x.most(t) >> by), x.one >> by}
	case exact:
		return knownBits{uint64(t.Wrap(int64(x.zero)) >> by), uint64(t.Wrap(int64(x.one)) >> by)}
	case left:
		return knownBits{zero: lowZeros(bits.TrailingZeros64(^x.zero))}
	case op == graph.LShr:
		return atMost(x.most(t))
	}
	return knownBits{}
}
