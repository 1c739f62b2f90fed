package parabix

import (
	"errors"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"pablo/internal/base/diag"
)

// token is a word, a quoted string, a word in angle brackets or a sign. At the end it is empty.
type token struct {
	at   position
	text string
}

func (t token) String() string {
	switch {
	case t.text == "":
		return "the end of the file"
	case t.isString():
		return "a string"
	case t.isReserved():
		return "the reserved word " + t.text
	}
	return diag.Token(t.text)
}

func (t token) isString() bool { return strings.HasPrefix(t.text, `"`) }
func (t token) isNumber() bool { return t.text != "" && isDigit(t.text[0]) }
func (t token) isName() bool   { return wordLength(t.text) > 0 && !t.isNumber() && !t.isReserved() }

func (t token) isReserved() bool {
	return t.text == "type" || t.text == "kernel" || t.text == "if" || t.text == "while"
}

func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isLetter(c byte) bool { return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' }

// wordLength measures the letters, digits and underscores that text starts with.
func wordLength(text string) int {
	n := 0
	for n < len(text) && (isLetter(text[n]) || isDigit(text[n]) || text[n] == '_') {
		n++
	}
	return n
}

// scanner cuts a file into tokens.
type scanner struct {
	next token
	rest string
	at   position // of rest
}

// foreignSigns are those of other languages, each with what to write in its place.
var foreignSigns = [...]struct{ text, hint string }{
	{";", "a statement needs no ending, and a comment starts with #"},
	{"//", "a comment starts with #"},
	{"!", "write ~x"},
	{"&&", "write x & y"},
	{"||", "write x | y"},
	{"<<", "write Advance(x, n)"},
	{">>", "write Lookahead(input, n)"},
	{"+", "write x | y for a union, or add with ScanThru or MatchStar"},
}

// take returns the next token and moves past it.
func (s *scanner) take() token {
	taken, end := s.next, s.at
	s.skipSpace()
	mayBePabloIR := taken.text == "" && strings.HasPrefix(s.rest, ";") // the parser says so
	for _, sign := range foreignSigns {
		if strings.HasPrefix(s.rest, sign.text) && !mayBePabloIR {
			fail(s.at, "there is no %q: %s", sign.text, sign.hint)
		}
	}
	size := s.tokenLength()
	if s.next = (token{s.at, s.rest[:size]}); size == 0 {
		s.next.at = end // what is missing belongs after the last token
	}
	s.rest = s.rest[size:]
	s.at.Column += int32(utf8.RuneCountInString(s.next.text))
	return taken
}

func (s *scanner) skipSpace() {
	for inComment := false; s.rest != ""; {
		r, size := utf8.DecodeRuneInString(s.rest)
		if inComment = r == '#' || inComment && r != '\n'; !inComment && !unicode.IsSpace(r) {
			return
		}
		s.rest = s.rest[size:]
		if s.at.Column++; r == '\n' {
			s.at = position{Line: s.at.Line + 1, Column: 1}
		}
	}
}

func (s *scanner) tokenLength() int {
	text := s.rest
	if n := wordLength(text); n > 0 || text == "" {
		return n
	}
	switch text[:min(2, len(text))] {
	case "::", "->", "|=", "&=", "^=":
		return 2
	}
	if n := 1 + wordLength(text[1:]); text[0] == '<' && strings.HasPrefix(text[n:], ">") {
		return n + 1
	}
	if text[0] == '"' {
		return s.stringLength()
	}
	_, size := utf8.DecodeRuneInString(text)
	return size
}

func (s *scanner) stringLength() int {
	escaped := false
	for i := 1; i < len(s.rest) && s.rest[i] != '\n'; i++ {
		if s.rest[i] == '"' && !escaped {
			return i + 1
		}
		escaped = s.rest[i] == '\\' && !escaped
	}
	fail(s.at, "this string does not end on its line")
	return 0
}

// accept takes the next token if it is text.
func (s *scanner) accept(text string) bool {
	if s.next.text != text {
		return false
	}
	s.take()
	return true
}

func (s *scanner) expect(text, form string) {
	if !s.accept(text) {
		fail(s.next.at, "expected %q, found %v: the form is %s", text, s.next, form)
	}
}

func (s *scanner) name(of string) token {
	if !s.next.isName() {
		fail(s.next.at, "expected the name of %s, found %v", of, s.next)
	}
	return s.take()
}

// number reads a decimal or 0x hexadecimal number from least to most.
func (s *scanner) number(what string, least, most uint64) uint64 {
	word := s.take()
	digits, base := word.text, 10
	if rest, ok := strings.CutPrefix(strings.ToLower(digits), "0x"); ok {
		digits, base = rest, 16
	}
	n, err := strconv.ParseUint(digits, base, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		fail(word.at, "expected a number for %s, found %v", what, word)
	}
	if err != nil || n < least || n > most {
		fail(word.at, "%s must be from %d to %d", what, least, most)
	}
	return n
}

// list reads items with commas between them, up to and including end. A comma may follow the last.
func (s *scanner) list(end, form string, item func()) {
	for !s.accept(end) {
		if item(); s.next.text != end {
			s.expect(",", form)
		}
	}
}
