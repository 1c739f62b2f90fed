package pablo

import (
	"math"

	"pablo/graph"
	"pablo/internal/ir"
)

// Int is a constant of an integer type that can hold x. A Ptr may be 0.
func (b *Builder) Int(t Type, x int64) Value { return b.integer(t, Int(x)) }

// Uint is [Builder.Int] for a uint64.
func (b *Builder) Uint(t Type, x uint64) Value { return b.integer(t, Int(x)) }

func (b *Builder) integer(t Type, x Scalar) Value {
	if b.checkClass(t, integers|pointers) && (!t.holds(x.bits, x.isNegative()) || t == Ptr && x.bits != 0) {
		return b.fail("%v does not fit the type %v", x, t)
	}
	return b.constant(t, x.bits)
}

// Float is a constant of the type F64 or, rounded, F32.
func (b *Builder) Float(t Type, x float64) Value {
	if b.checkClass(t, floats) && t == F32 {
		return b.constant(t, uint64(math.Float32bits(float32(x))))
	}
	return b.constant(t, math.Float64bits(x))
}

// Bool is a constant of the type I1.
func (b *Builder) Bool(x bool) Value { return b.constant(I1, Bool(x).bits) }

func (b *Builder) constant(t Type, bits uint64) Value {
	return b.add(instruction{emit: emitConstant, role: constant, typ: t, aux: int64(bits)})
}

func emitConstant(t *translator, in *instruction) graph.Node {
	return t.Const(in.typ.inGraph(), in.aux)
}

// Add is x + y.
func (b *Builder) Add(x, y Value) Value {
	return b.binary(numbers, x.typ.pick(graph.Add, graph.Add, graph.FAdd), x, y)
}

// Sub is x - y.
func (b *Builder) Sub(x, y Value) Value {
	return b.binary(numbers, x.typ.pick(graph.Sub, graph.Sub, graph.FSub), x, y)
}

// Mul is x * y.
func (b *Builder) Mul(x, y Value) Value {
	return b.binary(numbers, x.typ.pick(graph.Mul, graph.Mul, graph.FMul), x, y)
}

// Div is x / y. An integer quotient is rounded towards zero, and a divisor of 0 is a [Fault].
func (b *Builder) Div(x, y Value) Value {
	if x.typ.is(floats) {
		return b.binary(floats, graph.FDiv, x, y)
	}
	return b.pair(integers, instruction{emit: emitDivision, typ: x.typ, op: x.typ.pick(graph.SDiv, graph.UDiv, 0)}, x, y)
}

// Rem is x % y, of integers. A divisor of 0 is a [Fault].
func (b *Builder) Rem(x, y Value) Value {
	return b.pair(integers, instruction{emit: emitDivision, typ: x.typ, op: x.typ.pick(graph.SRem, graph.URem, 0)}, x, y)
}

// emitDivision spells out the two cases that the graph leaves undefined.
func emitDivision(t *translator, in *instruction) graph.Node {
	typ, x, y := in.typ.inGraph(), t.operand(in, 0), t.operand(in, 1)
	divide := func(x, y graph.Node) graph.Node { return t.Make(in.op, typ, 0, t.Control, x, y) }
	if divisor, isConstant := t.Int(y); isConstant && divisor != 0 && divisor != -1 {
		return divide(x, y)
	}

	cold := t.Cursor
	cold.Control, t.Control = t.Graph.Branch(t.Control, t.CompareConst(graph.Eq, y, 0), graph.Unlikely)
	ir.HaltDividing(&cold)
	if !in.typ.is(signeds) {
		return divide(x, y)
	}

	// The least integer over -1 would overflow, so this divides its negation by 1.
	negates := t.CompareConst(graph.Eq, y, -1)
	if in.op == graph.SDiv {
		x = t.Select(negates, ir.Neg(t.Graph, x), x)
	}
	return divide(x, t.Select(negates, t.Const(typ, 1), y))
}

// Min is the lesser of two integers.
func (b *Builder) Min(x, y Value) Value {
	return b.binary(integers, x.typ.pick(graph.SMin, graph.UMin, 0), x, y)
}

// Max is the greater of two integers.
func (b *Builder) Max(x, y Value) Value {
	return b.binary(integers, x.typ.pick(graph.SMax, graph.UMax, 0), x, y)
}

