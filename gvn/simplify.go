package gvn

import (
	"math/big"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/eval"
)

// A folded shift of a wide constant has no more bits than this, so that constants stay
// small however wide their type is.
const maxFoldedShift = 1 << 12

// canonicalize orders operands, a constant last, so that equal nodes look alike.
func (o *Optimizer) canonicalize(n graph.Node) {
	g := o.g
	op := g.Op(n)
	if !op.Commutes() && op != graph.Cmp {
		return
	}
	x, y := g.In(n, 1), g.In(n, 2)
	xConst, yConst := g.Op(x) == graph.Const, g.Op(y) == graph.Const
	if xConst == yConst && x <= y || yConst && !xConst {
		return
	}
	g.SwapOperands(n)
}

// simplify looks for a better form of the pure node n.
func (o *Optimizer) simplify(n graph.Node) rewrite {
	g := o.g
	op, t := g.Op(n), g.Type(n)
	switch op {
	case graph.Phi:
		if t.IsInt() {
			o.learn(n)
		}
		return keep
	case graph.Load:
		return o.load(n)
	case graph.Proj:
		return o.wordOfSum(n)
	}
	if !t.IsValue() || len(g.Operands(n)) == 0 {
		return keep
	}
	if c := o.evaluate(eval.Of(g, n), g.Operands(n)); c != graph.None {
		return rewrite{"constant folding", c}
	}
	if t.IsInt() {
		if b := o.learn(n); b.Zero|b.One == maskOf(t) {
			return rewrite{"every bit is known", g.Const(t, int64(b.One))}
		}
	}
	e := expr{n: n, t: t, x: g.In(n, 1)}
	if len(g.Operands(n)) > 1 {
		e.y = g.In(n, 2)
		e.c, e.constant = g.Int(e.y)
	}
	if r := o.identity(op, e); r.node != graph.None || t.IsVector() || g.Type(e.x).IsVector() {
		return r
	}
	return o.scalarRule(op, e)
}

// expr is a node taken apart for the rules: t = x op y, where y may be the constant c.
type expr struct {
	n, x, y  graph.Node
	t        graph.Type
	c        int64
	constant bool
}

func (o *Optimizer) scalarRule(op graph.Op, e expr) rewrite {
	switch op {
	case graph.And, graph.Or, graph.Xor:
		return o.logic(op, e)
	case graph.Shl, graph.LShr, graph.AShr, graph.ShlOrZero:
		return o.shift(op, e)
	case graph.Add:
		return o.add(e)
	case graph.Zext, graph.Sext:
		return o.extend(op, e)
	case graph.Trunc:
		return o.truncate(e)
	case graph.FAdd, graph.FSub, graph.FMul, graph.FDiv, graph.FConvert:
		return o.float(op, e)
	}
	if e.t.IsWide() || o.g.Type(e.x).IsWide() {
		return keep
	}
	switch op {
	case graph.Sub:
		return o.sub(e)
	case graph.Mul:
		return o.mul(e)
	case graph.UDiv, graph.SDiv, graph.URem, graph.SRem:
		return o.divide(op, e)
	case graph.AddPtr:
		return o.address(e)
	case graph.Cmp:
		return o.compare(o.g.Cond(e.n), e)
	case graph.Select:
		return o.choice(e.x, e.y, o.g.In(e.n, 3))
	}
	return keep
}

