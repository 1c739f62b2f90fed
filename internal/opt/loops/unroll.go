package loops

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/analysis/induction"
	"pablo/internal/ir/module"
)

const (
	maxTrips        = 16
	maxUnrolledSize = 200
	// The counter's step, test and branch fold away in each copy.
	loopOverhead = 3
)

// Unroll replaces each innermost loop of a few trips by that many copies of its body.
// It peels the trips off, which is right whatever their
// number, and value numbering then finds the loop itself unreachable.
func (o *Optimizer) Unroll(g *graph.Graph) {
	o.GiveEntries(g)
	o.GroupByLoop(&o.blocks)
	started, limit := false, maxUnrolledSize
	if module.FunctionOf(g).Thrift != module.ForSpeed {
		limit = loopOverhead
	}
	for id := cfg.LoopID(1); int(id) < len(o.Loops); id++ {
		trips, blocks := o.tripCount(id), o.blocks.Of(id)
		if trips == 0 {
			continue
		}
		if !started {
			o.Start(g) // it numbers the blocks as before
			started = true
		}
		size := -loopOverhead
		for _, b := range blocks {
			size += o.size(b)
		}
		if size*(trips-1) <= limit && g.Permit("unroll a loop") {
			o.Peel(blocks, trips)
		}
	}
	if started {
		o.Repair()
	}
}

// tripCount is how often an innermost loop with one back edge runs its header at most, or 0
// if that is not known to be small.
func (o *Optimizer) tripCount(id cfg.LoopID) int {
	loop := &o.Loops[id]
	if !loop.Innermost || loop.Irreducible || len(o.Preds(loop.Header)) != 2 {
		return 0
	}
	header, latch := o.Blocks[loop.Header].Head, o.Preds(loop.Header)[1]
	for _, b := range slices.Backward(o.blocks.Of(id)) {
		if way, stay := o.exitWay(b); stay != cfg.None && o.Dominates(b, latch) {
			cond := o.g.In(o.Blocks[b].End, graph.InCondition)
			if trips := induction.Trips(o.g, header, cond, way == graph.ProjTrue, maxTrips+1); trips > 0 {
				return trips
			}
		}
	}
	return 0
}
