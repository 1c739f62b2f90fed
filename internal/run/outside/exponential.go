package outside

import "math"

// logarithm takes a finite, positive x. Of its fraction f, it sums the series of 2 atanh((f-1)/(f+1)).
func logarithm(x float64) pair {
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, exponent = 2*fraction, exponent-1
	}
	s := pair{high: fraction - 1}.over(exactSum(fraction, 1))
	square := s.times(s)
	tail := polynomial(square.high, 2./27, 2./25, 2./23, 2./21, 2./19, 2./17, 2./15, 2./13, 2./11, 2./9, 2./7, 2./5)
	twoThirds := pair{0x1.5555555555555p-1, 2./3 - 0x1.5555555555555p-1}
	series := twoThirds.plus(square.times(pair{high: tail})).times(square).plus(pair{high: 2}).times(s)
	return ln2.times(pair{high: float64(exponent)}).plus(series)
}

// growth gives e^x as a number near one, times a power of two.
func growth(x pair) (near pair, twos int) {
	k := math.RoundToEven(x.high * math.Log2E)
	r := x.plus(ln2.times(pair{high: -k}))
	tail := polynomial(r.high, 1./87178291200, 1./6227020800, 1./479001600, 1./39916800, 1./3628800, 1./362880,
		1./40320, 1./5040, 1./720, 1./120, 1./24, 1./6)
	return r.times(r).times(exactSum(0.5, float64(tail*r.high))).plus(r).plus(one), int(k)
}

// exponential is e^x times a power of two.
func exponential(x pair, scale int) float64 {
	const beyondRange = 800
	if !(math.Abs(x.high) < beyondRange) {
		return math.Exp(x.high)
	}
	near, twos := growth(x)
	return math.Ldexp(near.high, twos+scale)
}

func exp2(x float64) float64 { return exponential(ln2.times(pair{high: x}), 0) }

func exp(x float64) float64 { return exponential(pair{high: x}, 0) }

func exp10(x float64) float64 { return exponential(ln10.times(pair{high: x}), 0) }

func logTo(base pair, x float64) float64 {
	if !isOrdinary(x) {
		return math.Log(x)
	}
	return logarithm(x).over(base).rounded()
}

func log(x float64) float64 { return logTo(one, x) }

func log2(x float64) float64 { return logTo(ln2, x) }

func log10(x float64) float64 { return logTo(ln10, x) }

func pow(x, y float64) float64 {
	if !isOrdinary(math.Abs(x)) || !isOrdinary(math.Abs(y)) || x < 0 && y != math.Trunc(y) {
		return math.Pow(x, y)
	}
	power := exponential(logarithm(math.Abs(x)).times(pair{high: y}), 0)
	if isOdd := math.Trunc(y/2) != y/2; x < 0 && isOdd {
		return -power
	}
	return power
}

// Below tiny, sinh and tanh are x. Above oneSided, e^-|x| counts for nothing.
const tiny, oneSided = 0x1p-27, 21

// hyperbolic gives twice the sinh and the cosh of x.
func hyperbolic(x float64) (difference, sum pair) {
	near, twos := growth(pair{high: x})
	rising := near.scaled(twos)
	falling := one.over(rising)
	return rising.plus(falling.negated()), rising.plus(falling)
}

func sinh(x float64) float64 {
	switch {
	case !(math.Abs(x) > tiny):
		return x
	case math.Abs(x) > oneSided:
		return odd(x, cosh(x))
	}
	difference, _ := hyperbolic(x)
	return difference.high / 2
}

func cosh(x float64) float64 {
	if !(math.Abs(x) <= oneSided) {
		return exponential(pair{high: math.Abs(x)}, -1) // e^|x| may overflow before its half does
	}
	_, sum := hyperbolic(x)
	return sum.high / 2
}

func tanh(x float64) float64 {
	switch {
	case !(math.Abs(x) > tiny):
		return x
	case math.Abs(x) > oneSided:
		return odd(x, 1)
	}
	difference, sum := hyperbolic(x)
	return difference.over(sum).rounded()
}
