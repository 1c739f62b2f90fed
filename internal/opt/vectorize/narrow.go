package vectorize

import (
	"math"
	"math/bits"

	"pablo/graph"
	"pablo/internal/ir"
)

// Comparing, shifting and dividing need a value's high bits, but its bounds often show
// that shorter lanes hold them all.

// resized takes a vector to lanes of t, extending them in the given way if they are shorter.
func (v *Vectorizer) resized(vector ref, extend graph.Op, t graph.Type) ref {
	switch from := v.steps[vector].elem; {
	case from == t:
		return vector
	case from.Bits() > t.Bits():
		extend = graph.Trunc
	}
	return v.make(extend, t, 0, vector)
}

// operandLane is the shortest type that holds both operands of n.
func (v *Vectorizer) operandLane(n graph.Node) (graph.Type, graph.Op) {
	x, y := v.g.Left(n), v.g.Right(n)
	both := v.boundsOf(x).Union(v.boundsOf(y))
	t, extend := v.shortestLane(v.g.Type(x), x, y)
	// SSE2 orders bytes as unsigned, and longer lanes as signed.
	if t != graph.I8 && both.Survives(t, graph.Sext) {
		extend = graph.Sext
	}
	return t, extend
}

// compared takes a Cmp. Values that are never negative have the same order, signed or not.
func (v *Vectorizer) compared(n graph.Node) ref {
	g, cond := v.g, v.g.Cond(n)
	x, y := g.Left(n), g.Right(n)
	if g.Type(x) == graph.I1 && cond <= graph.Ne {
		differ := v.make(graph.Xor, graph.I1, 0, v.widen(x), v.widen(y))
		return v.withConst(graph.Xor, differ, int64(cond-graph.Ne))
	}
	if !isLane(g.Type(x)) {
		return v.giveUp(graph.I1, "it compares values of type "+g.Type(x).String())
	}
	t, extend := v.operandLane(n)
	if extend == graph.Zext && cond.IsSigned() {
		cond -= graph.Slt - graph.Ult
	}
	return v.make(graph.Cmp, graph.I1, int64(cond), v.low(x, t), v.low(y, t))
}

// extreme takes a minimum or maximum.
func (v *Vectorizer) extreme(n graph.Node, t graph.Type) ref {
	g, op := v.g, v.g.Op(n)
	if x := v.magnitudeOf(n); x != graph.None && v.chainOf(n) == 0 {
		return v.magnitude(x, t)
	}
	if saturated := v.saturated(n, t); saturated != 0 {
		return saturated
	}
	x, y := g.Left(n), g.Right(n)
	short, extend := v.operandLane(n)
	switch {
	case extend == graph.Zext && op >= graph.SMin:
		op -= graph.SMin - graph.UMin
	case extend == graph.Sext && op < graph.SMin && v.boundsOf(x).Union(v.boundsOf(y)).IsNonNegative():
		op += graph.SMin - graph.UMin
	}
	return v.resized(v.make(op, short, 0, v.low(x, short), v.low(y, short)), extend, t)
}

// magnitude is that of x, in lanes of t.
func (v *Vectorizer) magnitude(x graph.Node, t graph.Type) ref {
	if short, a, b := v.unsignedOperands(x, graph.Sub); a != 0 {
		greater, lesser := v.make(graph.UMax, short, 0, a, b), v.make(graph.UMin, short, 0, a, b)
		return v.resized(v.make(graph.Sub, short, 0, greater, lesser), graph.Zext, t)
	}
	short := graph.I8
	for short != v.g.Type(x) && !v.boundsOf(x).Survives(short, graph.Sext) {
		short = graph.Int(2 * short.Bits())
	}
	return v.resized(v.make(ir.Abs, short, 0, v.low(x, short)), graph.Zext, t)
}

// unsignedOperands plans those of n if it is a given op, and they are unsigned bytes or words though it is longer.
func (v *Vectorizer) unsignedOperands(n graph.Node, op graph.Op) (short graph.Type, x, y ref) {
	return v.shortOperands(n, op, graph.Zext, graph.I8, graph.I16)
}

// shortOperands plans those of n if it is a given op, in the first of some shorter types that holds both.
func (v *Vectorizer) shortOperands(
	n graph.Node, op, extend graph.Op, types ...graph.Type,
) (short graph.Type, x, y ref) {
	g := v.g
	if g.Op(n) != op || v.member(n) == nil {
		return short, 0, 0
	}
	for _, short := range types {
		both := v.boundsOf(g.Left(n)).Union(v.boundsOf(g.Right(n)))
		if short.Bits() < g.Type(n).Bits() && both.Survives(short, extend) {
			return short, v.low(g.Left(n), short), v.low(g.Right(n), short)
		}
	}
	return short, 0, 0
}

// byteDifference gives two vectors of bytes if n is the distance between them, and else zeros.
func (v *Vectorizer) byteDifference(n graph.Node) (x, y ref) {
	if difference := v.magnitudeOf(v.unextended(n)); difference != graph.None {
		_, x, y = v.shortOperands(difference, graph.Sub, graph.Zext, graph.I8)
	}
	return x, y
}

