package legalize

import (
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
)

// vectors cuts vectors into registers, the last perhaps with lanes to spare, or into scalars
// if no register holds their lanes. A vector of I1 becomes a mask: wider lanes of all ones or zeros.
type vectors struct{ *Legalizer }

// vector is a value's parts. The lanes of a mask may have any width, so that one need not be
// resized between a comparison and its use.
type vector struct {
	typ   graph.Type // what the parts hold together, never a vector of I1
	parts []graph.Node
}

func isMask(t graph.Type) bool { return t.IsVector() && t.Elem() == graph.I1 }

func ceilPowerOfTwo(n int) int { return 1 << bits.Len(uint(n-1)) }

// held is the type that stands for t. Masks fill 128 bits if they can, which is how LLVM passes them.
func held(t graph.Type) graph.Type {
	if !isMask(t) {
		return t
	}
	return graph.Vector(graph.Int(int64(min(max(128/ceilPowerOfTwo(t.Lanes()), 8), 64))), t.Lanes())
}

// partLanes is how many of t's lanes one part has. It is 1 if the parts are scalars.
func (v vectors) partLanes(t graph.Type) int {
	if !v.hasMachineLanes(t) {
		return 1
	}
	return min(ceilPowerOfTwo(t.Lanes()), v.machine.VectorBits()/int(t.Elem().Bits()))
}

func (v vectors) partType(t graph.Type) graph.Type {
	if lanes := v.partLanes(t); lanes > 1 {
		return graph.Vector(t.Elem(), lanes)
	}
	return t.Elem()
}

func partsFor(lanes, each int) int { return (lanes + each - 1) / each }

func (v vectors) layout(t graph.Type) (graph.Type, int) {
	if !t.IsVector() || v.machine.Holds(t) || v.keeps(t) {
		return t, 0
	}
	return v.partType(held(t)), partsFor(t.Lanes(), v.partLanes(held(t)))
}

func (v vectors) affects(n graph.Node) bool {
	isCutMask := func(t graph.Type) bool { return isMask(t) && !v.keeps(t) }
	return involves(v.g, n, graph.Type.IsVector) && (involves(v.g, n, isCutMask) || !v.supports(n))
}

func (v vectors) parts(n graph.Node) []graph.Node {
	return v.resized(v.operand(n), held(v.g.Type(n)).Elem()).parts
}

func (v vectors) operand(n graph.Node) vector {
	g, t := v.g, v.g.Type(n)
	switch {
	case !v.splitter.splits(t) && !isMask(t):
		return vector{t, []graph.Node{n}}
	case g.Op(n) == graph.Const:
		return v.constant(n)
	case v.keeps(t):
		return v.widened(n)
	case !isMask(t):
		return vector{t, v.splitter.made[n]}
	}
	parts := v.splitter.made[n]
	return vector{graph.Vector(g.Type(parts[0]).Elem(), t.Lanes()), parts}
}

func (v vectors) expand(n graph.Node) []graph.Node {
	t := v.g.Type(n)
	if whole := v.asBits(n); whole != graph.None {
		return []graph.Node{whole}
	}
	parts := v.expandParts(n)
	if v.keeps(t) {
		return []graph.Node{v.narrowed(t, parts)}
	}
	return parts
}

func (v vectors) expandParts(n graph.Node) []graph.Node {
	g := v.g
	op, t, in := g.Op(n), g.Type(n), g.Operands(n)
	switch op {
	case graph.Load, graph.Proj:
		return v.load(n).parts
	case graph.Store, graph.Ordered:
		v.store(n)
		return nil
	case graph.Bitcast:
		return v.bitcast(t, in[0])
	case graph.Splat:
		return v.splat(held(t), g.Resize(graph.Sext, held(t).Elem(), in[0])).parts
	case graph.Extract:
		return []graph.Node{v.extract(in[0], in[1])}
	case graph.Insert:
		return v.insert(in[0], in[1], in[2]).parts
	case graph.Shuffle:
		return v.shuffle(n).parts
	case ir.SumDistances, ir.SumProducts:
		x, y := v.operand(in[0]).parts, v.operand(in[1]).parts
		return generate(len(x), func(i int) graph.Node { return g.Make(op, v.partType(t), 0, graph.None, x[i], y[i]) })
	}
	if result, ok := v.inRegisters(n); ok {
		return result.parts
	}
	return v.byLanes(n).parts
}

