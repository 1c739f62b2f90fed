package loops

import (
	"slices"

	"pablo/internal/cfg"
	"pablo/internal/graph"
)

const maxRotatedSize = 16

// Rotate turns each loop that tests first into a guard and a loop that tests last. An iteration
// then takes one branch, and its body is sure to run, so its loads can be hoisted.
func (o *Optimizer) Rotate(g *graph.Graph) {
	if !o.GiveEntries(g) {
		return
	}
	o.Start(g)
	for i := range o.Loops[1:] {
		loop := &o.Loops[1+i]
		if _, stay := o.exitWay(loop.Header); stay != cfg.None && !loop.Irreducible && !o.testsLast(loop) &&
			o.size(loop.Header) <= maxRotatedSize && g.Permit("rotate a loop") {
			o.Copy([]cfg.Block{loop.Header}, o.entry(loop))
		}
	}
	o.Repair()
}

// testsLast reports whether every back edge comes straight from a branch that can leave the loop.
func (o *Optimizer) testsLast(loop *cfg.Loop) bool {
	isWork := func(n graph.Node) bool { return o.g.Op(n).IsEffect() || o.g.Op(n) == graph.Load }
	for _, latch := range o.Preds(loop.Header)[1:] {
		if _, stay := o.exitWay(o.Idom(latch)); stay != latch || slices.ContainsFunc(o.Nodes(latch), isWork) {
			return false
		}
		// What floats to the end of a loop of one test is its body.
		if o.Idom(latch) == loop.Header && o.size(latch) > 0 {
			return false
		}
	}
	return true
}
