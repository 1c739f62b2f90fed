package gvn

import (
	"math"
	"math/bits"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/eval"
)

// negative returns x if n is 0 - x, else None.
func (o *Optimizer) negative(n graph.Node) graph.Node {
	if o.g.Op(n) == graph.Sub && o.g.Is(o.g.In(n, 1), 0) {
		return o.g.In(n, 2)
	}
	return graph.None
}

func (o *Optimizer) add(e expr) rewrite {
	g := o.g
	switch {
	case e.t == graph.I1:
		return rewrite{"one-bit sum", g.Binary(graph.Xor, e.x, e.y)}
	case e.x == e.y:
		return rewrite{"x + x = x << 1", g.BinaryConst(graph.Shl, e.x, 1)}
	case o.negated(e.x) == e.y || o.negated(e.y) == e.x:
		return rewrite{"x + ~x = -1", g.Const(e.t, -1)}
	case e.t.IsWide():
		if o.Bits(e.x).Zero|o.Bits(e.y).Zero == maskOf(e.t) {
			return rewrite{"sum with no carry", g.Binary(graph.Or, e.x, e.y)}
		}
		return o.reassociate(graph.Add, e)
	case e.constant:
		return o.addConst(e)
	}
	for _, pair := range [2][2]graph.Node{{e.x, e.y}, {e.y, e.x}} {
		switch a, b := pair[0], pair[1]; {
		case o.negative(b) != graph.None:
			return rewrite{"x + -y = x - y", g.Binary(graph.Sub, a, o.negative(b))}
		case g.Op(a) == graph.Sub && g.In(a, 2) == b:
			return rewrite{"(x - y) + y = x", g.In(a, 1)}
		}
	}
	if r := o.rotation(e, false); r.node != graph.None {
		return r
	}
	return o.reassociate(graph.Add, e)
}

func (o *Optimizer) addConst(e expr) rewrite {
	g := o.g
	if inner, c := o.withConst(e.x, graph.Add); inner != graph.None {
		// If neither step wraps and the constants' sum does not, the single step does not.
		flags := g.Flags(e.n) & g.Flags(e.x) & graph.NoSignedWrap
		if sum := e.t.Wrap(c + e.c); (c^sum)&(e.c^sum) < 0 {
			flags = 0
		}
		return rewrite{"(x + c) + d", g.MakeFlagged(graph.Add, flags, e.t, 0, graph.None, inner, g.Const(e.t, c+e.c))}
	}
	if g.Op(e.x) == graph.Sub && g.Op(g.In(e.x, 1)) == graph.Const {
		return rewrite{"(c - x) + d", g.Binary(graph.Sub, g.Binary(graph.Add, g.In(e.x, 1), e.y), g.In(e.x, 2))}
	}
	if inner := o.negated(e.x); inner != graph.None {
		return rewrite{"~x + c", g.Binary(graph.Sub, g.Const(e.t, e.c-1), inner)}
	}
	return keep
}

func (o *Optimizer) sub(e expr) rewrite {
	g := o.g
	if e.t == graph.I1 {
		return rewrite{"one-bit sum", g.Binary(graph.Xor, e.x, e.y)}
	}
	if e.constant {
		flags := g.Flags(e.n) & graph.NoSignedWrap
		if e.t.Wrap(-e.c) == e.c {
			flags = 0
		}
		return rewrite{"x - c = x + -c", g.MakeFlagged(graph.Add, flags, e.t, 0, graph.None, e.x, g.Const(e.t, -e.c))}
	}
	for _, sum := range [...]graph.Op{graph.Add, graph.AddPtr} {
		if rest := o.besides(e.x, sum, e.y); rest != graph.None {
			return rewrite{"(x + y) - y = x", rest}
		}
		if rest := o.besides(e.y, sum, e.x); rest != graph.None {
			return rewrite{"x - (x + y) = -y", ir.Neg(g, rest)}
		}
		if g.Op(e.x) == sum && g.Op(e.y) == sum && g.In(e.x, 1) == g.In(e.y, 1) {
			return rewrite{"(x + y) - (x + z)", g.Binary(graph.Sub, g.In(e.x, 2), g.In(e.y, 2))}
		}
	}
	switch inner, c := o.withConst(e.y, graph.Add); {
	case g.Is(e.x, -1):
		return rewrite{"-1 - x = ~x", g.Not(e.y)}
	case o.negative(e.y) != graph.None:
		return rewrite{"x - -y = x + y", g.Binary(graph.Add, e.x, o.negative(e.y))}
	case g.Op(e.y) == graph.Sub && g.In(e.y, 1) == e.x:
		return rewrite{"x - (x - y) = y", g.In(e.y, 2)}
	case inner != graph.None && g.Op(e.x) == graph.Const:
		return rewrite{"c - (x + d)", g.Binary(graph.Sub, g.BinaryConst(graph.Add, e.x, -c), inner)}
	case g.Is(e.x, 0) && g.Op(e.y) == graph.Sub && o.sole(e.y):
		return rewrite{"-(x - y) = y - x", g.Binary(graph.Sub, g.In(e.y, 2), g.In(e.y, 1))}
	}
	return keep
}

