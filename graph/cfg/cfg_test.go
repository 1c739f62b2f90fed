package cfg

import (
	"math"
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
		defs := []Block{f.Order[r.IntN(len(f.Order))], f.Order[r.IntN(len(f.Order))]}
		joins, _ := f.findJoins(defs, joinQuery{floor: -1, limit: math.MaxInt})
		if got, want := slices.Sorted(slices.Values(joins)), iteratedFrontier(&f, defs); !slices.Equal(got, want) {
			t.Fatalf("seed %d: the joins of %v are %v, want %v", seed, defs, got, want)
		}
	}
}

// Pruning may leave out only the phis that nothing can read. The larger graphs have live ranges too long to walk.
func TestPrunedMerges(t *testing.T) {
	var f Flow
	var p Placer
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		n := 2 + r.Int32N(250)
		f.Reset(int(n))
		for b := range n - 1 {
			f.AddEdge(b, b+1)
			if r.IntN(2) == 0 {
				f.AddEdge(b, min(max(b-2+r.Int32N(7), 1), n-1))
			}
		}
		f.Analyze()
		p.Reset(&f)
		const variables = 4
		var assigns, reads [variables][]Block
		for v := range int32(variables) {
			for range 1 + r.IntN(2) {
				reads[v], assigns[v] = append(reads[v], r.Int32N(n)), append(assigns[v], r.Int32N(n))
			}
			for _, b := range reads[v] {
				p.Reads(v, b)
			}
			for _, b := range assigns[v] {
				p.Assigns(v, b)
			}
		}
		p.Place(nil)
		p.placePruned(nil)
		for v := range int32(variables) {
			for _, join := range iteratedFrontier(&f, assigns[v]) {
				if isLive(&f, join, reads[v], assigns[v]) && !slices.Contains(p.Merges, Merge{v, join}) {
					t.Fatalf("seed %d: variable %d lacks a phi in block %d", seed, v, join)
				}
			}
		}
	}
}

func isLive(f *Flow, from Block, reads, assigns []Block) bool {
	seen := map[Block]bool{}
	for work := []Block{from}; len(work) > 0; work = work[1:] {
		if b := work[0]; slices.Contains(reads, b) {
			return true
		} else if !seen[b] && !slices.Contains(assigns, b) {
			seen[b], work = true, append(work, f.Succs(b)...)
		}
	}
	return false
}

func iteratedFrontier(f *Flow, defs []Block) (joins []Block) {
	for work := slices.Clone(defs); len(work) > 0; work = work[1:] {
		a := work[0]
		for _, b := range f.Order {
			dominatesPred := slices.ContainsFunc(f.Preds(b), func(p Block) bool { return f.Dominates(a, p) })
			if dominatesPred && (a == b || !f.Dominates(a, b)) && !slices.Contains(joins, b) {
				joins, work = append(joins, b), append(work, b)
			}
		}
	}
	slices.Sort(joins)
	return joins
}
