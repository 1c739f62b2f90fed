package main

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A class is a list of ranges of characters, each given as its first and its last.

// classOf gives the class of a pattern that matches exactly one character.
func classOf(re *syntax.Regexp) (ranges []rune, ok bool) {
	switch {
	case re.Op == syntax.OpCapture:
		return classOf(re.Sub[0])
	case re.Op == syntax.OpCharClass:
		return re.Rune, true
	case re.Op == syntax.OpAnyChar, re.Op == syntax.OpAnyCharNotNL:
		return []rune{0, unicode.MaxRune}, true
	case re.Op == syntax.OpLiteral && len(re.Rune) == 1:
		return literal(re.Rune[0], re.Flags), true
	}
	return nil, false
}

func literal(r rune, flags syntax.Flags) []rune {
	ranges := []rune{r, r}
	for other := unicode.SimpleFold(r); flags&syntax.FoldCase != 0 && other != r; other = unicode.SimpleFold(other) {
		ranges = append(ranges, other, other)
	}
	return ranges
}

func isASCII(ranges []rune) bool { return len(ranges) == 0 || slices.Max(ranges) < utf8.RuneSelf }

func contains(ranges []rune, r rune) bool {
	for pair := range slices.Chunk(ranges, 2) {
		if pair[0] <= r && r <= pair[1] {
			return true
		}
	}
	return false
}

// class marks the last byte of each character of a class that is within a line.
func (m *matcher) class(ranges []rune) stream {
	key := fmt.Sprint(ranges)
	if m.classes[key] == "" {
		ends := zeros
		for length := 1; length <= utf8.UTFMax; length++ {
			ends = m.or(ends, m.encoded(ranges, length))
		}
		ends = m.shl(ends, m.lag)
		if contains(ranges, utf8.RuneError) { // which is what package regexp takes a stray byte for
			ends = m.or(ends, m.characters().stray)
		}
		if contains(ranges, '\n') || contains(ranges, '\r') {
			ends = m.and(ends, m.inLine())
		}
		m.classes[key] = ends
	}
	return m.classes[key]
}

// encodings describes UTF-8, by length.
var encodings = [...]struct {
	first, last rune
	lead, leads rune // the first bytes are lead, lead+1, ...
}{
	1: {0, 0x7F, 0x00, 128},
	2: {0x80, 0x7FF, 0xC0, 32},
	3: {0x800, 0xFFFF, 0xE0, 16},
	4: {0x10000, unicode.MaxRune, 0xF0, 5},
}

// The surrogates have no encoding.
const firstSurrogate, lastSurrogate = 0xD800, 0xDFFF

// within gives the part of a class from first to last, less base.
func within(ranges []rune, first, last, base rune) (part []rune) {
	for pair := range slices.Chunk(ranges, 2) {
		if low, high := max(pair[0], first), min(pair[1], last); low <= high {
			part = append(part, low-base, high-base)
		}
	}
	return part
}

// ofLength gives the characters of a class whose encodings have this length.
func ofLength(ranges []rune, length int) []rune {
	e := encodings[length]
	return append(within(ranges, e.first, min(e.last, firstSurrogate-1), 0),
		within(ranges, max(e.first, lastSurrogate+1), e.last, 0)...)
}

// encoded marks, with no delay, the last byte of each character of a class that has this length.
func (m *matcher) encoded(ranges []rune, length int) stream {
	if length == 1 {
		members := make([]byte, 256)
		for pair := range slices.Chunk(ofLength(ranges, 1), 2) {
			for b := pair[0]; b <= pair[1]; b++ {
				members[b] = 1
			}
		}
		return m.byteSet(string(members), 0)
	}
	e := encodings[length]
	return m.sequences(ones, ofLength(ranges, length), e.lead, e.leads, 1<<(6*(length-1)))
}

// sequences follows markers through the rest of a character. The next byte is one of count, from
// first on, and each stands for a share of the ranges of this size. Those whose shares agree go together.
func (m *matcher) sequences(at stream, ranges []rune, first, count, size rune) stream {
	var shares [][]rune
	var bytesOf [][]byte
	for i := range count {
		share := within(ranges, i*size, (i+1)*size-1, i*size)
		if share == nil {
			continue
		}
		k := slices.IndexFunc(shares, func(old []rune) bool { return slices.Equal(old, share) })
		if k < 0 {
			k, shares, bytesOf = len(shares), append(shares, share), append(bytesOf, make([]byte, 256))
		}
		bytesOf[k][first+i] = 1
	}
	ends := zeros
	for k, share := range shares {
		next := m.and(at, m.byteSet(string(bytesOf[k]), 0))
		if size > 1 {
			next = m.sequences(m.shl(next, 1), share, 0x80, 64, size/64)
		}
		ends = m.or(ends, next)
	}
	return ends
}

func (m *matcher) oneByte(b rune) stream { return m.encoded([]rune{b, b}, 1) }

// byteSet marks the bytes whose entry in members is 1, looking at their bits from this one down.
func (m *matcher) byteSet(members string, bit int) stream {
	low, high := members[:len(members)/2], members[len(members)/2:]
	switch {
	case !strings.Contains(members, "\x01"):
		return zeros
	case !strings.Contains(members, "\x00"):
		return ones
	case low == high:
		return m.byteSet(low, bit+1)
	}
	return m.or(m.andNot(m.byteSet(low, bit+1), basis(bit)), m.and(m.byteSet(high, bit+1), basis(bit)))
}
