package macro

import (
	"math/bits"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
)

const (
	// stripTime is how long a strip may run, in the machine's units: about a tenth of a millisecond.
	stripTime = 1 << 19
	missTime  = 256 // of an access that no cache has
	lineBytes = 64
)

// MineStrips takes the safepoint out of each counted loop, as C2 does. The loop keeps its shape and
// runs a strip of its trips at a time, within a new loop that polls. So it can be vectorized.
func (o *Optimizer) MineStrips(g *graph.Graph) {
	if !o.findPolls(g) {
		return
	}
	o.removeCovered()
	o.Start(g)
	var blocks dense.Groups[cfg.Block]
	o.GroupByLoop(&blocks)
	for id := cfg.LoopID(1); int(id) < len(o.Loops); id++ {
		if l := &o.Loops[id]; l.Innermost && !l.Irreducible && len(o.Preds(l.Header)) == 2 {
			o.loop.Start(g, o.Schedule, id)
			o.mine(blocks.Of(id), o.Blocks[o.Preds(l.Header)[1]].Way)
		}
	}
}

// mine is given the blocks of the loop at hand, and the input by which its header is reached again.
func (o *Optimizer) mine(blocks []cfg.Block, back int) {
	g, l := o.g, &o.loop
	safepoint, stay := o.lastSteps(g.In(l.Header, back))
	if safepoint == graph.None {
		return
	}
	branch := g.ControlOf(stay)
	test, isCounted := l.ExitTest(g.FindProj(branch, graph.ProjTrue+graph.ProjFalse-g.Aux(stay)))
	if !isCounted || l.Of(test.Counter).Assumed || l.Of(test.Bound).Assumed {
		return
	}
	trips := o.tripsPerStrip(blocks, safepoint)
	if trips <= maxCopies || !g.Permit("one safepoint for a strip of trips") {
		return
	}
	if o.Stress != nil || module.Of(g).Debug.Counted {
		trips = 3 // so that short runs have several strips
	}
	if g.Position = g.PositionOf(l.Header); l.EndsWithin(test, trips) {
		ir.Bypass(g, safepoint)
		return
	}
	// The old test and then the safepoint go round the outer loop.
	polled := g.FindProj(safepoint, graph.ProjControl)
	g.MoveUses(polled, g.ControlOf(safepoint))
	g.SetInput(safepoint, graph.InControl, stay)
	o.enclose(l.Header, l.Entry, back, polled)
	l.Restart()
	repeats, isSure := l.Repeats(test)
	last := g.Select(isSure, g.BinaryConst(graph.UMin, repeats, trips-1), g.Const(graph.I64, 0))
	again, done := g.Branch(g.ControlOf(branch), g.Compare(graph.Ne, test.Counter, l.At(test.Counter, last)), 0)
	g.SetInput(l.Header, back, again)
	g.SetInput(branch, graph.InControl, done)
}

// lastSteps matches the end of a trip: a branch and a safepoint in either order, with no effect after the first.
// Stay is the way of the branch that goes on.
func (o *Optimizer) lastSteps(end graph.Node) (safepoint, stay graph.Node) {
	g := o.g
	follows := func(control graph.Node, step graph.Op) bool {
		return g.Op(control) == graph.Proj && g.Op(g.ControlOf(control)) == step
	}
	if g.Op(end) != graph.Proj || g.UseCount(end) != 1 {
		return graph.None, graph.None
	}
	switch between := g.ControlOf(g.ControlOf(end)); {
	case follows(end, ir.SafePoint) && follows(between, graph.If) && g.UseCount(between) == 1:
		return g.ControlOf(end), between
	case follows(end, graph.If) && follows(between, ir.SafePoint) && !o.hasEffectAt(between):
		return g.ControlOf(between), end
	}
	return graph.None, graph.None
}

func (o *Optimizer) hasEffectAt(control graph.Node) bool {
	for user := range o.g.Uses(control) {
		if o.g.Op(user).IsEffect() {
			return true
		}
	}
	return false
}

// tripsPerStrip is a power of two, or 0 if nothing bounds the time of a trip.
func (o *Optimizer) tripsPerStrip(blocks []cfg.Block, safepoint graph.Node) int64 {
	g, time := o.g, 1
	for _, b := range blocks {
		for _, n := range o.Nodes(b) {
			switch op := g.Op(n); {
			case n == safepoint:
			case op == graph.Load || op == graph.Store:
				time += o.accessTime(g.In(n, graph.InAddress))
			case ir.GoesOn(op) || op == graph.MemCopy || op == graph.MemSet:
				return 0
			default:
				time += module.FunctionOf(g).Machine.Time(g, n)
			}
		}
	}
	return int64(1) << bits.Len(uint(stripTime/time)) >> 1
}

// accessTime is for data that come from memory. The processor fetches ahead of a steady stride.
func (o *Optimizer) accessTime(address graph.Node) int {
	if v := o.loop.Of(address); v.Affine && max(v.Step, -v.Step) < lineBytes {
		return 1 + int(max(v.Step, -v.Step))
	}
	return missTime
}

// enclose gives a loop's header a new one before it, which again goes back to.
func (o *Optimizer) enclose(header graph.Node, entry, back int, again graph.Node) {
	g := o.g
	region := g.Add(graph.Region, graph.Control, 0, graph.None, g.In(header, entry), again)
	g.SetName(region, g.Name(header))
	for _, phi := range g.Phis(nil, header) {
		g.SetInput(phi, entry, g.Add(graph.Phi, g.Type(phi), g.Aux(phi), region, g.In(phi, entry), g.In(phi, back)))
	}
	g.SetInput(header, entry, region)
}
