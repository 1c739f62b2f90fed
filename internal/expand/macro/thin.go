package macro

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
)

const (
	// A poll and the test that it displaces cost about two instructions. Loops are unrolled
	// until there are this many for each poll.
	workPerPoll = 64
	maxCopies   = 8
)

// Thin makes safepoints rarer, and still leaves one on every cycle of control and of calls.
func (o *Optimizer) Thin(g *graph.Graph) {
	if o.findPolls(g) {
		o.removeCovered()
		o.unrollShortLoops()
	}
}

// findPolls lists the safepoints that can stop on their own.
func (o *Optimizer) findPolls(g *graph.Graph) bool {
	o.find(g, func(op graph.Op) bool { return op == ir.SafePoint })
	inCall := func(n graph.Node) bool { return module.Site(g, n).Reason == deopt.InCall }
	o.nodes = slices.DeleteFunc(o.nodes, inCall)
	return len(o.nodes) > 0
}

// removeCovered removes the safepoints that inlining, peeling and unrolling have made needless.
// Every cycle through a block of a reducible loop passes that block's dominators in the loop.
func (o *Optimizer) removeCovered() {
	g := o.g
	o.FindBlocks(g)
	var polls dense.Groups[graph.Node]
	polls.Reset(len(o.Blocks))
	for _, n := range o.nodes {
		polls.Add(o.BlockOf(n), n)
	}
	polls.Seal()
	calls := false
	for n := range graph.Node(g.Len()) {
		calls = calls || g.Op(n) == graph.Call && !ir.IsAssembly(g, n)
	}
	covered := make([]bool, len(o.Blocks))
	for _, b := range o.TreeOrder {
		loop := o.LoopOf(b)
		if above := o.Idom(b); above != cfg.None && o.LoopOf(above) == loop && !o.Loops[loop].Irreducible {
			covered[b] = covered[above]
		}
		for _, n := range polls.Of(b) {
			needed := loop != 0 || calls && module.Site(g, n).Reason == deopt.Entry
			if needed && !covered[b] || !g.Permit("needless safepoint") {
				covered[b] = true
			} else {
				ir.Bypass(g, n)
			}
		}
	}
}

// strip is a short loop, of which one poll is to serve several trips.
type strip struct {
	header, again graph.Node // its Region, and the If that ends a trip
	copies        int
}

// unrollShortLoops is strip mining for loops whose trips are not counted. Each gets an outer loop,
// which its last copy goes round; the copies before it are peeled off, and lose their safepoints.
func (o *Optimizer) unrollShortLoops() {
	g := o.g
	o.Start(g)
	strips := o.nestShortLoops()
	if len(strips) == 0 {
		return
	}
	o.Start(g)
	var blocks dense.Groups[cfg.Block]
	o.GroupByLoop(&blocks)
	firstCopy := graph.Node(g.Len())
	for _, s := range strips {
		o.Peel(blocks.Of(o.LoopOf(o.BlockOf(s.header))), s.copies-1)
	}
	o.Repair()
	for _, s := range strips {
		g.SetInput(s.again, graph.InCondition, g.Bool(false))
	}
	o.findPolls(g)
	for _, n := range o.nodes {
		if n >= firstCopy {
			ir.Bypass(g, n)
		}
	}
}

func (o *Optimizer) nestShortLoops() (strips []strip) {
	g := o.g
	work, polled := make([]int, len(o.Loops)), make([]bool, len(o.Loops))
	for _, b := range o.Order {
		for _, n := range o.Nodes(b) {
			work[o.LoopOf(b)] += module.FunctionOf(g).Machine.Time(g, n)
			polled[o.LoopOf(b)] = polled[o.LoopOf(b)] || g.Op(n) == ir.SafePoint
		}
	}
	for id, loop := range o.Loops {
		copies := min(workPerPoll/max(work[id], 1), maxCopies)
		if id == 0 || !polled[id] || copies < 2 || !loop.Innermost || loop.Irreducible {
			continue
		}
		if len(o.Preds(loop.Header)) == 2 && g.Permit("one safepoint for several trips") {
			strips = append(strips, o.nest(loop.Header, copies))
		}
	}
	return strips
}

// nest puts a loop within another. A branch at the end of each trip picks which to go round.
func (o *Optimizer) nest(head cfg.Block, copies int) strip {
	g, header, preds := o.g, o.Blocks[head].Head, o.Preds(head)
	entry, back := o.Blocks[preds[0]].Way, o.Blocks[preds[1]].Way
	g.Position = g.PositionOf(header)
	inner, outer := g.Branch(g.In(header, back), g.Bool(true), 0)
	o.enclose(header, entry, back, outer)
	g.SetInput(header, back, inner)
	return strip{header, g.ControlOf(inner), copies}
}
