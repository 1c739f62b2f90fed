package sysmem

import (
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Available is the least of what the machine, the process's cgroups and its limits allow.
func Available() int64 {
	free := int64(unknown)
	if kib, ok := number("/proc/meminfo", "MemAvailable:"); ok {
		free = kib << 10
	}
	for resource, usage := range map[int]string{unix.RLIMIT_AS: "VmSize:", unix.RLIMIT_DATA: "VmData:"} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil && limit.Cur < unknown {
			kib, _ := number("/proc/self/status", usage)
			free = min(free, int64(limit.Cur)-kib<<10)
		}
	}
	if limit, ok := number("/sys/fs/cgroup/memory/memory.limit_in_bytes", ""); ok {
		free = min(free, limit)
	}
	for group := path.Clean("/" + word("/proc/self/cgroup", "0::")); ; group = path.Dir(group) {
		if limit, ok := number("/sys/fs/cgroup"+group+"/memory.max", ""); ok {
			used, _ := number("/sys/fs/cgroup"+group+"/memory.stat", "anon ")
			free = min(free, limit-used)
		}
		if group == "/" {
			return max(free, 0)
		}
	}
}

// word returns what follows a prefix at the start of a line of a file, or "".
func word(file, prefix string) string {
	text, _ := os.ReadFile(file) // a missing file sets no limit
	for line := range strings.Lines(string(text)) {
		if rest, ok := strings.CutPrefix(line, prefix); ok {
			first, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			return first
		}
	}
	return ""
}

func number(file, prefix string) (int64, bool) {
	n, err := strconv.ParseInt(word(file, prefix), 10, 64)
	return n, err == nil
}
