package gvn

import (
	"pablo/graph"
	"pablo/internal/ir"
)

// load holds the rules that need no alias analysis.
func (o *Optimizer) load(n graph.Node) rewrite {
	g := o.g
	t, state, address := g.Type(n), g.In(n, graph.InMemory), g.In(n, graph.InAddress)
	justStored := g.Op(state) == graph.Store && g.In(state, graph.InAddress) == address
	if justStored && g.Type(g.In(state, graph.InValue)) == t {
		return rewrite{"load of a value just stored", g.In(state, graph.InValue)}
	}
	base, offset := ir.SplitOffset(g, address)
	if id := ir.SymbolOf(g, base); id != 0 && g.Host != nil && t.Bits() <= 64 {
		return rewrite{"load from a constant", g.Host.ReadConstant(g, id, offset, t)}
	}
	return keep
}

// visitEffect removes a write that changes nothing.
func (o *Optimizer) visitEffect(n graph.Node) (changed bool) {
	g := o.g
	state, useless := g.In(n, graph.InMemory), false
	switch g.Op(n) {
	case graph.Store:
		value := g.In(n, graph.InValue)
		useless = g.Op(value) == graph.Load && g.In(value, graph.InMemory) == state &&
			g.In(value, graph.InAddress) == g.In(n, graph.InAddress)
	case graph.MemCopy, graph.MemSet:
		ontoItself := g.Op(n) == graph.MemCopy && g.In(n, graph.InAddress) == g.In(n, graph.InValue)
		useless = ontoItself || g.Is(g.In(n, graph.InLength), 0)
	}
	if !useless || !g.Permit("write that changes nothing") {
		return false
	}
	g.Replace(n, state)
	return true
}

// nullTest decides whether the address of an object is null.
func (o *Optimizer) nullTest(n graph.Node) rewrite {
	g := o.g
	address := g.Left(n)
	if g.Op(address) == graph.AddPtr && g.Flags(address)&graph.InBounds != 0 {
		address = g.Left(address)
	}
	isObject := g.Op(address) == graph.Local || g.Op(address) == graph.Global && g.Lookup(address).Defined
	if isObject && g.Cond(n) <= graph.Ne && g.Is(g.Right(n), 0) {
		return rewrite{"address of an object", g.Bool(g.Cond(n) == graph.Ne)}
	}
	return keep
}
