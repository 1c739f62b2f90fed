package llvm

import (
	"math/big"
	"strconv"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/debug/metadata"
	"pablo/internal/target/cpu"
)

// parser reads types, constants and function bodies. Its lists are reused from one body to the next.
type parser struct {
	lexer
	typeTable
	unit   *Unit
	depth  int // of the type or constant at hand
	header header
	cpu    cpu.Features // of the module
	caller *global      // whose body is being read; nil at the top level

	// The rows of the table of requests leave their results here.
	requestPos int32
	attrs      functionAttrs
	link       linkage
	convention convention
	segment    segment // of the last pointer type
	hasSegment bool    // the instruction at hand has spelled one
	param      graph.Param
	paramAlign int64
	pointee    typeID
	node       metadataNode
	list       operand // the value of one of LLVM's own variables
	flagLists  []place

	stack       []operand // of the instruction at hand, and of the expressions within it
	operands    []operand
	expressions []instruction
	bigs        []*big.Int

	function          *global // nil at the top level
	code              []instruction
	blocks            []block
	locals            []local // entry 0 is unused; the parameters come next
	numbered          []int32
	named             map[string]int32
	nextNumber        int64
	numberLimit       int64 // higher numbers are kept in named
	sites             []graph.CallSite
	called            []*intrinsic
	assemblies        []assembly
	transfers         []int32       // the calls of await_suspend that name a coroutine to resume
	forwarded         []graph.Param // what a musttail call with "..." adds to the parameters
	callsReturnsTwice bool
	fastMath          bool      // some instruction has fast-math flags
	vagueLifetimes    bool      // some lifetime starts at a pointer that is not an alloca
	callTargets       []operand // the labels of the invoke at hand
	pads              []landingPad
	notes             debugNotes
	locations         []metadata.Node // by line, if those of this body are wanted

	typeStack    []typeID
	partScratch  []part
	byteScratch  []byte
	paramScratch graph.Signature
}

// block is a range of parser.code.
type block struct {
	first, end int32
	label      int32 // indexes parser.locals
	line       int32
	number     int64 // if it has no label
}

// local is a name with a %: a value or a label.
type local struct {
	typ   typeID
	block cfg.Block // where it is defined, or cfg.None
	pos   int32     // of its definition or, before that, of its first use; zero if it has no name

	isAlloca bool // set once the body is parsed

	// If it is only the address of loads and stores of one type, escapes is zero and content is that type.
	escapes int32
	content graph.Type
}

func (p *parser) push(o operand) { p.stack = append(p.stack, o) }

func (p *parser) takeOperands(in *instruction, first int) {
	in.first, in.count = int32(len(p.operands)), int32(len(p.stack)-first)
	p.operands = append(p.operands, p.stack[first:]...)
	p.stack = p.stack[:first]
}

func (p *parser) operandsOf(in *instruction) []operand {
	return p.operands[in.first : in.first+in.count]
}

func (p *parser) reset(b body) {
	p.function, p.depth, p.callsReturnsTwice, p.fastMath = b.function, 0, false, false
	p.callTargets, p.pads = p.callTargets[:0], p.pads[:0]
	p.notes.reset()
	p.stack, p.operands, p.expressions, p.bigs = p.stack[:0], p.operands[:0], p.expressions[:0], p.bigs[:0]
	p.code, p.blocks, p.locals = p.code[:0], p.blocks[:0], append(p.locals[:0], local{})
	p.sites, p.called, p.assemblies, p.typeStack = p.sites[:0], p.called[:0], p.assemblies[:0], p.typeStack[:0]
	p.forwarded, p.transfers = nil, nil
	p.numbered, p.nextNumber, p.numberLimit = p.numbered[:0], 0, int64(b.end-b.header.pos)
	// Clearing a map takes as long as it ever was.
	if p.named == nil || len(p.named) > 512 {
		p.named = map[string]int32{}
	}
	clear(p.named)
}

func (p *parser) parseBody(b body) {
	p.reset(b)
	p.seek(b.header)
	p.checkMet(p.start, &b.function.attrs, false)
	p.caller = b.function
	isExposed := b.function.inData || !p.unit.Module.Symbols[b.function.symbol].IsLocal()
	if isExposed && b.function.signature != nil {
		p.checkPassing(p.start, b.function, b.function.signature)
	}
	h := p.parseHeader()
	rest := p.here()
	if h.result.typ != typeVoid {
		p.checkValueType(h.result.pos, h.result.typ)
		p.checkPassable(h.result.pos, h.result.typ, true)
	}
	for _, param := range h.params {
		p.checkValueType(param.pos, param.typ)
		p.checkPassable(param.pos, param.typ, false)
		index := int32(0)
		if param.name != 0 {
			p.seek(place{pos: param.name})
			index = p.nameDefinition()
		}
		p.define(index, param.name, param.typ)
	}
	for p.seek(rest); p.token != '{'; {
		p.skip()
	}
	for p.next(); len(p.blocks) == 0 || p.token != '}'; {
		if p.is("uselistorder") {
			p.skipLine()
		} else {
			p.parseBlock()
		}
	}
	if p.end != b.end {
		p.fail("the braces of this function do not match")
	}
	p.finishRecords()
	for _, l := range p.locals[1:] {
		if l.block == cfg.None {
			p.failAt(l.pos, "%s is not defined", p.textAt(l.pos))
		}
	}
}

