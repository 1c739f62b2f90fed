package parabix

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"pablo/internal/base/diag"
)

const (
	typeForm   = "type Name = <i1>[2] { first, second }"
	kernelForm = "kernel Name :: [Type input, ...] -> [Type output, ...] { ... }"
)

var (
	streamType = &portType{name: "<i1>"}
	numberType = &portType{name: "i64", number: true}
)

// parser reads a file, and resolves names and checks types as it goes.
type parser struct {
	scanner
	types    map[string]*portType
	declared map[[2]string]position // by what kind of thing it is, and its name
	size     int

	// Of the kernel at hand.
	kernel    *kernel
	variables []*symbol
	assigned  map[slot]bool // but for the first assignment of a variable
	symbols   map[string]*symbol
	ended     map[string]position // the variables whose bodies have ended, and where those began
	scopes    []*scope
	terms     expression // of the statement at hand
	nesting   int        // of parentheses
}

// scope is a body that has not ended yet.
type scope struct {
	*block
	first     slot // of its own variables
	variables []string
	assigns   map[slot]bool
}

func parse(text string) []*kernel {
	p := &parser{
		scanner:  scanner{rest: text, at: position{Line: 1, Column: 1}},
		types:    map[string]*portType{numberType.name: numberType},
		declared: map[[2]string]position{},
	}
	var kernels []*kernel
	for p.take(); p.next.text != ""; {
		switch {
		case p.accept("type"):
			p.typeDeclaration()
		case p.accept("kernel"):
			kernels = append(kernels, p.kernelDeclaration())
		case strings.ContainsAny(p.next.text[:1], ";.%") || strings.HasPrefix(p.rest, ":"):
			fail(p.next.at, "expected type or kernel, found %v: a file of Pablo IR should end in .pir", p.next)
		default:
			hint := diag.Suggest(p.next.text, "", []string{"type", "kernel"})
			fail(p.next.at, "expected type or kernel, found %v%s", p.next, hint)
		}
	}
	if kernels == nil {
		fail(position{Line: 1, Column: 1}, "the file has no kernel: the form is %s", kernelForm)
	}
	return kernels
}

// grow counts what the parser keeps against the limit.
func (p *parser) grow(at position, by int) {
	if p.size += by; p.size > maxOperations {
		failTooLarge(at)
	}
}

func failTooLarge(at position) {
	fail(at, "the program is larger than the limit of %d streams and operations", maxOperations)
}

// declare reads the name of a new type or kernel.
func (p *parser) declare(kind string) token {
	name := p.name("a " + kind)
	key := [2]string{kind, name.text}
	if earlier, ok := p.declared[key]; ok {
		fail(name.at, "the %s %s is already defined on line %d", kind, diag.Shorten(name.text), earlier.Line)
	}
	p.declared[key] = name.at
	return name
}

func (p *parser) typeDeclaration() {
	name := p.declare("type")
	if name.text == numberType.name {
		fail(name.at, "i64 is already the type of numbers")
	}
	p.expect("=", typeForm)
	named := *p.portType()
	named.name = name.text
	p.types[name.text] = &named
}

func (p *parser) portType() *portType {
	word := p.take()
	switch {
	case p.types[word.text] != nil:
		return p.types[word.text]
	case word.text == streamType.name && p.accept("["):
		return p.setType()
	case word.text == streamType.name:
		return streamType
	case strings.HasPrefix(word.text, "<i"):
		fail(word.at, "streams of %s are not supported: only those of single bits, <i1>, are", diag.Shorten(word.text))
	case word.isName():
		hint := diag.Suggest(word.text, "", slices.Sorted(maps.Keys(p.types)))
		fail(word.at, "unknown type %s%s: a type line must name it first", diag.Shorten(word.text), hint)
	}
	fail(word.at, "expected a type, such as <i1>, <i1>[8] or i64, found %v", word)
	return nil
}

