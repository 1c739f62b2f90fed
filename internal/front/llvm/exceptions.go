package llvm

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/internal/ir/ssa"
	"pablo/internal/obj"
)

// maxFilter bounds the types of an exception specification.
const maxFilter = 1 << 12

// landingPad is what a landingpad instruction says, and the variables that hold its two values.
type landingPad struct {
	obj.Handler
	exception, selector ssa.Variable
}

func (p *parser) refuseFunclets(in *instruction) {
	p.refuseAt(in.pos, "%s is for the exceptions of Windows and WebAssembly; compile for Linux", p.textAt(in.pos))
}

func (p *parser) parsePersonality() {
	routine := p.parseTypedOperand()
	if routine.kind != operandSymbol {
		p.failAt(routine.pos, "a personality must be a function")
	}
	p.attrs.personality = symbolID(routine)
}

// canUnwind reports whether anything can throw. Nothing does in memory, nor in a whole Rust program
// whose panics abort: that has the standard library's landing pads, but nothing that starts an unwinding.
func (u *Unit) canUnwind() bool {
	personality := u.globals["rust_eh_personality"]
	panicsAbort := personality != nil && !personality.declared && u.globals["_Unwind_RaiseException"] == nil
	return !u.Module.NoUnwinder && !panicsAbort
}

// parseInvoke reads the call, and leaves the labels for finishInvoke. One that cannot unwind has only the first.
func (p *parser) parseInvoke(in *instruction) {
	mayUnwind := p.parseCallWith(in, 0)
	p.expectWord("to")
	p.callTargets = append(p.callTargets[:0], p.parseLabel())
	p.expectWord("unwind")
	if pad := p.parseLabel(); mayUnwind && p.unit.canUnwind() {
		p.callTargets = append(p.callTargets, pad)
	}
}

// finishInvoke ends the block after the call.
func (p *parser) finishInvoke(call *instruction) *instruction {
	exit := instruction{opcode: opBranch, typ: typeVoid, pos: call.pos, line: call.line}
	if len(p.callTargets) > 1 {
		exit.opcode = opCatch
	}
	p.stack, p.callTargets = append(p.stack, p.callTargets...), p.callTargets[:0]
	p.takeOperands(&exit, 0)
	p.code = append(p.code, exit)
	return &p.code[len(p.code)-1]
}

func (p *parser) parseLandingPad(in *instruction) {
	in.typ, in.aux = p.parseValueType(), int64(len(p.pads))
	handler := obj.Handler{Cleanup: p.acceptWord("cleanup")}
	for p.is("catch") || p.is("filter") {
		clause := obj.Clause{Filter: p.is("filter")}
		p.next()
		clause.Types = p.caughtTypes(p.parseTypedOperand(), clause.Filter)
		handler.Clauses = append(handler.Clauses, clause)
	}
	p.pads = append(p.pads, landingPad{Handler: handler})
}

// caughtTypes reads a clause's constant: a type's symbol or null, or for a filter an array of those.
func (p *parser) caughtTypes(o operand, isFilter bool) (types []obj.SymbolID) {
	switch t := p.types[o.typ]; {
	case !isFilter && o.typ == typePtr && o.kind == operandSymbol:
		return []obj.SymbolID{symbolID(o)}
	case !isFilter && o.typ == typePtr && o.kind == operandInt:
		return []obj.SymbolID{0}
	case !isFilter || t.kind != kindArray || t.parts > maxFilter:
	case o.kind == operandInt:
		return make([]obj.SymbolID, t.parts)
	case o.kind == operandExpression && p.expressions[o.index].opcode == opAggregate:
		for _, member := range p.operandsOf(&p.expressions[o.index]) {
			types = append(types, p.caughtTypes(member, false)...)
		}
		return types
	}
	p.failAt(o.pos, "a catch takes a global or null, and a filter an array of up to %d of those", maxFilter)
	return nil
}

func (p *parser) parseResume(*instruction) { p.push(p.parseTypedOperand()) }

