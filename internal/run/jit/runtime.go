package jit

import (
	"cmp"
	"context"
	"encoding/binary"
	"runtime"
	"slices"
	"sync/atomic"
	"unsafe"

	"pablo/internal/base/park"
	"pablo/internal/ir/deopt"
)

// Native code and Go are coroutines. A call of the runtime routine pushes every general register
// and switches to Go's stack, where Go reads a state or serves a request. Entering the routine
// again pops them, and returns from that call.

// resumeOffset is the place in runtimeCode where it is entered again.
const resumeOffset = 45

var runtimeCode = slices.Concat(
	[]byte{
		0x41, 0x57, 0x41, 0x56, 0x41, 0x55, 0x41, 0x54, // push r15 ... r12
		0x41, 0x53, 0x41, 0x52, 0x41, 0x51, 0x41, 0x50, // push r11 ... r8
		0x57, 0x56, 0x55, 0x54, 0x53, 0x52, 0x51, 0x50, // push rdi, rsi, rbp, rsp, rbx, rdx, rcx, rax
		0x48, 0x89, 0xe0, // mov rax, rsp
		0x48, 0x0d, // or rax, StackAlign-1
	},
	binary.LittleEndian.AppendUint32(nil, deopt.StackAlign-1),
	[]byte{
		0x48, 0x89, 0x60, byte(deopt.NativeSPWord.Offset()), // mov [rax+NativeSP], rsp
		0x48, 0x8b, 0x40, byte(deopt.GoSPWord.Offset()), // mov rax, [rax+GoSP]
		0x48, 0x8b, 0x20, // mov rsp, [rax]
		0xc3,                                           // ret
		0x58,                                           // resume: pop rax, to drop the return address into enterCode
		0x58, 0x59, 0x5a, 0x5b, 0x5d, 0x5d, 0x5e, 0x5f, // pop rax, rcx, rdx, rbx, rbp twice, rsi, rdi
		0x41, 0x58, 0x41, 0x59, 0x41, 0x5a, 0x41, 0x5b, // pop r8 ... r11
		0x41, 0x5c, 0x41, 0x5d, 0x41, 0x5e, 0x41, 0x5f, // pop r12 ... r15
		0xc3, // ret
	},
)

// controlWords end a native stack. A deopt.Word indexes them.
type controlWords [deopt.ControlBytes / 8]atomic.Uint64

// thread is what the runtime routine has pushed.
type thread struct {
	registers     [16]uint64
	returnAddress uint64
}

// The hardware numbers of some registers.
const (
	rax = 0
	rsp = 4
	rsi = 6
	rdi = 7
)

func pointerTo[T any](address uint64) *T { return *(**T)(unsafe.Pointer(&address)) }

// Register implements deopt.Thread.
func (t *thread) Register(number uint8) uint64 {
	if number == rsp {
		return uint64(uintptr(unsafe.Pointer(t)) + unsafe.Sizeof(*t))
	}
	return t.registers[number]
}

// Words implements deopt.Thread.
func (*thread) Words(address uint64, count int64) []uint64 {
	return unsafe.Slice(pointerTo[uint64](address), count)
}

// run makes a prepared call.
func (s *stack) run(ctx context.Context, f *Func) error {
	m := f.module
	// The stack now names the module, so either Close sees this call or this call sees Close.
	if m.closed.Load() {
		return ErrClosed
	}
	if m.needsThread {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
	}
	if m.canStop {
		s.watch(ctx)
		defer s.unwatch()
	}
	top := s.sp
	s.runLabelled(f.labels)
	return s.conclude(ctx, f, top)
}

// conclude sees to its end a call that began with the stack pointer at top, and has left native code.
func (s *stack) conclude(ctx context.Context, f *Func, top uintptr) (err error) {
	if s.waitsForGo() {
		err = s.serve(ctx, f, uint64(top-8)) // the slot of the return address into enterCode
	}
	if s.signal != 0 {
		return s.fault(f.module)
	}
	return err
}

func (s *stack) waitsForGo() bool {
	return s.callback != 0 || s.control[deopt.NativeSPWord].Load() != 0
}

// serve answers code that waits for Go, until the call has ended or stopped.
//
// After a stop with a complete state, the callers are asked for theirs. Each function returns
// at once, with its caller's registers restored, to a safepoint that leaves in turn.
func (s *stack) serve(ctx context.Context, f *Func, outermost uint64) error {
	m := f.module
	defer s.control[deopt.UnwindWord].Store(0)
	var frames []deopt.Frame
	for ; s.waitsForGo(); s.runLabelled(f.labels) {
		if s.callback != 0 {
			if err := s.serveCallback(ctx); err != nil {
				return err
			}
			continue
		}
		sp := s.control[deopt.NativeSPWord].Swap(0)
		t := pointerTo[thread](sp)
		home := m.orOtherAt(t.returnAddress)
		if exit := home.exitAt(t.returnAddress); exit == nil {
			t.serveLock(ctx)
		} else {
			frames = exit.Read(frames, t)
			slot := exit.Return.Address(t)
			foreign := home != m && home != m.extended || slot != outermost && !m.runsAsOwn(*pointerTo[uint64](slot))
			incomplete := slices.ContainsFunc(exit.Sites, func(site *deopt.Site) bool { return !site.Complete })
			if foreign || slot == outermost || incomplete {
				stop := deopt.NewStop(frames, cmp.Or(context.Cause(ctx), context.Canceled))
				stop.Cut, stop.Kept = foreign, s.outside.Kept
				return stop
			}
			s.control[deopt.UnwindWord].Store(raised)
		}
		s.function, s.sp = addressOf(home.memory)+uintptr(home.runtime)+resumeOffset, uintptr(sp)
	}
	return nil
}

// serveLock answers the slow path of a Lock or Unlock.
func (t *thread) serveLock(ctx context.Context) {
	lock := pointerTo[atomic.Uint32](t.registers[rsi])
	if t.registers[rax] = 0; t.registers[rdi] == deopt.RequestWake {
		park.Wake(lock)
	} else if park.Lock(ctx, lock) {
		t.registers[rax] = 1
	}
}
