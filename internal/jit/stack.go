package jit

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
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
	memory, err := mapPages(guardSize + StackSize)
	if err != nil {
		return nil, fmt.Errorf("mapping a native stack: %w", err)
	}
	if err := protectPages(memory[:guardSize], inaccessible); err != nil {
		return nil, errors.Join(fmt.Errorf("guarding a native stack: %w", err), unmapPages(memory))
	}
	s := &stack{memory: memory, low: addressOf(memory), high: addressOf(memory) + uintptr(len(memory))}
	s.user.Store(m)
	for {
		s.next = stacks.Load()
		if stacks.CompareAndSwap(s.next, s) {
			return s, nil
		}
	}
}
