package llvm

import (
	"cmp"

	"pablo/graph"
)

var fastMath = map[string]graph.Flags{
	"nnan": graph.NoNaNs, "ninf": graph.NoInfinities, "nsz": graph.NoSignedZeros, "arcp": graph.Reciprocals,
	"contract": graph.Contracts, "reassoc": graph.Reassociates, "fast": 2*graph.Reassociates - 1,
	"afn": 0, // it allows functions that are less exact, and we call the exact ones
}

// parseFastMath is parseFlags for an instruction on floats.
func (p *parser) parseFastMath() (flags graph.Flags) {
	for ; p.token == tokenWord; p.next() {
		flag, ok := fastMath[p.text()]
		if !ok {
			break
		}
		flags |= flag
	}
	p.fastMath = p.fastMath || flags != 0
	return flags
}

// parseFlags takes the words that may follow an opcode. Only the promises that we use are kept.
func (p *parser) parseFlags() (flags graph.Flags) {
	for p.token == tokenWord {
		switch p.text() {
		case "nuw":
			flags |= graph.NoUnsignedWrap
		case "nsw":
			flags |= graph.NoSignedWrap
		case "exact":
			flags |= graph.Exact
		case "inbounds":
			flags |= graph.InBounds
		case "disjoint":
			flags |= graph.Disjoint
		case "nusw", "nneg", "samesign", "fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc", "inrange":
		default:
			return flags
		}
		// The parenthesis of a constant expression may follow any flag, but inrange has its own.
		if p.is("inrange") {
			p.skipWord()
		} else {
			p.next()
		}
	}
	return flags
}

// openOperands takes the parenthesis that a constant expression has before its operands.
func (p *parser) openOperands() {
	if p.depth > 0 {
		p.expect('(')
	}
}

// pushTyped reads an operand, with its type, for the instruction at hand.
func (p *parser) pushTyped() operand {
	o := p.parseTypedOperand()
	p.push(o)
	return o
}

func (p *parser) pushOfKind(in *instruction, kind typeKind) operand {
	o := p.pushTyped()
	p.checkOperand(p.types[o.typ].kind == kind, in, o.typ)
	return o
}

// parsePair reads two operands of one type, which an instruction spells once and an expression twice.
func (p *parser) parsePair() typeID {
	p.openOperands()
	id := p.parseValueType()
	p.push(p.parseOperand(id))
	if p.expect(','); p.depth > 0 {
		p.expectType(id)
	}
	p.push(p.parseOperand(id))
	return id
}

// checkOperand fails unless ok, which says that the instruction suits an operand of that type.
func (p *parser) checkOperand(ok bool, in *instruction, id typeID) {
	if !ok {
		p.failAt(in.pos, "%s cannot take the type %s here", p.textAt(in.pos), p.spell(id))
	}
}

func (p *parser) parseIntBinary(in *instruction) {
	flags := p.parseFlags()
	in.typ = p.parsePair()
	p.checkOperand(p.scalarKind(in.typ) == kindInt, in, in.typ)
	switch in.op {
	case graph.Add, graph.Sub, graph.Mul, graph.Shl:
		in.flags = flags & (graph.NoUnsignedWrap | graph.NoSignedWrap)
	case graph.UDiv, graph.SDiv, graph.LShr, graph.AShr:
		in.flags = flags & graph.Exact
	case graph.Or:
		// LLVM makes this of a sum without carries. As a sum it can join an address.
		if flags&graph.Disjoint != 0 && (in.typ == typeI32 || in.typ == typeI64) {
			in.op, in.flags = graph.Add, graph.NoUnsignedWrap|graph.NoSignedWrap
		}
	}
}

func (p *parser) parseFloatBinary(in *instruction) {
	in.flags = p.parseFastMath()
	in.typ = p.parsePair()
	p.checkOperand(p.scalarKind(in.typ) == kindFloat, in, in.typ)
}

func (p *parser) parseUnary(in *instruction) {
	p.parseFlags()
	x := p.pushTyped()
	p.checkOperand(in.op == graph.Freeze || p.scalarKind(x.typ) == kindFloat, in, x.typ)
	in.typ = x.typ
}

func (p *parser) parseCompare(in *instruction) {
	if in.op == graph.FCmp {
		in.flags = p.parseFastMath()
	}
	p.parseFlags()
	in.aux = p.parseCondition(in.op)
	id := p.parsePair()
	kind := p.scalarKind(id)
	p.checkOperand(kind == kindFloat == (in.op == graph.FCmp) && kind < kindVector, in, id)
	in.typ = p.shapedLike(id, typeI1)
}

