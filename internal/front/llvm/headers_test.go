package llvm_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pablo/internal/front/llvm"
	"pablo/internal/obj"
	"pablo/internal/pipeline"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/testenv"
)

var (
	headerShare = flag.Int("header-share", 40, "try one in so many of the intrinsics of clang's headers")
	headerNames = flag.String("intrinsics", "", "try those whose names match this, in place of a share")
	headerSlack = flag.Int("slack", 8, "how many more instructions than clang an intrinsic may take")
)

// headerBuilds are the flags for IR whose functions have just their intrinsic's extensions, or all of this
// processor's, and for IR that LLVM has optimized.
var headerBuilds = map[string][]string{
	"raw":       {"-Xclang", "-disable-llvm-passes"},
	"native":    {"-Xclang", "-disable-llvm-passes", "-march=native"},
	"optimized": {},
}

// TestHeaders calls the intrinsics of clang's headers on random operands, and compares with clang's code.
// It also lists those that are refused, or are done in many more instructions.
func TestHeaders(t *testing.T) {
	testenv.NeedELF(t)
	for i, version := range []string{"clang-19", "clang-22"} {
		t.Run(version, func(t *testing.T) {
			clang, r := testenv.Tool(t, version), rand.New(rand.NewPCG(*seed, uint64(i)))
			list := listHeaders(t, clang)
			if len(list) < 5000 {
				t.Fatalf("found only %d intrinsics", len(list))
			}
			wanted := regexp.MustCompile(*headerNames)
			list = slices.DeleteFunc(list, func(h headerIntrinsic) bool {
				return !wanted.MatchString(h.name) || *headerNames == "" && r.IntN(*headerShare) != 0
			})
			t.Logf("%d intrinsics", len(list))
			for cases := range slices.Chunk(validCases(t, clang, r, list), 1000) {
				compareCases(t, clang, cases)
			}
		})
	}
}

func compareCases(t *testing.T, clang string, cases []headerCase) {
	dir := writeCases(t, cases)
	var table strings.Builder
	for i, c := range cases {
		supported := `__builtin_cpu_supports("` + strings.ReplaceAll(c.features, ",", `") && __builtin_cpu_supports("`) + `")`
		fmt.Fprintf(&table, "COMPARE(%d, %s, %q)\n", i, supported, c.call)
	}
	writeFile(t, filepath.Join(dir, "table.h"), []byte(table.String()))
	writeFile(t, filepath.Join(dir, "driver.c"), testenv.ReadFile(t, testdata+"headers/driver.c.txt"))
	testenv.Run(t, dir, clang, "-w", "-O2", "-S", "-DSIDE=theirs", "cases.c", "-o", "theirs.s")
	testenv.Run(t, dir, clang, "-w", "-c", "-DDRIVER", "driver.c", "theirs.s")
	theirs := instructionCounts(testenv.ReadFile(t, filepath.Join(dir, "theirs.s")))
	for build, flags := range headerBuilds {
		args := append([]string{"-w", "-O2", "-S", "-emit-llvm", "-DSIDE=ours", "cases.c", "-o", "-"}, flags...)
		source := []byte(testenv.Run(t, dir, clang, args...))
		file, err := compileCases(source)
		if err != nil {
			t.Errorf("from %s IR: %v", build, err)
			reportRefused(t, source)
			continue
		}
		var object, assembly bytes.Buffer
		if err := obj.WriteELF(&object, file); err != nil {
			t.Fatal(err)
		}
		if err := obj.WriteAssembly(&assembly, file); err != nil {
			t.Fatal(err)
		}
		testenv.Run(t, dir, clang, "driver.o", "theirs.o", writeFile(t, filepath.Join(dir, "ours.o"), object.Bytes()), "-lm")
		if wrong := testenv.Run(t, dir, filepath.Join(dir, "a.out"), fmt.Sprint(*seed)); wrong != "" {
			t.Errorf("from %s IR:\n%s", build, wrong)
		}
		for number, ours := range instructionCounts(assembly.Bytes()) {
			// Without AVX2, we do a vector of 32 bytes by halves.
			c, allowed := cases[number], theirs[number]+*headerSlack
			if build != "native" && slices.Contains([]string{"avx", "fma", "f16c"}, c.features) {
				allowed += 2 * theirs[number]
			}
			if isOfScalars := strings.Contains(c.name, "_set") && len(c.params) > 4; ours > allowed && !isOfScalars {
				t.Errorf("from %s IR, %s takes %d instructions, and clang's %d", build, c.call, ours, theirs[number])
			}
		}
	}
}

func compileCases(source []byte) (*obj.File, error) {
	options := pipeline.Options{Level: 2, Bytes: true, Assembly: true, Verify: true}
	unit, err := pipeline.ReadLLVM("cases.ll", source, options)
	if err != nil {
		return nil, err
	}
	return &unit.Module.File, unit.Compile()
}

// reportRefused lists the functions of some IR that the reader refuses, since a compilation stops at the first.
func reportRefused(t *testing.T, source []byte) {
	unit, err := llvm.Read("cases.ll", source)
	if err != nil {
		return
	}
	reader := unit.NewBodyReader(cpu.Baseline, nil)
	for i, f := range unit.Module.Functions {
		if err := reader.Build(i); err != nil {
			t.Errorf("%s is refused: %v", unit.Module.Symbols[f.Symbol].Name, err)
		}
	}
}

// instructionCounts gives the length of each case in some assembly, by its number.
func instructionCounts(assembly []byte) map[int]int {
	counts, number := map[int]int{}, -1
	for line := range strings.Lines(string(assembly)) {
		label, _, isLabel := strings.Cut(line, ":")
		switch {
		case isLabel && strings.HasPrefix(label, "case_"):
			_, _ = fmt.Sscanf(label, "case_%d_", &number)
		case strings.Contains(line, ".cfi_endproc"):
			number = -1
		case number >= 0 && line[0] == '\t' && line[1] != '.':
			counts[number]++
		}
	}
	return counts
}
