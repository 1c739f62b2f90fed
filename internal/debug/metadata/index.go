// Package metadata reads the debug metadata of textual LLVM IR.
//
// It can be most of a file, so an Index only notes where each node starts, and a node is parsed when it is asked for.
// A fault in a node is a panic with a *diag.Error, which Catch turns into an error.
package metadata

import (
	"fmt"
	"regexp"
	"strings"

	"pablo/internal/base/dense"
	"pablo/internal/base/diag"
)

// Node is 1 + the number of a node, or minus the position of one that is written in place. Zero is null.
type Node int32

// Numbered is the node !number.
func Numbered(number int32) Node { return Node(number + 1) }

// InPlace is the node whose text starts at a position.
func InPlace(pos int32) Node { return Node(-pos) }

// Number undoes Numbered.
func (n Node) Number() int32 { return int32(n - 1) }

// Index finds the nodes of a text. Once it is complete, any number of goroutines may read nodes.
type Index struct {
	name, text string
	starts     []int32 // by Node: the position of the ! that starts its definition
	lines      []int32 // where they start, as far as any has been asked for
}

// NewIndex knows no nodes until Scan and Define find them.
func NewIndex(name, text string) *Index { return &Index{name: name, text: text} }

// IndexAll finds the nodes of a text that is laid out as LLVM prints it.
func IndexAll(name, text string) *Index {
	x := NewIndex(name, text)
	for at := 0; at < len(text); {
		at, _ = x.Scan(at)
		next := strings.Index(text[at:], "\n!")
		if next < 0 {
			break
		}
		at += next + 1
	}
	return x
}

// Len is greater than any Node.
func (x *Index) Len() int { return len(x.starts) }

// spareNumbers is how far the numbers of a short file's nodes may run.
const spareNumbers = 1 << 16

// Define notes that !number is what starts at pos. It reports false for a number too large for a table.
func (x *Index) Define(number int64, pos int32) bool {
	if number >= min(int64(len(x.text))+spareNumbers, 1<<31-2) {
		return false
	}
	if number+1 >= int64(len(x.starts)) {
		x.starts = dense.Extended(x.starts, int(number)+1024)
	}
	x.starts[number+1] = pos
	return true
}

// Scan passes the lines from pos on that each define one debug node, or a tuple of nothing but nodes.
// It gives the position after them, and how many there were.
func (x *Index) Scan(pos int) (end int, lines int32) {
	const shortest, distinct = len("!0 = !{}"), "distinct "
	for ; ; lines++ {
		text := x.text[pos:]
		length := strings.IndexByte(text, '\n')
		if length < shortest || text[0] != '!' {
			return pos, lines
		}
		number, rest, isNumbered := CutNumber(text[1:length])
		if !isNumbered || len(rest) <= len(" = ") || rest[:3] != " = " {
			return pos, lines
		}
		if rest = rest[3:]; len(rest) > len(distinct) && rest[:len(distinct)] == distinct {
			rest = rest[len(distinct):]
		}
		if !isDebugNode(rest) {
			return pos, lines
		}
		if start := int32(pos + length - len(rest)); int(number)+1 < len(x.starts) {
			x.starts[number+1] = start
		} else {
			x.Define(int64(number), start)
		}
		pos += length + 1
	}
}

// isDebugNode takes the rest of a line.
func isDebugNode(text string) bool {
	if len(text) < len("!{}") {
		return false
	}
	last := text[len(text)-1]
	if last == '\r' {
		last = text[len(text)-2]
	}
	// Every other tuple has a string or a typed value.
	return text[:3] == "!DI" && last == ')' ||
		text[:2] == "!{" && last == '}' && strings.IndexByte(text, '"') < 0 && strings.IndexByte(text, 'i') < 0
}

// Has reports whether a numbered node is defined.
func (x *Index) Has(n Node) bool { return uint(n) < uint(len(x.starts)) && x.starts[n] != 0 }

func (x *Index) position(n Node) int {
	if x.Has(n) {
		return int(x.starts[n])
	}
	return x.otherPosition(n)
}

func (x *Index) otherPosition(n Node) int {
	if n > 0 { // a function has named it
		mention := regexp.MustCompile(fmt.Sprintf(`!%d\b|$`, n.Number())).FindStringIndex(x.text)
		x.failAt(mention[0], "!%d is not defined", n.Number())
	}
	return int(-n)
}

// Fail reports a fault of a node.
func (x *Index) Fail(n Node, format string, args ...any) { x.failAt(x.position(n), format, args...) }

func (x *Index) failAt(pos int, format string, args ...any) {
	before := x.text[:min(pos, len(x.text))]
	panic(&diag.Error{
		File: x.name, Line: 1 + strings.Count(before, "\n"), Column: len(before) - strings.LastIndexByte(before, '\n'),
		Message: fmt.Sprintf(format, args...),
	})
}

// Catch, which must be deferred, stops the panic of a fault.
func Catch(err *error) {
	switch fault := recover().(type) {
	case nil:
	case *diag.Error:
		*err = fault
	default:
		panic(fault)
	}
}
