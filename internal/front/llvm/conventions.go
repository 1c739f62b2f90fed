package llvm

import (
	"slices"
	"strings"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// convention is how a function is called. All but the last pass arguments as C does.
type convention uint8

const (
	usualConvention convention = iota
	coldConvention
	preserveMost
	preserveAll
	windowsConvention
)

func calledBy(c convention) func(*parser, string) {
	return func(p *parser, _ string) { p.convention = c }
}

func (p *parser) parseConvention() convention {
	p.convention = usualConvention
	if word := p.text(); p.token == tokenWord && (strings.HasSuffix(word, "cc") || strings.HasPrefix(word, "cc")) {
		if !p.atRequest(onConvention) {
			p.refuse("the calling convention %s is unknown; use the C convention", shorten(word))
		}
		p.parseRequest(onConvention)
	}
	return p.convention
}

// keeps lists the registers that a function leaves as they were, beyond those that every one does.
func (c convention) keeps() []mir.Reg {
	most := []mir.Reg{x86.RAX, x86.RCX, x86.RDX, x86.RSI, x86.RDI, x86.R8, x86.R9, x86.R10}
	switch c {
	case preserveMost:
		return most
	case preserveAll:
		return slices.Concat(most, consecutive(x86.XMM0, 16))
	case windowsConvention:
		return slices.Concat([]mir.Reg{x86.RSI, x86.RDI}, consecutive(x86.XMM0+6, 10))
	}
	return nil
}

// Windows passes four arguments in rcx, rdx, r8 and r9, or in xmm0 to xmm3, by their positions. The rest follow four
// spare words on the stack. That is what System V does with a longer signature, in which the others are padding.
const (
	windowsRegisters = 4
	windowsFloats    = len(x86.IntegerArguments)
	windowsStack     = windowsFloats + 2*windowsRegisters
)

var windowsIntegers = [windowsRegisters]int{3, 2, 4, 5}

// windowsPosition is where the ith parameter is in that signature.
func windowsPosition(i int, param graph.Param) int {
	switch {
	case i >= windowsRegisters:
		return windowsStack + i - windowsRegisters
	case param.Type.IsFloat():
		return windowsFloats + i
	}
	return windowsIntegers[i]
}

// windowsSignature also makes a result of the address that sret passes.
func (p *parser) windowsSignature(pos int32, own *graph.Signature) *graph.Signature {
	s := &graph.Signature{Results: own.Results}
	s.Params = slices.Repeat([]graph.Param{{Type: graph.I64}}, windowsStack+max(len(own.Params)-windowsRegisters, 0))
	for i := range windowsRegisters {
		s.Params[windowsFloats+i].Type = graph.F64
	}
	isScalar := func(t graph.Type) bool { return t.IsWord() || t == graph.F32 || t == graph.F64 }
	for i, param := range own.Params {
		if !isScalar(param.Type) || param.Align != 0 {
			p.refuseAt(pos, "only words, floats and doubles can be passed as Windows does; pass an address")
		}
		if param.Result && len(own.Results) == 0 {
			s.Results = []graph.Param{{Type: graph.Ptr}}
		}
		if at := windowsPosition(i, param); i < windowsRegisters || param.Type.IsWord() {
			s.Params[at] = graph.Param{Type: param.Type, Extend: param.Extend, NoAlias: param.NoAlias}
		}
	}
	if len(s.Results) > 1 || len(s.Results) == 1 && !isScalar(s.Results[0].Type) && !s.Results[0].Type.IsVector() {
		p.refuseAt(pos, "only a word, a float, a double or a vector can be returned as Windows does; pass an address")
	}
	return s
}

// passedSignature is what stands for the signature of the function at hand.
func (p *parser) passedSignature(pos int32) *graph.Signature {
	own := p.function.signature
	switch {
	case p.header.convention == windowsConvention:
		return p.windowsSignature(pos, own)
	case len(p.forwarded) > 0:
		longer := *own
		longer.Params = slices.Concat(own.Params, p.forwarded)
		return &longer
	}
	return own
}

// parameter is the ith part of the function's parameters, which has the type t.
func (b *builder) parameter(i int, t graph.Type) graph.Node {
	if b.p.header.convention == windowsConvention {
		i = windowsPosition(i, b.function.signature.Params[i])
	}
	return b.reinterpret(t, b.passedParameter(i))
}

// passedParameter is the ith of the signature in which the function's values pass.
func (b *builder) passedParameter(i int) graph.Node {
	if b.passed[i] == graph.None {
		b.passed[i] = b.Param(i, b.signature.Params[i].Type)
	}
	return b.passed[i]
}

// sent gives arguments or results the types in which they pass. It changes the slice.
func (b *builder) sent(list []graph.Param, values []graph.Node) []graph.Node {
	for i, x := range values {
		if t := list[i].Type; t != b.Type(x) && x != graph.TopNode {
			values[i] = b.reinterpret(t, x)
		}
	}
	return values
}

func (b *builder) buildReturn(operands []operand) {
	if call := b.pendingJump(); call != graph.None {
		b.returnFrom(call, b.flattened(operands))
		return
	}
	results := b.sent(b.signature.Results, b.flattened(operands))
	if len(results) < len(b.signature.Results) {
		at := slices.IndexFunc(b.function.signature.Params, func(param graph.Param) bool { return param.Result })
		results = append(results, b.parameter(at, graph.Ptr))
	}
	b.callHook(b.function.attrs.exitHook)
	b.Return(results...)
}

// pendingJump is the musttail call that was just made, or None.
func (b *builder) pendingJump() graph.Node {
	call := b.ControlOf(b.Control)
	if b.Op(call) != graph.Call {
		return graph.None
	}
	site := &b.Calls[b.Aux(call)]
	sameType := func(a, b graph.Param) bool { return a.Type == b.Type }
	if site.Attrs&graph.MustTail == 0 || !slices.EqualFunc(site.Signature.Results, b.signature.Results, sameType) {
		return graph.None
	}
	return call
}

// returnFrom hands on the results of such a call in the types in which they pass, so that nothing follows it.
func (b *builder) returnFrom(call graph.Node, values []graph.Node) {
	results := make([]graph.Node, len(b.signature.Results))
	for i, p := range b.signature.Results {
		if i < len(values) && b.Type(values[i]) == p.Type {
			results[i] = values[i]
		} else {
			results[i] = ir.Proj(b.Graph, call, graph.ProjValue+int64(i), p.Type)
		}
	}
	b.Return(results...)
}

func (b *builder) buildCall(in *instruction, args []operand) value {
	nodes, site := b.flattened(args), b.p.sites[in.aux]
	passed := b.appendForwarded(b.sent(site.Signature.Params, nodes[1:]), site.Signature)
	if in.convention == windowsConvention {
		site.Signature, passed = b.passAsWindows(in.pos, site.Signature, passed)
		site.SizeArguments = [2]uint8{}
	}
	if site.Attrs&graph.MustTail != 0 {
		b.callHook(b.function.attrs.exitHook)
	}
	call := b.Call(site, nodes[0], passed...)
	return b.eachPart(in.typ, func(i int, p part) graph.Node {
		return b.reinterpret(p.typ, b.Add(graph.Proj, site.Signature.Results[i].Type, graph.ProjValue+int64(i), call))
	})
}

func (b *builder) passAsWindows(pos int32, own *graph.Signature, args []graph.Node) (*graph.Signature, []graph.Node) {
	signature := b.p.windowsSignature(pos, own)
	passed := make([]graph.Node, len(signature.Params))
	for i, param := range signature.Params {
		passed[i] = b.Const(param.Type, 0)
	}
	for i, x := range args {
		// A variadic callee looks for its floats among the integers.
		if passed[windowsPosition(i, own.Params[i])] = x; own.Variadic && i < windowsRegisters {
			passed[windowsIntegers[i]] = x
		}
	}
	return signature, b.sent(signature.Params, passed)
}

// callHook tells a function of -finstrument-functions, if there is one, which function runs and who called it.
func (b *builder) callHook(name string) {
	if name != "" && b.entrance == fromStart {
		self := b.node(operand{kind: operandSymbol, index: int32(b.function.symbol)})
		b.callLibrary(name, 0, graph.Void, self, b.Make(graph.ReturnAddress, graph.Ptr, 0, graph.None))
	}
}

// checkPassable refuses the uses of half, bfloat and fp128 that no ABI covers, and for which LLVM has rules of its own.
func (p *parser) checkPassable(pos int32, id typeID, isResult bool) {
	if t := p.types[id]; t.kind < kindVector || t.parts > maxParts {
		return
	}
	p.partScratch = p.flatten(p.partScratch[:0], id, 0)
	for _, part := range p.partScratch {
		lanes := part.typ.Lanes()
		isOddVector := lanes > 0 && (!isSmall(part.typ) || lanes == 1 || lanes&(lanes-1) != 0)
		isOneOfMany := isResult && lanes == 0 && len(p.partScratch) > 2
		if p.scalarKind(part.source) == kindFloat && isSoft(part.typ) && (isOddVector || isOneOfMany) {
			p.refuseAt(pos, "a %s cannot cross a call; pass its address", p.spell(id))
		}
	}
}
