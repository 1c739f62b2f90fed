//go:build linux

package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"pablo/internal/testing/testenv"
)

// expectFailure runs pablo-opt, which must end by itself with status 1 and the message.
func expectFailure(t *testing.T, stdin, stdout *os.File, message string, args ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "pablo-opt", args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != statusFailed || !strings.Contains(stderr.String(), message) {
		t.Errorf("%v: %v, with %q", args, err, stderr.String())
	}
}

const (
	sumProgram = "../../testdata/pablo/sum.pir"
	csvProgram = "../../testdata/pablo/csv.pir"
)

func TestTimeoutEndsAWaitForInput(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	for name, args := range map[string][]string{
		"text FIFO": {csvProgram, "--text", fifo}, "text stdin": {csvProgram, "--text", "-", "--positions"},
		"source FIFO": {fifo}, "source stdin": {"-"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			silent, writer, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _, _ = silent.Close(), writer.Close() }()
			line := append([]string{"run", "--timeout=1ms"}, args...)
			expectFailure(t, silent, os.Stdout, "timed out after 1ms", line...)
		})
	}
}

func TestFullStandardOutputIsAnError(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip(err)
	}
	defer func() { _ = full.Close() }()
	const sample = " --text ../../testdata/pablo/sample.txt"
	for _, line := range []string{
		"--help", "--version", "help run", "regalloc -h", "completion bash", "--list-passes", sumProgram,
		"run --set n=1 " + sumProgram, "run " + csvProgram + sample, "run --positions " + csvProgram + sample,
	} {
		expectFailure(t, os.Stdin, full, "no space left", strings.Fields(line)...)
	}
}

func TestPositionsAreLive(t *testing.T) {
	testenv.NeedELF(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "pablo-opt", "run", csvProgram, "--output", "commas", "--text", "-", "--positions")
	in, noIn := cmd.StdinPipe()
	out, noOut := cmd.StdoutPipe()
	if err := errors.Join(noIn, noOut, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewReader(out)
	for _, c := range [][2]string{{"a,", "1\n"}, {`"b,c",`, "7\n"}, {strings.Repeat("d", 1000) + ",", "1008\n"}} {
		_, _ = io.WriteString(in, c[0]) // a failure shows below
		if line, err := lines.ReadString('\n'); line != c[1] {
			t.Errorf("got %q and %v, want %q", line, err, c[1])
		}
	}
	if err := errors.Join(in.Close(), cmd.Wait()); err != nil {
		t.Error(err)
	}
}
