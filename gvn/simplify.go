package gvn

import (
	"math/big"
	"math/bits"

	"pablo/graph"
	"pablo/internal/ir/eval"
)

// A folded shift of a wide constant has no more bits than this, so that constants stay
// small however wide their type is.
const maxFoldedShift = 1 << 12

// No rule or evaluation takes more operands than this.
const maxOperands = 3

// canonicalize orders operands, a constant last, so that equal nodes look alike.
func (o *Optimizer) canonicalize(n graph.Node) {
	g := o.g
	op := g.Op(n)
	if !op.Commutes() && op != graph.Cmp {
		return
	}
	x, y := g.Left(n), g.Right(n)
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
	operands := g.Operands(n)
	if !t.IsValue() || len(operands) == 0 || len(operands) > maxOperands {
		return keep
	}
	if g.Op(operands[0]) == graph.Const {
		if c := o.evaluate(eval.Of(g, n), operands); c != graph.None {
			return rewrite{"constant folding", c}
		}
	}
	if t.IsInt() {
		if b := o.learn(n); b.zero|b.one == maskOf(t) {
			return rewrite{"every bit is known", g.Const(t, int64(b.one))}
		}
	}
	switch r := o.applyRules(n, operands); {
	case r != keep:
		return r
	case op == graph.Cmp && (g.Op(operands[0]) == graph.URem || g.Op(operands[0]) == graph.SRem):
		return o.remainderTest(n)
	case op == graph.Cmp:
		return o.nullTest(n)
	case t.IsVector():
		return o.vector(n)
	case op >= graph.UDiv && op <= graph.SRem && t.IsWord():
		return o.unpinDivision(n)
	}
	return keep
}

// evaluate returns the constant that an operation makes of the given nodes, or None.
func (o *Optimizer) evaluate(operation eval.Operation, operands []graph.Node) graph.Node {
	g := o.g
	var small [maxOperands]int64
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
	var wide [maxOperands]*big.Int
	for i, in := range operands {
		wide[i] = g.Big(in)
	}
	switch operation.Op {
	case graph.Bitcast:
		return g.BigConst(operation.Result, wide[0])
	case graph.Extract:
		if lane, fits := g.Uint(operands[1]); fits && lane < uint64(operation.Operand.Lanes()) {
			return g.BigConst(operation.Result, new(big.Int).Rsh(wide[0], uint(lane)*uint(operation.Result.Bits())))
		}
	case graph.Shl, graph.ShlOrZero:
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
