package llvm

import (
	"fmt"
	"strconv"
	"strings"

	"pablo/internal/base/diag"
	"pablo/internal/debug/metadata"
)

// token is a kind of token. Punctuation is its own character.
type token uint8

const (
	tokenEnd      token = iota
	tokenWord           // a keyword
	tokenNumber         // an integer or a float
	tokenString         // "text"
	tokenLabel          // name:
	tokenLocal          // %name
	tokenGlobal         // @name
	tokenComdat         // $name
	tokenMetadata       // !name, or a lone ! before a string or a brace
	tokenGroup          // #0, or the name of a debug record
)

// place is a point from which the lexer can go on.
type place struct{ pos, line int32 }

// lexer holds one token. It allocates nothing.
type lexer struct {
	file, source string

	token      token
	start, end int32
	line       int32
}

var isNameByte = func() (table [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789$._-" {
		table[c] = true
	}
	return table
}()

var sigils = [256]token{'%': tokenLocal, '@': tokenGlobal, '$': tokenComdat, '!': tokenMetadata, '#': tokenGroup}

func isDigit(c byte) bool { return c-'0' < 10 }

func (l *lexer) here() place { return place{l.start, l.line} }

func (l *lexer) seek(to place) {
	l.end, l.line = to.pos, to.line
	l.next()
}

func (l *lexer) next() {
	s, i := l.source, int(l.end)
	for ; i < len(s); i++ {
		switch c := s[i]; c {
		case ' ', '\t', '\r':
		case '\n':
			l.line++
		case ';':
			i = lineEnd(s, i) - 1
		case ',', '=', '(', ')', '[', ']', '{', '}', '<', '>', '*', '|', '^', ':':
			l.token, l.start, l.end = token(c), int32(i), int32(i+1)
			return
		default:
			l.start = int32(i)
			l.scanName(c)
			return
		}
	}
	l.token, l.start, l.end = tokenEnd, int32(i), int32(i)
}

// ahead is the lexer as it will be at the next token.
func (l lexer) ahead() lexer {
	l.next()
	return l
}

// pastWord is the lexer as it will be after skipWord.
func (l lexer) pastWord() lexer {
	l.skipWord()
	return l
}

// scanName scans any token that is not punctuation. Its first byte is c.
func (l *lexer) scanName(c byte) {
	s, i := l.source, int(l.start)+1
	kind := sigils[c]
	switch {
	case c == '"':
		kind, i = tokenString, l.skipString(i)
	case kind != 0 && kind != tokenMetadata && i < len(s) && s[i] == '"':
		i = l.skipString(i + 1)
	case kind != 0 || isNameByte[c] || c == '+':
		for i < len(s) && isNameByte[s[i]] {
			i++
		}
		if kind != 0 {
			break
		}
		kind = tokenWord
		if isDigit(c) || c == '-' || c == '+' {
			kind, i = tokenNumber, skipExponent(s, i)
		}
	default:
		l.fail("unexpected character %q", c)
	}
	if i < len(s) && s[i] == ':' && (kind <= tokenString || kind == tokenComdat) {
		kind = tokenLabel
		i++
	}
	l.token, l.end = kind, int32(i)
}

func skipExponent(s string, i int) int {
	if i < len(s) && s[i] == '+' && s[i-1]|0x20 == 'e' {
		for i++; i < len(s) && isDigit(s[i]); {
			i++
		}
	}
	return i
}

func (l *lexer) skipString(i int) int {
	length := strings.IndexByte(l.source[i:], '"')
	if length < 0 {
		l.fail("this string has no end")
	}
	l.line += int32(strings.Count(l.source[i:i+length], "\n"))
	return i + length + 1
}

// lineEnd is the position of the first newline from i on, or the end of s.
func lineEnd(s string, i int) int { return find(s, i, '\n') }

func find(s string, i int, c byte) int {
	if n := strings.IndexByte(s[i:], c); n >= 0 {
		return i + n
	}
	return len(s)
}

func (l *lexer) text() string { return l.source[l.start:l.end] }

// name is what a string, a label or a name with a sigil spells.
func (l *lexer) name() string {
	text := l.text()
	switch l.token {
	case tokenLabel:
		text = text[:len(text)-1]
	case tokenString:
	default:
		text = text[1:]
	}
	if text == "" || text[0] != '"' {
		return text
	}
	if text = text[1 : len(text)-1]; strings.IndexByte(text, '\\') >= 0 {
		return string(metadata.Unescape(nil, text))
	}
	return text
}

