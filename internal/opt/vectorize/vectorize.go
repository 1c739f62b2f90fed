// Package vectorize runs several iterations of a simple loop at once.
//
// It takes counted loops of one block whose loads and stores walk through memory element by
// element, and whose other phis are counters or integer reductions. A vector loop goes in front
// of the original, which then does what is left over, or all the work if the arrays turn out to
// overlap. A loop that only fills or copies becomes a MemSet or MemCopy in the same way.
//
// The vectors may be of any size: legalization cuts them into registers.
package vectorize

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/analysis/alias"
	"pablo/internal/analysis/induction"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/sched"
)

// A loop that is expected to run less often than this, for each call, is not worth its copy.
const minFreq = 1.0 / 16

// maxLoops bounds how much one function may grow.
const maxLoops = 256

// Vectorizer holds scratch memory, and may be reused.
type Vectorizer struct {
	Schedule *sched.Schedule

	g     *graph.Graph
	f     *module.Function
	alias alias.Analysis
	slot  []int32 // by node: 1 + its place in the body of the loop at hand

	induction.Loop
	loop
	building
}

// Run vectorizes what it can in f. Hidden is as for alias analysis.
func (v *Vectorizer) Run(f *module.Function, hidden []bool) {
	g, s := f.Graph, v.Schedule
	v.g, v.f = g, f
	if v.registerBits() == 0 {
		return
	}
	if s.FindBlocks(g); !slices.ContainsFunc(s.Loops[1:], v.isOneBlock) {
		return
	}
	s.Place(g)
	v.alias.Analyze(f, hidden)
	v.slot = ir.Table(g, v.slot)
	tried := 0
	for id := cfg.LoopID(1); int(id) < len(s.Loops); id++ {
		if l := s.Loops[id]; tried == maxLoops || !v.isOneBlock(l) || s.Blocks[l.Header].Freq < minFreq {
			continue
		}
		if v.analyze(id) {
			v.transform()
			tried++
		}
		for _, m := range v.body {
			v.slot[m.node] = 0
		}
	}
}

// isOneBlock reports whether l has one entry, no call, and no branch but the test at its end.
func (v *Vectorizer) isOneBlock(l cfg.Loop) bool {
	s := v.Schedule
	preds, header := s.Preds(l.Header), &s.Blocks[l.Header]
	if l.Irreducible || len(preds) != 2 || header.Last != header.Head || v.g.Op(header.End) != graph.If {
		return false
	}
	latch := s.Blocks[preds[1]].Head
	return v.g.ControlOf(latch) == header.End && ir.SoleUser(v.g, latch) == header.Head
}
