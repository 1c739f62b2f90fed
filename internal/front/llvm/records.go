package llvm

import (
	"math"
	"slices"

	"pablo/internal/base/dense"
	"pablo/internal/debug/metadata"
	"pablo/internal/obj"
)

// record is a debug record of a variable, in either of LLVM's spellings. What it names is no use of that,
// as it must not change the code.
type record struct {
	*obj.Record
	subject  operand // a local, a symbol or a number of a word or less; any other has noType
	from, to int64   // the bits of the variable that it speaks of
	before   int32   // the line of the next instruction

	// Of a dbg_assign.
	address   operand // the memory that holds the variable
	store     metadata.Node
	isAtStart bool // the address is that of the whole variable
	isStored  bool // the body still has the store that it speaks of
}

// local is the index of the local that a record's operand is, or zero.
func (o operand) local() int32 {
	if o.kind != operandLocal {
		return 0
	}
	return o.index
}

// debugNotes is what the body at hand tells a debugger.
type debugNotes struct {
	records  []record
	labels   []metadata.LabelledLines
	stores   []metadata.Node // the DIAssignIDs of its instructions
	location metadata.Node   // of the last instruction
	called   record          // one that is spelled as a call, until its location is known
	slab     dense.Slab[obj.Record]
}

func (n *debugNotes) reset() {
	n.records, n.labels, n.stores, n.called = n.records[:0], nil, n.stores[:0], record{}
}

// parseRecord reads one that is spelled #dbg_kind(operands, location).
func (p *parser) parseRecord() {
	if !p.unit.Module.Debug.Variables {
		p.skipWord()
		return
	}
	kind := p.text()[min(len("#dbg_"), len(p.text())):]
	p.next()
	r := p.parseRecordOperands(kind)
	p.addRecord(r, p.parseNextNode())
	p.expect(')')
}

// parseCalledRecord reads the arguments of llvm.dbg.kind.
func (p *parser) parseCalledRecord(kind string) {
	p.notes.called = p.parseRecordOperands(kind)
	p.expect(')')
}

// parseRecordOperands gives no Record for a label, or for a variable that has no number.
func (p *parser) parseRecordOperands(kind string) (r record) {
	line := p.line
	if p.expect('('); kind == "label" {
		p.acceptWord("metadata")
		p.notes.labels = append(p.notes.labels, metadata.LabelledLines{Label: p.parseNode(), First: line})
		return r
	}
	r.subject = p.parseSubject()
	variable := p.parseNextNode()
	expression, isSpelled := p.parseNextExpression(&r)
	if !isSpelled {
		r.subject = operand{}
	}
	if kind == "assign" {
		r.store = p.parseNextNode()
		p.expect(',')
		r.address = p.parseSubject()
		offset, isSpelled := p.parseNextExpression(new(record))
		r.isAtStart = isSpelled && offset == ""
	}
	if variable > 0 {
		r.Record = p.notes.slab.New()
		*r.Record = obj.Record{Variable: variable.Number(), Expression: expression, Declares: kind == "declare"}
	}
	return r
}

func (p *parser) addRecord(r record, location metadata.Node) {
	if r.Record != nil && location > 0 {
		r.Location = location.Number()
		p.notes.records = append(p.notes.records, r)
	}
}

// parseSubject leaves a local to finishRecords, since its definition may come later.
func (p *parser) parseSubject() (o operand) {
	const wordSize = 8
	p.acceptWord("metadata")
	id := noType
	if p.token == tokenWord {
		id = p.simpleType()
	}
	switch p.skip(); {
	case p.token == tokenLocal:
		o = operand{kind: operandLocal, pos: p.start}
	case p.token == tokenGlobal:
		if g := p.parseGlobalName(); g.symbol != 0 {
			o = operand{kind: operandSymbol, typ: typePtr, index: int32(g.symbol)}
		}
	case id == noType || p.types[id].size > wordSize:
	case p.token == tokenNumber || p.is("null") || p.is("true") || p.is("false"):
		if o = p.parseOperand(id); id == typeI1 {
			o.value &= 1 // a debugger reads a whole byte
		}
	}
	for p.token != ',' && p.token != ')' {
		p.skip()
	}
	return o
}

func (p *parser) parseNextNode() metadata.Node {
	if p.atPrinted(printedNode) {
		if n := p.acceptNumbered(len(printedNode)); n != 0 {
			return n
		}
	}
	p.expect(',')
	p.acceptWord("metadata")
	return p.parseNode()
}

// parseNextExpression gives what is between the parentheses of a DIExpression, and gives r its fragment.
func (p *parser) parseNextExpression(r *record) (text string, isSpelled bool) {
	r.from, r.to = 0, math.MaxInt64
	if p.atPrinted(printedExpression) {
		p.seek(place{p.start + int32(len(printedExpression)), p.line})
		return "", true
	}
	p.expect(',')
	if p.acceptWord("metadata"); !p.acceptWord("!DIExpression") {
		p.skipMetadata()
		return "", false
	}
	start := p.end
	for p.expect('('); p.token != ')'; {
		if p.acceptWord("DW_OP_LLVM_fragment") {
			p.expect(',')
			r.from = p.parseCount()
			p.expect(',')
			r.to = r.from + p.parseCount()
		} else {
			p.skip()
		}
	}
	text = p.source[start:p.start]
	p.next()
	return text, true
}

// placeRecords puts those that wait in front of an instruction.
func (n *debugNotes) placeRecords(line int32) {
	for i := len(n.records) - 1; i >= 0 && n.records[i].before == 0; i-- {
		n.records[i].before = line
	}
}

// endBlock ends the labels that are open at its last line.
func (n *debugNotes) endBlock(line int32) {
	for i := len(n.labels) - 1; i >= 0 && n.labels[i].Last == 0; i-- {
		n.labels[i].Last = line
	}
}

// finishRecords follows the body's last block.
func (p *parser) finishRecords() {
	end := p.lexer
	slices.Sort(p.notes.stores)
	for i := range p.notes.records {
		r := &p.notes.records[i]
		p.resolveSubject(&r.subject)
		if r.store != 0 {
			p.resolveSubject(&r.address)
			_, r.isStored = slices.BinarySearch(p.notes.stores, r.store)
		}
	}
	p.lexer = end
}

func (p *parser) resolveSubject(o *operand) {
	if o.kind != operandLocal {
		return
	}
	p.seek(place{pos: o.pos})
	o.index = p.findLocal()
	o.typ = p.locals[o.index].typ
}
