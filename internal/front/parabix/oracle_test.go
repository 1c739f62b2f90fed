package parabix_test

import (
	"fmt"
	"math/big"
	"math/bits"
	"strings"
)

// The tests have their own trees, which they print as source and evaluate as the manual says.

type expression struct {
	op, name string // op is empty for a name or a constant
	operands []*expression
	n        uint64
	ranges   [][2]byte
	negated  bool
}

func name(text string) *expression { return &expression{name: text} }

func call(op string, operands ...*expression) *expression {
	return &expression{op: op, operands: operands}
}

type statement struct {
	target string
	how    string // "if", "while", or what comes before the "="
	value  *expression
	body   []statement
}

type port struct {
	typ, name string
	size      int // 0 for a lone stream
}

func (p port) members() (names []string) {
	if p.size == 0 {
		return []string{p.name}
	}
	for i := range p.size {
		names = append(names, fmt.Sprintf("%s[%d]", p.name, i))
	}
	return names
}

// kernel has one output of streams, and then a count.
type kernel struct {
	name    string
	inputs  []port
	output  port
	body    []statement
	counted *expression
}

func source(chain []kernel) string {
	var text strings.Builder
	text.WriteString("type Bytes = <i1>[8]\n")
	for _, k := range chain {
		var inputs []string
		for _, in := range k.inputs {
			inputs = append(inputs, in.typ+" "+in.name)
		}
		out := k.output
		fmt.Fprintf(&text, "type %s = %s\n", out.typ, strings.TrimSuffix(fmt.Sprintf("<i1>[%d]", out.size), "[0]"))
		fmt.Fprintf(&text, "kernel %s :: [%s]", k.name, strings.Join(inputs, ", "))
		fmt.Fprintf(&text, " -> [%s %s, i64 n] {\n", out.typ, out.name)
		printStatements(&text, k.body, "  ")
		fmt.Fprintf(&text, "  n = Count(%v)\n}\n", k.counted)
	}
	return text.String()
}

func printStatements(text *strings.Builder, list []statement, indent string) {
	for _, s := range list {
		if s.target != "" {
			fmt.Fprintf(text, "%s%s %s= %v\n", indent, s.target, s.how, s.value)
			continue
		}
		fmt.Fprintf(text, "%s%s %v {\n", indent, s.how, s.value)
		printStatements(text, s.body, indent+"  ")
		fmt.Fprintf(text, "%s}\n", indent)
	}
}

var looseness = map[string]int{"&": 1, "|": 2, "^": 2}

// within has parentheses only if e binds more loosely than its place allows.
func (e *expression) within(allowed int) string {
	if looseness[e.op] > allowed {
		return "(" + e.String() + ")"
	}
	return e.String()
}

func (e *expression) String() string {
	var arguments []string
	switch e.op {
	case "":
		return e.name
	case "~":
		return "~" + e.operands[0].within(0)
	case "&", "|", "^":
		return e.operands[0].within(looseness[e.op]) + " " + e.op + " " + e.operands[1].within(looseness[e.op]-1)
	case "Repeat":
		return fmt.Sprintf("Repeat(1, %#x)", e.n)
	case "Lookahead":
		return fmt.Sprintf("Lookahead(%s, %d)", e.name, e.n)
	case "Class":
		class := map[bool]string{true: "^"}[e.negated]
		for _, r := range e.ranges {
			class += fmt.Sprintf(`\x%02x-\x%02X`, r[0], r[1])
		}
		return fmt.Sprintf(`Class(%s, "%s")`, e.name, class)
	}
	for _, operand := range e.operands {
		arguments = append(arguments, operand.String())
	}
	if e.op == "IndexedAdvance" || e.op == "Advance" && e.n != 1 {
		arguments = append(arguments, fmt.Sprint(e.n))
	}
	return e.op + "(" + strings.Join(arguments, ", ") + ")"
}

// oracle evaluates kernels on whole streams.
type oracle struct {
	length    int
	ones, end *big.Int
	streams   map[string]*big.Int
	budget    int // of words still to compute; below zero, the results are wrong
}

// evaluate gives the outputs, unless the loops take too long on this text.
func evaluate(chain []kernel, text []byte) (outputs []*big.Int, ok bool) {
	o := oracle{length: len(text), streams: map[string]*big.Int{}, budget: 20_000 + 40*len(text)}
	o.end = new(big.Int).Lsh(big.NewInt(1), uint(len(text)))
	o.ones = new(big.Int).Sub(new(big.Int).Lsh(o.end, 1), big.NewInt(1))
	o.streams["<0>"], o.streams["<1>"] = new(big.Int), o.ones
	for bit, member := range chain[0].inputs[0].members() {
		o.streams[member] = o.where(func(i int) bool { return i < len(text) && text[i]>>bit&1 != 0 })
	}
	for _, k := range chain {
		for _, member := range k.output.members() {
			o.streams[member] = new(big.Int)
		}
		o.run(k.body)
		for _, member := range k.output.members() {
			outputs = append(outputs, o.streams[member])
		}
		outputs = append(outputs, big.NewInt(int64(len(positions(o.value(k.counted))))))
	}
	return outputs, o.budget >= 0
}

