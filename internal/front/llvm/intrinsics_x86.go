package llvm

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target/x86"
)

// An intrinsic of x86 is its instruction, if the function's processor has that. Many can also be spelled as
// generic operations, which run on any processor and in the interpreter. Those that have no row in the target's
// table are always spelled so, since selection makes their instruction of that.

var genericX86 struct {
	sync.Once
	byName map[string]*intrinsic
}

// x86Intrinsic is the meaning of a name that begins with "x86.", or nil.
func x86Intrinsic(name string) *intrinsic {
	genericX86.Do(func() {
		genericX86.byName = simdIntrinsics()
		maps.Copy(genericX86.byName, bitIntrinsics())
		maps.Copy(genericX86.byName, accessIntrinsics())
	})
	row, generic := x86.LookupIntrinsic(name[len("x86."):]), genericX86.byName[name]
	if row == nil || strings.HasPrefix(name, "x86.movnt") {
		return generic
	}
	meaning := intrinsic{pattern: "?*"}
	if generic != nil {
		meaning = *generic
	}
	meaning.build = func(b *builder, c *call) value {
		switch runs := row.RunsOn(b.machine()); {
		case generic != nil && (!runs || b.p.unit.Interpreted):
			return generic.build(b, c)
		case !runs:
			b.p.refuseAt(c.pos, "@llvm.%s needs an extension that the target features of @%s lack", name, shorten(b.name))
		}
		return b.buildRow(row, c)
	}
	return &meaning
}

func (b *builder) machine() x86.Machine { return x86.Machine{Features: b.features} }

func (b *builder) failToSuit(c *call, name string) {
	b.p.failAt(c.pos, "the arguments or the result do not suit @llvm.x86.%s", name)
}

func (b *builder) buildRow(row *x86.Intrinsic, c *call) value {
	if len(c.args) != len(row.Params) {
		b.failToSuit(c, row.Name)
	}
	aux := row.Call()
	var operands []graph.Node
	for i, p := range row.Params {
		x := c.args[i]
		switch k, isConstant := b.Int(x); {
		case !b.suitsParam(row, p, b.Type(x)), p.Role.IsConstant() && !isConstant:
			b.failToSuit(c, row.Name)
		case p.Role == x86.Immediate:
			aux = aux.WithImmediate(uint8(k))
		case p.Role.IsConstant():
			aux = b.withRounding(c, aux, p.Role, k)
		case p.Role == x86.MergingMask || p.Role == x86.ZeroingMask:
			operands = append(operands, b.bitcast(graph.Vector(graph.I1, int(b.Type(x).Bits())), x))
		default:
			operands = append(operands, x)
		}
	}
	results := b.callRow(aux, operands...)
	var wanted []part
	if c.typ != typeVoid {
		wanted = b.p.flatten(nil, c.typ, 0)
	}
	if !slices.EqualFunc(wanted, results, func(p part, n graph.Node) bool { return p.typ == b.Type(n) }) {
		b.failToSuit(c, row.Name)
	}
	if results == nil {
		return 0
	}
	return b.eachPart(c.typ, func(i int, _ part) graph.Node { return results[i] })
}

func (b *builder) suitsParam(row *x86.Intrinsic, p x86.IntrinsicParam, t graph.Type) bool {
	switch p.Role {
	case x86.Immediate, x86.RoundingArg, x86.SilenceArg:
		return t.IsWord()
	case x86.MergingMask, x86.ZeroingMask:
		return x86.IsMachineInt(t) || b.machine().HoldsMask(t)
	case x86.Passthrough:
		return t == row.Results[0]
	case x86.AnyLanes:
		return t.IsVector() && t.Bits() == p.Type.Bits() && b.machine().Holds(t)
	}
	return t == p.Type
}

// withRounding reads one of immintrin.h's _MM_FROUND_ constants.
func (b *builder) withRounding(c *call, aux x86.IntrinsicCall, role x86.Role, k int64) x86.IntrinsicCall {
	const currentDirection, noExceptions = 4, 8
	switch {
	case k == currentDirection:
		return aux
	case role == x86.RoundingArg && k&^3 == noExceptions:
		return aux.WithRounding(x86.Rounding(k & 3))
	case role == x86.RoundingArg || k&^currentDirection != noExceptions:
		b.p.failAt(c.pos, "the instruction has no rounding mode %d", k)
	}
	return aux.WithRounding(x86.ToNearest)
}

// callRow makes the node of an intrinsic, and gives its results as LLVM has them.
func (b *builder) callRow(aux x86.IntrinsicCall, operands ...graph.Node) (results []graph.Node) {
	row := aux.Intrinsic()
	if row.IsEffect {
		b.Effect(ir.IntrinsicEffect, graph.Void, int64(aux), operands...)
		for i, t := range row.Results {
			results = append(results, b.Add(graph.Proj, t, graph.ProjValue+int64(i), b.ControlOf(b.Memory)))
		}
	} else {
		results = append(results, b.Make(ir.Intrinsic, row.Results[0], int64(aux), graph.None, operands...))
	}
	if last := len(results) - 1; row.Tests() {
		results[last] = b.Convert(graph.Zext, graph.I32, results[last])
	}
	if row.Joins {
		results[1] = b.or(b.word(results[0]), b.BinaryConst(graph.Shl, b.word(results[1]), 32))
		return results[1:]
	}
	return results
}

// storeNontemporal writes past the caches, and reports whether there is an instruction for that.
func (b *builder) storeNontemporal(address, x graph.Node, access graph.Access) bool {
	t := b.Type(x)
	isAlignedVector := t.Bytes() >= xmmBytes && access.Align() >= t.Bytes() && b.machine().Holds(graph.Vector(t.Elem(), 2))
	if b.p.unit.Interpreted || t != graph.I32 && t != graph.I64 && !isAlignedVector {
		return false
	}
	row := x86.LookupIntrinsic("movnt." + strconv.FormatInt(t.Bytes(), 10))
	if row == nil || !row.RunsOn(b.machine()) {
		return false
	}
	b.callRow(row.Call(), address, x)
	return true
}
