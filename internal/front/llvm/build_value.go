package llvm

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/internal/ir/ssa"
	"pablo/internal/obj"
)

func symbolID(o operand) obj.SymbolID { return obj.SymbolID(o.index) }

// buildValue builds a constant expression, or an instruction that does not end its block.
func (b *builder) buildValue(in *instruction) value {
	args := b.p.operandsOf(in)
	if b.p.unit.hasBrainFloats {
		b.noteSmallFormat(in, args)
	}
	switch in.opcode {
	case opLoad:
		return b.buildLoad(in, args[0])
	case opStore:
		b.buildStore(in, args[0], args[1])
		return 0
	case opCall:
		return b.buildCall(in, args)
	case opPhi:
		return b.eachPart(in.typ, func(i int, _ part) graph.Node { return b.GetPhi(ssa.Variable(int(in.aux) + i)) })
	case opSelect:
		cond, x, y := b.node(args[0]), b.value(args[1]), b.value(args[2])
		return b.eachPart(in.typ, func(i int, _ part) graph.Node {
			return b.Select(cond, b.part(in.typ, x, i), b.part(in.typ, y, i))
		})
	case opUnary:
		x := b.value(args[0])
		return b.eachPart(in.typ, func(i int, _ part) graph.Node { return b.unary(in.op, b.part(in.typ, x, i)) })
	case opExtractValue:
		first := b.value(args[0]) + value(in.aux)
		if b.p.types[in.typ].isAggregate() {
			return first
		}
		return value(b.parts[first])
	case opInsertValue:
		return b.buildInsertValue(in, args[0], args[1])
	case opAggregate:
		return b.buildAggregate(in, args)
	case opCompareExchange:
		address, expected := b.node(args[0]), b.node(args[1])
		return b.pair(b.atomicObject(in, address, b.Type(expected)).compareSwap(expected, b.node(args[2])))
	case opIntrinsic:
		return b.buildIntrinsic(in, args)
	case opLandingPad:
		return b.buildLandingPad(in)
	case opAssembly:
		v, _ := b.buildAssembly(in, args)
		return v
	}
	return value(b.buildNode(in, args))
}

// buildNode builds the instructions whose result is never an aggregate.
func (b *builder) buildNode(in *instruction, args []operand) graph.Node {
	t := b.p.types[in.typ].value
	switch in.opcode {
	case opBinary:
		if in.op >= graph.FAdd && isSoft(t) {
			return b.arithmetic(in.op, b.node(args[0]), b.node(args[1]))
		}
		control := graph.None
		if in.op.Traps() {
			control = b.Control
		}
		return b.MakeFlagged(in.op, in.flags, t, 0, control, b.node(args[0]), b.node(args[1]))
	case opCast:
		x := b.node(args[0])
		if in.op >= graph.FConvert {
			return b.convertFloat(in.op, t, x)
		}
		if b.Type(x) == t {
			return x
		}
		return b.Convert(in.op, t, x)
	case opCompare:
		b.passExpectation(in, args[0], args[1])
		if in.op == graph.FCmp && isSoft(b.typeOf(args[0])) {
			return b.compareFloats(graph.FloatCond(in.aux), b.node(args[0]), b.node(args[1]))
		}
		return b.MakeFlagged(in.op, in.flags, t, in.aux, graph.None, b.node(args[0]), b.node(args[1]))
	case opElementPointer:
		return b.buildElementPointer(in, args[0], args[1:])
	case opAlloca:
		return b.buildAlloca(in, args[0])
	case opExtractElement:
		return b.pure(graph.Extract, t, b.node(args[0]), b.laneIndex(args[0], args[1]))
	case opInsertElement:
		return b.pure(graph.Insert, t, b.node(args[0]), b.node(args[1]), b.laneIndex(args[0], args[2]))
	case opShuffle:
		return b.pure(graph.Shuffle, t, b.node(args[0]), b.node(args[1]), b.node(args[2]))
	case opRemainder:
		return b.callMath("fmod", t, b.node(args[0]), b.node(args[1]))
	case opFence:
		return b.Effect(graph.Fence, graph.Void, int64(in.order))
	case opReadModifyWrite:
		return b.buildReadModifyWrite(in, b.node(args[0]), b.node(args[1]))
	case opVaArg:
		return b.buildVaArg(in.typ, b.node(args[0]))
	}
	panic("llvm: no way to build " + b.p.textAt(in.pos))
}

// passExpectation carries what llvm.expect says of x on to its comparison with a constant.
func (b *builder) passExpectation(in *instruction, x, y operand) {
	isExpected := x.kind == operandLocal && b.states[x.index].chance != 0
	if !isExpected || y.kind != operandInt || graph.Cond(in.aux) > graph.Ne {
		return
	}
	from, to := &b.states[x.index], &b.states[in.result]
	to.chance = from.chance
	if (from.expected == y.value) == (graph.Cond(in.aux) == graph.Eq) {
		to.expected = -1
	}
}

// laneIndex widens an index. A constant past the end gives poison, so any lane will do.
func (b *builder) laneIndex(vector, index operand) graph.Node {
	n := b.node(index)
	if b.Op(n) != graph.Const {
		return b.word(n)
	}
	lane, _ := b.Uint(n)
	return b.Const(graph.I64, int64(lane%uint64(b.p.lanes(vector.typ))))
}

