package wide

import (
	"slices"

	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/expand/logic"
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

const noTile = -1

// A task computes a step or, if sink is set, hands it to that node.
type task struct {
	step int32
	sink graph.Node
}

type segment struct {
	tasks   []task
	repeats bool // it is the step of a closure
}

type tiling struct {
	segments []segment
	tileOf   []int32      // by step: where later segments find it
	tiles    []graph.Node // their addresses, made when first needed
}

// A load is what a segment asks of the processor.
type load struct {
	instructions int
	waiting      int // the cycles from the start of a trip until each can run, summed
	carries      int
}

// cost gives a step's instructions, and the cycles that they take one after another.
func (p *pass) cost(op logic.Op) (instructions, cycles int) {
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
func (p *pass) split() {
	steps := p.program.Steps
	var sinksOf dense.Groups[graph.Node]
	sinksOf.Reset(len(steps))
	for i, n := range p.sinks {
		sinksOf.Add(p.program.Results[i], n)
	}
	sinksOf.Seal()
	tiled := p.Optimize && !p.descends && p.valueBytes >= minTiledTrips*p.vectorBytes ||
		slices.ContainsFunc(steps, func(s logic.Step) bool { return s.Op == logic.Seed })
	segmentOf := make([]int32, len(steps))
	if tiled {
		p.chooseSegments(segmentOf)
	}
	p.segments = make([]segment, segmentOf[len(steps)-1]+1)
	var overwrites []task
	for i := range int32(len(steps)) {
		s := &p.segments[segmentOf[i]]
		s.repeats = s.repeats || steps[i].Op == logic.Settle
		if len(steps[i].Operands()) > 0 {
			s.tasks = append(s.tasks, task{step: i})
		}
		for _, n := range sinksOf.Of(i) {
			// What a sink overwrites may be read until the last segment.
			if _, inPlace := p.leafInSlot[p.plan.values[n].slot]; inPlace && int(segmentOf[i]) < len(p.segments)-1 {
				overwrites = append(overwrites, task{i, n})
			} else {
				s.tasks = append(s.tasks, task{i, n})
			}
		}
	}
	last := &p.segments[len(p.segments)-1].tasks
	*last = append(*last, overwrites...)
	p.assignTiles(segmentOf)
}

// chooseSegments starts a new segment at a shift or a sum that would make the current one wait too long.
func (p *pass) chooseSegments(segmentOf []int32) {
	steps := p.program.Steps
	ready := make([]int, len(steps))
	var current load
	var segment int32
	limit := maxMeanWait
	if p.vectorBytes == maxVectorBytes {
		limit *= 3 // each instruction does more, and a trip through a tile costs more
	}
	inRound := false
	for i := range steps {
		if i > 0 && (steps[i-1].Op == logic.Seed || steps[i-1].Op == logic.Settle) {
			segment, current, inRound = segment+1, load{}, steps[i-1].Op == logic.Seed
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
		if instructions > 1 && !inRound {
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

// assignTiles gives a tile to each step that a later segment reads, and settles their size.
func (p *pass) assignTiles(segmentOf []int32) {
	steps := p.program.Steps
	lastRead := make([]int32, len(steps))
	for segment, s := range p.segments {
		for _, t := range s.tasks {
			if t.sink != graph.None {
				lastRead[t.step] = int32(segment)
				continue
			}
			for _, operand := range steps[t.step].Operands() {
				lastRead[operand] = int32(segment)
			}
		}
	}
	for i, step := range steps {
		if step.Op == logic.Settle { // it replaces its seed
			lastRead[step.Args[0]] = max(lastRead[step.Args[0]], lastRead[i])
		}
	}
	p.tileOf = dense.Filled(p.tileOf, len(steps), noTile)
	var free []int32
	freedAfter := make([][]int32, len(p.segments))
	for segment, s := range p.segments {
		for _, t := range s.tasks {
			if step := &steps[t.step]; step.Op == logic.Settle {
				p.tileOf[t.step] = p.tileOf[step.Args[0]]
				continue
			}
			if t.sink != graph.None || lastRead[t.step] <= segmentOf[t.step] {
				continue
			}
			if len(free) == 0 {
				free, p.tiles = append(free, int32(len(p.tiles))), append(p.tiles, graph.None)
			}
			p.tileOf[t.step] = dense.Pop(&free)
			freedAfter[lastRead[t.step]] = append(freedAfter[lastRead[t.step]], p.tileOf[t.step])
		}
		free = append(free, freedAfter[segment]...)
	}
	if len(p.segments) > 1 {
		fits := cacheBytes / int64(max(len(p.tiles), 1)) &^ (chunkBytes - 1)
		if slices.ContainsFunc(p.segments, func(s segment) bool { return s.repeats }) {
			fits = 0 // all of a tile goes round as often as its slowest marker
		}
		p.tileBytes = min(max(fits, minTileBytes), maxTileBytes, p.paddedBytes)
	}
}

// inTile is the address of the current vector in a tile.
func (p *pass) inTile(tile int32) graph.Node {
	if p.tiles[tile] == graph.None {
		p.tiles[tile] = p.reserve(p.tileBytes)
	}
	base, displacement := ir.SplitOffset(p.Graph, p.tiles[tile])
	return p.at(p.Offset(p.Binary(graph.AddPtr, base, ir.Neg(p.Graph, p.start)), displacement))
}
