package vectorize

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
)

// reduction is a phi that gathers a value from each iteration, in any order. Each lane gathers a part.
type reduction struct {
	phi graph.Node
	op  graph.Op // an associative operation; FCmp for the least or greatest float; Select for the latest value

	wins   graph.FloatCond // for FCmp
	latest graph.Node      // for Select: the affine value that some iterations assign
}

// classifyPhis requires each phi that is neither memory nor a counter to be a reduction or a recurrence.
func (v *Vectorizer) classifyPhis() bool {
	g := v.g
	for i := range v.phis {
		m := &v.body[i]
		switch t, next := g.Type(m.node), v.member(v.next(m.node)); {
		case t == graph.Memory || m.Affine:
		case !isLane(t) && t != graph.I1:
			return v.refuse("it carries a value of type " + t.String())
		case next == nil || next.follows&(1<<i) == 0:
			v.recurrences = append(v.recurrences, m.node)
		default:
			v.reductions = append(v.reductions, reduction{phi: m.node})
			m.chain = len(v.reductions)
		}
	}
	sound := true
	for i := v.phis; i < len(v.body); i++ {
		sound = sound && v.extendChain(&v.body[i])
	}
	for i, r := range v.reductions {
		sound = sound && r.op != graph.Dead && v.chainOf(v.next(r.phi)) == 1+i
	}
	for _, b := range v.blocks {
		branch := v.Schedule.Blocks[b].End
		sound = sound && (!isBranch(g.Op(branch)) || v.chainOf(g.In(branch, graph.InCondition)) == 0)
	}
	for _, phi := range v.recurrences {
		sound = sound && v.chainOf(v.next(phi)) == 0
	}
	return sound || v.refuse("each iteration needs a result of the one before")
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
	g, n := v.g, m.node
	chain, uses := 0, 0
	for _, in := range g.Operands(n) {
		if c := v.chainOf(in); c != 0 {
			if chain != 0 && c != chain {
				return false
			}
			chain, uses = c, uses+1
		}
	}
	if uses == 0 {
		return true
	}
	r := &v.reductions[chain-1]
	switch op := g.Op(n); {
	case op == graph.Store:
		// The final result may be stored to one place, which is done after the loop.
		return uses == 1 && g.In(n, graph.InValue) == v.next(r.phi) && v.isFixed(g.In(n, graph.InAddress))
	case op == graph.FCmp:
		return uses == 1 && v.extremeOf(ir.SoleUser(g, n)) != 0
	case v.extremeOf(n) != 0:
		wins := v.extremeOf(n)
		m.chain, r.wins = chain, r.wins|wins
		return uses == 1 && r.wins == wins && r.gathersBy(graph.FCmp)
	case v.choices(n) != nil:
		m.chain = chain
		return (v.isJoin(n) || v.chainOf(g.In(n, graph.InCondition)) == 0) && v.choosesWithin(n, r)
	}
	m.chain = chain
	return uses == 1 && r.gathersBy(v.gathering(n))
}

func (r *reduction) gathersBy(op graph.Op) bool {
	if r.op == graph.Dead {
		r.op = op
	}
	return r.op == op && op != graph.Dead
}

// choosesWithin reports whether n picks among running results, or assigns the one affine value of r.
func (v *Vectorizer) choosesWithin(n graph.Node, r *reduction) bool {
	for _, choice := range v.choices(n) {
		if v.chainOf(choice) != 0 {
			continue
		}
		if !v.Of(choice).Affine || r.latest != graph.None && r.latest != choice || !r.gathersBy(graph.Select) {
			return false
		}
		r.latest = choice
	}
	return true
}

// gathering is the associative operation by which n gathers into its operand of a chain, or Dead.
func (v *Vectorizer) gathering(n graph.Node) graph.Op {
	g, op := v.g, v.g.Op(n)
	if g.Type(n).IsFloat() && g.Flags(n)&graph.Reassociates == 0 {
		v.refuse("a sum or product of floats must keep its order")
		return graph.Dead
	}
	switch fromLeft := v.chainOf(g.Left(n)) != 0; {
	case op == graph.Sub && fromLeft:
		return graph.Add
	case op == graph.FSub && fromLeft, op == ir.FusedMulAdd && v.chainOf(g.In(n, ir.InAddend)) != 0:
		return graph.FAdd
	}
	switch op {
	case graph.Add, graph.Mul, graph.And, graph.Or, graph.Xor, graph.UMin, graph.UMax, graph.SMin, graph.SMax,
		graph.FAdd, graph.FMul:
		return op
	}
	return graph.Dead
}

// extremeOf is FloatLess or FloatGreater if n is the lesser or the greater of two floats, and it cannot
// matter in which order a number of those are taken. Otherwise it is zero.
func (v *Vectorizer) extremeOf(n graph.Node) graph.FloatCond {
	const orderless = graph.NoNaNs | graph.NoSignedZeros
	const ordering = graph.FloatLess | graph.FloatGreater
	g := v.g
	if g.Op(n) != graph.Select {
		return 0
	}
	cond, choices := g.In(n, graph.InCondition), v.choices(n)
	if g.Op(cond) != graph.FCmp || g.Flags(cond)&orderless != orderless {
		return 0
	}
	switch wins := graph.FloatCond(g.Aux(cond)) & ordering; {
	case wins == 0 || wins == ordering:
	case slices.Equal(choices, g.Operands(cond)):
		return wins
	case choices[0] == g.Right(cond) && choices[1] == g.Left(cond):
		return wins ^ ordering
	}
	return 0
}

// countsIterations reports whether r needs to know which iteration assigned it last.
func (v *Vectorizer) countsIterations(r reduction) bool {
	return r.op == graph.Select && !v.isFixed(r.latest)
}
