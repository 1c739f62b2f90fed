package llvm

import (
	"slices"
	"strings"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/asm"
	"pablo/internal/ir/module"
	"pablo/internal/target/x86"
)

// A constrained operation is the plain one between two statements of empty assembly. The first hides its operands,
// so it is not folded, shared or run early. The second takes its result, so it is not run late, and if exceptions are
// strict that one cannot be removed. Neither is an instruction.

// These keys of the module's table of statements are no places in the source.
const (
	pinKey = -1 - iota
	savesAllKey
)

var pinStatement = &asm.Statement{Operands: []asm.Operand{{}}}

// strictExceptions is the number that stands for "fpexcept.strict".
const strictExceptions = 1

// metadataWord is the number that stands for a string of metadata among an intrinsic's arguments.
func metadataWord(word string) (int64, bool) {
	for c := range 2 * graph.FloatUnordered {
		if word == c.String() {
			return int64(c), true
		}
	}
	if r := x86.RegisterNamed(word); r == x86.RSP || r == x86.RBP {
		return int64(r), true
	}
	if word == "fpexcept.strict" {
		return strictExceptions, true
	}
	// A stated rounding is only a promise about the processor's mode.
	return 0, word == "fpexcept.ignore" || word == "fpexcept.maytrap" || strings.HasPrefix(word, "round.")
}

func constrainedIntrinsics(plain map[string]*intrinsic) map[string]*intrinsic {
	table := map[string]*intrinsic{}
	add := func(name string, inner *intrinsic) *intrinsic {
		i := &intrinsic{pattern: inner.pattern + "k*", library: inner.library, takesMetadata: true}
		i.build = func(b *builder, c *call) value { return value(b.buildConstrained(c, inner)) }
		table["experimental.constrained."+name] = i
		return i
	}
	for name := range strings.FieldsSeq(`sqrt fma fmuladd pow powi ldexp atan2 minimum maximum
		floor ceil trunc rint nearbyint roundeven lround llround lrint llrint
		sin cos tan asin acos atan sinh cosh tanh exp exp2 log log2 log10`) {
		add(name, plain[name])
	}
	for name, library := range map[string]string{"frem": "fmod", "minnum": "fmin", "maxnum": "fmax"} {
		add(name, mathIntrinsic("fff", library))
	}
	add("round", mathIntrinsic("ff", "round")) // the plain one does a sum
	for name, op := range map[string]graph.Op{
		"fadd": graph.FAdd, "fsub": graph.FSub, "fmul": graph.FMul, "fdiv": graph.FDiv,
	} {
		add(name, binaryIntrinsic("fff", binaryOp(op)))
	}
	convert := func(pattern string, op graph.Op) *intrinsic {
		return single(pattern, func(b *builder, c *call) graph.Node {
			return b.convertExactly(op, c.result, c.args[0])
		})
	}
	add("fpext", convert("Ff", graph.FConvert))
	add("fptrunc", convert("Ff", graph.FConvert))
	wide := slices.Concat(integerConversions(graph.F32, graph.I128), integerConversions(graph.F64, graph.I128),
		integerConversions(graph.F80, graph.I128))
	add("sitofp", convert("Fi", graph.SIntToFloat)).helpers = wide
	add("uitofp", convert("Fi", graph.UIntToFloat)).helpers = wide
	add("fptosi", convert("If", graph.FloatToSInt)).helpers = wide
	add("fptoui", convert("If", graph.FloatToUInt)).helpers = wide
	add("fcmp", single("Bffk", func(b *builder, c *call) graph.Node { return b.compareStrictly(c, false) }))
	add("fcmps", single("Bffk", func(b *builder, c *call) graph.Node { return b.compareStrictly(c, true) }))
	return table
}

// buildConstrained goes lane by lane unless one instruction does all, since the spare lanes of a register
// and the vector forms of comparisons and conversions may raise exceptions of their own.
func (b *builder) buildConstrained(c *call, inner *intrinsic) graph.Node {
	args, t := slices.Clone(c.args[:len(inner.pattern)-1]), c.result
	isStrict := b.Is(c.args[len(c.args)-1], strictExceptions)
	apply := func(result graph.Type, pick func(graph.Node) graph.Node) graph.Node {
		part := call{c.instruction, result, nil}
		for i, x := range args {
			if x = pick(x); strings.IndexByte("fi", inner.pattern[1+i]) >= 0 {
				x = b.pin(x, false)
			}
			part.args = append(part.args, x)
		}
		return b.pin(graph.Node(inner.build(b, &part)), isStrict)
	}
	fillsRegister := t.Bytes() >= xmmBytes && !isSoft(t) && x86.Machine{Features: b.features}.Holds(t)
	if fillsRegister && strings.Trim(inner.pattern, "f") == "" && inner.library == "" {
		return apply(t, func(x graph.Node) graph.Node { return x })
	}
	return b.eachLane(t, func(lane int) graph.Node {
		return apply(t.Elem(), func(x graph.Node) graph.Node { return b.lane(x, lane) })
	})
}

// pin is x, known here and no sooner. Unless it is kept, it goes if nothing uses it.
func (b *builder) pin(x graph.Node, kept bool) graph.Node {
	t := b.Type(x)
	if t.IsWide() {
		if t.Bits() > 128 {
			b.p.refuseAt(b.pos, "a constrained operation is not supported for an integer of more than 128 bits")
		}
		return b.reinterpret(t, b.pin(b.reinterpret(passedAs(graph.I128), x), kept))
	}
	attrs := graph.NoWrites | graph.WillReturn
	if kept {
		attrs = 0
	}
	one := []graph.Param{{Type: t}}
	call := b.callStatement(pinKey, pinStatement, &graph.Signature{Params: one, Results: one}, attrs, x)
	return b.Add(graph.Proj, t, graph.ProjValue, call)
}