func (o *oracle) where(holds func(position int) bool) *big.Int {
	o.budget -= o.length / 8
	words := make([]big.Word, o.length/bits.UintSize+1)
	for i := range o.length + 1 {
		if holds(i) {
			words[i/bits.UintSize] |= 1 << (i % bits.UintSize)
		}
	}
	return new(big.Int).SetBits(words)
}

func positions(stream *big.Int) (list []int) {
	for i := range stream.BitLen() {
		if stream.Bit(i) != 0 {
			list = append(list, i)
		}
	}
	return list
}

func (o *oracle) run(list []statement) {
	for _, s := range list {
		switch s.how {
		case "if", "while":
			for again := true; again && o.budget >= 0 && o.value(s.value).Sign() != 0; again = s.how == "while" {
				o.run(s.body)
			}
		case "":
			o.streams[s.target] = o.value(s.value)
		default:
			o.streams[s.target] = o.value(call(s.how, name(s.target), s.value))
		}
	}
}

func (o *oracle) value(e *expression) *big.Int {
	if e.op == "" {
		return o.streams[e.name]
	}
	o.budget -= 2 + o.length/64
	var v [3]*big.Int
	for i, operand := range e.operands {
		v[i] = o.value(operand)
	}
	return and(o.apply(e, v[0], v[1], v[2]), o.ones)
}

func and(x, y *big.Int) *big.Int    { return new(big.Int).And(x, y) }
func andNot(x, y *big.Int) *big.Int { return new(big.Int).AndNot(x, y) }
func or(x, y *big.Int) *big.Int     { return new(big.Int).Or(x, y) }
func xor(x, y *big.Int) *big.Int    { return new(big.Int).Xor(x, y) }
func add(x, y *big.Int) *big.Int    { return new(big.Int).Add(x, y) }
func sub(x, y *big.Int) *big.Int    { return new(big.Int).Sub(x, y) }

func (o *oracle) apply(e *expression, x, y, z *big.Int) *big.Int {
	if strings.HasSuffix(e.op, "ScanTo") {
		y = andNot(o.ones, xor(y, o.end))
	}
	switch e.op {
	case "~":
		return new(big.Int).Not(x)
	case "&":
		return and(x, y)
	case "|":
		return or(x, y)
	case "^":
		return xor(x, y)
	case "Advance":
		return new(big.Int).Lsh(x, uint(e.n))
	case "Lookahead":
		return new(big.Int).Rsh(o.streams[e.name], uint(e.n))
	case "IndexedAdvance":
		places, moved := positions(y), make([]bool, o.length+1)
		for i := int(e.n); i < len(places); i++ {
			moved[places[i]] = x.Bit(places[i-int(e.n)]) != 0
		}
		return o.where(func(i int) bool { return moved[i] })
	case "MatchStar":
		return or(xor(add(and(x, y), y), y), x)
	case "ScanThru", "ScanTo":
		return andNot(add(x, y), y)
	case "AdvanceThenScanThru", "AdvanceThenScanTo":
		return andNot(add(x, or(x, y)), y)
	case "SpanUpTo":
		return sub(y, x)
	case "InclusiveSpan":
		return or(sub(y, x), y)
	case "ExclusiveSpan":
		return andNot(sub(y, x), x)
	case "Sel":
		return or(and(x, y), andNot(z, x))
	case "Repeat":
		return o.where(func(i int) bool { return e.n>>(i%64)&1 != 0 })
	case "InFile":
		return andNot(x, o.end)
	case "AtEOF":
		return and(x, o.end)
	}
	class := new(big.Int)
	for _, r := range e.ranges {
		class = or(class, andNot(o.atLeast(e.name, int(r[0])), o.atLeast(e.name, int(r[1])+1)))
	}
	if e.negated {
		class.Not(class)
	}
	return class
}

// atLeast is where the byte that a set spells is c or more.
func (o *oracle) atLeast(set string, c int) *big.Int {
	if c > 0xff {
		return new(big.Int)
	}
	o.budget -= o.length / 8
	result := o.ones
	for bit, member := range (port{name: set, size: 8}).members() {
		if c>>bit&1 != 0 {
			result = and(result, o.streams[member])
		} else {
			result = or(result, o.streams[member])
		}
	}
	return result
}
