package llvm

import (
	"strings"

	"pablo/graph"
)

// The graph has no type for half, bfloat or fp128, so their bits are an I16 or an I128, and all that works on floats
// goes through this file. An fp128 is computed by libgcc. The two small ones are computed as floats and rounded again,
// which gives the same as rounding once, since a float has more than twice their digits.

// computes describes a routine whose result depends on its arguments alone.
const computes = graph.NoReads | graph.NoWrites | graph.WillReturn

// isSoft reports whether t, the type of a float or of a vector of them, is one of these.
func isSoft(t graph.Type) bool { return t.Elem().IsInt() }

func isSmall(t graph.Type) bool { return t.Elem() == graph.I16 }

func withLanes(elem, model graph.Type) graph.Type { return graph.Vector(elem, model.Lanes()) }

// passedAs is the type in which a float of type t has the register that the ABI gives it.
func passedAs(t graph.Type) graph.Type {
	switch t {
	case graph.I128:
		return graph.Vector(graph.I64, 2)
	case graph.I16:
		return graph.F32
	}
	return t
}

// floatModes and integerModes are how libgcc's names spell a type.
var (
	floatModes = map[graph.Type]string{
		graph.I16: "hf", graph.F32: "sf", graph.F64: "df", graph.F80: "xf", graph.I128: "tf",
	}
	integerModes = map[graph.Type]string{graph.I32: "si", graph.I64: "di", graph.I128: "ti"}
)

func conversionName(op graph.Op, to, from graph.Type) string {
	switch {
	case op == graph.SIntToFloat:
		return "__float" + integerModes[from] + floatModes[to]
	case op == graph.UIntToFloat:
		return "__floatun" + integerModes[from] + floatModes[to]
	case op == graph.FloatToSInt:
		return "__fix" + floatModes[from] + integerModes[to]
	case op == graph.FloatToUInt:
		return "__fixuns" + floatModes[from] + integerModes[to]
	case to.Bits() > from.Bits():
		return "__extend" + floatModes[from] + floatModes[to] + "2"
	}
	return "__trunc" + floatModes[from] + floatModes[to] + "2"
}

func integerConversions(float, integer graph.Type) []string {
	return []string{
		conversionName(graph.SIntToFloat, float, integer), conversionName(graph.UIntToFloat, float, integer),
		conversionName(graph.FloatToSInt, integer, float), conversionName(graph.FloatToUInt, integer, float),
	}
}

var quadArithmetic = map[graph.Op]string{
	graph.FAdd: "__addtf3", graph.FSub: "__subtf3", graph.FMul: "__multf3", graph.FDiv: "__divtf3",
}

// declareSoftFloats gives symbols to the routines that the file may need. It searches the plain text,
// so a match in a name or a string at worst wastes some.
func (t *topLevel) declareSoftFloats() {
	t.unit.hasQuads, t.unit.hasBrainFloats = strings.Contains(t.defining, "fp128"), mentions(t.defining, "b", "float")
	var names []string
	if strings.Contains(t.defining, "half") {
		names = strings.Fields("__extendhfsf2 __truncsfhf2 __truncdfhf2 __truncxfhf2 __trunctfhf2")
	}
	if t.unit.hasQuads {
		names = append(names, strings.Fields(`__addtf3 __subtf3 __multf3 __divtf3 fmodf128 sqrtf128
			__eqtf2 __lttf2 __letf2 __gttf2 __getf2 __unordtf2
			__extendsftf2 __extenddftf2 __extendxftf2 __trunctfsf2 __trunctfdf2 __trunctfxf2`)...)
		for _, integer := range [...]graph.Type{graph.I32, graph.I64, graph.I128} {
			names = append(names, integerConversions(graph.I128, integer)...)
		}
	}
	t.libraryNames = append(t.libraryNames, names...)
}

// noteSmallFormat finds what the I16s among an instruction's floats are. None has both kinds.
func (b *builder) noteSmallFormat(in *instruction, args []operand) {
	note := func(id typeID) {
		if id = b.p.scalar(id); id == typeHalf || id == typeBFloat {
			b.inBrainFloats = id == typeBFloat
		}
	}
	note(in.typ)
	for _, arg := range args {
		note(arg.typ)
	}
}

