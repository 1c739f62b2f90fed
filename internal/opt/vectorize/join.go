package vectorize

import (
	"slices"

	"pablo/graph"
)

// passChance is the guess that one check passes.
const passChance = graph.Certain - graph.Certain/16

// branchOnChecks returns the ways on which a check fails, and the one on which all pass.
func (v *Vectorizer) branchOnChecks() (skips []graph.Node, control graph.Node) {
	control = v.preheader
	v.g.SetInput(v.region, v.entry, graph.None)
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
	if v.isFixed(n) {
		return v.first(n)
	}
	return v.at(n, last)
}

// join leads control, which has done so many iterations, and the skips into the old loop.
func (v *Vectorizer) join(skips []graph.Node, control, done graph.Node, canFinish bool) {
	g := v.g
	g.Line = g.LineOf(v.region)
	last := g.BinaryConst(graph.Add, done, -1)
	var resumed []result
	for _, m := range v.body {
		if g.Op(m.node) == graph.Phi {
			resumed = append(resumed, result{m.node, v.valueIn(g.In(m.node, v.back), last)})
		}
	}
	if canFinish {
		var finished graph.Node
		goesOn := g.Compare(v.test.cond, v.valueIn(v.test.counter, last), v.first(v.test.bound))
		control, finished = g.Branch(control, goesOn, graph.Certain/2)
		v.joinExit(finished, last)
	}
	region := g.Add(graph.Region, graph.Control, 0, graph.None, append(skips, control)...)
	g.SetInput(v.region, v.entry, region)
	for _, r := range resumed {
		values := append(slices.Repeat([]graph.Node{v.first(r.node)}, len(skips)), r.value)
		g.SetInput(r.node, v.entry, g.Add(graph.Phi, g.Type(r.node), 0, region, values...))
	}
}

// joinExit leads control to the code after the loop.
func (v *Vectorizer) joinExit(control, last graph.Node) {
	g := v.g
	region := g.Add(graph.Region, graph.Control, 0, graph.None, graph.None, control)
	g.MoveUses(v.exit, region)
	g.SetInput(region, 1, v.exit)
	for _, m := range v.body {
		if !v.isUsedAfter(m.node) {
			continue
		}
		value := v.valueIn(m.node, last)
		phi := g.AddPhi(region, g.Type(m.node))
		for user, i := range g.Uses(m.node) {
			if v.isAfter(user) {
				g.SetInput(user, i, phi)
			}
		}
		g.SetInput(phi, 1, m.node)
		g.SetInput(phi, 2, value)
	}
}
