package llvm

import (
	"cmp"
	"slices"
	"strings"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
)

// header is a function's definition or declaration, up to the end of its parameters.
type header struct {
	linkage
	convention convention
	result     parameter
	params     []parameter
	variadic   bool
	line       int32
}

type parameter struct {
	typ   typeID
	attrs graph.Param
	pos   int32 // of its type
	name  int32 // the position of its name, or zero
	line  int32
}

// parseHeader's result is valid until its next call.
func (p *parser) parseHeader() *header {
	for p.token == tokenMetadata {
		p.parseAttachment()
	}
	h := &p.header
	*h = header{line: p.line, params: h.params[:0]}
	h.linkage = p.parseLinkage()
	h.convention = p.parseConvention()
	h.result.attrs = p.parseParamAttrs((*parser).beforeType)
	h.result.pos = p.start
	h.result.typ = p.parseType()
	if p.token == '(' {
		p.failTypedPointer()
	}
	p.parseGlobalName()
	for p.expect('('); p.more(len(h.params), ')'); {
		if h.variadic = p.acceptWord("..."); h.variadic {
			p.expect(')')
			break
		}
		param := parameter{pos: p.start, line: p.line}
		if param.typ = p.parseType(); p.token == '(' {
			p.failTypedPointer()
		}
		param.attrs = p.parseParamAttrs((*parser).inDeclaration)
		if p.token == tokenLocal {
			param.name = p.start
			p.next()
		}
		h.params = append(h.params, param)
	}
	return h
}

func (t *topLevel) parseFunction(e entity) {
	g, isDefinition := e.global, e.keyword == "define"
	if g.symbol == 0 {
		if isDefinition {
			t.failAt(e.pos, "a name that begins with 'llvm.' cannot be defined")
		}
		t.declareIntrinsic(g)
		return
	}
	if !isDefinition && !g.declared {
		return
	}
	h := t.parseHeader()
	s := h.Symbol
	t.parseTrailer(&s, e)
	g.attrs = t.attrs
	if h.result.attrs.NoAlias {
		g.attrs.Attrs |= graph.FreshResult
	}
	s.Kind, s.Align, s.Defined = obj.Function, g.attrs.align, isDefinition && !h.elsewhere
	s.NoPLT, s.Section = g.attrs.noPLT, cmp.Or(s.Section, g.attrs.textSection)
	if g.attrs.personality != 0 && !slices.Contains(t.libraryNames, ir.ResumeName) {
		t.needLibrary(ir.ResumeName)
	}
	if g.attrs.complaint != nil {
		t.module.Complaints[g.symbol] = *g.attrs.complaint
	}
	if isDefinition && h.elsewhere && g.attrs.Attrs&graph.AlwaysInline != 0 {
		// It may exist nowhere else, since its author counts on its being inlined.
		s.Defined, s.Linkage, s.Visibility, s.Discardable = true, obj.Internal, obj.Default, true
	}
	switch {
	case s.ThreadLocal:
		t.failAt(e.pos, "a function cannot be thread-local")
	case h.appending:
		t.failAt(e.pos, "a function cannot have the linkage appending")
	case s.Defined && h.convention == coldConvention && !s.IsLocal():
		t.unit.warnings.add(e.pos,
			"a coldcc function keeps only the registers that C does, so compile its callers with pablo")
	}
	g.signature = t.signatureOf(h)
	t.install(e, s)
	isBorrowed := isDefinition && !s.Defined && g.attrs.Attrs&graph.NoInline == 0 && !g.attrs.isCoroutine
	if s.Defined || isBorrowed {
		f := t.module.NewFunction(g.symbol, cmp.Or(g.signature, &graph.Signature{}))
		f.Attrs, f.Borrowed, f.Thrift = g.attrs.Attrs, isBorrowed, g.attrs.thrift
		if f.Hardening = g.attrs.defences(); g.attrs.naked {
			f.Attrs, f.Hardening = f.Attrs&^frameAttrs|graph.NoInline, module.Hardening{}
		}
		if f.Keeps, f.KeepsLongVectors = h.convention.keeps(), h.convention == preserveAll; f.Keeps != nil {
			f.Attrs |= graph.NoTailCalls
		}
		for _, hook := range [...]string{g.attrs.entryHook, g.attrs.exitHook, g.attrs.bareHook} {
			if hook != "" && !slices.Contains(t.libraryNames, hook) {
				t.needLibrary(hook)
			}
		}
		t.module.Functions = append(t.module.Functions, f)
		own := body{header: e.place, end: e.end, function: g}
		if t.unit.bodies = append(t.unit.bodies, own); g.attrs.isCoroutine {
			t.addEntrances(f, own)
		}
	}
}

