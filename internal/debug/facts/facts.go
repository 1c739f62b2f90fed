// Package facts finds what holds at the start of each block, whichever way control came.
// Debug information uses it to follow variables through the source, through copied blocks, and through registers.
package facts

import (
	"slices"

	"pablo/graph/cfg"
	"pablo/internal/base/dense"
)

// Fact gives a key's value, which is not zero.
type Fact struct{ Key, Value int32 }

// Set has at most one fact for each key, in their order.
type Set []Fact

// Limit is the most facts in a set. It keeps the work in step with a function's size.
const Limit = 512

func (s Set) search(key int32) (int, bool) {
	// The library's search calls a function for each comparison, and this is done for each instruction.
	low, high := 0, len(s)
	for low < high {
		if middle := (low + high) >> 1; s[middle].Key < key {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, low < len(s) && s[low].Key == key
}

// Get is a key's value, or zero.
func (s Set) Get(key int32) int32 {
	if i, found := s.search(key); found {
		return s[i].Value
	}
	return 0
}

// Put gives a key a value, or takes it away if that is zero. A full set forgets a key from its middle,
// since the first are parameters and the last are the newest.
func (s *Set) Put(key, value int32) {
	switch i, found := s.search(key); {
	case found && value == 0:
		*s = slices.Delete(*s, i, i+1)
	case found:
		(*s)[i].Value = value
	case value != 0:
		if *s = slices.Insert(*s, i, Fact{key, value}); len(*s) > Limit {
			*s = slices.Delete(*s, Limit/2, Limit/2+1)
		}
	}
}

// Drop takes away the facts that are no longer so.
func (s *Set) Drop(isPast func(Fact) bool) {
	kept := (*s)[:0] // unlike the library's function, this one is inlined, and isPast with it
	for _, f := range *s {
		if !isPast(f) {
			kept = append(kept, f)
		}
	}
	*s = kept
}

// SharedWith drops, in place, what other lacks.
func (s Set) SharedWith(other Set) Set {
	s.Drop(func(f Fact) bool {
		for len(other) > 0 && other[0].Key < f.Key {
			other = other[1:]
		}
		return len(other) == 0 || other[0] != f
	})
	return s
}

// Solver finds the facts at the start of each block. It may be reused.
type Solver struct {
	blocks  []block
	all     []Fact // the sets, which only shrink once they are made
	current Set
}

type block struct {
	first, end           int32 // in Solver.all
	isReached, isPending bool
}

// AtStart gives a result of Solve, which is not to be changed.
func (s *Solver) AtStart(b cfg.Block) Set { return s.all[s.blocks[b].first:s.blocks[b].end] }

// Solve takes a function that turns the facts at the start of a block into those at its end.
func (s *Solver) Solve(flow *cfg.Flow, transfer func(cfg.Block, *Set)) {
	s.blocks, s.all = dense.Zeroed(s.blocks, flow.Len()), s.all[:0]
	s.blocks[0] = block{isReached: true, isPending: true}
	for again := true; again; {
		again = false
		for _, b := range flow.Order {
			if !s.blocks[b].isPending {
				continue
			}
			s.blocks[b].isPending, s.current = false, append(s.current[:0], s.AtStart(b)...)
			transfer(b, &s.current)
			for _, next := range flow.Succs(b) {
				again = s.flowTo(next) && flow.IsBackEdge(b, next) || again
			}
		}
	}
}

// flowTo brings the current facts to the start of a block, and reports whether that changes anything.
func (s *Solver) flowTo(b cfg.Block) bool {
	to := &s.blocks[b]
	if !to.isReached {
		first := len(s.all)
		s.all = append(dense.Roomy(s.all, len(s.current)), s.current...)
		*to = block{int32(first), int32(len(s.all)), true, true}
		return true
	}
	end := to.first + int32(len(s.AtStart(b).SharedWith(s.current)))
	if end == to.end {
		return false
	}
	to.end, to.isPending = end, true
	return true
}
