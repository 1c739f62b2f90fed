package dwarf_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pablo/internal/obj"
	"pablo/internal/pipeline"
	"pablo/internal/testing/testenv"
)

func writeFile(t testing.TB, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// translate gives an object or, if the options ask for it, assembly.
func translate(ir []byte, options pipeline.Options) ([]byte, error) {
	options.Bytes = !options.Assembly
	unit, err := pipeline.ReadLLVM("test.ll", ir, options)
	if err == nil {
		err = unit.Compile()
	}
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	if options.Assembly {
		err = obj.WriteAssembly(&out, &unit.Module.File)
	} else {
		unit.Module.Own.Functions = true
		err = obj.WriteELF(&out, &unit.Module.File)
	}
	return out.Bytes(), err
}

// compile gives the path of an object that llvm-dwarfdump finds no fault in.
func compile(t *testing.T, ir []byte, options pipeline.Options) string {
	t.Helper()
	options.Verify = true
	code, err := translate(ir, options)
	if err != nil {
		t.Fatal(err)
	}
	object := writeFile(t, "test.o", code)
	if options.Assembly {
		testenv.Run(t, ".", testenv.CC(t), "-c", "-Wa,--fatal-warnings", writeFile(t, "test.s", code), "-o", object)
	}
	testenv.Run(t, ".", testenv.Tool(t, "llvm-dwarfdump-22"), "--verify", object)
	return object
}

// form is how far the front end takes its IR.
type form uint8

const (
	unoptimized form = iota
	forOptimizer
	optimized
)

var (
	clangFlags = [...][]string{{"-O0"}, {"-O2", "-Xclang", "-disable-llvm-passes"}, {"-O2"}}
	rustcFlags = [...][]string{{"-Copt-level=0"}, {"-Copt-level=2", "-Cno-prepopulate-passes"}, {"-Copt-level=2"}}
)

// frontEnd runs a clang, or rustc, for IR or else for its own object.
func frontEnd(t *testing.T, tool, file string, f form, forIR bool, flags ...string) []byte {
	t.Helper()
	testenv.NeedELF(t)
	out := filepath.Join(t.TempDir(), "out")
	args := slices.Concat(clangFlags[f], flags, []string{"-w", "-c", "-o", out, file})
	if forIR {
		args = append(args, "-S", "-emit-llvm")
	}
	if tool == "rustc" {
		emit := map[bool]string{true: "--emit=llvm-ir=", false: "--emit=obj="}[forIR] + out
		args = slices.Concat(rustcFlags[f], flags, []string{
			"--edition=2021", "--crate-type=lib", "-Cpanic=abort", "-Cdebug-assertions=off", "-Ccodegen-units=1",
			"-Awarnings", emit, file,
		})
	}
	testenv.Run(t, ".", testenv.Tool(t, tool), args...)
	return testenv.ReadFile(t, out)
}

// link adds stop.c.
func link(t *testing.T, args ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "test")
	args = append(args, "testdata/stop.c", "-Wl,--as-needed,--fatal-warnings", "-lstdc++", "-o", program)
	testenv.Run(t, ".", testenv.CC(t), args...)
	return program
}
