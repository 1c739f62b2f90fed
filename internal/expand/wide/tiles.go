package wide

import (
	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/expand/logic"
	"pablo/internal/expand/stream"
	"pablo/internal/ir"
	"pablo/internal/target/cpu"
)

// A pattern is one long chain of shifts and sums. In a single loop the instructions that wait on
// that chain fill the processor's scheduler, and trips no longer overlap. So a pass is split into
// segments, short loops that take turns on a tile small enough for the first-level cache. That
// also keeps the carries of a large pass in registers.
const (
	minTiledTrips = 16
	cacheBytes    = 16 << 10 // what all the tiles together should fit
	minTileBytes  = 512
	maxTileBytes  = 1024
	maxMeanWait   = 12
)

const (
	noTile = -1
	noSink = -1
)

// A task computes a step or, if it has a sink, hands it to that.
type task struct {
	step int32
	sink int
}

// A segment is some tasks, or else a call.
type segment struct {
	tasks []task
	call  *call
}

// A call runs a loop or a guarded body. It finds its inputs in tiles, and leaves its results in others.
type call struct {
	*stream.Part
	inputs  map[stream.Value]int32 // their steps
	results []int32                // steps, each with the number of a variable
}

type tiling struct {
	segments []segment
	tileOf   []int32      // by step: where later segments find it
	copied   []bool       // by step: it is in its tile by now
	tiles    []graph.Node // their addresses, made when first needed
}

// A load is what a segment asks of the processor.
type load struct {
	instructions int
	waiting      int // the cycles from the start of a trip until each can run, summed
	carries      int
}

// cost gives a step's instructions, and the cycles that they take one after another.
func (p *sweep) cost(op logic.Op) (instructions, cycles int) {
	switch wide := p.CPU.Has(cpu.AVX512); {
	case op == logic.Add || op == logic.AddSubset:
		return 7, 22
	case op == logic.ShiftAcross || op == logic.Shift && wide:
		return 2, 7
	case op == logic.Shift:
		return 5, 8
	}
	return 1, 1
}

// split divides the steps and sinks among segments.
func (p *sweep) split() {
	steps := p.program.Steps
	var sinksOf dense.Groups[int]
	sinksOf.Reset(len(steps))
	for sink, step := range p.program.Results {
		sinksOf.Add(step, sink)
	}
	sinksOf.Seal()
	segmentOf := make([]int32, len(steps))
	if p.Optimize && !p.descends && p.valueBytes >= minTiledTrips*p.vectorBytes || p.hasCalls() {
		p.chooseSegments(segmentOf)
	}
	p.segments, p.copied = make([]segment, segmentOf[len(steps)-1]+1), make([]bool, len(steps))
	var overwrites []task
	for i := range int32(len(steps)) {
		s := &p.segments[segmentOf[i]]
		switch step := &steps[i]; {
		case step.Op == logic.Call:
			s.call = p.newCall(i, &p.segments[segmentOf[i]-1])
		case step.Op == logic.Result:
			c := p.segments[segmentOf[step.Args[0]]].call
			c.results = append(c.results, i)
		case len(step.Operands()) > 0:
			s.tasks = append(s.tasks, task{i, noSink})
		}
		for _, sink := range sinksOf.Of(i) {
			// What a sink overwrites may be read until the last segment.
			if p.ends.overwrites(sink) && int(segmentOf[i]) < len(p.segments)-1 {
				overwrites = append(overwrites, task{i, sink})
			} else {
				s.tasks = append(s.tasks, task{i, sink})
			}
		}
	}
	last := &p.segments[len(p.segments)-1].tasks
	*last = append(*last, overwrites...)
	clear(p.copied)
	p.assignTiles()
}

// newCall has the segment before a call copy the leaves that it cannot read for itself.
func (p *sweep) newCall(index int32, before *segment) *call {
	part := p.Program.Nodes[p.program.Steps[index].Aux].Part
	c := &call{Part: part, inputs: map[stream.Value]int32{}}
	for k, v := range part.Inputs {
		in := p.program.Arguments[index][k]
		c.inputs[v] = in
		step := &p.program.Steps[in]
		if step.Op != logic.Input || p.copied[in] {
			continue
		}
		readsWords := part.Kind != stream.Guard && part.Kind != stream.Sweeps
		if readsWords || !p.ends.isStateless(int(step.Aux)) {
			p.copied[in], before.tasks = true, append(before.tasks, task{in, noSink})
		}
	}
	return c
}

