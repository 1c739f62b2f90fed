package pablo

import (
	"math"

	"pablo/graph"
	"pablo/internal/front/record"
	"pablo/internal/ir"
)

// Min is the lesser of two numbers. As for Go's min, a NaN wins, and -0 is below 0.
func (b *Builder) Min(x, y Value) Value {
	if !x.typ.is(floats | vectors) {
		return b.binary(integers|vectors, x.typ.pick(graph.SMin, graph.UMin, 0), x, y)
	}
	if !b.check(x, values) || !b.checkType(y, x.typ) {
		return Value{}
	}
	// The two differ only where neither operand is less. Their union is then a NaN, or the lesser zero.
	first, second := b.Select(b.Lt(y, x), y, x), b.Select(b.Lt(x, y), x, y)
	return b.Bitcast(x.typ, b.Or(b.bitsOf(first), b.bitsOf(second)))
}

// Max is the greater of two numbers. As for Go's max, a NaN wins, and 0 is above -0.
func (b *Builder) Max(x, y Value) Value {
	if !x.typ.is(floats | vectors) {
		return b.binary(integers|vectors, x.typ.pick(graph.SMax, graph.UMax, 0), x, y)
	}
	if !b.check(x, values) || !b.checkType(y, x.typ) {
		return Value{}
	}
	return b.Neg(b.Min(b.Neg(x), b.Neg(y)))
}

// Abs is the magnitude of a float or a signed integer. The least integer is its own.
func (b *Builder) Abs(x Value) Value {
	if x.typ.is(signeds | vectors) {
		return b.Max(x, b.Neg(x))
	}
	return b.unary(floats|vectors, graph.FAbs, x)
}

// Copysign is the float with the magnitude of x and the sign of y.
func (b *Builder) Copysign(x, y Value) Value {
	if !b.check(x, floats|vectors) || !b.checkType(y, x.typ) {
		return Value{}
	}
	sign := b.And(b.bitsOf(y), b.bitsOf(b.Float(x.typ, math.Copysign(0, -1))))
	return b.Bitcast(x.typ, b.Or(b.bitsOf(b.Abs(x)), sign))
}

// bitsOf reads a float, or each lane of a vector of them, as an unsigned integer.
func (b *Builder) bitsOf(x Value) Value {
	if x.typ.Lane() == F32 {
		return b.Bitcast(x.typ.withLane(U32), x)
	}
	return b.Bitcast(x.typ.withLane(U64), x)
}

// AddInAnyOrder is [Builder.Add] with leave to regroup a chain of such sums, so that a loop can add up
// floats in several lanes at once. How the result is rounded then depends on the processor and the options.
func (b *Builder) AddInAnyOrder(x, y Value) Value {
	if !x.typ.is(floats | vectors) {
		return b.Add(x, y)
	}
	return b.pair(floats|vectors, instruction{kind: record.Regroupable, typ: x.typ, op: graph.FAdd}, x, y)
}

// FMA is x*y + z, of floats, rounded once. Nothing else is fused.
func (b *Builder) FMA(x, y, z Value) Value {
	if !b.check(x, floats|vectors) || !b.checkType(y, x.typ) || !b.checkType(z, x.typ) {
		return Value{}
	}
	return b.add(instruction{kind: record.Fused, typ: x.typ, aux: b.need(mathName("fma", x.typ))}, x, y, z)
}

// Floor is the greatest whole float that is at most x.
func (b *Builder) Floor(x Value) Value { return b.round(ir.Floor, x) }

// Ceil is the least whole float that is at least x.
func (b *Builder) Ceil(x Value) Value { return b.round(ir.Ceiling, x) }

// Trunc is a float without its fraction.
func (b *Builder) Trunc(x Value) Value { return b.round(ir.TowardZero, x) }

// RoundToEven is the nearest whole float, and the even one of two.
func (b *Builder) RoundToEven(x Value) Value { return b.round(ir.NearestEven, x) }

// Round is the nearest whole float, and of two the one further from zero.
func (b *Builder) Round(x Value) Value {
	if !b.check(x, floats|vectors) {
		return Value{}
	}
	// A whole half would carry the float just below a half up to 1.
	nearlyHalf := math.Nextafter(0.5, 0)
	if x.typ.Lane() == F32 {
		nearlyHalf = float64(math.Nextafter32(0.5, 0))
	}
	return b.Trunc(b.Add(x, b.Copysign(b.Float(x.typ, nearlyHalf), x)))
}

