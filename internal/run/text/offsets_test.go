package text

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEveryListerGivesTheOffsets(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		words, base := make([]uint64, r.IntN(3*batchWords)), r.Int64N(1<<40)
		want, rarity := make([]int64, r.IntN(9)), 1<<r.IntN(13)
		before := slices.Clone(want)
		for i := range 64 * len(words) {
			if r.IntN(rarity) == 0 {
				words[i/64] |= 1 << (i % 64)
				want = append(want, base+int64(i))
			}
		}
		for l := range hostLister + 1 {
			if got := l.append(slices.Clip(before), base, words); !slices.Equal(got, want) {
				t.Fatalf("lister %d on %x from %d: got %d, want %d", l, words, base, got, want)
			}
		}
	}
}
