package gvn

import (
	"pablo/graph"
	"pablo/internal/ir/divide"
	"pablo/internal/target"
)

// remainderTest takes x % c == r, or its negation, where nothing else needs the remainder.
func (o *Optimizer) remainderTest(n graph.Node) rewrite {
	g := o.g
	remainder := g.Left(n)
	if g.Cond(n) > graph.Ne || !g.Type(remainder).Elem().IsWord() {
		return keep
	}
	c, isConstant := o.uniform(g.Right(remainder))
	r, isKnown := o.uniform(g.Right(n))
	if !isConstant || c == 0 || !isKnown || !o.isSole(remainder) {
		return keep
	}
	holds := divide.Leaves(divide.Lanewise{Graph: g}, g.Left(remainder), c, r, g.Op(remainder) == graph.SRem)
	if g.Cond(n) == graph.Ne {
		holds = g.Not(holds)
	}
	return rewrite{"test of a remainder", holds}
}

// uniform is the value of a constant word, or of all the lanes of a constant vector.
func (o *Optimizer) uniform(n graph.Node) (int64, bool) {
	if o.g.Type(n).IsVector() {
		return target.SplatConstant(o.g, n)
	}
	return o.g.Int(n)
}
