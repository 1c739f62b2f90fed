package jit

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"runtime"
	"unsafe"

	"pablo/internal/ir/deopt"
)

// Func is a function of a Module.
type Func struct {
	module  *Module
	address uintptr
}

// Arg is one argument, passed as the System V ABI passes a scalar.
type Arg struct {
	bits    uint64
	pointer unsafe.Pointer // keeps what bits points to alive
	float   bool
}

// Int is an integer argument. The caller extends a narrow one as its type demands.
func Int(x uint64) Arg { return Arg{bits: x} }

// Float64 is a double argument.
func Float64(x float64) Arg { return Arg{bits: math.Float64bits(x), float: true} }

// Float32 is a float argument.
func Float32(x float32) Arg { return Arg{bits: uint64(math.Float32bits(x)), float: true} }

// escape is never enabled. Assigning to it moves a value off the goroutine's stack, which can move.
var escape struct {
	enabled bool
	pointer unsafe.Pointer
}

// OffStack returns p, and makes the compiler put what it points to where it will not move.
func OffStack(p unsafe.Pointer) unsafe.Pointer {
	if escape.enabled {
		escape.pointer = p
	}
	return p
}

// Pointer is an address, valid until the call returns. Native code must not store Go pointers.
func Pointer(p unsafe.Pointer) Arg { return Arg{bits: uint64(uintptr(p)), pointer: OffStack(p)} }

// Slice is the address of the first element of s.
func Slice[T any](s []T) Arg { return Pointer(unsafe.Pointer(unsafe.SliceData(s))) }

// Result holds the registers that return values: rax and rdx, and the low halves of xmm0 and xmm1.
type Result struct{ Ints, Floats [2]uint64 }

// Int is an integer or pointer result. The bits above a narrow one hold anything.
func (r Result) Int() uint64 { return r.Ints[0] }

// Float64 is a double result.
func (r Result) Float64() float64 { return math.Float64frombits(r.Floats[0]) }

// Float32 is a float result.
func (r Result) Float32() float32 { return math.Float32frombits(uint32(r.Floats[0])) }

// maxArgs keeps the arguments in memory to a small part of the stack.
const maxArgs = 1 << 16

// Call is CallContext with a context that never ends.
func (f Func) Call(args ...Arg) (Result, error) { return f.CallContext(context.Background(), args...) }

// CallContext runs the function. If the context ends, it stops at its next safepoint. The error of
// code that leaves there or at any other exit is a *deopt.Stop.
func (f Func) CallContext(ctx context.Context, args ...Arg) (Result, error) {
	if len(args) > maxArgs {
		return Result{}, fmt.Errorf("a call may have at most %d arguments", maxArgs)
	}
	m := f.module
	s, err := acquireStack(m)
	if err != nil {
		return Result{}, err
	}
	var result Result
	// The stack now names the module, so either Close sees this call or this call sees Close.
	if m.closed.Load() {
		err = ErrClosed
	} else {
		s.prepare(f, args)
		err = s.run(ctx, m)
		runtime.KeepAlive(args)
		result = s.result
		if s.signal != 0 {
			err = s.fault(m)
		}
	}
	m.endCall(s)
	return result, err
}

func (m *Module) endCall(s *stack) {
	s.release()
	if m.closed.Load() {
		_ = m.unmapIfIdle() // the call's own outcome matters more
	}
}

// prepare deals the arguments to registers, and those that do not fit to the stack.
func (s *stack) prepare(f Func, args []Arg) {
	s.enter = addressOf(f.module.memory)
	s.function = f.address
	s.signal = 0
	top := len(s.memory) - deopt.ControlBytes - 16*((len(args)+1)/2)
	s.sp = s.low + uintptr(top)
	ints, floats := 0, 0
	for _, a := range args {
		switch {
		case a.float && floats < len(s.floats):
			s.floats[floats] = a.bits
			floats++
		case !a.float && ints < len(s.ints):
			s.ints[ints] = a.bits
			ints++
		default:
			binary.LittleEndian.PutUint64(s.memory[top:], a.bits)
			top += 8
		}
	}
}