// identity holds the rules that are true of every type, vectors too, and make no new operation.
func (o *Optimizer) identity(op graph.Op, e expr) rewrite {
	g := o.g
	zero, ones := e.constant && e.c == 0, e.constant && e.c == -1
	switch op {
	case graph.Add, graph.AddPtr, graph.Sub, graph.Or, graph.Xor, graph.Shl, graph.LShr, graph.AShr, graph.ShlOrZero:
		if zero {
			return rewrite{"x op 0 = x", e.x}
		}
	}
	switch {
	case op == graph.And && ones:
		return rewrite{"x & -1 = x", e.x}
	case (op == graph.And || op == graph.Mul) && zero, op == graph.Or && ones:
		return rewrite{"absorbing constant", e.y}
	case e.x == e.y && (op == graph.And || op == graph.Or || op >= graph.UMin && op <= graph.SMax):
		return rewrite{"x op x = x", e.x}
	case e.x == e.y && (op == graph.Sub || op == graph.Xor):
		return rewrite{"x op x = 0", g.Const(e.t, 0)}
	case e.x == e.y && op == graph.Cmp && e.t == graph.I1:
		return rewrite{"x compared with itself", g.Bool(eval.Holds(g.Cond(e.n), 0))}
	case op == graph.Xor && ones && o.negated(e.x) != graph.None:
		return rewrite{"~~x = x", o.negated(e.x)}
	case op == g.Op(e.x) && (op == graph.FNeg || op == graph.ByteSwap):
		return rewrite{"an operation undoes itself", g.In(e.x, 1)}
	case op == graph.Freeze && (g.Op(e.x) == graph.Freeze || g.Op(e.x) == graph.Const):
		return rewrite{"never poison", e.x}
	case op == ir.IsConstant && g.Op(e.x) == graph.Const:
		return rewrite{"value that is constant", g.Bool(true)}
	case op == graph.Bitcast:
		return o.bitcast(e)
	case op == graph.Insert:
		return o.insert(e)
	case op == graph.Extract:
		return o.extract(e)
	case op == graph.Select && (g.Is(e.x, -1) || e.y == g.In(e.n, 3)):
		return rewrite{"select of one value", e.y}
	case op == graph.Select && g.Is(e.x, 0):
		return rewrite{"select of one value", g.In(e.n, 3)}
	case op == graph.FunnelL && g.Is(g.In(e.n, 3), 0):
		return rewrite{"x op 0 = x", e.x}
	case op == graph.FunnelR && g.Is(g.In(e.n, 3), 0):
		return rewrite{"x op 0 = x", e.y}
	}
	return keep
}

// evaluate returns the constant that an operation makes of the given nodes, or None.
func (o *Optimizer) evaluate(operation eval.Operation, operands []graph.Node) graph.Node {
	g := o.g
	var small [3]int64
	if len(operands) > len(small) {
		return graph.None
	}
	for i, in := range operands {
		if g.Op(in) != graph.Const {
			return graph.None
		}
		small[i], _ = g.Int(in)
	}
	if operation.FitsWords() {
		if v, ok := operation.Eval(small[0], small[1], small[2]); ok {
			return g.Const(operation.Result, v)
		}
		return graph.None
	}
	var wide [3]*big.Int
	for i, in := range operands {
		wide[i] = g.Big(in)
	}
	if operation.Op == graph.Bitcast {
		return g.BigConst(operation.Result, wide[0])
	}
	if operation.Op == graph.Shl || operation.Op == graph.ShlOrZero {
		by, fits := g.Uint(operands[1])
		if fits && by < uint64(operation.Result.Bits()) && by+uint64(wide[0].BitLen()) > maxFoldedShift {
			return graph.None
		}
	}
	if v, ok := operation.EvalBig(wide[0], wide[1], wide[2]); ok {
		return g.BigConst(operation.Result, v)
	}
	return graph.None
}

// withConst matches n against `inner op c`. It gives None for inner if that fails.
func (o *Optimizer) withConst(n graph.Node, op graph.Op) (inner graph.Node, c int64) {
	if o.g.Op(n) == op {
		if c, ok := o.g.Int(o.g.In(n, 2)); ok {
			return o.g.In(n, 1), c
		}
	}
	return graph.None, 0
}

// negated returns x if n is ~x, else None.
func (o *Optimizer) negated(n graph.Node) graph.Node {
	if x, c := o.withConst(n, graph.Xor); c == -1 {
		return x
	}
	return graph.None
}

// besides returns y if n is `x op y` or `y op x`, else None.
func (o *Optimizer) besides(n graph.Node, op graph.Op, x graph.Node) graph.Node {
	switch g := o.g; {
	case g.Op(n) != op:
	case g.In(n, 1) == x:
		return g.In(n, 2)
	case g.In(n, 2) == x:
		return g.In(n, 1)
	}
	return graph.None
}

// reassociate gathers the constants of an associative operation and moves them outward,
// where they meet others or become an instruction's offset.
func (o *Optimizer) reassociate(op graph.Op, e expr) rewrite {
	g := o.g
	endsInConst := func(n graph.Node) bool { return g.Op(n) == op && g.Op(g.In(n, 2)) == graph.Const }
	if g.Op(e.y) == graph.Const {
		if endsInConst(e.x) {
			return rewrite{"(x op c) op d", g.Binary(op, g.In(e.x, 1), g.Binary(op, g.In(e.x, 2), e.y))}
		}
		return keep
	}
	for _, pair := range [2][2]graph.Node{{e.x, e.y}, {e.y, e.x}} {
		inner, other := pair[0], pair[1]
		if op == graph.Add && !e.t.IsWide() && endsInConst(inner) && g.Op(other) != graph.Phi && o.sole(inner) {
			return rewrite{"(x + c) + y", g.Binary(op, g.Binary(op, g.In(inner, 1), other), g.In(inner, 2))}
		}
	}
	return keep
}
