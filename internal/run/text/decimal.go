package text

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"
	"sync"
)

// groupSize is how many numbers share all but their last four digits.
const groupSize = 10_000

// fourDigits spells each number below groupSize, first digit lowest.
var fourDigits = sync.OnceValue(func() *[groupSize]uint32 {
	var table [groupSize]uint32
	for i := range uint32(groupSize) {
		table[i] = i/1000 | i/100%10<<8 | i/10%10<<16 | i%10<<24 | 0x30303030
	}
	return &table
})

// A speller prints rising offsets in decimal. What they have in common is spelled only once.
type speller struct {
	before, between string // the text before the next offset, and before any later one
	after           string // at most one byte

	end    int64  // of the group that shared is for
	shared []byte // between, and the group's leading digits
}

// sharedChunk is how much of the shared text is copied at once.
const sharedChunk = 16

// appendWord prints the offsets of a word's set bits.
func (s *speller) appendWord(text []byte, offset int64, word uint64) []byte {
	for word != 0 {
		if offset+63 < s.end {
			return s.appendInGroup(text, offset-(s.end-groupSize), word)
		}
		position := offset + int64(bits.TrailingZeros64(word))
		text = append(strconv.AppendInt(append(text, s.before...), position, 10), s.after...)
		s.before, word = s.between, word&(word-1)
		if group := position / groupSize; group > 0 && position >= s.end {
			s.end = (group + 1) * groupSize
			s.shared = slices.Grow(strconv.AppendInt(append(s.shared[:0], s.between...), group, 10), sharedChunk)
		}
	}
	return text
}

// appendInGroup takes an offset within the group. It writes past each number, and the next covers that.
func (s *speller) appendInGroup(text []byte, offset int64, word uint64) []byte {
	shared, digits, after := s.shared, fourDigits(), uint64(0)
	if s.after != "" {
		after = uint64(s.after[0]) << 32
	}
	size := len(shared) + 4 + len(s.after)
	text = slices.Grow(text, 64*size+sharedChunk)
	first, room := [sharedChunk]byte(shared[:sharedChunk]), text[len(text):cap(text)]
	text = text[:len(text)+size*bits.OnesCount64(word)]
	for ; word != 0; word, room = word&(word-1), room[size:] {
		if *(*[sharedChunk]byte)(room) = first; len(shared) > sharedChunk {
			copy(room, shared)
		}
		last := digits[offset+int64(bits.TrailingZeros64(word))]
		binary.LittleEndian.PutUint64(room[len(shared):], after|uint64(last))
	}
	return text
}
