package text

import "golang.org/x/sys/unix"

// preferHugePages spares a large, untouched buffer most of its page faults, which would cost more
// than the kernel's work on it.
func preferHugePages(buffer []byte) {
	if len(buffer) >= 4<<20 {
		_ = unix.Madvise(buffer, unix.MADV_HUGEPAGE) // it is only advice
	}
}
