package pablo

import (
	"encoding/hex"
	"fmt"
	"math/big"
	"strings"
	"unicode"
	"unicode/utf8"
)

// token is a word, one other character, or empty at the end of a line.
type token struct {
	Position
	text string
}

func (t token) String() string {
	switch r, size := utf8.DecodeRuneInString(t.text); {
	case t.text == "":
		return "the end of the line"
	case r == utf8.RuneError && size == 1:
		return fmt.Sprintf("the byte %#x, which is not UTF-8", t.text[0])
	case r >= utf8.RuneSelf || !unicode.IsGraphic(r):
		return fmt.Sprintf("the character %#U", r)
	}
	return fmt.Sprintf("%q", shortened(t.text))
}

func shortened(word string) string {
	const longest = 60
	if len(word) > longest {
		return word[:longest] + "..."
	}
	return word
}

// scanner cuts one line into tokens.
type scanner struct {
	next token
	rest string
	at   Position // of rest
}

func (s *scanner) startLine(number int32, line string) {
	s.rest, _, _ = strings.Cut(line, ";")
	s.rest = strings.TrimRightFunc(s.rest, unicode.IsSpace)
	s.at = Position{number, 1}
	s.take()
}

// take returns the next token and moves past it.
func (s *scanner) take() token {
	taken := s.next
	r, size := utf8.DecodeRuneInString(s.rest)
	for unicode.IsSpace(r) {
		s.rest = s.rest[size:]
		s.at.Column++
		r, size = utf8.DecodeRuneInString(s.rest)
	}
	columns := min(size, 1)
	if r == '%' || r == '-' || r == '+' || isWordChar(r) {
		for size < len(s.rest) && isWordChar(rune(s.rest[size])) {
			size++
		}
		columns = size
	}
	s.next = token{s.at, s.rest[:size]}
	s.rest = s.rest[size:]
	s.at.Column += int32(columns)
	return taken
}

// accept takes the next token if it is text.
func (s *scanner) accept(text string) bool {
	if s.next.text != text {
		return false
	}
	s.take()
	return true
}

func isNameChar(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '_'
}

func isWordChar(r rune) bool { return isNameChar(r) || r == '.' }

func consistsOf(text string, allowed func(rune) bool) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !allowed(r) })
}

// ParseConstant reads a decimal or 0x hexadecimal number of any size, which may have a sign.
func ParseConstant(text string) (*big.Int, bool) {
	digits, negative := strings.CutPrefix(text, "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	var v *big.Int
	switch {
	case len(digits) > 2 && strings.EqualFold(digits[:2], "0x"):
		bytes, err := hex.DecodeString("0"[:len(digits)%2] + digits[2:])
		if err != nil {
			return nil, false
		}
		v = new(big.Int).SetBytes(bytes)
	case consistsOf(digits, func(r rune) bool { return r >= '0' && r <= '9' }):
		v = parseDecimal(digits)
	default:
		return nil, false
	}
	if negative {
		v.Neg(v)
	}
	return v, true
}

// parseDecimal works by halves, since SetString takes quadratic time.
func parseDecimal(digits string) *big.Int {
	if len(digits) <= 2000 {
		v, _ := new(big.Int).SetString(digits, 10)
		return v
	}
	high, low := digits[:len(digits)/2], digits[len(digits)/2:]
	v := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(len(low))), nil)
	return v.Add(v.Mul(v, parseDecimal(high)), parseDecimal(low))
}

// suggestion names the first candidate that is one slip of the fingers from word, if any is.
func suggestion(word, sigil string, candidates []string) string {
	for _, candidate := range candidates {
		if candidate != word && isSlip(strings.ToLower(word), strings.ToLower(candidate)) {
			return fmt.Sprintf(" (did you mean %s%s?)", sigil, shortened(candidate))
		}
	}
	return ""
}

// isSlip reports whether at most one letter added, dropped, changed or swapped turns a into b.
func isSlip(a, b string) bool {
	if min(len(a), len(b)) < 2 {
		return a == b
	}
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}
