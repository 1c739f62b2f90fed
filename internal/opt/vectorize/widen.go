package vectorize

import (
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target"
)

func (v *Vectorizer) vectorOf(elem graph.Type) graph.Type { return graph.Vector(elem, v.lanes) }

// widen is the vector of n's values in the iterations of one group.
func (v *Vectorizer) widen(n graph.Node) graph.Node { return v.low(n, v.g.Type(n)) }

// low is widen for a user that needs only the bits that fit t. C does all its arithmetic
// in int, and narrower lanes fit more to a register.
func (v *Vectorizer) low(n graph.Node, t graph.Type) graph.Node {
	g := v.g
	isMask := t == graph.I1 && g.Type(n) == t
	if !isMask && (!isLane(t) || !isLane(g.Type(n))) {
		return v.refuse(t)
	}
	if v.isFixed(n) {
		return v.splat(g.Resize(graph.Zext, t, v.First(n)))
	}
	made := v.vectorSlot(n, t)
	if *made == graph.None {
		if v.member(n).Affine {
			*made = v.counter(n, t)
		} else if short, extend := shortestLane(v.boundsOf(n), t); short != t && v.isArithmetic(n) {
			*made = v.make(extend, t, 0, v.low(n, short))
		} else if *made = v.narrowed(n, t); *made == graph.None {
			*made = v.whole(n, t)
		}
	}
	return *made
}

// isArithmetic reports whether n does work that is worth doing in shorter lanes than its user's.
func (v *Vectorizer) isArithmetic(n graph.Node) bool {
	op := v.g.Op(n)
	return op == graph.Add || op == graph.Sub || op == graph.Mul
}

// vectorSlot holds the vector of a member in lanes of t, once it is made.
func (v *Vectorizer) vectorSlot(n graph.Node, t graph.Type) *graph.Node {
	return &v.member(n).wide[bits.TrailingZeros64(uint64(t.Bytes()))]
}

func (v *Vectorizer) refuse(t graph.Type) graph.Node {
	v.refused = true
	return v.g.Const(v.vectorOf(t), 0)
}

func (v *Vectorizer) splat(scalar graph.Node) graph.Node {
	g, t := v.g, v.vectorOf(v.g.Type(scalar))
	k, constant := g.Int(scalar)
	if !constant {
		return g.Convert(graph.Splat, t, scalar)
	}
	return ir.VectorConst(g, t, slices.Repeat([]int64{k}, v.lanes))
}

// counter gives an affine node a vector phi of its own.
func (v *Vectorizer) counter(n graph.Node, t graph.Type) graph.Node {
	g := v.g
	step := v.Of(n).Step
	offsets := make([]int64, v.lanes)
	for lane := range offsets {
		if offsets[lane] = int64(lane) * step; v.backward {
			offsets[lane] = int64(v.lanes-1-lane) * step
		}
	}
	phi := g.AddPhi(v.head, v.vectorOf(t))
	first := v.splat(g.Resize(graph.Zext, t, v.First(n)))
	g.SetInput(phi, entryInput, g.Binary(graph.Add, first, ir.VectorConst(g, v.vectorOf(t), offsets)))
	g.SetInput(phi, backInput, v.make(graph.Add, t, 0, phi, v.splat(g.Const(t, step*int64(v.lanes)))))
	return phi
}

// narrowed computes n in lanes of t, or gives None if its low bits depend on higher ones.
func (v *Vectorizer) narrowed(n graph.Node, t graph.Type) graph.Node {
	g := v.g
	switch op := g.Op(n); op {
	case graph.Add, graph.Sub, graph.Mul, graph.And, graph.Or, graph.Xor:
		return v.make(op, t, 0, v.low(g.Left(n), t), v.low(g.Right(n), t))
	case graph.Select:
		cond := v.widen(g.In(n, graph.InCondition))
		return v.make(op, t, 0, cond, v.low(g.In(n, graph.InIfTrue), t), v.low(g.In(n, graph.InIfFalse), t))
	case graph.Trunc, graph.Zext, graph.Sext:
		if x := g.Left(n); g.Type(x).Bits() >= t.Bits() {
			return v.low(x, t)
		}
		return v.make(op, t, 0, v.widen(g.Left(n)))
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
	return graph.None
}

func (v *Vectorizer) shifted(n graph.Node, t graph.Type) graph.Node {
	g, op := v.g, v.g.Op(n)
	k, constant := g.Int(g.Right(n))
	if !constant || k < 0 || k >= g.Type(n).Bits() {
		return graph.None
	}
	short, extend := shortestLane(v.boundsOf(g.Left(n)), g.Type(n))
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
	return v.resized(v.make(op, wide, 0, v.low(g.Left(n), wide), v.splat(g.Const(wide, k))), graph.Trunc, t)
}

// whole computes n in its own type, and then cuts it to t.
func (v *Vectorizer) whole(n graph.Node, t graph.Type) graph.Node {
	g, op := v.g, v.g.Op(n)
	if t != g.Type(n) {
		return v.resized(v.widen(n), graph.Trunc, t)
	}
	if !v.hasInstructions(n) {
		return v.refuse(t)
	}
	var operands []graph.Node
	for _, in := range g.Operands(n) {
		operands = append(operands, v.widen(in))
	}
	if op == graph.FloatToSInt || op == graph.FloatToUInt {
		return v.resized(v.make(graph.FloatToSInt, graph.I32, 0, operands...), graph.Trunc, t)
	}
	return v.make(op, t, g.Aux(n), operands...)
}

// hasInstructions reports whether the machine can do n for all lanes at once.
func (v *Vectorizer) hasInstructions(n graph.Node) bool {
	g, operands := v.g, v.g.Operands(n)
	if len(operands) == 0 {
		return false
	}
	last := operands[len(operands)-1]
	op := target.LaneOp{Op: g.Op(n), To: g.Type(n), From: g.Type(last)}
	if g.Op(last) == graph.Const {
		op.Last = target.Constant
	} else if v.isFixed(last) {
		op.Last = target.Uniform
	}
	return v.f.Machine.LaneTime(op) != target.Unbounded
}

// make adds an operation to the vector loop, and to its cost.
func (v *Vectorizer) make(op graph.Op, elem graph.Type, aux int64, operands ...graph.Node) graph.Node {
	g, last := v.g, operands[len(operands)-1]
	from := g.Type(last).Elem()
	if elem == graph.I1 && from == graph.I1 && op != graph.And && op != graph.Or && op != graph.Xor {
		return v.refuse(elem)
	}
	v.charge(target.LaneOp{Op: op, To: elem, From: from, Last: target.SpreadOf(g, last)})
	return g.Make(op, v.vectorOf(elem), aux, graph.None, operands...)
}

// charge adds the time of an operation on all the lanes to the loop's.
func (v *Vectorizer) charge(op target.LaneOp) {
	v.cost += int64(v.f.Machine.LaneTime(op)) * v.registersFor(max(op.To.Bits(), op.From.Bits()))
}

// registersFor is how many registers hold a vector whose lanes have so many bits.
func (v *Vectorizer) registersFor(bits int64) int64 {
	return max(bits*int64(v.lanes)/v.registerBits(), 1)
}

func (v *Vectorizer) registerBits() int64 { return int64(v.f.Machine.PreferredVectorBits()) }
