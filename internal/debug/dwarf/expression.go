package dwarf

import (
	"strconv"
	"strings"

	"pablo/internal/obj"
)

// The operations of DWARF's stack machine.
const (
	opAddress       = 0x03
	opDeref         = 0x06
	opConstant64    = 0x0e
	opConstant      = 0x10
	opSigned        = 0x11
	opDup           = 0x12
	opAnd           = 0x1a
	opMinus         = 0x1c
	opTimes         = 0x1e
	opNegate        = 0x1f
	opNot           = 0x20
	opOr            = 0x21
	opPlus          = 0x22
	opPlusConstant  = 0x23
	opShiftLeft     = 0x24
	opShiftRight    = 0x25
	opShiftSigned   = 0x26
	opXor           = 0x27
	opRegister0     = 0x50
	opBased0        = 0x70
	opRegister      = 0x90
	opInFrame       = 0x91
	opPiece         = 0x93
	opDerefSize     = 0x94
	opCallFrame     = 0x9c
	opBitPiece      = 0x9d
	opStackValue    = 0x9f
	opThreadAddress = 0xe0 // GNU's, which more debuggers know than the standard one
)

// operation is one with its operand, if it takes one.
type operation struct {
	code   byte
	number uint64
}

// expression is a DIExpression that we can translate.
type expression struct {
	operations   []operation
	isValue      bool   // they give the value itself, and not its address
	offset, bits uint64 // of its fragment, if bits is not zero
}

// Above the bits of its type an operand may hold anything. These operations carry nothing down from there.
var (
	unaryOperations  = map[string]byte{"DW_OP_deref": opDeref, "DW_OP_neg": opNegate, "DW_OP_not": opNot}
	binaryOperations = map[string]byte{
		"DW_OP_plus": opPlus, "DW_OP_minus": opMinus, "DW_OP_mul": opTimes, "DW_OP_and": opAnd, "DW_OP_or": opOr,
		"DW_OP_xor": opXor, "DW_OP_shl": opShiftLeft,
	}
	numberedOperations = map[string]byte{
		"DW_OP_constu": opConstant, "DW_OP_consts": opConstant, "DW_OP_plus_uconst": opPlusConstant,
		"DW_OP_deref_size": opDerefSize,
	}
)

var emptyExpression = new(expression)

// parseExpression gives nil for one that we cannot translate.
func (p *program) parseExpression(text string) *expression {
	if text == "" {
		return emptyExpression
	}
	x, known := p.expressions[text]
	if !known {
		r := expressionReader{words: strings.Fields(strings.ReplaceAll(text, ",", " "))}
		for len(r.words) > 0 && !r.failed {
			r.readOperation()
		}
		if !r.failed {
			x = &r.expression
		}
		p.expressions[text] = x
	}
	return x
}

type expressionReader struct {
	expression
	words     []string
	constants int // on the stack, above the operand
	failed    bool
}

func (r *expressionReader) word() (word string) {
	if r.failed = r.failed || len(r.words) == 0; !r.failed {
		word, r.words = r.words[0], r.words[1:]
	}
	return word
}

func (r *expressionReader) number() uint64 {
	n, err := strconv.ParseUint(r.word(), 10, 64)
	r.failed = r.failed || err != nil
	return n
}

func (r *expressionReader) add(code byte, number uint64) {
	r.operations = append(r.operations, operation{code, number})
}

func (r *expressionReader) readOperation() {
	switch name := r.word(); {
	case name == "DW_OP_LLVM_fragment":
		r.offset, r.bits = r.number(), r.number()
		r.failed = r.failed || r.bits == 0 || max(r.offset, r.bits) > 1<<60
	case name == "DW_OP_stack_value":
		r.isValue = true
	case name == "DW_OP_LLVM_arg":
		r.failed = r.number() != 0 || len(r.operations) > 0
	case name == "DW_OP_LLVM_convert":
		r.readConversion()
	case unaryOperations[name] != 0:
		r.add(unaryOperations[name], 0)
	case binaryOperations[name] != 0 && r.constants > 0:
		r.add(binaryOperations[name], 0)
		r.constants--
	case numberedOperations[name] != 0:
		if r.add(numberedOperations[name], r.number()); numberedOperations[name] == opConstant {
			r.constants++
		}
	default:
		r.failed = true
	}
}

// readConversion takes a pair, which says what type the value has and what it is to become.
func (r *expressionReader) readConversion() {
	from, encoding := r.number(), r.word()
	isPair := r.word() == "DW_OP_LLVM_convert"
	to, _ := r.number(), r.word()
	if r.failed = r.failed || !isPair || from == 0 || max(from, to) > 64; r.failed || to <= from {
		return
	}
	r.add(opConstant, 64-from)
	r.add(opShiftLeft, 0)
	if r.add(opConstant, 64-from); encoding == "DW_ATE_signed" {
		r.add(opShiftSigned, 0)
	} else {
		r.add(opShiftRight, 0)
	}
}

// cutConstant is for an expression with no operand. It gives the number that it starts with as one.
func (x expression) cutConstant() (*expression, obj.Value) {
	if len(x.operations) == 0 || x.operations[0].code != opConstant || !x.isValue {
		return &x, obj.Value{}
	}
	value := obj.Value{Kind: obj.Constant, Number: int64(x.operations[0].number)}
	x.operations = x.operations[1:]
	return &x, value
}

func (b *buffer) operate(o operation) {
	switch b.put(o.code); o.code {
	case opConstant, opPlusConstant:
		b.unsigned(o.number)
	case opDerefSize:
		b.put(byte(min(o.number, addressSize)))
	}
}

var stepOperations = [...]byte{obj.Plus: opPlus, obj.Times: opTimes, obj.And: opAnd, obj.Xor: opXor, obj.ShiftRight: opShiftRight}

func (b *buffer) step(s *obj.Step) {
	if s.Op == obj.SignExtend {
		unused := byte(64 - s.Number)
		b.put(opConstant, unused, opShiftLeft, opConstant, unused, opShiftSigned)
		return
	}
	b.put(opSigned)
	b.signed(s.Number)
	b.put(stepOperations[s.Op])
}
