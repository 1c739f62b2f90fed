package llvm

import (
	"maps"
	"math"
	"strings"
	"sync"

	"pablo/graph"
	"pablo/internal/ir"
)

// intrinsic is the meaning of a function whose name begins with "llvm.".
type intrinsic struct {
	// pattern has a letter for the result and for each argument; see fits. If it is empty,
	// there is no result and the arguments are not even parsed.
	pattern string
	build   func(b *builder, c *call) value // nil if calls are dropped
	library string                          // the C function that it calls
	helpers []string                        // any others, by their whole names

	doublings           int // its register has 16 bytes, doubled this often
	traps, returnsTwice bool
	step                coroutineStep
	skipsArguments      bool
	takesMetadata       bool     // strings among its arguments, which become numbers
	marks               graph.Op // LifeStart or LifeEnd
	asks                bool     // it is answered by a pass
}

// call is a call of an intrinsic, with its arguments built.
type call struct {
	*instruction
	result graph.Type // Void for an aggregate
	args   []graph.Node
}

func (b *builder) buildIntrinsic(in *instruction, args []operand) value {
	b.call = call{in, b.p.types[in.typ].value, b.flattened(args)}
	return b.p.called[in.aux].build(b, &b.call)
}

// single describes an intrinsic whose result is not an aggregate.
func single(pattern string, build func(b *builder, c *call) graph.Node) *intrinsic {
	return &intrinsic{pattern: pattern, build: func(b *builder, c *call) value { return value(build(b, c)) }}
}

// direct describes an intrinsic that is one node, of its first count arguments.
func direct(pattern string, op graph.Op, count int) *intrinsic {
	return single(pattern, func(b *builder, c *call) graph.Node { return b.pure(op, c.result, c.args[:count]...) })
}

func binaryIntrinsic(pattern string, apply binaryFunc) *intrinsic {
	return single(pattern, func(b *builder, c *call) graph.Node { return apply(b, c.args[0], c.args[1]) })
}

func identity(pattern string) *intrinsic {
	return single(pattern, func(_ *builder, c *call) graph.Node { return c.args[0] })
}

func effect(pattern string, op graph.Op, count int) *intrinsic {
	return single(pattern, func(b *builder, c *call) graph.Node { return b.Effect(op, c.result, 0, c.args[:count]...) })
}

func (i *intrinsic) calling(library string) *intrinsic {
	i.library = library
	return i
}

// intrinsics is made on first use, since a process that scans text needs none.
var intrinsics = sync.OnceValue(func() map[string]*intrinsic {
	all := map[string]*intrinsic{}
	for _, table := range []map[string]*intrinsic{
		generalIntrinsics(), integerIntrinsics(), floatIntrinsics(),
		vectorIntrinsics(), laneIntrinsics(), frameIntrinsics(), fixedPointIntrinsics(), matrixIntrinsics(),
		coroutineIntrinsics(),
	} {
		maps.Copy(all, table)
	}
	return all
})

// intrinsicNamed is the meaning of what follows "llvm." in a name, or nil.
func intrinsicNamed(name string) *intrinsic {
	if strings.HasPrefix(name, "x86.") {
		return x86Intrinsic(name)
	}
	return intrinsics()[name]
}