// signatureOf gives nil if the header has a type that no value can.
func (t *topLevel) signatureOf(h *header) *graph.Signature {
	usable := func(param parameter) bool { return t.types[param.typ].parts <= maxParts }
	s := &graph.Signature{Variadic: h.variadic, Params: make([]graph.Param, 0, len(h.params))}
	if h.result.typ != typeVoid {
		if !usable(h.result) {
			return nil
		}
		s.Results = t.appendParams(nil, h.result.typ, graph.Param{Extend: h.result.attrs.Extend})
	}
	for _, param := range h.params {
		if !usable(param) {
			return nil
		}
		s.Params = t.appendParams(s.Params, param.typ, param.attrs)
	}
	return s
}

// declareIntrinsic finds what g means, and notes the C functions that its calls may need.
func (t *topLevel) declareIntrinsic(g *global) {
	name := strings.TrimPrefix(g.name, "llvm.")
	for g.intrinsic = intrinsicNamed(name); g.intrinsic == nil; g.intrinsic = intrinsicNamed(name) {
		dot := strings.LastIndexByte(name, '.')
		if dot < 0 || !isTypeSuffix(name[dot+1:]) {
			return
		}
		name = name[:dot]
	}
	t.module.HasQueries = t.module.HasQueries || g.intrinsic.asks
	t.libraryNames = append(t.libraryNames, g.intrinsic.helpers...)
	if function := g.intrinsic.library; function != "" {
		t.needLibrary(function)
		if strings.Contains(g.intrinsic.pattern, "f") {
			t.needLibrary(function + "f")
			t.needLibrary(function + "l")
			if t.unit.hasQuads {
				t.needLibrary(function + "f128")
			}
		}
	}
}

// declareImpliedIntrinsics declares those that the file calls with no declaration, as LLVM does.
// It searches the plain text, because the C functions that they need must have symbols before any
// body is parsed. A match in a comment or a string at worst wastes one.
func (t *topLevel) declareImpliedIntrinsics() {
	for rest := t.defining; ; {
		_, after, found := strings.Cut(rest, "@")
		if !found {
			return
		}
		if rest = strings.TrimPrefix(after, `"`); !strings.HasPrefix(rest, "llvm.") {
			continue
		}
		end := 0
		for end < len(rest) && isNameByte[rest[end]] {
			end++
		}
		if name := rest[:end]; t.unit.globals[name] == nil {
			g := &global{name: name, declared: true}
			t.unit.globals[name] = g
			t.declareIntrinsic(g)
		}
	}
}

// isTypeSuffix reports whether a piece of an intrinsic's name spells a type, as v4i32 does.
func isTypeSuffix(piece string) bool {
	return piece == "bf16" || len(piece) > 1 && strings.IndexByte("ifpv", piece[0]) >= 0 && isDigit(piece[1])
}

func (t *topLevel) needLibrary(name string) { t.libraryNames = append(t.libraryNames, name) }

// declareLibrary gives a symbol to each C function that instructions may turn into.
func (t *topLevel) declareLibrary() {
	t.libraryNames = append(t.libraryNames, atomicLibrary...)
	for i := range t.module.Symbols {
		s := &t.module.Symbols[i]
		if plain := module.Unchecked(s.Name); plain != "" {
			t.needLibrary(plain)
		}
		t.module.DefinesBulk = t.module.DefinesBulk || s.Defined && copiesOrFills(s.Name)
	}
	for _, name := range append(t.libraryNames, "memcpy", "memmove", "memset", "fmod", "fmodf", "fmodl") {
		if g := t.unit.globals[name]; g != nil {
			// Calls may appear after unused functions have gone.
			s := &t.module.Symbols[g.symbol]
			s.Discardable = false
			t.module.Library[name] = g.symbol
		} else if t.module.Library[name] == 0 {
			t.module.Library[name] = t.module.Add(obj.Symbol{Name: name, Kind: obj.Function})
		}
	}
}

func copiesOrFills(name string) bool {
	switch strings.TrimLeft(name, "_") {
	case "memcpy", "memmove", "mempcpy", "memset", "bcopy", "bzero":
		return true
	}
	return false
}