// callStatement appends assembly of our own, which has no text.
func (b *builder) callStatement(
	key int64, s *asm.Statement, signature *graph.Signature, attrs graph.Attrs, args ...graph.Node,
) graph.Node {
	module.Of(b.Graph).Statements.Add(key, s)
	site := graph.CallSite{Signature: signature, Attrs: attrs | graph.NoTail | graph.NoUnwind}
	return b.Call(site, b.Make(ir.Assembly, graph.Ptr, key, graph.None), args...)
}

// compareStrictly raises the invalid exception for a signalling NaN or, if signals is set, for any.
func (b *builder) compareStrictly(c *call, signals bool) graph.Node {
	x, y, cond := b.widened(c.args[0]), b.widened(c.args[1]), graph.FloatCond(b.Aux(c.args[2])&15)
	unordered := b.compareFloats(graph.FloatUnordered, x, y)
	if signals {
		// All ones are a NaN, which no integer can hold.
		nanOrZero := b.pin(b.bitcast(graph.F32, b.Convert(graph.Sext, graph.I32, unordered)), false)
		b.pin(b.Convert(graph.FloatToSInt, graph.I32, nanOrZero), true)
	} else if isSoft(b.Type(x)) {
		// Most of libgcc's comparisons signal, so they never see a NaN.
		x, y = b.Select(unordered, b.zeroLike(x), x), b.Select(unordered, b.zeroLike(y), y)
		return b.Select(unordered, b.Bool(cond&graph.FloatUnordered != 0), b.compareFloats(cond, x, y))
	}
	return b.compareFloats(cond, x, y)
}

// convertExactly converts a scalar in the processor's rounding mode, with no exception but its own. The
// plain conversions of long and of unsigned integers do arithmetic that counts on the default mode.
func (b *builder) convertExactly(op graph.Op, t graph.Type, x graph.Node) graph.Node {
	from := b.Type(x)
	toInteger := op == graph.FloatToSInt || op == graph.FloatToUInt
	integer, float := from, t
	if toInteger {
		integer, float = t, from
	}
	switch {
	case op == graph.FConvert && from == t:
		b.p.failAt(b.pos, "this conversion does not change the type")
	case op == graph.FConvert, float == graph.I128:
	case isSmall(float) && toInteger:
		return b.convertExactly(op, t, b.widened(x))
	case isSmall(float):
		return b.narrowed(t, b.pin(b.convertExactly(op, graph.F32, x), false))
	case integer.IsWide():
		return b.convertByCall(op, t, x)
	case op == graph.UIntToFloat && integer.Bits() < 64:
		return b.Convert(graph.SIntToFloat, t, b.pin(b.word(x), false))
	case op == graph.FloatToUInt && integer.Bits() < 64:
		return b.Convert(graph.Trunc, t, b.pin(b.Convert(graph.FloatToSInt, graph.I64, x), false))
	case op == graph.UIntToFloat && float != graph.F80:
		isLarge := b.CompareConst(graph.Slt, x, 0)
		halved := b.or(b.BinaryConst(graph.LShr, x, 1), b.BinaryConst(graph.And, x, 1))
		converted := b.Convert(graph.SIntToFloat, t, b.pin(b.Select(isLarge, halved, x), false))
		return b.Binary(graph.FMul, converted, b.pin(b.Select(isLarge, b.powerOfTwo(t, 1), b.powerOfTwo(t, 0)), false))
	case op == graph.FloatToUInt:
		top := b.powerOfTwo(from, 63)
		isLarge := b.pin(b.compareFloats(graph.FloatGreater|graph.FloatEqual, x, top), false)
		rest := b.Binary(graph.FSub, x, b.pin(b.Select(isLarge, top, b.zeroLike(x)), false))
		return b.xor(b.Convert(graph.FloatToSInt, t, rest), b.BinaryConst(graph.Shl, b.word(isLarge), 63))
	}
	return b.convertFloat(op, t, x)
}

// environmentIntrinsics read and change the floating-point environment.
func environmentIntrinsics() map[string]*intrinsic {
	table := map[string]*intrinsic{
		"get.rounding": single("w", (*builder).buildGetRounding),
		"flt.rounds":   single("w", (*builder).buildGetRounding),
		"set.rounding": single("vw", (*builder).buildSetRounding),
	}
	for name, library := range map[string]string{"fpenv": "env", "fpmode": "mode"} {
		get, set := "feget"+library, "feset"+library
		table["get."+name] = single("n", func(b *builder, c *call) graph.Node {
			state := b.floatState(c, c.result)
			b.callLibrary(get, graph.WillReturn, graph.Void, state)
			return b.Load(c.result, state, 0)
		}).calling(get)
		table["set."+name] = single("vn", func(b *builder, c *call) graph.Node {
			state := b.floatState(c, b.Type(c.args[0]))
			b.Store(state, c.args[0], 0)
			return b.callLibrary(set, graph.WillReturn, graph.Void, state)
		}).calling(set)
		table["reset."+name] = single("v", func(b *builder, _ *call) graph.Node {
			const standard = -1 // FE_DFL_ENV and FE_DFL_MODE
			return b.callLibrary(set, graph.WillReturn, graph.Void, b.Const(graph.Ptr, standard))
		}).calling(set)
	}
	return table
}

// floatState is room for an fenv_t or an femode_t, and for a value of type t.
func (b *builder) floatState(c *call, t graph.Type) graph.Node {
	const environmentBytes = 32
	return b.newLocal(c.instruction, max(t.Bytes(), environmentBytes), xmmBytes)
}
