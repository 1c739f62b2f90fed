package pablo_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/big"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pablo"
)

func stopOf(t testing.TB, err, cause error) *pablo.Stop {
	t.Helper()
	stop, ok := errors.AsType[*pablo.Stop](err)
	if !ok || !errors.Is(err, cause) {
		t.Fatalf("got the error %v, want a Stop because of %q", err, cause)
	}
	return stop
}

// progress is the memory of a function that counts its trips until it is told to end.
type progress struct{ trips, end atomic.Int64 }

// cancelOnceRunning ends a context as soon as p shows a trip.
func (p *progress) cancelOnceRunning(t testing.TB) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for p.trips.Load() == 0 && ctx.Err() == nil {
			time.Sleep(50 * time.Microsecond)
		}
		cancel()
	}()
	return ctx
}

// spinner has a function "outer", which adds 1000 to what "spin" gives: twice the count of its trips.
func spinner() *pablo.Module {
	var m pablo.Module
	b := m.Func("spin", pablo.F64, pablo.Ptr, pablo.Ptr)
	b.Var("dead", b.Int(pablo.I64, 7))
	trips, twice, again, done := b.Var("trips", b.Int(pablo.I64, 0)), b.Var("twice",
		b.Float(pablo.F64, 0)), b.Block("again"), b.Block("done")
	b.Label(again)
	b.Set(trips, b.Add(b.Get(trips), b.Int(pablo.I64, 1)))
	b.Set(twice, b.Add(b.Get(twice), b.Float(pablo.F64, 2)))
	b.AtomicStore(b.Param(0), b.Get(trips))
	b.Branch(b.Eq(b.AtomicLoad(pablo.I64, b.Param(1)), b.Int(pablo.I64, 0)), again, done)
	b.Label(done)
	b.Return(b.Get(twice))

	b = m.Func("outer", pablo.F64, pablo.Ptr, pablo.Ptr)
	extra := b.Var("extra", b.Int(pablo.I16, 1000))
	b.Label(b.Block("calling"))
	result := b.Call("spin", b.Param(0), b.Param(1))
	b.Return(b.Add(result, b.Convert(pablo.F64, b.Get(extra))))
	return &m
}

func (p *progress) args() []pablo.Scalar {
	return []pablo.Scalar{pablo.Pointer(&p.trips), pablo.Pointer(&p.end)}
}

func TestContextStopsACallThatCanBeResumed(t *testing.T) {
	for _, effort := range []pablo.Effort{pablo.Full, pablo.Quick, pablo.Least} {
		var p progress
		code := load(t, spinner(), &pablo.Options{Effort: effort, Safepoints: true, Verify: true})
		outer := find(t, code, "outer")
		_, err := outer.Call(p.cancelOnceRunning(t), p.args()...)
		stop, trips := stopOf(t, err, context.Canceled), p.trips.Load()
		want := fmt.Sprintf("[{spin again 0 [trips=%d twice=%v]} {outer calling 0 [extra=1000]}]",
			trips, 2*float64(trips))
		if got := fmt.Sprint(stop.Frames); got != want {
			t.Errorf("the frames are %s, want %s", got, want)
		}
		if _, err := find(t, code, "spin").Resume(t.Context(), stop); err == nil {
			t.Error("another function has resumed the call")
		}

		p.end.Store(1)
		runtime.GC()
		if got, err := outer.Resume(t.Context(), stop); err != nil || got.Int() != 2*(trips+1)+1000 {
			t.Errorf("after %d trips, resuming gives %v and the error %v", trips, got, err)
		}
		if got := call(t, code, "outer", p.args()...); got.Int() != 1002 {
			t.Errorf("the next call gives %v", got)
		}
		if _, err := outer.Resume(t.Context(), stop); errors.Join(err, code.Close()) != nil {
			t.Error(err)
		}
		if _, err := outer.Resume(t.Context(), stop); !errors.Is(err, pablo.ErrClosed) {
			t.Errorf("resuming closed code: %v", err)
		}
	}
}

