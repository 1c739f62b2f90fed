package gvn

import (
	"pablo/graph"
	"pablo/internal/ir"
)

// compare simplifies a Cmp of values of at most 64 bits.
func (o *Optimizer) compare(c graph.Cond, e expr) rewrite {
	g := o.g
	if holds, known := o.compareBits(c, e.x, e.y); known {
		return rewrite{"comparison decided by known bits", g.Bool(holds)}
	}
	if e.constant {
		if c <= graph.Ne {
			return o.equalsConst(c, e)
		}
		return o.orderedConst(c, e)
	}
	op := g.Op(e.x)
	if (op == graph.Zext || op == graph.Sext) && g.Op(e.y) == op && g.Type(g.In(e.x, 1)) == g.Type(g.In(e.y, 1)) {
		if op == graph.Zext {
			c = c.Unsigned()
		}
		return rewrite{"comparison of extended values", g.Compare(c, g.In(e.x, 1), g.In(e.y, 1))}
	}
	if c > graph.Ne {
		return keep
	}
	xBase, xOffset := ir.SplitOffset(g, e.x)
	yBase, yOffset := ir.SplitOffset(g, e.y)
	if xBase == yBase {
		return rewrite{"addresses a constant apart", g.Bool((xOffset == yOffset) == (c == graph.Eq))}
	}
	return keep
}

// compareBits decides a comparison from the ranges that the known bits allow.
func (o *Optimizer) compareBits(c graph.Cond, x, y graph.Node) (holds, known bool) {
	t, a, b := o.g.Type(x), o.Bits(x), o.Bits(y)
	if c <= graph.Ne {
		return c == graph.Ne, a.Zero&b.One|a.One&b.Zero != 0
	}
	if c.IsSigned() {
		// Flipping the sign bit turns signed order into unsigned.
		flip := func(v Bits) Bits {
			swap := (v.Zero ^ v.One) & signOf(t)
			return Bits{v.Zero ^ swap, v.One ^ swap}
		}
		a, b, c = flip(a), flip(b), c.Unsigned()
	}
	if c == graph.Ule || c == graph.Ugt {
		a, b, c = b, a, c.Swapped()
	}
	less, notLess := a.most(t) < b.One, a.One >= b.most(t)
	return less == (c == graph.Ult), less || notLess
}

func (o *Optimizer) equalsConst(c graph.Cond, e expr) rewrite {
	g := o.g
	t := g.Type(e.x)
	if t == graph.I1 {
		if (e.c != 0) == (c == graph.Eq) {
			return rewrite{"test of a condition", e.x}
		}
		return rewrite{"test of a condition", g.Not(e.x)}
	}
	switch op := g.Op(e.x); op {
	case graph.Zext, graph.Sext:
		return o.extendedConst(c, e)
	case graph.Add:
		if inner, k := o.withConst(e.x, op); inner != graph.None && o.sole(e.x) {
			return rewrite{"x + k == c", g.CompareConst(c, inner, e.c-k)}
		}
	case graph.Sub, graph.Xor:
		if e.c == 0 && o.sole(e.x) {
			return rewrite{"x - y == 0", g.Compare(c, g.In(e.x, 1), g.In(e.x, 2))}
		}
	case graph.And:
		if _, isBit := log2(t, e.c); isBit && g.In(e.x, 2) == e.y {
			return rewrite{"test of one bit", g.CompareConst(c.Negated(), e.x, 0)}
		}
		if r := o.maskedTest(c, e); r.node != graph.None {
			return r
		}
	case graph.SRem:
		inner, k := o.withConst(e.x, op)
		if _, isPower := log2(t, k); isPower && k > 0 && e.c == 0 {
			return rewrite{"x % 2^k == 0", g.CompareConst(c, g.BinaryConst(graph.And, inner, k-1), 0)}
		}
	case graph.Select:
		return o.compareChoice(c, e)
	case graph.Local, graph.Global, graph.AddPtr:
		if e.c == 0 && o.isNonNull(e.x) {
			return rewrite{"address of an object", g.Bool(c == graph.Ne)}
		}
	}
	return keep
}

// maskedTest moves a constant shift off the value and onto the mask.
func (o *Optimizer) maskedTest(c graph.Cond, e expr) rewrite {
	g := o.g
	shifted, mask := o.withConst(e.x, graph.And)
	inner, k := o.shiftedBy(shifted, graph.LShr)
	if e.c != 0 || inner == graph.None || mask < 0 || mask >= 1<<31>>k || !o.sole(e.x) || !o.sole(shifted) {
		return keep
	}
	return rewrite{"test of shifted bits", g.CompareConst(c, g.BinaryConst(graph.And, inner, mask<<k), 0)}
}

func (o *Optimizer) isNonNull(address graph.Node) bool {
	g := o.g
	if g.Op(address) == graph.AddPtr && g.Flags(address)&graph.InBounds != 0 {
		address = g.In(address, 1)
	}
	return g.Op(address) == graph.Local || g.Op(address) == graph.Global && g.Lookup(address).Defined
}

func (o *Optimizer) orderedConst(c graph.Cond, e expr) rewrite {
	g := o.g
	// The known bits have ruled out the ends of the range, where these steps would wrap.
	switch {
	case c == graph.Ule:
		return rewrite{"strict comparison", g.CompareConst(graph.Ult, e.x, e.c+1)}
	case c == graph.Sle:
		return rewrite{"strict comparison", g.CompareConst(graph.Slt, e.x, e.c+1)}
	case c == graph.Uge:
		return rewrite{"strict comparison", g.CompareConst(graph.Ugt, e.x, e.c-1)}
	case c == graph.Sge:
		return rewrite{"strict comparison", g.CompareConst(graph.Sgt, e.x, e.c-1)}
	case c == graph.Ult && e.c == 1:
		return rewrite{"x < 1", g.CompareConst(graph.Eq, e.x, 0)}
	case c == graph.Ugt && e.c == 0:
		return rewrite{"x > 0", g.CompareConst(graph.Ne, e.x, 0)}
	}
	switch g.Op(e.x) {
	case graph.Zext, graph.Sext:
		return o.extendedConst(c, e)
	case graph.Select:
		return o.compareChoice(c, e)
	}
	return keep
}

// extendedConst compares an extended value with a constant in the narrower type.
func (o *Optimizer) extendedConst(c graph.Cond, e expr) rewrite {
	g := o.g
	inner := g.In(e.x, 1)
	narrow := g.Type(inner)
	switch zext := g.Op(e.x) == graph.Zext; {
	case narrow != graph.I1 && !isRegisterType(narrow):
	case zext && uint64(e.c)&g.Type(e.x).Mask() <= narrow.Mask():
		return rewrite{"comparison of an extended value", g.CompareConst(c.Unsigned(), inner, e.c)}
	case !zext && narrow.Wrap(e.c) == e.c:
		return rewrite{"comparison of an extended value", g.CompareConst(c, inner, e.c)}
	}
	return keep
}

func (o *Optimizer) compareChoice(c graph.Cond, e expr) rewrite {
	g := o.g
	cond, a, b := g.In(e.x, 1), g.In(e.x, 2), g.In(e.x, 3)
	aKnown, bKnown := g.Op(a) == graph.Const, g.Op(b) == graph.Const
	if aKnown && bKnown || (aKnown || bKnown) && o.sole(e.x) {
		return rewrite{"comparison of a select", g.Select(cond, g.Compare(c, a, e.y), g.Compare(c, b, e.y))}
	}
	return keep
}
