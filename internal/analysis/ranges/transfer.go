package ranges

import (
	"math"
	"math/bits"

	"pablo/graph"
	"pablo/internal/ir/eval"
)

// Follows reports whether the interval of op's result follows from those of its operands, by Transfer.
func Follows(op graph.Op) bool {
	return op >= graph.Add && op <= graph.TrailingZeros || op == graph.Cmp || op == graph.Overflows ||
		op >= graph.Zext && op <= graph.Trunc
}

// Transfer bounds the result of o, whose operands are not empty. A result that breaks
// a promise in flags is poison, and may lie outside.
func Transfer(o eval.Operation, flags graph.Flags, x, y Interval) Interval {
	t := o.Result
	switch o.Op {
	case graph.Add, graph.Sub, graph.Mul:
		return wrapping(o.Op, t, flags, x, y)
	case graph.Shl:
		if y.Most < uint64(t.Bits()-1) {
			return wrapping(graph.Mul, t, flags, x, Unsigned(t, 1<<y.Least, 1<<y.Most))
		}
	case graph.LShr:
		return Unsigned(t, x.Least>>y.Most, x.Most>>y.Least)
	case graph.AShr:
		return Signed(t, min(x.Low>>y.Least, x.Low>>y.Most), max(x.High>>y.Least, x.High>>y.Most))
	case graph.UDiv:
		return Unsigned(t, x.Least/max(y.Most, 1), x.Most/max(y.Least, 1))
	case graph.URem:
		return Unsigned(t, 0, min(x.Most, y.Most-1))
	case graph.SDiv:
		if y.Low >= 0 && y.High > 0 {
			return Signed(t, min(x.Low/max(y.Low, 1), x.Low/y.High), max(x.High/max(y.Low, 1), x.High/y.High))
		}
	case graph.SRem:
		limit := max(max(y.High, 1)-1, ^y.Low)
		return Signed(t, max(min(x.Low, 0), -limit), min(max(x.High, 0), limit))
	case graph.And:
		return Unsigned(t, 0, min(x.Most, y.Most))
	case graph.Or:
		return Unsigned(t, max(x.Least, y.Least), x.Ones()|y.Ones())
	case graph.Xor:
		return Unsigned(t, 0, x.Ones()|y.Ones())
	case graph.UMin:
		return Unsigned(t, min(x.Least, y.Least), min(x.Most, y.Most))
	case graph.UMax:
		return Unsigned(t, max(x.Least, y.Least), max(x.Most, y.Most))
	case graph.SMin:
		return Signed(t, min(x.Low, y.Low), min(x.High, y.High))
	case graph.SMax:
		return Signed(t, max(x.Low, y.Low), max(x.High, y.High))
	case graph.Popcount, graph.LeadingZeros, graph.TrailingZeros:
		return Unsigned(t, 0, uint64(t.Bits()))
	case graph.Zext:
		return Unsigned(t, x.Least, x.Most)
	case graph.Sext:
		return Signed(t, x.Low, x.High)
	case graph.Trunc:
		return run(t, x.Least, x.Most-x.Least).Meet(t, run(t, uint64(x.Low), x.Extent()))
	case graph.Cmp:
		if holds, known := x.Decide(graph.Cond(o.Aux), y); known {
			return truth(holds)
		}
	case graph.Overflows:
		if !MayOverflow(graph.Overflow(o.Aux), o.Operand, x, y) {
			return truth(false)
		}
	}
	return Full(t)
}

func truth(holds bool) Interval {
	if holds {
		return Exactly(graph.I1, -1)
	}
	return Exactly(graph.I1, 0)
}

// MayOverflow reports whether an operation on values of x and y can overflow in the given way.
func MayOverflow(kind graph.Overflow, t graph.Type, x, y Interval) bool {
	var fits bool
	if kind == graph.UnsignedMul {
		_, fits = unsignedBounds(graph.Mul, t, x, y)
	} else {
		_, fits = signedBounds([...]graph.Op{graph.Add, graph.Sub, graph.Mul}[kind], t, x, y)
	}
	return !fits
}

// wrapping bounds a sum, difference or product.
func wrapping(op graph.Op, t graph.Type, flags graph.Flags, x, y Interval) Interval {
	r := Full(t)
	if op != graph.Mul {
		// Even if it wraps, it is a run as long as those of the operands together.
		first, other := x.Least+y.Least, uint64(x.Low+y.Low)
		if op == graph.Sub {
			first, other = x.Least-y.Most, uint64(x.Low-y.High)
		}
		r = run(t, first, cappedSum(x.Most-x.Least, y.Most-y.Least))
		r = r.overlap(run(t, other, cappedSum(x.Extent(), y.Extent())))
	}
	promised := Full(t)
	if bounds, fits := signedBounds(op, t, x, y); fits || flags&graph.NoSignedWrap != 0 {
		promised = bounds
	}
	if bounds, fits := unsignedBounds(op, t, x, y); fits || flags&graph.NoUnsignedWrap != 0 {
		promised = promised.overlap(bounds)
	}
	// Poison is not the same as never: logic on conditions may ignore it.
	if both := r.Meet(t, promised); !both.IsEmpty() {
		return both
	}
	return Full(t)
}

func cappedSum(x, y uint64) uint64 {
	sum, carry := bits.Add64(x, y, 0)
	return sum | -carry
}

// signedBounds bounds the results that do not overflow, and reports whether those are all.
func signedBounds(op graph.Op, t graph.Type, x, y Interval) (r Interval, fits bool) {
	low, high := int64(math.MaxInt64), int64(math.MinInt64)
	fits = true
	corner := func(a, b int64) {
		v, exact := saturating(op, a, b)
		capped := min(max(v, ^highest(t)), highest(t))
		low, high, fits = min(low, capped), max(high, capped), fits && exact && capped == v
	}
	if op != graph.Sub {
		corner(x.Low, y.Low)
		corner(x.High, y.High)
	}
	if op != graph.Add {
		corner(x.Low, y.High)
		corner(x.High, y.Low)
	}
	return Signed(t, low, high), fits
}

func saturating(op graph.Op, a, b int64) (v int64, exact bool) {
	sign := a
	switch op {
	case graph.Add:
		v = a + b
		exact = (a^v)&(b^v) >= 0
	case graph.Sub:
		v = a - b
		exact = (a^b)&(a^v) >= 0
	default:
		high, _ := bits.Mul64(uint64(a), uint64(b))
		v, sign = a*b, a^b
		exact = int64(high)-a>>63&b-b>>63&a == v>>63
	}
	if !exact {
		return math.MaxInt64 ^ sign>>63, false
	}
	return v, true
}

func unsignedBounds(op graph.Op, t graph.Type, x, y Interval) (r Interval, fits bool) {
	if op == graph.Sub {
		return Unsigned(t, x.Least-min(y.Most, x.Least), x.Most-min(y.Least, x.Most)), x.Least >= y.Most
	}
	capped := func(a, b uint64) (uint64, bool) {
		v, over := bits.Add64(a, b, 0)
		if op == graph.Mul {
			over, v = bits.Mul64(a, b)
		}
		if over != 0 || v > t.Mask() {
			return t.Mask(), false
		}
		return v, true
	}
	least, _ := capped(x.Least, y.Least)
	most, fits := capped(x.Most, y.Most)
	return Unsigned(t, least, most), fits
}
