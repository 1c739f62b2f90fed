package text

import (
	"encoding/binary"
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

// shortShared is how much of the shared text one move copies.
const shortShared = 16

// append prints offsets that come after all the earlier ones.
func (s *speller) append(text []byte, offsets []int64) []byte {
	for len(offsets) > 0 {
		if inGroup, _ := slices.BinarySearch(offsets, s.end); inGroup > 0 {
			text, offsets = s.appendInGroup(text, offsets[:inGroup]), offsets[inGroup:]
			continue
		}
		text = append(strconv.AppendInt(append(text, s.before...), offsets[0], 10), s.after...)
		if group := offsets[0] / groupSize; group > 0 {
			s.end = (group + 1) * groupSize
			s.shared = slices.Grow(strconv.AppendInt(append(s.shared[:0], s.between...), group, 10), shortShared)
		}
		s.before, offsets = s.between, offsets[1:]
	}
	return text
}

// appendInGroup writes past each number, and the next covers that.
func (s *speller) appendInGroup(text []byte, offsets []int64) []byte {
	shared, digits, start, after := s.shared, fourDigits(), s.end-groupSize, uint64(0)
	if s.after != "" {
		after = uint64(s.after[0]) << 32
	}
	if len(shared) >= shortShared {
		for _, offset := range offsets {
			text = append(binary.LittleEndian.AppendUint32(append(text, shared...), digits[offset-start]), s.after...)
		}
		return text
	}
	const written = shortShared + 8
	first, at, size := [shortShared]byte(shared[:shortShared]), len(text), len(shared)+4+len(s.after)
	text = slices.Grow(text, size*len(offsets)+written)
	for _, offset := range offsets {
		line := (*[written]byte)(text[at : at+written])
		*(*[shortShared]byte)(line[:]) = first
		binary.LittleEndian.PutUint64(line[len(shared):], after|uint64(digits[offset-start]))
		at += size
	}
	return text[:at]
}
