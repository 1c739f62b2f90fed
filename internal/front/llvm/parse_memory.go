package llvm

import (
	"math/bits"
	"slices"

	"pablo/graph"
)

func (p *parser) parseElementPointer(in *instruction) {
	in.flags = p.parseFlags() & graph.InBounds
	p.openOperands()
	id := p.parseSizedType()
	p.expect(',')
	base := p.pushTyped()
	p.checkOperand(p.scalar(base.typ) == typePtr, in, base.typ)
	in.typ = base.typ
	for first := true; p.acceptComma(); first = false {
		p.acceptWord("inrange")
		index := p.parseTypedOperand()
		lanes := p.lanes(index.typ)
		if lanes > 0 && in.typ == typePtr {
			in.typ = p.checkedVectorType(index.pos, typePtr, int64(lanes))
		}
		p.checkOperand(p.scalarKind(index.typ) == kindInt && (lanes == 0 || lanes == p.lanes(in.typ)), in, index.typ)
		if t := p.types[id]; !first && t.kind == kindStruct {
			f := t.fields[p.fieldIndex(id, index)]
			id, in.aux = f.typ, in.aux+f.offset
			continue
		} else if !first {
			if t.kind < kindVector {
				p.failAt(index.pos, "the type %s has no members", p.spell(id))
			}
			id = t.elem
		}
		if index.scale = p.types[id].size; index.kind == operandInt {
			in.aux += index.value * index.scale
		} else {
			p.push(index)
		}
	}
}

// fieldIndex is the value of an index into a struct. A vector must be the same in every lane.
func (p *parser) fieldIndex(id typeID, index operand) int64 {
	if lanes := p.elements(index); lanes != nil && p.expressions[index.index].opcode == opAggregate {
		differs := func(o operand) bool { return o.kind != operandInt || o.value != lanes[0].value }
		if !slices.ContainsFunc(lanes, differs) {
			index = lanes[0]
		}
	}
	if index.kind != operandInt || uint64(index.value) >= uint64(p.types[id].count) {
		p.failAt(index.pos, "expected the number of a field of %s", p.spell(id))
	}
	return index.value
}

func (in *instruction) setAlign(align int64) {
	in.alignLog = uint8(bits.TrailingZeros64(uint64(align)))
}

// parseAccessAlign reads the alignment that may end an access to a value of the given type.
func (p *parser) parseAccessAlign(in *instruction, id typeID) {
	in.setAlign(p.types[id].align)
	if p.acceptComma() {
		p.expectWord("align")
		in.setAlign(p.parseAlign(maxPointerAlign))
	}
}

func (p *parser) parseAlloca(in *instruction) {
	if p.is("inalloca") || p.is("swifterror") {
		p.refuse("alloca %s is not supported", p.text())
	}
	in.allocated = p.parseSizedType()
	t := p.types[in.allocated]
	in.typ, in.aux = typePtr, t.size
	in.setAlign(t.align)
	count := operand{typ: typeI64, value: 1}
	for p.acceptComma() {
		switch {
		case p.acceptWord("align"):
			in.setAlign(p.parseAlign(maxObjectAlign))
		case p.is("addrspace"):
			p.parseAddressSpace()
		default:
			count = p.parseTypedOperand()
			p.checkOperand(p.types[count.typ].kind == kindInt, in, count.typ)
		}
	}
	p.push(count)
}

// parseAccessKind takes the words that may follow load or store.
func (p *parser) parseAccessKind(in *instruction) (atomic bool) {
	atomic = p.acceptWord("atomic")
	p.parseVolatile(in)
	return atomic
}

func (p *parser) parseVolatile(in *instruction) {
	if p.acceptWord("volatile") {
		in.order |= graph.Volatile
	}
}

func (p *parser) parseLoad(in *instruction) {
	atomic := p.parseAccessKind(in)
	in.typ = p.parseValueType()
	p.expect(',')
	p.finishAccess(in, in.typ, atomic)
}