// callQuad calls a routine for which each I128 is an fp128.
func (b *builder) callQuad(name string, attrs graph.Attrs, result graph.Type, args ...graph.Node) graph.Node {
	passed := make([]graph.Node, len(args))
	for i, x := range args {
		if passed[i] = x; b.Type(x) == graph.I128 {
			passed[i] = b.bitcast(passedAs(graph.I128), x)
		}
	}
	if result == graph.I128 {
		return b.bitcast(result, b.callLibrary(name, attrs, passedAs(result), passed...))
	}
	return b.callLibrary(name, attrs, result, passed...)
}

// widened is a half or bfloat as a float, and any other float itself.
func (b *builder) widened(x graph.Node) graph.Node {
	if t := b.Type(x); isSmall(t) {
		return b.convertFloat(graph.FConvert, withLanes(graph.F32, t), x)
	}
	return x
}

// narrowed undoes that.
func (b *builder) narrowed(t graph.Type, x graph.Node) graph.Node {
	if isSmall(t) {
		return b.convertFloat(graph.FConvert, t, x)
	}
	return x
}

// arithmetic is Binary, for floats of any format too.
func (b *builder) arithmetic(op graph.Op, x, y graph.Node) graph.Node {
	switch t := b.Type(x); {
	case op < graph.FAdd || op > graph.FDiv || !isSoft(t):
		return b.Binary(op, x, y)
	case isSmall(t):
		return b.narrowed(t, b.Binary(op, b.widened(x), b.widened(y)))
	default:
		return b.eachLane(t, func(lane int) graph.Node {
			return b.callQuad(quadArithmetic[op], computes, graph.I128, b.lane(x, lane), b.lane(y, lane))
		})
	}
}

// unary is Unary, likewise.
func (b *builder) unary(op graph.Op, x graph.Node) graph.Node {
	switch t := b.Type(x); {
	case op == graph.Freeze || !isSoft(t):
		return b.Unary(op, x)
	case op == graph.FNeg:
		return b.xor(x, b.bigNumber(t, bit(t.Elem().Bits()-1)))
	case op == graph.FAbs:
		return b.and(x, b.lowBits(t, t.Elem().Bits()-1))
	case isSmall(t):
		return b.narrowed(t, b.Unary(op, b.widened(x)))
	default:
		return b.callMath("sqrt", t, x)
	}
}

func unaryIntrinsic(op graph.Op) *intrinsic {
	return single("ff", func(b *builder, c *call) graph.Node { return b.unary(op, c.args[0]) })
}

func (b *builder) compareFloats(c graph.FloatCond, x, y graph.Node) graph.Node {
	t := withLanes(graph.I1, b.Type(x))
	if b.Type(x).Elem() == graph.I128 {
		return b.eachLane(t, func(lane int) graph.Node { return b.compareQuads(c, b.lane(x, lane), b.lane(y, lane)) })
	}
	return b.Make(graph.FCmp, t, int64(c), graph.None, b.widened(x), b.widened(y))
}

// compareQuads uses that each routine's result compares with zero as x does with y, and fails that test for a NaN.
func (b *builder) compareQuads(c graph.FloatCond, x, y graph.Node) graph.Node {
	const ordered = graph.FloatEqual | graph.FloatGreater | graph.FloatLess
	ask := func(name string, test graph.Cond) graph.Node {
		return b.CompareConst(test, b.callQuad(name, computes, graph.I32, x, y), 0)
	}
	switch c {
	case 0:
		return b.Bool(false)
	case graph.FloatEqual:
		return ask("__eqtf2", graph.Eq)
	case graph.FloatGreater:
		return ask("__gttf2", graph.Sgt)
	case graph.FloatGreater | graph.FloatEqual:
		return ask("__getf2", graph.Sge)
	case graph.FloatLess:
		return ask("__lttf2", graph.Slt)
	case graph.FloatLess | graph.FloatEqual:
		return ask("__letf2", graph.Sle)
	case graph.FloatLess | graph.FloatGreater:
		return b.and(ask("__unordtf2", graph.Eq), ask("__eqtf2", graph.Ne))
	case ordered:
		return ask("__unordtf2", graph.Eq)
	}
	return b.Not(b.compareQuads(ordered&^c, x, y))
}

