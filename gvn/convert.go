package gvn

import (
	"math/big"

	"pablo/graph"
)

func (o *Optimizer) extend(op graph.Op, e expr) rewrite {
	g := o.g
	switch inner := g.Op(e.x); {
	case inner == graph.Zext || inner == op:
		return rewrite{"two extensions", g.Convert(inner, e.t, g.In(e.x, 1))}
	case op == graph.Sext && o.isNonNegative(e.x):
		return rewrite{"extension of a non-negative value", g.MakeFlagged(graph.Zext, graph.NonNegative, e.t, 0, graph.None, e.x)}
	case inner != graph.Trunc || e.t.IsWide():
		return keep
	}
	whole, narrow := g.In(e.x, 1), g.Type(e.x)
	if g.Type(whole).IsWide() {
		return keep
	}
	fits := op == graph.Zext && o.Bits(whole).most(g.Type(whole)) <= narrow.Mask() ||
		(op == graph.Sext || g.Flags(e.n)&graph.NonNegative != 0) && g.Flags(e.x)&graph.NoSignedWrap != 0
	if fits {
		return rewrite{"truncation that loses nothing", g.Resize(op, e.t, whole)}
	}
	return keep
}

func (o *Optimizer) truncate(e expr) rewrite {
	g := o.g
	switch op := g.Op(e.x); op {
	case graph.Zext, graph.Sext, graph.Trunc:
		return rewrite{"two conversions", g.Resize(op, e.t, g.In(e.x, 1))}
	case graph.Add, graph.Sub, graph.Mul, graph.And, graph.Or, graph.Xor:
		if e.t.IsWide() {
			return keep
		}
		a, b, mask := g.In(e.x, 1), g.In(e.x, 2), e.t.Mask()
		low := func(n graph.Node) graph.Node { return g.Convert(graph.Trunc, e.t, n) }
		switch {
		case op == graph.And && o.Bits(b).One&mask == mask, op != graph.And && op != graph.Mul && o.Bits(b).Zero&mask == mask:
			return rewrite{"operand is cut off", low(a)}
		case (op == graph.Or || op == graph.Add) && o.Bits(a).Zero&mask == mask:
			return rewrite{"operand is cut off", low(b)}
		case (o.isExtensionOf(a, e.t) || o.isExtensionOf(b, e.t)) && o.sole(e.x):
			return rewrite{"narrower operation", g.Binary(op, low(a), low(b))}
		}
	}
	return keep
}

func (o *Optimizer) isExtensionOf(n graph.Node, t graph.Type) bool {
	return (o.g.Op(n) == graph.Zext || o.g.Op(n) == graph.Sext) && o.g.Type(o.g.In(n, 1)) == t
}

func (o *Optimizer) bitcast(e expr) rewrite {
	g := o.g
	switch {
	case g.Type(e.x) == e.t:
		return rewrite{"cast to the same type", e.x}
	case g.Op(e.x) == graph.Bitcast && g.Type(g.In(e.x, 1)) == e.t:
		return rewrite{"cast and back", g.In(e.x, 1)}
	}
	return keep
}

func (o *Optimizer) extract(e expr) rewrite {
	const maxInserts = 64
	g := o.g
	if !e.constant || e.c < 0 || e.c >= int64(g.Type(e.x).Lanes()) {
		return keep
	}
	vector := e.x
	for i := 0; i < maxInserts && g.Op(vector) == graph.Insert; i++ {
		lane, ok := g.Int(g.In(vector, 3))
		if !ok {
			return keep
		}
		if lane == e.c {
			return rewrite{"lane just inserted", g.In(vector, 2)}
		}
		vector = g.In(vector, 1)
	}
	switch g.Op(vector) {
	case graph.Bitcast:
		if packed := g.In(vector, 1); g.Type(packed).IsWord() && g.Op(packed) == graph.Or {
			lane := g.Convert(graph.Trunc, graph.Int(e.t.Bits()), g.BinaryConst(graph.LShr, packed, e.c*e.t.Bits()))
			return rewrite{"lane of packed values", g.Convert(graph.Bitcast, e.t, lane)}
		}
	case graph.Splat:
		return rewrite{"lane of a splat", g.In(vector, 1)}
	case graph.Const:
		return rewrite{"constant folding", g.BigConst(e.t, new(big.Int).Rsh(g.Big(vector), uint(e.c*e.t.Bits())))}
	}
	return keep
}

// insert finds a pair that was taken apart and put together again.
func (o *Optimizer) insert(e expr) rewrite {
	g := o.g
	if e.t.Lanes() != 2 || g.Op(e.x) != graph.Insert {
		return keep
	}
	whole := graph.None
	for lane, n := range [...]graph.Node{e.x, e.n} {
		value := g.In(n, 2)
		if !g.Is(g.In(n, 3), int64(lane)) || g.Op(value) != graph.Extract || !g.Is(g.In(value, 2), int64(lane)) ||
			g.Type(g.In(value, 1)) != e.t || lane > 0 && g.In(value, 1) != whole {
			return keep
		}
		whole = g.In(value, 1)
	}
	return rewrite{"lanes put back", whole}
}
