package llvm

import (
	"math"
	"strconv"
	"strings"

	"pablo/graph"
	"pablo/internal/debug/metadata"
	"pablo/internal/obj"
)

// record is a debug record, in either of LLVM's spellings. Its operands are kept as text, since to parse
// them as others are would count them as uses, and so change the code.
type record struct {
	*obj.Record
	operand string
	before  int32 // the line of the next instruction

	// Of a dbg_assign: the memory that holds the variable, and the mark of the store that it speaks of.
	address, store string
	isAtStart      bool // the address is that of the whole variable
}

// noteRecord reads the record that starts at pos, if it is one. One that it cannot make out tells a debugger nothing.
func (p *parser) noteRecord(pos int32) {
	if !p.unit.Module.Debug.Variables {
		return
	}
	text, _, _ := strings.Cut(p.source[pos:], "\n")
	name, rest, _ := strings.Cut(text, "(")
	fields := splitFields(rest)
	_, location, isCall := strings.Cut(rest, "!dbg ")
	if !isCall && len(fields) > 0 {
		location = fields[len(fields)-1]
	}
	kind := name[strings.LastIndexAny(name, "._")+1:]
	if len(fields) < 3 || !strings.Contains(name, "dbg") || kind == "label" {
		return
	}
	variable, isVariable := metadataNumber(fields[1])
	at, isPlaced := metadataNumber(location)
	expression, isSpelled := strings.CutPrefix(fields[2], "!DIExpression(")
	if !isVariable || !isPlaced {
		return
	}
	r := record{operand: fields[0], Record: &obj.Record{
		Variable: variable, Location: at, Expression: strings.TrimSuffix(expression, ")"), Declares: kind == "declare",
	}}
	if !isSpelled {
		r.operand, r.Expression = "", ""
	}
	if kind == "assign" && len(fields) >= 6 {
		r.store, r.address, r.isAtStart = fields[3], fields[4], fields[5] == "!DIExpression()"
	}
	p.records = append(p.records, r)
}

// placeRecords puts those that wait in front of an instruction.
func (p *parser) placeRecords(line int32) {
	for i := len(p.records) - 1; i >= 0 && p.records[i].before == 0; i-- {
		p.records[i].before = line
	}
}

// splitFields cuts text at its outer commas, up to the parenthesis that ends it.
func splitFields(text string) (fields []string) {
	start, depth, quoted := 0, 0, false
	for i, c := range []byte(text) {
		switch {
		case c == '"' || quoted:
			quoted = quoted != (c == '"')
		case c == '(' || c == '<' || c == '{' || c == '[':
			depth++
		case depth > 0 && (c == ')' || c == '>' || c == '}' || c == ']'):
			depth--
		case depth == 0 && (c == ',' || c == ')'):
			fields, start = append(fields, strings.TrimPrefix(strings.TrimSpace(text[start:i]), "metadata ")), i+1
			if c == ')' {
				return fields
			}
		}
	}
	return nil
}

func metadataNumber(text string) (int32, bool) {
	digits, isNode := strings.CutPrefix(text, "!")
	if end := strings.IndexAny(digits, ", \r;"); end >= 0 {
		digits = digits[:end]
	}
	number, err := strconv.ParseInt(digits, 10, 32)
	return int32(number), isNode && err == nil
}

// localNamed is the local that an operand's text names, or zero.
func (p *parser) localNamed(operand string) int32 {
	_, name, isLocal := strings.Cut(operand, " %")
	number, isNumbered := decimal(name)
	switch {
	case !isLocal || strings.HasPrefix(operand, "!"):
		return 0
	case isNumbered && number < int64(len(p.numbered)):
		return p.numbered[number]
	}
	return p.named[string(metadata.Unescape(nil, strings.Trim(name, `"`)))]
}

// literal gives the bits of an operand's text, if that is a number of a word or less.
func literal(operand string) (bits int64, ok bool) {
	typ, text, _ := strings.Cut(operand, " ")
	if typ == "float" || typ == "double" {
		f, err := strconv.ParseFloat(text, 64)
		if hex, isHex := strings.CutPrefix(text, "0x"); isHex {
			var raw uint64
			raw, err = strconv.ParseUint(hex, 16, 64)
			f = math.Float64frombits(raw)
		}
		if typ == "float" {
			return int64(math.Float32bits(float32(f))), err == nil
		}
		return int64(math.Float64bits(f)), err == nil
	}
	switch width, _ := decimal(strings.TrimPrefix(typ, "i")); {
	case text == "null", text == "false":
		return 0, true
	case text == "true":
		return 1, true
	case width == 0 || width > graph.I64.Bits():
		return 0, false
	}
	bits, err := strconv.ParseInt(text, 10, 64)
	return bits, err == nil
}

// fragment is the range of its variable's bits that an expression speaks of.
func fragment(expression string) (from, to int64) {
	_, numbers, isFragment := strings.Cut(expression, "DW_OP_LLVM_fragment, ")
	first, second, _ := strings.Cut(numbers, ", ")
	from, isOffset := decimal(first)
	if size, isSize := decimal(second); isFragment && isOffset && isSize {
		return from, from + size
	}
	return 0, math.MaxInt64
}
