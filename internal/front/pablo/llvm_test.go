package pablo_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pablo/internal/run/kernel"
	"pablo/internal/testing/pablotest"
	"pablo/internal/testing/testenv"
)

// TestLLVMEquivalent has clang build random programs into one that checks their outputs.
func TestLLVMEquivalent(t *testing.T) {
	clang := testenv.Clang(t)
	var kernels, declarations, checks strings.Builder
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 1))
		shape := []pablotest.Shape{pablotest.Branching, pablotest.Straight, pablotest.Pattern}[seed%3]
		s := pablotest.Generate(r, shape, pablotest.RandomWidth(r, 200))
		name := fmt.Sprint("k", seed)
		text, err := s.Program.LLVM(s.Width, name)
		if err != nil {
			t.Fatal(err)
		}
		kernels.Write(text)

		layout := kernel.Signature{Width: s.Width}
		in, want := make([]uint64, len(s.Inputs)*int(layout.Words())), make([]uint64, len(s.Want)*int(layout.Words()))
		layout.Pack(in, s.Inputs)
		layout.Pack(want, s.Want)
		list := func(words []uint64) string { return strings.TrimPrefix(fmt.Sprintf("%#v", words), "[]uint64") }
		fmt.Fprintf(&declarations, "void %s(const word *, word *, void *);\n", name)
		fmt.Fprintf(&checks, "{ word in[] = %s, want[] = %s, out[%d];\n", list(in), list(want), len(want))
		fmt.Fprintf(&checks, "  %s(in, out, 0); if (memcmp(out, want, sizeof out)) puts(%[1]q); }\n", name)
	}
	const prelude = "#include <stdio.h>\n#include <string.h>\ntypedef unsigned long word;\n"
	dir := t.TempDir()
	for name, text := range map[string]string{
		"kernels.ll": regexp.MustCompile("target triple.*").ReplaceAllString(kernels.String(), ""),
		"main.c":     fmt.Sprintf(prelude+"%sint main(void) {\n%s}\n", &declarations, &checks),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	testenv.Run(t, dir, clang, "-w", "main.c", "kernels.ll", "-o", "check")
	if wrong := testenv.Run(t, dir, filepath.Join(dir, "check")); wrong != "" {
		t.Errorf("these kernels are wrong:\n%s", wrong)
	}
}
