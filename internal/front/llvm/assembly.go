package llvm

import (
	"slices"
	"strings"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/asm"
	"pablo/internal/obj"
	"pablo/internal/target/x86"
)

// frameAttrs ask for a prologue, which a naked function never has.
const frameAttrs = graph.KeepFramePointer | graph.NonLeafFramePointer | graph.Realigns | graph.AlwaysInline

// assembly is a statement of inline assembly, and how the instruction's values get to it and back.
type assembly struct {
	key   int64 // in the module's table
	slots []slot
	attrs graph.Attrs
	args  int // how many of the instruction's operands are not labels
}

// parseAssembly reads a call from the word asm on.
func (p *parser) parseAssembly(in *instruction) {
	at := p.placeOf(p.start, p.line)
	pl := planner{p: p, statement: &asm.Statement{Line: at.Line, Column: at.Column}}
	features, _ := p.featuresOf(p.function)
	pl.machine = x86.Machine{Features: features}
	p.next()
	volatile := p.acceptWord("sideeffect")
	pl.statement.AlignsStack, pl.intel = p.acceptWord("alignstack"), p.acceptWord("inteldialect")
	if p.is("unwind") {
		p.refuse("assembly that may throw an exception is not supported; call the function that throws from outside it")
	}
	textPos := p.start
	text := p.parseString()
	p.expect(',')
	pl.pos, pl.hasText = p.start, strings.TrimSpace(text) != ""
	pl.readConstraints(p.parseString())
	var pointees []typeID
	p.expect('(')
	for i := 0; p.more(i, ')'); i++ {
		id := p.parseValueType()
		p.pointee = noType
		p.parseParamAttrs((*parser).beforeValue)
		pointees = append(pointees, p.pointee)
		p.push(p.parseOperand(id))
		p.checkOperand(!p.types[id].isAggregate(), in, id)
	}
	p.parseCallAttrs()
	pl.matchValues(in, pointees)
	pl.plan(pl.readTemplate(textPos, text))
	if p.function.attrs.naked {
		// Nothing may be saved or aligned for it.
		pl.statement.Clobbers, pl.statement.AlignsStack = nil, false
	}
	a := assembly{key: int64(in.pos), slots: pl.slots, args: len(p.stack), attrs: graph.NoTail | graph.NoUnwind}
	writesOperand := slices.ContainsFunc(a.slots, func(s slot) bool { return s.isOutput() && s.carriedInMemory() })
	writesOthers := pl.clobbersMemory && p.attrs.Attrs&graph.NoWrites == 0
	if !volatile && !writesOperand && !writesOthers && in.opcode != opAssemblyGoto {
		a.attrs |= graph.NoWrites | graph.WillReturn
	}
	p.unit.Module.Statements.Add(a.key, pl.statement)
	if in.aux = int64(len(p.assemblies)); in.opcode != opAssemblyGoto {
		in.opcode = opAssembly
	}
	p.assemblies = append(p.assemblies, a)
	p.parseAssemblyLabels(in, pl.labels)
}

// parseAssemblyGoto reads a callbr.
func (p *parser) parseAssemblyGoto(in *instruction) {
	p.parseConvention()
	p.parseParamAttrs((*parser).beforeType)
	if !p.acceptWord("void") {
		in.typ = p.parseValueType()
	}
	if p.token == '(' {
		p.parseParamTypes()
	}
	if !p.is("asm") {
		p.expected("asm")
	}
	p.parseAssembly(in)
}

// parseAssemblyLabels pushes where a callbr goes on, and then the labels that it may jump to.
func (p *parser) parseAssemblyLabels(in *instruction, want int) {
	found := 0
	if in.opcode == opAssemblyGoto {
		p.expectWord("to")
		p.push(p.parseLabel())
		for p.expect('['); p.more(found, ']'); found++ {
			p.push(p.parseLabel())
		}
	}
	if found != want {
		p.failAt(in.pos, "the constraints of this assembly do not match its labels")
	}
}

func (p *parser) placeOf(pos, line int32) obj.Place {
	return obj.Place{Line: int(line), Column: int(pos) - strings.LastIndexByte(p.source[:pos], '\n')}
}

// parsePointee reads the type in an elementtype attribute.
func (p *parser) parsePointee() {
	p.expect('(')
	p.pointee = p.parseType()
	p.expect(')')
}