// byLanes does n's operation on scalars.
func (v vectors) byLanes(n graph.Node) vector {
	g, t := v.g, v.g.Type(n)
	var operands [][]graph.Node
	for _, in := range g.Operands(n) {
		if g.Type(in).IsVector() {
			operands = append(operands, v.lanesOf(in))
		} else {
			operands = append(operands, slices.Repeat([]graph.Node{in}, t.Lanes()))
		}
	}
	return v.build(t, generate(t.Lanes(), func(lane int) graph.Node {
		scalars := generate(len(operands), func(i int) graph.Node { return operands[i][lane] })
		return g.MakeFlagged(g.Op(n), g.Flags(n), t.Elem(), g.Aux(n), g.ControlOf(n), scalars...)
	}))
}

// inRegisters does n's operation on whole parts, if there are instructions for that.
func (v vectors) inRegisters(n graph.Node) (vector, bool) {
	g := v.g
	op, t, in := g.Op(n), g.Type(n), g.Operands(n)
	from := g.Type(in[0])
	plain := func(t graph.Type, x ...graph.Node) graph.Node { return v.step(op, t, g.Aux(n), x...) }
	switch {
	case op >= graph.UDiv && op <= graph.SRem:
		return v.divided(n)
	case op.Traps() || op == graph.Overflows:
		return vector{}, false
	case op == graph.Select && !isMask(t):
		return v.choose(in[0], v.operand(in[1]), v.operand(in[2]))
	case (op == graph.Cmp || op == graph.FCmp) && !isMask(from):
		return v.apply(asIntegers(from), func(t graph.Type, x ...graph.Node) graph.Node {
			return v.try(graph.Sext, t, 0, plain(graph.Vector(graph.I1, t.Lanes()), x...))
		}, v.operand(in[0]), v.operand(in[1]))
	case (op == graph.Sext || op == graph.Zext) && isMask(from) && v.partLanes(t) > 1:
		mask := v.resized(v.operand(in[0]), t.Elem())
		if op == graph.Sext {
			return mask, true
		}
		return vector{t, generate(len(mask.parts), func(i int) graph.Node { return ir.Neg(g, mask.parts[i]) })}, true
	case (op == graph.And || op == graph.Or || op == graph.Xor) && isMask(t):
		x := v.operand(in[0])
		return v.apply(x.typ, plain, x, v.resized(v.operand(in[1]), x.typ.Elem()))
	case op == graph.Trunc && isMask(t):
		return v.apply(from, func(t graph.Type, x ...graph.Node) graph.Node {
			lowest := g.Binary(graph.And, x[0], g.Convert(graph.Splat, t, g.Const(t.Elem(), 1)))
			return g.Convert(graph.Sext, t, g.CompareConst(graph.Ne, lowest, 0))
		}, v.operand(in[0]))
	case involves(g, n, isMask):
		return vector{}, false
	}
	var operands []vector
	for _, x := range in {
		operands = append(operands, v.operand(x))
	}
	for op == graph.Trunc && v.hasMachineLanes(t) && v.fillsPairs(operands[0]) {
		if operands[0] = v.truncated(operands[0]); operands[0].typ == t {
			return operands[0], true
		}
	}
	return v.apply(t, plain, operands...)
}

// fillsPairs reports whether x is an even number of long registers, with no lane to spare.
func (v vectors) fillsPairs(x vector) bool {
	part := v.g.Type(x.parts[0])
	areFull := len(x.parts)*part.Lanes() == x.typ.Lanes()
	return part.IsVector() && part.Bits() > blockBits && len(x.parts)%2 == 0 && areFull
}

func asIntegers(t graph.Type) graph.Type { return graph.Vector(graph.Int(t.Elem().Bits()), t.Lanes()) }

func (v vectors) choose(cond graph.Node, x, y vector) (vector, bool) {
	g := v.g
	if !g.Type(cond).IsVector() {
		part := func(i int) graph.Node { return g.Select(cond, x.parts[i], y.parts[i]) }
		return vector{x.typ, generate(len(x.parts), part)}, true
	}
	if v.partLanes(x.typ) == 1 {
		return vector{}, false
	}
	return v.apply(x.typ, func(t graph.Type, in ...graph.Node) graph.Node {
		return v.try(graph.Select, t, 0, v.condition(in[0]), in[1], in[2])
	}, v.resized(v.operand(cond), asIntegers(x.typ).Elem()), x, y)
}

