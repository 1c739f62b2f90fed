package llvm

import (
	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
	"pablo/internal/ir/ssa"
	"pablo/internal/target/cpu"
)

// builder makes a graph of the body that its parser holds.
type builder struct {
	ssa.Builder
	p        *parser
	features cpu.Features

	name      string
	function  *global
	signature *graph.Signature // in which its values pass
	passed    []graph.Node     // the parameters of that, once they are used
	entrance  entrance
	coroutine *coroutine // nil in any other function
	flow      cfg.Flow
	block     cfg.Block
	states    []state // parallel to parser.locals
	parts     []graph.Node
	phiInputs dense.Groups[phiInput] // by predecessor
	marks     []mark                 // by block
	stamp     int32
	frameSize int64

	keepsLocals bool
	watcher     *watcher // nil unless the source's variables are tracked

	pos           int32 // of the instruction at hand
	inBrainFloats bool  // its small floats are bfloats, not halves

	call        call
	nodeScratch []graph.Node
	partScratch []part
}

// value is a node or, for an aggregate, the position of its first part in builder.parts.
type value int32

// state is what the builder knows of a local.
type state struct {
	value    value
	built    bool
	variable ssa.Variable // of an alloca that needs no memory, or the first of a phi's

	// If chance is set, llvm.expect says that the value is likely to be expected.
	chance   graph.Probability
	expected int64
}

func (b *builder) build(g *graph.Graph) {
	p := b.p
	b.analyzeFlow()
	if b.coroutine = nil; b.function.attrs.isCoroutine {
		b.coroutine = b.splitCoroutine()
		b.analyzeFlow()
	}
	b.states, b.parts, b.frameSize = dense.Zeroed(b.states, len(p.locals)), b.parts[:0], 0
	b.Start(g, &b.flow)
	b.declareVariables()
	b.block, b.Position = 0, graph.Position(p.header.line)
	g.SetPosition(graph.StartNode, b.Position)
	b.watcher = b.watch()
	b.defineParameters()
	b.OnBackEdge = nil
	if module.Of(g).Safepoints {
		b.OnBackEdge = func(target cfg.Block) { b.addSafepoint(deopt.BackEdge, target) }
	}
	for b.block = range b.Blocks() {
		block := p.blocks[b.block]
		b.Position = graph.Position(block.line)
		if b.Label(b.debugName(block.label)); b.watcher != nil {
			b.watcher.enter(block)
		}
		if b.block == 0 && module.Of(g).Safepoints {
			b.addSafepoint(deopt.Entry, 0)
		}
		if b.block == 0 {
			b.callHook(b.function.attrs.entryHook)
		}
		if b.coroutine != nil {
			b.keepReturned()
		}
		b.buildBlock(p.code[block.first:block.end])
	}
	if b.IsWatched() {
		b.explainUnreachable()
	}
	if b.watcher != nil {
		b.watcher.finish()
	}
}

func (b *builder) defineParameters() {
	if b.entrance != fromStart {
		b.coroutine.frame = b.Param(0, graph.Ptr)
		return
	}
	b.passed = dense.Zeroed(b.passed, len(b.signature.Params))
	count := 0
	for i, param := range b.p.header.params {
		b.Position = graph.Position(param.line)
		b.define(int32(1+i), b.eachPart(param.typ, func(_ int, part part) graph.Node {
			count++
			return b.parameter(count-1, part.typ)
		}))
	}
}

func (b *builder) debugName(local int32) string {
	if !module.Of(b.Graph).Debug.Names {
		return ""
	}
	return b.p.localName(local)
}

