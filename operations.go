package pablo

import (
	"math"

	"pablo/graph"
	"pablo/internal/front/record"
	"pablo/internal/ir/eval"
)

// Int is a constant of an integer type that can hold x. A Ptr may be 0.
// Like [Builder.Float], it fills each lane of a vector.
func (b *Builder) Int(t Type, x int64) Value { return b.integer(t, Int(x)) }

// Uint is [Builder.Int] for a uint64.
func (b *Builder) Uint(t Type, x uint64) Value { return b.integer(t, Int(x)) }

func (b *Builder) integer(t Type, x Scalar) Value {
	fits := t.Lane().holds(x.bits, x.isNegative()) && (t != Ptr || x.bits == 0)
	if b.checkClass(t, integers|pointers|vectors) && !fits {
		return b.fail("%v does not fit the type %v", x, t)
	}
	return b.constant(t, x.bits)
}

// Float is a constant of the type F64 or, rounded, F32.
func (b *Builder) Float(t Type, x float64) Value {
	if b.checkClass(t, floats|vectors) && t.Lane() == F32 {
		return b.constant(t, uint64(math.Float32bits(float32(x))))
	}
	return b.constant(t, math.Float64bits(x))
}

// Bool is a constant of the type I1.
func (b *Builder) Bool(x bool) Value { return b.constant(I1, Bool(x).bits) }

func (b *Builder) constant(t Type, bits uint64) Value {
	return b.add(instruction{kind: record.Constant, typ: t, aux: int64(bits)})
}

// Add is x + y.
func (b *Builder) Add(x, y Value) Value {
	return b.binary(numbers|vectors, x.typ.pick(graph.Add, graph.Add, graph.FAdd), x, y)
}

// Sub is x - y.
func (b *Builder) Sub(x, y Value) Value {
	return b.binary(numbers|vectors, x.typ.pick(graph.Sub, graph.Sub, graph.FSub), x, y)
}

// Mul is x * y.
func (b *Builder) Mul(x, y Value) Value {
	return b.binary(numbers|vectors, x.typ.pick(graph.Mul, graph.Mul, graph.FMul), x, y)
}

// Div is x / y. An integer quotient is rounded towards zero, and a divisor of 0 is a [Fault].
func (b *Builder) Div(x, y Value) Value {
	if x.typ.is(floats | vectors) {
		return b.binary(floats|vectors, graph.FDiv, x, y)
	}
	op := x.typ.pick(graph.SDiv, graph.UDiv, 0)
	return b.pair(integers|vectors, instruction{kind: record.Divide, typ: x.typ, op: op}, x, y)
}

// Rem is x % y, of integers. A divisor of 0 is a [Fault].
func (b *Builder) Rem(x, y Value) Value {
	op := x.typ.pick(graph.SRem, graph.URem, 0)
	return b.pair(integers|vectors, instruction{kind: record.Divide, typ: x.typ, op: op}, x, y)
}

// And is x & y, of integers or of I1s.
func (b *Builder) And(x, y Value) Value { return b.binary(integers|truths|vectors, graph.And, x, y) }

// Or is x | y, of integers or of I1s.
func (b *Builder) Or(x, y Value) Value { return b.binary(integers|truths|vectors, graph.Or, x, y) }

// Xor is x ^ y, of integers or of I1s.
func (b *Builder) Xor(x, y Value) Value { return b.binary(integers|truths|vectors, graph.Xor, x, y) }

// Not is ^x of an integer, and !x of an I1.
func (b *Builder) Not(x Value) Value { return b.Xor(x, b.constant(x.typ, math.MaxUint64)) }

// Neg is -x.
func (b *Builder) Neg(x Value) Value {
	if x.typ.is(floats | vectors) {
		return b.unary(floats|vectors, graph.FNeg, x)
	}
	if !b.check(x, integers|vectors) {
		return Value{}
	}
	return b.Sub(b.constant(x.typ, 0), x)
}

// Sqrt is the square root of a float.
func (b *Builder) Sqrt(x Value) Value { return b.unary(floats|vectors, graph.FSqrt, x) }

