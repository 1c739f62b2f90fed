//go:build linux && amd64

package pablo_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pablo"
	"pablo/internal/testing/testenv"
)

// An outcome is how a call of a melee's function "f" is told to end.
const (
	returns = iota
	faults
	fails
	panics
	spins
	nests
	outcomes
)

var errMelee = errors.New("as asked")

// melee is code that goroutines call in every way while others replace and close it.
type melee struct {
	current atomic.Pointer[contestant]
	seen    [outcomes]atomic.Int64 // the calls that ended as they were told
}

type contestant struct {
	code, library *pablo.Code
	f             *pablo.Func
	bound         func(context.Context, int, *int) (int, error)
	leaf          func(*int) (int, error)
}

// callback is called by "f" with its outcome, and gives the address of a 7, or nil.
func (m *melee) callback(ctx context.Context, outcome int) (*int, error) {
	switch outcome {
	case faults:
		return nil, nil
	case fails:
		return nil, errMelee
	case panics:
		panic(errMelee)
	case nests:
		n, err := m.current.Load().bound(ctx, returns, new(0))
		return new(n / 2), err
	}
	runtime.Gosched()
	return &deepSeven(200)[0], nil
}

// deepSeven grows the stack on its way to a slice that starts with 7.
func deepSeven(depth int) []int {
	if depth == 0 {
		return []int{7, 0, 0, 0}
	}
	return deepSeven(depth - 1)[:1]
}

// replace compiles "f", which adds what its second argument points to and twice what the callback's
// result does. It reads through "read", of other code.
func (m *melee) replace(t *testing.T, round int) {
	o := &pablo.Options{Safepoints: true, StackSize: 64 << 10 << (round % 2), Effort: pablo.Effort(round % 3)}
	var library, main pablo.Module
	b := library.Func("read", pablo.I64, pablo.Ptr)
	b.Return(b.Load(pablo.I64, b.Param(0)))
	next := &contestant{library: load(t, &library, nil)}
	main.Import("read", find(t, next.library, "read"))
	main.Import("callback", m.callback)
	b = main.Func("f", pablo.I64, pablo.I64, pablo.Ptr)
	first, second, spin, end := b.Call("callback", b.Param(0)), b.Call("callback", b.Param(0)), b.Block("spin"), b.Block("end")
	b.Label(spin)
	b.Branch(b.Eq(b.Param(0), b.Int(pablo.I64, spins)), spin, end)
	b.Label(end)
	b.Return(b.Add(b.Add(b.Call("read", first), b.Call("read", second)), b.Call("read", b.Param(1))))
	next.code = load(t, &main, o)
	next.f, next.bound = find(t, next.code, "f"), bindLike(t, next.code, "f", next.bound)
	next.leaf = bindLike(t, next.library, "read", next.leaf)
	if old := m.current.Swap(next); old != nil {
		codes := [2]*pablo.Code{old.code, old.library}
		if err := errors.Join(codes[round%2].Close(), codes[1-round%2].Close()); err != nil {
			t.Error(err)
		}
	}
}

func (m *melee) call(ctx context.Context, round int) error {
	c, outcome, argument := m.current.Load(), round%outcomes, new(round)
	if outcome == spins {
		limited, cancel := context.WithTimeout(ctx, 200*time.Microsecond)
		defer cancel()
		ctx = limited
	}
	var got int
	var err error
	panicked := panicOf(func() {
		switch way := round / outcomes % 3; {
		case way == 0:
			var result pablo.Scalar
			result, err = c.f.Call(ctx, pablo.Int(outcome), pablo.Pointer(argument))
			got = int(result.Int())
		case way == 1 || outcome > faults:
			got, err = c.bound(ctx, outcome, argument)
		default:
			got, err = c.leaf([]*int{returns: new(round + 14), faults: nil}[outcome])
		}
	})
	asTold := [outcomes]bool{
		returns: got == round+14, nests: got == round+14, faults: errors.As(err, new(*pablo.Fault)),
		fails: err == errMelee, panics: panicked == errMelee, spins: errors.Is(err, context.DeadlineExceeded),
	}
	if asTold[outcome] {
		m.seen[outcome].Add(1)
	} else if err != pablo.ErrClosed {
		return fmt.Errorf("outcome %d: got %d, the error %w and the panic %v", outcome, got, err, panicked)
	}
	return nil
}

