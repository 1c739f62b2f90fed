// Package outside holds the functions that a module calls and does not define, in a form that both
// native code and the interpreter can use: a caller's Go functions, and the mathematics of the C library.
package outside

import (
	"context"
	"errors"
	"unsafe"

	"pablo/graph"
)

// ErrClosed is the error of a call into code that has been closed.
var ErrClosed = errors.New("the code has been freed")

// MaxResults is how many results the C convention returns in registers: two integers and two floats.
const MaxResults = 4

// Func is a function that Go computes. Its parameters and results are scalars of at most 64 bits.
type Func struct {
	Signature *graph.Signature
	Run       func(*Call) error
}

// Call carries the values of one call of a Func at a time. Each is a bit pattern. The bits above a
// narrow argument hold anything, and a narrow result is extended as the signature says.
type Call struct {
	Context context.Context
	Args    []uint64
	Results [MaxResults]uint64

	// Store writes the low bytes of a word at an address of the caller's.
	Store func(address, bits uint64, size int64) error
	// Kept holds the Go memory that results have pointed to, since the caller's values do not.
	Kept map[unsafe.Pointer]struct{}

	frame Frame // scratch, which it takes long to clear
}

// Keep adds to Kept.
func (c *Call) Keep(p unsafe.Pointer) { c.Keeping()[p] = struct{}{} }

// Keeping is Kept, for a call within this one to add to.
func (c *Call) Keeping() map[unsafe.Pointer]struct{} {
	if c.Kept == nil {
		c.Kept = map[unsafe.Pointer]struct{}{}
	}
	return c.Kept
}

// Failure is the error that a Go function returned. It does not unwrap, so that the fault or stop of
// a call within that function is not taken for one of the call around it.
type Failure struct{ Err error }

func (f Failure) Error() string { return f.Err.Error() }

// Extension widens a narrow value to a word.
type Extension struct{ Mask, Sign uint64 }

// ExtensionOf is the extension that a parameter or a result asks for, or else that by zeros.
func ExtensionOf(p graph.Param) Extension {
	e := Extension{Mask: ^uint64(0) >> (64 - p.Type.Bits())}
	if p.Extend == graph.Sext {
		e.Sign = 1 << (p.Type.Bits() - 1)
	}
	return e
}

// Apply ignores the bits of a word that the value does not have.
func (e Extension) Apply(word uint64) uint64 { return (word&e.Mask ^ e.Sign) - e.Sign }

// Pointer converts an address, whose memory something else keeps alive.
func Pointer(address uint64) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }
