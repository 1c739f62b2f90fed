package vectorize

import (
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/target"
)

const (
	maxCopies    = 4
	maxUnrolled  = 64 // the time of a long loop's body, past which more copies gain nothing
	maxRegisters = 8  // that one vector of the plan may take
	branchTime   = 3  // of a branch on data, which is at times guessed wrong
	loopTime     = 1
)

// stage is one vector loop. Its body has several copies of the plan, each with its own accumulators.
type stage struct{ lanes, copies int }

func (s stage) iterations() int { return s.lanes * s.copies }

// chooseStages picks the long and the short loop, or refuses. It is given the most lanes that
// the accesses allow, and the number of iterations if that is known.
func (v *Vectorizer) chooseStages(mostLanes int, count graph.Node) bool {
	narrowest, widest, fewest := v.laneSizes()
	if known, ok := v.g.Uint(count); ok {
		mostLanes = int(min(uint64(mostLanes), known))
	}
	if mostLanes < fewest {
		return v.refuse("it is too short, or an iteration needs what one just before it has stored")
	}
	// More lanes than fill a register with the narrowest gain no more than copies do.
	most := min(mostLanes, int(v.registerBits()/narrowest), int(maxRegisters*v.registerBits()/widest))
	lanes := fewest
	for more := 2 * fewest; more <= most; more *= 2 {
		if 16*v.timeOf(more)*lanes < 15*v.timeOf(lanes)*more {
			lanes = more
		}
	}
	copies, accumulators := 1, 0
	for _, a := range v.accumulators {
		accumulators += v.registersFor(v.steps[a.before], lanes)
	}
	spare := v.f.Machine.VectorRegisters() / 2 // for accumulators
	for 2*copies <= maxCopies && 2*copies*v.timeOf(lanes) <= maxUnrolled && 2*copies*accumulators <= spare {
		copies *= 2
	}
	if known, ok := v.g.Uint(count); ok {
		copies = int(min(uint64(copies), known/uint64(lanes)))
		copies = 1 << (bits.Len(uint(copies)) - 1)
	}
	if v.long, v.short = (stage{lanes, copies}), (stage{}); !v.gains(v.long) {
		return v.refuse("vectors would be no faster")
	}
	// What is left for the short loop and what it leaves are alike if it has the root of the long one's iterations.
	short := stage{min(max(1<<(bits.Len(uint(v.long.iterations()))/2), fewest, int(64/narrowest)), lanes), 1}
	if short != v.long && v.gains(short) {
		v.short = short
	}
	return true
}

// gains reports whether a stage is clearly faster than the old loop.
func (v *Vectorizer) gains(s stage) bool {
	return 5*float32(s.copies*v.timeOf(s.lanes)+loopTime) <= 4*float32(s.iterations())*v.scalarTime()
}

// laneSizes gives the bits for each iteration in the plan's narrowest and widest vectors,
// and the fewest lanes it can have.
func (v *Vectorizer) laneSizes() (narrowest, widest int64, fewest int) {
	narrowest, widest, fewest = 64, 8, 2
	for _, s := range v.steps[1:] {
		if s.elem != graph.I1 && s.kind != constant && s.kind != invariant {
			narrowest, widest = min(narrowest, s.elem.Bits()>>s.folds), max(widest, s.elem.Bits()>>s.folds)
			fewest = max(fewest, 2<<s.folds)
		}
	}
	return narrowest, widest, fewest
}

// scalarTime is that of one iteration. Counters mostly fold into addresses, and extensions into loads.
func (v *Vectorizer) scalarTime() float32 {
	g, s := v.g, v.Schedule
	time, runs := float32(loopTime), s.Blocks[v.blocks[0]].Freq
	for _, m := range v.body {
		extendsLoad := (g.Op(m.node) == graph.Sext || g.Op(m.node) == graph.Zext) && g.Op(g.Left(m.node)) == graph.Load
		if !m.Affine && !extendsLoad {
			time += float32(v.f.Machine.Time(g, m.node)) * min(s.Blocks[s.BlockOf(m.node)].Freq/runs, 1)
		}
	}
	for _, b := range v.blocks {
		if bits.OnesCount64(uint64(v.onward(b))) > 1 {
			time += branchTime * s.Blocks[b].Freq / runs
		}
	}
	// An iteration takes no less than the wait for a running result.
	for _, r := range v.reductions {
		time = max(time, float32(v.f.Machine.Delay(g, v.next(r.phi))))
	}
	return time + float32(len(v.exits)-1)
}

