package llvm

import (
	"maps"
	"math/big"
	"strings"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/eval"
)

var floatExtremes = map[string]graph.FloatCond{"min": graph.FloatLess, "max": graph.FloatGreater}

func floatIntrinsics() map[string]*intrinsic {
	table := map[string]*intrinsic{
		"fabs":         unaryIntrinsic(graph.FAbs),
		"sqrt":         unaryIntrinsic(graph.FSqrt),
		"fmuladd":      orInstruction(single("ffff", (*builder).buildMulAdd), ir.FusedMulAdd, 0),
		"round":        single("ff", (*builder).buildRound).calling("round"),
		"canonicalize": single("ff", func(b *builder, c *call) graph.Node { return b.canonical(c.args[0]) }),

		"copysign":   binaryIntrinsic("fff", (*builder).copySign),
		"is.fpclass": single("Bfk", (*builder).buildClassTest),
		"fptosi.sat": single("If", (*builder).buildSignedSaturation),
		"fptoui.sat": single("If", (*builder).buildUnsignedSaturation),

		"vector.reduce.fadd": reduction("ggV", binaryOp(graph.FAdd)),
		"vector.reduce.fmul": reduction("ggV", binaryOp(graph.FMul)),

		"pow": mathIntrinsic("fff", "pow"), "atan2": mathIntrinsic("fff", "atan2"),
		"fma": orInstruction(mathIntrinsic("ffff", "fma"), ir.FusedMulAdd, 0), "ldexp": mathIntrinsic("ffW", "ldexp"),
		"powi":  binaryIntrinsic("ffn", (*builder).integerPower),
		"frexp": splitting("rf", "frexp"), "modf": splitting("2f", "modf"),
		"sincos": (&intrinsic{pattern: "2f", build: (*builder).buildSineAndCosine}).calling("sincos"),
	}
	for name, wins := range floatExtremes {
		table[name+"num"] = single("fff", extremeNumber(wins))
		table[name+"imum"] = binaryIntrinsic("fff", pickOrNaN(wins))
		table[name+"imumnum"] = binaryIntrinsic("fff", pickSignedNumber(wins))
		table["vector.reduce.f"+name] = reduction("gV", pickNumber(wins))
		table["vector.reduce.f"+name+"imum"] = reduction("gV", pickOrNaN(wins))
	}
	for name := range strings.FieldsSeq(`sin cos tan asin acos atan sinh cosh tanh exp exp2 exp10 log log2 log10`) {
		table[name] = mathIntrinsic("ff", name)
	}
	for mode, name := range strings.Fields("roundeven floor ceil trunc rint nearbyint") {
		table[name] = orInstruction(mathIntrinsic("ff", name), ir.RoundFloat, int64(mode))
	}
	for name := range strings.FieldsSeq("lround llround lrint llrint") {
		table[name] = single("If", func(b *builder, c *call) graph.Node {
			longs := b.callMath(name, graph.Vector(graph.I64, c.result.Lanes()), c.args[0])
			return b.Resize(graph.Sext, c.result, longs)
		}).calling(name)
	}
	maps.Copy(table, constrainedIntrinsics(table))
	maps.Copy(table, environmentIntrinsics())
	return table
}

func mathIntrinsic(pattern, name string) *intrinsic {
	build := func(b *builder, c *call) graph.Node { return b.callMath(name, c.result, c.args...) }
	return single(pattern, build).calling(name)
}

// orInstruction makes op in place of a call, where the function's processor has an instruction for it.
func orInstruction(library *intrinsic, op graph.Op, aux int64) *intrinsic {
	buildCall := library.build
	library.build = func(b *builder, c *call) value {
		if b.machine().ComputesFloats(op, c.result.Elem()) {
			return value(b.MakeFlagged(op, c.flags, c.result, aux, graph.None, c.args...))
		}
		return buildCall(b, c)
	}
	return library
}

