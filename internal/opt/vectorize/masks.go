package vectorize

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/analysis/ranges"
)

// All of a loop's blocks run one after the other. A mask says for which lanes each would have.

// everyLane is the mask that needs no step.
const everyLane ref = 0

// blockSet has a bit for each of shape.blocks.
type blockSet uint64

// only is the set of one block, which is empty for a block outside the loop.
func (v *Vectorizer) only(b cfg.Block) blockSet {
	if i := slices.Index(v.blocks, b); i >= 0 {
		return 1 << i
	}
	return 0
}

// onward is the set of b's successors within one iteration.
func (v *Vectorizer) onward(b cfg.Block) (set blockSet) {
	for _, next := range v.Schedule.Succs(b) {
		set |= v.only(next)
	}
	return set &^ 1
}

// passes reports whether each iteration that reaches from, and does not leave the loop, runs one of some blocks.
func (v *Vectorizer) passes(from cfg.Block, some blockSet) bool {
	for i, b := range slices.Backward(v.blocks) {
		if next := v.onward(b); next != 0 && next&^some == 0 {
			some |= 1 << i
		}
		if b == from {
			return some>>i&1 != 0
		}
	}
	return false
}

// leadsTo reports whether one iteration can run from, and then to.
func (v *Vectorizer) leadsTo(from, to cfg.Block) bool {
	reached := v.only(from)
	for i, b := range v.blocks {
		if reached>>i&1 != 0 {
			reached |= v.onward(b)
		}
	}
	return reached&v.only(to) != 0
}

// guardOf is the first block that runs exactly when b does.
func (v *Vectorizer) guardOf(b cfg.Block) cfg.Block {
	for b != v.blocks[0] && v.passes(v.Schedule.Idom(b), v.only(b)) {
		b = v.Schedule.Idom(b)
	}
	return b
}

// maskOf is for the lanes that run b.
func (v *Vectorizer) maskOf(b cfg.Block) ref { return v.maskBetween(v.blocks[0], b) }

// maskBetween says which of the lanes that run from, a dominator of b, go on to b.
func (v *Vectorizer) maskBetween(from, b cfg.Block) ref {
	if v.passes(from, v.only(b)) {
		return everyLane
	}
	b = v.guardOf(b)
	mask, known := v.masks[[2]cfg.Block{from, b}]
	if known {
		return mask
	}
	for i, pred := range v.Schedule.Preds(b) {
		if edge := v.maskBetween(from, pred); i > 0 {
			mask = v.either(mask, edge)
		} else if way := v.Schedule.Blocks[b].Head; v.g.Op(way) == graph.Proj {
			mask = v.both(edge, v.taking(way))
		} else {
			mask = edge
		}
	}
	v.masks[[2]cfg.Block{from, b}] = mask
	return mask
}

// taking is the mask of the lanes for which an If or a Switch would go a given way.
func (v *Vectorizer) taking(way graph.Node) ref {
	if v.g.Op(v.g.ControlOf(way)) == graph.Switch {
		return v.takingCase(way)
	}
	mask := v.widen(v.conditionOf(way))
	if v.g.Aux(way) == graph.ProjTrue {
		return mask
	}
	return v.negated(mask)
}

// takingCase is taking for a Switch. Its default is for the lanes that match no case of another way.
func (v *Vectorizer) takingCase(way graph.Node) ref {
	g, x := v.g, v.conditionOf(way)
	if !isLane(g.Type(x)) {
		return v.giveUp(graph.I1, "it switches on a value of type "+g.Type(x).String())
	}
	t, extend := v.shortestLane(g.Type(x), x)
	never, isDefault := v.constant(graph.I1, 0), g.Aux(way) == 0
	matches := never
	for _, c := range g.Switches[g.Aux(g.ControlOf(way))].Cases {
		counts := c.Way != 0 && (isDefault || int64(c.Way) == g.Aux(way))
		if !counts || !ranges.Exactly(g.Type(x), c.Value).Survives(t, extend) {
			continue
		}
		equal := v.make(graph.Cmp, graph.I1, int64(graph.Eq), v.low(x, t), v.constant(t, c.Value))
		if matches != never {
			equal = v.either(matches, equal)
		}
		matches = equal
	}
	if isDefault {
		return v.negated(matches)
	}
	return matches
}

func (v *Vectorizer) negated(mask ref) ref {
	switch s := v.steps[mask]; s.op {
	case graph.Cmp:
		s.aux = int64(graph.Cond(s.aux).Negated())
		return v.put(s)
	case graph.FCmp:
		s.aux ^= int64(2*graph.FloatUnordered - 1) // every outcome
		return v.put(s)
	}
	return v.withConst(graph.Xor, mask, -1)
}

func (v *Vectorizer) both(x, y ref) ref {
	if x == everyLane || y == everyLane {
		return max(x, y)
	}
	return v.make(graph.And, graph.I1, 0, x, y)
}

func (v *Vectorizer) either(x, y ref) ref {
	if x == everyLane || y == everyLane {
		return everyLane
	}
	return v.make(graph.Or, graph.I1, 0, x, y)
}

// blend takes x in the lanes of a mask, and else y.
func (v *Vectorizer) blend(mask, x, y ref) ref {
	switch never, always := v.constant(graph.I1, 0), v.constant(graph.I1, -1); {
	case mask == everyLane || x == y:
		return x
	case y == never:
		return v.both(mask, x)
	case x == always:
		return v.either(mask, y)
	case v.steps[x].elem == graph.I1:
		return v.either(v.both(mask, x), v.both(v.negated(mask), y))
	}
	return v.make(graph.Select, v.steps[x].elem, 0, mask, x, y)
}

// choose plans a Select or a join, given the vector of each of its choices.
func (v *Vectorizer) choose(n graph.Node, vectorOf func(choice graph.Node) ref) ref {
	g, s := v.g, v.Schedule
	if g.Op(n) == graph.Select {
		cond := v.widen(g.In(n, graph.InCondition))
		return v.blend(cond, vectorOf(g.In(n, graph.InIfTrue)), vectorOf(g.In(n, graph.InIfFalse)))
	}
	// The commonest value needs no mask.
	join, usual, most := s.BlockOf(n), graph.None, 0
	for _, choice := range g.Operands(n) {
		others := slices.DeleteFunc(slices.Clone(g.Operands(n)), func(n graph.Node) bool { return n == choice })
		if count := len(g.Operands(n)) - len(others); count >= most {
			usual, most = choice, count
		}
	}
	result := vectorOf(usual)
	for _, pred := range s.Preds(join) {
		if choice := g.In(n, s.Blocks[pred].Way); choice != usual {
			result = v.blend(v.maskBetween(s.Idom(join), pred), vectorOf(choice), result)
		}
	}
	return result
}