func (b *Builder) round(mode ir.Rounding, x Value) Value {
	if !b.check(x, floats|vectors) {
		return Value{}
	}
	return b.add(instruction{kind: record.Round, typ: x.typ, aux: int64(mode)}, x)
}

// Sin is the sine of a float. Like the other elementary functions, it calls the one that C has for the
// type. In loaded code that is a call into Go, and an object file needs the C library.
func (b *Builder) Sin(x Value) Value { return b.elementary("sin", x) }

// Cos is the cosine of a float.
func (b *Builder) Cos(x Value) Value { return b.elementary("cos", x) }

// Tan is the tangent of a float.
func (b *Builder) Tan(x Value) Value { return b.elementary("tan", x) }

// Asin is the arcsine of a float.
func (b *Builder) Asin(x Value) Value { return b.elementary("asin", x) }

// Acos is the arccosine of a float.
func (b *Builder) Acos(x Value) Value { return b.elementary("acos", x) }

// Atan is the arctangent of a float.
func (b *Builder) Atan(x Value) Value { return b.elementary("atan", x) }

// Atan2 is the angle of the point (x, y).
func (b *Builder) Atan2(y, x Value) Value { return b.elementary("atan2", y, x) }

// Sinh is the hyperbolic sine of a float.
func (b *Builder) Sinh(x Value) Value { return b.elementary("sinh", x) }

// Cosh is the hyperbolic cosine of a float.
func (b *Builder) Cosh(x Value) Value { return b.elementary("cosh", x) }

// Tanh is the hyperbolic tangent of a float.
func (b *Builder) Tanh(x Value) Value { return b.elementary("tanh", x) }

// Exp is e to the power of a float.
func (b *Builder) Exp(x Value) Value { return b.elementary("exp", x) }

// Exp2 is 2 to the power of a float.
func (b *Builder) Exp2(x Value) Value { return b.elementary("exp2", x) }

// Log is the natural logarithm of a float.
func (b *Builder) Log(x Value) Value { return b.elementary("log", x) }

// Log2 is the binary logarithm of a float.
func (b *Builder) Log2(x Value) Value { return b.elementary("log2", x) }

// Log10 is the decimal logarithm of a float.
func (b *Builder) Log10(x Value) Value { return b.elementary("log10", x) }

// Pow is x to the power of y, of floats.
func (b *Builder) Pow(x, y Value) Value { return b.elementary("pow", x, y) }

// Mod is the remainder of x/y, of floats. It has the sign of x.
func (b *Builder) Mod(x, y Value) Value { return b.elementary("fmod", x, y) }

func (b *Builder) elementary(name string, args ...Value) Value {
	t := args[0].typ
	if !b.check(args[0], floats) || !b.checkType(args[len(args)-1], t) {
		return Value{}
	}
	return b.add(instruction{kind: record.Elementary, typ: t, aux: b.need(mathName(name, t))}, args...)
}

func mathName(name string, t Type) string {
	if t.Lane() == F32 {
		return name + "f"
	}
	return name
}

// RotateLeft turns the bits of an integer by k places, or to the right if k is negative.
// The count may have any integer type.
func (b *Builder) RotateLeft(x, k Value) Value {
	if !b.check(x, integers|vectors) || !b.checkCount(k, x.typ) {
		return Value{}
	}
	if k.typ.Lanes() != x.typ.Lanes() {
		k = b.Splat(b.Convert(x.typ.Lane(), k), x.typ.Lanes())
	}
	return b.pure(graph.FunnelL, x.typ, x, x, b.Convert(x.typ, k))
}

// ReverseBytes is an integer with its bytes in the opposite order.
func (b *Builder) ReverseBytes(x Value) Value {
	if b.check(x, integers|vectors) && x.typ.Lane().Size() == 1 {
		return x
	}
	return b.unary(integers|vectors, graph.ByteSwap, x)
}

// MulHigh is the upper half of the whole product of two integers.
func (b *Builder) MulHigh(x, y Value) Value {
	return b.binary(integers|vectors, x.typ.pick(graph.SMulHigh, graph.UMulHigh, 0), x, y)
}
