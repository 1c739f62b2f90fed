package llvm

import (
	"strings"

	"pablo/internal/graph"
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
	if p.token != tokenGlobal {
		p.expected("a global's name")
	}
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
}

func (p *parser) parseLinkage() (l linkage) {
	for {
		switch p.text() {
		case "private":
			l.Linkage, l.Discardable = obj.Private, true
		case "internal":
			l.Linkage, l.Discardable = obj.Internal, true
		case "weak":
			l.Linkage = obj.Weak
		case "weak_odr":
			l.Linkage = obj.WeakODR
		case "linkonce":
			l.Linkage, l.Discardable = obj.Weak, true
		case "linkonce_odr":
			l.Linkage, l.Discardable = obj.WeakODR, true
		case "common":
			l.Linkage = obj.Common
		case "extern_weak":
			l.Linkage, l.external = obj.Weak, true
		case "external":
			l.external = true
		case "available_externally":
			l.elsewhere = true
		case "dso_local":
			l.DSOLocal = true
		case "hidden":
			l.Visibility = obj.Hidden
		case "protected":
			l.Visibility = obj.Protected
		case "thread_local":
			l.ThreadLocal = true
			if p.next(); p.accept('(') {
				l.Model = map[string]obj.TLSModel{
					"localdynamic": obj.LocalDynamic, "initialexec": obj.InitialExec, "localexec": obj.LocalExec,
				}[p.text()]
				p.next()
				p.expect(')')
			}
			continue
		case "appending", "default", "dso_preemptable", "unnamed_addr", "local_unnamed_addr", "dllimport", "dllexport":
		case "addrspace":
			p.parseAddressSpace()
			continue
		default:
			return l
		}
		p.skipWord()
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
	// Without -fPIE, clang claims this of all that it declares. The linker makes a near address of a GOT entry if it can.
	s.DSOLocal = s.DSOLocal && s.Defined
	old := &t.module.Symbols[e.global.symbol]
	s.Name, s.Used, s.Retained = old.Name, old.Used, old.Retained
	*old = s
}

// parsePlacement takes a section or a comdat, if one comes next.
func (t *topLevel) parsePlacement(s *obj.Symbol, g *global) bool {
	pos := t.start
	switch {
	case t.acceptWord("section"):
		s.Section = t.parseString()
	case t.acceptWord("comdat"):
		name := g.name
		if t.accept('(') {
			if t.token != tokenComdat {
				t.expected("a comdat's name")
			}
			name = t.name()
			t.next()
			t.expect(')')
		}
		merges, ok := t.comdats[name]
		if !ok {
			t.failAt(pos, "the comdat $%s is not defined", shorten(name))
		}
		if merges {
			s.Comdat = name
		}
	case t.acceptWord("partition"):
		t.parseString()
	default:
		return false
	}
	if strings.ContainsAny(s.Section+s.Comdat, "\x00\n") {
		t.failAt(pos, "a section's name must not hold a zero byte or a newline")
	}
	return true
}

func (t *topLevel) parseGlobal(e entity) {
	l := t.parseLinkage()
	s := l.Symbol
	changes := t.acceptWord("externally_initialized")
	switch t.text() {
	case "alias":
		t.parseAlias(e, s)
		return
	case "ifunc":
		t.fail("ifunc is not supported; call through a pointer that a constructor sets")
	case "constant":
		s.ReadOnly = !changes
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
			t.parseSpecialGlobal(e.global.name, id)
			return
		}
		t.parseInitializer(&s, e.global.symbol, id)
	}
	s.Defined, s.Size, s.Align = !l.external && !l.elsewhere, typ.size, max(typ.align, 1)
	if !s.Defined {
		s.Chunks, s.Relocs = nil, nil
	}
	var model string
	for t.accept(',') {
		switch {
		case t.acceptWord("code_model"):
			model = t.parseString()
		case t.acceptWord("align"):
			s.Align = t.parseAlign(maxObjectAlign)
		case t.token == tokenMetadata:
			t.next()
			t.skipMetadata()
		case !t.parsePlacement(&s, e.global):
			t.skip()
		}
	}
	var attrs functionAttrs
	for !t.atEntity() {
		if t.token == tokenWord || !t.parseFunctionAttr(&attrs) {
			t.expected("',' or the next definition")
		}
	}
	t.placeVariable(&s, e.global.name, model, attrs.sections)
	t.install(e, s)
}

// parseSpecialGlobal reads one of the lists by which a module speaks to the back end.
func (t *topLevel) parseSpecialGlobal(name string, id typeID) {
	var list *[]obj.Initializer
	switch name {
	case "llvm.global_ctors":
		list = &t.module.Constructors
	case "llvm.global_dtors":
		list = &t.module.Destructors
	case "llvm.used", "llvm.compiler.used":
	default:
		return
	}
	for _, item := range t.elements(t.parseOperand(id)) {
		if list == nil {
			s := &t.module.Symbols[t.symbolOf(item)]
			s.Used, s.Retained = true, s.Retained || name == "llvm.used"
			continue
		}
		fields := t.elements(item)
		if len(fields) < 2 || fields[0].kind != operandInt || fields[0].value < 0 || fields[0].value > 65535 {
			t.failAt(item.pos, "expected a priority from 0 to 65535 and a function")
		}
		if fields[1].kind == operandInt {
			continue
		}
		entry := obj.Initializer{Function: t.symbolOf(fields[1]), Priority: int32(fields[0].value)}
		if len(fields) > 2 && fields[2].kind == operandSymbol {
			entry.Key = t.symbolOf(fields[2])
		}
		*list = append(*list, entry)
	}
}

// elements lists the members of a constant aggregate, unless it is all zero.
func (t *topLevel) elements(o operand) []operand {
	if o.kind != operandExpression {
		return nil
	}
	return t.operandsOf(&t.expressions[o.index])
}

func (t *topLevel) symbolOf(o operand) obj.SymbolID {
	if o.kind != operandSymbol {
		t.failAt(o.pos, "expected a global's name")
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
		}
		if !symbols[alias.Target].Defined {
			t.failAt(e.pos, "an alias must be of something that this file defines")
		}
		alias.ThreadLocal, alias.Large = symbols[alias.Target].ThreadLocal, symbols[alias.Target].Large
	}
}