// OnesCount is the number of bits set in an integer. It has the type of x.
func (b *Builder) OnesCount(x Value) Value { return b.unary(integers|vectors, graph.Popcount, x) }

// LeadingZeros is the number of bits above the highest that is set. It has the type of x.
func (b *Builder) LeadingZeros(x Value) Value {
	return b.unary(integers|vectors, graph.LeadingZeros, x)
}

// TrailingZeros is the number of bits below the lowest that is set. It has the type of x.
func (b *Builder) TrailingZeros(x Value) Value {
	return b.unary(integers|vectors, graph.TrailingZeros, x)
}

// Shl is x << n. The count may have any integer type, and is read as unsigned. It has no upper
// limit: the result is that of n shifts by one. A vector may have a count for each lane.
func (b *Builder) Shl(x, n Value) Value { return b.shift(graph.Shl, x, n) }

// Shr is x >> n, with a count as for [Builder.Shl]. It keeps the sign of a signed x.
func (b *Builder) Shr(x, n Value) Value { return b.shift(x.typ.pick(graph.AShr, graph.LShr, 0), x, n) }

func (b *Builder) shift(op graph.Op, x, n Value) Value {
	if !b.check(x, integers|vectors) || !b.checkCount(n, x.typ) {
		return Value{}
	}
	return b.add(instruction{kind: record.Shift, typ: x.typ, op: op}, x, n)
}

// checkCount wants an integer, or one for each lane of the type t.
func (b *Builder) checkCount(n Value, t Type) bool {
	return b.check(n, integers|vectors) && (!n.typ.isVector() || b.checkType(n, t.withLane(n.typ.Lane())))
}

// pure appends one node, whose operands have been checked.
func (b *Builder) pure(op graph.Op, t Type, operands ...Value) Value {
	return b.add(instruction{kind: record.Pure, typ: t, op: op}, operands...)
}

func (b *Builder) unary(allowed class, op graph.Op, x Value) Value {
	if !b.check(x, allowed) {
		return Value{}
	}
	return b.pure(op, x.typ, x)
}

func (b *Builder) binary(allowed class, op graph.Op, x, y Value) Value {
	return b.pair(allowed, instruction{kind: record.Pure, typ: x.typ, op: op}, x, y)
}

// pair appends an instruction that takes two values of one type.
func (b *Builder) pair(allowed class, in instruction, x, y Value) Value {
	if !b.check(x, allowed) || !b.checkType(y, x.typ) {
		return Value{}
	}
	return b.add(in, x, y)
}

// Eq is x == y, an I1. Like all comparisons but Ne, it is false if either is a NaN.
func (b *Builder) Eq(x, y Value) Value { return b.compare(values, graph.Eq, graph.FloatEqual, x, y) }

// Ne is x != y.
func (b *Builder) Ne(x, y Value) Value {
	return b.compare(values, graph.Ne, eval.NegatedFloat(graph.FloatEqual), x, y)
}

// Lt is x < y, of numbers or addresses.
func (b *Builder) Lt(x, y Value) Value {
	return b.compare(ordered, graph.Slt, graph.FloatLess, x, y)
}

// Le is x <= y.
func (b *Builder) Le(x, y Value) Value {
	return b.compare(ordered, graph.Sle, graph.FloatLess|graph.FloatEqual, x, y)
}

// Gt is x > y.
func (b *Builder) Gt(x, y Value) Value {
	return b.compare(ordered, graph.Sgt, graph.FloatGreater, x, y)
}

// Ge is x >= y.
func (b *Builder) Ge(x, y Value) Value {
	return b.compare(ordered, graph.Sge, graph.FloatGreater|graph.FloatEqual, x, y)
}

