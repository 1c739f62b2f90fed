package ssi

import (
	"fmt"
	"math"
	"math/bits"

	"pablo/graph"
)

// interval bounds an integer of at most 64 bits, both as a signed and as an unsigned number.
type interval struct {
	low, high   int64
	least, most uint64
}

// empty is the interval of a value that is never made. It is neutral in a union.
var empty = interval{math.MaxInt64, math.MinInt64, math.MaxUint64, 0}

func highest(t graph.Type) int64 { return int64(t.Mask() >> 1) }

func full(t graph.Type) interval { return interval{^highest(t), highest(t), 0, t.Mask()} }

func exactly(t graph.Type, v int64) interval {
	return interval{v, v, uint64(v) & t.Mask(), uint64(v) & t.Mask()}
}

// run covers first, first+1, ..., first+extra, which may wrap around.
func run(t graph.Type, first, extra uint64) interval {
	r := full(t)
	if extra >= t.Mask() {
		return r
	}
	if low, high := t.Wrap(int64(first)), t.Wrap(int64(first+extra)); low <= high {
		r.low, r.high = low, high
	}
	if least, most := first&t.Mask(), (first+extra)&t.Mask(); least <= most {
		r.least, r.most = least, most
	}
	return r
}

func signed(t graph.Type, low, high int64) interval {
	if low > high {
		return empty
	}
	return run(t, uint64(low), uint64(high-low))
}

func unsigned(t graph.Type, least, most uint64) interval {
	if least > most {
		return empty
	}
	return run(t, least, most-least)
}

func (r interval) isEmpty() bool       { return r.low > r.high || r.least > r.most }
func (r interval) isConstant() bool    { return r.low == r.high }
func (r interval) isNonNegative() bool { return r.low >= 0 }

func (r interval) union(o interval) interval {
	return interval{min(r.low, o.low), max(r.high, o.high), min(r.least, o.least), max(r.most, o.most)}
}

func (r interval) overlap(o interval) interval {
	return interval{max(r.low, o.low), min(r.high, o.high), max(r.least, o.least), min(r.most, o.most)}
}

// meet is what r and o share, with each view tightened by the other.
func (r interval) meet(t graph.Type, o interval) interval {
	r = r.overlap(o)
	if r.isEmpty() {
		return empty
	}
	positive := r.overlap(signed(t, max(r.low, 0), r.high)).overlap(unsigned(t, r.least, min(r.most, uint64(highest(t)))))
	negative := r.overlap(signed(t, r.low, min(r.high, -1))).overlap(unsigned(t, max(r.least, uint64(highest(t))+1), r.most))
	if positive.isEmpty() {
		positive = empty
	}
	if negative.isEmpty() {
		return positive
	}
	return positive.union(negative)
}

// widened is r grown to hold o, with the bounds that move sent to the next of a few stops.
func (r interval) widened(t graph.Type, o interval) interval {
	if r.isEmpty() {
		return o
	}
	all := full(t)
	switch {
	case o.low >= r.low:
	case o.low >= -1:
		r.low = min(o.low, 0)
	default:
		r.low = all.low
	}
	if o.high > r.high {
		r.high = all.high
	}
	if o.least < r.least {
		r.least = 0
	}
	switch {
	case o.most <= r.most:
	case o.most <= uint64(all.high):
		r.most = uint64(all.high)
	default:
		r.most = all.most
	}
	return r
}

// satisfying narrows r to the values that stand in relation c to some value of o.
func (r interval) satisfying(t graph.Type, c graph.Cond, o interval) interval {
	all := full(t)
	switch c {
	case graph.Eq:
		return r.meet(t, o)
	case graph.Ne:
		return r.without(t, o)
	case graph.Ult:
		return r.satisfying(t, graph.Ule, o).without(t, exactly(t, t.Wrap(int64(o.most))))
	case graph.Ugt:
		return r.satisfying(t, graph.Uge, o).without(t, exactly(t, t.Wrap(int64(o.least))))
	case graph.Slt:
		return r.satisfying(t, graph.Sle, o).without(t, exactly(t, o.high))
	case graph.Sgt:
		return r.satisfying(t, graph.Sge, o).without(t, exactly(t, o.low))
	case graph.Ule:
		all.most = o.most
	case graph.Uge:
		all.least = o.least
	case graph.Sle:
		all.high = o.high
	case graph.Sge:
		all.low = o.low
	}
	return r.meet(t, all)
}

// without takes a constant off the ends of r.
func (r interval) without(t graph.Type, o interval) interval {
	if !o.isConstant() || r.isEmpty() {
		return r
	}
	if r.isConstant() && r.low == o.low {
		return empty
	}
	inner := r
	if r.low == o.low {
		inner.low++
	} else if r.high == o.low {
		inner.high--
	}
	if r.least == o.least {
		inner.least++
	} else if r.most == o.least {
		inner.most--
	}
	if inner == r {
		return r
	}
	return r.meet(t, inner)
}

// decide says whether c holds of all values of r and o, or of none.
func (r interval) decide(c graph.Cond, o interval) (holds, known bool) {
	var always, never bool
	switch c &^ 1 {
	case graph.Eq:
		always, never = r.isConstant() && o.isConstant() && r.low == o.low, r.overlap(o).isEmpty()
	case graph.Ult:
		always, never = r.most < o.least, r.least >= o.most
	case graph.Ule:
		always, never = r.most <= o.least, r.least > o.most
	case graph.Slt:
		always, never = r.high < o.low, r.low >= o.high
	case graph.Sle:
		always, never = r.high <= o.low, r.low > o.high
	}
	return always != (c&1 != 0), always || never
}

// onesUpTo has every bit set that a value of at most limit can have.
func onesUpTo(limit uint64) uint64 { return 1<<bits.Len64(limit) - 1 }

// text shows the signed bounds, and the unsigned ones if they say more.
func (r interval) text(t graph.Type) string {
	switch {
	case r.isEmpty():
		return "never"
	case r == full(t):
		return "any"
	case t == graph.I1:
		return fmt.Sprint(r.low != 0)
	case r == signed(t, r.low, r.high):
		return fmt.Sprintf("[%d, %d]", r.low, r.high)
	case r == unsigned(t, r.least, r.most):
		return fmt.Sprintf("unsigned [%d, %d]", r.least, r.most)
	}
	return fmt.Sprintf("[%d, %d], unsigned [%d, %d]", r.low, r.high, r.least, r.most)
}