// checkThrown holds a landingpad or a resume to the two registers that the unwinder sets.
func (p *parser) checkThrown(in *instruction, id typeID) {
	if p.function.attrs.personality == 0 {
		p.failAt(in.pos, "a function with %s needs a personality", p.textAt(in.pos))
	}
	p.partScratch = p.flatten(p.partScratch[:0], id, 0)
	isType := func(p part, t graph.Type) bool { return p.typ == t }
	if !slices.EqualFunc(p.partScratch, []graph.Type{graph.Ptr, graph.I32}, isType) {
		p.refuseAt(in.pos, "the type of %s must be { ptr, i32 }", p.textAt(in.pos))
	}
}

// padOf is the landingpad with which a block starts, after its phis, or nil.
func (b *builder) padOf(block cfg.Block) *instruction {
	code := b.p.code[b.p.blocks[block].first:]
	first := &code[slices.IndexFunc(code, func(in instruction) bool { return in.opcode != opPhi })]
	if first.opcode != opLandingPad {
		return nil
	}
	return first
}

// exitOf is the instruction that ends a block.
func (b *builder) exitOf(block cfg.Block) *instruction { return &b.p.code[b.p.blocks[block].end-1] }

func (b *builder) declareLandingPad(in *instruction) {
	b.p.checkThrown(in, in.typ)
	isUnwoundTo := b.block != 0 && b.padOf(b.block) == in
	for _, pred := range b.flow.Preds(b.block) {
		isUnwoundTo = isUnwoundTo && b.exitOf(pred).opcode == opCatch && b.flow.Succs(pred)[graph.ProjReturned] != b.block
	}
	if !isUnwoundTo {
		b.p.failAt(in.pos, "a landingpad must start a block that is reached only by unwinding")
	}
	pad := &b.p.pads[in.aux]
	if !pad.Cleanup && len(pad.Clauses) == 0 {
		b.p.failAt(in.pos, "a landingpad needs cleanup, or a catch or filter")
	}
	pad.exception, pad.selector = b.NewPhi(graph.Ptr, "", b.block), b.NewPhi(graph.I32, "", b.block)
}

func (b *builder) buildLandingPad(in *instruction) value {
	pad := &b.p.pads[in.aux]
	return b.pair(b.Get(pad.exception), b.Get(pad.selector))
}

func (b *builder) buildCatch(unwindTo operand) {
	in := b.padOf(b.target(unwindTo))
	if in == nil {
		b.p.failAt(unwindTo.pos, "%s does not start with a landingpad", b.p.textAt(unwindTo.pos))
	}
	f, pad := module.FunctionOf(b.Graph), &b.p.pads[in.aux]
	if f.Personality = b.function.attrs.personality; f.Handlers == nil {
		for _, pad := range b.p.pads {
			f.Handlers = append(f.Handlers, pad.Handler)
		}
	}
	b.Catch(in.aux, pad.exception, pad.selector)
}

// checkReturned refuses a use in block at of an invoke's result, unless the call is sure to have returned.
func (b *builder) checkReturned(o operand, at cfg.Block) {
	home := b.p.locals[o.index].block
	if b.exitOf(home).opcode != opCatch || b.p.code[b.p.blocks[home].end-2].result != o.index {
		return
	}
	returned := b.flow.Succs(home)[graph.ProjReturned]
	entersOtherwise := func(pred cfg.Block) bool { return pred != home && !b.flow.Dominates(returned, pred) }
	if !b.flow.Dominates(returned, at) || slices.ContainsFunc(b.flow.Preds(returned), entersOtherwise) {
		b.p.failAt(o.pos, "%s is used where its invoke may not have returned", b.p.textAt(o.pos))
	}
}

func (b *builder) buildResume(in *instruction, thrown operand) {
	b.p.checkThrown(in, thrown.typ)
	f, parts := module.FunctionOf(b.Graph), b.parts[b.value(thrown):]
	f.Personality = b.function.attrs.personality
	ir.Resume(&b.Cursor, ir.Global(b.Graph, f.Module.Library[ir.ResumeName]), parts[0], parts[1])
}

func (b *builder) buildTypeID(c *call) graph.Node {
	t := b.p.caughtTypes(b.p.operands[c.first], false)[0]
	module.FunctionOf(b.Graph).Personality = b.function.attrs.personality
	if b.function.attrs.personality == 0 {
		return b.Const(graph.I32, 0) // it has no landingpad, so no selector to compare
	}
	return b.Make(ir.TypeID, graph.I32, int64(t), graph.None)
}
