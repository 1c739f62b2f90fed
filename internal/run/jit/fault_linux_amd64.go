package jit

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// sigaction is the kernel's struct of that name.
type sigaction struct{ handler, flags, restorer, mask uintptr }

// previousHandlers holds, by signal, where faultHandler sends what is not its own.
var previousHandlers [16]uintptr

// faultHandler is a C signal handler. If the thread was on one of our stacks, it records the
// fault and makes the thread leave native code. Go must not call it.
func faultHandler() //nolint:unused // the assembly takes its address

func faultHandlerAddress() uintptr

// catchFaults puts faultHandler in front of the runtime's handlers, with their flags and masks.
func catchFaults() error {
	for _, signal := range []unix.Signal{unix.SIGILL, unix.SIGTRAP, unix.SIGBUS, unix.SIGFPE, unix.SIGSEGV} {
		var action sigaction
		if err := rtSigaction(signal, nil, &action); err != nil {
			return err
		}
		const ignore, wantsInfo = 1, 4 // SIG_IGN, SA_SIGINFO
		if action.handler <= ignore || action.flags&wantsInfo == 0 {
			continue // a C program that hosts Go has other plans for this signal
		}
		previousHandlers[signal] = action.handler
		action.handler = faultHandlerAddress()
		if err := rtSigaction(signal, &action, nil); err != nil {
			return err
		}
	}
	return nil
}

func rtSigaction(signal unix.Signal, set, get *sigaction) error {
	const maskSize = 8
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(set)),
		uintptr(unsafe.Pointer(get)), maskSize, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}
