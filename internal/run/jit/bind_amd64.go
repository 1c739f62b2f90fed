package jit

import (
	"context"
	"reflect"
	"runtime"
	"slices"
	"sync/atomic"
	"unsafe"

	"pablo/graph"
	"pablo/internal/obj"
	"pablo/internal/run/outside"
)

// binding is a Go closure whose code is enterBound. That takes the arguments from where any Go
// function would, so the closure can have any type.
type binding struct {
	code uintptr

	// These are for a brief function, which the assembly calls on the goroutine's own stack.
	briefEntry, briefEnd uintptr // zero for any other
	closed               *atomic.Bool

	// These let the assembly move the values of a call that is direct.
	direct               bool // all are in registers, and nothing has to watch a context or hold a thread
	inOrder              bool // Go has the integers in the same order, and none is narrow
	takesFloats          bool
	hasContext, hasError bool // as in the shape, which is a load further
	intSources           [intArguments]move
	intMasks             [2]uint64 // of the results

	// To ask which processor this is takes a tenth of a direct call, so those use one stack until two of them meet.
	usual    atomic.Pointer[stack]
	isShared atomic.Bool

	Func
	shape           *outside.Shape
	params, results []move
	stackWords      int
	pointers        []uintptr // the places of the arguments that the collector follows
	errorPlace      uintptr
	explain         Explainer
}

// move takes a word between a place in a Go frame and a slot of native code; see argumentSlots.
type move struct {
	place uintptr
	outside.Extension
	slot int
}

// boundFrame is the frame of enterBound. The signal handler finds it by the frame pointer.
type boundFrame struct {
	_       [2]uintptr // where a server may spill its arguments
	binding *binding   //nolint:unused // the assembly keeps it here
	begun   uintptr    // the stack of a call that callDirect has left unfinished

	mark, entry, end, g           uintptr //nolint:unused // only the assembly needs them
	signal, faultPC, faultAddress uintptr

	outside.Frame
}

// The assembly reads these.
//
//nolint:unused
const (
	briefMark = 0x7061626c // tells a boundFrame from other memory
	// boundFrameBytes is how far below the frame pointer a boundFrame starts.
	boundFrameBytes = unsafe.Offsetof(boundFrame{}.Frame) + unsafe.Offsetof(outside.Frame{}.Stack) - 16
	briefDepth      = boundFrameBytes + 16 + obj.BriefFrame // and how far the stack pointer can be
	intsOffset      = unsafe.Offsetof(boundFrame{}.Frame) + unsafe.Offsetof(outside.Frame{}.Ints)
	floatsOffset    = unsafe.Offsetof(boundFrame{}.Frame) + unsafe.Offsetof(outside.Frame{}.Floats)
	maskOffset      = unsafe.Offsetof(move{}.Extension) + unsafe.Offsetof(outside.Extension{}.Mask)
	signOffset      = unsafe.Offsetof(move{}.Extension) + unsafe.Offsetof(outside.Extension{}.Sign)
)

var _ = [1]int{}[boundFrameBytes-280] // the size that the assembly spells out

func enterBound() //nolint:unused // the assembly takes its address

func enterBoundAddress() uintptr

// Bind makes a Go function of some shape that calls f, whose signature has a scalar for each word.
// If the shape has no error, the function panics with it.
func (f Func) Bind(shape *outside.Shape, signature *graph.Signature, explain Explainer) reflect.Value {
	b := &binding{code: enterBoundAddress(), Func: f, shape: shape, errorPlace: shape.ErrorPlace(), explain: explain}
	b.hasContext, b.hasError = shape.HasContext, shape.HasError
	b.params, b.results = movesOf(shape.Params, signature.Params), movesOf(shape.Results, signature.Results)
	if shape.HasContext {
		b.pointers = append(b.pointers, 8) // the data of the interface
	} else {
		b.labels = nil // they would make it dearer than a call by cgo
	}
	for i, w := range shape.Params {
		if w.IsPointer() {
			b.pointers = append(b.pointers, w.Place)
		}
		if b.params[i].slot >= registerArguments {
			b.stackWords++
		}
		b.takesFloats = b.takesFloats || w.IsFloat()
	}
	returnsSlice := slices.ContainsFunc(shape.Results, func(w outside.Word) bool { return w.End() > w.Place+8 })
	mayStop := shape.HasContext && f.module.canStop
	if b.stackWords == 0 && !returnsSlice && !mayStop && !f.module.needsThread {
		b.planDirectCalls()
	}
	// If faults cannot be caught, a call on a stack will report it.
	if b.direct && f.briefSize > 0 && !shape.HasContext && catchFaultsOnce() == nil {
		f.module.hasBriefCalls.Store(true)
		b.briefEntry, b.briefEnd, b.closed = f.address, f.address+uintptr(f.briefSize), &f.module.closed
	}
	return reflect.NewAt(shape.Type, unsafe.Pointer(&b)).Elem()
}

func movesOf(words []outside.Word, params []graph.Param) []move {
	moves := make([]move, len(words))
	for i, slot := range argumentSlots(params) {
		if moves[i] = (move{words[i].Place, outside.ExtensionOf(params[i]), slot}); words[i].Kind == reflect.Bool {
			moves[i].Sign = 0
		}
	}
	return moves
}

// planDirectCalls leaves the floats alone: both conventions have them in the same registers.
func (b *binding) planDirectCalls() {
	b.direct, b.inOrder = true, true
	for _, m := range b.params {
		if m.slot < intArguments {
			b.intSources[m.slot] = m
			b.inOrder = b.inOrder && m.place == 8*uintptr(m.slot) && m.Mask == ^uint64(0)
		}
	}
	for _, m := range b.results {
		if m.slot < intArguments {
			b.intMasks[m.slot] = m.Mask
		}
	}
}

