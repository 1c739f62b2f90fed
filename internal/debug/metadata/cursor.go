package metadata

import (
	"math"
	"strconv"
	"strings"

	"pablo/internal/base/diag"
)

// cursor is a position within a node. White space is passed before a value, and may be left after it.
type cursor struct {
	*Index
	at     int
	field  string // the name of the one whose value comes next
	inList bool   // an item has been read, so a comma must come before the next
}

// peek gives zero at the end of the text.
func (c *cursor) peek() byte {
	if uint(c.at) < uint(len(c.text)) {
		return c.text[c.at]
	}
	return 0
}

// settle goes to the next token.
func (c *cursor) settle() {
	if isBlank[c.peek()] {
		c.moveTo(c.at)
	}
}

// moveTo goes to the first token from pos on.
func (c *cursor) moveTo(pos int) {
	for text := c.text; uint(pos) < uint(len(text)); pos++ {
		if b := text[pos]; b == ';' {
			comment, _, _ := strings.Cut(text[pos:], "\n")
			pos += len(comment) - 1
		} else if b > ' ' {
			break
		}
	}
	c.at = pos
}

func (c *cursor) accept(b byte) bool {
	if c.settle(); c.peek() != b {
		return false
	}
	c.moveTo(c.at + 1)
	return true
}

func (c *cursor) expect(b byte) {
	if !c.accept(b) {
		c.expected(strconv.QuoteRune(rune(b)))
	}
}

func (c *cursor) expected(what string) {
	if c.at >= len(c.text) {
		c.failAt(c.at, "expected %s, but the file ends", what)
	}
	c.failAt(c.at, "expected %s, found %q", what, diag.Shorten(c.text[c.at:max(c.wordEnd(), c.at+1)]))
}

func (c *cursor) wordEnd() int { return c.at + wordLength(c.text[c.at:]) }

func (c *cursor) word() string {
	start, end := c.at, c.wordEnd()
	if start == end {
		c.expected("a word or a number")
	}
	c.at = end
	return c.text[start:end]
}

// open enters a node of the form !Kind(...), and gives the kind.
func (x *Index) open(n Node, c *cursor) string {
	c.Index, c.at = x, x.position(n)+1
	if !isWordByte[c.peek()] {
		x.Fail(n, "this is not a debug node, but is used as one")
	}
	kind := c.word()
	c.expect('(')
	return kind
}

func (x *Index) openAs(n Node, c *cursor, kind string) {
	if found := x.open(n, c); found != kind {
		x.Fail(n, "this %s is used as a %s", diag.Shorten(found), kind)
	}
}

// moreNodes is more for a tuple, with a short way for the layout that LLVM prints.
func (c *cursor) moreNodes() bool {
	if text := c.text[c.at:]; c.inList && len(text) > 2 && text[:3] == ", !" {
		c.at += 2
		return true
	}
	return c.more('}')
}

// more reports whether a list has another item.
func (c *cursor) more(closing byte) bool {
	if c.settle(); c.peek() == closing {
		return false
	}
	if c.inList {
		c.expect(',')
	}
	c.inList = true
	return true
}

// nextField moves to the value of the next field, if there is one.
func (c *cursor) nextField() bool {
	if text := c.text[c.at:]; c.inList && len(text) > 2 && text[:2] == ", " && !isBlank[text[2]] { // as LLVM prints it
		c.at += 2
	} else if !c.more(')') {
		return false
	}
	const longest = 16
	if text := c.text[c.at:]; len(text) > longest+len(": ") {
		if length := shortName(text); length > 0 && text[length:length+2] == ": " && !isBlank[text[length+2]] {
			c.field, c.at = text[:length], c.at+length+len(": ")
			return true
		}
	}
	end := c.wordEnd()
	if c.field = c.text[c.at:end]; end == len(c.text) || c.text[end] != ':' {
		c.expected("the name of a field")
	}
	c.moveTo(end + 1)
	return true
}

// skip passes any value, and gives its place.
func (c *cursor) skip() Operand {
	start := c.at
	for depth := 0; ; {
		switch c.peek() {
		case '"':
			c.rawString()
			c.settle()
			continue
		case '(', '{', '[', '<':
			depth++
		case ')', '}', ']', '>':
			if depth--; depth < 0 {
				return Operand(start)
			}
		case ',':
			if depth == 0 {
				return Operand(start)
			}
		case 0:
			c.failAt(start, "the file ends before this does")
		}
		c.moveTo(max(c.wordEnd(), c.at+1))
	}
}

func (c *cursor) node() Node {
	start := c.at
	if c.peek() != '!' {
		if c.text[start:c.wordEnd()] != "null" {
			c.expected("a node")
		}
		c.word()
		return 0
	}
	number, rest, ok := CutNumber(c.text[start+1:])
	if !ok {
		return Node(-c.skip())
	}
	if c.at = len(c.text) - len(rest); !c.Has(Numbered(number)) {
		c.failAt(start, "!%d is not defined", number)
	}
	return Numbered(number)
}

// count reads a number that is not negative.
func (c *cursor) count() uint64 {
	short, rest, ok := CutNumber(c.text[c.at:])
	if ok && rest != "" && !isWordByte[rest[0]] {
		c.at = len(c.text) - len(rest)
		return uint64(short)
	}
	long, err := strconv.ParseUint(c.text[c.at:c.wordEnd()], 10, 64)
	if err != nil {
		c.expected("a number below 2^64")
	}
	c.word()
	return long
}

func (c *cursor) smallCount() uint32 {
	start := c.at
	n := c.count()
	if n > math.MaxUint32 {
		c.failAt(start, "this number is not below 2^32")
	}
	return uint32(n)
}

// bits reads a size or an offset. One that is only known at run time is given as zero.
func (c *cursor) bits() uint64 {
	if c.peek() == '!' {
		c.node()
		return 0
	}
	return c.count()
}

func (c *cursor) boolean() bool {
	if word := c.text[c.at:c.wordEnd()]; word != "true" && word != "false" {
		c.expected("true or false")
	}
	return c.word() == "true"
}

func (c *cursor) rawString() string {
	if c.peek() != '"' {
		c.expected("a string")
	}
	start := c.at + 1
	length := strings.IndexByte(c.text[start:], '"')
	if length < 0 {
		c.failAt(c.at, "this string has no end")
	}
	c.at = start + length + 1
	return c.text[start : start+length]
}

// string stops at a zero byte, as all of DWARF's do.
func (c *cursor) string() string {
	text := c.rawString()
	if strings.IndexByte(text, '\\') >= 0 {
		text = string(Unescape(nil, text))
	}
	if end := strings.IndexByte(text, 0); end >= 0 {
		return text[:end]
	}
	return text
}

// constant reads a number, or one of the names that stand for them.
func (c *cursor) constant(names map[string]uint16) uint16 {
	if isDigit(c.peek()) {
		return uint16(c.count())
	}
	start := c.at
	name := c.word()
	value, known := names[name]
	if !known {
		c.failAt(start, "%s is not known as a value of '%s'", diag.Shorten(name), c.field)
	}
	return value
}

// Unescape appends the bytes that the inside of one of LLVM's strings stands for.
func Unescape(out []byte, text string) []byte {
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '\\' && i+1 < len(text) && text[i+1] == '\\' {
			i++
		} else if c == '\\' && i+2 < len(text) {
			if v, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c, i = byte(v), i+2
			}
		}
		out = append(out, c)
	}
	return out
}
