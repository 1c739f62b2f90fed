package llvm

import (
	"cmp"
	"strings"

	"pablo/graph"
	"pablo/internal/obj"
)

// global is a name with an @.
type global struct {
	name     string
	symbol   obj.SymbolID // zero for LLVM's own names
	declared bool         // only by "declare", so far

	// These are set for a function.
	signature *graph.Signature // nil if it has a type that cannot be a value
	attrs     functionAttrs
	intrinsic *intrinsic
	entrances [2]graph.Symbol // of a coroutine: its functions that resume and destroy
	inData    bool            // an initializer or an alias has its address

	isForWindows bool // its arguments pass as they do there
}

// globalName drops the mark that tells LLVM not to mangle a name, which on ELF it never does.
func (p *parser) globalName() string { return strings.TrimPrefix(p.name(), "\x01") }

// declare enters the name at the token. A function may be declared as well as defined,
// since two spellings can stand for one symbol.
func (t *topLevel) declare(isDeclaration bool) *global {
	name := t.globalName()
	if g := t.unit.globals[name]; g != nil {
		if !isDeclaration && !g.declared {
			t.fail("%s is defined twice", shorten(t.text()))
		}
		g.declared = g.declared && isDeclaration
		return g
	}
	if name == "" || strings.ContainsAny(name, "\x00\n") {
		t.fail("a symbol's name must not be empty, nor hold a zero byte or a newline")
	}
	g := &global{name: name, declared: isDeclaration}
	t.unit.globals[name] = g
	if isDigit(t.text()[1]) {
		name = "__unnamed_" + name
	}
	if !strings.HasPrefix(name, "llvm.") {
		g.symbol = t.module.Add(obj.Symbol{Name: name})
	}
	return g
}

func (p *parser) parseGlobalName() *global {
	p.want(tokenGlobal, "a global's name")
	g := p.unit.globals[p.globalName()]
	if g == nil {
		p.fail("%s is not defined", shorten(p.text()))
	}
	p.next()
	return g
}

// linkage is what the words before a global's type say.
type linkage struct {
	obj.Symbol
	external  bool // it has no definition here
	elsewhere bool // its definition is a copy of one that another object has
	changes   bool // before the program starts
	appending bool
	merges    bool // of a comdat
}

func (p *parser) parseLinkage() linkage {
	for p.link = (linkage{}); ; {
		switch {
		case p.atRequest(onLinkage):
			p.parseRequest(onLinkage)
		case p.is("addrspace"):
			p.parseAddressSpace()
		default:
			return p.link
		}
	}
}

// install fills in g's symbol, of which only the name, Used and Retained are known so far.
func (t *topLevel) install(e entity, s obj.Symbol) {
	if e.global.symbol == 0 {
		return
	}
	switch {
	case !s.Defined && s.IsLocal():
		t.failAt(e.pos, "what is private or internal needs a definition")
	case s.Linkage == obj.Common && (s.Kind != obj.Data || len(s.Chunks)+len(s.Relocs) > 0):
		t.failAt(e.pos, "only a variable that starts as zero can be common")
	}
	e.global.isForWindows = s.Kind == obj.Function && t.header.convention == windowsConvention
	// Without -fPIE, clang claims this of all that it declares.
	// The linker makes a near address of a GOT entry if it can.
	s.DSOLocal = s.DSOLocal && s.Defined
	old := &t.module.Symbols[e.global.symbol]
	s.Name, s.Used, s.Retained = old.Name, old.Used, s.Retained || old.Retained
	*old = s
}

// ownComdat stands for the comdat that has its symbol's name. No comdat can be called so.
const ownComdat = "\x00"

func (p *parser) parseComdat() {
	if p.attrs.comdat = ownComdat; p.accept('(') {
		p.attrs.comdat = p.parseName(tokenComdat, "a comdat's name")
		p.expect(')')
	}
}

// parseTrailer reads the attributes that end a function's header, a variable or an alias. It leaves
// them in t.attrs, and gives s its section and comdat.
func (t *topLevel) parseTrailer(s *obj.Symbol, e entity) {
	t.attrs = functionAttrs{}
	for t.token != '{' && !t.atEntity() {
		pos, comdat := t.start, t.attrs.comdat
		switch {
		case e.keyword == "" && t.accept(','):
		case t.is("addrspace"):
			t.parseAddressSpace()
		case t.token == tokenMetadata:
			t.parseGlobalAttachment(e.global)
		case e.keyword == "" && t.token == tokenWord && !t.atRequest(onSymbol) && !t.followsComma():
			t.expected("',' or the next definition")
		case !t.parseFunctionAttr():
			t.expected("an attribute")
		}
		if t.attrs.comdat != comdat {
			s.Comdat = t.groupOf(pos, t.attrs.comdat, e.global)
		}
		names := t.attrs.section + t.attrs.textSection + strings.Join(t.attrs.sections[:], "") + s.Comdat
		if strings.ContainsAny(names, "\x00\n") {
			t.failAt(pos, "a section's name must not hold a zero byte or a newline")
		}
	}
	s.Section, s.Retained = t.attrs.section, t.attrs.retained
}

func (t *topLevel) followsComma() bool {
	return strings.HasSuffix(strings.TrimSpace(t.source[:t.start]), ",")
}

// groupOf names the section group for a comdat, if it has one.
func (t *topLevel) groupOf(pos int32, comdat string, g *global) string {
	if comdat == ownComdat {
		comdat = g.name
	}
	merges, ok := t.unit.comdats[comdat]
	if !ok {
		t.failAt(pos, "the comdat $%s is not defined", shorten(comdat))
	}
	if !merges {
		return ""
	}
	return comdat
}

