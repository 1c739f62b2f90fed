package vectorize

import (
	"math/bits"

	"pablo/graph"
	"pablo/internal/target"
)

// widen plans the vector of n's values in successive iterations.
func (v *Vectorizer) widen(n graph.Node) ref { return v.low(n, v.g.Type(n)) }

// low is widen for a user that needs only the bits that fit t. C does all its arithmetic
// in int, and narrower lanes fit more to a register.
func (v *Vectorizer) low(n graph.Node, t graph.Type) ref {
	g := v.g
	isMask := t == graph.I1 && g.Type(n) == t
	if !isMask && (!isLane(t) || !isLane(g.Type(n))) {
		return v.giveUp(graph.I8, "it has values of type "+g.Type(n).String())
	}
	if k, ok := g.Int(n); ok {
		return v.constant(t, k)
	}
	if v.isFixed(n) {
		return v.put(step{kind: invariant, elem: t, node: n})
	}
	made := v.vectorSlot(n, t)
	if *made != 0 {
		return *made
	}
	switch short, extend := v.shortestLane(t, n); {
	case v.member(n).Affine:
		*made = v.put(step{kind: counting, elem: t, node: n})
	case !isMask && v.naturalBits(n) > t.Bits():
		*made = v.resized(v.low(n, graph.Int(v.naturalBits(n))), graph.Trunc, t)
	case short != t && v.isArithmetic(n):
		*made = v.make(extend, t, 0, v.low(n, short))
	default:
		if *made = v.narrowed(n, t); *made == 0 {
			*made = v.whole(n, t)
		}
	}
	if s := &v.steps[*made]; s.node == graph.None && s.kind == operation {
		s.node = n
	}
	return *made
}

// isArithmetic reports whether n does work that is worth doing in shorter lanes than its user's.
func (v *Vectorizer) isArithmetic(n graph.Node) bool {
	op := v.g.Op(n)
	return op == graph.Add || op == graph.Sub || op == graph.Mul
}

// vectorSlot holds the vector of a member in lanes of t, once it is planned.
func (v *Vectorizer) vectorSlot(n graph.Node, t graph.Type) *ref {
	return &v.member(n).wide[bits.TrailingZeros64(uint64(t.Bytes()))]
}

// narrowed computes n in lanes of t, or gives zero if its low bits depend on higher ones.
func (v *Vectorizer) narrowed(n graph.Node, t graph.Type) ref {
	g, op := v.g, v.g.Op(n)
	if v.choices(n) != nil {
		return v.choose(n, func(choice graph.Node) ref { return v.low(choice, t) })
	}
	switch op {
	case graph.AddPtr:
		return v.make(graph.Add, t, 0, v.low(g.Left(n), t), v.low(g.Right(n), t))
	case graph.Add, graph.Sub, graph.Mul, graph.And, graph.Or, graph.Xor:
		return v.make(op, t, 0, v.low(g.Left(n), t), v.low(g.Right(n), t))
	case graph.Freeze:
		return v.low(g.Left(n), t) // the vectors promise nothing that could make them poison
	case graph.Trunc, graph.Zext, graph.Sext:
		return v.converted(n, t)
	case graph.Shl, graph.LShr, graph.AShr:
		return v.shifted(n, t)
	case graph.Cmp:
		return v.compared(n)
	case graph.UMin, graph.UMax, graph.SMin, graph.SMax:
		if t != graph.I1 {
			return v.extreme(n, t)
		}
	case graph.UDiv, graph.SDiv, graph.URem, graph.SRem:
		return v.divided(n, t)
	}
	return 0
}

func (v *Vectorizer) converted(n graph.Node, t graph.Type) ref {
	switch x := v.g.Left(n); {
	case t == graph.I1:
		lowest := v.withConst(graph.And, v.widen(x), 1)
		return v.make(graph.Cmp, t, int64(graph.Ne), lowest, v.constant(v.g.Type(x), 0))
	case v.g.Type(x).Bits() >= t.Bits():
		return v.low(x, t)
	default:
		return v.make(v.g.Op(n), t, 0, v.widen(x))
	}
}

// whole computes n in its own type, and then cuts it to t.
func (v *Vectorizer) whole(n graph.Node, t graph.Type) ref {
	g, op := v.g, v.g.Op(n)
	switch {
	case op == graph.FloatToSInt && t.Bits() < 32, op == graph.FloatToUInt && g.Type(n).Bits() < 32:
		if g.Type(n).Bits() <= 32 {
			whole := v.operate(n, step{op: graph.FloatToSInt, elem: graph.I32}, v.widen(g.Left(n)))
			return v.resized(whole, graph.Trunc, t)
		}
	case op == graph.SIntToFloat, op == graph.UIntToFloat:
		return v.toFloat(n)
	}
	switch {
	case t != g.Type(n):
		return v.resized(v.widen(n), graph.Trunc, t)
	case op == graph.Load:
		return v.loaded(n)
	case op == graph.Phi:
		return v.delayed(n)
	case !op.IsPure() || op.Traps() || op == graph.Proj || len(g.Operands(n)) > len(step{}.in):
		return v.giveUp(t, "it has a "+op.String())
	}
	var operands []ref
	for _, in := range g.Operands(n) {
		operands = append(operands, v.widen(in))
	}
	s := step{op: op, elem: t, aux: g.Aux(n)}
	if t.IsFloat() || op == graph.FCmp {
		s.flags = g.Flags(n)
	}
	return v.operate(n, s, operands...)
}

// toFloat converts from 32 signed bits if the value fits them, as all machines can.
func (v *Vectorizer) toFloat(n graph.Node) ref {
	g, x := v.g, v.g.Left(n)
	s, bounds, extend := step{op: g.Op(n), elem: g.Type(n)}, v.boundsOf(x), graph.Sext
	fits := bounds.Survives(graph.I32, graph.Sext)
	if s.op == graph.UIntToFloat {
		fits, extend = bounds.Survives(graph.Int(31), graph.Zext), graph.Zext
	}
	switch {
	case !fits:
		return v.operate(n, s, v.widen(x))
	case g.Type(x).Bits() < 32:
		return v.operate(n, step{op: graph.SIntToFloat, elem: s.elem}, v.resized(v.widen(x), extend, graph.I32))
	}
	return v.operate(n, step{op: graph.SIntToFloat, elem: s.elem}, v.low(x, graph.I32))
}

// operate plans a step for n, if the machine can do it for all lanes at once.
func (v *Vectorizer) operate(n graph.Node, s step, operands ...ref) ref {
	if copy(s.in[:], operands); v.f.Machine.LaneTime(v.laneOp(s)) == target.Unbounded {
		v.refuse("the processor has no vector form of its " + v.g.Op(n).String())
	}
	return v.put(s)
}
