package main

import (
	"fmt"
	"regexp/syntax"
	"sync"
	"unicode"
	"unicode/utf8"

	"pablo"
)

// The method is that of Parabix. A stream of markers has a bit set wherever a match so far could
// go on, and each part of the pattern moves all the markers in the text at once.

// delay is how many places late the marks are. Pablo can only look back, and it
// takes three more bytes to tell whether a byte begins a character of UTF-8 or is a stray one.
const delay = 3

// maxSize keeps the time to compile within seconds.
const maxSize = 50_000

var errTooLarge = fmt.Errorf("the pattern is too large: it needs more than %d steps", maxSize)

// matcher writes the program for a pattern.
type matcher struct {
	*program
	classes    map[string]stream // by their ranges
	characters func() characters // a pattern that is all ASCII never asks

	newline, notNewline stream

	// lag is how late the streams of characters are: by the delay if the pattern looks ahead, or else not at all.
	lag        int
	looksAhead bool
}

// characters says where UTF-8 has them.
type characters struct {
	nonFinal stream // the bytes of a character but for its last
	stray    stream // bytes that are not valid UTF-8
	start    stream
}

// translate makes a program that marks the newline of each matching line, delay places late.
func translate(pattern string) (pablo.Program, error) {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return pablo.Program{}, err
	}
	m, text := write(re, 0)
	if m.looksAhead {
		m, text = write(re, delay)
	}
	if m.size > maxSize {
		return pablo.Program{}, errTooLarge
	}
	return pablo.Program{File: "pattern", Text: text}, nil
}

func write(re *syntax.Regexp, lag int) (*matcher, string) {
	m := &matcher{program: newProgram(), classes: map[string]stream{}, lag: lag}
	m.newline, m.characters = m.oneByte('\n'), sync.OnceValue(m.findCharacters)
	m.notNewline = m.shl(m.not(m.newline), lag)
	ends := m.star(m.match(re, ones), m.notNewline)
	return m, m.finish(m.shl(m.and(ends, m.shl(m.newline, lag)), delay-lag))
}

// crlf marks the "\r" of each "\r\n".
func (m *matcher) crlf() stream {
	m.looksAhead = true
	return m.shl(m.and(m.shl(m.oneByte('\r'), 1), m.newline), delay-1)
}

// inLine marks the bytes of lines, without their "\n" or "\r\n".
func (m *matcher) inLine() stream { return m.andNot(m.notNewline, m.crlf()) }

// lineEnd marks the first byte of those endings.
func (m *matcher) lineEnd() stream {
	return m.or(m.crlf(), m.andNot(m.shl(m.newline, delay), m.shl(m.crlf(), 1)))
}

func (m *matcher) findCharacters() characters {
	valid, nonFinal := zeros, zeros // valid has the last bytes of the characters that are at least this long
	for length := 4; length > 1; length-- {
		valid = m.or(valid, m.encoded([]rune{0, unicode.MaxRune}, length))
		nonFinal = m.or(nonFinal, m.shl(valid, delay+1-length))
	}
	stray := m.andNot(m.shl(m.andNot(basis(0), valid), delay), nonFinal)
	return characters{nonFinal, stray, m.not(m.shl(m.or(nonFinal, m.crlf()), 1))}
}

