// Package ranges has the interval that bounds an integer, and what each operation makes of intervals.
// It knows nothing of control: ssi finds the intervals of a whole graph.
package ranges

import (
	"fmt"
	"math"
	"math/bits"

	"pablo/graph"
)

// Interval bounds an integer of at most 64 bits, both as a signed and as an unsigned number.
type Interval struct {
	Low, High   int64
	Least, Most uint64
}

// Empty is the interval of a value that is never made. It is neutral in a union.
var Empty = Interval{math.MaxInt64, math.MinInt64, math.MaxUint64, 0}

func highest(t graph.Type) int64 { return int64(t.Mask() >> 1) }

// Full holds every value of t.
func Full(t graph.Type) Interval { return Interval{^highest(t), highest(t), 0, t.Mask()} }

// Exactly holds only v.
func Exactly(t graph.Type, v int64) Interval {
	return Interval{v, v, uint64(v) & t.Mask(), uint64(v) & t.Mask()}
}

// run covers first, first+1, ..., first+extra, which may wrap around.
func run(t graph.Type, first, extra uint64) Interval {
	r := Full(t)
	if extra >= t.Mask() {
		return r
	}
	if low, high := t.Wrap(int64(first)), t.Wrap(int64(first+extra)); low <= high {
		r.Low, r.High = low, high
	}
	if least, most := first&t.Mask(), (first+extra)&t.Mask(); least <= most {
		r.Least, r.Most = least, most
	}
	return r
}

// Signed holds the signed numbers from low to high.
func Signed(t graph.Type, low, high int64) Interval {
	if low > high {
		return Empty
	}
	return run(t, uint64(low), uint64(high-low))
}

// Unsigned holds the unsigned numbers from least to most.
func Unsigned(t graph.Type, least, most uint64) Interval {
	if least > most {
		return Empty
	}
	return run(t, least, most-least)
}

// IsEmpty reports whether r holds no value.
func (r Interval) IsEmpty() bool { return r.Low > r.High || r.Least > r.Most }

// IsConstant reports whether r holds one value.
func (r Interval) IsConstant() bool { return r.Low == r.High }

// IsNonNegative reports whether the sign bit is always clear.
func (r Interval) IsNonNegative() bool { return r.Low >= 0 }

// Extent is High - Low: one less than a count of values, so that it cannot overflow.
func (r Interval) Extent() uint64 { return uint64(r.High - r.Low) }

// Ones has every bit set that a value of r can have.
func (r Interval) Ones() uint64 { return 1<<bits.Len64(r.Most) - 1 }

// Survives reports whether the values stay the same when cut to t and extended again by Zext or Sext.
func (r Interval) Survives(t graph.Type, extend graph.Op) bool {
	if extend == graph.Zext {
		return r.Most <= t.Mask()
	}
	return r.Low >= ^highest(t) && r.High <= highest(t)
}

// Union holds the values of both.
func (r Interval) Union(o Interval) Interval {
	return Interval{min(r.Low, o.Low), max(r.High, o.High), min(r.Least, o.Least), max(r.Most, o.Most)}
}

func (r Interval) overlap(o Interval) Interval {
	return Interval{max(r.Low, o.Low), min(r.High, o.High), max(r.Least, o.Least), min(r.Most, o.Most)}
}

// Meet is what r and o share, with each view tightened by the other.
func (r Interval) Meet(t graph.Type, o Interval) Interval {
	r = r.overlap(o)
	if r.IsEmpty() {
		return Empty
	}
	sign := uint64(highest(t)) + 1
	positive := r.overlap(Signed(t, max(r.Low, 0), r.High)).overlap(Unsigned(t, r.Least, min(r.Most, sign-1)))
	negative := r.overlap(Signed(t, r.Low, min(r.High, -1))).overlap(Unsigned(t, max(r.Least, sign), r.Most))
	if positive.IsEmpty() {
		positive = Empty
	}
	if negative.IsEmpty() {
		return positive
	}
	return positive.Union(negative)
}