func (p *parser) setType() *portType {
	size := int(p.number("the size of a set", 1, maxMembers))
	p.expect("]", "<i1>[8]")
	t := &portType{name: fmt.Sprintf("<i1>[%d]", size), index: map[string]int{}}
	add := func(member string) { t.index[member], t.members = len(t.members), append(t.members, member) }
	start := p.next.at
	if p.grow(start, size); !p.accept("{") {
		for i := range size {
			add(strconv.Itoa(i))
		}
		return t
	}
	p.list("}", typeForm, func() {
		member := p.name("a member")
		if _, ok := t.index[member.text]; ok {
			fail(member.at, "the set already has a member %s", diag.Shorten(member.text))
		}
		checkLength(member)
		add(member.text)
	})
	if len(t.members) != size {
		fail(start, "the set has %d members, but this list names %d", size, len(t.members))
	}
	t.name += " { " + strings.Join(t.members, ", ") + " }"
	return t
}

// checkLength bounds a name that is copied into those of many outputs.
func checkLength(name token) {
	if len(name.text) > maxNameBytes {
		fail(name.at, "this name is longer than the limit of %d characters", maxNameBytes)
	}
}

func (p *parser) kernelDeclaration() *kernel {
	name := p.declare("kernel")
	checkLength(name)
	k := &kernel{name: name.text, at: name.at}
	p.kernel, p.symbols, p.ended = k, map[string]*symbol{}, map[string]position{}
	p.variables, p.assigned = nil, map[slot]bool{}
	p.expect("::", kernelForm)
	k.inputs = p.ports(true)
	p.expect("->", kernelForm)
	k.outputs = p.ports(false)
	k.statements = p.statements(kernelForm)
	p.warnOfUnused()
	return k
}

func (p *parser) ports(input bool) (ports []*symbol) {
	p.expect("[", kernelForm)
	p.list("]", kernelForm, func() {
		t, name := p.portType(), p.name("a port")
		if p.symbols[name.text] != nil {
			fail(name.at, "the kernel already has a port %s", diag.Shorten(name.text))
		}
		port := p.define(name, t)
		port.input, ports = input, append(ports, port)
	})
	return ports
}

// define gives slots to a port or a variable.
func (p *parser) define(name token, t *portType) *symbol {
	checkLength(name)
	p.grow(name.at, t.size())
	k := p.kernel
	s := &symbol{portType: t, name: name.text, at: name.at, first: slot(len(k.slots))}
	for _, member := range t.members {
		k.slots = append(k.slots, name.text+"."+member)
	}
	if !t.isSet() {
		k.slots = append(k.slots, name.text)
	}
	p.symbols[name.text] = s
	return s
}

func (p *parser) statements(form string) (list []statement) {
	start := p.next.at
	for p.expect("{", form); !p.accept("}"); {
		p.terms = nil
		switch word := p.take(); {
		case word.text == "if" || word.text == "while":
			list = append(list, p.body(word))
		case word.isName():
			list = append(list, p.assignment(word))
		case word.text == "" || word.isReserved() && p.next.isName():
			fail(word.at, `expected "}" to close the "{" on line %d, found %v`, start.Line, word)
		default:
			fail(word.at, "expected a statement, found %v", word)
		}
	}
	return list
}

func (p *parser) body(word token) statement {
	if len(p.scopes) == maxNesting {
		fail(word.at, "bodies are nested deeper than the limit of %d", maxNesting)
	}
	p.expression()
	s := statement{at: word.at, value: p.terms, block: &block{loop: word.text == "while"}}
	inner := &scope{block: s.block, first: slot(len(p.kernel.slots)), assigns: map[slot]bool{}}
	p.scopes = append(p.scopes, inner)
	s.block.statements = p.statements(word.text + " condition { ... }")
	p.scopes = p.scopes[:len(p.scopes)-1]
	for _, name := range inner.variables {
		delete(p.symbols, name)
		p.ended[name] = word.at
	}
	if s.block.loop && !s.value.readsAny(inner.assigns) {
		p.warn(word.at, "the body assigns nothing that the condition reads, so once entered the loop never ends")
	}
	return s
}

