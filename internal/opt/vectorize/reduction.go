package vectorize

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
)

// reduction is a phi that gathers a value from each iteration, in any order.
type reduction struct {
	phi graph.Node
	op  graph.Op
}

// findReductions requires one of each phi that is neither memory nor a counter.
func (v *Vectorizer) findReductions() bool {
	for i := range v.body {
		m := &v.body[i]
		switch t := v.g.Type(m.node); {
		case v.g.Op(m.node) != graph.Phi:
			if !v.extendChain(m) {
				return false
			}
		case t == graph.Memory || m.Affine:
		case !t.IsInt() || !isLane(t):
			return false
		default:
			v.reductions = append(v.reductions, reduction{phi: m.node})
			m.chain = len(v.reductions)
		}
	}
	for i, r := range v.reductions {
		if r.op == graph.Dead || v.chainOf(v.g.In(r.phi, v.back)) != 1+i {
			return false
		}
	}
	return true
}

func (v *Vectorizer) chainOf(n graph.Node) int {
	if m := v.member(n); m != nil {
		return m.chain
	}
	return 0
}

// extendChain reports whether m leaves running results alone, or only gathers more into one.
// Nothing else may see one, since each lane holds just a part of it.
func (v *Vectorizer) extendChain(m *member) bool {
	g, op := v.g, v.g.Op(m.node)
	uses := 0
	for _, in := range g.Operands(m.node) {
		if chain := v.chainOf(in); chain != 0 {
			m.chain, uses = chain, uses+1
		}
	}
	if uses == 0 {
		return true
	}
	switch op {
	case graph.Select:
		return uses == 2 && v.chainOf(g.In(m.node, graph.InIfTrue)) == v.chainOf(g.In(m.node, graph.InIfFalse))
	case graph.Sub:
		if op = graph.Add; v.chainOf(g.Left(m.node)) == 0 {
			return false
		}
	case graph.Add, graph.And, graph.Or, graph.Xor, graph.UMin, graph.UMax, graph.SMin, graph.SMax:
	default:
		return false
	}
	r := &v.reductions[m.chain-1]
	if r.op == graph.Dead {
		r.op = op
	}
	return uses == 1 && r.op == op
}

// makeReduction gathers a part in each lane, and folds the lanes together after the loop.
func (v *Vectorizer) makeReduction(r reduction) {
	g, t := v.g, v.g.Type(r.phi)
	start, last := v.First(r.phi), g.In(r.phi, v.back)
	// For the other operations, taking a value twice changes nothing.
	neutral := start
	if r.op == graph.Add || r.op == graph.Xor {
		neutral = g.Const(t, 0)
	}
	var partial, total graph.Node
	if term := v.termOf(r); term != graph.None {
		sums := v.folded(term, t)
		partial = g.AddPhi(v.head, g.Type(sums))
		total = g.Binary(graph.Add, partial, sums)
		v.cost += v.registersFor(t.Bits() * int64(g.Type(sums).Lanes()) / int64(v.lanes))
		g.SetInput(partial, entryInput, g.Const(g.Type(sums), 0))
	} else {
		partial = g.AddPhi(v.head, v.vectorOf(t))
		*v.vectorSlot(r.phi, t) = partial
		total = v.widen(last)
		g.SetInput(partial, entryInput, v.splat(neutral))
	}
	g.SetInput(partial, backInput, total)
	for lanes := g.Type(total).Lanes() / 2; lanes > 1; lanes /= 2 {
		total = g.Binary(r.op, v.run(total, 0, lanes), v.run(total, lanes, lanes))
	}
	for lane := range int64(2) {
		start = g.Binary(r.op, start, g.Make(graph.Extract, t, 0, graph.None, total, g.Const(graph.I64, lane)))
	}
	v.member(last).result = start
}

// termOf is what each iteration adds to a plain sum, or None if r is anything else.
func (v *Vectorizer) termOf(r reduction) graph.Node {
	last := v.g.In(r.phi, v.back)
	if i := slices.Index(v.g.Operands(last), r.phi); v.g.Op(last) == graph.Add && i >= 0 {
		return v.g.Operands(last)[1-i]
	}
	return graph.None
}

// run is count of a vector's lanes, from first on.
func (v *Vectorizer) run(vector graph.Node, first, count int) graph.Node {
	g, picks := v.g, make([]int64, count)
	for i := range picks {
		picks[i] = int64(first + i)
	}
	t := graph.Vector(g.Type(vector).Elem(), count)
	lanes := ir.VectorConst(g, graph.Vector(graph.I32, count), picks)
	return g.Make(graph.Shuffle, t, 0, graph.None, vector, vector, lanes)
}
