package cc

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
)

// shareCores leaves the other jobs of a build their cores, unless GOMAXPROCS says how many to take.
var shareCores = sync.OnceFunc(func() {
	if os.Getenv("GOMAXPROCS") == "" {
		load, _ := os.ReadFile("/proc/loadavg") // without it, the machine counts as idle
		runtime.GOMAXPROCS(coresToTake(runtime.GOMAXPROCS(0), os.Getenv("MAKEFLAGS"), string(load)))
	}
})

// coresToTake is one under make -j, whose user has said how many jobs to run. Other build tools
// do not tell, so there it is the number of cores on which no other thread is running.
func coresToTake(cores int, makeFlags, load string) int {
	options, _, _ := strings.Cut(makeFlags, " -- ") // variables follow
	for option := range strings.FieldsSeq(options) {
		if strings.HasPrefix(option, "-j") && option != "-j1" || strings.HasPrefix(option, "--jobserver") {
			return 1
		}
	}
	var average float64
	running := 1 // this thread
	_, _ = fmt.Sscanf(load, "%f %f %f %d/", &average, &average, &average, &running)
	return min(max(cores-(running-1), 1), cores)
}