func (b *builder) buildMulAdd(c *call) graph.Node {
	if isSoft(c.result) {
		return b.arithmetic(graph.FAdd, b.arithmetic(graph.FMul, c.args[0], c.args[1]), c.args[2])
	}
	product := b.MakeFlagged(graph.FMul, c.flags, c.result, 0, graph.None, c.args[0], c.args[1])
	return b.MakeFlagged(graph.FAdd, c.flags, c.result, 0, graph.None, product, c.args[2])
}

// buildRound adds just under a half, and cuts the fraction off. A whole half would round the float below it up.
func (b *builder) buildRound(c *call) graph.Node {
	t, x := c.result, c.args[0]
	if !b.machine().ComputesFloats(ir.RoundFloat, t.Elem()) {
		return b.callMath("round", t, x)
	}
	underHalf := b.number(t, eval.FloatPattern(t.Elem(), 0.5)-1)
	return b.Make(ir.RoundFloat, t, int64(ir.TowardZero), graph.None, b.Binary(graph.FAdd, x, b.copySign(underHalf, x)))
}

// extremeNumber is pickNumber with the flags of a call. Either zero may win, whatever those say.
func extremeNumber(wins graph.FloatCond) func(*builder, *call) graph.Node {
	return func(b *builder, c *call) graph.Node {
		x, y := c.args[0], c.args[1]
		if c.flags&graph.NoNaNs == 0 || isSoft(c.result) {
			return pickNumber(wins)(b, x, y)
		}
		cond := graph.Vector(graph.I1, c.result.Lanes())
		xWins := b.MakeFlagged(graph.FCmp, c.flags|graph.NoSignedZeros, cond, int64(wins), graph.None, x, y)
		return b.Select(xWins, x, y)
	}
}

// splitting describes an intrinsic whose C function gives its second result through a pointer.
func splitting(pattern, name string) *intrinsic {
	return &intrinsic{pattern: pattern, library: name, build: func(b *builder, c *call) value {
		t, x, slot := b.Type(c.args[0]), b.widened(c.args[0]), b.newLocal(c.instruction, 16, 16)
		first := b.narrowed(t, b.callQuad(mathName(name, b.Type(x)), graph.WillReturn, b.Type(x), x, slot))
		if b.p.types[c.typ].fields[1].typ == typeI32 {
			return b.pair(first, b.Load(graph.I32, slot, 0))
		}
		return b.pair(first, b.narrowed(t, b.Load(b.Type(x), slot, 0)))
	}}
}

func (b *builder) buildSineAndCosine(c *call) value {
	x, sine, cosine := b.widened(c.args[0]), b.newLocal(c.instruction, 16, 16), b.newLocal(c.instruction, 16, 16)
	b.callQuad(mathName("sincos", b.Type(x)), graph.WillReturn, graph.Void, x, sine, cosine)
	result := func(slot graph.Node) graph.Node { return b.narrowed(b.Type(c.args[0]), b.Load(b.Type(x), slot, 0)) }
	return b.pair(result(sine), result(cosine))
}

// mathName is the name that a function of math.h has for a type.
func mathName(name string, t graph.Type) string { return name + floatFormats[t.Elem()].suffix }

// floatFormat is the layout of a float: its sign, its exponent, then its fraction.
type floatFormat struct {
	exponentBits, fractionBits int64
	leadingOne                 *big.Int // x87 spells it out, as the top bit of the fraction
	suffix                     string   // of its functions in math.h
}

var floatFormats = map[graph.Type]floatFormat{
	graph.I16:  {5, 10, new(big.Int), ""},
	graph.I128: {15, 112, new(big.Int), "f128"},
	graph.F32:  {8, 23, new(big.Int), "f"},
	graph.F64:  {11, 52, new(big.Int), ""},
	graph.F80:  {15, 64, bit(63), "l"},
}

func (b *builder) formatOf(t graph.Type) floatFormat {
	if isSmall(t) && b.inBrainFloats {
		return floatFormat{8, 7, new(big.Int), ""}
	}
	return floatFormats[t.Elem()]
}

