package pablo

import (
	"errors"
	"fmt"

	"pablo/internal/base/diag"
	"pablo/internal/ir/deopt"
	"pablo/internal/run/interp"
	"pablo/internal/run/jit"
	"pablo/internal/run/outside"
)

// ErrClosed is the error of a call into code that has been closed.
var ErrClosed = jit.ErrClosed

// Error is a mistake in a source. For a [Module], its place is that of the Go call that made
// the mistake, and its message begins with the method's name.
type Error struct {
	File    string
	Line    int // from 1
	Column  int // from 1, or 0 if it is not known
	Message string
}

func (e *Error) Error() string {
	if e.Column == 0 {
		return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
	}
	return (*diag.Error)(e).Error()
}

// Fault is the error of a call that the processor refused to go on with. What the code had
// stored by then stays stored, and it may be called again.
type Fault struct {
	Kind FaultKind
	// Function is the one whose source has the operation, even if that was inlined. It is empty for a
	// fault in C code.
	Function string
	// File and Line are those of the Go call that built the operation in a [Module]. For LLVM IR they are
	// those of its debug location, or else of the IR itself.
	// They are zero if no operation is to blame, as when a function finds no room for its frame.
	File string
	Line int

	message string
}

func (f *Fault) Error() string { return f.message }

// FaultKind is the cause of a [Fault].
type FaultKind int

// The kinds of Fault.
const (
	BadAddress     = FaultKind(jit.BadAddress)     // memory that is not mapped, or a store to a constant
	DivisionByZero = FaultKind(jit.DivisionByZero) // in LLVM IR, a quotient that overflows too
	StackOverflow  = FaultKind(jit.StackOverflow)
	Trapped        = FaultKind(jit.Trapped) // by [Builder.Trap] or llvm.trap
)

func (k FaultKind) String() string { return jit.FaultKind(k).String() }

// unsupported is an error that matches [errors.ErrUnsupported].
type unsupported string

func (u unsupported) Error() string { return string(u) }

func (unsupported) Unwrap() error { return errors.ErrUnsupported }

// exported gives an internal error the type that callers can test for.
func exported(err error) error {
	if failure, ok := errors.AsType[outside.Failure](err); ok {
		return failure.Err
	}
	if mistake, ok := errors.AsType[*diag.Error](err); ok {
		return (*Error)(mistake)
	}
	if fault, ok := errors.AsType[*jit.Fault](err); ok {
		return newFault(FaultKind(fault.Kind), fault.Place, fault)
	}
	if stop, ok := errors.AsType[*deopt.Stop](err); ok {
		return exportStop(stop)
	}
	return asFault(err)
}

// asFault gives a fault in the interpreter the type that it has in native code.
func asFault(err error) error {
	var kind FaultKind
	switch _, bad := errors.AsType[interp.BadAddress](err); {
	case bad:
		kind = BadAddress
	case errors.Is(err, interp.ErrDivision):
		kind = DivisionByZero
	case errors.Is(err, interp.ErrStackOverflow):
		kind = StackOverflow
	case errors.Is(err, interp.ErrTrap):
		kind = Trapped
	default:
		return err
	}
	var place diag.Place
	if where, ok := errors.AsType[*interp.Error](err); ok {
		place = where.Place
	}
	return newFault(kind, place, err)
}

func newFault(kind FaultKind, place diag.Place, from error) *Fault {
	return &Fault{Kind: kind, Function: place.Function, File: place.File, Line: place.Line, message: from.Error()}
}
