package sysmem

import "golang.org/x/sys/unix"

// Available is the machine's memory.
func Available() int64 {
	size, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return unknown
	}
	return int64(size)
}