func (b *builder) buildInsertValue(in *instruction, aggregate, member operand) value {
	old, v := b.value(aggregate), b.value(member)
	first := len(b.parts)
	b.parts = append(b.parts, b.parts[old:][:b.p.types[in.typ].parts]...)
	for i := range int(b.p.types[member.typ].parts) {
		b.parts[first+int(in.aux)+i] = b.part(member.typ, v, i)
	}
	return value(first)
}

func (b *builder) buildAggregate(in *instruction, members []operand) value {
	t := b.p.types[in.typ].value
	if t == graph.Void {
		var nodes []graph.Node
		for _, member := range members {
			nodes = b.appendParts(nodes, member)
		}
		b.parts = append(b.parts, nodes...)
		return value(len(b.parts) - len(nodes))
	}
	if packed, ok := b.p.packLanes(members, t.Elem().Bits()); ok {
		return value(b.BigConst(t, packed))
	}
	if !slices.ContainsFunc(members, func(o operand) bool { return o != members[0] }) {
		return value(b.Convert(graph.Splat, t, b.node(members[0])))
	}
	return value(b.eachLane(t, func(lane int) graph.Node { return b.node(members[lane]) }))
}

// eachLane makes a vector lane by lane. A scalar counts as one lane.
func (b *builder) eachLane(t graph.Type, makeLane func(lane int) graph.Node) graph.Node {
	if !t.IsVector() {
		return makeLane(0)
	}
	vector := b.Const(t, 0)
	for lane := range t.Lanes() {
		vector = b.pure(graph.Insert, t, vector, makeLane(lane), b.Const(graph.I64, int64(lane)))
	}
	return vector
}

// lane is one lane of a vector, or a scalar itself.
func (b *builder) lane(x graph.Node, lane int) graph.Node {
	if !b.Type(x).IsVector() {
		return x
	}
	return b.Make(graph.Extract, b.Type(x).Elem(), 0, graph.None, x, b.Const(graph.I64, int64(lane)))
}

// spread puts x in every lane, unless it is a vector already or t is not one.
func (b *builder) spread(t graph.Type, x graph.Node) graph.Node {
	if !t.IsVector() || b.Type(x).IsVector() {
		return x
	}
	return b.Convert(graph.Splat, t, x)
}

// number is a constant with v in every lane.
func (b *builder) number(t graph.Type, v int64) graph.Node { return b.spread(t, b.Const(t.Elem(), v)) }

func (b *builder) bitcast(t graph.Type, x graph.Node) graph.Node {
	if b.Type(x) == t {
		return x
	}
	return b.Convert(graph.Bitcast, t, x)
}

type loopStep func(old []graph.Node) (next []graph.Node, done graph.Node)

// repeat makes a loop within the block at hand. It takes steps from the first values until one
// says that it is done, which it does with the given chance, and returns that step's values.
func (b *builder) repeat(first []graph.Node, chance graph.Probability, step loopStep) []graph.Node {
	const backEdge = 2 // the second way into the loop and its phis
	loop := b.Add(graph.Region, graph.Control, 0, graph.None, b.Control, graph.None)
	enter := func(x graph.Node) graph.Node { return b.Add(graph.Phi, b.Type(x), 0, loop, x, graph.None) }
	memory, phis := enter(b.Memory), make([]graph.Node, len(first))
	for i, value := range first {
		phis[i] = enter(value)
	}
	b.Control, b.Memory = loop, memory
	next, done := step(phis)
	exit, again := b.Graph.Branch(b.Control, done, chance)
	b.SetInput(loop, backEdge, again)
	b.SetInput(memory, backEdge, b.Memory)
	for i, phi := range phis {
		b.SetInput(phi, backEdge, next[i])
	}
	b.Control = exit
	return next
}

// callLibrary calls a C function that the top level has declared.
func (b *builder) callLibrary(name string, attrs graph.Attrs, result graph.Type, args ...graph.Node) graph.Node {
	signature := &graph.Signature{}
	for _, arg := range args {
		signature.Params = append(signature.Params, graph.Param{Type: b.Type(arg), Pair: b.Type(arg) == graph.I128})
	}
	if result != graph.Void {
		signature.Results = []graph.Param{{Type: result}}
	}
	callee := ir.Global(b.Graph, module.Of(b.Graph).Library[name])
	call := b.Call(graph.CallSite{Signature: signature, Attrs: attrs | graph.NoUnwind}, callee, args...)
	if result == graph.Void {
		return graph.None
	}
	return b.Add(graph.Proj, result, graph.ProjValue, call)
}

// callMath calls a function of math.h for each lane, in the form that suits its first argument.
func (b *builder) callMath(name string, result graph.Type, args ...graph.Node) graph.Node {
	if t := b.Type(args[0]); isSmall(t) {
		by := withLanes(graph.F32, t)
		if name == "fma" {
			by = withLanes(graph.F64, t) // a float is too short to be rounded again
		}
		wider := slices.Clone(args)
		for i, arg := range args {
			if b.Type(arg) == t {
				wider[i] = b.convertFloat(graph.FConvert, by, arg)
			}
		}
		if result != t {
			return b.callMath(name, result, wider...)
		}
		return b.narrowed(t, b.callMath(name, by, wider...))
	}
	name = mathName(name, b.Type(args[0]))
	return b.eachLane(result, func(lane int) graph.Node {
		scalars := make([]graph.Node, len(args))
		for i, arg := range args {
			scalars[i] = b.lane(arg, lane)
		}
		return b.callQuad(name, computes, result.Elem(), scalars...)
	})
}
