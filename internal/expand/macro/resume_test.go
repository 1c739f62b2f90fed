package macro_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/big"
	"math/rand/v2"
	"testing"

	"pablo/internal/front/pablo"
	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
	"pablo/internal/pipeline"
	"pablo/internal/run/interp"
	"pablo/internal/run/jit"
	"pablo/internal/run/kernel"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/pablotest"
)

var (
	programs  = flag.Int("programs", 300, "how many random programs to stop and resume")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first")
)

func needNative(t testing.TB) {
	if !jit.Supported() {
		t.Skip(jit.ErrUnsupported)
	}
}

func compileKernel(t testing.TB, p *pablo.Program, options pipeline.Options) *pipeline.Unit {
	t.Helper()
	unit, err := pipeline.FromPablo(p, options)
	if err == nil {
		err = unit.Compile()
	}
	if internal, ok := errors.AsType[*pipeline.InternalError](err); ok {
		t.Logf("%s", internal.Stack)
	}
	if err != nil {
		t.Fatal(err)
	}
	return unit
}

func loadKernel(t testing.TB, p *pablo.Program, options pipeline.Options) *kernel.Kernel {
	t.Helper()
	options.Bytes = true
	unit := compileKernel(t, p, options)
	k, err := kernel.Load(&unit.Module.File, unit.Signature())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = k.Close() })
	return k
}

func randomOptions(r *rand.Rand, width int64) pipeline.Options {
	options := pipeline.Options{Name: "k", Width: width, Level: min(r.IntN(5), 2), Safepoints: true, Verify: true}
	names := []string{"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4", "native"}
	if features, err := cpu.Parse(names[r.IntN(len(names))]); err == nil && cpu.Host().Has(features) {
		options.CPU = features
	}
	if r.IntN(2) == 0 {
		options.Stress = r.Uint64() | 1
	}
	return options
}

// sourceStates lists the state at each back edge that the unoptimized program takes.
func sourceStates(t *testing.T, reference *module.Module, s *pablotest.Solved) map[string]bool {
	if reference.Runtime == 0 {
		t.Skip("the program has no loop")
	}
	states := map[string]bool{}
	m, err := interp.New(reference)
	if err == nil {
		m.AtSafePoint = func(frames []deopt.Frame) { states[describe(&deopt.Stop{Frames: frames})] = true }
		_, err = m.Call(t.Context(), reference.Functions[0], s.Inputs...)
	}
	if err != nil {
		t.Fatal(err)
	}
	return states
}

func describe(stop *deopt.Stop) string {
	f := stop.Frames[0]
	return fmt.Sprintf("%s %v %x", f.Block, f.Variables, f.Values)
}

// A stop must give a state that the source program passes through, and from which it ends as it should.
func TestRandomProgramsStopAndResume(t *testing.T) {
	needNative(t)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	stops, shapes, places := 0, map[deopt.Shape]int{}, map[deopt.Place]int{}
	for seed := *firstSeed; seed < *firstSeed+uint64(*programs); seed++ {
		r := rand.New(rand.NewPCG(seed, 7))
		s := pablotest.Generate(r, pablotest.Branching, pablotest.RandomWidth(r, 6000))
		options := randomOptions(r, s.Width)
		ok := t.Run(fmt.Sprint(seed), func(t *testing.T) {
			defer func() {
				if t.Failed() {
					t.Logf("-O%d, %v, stress %d", options.Level, options.CPU, options.Stress)
					t.Logf("counted %v\n%s", options.Debug.Counted, s)
				}
			}()
			reference, err := s.Program.Build(s.Width, "k", pablo.Options{Safepoints: true})
			if err != nil {
				t.Fatal(err)
			}
			states := sourceStates(t, reference, s)
			check := func(outputs []*big.Int, err error) {
				t.Helper()
				if stop, ok := errors.AsType[*deopt.Stop](err); ok {
					if stops++; !states[describe(stop)] {
						t.Fatalf("the source never has the state %s", describe(stop))
					}
					rest := s.Program.Rest(stop.Frames[0].Site)
					outputs, err = loadKernel(t, rest, options).Run(t.Context(), stop.Frames[0].Values)
				}
				if err = errors.Join(err, s.Compare(outputs)); err != nil {
					t.Fatal(err)
				}
			}
			k := loadKernel(t, s.Program, options)
			check(k.Run(t.Context(), s.Inputs))
			check(k.Run(ended, s.Inputs))

			optimized := options
			optimized.StopAfter = "optimize"
			check(interp.RunKernel(ended, compileKernel(t, s.Program, optimized).Module, s.Inputs))

			options.Debug.Counted = true
			k = loadKernel(t, s.Program, options)
			for range min(len(states), 6) {
				check(k.Run(jit.StopAt(t.Context(), 1+r.Uint64N(1+r.Uint64N(uint64(len(states))))), s.Inputs))
			}
			options.Bytes = true
			tally(compileKernel(t, s.Program, options).Module, shapes, places)
		})
		if !ok {
			return
		}
	}
	t.Logf("%d stops; shapes %v; places %v", stops, shapes, places)
	everyKind := len(shapes) > int(deopt.Constant) && len(places) > int(deopt.Immediate)
	if *programs >= 300 && (stops < *programs || !everyKind) {
		t.Error("the programs are too tame to reach every kind of state")
	}
}

func tally(m *module.Module, shapes map[deopt.Shape]int, places map[deopt.Place]int) {
	for _, exit := range m.Symbols[m.Functions[0].Symbol].Code.Exits {
		if exit.Forms == nil {
			shapes[deopt.Words]++
		}
		for _, form := range exit.Forms {
			shapes[form.Shape]++
		}
		for _, l := range exit.Locations {
			places[l.Place]++
		}
	}
}
