package pablo_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"pablo"
)

func bind[F any](t testing.TB, code *pablo.Code, name string) F {
	t.Helper()
	f, err := pablo.Bind[F](find(t, code, name))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func bindLike[F any](t testing.TB, code *pablo.Code, name string, _ F) F {
	t.Helper()
	return bind[F](t, code, name)
}

func panicOf(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

// leaves has functions with no loop and no call.
func leaves() *pablo.Module {
	var m pablo.Module
	b := m.Func("weigh", pablo.F64, pablo.I8, pablo.F32, pablo.U16, pablo.I1, pablo.F64, pablo.I32, pablo.U8, pablo.I64)
	total := b.Float(pablo.F64, 0)
	for i := range 8 {
		total = b.Add(b.Mul(total, b.Float(pablo.F64, 4)), b.Convert(pablo.F64, b.Param(i)))
	}
	b.Return(total)

	b = m.Func("isOdd", pablo.I1, pablo.I64)
	b.Return(b.Eq(b.And(b.Param(0), b.Int(pablo.I64, 1)), b.Int(pablo.I64, 1)))

	b = m.FuncMulti("divide", []pablo.Type{pablo.I64, pablo.I64}, pablo.Ptr, pablo.I64)
	x := b.Load(pablo.I64, b.Param(0))
	b.Return(b.Div(x, b.Param(1)), b.Rem(x, b.Param(1)))

	b = m.FuncMulti("rest", []pablo.Type{pablo.Ptr, pablo.I64}, pablo.Ptr, pablo.I64)
	b.Return(b.Offset(b.Param(0), 1), b.Sub(b.Param(1), b.Int(pablo.I64, 1)))
	return &m
}

func TestBoundLeavesGiveWhatGoDoes(t *testing.T) {
	inEachWay(t, leaves(), func(t *testing.T, code *pablo.Code) {
		weigh := bind[func(int8, float32, uint16, bool, float64, int32, uint8, int) float64](t, code, "weigh")
		isOdd := bind[func(int) (bool, error)](t, code, "isOdd")
		q, r, err := bind[func(*int, int) (int, int, error)](t, code, "divide")(new(-17), 5)
		odd, _ := isOdd(0x7fff)
		rest := bind[func([]byte) []byte](t, code, "rest")([]byte{1, 2, 3})
		got := fmt.Sprintln(weigh(-1, 0.5, 60000, true, -2, -3, 200, -4), q, r, err, odd,
			bind[func(string) string](t, code, "rest")("abc"), fmt.Sprintf("%d", rest), cap(rest))
		want := fmt.Sprintln(float64(((((((-1*4+0.5)*4+60000)*4+1)*4-2)*4-3)*4+200)*4-4), "-3 -2 <nil> true bc [2 3] 2")
		if got != want {
			t.Errorf("got %swant %s", got, want)
		}
	})
}

// lower calls f with the stack an odd or even number of words lower.
//
//go:noinline
func lower(words int, f func()) {
	if words > 0 {
		lowerStill(words-1, f, new(int))
	} else {
		f()
	}
}

//go:noinline
func lowerStill(words int, f func(), p *int) {
	lower(words, f)
	runtime.KeepAlive(p)
}

func TestBoundLeafHasAnAlignedStack(t *testing.T) {
	code := load(t, pablo.LLVM{Text: `
		define i64 @f(ptr %p) {
		  %slot = alloca <2 x i64>, align 16
		  store volatile <2 x i64> <i64 1, i64 2>, ptr %slot, align 16
		  %ignored = load volatile i64, ptr %p
		  %barrier = alloca ptr
		  store volatile ptr %slot, ptr %barrier
		  %again = load volatile ptr, ptr %barrier
		  %address = ptrtoint ptr %again to i64
		  ret i64 %address
		}`}, nil)
	f := bind[func(*int) (uint64, error)](t, code, "f")
	for words := range 8 {
		lower(words, func() {
			if address, err := f(new(0)); err != nil || address%16 != 0 {
				t.Errorf("the slot is at %#x, with the error %v", address, err)
			}
			if runtime.GOOS == "linux" {
				_, err := f(nil)
				wantError(t, err, "bad memory access")
			}
		})
	}
}

func TestBoundFunctionsFail(t *testing.T) {
	inEachWay(t, leaves(), func(t *testing.T, code *pablo.Code) {
		divide := bind[func(*int, int) (int, int, error)](t, code, "divide")
		if runtime.GOOS == "linux" {
			for kind, p := range map[pablo.FaultKind]*int{pablo.BadAddress: nil, pablo.DivisionByZero: new(1)} {
				divisor := 0
				if p == nil {
					divisor = 3
				}
				q, r, err := divide(p, divisor)
				if fault, ok := errors.AsType[*pablo.Fault](err); !ok || fault.Kind != kind || q != 0 || r != 0 {
					t.Errorf("got %d, %d and %v, want %v", q, r, err, kind)
				}
			}
		}
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := bind[func(context.Context, int) (bool, error)](t, code, "isOdd")(ended, 1); err != context.Canceled {
			t.Errorf("a context that has ended gives %v", err)
		}
		isOdd := bind[func(int) bool](t, code, "isOdd")
		_ = code.Close()
		if _, _, err := divide(new(1), 1); err != pablo.ErrClosed {
			t.Errorf("after Close, the error is %v", err)
		}
		if got := panicOf(func() { isOdd(1) }); got != pablo.ErrClosed {
			t.Errorf("after Close, the panic is %v", got)
		}
	})
}

func TestBoundCallStopsAndResumes(t *testing.T) {
	for _, execution := range executions {
		code, p := load(t, spinner(), &pablo.Options{Safepoints: true, Execution: execution}), new(progress)
		f := find(t, code, "outer")
		outer, err := pablo.Bind[func(context.Context, *progress, *atomic.Int64) (float64, error)](f)
		if err != nil {
			t.Fatal(err)
		}
		_, err = outer(p.cancelOnceRunning(t), p, &p.end)
		p.end.Store(1)
		got, err := f.Resume(t.Context(), stopOf(t, err, context.Canceled))
		if err != nil || got.Int() != 1000+2*p.trips.Load() {
			t.Errorf("after %d trips, got %v and the error %v", p.trips.Load(), got, err)
		}
	}
}

// The assembly holds the only pointers to the arguments, while the collector runs and the stack moves.
func TestBoundCallsKeepTheirArgumentsFromTheCollector(t *testing.T) {
	needNative(t)
	var m pablo.Module
	b := m.Func("sum", pablo.I64, pablo.Ptr, pablo.I64)
	total := b.Var("total", b.Int(pablo.I64, 0))
	b.For(b.Param(1), func(i pablo.Value) {
		b.Set(total, b.Add(b.Get(total), b.AtomicLoad(pablo.I64, b.Element(pablo.I64, b.Param(0), i))))
	})
	b.Return(b.Get(total))
	sum := bind[func([]int) int](t, load(t, &m, nil), "sum")
	defer debug.SetGCPercent(debug.SetGCPercent(5))
	var group sync.WaitGroup
	for k := range stressGoroutines {
		group.Go(func() {
			for depth := range 200 { // one of them ends just short of the stack's guard
				lower(depth, func() {
					if got := sum(slices.Repeat([]int{k}, 2000)); got != 2000*k {
						t.Errorf("got %d, want %d", got, 2000*k)
					}
				})
			}
		})
	}
	group.Wait()
}

func refusalToBind[F any](f *pablo.Func) error {
	_, err := pablo.Bind[F](f)
	return err
}

func TestBindChecksTheType(t *testing.T) {
	isOdd := find(t, load(t, leaves(), nil), "isOdd")
	wantError(t, refusalToBind[func(uint) bool](isOdd),
		"isOdd is a func(I64) I1, so it cannot be a func(uint) bool, which is a func(U64) I1")
	wantError(t, refusalToBind[func(int)](isOdd), "cannot be a func(int)")
	wantError(t, refusalToBind[func(any) bool](isOdd), "parameter 1")
	wantError(t, refusalToBind[int](isOdd), "not the type of a function")
	wantError(t, refusalToBind[func()](nil), "nil")
}

func TestBoundCallsAndCallbacksDoNotAllocate(t *testing.T) {
	needNative(t)
	ctx, x := t.Context(), new(7)
	divide := bind[func(*int, int) (int, int)](t, load(t, leaves(), nil), "divide")
	code := load(t, relay(func(_ context.Context, n int) (int, error) { return n, nil }), &pablo.Options{Safepoints: true})
	relayed := bind[func(context.Context, int) (int, error)](t, code, "f")
	if garbage := testing.AllocsPerRun(1000, func() {
		q, _ := divide(x, 2)
		if n, err := relayed(ctx, q); n != 4 || err != nil {
			t.Fatal(n, err)
		}
	}); garbage != 0 {
		t.Errorf("the calls make %v allocations", garbage)
	}
}
