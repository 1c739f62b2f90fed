package ir

import (
	"slices"

	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/obj"
)

// SoleUser is the user of n's only use, or None.
func SoleUser(g *graph.Graph, n graph.Node) graph.Node {
	if g.UseCount(n) == 1 {
		for user := range g.Uses(n) {
			return user
		}
	}
	return graph.None
}

// Table returns a zeroed side table for g's nodes, in old's storage if it fits.
func Table[T any](g *graph.Graph, old []T) []T { return dense.Zeroed(old, g.Len()) }

// SymbolOf is the symbol whose address n is, or zero.
func SymbolOf(g *graph.Graph, n graph.Node) obj.SymbolID {
	if g.Op(n) != graph.Global {
		return 0
	}
	return obj.SymbolID(g.Aux(n))
}

// Proj returns a result of tuple, and makes its node if there is none.
func Proj(g *graph.Graph, tuple graph.Node, index int64, t graph.Type) graph.Node {
	if n := g.FindProj(tuple, index); n != graph.None {
		return n
	}
	return g.Add(graph.Proj, t, index, tuple)
}

// Successor is the step that takes the control value c, or None.
func Successor(g *graph.Graph, c graph.Node) graph.Node {
	for user := range g.Uses(c) {
		if g.Op(user).IsStep() {
			return user
		}
	}
	return graph.None
}

// IsNeverTaken reports whether control leads straight to a Halt that is never reached.
func IsNeverTaken(g *graph.Graph, control graph.Node) bool {
	next := Successor(g, control)
	if g.Op(next) == graph.Region && g.UseCount(control) == 1 {
		next = Successor(g, next)
	}
	return g.Op(next) == graph.Halt && g.Aux(next) == 0
}

// SplitOffset takes the constant part off an address.
func SplitOffset(g *graph.Graph, address graph.Node) (base graph.Node, offset int64) {
	for g.Op(address) == graph.AddPtr {
		k, ok := g.Int(g.Right(address))
		if !ok {
			break
		}
		address, offset = g.Left(address), offset+k
	}
	return address, offset
}

// CopyAux returns the Aux that a copy in g of from's node n needs, adding to g's tables.
// A scope is left to the caller. The copy of a Local is a new object unless from is g.
// Constants are copied with BigConst.
func CopyAux(g *graph.Graph, from *graph.Graph, n graph.Node) int64 {
	aux := from.Aux(n)
	switch op := from.Op(n); {
	case op == graph.Call:
		g.Calls = append(g.Calls, from.Calls[aux])
		return int64(len(g.Calls) - 1)
	case op == graph.Switch:
		g.Switches = append(g.Switches, from.Switches[aux])
		return int64(len(g.Switches) - 1)
	case op == graph.Local && from != g:
		g.Locals = append(g.Locals, from.Locals[aux])
		return int64(len(g.Locals) - 1)
	}
	return aux
}

// Matches reports whether a call passes what its callee takes. Old C need not.
func Matches(s *graph.Signature, callee *graph.Signature) bool {
	same := func(a, b graph.Param) bool { return a.Type == b.Type && a.ByValue == b.ByValue }
	return slices.EqualFunc(s.Params, callee.Params, same) && slices.EqualFunc(s.Results, callee.Results, same)
}

// TakeWay replaces a branch by one of its ways. What the others lead to is left
// unreachable, for the next sweep.
func TakeWay(g *graph.Graph, branch graph.Node, way int64) {
	g.Replace(g.FindProj(branch, way), g.ControlOf(branch))
	g.Replace(branch, graph.TopNode)
}

// SoleValue is the one value that a phi has besides itself, or None if it has several.
func SoleValue(g *graph.Graph, phi graph.Node) graph.Node {
	only := graph.None
	for _, in := range g.Operands(phi) {
		if in == phi || in == only {
			continue
		}
		if only != graph.None {
			return graph.None
		}
		only = in
	}
	return only
}

// HaltDividing ends a path on which a divisor is zero, for a language that defines that case.
func HaltDividing(c *graph.Cursor) graph.Node {
	return c.Add(graph.Halt, graph.Void, graph.ZeroDivisor, c.Control, c.Memory)
}

// Neg is 0 - x.
func Neg(g *graph.Graph, x graph.Node) graph.Node {
	return g.Binary(graph.Sub, g.Const(g.Type(x), 0), x)
}

// Global is the address of a symbol.
func Global(g *graph.Graph, s graph.Symbol) graph.Node {
	return g.Make(graph.Global, graph.Ptr, int64(s), graph.None)
}
