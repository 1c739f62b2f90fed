package jit

import (
	_ "unsafe" // for go:linkname

	"golang.org/x/sys/cpu"

	"pablo/internal/ir/deopt"
)

// nativeSPOffset is where controlWords has the word that is set while code is in the runtime.
const nativeSPOffset = 8 * int(deopt.NativeSPWord) //nolint:unused // the assembly reads it

var hasAVX = cpu.X86.HasAVX //nolint:unused // the assembly reads it

// The runtime promises to keep these two for outside callers: go.dev/issue/67401.

//go:linkname entersyscall runtime.entersyscall
func entersyscall()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()

// callNative loads the argument registers, calls s.enter, and stores the result registers.
// If the code leaves other than by returning, it also puts back the thread's state. That cannot
// wait until Go runs, since the goroutine may then be on another thread.
//
// Given the frame of a direct call, it takes the arguments from there. If the code then returns, it leaves
// the results there, frees the stack, and says so.
//
//go:noescape
func callNative(s *stack, direct *boundFrame) (ended bool)

// runNative makes the call with the goroutine marked as outside Go, where its stack may not grow.
//
//go:nosplit
//go:norace
//go:noinline
func runNative(s *stack) {
	entersyscall()
	callNative(s, nil)
	exitsyscall()
}
