// Package parabix reads the kernel language, in which Parabix keeps its .pablo files.
//
// Read parses and checks a file, joins the chosen kernels into one program, and lowers that to the
// instructions of Pablo IR. What those lack is left to whoever runs the program, as its
// [module.Text] describes: the end of the text and periodic constants are inputs, a count is a
// stream, and a stream that looks ahead comes late.
package parabix

import (
	"fmt"
	"slices"

	"pablo/internal/base/diag"
	"pablo/internal/front/pablo"
)

// The limits of a file.
const (
	// MaxSourceBytes is the size of the largest file.
	MaxSourceBytes = 16 << 20

	maxNesting     = 100 // of bodies
	maxParentheses = 1000
	maxNameBytes   = 255
	maxMembers     = 4096    // of a set
	maxOutputs     = 4096    // that are computed
	maxPatterns    = 256     // of Repeat
	maxOperations  = 1 << 20 // and streams that are declared
	maxDelay       = 1 << 20 // the furthest that a program looks ahead
	maxShifted     = 1 << 27 // the sum of all shifts, which is the size of a scan's state
	maxIndexed     = 1024    // IndexedAdvance's n. Each unit needs a bit of state, and so a carry.
)

// Selection picks from a file. A nil list means all, in the file's order.
type Selection struct {
	Kernels []string
	Outputs []string // whole names, or their leading parts
}

// Program is a chain of kernels as Pablo IR.
type Program struct {
	*pablo.Program
	code *code
}

// Read reads and checks a file. A fault in the source is a *diag.Error.
func Read(file string, source []byte, selection Selection) (_ *Program, err error) {
	text, fault := diag.Decode(file, source, "the kernel language", MaxSourceBytes)
	if fault != nil {
		return nil, fault
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *diag.Error:
			cause.File, err = file, cause
		default:
			panic(cause)
		}
	}()
	chain, err := selectKernels(parse(text), selection.Kernels)
	if err != nil {
		return nil, err
	}
	c := lower(chain)
	if c.outputs, err = selectOutputs(c.outputs, selection.Outputs); err != nil {
		return nil, err
	}
	c.prune()
	p := &Program{c.flatten(file, chain[0].at), c}
	for _, k := range chain {
		for _, w := range k.warnings {
			w.File, p.Warnings = file, append(p.Warnings, w)
		}
	}
	slices.SortStableFunc(p.Warnings, func(a, b *diag.Error) int { return a.Line - b.Line })
	if len(c.outputs) == 0 {
		p.warnAt(&p.Warnings, chain[0].at, "the program has no output")
	}
	return p, nil
}

// position is a place in the source.
type position = pablo.Position

func errorAt(at position, format string, args ...any) *diag.Error {
	return &diag.Error{Line: int(at.Line), Column: int(at.Column), Message: fmt.Sprintf(format, args...)}
}

// fail ends the Read under way with a fault in the source.
func fail(at position, format string, args ...any) { panic(errorAt(at, format, args...)) }

func (p *Program) warnAt(list *[]*diag.Error, at position, message string) {
	warning := errorAt(at, "%s", message)
	warning.File = p.File
	*list = append(*list, warning)
}