// log2 returns k if c is 2^k as a value of type t.
func log2(t graph.Type, c int64) (int64, bool) {
	v := uint64(c) & t.Mask()
	return int64(bits.TrailingZeros64(v)), bits.OnesCount64(v) == 1
}

func (o *Optimizer) mul(e expr) rewrite {
	g := o.g
	if e.t == graph.I1 {
		return rewrite{"one-bit product", g.Binary(graph.And, e.x, e.y)}
	}
	if !e.constant {
		return keep
	}
	if k, ok := log2(e.t, e.c); ok {
		flags := g.Flags(e.n)
		if e.c < 0 {
			flags = 0
		}
		return rewrite{"x * 2^k = x << k", g.MakeFlagged(graph.Shl, flags, e.t, 0, graph.None, e.x, g.Const(e.t, k))}
	}
	if e.c == -1 {
		return rewrite{"x * -1 = -x", ir.Neg(g, e.x)}
	}
	if inner, k := o.withConst(e.x, graph.Shl); inner != graph.None && k > 0 {
		return rewrite{"(x << k) * c", g.BinaryConst(graph.Mul, inner, e.c<<k)}
	}
	return o.reassociate(graph.Mul, e)
}

func (o *Optimizer) divide(op graph.Op, e expr) rewrite {
	g := o.g
	quotient, signed := op == graph.UDiv || op == graph.SDiv, op == graph.SDiv || op == graph.SRem
	if signed && o.isNonNegative(e.x) && o.isNonNegative(e.y) {
		unsigned := graph.URem
		if quotient {
			unsigned = graph.UDiv
		}
		return rewrite{"division of non-negative values", g.MakeFlagged(unsigned, g.Flags(e.n), e.t, 0, g.ControlOf(e.n), e.x, e.y)}
	}
	if !e.constant || e.c == 0 {
		return keep
	}
	k, isPower := log2(e.t, e.c)
	switch {
	case signed && e.c == -1 && quotient:
		return rewrite{"x / -1 = -x", ir.Neg(g, e.x)}
	case (e.c == 1 || signed && e.c == -1) && !quotient:
		return rewrite{"x % 1 = 0", g.Const(e.t, 0)}
	case isPower && op == graph.UDiv:
		return rewrite{"x / 2^k = x >> k", g.MakeFlagged(graph.LShr, g.Flags(e.n), e.t, 0, graph.None, e.x, g.Const(e.t, k))}
	case isPower && op == graph.URem:
		return rewrite{"x % 2^k", g.BinaryConst(graph.And, e.x, e.c-1)}
	case isPower && op == graph.SDiv && e.c > 0 && (k == 0 || g.Flags(e.n)&graph.Exact != 0):
		return rewrite{"exact x / 2^k", g.MakeFlagged(graph.AShr, graph.Exact, e.t, 0, graph.None, e.x, g.Const(e.t, k))}
	case g.ControlOf(e.n) != graph.EntryControl:
		return rewrite{"division that cannot trap", g.MakeFlagged(op, g.Flags(e.n), e.t, 0, graph.EntryControl, e.x, e.y)}
	}
	return keep
}

// address keeps the constant part of an address outermost, where an instruction absorbs it
// and where addresses that differ by a constant are seen to.
func (o *Optimizer) address(e expr) rewrite {
	g := o.g
	if base, c := o.withConst(e.x, graph.AddPtr); base != graph.None {
		if e.constant {
			flags := g.Flags(e.n) & g.Flags(e.x)
			return rewrite{"(p + c) + d", g.MakeFlagged(graph.AddPtr, flags, e.t, 0, graph.None, base, g.Const(e.t, c+e.c))}
		}
		return rewrite{"(p + c) + i", g.Offset(g.Binary(graph.AddPtr, base, e.y), c)}
	}
	if index, c := o.peelConst(e.y, 3); c != 0 {
		return rewrite{"p + (i + c)", g.Offset(g.Binary(graph.AddPtr, e.x, index), c)}
	}
	return keep
}

