package vectorize

import (
	"slices"

	"pablo/graph"
	"pablo/internal/analysis/ranges"
	"pablo/internal/ir"
	"pablo/internal/ir/eval"
)

// accumulator is the vector in which a reduction gathers, before and after one step of the vector loop.
type accumulator struct{ before, after ref }

// planReduction plans the ith.
func (v *Vectorizer) planReduction(i int) (a accumulator) {
	r, t := v.reductions[i], v.g.Type(v.reductions[i].phi)
	start := func(elem graph.Type, folds uint8) ref {
		return v.put(step{kind: accumulating, elem: elem, aux: int64(i), folds: folds})
	}
	if r.op == graph.Select {
		// Each lane notes that it has assigned, or in which iteration it did last.
		mark := v.constant(v.narrowestInt(), -1)
		if v.countsIterations(r) {
			mark = v.put(step{kind: numbering, elem: graph.I32})
		}
		a.before = start(v.steps[mark].elem, 0)
		a.after = v.marked(v.next(r.phi), a.before, mark)
		return a
	}
	if r.op == graph.Add && t != graph.I1 {
		if sums := v.foldedTerms(v.next(r.phi), t); sums != 0 {
			s := v.steps[sums]
			a.before = start(s.elem, s.folds)
			a.after = v.make(graph.Add, s.elem, 0, a.before, sums)
			return a
		}
	}
	a.before = start(t, 0)
	*v.vectorSlot(r.phi, t) = a.before
	a.after = v.widen(v.next(r.phi))
	return a
}

// marked follows the choices that lead to n, with mark in place of the value that is assigned.
func (v *Vectorizer) marked(n graph.Node, before, mark ref) ref {
	switch {
	case v.chainOf(n) == 0:
		return mark
	case v.choices(n) == nil:
		return before
	}
	made := v.vectorSlot(n, graph.I8)
	if *made == 0 {
		*made = v.choose(n, func(choice graph.Node) ref { return v.marked(choice, before, mark) })
	}
	return *made
}

// narrowestInt is as long as the shortest element that the loop moves, and so as long as most of its masks.
func (v *Vectorizer) narrowestInt() graph.Type {
	bits := int64(32)
	for i, gr := range v.groups {
		if i == 0 || gr.elem.Bits() < bits {
			bits = gr.elem.Bits()
		}
	}
	return graph.Int(bits)
}

// foldedTerms plans a vector whose lanes add up to what the iterations add to a sum of type t, whose running
// result is n. It has fewer lanes than they, for instructions that add short neighbours lengthen lanes with no
// shuffle. It is zero if that is no gain.
func (v *Vectorizer) foldedTerms(n graph.Node, t graph.Type) ref {
	g := v.g
	isPlain := g.Op(n) == graph.Add && slices.Contains(g.Operands(n), v.reductions[v.chainOf(n)-1].phi)
	if isPlain && t.Bits() >= 32 {
		if sums := v.foldedProducts(v.termOf(n), t); sums != 0 {
			return sums
		}
	}
	budget := maxBlocks
	bounds := v.addedBounds(n, &budget)
	switch narrowest := v.narrowestInt(); {
	case budget < 0:
	case narrowest == graph.I8 && t.Bits() > 8 && bounds.Survives(graph.I8, graph.Zext):
		var x, y ref
		if isPlain {
			x, y = v.byteDifference(v.termOf(n))
		}
		if x == 0 {
			x, y = v.added(n, graph.I8), v.constant(graph.I8, 0)
		}
		return v.put(step{op: ir.SumDistances, elem: graph.I64, in: [3]ref{x, y}, folds: 3})
	case narrowest.Bits() <= 16 && t.Bits() >= 32 && bounds.Survives(graph.I16, graph.Sext):
		return v.sumPairs(v.added(n, graph.I16), v.constant(graph.I16, 1), t)
	}
	return 0
}

// termOf is the operand of an operation of a chain that is not of the chain.
func (v *Vectorizer) termOf(n graph.Node) graph.Node {
	if v.chainOf(v.g.Left(n)) != 0 {
		return v.g.Right(n)
	}
	return v.g.Left(n)
}