// convertFloat is Convert, to or from a float of any format.
func (b *builder) convertFloat(op graph.Op, t graph.Type, x graph.Node) graph.Node {
	from := b.Type(x)
	fromFloat, toFloat := op != graph.SIntToFloat && op != graph.UIntToFloat, op <= graph.UIntToFloat
	switch {
	case fromFloat && isSmall(from):
		if x = b.smallToFloat(x); t == b.Type(x) {
			return x
		}
		return b.convertFloat(op, t, x)
	case toFloat && isSmall(t) && !fromFloat:
		// An integer that a float would round is too large for a half in any case.
		by := graph.F32
		if b.inBrainFloats && from.Elem().Bits() > 24 {
			by = graph.F80
		}
		return b.convertFloat(graph.FConvert, t, b.Convert(op, withLanes(by, t), x))
	case toFloat && isSmall(t) && b.inBrainFloats:
		return b.roundToBrainFloat(b.roundToOdd(x))
	case toFloat && isSmall(t) && from.Elem() == graph.F32 && b.hasHalfInstructions():
		return b.floatsToHalves(x)
	case fromFloat && isSoft(from), toFloat && isSoft(t):
		return b.eachLane(t, func(lane int) graph.Node { return b.convertByCall(op, t.Elem(), b.lane(x, lane)) })
	}
	return b.Convert(op, t, x)
}

func (b *builder) convertByCall(op graph.Op, t graph.Type, x graph.Node) graph.Node {
	roomy := func(integer graph.Type) graph.Type {
		if integer.Bits() > 128 {
			b.p.refuseAt(b.pos, "this conversion is not supported for an integer of more than 128 bits")
		}
		return graph.Int(max(powerOfTwoAbove(integer.Bits()), 32))
	}
	to, result := t, passedAs(t)
	switch op {
	case graph.SIntToFloat:
		x = b.Resize(graph.Sext, roomy(b.Type(x)), x)
	case graph.UIntToFloat:
		x = b.Resize(graph.Zext, roomy(b.Type(x)), x)
	case graph.FloatToSInt, graph.FloatToUInt:
		to, result = roomy(t), roomy(t)
	}
	name := conversionName(op, to, b.Type(x))
	if op != graph.SIntToFloat && op != graph.UIntToFloat {
		x = b.reinterpret(passedAs(b.Type(x)), x)
	}
	return b.reinterpret(t, b.callLibrary(name, computes, result, x))
}

func (b *builder) smallToFloat(x graph.Node) graph.Node {
	t := withLanes(graph.F32, b.Type(x))
	switch {
	case b.inBrainFloats:
		return b.bitcast(t, b.withNumber(graph.Shl, b.Convert(graph.Zext, intsLike(t), x), 16))
	case b.hasHalfInstructions():
		return b.halvesToFloats(x)
	}
	return b.eachLane(t, func(lane int) graph.Node {
		return b.convertByCall(graph.FConvert, graph.F32, b.lane(x, lane))
	})
}

// roundToOdd narrows to a float whose last bit says if any was lost, so that it can be rounded again.
func (b *builder) roundToOdd(x graph.Node) graph.Node {
	if b.Type(x).Elem() == graph.F32 {
		return x
	}
	t := withLanes(graph.F32, b.Type(x))
	nearest := b.convertFloat(graph.FConvert, t, x)
	got, wanted := b.unary(graph.FAbs, b.convertFloat(graph.FConvert, b.Type(x), nearest)), b.unary(graph.FAbs, x)
	oneIf := func(c graph.FloatCond) graph.Node {
		return b.Convert(graph.Zext, intsLike(t), b.compareFloats(c, got, wanted))
	}
	truncated := b.minus(b.asInts(nearest), oneIf(graph.FloatGreater))
	return b.bitcast(t, b.or(truncated, oneIf(graph.FloatGreater|graph.FloatLess)))
}

// roundToBrainFloat keeps a float's upper half, rounded to even. It calls nothing, as only newer libgccs could do it.
func (b *builder) roundToBrainFloat(x graph.Node) graph.Node {
	const belowHalf, quiet = 0x7fff, 1 << 22
	bits := b.asInts(x)
	isOdd := b.withNumber(graph.And, b.withNumber(graph.LShr, bits, 16), 1)
	rounded := b.plus(b.withNumber(graph.Add, bits, belowHalf), isOdd)
	rounded = b.Select(b.isNaN(x), b.withNumber(graph.Or, bits, quiet), rounded)
	return b.Convert(graph.Trunc, withLanes(graph.I16, b.Type(x)), b.withNumber(graph.LShr, rounded, 16))
}
