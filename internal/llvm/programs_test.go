package llvm_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"pablo/internal/cpu"
	"pablo/internal/obj"
	"pablo/internal/pipeline"
	"pablo/internal/testenv"
)

const testdata = "../../testdata/llvm/"

// settings cover every level, both kinds of output, and both ends of the range of processors.
var settings = []pipeline.Options{
	{Level: 0, Bytes: true},
	{Level: 1, Assembly: true},
	{Level: 2, Bytes: true},
	{Level: 2, Assembly: true, Stress: 1, CPU: cpu.Host()},
}

// clangForms are the flags for IR that is unoptimized, meant for an optimizer, and optimized.
var clangForms = map[string][]string{
	"O0":  {"-O0", "-g"},
	"raw": {"-O2", "-Xclang", "-disable-llvm-passes"},
	"O2":  {"-O2", "-g", "-fno-discard-value-names"},
}

func describe(o pipeline.Options) string {
	return fmt.Sprintf("O%d,stress=%d,assembly=%t", o.Level, o.Stress, o.Assembly)
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func writeFile(t testing.TB, path string, content []byte) string {
	t.Helper()
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func programs(t testing.TB, pattern string) []string {
	t.Helper()
	files, err := filepath.Glob(testdata + "*/" + pattern)
	if err != nil || len(files) == 0 {
		t.Fatalf("no files match %s: %v", pattern, err)
	}
	return files
}

// compileAndRun links the source with others and returns what it prints. It must exit with 0.
func compileAndRun(t *testing.T, source []byte, options pipeline.Options, others ...string) string {
	t.Helper()
	cc, dir := testenv.CC(t), t.TempDir()
	options.Verify = true
	unit, err := pipeline.ReadLLVM("test.ll", source, options)
	if err == nil {
		err = unit.Compile()
	}
	if internal, ok := errors.AsType[*pipeline.InternalError](err); ok {
		t.Logf("%s", internal.Stack)
	}
	if err != nil {
		t.Fatal(err)
	}
	name, write := "test.o", obj.WriteELF
	if options.Assembly {
		name, write = "test.s", obj.WriteAssembly
	}
	var out bytes.Buffer
	if err := write(&out, &unit.Module.File); err != nil {
		t.Fatal(err)
	}
	args := append([]string{writeFile(t, filepath.Join(dir, name), out.Bytes())}, others...)
	testenv.Run(t, dir, cc, append(args, "-o", "test", "-lm")...)
	return testenv.Run(t, dir, filepath.Join(dir, "test"))
}

func runEveryWay(t *testing.T, source []byte) {
	for _, options := range settings {
		t.Run(describe(options), func(t *testing.T) { compileAndRun(t, source, options) })
	}
}

func TestIRPrograms(t *testing.T) {
	for _, file := range programs(t, "*.ll") {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			runEveryWay(t, readFile(t, file))
		})
	}
}

func TestCPrograms(t *testing.T) {
	for _, file := range programs(t, "*.c") {
		for form, flags := range clangForms {
			t.Run(filepath.Base(file)+"/"+form, func(t *testing.T) {
				t.Parallel()
				args := append([]string{"-w", "-S", "-emit-llvm", "-o", "-", file}, flags...)
				runEveryWay(t, []byte(testenv.Run(t, ".", testenv.Clang(t), args...)))
			})
		}
	}
}

var allRust = flag.Bool("all-rust", false, "TestRust tries every program, and debug builds too")

func TestRust(t *testing.T) {
	if testing.Short() {
		t.Skip("rustc takes ten seconds to optimize the standard library")
	}
	pattern, builds := "collections.rs", []string{"-O"}
	if *allRust {
		pattern, builds = "*.rs", []string{"-O", "-g"}
	}
	t.Parallel()
	for _, file := range programs(t, pattern) {
		for _, build := range builds {
			t.Run(filepath.Base(file)+build, func(t *testing.T) { compareWithRustc(t, file, build) })
		}
	}
}

func compareWithRustc(t *testing.T, file, build string) {
	testenv.NeedELF(t)
	dir := t.TempDir()
	testenv.Run(t, ".", testenv.Tool(t, "rustc"), "--edition=2021", build, "-Cpanic=abort", "-Clto=fat",
		"--emit=llvm-ir,link", "--crate-name=want", "--out-dir", dir, file)
	want := testenv.Run(t, dir, filepath.Join(dir, "want"))
	source := readFile(t, filepath.Join(dir, "want.ll"))
	for _, options := range []pipeline.Options{{Level: 0, Assembly: true}, {Level: 2, Bytes: true}} {
		if got := compileAndRun(t, source, options); got != want {
			t.Errorf("%s prints\n%s\nbut rustc's build prints\n%s", describe(options), got, want)
		}
	}
}