func (p *parser) parseStore(in *instruction) {
	atomic := p.parseAccessKind(in)
	value := p.parseTypedOperand()
	p.expect(',')
	p.finishAccess(in, value.typ, atomic)
	p.push(value)
}

// finishAccess reads a load or a store from its address on.
func (p *parser) finishAccess(in *instruction, id typeID, atomic bool) {
	p.expectType(typePtr)
	if in.segment = p.segment; in.segment != noSegment && (atomic || p.types[id].isAggregate()) {
		p.refuseAt(in.pos, "an access to a segment cannot be atomic, or of an aggregate")
	}
	address := p.parseOperand(typePtr)
	p.push(address)
	if atomic {
		p.checkAtomic(in, id)
		p.parseOrdering(in)
	}
	p.parseAccessAlign(in, id)
	if t := p.types[id].value; address.kind == operandLocal && in.order == 0 && in.segment == 0 && t != graph.Void {
		if l := &p.locals[address.index]; l.content == t || l.content == graph.Void {
			l.content = t
			l.escapes--
		}
	}
}

func (p *parser) checkAtomic(in *instruction, id typeID) {
	if size := p.types[id].value.Bits(); size < 8 || size&(size-1) != 0 {
		p.failAt(in.pos, "an atomic access must have a power of two bytes, which %s has not", p.spell(id))
	}
}

var orderings = map[string]graph.Order{
	"unordered": graph.Unordered, "monotonic": graph.Relaxed, "acquire": graph.Acquire, "release": graph.Release,
	"acq_rel": graph.AcquireRelease, "seq_cst": graph.Sequential,
}

// parseOrdering keeps the stronger of the two that a cmpxchg has.
func (p *parser) parseOrdering(in *instruction) {
	if p.acceptWord("syncscope") {
		p.expect('(')
		if p.parseString() == "singlethread" {
			in.order |= graph.OneThread
		}
		p.expect(')')
	}
	old, ordering := in.order.Ordering(), orderings[p.text()]
	switch {
	case ordering == graph.NotAtomic:
		p.expected("a memory ordering")
	case old == graph.Release && ordering == graph.Acquire:
		ordering = graph.AcquireRelease
	}
	in.order = in.order&^old | max(old, ordering)
	p.next()
}

func (p *parser) parseAtomicOperands(in *instruction) typeID {
	p.push(p.parseOperandOf(typePtr))
	p.expect(',')
	value := p.pushTyped()
	p.checkAtomic(in, value.typ)
	return value.typ
}

func (p *parser) parseReadModifyWrite(in *instruction) {
	p.parseVolatile(in)
	index := slices.IndexFunc(updates, func(u update) bool { return p.is(u.name) })
	if index < 0 {
		p.expected("an operation of atomicrmw")
	}
	p.next()
	in.aux, in.typ = int64(index), p.parseAtomicOperands(in)
	kind := updates[index].kind
	onFloats := kind == kindFloat && p.scalarKind(in.typ) == kindFloat
	p.checkOperand(kind == kindOther || kind == p.types[in.typ].kind || onFloats, in, in.typ)
	p.parseOrdering(in)
	p.parseAccessAlign(in, in.typ)
}

func (p *parser) parseCompareExchange(in *instruction) {
	p.acceptWord("weak")
	p.parseVolatile(in)
	id := p.parseAtomicOperands(in)
	p.checkOperand(p.types[id].value.IsInt(), in, id)
	p.expect(',')
	p.push(p.parseOperandOf(id))
	p.parseOrdering(in)
	p.parseOrdering(in)
	p.parseAccessAlign(in, id)
	in.typ = p.structType([]typeID{id, typeI1}, false)
}

func (p *parser) parseVaArg(in *instruction) {
	p.push(p.parseOperandOf(typePtr))
	p.expect(',')
	in.typ = p.parseValueType()
	if t := p.types[in.typ]; !t.value.IsWord() && t.value.Bits() != 128 && t.kind != kindFloat {
		p.refuseAt(in.pos, "va_arg of %s is not supported; read the va_list's fields, as clang does", p.spell(in.typ))
	}
}