// And is x & y, of integers or of I1s.
func (b *Builder) And(x, y Value) Value { return b.binary(integers|truths, graph.And, x, y) }

// Or is x | y, of integers or of I1s.
func (b *Builder) Or(x, y Value) Value { return b.binary(integers|truths, graph.Or, x, y) }

// Xor is x ^ y, of integers or of I1s.
func (b *Builder) Xor(x, y Value) Value { return b.binary(integers|truths, graph.Xor, x, y) }

// Not is ^x of an integer, and !x of an I1.
func (b *Builder) Not(x Value) Value { return b.Xor(x, b.constant(x.typ, math.MaxUint64)) }

// Neg is -x.
func (b *Builder) Neg(x Value) Value {
	if x.typ.is(floats) {
		return b.unary(floats, graph.FNeg, x)
	}
	if !b.check(x, integers) {
		return Value{}
	}
	return b.Sub(b.constant(x.typ, 0), x)
}

// Sqrt is the square root of a float.
func (b *Builder) Sqrt(x Value) Value { return b.unary(floats, graph.FSqrt, x) }

// OnesCount is the number of bits set in an integer. It has the type of x.
func (b *Builder) OnesCount(x Value) Value { return b.unary(integers, graph.Popcount, x) }

// LeadingZeros is the number of bits above the highest that is set. It has the type of x.
func (b *Builder) LeadingZeros(x Value) Value { return b.unary(integers, graph.LeadingZeros, x) }

// TrailingZeros is the number of bits below the lowest that is set. It has the type of x.
func (b *Builder) TrailingZeros(x Value) Value { return b.unary(integers, graph.TrailingZeros, x) }

// Shl is x << n. The count may have any integer type, and is read as unsigned. It has no upper
// limit: the result is that of n shifts by one.
func (b *Builder) Shl(x, n Value) Value { return b.shift(graph.Shl, x, n) }

// Shr is x >> n, with a count as for [Builder.Shl]. It keeps the sign of a signed x.
func (b *Builder) Shr(x, n Value) Value { return b.shift(x.typ.pick(graph.AShr, graph.LShr, 0), x, n) }

func (b *Builder) shift(op graph.Op, x, n Value) Value {
	if !b.check(x, integers) || !b.check(n, integers) {
		return Value{}
	}
	return b.add(instruction{emit: emitShift, typ: x.typ, op: op}, x, n)
}

func emitShift(t *translator, in *instruction) graph.Node {
	typ, x, n := in.typ.inGraph(), t.operand(in, 0), t.operand(in, 1)
	if k, isConstant := t.Uint(n); isConstant && k < uint64(typ.Bits()) {
		return t.BinaryConst(in.op, x, int64(k))
	}
	if in.op == graph.AShr {
		return t.Binary(in.op, x, t.Resize(graph.Zext, typ, t.BinaryConst(graph.UMin, n, typ.Bits()-1)))
	}
	shifted := t.Binary(in.op, x, t.BinaryConst(graph.And, t.Resize(graph.Zext, typ, n), typ.Bits()-1))
	return t.Select(t.CompareConst(graph.Ult, n, typ.Bits()), shifted, t.Const(typ, 0))
}

// pick chooses an operation by the class of its operands.
func (t Type) pick(signed, unsigned, float graph.Op) graph.Op {
	switch {
	case t.is(signeds):
		return signed
	case t.is(floats):
		return float
	}
	return unsigned
}

func (b *Builder) unary(allowed class, op graph.Op, x Value) Value {
	if !b.check(x, allowed) {
		return Value{}
	}
	return b.add(instruction{emit: emitPure, typ: x.typ, op: op}, x)
}

func (b *Builder) binary(allowed class, op graph.Op, x, y Value) Value {
	return b.pair(allowed, instruction{emit: emitPure, typ: x.typ, op: op}, x, y)
}

// pair appends an instruction that takes two values of one type.
func (b *Builder) pair(allowed class, in instruction, x, y Value) Value {
	if !b.check(x, allowed) || !b.checkType(y, x.typ) {
		return Value{}
	}
	return b.add(in, x, y)
}

// emitPure is for an instruction that is one node.
func emitPure(t *translator, in *instruction) graph.Node {
	return t.Make(in.op, in.typ.inGraph(), in.aux, graph.None, t.operands(in)...)
}
