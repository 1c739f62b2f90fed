package parabix

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"pablo/internal/base/diag"
)

// byteClass says which bytes are in a class.
type byteClass [1 << basisSize]bool

// classReader reads what stands between a class's quotes.
type classReader struct {
	rest string
	at   position // of rest
}

func parseClass(quoted token) *byteClass {
	r := classReader{quoted.text[:len(quoted.text)-1], quoted.at}
	r.skip(1)
	negated := strings.HasPrefix(r.rest, "^")
	if negated {
		r.skip(1)
	}
	if r.rest == "" {
		fail(quoted.at, `this class lists no byte: a caret is written \^, and any byte \x00-\xff`)
	}
	class := new(byteClass)
	for r.rest != "" {
		start := r.at
		low := r.readByte()
		high := low
		if len(r.rest) > 1 && r.rest[0] == '-' {
			r.skip(1)
			high = r.readByte()
		}
		if high < low {
			fail(start, `this range runs backwards: a hyphen that is no range is written \-`)
		}
		for c := int(low); c <= int(high); c++ {
			class[c] = true
		}
	}
	for c := range class {
		class[c] = class[c] != negated
	}
	return class
}

func (r *classReader) skip(n int) { r.rest, r.at.Column = r.rest[n:], r.at.Column+int32(n) }

func (r *classReader) readByte() byte {
	const escapes = `the escapes are \n, \r, \t, \xHH, and \ before a sign`
	at, escaped := r.at, r.rest[0] == '\\'
	if escaped {
		r.skip(1) // the scanner has seen to it that more follows
	}
	c := r.rest[0]
	if c >= utf8.RuneSelf {
		_, size := utf8.DecodeRuneInString(r.rest)
		found := diag.Token(r.rest[:size])
		fail(r.at, `a class is of single bytes, so it cannot hold %s: write each byte as \xHH`, found)
	}
	r.skip(1)
	switch control := strings.IndexByte("nrt", c); {
	case !escaped || !isLetter(c) && !isDigit(c):
		return c
	case control >= 0:
		return "\n\r\t"[control]
	case c != 'x':
		fail(at, `unknown escape \%c: %s`, c, escapes)
	}
	value, err := strconv.ParseUint(r.rest[:min(2, len(r.rest))], 16, 8)
	if err != nil || len(r.rest) < 2 {
		fail(at, `\x needs two hexadecimal digits`)
	}
	r.skip(2)
	return byte(value)
}

// class is where the byte that bits spell, lowest first, is a member. It decides by the highest
// bit. The optimizer later finds a smaller network for all classes together.
func (b *builder) class(members []bool, bits []stream) stream {
	half := len(members) / 2
	switch {
	case !slices.Contains(members, true):
		return zeros
	case !slices.Contains(members, false):
		return ones
	case slices.Equal(members[:half], members[half:]):
		return b.class(members[:half], bits[:len(bits)-1])
	}
	top, rest := bits[len(bits)-1], bits[:len(bits)-1]
	set, unset := b.class(members[half:], rest), b.class(members[:half], rest)
	return b.sel(top, set, unset)
}
