package sysmem

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// leastHuge is the least size for which huge pages pay.
const leastHuge = 4 << 20

// PreferHugePages spares a large, untouched buffer most of its page faults.
func PreferHugePages(buffer []byte) {
	if len(buffer) >= leastHuge {
		_ = unix.Madvise(buffer, unix.MADV_HUGEPAGE) // it is only advice
	}
}

// Expect does the same for the next bytes that Go's heap will grow by. It runs the collector, so only a command
// may call it. What is not used takes no memory.
func Expect(bytes int) {
	if bytes >= 2*leastHuge {
		PreferHugePages(make([]byte, bytes))
		runtime.GC()
	}
}
