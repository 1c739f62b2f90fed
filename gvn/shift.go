package gvn

import "pablo/graph"

func (o *Optimizer) shift(op graph.Op, e expr) rewrite {
	g := o.g
	width := e.t.Bits()
	if g.Is(e.x, 0) || op == graph.AShr && g.Is(e.x, -1) {
		return rewrite{"shift that changes nothing", e.x}
	}
	if g.Op(e.y) == graph.Const {
		if by, fits := g.Uint(e.y); !fits || by >= uint64(width) {
			return rewrite{"shift past the width", g.Const(e.t, 0)}
		}
	}
	if op == graph.ShlOrZero {
		if e.constant || !e.t.IsWide() && o.Bits(e.y).most(e.t) < uint64(width) {
			return rewrite{"amount below the width", g.Binary(graph.Shl, e.x, e.y)}
		}
		return keep
	}
	if op == graph.AShr && o.isNonNegative(e.x) {
		return rewrite{"shift of a non-negative value", g.MakeFlagged(graph.LShr, g.Flags(e.n), e.t, 0, graph.None, e.x, e.y)}
	}
	if !e.constant {
		return keep
	}
	if inner, k := o.shiftedBy(e.x, op); inner != graph.None {
		switch total := k + e.c; {
		case total < width:
			return rewrite{"two shifts", g.BinaryConst(op, inner, total)}
		case op == graph.AShr:
			return rewrite{"two shifts", g.BinaryConst(op, inner, width-1)}
		}
		return rewrite{"two shifts", g.Const(e.t, 0)}
	}
	switch {
	case e.t.IsWide():
		return o.highWord(op, e)
	case op == graph.Shl:
		return o.shiftLeft(e)
	}
	return o.shiftRight(op, e)
}

// shiftedBy matches a shift by a constant that is in range.
func (o *Optimizer) shiftedBy(n graph.Node, op graph.Op) (inner graph.Node, k int64) {
	if inner, k = o.withConst(n, op); k <= 0 || k >= o.g.Type(n).Bits() {
		return graph.None, 0
	}
	return inner, k
}

// highWord drops a right shift that leaves nothing of a zero-extended value.
func (o *Optimizer) highWord(op graph.Op, e expr) rewrite {
	if g := o.g; op == graph.LShr && g.Op(e.x) == graph.Zext && e.c >= g.Type(g.In(e.x, 1)).Bits() {
		return rewrite{"shift past the value", g.Const(e.t, 0)}
	}
	return keep
}

func (o *Optimizer) shiftLeft(e expr) rewrite {
	g := o.g
	for _, right := range [...]graph.Op{graph.LShr, graph.AShr} {
		switch inner, k := o.shiftedBy(e.x, right); {
		case k != e.c:
		case g.Flags(e.x)&graph.Exact != 0:
			return rewrite{"exact (x >> k) << k", inner}
		default:
			return rewrite{"(x >> k) << k", g.BinaryConst(graph.And, inner, -1<<k)}
		}
	}
	if inner, c := o.withConst(e.x, graph.Mul); inner != graph.None && o.sole(e.x) {
		return rewrite{"(x * c) << k", g.BinaryConst(graph.Mul, inner, c<<e.c)}
	}
	return keep
}

func (o *Optimizer) shiftRight(op graph.Op, e expr) rewrite {
	g := o.g
	inner, k := o.shiftedBy(e.x, graph.Shl)
	switch low := graph.Int(e.t.Bits() - e.c); {
	case k != e.c:
	case op == graph.LShr:
		return rewrite{"(x << k) >> k", g.BinaryConst(graph.And, inner, int64(e.t.Mask()>>k))}
	case g.Flags(e.x)&graph.NoSignedWrap != 0:
		return rewrite{"(x << k) >> k without overflow", inner}
	case isRegisterType(low):
		return rewrite{"sign extension by shifts", g.Convert(graph.Sext, e.t, g.Convert(graph.Trunc, low, inner))}
	}
	if op == graph.LShr && g.Op(e.x) == graph.Or {
		// Two values packed in one register, and the upper one taken out again.
		for i := 1; i <= 2; i++ {
			if o.Bits(g.In(e.x, i)).most(e.t)>>e.c == 0 {
				return rewrite{"shifted-out operand", g.Binary(op, g.In(e.x, 3-i), e.y)}
			}
		}
	}
	return keep
}