// foldedProducts takes a product of two numbers that fit 16 bits, or gives zero.
func (v *Vectorizer) foldedProducts(term graph.Node, t graph.Type) ref {
	g := v.g
	product := v.unextended(term)
	if g.Op(product) != graph.Mul || g.Type(product).Bits() < 32 || v.member(product) == nil {
		return 0
	}
	x, y := g.Left(product), g.Right(product)
	// Two products may together wrap in 32 bits, which matters if the sum has more.
	pairFits := t == graph.I32 || v.boundsOf(term).Survives(graph.Int(31), graph.Sext)
	if !pairFits || !v.boundsOf(x).Union(v.boundsOf(y)).Survives(graph.I16, graph.Sext) {
		return 0
	}
	return v.sumPairs(v.low(x, graph.I16), v.low(y, graph.I16), t)
}

// unextended is the value that n extends without changing its signed value, or else n.
func (v *Vectorizer) unextended(n graph.Node) graph.Node {
	if g := v.g; g.Op(n) == graph.Sext || g.Op(n) == graph.Zext && v.boundsOf(g.Left(n)).IsNonNegative() {
		return g.Left(n)
	}
	return n
}

func (v *Vectorizer) sumPairs(x, y ref, t graph.Type) ref {
	return v.resized(v.put(step{op: ir.SumProducts, elem: graph.I32, in: [3]ref{x, y}, folds: 1}), graph.Sext, t)
}

// addedBounds holds what one iteration has added to a sum when its running result is n.
func (v *Vectorizer) addedBounds(n graph.Node, budget *int) ranges.Interval {
	g, t := v.g, v.g.Type(n)
	*budget--
	switch choices := v.choices(n); {
	case *budget < 0 || choices == nil && g.Op(n) == graph.Phi:
		return ranges.Exactly(t, 0)
	case choices != nil:
		bounds := ranges.Empty
		for _, choice := range choices {
			bounds = bounds.Union(v.addedBounds(choice, budget))
		}
		return bounds
	}
	term := v.termOf(n)
	before := g.Operands(n)[1-slices.Index(g.Operands(n), term)]
	return ranges.Transfer(eval.Of(g, n), 0, v.addedBounds(before, budget), v.boundsOf(term))
}

// added plans the same in lanes of t.
func (v *Vectorizer) added(n graph.Node, t graph.Type) ref {
	g, zero := v.g, v.constant(t, 0)
	switch {
	case v.choices(n) != nil:
		return v.choose(n, func(choice graph.Node) ref { return v.added(choice, t) })
	case g.Op(n) == graph.Phi:
		return zero
	}
	term := v.termOf(n)
	before := v.added(g.Operands(n)[1-slices.Index(g.Operands(n), term)], t)
	if before == zero && g.Op(n) == graph.Add {
		return v.low(term, t)
	}
	return v.make(g.Op(n), t, 0, before, v.low(term, t))
}

// neutral is the vector with which an accumulator starts, given the reduction's value so far.
func (v *Vectorizer) neutral(r reduction, t graph.Type, start graph.Node) graph.Node {
	g, elem := v.g, t.Elem()
	switch r.op {
	case graph.Add, graph.Xor, graph.Select:
		start = g.Const(elem, 0)
	case graph.Mul:
		start = g.Const(elem, 1)
	case graph.FAdd:
		start = g.Const(elem, -1<<(elem.Bits()-1)) // to add -0 changes nothing
	case graph.FMul:
		start = g.Const(elem, eval.FloatPattern(elem, 1))
	}
	return splat(g, t, start) // for the others, to take a value twice changes nothing
}

// reduce gathers the accumulators of a vector loop into the value that r had before it.
func (v *Vectorizer) reduce(r reduction, start graph.Node, parts []graph.Node) graph.Node {
	g := v.g
	combine := func(x, y graph.Node) graph.Node {
		switch r.op {
		case graph.Select:
			return g.Binary(graph.UMax, x, y)
		case graph.FCmp:
			mask := graph.Vector(graph.I1, g.Type(x).Lanes())
			return g.Select(g.Make(graph.FCmp, mask, int64(r.wins), graph.None, x, y), x, y)
		}
		return g.Binary(r.op, x, y)
	}
	total := gathered(parts, combine)
	if t := g.Type(total); t.Elem() == graph.I1 {
		total = g.Convert(graph.Sext, graph.Vector(graph.I8, t.Lanes()), total)
	}
	total = foldLanes(g, total, combine)
	if r.op != graph.Select {
		if g.Type(start).IsInt() {
			total = g.Resize(graph.Sext, g.Type(start), total)
		}
		return combine(start, total)
	}
	iteration := g.BinaryConst(graph.Add, g.Resize(graph.Zext, graph.I64, total), -1)
	return g.Select(g.CompareConst(graph.Ne, total, 0), v.At(r.latest, iteration), start)
}
