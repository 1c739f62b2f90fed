package jit

import _ "unsafe" // for go:linkname

// The runtime promises to keep these two for outside callers: go.dev/issue/67401.

//go:linkname entersyscall runtime.entersyscall
func entersyscall()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()

// callNative loads the argument registers, calls s.enter, and stores the result registers.
//
//go:noescape
func callNative(s *stack)

// runNative makes the call with the goroutine marked as outside Go, where its stack may not grow.
//
//go:nosplit
//go:norace
//go:noinline
func runNative(s *stack) {
	entersyscall()
	callNative(s)
	exitsyscall()
}
