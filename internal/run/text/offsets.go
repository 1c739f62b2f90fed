package text

import (
	"math/bits"
	"slices"
)

// AppendOffsets appends the offset of each bit that is set. The first word's lowest bit is at base.
func AppendOffsets(offsets []int64, base int64, words []uint64) []int64 {
	return hostLister.append(offsets, base, words)
}

// A lister finds offsets in vectors, in two steps that have no branch for the processor to guess wrong.
type lister uint8

const (
	noLister      lister = iota
	tableLister          // AVX2: it looks up each byte's bits
	packingLister        // AVX-512 with VBMI2: it compresses the numbers of a word's bits
)

const (
	groupWords = 8  // a lister takes whole groups of words, and of places
	batchWords = 64 // so that their places stay in the first-level cache
	overrun    = 32 // the places that it may write past the last
)

// places are offsets within a batch.
type places [64*batchWords + overrun]uint16

func (l lister) append(offsets []int64, base int64, words []uint64) []int64 {
	if l == noLister || len(words) < groupWords {
		return appendEach(offsets, base, words)
	}
	var found places
	for len(words) >= groupWords {
		size := min(len(words)&^(groupWords-1), batchWords)
		count, end := l.find(&found, words[:size], offsets), len(offsets)
		offsets = slices.Grow(offsets, count)[:end+count]
		l.widen(offsets[end:], &found, base)
		base, words = base+64*int64(size), words[size:]
	}
	return appendEach(offsets, base, words)
}

func appendEach(offsets []int64, base int64, words []uint64) []int64 {
	// A word's first few offsets are stored whether it has them or not, which costs less than
	// the branches that the processor would guess wrong.
	const batch = 4
	end := len(offsets)
	offsets = slices.Grow(offsets, Count(words)+batch)
	room := offsets[:cap(offsets)]
	for i, word := range words {
		first, next := base+int64(i)*64, room[end:]
		for end += bits.OnesCount64(word); word != 0; next = next[batch:] {
			_ = next[batch-1]
			next[0], word = first+int64(bits.TrailingZeros64(word)), word&(word-1)
			next[1], word = first+int64(bits.TrailingZeros64(word)), word&(word-1)
			next[2], word = first+int64(bits.TrailingZeros64(word)), word&(word-1)
			next[3], word = first+int64(bits.TrailingZeros64(word)), word&(word-1)
		}
	}
	return room[:end]
}
