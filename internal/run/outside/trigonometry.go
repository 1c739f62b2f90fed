package outside

import (
	"math"
	"math/big"
	"sync"
)

const (
	halfPiHigh = 0x1.921fb54442d18p0
	halfPiNext = 0x1.1a62633145c07p-54
	piBits     = 1280 // enough to reduce the greatest double
)

var (
	halfPi     = pair{halfPiHigh, halfPiNext}
	halfPiRest = pair{halfPiNext, math.Pi/2 - halfPiHigh - halfPiNext}
)

// longHalfPi is π/2 times 2^piBits, from the series of n!/(2n+1)!!.
var longHalfPi = sync.OnceValue(func() *big.Int {
	sum, term := new(big.Int), new(big.Int).Lsh(big.NewInt(1), piBits)
	for n := int64(1); term.Sign() > 0; n++ {
		sum.Add(sum, term)
		term.Quo(term.Mul(term, big.NewInt(n)), big.NewInt(2*n+1))
	}
	return sum
})

// reduce takes from x, which is finite and not negative, the nearest number of quarter turns.
func reduce(x float64) (rest pair, quarters uint64) {
	if x < 1<<40 {
		k := math.RoundToEven(x * (2 / math.Pi))
		return pair{high: math.FMA(-k, halfPiHigh, x)}.plus(halfPiRest.times(pair{high: -k})), uint64(k)
	}
	scaled, _ := new(big.Float).SetMantExp(big.NewFloat(x), piBits).Int(nil)
	eighth := new(big.Int).Rsh(longHalfPi(), 1)
	k, remainder := scaled.QuoRem(scaled.Add(scaled, eighth), longHalfPi(), new(big.Int))
	exact := new(big.Float).SetInt(remainder.Sub(remainder, eighth))
	rest.high, _ = exact.SetMantExp(exact, -piBits).Float64()
	rest.low, _ = exact.Sub(exact, big.NewFloat(rest.high)).Float64()
	return rest, uint64(2*k.Bit(1) + k.Bit(0))
}

// turnedSine is the sine of some quarter turns and a rest of at most an eighth.
func turnedSine(r pair, quarters uint64) pair {
	square := r.times(r)
	var sum pair
	if quarters&1 == 0 {
		tail := polynomial(square.high, 1./355687428096000, -1./1307674368000, 1./6227020800, -1./39916800, 1./362880,
			-1./5040, 1./120, -1./6)
		sum = square.times(pair{high: tail}).times(r).plus(r)
	} else {
		tail := polynomial(square.high, -1./6402373705728000, 1./20922789888000, -1./87178291200, 1./479001600,
			-1./3628800, 1./40320, -1./720, 1./24)
		sum = square.times(exactSum(-0.5, float64(tail*square.high))).plus(one)
	}
	if quarters&2 != 0 {
		return sum.negated()
	}
	return sum
}

// odd gives a function of |x| the sign that it has at x.
func odd(x, y float64) float64 {
	if math.Signbit(x) {
		return -y
	}
	return y
}

func sin(x float64) float64 {
	if !isOrdinary(math.Abs(x)) {
		return math.Sin(x)
	}
	return odd(x, turnedSine(reduce(math.Abs(x))).high)
}

func cos(x float64) float64 {
	if !isOrdinary(math.Abs(x)) {
		return math.Cos(x)
	}
	r, quarters := reduce(math.Abs(x))
	return turnedSine(r, quarters+1).high
}

func tan(x float64) float64 {
	if !isOrdinary(math.Abs(x)) {
		return math.Tan(x)
	}
	r, quarters := reduce(math.Abs(x))
	return odd(x, turnedSine(r, quarters).over(turnedSine(r, quarters+1)).rounded())
}

// angle is that of a point in the first quadrant.
func angle(y, x pair) pair {
	if y.high > x.high {
		return halfPi.plus(angle(x, y).negated())
	}
	t, base := y.over(x), pair{}
	if t.high > math.Sqrt2-1 {
		t, base = t.plus(one.negated()).over(t.plus(one)), halfPi.scaled(-1)
	}
	square := t.times(t)
	tail := polynomial(square.high, -1./43, 1./41, -1./39, 1./37, -1./35, 1./33, -1./31, 1./29, -1./27, 1./25, -1./23,
		1./21, -1./19, 1./17, -1./15, 1./13, -1./11, 1./9, -1./7, 1./5, -1./3)
	return square.times(pair{high: tail}).times(t).plus(t).plus(base)
}

// upperAngle is that of a point above the axis.
func upperAngle(y, x pair) float64 {
	if x.high < 0 {
		return halfPi.scaled(1).plus(angle(y, x.negated()).negated()).high
	}
	return angle(y, x).high
}

func atan2(y, x float64) float64 {
	if !isOrdinary(math.Abs(x)) || !isOrdinary(math.Abs(y)) {
		return math.Atan2(y, x)
	}
	rise, run := pair{high: math.Abs(y)}, pair{high: x}
	if max(rise.high, math.Abs(x)) < 0x1p-500 { // so that what a quotient loses is no subnormal number
		rise, run = rise.scaled(500), run.scaled(500)
	}
	return odd(y, upperAngle(rise, run))
}

func atan(x float64) float64 { return atan2(x, 1) }

// otherLeg is the root of 1 - x², for |x| < 1.
func otherLeg(x float64) pair {
	square := exactSum(1, x).times(exactSum(1, -x))
	root := math.Sqrt(square.high)
	return pair{root, (math.FMA(-root, root, square.high) + square.low) / (2 * root)}
}

func asin(x float64) float64 {
	if !(math.Abs(x) < 1) {
		return math.Asin(x)
	}
	return odd(x, upperAngle(pair{high: math.Abs(x)}, otherLeg(x)))
}

func acos(x float64) float64 {
	if !(math.Abs(x) < 1) {
		return math.Acos(x)
	}
	return upperAngle(otherLeg(x), pair{high: x})
}
