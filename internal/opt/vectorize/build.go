package vectorize

import (
	"slices"

	"pablo/graph"
)

// The inputs of a new loop's Region.
const (
	entryInput = 1
	backInput  = 2
)

func (v *Vectorizer) makeVectorLoops() bool {
	g := v.g
	hazards, mostLanes := v.findHazards()
	if mostLanes < 2 {
		return v.refuse("an iteration needs what the one before it has stored")
	}
	finishes := !v.readsAhead && v.canFinish()
	count := v.countIterations(finishes, v.readsAhead)
	if !v.chooseStages(mostLanes, count) {
		return false
	}
	least := v.long.iterations()
	if v.short.lanes != 0 {
		least = v.short.lanes
	}
	// To read ahead is safe only if the next iteration also goes as the analysis says.
	foreseen := count
	if v.readsAhead {
		foreseen, least = g.BinaryConst(graph.Add, count, 1), least+1
	}
	v.checkAssumptions(foreseen, least)
	v.checkHazards(hazards, g.Const(graph.I64, int64(v.long.lanes)), foreseen)
	if v.refused() || !v.permit("vectorize a loop") {
		return false
	}
	skipped, p := v.branchOnChecks()
	none, done := g.Const(graph.I64, 0), g.BinaryConst(graph.And, count, -int64(v.long.iterations()))
	if v.short.lanes == 0 {
		p = v.makeLoop(v.long, p, none, done)
	} else {
		p = v.makeLoopIfAny(v.long, p, none, done, passChance)
		from := done
		done = g.BinaryConst(graph.And, count, -int64(v.short.lanes))
		p = v.makeLoopIfAny(v.short, p, from, done, graph.Certain/4)
	}
	v.join(skipped, p, done, finishes)
	return true
}

func (v *Vectorizer) makeLoopIfAny(s stage, p point, from, to graph.Node, chance graph.Probability) point {
	cond := v.g.Compare(graph.Ne, from, to)
	if v.g.Is(cond, 0) {
		return p
	}
	some, none := v.branch(p, cond, chance)
	return v.merge(v.makeLoop(s, some, from, to), none)
}

// builder makes one vector loop from the plan.
type builder struct {
	*Vectorizer
	stage
	head        graph.Node // its Region
	from, index graph.Node // the first iteration of the loop, and of its body at hand
	ahead       int64      // how many iterations the copies before the one at hand have done
	entry       point

	vectors []graph.Node // by step, for the copy at hand
	carried []carriedValue
	states  []graph.Node         // by phi of the old header, for those of memory: the state at hand
	parts   [][]graph.Node       // by reduction: what each copy leaves
	offsets map[int64]graph.Node // by the step of an address: how far that has moved by index
	latest  []graph.Node         // by step: what a counter or a recurrence has been in the copy before
}

// carriedValue is a phi of the new loop, and a way to find its next value once the body is made.
type carriedValue struct {
	phi  graph.Node
	next func() graph.Node
}

// makeLoop does the iterations from one I64 up to another, which are some, and returns the point after them.
func (v *Vectorizer) makeLoop(s stage, p point, from, to graph.Node) point {
	g := v.g
	b := builder{
		Vectorizer: v, stage: s, from: from, entry: p, states: make([]graph.Node, v.phis),
		head:    g.Add(graph.Region, graph.Control, 0, graph.None, p.control, graph.None),
		vectors: make([]graph.Node, len(v.steps)), latest: make([]graph.Node, len(v.steps)),
		parts: make([][]graph.Node, len(v.reductions)), offsets: map[int64]graph.Node{},
	}
	var next graph.Node
	b.index = b.carry(from, 0, func() graph.Node { return next })
	next = g.BinaryConst(graph.Add, b.index, int64(s.iterations()))
	for i, phi := range v.body[:v.phis] {
		if g.Type(phi.node) == graph.Memory {
			b.states[i] = b.carry(p.values[i], g.Aux(phi.node), func() graph.Node { return b.states[i] })
		}
	}
	for range s.copies {
		for r := 1; r < len(v.steps); r++ {
			b.vectors[r] = b.makeStep(ref(r))
		}
		for i, a := range v.accumulators {
			b.parts[i] = append(b.parts[i], b.vectors[a.after])
		}
		b.ahead += int64(s.lanes)
	}
	for _, c := range b.carried {
		g.SetInput(c.phi, backInput, c.next())
	}
	g.Position = g.PositionOf(v.Header)
	again, out := g.Branch(b.head, g.Compare(graph.Ne, next, to), 0)
	g.SetInput(b.head, backInput, again)
	return b.after(out)
}

