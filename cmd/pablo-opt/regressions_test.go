package main

import (
	"path/filepath"
	"strings"
	"testing"

	"pablo/internal/testing/testenv"
)

// TestRegressionScripts runs the cases that need more than one program's exit status: a shared
// library, a linker's flag or a refusal. Each finds the compiler in PABLO_OPT, and must exit with 0.
func TestRegressionScripts(t *testing.T) {
	testenv.CC(t)
	testenv.Tool(t, "clang-19")
	pattern, err := filepath.Abs("../../testdata/llvm/regressions/*.sh")
	if err != nil {
		t.Fatal(err)
	}
	scripts, err := filepath.Glob(pattern)
	if err != nil || len(scripts) == 0 {
		t.Fatalf("no files match %s: %v", pattern, err)
	}
	for _, script := range scripts {
		t.Run(strings.TrimSuffix(filepath.Base(script), ".sh"), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			// TestMain has put pablo-opt on the PATH.
			testenv.Run(t, dir, "env", "PABLO_OPT=pablo-opt", "TMPDIR="+dir, "sh", script)
		})
	}
}
