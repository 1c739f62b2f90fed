package outside

import "math"

// pair is a number with twice the precision of a double: the sum of two. The elementary functions are
// computed in pairs, as those of package math lose bits, and differ from one processor to another.
type pair struct{ high, low float64 }

var (
	one  = pair{high: 1}
	ln2  = pair{0x1.62e42fefa39efp-1, math.Ln2 - 0x1.62e42fefa39efp-1}
	ln10 = pair{0x1.26bb1bbb55516p+1, math.Ln10 - 0x1.26bb1bbb55516p+1}
)

func exactSum(x, y float64) pair {
	sum := x + y
	fromY := sum - x
	return pair{sum, (x - (sum - fromY)) + (y - fromY)}
}

func (p pair) plus(q pair) pair {
	sum := exactSum(p.high, q.high)
	return exactSum(sum.high, sum.low+p.low+q.low)
}

// Here and below, conversions keep a compiler from fusing operations, so that every host agrees.
func (p pair) times(q pair) pair {
	product := float64(p.high * q.high)
	return pair{product, math.FMA(p.high, q.low, math.FMA(p.low, q.high, math.FMA(p.high, q.high, -product)))}
}

func (p pair) over(q pair) pair {
	quotient := p.high / q.high
	return pair{quotient, math.FMA(-quotient, q.low, math.FMA(-quotient, q.high, p.high)+p.low) / q.high}
}

func (p pair) rounded() float64 { return p.high + p.low }

func (p pair) negated() pair { return pair{-p.high, -p.low} }

// scaled is p times a power of two.
func (p pair) scaled(twos int) pair { return pair{math.Ldexp(p.high, twos), math.Ldexp(p.low, twos)} }

// polynomial takes the coefficient of the highest power first.
func polynomial(x float64, coefficients ...float64) (sum float64) {
	for _, c := range coefficients {
		sum = math.FMA(sum, x, c)
	}
	return sum
}

func isOrdinary(x float64) bool { return 0 < x && x <= math.MaxFloat64 }
