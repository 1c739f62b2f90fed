package vectorize

import "pablo/graph"

// With steps below maxStep and counts below maxCount, no product of the two overflows.
const (
	maxStep  = 1 << 20
	maxCount = 1 << 40
)

// stepOf says by how much n goes up in each iteration, if that is constant.
func (v *Vectorizer) stepOf(n graph.Node) (step int64, affine bool) {
	if m := v.member(n); m != nil {
		return m.step, m.affine
	}
	return 0, true
}

// isFixed reports whether n is the same in every iteration, so long as the checks pass.
func (v *Vectorizer) isFixed(n graph.Node) bool {
	step, affine := v.stepOf(n)
	return affine && step == 0
}

// findStep takes on trust that an extended value does not wrap, and that nothing overwrites
// what a load of one place reads. Both are checked before the vector loop runs.
func (v *Vectorizer) findStep(n graph.Node) (step int64, affine bool) {
	g := v.g
	op, t := g.Op(n), g.Type(n)
	switch {
	case op == graph.Load:
		return 0, v.member(g.In(n, graph.InAddress)) == nil
	case op == graph.Phi:
		next := g.In(n, v.back)
		if t.IsWord() && (g.Op(next) == graph.Add || g.Op(next) == graph.AddPtr) && g.In(next, 1) == n {
			step, affine = g.Int(g.In(next, 2))
		}
	case !op.IsPure() || op.Traps() || op == graph.Proj || !t.IsValue():
		return 0, false
	default:
		fixed := true
		for _, in := range g.Operands(n) {
			fixed = fixed && v.isFixed(in)
		}
		if fixed {
			return 0, true
		}
		step, affine = v.combineSteps(n)
	}
	step = t.Wrap(step)
	return step, affine && t.IsWord() && t.Bits() >= 8 && step != 0 && step > -maxStep && step < maxStep
}

func (v *Vectorizer) combineSteps(n graph.Node) (step int64, affine bool) {
	g := v.g
	x, affine := v.stepOf(g.In(n, 1))
	switch op := g.Op(n); op {
	case graph.Trunc, graph.Zext, graph.Sext:
		return x, affine
	case graph.Add, graph.AddPtr, graph.Sub:
		y, also := v.stepOf(g.In(n, 2))
		if op == graph.Sub {
			y = -y
		}
		return x + y, affine && also
	case graph.Xor:
		return -x, affine && g.Is(g.In(n, 2), -1)
	case graph.Mul:
		k, constant := g.Int(g.In(n, 2))
		return x * k, affine && constant
	case graph.Shl:
		k, constant := g.Uint(g.In(n, 2))
		return x << k, affine && constant
	}
	return 0, false
}

// first is the value that the affine node n has in the first iteration, made before the loop.
func (v *Vectorizer) first(n graph.Node) graph.Node {
	g, m := v.g, v.member(n)
	switch {
	case m == nil:
		return n
	case g.Op(n) == graph.Phi:
		return g.In(n, v.entry)
	case m.first != graph.None:
	case g.Op(n) == graph.Load:
		state := g.In(n, graph.InMemory)
		if v.memory != graph.None {
			state = v.first(v.memory)
		}
		m.first = g.Make(graph.Load, g.Type(n), g.Aux(n), v.preheader, state, g.In(n, graph.InAddress))
	default:
		var operands []graph.Node
		for _, in := range g.Operands(n) {
			operands = append(operands, v.first(in))
		}
		m.first = g.Make(g.Op(n), g.Type(n), g.Aux(n), graph.None, operands...)
	}
	return m.first
}

// at is the value that the affine node n has in an iteration, given as an I64 from 0.
func (v *Vectorizer) at(n, iteration graph.Node) graph.Node {
	g := v.g
	step, _ := v.stepOf(n)
	op := graph.Add
	if g.Op(n) == graph.AddPtr || g.Type(n) == graph.Ptr && g.Op(n) == graph.Phi && g.Op(g.In(n, v.back)) == graph.AddPtr {
		op = graph.AddPtr
	}
	return g.Binary(op, v.first(n), g.Resize(graph.Zext, g.Type(n), g.BinaryConst(graph.Mul, iteration, step)))
}
