package ssi

import (
	"pablo/graph"
	"pablo/internal/analysis/induction"
	"pablo/internal/analysis/ranges"
	"pablo/internal/ir/eval"
)

const (
	proofSteps = 24      // that one comparison may take
	maxOffset  = 1 << 32 // so that sums of offsets cannot overflow
)

// number is a node read as signed or as unsigned.
type number struct {
	node   graph.Node
	signed bool
}

// relate decides a comparison from the facts that tie its operands to other values.
func (r *Ranges) relate(c graph.Cond, x, y graph.Node) (holds, known bool) {
	if c <= graph.Ne {
		equal, known := r.testedForEquality(x, y)
		return equal == (c == graph.Eq), known
	}
	if r.g.Op(y) == graph.Const {
		return false, false
	}
	if c.Unsigned() == graph.Ule || c.Unsigned() == graph.Ugt {
		c, x, y = c.Swapped(), y, x
	}
	a, b := number{x, c.IsSigned()}, number{y, c.IsSigned()}
	asksLess := c.Unsigned() == graph.Ult
	if r.fuel = proofSteps; r.atMost(a, 1, b) {
		return asksLess, true
	}
	r.fuel = proofSteps
	return !asksLess, r.atMost(b, 0, a)
}

func (r *Ranges) testedForEquality(x, y graph.Node) (equal, known bool) {
	for steps := 0; x != graph.None && steps < proofSteps; x, steps = r.form.Previous(x), steps+1 {
		fact := r.form.Fact(x)
		decides := fact.Cond == graph.Eq || !eval.Holds(fact.Cond, 0)
		if decides && fact.Offset == 0 && r.form.Origin(fact.Other) == r.form.Origin(y) {
			return fact.Cond == graph.Eq, true
		}
	}
	return false, false
}

// atMost tries to show that a + gap <= b, with no wrapping, by stepping from a to what bounds it
// above, and from b to what bounds it below.
func (r *Ranges) atMost(a number, gap int64, b number) bool {
	if r.fuel--; r.fuel < 0 {
		return false
	}
	if r.form.Origin(a.node) == r.form.Origin(b.node) && (r.reads(a, b.signed) || r.reads(b, a.signed)) {
		return gap <= 0
	}
	return r.anyBound(a, 1, func(above number, by int64) bool { return r.atMost(above, gap+by, b) }) ||
		r.anyBound(b, -1, func(below number, by int64) bool { return r.atMost(a, gap-by, below) })
}

// reads reports whether a is the same number when read the given way.
func (r *Ranges) reads(a number, signed bool) bool {
	return a.signed == signed || r.of(a.node).IsNonNegative()
}

// anyBound tries numbers such that a is at most bound + by if side is 1, or at least that if it is -1.
func (r *Ranges) anyBound(a number, side int64, try func(bound number, by int64) bool) bool {
	g, n := r.g, a.node
	if previous := r.form.Previous(n); previous != graph.None {
		return r.boundByFact(a, side, try) || try(number{previous, a.signed}, 0) ||
			!a.signed && r.reads(a, true) && !r.of(previous).IsNonNegative() && try(number{previous, true}, 0)
	}
	operand := func(i int, signed bool) bool { return r.reads(a, signed) && try(number{g.In(n, i), signed}, 0) }
	switch op := g.Op(n); op {
	case graph.Zext:
		return try(number{g.Left(n), false}, 0)
	case graph.Sext:
		return operand(graph.InLeft, true)
	case graph.Add:
		step, signed, ok := r.exactStep(a)
		return ok && try(number{g.Left(n), signed}, step)
	case graph.URem:
		return side > 0 && r.reads(a, false) && try(number{g.Right(n), false}, -1)
	case graph.UMin, graph.And:
		return side > 0 && (operand(graph.InLeft, false) || operand(graph.InRight, false))
	case graph.LShr, graph.UDiv:
		return side > 0 && operand(graph.InLeft, false)
	case graph.SMin, graph.SMax:
		return side > 0 == (op == graph.SMin) && (operand(graph.InLeft, true) || operand(graph.InRight, true))
	case graph.Phi:
		start := r.monotoneStart(a, side)
		return start != graph.None && try(number{start, a.signed}, 0)
	}
	return false
}

func (r *Ranges) boundByFact(a number, side int64, try func(number, int64) bool) bool {
	fact := r.form.Fact(a.node)
	c := fact.Cond
	if r.g.Op(a.node) != graph.Sigma || r.g.Op(fact.Other) == graph.Const || eval.Holds(c, int(side)) {
		return false
	}
	if c == graph.Eq {
		return try(number{fact.Other, a.signed}, 0)
	}
	by := -side
	if eval.Holds(c, 0) {
		by = 0
	}
	return r.reads(a, c.IsSigned()) && try(number{fact.Other, c.IsSigned()}, by)
}

// exactStep takes a sum with a constant, and finds a reading of its operand to which a is just that much more.
func (r *Ranges) exactStep(a number) (step int64, signed, ok bool) {
	g, n := r.g, a.node
	step, ok = g.Int(g.Right(n))
	if !ok || step < -maxOffset || step > maxOffset {
		return 0, false, false
	}
	t, x := g.Type(n), r.of(g.Left(n))
	staysUnsigned := x.Most <= t.Mask()-uint64(step) || g.Flags(n)&graph.NoUnsignedWrap != 0
	if step < 0 {
		staysUnsigned = x.Least >= uint64(-step)
	}
	if !a.signed && staysUnsigned {
		return step, false, true
	}
	fits := !ranges.MayOverflow(graph.SignedAdd, t, x, ranges.Exactly(t, step))
	return step, true, (fits || g.Flags(n)&graph.NoSignedWrap != 0) && r.reads(a, true)
}

// monotoneStart is the first value of a loop's counter, if it never moves to the given side of that.
func (r *Ranges) monotoneStart(a number, side int64) graph.Node {
	counter, ok := induction.CounterBehind(r.g, a.node, r.form.Origin)
	if !ok || counter.Step*side > 0 || r.g.Op(counter.Next) != graph.Add {
		return graph.None
	}
	_, signed, exact := r.exactStep(number{counter.Next, a.signed})
	if !exact || !r.reads(number{r.g.Left(counter.Next), signed}, a.signed) {
		return graph.None
	}
	return counter.Start
}
