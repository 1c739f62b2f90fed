package jit

import (
	"cmp"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"pablo/internal/ir/deopt"
	"pablo/internal/run/outside"
)

const (
	// DefaultStackSize is as much room as a C program's main thread gets.
	DefaultStackSize = 8 << 20
	// MinStackSize and MaxStackSize bound the room that a call can be given.
	MinStackSize, MaxStackSize = 16 << 10, deopt.StackAlign

	guardSize = 1 << 20
	// A stack is unmapped once it has been idle for between one and two of these.
	trimInterval = time.Second
)

// stack is a native stack and the state of the call that runs on it. Assembly reads its fields.
type stack struct {
	enter, function uintptr
	arguments       [registerArguments]uint64
	result          Result

	// Native code leaves through goSP. It sets the next three to call Go, and the signal handler the other four.
	goSP                                   uintptr
	callback, sp, goPC                     uintptr
	signal, faultPC, faultSP, faultAddress uintptr

	user      atomic.Pointer[Module] // nil when free
	size      atomic.Int64           // without the guard; zero while there is no memory
	memory    []byte                 // the guard, then the stack
	low, high atomic.Uintptr         // the bounds of memory
	control   *controlWords          // the end of memory
	idle      bool                   // no call has run on it since the last trim
	watcher   *watcher
	outside   outside.Call
	next      *stack
}

// stacks lists every stack. One that is trimmed stays, without its memory, so the signal handler
// may walk the list. It grows only to the greatest number of calls under way at once.
var stacks atomic.Pointer[stack]

// recent holds hints, by processor: the stack that it used last, which is probably free.
var recent [256]atomic.Pointer[stack]

// trimmer is the user of a stack while it is looked at, and the timer that does so.
var trimmer struct {
	Module
	armed atomic.Bool
}

var catchFaultsOnce = sync.OnceValue(catchFaults)

func acquireStack(m *Module) (*stack, error) {
	hint := &recent[uint8(procPin())]
	procUnpin()
	if s := hint.Load(); s != nil && s.take(m, m.stackSize) {
		return s, nil
	}
	s, err := findStack(m)
	hint.Store(s)
	return s, err
}

// take claims a stack if it is free and has that size.
func (s *stack) take(m *Module, size int64) bool {
	if s.size.Load() != size || s.user.Load() != nil || !s.user.CompareAndSwap(nil, m) {
		return false
	}
	if s.size.Load() != size { // it was trimmed meanwhile
		m.endCall(s)
		return false
	}
	return true
}

func findStack(m *Module) (*stack, error) {
	for _, size := range [...]int64{m.stackSize, 0} {
		for s := stacks.Load(); s != nil; s = s.next {
			if s.take(m, size) {
				return s.ready(m)
			}
		}
	}
	s := &stack{outside: outside.Call{Store: storeForLibrary}}
	s.user.Store(m)
	for {
		s.next = stacks.Load()
		if stacks.CompareAndSwap(s.next, s) {
			return s.ready(m)
		}
	}
}

// ready gives memory to a stack that m has taken, unless it has some.
func (s *stack) ready(m *Module) (_ *stack, err error) {
	if s.memory != nil {
		return s, nil
	}
	if err = catchFaultsOnce(); err != nil {
		err = fmt.Errorf("installing the fault handler: %w", err)
	} else {
		s.memory, err = mapStack(uintptr(m.stackSize))
	}
	if err != nil {
		m.endCall(s)
		return nil, err
	}
	s.low.Store(addressOf(s.memory))
	s.high.Store(addressOf(s.memory) + uintptr(len(s.memory)))
	s.size.Store(m.stackSize)
	s.control = pointerTo[controlWords](uint64(s.high.Load() - deopt.ControlBytes))
	s.control[deopt.GoSPWord].Store(uint64(uintptr(unsafe.Pointer(&s.goSP))))
	trimLater()
	return s, nil
}

// mapStack maps a guard and a stack that ends at a multiple of deopt.StackAlign.
func mapStack(stackSize uintptr) ([]byte, error) {
	size := guardSize + stackSize
	room, err := reservePages(int64(size + deopt.StackAlign))
	if err != nil {
		return nil, fmt.Errorf("mapping a native stack of %d KiB: %w", stackSize>>10, err)
	}
	start := -(addressOf(room) + size) % deopt.StackAlign
	memory, err := keepPages(room, start, size)
	if err != nil {
		return nil, fmt.Errorf("aligning a native stack: %w", err)
	}
	if err := protectPages(memory[guardSize:], writable); err != nil {
		return nil, cmp.Or(releasePages(memory), fmt.Errorf("opening a native stack: %w", err))
	}
	return memory, nil
}

func trimLater() {
	if !trimmer.armed.Swap(true) {
		time.AfterFunc(trimInterval, func() {
			trimmer.armed.Store(false)
			if trimStacks(func(s *stack) bool { s.idle = !s.idle; return !s.idle }) > 0 {
				trimLater()
			}
		})
	}
}

// trimSurplus leaves a free stack for each processor.
func trimSurplus() {
	room := runtime.GOMAXPROCS(0)
	trimStacks(func(*stack) bool { room--; return room < 0 })
}

// trimStacks unmaps the free stacks that it is told to, and counts all that are left.
func trimStacks(unwanted func(*stack) bool) (left int) {
	for s := stacks.Load(); s != nil; s = s.next {
		if size := s.size.Load(); size != 0 && s.take(&trimmer.Module, size) {
			if unwanted(s) {
				s.unmap()
			}
			s.user.Store(nil)
		}
		if s.size.Load() != 0 {
			left++
		}
	}
	return left
}

func (s *stack) unmap() {
	if s.watcher != nil {
		s.watcher.cancel()
	}
	s.size.Store(0)
	s.high.Store(0)
	_ = releasePages(s.memory) // at worst it stays mapped
	s.memory, s.control, s.watcher = nil, nil, nil
}
