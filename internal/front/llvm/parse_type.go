package llvm

import "slices"

// namedType is a "%name = type" line. It is parsed when first needed, since it may name later ones.
type namedType struct {
	definition place
	id         typeID
	open       bool
}

func (p *parser) enter() {
	if p.depth++; p.depth > maxNesting {
		p.fail("this is nested deeper than the limit of %d", maxNesting)
	}
}

func (p *parser) leave() { p.depth-- }

func (p *parser) parseType() typeID {
	id := p.simpleType()
	if id != noType {
		p.next()
	} else {
		id = p.parseCompoundType()
	}
	if p.token == '*' {
		p.failTypedPointer()
	}
	if p.segment = noSegment; id == typePtr && p.is("addrspace") {
		p.segment = p.parseSegment()
		p.hasSegment = p.hasSegment || p.segment != noSegment
	}
	return id
}

func (p *parser) failTypedPointer() {
	p.refuse("typed pointers are not supported; " +
		"use clang 15 or later, or convert the file with 'opt -S' from LLVM 17 or later")
}

// simpleType is the type that the token spells by itself, or noType.
func (p *parser) simpleType() typeID {
	text := p.text()
	switch text {
	case "ptr": // the commonest come first
		return typePtr
	case "i32":
		return typeI32
	case "i64":
		return typeI64
	case "token": // only a coroutine has any, and they hold nothing
		return typeI1
	case "x86_mmx": // as LLVM 20 reads it
		return p.vectorType(typeI64, 1)
	case "ppc_fp128", "x86_amx", "target":
		p.refuse("the type %s is not supported", text)
	}
	if p.token == tokenLocal {
		return p.resolveType()
	}
	if p.token != tokenWord {
		return noType
	}
	width, ok := decimal(text[1:])
	if !ok || text[0] != 'i' {
		isNamed := func(t *typeInfo) bool { return t.name == text }
		return max(typeID(slices.IndexFunc(p.types[:typeFP128+1], isNamed)), noType)
	}
	if width < 1 || width > maxValueBits {
		p.fail("an integer must have 1 to %d bits", maxValueBits)
	}
	return p.intType(width)
}

func (p *parser) resolveType() typeID {
	named := p.unit.namedTypes[p.name()]
	switch {
	case named == nil:
		p.fail("the type %s is not defined", shorten(p.text()))
	case named.id != noType:
		return named.id
	case named.open:
		name, pos := shorten(p.text()), p.start
		if p.next(); p.token == '*' {
			p.failTypedPointer()
		}
		p.failAt(pos, "the type %s contains itself", name)
	}
	named.open = true
	name, saved := shorten(p.text()), p.lexer
	p.seek(named.definition)
	if p.is("opaque") {
		named.id = p.addType(&typeInfo{name: name})
	} else {
		p.enter()
		named.id = p.parseType()
		p.leave()
		if t := *p.types[named.id]; t.kind == kindStruct {
			t.name = name
			named.id = p.addType(&t)
		}
	}
	p.lexer = saved
	return named.id
}

func (p *parser) parseCompoundType() typeID {
	p.enter()
	var id typeID
	pos := p.start
	switch {
	case p.token == '{':
		id = p.parseStructType(false)
	case p.accept('['):
		count := p.parseCount()
		p.expectWord("x")
		id = p.arrayType(p.parseSizedType(), count)
		p.expect(']')
	case p.accept('<'):
		if p.token == '{' {
			id = p.parseStructType(true)
		} else {
			id = p.parseVectorType()
		}
		p.expect('>')
	default:
		p.expected("a type")
	}
	if t := p.types[id]; t.size > maxObjectSize {
		p.failAt(pos, "this type is larger than the limit of 2^46 bytes")
	} else if t.depth > maxNesting {
		p.failAt(pos, "this is nested deeper than the limit of %d", maxNesting)
	}
	p.leave()
	return id
}

func (p *parser) parseStructType(packed bool) typeID {
	first := len(p.typeStack)
	for p.next(); p.more(len(p.typeStack)-first, '}'); {
		member := p.parseSizedType()
		p.typeStack = append(p.typeStack, member)
	}
	id := p.structType(p.typeStack[first:], packed)
	p.typeStack = p.typeStack[:first]
	return id
}

func (p *parser) parseVectorType() typeID {
	pos := p.start
	if p.is("vscale") {
		p.refuse("scalable vectors are not supported")
	}
	lanes := p.parseCount()
	p.expectWord("x")
	elem := p.parseSizedType()
	if p.types[elem].kind >= kindVector {
		p.failAt(pos, "the lanes of a vector must be integers, floats or pointers")
	}
	return p.checkedVectorType(pos, elem, lanes)
}

func (p *parser) checkedVectorType(pos int32, elem typeID, lanes int64) typeID {
	if lanes < 1 || lanes > maxLanes || lanes*p.types[elem].value.Bits() > maxValueBits {
		p.failAt(pos, "a vector must have 1 to %d lanes and at most %d bits", maxLanes, maxValueBits)
	}
	return p.vectorType(elem, lanes)
}

func (p *parser) parseSizedType() typeID {
	pos := p.start
	id := p.parseType()
	if p.types[id].align == 0 {
		if p.token == '(' {
			p.failTypedPointer()
		}
		p.failAt(pos, "the type %s has no size", p.spell(id))
	}
	return id
}

// parseValueType parses the type of something that a function computes with.
func (p *parser) parseValueType() typeID {
	pos := p.start
	id := p.parseType()
	if p.types[id].value == 0 {
		p.checkValueType(pos, id)
	}
	return id
}

func (p *parser) checkValueType(pos int32, id typeID) {
	switch t := p.types[id]; {
	case t.align == 0:
		p.failAt(pos, "a value cannot have the type %s", p.spell(id))
	case t.parts > maxParts:
		p.refuseAt(pos, "a value of type %s is not supported: it may have at most %d parts; "+
			"keep it in memory and copy it with llvm.memcpy", p.spell(id), maxParts)
	}
}