// after is the point at which the loop is left.
func (b *builder) after(control graph.Node) point {
	p := point{control, slices.Clone(b.entry.values)}
	for i, state := range b.states {
		if state != graph.None {
			p.values[i] = state
		}
	}
	for i, r := range b.reductions {
		value := &p.values[b.slot[r.phi]-1]
		*value = b.reduce(r, *value, b.parts[i])
	}
	for i, phi := range b.recurrences {
		p.values[b.slot[phi]-1] = extract(b.g, b.vectors[b.newest[i]], b.lanes-1)
	}
	return p
}

func (b *builder) carry(first graph.Node, aux int64, next func() graph.Node) graph.Node {
	phi := b.g.Add(graph.Phi, b.g.Type(first), aux, b.head, first, graph.None)
	b.carried = append(b.carried, carriedValue{phi, next})
	return phi
}

// iterationOf is how many iterations a lane is past the first of its copy.
func (b *builder) iterationOf(lane int) int64 {
	if b.backward {
		return int64(b.lanes - 1 - lane)
	}
	return int64(lane)
}

func (b *builder) makeStep(r ref) graph.Node {
	g, s := b.g, b.steps[r]
	t := graph.Vector(s.elem, b.lanes>>s.folds)
	if s.node != graph.None && g.Op(s.node) != graph.Const {
		g.Position = g.PositionOf(s.node)
	}
	switch s.kind {
	case constant:
		return splat(g, t, g.Const(s.elem, s.aux))
	case invariant:
		return splat(g, t, g.Resize(graph.Zext, s.elem, b.First(s.node)))
	case counting:
		return b.makeCounter(r, t, b.At(s.node, b.from), b.Of(s.node).Step)
	case numbering:
		return b.makeCounter(r, t, g.BinaryConst(graph.Add, b.from, 1), 1)
	case accumulating:
		reduction, part := b.reductions[s.aux], len(b.parts[s.aux])
		first := b.neutral(reduction, t, b.entry.values[b.slot[reduction.phi]-1])
		return b.carry(first, 0, func() graph.Node { return b.parts[s.aux][part] })
	case delaying:
		if b.ahead == 0 {
			first := splat(g, t, b.entry.values[b.slot[b.recurrences[s.aux]]-1])
			b.latest[r] = b.carry(first, 0, func() graph.Node { return b.latest[r] })
		}
		before := b.latest[r]
		b.latest[r] = b.vectors[s.in[0]]
		return shuffle(g, before, b.latest[r], b.lanes, func(lane int) int { return b.lanes - 1 + lane })
	case loading:
		return b.makeLoad(&b.groups[s.aux], &b.moves[s.aux])
	case picking:
		group := b.steps[s.in[0]].aux
		return bitcast(g, s.elem, b.makeField(&b.groups[group], &b.moves[group], int(s.aux)))
	case storing:
		b.makeStore(&b.groups[s.aux], &b.moves[s.aux])
		return graph.None
	}
	var operands []graph.Node
	for _, in := range s.in {
		if in != 0 {
			operands = append(operands, b.vectors[in])
		}
	}
	control := graph.None
	if s.op.Traps() {
		control = graph.EntryControl // it divides by a constant
	}
	return g.MakeFlagged(s.op, s.flags, t, s.aux, control, operands...)
}

// makeCounter gives a value that goes up by step a vector phi of its own.
func (b *builder) makeCounter(r ref, t graph.Type, first graph.Node, step int64) graph.Node {
	g := b.g
	advanced := func() graph.Node {
		return g.Binary(graph.Add, b.latest[r], splat(g, t, g.Const(t.Elem(), step*int64(b.lanes))))
	}
	if b.ahead != 0 {
		b.latest[r] = advanced()
		return b.latest[r]
	}
	offsets := laneConstants(g, t, func(lane int) int64 { return step * b.iterationOf(lane) })
	b.latest[r] = b.carry(g.Binary(graph.Add, splat(g, t, g.Resize(graph.Zext, t.Elem(), first)), offsets), 0, advanced)
	return b.latest[r]
}
