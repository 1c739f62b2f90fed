// Package asm describes statements of inline assembly: their text, with holes for the operands, and where each
// operand must be. Nothing ever parses the text itself.
package asm

import (
	"fmt"
	"slices"
	"sync"

	"pablo/internal/base/diag"
	"pablo/regalloc/mir"
)

// Statement is what a Call of an ir.Assembly runs. It is not changed once it is in a Table.
type Statement struct {
	Line, Column int
	Text         []Piece // empty if it only hides things from the optimizer
	Operands     []Operand
	Clobbers     []mir.Reg // the flags are always destroyed

	AlignsStack bool // it may make a call
	Crowded     bool // it leaves room for only one register in each address
}

// Piece is some text, and then a hole.
type Piece struct {
	Text     string
	Operand  int   // an index of Statement.Operands, or None, or Unique
	Bytes    uint8 // how much of a register it names
	Modifier byte  // GCC's letter, or zero
	Intel    bool
}

const (
	// None stands for no operand, argument or result.
	None = -1
	// Unique stands for a number that no other copy of any statement has.
	Unique = -2
)

// Place is a kind of operand.
type Place uint8

const (
	InRegister Place = iota
	InMemory         // its argument is the address
	Immediate
	OnStack // of the x87
)

// Operand is a place that a statement reads, writes, or both.
type Operand struct {
	Place       Place
	Arg, Result int // of the Call, or None

	Class    mir.Class
	Register mir.Reg // if it must be that one
	Early    bool    // it is written before all inputs are read
	// Constants has GCC's letter for each kind of constant that may be an immediate, even if the Place is another.
	Constants string

	Depth  int  // on the stack; its input and its output have the same
	Popped bool // the statement takes its input off the stack
}

// HasText reports whether s needs an assembler.
func (s *Statement) HasText() bool { return len(s.Text) > 0 }

// IsBarrier reports whether s asks nothing of the machine, so that it is spent once the optimizer is done.
func (s *Statement) IsBarrier() bool {
	isNamed := func(o Operand) bool { return o.Register != 0 }
	return !s.HasText() && len(s.Clobbers) == 0 && !slices.ContainsFunc(s.Operands, isNamed)
}

// Errorf is a fault of s. It has no File.
func (s *Statement) Errorf(format string, args ...any) *diag.Error {
	return &diag.Error{Line: s.Line, Column: s.Column, Message: fmt.Sprintf(format, args...)}
}

// Table holds a module's statements, while its functions are read and compiled in parallel. A key is
// a position in the source, so it is the same in every graph and on every run.
type Table struct{ byKey sync.Map }

// Add enters a statement.
func (t *Table) Add(key int64, s *Statement) { t.byKey.Store(key, s) }

// At finds one.
func (t *Table) At(key int64) *Statement {
	s, _ := t.byKey.Load(key)
	return s.(*Statement)
}
