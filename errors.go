package pablo

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"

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
		return &Fault{Kind: FaultKind(fault.Kind), message: fault.Error()}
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
	return &Fault{Kind: kind, message: err.Error()}
}

// site is the top of the stack during a call to this package. It is cheap to take, and is
// turned into a file and a line only if the call proves to be a mistake.
type site [8]uintptr

func here() *site {
	var s site
	runtime.Callers(2, s[:])
	return &s
}

// errorf blames the innermost call from outside this package.
func (s *site) errorf(format string, args ...any) *Error {
	ours := reflect.TypeFor[site]().PkgPath() + "."
	method, frames := "", runtime.CallersFrames(s[:])
	for {
		frame, more := frames.Next()
		name, isOurs := strings.CutPrefix(frame.Function, ours)
		if !isOurs || !more {
			return &Error{File: frame.File, Line: frame.Line, Message: method + ": " + fmt.Sprintf(format, args...)}
		}
		method = strings.NewReplacer("(*", "", ")", "", "-fm", "").Replace(name)
	}
}
