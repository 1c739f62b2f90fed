package eval

import (
	"math"
	"math/big"

	"pablo/graph"
	"pablo/internal/ir"
)

// evalLaneArithmetic computes those of package ir's ops that are lane arithmetic, on words.
func (o Operation) evalLaneArithmetic(x, y, z int64) int64 {
	if o.Result.IsInt() {
		return graph.WrapBig(o.laneArithmeticBig(big.NewInt(x), big.NewInt(y)), o.Result.Bits()).Int64()
	}
	a, b, c := FloatValue(o.Result, x), FloatValue(o.Result, y), FloatValue(o.Result, z)
	if o.Op == ir.RoundFloat {
		return FloatPattern(o.Result, whole(ir.Rounding(o.Aux), a))
	}
	v := math.FMA(a, b, c)
	switch {
	case math.IsNaN(v) && !math.IsNaN(a) && !math.IsNaN(b) && !math.IsNaN(c):
		v = defaultNaN
	case o.Result == graph.F32:
		v = sumRoundedToOdd(float64(a*b), c)
	}
	return FloatPattern(o.Result, v)
}

// defaultNaN is the one that x86 makes. Hosts differ in that.
var defaultNaN = math.Float64frombits(0xfff8 << 48)

// sumRoundedToOdd keeps in its last bit whether any was lost, so that it can be rounded again.
func sumRoundedToOdd(a, b float64) float64 {
	sum := a + b
	fromB := sum - a
	lost := (a - (sum - fromB)) + (b - fromB)
	if lost == 0 || math.IsNaN(lost) || math.Float64bits(sum)&1 != 0 {
		return sum
	}
	return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
}

func whole(mode ir.Rounding, v float64) float64 {
	switch mode {
	case ir.Floor:
		return math.Floor(v)
	case ir.Ceiling:
		return math.Ceil(v)
	case ir.TowardZero:
		return math.Trunc(v)
	}
	return math.RoundToEven(v)
}

func (o Operation) laneArithmeticBig(x, y *big.Int) *big.Int {
	width, v, one := o.Result.Bits(), new(big.Int), big.NewInt(1)
	if o.Op == ir.Abs {
		return v.Abs(x)
	}
	least, end := new(big.Int), new(big.Int).Lsh(one, uint(width))
	if o.Op == ir.SAddSat || o.Op == ir.SSubSat {
		least.Neg(end.Rsh(end, 1))
	} else {
		x, y = ir.UnsignedBig(x, width), ir.UnsignedBig(y, width)
	}
	switch o.Op {
	case ir.Average:
		return v.Rsh(v.Add(x, y).Add(v, one), 1)
	case ir.SAddSat, ir.UAddSat:
		v.Add(x, y)
	default:
		v.Sub(x, y)
	}
	switch {
	case v.Cmp(least) < 0:
		return least
	case v.Cmp(end) >= 0:
		return end.Sub(end, one)
	}
	return v
}
