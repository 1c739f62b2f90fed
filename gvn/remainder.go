package gvn

import (
	"pablo/graph"
	"pablo/internal/ir/divide"
)

// remainderTest takes x % c == r, or its negation, where nothing else needs the remainder.
func (o *Optimizer) remainderTest(n graph.Node) rewrite {
	g := o.g
	remainder, t := g.Left(n), g.Type(g.Left(n))
	fillsRegister := t == graph.I8 || t == graph.I16 || t == graph.I32 || t == graph.I64
	if g.Cond(n) > graph.Ne || !fillsRegister {
		return keep
	}
	c, isConstant := g.Int(g.Right(remainder))
	r, isKnown := g.Int(g.Right(n))
	if !isConstant || c == 0 || !isKnown || !o.isSole(remainder) {
		return keep
	}
	holds := divide.Leaves(g, g.Left(remainder), c, r, g.Op(remainder) == graph.SRem)
	if g.Cond(n) == graph.Ne {
		holds = g.Not(holds)
	}
	return rewrite{"test of a remainder", holds}
}