// condition turns one part of a mask back into a comparison.
func (v vectors) condition(mask graph.Node) graph.Node {
	if g := v.g; g.Op(mask) == graph.Sext && isMask(g.Type(g.Left(mask))) {
		return g.Left(mask)
	}
	return v.g.CompareConst(graph.Slt, mask, 0)
}

// A partMaker computes one part, of type t, from those of the operands.
type partMaker func(t graph.Type, in ...graph.Node) graph.Node

// apply computes a result of type t lane by lane, in steps of as many lanes as the widest type allows.
// It fails if some type has no registers, or if step returns None.
func (v vectors) apply(t graph.Type, step partMaker, operands ...vector) (vector, bool) {
	lanes := v.partLanes(t)
	for _, x := range operands {
		lanes = min(lanes, v.partLanes(x.typ))
	}
	if lanes == 1 {
		return vector{}, false
	}
	pieces := make([]graph.Node, partsFor(t.Lanes(), lanes))
	for i := range pieces {
		in := generate(len(operands), func(k int) graph.Node { return v.piece(operands[k], i*lanes, lanes) })
		if pieces[i] = step(graph.Vector(t.Elem(), lanes), in...); pieces[i] == graph.None {
			return vector{}, false
		}
	}
	for ; lanes < v.partLanes(t); lanes *= 2 {
		halves := pieces
		pieces = generate(partsFor(len(halves), 2), func(i int) graph.Node {
			return pick(v.g, halves[2*i], halves[min(2*i+1, len(halves)-1)], sequence(0, 2*lanes))
		})
	}
	return vector{t, pieces}, true
}

// piece is a run of x's lanes that lies within one part.
func (v vectors) piece(x vector, first, count int) graph.Node {
	each := v.partLanes(x.typ)
	part := x.parts[first/each]
	if count == each {
		return part
	}
	// An extension can take its operand from memory, and then needs no shuffle.
	if g, t := v.g, graph.Vector(x.typ.Elem(), count); g.Op(part) == graph.Load && t.Bits() >= 32 {
		at, address := ir.Before(g, part), g.Offset(g.In(part, graph.InAddress), int64(first%each)*t.Elem().Bytes())
		return at.Load(t, address, graph.Access(0).InSlice(g.Access(part).Slice()))
	}
	return pick(v.g, part, part, sequence(first%each, count))
}

func sequence(first, count int) []int64 {
	lanes := make([]int64, count)
	for i := range lanes {
		lanes[i] = int64(first + i)
	}
	return lanes
}

func pick(g *graph.Graph, a, b graph.Node, lanes []int64) graph.Node {
	picks := ir.VectorConst(g, graph.Vector(graph.I32, len(lanes)), lanes)
	return g.Make(graph.Shuffle, graph.Vector(g.Type(a).Elem(), len(lanes)), 0, graph.None, a, b, picks)
}

// resized gives a mask lanes of another width.
func (v vectors) resized(x vector, elem graph.Type) vector {
	t := graph.Vector(elem, x.typ.Lanes())
	if t == x.typ {
		return x
	}
	if !slices.ContainsFunc(x.parts, func(part graph.Node) bool { return v.g.Op(part) != graph.Const }) {
		return v.build(t, v.lanes(x, elem))
	}
	if part := x.parts[0]; v.g.Op(part) == graph.Sext && len(x.parts) == 1 && v.machine.Holds(t) {
		if mask := v.g.Left(part); v.keeps(v.g.Type(mask)) {
			return vector{t, []graph.Node{v.g.Convert(graph.Sext, t, mask)}}
		}
	}
	op := graph.Sext
	if t.Bits() < x.typ.Bits() {
		op = graph.Trunc
	}
	convert := func(t graph.Type, in ...graph.Node) graph.Node { return v.try(op, t, 0, in...) }
	if result, ok := v.apply(t, convert, x); ok {
		return result
	}
	return v.build(t, v.lanes(x, elem))
}
