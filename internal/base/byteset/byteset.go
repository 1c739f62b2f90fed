// Package byteset has sets of bytes, which are the character classes of a text program.
package byteset

import (
	"fmt"
	"iter"
	"math/bits"
)

// Set has a bit for each byte.
type Set [4]uint64

// All has every byte, and ASCII those below 128.
var (
	All   = Set{}.Not()
	ASCII = Set{All[0], All[1]}
)

// Of has the bytes of a string.
func Of(members string) (s Set) {
	for _, b := range []byte(members) {
		s = s.With(b)
	}
	return s
}

// Where has the bytes of which something holds.
func Where(holds func(b byte) bool) (s Set) {
	for b := range 256 {
		if holds(byte(b)) {
			s[b/64] |= 1 << (b % 64)
		}
	}
	return s
}

func (s Set) Has(b byte) bool   { return s[b/64]>>(b%64)&1 != 0 }
func (s Set) IsEmpty() bool     { return s[0]|s[1]|s[2]|s[3] == 0 }
func (s Set) Not() Set          { return Set{^s[0], ^s[1], ^s[2], ^s[3]} }
func (s Set) And(t Set) Set     { return Set{s[0] & t[0], s[1] & t[1], s[2] & t[2], s[3] & t[3]} }
func (s Set) Or(t Set) Set      { return Set{s[0] | t[0], s[1] | t[1], s[2] | t[2], s[3] | t[3]} }
func (s Set) Without(t Set) Set { return s.And(t.Not()) }
func (s Set) Within(t Set) bool { return s.Without(t).IsEmpty() }

func (s Set) With(b byte) Set {
	s[b/64] |= 1 << (b % 64)
	return s
}

func (s Set) Len() (count int) {
	for _, word := range s {
		count += bits.OnesCount64(word)
	}
	return count
}

// Members yields the bytes in order.
func (s Set) Members() iter.Seq[byte] {
	return func(yield func(byte) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(byte(64*i + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// A Range is the bytes from First to Last.
type Range struct{ First, Last byte }

// Ranges gives the fewest that make up the set, in order.
func (s Set) Ranges() (ranges []Range) {
	for b := range s.Members() {
		if n := len(ranges); n > 0 && ranges[n-1].Last == b-1 {
			ranges[n-1].Last = b
		} else {
			ranges = append(ranges, Range{b, b})
		}
	}
	return ranges
}

// CaseBit is all that tells an ASCII letter from its capital.
const CaseBit = 0x20

// Folded has each member with CaseBit set.
func (s Set) Folded() Set {
	for i, word := range s {
		s[i] = (word | word<<CaseBit) >> CaseBit << CaseBit
	}
	return s
}

// String spells the set as a regular expression would.
func (s Set) String() string {
	text := []byte{'['}
	if s.Len() > 128 {
		text, s = append(text, '^'), s.Not()
	}
	spell := func(b byte) {
		if b <= ' ' || b > '~' || b == '\\' {
			text = fmt.Appendf(text, `\x%02x`, b)
		} else {
			text = append(text, b)
		}
	}
	for _, r := range s.Ranges() {
		if spell(r.First); r.Last > r.First {
			text = append(text, '-')
			spell(r.Last)
		}
	}
	return string(text) + "]"
}