func (t *topLevel) parseGlobal(e entity) {
	l := t.parseLinkage()
	s := l.Symbol
	switch t.text() {
	case "alias":
		t.parseAlias(e, s)
		return
	case "ifunc":
		s.Indirect = true
		t.unit.NeedsLoader = t.faultAt(t.start, "an ifunc needs the system's loader; write an object file and link it")
		t.parseAlias(e, s)
		return
	case "constant":
		s.ReadOnly = !l.changes
	case "global":
	default:
		t.expected("'global', 'constant' or 'alias'")
	}
	t.next()
	var typ *typeInfo
	if l.external {
		typ = t.types[t.parseType()]
	} else {
		id := t.parseSizedType()
		typ = t.types[id]
		if e.global.symbol == 0 {
			t.parseSpecialGlobal(e, id)
			return
		}
		t.parseInitializer(&s, e.global.symbol, id)
	}
	s.Defined, s.Size, s.Align = !l.external && !l.elsewhere, typ.size, max(typ.align, 1)
	if !s.Defined {
		s.Chunks, s.Relocs = nil, nil
	}
	if l.appending {
		t.refuseAt(e.pos, "the linkage appending is only for LLVM's own variables; gather the pieces in a section")
	}
	if t.parseTrailer(&s, e); s.Defined {
		t.checkMet(e.pos, &t.attrs, false)
	}
	s.Align = cmp.Or(t.attrs.align, s.Align)
	t.placeVariable(&s, e.global.name, t.attrs.model, t.attrs.sections)
	t.install(e, s)
}

// parseSpecialGlobal reads one of the lists by which a module speaks to the back end.
func (t *topLevel) parseSpecialGlobal(e entity, id typeID) {
	name := "@" + e.global.name
	if r := t.unit.requests[onSpecialGlobal].find(name, ""); r != nil && r.verdict == honoured {
		t.list = t.parseOperand(id)
	}
	t.ask(onSpecialGlobal, e.pos, name, "")
}

func (p *parser) parseUsed(byLinker bool) {
	for _, item := range p.elements(p.list) {
		s := &p.unit.Module.Symbols[p.symbolOf(item)]
		s.Used, s.Retained = true, s.Retained || byLinker
	}
}

func (p *parser) parseInitializers(list *[]obj.Initializer) {
	for _, item := range p.elements(p.list) {
		fields := p.elements(item)
		if len(fields) < 2 || fields[0].kind != operandInt || fields[0].value < 0 || fields[0].value > 65535 {
			p.failAt(item.pos, "expected a priority from 0 to 65535 and a function")
		}
		if fields[1].kind == operandInt {
			continue
		}
		entry := obj.Initializer{Function: p.symbolOf(fields[1]), Priority: int32(fields[0].value)}
		if len(fields) > 2 && fields[2].kind == operandSymbol {
			entry.Key = p.symbolOf(fields[2])
		}
		*list = append(*list, entry)
	}
}

// elements lists the members of a constant aggregate, unless it is all zero.
func (p *parser) elements(o operand) []operand {
	if o.kind != operandExpression {
		return nil
	}
	return p.operandsOf(&p.expressions[o.index])
}

func (p *parser) symbolOf(o operand) obj.SymbolID {
	if o.kind != operandSymbol {
		p.failAt(o.pos, "expected a global's name")
	}
	return obj.SymbolID(o.index)
}

func (t *topLevel) parseAlias(e entity, s obj.Symbol) {
	for t.token != ',' {
		t.skip()
	}
	t.next()
	// The type is left out before an expression.
	t.acceptWord("ptr")
	target := t.parseOperand(typePtr)
	v := t.evaluate(target)
	if v.plus == 0 || v.minus != 0 || e.global.symbol == 0 {
		t.failAt(target.pos, "an alias must be a symbol, or an offset from one")
	}
	t.parseTrailer(&s, e)
	t.checkMet(e.pos, &t.attrs, false)
	s.Kind, s.Defined, s.Target, s.Offset = obj.Alias, true, v.plus, v.addend
	t.install(e, s)
	t.aliases = append(t.aliases, e)
}

// resolveAliases points each alias straight at a function or variable.
func (t *topLevel) resolveAliases() {
	symbols := t.module.Symbols
	for _, e := range t.aliases {
		alias := &symbols[e.global.symbol]
		for steps := 0; symbols[alias.Target].Kind == obj.Alias; steps++ {
			if steps > maxNesting {
				t.failAt(e.pos, "this alias leads to itself, or through more than %d others", maxNesting)
			}
			next := symbols[alias.Target]
			alias.Target, alias.Offset = next.Target, alias.Offset+next.Offset
			alias.Indirect = alias.Indirect || next.Indirect
		}
		if alias.Indirect {
			if symbols[alias.Target].Kind != obj.Function || alias.Offset != 0 {
				t.failAt(e.pos, "the resolver of an ifunc must be a function")
			}
			// Only the loader knows where it leads, so every reference must name it.
			if alias.DSOLocal = false; alias.Linkage == obj.Private {
				alias.Linkage = obj.Internal
			}
		}
		if !symbols[alias.Target].Defined {
			t.failAt(e.pos, "an alias must be of something that this file defines")
		}
		alias.ThreadLocal, alias.Large = symbols[alias.Target].ThreadLocal, symbols[alias.Target].Large
	}
}
