// Package vectorize runs several iterations of a loop at once, and turns straight code into vectors.
//
// It takes innermost loops that make no call and whose exits are all counted. For each one it
//
//  1. finds the shape: the blocks, the values that vary, and the reductions and recurrences among the phis;
//  2. sorts the accesses into groups that one vector can move, and sees how far apart they must lie;
//  3. plans the steps of one vector iteration, with masks in place of the branches;
//  4. prices that plan, and picks the number of lanes or refuses;
//  5. builds a long vector loop and a short one from it.
//
// Those go in front of the original loop, which does what is left over, or all the work if a check at
// run time fails. A loop that only fills or copies becomes a MemSet or MemCopy in the same way, and one
// that only counts becomes its result.
//
// The vectors may be of any size: legalization cuts them into registers.
package vectorize

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/analysis/alias"
	"pablo/internal/analysis/induction"
	"pablo/internal/base/dense"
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

	g        *graph.Graph
	f        *module.Function
	alias    alias.Analysis
	slot     []int32 // by node: 1 + its place in the body of the loop at hand
	blocksOf dense.Groups[cfg.Block]
	firstNew graph.Node // neither the schedule nor alias knows of this node or a later one
	refusal  string     // why the loop at hand stays as it is

	induction.Loop
	shape
	layout
	plan
	checks []graph.Node

	versions map[graph.Node]graph.Node // what stands, after its loop, for each value of the loops that were changed
}

// Run vectorizes the loops that it can in f. Hidden is as for alias analysis.
func (v *Vectorizer) Run(f *module.Function, hidden []bool) {
	g, s := f.Graph, v.Schedule
	v.g, v.f = g, f
	if v.registerBits() == 0 {
		return
	}
	s.FindBlocks(g)
	v.blocksOf.Reset(len(s.Loops))
	for _, b := range s.Order {
		v.blocksOf.Add(s.LoopOf(b), b)
	}
	v.blocksOf.Seal()
	candidates := v.findCandidates()
	if len(candidates) == 0 {
		return
	}
	s.Place(g)
	v.alias.Analyze(f, hidden)
	v.slot = ir.Table(g, v.slot)
	done := 0
	v.firstNew, v.versions = graph.Node(g.Len()), map[graph.Node]graph.Node{}
	for _, id := range candidates {
		g.Because("count the trips and check the assumptions")
		switch v.refusal = ""; {
		case done == maxLoops:
			v.refuse("the function has too many")
		case s.Blocks[s.Loops[id].Header].Freq < minFreq:
			v.refuse("it seldom runs")
		case v.analyze(id) && v.transform():
			done++
			v.noteVersions()
		}
		v.remark(id)
		for _, m := range v.body {
			v.slot[m.node] = 0
		}
		v.body = v.body[:0]
	}
	if done > 0 {
		v.repairVariables()
	}
}

// findCandidates lists the innermost loops whose control flow allows a try. Each comes before those that
// it dominates, whose new code may use its values in places that the schedule does not show.
func (v *Vectorizer) findCandidates() (candidates []cfg.LoopID) {
	g, s := v.g, v.Schedule
	calls := func(b cfg.Block) bool { return s.Blocks[b].Last != s.Blocks[b].Head }
	hasManyCases := func(b cfg.Block) bool {
		end := s.Blocks[b].End
		return g.Op(end) == graph.Switch && len(g.Switches[g.Aux(end)].Cases) > maxCases
	}
	for id := cfg.LoopID(len(s.Loops) - 1); id > 0; id-- {
		l, blocks := &s.Loops[id], v.blocksOf.Of(id)
		switch v.refusal = ""; {
		case !l.Innermost:
			continue
		case l.Irreducible || len(s.Preds(l.Header)) != 2:
			v.refuse("it has several ways in or round")
		case slices.ContainsFunc(blocks, calls):
			v.refuse("it makes a call")
		case len(blocks) > maxBlocks || slices.ContainsFunc(blocks, hasManyCases):
			v.refuse("it has too many branches")
		default:
			candidates = append(candidates, id)
			continue
		}
		v.remark(id)
	}
	return candidates
}

// refuse gives up on the loop at hand, and keeps the first reason. It returns false.
func (v *Vectorizer) refuse(why string) bool {
	if v.refusal == "" {
		v.refusal = why
	}
	return false
}

func (v *Vectorizer) refused() bool { return v.refusal != "" }

func (v *Vectorizer) remark(id cfg.LoopID) {
	if !v.f.Module.Debug.Loops {
		return
	}
	s := v.Schedule
	report := module.LoopReport{Line: v.g.LineOf(s.Blocks[s.Loops[id].Header].Head), WhyNot: v.refusal}
	if !v.refused() {
		report.Lanes = v.long.iterations()
	}
	v.f.Loops = append(v.f.Loops, report)
}

// transform reports whether it has put something in front of the loop.
func (v *Vectorizer) transform() bool {
	v.g.Position = v.g.PositionOf(v.Header)
	v.checks, v.long = v.checks[:0], stage{}
	if len(v.groups)+len(v.reductions)+len(v.recurrences) == 0 {
		return v.skipCounting()
	}
	if store := v.bulkStore(); store != graph.None {
		return v.makeBulk(store)
	}
	return v.makePlan() && v.makeVectorLoops()
}

func (v *Vectorizer) registerBits() int64 { return int64(v.f.Machine.PreferredVectorBits()) }
