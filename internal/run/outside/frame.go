package outside

import (
	"reflect"
	"unsafe"
)

// Go's convention on x86-64, which cmd/compile/abi-internal.md in its sources defines.
const (
	intRegisters   = 9
	floatRegisters = 15
	interfaceWords = 2
	stackWords     = 3 * MaxParams
)

// Frame holds the arguments of a Go function where x86-64 passes them, and then its results. It is
// laid out as the stack is once a routine has pushed its frame pointer and then those registers.
// The collector does not look into it.
type Frame struct {
	Ints   [intRegisters]uint64
	Floats [floatRegisters]uint64
	_      [2]uint64 // the frame pointer and the return address
	Stack  [stackWords + 1]uint64
}

// At is the word at a Place. That of a narrow value overlaps those that follow it.
//
//go:nosplit
//go:nocheckptr
func (f *Frame) At(place uintptr) *uint64 { return (*uint64)(unsafe.Add(unsafe.Pointer(f), place)) }

// assignment deals values to registers, and those that do not fit whole to the stack.
type assignment struct{ ints, floats, stack uintptr }

// add appends the words of a value, or gives nil if its type cannot pass.
func (a *assignment) add(to []Word, t reflect.Type, value int) []Word {
	words := wordsOf(t, value)
	if words == nil {
		return nil
	}
	var start uintptr
	switch registers := (t.Size() + wordBytes - 1) / wordBytes; {
	case words[0].IsFloat() && a.floats < floatRegisters:
		start = unsafe.Offsetof(Frame{}.Floats) + 8*a.floats
		a.floats++
	case !words[0].IsFloat() && a.ints+registers <= intRegisters:
		start = unsafe.Offsetof(Frame{}.Ints) + 8*a.ints
		a.ints += registers
	default:
		a.stack += -a.stack % uintptr(t.Align())
		start = unsafe.Offsetof(Frame{}.Stack) + a.stack
		a.stack += t.Size()
	}
	for i := range words {
		words[i].Place = start + words[i].offset
	}
	return append(to, words...)
}

// ErrorPlace is where the error of a function that has one is returned.
func (s *Shape) ErrorPlace() (place uintptr) {
	for i := range s.Results {
		if w := &s.Results[i]; !w.IsFloat() {
			place = w.End()
		}
	}
	return place
}

// End is the place after a word that is in a register, and after the capacity if it is a slice's length.
func (w *Word) End() uintptr {
	if w.alsoCapacity {
		return w.Place + 16
	}
	return w.Place + 8
}

// Put writes a word. Those on the stack must be written in order.
func (f *Frame) Put(w *Word, bits uint64) {
	if *f.At(w.Place) = bits; w.alsoCapacity {
		*f.At(w.Place + 8) = bits
	}
}
