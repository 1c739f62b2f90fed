package vectorize

import (
	"pablo/graph"
	"pablo/internal/ir"
)

// cursor is the place and the state of memory for a group's accesses.
func (b *builder) cursor(gr *group) (at graph.Cursor, access graph.Access) {
	n := b.accesses[gr.members[0]].node
	at = graph.Cursor{Graph: b.g, Control: b.head, Memory: b.g.In(n, graph.InMemory)}
	if phi := b.memoryPhi(n); phi >= 0 {
		at.Memory = b.states[phi]
	}
	return at, sliceOf(b.g, n)
}

// addressOf is that of a field of a group, in an iteration of the copy at hand.
func (b *builder) addressOf(gr *group, m *move, field int, iteration int64) graph.Node {
	g, f := b.g, b.families[gr.family]
	if f.index != graph.None {
		index := g.Resize(graph.Sext, graph.I64, extract(g, b.vectors[m.indices], int(iteration)))
		return g.Offset(g.Binary(graph.AddPtr, b.First(f.base), g.BinaryConst(graph.Mul, index, f.scale)), gr.offset)
	}
	address := g.Binary(graph.AddPtr, b.First(f.anchor), b.offsetBy(f.step))
	return g.Offset(address, gr.offset+int64(field)*gr.elem.Bytes()+(b.ahead+iteration)*f.step)
}

// offsetBy is index*step. It has a counter of its own if no address could scale the index so.
func (b *builder) offsetBy(step int64) graph.Node {
	g := b.g
	if step > 0 && step <= 8 && step&(step-1) == 0 {
		return g.BinaryConst(graph.Mul, b.index, step)
	}
	if b.offsets[step] == graph.None {
		b.offsets[step] = b.carry(g.BinaryConst(graph.Mul, b.from, step), 0, func() graph.Node {
			return g.BinaryConst(graph.Add, b.offsets[step], step*int64(b.iterations()))
		})
	}
	return b.offsets[step]
}

// lowestAddress is where the whole of a group starts, for the copy at hand.
func (b *builder) lowestAddress(gr *group, m *move) graph.Node {
	if b.families[gr.family].step < 0 {
		return b.addressOf(gr, m, 0, int64(b.lanes-1))
	}
	return b.addressOf(gr, m, 0, 0)
}

// wholeMask says which elements a group touches, in the order in which they lie.
func (b *builder) wholeMask(gr *group, m *move) graph.Node {
	g := b.g
	if gr.fields == 1 && !b.isReversed(gr) {
		return b.vectors[m.masks[0]]
	}
	t, fields := graph.Vector(graph.Int(gr.elem.Bits()), b.lanes), make([]graph.Node, gr.fields)
	if m.masks == [maxFields]ref{} {
		return laneConstants(g, graph.Vector(graph.I1, b.lanes*gr.fields), func(at int) int64 {
			if m.touched[at%gr.fields] {
				return -1
			}
			return 0
		})
	}
	for i := range fields {
		switch {
		case !m.touched[i]:
			fields[i] = g.Const(t, 0)
		case m.masks[i] == everyLane:
			fields[i] = g.Const(t, -1)
		default:
			fields[i] = g.Convert(graph.Sext, t, b.vectors[m.masks[i]])
		}
	}
	return g.CompareConst(graph.Slt, b.interleave(gr, fields), 0)
}

// makeLoad loads the whole of a group. If its lanes go one by one, it gives the state that they read.
func (b *builder) makeLoad(gr *group, m *move) graph.Node {
	g := b.g
	at, access := b.cursor(gr)
	t := graph.Vector(gr.elem, b.lanes*max(gr.fields, 1))
	switch {
	case m.byLanes:
		return at.Memory
	case gr.fields == 0:
		return b.makeGather(gr, m, t)
	case m.isMasked(gr):
		return ir.AccessMasked(&at, ir.MaskedLoad, access, 0, b.lowestAddress(gr, m), g.Const(t, 0), b.wholeMask(gr, m))
	}
	return at.Load(t, b.lowestAddress(gr, m), access)
}

func (b *builder) makeGather(gr *group, m *move, t graph.Type) graph.Node {
	g, f := b.g, b.families[gr.family]
	at, access := b.cursor(gr)
	mask := g.Const(graph.Vector(graph.I1, b.lanes), -1)
	if m.masks[0] != everyLane {
		mask = b.vectors[m.masks[0]]
	}
	if f.index != graph.None {
		base := g.Offset(b.First(f.base), gr.offset)
		return ir.AccessMasked(&at, ir.Gather, access, f.scale, base, g.Const(t, 0), mask, b.vectors[m.indices])
	}
	indices := laneConstants(g, graph.Vector(graph.I32, b.lanes), func(lane int) int64 { return int64(lane) * f.step })
	return ir.AccessMasked(&at, ir.Gather, access, 1, b.addressOf(gr, m, 0, 0), g.Const(t, 0), mask, indices)
}

// makeField is the vector of one field of a group that has been loaded.
func (b *builder) makeField(gr *group, m *move, field int) graph.Node {
	g, whole := b.g, b.vectors[m.step]
	if m.byLanes {
		at, access := b.cursor(gr)
		vector := g.Const(graph.Vector(gr.elem, b.lanes), 0)
		at.Memory = whole
		for lane := range b.lanes {
			vector = insert(g, vector, lane, at.Load(gr.elem, b.addressOf(gr, m, field, b.iterationOf(lane)), access))
		}
		return vector
	}
	vector := deinterleave(g, whole, max(gr.fields, 1), field)
	if gr.fields > 0 && b.isReversed(gr) {
		return reverse(g, vector)
	}
	return vector
}

func (b *builder) makeStore(gr *group, m *move) {
	g := b.g
	at, access := b.cursor(gr)
	fields := make([]graph.Node, max(gr.fields, 1))
	for i := range fields {
		if fields[i] = b.vectors[m.values[i]]; !m.touched[i] {
			fields[i] = b.vectors[m.values[b.fieldOf(b.accesses[gr.members[0]])]]
		}
	}
	switch {
	case m.byLanes:
		for iteration := range b.lanes {
			for i, vector := range fields {
				if m.touched[i] {
					value := extract(g, vector, int(b.iterationOf(iteration)))
					at.Store(b.addressOf(gr, m, i, int64(iteration)), value, access)
				}
			}
		}
	case m.isMasked(gr):
		whole := b.interleave(gr, fields)
		ir.AccessMasked(&at, ir.MaskedStore, access, 0, b.lowestAddress(gr, m), whole, b.wholeMask(gr, m))
	default:
		at.Store(b.lowestAddress(gr, m), b.interleave(gr, fields), access)
	}
	b.states[b.memoryPhi(b.accesses[gr.members[0]].node)] = at.Memory
}

// interleave lays the vectors of a group's fields out as they lie in memory.
func (b *builder) interleave(gr *group, fields []graph.Node) graph.Node {
	for i := range fields {
		if b.isReversed(gr) {
			fields[i] = reverse(b.g, fields[i])
		}
	}
	return interleave(b.g, fields)
}
