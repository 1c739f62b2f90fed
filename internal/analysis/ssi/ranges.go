package ssi

import (
	"slices"

	"pablo/graph"
	"pablo/internal/analysis/ranges"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
	"pablo/internal/ir/eval"
	"pablo/sched"
)

const (
	// After this many sweeps, a loop's phi that still grows is taken to be anything.
	patientSweeps = 4
	// After this many, all are.
	maxSweeps = 7
)

// Ranges finds intervals for integers, and simplifies what they decide.
// The zero value is ready, and may be reused.
type Ranges struct {
	g    *graph.Graph
	form Form

	slot    []int32 // by node: one more than its place in entries, or -1 on the way there
	entries []entry // the nodes that matter, each after those it needs but for back edges
	varying []int32 // the entries that depend on a loop's phi
	loops   []int32 // the entries of those phis
	stack   []graph.Node
	roots   []graph.Node
	fuel    int
	wasTidy bool
}

type entry struct {
	ranges.Interval
	node   graph.Node
	varies bool
}

// Analyze puts g into SSI form and finds the intervals. Simplify must follow.
//
// It starts by assuming that no loop is repeated, widens the phis for which that is wrong
// until none is, and then narrows them once.
func (r *Ranges) Analyze(g *graph.Graph, s *sched.Schedule) {
	r.g, r.wasTidy = g, !g.IsTouched()
	r.form.Insert(g, s, r.wants)
	r.collect()
	for sweep := 1; r.widen(sweep); sweep++ {
		r.sweep()
	}
	narrowed := false
	for _, i := range r.loops {
		e := &r.entries[i]
		before := e.Interval
		e.Interval = e.Meet(g.Type(e.node), r.incoming(e.node, true).Union(r.incoming(e.node, false)))
		narrowed = narrowed || e.Interval != before
	}
	if narrowed {
		r.sweep()
	}
}

// Note gives the interval of a Sigma or a phi, for a dump.
func (r *Ranges) Note(n graph.Node) string {
	if op := r.g.Op(n); op != graph.Sigma && op != graph.Phi || r.slot[n] == 0 {
		return ""
	}
	return r.of(n).Text(r.g.Type(n))
}

// wants reports whether a value has a use, besides the test, that a fact could serve.
func (r *Ranges) wants(value graph.Node) bool {
	const enough = 16
	served, seen, sized, passed := 0, 0, false, false
	for user, i := range r.g.Uses(value) {
		sized, passed = sized || testsForLength(r.g, user), passed || mayTakeLength(r.g, user, i)
		if op := r.g.Op(user); passesRanges(op) || op == graph.If || op == graph.UIntToFloat {
			served++
		}
		if seen++; served > 1 || sized && passed || seen == enough {
			return true
		}
	}
	return false
}

func (r *Ranges) of(n graph.Node) ranges.Interval {
	if int(n) < len(r.slot) && r.slot[n] > 0 {
		return r.entries[r.slot[n]-1].Interval
	}
	if v, ok := r.g.Int(n); ok {
		return ranges.Exactly(r.g.Type(n), v)
	}
	return ranges.Full(r.g.Type(n))
}

// isComputed reports whether more can be known of n than its type says.
func isComputed(g *graph.Graph, n graph.Node) bool {
	op := g.Op(n)
	return (passesRanges(op) || op == graph.Sigma) && g.Type(n).IsWord() && g.Type(g.Left(n)).IsWord()
}

func passesRanges(op graph.Op) bool {
	return ranges.Follows(op) || op == graph.Phi || op == graph.Select
}

// collect orders the nodes that might be simplified and those that they need, and makes the first sweep.
func (r *Ranges) collect() {
	g := r.g
	r.slot = ir.Table(g, r.slot)
	r.entries, r.varying, r.loops, r.roots = r.entries[:0], r.varying[:0], r.loops[:0], r.roots[:0]
	for n := graph.StartNode; int(n) < g.Len(); n++ {
		if maySimplify(g, n) {
			r.roots = append(r.roots, n)
		}
	}
	for i := 0; i < len(r.roots); i++ {
		for r.stack = append(r.stack, r.roots[i]); len(r.stack) > 0; {
			switch n := dense.Pop(&r.stack); {
			case n < 0:
				r.finish(-n)
			case r.slot[n] == 0 && isComputed(g, n):
				r.start(n)
			}
		}
	}
}

func (r *Ranges) start(n graph.Node) {
	g := r.g
	r.slot[n], r.stack = -1, append(r.stack, -n)
	switch g.Op(n) {
	case graph.Phi:
		for i, in := range g.Operands(n) {
			if r.form.closesLoop(n, 1+i) {
				r.roots = append(r.roots, in)
			} else {
				r.stack = append(r.stack, in)
			}
		}
		return
	case graph.Sigma:
		r.stack = append(r.stack, r.form.Fact(n).Other)
	}
	r.stack = append(r.stack, g.Operands(n)...)
}

