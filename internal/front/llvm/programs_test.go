package llvm_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pablo/internal/obj"
	"pablo/internal/pipeline"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/testenv"
)

const testdata = "../../../testdata/llvm/"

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

// compile writes the source as an object or as assembly, and returns the file's path.
func compile(t *testing.T, source []byte, options pipeline.Options) string {
	t.Helper()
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
	for _, warning := range unit.Warnings {
		if strings.Contains(warning.Message, "has no effect") {
			t.Error(warning)
		}
	}
	name, write := "test.o", obj.WriteELF
	if options.Assembly {
		name, write = "test.s", obj.WriteAssembly
	}
	var out bytes.Buffer
	if err := write(&out, &unit.Module.File); err != nil {
		t.Fatal(err)
	}
	return writeFile(t, filepath.Join(t.TempDir(), name), out.Bytes())
}

// compileAndRun links the source with others and returns what it prints. It must exit with 0.
func compileAndRun(t *testing.T, source []byte, options pipeline.Options, others ...string) string {
	t.Helper()
	cc, dir := testenv.CC(t), t.TempDir()
	args := append([]string{compile(t, source, options)}, others...)
	testenv.Run(t, dir, cc, append(args, "-o", "test", "-lm", "-latomic", "-pthread")...)
	return testenv.Run(t, dir, filepath.Join(dir, "test"))
}

// directives are what a program's comments ask of the test:
//
//	FLAGS: more flags for clang
//	LEVELS: the only levels, such as -O2, at which it must pass
//	TWO PARTS: it is built with -DPART=1 and with -DPART=2, and the two are linked
type directives map[string][]string

var directive = regexp.MustCompile(`(?m)^(?://|;) (FLAGS|LEVELS|TWO PARTS): (.*)`)

func directivesOf(source []byte) directives {
	d := directives{}
	for _, m := range directive.FindAllStringSubmatch(string(source), -1) {
		d[m[1]] = strings.Fields(m[2])
	}
	return d
}

func (d directives) allows(level int) bool {
	return d["LEVELS"] == nil || slices.Contains(d["LEVELS"], fmt.Sprint("-O", level))
}

// run links the parts of a program and runs it, in each setting that is allowed.
func (d directives) run(t *testing.T, parts ...[]byte) {
	for _, options := range settings {
		if !d.allows(options.Level) {
			continue
		}
		t.Run(describe(options), func(t *testing.T) {
			var others []string
			for _, part := range parts[1:] {
				others = append(others, compile(t, part, options))
			}
			compileAndRun(t, parts[0], options, others...)
		})
	}
}

func TestIRPrograms(t *testing.T) {
	for _, file := range programs(t, "*.ll") {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			source := testenv.ReadFile(t, file)
			directivesOf(source).run(t, source)
		})
	}
}

func TestCPrograms(t *testing.T) {
	for _, file := range programs(t, "*.c") {
		d := directivesOf(testenv.ReadFile(t, file))
		for form, flags := range clangForms {
			if form == "O0" && !d.allows(0) {
				continue
			}
			t.Run(filepath.Base(file)+"/"+form, func(t *testing.T) {
				t.Parallel()
				part := func(define string) []byte {
					args := []string{"-w", "-S", "-emit-llvm", "-o", "-", define, file}
					args = slices.Concat(args, flags, d["FLAGS"])
					return []byte(testenv.Run(t, ".", testenv.Clang(t), args...))
				}
				parts := [][]byte{part("-DPART=1")}
				if d["TWO PARTS"] != nil {
					parts = append(parts, part("-DPART=2"))
				}
				d.run(t, parts...)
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
	source := testenv.ReadFile(t, filepath.Join(dir, "want.ll"))
	for _, options := range []pipeline.Options{{Level: 0, Assembly: true}, {Level: 2, Bytes: true}} {
		if got := compileAndRun(t, source, options); got != want {
			t.Errorf("%s prints\n%s\nbut rustc's build prints\n%s", describe(options), got, want)
		}
	}
}