// Widened is r grown to hold o, with the bounds that move sent to the next of a few stops.
func (r Interval) Widened(t graph.Type, o Interval) Interval {
	if r.IsEmpty() {
		return o
	}
	all := Full(t)
	switch {
	case o.Low >= r.Low:
	case o.Low >= -1:
		r.Low = min(o.Low, 0)
	default:
		r.Low = all.Low
	}
	if o.High > r.High {
		r.High = all.High
	}
	if o.Least < r.Least {
		r.Least = 0
	}
	switch {
	case o.Most <= r.Most:
	case o.Most <= uint64(all.High):
		r.Most = uint64(all.High)
	default:
		r.Most = all.Most
	}
	return r
}

// Satisfying narrows r to the values that stand in relation c to some value of o.
func (r Interval) Satisfying(t graph.Type, c graph.Cond, o Interval) Interval {
	all := Full(t)
	switch c {
	case graph.Eq:
		return r.Meet(t, o)
	case graph.Ne:
		return r.without(t, o)
	case graph.Ult:
		return r.Satisfying(t, graph.Ule, o).without(t, Exactly(t, t.Wrap(int64(o.Most))))
	case graph.Ugt:
		return r.Satisfying(t, graph.Uge, o).without(t, Exactly(t, t.Wrap(int64(o.Least))))
	case graph.Slt:
		return r.Satisfying(t, graph.Sle, o).without(t, Exactly(t, o.High))
	case graph.Sgt:
		return r.Satisfying(t, graph.Sge, o).without(t, Exactly(t, o.Low))
	case graph.Ule:
		all.Most = o.Most
	case graph.Uge:
		all.Least = o.Least
	case graph.Sle:
		all.High = o.High
	case graph.Sge:
		all.Low = o.Low
	}
	return r.Meet(t, all)
}

// without takes a constant off the ends of r.
func (r Interval) without(t graph.Type, o Interval) Interval {
	if !o.IsConstant() || r.IsEmpty() {
		return r
	}
	if r.IsConstant() && r.Low == o.Low {
		return Empty
	}
	inner := r
	if r.Low == o.Low {
		inner.Low++
	} else if r.High == o.Low {
		inner.High--
	}
	if r.Least == o.Least {
		inner.Least++
	} else if r.Most == o.Least {
		inner.Most--
	}
	if inner == r {
		return r
	}
	return r.Meet(t, inner)
}

// Decide says whether c holds of all values of r and o, or of none.
func (r Interval) Decide(c graph.Cond, o Interval) (holds, known bool) {
	var always, never bool
	switch c &^ 1 {
	case graph.Eq:
		always, never = r.IsConstant() && o.IsConstant() && r.Low == o.Low, r.overlap(o).IsEmpty()
	case graph.Ult:
		always, never = r.Most < o.Least, r.Least >= o.Most
	case graph.Ule:
		always, never = r.Most <= o.Least, r.Least > o.Most
	case graph.Slt:
		always, never = r.High < o.Low, r.Low >= o.High
	case graph.Sle:
		always, never = r.High <= o.Low, r.Low > o.High
	}
	return always != (c&1 != 0), always || never
}

// Text shows the signed bounds, and the unsigned ones if they say more.
func (r Interval) Text(t graph.Type) string {
	switch {
	case r.IsEmpty():
		return "never"
	case r == Full(t):
		return "any"
	case t == graph.I1:
		return fmt.Sprint(r.Low != 0)
	case r == Signed(t, r.Low, r.High):
		return fmt.Sprintf("[%d, %d]", r.Low, r.High)
	case r == Unsigned(t, r.Least, r.Most):
		return fmt.Sprintf("unsigned [%d, %d]", r.Least, r.Most)
	}
	return fmt.Sprintf("[%d, %d], unsigned [%d, %d]", r.Low, r.High, r.Least, r.Most)
}