// decimal is the value of up to 18 digits.
func decimal(text string) (v int64, ok bool) {
	if text == "" || len(text) > 18 {
		return 0, false
	}
	for i := range len(text) {
		if !isDigit(text[i]) {
			return 0, false
		}
		v = v*10 + int64(text[i]-'0')
	}
	return v, true
}

func (l *lexer) is(word string) bool { return l.text() == word }

func (l *lexer) accept(t token) bool {
	if l.token != t {
		return false
	}
	l.next()
	return true
}

func (l *lexer) acceptWord(word string) bool {
	if !l.is(word) {
		return false
	}
	l.next()
	return true
}

func (l *lexer) expect(punctuation token) {
	if !l.accept(punctuation) {
		l.expected(fmt.Sprintf("%q", rune(punctuation)))
	}
}

func (l *lexer) expectWord(word string) {
	if !l.acceptWord(word) {
		l.expected("'" + word + "'")
	}
}

// more reports whether a list that has had count items has another. If not, it takes the closing token.
func (l *lexer) more(count int, closing token) bool {
	if l.accept(closing) {
		return false
	}
	if count > 0 && !l.accept(',') {
		l.expected(fmt.Sprintf("',' or %q", rune(closing)))
	}
	return true
}

// want fails unless the token is of that kind, which what describes.
func (l *lexer) want(t token, what string) {
	if l.token != t {
		l.expected(what)
	}
}

func (l *lexer) parseName(t token, what string) string {
	l.want(t, what)
	name := l.name()
	l.next()
	return name
}

func (l *lexer) parseString() string { return l.parseName(tokenString, "a string") }

// passDefined passes a name and the = that follows it.
func (l *lexer) passDefined() {
	l.next()
	l.expect('=')
}

func (l *lexer) parseCount() int64 {
	v, ok := decimal(l.text())
	if !ok {
		l.expected("a number below 10^18")
	}
	l.next()
	return v
}

func (l *lexer) parseAlign(limit int64) int64 {
	pos := l.start
	align := l.parseCount()
	if align == 0 || align&(align-1) != 0 || align > limit {
		l.failAt(pos, "an alignment must be a power of two, at most %d", limit)
	}
	return align
}

// skip passes one token or, if that opens a bracket, all up to its end.
func (l *lexer) skip() {
	for pos, depth := l.start, 0; ; {
		switch l.token {
		case '(', '[', '{', '<':
			depth++
		case ')', ']', '}', '>':
			depth--
		case tokenEnd:
			l.failAt(pos, "the file ends before this does")
		}
		if l.next(); depth <= 0 {
			return
		}
	}
}

func (l *lexer) skipLine() { l.seek(place{int32(lineEnd(l.source, int(l.start))), l.line}) }

// skipWord passes a token and the arguments in parentheses that it may have.
func (l *lexer) skipWord() {
	if l.next(); l.token == '(' {
		l.skip()
	}
}

func (l *lexer) expected(what string) {
	if l.token == tokenEnd {
		l.fail("expected %s, but the file ends", what)
	}
	l.fail("expected %s, found '%s'", what, shorten(l.text()))
}

// shorten makes the user's text fit for a message.
func shorten(text string) string {
	const longest = 80
	if len(text) > longest {
		text = text[:longest] + "..."
	}
	quoted := strconv.Quote(text)
	return strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
}

// textAt is the token at pos, for a message.
func (l *lexer) textAt(pos int32) string { return shorten(l.at(pos).text()) }

// at is the lexer as it would be at pos.
func (l lexer) at(pos int32) *lexer {
	l.seek(place{pos: pos})
	return &l
}

func (l *lexer) fail(format string, args ...any) { l.failAt(l.start, format, args...) }

func (l *lexer) failAt(pos int32, format string, args ...any) { panic(l.faultAt(pos, format, args...)) }

// refusal is a fault of IR that is valid, but that we do not compile.
type refusal struct{ fault *diag.Error }

func (l *lexer) refuse(format string, args ...any) { l.refuseAt(l.start, format, args...) }

func (l *lexer) refuseAt(pos int32, format string, args ...any) {
	panic(refusal{l.faultAt(pos, format, args...)})
}

func (l *lexer) faultAt(pos int32, format string, args ...any) *diag.Error {
	before := l.source[:pos]
	return &diag.Error{
		File:    l.file,
		Line:    1 + strings.Count(before, "\n"),
		Column:  len(before) - strings.LastIndexByte(before, '\n'),
		Message: fmt.Sprintf(format, args...),
	}
}