// timeOf is that of one copy of the plan.
func (v *Vectorizer) timeOf(lanes int) (time int) {
	for _, s := range v.steps[1:] {
		registers := v.registersFor(s, lanes)
		switch s.kind {
		case operation:
			for _, in := range s.in {
				registers = max(registers, v.registersFor(v.steps[in], lanes))
			}
			time += registers*v.f.Machine.LaneTime(v.laneOp(s)) + v.resizeTime(s.in[0], s.elem, lanes)
		case counting, numbering:
			time += registers
		case delaying:
			time += registers * v.shuffleTime(s.elem, 2)
		case loading, storing:
			m := &v.moves[s.aux]
			time += v.moveTime(&v.groups[s.aux], m, lanes) + v.resizeTime(m.masks[0], s.elem, lanes)
		}
	}
	return min(time, target.Unbounded)
}

// resizeTime is for fitting an operand to lanes of elem, if it is a mask that has more or fewer registers than those.
func (v *Vectorizer) resizeTime(operand ref, elem graph.Type, lanes int) int {
	const each = 3
	if s := v.steps[operand]; s.tested != 0 && elem != graph.I1 {
		have, want := v.registersFor(s, lanes), v.registersFor(step{elem: elem}, lanes)
		return each * max(have-want, want-have)
	}
	return 0
}

// registersFor is how many registers hold the vector of a step.
func (v *Vectorizer) registersFor(s step, lanes int) int {
	if s.elem == graph.Void {
		return 0
	}
	return int(max(max(s.elem.Bits(), s.tested)*int64(lanes>>s.folds)/v.registerBits(), 1))
}

func (v *Vectorizer) moveTime(gr *group, m *move, lanes int) int {
	each := int(v.registerBits() / gr.elem.Bits())
	switch {
	case m.byLanes:
		return v.laneByLaneTime(gr, m) * lanes / each
	case gr.fields == 0:
		return v.wholeTime(gr, m) * lanes / each
	}
	return v.wholeTime(gr, m) * max(lanes/each, 1)
}

// laneByLaneTime is the time to move one register's worth of each of a group's fields, a lane at a time.
func (v *Vectorizer) laneByLaneTime(gr *group, m *move) int {
	time := v.f.Machine.LaneTime(target.LaneOp{Op: graph.Insert, To: gr.elem, From: gr.elem})
	if m.indices != 0 {
		time *= 2
	}
	return time * countTrue(m.touched[:])
}

// wholeTime is the same for moving whole vectors.
func (v *Vectorizer) wholeTime(gr *group, m *move) int {
	each, shuffled := 1, countTrue(m.touched[:])
	if gr.isStore {
		shuffled = gr.fields
	}
	if gr.fields == 0 || m.isMasked(gr) {
		each = v.f.Machine.LaneTime(target.LaneOp{Op: maskedOp(gr), To: gr.elem, From: gr.elem})
	}
	if m.masks != [maxFields]ref{} {
		shuffled += gr.fields
	}
	if gr.fields == 0 || gr.fields == 1 && !v.isReversed(gr) {
		return each
	}
	return gr.fields*each + shuffled*v.shuffleTime(gr.elem, gr.fields)
}

func (v *Vectorizer) shuffleTime(elem graph.Type, sources int) int {
	return v.f.Machine.LaneTime(target.LaneOp{Op: graph.Shuffle, To: elem, From: elem, Sources: sources})
}

// isReversed reports whether a group's lowest address goes with the last lane.
func (v *Vectorizer) isReversed(gr *group) bool {
	return (v.families[gr.family].step < 0) != v.backward
}

func countTrue(list []bool) int {
	return len(slices.DeleteFunc(slices.Clone(list), func(b bool) bool { return !b }))
}
