package llvm

import (
	"fmt"
	"strings"
	"sync"
)

// scope is where in the IR a request may stand. Each has names of its own.
type scope uint8

const (
	onSymbol scope = iota // a function, a call or a variable
	onParam
	onFeature
	onConvention
	onLinkage
	onComdat
	onModuleFlag
	onSpecialGlobal
	onNamedMetadata
	onAttachment
	scopes
)

var scopeNouns = [scopes]string{
	onSymbol: "attribute", onParam: "parameter attribute", onFeature: "target feature",
	onConvention: "calling convention", onLinkage: "linkage", onComdat: "comdat kind", onModuleFlag: "module flag",
	onSpecialGlobal: "variable", onNamedMetadata: "metadata", onAttachment: "metadata",
}

// verdict is what becomes of a request.
type verdict uint8

const (
	honoured verdict = iota
	skipped          // the code is right without it
	warned           // likewise, but its author would miss it
	refused
)

// request is a row of the table in requests.go.
type request struct {
	// names are spelled as in the IR. One with a value comes before the same name without, and one
	// that ends in * stands for any ending.
	names   string
	verdict verdict
	note    string // what it does, why it may be skipped, or the way round

	apply func(p *parser, value string)
	parse func(*parser) // takes its arguments, if they are more than a value

	// A refused attribute of a function counts only against the function's body, unless atCalls is set.
	atCalls bool
	unless  func(*Unit, *functionAttrs) bool
}

// requestGroup is a part of the table, with its title in the manual.
type requestGroup struct {
	title string
	scope scope
	rows  []request
}

func honour(names, note string, apply func(*parser, string)) request {
	return request{names: names, verdict: honoured, note: note, apply: apply}
}

func honourBy(names, note string, parse func(*parser)) request {
	return honour(names, note, nil).by(parse)
}

func skip(names, why string) request { return request{names: names, verdict: skipped, note: why} }

func warn(names, what string) request { return request{names: names, verdict: warned, note: what} }

func refuse(names, way string) request { return request{names: names, verdict: refused, note: way} }

func (r request) by(parse func(*parser)) request {
	r.parse = parse
	return r
}

func (r request) evenAtCalls() request {
	r.atCalls = true
	return r
}

func (r request) except(met func(*Unit, *functionAttrs) bool) request {
	r.unless = met
	return r
}

// spellings lists the row's names, each with its value if it has one.
func (r *request) spellings() []string {
	quoted := false
	return strings.FieldsFunc(r.names, func(c rune) bool {
		quoted = quoted != (c == '"')
		return c <= ' ' && !quoted
	})
}

// cutValue splits name=value, name="value" or name(value).
func cutValue(spelling string) (name, value string) {
	if i := strings.IndexAny(spelling, "=("); i >= 0 {
		return spelling[:i], strings.Trim(spelling[i+1:], `")`)
	}
	return spelling, ""
}

// requestIndex finds the rows of one scope.
type requestIndex struct {
	byName   map[string]namedRequests
	byPrefix map[string]*request // no key is a prefix of another
}

type namedRequests struct {
	general *request
	byValue map[string]*request
}

// isSilent reports whether there is nothing to do or to say, whatever the value. That is the usual case.
func (n namedRequests) isSilent() bool {
	return n.general != nil && n.byValue == nil && n.general.verdict < warned && n.general.apply == nil
}

var indexRequests = sync.OnceValue(func() *[scopes]requestIndex {
	var indices [scopes]requestIndex
	for i := range indices {
		indices[i] = requestIndex{map[string]namedRequests{}, map[string]*request{}}
	}
	for _, group := range requests {
		for i := range group.rows {
			for _, spelling := range group.rows[i].spellings() {
				indices[group.scope].add(spelling, &group.rows[i])
			}
		}
	}
	return &indices
})

func (x *requestIndex) add(spelling string, r *request) {
	name, value := cutValue(spelling)
	if prefix, _, ok := strings.Cut(name, "*"); ok {
		x.byPrefix[prefix] = r
		return
	}
	named := x.byName[name]
	switch {
	case value == "":
		named.general = r
	case named.byValue == nil:
		named.byValue = map[string]*request{value: r}
	default:
		named.byValue[value] = r
	}
	x.byName[name] = named
}

func (x *requestIndex) find(name, value string) *request {
	named, ok := x.byName[name]
	if r := named.byValue[value]; r != nil {
		return r
	}
	if !ok {
		for prefix, r := range x.byPrefix {
			if strings.HasPrefix(name, prefix) {
				return r
			}
		}
	}
	return named.general
}

// atRequest reports whether the token is a name that the table has.
func (p *parser) atRequest(where scope) bool {
	_, ok := p.unit.requests[where].byName[p.text()]
	return ok
}

// parseRequest takes a word or a string with its arguments, and does as the table says.
func (p *parser) parseRequest(where scope) {
	pos, name, value := p.start, p.text(), ""
	if p.token == tokenString {
		name = p.quotedName()
	}
	p.next()
	named := p.unit.requests[where].byName[name]
	switch {
	case named.general != nil && named.general.parse != nil:
		named.general.parse(p)
	case p.token == '(':
		open := p.end
		p.skip()
		value, _, _ = strings.Cut(p.source[open:p.start], ")")
		value = strings.TrimSpace(value)
	case p.accept('='):
		value = p.parseSetting()
	}
	if named.isSilent() {
		return
	}
	p.ask(where, pos, name, value)
}

// quotedName spells a string as the table does.
func (p *parser) quotedName() string {
	if text := p.text(); strings.IndexByte(text, '\\') < 0 {
		return text
	}
	return `"` + p.name() + `"`
}

// parseSetting takes a string or a number.
func (p *parser) parseSetting() string {
	if p.token == tokenString {
		return p.parseString()
	}
	text := p.text()
	p.skip()
	return text
}

// unmet is a refused attribute. Whether it stops the compiler depends on what has it.
type unmet struct {
	*request
	message string
}

// ask does as the table says of one request.
func (p *parser) ask(where scope, pos int32, name, value string) {
	index := &p.unit.requests[where]
	r := index.find(name, value)
	if r != nil && r.verdict < warned {
		if r.apply != nil {
			p.requestPos = pos
			r.apply(p, value)
		}
		return
	}
	what := "the " + scopeNouns[where] + " " + shorten(name)
	if index.byName[name].byValue != nil && value != "" {
		what += "=" + shorten(value)
	}
	switch {
	case r == nil:
		p.unit.warnings.add(pos, what+" is unknown, and has no effect")
	case r.verdict == warned:
		p.unit.warnings.add(pos, what+" has no effect; "+r.note)
	case where == onSymbol || where == onFeature:
		p.attrs.addUnmet(unmet{r, fmt.Sprintf("%s is not supported; %s", what, r.note)})
	default:
		p.refuseAt(pos, "%s is not supported; %s", what, r.note)
	}
}

// checkMet refuses a definition, or a call, that has an attribute which we cannot honour there.
func (p *parser) checkMet(pos int32, a *functionAttrs, isCall bool) {
	for _, u := range a.unmet {
		if (u.atCalls || !isCall) && (u.unless == nil || !u.unless(p.unit, a)) {
			p.refuseAt(pos, "%s", u.message)
		}
	}
}
