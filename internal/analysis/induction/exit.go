package induction

import (
	"pablo/graph"
	"pablo/internal/ir/eval"
)

// Test is a condition on which a loop goes on: Counter Cond Bound.
// Counter is affine and moves towards Bound, which is fixed.
type Test struct {
	Cond           graph.Cond
	Counter, Bound graph.Node
}

// ExitTest finds the Test of the If whose Proj exit leaves the loop.
func (l *Loop) ExitTest(exit graph.Node) (Test, bool) {
	g := l.g
	cond := g.In(g.ControlOf(exit), graph.InCondition)
	if g.Op(cond) != graph.Cmp {
		return Test{}, false
	}
	t := Test{g.Cond(cond), g.Left(cond), g.Right(cond)}
	if g.Aux(exit) == graph.ProjTrue {
		t.Cond = t.Cond.Negated()
	}
	if l.Of(t.Counter).IsFixed() {
		t = Test{t.Cond.Swapped(), t.Bound, t.Counter}
	}
	step := l.Of(t.Counter).Step
	towards := t.Cond == graph.Ne || t.Cond != graph.Eq && eval.Holds(t.Cond, -1) == (step > 0)
	return t, step != 0 && isSmall(step) && towards && l.Of(t.Bound).IsFixed()
}

// Repeats is an I64: for how many iterations t is sure to hold, if guard is true. It may hold for more,
// if the counter wraps or steps over its bound.
func (l *Loop) Repeats(t Test) (count, guard graph.Node) {
	g, step := l.g, l.Of(t.Counter).Step
	from, to := l.First(t.Counter), l.First(t.Bound)
	if guard = g.Bool(true); t.Cond != graph.Ne {
		guard = g.Compare(t.Cond, from, to)
	}
	if step < 0 {
		from, to, step = to, from, -step
	}
	distance := g.Resize(graph.Zext, graph.I64, g.Binary(graph.Sub, to, from))
	switch {
	case eval.Holds(t.Cond, 0):
		distance = g.BinaryConst(graph.Add, distance, step)
	case t.Cond != graph.Ne:
		distance = g.BinaryConst(graph.Add, distance, step-1)
	}
	return g.Make(graph.UDiv, graph.I64, 0, graph.EntryControl, distance, g.Const(graph.I64, step)), guard
}

// EndsWithin reports whether constants show that t fails within so many iterations.
func (l *Loop) EndsWithin(t Test, iterations int64) bool {
	g := l.g
	if g.Op(t.Bound) != graph.Const {
		return false
	}
	repeats, _ := l.Repeats(t)
	count, known := g.Uint(repeats)
	return known && count < uint64(iterations) && g.Is(g.Compare(t.Cond, l.At(t.Counter, repeats), t.Bound), 0)
}