func TestGoroutinesMixCallbacksFaultsStopsAndClose(t *testing.T) {
	if err := pprof.StartCPUProfile(io.Discard); err == nil { // or else go test has started one
		defer pprof.StopCPUProfile()
	}
	var m melee
	m.replace(t, 0)
	var next atomic.Int64
	var group sync.WaitGroup
	running := func() bool { return next.Load() < int64(*rounds) && !t.Failed() }
	for range stressGoroutines {
		group.Go(func() {
			for running() {
				if err := m.call(t.Context(), int(next.Add(1))); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Go(func() {
		for running() {
			runtime.GC()
			_ = pprof.Lookup("goroutine").WriteTo(io.Discard, 1) // it walks every stack
		}
	})
	round := 1
	for ; running(); round++ {
		m.replace(t, round)
	}
	group.Wait()
	t.Logf("the code was replaced %d times", round)
	for outcome := range m.seen {
		if m.seen[outcome].Load() == 0 {
			t.Errorf("no call had the outcome %d", outcome)
		}
	}
}

// stackCount counts the guards of native stacks that have some size.
func stackCount(t *testing.T, size uint64) (count int) {
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Fatal(err)
	}
	var guardEnd uint64
	for line := range strings.Lines(string(maps)) {
		var start, end uint64
		var rights string
		if _, err := fmt.Sscanf(line, "%x-%x %s", &start, &end, &rights); err != nil {
			t.Fatal(err)
		}
		if start == guardEnd && end-start == size && rights == "rw-p" {
			count++
		}
		if rights == "---p" {
			guardEnd = end
		}
	}
	return count
}

func TestIdleStacksAreGivenBack(t *testing.T) {
	const calls, size = 300, 83 << 12 // which no other mapping is likely to have
	var arrived, ended sync.WaitGroup
	code := load(t, relay(func(int) int {
		arrived.Done()
		arrived.Wait()
		return 0
	}), &pablo.Options{StackSize: size})
	arrived.Add(calls + 1)
	f := bind[func(int) int](t, code, "f")
	for range calls {
		ended.Go(func() { f(0) })
	}
	waitFor := func(what string, holds func(count int) bool) {
		for deadline := time.Now().Add(time.Minute); !holds(stackCount(t, size)); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%d stacks are mapped, and %s", stackCount(t, size), what)
			}
		}
	}
	waitFor("each call needs one", func(count int) bool { return count >= calls*9/10 }) // a few may merge with neighbours
	arrived.Done()
	ended.Wait()
	if _ = code.Close(); stackCount(t, size) > runtime.GOMAXPROCS(0) {
		t.Errorf("Close leaves %d stacks", stackCount(t, size))
	}
	waitFor("none is in use", func(count int) bool { return count == 0 })
}

func TestProfileNamesTheFunction(t *testing.T) {
	var m pablo.Module
	b := m.Func("churnForTheProfile", pablo.U64, pablo.U64)
	x := b.Var("x", b.Param(0))
	b.For(b.Param(0), func(i pablo.Value) { b.Set(x, b.Xor(b.Mul(b.Get(x), b.Get(x)), i)) })
	b.Return(b.Get(x))
	b = m.FuncMulti("pairForTheProfile", []pablo.Type{pablo.U64, pablo.U64}, pablo.U64)
	b.Return(b.Call("churnForTheProfile", b.Param(0)), b.Param(0))
	code := load(t, &m, nil)
	churn, pair := bind[func(context.Context, uint) uint](t, code, "churnForTheProfile"), find(t, code, "pairForTheProfile")

	var compressed bytes.Buffer
	if err := pprof.StartCPUProfile(&compressed); err != nil {
		t.Skip(err)
	}
	churn(t.Context(), 200_000_000)
	if _, err := pair.CallMulti(t.Context(), pablo.Int[uint](200_000_000)); err != nil {
		t.Error(err)
	}
	pprof.StopCPUProfile()
	reader, err := gzip.NewReader(&compressed)
	if err != nil {
		t.Fatal(err)
	}
	// A profile has only the strings that its samples use.
	profile, err := io.ReadAll(reader)
	for _, name := range []string{"churnForTheProfile", "pairForTheProfile"} {
		if withLength := append([]byte{byte(len(name))}, name...); err != nil || !bytes.Contains(profile, withLength) {
			t.Errorf("no sample names %s (%v)", name, err)
		}
	}
	var goroutines strings.Builder
	if _ = pprof.Lookup("goroutine").WriteTo(&goroutines, 1); strings.Contains(goroutines.String(), "churnFor") {
		t.Error("the label outlasts the call")
	}
}

func TestPerfMapListsFunctions(t *testing.T) {
	const inChild = "PABLO_TEST_PERF_MAP" // it holds for the rest of a process
	if os.Getenv(inChild) == "" {
		t.Setenv(inChild, "1")
		testenv.Run(t, ".", os.Args[0], "-test.run=^"+t.Name()+"$")
		return
	}
	path := fmt.Sprintf("/tmp/perf-%d.map", os.Getpid())
	defer os.Remove(path)
	pablo.StartPerfMap()
	code := load(t, pablo.LLVM{Text: `define ptr @"two\0Dlines"() { ret ptr @"two\0Dlines" }`}, nil)
	want := fmt.Sprintf(`(?m)^%x [0-9a-f]+ two\\rlines$`, call(t, code, "two\rlines").Uint())
	if text, err := os.ReadFile(path); err != nil || !regexp.MustCompile(want).Match(text) {
		t.Errorf("the map is %q, with the error %v", text, err)
	}
}
