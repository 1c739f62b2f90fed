package text

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// currentCore is where this thread runs.
func currentCore() int {
	var core uint32
	_, _, _ = unix.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&core)), 0, 0) // it cannot fail
	return int(core)
}

// leaveCore moves this thread if it is on the given core. Linux may wake a thread beside the one that
// woke it, and take longer than a whole scan to move it to an idle core.
func leaveCore(core int) {
	if currentCore() != core {
		return
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var allowed unix.CPUSet
	if unix.SchedGetaffinity(0, &allowed) != nil {
		return
	}
	others := allowed
	if others.Clear(core); unix.SchedSetaffinity(0, &others) == nil {
		_ = unix.SchedSetaffinity(0, &allowed) // it was so a moment ago
	}
}
