package jit

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"unsafe"

	"pablo/internal/ir/deopt"
)

// Func is a function of a Module.
type Func struct {
	module    *Module
	address   uintptr
	labels    unsafe.Pointer // for profiles
	briefSize int64          // the size of its code, if that is brief
}

// An Explainer makes the error of a bound function. The arguments of the call pointed to the memory.
type Explainer func(err error, memory []unsafe.Pointer) error

// Arg is one argument, passed as the System V ABI passes a scalar.
type Arg struct {
	bits    uint64
	pointer unsafe.Pointer // keeps what bits points to alive
	float   bool
}

// Bits is what the argument's register holds.
func (a Arg) Bits() uint64 { return a.bits }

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

// Call is CallContext with a context that never ends.
func (f Func) Call(args ...Arg) (Result, error) { return f.CallContext(context.Background(), args...) }

// CallContext runs the function. If the context ends, it stops at its next safepoint. The error of
// code that leaves there or at any other exit is a *deopt.Stop.
func (f Func) CallContext(ctx context.Context, args ...Arg) (Result, error) {
	return f.CallKeeping(ctx, nil, args...)
}

// CallKeeping is CallContext for a part of a longer call. It adds to what that keeps alive.
func (f Func) CallKeeping(ctx context.Context, kept deopt.Kept, args ...Arg) (Result, error) {
	m := f.module
	if most := m.stackSize / 16; int64(len(args)) > most { // they may fill half the stack
		return Result{}, fmt.Errorf("a call may have at most %d arguments", most)
	}
	s, err := acquireStack(m)
	if err != nil {
		return Result{}, err
	}
	defer m.endCall(s)
	if kept != nil {
		s.outside.Context, s.outside.Kept = ctx, kept
	}
	s.prepare(&f, len(args))
	s.deal(args)
	err = s.run(ctx, &f)
	runtime.KeepAlive(args)
	return s.result, err
}

func (m *Module) endCall(s *stack) {
	if s.outside.Context != nil {
		s.outside.Context, s.outside.Kept = nil, nil
	}
	s.user.Store(nil)
	if m.closed.Load() {
		_ = m.unmapIfIdle() // the call's own outcome matters more
	}
}

// prepare aims at a function, and leaves room for some arguments on the stack.
// The race detector must not look, as it does not see the assembly free the stack after a direct call.
//
//go:norace
func (s *stack) prepare(f *Func, words int) {
	s.enter, s.function = addressOf(f.module.memory), f.address
	s.signal, s.goPC, s.idle = 0, 0, false
	s.sp = uintptr(unsafe.Pointer(s.control)) - 16*uintptr((words+1)/2)
}

// deal gives the arguments to registers, and those that do not fit to the stack.
func (s *stack) deal(args []Arg) {
	ints, floats, top := 0, intArguments, uint64(s.sp)
	for _, a := range args {
		switch {
		case a.float && floats < registerArguments:
			s.arguments[floats] = a.bits
			floats++
		case !a.float && ints < intArguments:
			s.arguments[ints] = a.bits
			ints++
		default:
			*pointerTo[uint64](top) = a.bits
			top += 8
		}
	}
}
