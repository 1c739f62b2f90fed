package ssa

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pablo/graph/cfg"
)

// Pruning may leave out only the phis that nothing can read. The larger graphs have live ranges too long to walk.
func TestPrunedMerges(t *testing.T) {
	var f cfg.Flow
	var p placer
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
		var assigns, reads [variables][]cfg.Block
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
		joins, _ := p.flow.findJoins(assigns[0], joinQuery{floor: -1, limit: math.MaxInt})
		got, want := slices.Sorted(slices.Values(joins)), iteratedFrontier(&f, assigns[0])
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d: the joins of %v are %v, want %v", seed, assigns[0], got, want)
		}
		p.Place(nil)
		p.flow.haveFrontiers = false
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

func isLive(f *cfg.Flow, from cfg.Block, reads, assigns []cfg.Block) bool {
	seen := map[cfg.Block]bool{}
	for work := []cfg.Block{from}; len(work) > 0; work = work[1:] {
		if b := work[0]; slices.Contains(reads, b) {
			return true
		} else if !seen[b] && !slices.Contains(assigns, b) {
			seen[b], work = true, append(work, f.Succs(b)...)
		}
	}
	return false
}

func iteratedFrontier(f *cfg.Flow, defs []cfg.Block) (joins []cfg.Block) {
	for work := slices.Clone(defs); len(work) > 0; work = work[1:] {
		a := work[0]
		for _, b := range f.Order {
			dominatesPred := slices.ContainsFunc(f.Preds(b), func(p cfg.Block) bool { return f.Dominates(a, p) })
			if dominatesPred && (a == b || !f.Dominates(a, b)) && !slices.Contains(joins, b) {
				joins, work = append(joins, b), append(work, b)
			}
		}
	}
	slices.Sort(joins)
	return joins
}
