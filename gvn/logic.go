package gvn

import "pablo/graph"

// logic simplifies And, Or and Xor at any width.
func (o *Optimizer) logic(op graph.Op, e expr) rewrite {
	if r := o.logicPair(op, e.x, e.y); r.node != graph.None {
		return r
	}
	if r := o.logicPair(op, e.y, e.x); r.node != graph.None {
		return r
	}
	if r := o.reassociate(op, e); r.node != graph.None || e.t.IsWide() {
		return r
	}
	switch {
	case e.t == graph.I1:
		return o.conditions(op, e)
	case e.constant && op == graph.And:
		return o.mask(e)
	case op == graph.And:
		return keep
	}
	if r := o.rotation(e, op == graph.Or); r.node != graph.None {
		return r
	}
	return o.commonOperation(op, e)
}

// logicPair holds the rules for `a op b` that are tried both ways round.
func (o *Optimizer) logicPair(op graph.Op, a, b graph.Node) rewrite {
	g := o.g
	t := g.Type(a)
	if op == graph.Xor {
		if rest := o.besides(a, op, b); rest != graph.None {
			return rewrite{"(x ^ y) ^ y = x", rest}
		}
		if o.negated(a) == b {
			return rewrite{"x ^ ~x = -1", g.Const(t, -1)}
		}
		return keep
	}
	// Or is And with every bit flipped.
	dual, absorbing, aBits, bBits := graph.Or, int64(0), o.Bits(a), o.Bits(b)
	if op == graph.Or {
		dual, absorbing, aBits, bBits = graph.And, -1, aBits.not(), bBits.not()
	}
	switch notB := o.negated(b); {
	case aBits.Zero|bBits.One == maskOf(t):
		return rewrite{"operand changes no bit", a}
	case notB == a:
		return rewrite{"x with ~x", g.Const(t, absorbing)}
	case o.besides(a, op, b) != graph.None:
		return rewrite{"repeated operand", a}
	case o.besides(a, dual, b) != graph.None:
		return rewrite{"absorption", b}
	case notB == graph.None:
	case o.besides(a, op, notB) != graph.None:
		return rewrite{"x with ~x", g.Const(t, absorbing)}
	case o.besides(a, dual, notB) != graph.None:
		return rewrite{"(x | y) & ~y", g.Binary(op, o.besides(a, dual, notB), b)}
	}
	return keep
}

// mask simplifies x & c.
func (o *Optimizer) mask(e expr) rewrite {
	g := o.g
	mask := uint64(e.c) & e.t.Mask()
	switch inner := g.Op(e.x); inner {
	case graph.Or, graph.Xor:
		for i := 1; i <= 2; i++ {
			if mask&^o.Bits(g.In(e.x, i)).Zero == 0 {
				return rewrite{"masked-off operand", g.Binary(graph.And, g.In(e.x, 3-i), e.y)}
			}
		}
	case graph.Sext:
		if from := g.In(e.x, 1); mask&^g.Type(from).Mask() == 0 {
			return rewrite{"masked-off sign", g.Binary(graph.And, g.Convert(graph.Zext, e.t, from), e.y)}
		}
	case graph.AShr:
		if from, k := o.withConst(e.x, inner); from != graph.None && k > 0 && mask&^(e.t.Mask()>>k) == 0 && o.sole(e.x) {
			return rewrite{"masked-off sign", g.Binary(graph.And, g.BinaryConst(graph.LShr, from, k), e.y)}
		}
	}
	return keep
}

// commonOperation turns (x & m) | (y & m) into (x | y) & m.
func (o *Optimizer) commonOperation(op graph.Op, e expr) rewrite {
	g := o.g
	if g.Op(e.x) != graph.And || g.Op(e.y) != graph.And {
		return keep
	}
	for i := 1; i <= 2; i++ {
		shared := g.In(e.x, i)
		if rest := o.besides(e.y, graph.And, shared); rest != graph.None && o.sole(e.x) && o.sole(e.y) {
			return rewrite{"common mask", g.Binary(graph.And, g.Binary(op, g.In(e.x, 3-i), rest), shared)}
		}
	}
	return keep
}

// rotation finds x rotated in a combination of two shifts. Only with Or may their bits overlap,
// as they do when the amount is 0.
func (o *Optimizer) rotation(e expr, mayOverlap bool) rewrite {
	g := o.g
	left, right := e.x, e.y
	if g.Op(left) == graph.LShr {
		left, right = right, left
	}
	if g.Op(left) != graph.Shl || g.Op(right) != graph.LShr || g.In(left, 1) != g.In(right, 1) || !isRegisterType(e.t) {
		return keep
	}
	x, up, down, width := g.In(left, 1), g.In(left, 2), g.In(right, 2), e.t.Bits()
	k, upKnown := g.Int(up)
	switch {
	case upKnown && k > 0 && k < width && g.Is(down, width-k), mayOverlap && o.isComplement(down, up, width):
		return rewrite{"rotation", g.Make(graph.FunnelL, e.t, 0, graph.None, x, x, up)}
	case mayOverlap && o.isComplement(up, down, width):
		return rewrite{"rotation", g.Make(graph.FunnelR, e.t, 0, graph.None, x, x, down)}
	}
	return keep
}

// isComplement reports whether a and b add up to a multiple of width, a power of two.
func (o *Optimizer) isComplement(a, b graph.Node, width int64) bool {
	g := o.g
	lowBits := func(n graph.Node) graph.Node {
		if g.Op(n) == graph.Zext && g.Type(g.In(n, 1)).Bits() >= 8 {
			n = g.In(n, 1)
		}
		if inner, c := o.withConst(n, graph.And); c == width-1 {
			return inner
		}
		return n
	}
	if a = lowBits(a); g.Op(a) != graph.Sub || lowBits(g.In(a, 2)) != lowBits(b) {
		return false
	}
	total, ok := g.Int(g.In(a, 1))
	return ok && total%width == 0
}

func isRegisterType(t graph.Type) bool {
	return t == graph.I8 || t == graph.I16 || t == graph.I32 || t == graph.I64
}
