package vectorize

import (
	"math"
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/divide"
	"pablo/internal/target"
)

// Comparing and dividing need a value's high bits, but its bounds often show that shorter lanes hold them all.

// resized takes a vector to lanes of t, extending them in the given way if they are shorter.
func (v *Vectorizer) resized(vector graph.Node, extend graph.Op, t graph.Type) graph.Node {
	switch from := v.g.Type(vector).Elem(); {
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
	t, extend := shortestLane(both, v.g.Type(x))
	// SSE2 orders bytes as unsigned, and longer lanes as signed.
	if t != graph.I8 && both.Survives(t, graph.Sext) {
		extend = graph.Sext
	}
	return t, extend
}

// compared takes a Cmp. Values that are never negative have the same order, signed or not.
func (v *Vectorizer) compared(n graph.Node) graph.Node {
	g, cond := v.g, v.g.Cond(n)
	x, y := g.Left(n), g.Right(n)
	if !isLane(g.Type(x)) {
		return v.refuse(graph.I1)
	}
	t, extend := v.operandLane(n)
	if extend == graph.Zext && cond.IsSigned() {
		cond -= graph.Slt - graph.Ult
	}
	return v.make(graph.Cmp, graph.I1, int64(cond), v.low(x, t), v.low(y, t))
}

// extreme takes a minimum or maximum.
func (v *Vectorizer) extreme(n graph.Node, t graph.Type) graph.Node {
	g, op := v.g, v.g.Op(n)
	if difference := v.magnitudeOf(n); g.Op(difference) == graph.Sub && g.Type(n) != graph.I8 {
		if short, extend := v.operandLane(difference); short == graph.I8 && extend == graph.Zext {
			a, b := v.low(g.Left(difference), short), v.low(g.Right(difference), short)
			greater, lesser := v.make(graph.UMax, short, 0, a, b), v.make(graph.UMin, short, 0, a, b)
			return v.resized(v.make(graph.Sub, short, 0, greater, lesser), extend, t)
		}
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

// divided takes a division by a constant, or gives None.
func (v *Vectorizer) divided(n graph.Node, t graph.Type) graph.Node {
	g, op := v.g, v.g.Op(n)
	x := g.Left(n)
	d, constant := g.Int(g.Right(n))
	if !constant || d < 2 || d > math.MaxInt32 {
		return graph.None
	}
	b := v.boundsOf(x)
	if b.Low < 0 && (op == graph.SDiv || op == graph.SRem) {
		if op == graph.SRem || d&(d-1) != 0 || g.Type(n).Bits() > 32 {
			return graph.None
		}
		by := int64(bits.TrailingZeros64(uint64(d)))
		return v.resized(divide.TowardZero(lanewise{v}, v.widen(x), g.Type(n).Bits(), by), graph.Trunc, t)
	}
	short := graph.I16 // bytes have no multiplication
	if max(b.Most, uint64(d)) > short.Mask() {
		short = graph.I32
	}
	if !b.Survives(short, graph.Zext) {
		return graph.None
	}
	dividend := v.resized(v.low(x, graph.Int(min(short.Bits(), g.Type(x).Bits()))), graph.Zext, short)
	result := divide.Unsigned(lanewise{v}, dividend, short.Bits(), uint64(d), b.Most)
	if op == graph.URem || op == graph.SRem {
		result = v.make(graph.Sub, short, 0, dividend, v.withConst(graph.Mul, result, d))
	}
	return v.resized(result, graph.Zext, t)
}

func (v *Vectorizer) withConst(op graph.Op, vector graph.Node, k int64) graph.Node {
	g, t := v.g, v.g.Type(vector).Elem()
	v.charge(target.LaneOp{Op: op, To: t, From: t, Last: target.Constant})
	lanes := slices.Repeat([]int64{t.Wrap(k)}, g.Type(vector).Lanes())
	return g.Binary(op, vector, ir.VectorConst(g, g.Type(vector), lanes))
}

// lanewise is the divide.Arithmetic of the vector loop.
type lanewise struct{ *Vectorizer }

func (v lanewise) Binary(op graph.Op, x, y graph.Node) graph.Node {
	return v.make(op, v.g.Type(x).Elem(), 0, x, y)
}

func (v lanewise) BinaryConst(op graph.Op, x graph.Node, k int64) graph.Node {
	return v.withConst(op, x, k)
}

// folded is a vector of t whose lanes add up to the same as n's do. Where n is short it has fewer
// lanes, since adding neighbours lengthens lanes with no shuffle.
func (v *Vectorizer) folded(n graph.Node, t graph.Type) graph.Node {
	g := v.g
	short, extend := shortestLane(v.boundsOf(n), t)
	if int64(v.lanes)*short.Bits() < 2*t.Bits() {
		return v.widen(n)
	}
	shiftDown, sum := graph.LShr, v.low(n, short)
	if extend == graph.Sext {
		shiftDown = graph.AShr
	}
	for half := short.Bits(); half < t.Bits(); half *= 2 {
		pairs := g.Convert(graph.Bitcast, graph.Vector(graph.Int(2*half), g.Type(sum).Lanes()/2), sum)
		var even graph.Node
		if extend == graph.Sext {
			even = v.withConst(graph.AShr, v.withConst(graph.Shl, pairs, half), half)
		} else {
			even = v.withConst(graph.And, pairs, 1<<half-1)
		}
		sum = g.Binary(graph.Add, even, v.withConst(shiftDown, pairs, half))
	}
	return sum
}
