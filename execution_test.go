package pablo_test

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pablo"
	"pablo/graph"
	"pablo/internal/run/jit"
)

var executions = []pablo.Execution{pablo.PreferNative, pablo.Interpret}

func needNative(t testing.TB) {
	t.Helper()
	if !jit.Supported() {
		t.Skip(jit.ErrUnsupported)
	}
}

// inEachWay is atEachEffort, and then checks the interpreter.
func inEachWay(t *testing.T, source pablo.Source, check func(*testing.T, *pablo.Code)) {
	t.Helper()
	if atEachEffort(t, source, check); jit.Supported() {
		t.Run("Interpret", func(t *testing.T) { check(t, load(t, source, &pablo.Options{Execution: pablo.Interpret})) })
	}
}

// inEachWayButSafepoints is inEachWay for much code with no loop and no call, to which they make no difference.
func inEachWayButSafepoints(t *testing.T, source pablo.Source, check func(*testing.T, *pablo.Code)) {
	t.Helper()
	for _, way := range slices.Concat(efforts, []way{{"Interpret", pablo.Options{Execution: pablo.Interpret}}}) {
		if !way.options.Safepoints {
			t.Run(way.name, func(t *testing.T) { check(t, load(t, source, &way.options)) })
		}
	}
}

type loaded interface {
	IsNative() bool
	Close() error
}

// loaders compile one source of each kind.
var loaders = map[string]func(*pablo.Options) (loaded, error){
	"Compile": func(o *pablo.Options) (loaded, error) { return pablo.Compile(leaves(), o) },
	"CompileKernel": func(o *pablo.Options) (loaded, error) {
		return pablo.CompileKernel(pablo.Program{Text: "%y = add %x, 1", Width: 64}, o)
	},
	"CompileScanner": func(o *pablo.Options) (loaded, error) { return pablo.CompileScanner(pablo.Program{Text: afterOdd}, o) },
}

func TestCallerLearnsOrChoosesWhatRunsTheCode(t *testing.T) {
	for name, compile := range loaders {
		for execution, want := range map[pablo.Execution]bool{
			pablo.PreferNative: jit.Supported(), pablo.RequireNative: true, pablo.Interpret: false,
		} {
			it, err := compile(&pablo.Options{Execution: execution})
			switch {
			case want && !jit.Supported():
				if !errors.Is(err, errors.ErrUnsupported) {
					t.Errorf("%s: demanding native code on %s gives %v", name, runtime.GOARCH, err)
				}
			case err != nil:
				t.Errorf("%s: %v", name, err)
			case it.IsNative() != want || it.Close() != nil:
				t.Errorf("%s: with Execution %d, IsNative is %v", name, execution, it.IsNative())
			}
		}
		_, err := compile(&pablo.Options{Execution: 3})
		wantError(t, err, "unknown Execution 3")
	}
}

func TestContextEndsACompilation(t *testing.T) {
	reason := errors.New("enough")
	for name, compile := range loaders {
		ctx, cancel := context.WithCancelCause(t.Context())
		passes := pablo.Passes{{Name: "cancel", After: "gvn", Run: func(*graph.Function) error {
			cancel(reason)
			return nil
		}}}
		for range 2 { // first while it runs, then before it starts
			it, err := compile(&pablo.Options{Context: ctx, Passes: &passes})
			if err == nil && ctx.Err() == nil && !it.IsNative() {
				cancel(reason) // an interpreted scanner compiles once it has a text
			} else if !errors.Is(err, reason) {
				t.Errorf("%s: got the error %v", name, err)
			}
		}
	}
}

func TestInterpretedKernelsAndScanners(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	o := &pablo.Options{Execution: pablo.Interpret, Context: ctx}
	kernel, err := pablo.CompileKernel(pablo.Program{Text: "%y = add %x, -2", Width: 70}, o)
	if err != nil {
		t.Fatal(err)
	}
	scanner, err := pablo.CompileScanner(pablo.Program{Text: afterOdd}, o)
	if err != nil {
		t.Fatal(err)
	}
	cancel() // it is only for the compile

	out := make([]uint64, 2)
	if err := kernel.RunWords(t.Context(), []uint64{1, 1 << 40}, out); err != nil || fmt.Sprintf("%x", out) != "[ffffffffffffffff 3f]" {
		t.Errorf("got %x and the error %v", out, err)
	}
	text := strings.Repeat("1234567 89", 100)
	got, err := scanAll(t.Context(), scanner, strings.NewReader(text))
	if err != nil || !slices.Equal(got, offsetsAfterOdd([]byte(text))) {
		t.Errorf("got %v and the error %v", got, err)
	}
	wantError(t, scanner.WhyNotStream(), "the interpreter holds the whole text")

	if err := errors.Join(kernel.Close(), scanner.Close()); err != nil {
		t.Fatal(err)
	}
	if _, err := kernel.Run(t.Context(), big.NewInt(1)); err != pablo.ErrClosed {
		t.Errorf("after Close, the error is %v", err)
	}
}

func TestStackHasTheChosenSize(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("an overflow would end the process")
	}
	source := pablo.LLVM{Text: `
		define i64 @descend(i64 %n) noinline {
		  %room = alloca [1024 x i8]
		  store volatile i64 %n, ptr %room
		  %done = icmp eq i64 %n, 0
		  br i1 %done, label %end, label %more
		more:
		  %less = sub i64 %n, 1
		  %ignored = call i64 @descend(i64 %less)
		  br label %end
		end:
		  %r = load volatile i64, ptr %room
		  ret i64 %r
		}`}
	for _, execution := range executions {
		for _, kibibytes := range []int{16, 512} {
			code := load(t, source, &pablo.Options{StackSize: kibibytes << 10, Execution: execution})
			call(t, code, "descend", pablo.Int(kibibytes*3/4))
			wantFault(t, code, "descend", kibibytes, pablo.StackOverflow)
		}
	}
	for _, size := range []int{-1, 4096, 1 << 30} {
		_, err := pablo.Compile(source, &pablo.Options{StackSize: size})
		wantError(t, err, "is not from 16 KiB to 16 MiB")
	}
}
