package metadata

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Operand is the position of a field's value that may be of several kinds. Zero is none.
type Operand int32

// Value is a parsed Operand. At most one of Node, Text, Symbol and Number is set.
type Value struct {
	Node         Node
	Text, Symbol string
	Number       *big.Int // an integer, or the bits of a float
	Bits         int      // the width of its type, or zero if it names none
	IsFloat      bool
}

// maxDigits bounds a constant, as the time to convert one grows faster than its length.
const maxDigits = 1 << 15

// Value parses an operand. An expression, which only a linker could evaluate, gives the zero Value.
func (x *Index) Value(o Operand) (v Value) {
	c := cursor{Index: x, at: int(o)}
	switch rest := x.text[o:]; {
	case o == 0:
		return v
	case strings.HasPrefix(rest, `!"`), c.peek() == '"':
		c.accept('!')
		return Value{Text: c.string()}
	case c.peek() == '!', strings.HasPrefix(rest, "null"):
		return Value{Node: c.node()}
	case !isWordByte[c.peek()]:
		return v
	}
	typ := ""
	if b := c.peek(); !isDigit(b) && b != '-' {
		typ = c.word()
	}
	if c.accept('@') {
		if c.peek() == '"' {
			return Value{Symbol: c.string()}
		}
		return Value{Symbol: x.text[c.at:c.wordEnd()]}
	}
	literal := x.text[c.at:c.wordEnd()]
	if len(literal) > maxDigits {
		x.failAt(c.at, "this number has more than %d digits", maxDigits)
	}
	if bits := floatBits[typ]; bits != 0 {
		return Value{Number: parseFloat(typ, literal), Bits: bits, IsFloat: true}
	}
	width, _, _ := CutNumber(strings.TrimPrefix(typ, "i"))
	v.Bits = min(int(width), 1<<16)
	switch literal {
	case "true":
		v.Number = big.NewInt(1)
	case "false", "null":
		v.Number = new(big.Int)
	default:
		if small, err := strconv.ParseInt(literal, 10, 64); err == nil {
			v.Number = big.NewInt(small)
		} else {
			v.Number, _ = new(big.Int).SetString(literal, 10)
		}
	}
	return v
}

var floatBits = map[string]int{"half": 16, "bfloat": 16, "float": 32, "double": 64, "x86_fp80": 128, "fp128": 128}

// parseFloat gives nil for what is not a literal.
func parseFloat(typ, literal string) *big.Int {
	digits, isHex := strings.CutPrefix(literal, "0x")
	if typ != "float" && typ != "double" {
		if len(digits) == 33 && digits[0] == 'L' { // its low word comes first
			digits = "L" + digits[17:] + digits[1:17]
		}
		bits, _ := new(big.Int).SetString(strings.TrimLeft(digits, "HRKL"), 16)
		return bits
	}
	value, err := strconv.ParseFloat(literal, 64)
	bits := math.Float64bits(value)
	if isHex {
		bits, err = strconv.ParseUint(digits, 16, 64)
	}
	if err != nil {
		return nil
	}
	if typ == "float" {
		bits = uint64(math.Float32bits(float32(math.Float64frombits(bits))))
	}
	return new(big.Int).SetUint64(bits)
}