// withExponent is the least pattern of a normal number or infinity with that biased exponent.
func (f floatFormat) withExponent(exponent int64) *big.Int {
	pattern := big.NewInt(min(exponent, 1<<f.exponentBits-1))
	return pattern.Lsh(pattern, uint(f.fractionBits)).Or(pattern, f.leadingOne)
}

// powerOfTwo is 2^n in every lane, or infinity if that is too large.
func (b *builder) powerOfTwo(t graph.Type, n int64) graph.Node {
	f := b.formatOf(t)
	return b.bigNumber(t, f.withExponent(1<<(f.exponentBits-1)-1+n))
}

func (b *builder) canonical(x graph.Node) graph.Node {
	if t := b.Type(x); isSoft(t) {
		return b.arithmetic(graph.FMul, x, b.powerOfTwo(t, 0))
	}
	return b.Make(graph.FMul, b.Type(x), eval.Canonicalizing, graph.None, x, b.powerOfTwo(b.Type(x), 0))
}

func (b *builder) isNaN(x graph.Node) graph.Node { return b.compareFloats(graph.FloatUnordered, x, x) }

func (b *builder) copySign(x, y graph.Node) graph.Node {
	magnitude, sign := b.asInts(x), b.asInts(y)
	t := b.Type(sign)
	magnitude = b.and(magnitude, b.lowBits(t, t.Elem().Bits()-1))
	sign = b.and(sign, b.bigNumber(t, bit(t.Elem().Bits()-1)))
	return b.bitcast(b.Type(x), b.or(magnitude, sign))
}

// integerPower squares and multiplies in the order of libgcc and LLVM, so it rounds as they do.
func (b *builder) integerPower(x, n graph.Node) graph.Node {
	const mostUnrolled = 1 << 10
	if t := b.Type(x); isSmall(t) {
		return b.narrowed(t, b.integerPower(b.widened(x), n))
	}
	one, negative := b.powerOfTwo(b.Type(x), 0), b.CompareConst(graph.Slt, n, 0)
	step := func(old []graph.Node) []graph.Node {
		product, square, rest := old[0], old[1], old[2]
		odd := b.CompareConst(graph.Ne, b.BinaryConst(graph.And, rest, 1), 0)
		product = b.Select(odd, b.arithmetic(graph.FMul, product, square), product)
		return []graph.Node{product, b.arithmetic(graph.FMul, square, square), b.BinaryConst(graph.LShr, rest, 1)}
	}
	state := []graph.Node{one, x, b.Select(negative, ir.Neg(b.Graph, n), n)}
	if k, ok := b.Int(n); ok && k > -mostUnrolled && k < mostUnrolled {
		for k = max(k, -k); k > 0; k /= 2 {
			state = step(state)
		}
	} else {
		state = b.repeat(state, 0, func(old []graph.Node) (next []graph.Node, done graph.Node) {
			next = step(old)
			return next, b.CompareConst(graph.Eq, next[2], 0)
		})
	}
	return b.Select(negative, b.arithmetic(graph.FDiv, one, state[0]), state[0])
}

// pick gives the lesser or greater of two floats, and the second if neither is.
func (b *builder) pick(wins graph.FloatCond, x, y graph.Node) graph.Node {
	return b.Select(b.compareFloats(wins, x, y), x, y)
}

// pickNumber gives the lesser or greater of two floats, and ignores a NaN.
func pickNumber(wins graph.FloatCond) binaryFunc {
	return func(b *builder, x, y graph.Node) graph.Node { return b.Select(b.isNaN(y), x, b.pick(wins, x, y)) }
}

// pickSigned is pickNumber with -0 below +0.
func (b *builder) pickSigned(wins graph.FloatCond, x, y graph.Node) graph.Node {
	join := graph.And
	if wins == graph.FloatLess {
		join = graph.Or
	}
	tie := b.bitcast(b.Type(x), b.Binary(join, b.asInts(x), b.asInts(y)))
	return b.Select(b.compareFloats(graph.FloatEqual, x, y), tie, pickNumber(wins)(b, x, y))
}