func (r *Ranges) finish(n graph.Node) {
	g, index := r.g, int32(len(r.entries))
	varies := func(in graph.Node) bool { return r.slot[in] > 0 && r.entries[r.slot[in]-1].varies }
	boundVaries := g.Op(n) == graph.Sigma && varies(r.form.Fact(n).Other)
	e := entry{ranges.Empty, n, boundVaries || slices.ContainsFunc(g.Operands(n), varies)}
	if r.isLoopPhi(n) {
		e.varies, r.loops = true, append(r.loops, index)
	}
	if e.varies {
		r.varying = append(r.varying, index)
	}
	r.update(&e)
	r.entries, r.slot[n] = append(r.entries, e), index+1
}

func (r *Ranges) isLoopPhi(n graph.Node) bool {
	s := r.form.schedule
	return r.g.Op(n) == graph.Phi && s.IsHeader(s.BlockOf(r.g.ControlOf(n)))
}

func (r *Ranges) sweep() {
	for _, i := range r.varying {
		r.update(&r.entries[i])
	}
}

// widen grows the phis that do not hold what their back edges bring, and reports whether any did not.
func (r *Ranges) widen(sweep int) (grew bool) {
	for _, i := range r.loops {
		e := &r.entries[i]
		t, back := r.g.Type(e.node), r.incoming(e.node, true)
		holds := e.Union(back) == e.Interval
		switch {
		case sweep >= maxSweeps || sweep >= patientSweeps && !holds:
			holds, e.Interval = e.Interval == ranges.Full(t), ranges.Full(t)
		case !holds:
			e.Interval = e.Widened(t, back)
		}
		grew = grew || !holds
	}
	return grew
}

// incoming joins what a phi gets by its back edges, or by the others.
func (r *Ranges) incoming(phi graph.Node, back bool) ranges.Interval {
	all := ranges.Empty
	for i, in := range r.g.Operands(phi) {
		if r.form.closesLoop(phi, 1+i) == back {
			all = all.Union(r.of(in))
		}
	}
	return all
}

func (r *Ranges) update(e *entry) {
	g, n := r.g, e.node
	in := g.Operands(n)
	switch g.Op(n) {
	case graph.Phi:
		if !r.isLoopPhi(n) {
			e.Interval = ranges.Empty
		}
		e.Interval = e.Union(r.incoming(n, false))
	case graph.Sigma:
		e.Interval = r.narrowed(in[0], r.form.Fact(n))
	case graph.Select:
		e.Interval = r.chosen(in[0], true, in[1]).Union(r.chosen(in[0], false, in[2]))
	default:
		x, y := r.of(in[0]), r.of(in[min(1, len(in)-1)])
		if e.Interval = ranges.Empty; !x.IsEmpty() && !y.IsEmpty() {
			e.Interval = ranges.Transfer(eval.Of(g, n), g.Flags(n), x, y)
		}
	}
}

func (r *Ranges) narrowed(n graph.Node, fact Fact) ranges.Interval {
	t, x, other := r.g.Type(n), r.of(n), r.of(fact.Other)
	switch {
	case x.IsEmpty() || other.IsEmpty():
		return ranges.Empty
	case fact.Offset == 0:
		return x.Satisfying(t, fact.Cond, other)
	}
	add := eval.Operation{Op: graph.Add, Result: t, Operand: t}
	sum := ranges.Transfer(add, 0, x, ranges.Exactly(t, fact.Offset)).Satisfying(t, fact.Cond, other)
	if sum.IsEmpty() {
		return ranges.Empty
	}
	return x.Meet(t, ranges.Transfer(add, 0, sum, ranges.Exactly(t, t.Wrap(-fact.Offset))))
}

// chosen bounds an arm of a Select when the condition has the given truth.
func (r *Ranges) chosen(cond graph.Node, truth bool, arm graph.Node) ranges.Interval {
	g := r.g
	if g.Op(cond) != graph.Cmp {
		return r.of(arm)
	}
	c, x, y := g.Cond(cond), g.Left(cond), g.Right(cond)
	if !truth {
		c = c.Negated()
	}
	switch r.form.Origin(arm) {
	case r.form.Origin(x):
		return r.narrowed(arm, Fact{Cond: c, Other: y})
	case r.form.Origin(y):
		return r.narrowed(arm, Fact{Cond: c.Swapped(), Other: x})
	}
	return r.of(arm)
}
