package jit

import (
	"cmp"
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"pablo/internal/ir/deopt"
)

const (
	// StackSize is the room that a call has, as much as a C program's main thread gets.
	StackSize = 8 << 20
	guardSize = 1 << 20
)

// stack is a native stack and the state of the call that runs on it. Assembly reads its fields.
type stack struct {
	enter, function, sp uintptr
	ints                [6]uint64
	floats              [8]uint64
	result              Result

	// The signal handler leaves through goSP, having set the three after it.
	goSP                          uintptr
	signal, faultPC, faultAddress uintptr

	user      atomic.Pointer[Module] // nil when free
	memory    []byte                 // the guard, then the stack
	low, high uintptr                // the bounds of memory
	control   *controlWords          // the end of memory
	watcher   *watcher
	next      *stack
}

// stacks lists every stack. None is ever freed, so the signal handler may walk the list, and it
// grows only to the greatest number of calls under way at once.
var stacks atomic.Pointer[stack]

// recent holds hints: stacks that this processor used last and that are probably free.
var recent sync.Pool

var catchFaultsOnce = sync.OnceValue(catchFaults)

func acquireStack(m *Module) (*stack, error) {
	if s, _ := recent.Get().(*stack); s != nil && s.user.CompareAndSwap(nil, m) {
		return s, nil
	}
	for s := stacks.Load(); s != nil; s = s.next {
		if s.user.Load() == nil && s.user.CompareAndSwap(nil, m) {
			return s, nil
		}
	}
	return newStack(m)
}

func (s *stack) release() {
	s.user.Store(nil)
	recent.Put(s)
}

func newStack(m *Module) (*stack, error) {
	if err := catchFaultsOnce(); err != nil {
		return nil, fmt.Errorf("installing the fault handler: %w", err)
	}
	memory, err := mapStack()
	if err != nil {
		return nil, err
	}
	s := &stack{memory: memory, low: addressOf(memory), high: addressOf(memory) + uintptr(len(memory))}
	s.control = pointerTo[controlWords](uint64(s.high - deopt.ControlBytes))
	s.control[deopt.GoSPWord].Store(uint64(uintptr(unsafe.Pointer(&s.goSP))))
	s.user.Store(m)
	for {
		s.next = stacks.Load()
		if stacks.CompareAndSwap(s.next, s) {
			return s, nil
		}
	}
}

// mapStack maps a guard and a stack that ends at a multiple of deopt.StackAlign.
func mapStack() ([]byte, error) {
	const size = guardSize + StackSize
	room, err := mapPages(size + deopt.StackAlign)
	if err != nil {
		return nil, fmt.Errorf("mapping a native stack: %w", err)
	}
	start := -(addressOf(room) + size) % deopt.StackAlign
	memory := room[start:][:size:size]
	if err := protectPages(memory[:guardSize], inaccessible); err != nil {
		return nil, cmp.Or(unmapPages(room), fmt.Errorf("guarding a native stack: %w", err))
	}
	for _, spare := range [][]byte{room[:start], room[start+size:]} {
		if len(spare) > 0 {
			_ = trimPages(spare) // at worst they stay mapped, and are never touched
		}
	}
	return memory, nil
}