// The end of a context must reach each call that has it, and none that has another.
func TestContextsStopOnlyTheirOwnCalls(t *testing.T) {
	needNative(t)
	var m pablo.Module
	b := m.Func("count", pablo.U32, pablo.U32)
	x := b.Var("x", b.Param(0))
	b.For(b.Param(0), func(i pablo.Value) { b.Set(x, b.Xor(b.Mul(b.Get(x), b.Get(x)), i)) })
	b.Return(b.Get(x))
	count := find(t, load(t, &m, &pablo.Options{Safepoints: true}), "count")
	errs := make(chan error)
	for range stressGoroutines {
		go func() {
			var wrong error
			for round := 0; round < 100 && wrong == nil; round++ {
				ctx, cancel := context.WithCancel(t.Context())
				_, wrong = count.Call(ctx, pablo.Int(100))
				if round%10 == 0 {
					time.AfterFunc(100*time.Microsecond, cancel)
					if _, err := count.Call(ctx, pablo.Int(uint32(1<<32-1))); !errors.Is(err, context.Canceled) {
						wrong = fmt.Errorf("a long call ends with %w", err)
					}
				}
				cancel()
				_, err := count.Call([]context.Context{t.Context(), context.Background()}[round%2], pablo.Int(10000))
				wrong = errors.Join(wrong, err)
			}
			errs <- wrong
		}()
	}
	for range stressGoroutines {
		if err := <-errs; err != nil {
			t.Error(err)
		}
	}
}

// soon is a context that ends once a call has had time to start.
func soon(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	t.Cleanup(cancel)
	return ctx
}

// stopSoon repeats a call until its context ends while it runs, rather than before.
func stopSoon(t testing.TB, call func(context.Context) error) *pablo.Stop {
	t.Helper()
	for {
		if err := call(soon(t)); err != context.DeadlineExceeded { //nolint:errorlint // a Stop wraps it
			return stopOf(t, err, context.DeadlineExceeded)
		}
	}
}

func calling(f *pablo.Func, args ...pablo.Scalar) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := f.Call(ctx, args...)
		return err
	}
}

func TestRecursionWithNoLoopStops(t *testing.T) {
	var m pablo.Module
	b := m.Func("fib", pablo.I64, pablo.I64)
	less := func(by int64) pablo.Value { return b.Call("fib", b.Sub(b.Param(0), b.Int(pablo.I64, by))) }
	b.If(b.Lt(b.Param(0), b.Int(pablo.I64, 2)), func() { b.Return(b.Param(0)) }, nil)
	b.Return(b.Add(less(1), less(2)))
	stop := stopSoon(t, calling(find(t, load(t, &m, &pablo.Options{Safepoints: true}), "fib"), pablo.Int(90)))
	if len(stop.Frames) < 20 || len(stop.Frames) > 90 || !stop.Resumable() {
		t.Errorf("%d frames; resumable: %v", len(stop.Frames), stop.Resumable())
	}
}

func TestStopInLLVMShowsThePhis(t *testing.T) {
	f := find(t, load(t, pablo.LLVM{Text: `define void @f(i8 %x) {
		entry:
		  br label %again
		again:
		  %same = phi i8 [%x, %entry], [%same, %again]
		  br label %again
		}`}, &pablo.Options{Safepoints: true}), "f")
	stop := stopSoon(t, calling(f, pablo.Int(-5)))
	if got := fmt.Sprint(stop.Frames); got != "[{f again 4 [same=-5]}]" {
		t.Errorf("the frames are %s", got)
	}
	if _, err := f.Resume(t.Context(), stop); err == nil || stop.Resumable() {
		t.Error("the call was resumed")
	}
}