func (p *parser) assignment(name token) statement {
	if p.symbols[name.text] == nil && p.accept("=") {
		p.expression()
		variable := p.define(name, streamType)
		if p.variables = append(p.variables, variable); len(p.scopes) > 0 {
			inner := p.scopes[len(p.scopes)-1]
			inner.variables = append(inner.variables, name.text)
		}
		return statement{at: name.at, target: variable.first, value: p.terms}
	}
	if p.symbols[name.text] == nil && !slices.Contains([]string{"|=", "&=", ".", "["}, p.next.text) {
		p.failNoAssignment(name)
	}
	if p.lookup(name).input {
		fail(name.at, "%s is an input, which cannot be assigned", name.text)
	}
	owner, target := p.place(name)
	sign := p.next
	p.assigned[target] = true
	switch {
	case owner.number:
		p.numberAssignment(name)
	case p.accept("="):
		p.expression()
	case p.accept("|="), p.accept("&="):
		p.add(term{at: name.at, slot: target})
		p.expression()
		p.add(term{at: sign.at, op: operators[sign.text[:1]]})
	default:
		p.failNoAssignment(name)
	}
	for _, outer := range slices.Backward(p.scopes) {
		if target >= outer.first || outer.assigns[target] {
			break
		}
		p.grow(name.at, 1)
		outer.assigns[target], outer.assigned = true, append(outer.assigned, target)
	}
	return statement{at: name.at, target: target, value: p.terms, grows: sign.text == "|="}
}

func (p *parser) failNoAssignment(name token) {
	switch {
	case p.next.text == "^=":
		fail(p.next.at, "there is no ^=: write x = x ^ y")
	case name.text == "else":
		fail(name.at, "an if has no else: choose with Sel(condition, x, y)")
	}
	hint := diag.Suggest(name.text, "", []string{"while", "if"})
	fail(p.next.at, `expected "=", "|=" or "&=" after %s%s, found %v`, diag.Shorten(name.text), hint, p.next)
}

// numberAssignment reads the rest of an assignment to an i64. Its slot holds the stream to count.
func (p *parser) numberAssignment(name token) {
	form := name.text + " = Count(x)"
	if len(p.scopes) > 0 {
		fail(name.at, "%s is a number, which can be assigned only outside any body", name.text)
	}
	p.expect("=", form)
	switch word := p.take(); {
	case word.text == "Count" && p.accept("("):
		p.expression()
		p.expect(")", form)
	case p.symbols[word.text] != nil && p.symbols[word.text].number:
		p.add(term{at: word.at, slot: p.symbols[word.text].first})
	default:
		fail(word.at, "%s is a number, so it takes a count: the form is %s", name.text, form)
	}
	if _, more := operators[p.next.text]; more {
		fail(p.next.at, "%v is for streams, and a count is a number", p.next)
	}
}

// lookup finds a port or a variable.
func (p *parser) lookup(name token) *symbol {
	if s := p.symbols[name.text]; s != nil {
		return s
	}
	if body, ok := p.ended[name.text]; ok {
		const cause = "%s was first assigned in the body on line %d, and ended with it: assign it before that line"
		fail(name.at, cause, name.text, body.Line)
	}
	hint := diag.Suggest(name.text, "", slices.Sorted(maps.Keys(p.symbols)))
	fail(name.at, "unknown name %s%s: it is not a port, and has not been assigned", diag.Shorten(name.text), hint)
	return nil
}

// place reads the member that follows the name of a set.
func (p *parser) place(name token) (*symbol, slot) {
	s := p.lookup(name)
	switch picks := p.next.text == "." || p.next.text == "["; {
	case picks && !s.isSet():
		fail(p.next.at, "%s is not a set, so it has no members", s.name)
	case !s.isSet():
		return s, s.first
	case !picks:
		fail(name.at, "%s is a set, not a stream: pick a member, such as %[1]s[0]", s.name)
	case p.accept("["):
		index := p.number("an index of "+s.name, 0, uint64(s.size()-1))
		p.expect("]", s.name+"[0]")
		return s, s.first + slot(index)
	}
	p.take()
	member := p.take()
	index, ok := s.index[member.text]
	if !ok && !member.isName() && !member.isNumber() {
		fail(member.at, "expected a member of %s, found %v", s.name, member)
	} else if !ok {
		hint := diag.Suggest(member.text, "", s.members)
		fail(member.at, "%s has no member named %s%s", s.name, diag.Shorten(member.text), hint)
	}
	return s, s.first + slot(index)
}
