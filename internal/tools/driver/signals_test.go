//go:build unix

package driver

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

func TestSignalWhileSavingLeavesNothing(t *testing.T) {
	if number, err := strconv.Atoi(os.Getenv("PABLO_TEST_SIGNAL")); err == nil {
		t.Fatal(Product(func(io.Writer) error {
			defer time.Sleep(time.Minute)
			return syscall.Kill(os.Getpid(), syscall.Signal(number))
		}).Save(os.Getenv("PABLO_TEST_OUT")))
	}
	for _, ending := range EndingSignals() {
		dir, number := t.TempDir(), ending.(syscall.Signal)
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
		cmd.Env = append(os.Environ(),
			"PABLO_TEST_SIGNAL="+strconv.Itoa(int(number)), "PABLO_TEST_OUT="+filepath.Join(dir, "out"))
		output, err := cmd.CombinedOutput()
		if cmd.ProcessState == nil || cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != number {
			t.Errorf("%v: the process ends with %v: %s", ending, err, output)
		}
		if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
			t.Errorf("%v leaves %v (%v)", ending, left, err)
		}
	}
}
