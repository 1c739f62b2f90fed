//go:build linux && amd64

package pablo_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/big"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pablo"
)

var rounds = flag.Int("rounds", 1500, "how often TestManyGoroutinesLeakNothing compiles, calls and frees")

// stress is the state that goroutines share as they do rounds.
type stress struct {
	ctx    context.Context
	latest atomic.Pointer[pablo.Func] // its maker closes it while others call it
}

// sumTimes compiles a function that adds up a slice, times k.
func (s *stress) sumTimes(source pablo.Source, k int) error {
	code, err := pablo.Compile(source, nil)
	if err != nil {
		return err
	}
	defer code.Close()
	f, err := code.Func("f")
	if err != nil {
		return err
	}
	xs := slices.Repeat([]int64{3}, 1+k%500) // only the calls keep this alive
	args, want := []pablo.Scalar{pablo.Slice(xs), pablo.Int(len(xs))}, 3*int64(len(xs))
	if another := s.latest.Swap(f); another != nil {
		if got, err := another.Call(s.ctx, args...); !errors.Is(err, pablo.ErrClosed) &&
			(err != nil || got.Int()%want != 0) {
			return fmt.Errorf("another goroutine's function gives %v and the error %w", got, err)
		}
	}
	got, err := f.Call(s.ctx, args...)
	if err == nil && got.Int() != want*int64(k) {
		return fmt.Errorf("got %v, want %d", got, want*int64(k))
	}
	if _, err := f.Call(s.ctx, pablo.Pointer[int](nil), pablo.Int(1)); !errors.As(err, new(*pablo.Fault)) {
		return fmt.Errorf("reading through nil: %w", err)
	}
	return err
}

func (s *stress) module(k int) error {
	var m pablo.Module
	b := m.Func("f", pablo.I64, pablo.Ptr, pablo.I64)
	total := b.Var("total", b.Int(pablo.I64, 0))
	b.For(b.Param(1), func(i pablo.Value) {
		b.Set(total, b.Add(b.Get(total), b.Load(pablo.I64, b.Element(pablo.I64, b.Param(0), i))))
	})
	b.Return(b.Mul(b.Get(total), b.Int(pablo.I64, int64(k))))
	return s.sumTimes(&m, k)
}

func (s *stress) llvm(k int) error {
	return s.sumTimes(pablo.LLVM{Text: fmt.Sprintf(`
		@k = global i64 %d
		define i64 @f(ptr %%xs, i64 %%n) {
		  %%each = load i64, ptr %%xs
		  %%k = load i64, ptr @k
		  %%sum = mul i64 %%each, %%n
		  %%r = mul i64 %%sum, %%k
		  ret i64 %%r
		}`, k)}, k)
}

func (s *stress) kernel(k int) error {
	kernel, err := pablo.CompileKernel(pablo.Program{
		Text: fmt.Sprintf("%%y = add %%x, %d", k), Width: 64 << (k % 7),
	}, nil)
	if err != nil {
		return err
	}
	defer kernel.Close()
	got, err := kernel.Run(s.ctx, big.NewInt(-1))
	if err == nil && got[0].Cmp(big.NewInt(int64(k-1))) != 0 {
		return fmt.Errorf("got %v, want %d", got, k-1)
	}
	return err
}

func (s *stress) scanner(k int) error {
	scanner, err := pablo.CompileScanner(pablo.Program{Text: afterOdd}, nil)
	if err != nil {
		return err
	}
	defer scanner.Close()
	text := fmt.Append(nil, k, k*k)
	got, err := scanAll(s.ctx, scanner, bytes.NewReader(text))
	if err == nil && !slices.Equal(got, offsetsAfterOdd(text)) {
		return fmt.Errorf("got %v for %q", got, text)
	}
	return err
}

// run does rounds on many goroutines, while one more keeps the collector busy.
func (s *stress) run(t *testing.T, count int) {
	kinds := append(slices.Repeat([]func(int) error{s.module, s.llvm, s.kernel}, 6), s.scanner)
	var next atomic.Int64
	var group sync.WaitGroup
	for range stressGoroutines {
		group.Go(func() {
			for k := int(next.Add(1)); k <= count && !t.Failed(); k = int(next.Add(1)) {
				if err := kinds[k%len(kinds)](k); err != nil {
					t.Errorf("round %d: %v", k, err)
				}
			}
		})
	}
	for next.Load() < int64(count) && !t.Failed() {
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
	group.Wait()
}

// usage is what the process holds. Go never maps memory to be executed, so codeBytes is all ours.
type usage struct{ heapBytes, codeBytes, mappings, goroutines int }

func measure(t *testing.T) usage {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	u := usage{heapBytes: int(heap.HeapAlloc), goroutines: runtime.NumGoroutine()}
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(maps)) {
		var start, end uint64
		var rights string
		if _, err := fmt.Sscanf(line, "%x-%x %s", &start, &end, &rights); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(rights, "wx") {
			t.Errorf("a mapping is writable and executable: %s", line)
		}
		if u.mappings++; strings.Contains(rights, "x") && len(strings.Fields(line)) == 5 {
			u.codeBytes += int(end - start)
		}
	}
	return u
}