func TestKernelStopsAndResumes(t *testing.T) {
	const text = `.output %total
		entry:
		  %total = 0
		test:
		  cb %n, body, done
		body:
		  %total = add %total, %step
		  %n = add %n, -1
		  br test
		done:`
	for _, width := range []int64{64, 200, 100_000} {
		kernel, err := pablo.CompileKernel(pablo.Program{Text: text, Width: width}, &pablo.Options{Safepoints: true})
		if err != nil {
			t.Fatal(err)
		}
		defer kernel.Close()
		n := big.NewInt(1 << 60)
		var stop *pablo.Stop
		for stop == nil || !stop.Resumable() { // a wide one that a busy machine holds up may leave with no state
			stop = stopSoon(t, func(ctx context.Context) error {
				_, err := kernel.Run(ctx, n, big.NewInt(1))
				return err
			})
		}
		left := func(stop *pablo.Stop) *big.Int {
			values := map[string]*big.Int{}
			for _, v := range stop.Frames[0].Variables {
				values[v.Name] = v.Wide
			}
			if len(values) != 3 || stop.Frames[0].Block != "test" ||
				new(big.Int).Add(values["n"], values["total"]).Cmp(n) != 0 {
				t.Fatalf("width %d: the frames are %v", width, stop.Frames)
			}
			return values["n"]
		}
		_, err = kernel.Resume(endedContext(), stop)
		if before, after := left(stop), left(stopOf(t, err, context.Canceled)); before.Cmp(after) <= 0 {
			t.Errorf("width %d: resuming takes n from %v to %v", width, before, after)
		}
		if err := kernel.Close(); err != nil {
			t.Fatal(err)
		}
		if _, err := kernel.Resume(endedContext(), stop); !errors.Is(err, pablo.ErrClosed) {
			t.Errorf("width %d: resuming a closed kernel gives %v", width, err)
		}
	}
}

func TestGuardLeavesWithItsVariables(t *testing.T) {
	var m pablo.Module
	b := m.Func("inner", pablo.Void, pablo.I8, pablo.F32, pablo.Ptr)
	x, y := b.Var("x", b.Param(0)), b.Var("y", b.Param(1))
	positive := b.Var("positive", b.Gt(b.Param(0), b.Int(pablo.I8, 0)))
	b.Store(b.Param(2), b.Int(pablo.I64, 1))
	b.Guard(b.Get(positive), "x > 0", y, x, positive, b.Var("k", b.Uint(pablo.U64, 1<<63)))
	b.Store(b.Param(2), b.Int(pablo.I64, 2))
	b.Return()
	b = m.Func("outer", pablo.I8, pablo.I8, pablo.F32, pablo.Ptr)
	b.Call("inner", b.Param(0), b.Param(1), b.Param(2))
	b.Return(b.Param(0))
	atEachEffort(t, &m, func(t *testing.T, code *pablo.Code) {
		var stored int64
		_, err := find(t, code, "outer").Call(t.Context(), pablo.Int(-3), pablo.Float(1.5), pablo.Pointer(&stored))
		stop := stopOf(t, err, pablo.ErrGuard)
		if got := fmt.Sprint(stop.Frames[0].Variables); got != "[y=1.5 x=-3 positive=false k=9223372036854775808]" ||
			stop.Guard != "x > 0" || stored != 1 {
			t.Errorf("guard %q gives %s, having stored %d", stop.Guard, got, stored)
		}
		if got := call(t, code, "outer", pablo.Int(3), pablo.Float(0), pablo.Pointer(&stored)); got.Int() != 3 ||
			stored != 2 {
			t.Errorf("got %v, having stored %d", got, stored)
		}
	})
}

func TestOptimizerAssumesAGuard(t *testing.T) {
	var m pablo.Module
	b := m.Func("f", pablo.I64, pablo.I64)
	x, number := b.Param(0), func(n int64) pablo.Value { return b.Int(pablo.I64, n) }
	b.Guard(b.Lt(x, number(100)), "needed")
	b.Guard(b.Lt(x, number(200)), "implied")
	b.If(b.Eq(x, number(150)), b.Trap, nil)
	b.Return(x)
	graph := pablo.OptimizedGraph(t, &m, nil)
	if strings.Count(graph, "Leave") != 1 || strings.Contains(graph, "Halt") {
		t.Error(graph)
	}
}

func TestSafepointsAreOptIn(t *testing.T) {
	if graph := pablo.OptimizedGraph(t, spinner(), nil); strings.Contains(graph, "SafePoint") {
		t.Error(graph)
	}
	options := &pablo.Options{Safepoints: true}
	if graph := pablo.OptimizedGraph(t, spinner(), options); !strings.Contains(graph, "SafePoint") {
		t.Error(graph)
	}
	if err := pablo.WriteObject(io.Discard, spinner(), options); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("writing code with safepoints: %v", err)
	}
}
