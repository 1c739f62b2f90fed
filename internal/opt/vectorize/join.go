package vectorize

import (
	"slices"

	"pablo/graph"
)

// passChance is the guess that one check passes.
const passChance = graph.Certain - graph.Certain/16

// branchOnChecks returns the ways on which a check fails, and the one on which all pass.
func (v *Vectorizer) branchOnChecks() (skips []graph.Node, control graph.Node) {
	control = v.Preheader
	v.g.SetInput(v.Header, v.Entry, graph.None)
	for _, check := range v.checks {
		passes, fails := v.g.Branch(control, check, passChance)
		skips, control = append(skips, fails), passes
	}
	return skips, control
}

// valueIn is the result of n, or if n is affine its value in the iteration last.
func (v *Vectorizer) valueIn(n, last graph.Node) graph.Node {
	if m := v.member(n); m != nil && m.result != graph.None {
		return m.result
	}
	return v.At(n, last)
}

// join leads control, which has done so many iterations, and the skips into the old loop.
func (v *Vectorizer) join(skips []graph.Node, control, done graph.Node) {
	g := v.g
	g.Line = g.LineOf(v.Header)
	last := g.BinaryConst(graph.Add, done, -1)
	var resumed []graph.Node
	for _, phi := range v.body[:v.phis] {
		resumed = append(resumed, v.valueIn(g.In(phi.node, v.back), last))
	}
	if v.finishes {
		var finished graph.Node
		goesOn := g.Compare(v.test.Cond, v.valueIn(v.test.Counter, last), v.First(v.test.Bound))
		control, finished = g.Branch(control, goesOn, graph.Certain/2)
		v.joinExit(finished, last)
	}
	region := g.Add(graph.Region, graph.Control, 0, graph.None, append(skips, control)...)
	g.SetInput(v.Header, v.Entry, region)
	for i, value := range resumed {
		phi := v.body[i].node
		values := append(slices.Repeat([]graph.Node{v.First(phi)}, len(skips)), value)
		g.SetInput(phi, v.Entry, g.Add(graph.Phi, g.Type(phi), g.Aux(phi), region, values...))
	}
}

// joinExit leads control to the code after the loop.
func (v *Vectorizer) joinExit(control, last graph.Node) {
	const oldLoop, newLoop = 1, 2 // the ways there
	g := v.g
	region := g.Add(graph.Region, graph.Control, 0, graph.None, graph.None, control)
	g.MoveUses(v.exit, region)
	g.SetInput(region, oldLoop, v.exit)
	for _, m := range v.body {
		if !v.isUsedAfter(m.node) {
			continue
		}
		value := v.valueIn(m.node, last)
		phi := v.addPhi(region, m.node)
		for user, i := range g.Uses(m.node) {
			if v.isAfter(user) {
				g.SetInput(user, i, phi)
			}
		}
		g.SetInput(phi, oldLoop, m.node)
		g.SetInput(phi, newLoop, value)
	}
}
