package gvn

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/eval"
)

// Only vectors up to this size are looked at lane by lane, which keeps the work for each node bounded.
const maxVectorBits = 512

// hasFewWords reports whether t is short, and its lanes are whole bytes and at most a word. A scalar has one.
func hasFewWords(t graph.Type) bool {
	lane := t.Elem().Bits()
	return t.IsValue() && t.Bits() <= maxVectorBits && lane <= 64 && lane%8 == 0
}

// vector finds the constants and splats that C builds a lane at a time.
func (o *Optimizer) vector(n graph.Node) rewrite {
	g := o.g
	op, t, x := g.Op(n), g.Type(n), g.Left(n)
	if op == graph.Trunc && t.Elem() == graph.I1 {
		return o.signs(x)
	}
	if !hasFewWords(t) {
		return keep
	}
	if c := o.evaluateLanes(n); c != graph.None {
		return rewrite{"constant folding", c}
	}
	switch {
	case op == graph.Bitcast && g.Op(x) == op && hasFewWords(g.Type(g.Left(x))) && hasFewWords(g.Type(x)):
		return rewrite{"two casts", g.Convert(op, t, g.Left(x))}
	case op == graph.Insert:
		return o.insert(n)
	case op == graph.Shuffle && g.Is(g.In(n, graph.InPicks), 0) && g.Op(x) == graph.Insert:
		if g.Is(g.In(x, graph.InInsertedLane), 0) {
			return rewrite{"one lane for all", g.Convert(graph.Splat, t, g.In(x, graph.InScalar))}
		}
	}
	return keep
}

// signs rewrites the lowest bits of x's lanes if those are signs that were shifted down, as Rust gathers a mask.
func (o *Optimizer) signs(x graph.Node) rewrite {
	g, t := o.g, o.g.Type(x)
	if g.Op(x) != graph.LShr || g.Op(g.Right(x)) != graph.Const || !hasFewWords(t) {
		return keep
	}
	if slices.ContainsFunc(ir.Lanes(g, g.Right(x)), func(amount int64) bool { return amount != t.Elem().Bits()-1 }) {
		return keep
	}
	signed := g.Left(x)
	if g.Op(signed) == graph.Sext && g.Type(g.Left(signed)).Elem() == graph.I1 {
		return rewrite{"signs of a mask", g.Left(signed)}
	}
	return rewrite{"signs of lanes", g.Compare(graph.Slt, signed, g.Const(t, 0))}
}

func (o *Optimizer) insert(n graph.Node) rewrite {
	g := o.g
	t, scalar := g.Type(n), g.In(n, graph.InScalar)
	// Follow the chain while it sets other lanes.
	var set uint64
	base, isSplat, isCopy := n, true, g.Op(scalar) == graph.Extract && g.Type(g.Left(scalar)) == t
	for ; g.Op(base) == graph.Insert; base = g.In(base, graph.InVector) {
		lane, ok := g.Uint(g.In(base, graph.InInsertedLane))
		if !ok || lane >= uint64(t.Lanes()) || set>>lane&1 != 0 {
			break
		}
		in := g.In(base, graph.InScalar)
		set, isSplat = set|1<<lane, isSplat && in == scalar
		isCopy = isCopy && g.Op(in) == graph.Extract && g.Left(in) == g.Left(scalar) && g.Is(g.Right(in), int64(lane))
	}
	if set == 0 {
		return keep
	}
	lane, _ := g.Int(g.In(n, graph.InInsertedLane))
	switch k, isConstant := g.Int(scalar); {
	case isSplat && set == 1<<t.Lanes()-1:
		return rewrite{"one value for all lanes", g.Convert(graph.Splat, t, scalar)}
	case isCopy && set == 1<<t.Lanes()-1:
		return rewrite{"all lanes put back", g.Left(scalar)}
	case isConstant && g.Op(base) == graph.Const && ir.Lane(g, base, int(lane)) == k:
		return rewrite{"lane has that value", g.In(n, graph.InVector)}
	}
	return keep
}

// evaluateLanes gives the constant that n's constant operands make, or None.
func (o *Optimizer) evaluateLanes(n graph.Node) graph.Node {
	g := o.g
	operation, t := eval.Of(g, n), g.Type(n)
	for i, in := range g.Operands(n) {
		isPicks := operation.Op == graph.Shuffle && i+1 == graph.InPicks
		if g.Op(in) != graph.Const || !hasFewWords(g.Type(in)) && !isPicks {
			return graph.None
		}
	}
	operands := [maxOperands][]int64{{0}, {0}, {0}}
	for i, in := range g.Operands(n) {
		operands[i] = ir.Lanes(g, in)
	}
	x, y, z := operands[0], operands[1], operands[2]
	at := func(lanes []int64, i int) int64 { return lanes[i%len(lanes)] }
	lanes := make([]int64, t.Lanes())
	operation.Result, operation.Operand = t.Elem(), operation.Operand.Elem()
	for i := range lanes {
		ok := true
		switch op := operation.Op; {
		case op == graph.Splat, op == graph.Insert && int64(i) != z[0]:
			lanes[i] = at(x, i)
		case op == graph.Insert:
			lanes[i] = y[0]
		case op == graph.Shuffle:
			pick := int(uint32(z[i]))
			lanes[i] = at(operands[pick/len(x)%2], pick)
		case op == graph.Bitcast || len(x) != len(lanes):
			ok = false
		default:
			lanes[i], ok = operation.Eval(x[i], at(y, i), at(z, i))
		}
		if !ok {
			return graph.None
		}
	}
	return ir.VectorConst(g, t, lanes)
}