func (b *builder) buildBlock(code []instruction) {
	for i := range code {
		in := &code[i]
		b.Position, b.pos = graph.Position(in.line), in.pos
		if b.watcher != nil {
			b.watcher.reach(in)
		}
		switch {
		case in.opcode == opNothing:
		case in.opcode == opAssemblyGoto:
			b.buildAssemblyGoto(in)
		case in.opcode.endsBlock():
			b.buildExit(in)
		case in.opcode == opIntrinsic && b.p.called[in.aux].traps && code[i+1].opcode == opUnreachable:
			b.Halt(true)
			return
		default:
			memory := b.Memory
			v := b.buildValue(in)
			if b.IsWatched() {
				b.explainOmission(in, v)
			}
			if in.result != 0 {
				b.define(in.result, v)
				if b.coroutine != nil && code[i+1].opcode != opCatch {
					b.keepInFrame(in.result)
				}
			}
			if b.watcher != nil {
				b.watcher.follow(in, memory)
			}
		}
	}
}

func (b *builder) define(local int32, v value) {
	s := &b.states[local]
	if s.value, s.built = v, true; b.watcher != nil {
		b.watcher.define(local)
	}
	if b.Trace.Names && v != 0 && !b.p.types[b.p.locals[local].typ].isAggregate() {
		b.SetName(graph.Node(v), b.p.localName(local))
	}
}

// value gives an operand's value at the cursor.
func (b *builder) value(o operand) value {
	switch o.kind {
	case operandLocal:
		if b.coroutine != nil {
			if v, found := b.fromFrame(o); found {
				return v
			}
		}
		b.checkDominance(o)
		return b.states[o.index].value
	case operandSymbol:
		return value(ir.Global(b.Graph, symbolID(o)))
	case operandBig:
		return value(b.BigConst(b.typeOf(o), b.p.bigs[o.index]))
	case operandExpression:
		return b.buildValue(&b.p.expressions[o.index])
	}
	if t := b.typeOf(o); t != graph.Void {
		return value(b.Const(t, o.value))
	}
	return b.eachPart(o.typ, func(_ int, p part) graph.Node { return b.Const(p.typ, 0) })
}

// isKnown reports whether a local's definition is sure to have run.
func (b *builder) isKnown(local int32) bool {
	home := b.p.locals[local].block
	return b.states[local].built && (home == b.block || b.flow.Dominates(home, b.block))
}

func (b *builder) checkDominance(o operand) {
	home := b.p.locals[o.index].block
	if !b.isKnown(o.index) {
		b.p.failAt(o.pos, "%s is used where its definition may not have run", b.p.textAt(o.pos))
	}
	if home != b.block && len(b.p.pads) > 0 {
		b.checkReturned(o, b.block)
	}
}

// node is value for an operand that is not an aggregate.
func (b *builder) node(o operand) graph.Node { return graph.Node(b.value(o)) }

func (b *builder) typeOf(o operand) graph.Type { return b.p.types[o.typ].value }

// part is the ith node of a value of the given type.
func (b *builder) part(id typeID, v value, i int) graph.Node {
	if b.p.types[id].isAggregate() {
		return b.parts[int(v)+i]
	}
	return graph.Node(v)
}

// appendParts appends an operand's nodes to list.
func (b *builder) appendParts(list []graph.Node, o operand) []graph.Node {
	v, t := b.value(o), b.p.types[o.typ]
	if t.isAggregate() {
		return append(list, b.parts[v:][:t.parts]...)
	}
	return append(list, graph.Node(v))
}

// eachPart makes a value of the given type part by part. The callback must not make aggregates.
func (b *builder) eachPart(id typeID, makePart func(i int, p part) graph.Node) value {
	if t := b.p.types[id].value; t != graph.Void {
		return value(makePart(0, part{typ: t}))
	}
	first := len(b.parts)
	b.partScratch = b.p.flatten(b.partScratch[:0], id, 0)
	for i, p := range b.partScratch {
		b.parts = append(b.parts, makePart(i, p))
	}
	return value(first)
}

// pair makes the value of a struct of two scalars or vectors.
func (b *builder) pair(x, y graph.Node) value {
	b.parts = append(b.parts, x, y)
	return value(len(b.parts) - 2)
}
