package wide

import (
	"slices"

	"pablo/graph"
	"pablo/internal/expand/logic"
	"pablo/internal/expand/stream"
	"pablo/internal/ir"
	"pablo/internal/obj"
)

// A sweptRound is one of the first rounds of a loop, on the vectors of a whole stretch. The variables
// lie in the tiles of the results, and each round has its own copy of the carries in the state.
type sweptRound struct {
	body
	variables []int         // by sink: those that a round changes
	homes     []graph.Node  // by variable: its tile
	found     []graph.Node  // by variable: its current vector, as the inner loop at hand found it
	lastRead  map[int]int32 // by leaf: the last step that reads it
}

func (p *sweep) sweepRounds(c *call) {
	r := p.newSweptRound(c)
	p.Position = graph.Position(c.Line)
	carrying := p.reserveZero(graph.I64) // has a bit for each round that has left a carry
	p.carries = append(p.carries, carry{next: p.word(0), address: carrying})
	first := func(i int) graph.Node { return p.input(c, c.First[i]) }
	hasMarkers := r.hasMarkers(first, func() {
		for i, home := range r.homes {
			p.Store(p.within(home), first(i), p.aligned())
		}
	})

	p.stateUsed = obj.AlignUp(p.stateUsed, p.vectorBytes)
	state, stateStart, others := p.state, p.stateUsed, len(p.carries)
	rounds := openCycle(&p.Cursor)
	bit, marked := rounds.phi(p.word(1)), rounds.phi(hasMarkers)
	p.state = rounds.phi(state)
	carried := p.Load(graph.I64, carrying, wordAccess)
	var idle graph.Node
	isBusy := p.Binary(graph.Or, marked, p.isSet(p.Binary(graph.And, carried, bit)))
	p.Control, idle = p.Graph.Branch(p.Control, isBusy, graph.Certain-graph.Certain/4)
	r.runSegments()
	carries := p.Select(p.Convert(ir.AnySet, graph.I1, p.pending(p.carries[others:])), bit, p.word(0))
	p.Store(carrying, p.Binary(graph.Or, p.Binary(graph.And, carried, p.Not(bit)), carries), wordAccess)
	hasMarkers = r.hasMarkers(r.variable, func() {})
	p.Control = p.Add(graph.Region, graph.Control, 0, graph.None, p.Control, idle)
	p.Memory = p.Add(graph.Phi, graph.Memory, 0, p.Control, p.Memory, rounds.memory)
	hasMarkers = p.Add(graph.Phi, graph.I1, 0, p.Control, hasMarkers, p.Const(graph.I1, 0))

	p.Position = graph.Position(c.Line)
	next, stride := p.BinaryConst(graph.Shl, bit, 1), obj.AlignUp(p.stateUsed-stateStart, p.vectorBytes)
	wanted := p.Select(hasMarkers, p.word(1<<stream.SweptRounds-1), carried)
	rounds.repeatIf(&p.Cursor, p.Compare(graph.Uge, wanted, next), usualRounds)
	p.AppendInputs(bit, next)
	p.AppendInputs(marked, hasMarkers)
	p.AppendInputs(p.state, p.Offset(p.state, stride))
	p.state, p.stateUsed, p.carries = state, stateStart+stream.SweptRounds*stride, p.carries[:others]
}

func (p *sweep) newSweptRound(c *call) *sweptRound {
	r := &sweptRound{homes: make([]graph.Node, len(c.Phis)), lastRead: map[int]int32{}}
	for _, step := range c.results {
		r.homes[p.program.Steps[step].Aux] = p.tile(p.tileOf[step])
	}
	var results []stream.Value
	for i, next := range c.Next {
		if r.homes[i] == graph.None {
			r.homes[i] = p.reserve(p.tileBytes)
		}
		if next != c.Phis[i] {
			r.variables, results = append(r.variables, i), append(results, next)
		}
	}
	r.makeProgram(p, c, r, results)
	read := func(step, by int32) {
		if s := &r.program.Steps[step]; s.Op == logic.Input {
			r.lastRead[int(s.Aux)] = by
		}
	}
	for i := range int32(len(r.program.Steps)) {
		for _, operand := range r.program.Steps[i].Operands() {
			read(operand, i)
		}
	}
	for _, step := range r.program.Results {
		read(step, int32(len(r.program.Steps)))
	}
	r.split()
	return r
}

// minSweptWords is how many words of a stretch must have a marker for a round on vectors to beat theirs.
const minSweptWords = 8

// hasMarkers reports whether the triggers call for a round on the stretch. It does something else with each vector too.
func (r *sweptRound) hasMarkers(variable func(int) graph.Node, also func()) graph.Node {
	markers := func() graph.Node {
		also()
		return r.union(r.zero(), r.call.Triggers, func(v stream.Value) graph.Node {
			return variable(int(r.Program.Nodes[v].Aux))
		})
	}
	if !r.call.IsOptional {
		return r.anyInStretch(r.zero(), markers)
	}
	return r.CompareConst(graph.Uge, r.Unary(graph.Popcount, r.markedWords(markers)), minSweptWords)
}

func (r *sweptRound) variable(i int) graph.Node {
	return r.Load(r.vector, r.within(r.homes[i]), r.aligned())
}

func (r *sweptRound) prepare() { r.found = make([]graph.Node, len(r.homes)) }

func (r *sweptRound) leafOf(sink int) int {
	return slices.Index(r.leaves, r.call.Phis[r.variables[sink]])
}

func (r *sweptRound) overwrites(sink int) bool {
	return r.lastRead[r.leafOf(sink)] > r.program.Results[sink]
}

func (r *sweptRound) leaf(index int) graph.Node {
	i := slices.Index(r.call.Phis, r.leaves[index])
	if i < 0 {
		return r.body.leaf(index)
	}
	if r.found[i] == graph.None {
		r.found[i] = r.variable(i)
	}
	return r.found[i]
}

func (r *sweptRound) sink(index int, x graph.Node) {
	r.leaf(r.leafOf(index)) // read it before it is gone
	r.Store(r.within(r.homes[r.variables[index]]), x, r.aligned())
}
