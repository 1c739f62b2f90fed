package pablo

import (
	"encoding/hex"
	"math/big"
	"strings"
	"unicode"
	"unicode/utf8"

	"pablo/internal/base/diag"
)

// token is a word, one other character, or empty at the end of a line.
type token struct {
	Position
	text string
}

func (t token) String() string {
	if t.text == "" {
		return "the end of the line"
	}
	return diag.Token(t.text)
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