func (p *parser) parseBlock() {
	b := block{first: int32(len(p.code)), line: p.line}
	if pos := p.start; p.token == tokenLabel {
		b.label = p.define(p.nameDefinition(), pos, typeLabel)
		p.next()
	} else {
		b.number = p.nextNumber
		b.label = p.define(0, 0, typeLabel)
	}
	for pastPhis := false; ; {
		in := p.parseInstruction()
		if in.opcode == opPhi && pastPhis {
			p.failAt(in.pos, "a phi must come before the other instructions of its block")
		}
		pastPhis = pastPhis || in.opcode != opPhi
		if in.opcode == opNothing {
			dense.Pop(&p.code)
			p.addRecord(p.notes.called, p.notes.location)
			p.notes.called.Record = nil
		} else if p.notes.placeRecords(in.line); in.opcode.endsBlock() {
			p.notes.endBlock(in.line)
			break
		}
	}
	b.end = int32(len(p.code))
	p.blocks = append(p.blocks, b)
}

func (p *parser) parseInstruction() *instruction {
	for p.token == tokenGroup {
		p.parseRecord()
	}
	var result, namePos int32
	line := p.line
	if p.token == tokenLocal {
		namePos, result = p.start, p.nameDefinition()
		p.passDefined()
	}
	syntax, ok := syntaxes[p.text()]
	if !ok {
		if p.token == '}' || p.token == tokenLabel {
			p.fail("a block must end with ret, br, switch, indirectbr or unreachable")
		}
		p.expected("an instruction")
	}
	p.code = append(p.code, instruction{opcode: syntax.opcode, op: syntax.op, typ: typeVoid, pos: p.start, line: line})
	in := &p.code[len(p.code)-1]
	p.next()
	p.hasSegment = false
	if syntax.parse(p, in); p.hasSegment {
		p.checkSegment(in)
	}
	p.takeOperands(in, 0)
	if p.notes.location = 0; p.token == ',' || p.token == tokenMetadata {
		p.parseAttachments(in)
	}
	if in.typ != typeVoid {
		in.result = p.define(result, namePos, in.typ)
	} else if result != 0 {
		p.failAt(namePos, "this instruction has no result to name")
	}
	if len(p.callTargets) > 0 {
		return p.finishInvoke(in)
	}
	return in
}

// acceptComma takes a comma, and reports whether more than metadata follows it.
func (p *parser) acceptComma() bool {
	return p.token == ',' && !p.atPrinted(printedLocation) && p.accept(',') && p.token != tokenMetadata
}

// number is the token's value, if it is a local or a label that is numbered rather than named.
func (p *parser) number() (int64, bool) {
	if p.token == tokenLabel {
		return decimal(p.source[p.start : p.end-1])
	}
	return decimal(p.source[p.start+1 : p.end])
}

// findLocal returns the local that the token names, which is new if this is its first mention.
func (p *parser) findLocal() int32 {
	if number, ok := p.number(); ok {
		return p.findNumbered(number)
	}
	return p.findNamed(p.name())
}

func (p *parser) findNumbered(number int64) int32 {
	if number >= int64(len(p.numbered)) {
		if number > p.numberLimit {
			return p.findNamed("\x00" + strconv.FormatInt(number, 10))
		}
		p.numbered = dense.Extended(p.numbered, int(number)+64)
	}
	if p.numbered[number] == 0 {
		p.numbered[number] = p.newLocal()
	}
	return p.numbered[number]
}

func (p *parser) findNamed(name string) int32 {
	index := p.named[name]
	if index == 0 {
		index = p.newLocal()
		p.named[name] = index
	}
	return index
}

func (p *parser) newLocal() int32 {
	p.locals = append(p.locals, local{block: cfg.None, pos: p.start})
	return int32(len(p.locals) - 1)
}

// nameDefinition is findLocal for a name that is about to be defined.
func (p *parser) nameDefinition() int32 {
	if number, ok := p.number(); ok {
		p.nextNumber = number + 1
		return p.findNumbered(number)
	}
	return p.findNamed(p.name())
}

// define defines a local in the block at hand. If index is zero, it takes the next number.
func (p *parser) define(index, pos int32, id typeID) int32 {
	if index == 0 {
		index = p.findNumbered(p.nextNumber)
		p.nextNumber++
	}
	l := &p.locals[index]
	if l.block != cfg.None {
		if pos == 0 {
			p.fail("%%%d is defined twice", p.nextNumber-1)
		}
		p.failAt(pos, "%s is defined twice", p.textAt(pos))
	}
	if l.typ != noType && l.typ != id {
		p.failAt(l.pos, "%s has the type %s, not %s", p.textAt(l.pos), p.spell(id), p.spell(l.typ))
	}
	l.typ, l.block, l.pos = id, cfg.Block(len(p.blocks)), pos
	return index
}

func (p *parser) useLocal(id typeID) int32 {
	index := p.findLocal()
	l := &p.locals[index]
	if l.typ != id {
		if l.typ != noType {
			p.fail("%s has the type %s, not %s", shorten(p.text()), p.spell(l.typ), p.spell(id))
		}
		l.typ = id
	}
	l.escapes++
	return index
}

// localName is a local's name without its sigil.
func (p *parser) localName(index int32) string {
	pos := p.locals[index].pos
	if pos == 0 {
		return ""
	}
	return p.at(pos).name()
}
