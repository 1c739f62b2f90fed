package macro

import (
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
	// Past this width, a Pablo operation is a loop of its own.
	maxUnrolledWidth = 1024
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
	kept := o.nodes[:0]
	for _, n := range o.nodes {
		if module.Site(g, n).Reason != deopt.InCall {
			kept = append(kept, n)
		}
	}
	o.nodes = kept
	return len(kept) > 0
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
		calls = calls || g.Op(n) == graph.Call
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
	if k := module.Of(g).Kernel; k != nil && k.Width > maxUnrolledWidth {
		return
	}
	o.Start(g)
	strips := o.chooseStrips()
	if len(strips) == 0 {
		return
	}
	for i := range strips {
		o.nest(&strips[i])
	}
	o.Start(g)
	var blocks dense.Groups[cfg.Block]
	blocks.Reset(len(o.Loops))
	for _, b := range o.Order {
		blocks.Add(o.LoopOf(b), b)
	}
	blocks.Seal()
	firstCopy := graph.Node(g.Len())
	for _, s := range strips {
		input := entryInput
		for range s.copies - 1 {
			o.Copy(blocks.Of(o.LoopOf(o.BlockOf(s.header))), input)
			input = len(g.Operands(s.header))
		}
	}
	o.Repair()
	for _, s := range strips {
		g.SetInput(s.again, 1, g.Bool(false))
	}
	o.findPolls(g)
	for _, n := range o.nodes {
		if n >= firstCopy {
			ir.Bypass(g, n)
		}
	}
}

func (o *Optimizer) chooseStrips() (strips []strip) {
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
		if preds := o.Preds(loop.Header); len(preds) == 2 && g.Permit("one safepoint for several trips") {
			header := o.Blocks[loop.Header].Head
			if o.Blocks[preds[0]].Way != entryInput {
				exchangeWays(g, header)
			}
			strips = append(strips, strip{header: header, copies: copies})
		}
	}
	return strips
}

// The inputs of the Region of a strip.
const (
	entryInput = 1
	backInput  = 2
)

func exchangeWays(g *graph.Graph, region graph.Node) {
	for _, n := range append(g.Phis(nil, region), region) {
		first, second := g.In(n, entryInput), g.In(n, backInput)
		g.SetInput(n, entryInput, second)
		g.SetInput(n, backInput, first)
	}
}

// nest puts a loop within another. A branch at the end of each trip picks which to go round.
func (o *Optimizer) nest(s *strip) {
	g := o.g
	g.Line = g.LineOf(s.header)
	inner, outer := g.Branch(g.In(s.header, backInput), g.Bool(true), 0)
	s.again = g.ControlOf(inner)
	region := g.Add(graph.Region, graph.Control, 0, graph.None, g.In(s.header, entryInput), outer)
	g.SetName(region, g.Name(s.header))
	for _, phi := range g.Phis(nil, s.header) {
		g.SetInput(phi, entryInput, g.Add(graph.Phi, g.Type(phi), g.Aux(phi), region, g.In(phi, entryInput), g.In(phi, backInput)))
	}
	g.SetInput(s.header, entryInput, region)
	g.SetInput(s.header, backInput, inner)
}
