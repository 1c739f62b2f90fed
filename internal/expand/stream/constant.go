package stream

import (
	"math"
	"math/big"
	"slices"
)

// widths are the least and the greatest width at which a program must be right.
type widths struct{ least, most int64 }

// runs is a constant of any length: the places at which its bits change, from a zero below the first.
// It is nil if the value is not known.
type runs []int64

const (
	// maxRuns bounds what is computed.
	maxRuns = 256
	// amountBits is enough for any shift amount that is less than the width.
	amountBits = 41
	// never is past every width.
	never = math.MaxInt64
)

func runsOf(v *big.Int) runs {
	r := runs{}
	// A bit differs from the one below it. This is never negative, where each call of Bit would copy it.
	changes := new(big.Int).Lsh(v, 1)
	changes.Xor(changes, v)
	for at := range changes.BitLen() {
		if changes.Bit(at) != 0 {
			r = append(r, int64(at))
		}
	}
	return r
}

func (r runs) int64() (v int64, ok bool) {
	for _, at := range r {
		if at > 62 {
			return 0, false
		}
		v ^= -1 << at
	}
	return v, r != nil
}

func (r runs) bit(at int64) bool {
	changes, _ := slices.BinarySearch(r, at+1)
	return changes%2 == 1
}

// lowestFrom is the place of the first set bit from at on.
func (r runs) lowestFrom(at int64) int64 {
	changes, _ := slices.BinarySearch(r, at+1)
	switch {
	case changes%2 == 1:
		return at
	case changes < len(r):
		return r[changes]
	}
	return never
}

// hasBitFrom reports whether r has a bit set from at on, and whether that is so at every width.
func (w widths) hasBitFrom(r runs, at int64) (has, ok bool) {
	lowest := r.lowestFrom(at)
	return lowest < w.least, r != nil && (lowest < w.least || lowest >= w.most)
}

// amount reads r as a shift amount, if that is the same at every width. It is at most the greatest.
func (w widths) amount(r runs) (int64, bool) {
	isHuge, ok := w.hasBitFrom(r, amountBits)
	if !ok || isHuge {
		return w.most, ok
	}
	low, _ := slices.BinarySearch(r, amountBits)
	v, _ := r[:low].int64()
	return min(v&(1<<amountBits-1), w.most), true
}

// compute does an operation on constants.
func (w widths) compute(o operation, a, b runs) runs {
	if a == nil || b == nil {
		return nil
	}
	r := runs{}
	switch o.Op {
	case And, Or, Xor, Add:
		r = combineRuns(o.Op, a, b)
	case shiftBy:
		if amount, ok := w.amount(b); ok {
			return w.compute(operation{Op: Shift, Aux: amount}, a, b)
		}
		return nil
	case Shift:
		for _, at := range a {
			if at+o.Aux < w.most {
				r = append(r, at+o.Aux)
			}
		}
	default:
		return nil
	}
	if len(r) > maxRuns {
		return nil
	}
	return r
}

// combineRuns looks at each place where an operand changes, and at the next, where a carry may.
func combineRuns(op Op, a, b runs) runs {
	places := slices.Concat(a, b)
	for _, at := range places {
		places = append(places, at+1)
	}
	slices.Sort(places)
	r, carry := runs{}, false
	for _, at := range slices.Compact(places) {
		x, y := a.bit(at), b.bit(at)
		bit := x != y
		switch op {
		case And:
			bit = x && y
		case Or:
			bit = x || y
		case Add:
			bit, carry = bit != carry, x && y || bit && carry
		}
		if bit != (len(r)%2 == 1) {
			r = append(r, at)
		}
	}
	return r
}
