package sched

import (
	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
)

const (
	exitChance  = 1.0 / 24 // of leaving a loop at one of its exits
	equalChance = 0.375    // that two values are equal
	coldChance  = 1.0 / 256
	maxTrips    = 64
	maxFreq     = 1e30

	// Each level of nesting costs a pass over the function, so deeper loops get a fixed count.
	solvedDepth = 8
	deepTrips   = 2
)

type frequencies struct {
	chance []float32 // by edge
	trips  []float32 // by loop
	doomed []bool    // by block: it can only halt, calls something cold, or takes an exception
}

// EstimateFrequencies follows FindBlocks. It guesses each branch, solves each loop's trip count
// from the inside out, and then spreads one run of the entry over the function.
func (s *Schedule) EstimateFrequencies() {
	s.findDoomed()
	s.chance = dense.Zeroed(s.chance, s.Edges())
	for _, b := range s.Order {
		s.guessBranch(b)
	}
	s.trips = dense.Filled(s.trips, len(s.Loops), deepTrips)
	deepest := int32(0)
	for _, loop := range s.Loops {
		deepest = max(deepest, loop.Depth)
	}
	for depth := min(deepest, solvedDepth); depth >= 0; depth-- {
		s.spread(depth)
	}
}

// spread runs the header of each loop at the given depth once, and sees how much comes back.
func (s *Schedule) spread(depth int32) {
	for i := range s.Blocks {
		s.Blocks[i].Freq = 0
	}
	s.Blocks[0].Freq = 1
	solving := func(b cfg.Block) bool { return s.IsHeader(b) && s.LoopDepth(b) == depth }
	for _, b := range s.Order {
		block, loop := &s.Blocks[b], s.LoopOf(b)
		switch {
		case s.LoopDepth(b) < depth:
			continue
		case solving(b):
			block.Freq, s.trips[loop] = 1, 0
		case s.IsHeader(b) && s.Loops[loop].Irreducible:
			// The header stands for every entry, and those part at its dominator.
			block.Freq = max(block.Freq, s.Blocks[s.Idom(b)].Freq) * s.trips[loop]
		case s.IsHeader(b):
			block.Freq *= s.trips[loop]
		}
		block.Freq = min(max(block.Freq, 1/maxFreq), maxFreq)
		for i, next := range s.Succs(b) {
			flow, into := block.Freq*s.chance[s.Edge(b, i)], s.LoopOf(next)
			switch {
			case s.IsBackEdge(b, next):
				if solving(next) {
					s.trips[into] += flow
				}
			case !s.Loops[into].Irreducible || s.IsHeader(next) || s.InLoop(b, into):
				s.Blocks[next].Freq += flow
			}
		}
	}
	for id := 1; id < len(s.Loops); id++ {
		if s.Loops[id].Depth == depth {
			s.trips[id] = 1 / max(1-s.trips[id], 1.0/maxTrips)
		}
	}
}

func (s *Schedule) findDoomed() {
	g := s.g
	s.doomed = dense.Zeroed(s.doomed, len(s.Blocks))
	for _, n := range s.pinned {
		callsCold := g.Op(n) == graph.Call && g.Calls[g.Aux(n)].Attrs&graph.Cold != 0
		if g.Op(n) == graph.Halt || g.Op(n) == ir.Leave || g.Op(n) == graph.Landing || callsCold {
			s.doomed[s.blockOf[n]] = true
		}
	}
	for i := len(s.Order) - 1; i >= 0; i-- {
		b := s.Order[i]
		all := len(s.Succs(b)) > 0
		for _, next := range s.Succs(b) {
			all = all && s.doomed[next]
		}
		s.doomed[b] = s.doomed[b] || all
	}
}

func (s *Schedule) guessBranch(b cfg.Block) {
	succs := s.Succs(b)
	if len(succs) == 0 {
		return
	}
	weights := s.chance[s.Edge(b, 0):][:len(succs)]
	end := s.Blocks[b].End
	isIf := s.g.Op(end) == graph.If
	if isIf && s.g.Aux(end) != 0 {
		weights[0] = float32(s.g.Aux(end)) / float32(graph.Certain)
		weights[1] = 1 - weights[0]
		return
	}
	total, decided := float32(0), false
	for i, next := range succs {
		switch {
		case s.doomed[next]:
			weights[i], decided = float32(graph.Unlikely)/float32(graph.Certain), true
		case s.LoopDepth(next) < s.LoopDepth(b):
			weights[i], decided = exitChance, true
		default:
			weights[i] = 1
		}
		total += weights[i]
	}
	if isIf && !decided {
		weights[0] = s.guessCondition(s.g.In(end, graph.InCondition))
		weights[1] = 1 - weights[0]
		return
	}
	for i := range weights {
		weights[i] /= total
	}
}

func (s *Schedule) guessCondition(cond graph.Node) float32 {
	if g := s.g; g.Op(cond) == graph.Cmp {
		switch c := g.Cond(cond); {
		case c == graph.Eq, c == graph.Slt && g.Is(g.Right(cond), 0):
			return equalChance
		case c == graph.Ne, c == graph.Sgt && g.Is(g.Right(cond), -1):
			return 1 - equalChance
		}
	}
	return 0.5
}