// pickSignedNumber is pickSigned with a quiet result if both are NaNs.
func pickSignedNumber(wins graph.FloatCond) binaryFunc {
	return func(b *builder, x, y graph.Node) graph.Node {
		picked := b.pickSigned(wins, x, y)
		return b.Select(b.isNaN(picked), b.canonical(picked), picked)
	}
}

// pickOrNaN is pickSigned, but a NaN wins.
func pickOrNaN(wins graph.FloatCond) binaryFunc {
	return func(b *builder, x, y graph.Node) graph.Node {
		unordered := b.compareFloats(graph.FloatUnordered, x, y)
		return b.Select(unordered, b.arithmetic(graph.FAdd, x, y), b.pickSigned(wins, x, y))
	}
}

func (b *builder) buildSignedSaturation(c *call) graph.Node {
	x, t := c.args[0], c.result
	top := t.Elem().Bits() - 1
	limit := b.powerOfTwo(b.Type(x), top)
	result := b.convertFloat(graph.FloatToSInt, t, x)
	result = b.Select(b.compareFloats(graph.FloatGreater|graph.FloatEqual, x, limit), b.lowBits(t, top), result)
	tooSmall := b.compareFloats(graph.FloatLess|graph.FloatEqual, x, b.unary(graph.FNeg, limit))
	result = b.Select(tooSmall, b.bigNumber(t, bit(top)), result)
	return b.Select(b.isNaN(x), b.Const(t, 0), result)
}

func (b *builder) buildUnsignedSaturation(c *call) graph.Node {
	x, t := c.args[0], c.result
	tooLarge := b.compareFloats(graph.FloatGreater|graph.FloatEqual, x, b.powerOfTwo(b.Type(x), t.Elem().Bits()))
	result := b.Select(tooLarge, b.Const(t, -1), b.convertFloat(graph.FloatToUInt, t, x))
	return b.Select(b.compareFloats(graph.FloatGreater, x, b.zeroLike(x)), result, b.Const(t, 0))
}

// buildClassTest uses that each class is a range of bit patterns: of those without their sign if
// both signs count.
func (b *builder) buildClassTest(c *call) graph.Node {
	f, classes := b.formatOf(b.Type(c.args[0])), b.Aux(c.args[1])
	signed := b.asInts(c.args[0])
	t := b.Type(signed)
	sign := bit(t.Elem().Bits() - 1)
	magnitude := b.and(signed, b.lowBits(t, t.Elem().Bits()-1))
	infinity := f.withExponent(1 << f.exponentBits)
	signalling := new(big.Int).Add(infinity, bit(0))
	quiet := new(big.Int).Or(infinity, bit(f.fractionBits-1-int64(f.leadingOne.Sign())))
	// The ranges from these on are zero, subnormal, normal, infinity, signalling NaN and quiet NaN.
	starts := []*big.Int{new(big.Int), bit(0), bit(f.fractionBits), infinity, signalling, quiet, sign}
	positive, negative := [...]int{6, 7, 8, 9, 0, 1}, [...]int{5, 4, 3, 2, 0, 1}
	signsOf := func(i int) int64 { return classes>>positive[i]&1 | classes>>negative[i]&1<<1 }

	result := b.Const(c.result, 0)
	var end int
	for i := 0; i < len(positive); i = end {
		for end = i + 1; end < len(positive) && signsOf(end) == signsOf(i); {
			end++
		}
		subject, start := signed, starts[i]
		switch signsOf(i) {
		case 0:
			continue
		case 2:
			start = new(big.Int).Add(start, sign)
		case 3:
			subject = magnitude
		}
		length := b.bigNumber(t, new(big.Int).Sub(starts[end], starts[i]))
		result = b.or(result, b.Compare(graph.Ult, b.minus(subject, b.bigNumber(t, start)), length))
	}
	return result
}
