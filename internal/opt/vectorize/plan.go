package vectorize

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/ir"
	"pablo/internal/target"
)

// plan is one iteration of a vector loop, for any number of lanes. Planning makes no node but constants.
type plan struct {
	steps        []step // each after those that it takes; entry 0 is unused
	numbers      map[step]ref
	masks        map[[2]cfg.Block]ref
	moves        []move // by group
	nextStore    int    // the first group that is a store and is not planned yet
	accumulators []accumulator
	newest       []ref // by recurrence: the vector whose last lane its phi takes
	open         int   // how many recurrences are being planned
	readsAhead   bool  // a load also reads up to where the next iteration does

	long, short stage
}

// ref indexes plan.steps.
type ref int32

// step makes a vector, or stores some.
type step struct {
	kind   stepKind
	op     graph.Op
	flags  graph.Flags
	folds  uint8 // the vector has one lane for 1<<folds iterations
	elem   graph.Type
	aux    int64
	in     [3]ref
	node   graph.Node
	tested int64 // for a mask, the bits of the lanes that were compared
}

type stepKind uint8

const (
	operation    stepKind = iota // op, with its aux and flags, on in
	constant                     // aux in every lane
	invariant                    // the fixed node in every lane
	counting                     // the affine node
	numbering                    // 1 + the number of the iteration
	accumulating                 // what reduction aux has gathered so far
	delaying                     // recurrence aux: the lanes of in, each one iteration later
	loading                      // all of group aux
	picking                      // field aux of the load in
	storing                      // all of group aux
)

// move is how the accesses of one group are done.
type move struct {
	step    ref
	byLanes bool
	indices ref
	values  [maxFields]ref // that are stored; zero for a field that nothing touches
	masks   [maxFields]ref
	touched [maxFields]bool
}

// isMasked reports whether some lanes or fields of a group must be left alone.
func (m *move) isMasked(gr *group) bool {
	hasGaps := slices.Contains(m.touched[:gr.fields], false)
	return m.masks != [maxFields]ref{} || gr.isStore && hasGaps
}

func (v *Vectorizer) makePlan() bool {
	v.plan = plan{
		steps: append(v.steps[:0], step{}), numbers: map[step]ref{}, masks: map[[2]cfg.Block]ref{},
		moves: make([]move, len(v.groups)), newest: make([]ref, len(v.recurrences)),
	}
	for i := 0; i < len(v.groups) && !v.refused(); i++ {
		for v.nextStore < len(v.groups) && (v.nextStore < i || !v.groups[v.nextStore].isStore) {
			v.nextStore++
		}
		v.planGroup(i)
	}
	v.nextStore = len(v.groups)
	for i := range v.reductions {
		v.accumulators = append(v.accumulators, v.planReduction(i))
	}
	for _, phi := range v.recurrences {
		v.widen(phi)
	}
	return !v.refused()
}

// put adds a step to the plan, unless it has the same already.
func (v *Vectorizer) put(s step) ref {
	if first := &v.steps[s.in[0]]; s.elem == graph.I1 && s.in[0] != 0 {
		s.tested = max(first.tested, first.elem.Bits())
	}
	if v.numbers[s] == 0 {
		v.numbers[s], v.steps = ref(len(v.steps)), append(v.steps, s)
	}
	return v.numbers[s]
}

// make plans an operation whose result has lanes of elem.
func (v *Vectorizer) make(op graph.Op, elem graph.Type, aux int64, operands ...ref) ref {
	s := step{op: op, elem: elem, aux: aux, folds: v.steps[operands[0]].folds}
	copy(s.in[:], operands)
	return v.put(s)
}

func (v *Vectorizer) constant(elem graph.Type, k int64) ref {
	return v.put(step{kind: constant, elem: elem, aux: elem.Wrap(k)})
}

func (v *Vectorizer) withConst(op graph.Op, x ref, k int64) ref {
	elem := v.steps[x].elem
	return v.make(op, elem, 0, x, v.constant(elem, k))
}

// giveUp refuses the loop, and returns a stand-in so that planning can run to its end.
func (v *Vectorizer) giveUp(elem graph.Type, why string) ref {
	v.refuse(why)
	return v.constant(elem, 0)
}

