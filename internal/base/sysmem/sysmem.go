// Package sysmem tells how much memory the process may still take, so that a job too large for
// the machine is refused before it starts.
package sysmem

import (
	"fmt"
	"math"
)

// unknown stands for no limit that we can find.
const unknown = math.MaxInt64

// Check returns an error that states both figures if a job needs more bytes than are available.
// The job is a phrase such as "a run at width 64".
func Check(job string, bytes int64) error {
	const trivial = 16 << 20 // not worth the system calls
	if bytes <= trivial {
		return nil
	}
	if free := Available(); bytes > free {
		return fmt.Errorf("%s needs %s of memory, and only %s is available", job, Format(bytes), Format(free))
	}
	return nil
}

// Format writes a size for people.
func Format(bytes int64) string {
	if bytes < 1024 {
		return fmt.Sprintf("%d bytes", bytes)
	}
	size, unit := float64(bytes)/1024, 0
	for ; size >= 1024; size /= 1024 {
		unit++
	}
	return fmt.Sprintf("%.1f %ciB", size, "KMGTPE"[unit])
}
