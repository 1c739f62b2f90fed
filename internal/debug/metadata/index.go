// Package metadata reads the debug metadata of textual LLVM IR.
//
// It can be most of a file, so an Index only notes where each node starts, and a node is parsed when it is asked for.
// A fault in a node is a panic with a *diag.Error, which Catch turns into an error.
package metadata

import (
	"fmt"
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
	for ; ; lines++ {
		length := strings.IndexByte(x.text[pos:], '\n')
		if length < 1 || x.text[pos] != '!' {
			return pos, lines
		}
		line := strings.TrimSuffix(x.text[pos:pos+length], "\r")
		number, rest, _ := CutNumber(line[1:])
		rest, isDefinition := strings.CutPrefix(rest, " = ")
		rest = strings.TrimPrefix(rest, "distinct ")
		if !isDefinition || !isDigit(line[1]) || !isDebugNode(rest) {
			return pos, lines
		}
		x.Define(int64(number), int32(pos+len(line)-len(rest)))
		pos += length + 1
	}
}

func isDebugNode(text string) bool {
	if strings.HasPrefix(text, "!DI") {
		return text[len(text)-1] == ')'
	}
	// Every other tuple has a string or a typed value.
	return strings.HasPrefix(text, "!{") && text[len(text)-1] == '}' &&
		strings.IndexByte(text, '"') < 0 && strings.IndexByte(text, 'i') < 0
}

func isDigit(c byte) bool { return c-'0' < 10 }

// CutNumber takes up to nine digits.
func CutNumber(text string) (number int32, rest string, ok bool) {
	i := 0
	for head := text[:min(len(text), 9)]; i < len(head) && isDigit(head[i]); i++ {
		number = number*10 + int32(head[i]-'0')
	}
	return number, text[i:], i > 0
}

// Numbered is the node !number, which a debug record has named.
func (x *Index) Numbered(number int32) Node {
	if !x.Has(Numbered(number)) {
		x.failAt(max(strings.Index(x.text, fmt.Sprintf("!%d", number)), 0), "!%d is not defined", number)
	}
	return Numbered(number)
}

// Has reports whether a numbered node is defined.
func (x *Index) Has(n Node) bool { return uint(n) < uint(len(x.starts)) && x.starts[n] != 0 }

func (x *Index) position(n Node) int {
	if n < 0 {
		return int(-n)
	}
	return int(x.starts[n])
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
