package outside

import "math"

// These stand where package math differs from C.

func logGamma(x float64) float64 {
	switch {
	case math.IsInf(x, 0):
		return math.Inf(1)
	case math.Abs(x) < 0x1p-70:
		return -log(math.Abs(x))
	}
	y, _ := math.Lgamma(x)
	return y
}

func positiveDifference(x, y float64) float64 {
	if x <= y {
		return 0
	}
	return x - y
}

func ignoringNaN(pick func(x, y float64) float64) func(x, y float64) float64 {
	return func(x, y float64) float64 {
		switch {
		case math.IsNaN(x):
			return y
		case math.IsNaN(y):
			return x
		}
		return pick(x, y)
	}
}

// toLong gives what x86 does for a number that does not fit.
func toLong(x float64) uint64 {
	if math.Abs(x) < 0x1p63 {
		return uint64(int64(x))
	}
	return 1 << 63
}

func splitAtPoint(x float64) (whole, fraction float64) {
	if math.IsInf(x, 0) {
		return x, math.Copysign(0, x)
	}
	return math.Modf(x)
}

// fuseToOdd is x*y + z for floats, rounded so that to round it again to a float is exact.
func fuseToOdd(x, y, z float64) float64 {
	sum := exactSum(x*y, z) // a double holds the product
	if lost := math.Abs(sum.low) > 0; lost && math.Float64bits(sum.high)&1 == 0 {
		return math.Nextafter(sum.high, math.Copysign(math.Inf(1), sum.low))
	}
	return sum.high
}
