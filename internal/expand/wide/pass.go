package wide

import (
	"cmp"
	"slices"

	"pablo/graph"
	"pablo/internal/expand/logic"
)

// A pass is one stage's loop. Its leaves are the streams that it reads or makes up, and its sinks
// those that it stores or tests. Between them lies a logic network.
type pass struct {
	sweep
	leaves     []graph.Node
	sinks      []graph.Node
	leafInSlot map[int32]int // by slot: the leaf that is read from it
}

func (e *emitter) pass(at *stage) {
	p := &pass{leafInSlot: map[int32]int{}}
	p.sweep = sweep{loop: &loop{emitter: e, descends: at.descends}, ends: p, names: map[int32]string{}}
	p.findLeaves(at.members)
	p.makeProgram(at.members)
	p.unrolled = p.shouldUnroll()
	p.split()
	p.tileBytes = p.chooseTileBytes()
	if p.open(); p.unrolled {
		p.eachVector(func() { p.body(p.segments[0].tasks) })
	} else {
		p.runSegments()
	}
	p.loadLists()
	p.close()
}

// A pass over a few vectors needs no loop. Its carries are then ordinary values.
const (
	maxUnrolledVectors = 4
	maxUnrolledSteps   = 1200
)

func (p *pass) shouldUnroll() bool {
	vectors := p.paddedBytes / p.vectorBytes
	isSmall := vectors <= maxUnrolledVectors && int(vectors)*len(p.program.Steps) <= maxUnrolledSteps
	return p.Piece == 0 && !p.hasCalls() && (vectors == 1 || p.Optimize && isSmall)
}

// prepare reads a variable shift before a descending pass overwrites its source.
func (p *pass) prepare() {
	for i, leaf := range p.leaves {
		if p.descends && !p.isBuffered(leaf) {
			p.leaf(i)
		}
	}
}

func (p *pass) isStateless(leaf int) bool { return p.plan.values[p.leaves[leaf]].role == input }

func (p *pass) overwrites(sink int) bool {
	_, inPlace := p.leafInSlot[p.plan.values[p.sinks[sink]].slot]
	return inPlace
}

// findLeaves lists the leaves, the most read first, since those become the network's basis.
func (p *pass) findLeaves(members []graph.Node) {
	const member = -1
	reads := p.numbers
	read := func(leaf graph.Node) {
		if reads[leaf] == 0 {
			p.leaves = append(p.leaves, leaf)
		}
		reads[leaf]++
	}
	for _, n := range members {
		for _, in := range p.plan.streams(n) {
			if base := p.plan.values[in].base; reads[base] != member && !isUniform(p.old, base) {
				read(base)
			}
		}
		if p.plan.isVariableShift(n) {
			read(n)
		} else {
			reads[n] = member
		}
	}
	// A basis in the order of the inputs keeps a byte's bits in their order of significance.
	slices.SortStableFunc(p.leaves, func(a, b graph.Node) int { return int(reads[b] - reads[a]) })
	slices.Sort(p.leaves[:min(len(p.leaves), 8)])
}

func (p *pass) makeProgram(members []graph.Node) {
	network, signals := logic.New(len(p.leaves), len(p.leaves), len(members)), p.numbers
	for i, leaf := range p.leaves {
		signals[leaf] = int32(network.Input(i))
	}
	signal := func(n graph.Node) logic.Signal {
		v := &p.plan.values[n]
		return logic.Signal(signals[v.base]).Flip(v.inverted != p.old.Is(v.base, -1))
	}
	var roots []logic.Signal
	for _, n := range members {
		v := &p.plan.values[n]
		switch op := p.old.Op(n); {
		case p.plan.isVariableShift(n):
		case op == graph.Freeze || op == graph.Cmp:
			signals[n] = int32(signal(p.old.Left(n)))
		case networkOperands(p.old, n) == nil: // a shift by the whole width
			signals[n] = int32(logic.Zero)
		default:
			signals[n] = int32(addToNetwork(network, p.old, n, signal))
		}
		if name := p.old.Name(n); name != "" {
			p.names[p.old.LineOf(n)] = name
		}
		if v.stored || v.output != noOutput || v.role == test {
			p.sinks, roots = append(p.sinks, n), append(roots, logic.Signal(signals[n]))
		}
	}
	for _, n := range members {
		signals[n] = 0
	}
	for i, leaf := range p.leaves {
		signals[leaf] = 0
		if p.isBuffered(leaf) {
			p.leafInSlot[p.plan.values[leaf].slot] = i
		}
	}
	target := p.target()
	simplify(p.old, network, roots, target, p.Options)
	skip := p.findSkip(network, roots)
	if p.program = network.Map(roots, target); p.isWorthSkipping() {
		p.skip = skip
	}
}

// isBuffered reports whether the pass finds leaf in a buffer.
func (p *pass) isBuffered(leaf graph.Node) bool {
	return p.plan.values[leaf].isOutside(&p.plan.values[p.sinks[0]])
}

func (p *pass) leaf(index int) graph.Node {
	if p.loaded[index] != graph.None {
		return p.loaded[index]
	}
	n, reader := p.leaves[index], p.Position
	if !p.isBuffered(n) {
		p.Position = cmp.Or(p.old.PositionOf(n), reader)
	}
	var x graph.Node
	switch v := &p.plan.values[n]; {
	case v.role == input:
		x = p.loadInput(p.old.Aux(n) - graph.ProjValue)
	case v.role == pattern:
		x = p.pattern(n)
	case p.isBuffered(n) && p.slotsHold:
		x = p.buffer(n)
	case p.isBuffered(n):
		x = p.Load(p.vector, p.at(p.buffer(n)), p.aligned())
	default:
		x = p.loadShifted(p.buffer(p.old.Left(n)), p.scalar(p.old.Right(n)))
	}
	p.SetName(x, p.old.Name(n))
	p.loaded[index], p.Position = x, reader
	return x
}

func (p *pass) sink(index int, x graph.Node) {
	n := p.sinks[index]
	p.Position = cmp.Or(p.old.PositionOf(n), p.Position)
	p.SetName(x, p.old.Name(n))
	switch v := &p.plan.values[n]; {
	case v.role == test:
		p.made[n] = p.anySet(x)
	case v.output != noOutput:
		p.storeOutput(int64(v.output), x)
	case p.slotsHold:
		p.stores = append(p.stores, func() { p.Set(p.slots[v.slot], x) })
	default:
		if resident, ok := p.leafInSlot[v.slot]; ok {
			p.leaf(resident) // read it before it is gone
		}
		p.store(p.at(p.buffer(n)), x, p.aligned())
	}
}
