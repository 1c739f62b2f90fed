//go:build amd64 && (linux || darwin || windows)

package pablo_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pablo"
)

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

func TestArgumentsBeyondTheRegisters(t *testing.T) {
	params := slices.Repeat([]pablo.Type{pablo.I8, pablo.F32, pablo.U32, pablo.F64, pablo.I1}, 6)
	var m pablo.Module
	b := m.Func("weigh", pablo.F64, params...)
	total, want := b.Float(pablo.F64, 0), 0.0
	var args []pablo.Scalar
	for i := range params {
		total = b.Add(b.Add(total, total), b.Convert(pablo.F64, b.Param(i)))
		args = append(args, []pablo.Scalar{pablo.Int(-i), pablo.Float(float64(i) / 4), pablo.Int(i), pablo.Float(-float64(i)), pablo.Bool(i%2 == 0)}[i%5])
		want = 2*want + args[i].Float()
	}
	b.Return(total)
	atEachEffort(t, &m, func(t *testing.T, code *pablo.Code) {
		if got := call(t, code, "weigh", args...); got.Float() != want {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestWrongCallsAreRefused(t *testing.T) {
	var m pablo.Module
	m.Declare("memcmp", pablo.I32, pablo.Ptr, pablo.Ptr, pablo.U64)
	for _, typ := range []pablo.Type{pablo.I1, pablo.I8, pablo.I64, pablo.U8, pablo.U64, pablo.F64, pablo.Ptr} {
		m.Func(typ.String(), pablo.Void, typ).Return()
	}
	code := load(t, &m, nil)
	for name, args := range map[string][]pablo.Scalar{
		"I1":  {pablo.Int(1), {}},
		"I8":  {pablo.Int(128), pablo.Int(-129), pablo.Bool(true)},
		"I64": {pablo.Int(uint64(1) << 63), pablo.Float(1), pablo.Slice([]int{1})},
		"U8":  {pablo.Int(256), pablo.Int(-1)},
		"U64": {pablo.Int(-1)},
		"F64": {pablo.Int(1)},
		"Ptr": {pablo.Int(0)},
	} {
		for _, arg := range args {
			_, err := find(t, code, name).Call(t.Context(), arg)
			wantError(t, err, fmt.Sprintf("argument 1 of %s has the type %[1]s, which cannot take the %v %v", name, arg.Type(), arg))
		}
	}
	_, err := find(t, code, "I8").Call(t.Context())
	wantError(t, err, "I8 takes 1 argument, not 0")
	_, err = code.Func("memcmp")
	wantError(t, err, `no function is named "memcmp"`)

	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(errors.New("too late"))
	_, err = find(t, code, "I8").Call(ctx, pablo.Int(1))
	wantError(t, err, "too late")
}

func TestCallingLLVM(t *testing.T) {
	code := load(t, pablo.LLVM{Text: `
		@same = alias i32 (i32), ptr @word
		define i32 @word(i32 %x) { ret i32 %x }
		define zeroext i8 @byte(i8 zeroext %x) { ret i8 %x }
		define i1 @null(ptr %p) { %r = icmp eq ptr %p, null
		  ret i1 %r }
		define internal void @hidden() { ret void }
		define i128 @wide() { ret i128 0 }
		define void @many(...) { ret void }
		define void @copied(ptr byval(i64) %p) { ret void }`}, nil)
	for _, c := range []struct {
		name string
		arg  pablo.Scalar
		want string
	}{
		{"same", pablo.Int(math.MinInt32), "-2147483648"},
		{"word", pablo.Int(uint32(math.MaxUint32)), "-1"},
		{"byte", pablo.Int(-1), "255"},
		{"null", pablo.Pointer[int](nil), "true"},
		{"null", pablo.Pointer(new(1)), "false"},
	} {
		if got := call(t, code, c.name, c.arg); got.String() != c.want {
			t.Errorf("%s(%v) is %v, want %s", c.name, c.arg, got, c.want)
		}
	}
	for _, tooLarge := range []int64{math.MinInt32 - 1, math.MaxUint32 + 1} {
		_, err := find(t, code, "word").Call(t.Context(), pablo.Int(tooLarge))
		wantError(t, err, "cannot take")
	}
	_, err := code.Func("hidden")
	wantError(t, err, "no function is named")
	for _, name := range []string{"wide", "many", "copied"} {
		if _, err := code.Func(name); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestCompileRefuses(t *testing.T) {
	var m pablo.Module
	m.Declare("puts", pablo.Void)
	b := m.Func("f", pablo.Void)
	b.Call("puts")
	b.Return()
	_, err := pablo.Compile(&m, nil)
	wantError(t, err, `undefined symbols: "puts"`)
	_, err = pablo.Compile(&m, &pablo.Options{CPU: "z80"})
	wantError(t, err, `unknown CPU "z80"`)
	_, err = pablo.Compile(&m, &pablo.Options{Effort: 3})
	wantError(t, err, "unknown Effort 3")
	for _, program := range []pablo.Source{pablo.Program{Text: "%a = 1"}, &pablo.Program{Text: "%a = 1"}} {
		_, err = pablo.Compile(program, nil)
		wantError(t, err, "CompileKernel")
	}
}

func TestFaultsAreErrors(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("a fault ends the process here")
	}
	var m pablo.Module
	m.Data("constant", []byte{1})
	kinds := map[string]pablo.FaultKind{}
	add := func(name string, kind pablo.FaultKind, build func(b *pablo.Builder, zero pablo.Value)) {
		b := m.Func(name, pablo.I64, pablo.I64)
		b.If(b.Eq(b.Param(0), b.Int(pablo.I64, 0)), func() { build(b, b.Param(0)) }, nil)
		b.Return(b.Param(0))
		kinds[name] = kind
	}
	add("load", pablo.BadAddress, func(b builder, zero value) { b.Return(b.Load(pablo.I64, b.Bitcast(pablo.Ptr, zero))) })
	add("store", pablo.BadAddress, func(b builder, zero value) { b.Store(b.Address("constant"), b.Int(pablo.U8, 2)) })
	add("unused quotient", pablo.DivisionByZero, func(b builder, zero value) { b.Div(zero, zero) })
	add("remainder", pablo.DivisionByZero, func(b builder, zero value) { b.Rem(b.Int(pablo.U8, 1), b.Int(pablo.U8, 0)) })
	add("trap", pablo.Trapped, func(b builder, zero value) { b.Trap() })
	add("recursion", pablo.StackOverflow, func(b builder, zero value) { b.Return(b.OnesCount(b.Call("recursion", zero))) })
	m.Declare("memset", pablo.Ptr, pablo.Ptr, pablo.I32, pablo.I64)
	add("large frame", pablo.StackOverflow, func(b builder, zero value) {
		b.Return(b.Bitcast(pablo.I64, b.Call("memset", b.Local(100<<20), b.Int(pablo.I32, 0), b.Int(pablo.I64, 100<<20))))
	})
	atEachEffort(t, &m, func(t *testing.T, code *pablo.Code) {
		for name, kind := range kinds {
			_, err := find(t, code, name).Call(t.Context(), pablo.Int(0))
			if fault, ok := errors.AsType[*pablo.Fault](err); !ok || fault.Kind != kind || !strings.Contains(err.Error(), name+"+0x") {
				t.Errorf("%s: got %v, want %v", name, err, kind)
			}
			if got := call(t, code, "trap", pablo.Int(5)); got.Int() != 5 {
				t.Errorf("a call gives %v after the fault of %s", got, name)
			}
		}
	})
}

func TestCloseAndCollectorDoNotWaitForACall(t *testing.T) {
	code := load(t, pablo.LLVM{Text: `
		@answer = constant i32 42
		define i32 @wait(ptr %state) {
		  store atomic i32 1, ptr %state seq_cst, align 4
		  br label %spin
		spin:
		  %now = load atomic i32, ptr %state seq_cst, align 4
		  %go = icmp eq i32 %now, 2
		  br i1 %go, label %done, label %spin
		done:
		  %r = load volatile i32, ptr @answer
		  ret i32 %r
		}`}, nil)
	wait, result := find(t, code, "wait"), make(chan string)
	var state atomic.Int32
	go func() { result <- fmt.Sprint(wait.Call(t.Context(), pablo.Pointer(&state))) }()
	for state.Load() == 0 {
		runtime.Gosched()
	}
	runtime.GC()
	if err := code.Close(); err != nil {
		t.Error(err)
	}
	if _, err := wait.Call(t.Context(), pablo.Pointer(new(int32))); !errors.Is(err, pablo.ErrClosed) {
		t.Errorf("a call after Close: %v", err)
	}
	state.Store(2)
	if got := <-result; got != "42 <nil>" {
		t.Errorf("the call under way gave %s", got)
	}
}

func TestCallDoesNotAllocate(t *testing.T) {
	var m pablo.Module
	b := m.Func("first", pablo.F64, pablo.Ptr, pablo.I64)
	b.Return(b.Load(pablo.F64, b.Element(pablo.F64, b.Param(0), b.Param(1))))
	first, xs, ctx := find(t, load(t, &m, nil), "first"), []float64{1, 2}, t.Context()
	allocations := testing.AllocsPerRun(100, func() {
		if x, err := first.Call(ctx, pablo.Slice(xs), pablo.Int(1)); err != nil || x.Float() != 2 {
			t.Fatal(x.Float(), err)
		}
	})
	if allocations > 0 {
		t.Errorf("a call allocates %v times", allocations)
	}
}
