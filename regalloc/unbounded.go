package regalloc

import (
	"cmp"
	"math/bits"
	"slices"

	"pablo/internal/base/dense"
	"pablo/regalloc/mir"
)

// An unbounded variable is in no block's list of live values, so the walk over the blocks gives it
// spans only where it is named. Without the rest it could join no web, and each of its phi operands
// would be a copy from slot to slot. They are found here for a word's worth of variables at a time.
// Only the points where liveness changes are kept, so a long range costs no more than a short one.

const (
	batchSize = 64

	// A step visits a block or an edge for a whole batch. Spans cost more, since they take memory.
	spanStepsFree       = 1 << 25
	spanStepsPerOperand = 256
	stepsPerSpan        = 64
)

// batchLiveness is what a block does with a batch: each field has a bit for each variable.
type batchLiveness struct{ used, defined, in, out uint64 }

type spanFinder struct {
	batch      []mir.Var
	batchLive  []batchLiveness // by rank; zero between batches
	batchSpans [batchSize][]span
	spanSteps  int // how many are left
}

func (v *variable) lacksSpans() bool { return v.unbounded && !v.spanned }

// completeSpans finds all the spans of the unbounded variables that phis connect.
func (a *Allocator) completeSpans() {
	a.batch = a.batch[:0]
	for id := range a.vars {
		if v := &a.vars[id]; v.unbounded && v.merges && !v.remat {
			a.batch = append(a.batch, mir.Var(id))
		}
	}
	if len(a.batch) == 0 {
		return
	}
	slices.SortStableFunc(a.batch, func(x, y mir.Var) int {
		return cmp.Compare(a.flow.Rank(a.vars[x].defBlock), a.flow.Rank(a.vars[y].defBlock))
	})
	a.batchLive = dense.Zeroed(a.batchLive, len(a.flow.Order))
	a.spanSteps = spanStepsFree + spanStepsPerOperand*(len(a.f.Operands)+len(a.edges))
	for batch := range slices.Chunk(a.batch, batchSize) {
		reached := a.solveBatch(batch)
		if a.findBatchSpans(batch, reached); a.spanSteps < 0 {
			return
		}
		for i, v := range batch {
			a.mergeSpans(&a.vars[v], a.batchSpans[i])
		}
		clear(a.batchLive[reached.from:reached.to])
	}
}

// solveBatch fills batchLive, and returns the ranks that it has touched.
func (a *Allocator) solveBatch(batch []mir.Var) (reached extent) {
	first := a.flow.Rank(a.vars[batch[0]].defBlock)
	last := first
	for i, v := range batch {
		a.batchLive[a.flow.Rank(a.vars[v].defBlock)].defined |= 1 << i
		for _, b := range a.outsideUses.Of(int32(v)) {
			a.batchLive[a.flow.Rank(b)].used |= 1 << i
			last = max(last, a.flow.Rank(b))
		}
	}
	// Each sweep starts at the last block that a back edge has changed.
	for restart := last; restart >= first && a.spanSteps >= 0; {
		at := restart
		last, restart = max(last, at), -1
		for ; at >= first; at-- {
			a.spanSteps--
			live := &a.batchLive[at]
			in := (live.used | live.out) &^ live.defined
			if in == live.in {
				continue
			}
			live.in = in
			preds := a.flow.Preds(a.flow.Order[at])
			a.spanSteps -= len(preds)
			for _, p := range preds {
				pred := a.flow.Rank(p)
				if pred >= at && in&^a.batchLive[pred].out != 0 {
					restart = max(restart, pred)
				}
				a.batchLive[pred].out |= in
			}
		}
	}
	return extent{first, last + 1}
}

// findBatchSpans gives each variable a span for every run of blocks that it is live out of.
func (a *Allocator) findBatchSpans(batch []mir.Var, reached extent) {
	for i := range batch {
		a.batchSpans[i] = a.batchSpans[i][:0]
	}
	var open uint64
	for at := reached.from; at <= reached.to && a.spanSteps >= 0; at++ {
		var out uint64
		if at < reached.to {
			out = a.batchLive[at].out
		}
		for ending := open &^ out; ending != 0; ending &= ending - 1 {
			spans := a.batchSpans[bits.TrailingZeros64(ending)]
			spans[len(spans)-1].to = a.blocks[a.flow.Order[at-1]].end()
		}
		for starting := out &^ open; starting != 0; starting &= starting - 1 {
			i, b := bits.TrailingZeros64(starting), a.flow.Order[at]
			from := a.blocks[b].start()
			if v := &a.vars[batch[i]]; v.defBlock == b {
				from = a.spans[v.spans].from // the definition comes before all else
			}
			a.batchSpans[i] = append(a.batchSpans[i], span{from: from})
			a.spanSteps -= stepsPerSpan
		}
		open = out
	}
}

// mergeSpans makes v's spans the union of its own and some more, which are in order.
func (a *Allocator) mergeSpans(v *variable, more []span) {
	all := more
	for s := v.spans; s != 0; s = a.spans[s].next {
		all = append(all, a.spans[s].span)
	}
	slices.SortFunc(all, func(x, y span) int { return cmp.Compare(x.from, y.from) })
	merged := all[:1]
	for _, s := range all[1:] {
		if top := &merged[len(merged)-1]; s.from <= top.to+1 {
			top.cover(s)
		} else {
			merged = append(merged, s)
		}
	}
	v.spans, v.spanned = 0, true
	for _, s := range slices.Backward(merged) {
		a.addSpan(v, s.from, s.to)
	}
}