func TestManyGoroutinesLeakNothing(t *testing.T) {
	s := &stress{ctx: t.Context()}
	s.run(t, 200)
	before := measure(t)
	s.run(t, *rounds)
	after := measure(t)
	t.Logf("%d rounds: from %+v to %+v", *rounds, before, after)
	// What may grow does not depend on the rounds: a native stack and a thread for each goroutine.
	if after.codeBytes > before.codeBytes || after.goroutines > before.goroutines ||
		after.heapBytes > before.heapBytes+128<<10 || after.mappings > before.mappings+8*stressGoroutines {
		t.Error("something leaks")
	}
}

func TestLoadedCodeIsNeverWritableAndExecutable(t *testing.T) {
	before := measure(t)
	code := load(t, pablo.LLVM{Text: "@x = global i8 1\n@y = constant i8 2\ndefine ptr @f() { ret ptr @x }"}, nil)
	call(t, code, "f")
	if loaded := measure(t); loaded.codeBytes <= before.codeBytes {
		t.Errorf("the code is not among the mappings: from %+v to %+v", before, loaded)
	}
}

func TestLongDoubleWorksAfterFaults(t *testing.T) {
	const text = `
		define double @add(ptr %p, ptr %q) {
		  %x = load double, ptr %p
		  %y = load double, ptr %q
		  %a = fpext double %x to x86_fp80
		  %b = fpext double %y to x86_fp80
		  %s = fadd x86_fp80 %a, %b
		  %r = fptrunc x86_fp80 %s to double
		  ret double %r
		}`
	atEachEffort(t, pablo.LLVM{Text: text}, func(t *testing.T, code *pablo.Code) {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		x := 1.5
		good, bad := pablo.Pointer(&x), pablo.Pointer[float64](nil)
		for faults := range 20 { // the x87 stack has 8 places
			if sum := call(t, code, "add", good, good); sum.Float() != 3 {
				t.Fatalf("after %d faults, 1.5 + 1.5 = %v", faults, sum)
			}
			if _, err := find(t, code, "add").Call(t.Context(), good, bad); !errors.As(err, new(*pablo.Fault)) {
				t.Fatalf("a nil pointer gives %v", err)
			}
		}
	})
}

func TestNoAllocaJumpsTheGuard(t *testing.T) {
	// The recursion runs out of stack even if the first frame happens to be aligned already.
	const function = `
		define i64 @%[1]s(i64 %%n) noinline {
		  %%a = alloca i8, i64 %[2]s, align %[3]d
		  store volatile i8 1, ptr %%a
		  %%r = call i64 @%[1]s(i64 %%n)
		  store volatile i8 2, ptr %%a
		  ret i64 %%r
		}`
	for _, align := range []int{64, 1 << 12, 1 << 21, 1 << 24, 1 << 28} {
		text := fmt.Sprintf(function, "fixed", "1", align) + fmt.Sprintf(function, "dynamic", "%n", align)
		atEachEffort(t, pablo.LLVM{Text: text}, func(t *testing.T, code *pablo.Code) {
			wantFault(t, code, "fixed", 0, pablo.StackOverflow)
			for _, size := range []int{0, 4000, 1 << 40} {
				wantFault(t, code, "dynamic", size, pablo.StackOverflow)
			}
		})
	}
}

func TestSmashedCanaryTraps(t *testing.T) {
	const text = `
		declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
		define i64 @fill(i64 %n) ssp {
		  %a = alloca [24 x i8]
		  call void @llvm.memset.p0.i64(ptr %a, i8 1, i64 %n, i1 true)
		  ret i64 %n
		}`
	atEachEffort(t, pablo.LLVM{Text: text}, func(t *testing.T, code *pablo.Code) {
		wantFault(t, code, "fill", 25, pablo.Trapped)
		if got := call(t, code, "fill", pablo.Int(24)); got.Int() != 24 {
			t.Errorf("a fill that fits gives %v", got)
		}
	})
}

func TestBarredRegistersAreRefused(t *testing.T) {
	for features, typ := range map[string]string{"-sse": "double", "-sse2": "<2 x float>", "-x87": "x86_fp80"} {
		text := strings.NewReplacer("FEATURES", features, "TYPE", typ).Replace(`
			define void @f(ptr %p) "target-features"="FEATURES" {
			  %x = load TYPE, ptr %p %y = fmul TYPE %x, %x store TYPE %y, ptr %p
			  ret void
			}`)
		_, err := pablo.Compile(pablo.LLVM{Text: text}, nil)
		wantError(t, err, "3:1: f needs the")
	}
}
