package lower_test

import (
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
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
	programs  = flag.Uint64("programs", 400, "how many random programs to run")
	firstSeed = flag.Uint64("seed", 1, "the first seed")
)

//go:embed testdata/support.ll
var support string

const trials = 12

func compile(t *testing.T, source string, options pipeline.Options) (*module.Module, error) {
	t.Helper()
	options.Verify = true
	unit, err := pipeline.ReadLLVM(t.Name(), []byte(source), options)
	if err != nil {
		return nil, err
	}
	err = unit.Compile()
	if internal, ok := errors.AsType[*pipeline.InternalError](err); ok {
		err = fmt.Errorf("%w\n%s", err, internal.Stack)
	}
	return unit.Module, err
}

// runner calls the function f.
type runner func(a, b, c uint64) (uint64, error)

func interpreted(t *testing.T, source string) (runner, error) {
	module, err := compile(t, source, pipeline.Options{StopAfter: "optimize"})
	if err != nil {
		return nil, err
	}
	machine, err := interp.New(module)
	return func(a, b, c uint64) (uint64, error) {
		results, err := machine.Call(t.Context(), module.Functions[0], big.NewInt(int64(a)), big.NewInt(int64(b)), big.NewInt(int64(c)))
		if err != nil {
			return 0, err
		}
		return uint64(results[0].Int64()), nil
	}, err
}

// compiled runs on the processor if it can, and else in the emulator, which has no floats.
func compiled(t *testing.T, source string, options pipeline.Options) (runner, error) {
	native := jit.Supported() && testenv.CanRun(options.CPU)
	options.Bytes, options.Assembly = native, !native
	module, err := compile(t, source, options)
	if err != nil {
		return nil, err
	}
	if !native {
		program, err := emulate.Load(&module.File)
		return func(a, b, c uint64) (uint64, error) {
			return program.Call("f", emulate.Int(a), emulate.Int(b), emulate.Int(c))
		}, err
	}
	code, err := jit.Load(&module.File)
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { _ = code.Close() })
	f, err := code.Func("f")
	return func(a, b, c uint64) (uint64, error) {
		result, err := f.Call(jit.Int(a), jit.Int(b), jit.Int(c))
		return result.Int(), err
	}, err
}

// TestRandomExpressions holds selected code against the interpreter's run of the graph as read.
func TestRandomExpressions(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			features := pick(r, cpu.Baseline, cpu.Baseline, cpu.V2, cpu.V3, cpu.V4, cpu.V4|cpu.VBMI)
			p := program{Rand: r, declared: map[string]string{}, floats: jit.Supported() && testenv.CanRun(features)}
			p.function("f", r.IntN(3) == 0)
			source := p.text.String() + strings.Join(slices.Sorted(maps.Values(p.declared)), "")
			for _, options := range []pipeline.Options{{CPU: features}, {CPU: features, Level: 2, Stress: seed % 2 * seed}} {
				if err := agree(t, r, source+support, options); err != nil {
					t.Fatalf("%v at -O%d, stress %d: %v\n%s", features, options.Level, options.Stress, err, source)
				}
			}
		})
	}
}

func agree(t *testing.T, r *rand.Rand, source string, options pipeline.Options) error {
	reference, err := interpreted(t, source)
	if err != nil {
		return err
	}
	run, err := compiled(t, source, options)
	if err != nil {
		return err
	}
	for range trials {
		a, b, c := uint64(word(r)), uint64(word(r)), uint64(word(r))
		want, err := reference(a, b, c)
		if err != nil {
			return err
		}
		if got, err := run(a, b, c); got != want || err != nil {
			return errors.Join(fmt.Errorf("f(%#x, %#x, %#x) gives %#x, not %#x", a, b, c, got, want), err)
		}
	}
	return nil
}