// The assembly calls these through closures, and so by Go's own convention.
var directServer, boundServer = callDirect, callBound

var _, _ = directServer, boundServer // or they and all that they call would seem unused

// callDirect is the common case of callBound, with the fewest calls. Like that, it is preempted only within a
// call. What it cannot begin or finish, it leaves to callBound.
//
//go:nosplit
//go:norace
//go:nocheckptr
func callDirect(frame *boundFrame, b *binding) (ended bool) {
	var live [intArguments + 1]unsafe.Pointer // and a context
	for i, place := range b.pointers {
		live[i] = *(*unsafe.Pointer)(unsafe.Add(unsafe.Pointer(&frame.Frame), place))
	}
	m, s := b.module, b.usual.Load()
	if s == nil {
		s = b.recentStack()
	}
	switch {
	case s == nil || b.hasContext && b.contextIn(frame).Err() != nil:
	// This is take, without a write barrier: the binding keeps the module alive.
	case !atomic.CompareAndSwapUintptr((*uintptr)(unsafe.Pointer(&s.user)), 0, uintptr(unsafe.Pointer(m))):
		if b.usual.Load() != nil { // or else many cores would write here
			b.isShared.Store(true)
			b.usual.Store(nil)
		}
	case s.size.Load() != m.stackSize || m.closed.Load():
		b.usual.Store(nil)
		m.endCall(s)
	default:
		s.prepare(&b.Func, 0)
		frame.begun = uintptr(unsafe.Pointer(s))
		labels := b.labels != nil && profileLabels() == nil
		if labels {
			setProfileLabels(b.labels)
		}
		entersyscall()
		ended = callNative(s, frame)
		exitsyscall() // its atomic operation orders the release of the stack before the load below
		if labels {
			setProfileLabels(nil)
		}
		if ended && b.module.closed.Load() {
			_ = b.module.unmapIfIdle() // the call's own outcome matters more
		}
	}
	runtime.KeepAlive(&live)
	runtime.KeepAlive(b)
	return ended
}

// recentStack is this processor's, and becomes the usual one unless calls have overlapped.
func (b *binding) recentStack() *stack {
	s := recent[uint8(procPin())].Load()
	if procUnpin(); !b.isShared.Load() {
		b.usual.Store(s)
	}
	return s
}

// callBound serves enterBound. It shows the collector the pointers among the arguments before that
// can run, and hides the results only once it no longer can: nothing here is preempted.
//
//go:nosplit
//go:norace
//go:nocheckptr
func callBound(frame *boundFrame, b *binding) {
	base := unsafe.Pointer(&frame.Frame)
	var live liveValues
	for i := 0; i < len(b.pointers) && frame.signal == 0; i++ { // a brief function that faults has lost them
		live.arguments[i] = *(*unsafe.Pointer)(unsafe.Add(base, b.pointers[i]))
	}
	if b.call(frame, &live); b.hasError {
		*(*[2]uintptr)(unsafe.Add(base, b.errorPlace)) = *(*[2]uintptr)(unsafe.Pointer(&live.err))
	}
	runtime.KeepAlive(&live)
}

// liveValues are those of a boundFrame that the collector must see.
type liveValues struct {
	arguments [outside.MaxParams]unsafe.Pointer
	results   [2]unsafe.Pointer
	err       error
}

//go:nocheckptr
func (b *binding) contextIn(frame *boundFrame) context.Context {
	if b.hasContext {
		return *(*context.Context)(unsafe.Pointer(&frame.Ints))
	}
	return context.Background()
}

// call makes any call, or finishes one that has begun on a stack, or has faulted without one.
//
//go:noinline
func (b *binding) call(frame *boundFrame, live *liveValues) {
	var err error
	if frame.signal != 0 {
		err = b.module.fault(frame.signal, frame.faultPC, frame.faultAddress)
	} else if err = b.callOnStack(frame, live); err == nil {
		return
	}
	if live.err = b.explain(err, slices.Clone(live.arguments[:len(b.pointers)])); !b.hasError {
		panic(live.err)
	}
	for i := range b.results {
		frame.Put(&b.shape.Results[i], 0)
	}
}

//go:nocheckptr
func (b *binding) callOnStack(frame *boundFrame, live *liveValues) (err error) {
	ctx, s, hasBegun := b.contextIn(frame), pointerTo[stack](uint64(frame.begun)), frame.begun != 0
	if !hasBegun {
		if ctx.Err() != nil {
			return outside.Failure{Err: context.Cause(ctx)}
		}
		if s, err = acquireStack(b.module); err != nil {
			return err
		}
	}
	defer b.module.endCall(s)
	if hasBegun {
		err = s.conclude(ctx, &b.Func, uintptr(unsafe.Pointer(s.control)))
	} else {
		s.prepare(&b.Func, b.stackWords)
		for i := range b.params {
			m := &b.params[i]
			*s.argument(m.slot, s.sp) = m.Apply(*frame.At(m.place))
		}
		err = s.run(ctx, &b.Func)
	}
	if err != nil {
		return err
	}
	for i := range b.results {
		m, w := &b.results[i], &b.shape.Results[i]
		var word uint64
		if m.slot >= intArguments {
			word = s.result.Floats[m.slot-intArguments]
		} else if word = s.result.Ints[m.slot] & m.Mask; w.IsPointer() {
			live.results[m.slot] = outside.Pointer(word)
		}
		frame.Put(w, word)
	}
	return nil
}
