package llvm

import (
	"cmp"
	"slices"
	"strings"

	"pablo/graph"
	"pablo/internal/ir"
)

// bodyAttrs speak of a function's own code, and so mean nothing at a call of it.
const bodyAttrs = graph.KeepFramePointer | graph.NonLeafFramePointer | graph.NoTailCalls | graph.NoJumpTables

func markedCall(marks graph.Attrs) func(*parser, *instruction) {
	return func(p *parser, in *instruction) {
		p.expectWord("call")
		p.parseCallWith(in, marks)
	}
}

func (p *parser) parseCall(in *instruction) { p.parseCallWith(in, 0) }

// parseCallWith reads a call from its flags on, and reports whether it may unwind.
func (p *parser) parseCallWith(in *instruction, marks graph.Attrs) (mayUnwind bool) {
	in.flags = p.parseFastMath()
	in.convention = p.parseConvention()
	result := p.parseParamAttrs((*parser).beforeType)
	if p.is("addrspace") {
		p.parseAddressSpace()
	}
	if !p.acceptWord("void") {
		in.typ = p.parseValueType()
	}
	s := &p.paramScratch
	s.Variadic = p.token == '(' && p.parseParamTypes()

	var callee *global
	if p.token == tokenGlobal {
		callee = p.unit.globals[p.globalName()]
	}
	switch {
	case p.is("asm"):
		p.parseAssembly(in)
		return false
	case callee == nil:
		p.push(p.parseOperand(typePtr))
	case callee.symbol == 0 && isCoroutineCall(callee.name):
		return p.parseCoroutineCall(in, callee.name)
	case callee.symbol == 0:
		p.parseIntrinsicCall(in, callee)
		return false
	default:
		p.push(operand{kind: operandSymbol, typ: typePtr, index: int32(callee.symbol), pos: p.start})
		p.next()
	}
	p.parseArguments(marks&graph.MustTail != 0, false)
	for _, arg := range p.stack {
		p.checkPassable(arg.pos, arg.typ, false)
	}
	p.checkPassable(in.pos, in.typ, true)
	s.Results = p.appendParams(s.Results[:0], in.typ, graph.Param{Extend: result.Extend})
	p.parseCallAttrs()
	attrs := &p.attrs
	if result.NoAlias {
		attrs.Attrs |= graph.FreshResult
	}
	if callee != nil {
		p.checkMet(in.pos, &callee.attrs, true)
		attrs.Attrs |= callee.attrs.Attrs
		if callee.attrs.strictFloats != p.function.attrs.strictFloats && attrs.Attrs&graph.AlwaysInline == 0 {
			attrs.Attrs |= graph.NoInline // plain arithmetic may move across a change of the rounding mode
		}
		attrs.sizeArguments = cmp.Or(attrs.sizeArguments, callee.attrs.sizeArguments)
	}
	if attrs.Attrs&graph.NoUnwind == 0 {
		attrs.Attrs &^= graph.WillReturn // to LLVM, unwinding is a way to return
	}
	if marks&graph.MustTail != 0 {
		attrs.Attrs &^= graph.NoReturn // or the return that makes it a jump would go
	}
	site := graph.CallSite{Signature: p.siteSignature(callee), Attrs: (attrs.Attrs | marks) &^ bodyAttrs}
	p.checkCallPassing(in.pos, callee, site.Signature)
	site.SizeArguments = attrs.sizeArguments
	if passesCopies(site.Signature) {
		site.Attrs &^= graph.NoReads // the call itself reads what it copies
	}
	p.callsReturnsTwice = p.callsReturnsTwice || site.Attrs&graph.ReturnsTwice != 0
	in.aux = int64(len(p.sites))
	p.sites = append(p.sites, site)
	return ir.MayUnwind(site.Attrs)
}

func passesCopies(s *graph.Signature) bool {
	return slices.ContainsFunc(s.Params, func(param graph.Param) bool { return param.Align != 0 })
}

// parseParamTypes reads the rest of a function's type, and reports whether it is variadic.
func (p *parser) parseParamTypes() (variadic bool) {
	p.next()
	for i := 0; p.more(i, ')'); i++ {
		if variadic = p.acceptWord("..."); !variadic {
			p.parseType()
		}
	}
	if p.token == '*' {
		p.failTypedPointer()
	}
	return variadic
}