// match moves markers past whatever re matches at them.
func (m *matcher) match(re *syntax.Regexp, at stream) stream {
	if m.size++; m.size > maxSize || m.looksAhead && m.lag == 0 {
		return zeros
	}
	if ranges, ok := classOf(re); ok {
		return m.step(at, ranges)
	}
	switch re.Op {
	case syntax.OpNoMatch:
		return zeros
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			if m.size <= maxSize {
				at = m.step(at, literal(r, re.Flags))
			}
		}
	case syntax.OpBeginLine, syntax.OpBeginText:
		return m.andNot(at, m.shl(m.notNewline, 1))
	case syntax.OpEndLine, syntax.OpEndText:
		return m.and(at, m.lineEnd())
	case syntax.OpWordBoundary:
		return m.and(at, m.wordBoundary())
	case syntax.OpNoWordBoundary:
		return m.andNot(m.and(at, m.characters().start), m.wordBoundary())
	case syntax.OpConcat, syntax.OpCapture:
		for _, part := range re.Sub {
			at = m.match(part, at)
		}
	case syntax.OpAlternate:
		ends := zeros
		for _, choice := range re.Sub {
			ends = m.or(ends, m.match(choice, at))
		}
		return ends
	case syntax.OpQuest:
		return m.or(at, m.match(re.Sub[0], at))
	case syntax.OpStar:
		return m.or(at, m.repeat(re.Sub[0], at))
	case syntax.OpPlus:
		return m.repeat(re.Sub[0], at)
	case syntax.OpRepeat:
		switch part := re.Sub[0]; {
		case re.Max >= 0:
			return m.upTo(re.Max-re.Min, part, m.exactly(re.Min, part, at))
		case re.Min > 0:
			return m.repeat(part, m.exactly(re.Min-1, part, at))
		default:
			return m.or(at, m.repeat(part, at))
		}
	}
	return at
}

// exactly moves markers past n matches of re. For a class of single bytes that is one shift.
func (m *matcher) exactly(n int, re *syntax.Regexp, at stream) stream {
	if ranges, ok := classOf(re); ok && isASCII(ranges) && n > 1 {
		return m.and(m.shl(at, n), m.afterRun(n, m.class(ranges)))
	}
	for range n {
		at = m.match(re, at)
	}
	return at
}

// upTo moves markers past at most n matches of re. For a class of single bytes each shift doubles their reach.
func (m *matcher) upTo(n int, re *syntax.Regexp, at stream) stream {
	if ranges, ok := classOf(re); ok && isASCII(ranges) {
		for reach := 0; reach < n; reach = 2*reach + 1 {
			at = m.or(at, m.exactly(min(reach+1, n-reach), re, at))
		}
		return at
	}
	ends := at
	for range n {
		at = m.match(re, at)
		ends = m.or(ends, at)
	}
	return ends
}

// afterRun marks the places that follow n set bits. It depends on no marker, so pablo moves it out of any loop.
func (m *matcher) afterRun(n int, bits stream) stream {
	if n == 1 {
		return m.shl(bits, 1)
	}
	half := m.afterRun((n+1)/2, bits)
	return m.and(half, m.shl(half, n/2))
}

// maxListed is the size of a class whose characters are better matched length by length than by a sum.
const maxListed = 4

// step moves markers past one character of a class.
func (m *matcher) step(at stream, ranges []rune) stream {
	if !isASCII(ranges) && (len(ranges) > 2*maxListed || contains(ranges, utf8.RuneError)) {
		return m.shl(m.and(m.star(at, m.characters().nonFinal), m.class(ranges)), 1)
	}
	ends := zeros
	for length := 1; length <= utf8.UTFMax; length++ {
		if part := ofLength(ranges, length); part != nil {
			ends = m.or(ends, m.and(m.shl(at, length-1), m.class(part)))
		}
	}
	return m.shl(ends, 1)
}

// repeat moves markers past one or more matches of re. Only for a class does that need no loop.
func (m *matcher) repeat(re *syntax.Regexp, at stream) stream {
	ranges, ok := classOf(re)
	switch {
	case !ok:
		return m.closure(at, func(from stream) stream { return m.match(re, from) })
	case isASCII(ranges):
		return m.star(m.step(at, ranges), m.class(ranges))
	}
	return m.and(m.star(m.step(at, ranges), m.or(m.class(ranges), m.characters().nonFinal)), m.characters().start)
}

// star adds every place that markers can reach through a run of set bits. The carry of one
// addition takes them all there.
func (m *matcher) star(at, runs stream) stream {
	return m.or(at, m.op("xor", m.op("add", m.and(at, runs), runs), runs))
}

func (m *matcher) wordBoundary() stream {
	word := m.class([]rune{'0', '9', 'A', 'Z', '_', '_', 'a', 'z'})
	return m.op("xor", word, m.shl(word, 1))
}
