// Package facts finds what holds at the start of each block, whichever way control came.
// Debug information uses it to follow variables through the source, through copied blocks, and through registers.
package facts

import (
	"slices"

	"pablo/graph/cfg"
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
func (s *Set) Drop(isPast func(Fact) bool) { *s = slices.DeleteFunc(*s, isPast) }

// keepShared drops what other lacks, and reports whether there was any.
func (s *Set) keepShared(other Set) bool {
	before := len(*s)
	s.Drop(func(f Fact) bool {
		for len(other) > 0 && other[0].Key < f.Key {
			other = other[1:]
		}
		return len(other) == 0 || other[0] != f
	})
	return len(*s) < before
}

// Solve gives the facts at the start of each block. Transfer turns those into the facts at its end.
func Solve(flow *cfg.Flow, transfer func(cfg.Block, *Set)) []Set {
	atStart := make([]Set, flow.Len())
	reached, pending := make([]bool, flow.Len()), make([]bool, flow.Len())
	reached[0], pending[0] = true, true
	var facts Set
	for again := true; again; {
		again = false
		for _, b := range flow.Order {
			if !pending[b] {
				continue
			}
			pending[b], facts = false, append(facts[:0], atStart[b]...)
			transfer(b, &facts)
			for _, next := range flow.Succs(b) {
				if !reached[next] {
					reached[next], pending[next], atStart[next] = true, true, slices.Clone(facts)
				} else if atStart[next].keepShared(facts) {
					pending[next], again = true, again || flow.IsBackEdge(b, next)
				}
			}
		}
	}
	return atStart
}