// saturated takes a sum or a difference that n holds to the range of its operands, or gives zero.
func (v *Vectorizer) saturated(n graph.Node, t graph.Type) ref {
	g := v.g
	inner, held := n, v.boundsOf(n)
	for range 2 {
		if op := g.Op(inner); op >= graph.UMin && op <= graph.SMax && g.Op(g.Right(inner)) == graph.Const {
			if op <= graph.UMax && !v.boundsOf(g.Left(inner)).Union(v.boundsOf(g.Right(inner))).IsNonNegative() {
				return 0
			}
			inner = g.Left(inner)
		}
	}
	for _, form := range [...]struct{ op, extend, saturating graph.Op }{
		{graph.Add, graph.Zext, ir.UAddSat}, {graph.Sub, graph.Zext, ir.USubSat},
		{graph.Add, graph.Sext, ir.SAddSat}, {graph.Sub, graph.Sext, ir.SSubSat},
	} {
		for _, short := range [...]graph.Type{graph.I8, graph.I16} {
			low, high := int64(0), int64(short.Mask())
			if form.extend == graph.Sext {
				low, high = -high/2-1, high/2
			}
			// The clamps cut the values off at the ends of that range, and nowhere else.
			free := v.boundsOf(inner)
			if g.Op(inner) != form.op || held.Low != max(free.Low, low) || held.High != min(free.High, high) {
				continue
			}
			if _, x, y := v.shortOperands(inner, form.op, form.extend, short); x != 0 {
				return v.resized(v.make(form.saturating, short, 0, x, y), form.extend, t)
			}
		}
	}
	return 0
}

func (v *Vectorizer) shifted(n graph.Node, t graph.Type) ref {
	g, op := v.g, v.g.Op(n)
	k, constant := g.Int(g.Right(n))
	if !constant || k < 0 || k >= g.Type(n).Bits() {
		return 0
	}
	if op != graph.Shl {
		if upper := v.upperPart(n, k, t); upper != 0 {
			return upper
		}
	}
	short, extend := v.shortestLane(g.Type(n), g.Left(n))
	shiftsInExtension := op == graph.AShr || op == graph.LShr && extend == graph.Zext
	if shiftsInExtension && k < short.Bits() && short.Bits() < t.Bits()+k {
		if extend == graph.Zext {
			op = graph.LShr
		}
		return v.resized(v.withConst(op, v.low(g.Left(n), short), k), extend, t)
	}
	needed := max(t.Bits(), k+1)
	if op != graph.Shl {
		needed = t.Bits() + k
	}
	wide := graph.Int(min(1<<bits.Len64(uint64(needed-1)), g.Type(n).Bits()))
	return v.resized(v.withConst(op, v.low(g.Left(n), wide), k), graph.Trunc, t)
}

// upperPart takes a shift right by k that is a rounded average or the upper half of a product, or gives zero.
func (v *Vectorizer) upperPart(n graph.Node, k int64, t graph.Type) ref {
	g, x := v.g, v.g.Left(n)
	if k == 1 && g.Op(x) == graph.Add && g.Is(g.Right(x), 1) {
		if short, a, b := v.unsignedOperands(g.Left(x), graph.Add); a != 0 {
			return v.resized(v.make(ir.Average, short, 0, a, b), graph.Zext, t)
		}
	}
	if k != 16 {
		return 0
	}
	for _, form := range [...]struct{ extend, shift, upper graph.Op }{
		{graph.Zext, graph.LShr, graph.UMulHigh}, {graph.Sext, graph.AShr, graph.SMulHigh},
	} {
		if g.Op(n) != form.shift && t.Bits() > 16 {
			continue // the bits that it shifts in would show
		}
		if short, a, b := v.shortOperands(x, graph.Mul, form.extend, graph.I16); a != 0 {
			return v.resized(v.make(form.upper, short, 0, a, b), form.extend, t)
		}
	}
	return 0
}

// divided takes a division by a constant in the shortest lanes that have a multiplication, or gives zero.
func (v *Vectorizer) divided(n graph.Node, t graph.Type) ref {
	g, op := v.g, v.g.Op(n)
	x := g.Left(n)
	d, constant := g.Int(g.Right(n))
	if !constant || d < 2 || d > math.MaxInt32 {
		return 0
	}
	bounds, extend := v.boundsOf(x).Union(v.boundsOf(g.Right(n))), graph.Sext
	switch {
	case op == graph.SDiv && bounds.IsNonNegative():
		op = graph.UDiv
	case op == graph.SRem && bounds.IsNonNegative():
		op = graph.URem
	}
	if op == graph.UDiv || op == graph.URem {
		extend = graph.Zext
	}
	short := graph.I16
	for short != graph.I64 && !bounds.Survives(short, extend) {
		short = graph.Int(2 * short.Bits())
	}
	dividend := v.resized(v.low(x, graph.Int(min(short.Bits(), g.Type(x).Bits()))), extend, short)
	return v.resized(v.operate(n, step{op: op, elem: short}, dividend, v.constant(short, d)), extend, t)
}