// chooseSegments starts a new segment at a shift or a sum that would make the current one wait too long.
func (p *sweep) chooseSegments(segmentOf []int32) {
	steps := p.program.Steps
	ready := make([]int, len(steps))
	var current load
	var segment int32
	limit := maxMeanWait
	if p.vectorBytes == maxVectorBytes {
		limit *= 3 // each instruction does more, and a trip through a tile costs more
	}
	for i := range steps {
		if steps[i].Op == logic.Call || i > 0 && steps[i-1].Op == logic.Call {
			segment, current = segment+1, load{}
		}
		instructions, cycles := p.cost(steps[i].Op)
		start := 0
		for _, operand := range steps[i].Operands() {
			if segmentOf[operand] == segment {
				start = max(start, ready[operand])
			}
		}
		wait := instructions * (start + cycles/2)
		with := load{current.instructions + instructions, current.waiting + wait, current.carries}
		if instructions > 1 {
			with.carries++
			if start > 0 && with.waiting > limit*with.instructions || with.carries > p.carryRegisters() {
				segment, start, with = segment+1, 0, load{instructions, instructions * cycles / 2, 1}
			}
		}
		if segmentOf[i] = segment; len(steps[i].Operands()) > 0 {
			current, ready[i] = with, start+cycles
		}
	}
}

// assignTiles gives a tile to each step that a later segment reads.
func (p *sweep) assignTiles() {
	steps := p.program.Steps
	lastRead := make([]int, len(steps))
	for segment, s := range p.segments {
		if s.call != nil {
			for _, step := range s.call.inputs {
				lastRead[step] = segment
			}
		}
		for _, t := range s.tasks {
			if t.sink != noSink {
				lastRead[t.step] = segment
				continue
			}
			for _, operand := range steps[t.step].Operands() {
				lastRead[operand] = segment
			}
		}
	}
	p.tileOf = dense.Filled(p.tileOf, len(steps), noTile)
	var free []int32
	freedAfter := make([][]int32, len(p.segments))
	assign := func(step int32, until int) {
		if len(free) == 0 {
			free, p.tiles = append(free, int32(len(p.tiles))), append(p.tiles, graph.None)
		}
		p.tileOf[step] = dense.Pop(&free)
		freedAfter[until] = append(freedAfter[until], p.tileOf[step])
	}
	for segment, s := range p.segments {
		if s.call != nil {
			for _, step := range s.call.results {
				assign(step, max(lastRead[step], segment))
			}
		}
		for _, t := range s.tasks {
			if t.sink == noSink && lastRead[t.step] > segment {
				assign(t.step, lastRead[t.step])
			}
		}
		free = append(free, freedAfter[segment]...)
	}
}

// chooseTileBytes is the length of a stretch, or zero if there is only one segment.
func (p *sweep) chooseTileBytes() int64 {
	fits := cacheBytes / int64(max(len(p.tiles), 1)) &^ (chunkBytes - 1)
	switch {
	case len(p.segments) == 1:
		return 0
	case p.hasCalls():
		fits = 0 // a body runs on all of a stretch or on none
	}
	return min(max(fits, minTileBytes), maxTileBytes, p.paddedBytes)
}

func (p *sweep) tile(number int32) graph.Node {
	if p.tiles[number] == graph.None {
		p.tiles[number] = p.reserve(p.tileBytes)
	}
	return p.tiles[number]
}

// inTile is the address of the current vector in a tile.
func (p *sweep) inTile(number int32) graph.Node { return p.within(p.tile(number)) }

func (l *loop) within(tile graph.Node) graph.Node {
	base, displacement := ir.SplitOffset(l.Graph, tile)
	return l.at(l.Offset(l.Binary(graph.AddPtr, base, ir.Neg(l.Graph, l.start)), displacement))
}
