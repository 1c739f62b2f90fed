package amd64_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pablo/internal/pipeline"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/internal/testing/testenv"
	"pablo/internal/tools/driver"
)

const (
	version1      = testdata + "minir/version1/"
	programOutput = "186633 4 2.5 186650 6 25.5 186632 4 15 0 0\ndone\n" // as clang's build of its source prints
)

// run links an object, and returns what the program prints.
func run(t *testing.T, object []byte, others ...string) string {
	t.Helper()
	dir := t.TempDir()
	path, program := filepath.Join(dir, "code.o"), filepath.Join(dir, "program")
	if err := os.WriteFile(path, object, 0o666); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, "", testenv.CC(t), append(others, path, "-o", program)...)
	return testenv.Run(t, "", program)
}

// Users keep their files, so these are never written again: a change that breaks one needs a
// reader for the old form.
func TestFilesOfVersion1(t *testing.T) {
	for _, c := range []struct {
		name, sum string
		cpu       cpu.Features
		others    []string
		want      string
	}{
		{"program.min", "d646434b7574d551", cpu.Baseline, nil, programOutput},
		{"program-allocated.min", "12e01cc83988285e", cpu.V3, nil, programOutput},
		{
			"kernel-spilled.min", "ba63a68e0dc5e85a", cpu.V4, []string{version1 + "kernel-main.c"},
			"125 words are right\n",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			source := load(t, version1+c.name)
			if sum := sha256.Sum256(bytes.ReplaceAll(source.Text, []byte("\r"), nil)); fmt.Sprintf("%x",
				sum[:8]) != c.sum {
				t.Error("the file has been edited")
			}
			object := mustCompile(t, source, pipeline.Options{Verify: true}, toObject)
			testenv.NeedCPU(t, c.cpu)
			if got := run(t, object, c.others...); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestOperationsOfVersion1(t *testing.T) {
	for name := range strings.FieldsSeq(string(load(t, version1+"operations.txt").Text)) {
		if _, ok := x86.LookupOp(name); !ok {
			t.Errorf("stored files may use %s, which the instruction table has lost", name)
		}
	}
}

func TestStagesOneAtATime(t *testing.T) {
	source := load(t, version1+"program.min")
	for _, stage := range []driver.Stage{driver.StageSpill, driver.StageRegalloc} {
		source = minIR(mustCompile(t, source, pipeline.Options{Verify: true, Stress: 5}, toMinIR(stage)))
		if got := run(t, mustCompile(t, source, pipeline.Options{Verify: true}, toObject)); got != programOutput {
			t.Errorf("after %s, the program prints %q", stage, got)
		}
	}
}

func TestOutsideAllocator(t *testing.T) {
	original := load(t, version1+"program.min")
	cmd := exec.Command(testenv.PythonWith(t, "yaml"), "../../../../scripts/stack_allocator.py")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(original.Text), t.Output()
	allocated, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, request := range []driver.Request{toObject,
		{Kind: driver.KindObject, MinIRRequest: driver.MinIRRequest{Original: original}}} {
		if got := run(t, mustCompile(t, minIR(allocated), pipeline.Options{}, request)); got != programOutput {
			t.Errorf("the program prints %q", got)
		}
	}
}
