package sched

import (
	"iter"

	"pablo/graph"
	"pablo/graph/cfg"
)

// Rename walks the blocks for r, which has been Reset with s.Flow and told its variables.
// It leaves each block by itself, so the loop need only Get and Set.
// The graph must have been swept since control was last cut off.
func (s *Schedule) Rename(r *graph.Renamer) iter.Seq[cfg.Block] {
	return func(yield func(cfg.Block) bool) {
		for b := range s.Blocks {
			r.Heads[b] = s.Blocks[b].Head
		}
		for b := range r.Walk() {
			if !yield(b) {
				return
			}
			if way := s.Blocks[b].Way; way > 0 {
				r.Leave(s.Succs(b)[0], way)
			}
		}
	}
}

// Earliest is the first block in which all of n's inputs are known. It follows Place.
func (s *Schedule) Earliest(n graph.Node) cfg.Block { return s.early[n] }
