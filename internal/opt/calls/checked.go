package calls

import (
	"slices"
	"strings"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
)

// dropCheck turns a checked call that cannot fail into the plain operation.
func dropCheck(g *graph.Graph, call graph.Node, plain string) {
	roles, args, site := module.CheckedArguments[plain], g.Inputs(call)[graph.InArgs:], g.Calls[g.Aux(call)]
	isByValue := func(p graph.Param) bool { return p.Align != 0 }
	wellFormed := len(args) >= len(roles) && len(site.Signature.Results) == 1 &&
		!slices.ContainsFunc(site.Signature.Params, isByValue)
	if !wellFormed || !cannotFail(g, roles, args) || expandInPlace(g, call, plain) {
		return
	}
	callee := module.Of(g).Library[plain]
	// A definition here may be the very wrapper that makes this call.
	if callee == 0 || module.Of(g).Symbols[callee].Defined || !g.Permit("check that cannot fail") {
		return
	}
	signature := graph.Signature{Results: site.Signature.Results, Variadic: site.Signature.Variadic}
	var kept []graph.Node
	for i, arg := range args {
		if i >= len(roles) || roles[i] != 'r' && roles[i] != 'f' {
			kept, signature.Params = append(kept, arg), append(signature.Params, site.Signature.Params[i])
		}
	}
	at := ir.Before(g, call)
	made := at.Call(graph.CallSite{Signature: &signature, Attrs: site.Attrs}, ir.Global(g, callee), kept...)
	replace(at, call, ir.Proj(g, made, graph.ProjValue, signature.Results[0].Type))
}

func cannotFail(g *graph.Graph, roles string, args []graph.Node) bool {
	arg := func(role byte) graph.Node {
		if i := strings.IndexByte(roles, role); i >= 0 {
			return args[i]
		}
		return graph.None
	}
	room, length := arg('r'), arg('n')
	if flag := arg('f'); flag != graph.None && !g.Is(flag, 0) || g.Type(room) != graph.I64 {
		return false
	}
	if text, ok := constantLength(g, arg('s')); ok {
		length = g.Const(graph.I64, text+1)
	}
	return g.Is(room, -1) || g.Type(length) == graph.I64 && g.Is(g.Compare(graph.Ule, length, room), -1)
}

// expandInPlace takes the functions that are one node of the graph.
func expandInPlace(g *graph.Graph, call graph.Node, plain string) bool {
	args := g.Inputs(call)[graph.InArgs:]
	to, from, length := args[0], args[1], args[2]
	op, flags, source := graph.MemCopy, graph.Disjoint, graph.Ptr
	switch text, isConstant := constantLength(g, from); {
	case plain == "memcpy" || plain == "mempcpy":
	case plain == "memmove":
		flags = 0
	case plain == "memset":
		op, flags, source = graph.MemSet, 0, graph.I32
	case plain == "strcpy" && isConstant:
		length = g.Const(graph.I64, text+1)
	default:
		return false
	}
	result := g.Calls[g.Aux(call)].Signature.Results[0].Type
	typesFit := g.Type(to) == graph.Ptr && g.Type(from) == source && g.Type(length) == graph.I64 && result == graph.Ptr
	if !typesFit || !g.Permit("check that cannot fail") {
		return false
	}
	if op == graph.MemSet {
		from = g.Convert(graph.Trunc, graph.I8, from)
	}
	at := ir.Before(g, call)
	if g.SetFlags(at.Write(op, 0, to, from, length), flags); plain == "mempcpy" {
		to = g.Binary(graph.AddPtr, to, length)
	}
	replace(at, call, to)
	return true
}
