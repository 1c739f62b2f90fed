package llvm

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"pablo/graph"
	"pablo/internal/debug/metadata"
	"pablo/internal/ir"
)

type operandKind uint8

const (
	operandInt        operandKind = iota // value is its bits, sign-extended; any type's zero is one of these
	operandLocal                         // index is of parser.locals
	operandSymbol                        // index is the obj.SymbolID
	operandBig                           // index is of parser.bigs
	operandExpression                    // index is of parser.expressions
)

// operand is a use of a value.
type operand struct {
	value int64
	scale int64 // what an index of getelementptr is multiplied by
	typ   typeID
	index int32
	pos   int32
	kind  operandKind
}

func (p *parser) parseTypedOperand() operand { return p.parseOperand(p.parseValueType()) }

// parseOperandOf parses an operand, with its type, which must be want.
func (p *parser) parseOperandOf(want typeID) operand {
	p.expectType(want)
	return p.parseOperand(want)
}

func (p *parser) expectType(want typeID) {
	pos := p.start
	if got := p.parseType(); got != want {
		p.failAt(pos, "expected the type %s, found %s", p.spell(want), p.spell(got))
	}
}

func (p *parser) parseOperand(id typeID) operand {
	o := operand{typ: id, pos: p.start}
	switch p.token {
	case tokenLocal:
		if p.function == nil || p.depth > 0 {
			p.fail("a constant cannot use %s", shorten(p.text()))
		}
		o.kind, o.index = operandLocal, p.useLocal(id)
		p.next()
	case tokenNumber:
		p.parseNumber(&o)
	case tokenGlobal:
		p.checkConstant(id == typePtr, id)
		pos := p.start
		g := p.parseGlobalName()
		p.noteAddress(pos, g)
		if g.symbol == 0 {
			p.failAt(o.pos, "@%s has no address", shorten(g.name))
		}
		o.kind, o.index = operandSymbol, int32(g.symbol)
	case tokenWord:
		p.parseWordConstant(&o)
	case '[', '{', '<':
		first := len(p.stack)
		p.parseMembers(id, func(m field) { p.push(p.parseOperand(m.typ)) })
		p.finishAggregate(&o, first)
	default:
		p.expected("a value")
	}
	return o
}

func (p *parser) checkConstant(ok bool, id typeID) {
	if !ok {
		p.fail("'%s' cannot have the type %s", shorten(p.text()), p.spell(id))
	}
}

func (p *parser) parseWordConstant(o *operand) {
	first := len(p.stack)
	switch word := p.text(); word {
	case "null":
		p.checkConstant(o.typ == typePtr, o.typ)
		p.next()
	case "true", "false":
		p.checkConstant(o.typ == typeI1, o.typ)
		if word == "true" {
			o.value = -1
		}
		p.next()
	case "none":
		p.checkConstant(o.typ == typeI1, o.typ)
		p.next()
	case "undef", "poison", "zeroinitializer":
		p.next()
	case "c":
		for _, c := range p.parseBytes(o.typ) {
			p.push(operand{typ: typeI8, value: int64(int8(c)), pos: o.pos})
		}
		p.finishAggregate(o, first)
	case "splat":
		t := p.types[o.typ]
		p.checkConstant(t.kind == kindVector, o.typ)
		p.next()
		p.expect('(')
		p.enter()
		lane := p.parseOperandOf(t.elem)
		p.leave()
		p.expect(')')
		for range t.count {
			p.push(lane)
		}
		p.finishAggregate(o, first)
	case "blockaddress":
		p.checkConstant(o.typ == typePtr, o.typ)
		p.next()
		if o.value = p.unit.labels[p.parseLabelKey()]; o.value == 0 {
			p.failAt(o.pos, "expected '(' on the same line as blockaddress")
		}
	case "dso_local_equivalent", "no_cfi":
		p.next()
		p.want(tokenGlobal, "a function's name")
		*o = p.parseOperand(o.typ)
	default:
		if strings.HasPrefix(word, "u0x") || strings.HasPrefix(word, "s0x") {
			p.parseNumber(o)
		} else {
			p.parseExpression(o)
		}
	}
}

func (p *parser) parseLabelKey() labelKey {
	p.expect('(')
	function := p.parseGlobalName()
	p.expect(',')
	label := p.parseName(tokenLocal, "a label")
	p.expect(')')
	return labelKey{function, label}
}

// parseBytes reads c"text". The result is valid until the next call.
func (p *parser) parseBytes(id typeID) []byte {
	p.next()
	p.want(tokenString, "a string")
	p.byteScratch = metadata.Unescape(p.byteScratch[:0], p.source[p.start+1:p.end-1])
	if t := p.types[id]; t.kind != kindArray || t.elem != typeI8 || t.count != int64(len(p.byteScratch)) {
		p.fail("a string of %d bytes cannot have the type %s", len(p.byteScratch), p.spell(id))
	}
	p.next()
	return p.byteScratch
}

// parseMembers reads the brackets and types of a constant aggregate or vector.
// It leaves each member's value to parseMember.
func (p *parser) parseMembers(id typeID, parseMember func(field)) {
	t, pos := p.types[id], p.start
	p.checkConstant(t.kind >= kindVector, id)
	p.enter()
	opening, closing := token('{'), token('}')
	switch {
	case t.kind == kindVector:
		opening, closing = '<', '>'
	case t.kind == kindArray:
		opening, closing = '[', ']'
	case t.packed:
		p.expect('<')
	}
	p.expect(opening)
	count := int64(0)
	for ; p.more(int(count), closing); count++ {
		if count == t.count {
			p.fail("the type %s has only %d members", p.spell(id), t.count)
		}
		m := p.member(t, count)
		p.expectType(m.typ)
		parseMember(m)
	}
	if count < t.count {
		p.failAt(pos, "the type %s has %d members, not %d", p.spell(id), t.count, count)
	}
	if t.packed {
		p.expect('>')
	}
	p.leave()
}