func (p *parser) parseCondition(op graph.Op) int64 {
	for c := range 2 * graph.FloatUnordered {
		isInt := op == graph.Cmp && graph.Cond(c) <= graph.Sgt
		if isInt && p.acceptWord(graph.Cond(c).String()) || op == graph.FCmp && p.acceptWord(c.String()) {
			return int64(c)
		}
	}
	p.expected("a condition")
	return 0
}

// How the width of a cast's result compares with its operand's.
const (
	narrower = -1
	anyWidth = 0
	wider    = 1
)

func (p *parser) parseCastOperand(in *instruction) (from typeID) {
	p.parseFlags()
	p.openOperands()
	x := p.pushTyped()
	p.expectWord("to")
	in.typ = p.parseValueType()
	return x.typ
}

func (p *parser) checkCast(ok bool, in *instruction, from typeID) {
	if !ok {
		p.failAt(in.pos, "%s cannot turn %s into %s", p.textAt(in.pos), p.spell(from), p.spell(in.typ))
	}
}

func (p *parser) parseCast(in *instruction, fromKind, toKind typeKind, want int) {
	from := p.parseCastOperand(in)
	order := cmp.Compare(p.types[in.typ].value.Bits(), p.types[from].value.Bits())
	p.checkCast(p.scalarKind(from) == fromKind && p.scalarKind(in.typ) == toKind &&
		p.lanes(from) == p.lanes(in.typ) && (want == anyWidth || want == order), in, from)
	if in.op == graph.Bitcast { // between a pointer and an integer
		in.op = [...]graph.Op{graph.Trunc, graph.Bitcast, graph.Zext}[order+1]
	}
}

func (p *parser) parseBitcast(in *instruction) {
	from := p.parseCastOperand(in)
	x, y := p.types[from].value, p.types[in.typ].value
	p.checkCast(x != graph.Void && x.Bits() == y.Bits(), in, from)
}

func (p *parser) parseSelect(in *instruction) {
	p.parseFlags()
	p.openOperands()
	cond := p.pushTyped()
	p.expect(',')
	x := p.pushTyped()
	p.expect(',')
	p.push(p.parseOperandOf(x.typ))
	p.checkOperand(cond.typ == typeI1 || cond.typ == p.shapedLike(x.typ, typeI1), in, cond.typ)
	in.typ = x.typ
}

func (p *parser) parsePhi(in *instruction) {
	p.parseFlags()
	in.typ = p.parseValueType()
	for more := p.token == '['; more; more = p.acceptComma() {
		p.expect('[')
		p.push(p.parseOperand(in.typ))
		p.expect(',')
		p.push(p.parseLabelName())
		p.expect(']')
	}
}

func (p *parser) parseVector(in *instruction) operand {
	p.openOperands()
	vector := p.pushOfKind(in, kindVector)
	p.expect(',')
	return vector
}

func (p *parser) parseElementAccess(in *instruction) {
	vector := p.parseVector(in)
	in.typ = p.scalar(vector.typ)
	if in.opcode == opInsertElement {
		p.push(p.parseOperandOf(in.typ))
		p.expect(',')
		in.typ = vector.typ
	}
	p.pushOfKind(in, kindInt)
}

func (p *parser) parseShuffle(in *instruction) {
	vector := p.parseVector(in)
	p.push(p.parseOperandOf(vector.typ))
	p.expect(',')
	mask := p.pushTyped()
	p.checkOperand(p.lanes(mask.typ) > 0 && p.scalar(mask.typ) == typeI32, in, mask.typ)
	valid := mask.kind == operandInt
	if mask.kind == operandExpression {
		e := &p.expressions[mask.index]
		valid = e.opcode == opAggregate
		for _, lane := range p.operandsOf(e) {
			valid = valid && lane.kind == operandInt && uint64(lane.value) < uint64(2*p.lanes(vector.typ))
		}
	}
	if !valid {
		p.failAt(mask.pos, "a shuffle's mask must be a constant list of lanes that exist")
	}
	in.typ = p.checkedVectorType(mask.pos, p.scalar(vector.typ), int64(p.lanes(mask.typ)))
}

func (p *parser) parseMemberAccess(in *instruction) {
	aggregate := p.pushTyped()
	var value operand
	if in.opcode == opInsertValue {
		p.expect(',')
		value = p.pushTyped()
	}
	in.typ = aggregate.typ
	p.expect(',')
	for more := true; more; more = p.acceptComma() {
		t, pos := p.types[in.typ], p.start
		index := p.parseCount()
		if !t.isAggregate() || index >= t.count {
			p.failAt(pos, "the type %s has no member %d", p.spell(in.typ), index)
		}
		m := p.member(t, index)
		in.typ, in.aux = m.typ, in.aux+int64(m.part)
	}
	if in.opcode == opInsertValue {
		p.checkOperand(value.typ == in.typ, in, value.typ)
		in.typ = aggregate.typ
	}
}
