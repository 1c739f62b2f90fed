package vectorize_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"pablo/internal/ir/module"
	"pablo/internal/obj"
	"pablo/internal/pipeline"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/testenv"
)

var (
	files     = flag.Uint64("files", 1, "how many files of random loops to try")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first")
	keep      = flag.String("keep", "", "a folder in which to leave them")
)

const loopsPerFile = 40

// Each loop runs at every trip count up to past its longest vectors, against unmapped pages and on arrays that overlap.
// Code that this processor cannot run is only verified.
func TestRandomLoops(t *testing.T) {
	testenv.NeedELF(t)
	clang, driver := testenv.Clang(t), filepath.Join(t.TempDir(), "driver.o")
	testenv.Run(t, ".", clang, "-O1", "-c", "testdata/driver.c", "-o", driver)
	for seed := *firstSeed; seed < *firstSeed+*files; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			dir := *keep
			if dir == "" {
				dir = t.TempDir()
			}
			write(t, filepath.Join(dir, "loops.c"), []byte(randomLoops(rand.New(rand.NewPCG(seed, 0)), loopsPerFile)))
			flags := []string{"-w", "-fwrapv", "-ffp-contract=off", "loops.c"}
			testenv.Run(t, dir, clang, append(flags, "-c", "-DTABLE=theirs", "-o", "theirs.o")...)
			// Signs of zero would show in memory, so only the order is freed.
			flags = append(flags, "-DTABLE=ours", "-O2", "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-")
			strict := []byte(testenv.Run(t, dir, clang, flags...))
			source := bytes.ReplaceAll(strict, []byte("= fadd "), []byte("= fadd reassoc "))
			source = bytes.ReplaceAll(source, []byte("= fsub "), []byte("= fsub reassoc "))
			source = bytes.ReplaceAll(source, []byte("= fcmp "), []byte("= fcmp nnan nsz "))
			write(t, filepath.Join(dir, "loops.ll"), source)
			for _, features := range []cpu.Features{cpu.Baseline, cpu.V2, cpu.V3, cpu.V4, cpu.V4 | cpu.VBMI} {
				options := pipeline.Options{Level: 2, CPU: features, Bytes: true, Verify: true}
				options.Debug = module.Debug{Loops: true}
				if compile(t, source, options, filepath.Join(dir, "ours.o")) == 0 {
					t.Errorf("%v: no loop is vectorized", features)
				}
				if !testenv.CanRun(features) {
					continue
				}
				testenv.Run(t, dir, testenv.CC(t), driver, "ours.o", "theirs.o", "-lm", "-o", "run-"+features.String())
				testenv.Run(t, dir, filepath.Join(dir, "run-"+features.String()))
			}
		})
	}
}

func write(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

// compile writes an object, and returns how many loops are vectorized in it.
func compile(t *testing.T, source []byte, options pipeline.Options, path string) (vectorized int) {
	t.Helper()
	unit, err := pipeline.ReadLLVM("loops.ll", source, options)
	if err == nil {
		err = unit.Compile()
	}
	var object bytes.Buffer
	if err == nil {
		err = obj.WriteELF(&object, &unit.Module.File)
	}
	if err != nil {
		t.Fatalf("%v: %v", options.CPU, err)
	}
	write(t, path, object.Bytes())
	for _, f := range unit.Module.Functions {
		for _, report := range f.Loops {
			if report.WhyNot == "" {
				vectorized++
			}
		}
	}
	t.Logf("%v: %d loops are vectorized", options.CPU, vectorized)
	return vectorized
}