func (p *parser) finishAggregate(o *operand, first int) {
	p.finishExpression(o, instruction{opcode: opAggregate, typ: o.typ, pos: o.pos}, first)
}

func (p *parser) finishExpression(o *operand, e instruction, first int) {
	p.takeOperands(&e, first)
	o.kind, o.index = operandExpression, int32(len(p.expressions))
	p.expressions = append(p.expressions, e)
}

// parseExpression reads a constant expression, which is an instruction with its operands in parentheses.
func (p *parser) parseExpression(o *operand) {
	syntax, ok := syntaxes[p.text()]
	if !ok || !syntax.opcode.canBeConstant() {
		p.expected("a value")
	}
	p.enter()
	e := instruction{opcode: syntax.opcode, op: syntax.op, pos: p.start}
	first := len(p.stack)
	p.next()
	syntax.parse(p, &e)
	p.expect(')')
	p.leave()
	if e.typ != o.typ {
		p.failAt(o.pos, "this constant has the type %s, not %s", p.spell(e.typ), p.spell(o.typ))
	}
	p.finishExpression(o, e, first)
}

func (p *parser) parseNumber(o *operand) {
	switch t := p.types[o.typ]; t.kind {
	case kindInt:
		p.parseInteger(o, t.value)
	case kindFloat:
		p.parseFloat(o)
	default:
		p.checkConstant(false, o.typ)
	}
	p.next()
}

func (p *parser) parseInteger(o *operand, t graph.Type) {
	text := p.text()
	digits, negative := strings.CutPrefix(text, "-")
	if v, ok := decimal(digits); ok {
		if negative {
			v = -v
		}
		o.value = t.Wrap(v)
		return
	}
	base := 10
	if p.token == tokenWord {
		text, base = text[len("u0x"):], 16
	}
	if len(text) > maxValueBits {
		p.fail("this number has more digits than any integer")
	}
	v, ok := new(big.Int).SetString(text, base)
	p.checkConstant(ok, o.typ)
	if p.text()[0] == 's' && v.Sign() > 0 {
		v = graph.WrapBig(v, int64(v.BitLen()))
	}
	p.setBig(o, graph.WrapBig(v, t.Bits()))
}

func (p *parser) setBig(o *operand, v *big.Int) {
	if v.IsInt64() {
		o.value = v.Int64()
		return
	}
	o.kind, o.index = operandBig, int32(len(p.bigs))
	p.bigs = append(p.bigs, v)
}

// bigOf is the value of an operandInt or an operandBig.
func (p *parser) bigOf(o operand) *big.Int {
	if o.kind == operandBig {
		return p.bigs[o.index]
	}
	return big.NewInt(o.value)
}

// hexFloatPrefixes mark the bit patterns of the floats that are not written as doubles.
var hexFloatPrefixes = map[typeID]string{typeX87: "0xK", typeFP128: "0xL", typeHalf: "0xH", typeBFloat: "0xR"}

func (p *parser) parseFloat(o *operand) {
	text := p.text()
	if o.typ != typeFloat && o.typ != typeDouble {
		digits, ok := strings.CutPrefix(text, hexFloatPrefixes[o.typ])
		if o.typ == typeFP128 && len(digits) == 32 {
			digits = digits[16:] + digits[:16]
		}
		p.checkConstant(ok && len(digits) <= int(min(p.types[o.typ].size, 16)*2), o.typ)
		v, ok := new(big.Int).SetString(digits, 16)
		p.checkConstant(ok && v.Sign() >= 0, o.typ)
		p.setBig(o, graph.WrapBig(v, p.types[o.typ].value.Bits()))
		return
	}
	var pattern uint64
	var err error
	if digits, ok := strings.CutPrefix(text, "0x"); ok {
		pattern, err = strconv.ParseUint(digits, 16, 64)
	} else {
		var v float64
		v, err = strconv.ParseFloat(text, 64)
		pattern = math.Float64bits(v)
	}
	p.checkConstant(err == nil, o.typ)
	if o.value = int64(pattern); o.typ == typeFloat {
		o.value = int64(int32(narrowFloat(pattern)))
	}
}

// narrowFloat converts the bits of a double to those of a float. A NaN keeps its payload,
// which the processor's conversion would make quiet.
func narrowFloat(pattern uint64) uint32 {
	if v := math.Float64frombits(pattern); !math.IsNaN(v) {
		return math.Float32bits(float32(v))
	}
	return uint32(pattern>>63)<<31 | 0xff<<23 | uint32(pattern>>29)&(1<<23-1)
}

// packLanes joins the lanes of a vector into one number, if they are all numbers.
func (p *parser) packLanes(lanes []operand, width int64) (*big.Int, bool) {
	packed := new(big.Int)
	for _, lane := range slices.Backward(lanes) {
		if lane.kind != operandInt && lane.kind != operandBig {
			return nil, false
		}
		packed.Lsh(packed, uint(width)).Or(packed, ir.UnsignedBig(p.bigOf(lane), width))
	}
	return packed, true
}
