package gvn

import (
	"math/big"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/eval"
)

// An evaluator adds poison, which is nil, to package eval. A trap is nil too.
type evaluator struct {
	g      *graph.Graph
	args   []*big.Int
	values map[graph.Node]*big.Int
}

func newEvaluator(g *graph.Graph, args []*big.Int) evaluator {
	return evaluator{g, args, map[graph.Node]*big.Int{}}
}

func (e evaluator) value(n graph.Node) *big.Int {
	v, known := e.values[n]
	if !known {
		if v = e.compute(n); v != nil {
			v = graph.WrapBig(v, e.g.Type(n).Bits())
		}
		e.values[n] = v
	}
	return v
}

func (e evaluator) compute(n graph.Node) *big.Int {
	g := e.g
	op, t := g.Op(n), g.Type(n)
	switch op {
	case graph.Const:
		return g.Big(n)
	case graph.Proj:
		return e.args[g.Aux(n)-graph.ProjValue]
	case ir.IsConstant:
		return big.NewInt(truth(g.Op(g.Left(n)) == graph.Const))
	}
	v := []*big.Int{new(big.Int), new(big.Int), new(big.Int)}
	for at, in := range g.Operands(n) {
		v[at] = e.value(in)
		decides := v[at] != nil && (op == graph.And && v[at].Sign() == 0 || op == graph.Or && v[at].Sign() != 0)
		if t == graph.I1 && decides {
			return v[at]
		}
	}
	switch {
	case op == graph.Select && v[0] != nil:
		return v[1+wayOf(v[0].Sign() != 0)]
	case slices.Contains(v, nil):
		return nil
	case op == graph.Bitcast || op == graph.Freeze || op == graph.Phi:
		return v[0]
	case op == graph.Splat || op == graph.Insert || op == graph.Extract:
		return moveLanes(eval.Of(g, n), v)
	}
	return withPromises(eval.Of(g, n), g.Flags(n), v[0], v[1], v[2])
}

func moveLanes(o eval.Operation, v []*big.Int) *big.Int {
	size, whole := o.Result.Elem().Bits(), new(big.Int)
	lane := func(at *big.Int) *big.Int { return new(big.Int).Rsh(v[0], uint(at.Int64()*size)) }
	inRange := func(at *big.Int) bool { return at.IsUint64() && at.Uint64() < uint64(o.Operand.Lanes()) }
	switch {
	case o.Op == graph.Extract && inRange(v[1]):
		return lane(v[1])
	case o.Op == graph.Extract, o.Op == graph.Insert && !inRange(v[2]):
		return nil
	}
	for at := int64(o.Result.Lanes()) - 1; at >= 0; at-- {
		value := v[0]
		if o.Op == graph.Insert {
			if value = v[1]; at != v[2].Int64() {
				value = lane(big.NewInt(at))
			}
		}
		whole.Or(whole.Lsh(whole, uint(size)), ir.UnsignedBig(value, size))
	}
	return whole
}

func withPromises(o eval.Operation, flags graph.Flags, x, y, z *big.Int) *big.Int {
	unsigned := func(v *big.Int) *big.Int { return ir.UnsignedBig(v, o.Operand.Bits()) }
	isShift := o.Op == graph.Shl || o.Op == graph.LShr || o.Op == graph.AShr
	if isShift && unsigned(y).Cmp(big.NewInt(o.Operand.Bits())) >= 0 {
		return nil
	}
	v, _ := o.EvalBig(x, y, z)
	if o.FitsWords() {
		word, ok := o.Eval(x.Int64(), y.Int64(), z.Int64())
		if !ok {
			return nil
		}
		v = big.NewInt(word)
	}
	if o.Result.Elem().IsFloat() {
		return v
	}
	unbounded := func(op graph.Op, x, y *big.Int) *big.Int {
		whole, _ := eval.Operation{Op: op, Result: graph.Int(1000), Operand: graph.Int(1000)}.EvalBig(x, y, z)
		return whole
	}
	undo := graph.Mul
	if isShift {
		undo = graph.Shl
	}
	switch {
	case v == nil,
		flags&graph.NoSignedWrap != 0 && unbounded(o.Op, x, y).Cmp(v) != 0,
		flags&graph.NoUnsignedWrap != 0 && unbounded(o.Op, unsigned(x), unsigned(y)).Cmp(unsigned(v)) != 0,
		flags&graph.Exact != 0 && unsigned(unbounded(undo, v, y)).Cmp(unsigned(x)) != 0,
		flags&graph.NonNegative != 0 && x.Sign() < 0:
		return nil
	}
	return v
}
