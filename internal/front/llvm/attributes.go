package llvm

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"pablo/graph"
	"pablo/internal/ir/module"
	"pablo/internal/target/cpu"
)

// functionAttrs are the attributes of a function, a call or a variable.
type functionAttrs struct {
	graph.Attrs
	noPLT        bool
	strictFloats bool
	unoptimized  bool
	isCoroutine  bool
	naked        bool
	probes       bool
	nullIsValid  bool
	hardening    module.Hardening // with the sizes as stated, or zero
	complaint    *module.Complaint
	unmet        []unmet
	thrift       module.Thrift

	sizeArguments [2]uint8 // as in graph.CallSite

	processor cpu.Request

	align               int64
	textSection         string
	entryHook, exitHook string // called with its own address and its caller's
	bareHook            string // called with nothing, by each copy that is not inlined
	sections            [dataKinds]string

	// No group holds these.
	section, comdat, model string
	retained               bool
	personality            graph.Symbol
}

func (a *functionAttrs) merge(other *functionAttrs) {
	a.Attrs |= other.Attrs
	a.noPLT = a.noPLT || other.noPLT
	a.naked = a.naked || other.naked
	a.nullIsValid = a.nullIsValid || other.nullIsValid
	a.thrift = max(a.thrift, other.thrift)
	a.isCoroutine = a.isCoroutine || other.isCoroutine
	a.strictFloats = a.strictFloats || other.strictFloats
	a.unoptimized = a.unoptimized || other.unoptimized
	a.probes = a.probes || other.probes
	a.hardening.Protector = max(a.hardening.Protector, other.hardening.Protector)
	a.hardening.BufferSize = cmp.Or(a.hardening.BufferSize, other.hardening.BufferSize)
	a.hardening.ProbeSize = cmp.Or(a.hardening.ProbeSize, other.hardening.ProbeSize)
	a.sizeArguments = cmp.Or(a.sizeArguments, other.sizeArguments)
	a.complaint = cmp.Or(a.complaint, other.complaint)
	for _, u := range other.unmet {
		a.addUnmet(u)
	}
	a.processor.Merge(&other.processor)
	a.align = max(a.align, other.align)
	a.entryHook, a.exitHook = cmp.Or(a.entryHook, other.entryHook), cmp.Or(a.exitHook, other.exitHook)
	a.bareHook = cmp.Or(a.bareHook, other.bareHook)
	a.textSection = cmp.Or(a.textSection, other.textSection)
	for kind, name := range other.sections {
		a.sections[kind] = cmp.Or(a.sections[kind], name)
	}
}

// addUnmet keeps one for each row of the table.
func (a *functionAttrs) addUnmet(u unmet) {
	if !slices.ContainsFunc(a.unmet, func(old unmet) bool { return old.request == u.request }) {
		a.unmet = append(a.unmet, u)
	}
}

// defences fills in LLVM's defaults.
func (a *functionAttrs) defences() (h module.Hardening) {
	if h.Protector = a.hardening.Protector; h.Protector != module.ProtectNone {
		h.BufferSize = cmp.Or(a.hardening.BufferSize, 8)
	}
	if a.probes {
		h.ProbeSize = cmp.Or(a.hardening.ProbeSize, 4096)
	}
	return h
}

// parseFunctionAttr adds one attribute, or a group of them, to p.attrs, if the token can start one.
func (p *parser) parseFunctionAttr() bool {
	switch p.token {
	case tokenGroup:
		if _, ok := decimal(p.name()); !ok {
			return false
		}
		if group := p.unit.groups[p.name()]; group != nil {
			p.attrs.merge(group)
		}
		p.next()
	case tokenString, tokenWord:
		p.parseRequest(onSymbol)
	default:
		return false
	}
	return true
}

// sizeOf reads the value of the request at hand.
func (p *parser) sizeOf(value string) int64 {
	size, err := strconv.ParseUint(value, 0, 64)
	if err != nil {
		p.failAt(p.requestPos, "expected a number of bytes, found '%s'", shorten(value))
	}
	return int64(min(size, math.MaxInt64))
}

func (p *parser) setSizeArguments(list string) {
	var positions [2]uint8
	for i, text := range strings.SplitN(list, ",", len(positions)) {
		position := p.sizeOf(strings.TrimSpace(text))
		if position >= math.MaxUint8 {
			return // the size is then unknown, which is always safe
		}
		positions[i] = uint8(1 + position)
	}
	p.attrs.sizeArguments = positions
}

