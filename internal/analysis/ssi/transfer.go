package ssi

import (
	"math"
	"math/bits"

	"pablo/graph"
	"pablo/internal/ir/eval"
)

// isArithmetic reports whether the interval of op's result follows from those of its operands.
func isArithmetic(op graph.Op) bool {
	return op >= graph.Add && op <= graph.TrailingZeros || op == graph.Cmp || op == graph.Overflows ||
		op >= graph.Zext && op <= graph.Trunc
}

// transfer bounds the result of o, whose operands are not empty. A result that breaks
// a promise in flags is poison, and may lie outside.
func transfer(o eval.Operation, flags graph.Flags, x, y interval) interval {
	t := o.Result
	switch o.Op {
	case graph.Add, graph.Sub, graph.Mul:
		return wrapping(o.Op, t, flags, x, y)
	case graph.Shl:
		if y.most < uint64(t.Bits()-1) {
			return wrapping(graph.Mul, t, flags, x, unsigned(t, 1<<y.least, 1<<y.most))
		}
	case graph.LShr:
		return unsigned(t, x.least>>y.most, x.most>>y.least)
	case graph.AShr:
		return signed(t, min(x.low>>y.least, x.low>>y.most), max(x.high>>y.least, x.high>>y.most))
	case graph.UDiv:
		return unsigned(t, x.least/max(y.most, 1), x.most/max(y.least, 1))
	case graph.URem:
		return unsigned(t, 0, min(x.most, y.most-1))
	case graph.SDiv:
		if y.low >= 0 && y.high > 0 {
			return signed(t, min(x.low/max(y.low, 1), x.low/y.high), max(x.high/max(y.low, 1), x.high/y.high))
		}
	case graph.SRem:
		limit := max(y.high-1, ^y.low, 0)
		if y.high <= 0 {
			limit = max(^y.low, 0)
		}
		return signed(t, max(min(x.low, 0), -limit), min(max(x.high, 0), limit))
	case graph.And:
		return unsigned(t, 0, min(x.most, y.most))
	case graph.Or:
		return unsigned(t, max(x.least, y.least), onesUpTo(x.most|y.most))
	case graph.Xor:
		return unsigned(t, 0, onesUpTo(x.most|y.most))
	case graph.UMin:
		return unsigned(t, min(x.least, y.least), min(x.most, y.most))
	case graph.UMax:
		return unsigned(t, max(x.least, y.least), max(x.most, y.most))
	case graph.SMin:
		return signed(t, min(x.low, y.low), min(x.high, y.high))
	case graph.SMax:
		return signed(t, max(x.low, y.low), max(x.high, y.high))
	case graph.Popcount, graph.LeadingZeros, graph.TrailingZeros:
		return unsigned(t, 0, uint64(t.Bits()))
	case graph.Zext:
		return unsigned(t, x.least, x.most)
	case graph.Sext:
		return signed(t, x.low, x.high)
	case graph.Trunc:
		return run(t, x.least, x.most-x.least).meet(t, run(t, uint64(x.low), uint64(x.high-x.low)))
	case graph.Cmp:
		if holds, known := x.decide(graph.Cond(o.Aux), y); known {
			return truth(holds)
		}
	case graph.Overflows:
		if !mayOverflow(graph.Overflow(o.Aux), o.Operand, x, y) {
			return truth(false)
		}
	}
	return full(t)
}

func truth(holds bool) interval {
	if holds {
		return exactly(graph.I1, -1)
	}
	return exactly(graph.I1, 0)
}

func mayOverflow(kind graph.Overflow, t graph.Type, x, y interval) bool {
	var fits bool
	if kind == graph.UnsignedMul {
		_, fits = unsignedBounds(graph.Mul, t, x, y)
	} else {
		_, fits = signedBounds([...]graph.Op{graph.Add, graph.Sub, graph.Mul}[kind], t, x, y)
	}
	return !fits
}

// wrapping bounds a sum, difference or product.
func wrapping(op graph.Op, t graph.Type, flags graph.Flags, x, y interval) interval {
	r := full(t)
	if op != graph.Mul {
		// Even if it wraps, it is a run as long as those of the operands together.
		first, other := x.least+y.least, uint64(x.low+y.low)
		if op == graph.Sub {
			first, other = x.least-y.most, uint64(x.low-y.high)
		}
		r = run(t, first, cappedSum(x.most-x.least, y.most-y.least))
		r = r.overlap(run(t, other, cappedSum(uint64(x.high-x.low), uint64(y.high-y.low))))
	}
	promised := full(t)
	if bounds, fits := signedBounds(op, t, x, y); fits || flags&graph.NoSignedWrap != 0 {
		promised = bounds
	}
	if bounds, fits := unsignedBounds(op, t, x, y); fits || flags&graph.NoUnsignedWrap != 0 {
		promised = promised.overlap(bounds)
	}
	// Poison is not the same as never: logic on conditions may ignore it.
	if both := r.meet(t, promised); !both.isEmpty() {
		return both
	}
	return full(t)
}

func cappedSum(x, y uint64) uint64 {
	sum, carry := bits.Add64(x, y, 0)
	return sum | -carry
}

// signedBounds bounds the results that do not overflow, and reports whether those are all.
func signedBounds(op graph.Op, t graph.Type, x, y interval) (r interval, fits bool) {
	low, high := int64(math.MaxInt64), int64(math.MinInt64)
	fits = true
	corner := func(a, b int64) {
		v, exact := saturating(op, a, b)
		capped := min(max(v, ^highest(t)), highest(t))
		low, high, fits = min(low, capped), max(high, capped), fits && exact && capped == v
	}
	if op != graph.Sub {
		corner(x.low, y.low)
		corner(x.high, y.high)
	}
	if op != graph.Add {
		corner(x.low, y.high)
		corner(x.high, y.low)
	}
	return signed(t, low, high), fits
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

func unsignedBounds(op graph.Op, t graph.Type, x, y interval) (r interval, fits bool) {
	if op == graph.Sub {
		return unsigned(t, x.least-min(y.most, x.least), x.most-min(y.least, x.most)), x.least >= y.most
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
	least, _ := capped(x.least, y.least)
	most, fits := capped(x.most, y.most)
	return unsigned(t, least, most), fits
}
