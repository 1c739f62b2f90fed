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

// valueIn is what a member that is affine, or has a result, is in the last iteration done.
func (v *Vectorizer) valueIn(n, last graph.Node) graph.Node {
	for _, r := range v.results {
		if r.node == n {
			return r.value
		}
	}
	return v.At(n, last)
}

// join leads control, which has done so many iterations, and the skips into the old loop.
func (v *Vectorizer) join(skips []graph.Node, control, done graph.Node, canFinish bool) {
	g := v.g
	g.Line = g.LineOf(v.Header)
	last := g.BinaryConst(graph.Add, done, -1)
	var resumed []result
	for _, m := range v.body {
		if g.Op(m.node) == graph.Phi {
			resumed = append(resumed, result{m.node, v.valueIn(g.In(m.node, v.back), last)})
		}
	}
	if canFinish {
		var finished graph.Node
		goesOn := g.Compare(v.test.Cond, v.valueIn(v.test.Counter, last), v.First(v.test.Bound))
		control, finished = g.Branch(control, goesOn, graph.Certain/2)
		v.joinExit(finished, last)
	}
	region := g.Add(graph.Region, graph.Control, 0, graph.None, append(skips, control)...)
	g.SetInput(v.Header, v.Entry, region)
	for _, r := range resumed {
		values := append(slices.Repeat([]graph.Node{v.First(r.node)}, len(skips)), r.value)
		g.SetInput(r.node, v.Entry, g.Add(graph.Phi, g.Type(r.node), g.Aux(r.node), region, values...))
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
