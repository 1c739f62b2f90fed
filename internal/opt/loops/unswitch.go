package loops

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
)

const (
	maxUnswitchedSize = 48
	// A loop that is expected to run less often than this, for each call, is not worth its copy.
	minUnswitchedFreq = 1.0 / 4
)

// unswitching is a loop that gets a version for each outcome of a condition.
type unswitching struct {
	header, entry graph.Node // Regions: the loop's, and the one before it where the two ways meet
	cond          graph.Node
}

// Unswitch copies each small innermost loop that tests an invariant condition, and tests it once,
// before the two.
func (o *Optimizer) Unswitch(g *graph.Graph) {
	o.GiveEntries(g)
	o.GroupByLoop(&o.blocks)
	var plans []unswitching
	started := false
	for id := cfg.LoopID(1); int(id) < len(o.Loops); id++ {
		if !o.mayUnswitch(id) {
			continue
		}
		if !started {
			o.Start(g) // it numbers the blocks as before
			started = true
		}
		if cond := o.invariantTest(id); cond != graph.None && g.Permit("unswitch a loop") {
			plans = append(plans, unswitching{header: o.Blocks[o.Loops[id].Header].Head, cond: cond})
		}
	}
	if len(plans) == 0 {
		return
	}
	for i := range plans {
		o.branchBefore(&plans[i])
	}
	o.Start(g)
	o.GroupByLoop(&o.blocks)
	var decided [2][]graph.Node // the branches that now take each way
	for _, p := range plans {
		blocks := append([]cfg.Block{o.BlockOf(p.entry)}, o.blocks.Of(o.LoopOf(o.BlockOf(p.header)))...)
		firstCopy := graph.Node(g.Len())
		for _, b := range blocks {
			if branch := o.Blocks[b].End; conditionOf(g, branch) == p.cond {
				decided[graph.ProjTrue] = append(decided[graph.ProjTrue], branch)
			}
		}
		o.Copy(blocks, 1+graph.ProjFalse)
		for n := firstCopy; int(n) < g.Len(); n++ {
			if conditionOf(g, n) == p.cond {
				decided[graph.ProjFalse] = append(decided[graph.ProjFalse], n)
			}
		}
	}
	o.Repair()
	for way, branches := range decided {
		for _, branch := range branches {
			g.SetInput(branch, graph.InCondition, g.Bool(way == graph.ProjTrue))
		}
	}
}

// conditionOf is what n tests, or None if it is no If.
func conditionOf(g *graph.Graph, n graph.Node) graph.Node {
	if g.Op(n) != graph.If {
		return graph.None
	}
	return g.In(n, graph.InCondition)
}

// mayUnswitch reports whether a loop is innermost, has no call, and has a branch besides its test.
func (o *Optimizer) mayUnswitch(id cfg.LoopID) bool {
	const leastBlocks = 3
	blocks := o.blocks.Of(id)
	calls := func(b cfg.Block) bool { return o.Blocks[b].Last != o.Blocks[b].Head }
	fits := len(blocks) >= leastBlocks && len(blocks) <= maxUnswitchedSize
	return o.Loops[id].Innermost && !o.Loops[id].Irreducible && fits && !slices.ContainsFunc(blocks, calls)
}

// invariantTest is the invariant condition that a small loop tests most often, or None.
func (o *Optimizer) invariantTest(id cfg.LoopID) graph.Node {
	g, size := o.g, 0
	cond, freq := graph.None, max(minUnswitchedFreq, o.Blocks[o.Loops[id].Header].Freq/8)
	for _, b := range o.blocks.Of(id) {
		size += o.size(b)
		tested := conditionOf(g, o.Blocks[b].End)
		if tested != graph.None && o.Blocks[b].Freq > freq && o.isInvariant(tested, id) {
			cond, freq = tested, o.Blocks[b].Freq
		}
	}
	if size > maxUnswitchedSize || g.Op(cond) == graph.Const {
		return graph.None
	}
	return cond
}

// branchBefore tests the condition before the loop, and joins the two ways again.
func (o *Optimizer) branchBefore(p *unswitching) {
	g := o.g
	input := o.entry(&o.Loops[o.LoopOf(o.BlockOf(p.header))])
	g.Position = g.PositionOf(p.cond)
	ifTrue, ifFalse := g.Branch(g.In(p.header, input), p.cond, 0)
	p.entry = g.Add(graph.Region, graph.Control, 0, graph.None, ifTrue, ifFalse)
	g.SetInput(p.header, input, p.entry)
}
