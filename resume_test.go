//go:build amd64 && (linux || darwin || windows)

package pablo_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"pablo"
	"pablo/internal/run/jit"
)

var (
	resumedModules = flag.Int("modules", 100, "how many random modules to stop and resume")
	firstModule    = flag.Uint64("module-seed", 1, "the seed of the first")
)

func endedContext() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

// trial is one call of a random module, on memory of its own.
type trial struct {
	f      *pablo.Func
	world  world
	result pablo.Scalar
	err    error
}

func startTrial(ctx context.Context, f *pablo.Func, arena *pablo.Arena, seed uint64) *trial {
	run := &trial{f: f}
	for i := range run.world.cells {
		run.world.cells[i] = uint32((seed + uint64(i)) * 0x9e3779b97f4a7c15 >> 32)
	}
	arena.Reset()
	run.result, run.err = f.Call(ctx, pablo.Pointer(&run.world), pablo.Pointer(arena), pablo.Int(2), pablo.Int(int64(seed*7919)))
	return run
}

// cancelled is the Stop from which the trial can go on, if any.
func (run *trial) cancelled() *pablo.Stop {
	if stop, ok := errors.AsType[*pablo.Stop](run.err); ok && errors.Is(stop, context.Canceled) {
		return stop
	}
	return nil
}

func (run *trial) resume(ctx context.Context) {
	run.result, run.err = run.f.Resume(ctx, run.cancelled())
}

// String is all that a caller can see.
func (run *trial) String() string {
	var frames []pablo.Frame
	if stop, ok := errors.AsType[*pablo.Stop](run.err); ok {
		frames = stop.Frames
	}
	return fmt.Sprintf("%v %v %v %x", run.result, run.err, frames, run.world.cells)
}

// Whatever the optimizer has done, a stop must show variables and memory that the source has
// together at that place, and the interpreter must go on from there to the uninterrupted result.
func TestRandomModulesStopAndResume(t *testing.T) {
	const longest = 400 // safepoints; a longer run is too slow to step through
	arena := pablo.NewArena(1 << 20)
	var stops, nested, guards int
	for seed := *firstModule; seed < *firstModule+uint64(*resumedModules) && !t.Failed(); seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 11))
			m := randomModule(r)
			counted := func(o pablo.Options, stress uint64) *pablo.Func {
				o.Safepoints, o.Verify = true, true
				code, err := pablo.CompileCounted(m, &o, stress)
				if err != nil {
					t.Fatal(err)
				}
				t.Cleanup(func() { _ = code.Close() })
				return find(t, code, "f0")
			}
			whole := startTrial(t.Context(), find(t, load(t, m, &pablo.Options{Effort: pablo.Least}), "f0"), arena, seed)
			if errors.Is(whole.err, pablo.ErrGuard) {
				guards++
			} else if whole.err != nil {
				t.Skip(whole.err)
			}
			want := whole.String()
			check := func(what string, run *trial) {
				if got := run.String(); got != want {
					t.Fatalf("%s:\n got %s\nwant %s", what, got, want)
				}
			}
			for _, safepoints := range []bool{false, true} {
				code := load(t, m, &pablo.Options{Safepoints: safepoints, Verify: true})
				check("optimized", startTrial(t.Context(), find(t, code, "f0"), arena, seed))
			}

			states := map[string]bool{}
			stepped := startTrial(jit.StopAt(t.Context(), 1), counted(pablo.Options{Effort: pablo.Least}, 0), arena, seed)
			for steps := 0; stepped.cancelled() != nil; steps++ {
				if steps == longest {
					t.Skip("the run is too long")
				}
				states[stepped.String()] = true
				stepped.resume(endedContext())
			}
			check("stopped at every safepoint", stepped)

			o := pablo.Options{Effort: pablo.Effort(max(r.IntN(6)-3, 0)), CPU: []pablo.CPU{pablo.Baseline, pablo.Native}[r.IntN(2)]}
			f := counted(o, r.Uint64N(2)*seed)
			for range min(len(states), 8) {
				run := startTrial(jit.StopAt(t.Context(), 1+r.Uint64N(1+r.Uint64N(uint64(len(states))))), f, arena, seed)
				if stop := run.cancelled(); stop != nil {
					if !states[run.String()] {
						t.Fatalf("with %+v, the source never has the state %s", o, run)
					}
					stops, nested = stops+1, nested+min(len(stop.Frames)-1, 1)
					run.resume(t.Context())
				}
				check("stopped and resumed", run)
			}
		})
	}
	t.Logf("%d stops, %d of them in a callee; %d runs end at a guard", stops, nested, guards)
	if n := *resumedModules; n >= 100 && !t.Failed() && (stops < n || nested < n/4 || guards == 0) {
		t.Error("the modules are too tame")
	}
}
