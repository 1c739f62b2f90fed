package loops

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
)

const maxRotatedSize = 16

// Rotate turns each loop that tests first into a guard and a loop that tests last. An iteration
// then takes one branch, and its body is sure to run, so its loads can be hoisted.
func (o *Optimizer) Rotate(g *graph.Graph) {
	o.GiveEntries(g)
	o.Start(g)
	o.chosen = o.chosen[:0]
	for id := cfg.LoopID(1); int(id) < len(o.Loops); id++ {
		loop := &o.Loops[id]
		if _, stay := o.exitWay(loop.Header); stay != cfg.None && !loop.Irreducible && !o.testsLast(loop) &&
			o.size(loop.Header) <= maxRotatedSize && g.Permit("rotate a loop") {
			o.chosen = append(o.chosen, id)
		}
	}
	version := g.Version()
	for _, id := range o.chosen {
		o.unshare(o.Loops[id].Header)
	}
	if g.Version() != version {
		o.Start(g) // it numbers the blocks as before
	}
	for _, id := range o.chosen {
		o.Copy([]cfg.Block{o.Loops[id].Header}, o.entry(&o.Loops[id]))
	}
	o.Repair()
}

// unshare gives users outside a header their own copies of its cheap functions of counters.
// Each shared one would otherwise become a second counter, with a register of its own.
func (o *Optimizer) unshare(header cfg.Block) {
	const maxUsers = 8
	g := o.g
	o.values = o.values[:0]
	for _, n := range o.Nodes(header) {
		if g.Op(n) == graph.Phi || o.isCheapFunctionOf(n, o.values, header) {
			o.values = append(o.values, n)
		}
	}
	for _, n := range slices.Backward(o.values) {
		if g.Op(n) == graph.Phi || g.UseCount(n) > maxUsers {
			continue
		}
		g.Position = g.PositionOf(n)
		for user, i := range g.Uses(n) {
			if g.Op(user) == graph.Phi || o.BlockOf(user) != header {
				clone := g.Add(g.Op(n), g.Type(n), g.Aux(n), graph.None, g.Operands(n)...)
				g.SetFlags(clone, g.Flags(n))
				g.SetName(clone, g.Name(n))
				g.SetInput(user, i, clone)
			}
		}
	}
}

// isCheapFunctionOf reports whether n is at most one quick instruction on one of the sources.
func (o *Optimizer) isCheapFunctionOf(n graph.Node, sources []graph.Node, header cfg.Block) bool {
	g := o.g
	switch g.Op(n) {
	case graph.Add, graph.AddPtr, graph.Shl, graph.Zext, graph.Sext, graph.Trunc:
	default:
		return false
	}
	varying := 0
	for _, in := range g.Operands(n) {
		if slices.Contains(sources, in) {
			varying++
		} else if g.Op(in) != graph.Const && (o.BlockOf(in) == header || g.Op(n) != graph.AddPtr) {
			return false
		}
	}
	return varying == 1 && g.Type(n).IsWord()
}

// testsLast reports whether every back edge comes straight from a branch that can leave the loop.
func (o *Optimizer) testsLast(loop *cfg.Loop) bool {
	isWork := func(n graph.Node) bool { return o.g.Op(n).IsEffect() || o.g.Op(n) == graph.Load }
	isCode := func(n graph.Node) bool {
		return o.g.Op(n) != ir.SafePoint && module.FunctionOf(o.g).Machine.Size(o.g, n) > 0
	}
	isStore := func(n graph.Node) bool { return o.g.Op(n) == graph.Store }
	storesFirst := slices.ContainsFunc(o.Nodes(loop.Header), isStore)
	for _, latch := range o.Preds(loop.Header)[1:] {
		if _, stay := o.exitWay(o.Idom(latch)); stay != latch || slices.ContainsFunc(o.Nodes(latch), isWork) {
			return false
		}
		// What floats to the end of a loop of one test is its body, unless that comes before the test.
		if o.Idom(latch) == loop.Header && !storesFirst && slices.ContainsFunc(o.Nodes(latch), isCode) {
			return false
		}
	}
	return true
}