// peelConst writes an I64 index as rest + c, looking at most depth operations deep.
func (o *Optimizer) peelConst(n graph.Node, depth int) (rest graph.Node, c int64) {
	g := o.g
	if depth == 0 {
		return n, 0
	}
	small := func(c int64) bool { return c > math.MinInt16 && c < math.MaxInt16 }
	switch op := g.Op(n); op {
	case graph.Add:
		if inner, c := o.withConst(n, op); inner != graph.None && small(c) {
			return inner, c
		}
	case graph.Sext, graph.Zext:
		sum := g.In(n, 1)
		inner, c := o.withConst(sum, graph.Add)
		exact := op == graph.Sext && g.Flags(sum)&graph.NoSignedWrap != 0 ||
			op == graph.Zext && g.Flags(sum)&graph.NoUnsignedWrap != 0 && c > 0
		if inner != graph.None && exact && small(c) {
			return g.Convert(op, graph.I64, inner), c
		}
	case graph.Shl, graph.Mul:
		inner, scale := o.withConst(n, op)
		if inner == graph.None || scale < 0 || !small(scale) || op == graph.Shl && scale > 15 {
			break
		}
		if rest, c := o.peelConst(inner, depth-1); c != 0 && op == graph.Shl {
			return g.BinaryConst(op, rest, scale), c << scale
		} else if c != 0 {
			return g.BinaryConst(op, rest, scale), c * scale
		}
	}
	return n, 0
}

// wordOfSum folds a result of AddWords or SubWords whose operands up to it are constants.
func (o *Optimizer) wordOfSum(n graph.Node) rewrite {
	g := o.g
	sum := g.ControlOf(n)
	step := bits.Add64
	if g.Op(sum) == graph.SubWords {
		step = bits.Sub64
	} else if g.Op(sum) != graph.AddWords {
		return keep
	}
	operands := g.Operands(sum)
	carry, ok := g.Uint(operands[0])
	for i := 1; ok && i < len(operands); i += 2 {
		a, aKnown := g.Uint(operands[i])
		b, bKnown := g.Uint(operands[i+1])
		var word uint64
		word, carry = step(a, b, carry&1)
		if ok = aKnown && bKnown; ok && int64(i/2) == g.Aux(n) {
			return rewrite{"constant folding", g.Const(graph.I64, int64(word))}
		}
	}
	if ok {
		return rewrite{"constant folding", g.Const(graph.I64, int64(carry))}
	}
	return keep
}

// float holds only rules that keep every result, signed zeros too.
func (o *Optimizer) float(op graph.Op, e expr) rewrite {
	g := o.g
	if op == graph.FConvert {
		if g.Op(e.x) == op && g.Type(g.In(e.x, 1)) == e.t && g.Type(e.x).Bits() > e.t.Bits() {
			return rewrite{"float widened and narrowed", g.In(e.x, 1)}
		}
		return keep
	}
	if op == graph.FSub && g.Op(e.y) == graph.FNeg {
		return rewrite{"x - -y = x + y", g.Binary(graph.FAdd, e.x, g.In(e.y, 1))}
	}
	if !e.constant || e.t == graph.F80 || g.Aux(e.n) == eval.Canonicalizing {
		return keep
	}
	v := eval.FloatValue(e.t, e.c)
	fraction, exponent := math.Frexp(math.Abs(v))
	switch {
	case v == 1 && (op == graph.FMul || op == graph.FDiv), v == 0 && math.Signbit(v) && op == graph.FAdd, e.c == 0 && op == graph.FSub:
		return rewrite{"float identity", e.x}
	case v == 2 && op == graph.FMul:
		return rewrite{"x * 2 = x + x", g.Binary(graph.FAdd, e.x, e.x)}
	case op == graph.FDiv && fraction == 0.5 && exponent > -100 && exponent < 100:
		return rewrite{"x / 2^k = x * 2^-k", g.BinaryConst(graph.FMul, e.x, eval.FloatPattern(e.t, 1/v))}
	}
	return keep
}