// buildAssembly gives the statement's value and, for an asm goto, 1 + the index of the label that it jumped to, or 0.
func (b *builder) buildAssembly(in *instruction, args []operand) (result value, way graph.Node) {
	a := &b.p.assemblies[in.aux]
	signature, addresses := &graph.Signature{}, make([]graph.Node, len(a.slots))
	var passed []graph.Node
	for i := range a.slots {
		s := &a.slots[i]
		if s.carriedInMemory() {
			addresses[i] = b.placeInMemory(in, s, args)
			passed = append(passed, addresses[i])
			continue
		}
		if s.input != asm.None {
			passed = append(passed, b.intoCarriers(s, b.inputOf(s, args))...)
		}
		if s.isOutput() {
			signature.Results = append(signature.Results, slices.Repeat([]graph.Param{{Type: s.carrier}}, s.count)...)
		}
	}
	for _, n := range passed {
		signature.Params = append(signature.Params, graph.Param{Type: b.Type(n)})
	}
	callee := b.Make(ir.Assembly, graph.Ptr, a.key, graph.None)
	call := b.Call(graph.CallSite{Signature: signature, Attrs: a.attrs}, callee, passed...)

	parts, next := make([]graph.Node, b.p.types[in.typ].parts), int64(graph.ProjValue)
	way = b.Const(graph.I32, 0)
	for i := range a.slots {
		s := &a.slots[i]
		var x graph.Node
		switch {
		case !s.isOutput(), s.place == asm.InMemory && s.staged == 0 && s.address != asm.None:
			continue
		case s.carriedInMemory():
			x = b.Load(s.typ, addresses[i], graph.NewAccess(1, 0))
		default:
			x, next = b.outOfCarriers(s, call, next), next+int64(s.count)
		}
		switch {
		case s.isWay:
			way = x
		case s.address != asm.None:
			b.Store(b.node(args[s.address]), x, graph.NewAccess(1, 0))
		default:
			parts[s.result] = x
		}
	}
	return b.eachPart(in.typ, func(i int, _ part) graph.Node { return parts[i] }), way
}

func (b *builder) inputOf(s *slot, args []operand) graph.Node {
	x := b.node(args[s.input])
	if s.pointee != graph.Void {
		return b.Load(s.pointee, x, graph.NewAccess(1, 0))
	}
	return x
}

// placeInMemory gives the address of an operand, which then holds its input.
func (b *builder) placeInMemory(in *instruction, s *slot, args []operand) (address graph.Node) {
	switch {
	case s.staged == 0 && s.address != asm.None:
		address = b.node(args[s.address])
	case s.staged == 0 && s.givesAddress:
		return b.word(b.node(args[s.input]))
	default:
		size := max(powerOfTwoAbove(s.typ.Bytes()), xmmBytes)
		address = b.newLocal(in, size, xmmBytes)
	}
	if s.input != asm.None {
		b.Store(address, b.reinterpret(s.typ, b.inputOf(s, args)), graph.NewAccess(1, 0))
	}
	return address
}

// reinterpret gives as many of x's bits as t has, with zeros above them.
func (b *builder) reinterpret(t graph.Type, x graph.Node) graph.Node {
	if from := b.Type(x); from.Bits() != t.Bits() {
		x = b.Resize(graph.Zext, graph.Int(t.Bits()), b.bitcast(graph.Int(from.Bits()), x))
	}
	return b.bitcast(t, x)
}

func (b *builder) intoCarriers(s *slot, x graph.Node) []graph.Node {
	switch {
	case s.count == 2:
		x = b.reinterpret(graph.I128, x)
		return []graph.Node{b.reinterpret(graph.I64, x), b.reinterpret(graph.I64, b.withNumber(graph.LShr, x, 64))}
	case s.place == asm.OnStack && b.Type(x) != s.carrier:
		return []graph.Node{b.Convert(graph.FConvert, s.carrier, x)}
	}
	return []graph.Node{b.reinterpret(s.carrier, x)}
}

func (b *builder) outOfCarriers(s *slot, call graph.Node, first int64) graph.Node {
	x := b.Add(graph.Proj, s.carrier, first, call)
	if s.count == 2 {
		high := b.reinterpret(graph.I128, b.Add(graph.Proj, s.carrier, first+1, call))
		x = b.or(b.reinterpret(graph.I128, x), b.withNumber(graph.Shl, high, 64))
	}
	return b.reinterpret(s.typ, x)
}

// buildAssemblyGoto ends a block with a statement, and a switch on the way by which it left.
func (b *builder) buildAssemblyGoto(in *instruction) {
	operands := b.p.operandsOf(in)
	v, way := b.buildAssembly(in, operands)
	if in.result != 0 {
		if b.define(in.result, v); b.coroutine != nil {
			b.keepInFrame(in.result)
		}
	}
	b.setPhiInputs()
	succs := b.flow.Succs(b.block)
	var cases []graph.Case
	for i, label := range operands[b.p.assemblies[in.aux].args:] {
		if to := slices.Index(succs, b.target(label)); to != 0 {
			cases = append(cases, graph.Case{Value: int64(i), Way: int32(to)})
		}
	}
	b.leaveBy(way, cases)
}