func (p *parser) setFeatures(list string) {
	pos, extensions := p.requestPos, &p.attrs.processor.Extensions
	*extensions = extensions.Then(cpu.ParseList(list))
	for feature := range strings.SplitSeq(list, ",") {
		if p.unit.requests[onFeature].find(feature, "") != nil {
			p.ask(onFeature, pos, feature, "")
		}
	}
}

// bitsOf reads a width of vectors. LLVM ignores one that is no number.
func bitsOf(value string) int {
	bits, _ := strconv.ParseUint(value, 0, 31)
	return int(bits)
}

func (p *parser) parseMemoryEffects() {
	attrs := graph.NoReads | graph.NoWrites
	p.expect('(')
	for i := 0; p.more(i, ')'); i++ {
		p.accept(tokenLabel)
		switch p.text() {
		case "none":
		case "read":
			attrs &^= graph.NoReads
		case "write":
			attrs &^= graph.NoWrites
		case "readwrite":
			attrs = 0
		default:
			p.expected("none, read, write or readwrite")
		}
		p.next()
	}
	p.attrs.Attrs |= attrs
}

// parseParamAttrs takes the attributes of a parameter, an argument or a result. If a word is not in
// the table, isAttr tells whether it is one all the same.
func (p *parser) parseParamAttrs(isAttr func(*parser) bool) graph.Param {
	p.param, p.paramAlign = graph.Param{}, 0
	for p.token == tokenString || p.token == tokenWord && (p.atRequest(onParam) || isAttr(p)) {
		p.parseRequest(onParam)
	}
	// A stated alignment matters only to the copy that byval makes.
	if p.param.Align != 0 && p.paramAlign != 0 {
		if p.paramAlign > maxObjectAlign {
			p.fail("a byval argument's alignment must be at most %d", maxObjectAlign)
		}
		p.param.Align = p.paramAlign
	}
	return p.param
}

// inDeclaration is for a parameter, where nothing else is a word.
func (p *parser) inDeclaration() bool {
	after := p.pastWord()
	return after.token == ',' || after.token == ')' || after.token == tokenLocal || after.token == tokenWord
}

// beforeValue is for an argument, where a word may start the value.
func (p *parser) beforeValue() bool {
	_, isExpression := syntaxes[p.text()]
	if isExpression || p.is("c") || p.is("dso_local_equivalent") || p.is("no_cfi") {
		return false
	}
	after := p.pastWord()
	return after.token != ',' && after.token != ')' && after.token != tokenMetadata
}

// beforeType is for a result, where a word may be the type.
func (p *parser) beforeType() bool {
	if p.simpleType() != noType || p.is("addrspace") {
		return false
	}
	switch after := p.pastWord(); after.token {
	case tokenWord, '{', '[', '<':
		return true
	case tokenLocal:
		return after.ahead().token == tokenGlobal
	}
	return false
}

func (p *parser) parseParamAlign() {
	bracketed := p.accept('(')
	if p.paramAlign = p.parseAlign(maxPointerAlign); bracketed {
		p.expect(')')
	}
}

func (p *parser) parseByValue() {
	p.expect('(')
	t := p.types[p.parseSizedType()]
	if t.size > maxFrameSize {
		p.fail("a byval argument is larger than the limit of 1 GiB")
	}
	p.param.ByValue, p.param.Align = t.size, t.align
	p.expect(')')
}

func (p *parser) parseResultAddress() {
	p.expect('(')
	p.param.Result, p.param.ResultSize = true, p.types[p.parseType()].size
	p.expect(')')
}

// appendParams flattens a parameter or result. Attributes that do not suit its type are dropped.
func (p *parser) appendParams(params []graph.Param, id typeID, attrs graph.Param) []graph.Param {
	t := p.types[id]
	if t.value == graph.Void {
		p.partScratch = p.flatten(p.partScratch[:0], id, 0)
		for _, part := range p.partScratch {
			params = append(params, graph.Param{Type: p.passedType(part.source), Offset: part.offset})
		}
		return params
	}
	if id == typePtr {
		attrs.Type, attrs.Extend = graph.Ptr, 0
		return append(params, attrs)
	}
	param := graph.Param{Type: p.passedType(id), Pair: t.value == graph.I128 && t.kind == kindInt}
	if t.kind == kindInt && t.value.Bits() < 32 {
		param.Extend = attrs.Extend
	}
	return append(params, param)
}