func generalIntrinsics() map[string]*intrinsic {
	ignored, dropped := &intrinsic{}, &intrinsic{pattern: "v*"}
	trap := single("v*", (*builder).buildTrap)
	trap.traps = true
	always := func(answer bool) *intrinsic {
		i := single("b*", func(b *builder, _ *call) graph.Node { return b.Bool(answer) })
		i.skipsArguments = true
		return i
	}
	setjmp := single("wp", (*builder).buildSetjmp).calling("_setjmp")
	setjmp.returnsTwice = true
	return map[string]*intrinsic{
		"dbg.declare": ignored, "dbg.value": ignored, "dbg.label": ignored, "dbg.assign": ignored, "dbg.addr": ignored,
		"experimental.noalias.scope.decl": ignored, "var.annotation": ignored, "pseudoprobe": ignored,
		"donothing": ignored, "sideeffect": ignored, "fake.use": ignored, "clear_cache": ignored,
		"lifetime.start": lifeMarker(graph.LifeStart), "lifetime.end": lifeMarker(graph.LifeEnd),
		"invariant.end": dropped, "assume": dropped, "va_end": dropped,

		"annotation": identity("xx*"), "ptr.annotation": identity("pp*"), "ssa.copy": identity("xx"),
		"launder.invariant.group": identity("pp"), "strip.invariant.group": identity("pp"),
		"threadlocal.address": identity("pp"), "arithmetic.fence": identity("ff"),
		"invariant.start": single("pkp", func(b *builder, _ *call) graph.Node { return b.Const(graph.Ptr, 0) }),

		"allow.runtime.check": always(true), "allow.ubsan.check": always(true),
		"public.type.test":  always(true), // it is only ever assumed
		"readsteadycounter": single("l", func(b *builder, _ *call) graph.Node { return b.Const(graph.I64, 0) }),

		"expect":                  single("iii", (*builder).buildExpect),
		"expect.with.probability": single("iiik", (*builder).buildExpect),
		"is.constant":             query(direct("bx", ir.IsConstant, 1)),
		"objectsize":              query(single("npk*", (*builder).buildObjectSize)),

		"memcpy": copying(graph.Disjoint), "memcpy.inline": copying(graph.Disjoint | graph.NoCall),
		"memmove": copying(0), "memset": filling(0), "memset.inline": filling(graph.NoCall),
		"ptrmask": single("ppn", func(b *builder, c *call) graph.Node { return b.and(c.args[0], b.word(c.args[1])) }),
		"load.relative": single("ppn", func(b *builder, c *call) graph.Node {
			entry := b.Binary(graph.AddPtr, c.args[0], b.Resize(graph.Sext, graph.I64, c.args[1]))
			// The sum points into another object, so it is no AddPtr.
			return b.plus(c.args[0], b.Convert(graph.Sext, graph.I64, b.Load(graph.I32, entry, 0)))
		}),

		"prefetch": single("vpkk*", func(b *builder, c *call) graph.Node {
			const nearest = 3
			return b.Effect(graph.Prefetch, graph.Void, nearest-b.Aux(c.args[2])&nearest, c.args[0])
		}),
		"stacksave":    effect("p", graph.StackSave, 0),
		"stackrestore": effect("vp", graph.StackRestore, 1),
		"va_start":     single("vp", (*builder).buildVaStart),
		"va_copy": single("vpp", func(b *builder, c *call) graph.Node {
			size := b.Const(graph.I64, vaListSize)
			b.SetFlags(b.Write(graph.MemCopy, graph.NewAccess(8, 0), c.args[0], c.args[1], size), graph.Disjoint)
			return graph.None
		}),
		"frameaddress": frameIntrinsic(graph.FrameAddress), "returnaddress": frameIntrinsic(graph.ReturnAddress),

		"trap": trap, "ubsantrap": trap,
		"debugtrap": single("v", func(b *builder, _ *call) graph.Node {
			const sigtrap = 5
			return b.callLibrary("raise", 0, graph.Void, b.Const(graph.I32, sigtrap))
		}).calling("raise"),
		"eh.typeid.for":   single("wp", (*builder).buildTypeID),
		"eh.sjlj.setjmp":  setjmp,
		"eh.sjlj.longjmp": single("vp", (*builder).buildLongjmp).calling("_longjmp"),
	}
}

func query(i *intrinsic) *intrinsic {
	i.asks = true
	return i
}

func (b *builder) buildObjectSize(c *call) graph.Node {
	var how ir.SizeQuery
	for i, option := range [...]ir.SizeQuery{ir.LeastSize, ir.NullIsUnknown, ir.DynamicSize} {
		if 1+i < len(c.args) && !b.Is(c.args[1+i], 0) {
			how |= option
		}
	}
	return b.Resize(graph.Sext, c.result, b.Make(ir.ObjectSize, graph.I64, int64(how), graph.None, c.args[0]))
}

func (b *builder) buildExpect(c *call) graph.Node {
	if expected, ok := b.Int(c.args[1]); ok && c.result.IsInt() {
		s := &b.states[c.instruction.result]
		s.expected, s.chance = expected, graph.Likely
		if len(c.args) > 2 {
			s.chance = probabilityFrom(math.Float64frombits(uint64(b.Aux(c.args[2]))))
		}
	}
	return c.args[0]
}

func (b *builder) buildVaStart(c *call) graph.Node {
	if !b.p.header.variadic {
		b.p.failAt(c.pos, "va_start needs a variadic function")
	}
	if b.p.header.convention == windowsConvention {
		b.p.refuseAt(c.pos, "variadic arguments cannot be read as Windows passes them; take a va_list")
	}
	if b.p.forwarded != nil {
		b.p.refuseAt(c.pos, "a function cannot both read its variadic arguments and hand them on")
	}
	return b.Effect(graph.VaStart, graph.Void, 0, c.args[0])
}

func frameIntrinsic(op graph.Op) *intrinsic {
	return single("pk", func(b *builder, c *call) graph.Node {
		levels := b.Aux(c.args[0])
		if levels < 0 || levels > maxNesting {
			b.p.failAt(c.pos, "a frame must be 0 to %d calls up", maxNesting)
		}
		return b.Make(op, graph.Ptr, levels, graph.None)
	})
}

// buildTrap stops the program in mid-block. The rest of the block hangs on a way that is never taken.
func (b *builder) buildTrap(*call) graph.Node {
	var rest graph.Node
	b.Control, rest = b.Graph.Branch(b.Control, b.Bool(true), 0)
	b.Halt(true)
	b.Control = rest
	return graph.None
}

// The buffer of __builtin_setjmp has five words, and the second is the back end's.
// We keep there the address of a jmp_buf for the C library.
const (
	jumpBufferSlot = 8
	jumpBufferSize = 256
)

func (b *builder) buildSetjmp(c *call) graph.Node {
	buffer := b.newLocal(c.instruction, jumpBufferSize, 16)
	b.Store(b.Offset(c.args[0], jumpBufferSlot), buffer, 0)
	return b.callLibrary("_setjmp", graph.ReturnsTwice, graph.I32, buffer)
}

func (b *builder) buildLongjmp(c *call) graph.Node {
	buffer := b.Load(graph.Ptr, b.Offset(c.args[0], jumpBufferSlot), 0)
	return b.callLibrary("_longjmp", graph.NoReturn, graph.Void, buffer, b.Const(graph.I32, 1))
}
