package parabix

import (
	"math"

	"pablo/internal/base/diag"
)

var operators = map[string]operation{"&": opAnd, "|": opOr, "^": opXor}

func (p *parser) add(t term) {
	p.grow(t.at, 1)
	p.terms = append(p.terms, t)
}

// expression reads one whose value is a stream, and appends its terms.
func (p *parser) expression() {
	if p.nesting++; p.nesting > maxParentheses {
		fail(p.next.at, "parentheses are nested deeper than the limit of %d", maxParentheses)
	}
	for p.conjunction(); p.next.text == "|" || p.next.text == "^"; {
		sign := p.take()
		p.conjunction()
		p.add(term{at: sign.at, op: operators[sign.text]})
	}
	p.nesting--
}

func (p *parser) conjunction() {
	for p.complement(); p.next.text == "&"; {
		sign := p.take()
		p.complement()
		p.add(term{at: sign.at, op: opAnd})
	}
}

func (p *parser) complement() {
	at, odd := p.next.at, false
	for p.accept("~") {
		odd = !odd
	}
	if p.operand(); odd {
		p.add(term{at: at, op: opNot})
	}
}

func (p *parser) operand() {
	switch word := p.take(); {
	case word.text == "(":
		p.expression()
		if !p.accept(")") {
			fail(p.next.at, `expected ")" to close the "(" on line %d, found %v`, word.at.Line, p.next)
		}
	case word.text == "<0>":
		p.add(term{at: word.at, op: opZeros})
	case word.text == "<1>":
		p.add(term{at: word.at, op: opOnes})
	case word.isNumber():
		fail(word.at, "expected a stream, found the number %s: the constant streams are <0> and <1>",
			diag.Shorten(word.text))
	case !word.isName():
		fail(word.at, "expected a stream, found %v", word)
	case p.accept("("):
		p.call(word)
	default:
		owner, read := p.place(word)
		if owner.number {
			fail(word.at, "%s is a number, not a stream", word.text)
		}
		owner.read = true
		p.add(term{at: word.at, slot: read})
	}
}

// function finds the operation that a call names.
func function(name token) operation {
	for op := range operations {
		if operations[op].name == name.text {
			return operation(op)
		}
	}
	known := []string{"Count"}
	for _, o := range operations {
		known = append(known, o.name)
	}
	switch name.text {
	case "Count":
		fail(name.at, "Count gives a number, not a stream: assign it to an i64 output, as in total = Count(x)")
	case "PackL", "PackH":
		fail(name.at, "%s is not supported: it works on streams of wider elements than <i1>", name.text)
	}
	fail(name.at, "unknown function %s%s", diag.Shorten(name.text), diag.Suggest(name.text, "", known))
	return 0
}

// call reads what follows the opening parenthesis.
func (p *parser) call(name token) {
	t := term{at: name.at, op: function(name)}
	form := name.text + operations[t.op].form
	for i := range operations[t.op].streams {
		if i > 0 {
			p.expect(",", form)
		}
		p.expression()
	}
	switch t.op {
	case opAdvance:
		if t.number = 1; p.accept(",") {
			t.number = p.number("the distance of Advance", 0, maxShifted)
		}
	case opIndexedAdvance:
		p.expect(",", form)
		t.number = p.number("the distance of IndexedAdvance", 0, maxIndexed)
	case opLookahead:
		t.slot = p.inputStream()
		p.expect(",", form)
		t.number = p.number("the distance of Lookahead", 0, maxDelay)
	case opRepeat:
		if at := p.next.at; p.number("the width of Repeat's elements", 0, math.MaxUint64) != 1 {
			fail(at, "Repeat of wider elements than 1 bit is not supported: the form is %s", form)
		}
		p.expect(",", form)
		t.number = p.number("the bits of Repeat", 0, math.MaxUint64)
	case opClass:
		t.slot = p.byteSet(form)
		p.expect(",", form)
		if !p.next.isString() {
			fail(p.next.at, "expected a class in double quotes, found %v: the form is %s", p.next, form)
		}
		t.class = parseClass(p.next)
		p.warnOfBrackets(p.take())
	}
	p.expect(")", form)
	p.add(t)
}

// inputStream reads the first argument of Lookahead.
func (p *parser) inputStream() slot {
	at, start := p.next.at, len(p.terms)
	p.expression()
	read, inputs := p.terms[start], p.kernel.inputs
	isInput := len(inputs) > 0 && read.slot < inputs[len(inputs)-1].end()
	if len(p.terms) > start+1 || read.op != opRead || !isInput {
		fail(at, "Lookahead is only for an input: make this stream the output of an earlier kernel")
	}
	p.terms = p.terms[:start]
	return read.slot
}

// byteSet reads the first argument of Class.
func (p *parser) byteSet(form string) slot {
	name := p.name("a set")
	set := p.lookup(name)
	if len(set.members) != basisSize {
		fail(name.at, "%s is not a set of eight streams, so it spells no bytes: the form is %s", name.text, form)
	}
	return set.first
}
