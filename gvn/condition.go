package gvn

import (
	"pablo/graph"
	"pablo/internal/ir/eval"
)

// conditions simplifies logic on I1 values.
func (o *Optimizer) conditions(op graph.Op, e expr) rewrite {
	g := o.g
	if op == graph.Xor {
		if inverse := o.inverse(e.x); e.constant && inverse != graph.None {
			return rewrite{"negated comparison", inverse}
		}
		return keep
	}
	a, aOK := o.span(e.x, op == graph.Or)
	b, bOK := o.span(e.y, op == graph.Or)
	if !aOK || !bOK || a.value != b.value {
		return keep
	}
	// x | y is ~(~x & ~y), so both come down to the values that two spans share.
	mask := g.Type(a.value).Mask()
	aHoldsB, bHoldsA := (b.first-a.first)&mask <= a.extra, (a.first-b.first)&mask <= b.extra
	if bHoldsA && !aHoldsB {
		a, b = b, a
	}
	switch {
	case !aHoldsB && !bHoldsA:
		return rewrite{"tests that exclude each other", g.Bool(op == graph.Or)}
	case aHoldsB && bHoldsA && a.first != b.first:
		return keep // they share two pieces
	}
	extra := min(b.extra, a.extra-(b.first-a.first)&mask)
	c := graph.Ule
	if op == graph.Or {
		c = graph.Ugt
	}
	return rewrite{"two tests of one value", g.CompareConst(c, g.BinaryConst(graph.Add, a.value, -int64(b.first)), int64(extra))}
}

// inverse is the comparison that is true when n is false, or None if n is none.
func (o *Optimizer) inverse(n graph.Node) graph.Node {
	switch g := o.g; g.Op(n) {
	case graph.Cmp:
		return g.Compare(g.Cond(n).Negated(), g.In(n, 1), g.In(n, 2))
	case graph.FCmp:
		return g.Make(graph.FCmp, graph.I1, int64(eval.NegatedFloat(graph.FloatCond(g.Aux(n)))), graph.None, g.In(n, 1), g.In(n, 2))
	}
	return graph.None
}

// span is the run of values first, first+1, ..., first+extra, which may wrap around.
type span struct {
	value        graph.Node
	first, extra uint64
}

// span returns the values for which a comparison with a constant holds or, if negate is set, fails.
func (o *Optimizer) span(n graph.Node, negate bool) (span, bool) {
	g := o.g
	if g.Op(n) != graph.Cmp || !g.Type(g.In(n, 1)).IsWord() {
		return span{}, false
	}
	value, c := g.In(n, 1), g.Cond(n)
	bound, ok := g.Uint(g.In(n, 2))
	if negate {
		c = c.Negated()
	}
	mask, least := g.Type(value).Mask(), uint64(0)
	if c.IsSigned() {
		least = signOf(g.Type(value))
	}
	var first, end uint64
	switch c.Unsigned() {
	case graph.Eq:
		first, end = bound, bound+1
	case graph.Ne:
		first, end = bound+1, bound
	case graph.Ult:
		first, end = least, bound
	case graph.Ule:
		first, end = least, bound+1
	case graph.Ugt:
		first, end = bound+1, least
	case graph.Uge:
		first, end = bound, least
	}
	size := (end - first) & mask
	if inner, k := o.withConst(value, graph.Add); inner != graph.None {
		value, first = inner, first-uint64(k)
	}
	return span{value, first & mask, size - 1}, ok && size != 0
}

// choice simplifies cond ? a : b.
func (o *Optimizer) choice(cond, a, b graph.Node) rewrite {
	g := o.g
	t := g.Type(a)
	switch {
	case o.negated(cond) != graph.None:
		return rewrite{"select on a negation", g.Select(o.negated(cond), b, a)}
	case g.Op(a) == graph.Select && g.In(a, 1) == cond:
		return rewrite{"select on the same condition", g.Select(cond, g.In(a, 2), b)}
	case g.Op(b) == graph.Select && g.In(b, 1) == cond:
		return rewrite{"select on the same condition", g.Select(cond, a, g.In(b, 3))}
	case t == graph.I1:
		return o.conditionChoice(cond, a, b)
	case !t.IsInt():
		return keep
	case g.Is(a, 1) && g.Is(b, 0):
		return rewrite{"c ? 1 : 0", g.Convert(graph.Zext, t, cond)}
	case g.Is(a, 0) && g.Is(b, 1):
		return rewrite{"c ? 0 : 1", g.Convert(graph.Zext, t, g.Not(cond))}
	}
	if r := o.extreme(cond, a, b); r.node != graph.None {
		return r
	}
	if inner, c := o.withConst(a, graph.Add); inner == b && c == 1 {
		return rewrite{"c ? x + 1 : x", g.Binary(graph.Add, b, g.Convert(graph.Zext, t, cond))}
	}
	if inner, c := o.withConst(b, graph.Add); inner == a && c == 1 {
		return rewrite{"c ? x : x + 1", g.Binary(graph.Add, a, g.Convert(graph.Zext, t, g.Not(cond)))}
	}
	return keep
}

func (o *Optimizer) conditionChoice(cond, a, b graph.Node) rewrite {
	const rule = "select of conditions"
	switch g := o.g; {
	case g.Is(a, -1) || a == cond:
		return rewrite{rule, g.Binary(graph.Or, cond, b)}
	case g.Is(b, 0) || b == cond:
		return rewrite{rule, g.Binary(graph.And, cond, a)}
	case g.Is(a, 0):
		return rewrite{rule, g.Binary(graph.And, g.Not(cond), b)}
	case g.Is(b, -1):
		return rewrite{rule, g.Binary(graph.Or, g.Not(cond), a)}
	}
	return keep
}

// extreme finds a minimum or maximum, which ranges and vectors know more of than a select.
func (o *Optimizer) extreme(cond, a, b graph.Node) rewrite {
	g := o.g
	if g.Op(cond) != graph.Cmp || g.Cond(cond) <= graph.Ne || !g.Type(a).IsWord() {
		return keep
	}
	c, x, y := g.Cond(cond), g.In(cond, 1), g.In(cond, 2)
	if x == b {
		c, a, b = c.Negated(), b, a
	}
	if x != a || y != b && !o.isOtherLimit(c, y, b) {
		return keep
	}
	op := graph.UMax
	switch {
	case c.IsSigned() && eval.Holds(c, -1):
		op = graph.SMin
	case c.IsSigned():
		op = graph.SMax
	case eval.Holds(c, -1):
		op = graph.UMin
	}
	return rewrite{"minimum or maximum", g.Binary(op, a, b)}
}

// isOtherLimit reports whether the test x c limit can also be spelled with other, as x < 256 is x <= 255.
func (o *Optimizer) isOtherLimit(c graph.Cond, limit, other graph.Node) bool {
	g := o.g
	low, isConst := g.Int(limit)
	high, bothConst := g.Int(other)
	if eval.Holds(c, 0) != eval.Holds(c, -1) {
		low, high = high, low
	}
	ordered := low < high
	if !c.IsSigned() {
		ordered = uint64(low) < uint64(high)
	}
	return isConst && bothConst && ordered && high-low == 1
}