// parseArguments pushes the arguments, and leaves how they pass in paramScratch.
func (p *parser) parseArguments(mayForward, takesMetadata bool) {
	s := &p.paramScratch
	s.Params = s.Params[:0]
	p.expect('(')
	for i := 0; p.more(i, ')'); i++ {
		if mayForward && p.is("...") {
			p.forwardVariadic()
			continue
		}
		if takesMetadata && p.acceptWord("metadata") {
			p.push(p.parseMetadataArgument())
			continue
		}
		id := p.parseValueType()
		attrs := p.parseParamAttrs((*parser).beforeValue)
		p.push(p.parseOperand(id))
		s.Params = p.appendParams(s.Params, id, attrs)
	}
}

// parseCallAttrs leaves the call's own attributes in p.attrs.
func (p *parser) parseCallAttrs() {
	p.parseCallAttrsOnly()
	if p.token == '[' {
		p.refuse("operand bundles are not supported")
	}
}

func (p *parser) parseCallAttrsOnly() {
	pos := p.start
	for p.attrs = (functionAttrs{}); ; {
		if p.token == tokenWord {
			if _, startsNext := syntaxes[p.text()]; startsNext || p.is("to") {
				break
			}
		}
		if !p.parseFunctionAttr() {
			break
		}
	}
	p.checkMet(pos, &p.attrs, true)
}

// siteSignature completes paramScratch with what the callee declares. Most calls can share the callee's own.
func (p *parser) siteSignature(callee *global) *graph.Signature {
	s := &p.paramScratch
	if callee != nil && callee.signature != nil {
		declared := callee.signature
		inherit(s.Params, declared.Params)
		inherit(s.Results, declared.Results)
		sameParams := s.Variadic == declared.Variadic && slices.Equal(s.Params, declared.Params)
		if sameParams && slices.Equal(s.Results, declared.Results) {
			return declared
		}
	}
	return &graph.Signature{Params: slices.Clone(s.Params), Results: slices.Clone(s.Results), Variadic: s.Variadic}
}

func inherit(params, declared []graph.Param) {
	for i := range min(len(params), len(declared)) {
		param, from := &params[i], declared[i]
		if param.Type != from.Type {
			return
		}
		if param.Extend == 0 {
			param.Extend = from.Extend
		}
		if param.Align == 0 {
			param.ByValue, param.Align = from.ByValue, from.Align
		}
		param.Result = param.Result || from.Result
		param.NoAlias = param.NoAlias || from.NoAlias
	}
}

func (p *parser) parseIntrinsicCall(in *instruction, callee *global) {
	pos, meaning := p.start, callee.intrinsic
	if meaning == nil {
		if strings.HasPrefix(callee.name, "llvm.x86.") {
			p.refuse("the intrinsic @%s is not supported; use inline assembly", shorten(callee.name))
		}
		p.refuse("the intrinsic @%s is not supported", shorten(callee.name))
	}
	in.opcode, in.aux = opIntrinsic, int64(len(p.called))
	kind, isRecord := strings.CutPrefix(callee.name, "llvm.dbg.")
	switch p.next(); {
	case isRecord && p.unit.Module.Debug.Variables:
		p.parseCalledRecord(kind)
	case (meaning.pattern == "" || meaning.skipsArguments) && p.token == '(':
		p.skip()
	default:
		p.parseArguments(false, meaning.takesMetadata)
	}
	if !p.matches(meaning.pattern, xmmBytes<<meaning.doublings, in.typ, p.stack) {
		p.failAt(pos, "the arguments or the result do not suit @%s", shorten(callee.name))
	}
	if meaning.build == nil || meaning.marks != 0 {
		for _, arg := range p.stack {
			if arg.kind == operandLocal {
				p.locals[arg.index].escapes--
			}
		}
	}
	if meaning.build == nil {
		in.opcode, p.stack = opNothing, p.stack[:0]
	} else {
		p.called = append(p.called, meaning)
	}
	p.callsReturnsTwice = p.callsReturnsTwice || meaning.returnsTwice
	// The bundles of an intrinsic only state facts.
	if p.parseCallAttrsOnly(); p.token == '[' {
		p.skip()
	}
}
