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
	intSources           [intArguments]move
	intMasks             [2]uint64 // of the results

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
	_       uintptr // the argument of callBound
	binding *binding

	mark, entry, end, g           uintptr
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

var _ = [1]int{}[boundFrameBytes-264] // the size that the assembly spells out

func enterBound() //nolint:unused // the assembly takes its address

func enterBoundAddress() uintptr

// Bind makes a Go function of some shape that calls f, whose signature has a scalar for each word.
// If the shape has no error, the function panics with it.
func (f Func) Bind(shape *outside.Shape, signature *graph.Signature, explain Explainer) reflect.Value {
	b := &binding{code: enterBoundAddress(), Func: f, shape: shape, errorPlace: shape.ErrorPlace(), explain: explain}
	b.params, b.results = movesOf(shape.Params, signature.Params), movesOf(shape.Results, signature.Results)
	if shape.HasContext {
		b.pointers = append(b.pointers, 8) // the data of the interface
	}
	for i, w := range shape.Params {
		if w.IsPointer() {
			b.pointers = append(b.pointers, w.Place)
		}
		if b.params[i].slot >= registerArguments {
			b.stackWords++
		}
	}
	returnsSlice := slices.ContainsFunc(shape.Results, func(w outside.Word) bool { return w.End() > w.Place+8 })
	if f.briefSize > 0 && !shape.HasContext && b.stackWords == 0 && !returnsSlice {
		b.planBriefCalls()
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

// planBriefCalls leaves the floats alone: both conventions have them in the same registers.
func (b *binding) planBriefCalls() {
	if catchFaultsOnce() != nil {
		return // a call on a stack will report it
	}
	b.module.hasBriefCalls.Store(true)
	b.briefEntry, b.briefEnd, b.closed = b.address, b.address+uintptr(b.briefSize), &b.module.closed
	for _, m := range b.params {
		if m.slot < intArguments {
			b.intSources[m.slot] = m
		}
	}
	for _, m := range b.results {
		if m.slot < intArguments {
			b.intMasks[m.slot] = m.Mask
		}
	}
}

// callBound serves enterBound. It shows the collector the pointers among the arguments before that
// can run, and hides the results only once it no longer can: nothing here is preempted.
//
//go:nosplit
//go:norace
//go:nocheckptr
func callBound(frame *boundFrame) { //nolint:unused // the assembly calls it
	b, base := frame.binding, unsafe.Pointer(&frame.Frame)
	var pointers [outside.MaxParams]unsafe.Pointer
	for i, place := range b.pointers {
		pointers[i%outside.MaxParams] = *(*unsafe.Pointer)(unsafe.Add(base, place))
	}
	var results [2]unsafe.Pointer
	err := b.call(frame, pointers[:len(b.pointers)], &results)
	if b.shape.HasError {
		*(*[2]uintptr)(unsafe.Add(base, b.errorPlace)) = *(*[2]uintptr)(unsafe.Pointer(&err))
	}
	runtime.KeepAlive(&pointers)
	runtime.KeepAlive(&results)
}

//go:noinline
//go:nocheckptr
func (b *binding) call(frame *boundFrame, pointers []unsafe.Pointer, results *[2]unsafe.Pointer) (err error) { //nolint:unused
	if frame.signal != 0 {
		err = b.module.fault(frame.signal, frame.faultPC, frame.faultAddress)
	} else if err = b.callOnStack(&frame.Frame, results); err == nil {
		return nil
	}
	if err = b.explain(err, slices.Clone(pointers)); !b.shape.HasError {
		panic(err)
	}
	for i := range b.results {
		frame.Put(&b.shape.Results[i], 0)
	}
	return err
}

//go:nocheckptr
func (b *binding) callOnStack(frame *outside.Frame, results *[2]unsafe.Pointer) error { //nolint:unused
	ctx := context.Background()
	if b.shape.HasContext {
		if ctx = *(*context.Context)(unsafe.Pointer(&frame.Ints)); ctx.Err() != nil {
			return outside.Failure{Err: context.Cause(ctx)}
		}
	}
	s, err := acquireStack(b.module)
	if err != nil {
		return err
	}
	defer b.module.endCall(s)
	s.prepare(&b.Func, b.stackWords)
	for i := range b.params {
		m := &b.params[i]
		*s.argument(m.slot, s.sp) = m.Apply(*frame.At(m.place))
	}
	if err := s.run(ctx, &b.Func); err != nil {
		return err
	}
	for i := range b.results {
		m, w, word := &b.results[i], &b.shape.Results[i], uint64(0)
		if m.slot >= intArguments {
			word = s.result.Floats[m.slot-intArguments]
		} else if word = s.result.Ints[m.slot] & m.Mask; w.IsPointer() {
			results[m.slot] = outside.Pointer(word)
		}
		frame.Put(w, word)
	}
	return nil
}
