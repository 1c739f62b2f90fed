// Package testenv tells tests what the machine offers: outside tools, and native execution.
package testenv

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"pablo/internal/target/cpu"
)

// Tool returns the path of the first of the named programs that is installed. If none is, it
// skips the test, or fails it when CI=true.
func Tool(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	lack(t, strings.Join(names, " or "))
	return ""
}

func lack(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("CI must install %s", what)
	}
	t.Skipf("%s is not installed", what)
}

// CC returns a C compiler that assembles and links our output, for a host that can run it.
func CC(t testing.TB) string {
	t.Helper()
	NeedELF(t)
	return Tool(t, "cc")
}

// Clang returns a clang that writes IR with opaque pointers, for a host that can run our output.
func Clang(t testing.TB) string {
	t.Helper()
	NeedELF(t)
	return Tool(t, "clang-19", "clang-22", "clang")
}

// NeedELF skips the test unless the host's tools and loader take x86-64 ELF files.
func NeedELF(t testing.TB) {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("needs Linux on x86-64")
	}
}

// CanRun reports whether the host's processor executes x86-64 code that uses the features.
func CanRun(features cpu.Features) bool {
	return runtime.GOARCH == "amd64" && cpu.Host().Has(features)
}

// NeedCPU skips the test unless CanRun. It skips in CI too, which cannot choose its processor.
func NeedCPU(t testing.TB, features cpu.Features) {
	t.Helper()
	if !CanRun(features) {
		t.Skipf("this processor cannot run %v code", features)
	}
}

// Levels lists the CPU levels that the host can run, lowest first.
func Levels() []cpu.Features {
	var levels []cpu.Features
	for _, level := range []cpu.Features{cpu.Baseline, cpu.V2, cpu.V3, cpu.V4, cpu.V4 | cpu.VBMI} {
		if CanRun(level) {
			levels = append(levels, level)
		}
	}
	return levels
}

// Run runs a program in dir and returns its standard output. The test fails if the program
// does, or if it seems to hang.
func Run(t testing.TB, dir, program string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	if err := cmd.Run(); err != nil {
		t.Fatalf("%v: %v\n%s%s", cmd, err, &stdout, &stderr)
	}
	return stdout.String()
}

// PythonWith returns a Python that can import the module. Without one, it does as Tool does.
func PythonWith(t testing.TB, module string) string {
	t.Helper()
	python := Tool(t, "python3")
	if exec.Command(python, "-c", "import "+module).Run() != nil {
		lack(t, "Python's module "+module)
	}
	return python
}

// ReadFile fails the test if it cannot.
func ReadFile(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}