func (b *Builder) compare(allowed class, signed graph.Cond, float graph.FloatCond, x, y Value) Value {
	in := instruction{kind: record.Pure, typ: x.typ.withLane(I1), op: graph.Cmp, aux: int64(signed)}
	switch {
	case x.typ.is(floats | vectors):
		in.op, in.aux = graph.FCmp, int64(float)
	case !x.typ.is(signeds | vectors):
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
	return b.pair(integers, instruction{kind: record.Pure, typ: I1, op: graph.Overflows, aux: int64(kind)}, x, y)
}

// Select is x if the I1 cond is true, and else y. A mask chooses between vectors lane by lane.
func (b *Builder) Select(cond, x, y Value) Value {
	truth := I1
	if cond.typ.isVector() {
		truth = x.typ.withLane(I1)
	}
	if !b.checkType(cond, truth) || !b.check(x, values) || !b.checkType(y, x.typ) {
		return Value{}
	}
	return b.pure(graph.Select, x.typ, cond, x, y)
}

// Convert converts a number to the type t as Go does, or an I1 to the number 0 or 1. A float
// that an integer type cannot hold gives some value of that type.
func (b *Builder) Convert(t Type, x Value) Value {
	if b.checkClass(t, numbers|vectors) && b.check(x, numbers|truths|vectors) && t.Lanes() != x.typ.Lanes() {
		b.fail("%v and %v differ in their number of lanes", t, x.typ)
	}
	if b.failed() {
		return Value{}
	}
	return b.add(instruction{kind: record.Convert, typ: t}, x)
}

// Bitcast reads the bits of a number, an address or a vector of numbers as those of a type of the same size.
func (b *Builder) Bitcast(t Type, x Value) Value {
	if b.checkClass(t, ordered) && b.check(x, ordered) && t.Size() != x.typ.Size() {
		b.fail("%v and %v differ in size", t, x.typ)
	}
	if b.failed() {
		return Value{}
	}
	return b.add(instruction{kind: record.Bitcast, typ: t}, x)
}

// Address points to the module's data or function of that name.
func (b *Builder) Address(name string) Value {
	if b.failed() || b.module.byName[name] == 0 {
		return b.fail("the module has nothing named %q yet", name)
	}
	return b.add(instruction{kind: record.Pure, typ: Ptr, op: graph.Global, aux: int64(b.module.byName[name])})
}

// Call calls the module's function of that name, and is its result.
func (b *Builder) Call(name string, args ...Value) Value {
	callee := b.callee(name)
	switch {
	case callee == nil:
		return Value{}
	case callee.several != nil:
		return b.fail("%q has %d results: use CallMulti", name, len(callee.several))
	}
	return b.callNamed(name, callee, args)
}

// callee is the signature of the module's function of that name, or nil if there is none.
func (b *Builder) callee(name string) *signature {
	if b == nil || b.module == nil || b.module.byName[name] == 0 {
		b.fail("the module has nothing named %q yet", name)
		return nil
	}
	callee := b.module.members[b.module.byName[name]-1].signature
	if callee == nil {
		b.fail("%q is data, not a function", name)
	}
	return callee
}

func (b *Builder) callNamed(name string, callee *signature, args []Value) Value {
	address := b.Address(name)
	if len(args) != len(callee.params) {
		return b.fail("%q takes %s, not %d", name, count(len(callee.params), "argument"), len(args))
	}
	for i, arg := range args {
		if b.check(arg, values) && arg.typ != callee.params[i] {
			b.fail("argument %d of %q has the type %v where %v is needed", i+1, name, arg.typ, callee.params[i])
		}
	}
	return b.call(callee, address, args)
}

// CallIndirect calls the function at an address, whose parameters and result must have the
// types given here.
func (b *Builder) CallIndirect(result Type, address Value, args ...Value) Value {
	if result != Void {
		b.checkClass(result, values)
	}
	b.checkType(address, Ptr)
	callee := &signature{result: result, params: make([]Type, len(args))}
	for i, arg := range args {
		b.check(arg, values)
		callee.params[i] = arg.typ
	}
	return b.call(callee, address, args)
}

func (b *Builder) call(callee *signature, address Value, args []Value) Value {
	if b.failed() {
		return Value{}
	}
	b.code.Callees = append(b.code.Callees, callee.inGraph())
	call := instruction{kind: record.Call, typ: callee.result, aux: int64(len(b.code.Callees) - 1)}
	return b.add(call, append([]Value{address}, args...)...)
}
