package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pablo/internal/testing/testenv"
)

// The names of the passes in the last release. Scripts use them, so none may ever go.
const (
	requiredPasses = "parse summarize optimize macros expand legalize sched lower regalloc emit"
	optionalPasses = `gvn inline split constants builtins loads escape thread selects recursion ssi ranges flatten
		unroll rotate induction hoist unswitch vectorize carry addresses safepoints stores combine slices branches`
)

func TestReleasedPassNamesStayValid(t *testing.T) {
	dir := t.TempDir()
	const source = "define i64 @f(i64 %x) {\n  %y = mul i64 %x, %x\n  ret i64 %y\n}\n"
	if err := os.WriteFile(filepath.Join(dir, "f.ll"), []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	for name := range strings.FieldsSeq(requiredPasses + " " + optionalPasses) {
		dump := testenv.Run(t, dir, "pablo-opt", "f.ll", "-O2", "--emit", "graph", "--after", name)
		if !strings.Contains(dump, `; function "f" after `+name+"\n") {
			t.Errorf("--after %s shows:\n%s", name, dump)
		}
	}
	for name := range strings.FieldsSeq(optionalPasses) {
		if !strings.Contains(testenv.Run(t, dir, "pablo-opt", "f.ll", "-O2", "--disable", name), "imul") {
			t.Errorf("--disable %s gives no code", name)
		}
	}
}
