package pablo

import (
	"pablo/graph"
	"pablo/internal/ir/eval"
)

// Eq is x == y, an I1. Like all comparisons but Ne, it is false if either is a NaN.
func (b *Builder) Eq(x, y Value) Value { return b.compare(scalars, graph.Eq, graph.FloatEqual, x, y) }

// Ne is x != y.
func (b *Builder) Ne(x, y Value) Value {
	return b.compare(scalars, graph.Ne, eval.NegatedFloat(graph.FloatEqual), x, y)
}

// Lt is x < y, of numbers or addresses.
func (b *Builder) Lt(x, y Value) Value {
	return b.compare(numbers|pointers, graph.Slt, graph.FloatLess, x, y)
}

// Le is x <= y.
func (b *Builder) Le(x, y Value) Value {
	return b.compare(numbers|pointers, graph.Sle, graph.FloatLess|graph.FloatEqual, x, y)
}

// Gt is x > y.
func (b *Builder) Gt(x, y Value) Value {
	return b.compare(numbers|pointers, graph.Sgt, graph.FloatGreater, x, y)
}

// Ge is x >= y.
func (b *Builder) Ge(x, y Value) Value {
	return b.compare(numbers|pointers, graph.Sge, graph.FloatGreater|graph.FloatEqual, x, y)
}

func (b *Builder) compare(allowed class, signed graph.Cond, float graph.FloatCond, x, y Value) Value {
	in := instruction{emit: emitPure, typ: I1, op: graph.Cmp, aux: int64(signed)}
	switch {
	case x.typ.is(floats):
		in.op, in.aux = graph.FCmp, int64(float)
	case !x.typ.is(signeds):
		in.aux = int64(signed.Unsigned())
	}
	return b.pair(allowed, in, x, y)
}

// AddOverflows is an I1 that says whether the sum of two integers wraps around.
func (b *Builder) AddOverflows(x, y Value) Value {
	if x.typ.is(unsigneds) {
		return b.Lt(b.Add(x, y), x)
	}
	return b.overflows(graph.SignedAdd, x, y)
}

// SubOverflows is an I1 that says whether the difference of two integers wraps around.
func (b *Builder) SubOverflows(x, y Value) Value {
	if x.typ.is(unsigneds) {
		return b.Lt(x, y)
	}
	return b.overflows(graph.SignedSub, x, y)
}

// MulOverflows is an I1 that says whether the product of two integers wraps around.
func (b *Builder) MulOverflows(x, y Value) Value {
	if x.typ.is(unsigneds) {
		return b.overflows(graph.UnsignedMul, x, y)
	}
	return b.overflows(graph.SignedMul, x, y)
}

func (b *Builder) overflows(kind graph.Overflow, x, y Value) Value {
	return b.pair(integers, instruction{emit: emitPure, typ: I1, op: graph.Overflows, aux: int64(kind)}, x, y)
}

// Select is x if the I1 cond is true, and else y.
func (b *Builder) Select(cond, x, y Value) Value {
	if !b.checkType(cond, I1) || !b.check(x, scalars) || !b.checkType(y, x.typ) {
		return Value{}
	}
	return b.add(instruction{emit: emitPure, typ: x.typ, op: graph.Select}, cond, x, y)
}

// Convert converts a number to the type t as Go does, or an I1 to the number 0 or 1. A float
// that an integer type cannot hold gives some value of that type.
func (b *Builder) Convert(t Type, x Value) Value {
	if !b.checkClass(t, numbers) || !b.check(x, numbers|truths) {
		return Value{}
	}
	return b.add(instruction{emit: emitConvert, typ: t}, x)
}

func emitConvert(t *translator, in *instruction) graph.Node {
	from, to, x := t.operandType(in, 0), in.typ, t.operand(in, 0)
	switch {
	case from == to:
		return x
	case to.is(floats):
		return t.Convert(from.pick(graph.SIntToFloat, graph.UIntToFloat, graph.FConvert), to.inGraph(), x)
	case from.is(floats):
		return t.Unary(graph.Freeze, t.Convert(to.pick(graph.FloatToSInt, graph.FloatToUInt, 0), to.inGraph(), x))
	}
	return t.Resize(from.extension(), to.inGraph(), x)
}

// Bitcast reads the bits of a number or an address as those of a type of the same size.
func (b *Builder) Bitcast(t Type, x Value) Value {
	if b.checkClass(t, numbers|pointers) && b.check(x, numbers|pointers) && t.Size() != x.typ.Size() {
		b.fail("%v and %v differ in size", t, x.typ)
	}
	if b.failed() {
		return Value{}
	}
	return b.add(instruction{emit: emitBitcast, typ: t}, x)
}

func emitBitcast(t *translator, in *instruction) graph.Node {
	x := t.operand(in, 0)
	if t.Type(x) == in.typ.inGraph() {
		return x
	}
	return t.Convert(graph.Bitcast, in.typ.inGraph(), x)
}
