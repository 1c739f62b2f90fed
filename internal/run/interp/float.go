package interp

import (
	"math"
	"math/big"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/eval"
)

// The x87 format: a sign, 15 bits of exponent, and 64 of significand with no hidden bit.
const (
	extendedPrecision   = 64
	extendedMaxExponent = 1<<15 - 1
	extendedBias        = 1<<14 - 1 + extendedPrecision - 1 // for a significand read as an integer
)

// evaluateExactly computes the float operations that involve an F80 or a wide integer.
// Every NaN that it makes is x86's default one.
func evaluateExactly(o eval.Operation, x, y value) (value, bool) {
	sign := big.NewInt(-1)
	sign.Lsh(sign, uint(o.Operand.Bits()-1))
	switch o.Op {
	case graph.FNeg:
		return fromBig(sign.Xor(x.big(), sign)), true
	case graph.FAbs:
		return fromBig(sign.AndNot(x.big(), sign)), true
	case graph.SIntToFloat:
		return fromFloat(o.Result, new(big.Float).SetInt(x.big())), true
	case graph.UIntToFloat:
		return fromFloat(o.Result, new(big.Float).SetInt(x.unsigned(o.Operand))), true
	}
	a, b := toFloat(o.Operand, x), toFloat(o.Operand, y)
	switch o.Op {
	case graph.FConvert:
		return fromFloat(o.Result, a), true
	case graph.FloatToSInt, graph.FloatToUInt:
		if a == nil || a.IsInf() {
			return value{}, true
		}
		whole, _ := a.Int(nil)
		return fromBig(whole).wrap(o.Result), true
	case graph.FCmp:
		outcome := graph.FloatUnordered
		if a != nil && b != nil {
			outcome = [...]graph.FloatCond{graph.FloatLess, graph.FloatEqual, graph.FloatGreater}[1+a.Cmp(b)]
		}
		return fromBool(graph.FloatCond(o.Aux)&outcome != 0), true
	case graph.FAdd, graph.FSub, graph.FMul, graph.FDiv, graph.FSqrt:
		return fromFloat(o.Result, floatArithmetic(o.Op, a, b)), true
	}
	return value{}, false
}

// floatArithmetic keeps so many bits that rounding again is exact. Nil is NaN.
func floatArithmetic(op graph.Op, a, b *big.Float) (result *big.Float) {
	if a == nil || b == nil {
		return nil
	}
	defer func() {
		// This is how math/big reports an invalid operation, such as 0/0.
		if r := recover(); r != nil {
			if _, invalid := r.(big.ErrNaN); !invalid {
				panic(r)
			}
		}
	}()
	v := new(big.Float).SetPrec(4 * extendedPrecision)
	switch op {
	case graph.FAdd:
		return v.Add(a, b)
	case graph.FSub:
		return v.Sub(a, b)
	case graph.FMul:
		return v.Mul(a, b)
	case graph.FDiv:
		return v.Quo(a, b)
	}
	return v.Sqrt(a)
}

// toFloat gives nil for a NaN.
func toFloat(t graph.Type, v value) *big.Float {
	if t != graph.F80 {
		if f := eval.FloatValue(t, v.word); !math.IsNaN(f) {
			return big.NewFloat(f)
		}
		return nil
	}
	pattern := v.unsigned(t)
	significand := ir.UnsignedBig(pattern, extendedPrecision).Uint64()
	exponent := int(new(big.Int).Rsh(pattern, extendedPrecision).Int64() & extendedMaxExponent)
	f := new(big.Float).SetUint64(significand)
	switch {
	case exponent < extendedMaxExponent:
		f.SetMantExp(f, max(exponent, 1)-extendedBias)
	case significand<<1 == 0:
		f.SetInf(false)
	default:
		return nil
	}
	if v.big().Sign() < 0 {
		f.Neg(f)
	}
	return f
}

// fromFloat rounds to the nearest value of type t.
func fromFloat(t graph.Type, f *big.Float) value {
	switch {
	case t == graph.F80:
		return fromExtended(f)
	case f == nil:
		return value{word: eval.FloatPattern(t, math.Float64frombits(0xfff8<<48))}
	case t == graph.F32:
		rounded, _ := f.Float32()
		return value{word: eval.FloatPattern(t, float64(rounded))}
	}
	rounded, _ := f.Float64()
	return value{word: eval.FloatPattern(t, rounded)}
}

func fromExtended(f *big.Float) value {
	exponent, significand := int64(extendedMaxExponent), uint64(1<<63)
	switch {
	case f == nil:
		significand |= 1 << 62
	case f.Sign() == 0:
		exponent, significand = 0, 0
	case !f.IsInf():
		exponent, significand = roundExtended(new(big.Float).Abs(f))
	}
	if f == nil || f.Signbit() {
		exponent |= -1 << 15
	}
	pattern := big.NewInt(exponent)
	return fromBig(pattern.Lsh(pattern, extendedPrecision).Or(pattern, new(big.Int).SetUint64(significand)))
}

func roundExtended(f *big.Float) (exponent int64, significand uint64) {
	rounded := new(big.Float).SetPrec(extendedPrecision)
	smallestNormal := new(big.Float).SetMantExp(big.NewFloat(1), extendedPrecision-extendedBias)
	if f.Cmp(smallestNormal) < 0 {
		// The sum has just the bits that a subnormal number keeps.
		rounded.Add(f, smallestNormal).Sub(rounded, smallestNormal)
		significand, _ = rounded.SetMantExp(rounded, extendedBias-1).Uint64()
		return int64(significand >> 63), significand
	}
	power := rounded.Set(f).MantExp(rounded)
	if exponent = int64(power - extendedPrecision + extendedBias); exponent >= extendedMaxExponent {
		return extendedMaxExponent, 1 << 63
	}
	significand, _ = rounded.SetMantExp(rounded, extendedPrecision).Uint64()
	return exponent, significand
}