// delayed plans a recurrence.
func (v *Vectorizer) delayed(phi graph.Node) ref {
	i, t := slices.Index(v.recurrences, phi), v.g.Type(phi)
	if v.open == len(v.recurrences) || t == graph.I1 {
		return v.giveUp(t, "each iteration needs a result of the one before")
	}
	v.open++
	v.newest[i] = v.widen(v.next(phi))
	v.open--
	return v.put(step{kind: delaying, elem: t, aux: int64(i), in: [3]ref{v.newest[i]}})
}

// loaded plans a load. Its group may come sooner than others, but not before a store.
func (v *Vectorizer) loaded(load graph.Node) ref {
	a, t := v.accesses[v.member(load).access-1], v.g.Type(load)
	if a.group > v.nextStore {
		return v.giveUp(t, "a store needs what is loaded after it")
	}
	v.planGroup(a.group)
	return v.put(step{kind: picking, elem: t, aux: int64(v.fieldOf(a)), in: [3]ref{v.moves[a.group].step}})
}

func (v *Vectorizer) planGroup(i int) {
	gr, m := &v.groups[i], &v.moves[i]
	if m.step != 0 {
		return
	}
	var blocks [maxFields]blockSet
	for _, member := range gr.members {
		a := v.accesses[member]
		field, mask := v.fieldOf(a), v.maskOfAccess(a)
		if gr.isStore {
			value := v.widen(v.g.In(a.node, graph.InValue))
			if v.steps[value].elem != gr.elem {
				value = v.make(graph.Bitcast, gr.elem, 0, value)
			}
			if m.touched[field] {
				value, mask = v.blend(mask, value, m.values[field]), v.either(mask, m.masks[field])
			}
			m.values[field] = value
		}
		m.masks[field], m.touched[field] = mask, true
		if blocks[field] |= v.only(a.block); v.passes(v.blocks[0], blocks[field]) {
			m.masks[field] = everyLane
		}
	}
	f, conditional := v.families[gr.family], m.masks != [maxFields]ref{}
	if f.index != graph.None {
		m.indices = v.low(f.index, v.indexLane(f.index))
	}
	m.byLanes = gr.fields == 0 && f.index == graph.None || gr.isStore && gr.fields == 0 ||
		gr.fields > 1 && !conditional && v.laneByLaneTime(gr, m) < v.wholeTime(gr, m)
	switch {
	case m.byLanes && conditional && gr.isStore:
		v.refuse("it stores far apart under a condition")
	case conditional:
		m.byLanes = false
	case !m.byLanes && !gr.isStore:
		v.readsAhead = v.readsAhead || slices.Contains(m.touched[:gr.fields], false)
	}
	m.step = v.put(step{kind: loading, elem: gr.elem, aux: int64(i), node: v.accesses[gr.position()].node})
	if gr.isStore {
		v.steps[m.step].kind = storing
	}
}

// maskOfAccess leaves the mask off a load if every iteration touches its place anyway.
func (v *Vectorizer) maskOfAccess(a access) ref {
	var touching blockSet
	for _, other := range v.accesses {
		if other.family == a.family && other.offset == a.offset && v.sizeOf(other) >= v.sizeOf(a) {
			touching |= v.only(other.block)
		}
	}
	if gr := &v.groups[a.group]; !gr.isStore && gr.fields == 1 && v.passes(v.blocks[0], touching) {
		return everyLane
	}
	return v.maskOf(a.block)
}

// indexLane is the type in which a gather takes its indices.
func (v *Vectorizer) indexLane(index graph.Node) graph.Type {
	if v.boundsOf(index).Survives(graph.I32, graph.Sext) {
		return graph.I32
	}
	return graph.I64
}

// laneOp describes an operation of the plan to the machine.
func (v *Vectorizer) laneOp(s step) target.LaneOp {
	last := v.steps[s.in[0]]
	for _, in := range s.in[1:] {
		if in != 0 {
			last = v.steps[in]
		}
	}
	op := target.LaneOp{Op: s.op, To: s.elem, From: last.elem}
	switch last.kind {
	case constant:
		op.Last = target.Constant
	case invariant:
		op.Last = target.Uniform
	}
	return op
}

// maskedOp is the op that moves a group under masks.
func maskedOp(gr *group) graph.Op {
	switch {
	case gr.fields == 0:
		return ir.Gather
	case gr.isStore:
		return ir.MaskedStore
	}
	return ir.MaskedLoad
}
