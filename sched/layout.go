package sched

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
)

// Blocks are laid out in traces: each is followed by its likeliest successor whose other
// predecessors are placed. A loop is finished before it is left, and cold blocks go last.
type layout struct {
	spots []spot
	ready []cfg.Block // by loop: the top of a stack of blocks that can be placed
}

type spot struct {
	waiting int32 // warm predecessors, not counting back edges, that are not placed
	below   cfg.Block
	warm    bool
	placed  bool
}

func (s *Schedule) layOut() {
	s.Layout = s.Layout[:0]
	s.spots = dense.Zeroed(s.spots, len(s.Blocks))
	s.ready = dense.Filled(s.ready, len(s.Loops), cfg.None)
	s.spots[0].warm = true
	for _, b := range s.Order {
		for i, next := range s.Succs(b) {
			if s.isWarmEdge(b, i) {
				s.spots[next].warm = true
				s.spots[next].waiting++
			}
		}
	}
	for _, start := range s.Order {
		if s.spots[start].warm && !s.spots[start].placed {
			for b := start; b != cfg.None; {
				b = s.placeAndPick(b)
			}
		}
	}
	s.rotateLoops()
	for _, b := range s.Order {
		if !s.spots[b].warm {
			s.Layout = append(s.Layout, b)
		}
	}
	if rest := s.Layout[1:]; s.Stress != nil && s.Stress.IntN(2) == 0 {
		s.Stress.Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
	}
}

func (s *Schedule) isWarmEdge(b cfg.Block, i int) bool {
	succs := s.Succs(b)
	if !s.spots[b].warm || s.IsBackEdge(b, succs[i]) {
		return false
	}
	leavesLoop := s.LoopDepth(succs[i]) < s.LoopDepth(b) && !s.doomed[succs[i]]
	return leavesLoop || s.chance[s.Edge(b, i)]*float32(len(succs)) > 2*coldChance
}

// placeAndPick places b and returns the block to follow it.
func (s *Schedule) placeAndPick(b cfg.Block) cfg.Block {
	s.spots[b].placed = true
	s.Layout = append(s.Layout, b)
	succs := s.Succs(b)
	likeliest := 0
	for i := range succs {
		if s.chance[s.Edge(b, i)] > s.chance[s.Edge(b, likeliest)] {
			likeliest = i
		}
	}
	for i := len(succs) - 1; i >= 0; i-- {
		if i != likeliest {
			s.release(b, i)
		}
	}
	if len(succs) > 0 {
		s.release(b, likeliest)
	}
	for loop := s.LoopOf(b); ; loop = s.Loops[loop].Parent {
		if next := s.ready[loop]; next != cfg.None {
			s.ready[loop] = s.spots[next].below
			return next
		}
		if loop == 0 {
			return cfg.None
		}
	}
}

func (s *Schedule) release(b cfg.Block, i int) {
	if !s.isWarmEdge(b, i) {
		return
	}
	next := s.Succs(b)[i]
	if s.spots[next].waiting--; s.spots[next].waiting > 0 {
		return
	}
	// It waits with the innermost loop that holds both, so that it is sure to be picked.
	loop := s.LoopOf(next)
	for s.Loops[loop].Depth > s.LoopDepth(b) || loop != 0 && s.Loops[loop].Header == next {
		loop = s.Loops[loop].Parent
	}
	s.spots[next].below, s.ready[loop] = s.ready[loop], next
}

// rotateLoops moves the test of an innermost loop from its top to its bottom, where
// it replaces the jump back.
func (s *Schedule) rotateLoops() {
	for first := 0; first < len(s.Layout); first++ {
		header := s.Layout[first]
		loop := s.LoopOf(header)
		if !s.IsHeader(header) || !s.Loops[loop].Innermost {
			continue
		}
		end := first + 1
		for end < len(s.Layout) && s.LoopOf(s.Layout[end]) == loop {
			end++
		}
		latch := s.Layout[end-1]
		if s.exitsLoop(header) && slices.Contains(s.Succs(latch), header) && !s.followsExit(latch) && !s.keepsJump(latch) {
			copy(s.Layout[first:], s.Layout[first+1:end])
			s.Layout[end-1] = header
		}
		first = end - 1
	}
}

// keepsJump reports whether b's jump is one at which a debugger stops.
func (s *Schedule) keepsJump(b cfg.Block) bool {
	return slices.ContainsFunc(s.Blocks[b].Nodes, func(n graph.Node) bool { return s.g.Op(n) == ir.Waypoint })
}

func (s *Schedule) exitsLoop(b cfg.Block) bool {
	return slices.ContainsFunc(s.Succs(b), func(next cfg.Block) bool { return s.LoopDepth(next) < s.LoopDepth(b) })
}

// followsExit reports whether b is an empty way out of a branch that can also leave the loop.
func (s *Schedule) followsExit(b cfg.Block) bool {
	block := &s.Blocks[b]
	return s.g.Op(block.Head) == graph.Proj && s.exitsLoop(s.Idom(b)) &&
		!slices.ContainsFunc(block.Nodes[1:], func(n graph.Node) bool { return !s.isLeaf(n) })
}
