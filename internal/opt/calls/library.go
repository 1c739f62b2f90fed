package calls

import (
	"bytes"
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
)

// maxCompared is the most bytes that a memcmp may compare to become loads.
const maxCompared = 32

// builtin is a C library function whose meaning the standard fixes.
type builtin struct {
	result graph.Type
	params []graph.Type
	expand func(g *graph.Graph, call graph.Node, args []graph.Node)
}

var builtins = map[string]builtin{
	"sqrt":   {graph.F64, []graph.Type{graph.F64}, squareRoot},
	"sqrtf":  {graph.F32, []graph.Type{graph.F32}, squareRoot},
	"memcmp": {graph.I32, []graph.Type{graph.Ptr, graph.Ptr, graph.I64}, compareBytes},
	"bcmp":   {graph.I32, []graph.Type{graph.Ptr, graph.Ptr, graph.I64}, compareBytes},
	"strlen": {graph.I64, []graph.Type{graph.Ptr}, stringLength},
}

// ExpandBuiltins replaces calls of the C library that a few instructions can do, and drops the
// checks of _FORTIFY_SOURCE that cannot fail.
func ExpandBuiltins(f *module.Function) {
	g := f.Graph
	if len(g.Calls) == 0 {
		return
	}
	for call := range graph.Node(g.Len()) {
		if g.Op(call) != graph.Call || ir.CatchOf(g, call) != graph.None {
			continue
		}
		site, callee := g.Calls[g.Aux(call)], ir.SymbolOf(g, g.In(call, graph.InCallee))
		if callee == 0 || module.Of(g).Symbols[callee].Defined || site.Attrs&graph.MustTail != 0 {
			continue
		}
		name := module.Of(g).Symbols[callee].Name
		g.Position = g.PositionOf(call)
		if plain := module.Unchecked(name); plain != "" {
			dropCheck(g, call, plain)
			continue
		}
		trusted := f.Attrs&graph.NoBuiltins == 0 && site.Attrs&(graph.NoBuiltins|graph.Cold) == 0
		b, known := builtins[name]
		if known && trusted && b.suits(site.Signature) && g.FindProj(call, graph.ProjValue) != graph.None {
			b.expand(g, call, g.Inputs(call)[graph.InArgs:])
		}
	}
}

func (b builtin) suits(s *graph.Signature) bool {
	isPlain := func(p graph.Param, t graph.Type) bool { return p.Type == t && p.Align == 0 }
	return len(s.Results) == 1 && s.Results[0].Type == b.result && slices.EqualFunc(s.Params, b.params, isPlain)
}

// replace removes a call, given its result. What followed it goes on from at.
func replace(at graph.Cursor, call, result graph.Node) {
	if value := at.FindProj(call, graph.ProjValue); value != graph.None {
		at.Replace(value, result)
	}
	ir.Splice(at.Graph, call, at)
}

// squareRoot leaves the call only for negative numbers, where it sets errno.
func squareRoot(g *graph.Graph, call graph.Node, args []graph.Node) {
	if !g.Permit("square root") {
		return
	}
	x, site := args[0], &g.Calls[g.Aux(call)]
	root := g.Unary(graph.FSqrt, x)
	if site.Attrs&graph.NoWrites != 0 || neverNegative(g, x, 4) {
		replace(ir.Before(g, call), call, root)
		return
	}
	site.Attrs |= graph.Cold
	negative := g.Make(graph.FCmp, graph.I1, int64(graph.FloatLess), graph.None, x, g.Const(g.Type(x), 0))
	slow, fast := g.Branch(g.ControlOf(call), negative, graph.Unlikely)
	g.SetInput(call, graph.InControl, slow)
	region := g.Add(graph.Region, graph.Control, 0, graph.None, fast)
	for proj := range g.Uses(call) {
		joined := region
		switch g.Aux(proj) {
		case graph.ProjMemory:
			joined = g.Add(graph.Phi, graph.Memory, 0, region, g.In(call, graph.InMemory))
		case graph.ProjValue:
			joined = g.Add(graph.Phi, g.Type(x), 0, region, root)
		}
		g.MoveUses(proj, joined)
		g.AppendInputs(joined, proj)
	}
}

// neverNegative reports whether a float is sure not to be below zero. It may be a NaN.
func neverNegative(g *graph.Graph, n graph.Node, depth int) bool {
	switch op := g.Op(n); {
	case op == graph.FAbs, op == graph.UIntToFloat, op == graph.FMul && g.Left(n) == g.Right(n):
		return true
	case op == graph.Const:
		pattern, ok := g.Int(n)
		return ok && pattern >= 0 && g.Type(n) != graph.F80
	case depth > 0 && (op == graph.FAdd || op == graph.FMul || op == graph.FConvert || op == graph.FSqrt):
		return !slices.ContainsFunc(g.Operands(n), func(in graph.Node) bool { return !neverNegative(g, in, depth-1) })
	}
	return false
}

// compareBytes takes a short comparison whose users ask only whether the bytes are equal.
func compareBytes(g *graph.Graph, call graph.Node, args []graph.Node) {
	length, ok := g.Int(args[2])
	if !ok || length < 1 || length > maxCompared {
		return
	}
	for user := range g.Uses(g.FindProj(call, graph.ProjValue)) {
		if g.Op(user) != graph.Cmp || g.Cond(user) > graph.Ne || !g.Is(g.Right(user), 0) {
			return
		}
	}
	if !g.Permit("short memcmp") {
		return
	}
	left, right := args[0], args[1]
	at := ir.Before(g, call)
	size := min(int64(1)<<(bits.Len64(uint64(length))-1), 8)
	t := graph.Int(8 * size)
	differ := g.Const(t, 0)
	for done := int64(0); done < length; done += size {
		offset := min(done, length-size) // the last word may overlap the one before
		x, y := at.Load(t, g.Offset(left, offset), 0), at.Load(t, g.Offset(right, offset), 0)
		differ = g.Binary(graph.Or, differ, g.Binary(graph.Xor, x, y))
	}
	replace(at, call, g.Convert(graph.Zext, graph.I32, g.CompareConst(graph.Ne, differ, 0)))
}

func stringLength(g *graph.Graph, call graph.Node, args []graph.Node) {
	if length, ok := constantLength(g, args[0]); ok && g.Permit("length of a constant string") {
		replace(ir.Before(g, call), call, g.Const(graph.I64, length))
	}
}

// constantLength measures the string at an address, if it is constant.
func constantLength(g *graph.Graph, address graph.Node) (length int64, ok bool) {
	base, offset := ir.SplitOffset(g, address)
	if ir.SymbolOf(g, base) == 0 {
		return 0, false
	}
	s := &module.Of(g).Symbols[ir.SymbolOf(g, base)]
	if !s.IsExact() || !s.ReadOnly || len(s.Relocs) > 0 || len(s.Chunks) != 1 || s.Chunks[0].Offset != 0 {
		return 0, false
	}
	text := s.Chunks[0].Bytes
	if offset < 0 || offset > int64(len(text)) {
		return 0, false
	}
	// Bytes that no chunk holds are zero.
	head, _, ended := bytes.Cut(text[offset:], []byte{0})
	return int64(len(head)), ended || int64(len(text)) < s.Size
}
