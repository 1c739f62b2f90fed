package cfg

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// reaches reports whether a path leads from one block to another without entering avoid.
func reaches(f *Flow, from, to, avoid Block) bool {
	seen := map[Block]bool{avoid: true}
	for work := []Block{from}; len(work) > 0; work = work[1:] {
		if b := work[0]; !seen[b] {
			if b == to {
				return true
			}
			seen[b], work = true, append(work, f.Succs(b)...)
		}
	}
	return false
}

// Each analysis is held to its definition, on random graphs that are mostly irreducible.
func TestAgainstDefinitions(t *testing.T) {
	var f Flow
	for seed := range uint64(1500) {
		r := rand.New(rand.NewPCG(seed, 0))
		n := 2 + r.Int32N(14)
		f.Reset(int(n))
		for b := range n {
			for range 1 + r.IntN(2) {
				f.AddEdge(b, 1+r.Int32N(min(b+3, n-1)))
			}
		}
		f.Analyze()
		f.FindLoops()
		for _, a := range f.Order {
			onCycle := slices.ContainsFunc(f.Succs(a), func(s Block) bool { return reaches(&f, s, a, None) })
			if onCycle != (f.LoopOf(a) != 0) {
				t.Fatalf("seed %d: block %d is in loop %d", seed, a, f.LoopOf(a))
			}
			if loop := f.Loops[f.LoopOf(a)]; !loop.Irreducible && !f.Dominates(loop.Header, a) {
				t.Fatalf("seed %d: the loop of block %d has a side entry", seed, a)
			}
			for id := range LoopID(len(f.Loops)) {
				outer := f.LoopOf(a)
				for outer != id && outer != 0 {
					outer = f.Loops[outer].Parent
				}
				if f.InLoop(a, id) != (outer == id) {
					t.Fatalf("seed %d: InLoop(%d, %d) is wrong", seed, a, id)
				}
			}
			for _, b := range f.Order {
				if f.Dominates(a, b) != (a == b || !reaches(&f, 0, b, a)) {
					t.Fatalf("seed %d: Dominates(%d, %d) is wrong", seed, a, b)
				}
				common := a
				for !f.Dominates(common, b) {
					common = f.Idom(common)
				}
				if got := f.CommonDominator(a, b); got != common {
					t.Fatalf("seed %d: CommonDominator(%d, %d) = %d, want %d", seed, a, b, got, common)
				}
			}
		}
	}
}
