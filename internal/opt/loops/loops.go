// Package loops reshapes loops: it unrolls short loops in full, rotates the test of the others to
// their bottom, widens and reduces induction variables, moves invariant branches and parts of
// addresses out, and keeps in a register what one iteration stores for the next.
//
// Irreducible loops are left as they are.
package loops

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/analysis/induction"
	"pablo/internal/base/dense"
	"pablo/internal/ir/module"
	"pablo/internal/opt/duplicate"
	"pablo/internal/target"
)

// Optimizer holds scratch memory. It needs a Schedule, and may be reused.
type Optimizer struct {
	g *graph.Graph
	duplicate.Duplicator

	blocks  dense.Groups[cfg.Block]
	chosen  []cfg.LoopID
	entries []int
	phis    []graph.Node
	values  []graph.Node
	loop    induction.Loop
}

// GiveEntries gives each loop a single edge in.
func (o *Optimizer) GiveEntries(g *graph.Graph) {
	o.g = g
	o.FindBlocks(g)
	changed := false
	for _, loop := range o.Loops[1:] {
		o.entries = o.entries[:0]
		for _, p := range o.Preds(loop.Header) {
			if !o.IsBackEdge(p, loop.Header) {
				o.entries = append(o.entries, o.Blocks[p].Way)
			}
		}
		if len(o.entries) > 1 && !loop.Irreducible {
			o.joinEntries(o.Blocks[loop.Header].Head)
			changed = true
		}
	}
	if changed {
		o.FindBlocks(g)
	}
}

// findPlaced lists the nodes that are wanted, if g has loops. If there are any, it places all nodes.
func (o *Optimizer) findPlaced(g *graph.Graph, wanted func(graph.Node) bool) []graph.Node {
	o.GiveEntries(g)
	o.values = o.values[:0]
	for n := range graph.Node(g.Len()) {
		if wanted(n) {
			o.values = append(o.values, n)
		}
	}
	if len(o.values) > 0 {
		o.Place(g)
	}
	return o.values
}

// joinEntries leads the edges into a loop through a Region of their own.
func (o *Optimizer) joinEntries(header graph.Node) {
	g := o.g
	g.Because("one entry for a loop")
	g.Position = g.PositionOf(header)
	slices.Sort(o.entries)
	entering := func(n graph.Node) []graph.Node {
		o.values = o.values[:0]
		for _, i := range o.entries {
			o.values = append(o.values, g.In(n, i))
		}
		return o.values
	}
	o.phis = g.Phis(o.phis[:0], header)
	region := g.Add(graph.Region, graph.Control, 0, graph.None, entering(header)...)
	g.SetInput(header, o.entries[0], region)
	for _, phi := range o.phis {
		g.SetInput(phi, o.entries[0], g.Add(graph.Phi, g.Type(phi), g.Aux(phi), region, entering(phi)...))
	}
	for _, i := range slices.Backward(o.entries[1:]) {
		g.RemoveEdge(header, o.phis, i)
	}
}

// entry is the input of a loop's Region by which it is entered.
func (o *Optimizer) entry(loop *cfg.Loop) int { return o.Blocks[o.Preds(loop.Header)[0]].Way }

// exitWay returns the way by which b's If leaves b's loop, and the block where the other way stays in it.
func (o *Optimizer) exitWay(b cfg.Block) (way int, stay cfg.Block) {
	if succs := o.Succs(b); o.g.Op(o.Blocks[b].End) == graph.If {
		for way, next := range succs {
			if o.LoopDepth(next) < o.LoopDepth(b) && o.LoopOf(succs[1-way]) == o.LoopOf(b) {
				return way, succs[1-way]
			}
		}
	}
	return 0, cfg.None
}

func (o *Optimizer) isInvariant(n graph.Node, id cfg.LoopID) bool {
	return induction.IsInvariant(o.g, o.Schedule, id, n)
}

// size is how much code a copy of a block adds. One that returns twice cannot be copied,
// nor one that ends in a Catch, as nothing may join before a Landing.
func (o *Optimizer) size(b cfg.Block) int {
	g, machine, size := o.g, module.FunctionOf(o.g).Machine, 0
	for _, n := range o.Nodes(b) {
		if g.Op(n) == graph.Catch || g.Op(n) == graph.Call && g.Calls[g.Aux(n)].Attrs&graph.ReturnsTwice != 0 {
			return target.Unbounded
		}
		size += machine.Size(g, n)
	}
	return size
}
