// Package randomllvm holds compiled code against the interpreter's run of the graph as it was read,
// on random LLVM IR with no undefined behavior. It has only tests. A failure leaves its program in a file.
package randomllvm

import (
	"errors"
	"flag"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pablo/internal/ir/module"
	"pablo/internal/pipeline"
	"pablo/internal/run/interp"
	"pablo/internal/run/jit"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/emulate"
	"pablo/internal/testing/testenv"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed")
	programs  = flag.Uint64("programs", 100, "how many programs a test tries; four times that if they are small")
)

// TestRandomPrograms has loops, jumps, calls and overlapping pointers.
func TestRandomPrograms(t *testing.T) {
	testenv.NeedCPU(t, cpu.Baseline)
	eachSeed(t, *programs, func(t *testing.T, seed uint64) {
		stressed := pipeline.Options{Level: int(min(seed%8, 2)), Stress: seed % 3 * seed, CPU: cpu.Host()}
		agree(t, randomProgram(seed), "main", [][]int64{nil}, pipeline.Options{Level: 2}, stressed)
	})
}

// TestRandomLoops has counted loops over arrays, for the vectorizer.
func TestRandomLoops(t *testing.T) {
	testenv.NeedCPU(t, cpu.Baseline)
	levels, changed := testenv.Levels(), uint64(0)
	inGroups := regexp.MustCompile(`<\d+ x|MemSet|MemCopy`)
	eachSeed(t, *programs, func(t *testing.T, seed uint64) {
		options := pipeline.Options{Level: 2, Stress: seed % 2 * seed, CPU: levels[seed%uint64(len(levels))]}
		options.Safepoints = seed%5 == 0
		options.Observe = func(s pipeline.Snapshot) {
			if s.Pass == "vectorize" && s.Name == "loop" && inGroups.MatchString(s.Function.Graph.Text(nil)) {
				changed++
			}
		}
		agree(t, randomLoop(seed), "main", [][]int64{nil}, options)
	})
	if t.Logf("%d loops were vectorized", changed); *programs >= 100 && changed < *programs/5 {
		t.Errorf("only %d loops of %d were vectorized", changed, *programs)
	}
}

// TestRandomExpressions has trees of scalars and vectors, for instruction selection.
func TestRandomExpressions(t *testing.T) {
	eachSeed(t, 4**programs, func(t *testing.T, seed uint64) {
		w := &expressionWriter{writer: newWriter(seed)}
		features := pick(w, cpu.Baseline, cpu.Baseline, cpu.V2, cpu.V3, cpu.V4, cpu.V4|cpu.VBMI)
		w.floats = runsNatively(features)
		w.function("f", w.oneIn(3))
		optimized := pipeline.Options{CPU: features, Level: 2, Stress: seed % 2 * seed}
		source := w.body.String() + w.declarations() + support
		agree(t, source, "f", triples(12, w.word), pipeline.Options{CPU: features}, optimized)
	})
}

// TestRandomBranches has tests that decide one another, for range analysis.
func TestRandomBranches(t *testing.T) {
	eachSeed(t, 4**programs, func(t *testing.T, seed uint64) {
		w := &branchWriter{writer: newWriter(seed)}
		argument := func() int64 { return int64(int8(pick(w, 0, 0, 127, w.IntN(256)) + w.IntN(7) - 3)) }
		agree(t, w.function(), "f", triples(60, argument), pipeline.Options{Level: 2, StopAfter: "optimize"})
	})
}

func eachSeed(t *testing.T, count uint64, test func(t *testing.T, seed uint64)) {
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, seed) })
	}
}

func triples(count int, next func() int64) (all [][]int64) {
	for range count {
		all = append(all, []int64{next(), next(), next()})
	}
	return all
}

// agree makes the same calls of a function as it was read, and as it is under each set of options.
func agree(t *testing.T, source, function string, calls [][]int64, all ...pipeline.Options) {
	defer keepIfFailed(t, source)
	want := results(t, source, function, calls, pipeline.Options{StopAfter: "optimize"})
	for _, options := range all {
		for i, got := range results(t, source, function, calls, options) {
			if got != want[i] {
				t.Fatalf("%s: %s%#x gives %#x, not %#x", describe(options), function, calls[i], got, want[i])
			}
		}
	}
}

func describe(options pipeline.Options) string {
	return fmt.Sprintf("%v at -O%d, stress %d", options.CPU, options.Level, options.Stress)
}

func keepIfFailed(t *testing.T, source string) {
	if t.Failed() {
		path := filepath.Join(os.TempDir(), strings.ReplaceAll(t.Name(), "/", "-")+".ll")
		if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
			t.Fatal(err)
		}
		t.Logf("the program is in %s", path)
	}
}

func runsNatively(features cpu.Features) bool { return jit.Supported() && testenv.CanRun(features) }

// runner calls a function that gives an i64.
type runner func(args []int64) (uint64, error)

// results interprets the graph if the options stop at it. Code runs on the processor if it can,
// and else in the emulator, which has no floats.
func results(t *testing.T, source, function string, calls [][]int64, options pipeline.Options) (all []uint64) {
	check := func(err error) {
		if internal, ok := errors.AsType[*pipeline.InternalError](err); ok {
			t.Logf("%s", internal.Stack)
		}
		if err != nil {
			t.Fatalf("%s: %v", describe(options), err)
		}
	}
	load := interpreted
	switch options.Verify = true; {
	case options.StopAfter != "":
	case runsNatively(options.CPU):
		load, options.Bytes, options.OnHost, options.InMemory = native, true, true, true
	default:
		load, options.Assembly = emulated, true
	}
	unit, err := pipeline.ReadLLVM(t.Name(), []byte(source), options)
	check(err)
	check(unit.Compile())
	run, err := load(t, unit.Module, function)
	check(err)
	for _, args := range calls {
		result, err := run(args)
		check(err)
		all = append(all, result)
	}
	return all
}

func converted[T any](args []int64, convert func(uint64) T) (all []T) {
	for _, arg := range args {
		all = append(all, convert(uint64(arg)))
	}
	return all
}

func interpreted(t *testing.T, m *module.Module, name string) (runner, error) {
	machine, err := interp.New(m)
	f := m.Functions[slices.IndexFunc(m.Functions, func(f *module.Function) bool {
		return m.File.Symbols[f.Symbol].Name == name
	})]
	return func(args []int64) (uint64, error) {
		signed := func(v uint64) *big.Int { return big.NewInt(int64(v)) }
		values, err := machine.Call(t.Context(), f, converted(args, signed)...)
		if err != nil {
			return 0, err
		}
		return uint64(values[0].Int64()), nil
	}, err
}

func emulated(_ *testing.T, m *module.Module, name string) (runner, error) {
	program, err := emulate.Load(&m.File)
	return func(args []int64) (uint64, error) { return program.Call(name, converted(args, emulate.Int)...) }, err
}

func native(t *testing.T, m *module.Module, name string) (runner, error) {
	code, err := jit.Load(&m.File)
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { _ = code.Close() })
	f, err := code.Func(name)
	return func(args []int64) (uint64, error) {
		result, err := f.Call(converted(args, jit.Int)...)
		return result.Int(), err
	}, err
}
