package pablo_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"unsafe"
	"weak"

	"pablo"
	"pablo/internal/testing/testenv"
)

// relay has a function "f", which gives what an import "g" of one integer does, and one more.
func relay(g any) *pablo.Module {
	var m pablo.Module
	m.Import("g", g)
	b := m.Func("f", pablo.I64, pablo.I64)
	b.Return(b.Add(b.Call("g", b.Param(0)), b.Int(pablo.I64, 1)))
	return &m
}

// forward has a function "f", which passes its arguments to an import "g", and returns its results.
func forward(g any, results []pablo.Type, params ...pablo.Type) *pablo.Module {
	var m pablo.Module
	m.Import("g", g)
	b := m.FuncMulti("f", results, params...)
	args := make([]pablo.Value, len(params))
	for i := range args {
		args[i] = b.Param(i)
	}
	b.Return(b.CallMulti("g", args...)...)
	return &m
}

// So many parameters overflow the registers of Go and of C, each at another place.
type crowded = func(context.Context, int8, string, float32, []uint16, bool, uint8, *int, int16, []byte, uint32,
	float64, int32, string, uint16, int64) (string, float32, error)

func TestEveryKindOfValuePassesBothWays(t *testing.T) {
	type key struct{}
	g := func(ctx context.Context, a int8, b string, c float32, d []uint16, e bool, f uint8, g *int, h int16, i []byte,
		j uint32, k float64, l int32, m string, n uint16, o int64) (string, float32, error) {
		return fmt.Sprint(ctx.Value(key{}), a, b, c, d, e, f, *g, h, string(i), j, k, l, m, n, o), -c, nil
	}
	const p, n = pablo.Ptr, pablo.I64
	m := forward(g, []pablo.Type{p, n, pablo.F32}, pablo.I8, p, n, pablo.F32, p, n, pablo.I1, pablo.U8, p, pablo.I16,
		p, n, pablo.U32, pablo.F64, pablo.I32, p, n, pablo.U16, n)
	try := func(f crowded) string {
		return fmt.Sprint(f(context.WithValue(t.Context(), key{}, "ours"), -1, "two", 3.5, []uint16{4, 4}, true, 250,
			new(7), -8, []byte{9}, 1<<31, 11.25, -12, "", 65535, math.MinInt64))
	}
	inEachWay(t, m, func(t *testing.T, code *pablo.Code) {
		if got, want := try(bind[crowded](t, code, "f")), try(g); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

func TestFloatsBeyondTheRegistersPassBothWays(t *testing.T) {
	g := func(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p float64) (float64, float64) {
		return a + 2*b + 3*c + 4*d + 5*e + 6*f + 7*g + 8*h, i + 2*j + 3*k + 4*l + 5*m + 6*n + 7*o + 8*p
	}
	floats := slices.Repeat([]pablo.Type{pablo.F64}, 16)
	inEachWay(t, forward(g, floats[:2], floats...), func(t *testing.T, code *pablo.Code) {
		f := bindLike(t, code, "f", g)
		if x, y := f(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16); x != 204 || y != 492 {
			t.Errorf("got %v and %v", x, y)
		}
	})
}

func deepen(n int) int {
	var ballast [64]int
	if ballast[n%64] = 1; n == 0 {
		runtime.GC()
		return 0
	}
	return deepen(n-1) + ballast[n%64]
}

func TestCallbackMayBlockGrowItsStackAndCallAgain(t *testing.T) {
	var f func(int) int
	g := func(n int) int {
		if n == 0 {
			return deepen(5000)
		}
		answer := make(chan int)
		go func() { answer <- f(0) }()
		return f(n-1) + <-answer
	}
	inEachWay(t, relay(g), func(t *testing.T, code *pablo.Code) {
		if f = bindLike(t, code, "f", g); f(3) != 4*5001+3 {
			t.Errorf("got %d", f(3))
		}
	})
}

func TestCallbackEndsTheCall(t *testing.T) {
	refusal := errors.New("no")
	g := func(n int) (int, error) {
		switch n {
		case 1:
			return 0, refusal
		case 2:
			panic(refusal)
		case 3:
			runtime.Goexit()
		}
		return n, nil
	}
	inEachWay(t, relay(g), func(t *testing.T, code *pablo.Code) {
		f := find(t, code, "f")
		if _, err := f.Call(t.Context(), pablo.Int(1)); err != refusal {
			t.Errorf("the error is %v", err)
		}
		if got := panicOf(func() { _, _ = f.Call(t.Context(), pablo.Int(2)) }); got != refusal {
			t.Errorf("the panic is %v", got)
		}
		var group sync.WaitGroup
		group.Go(func() { t.Errorf("a goroutine that has exited gets %v", call(t, code, "f", pablo.Int(3))) })
		if group.Wait(); call(t, code, "f", pablo.Int(4)).Int() != 5 {
			t.Error("the next call is wrong")
		}
	})
}

func TestStopWithinACallbackBelongsToTheInnerCall(t *testing.T) {
	var p progress
	inner := find(t, load(t, spinner(), &pablo.Options{Safepoints: true}), "outer")
	outer := find(t, load(t, relay(func(ctx context.Context, _ int) (int, error) {
		_, err := inner.Call(ctx, p.args()...)
		return 0, err
	}), &pablo.Options{Safepoints: true}), "f")
	_, err := outer.Call(p.cancelOnceRunning(t), pablo.Int(0))
	stop := stopOf(t, err, context.Canceled)
	_, err = outer.Resume(t.Context(), stop)
	wantError(t, err, "must be resumed by")
	p.end.Store(1)
	if _, err := inner.Resume(t.Context(), stop); err != nil {
		t.Error(err)
	}
}

func TestMemoryFromACallbackLastsForTheCallAndItsResumption(t *testing.T) {
	const count = 20
	var cancel context.CancelFunc
	var m pablo.Module
	m.Import("fresh", func(n int) *[100]int {
		if runtime.GC(); n == count/2 {
			cancel()
		}
		return &[100]int{n}
	})
	b := m.Func("f", pablo.I64)
	first, total := b.Var("first", b.Call("fresh", b.Int(pablo.I64, 1000))), b.Var("total", b.Int(pablo.I64, 0))
	b.For(b.Int(pablo.I64, count), func(i pablo.Value) {
		both := b.Add(b.Load(pablo.I64, b.Call("fresh", i)), b.Load(pablo.I64, b.Get(first)))
		b.Set(total, b.Add(b.Get(total), both))
	})
	b.Return(b.Get(total))
	for _, execution := range executions {
		f := find(t, load(t, &m, &pablo.Options{Safepoints: true, Execution: execution}), "f")
		ctx, stopIt := context.WithCancel(t.Context())
		cancel = stopIt
		got, err := f.Call(ctx)
		if stop, ok := errors.AsType[*pablo.Stop](err); ok {
			runtime.GC()
			got, err = f.Resume(t.Context(), stop)
		}
		if stopIt(); err != nil || got.Int() != count*1000+count*(count-1)/2 {
			t.Errorf("got %v and the error %v", got, err)
		}
	}
}

// Where one function cannot jump to another, Go calls it. That call must not take the memory with it when it ends.
func TestMemoryFromACallbackOutlastsTheImportedFuncThatGotIt(t *testing.T) {
	for _, inner := range executions {
		for _, outer := range executions {
			var made weak.Pointer[[100]int]
			library := load(t, forward(func() *[100]int {
				p := new([100]int)
				made = weak.Make(p)
				return p
			}, []pablo.Type{pablo.Ptr}), &pablo.Options{Execution: inner})
			var m pablo.Module
			m.Import("fresh", find(t, library, "f"))
			m.Import("isAlive", func() bool { runtime.GC(); return made.Value() != nil })
			b := m.Func("f", pablo.I1)
			b.Call("fresh")
			b.Return(b.Call("isAlive"))
			if !call(t, load(t, &m, &pablo.Options{Execution: outer}), "f").Bool() {
				t.Errorf("Execution %d calling %d: the memory was freed during the call", outer, inner)
			}
		}
	}
}

func TestLLVMCallsGoByNameAndByPointer(t *testing.T) {
	source := pablo.LLVM{Text: `
		@base = external global i64
		@hook = global ptr @narrow
		declare signext i8 @narrow(i8 signext, i1 zeroext)
		declare { ptr, i64 } @word()
		define i64 @f(i8 %x) {
		  %hook = load volatile ptr, ptr @hook
		  %a = call signext i8 %hook(i8 signext %x, i1 zeroext true)
		  %word = call { ptr, i64 } @word()
		  %length = extractvalue { ptr, i64 } %word, 1
		  %base = load i64, ptr @base
		  %b = sext i8 %a to i64
		  %c = add i64 %b, %length
		  %d = add i64 %c, %base
		  ret i64 %d
		}`}
	base := new(int64(1000))
	t.Cleanup(func() { runtime.KeepAlive(base) })
	imports := pablo.Imports{
		"narrow": func(x int8, negate bool) int8 { return map[bool]int8{true: -x}[negate] },
		"word":   func() string { return "four" }, "base": uintptr(unsafe.Pointer(base)), "unused": 5,
	}
	for _, execution := range executions {
		code := load(t, source, &pablo.Options{Imports: &imports, Execution: execution})
		if got := call(t, code, "f", pablo.Int(100)); got.Int() != 904 {
			t.Errorf("got %v", got)
		}
	}
}

func TestCodeCallsOtherCode(t *testing.T) {
	var m pablo.Module
	m.Import("seven", func() int { return 7 })
	b := m.Func("divide", pablo.I64, pablo.I64)
	b.Return(b.Div(b.Call("seven"), b.Param(0)))
	for _, inner := range executions {
		for _, outer := range executions {
			library := load(t, &m, &pablo.Options{Execution: inner})
			code := load(t, relay(find(t, library, "divide")), &pablo.Options{Execution: outer})
			if got := call(t, code, "f", pablo.Int(2)); got.Int() != 4 {
				t.Errorf("got %v", got)
			}
			_, err := find(t, code, "f").Call(t.Context(), pablo.Int(0))
			if fault, ok := errors.AsType[*pablo.Fault](err); !ok || fault.Kind != pablo.DivisionByZero {
				t.Errorf("got the error %v", err)
			}
			wantError(t, err, "divide")
			_ = library.Close()
			if got, err := find(t, code, "f").Call(t.Context(), pablo.Int(1)); got.Int() != 8 && err != pablo.ErrClosed {
				t.Errorf("after Close, got %v and the error %v", got, err)
			}
			if _, err := pablo.Compile(relay(find(t, library, "divide")), nil); !errors.Is(err, pablo.ErrClosed) {
				t.Errorf("importing closed code gives %v", err)
			}
		}
	}
}

func TestCodeCallsTheCLibrary(t *testing.T) {
	t.Setenv("CC", testenv.CC(t))
	t.Setenv("CGO_ENABLED", "1")
	got := testenv.Run(t, ".", testenv.Tool(t, "go"), "run", "./testdata/libc")
	if want := "[9 5 3 1] 4 sorted, 2.5\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWrongImportsAreRefused(t *testing.T) {
	for _, c := range []struct {
		declaration string
		meaning     any
		want        string
	}{
		{"declare i64 @g(i64)", func(int32) int { return 0 },
			"it is a func(int32) int, which is a func(I32) I64, but the source declares a func(I64) I64"},
		{"declare void @g(double)", func(int) {}, "declares a func(F64)"},
		{"declare void @g()", func() int { return 0 }, "declares a func()"},
		{"declare void @g(i32, ...)", func(int32) {}, "it is variadic"},
		{"declare win64cc void @g(i64)", func(int) {}, "System V"},
		{"declare void @g(i128)", func(int, int) {}, "not a scalar"},
		{"declare void @g()", func(...int) {}, "is variadic"},
		{"declare void @g()", func(map[int]int) {}, "parameter 1 of func(map[int]int) is not a bool"},
		{"declare void @g()", func() (a, b, c int) { return }, "more than two"},
		{"declare void @g()", 5, "it is a int, and not a function"},
		{"declare void @g()", nil, "it is nil"},
		{"declare void @g()", (func())(nil), "it is nil"},
		{"declare void @g()", (*pablo.Func)(nil), "it is nil"},
		{"declare void @g()", uintptr(0), "null"},
		{"@g = external global i8", func() {}, "as data"},
	} {
		source := pablo.LLVM{Text: c.declaration + "\ndefine ptr @f() { ret ptr @g }"}
		_, err := pablo.Compile(source, &pablo.Options{Imports: &pablo.Imports{"g": c.meaning}})
		wantError(t, err, `"g" cannot be imported: `)
		wantError(t, err, c.want)
	}
	_, err := pablo.Compile(relay("text"), nil)
	wantError(t, err, `Module.Import: "g" cannot be imported: it is a string`)
	_, err = pablo.Compile(relay(func(int) int { return 0 }),
		&pablo.Options{Imports: &pablo.Imports{"g": func(uint) int { return 0 }}})
	wantError(t, err, "func(U64) I64, but the source declares a func(I64) I64")
	_, err = pablo.Compile(pablo.LLVM{Text: "declare i8 @sin()\ndefine ptr @f() { ret ptr @sin }"}, nil)
	wantError(t, err, `"sin" must be imported, or else declared as in math.h: func(F64) F64`)
}

func TestMathIntrinsicsLoad(t *testing.T) {
	const x, y = 0.625, 2.5 // the arguments, as far as it takes any
	unary := map[string]func(float64) float64{
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "exp": math.Exp, "exp2": math.Exp2,
		"log": math.Log, "log2": math.Log2, "log10": math.Log10, "sqrt": math.Sqrt, "floor": math.Floor,
		"ceil": math.Ceil, "trunc": math.Trunc, "round": math.Round, "roundeven": math.RoundToEven,
		"rint": math.RoundToEven, "nearbyint": math.RoundToEven,
	}
	const second = "\n%r = extractvalue {T, T} %both, 1"
	bodies := map[string]float64{
		"%r = call T @llvm.exp10.S(T %x)":            math.Pow(10, x),
		"%r = call T @llvm.pow.S(T %x, T %y)":        math.Pow(x, y),
		"%r = call T @llvm.powi.S.i32(T %y, i32 -3)": math.Pow(y, -3),
		"%r = call T @llvm.atan2.S(T %x, T %y)":      math.Atan2(x, y),
		"%r = call T @llvm.fma.S(T %x, T %y, T %y)":  x*y + y,
		"%r = call T @llvm.ldexp.S.i32(T %x, i32 4)": 16 * x,
		"%r = frem T %x, %y":                         x,

		"%both = call {T, T} @llvm.sincos.S(T %x)" + second:                                  math.Cos(x),
		"%both = call {T, T} @llvm.modf.S(T %y)" + second:                                    2,
		"%both = call {T, i32} @llvm.frexp.S.i32(T %y)\n%r = extractvalue {T, i32} %both, 0": x,
	}
	for name, f := range unary {
		bodies["%r = call T @llvm."+name+".S(T %x)"] = f(x)
	}
	for name, want := range map[string]float64{"lround": 3, "llround": 3, "lrint": 2, "llrint": 2} {
		bodies["%n = call i64 @llvm."+name+".i64.S(T %y)\n%r = sitofp i64 %n to T"] = want
	}
	for typ, suffix := range map[string]string{"float": "f32", "double": "f64"} {
		var text strings.Builder
		for body := range bodies {
			fmt.Fprintf(&text, "define T @%q(T %%x, T %%y) {\n%s\nret T %%r\n}\n", nameOfBody(body), body)
		}
		source := pablo.LLVM{Text: strings.NewReplacer("T", typ, "S", suffix).Replace(text.String())}
		inEachWay(t, source, func(t *testing.T, code *pablo.Code) {
			for body, want := range bodies {
				got := call(t, code, nameOfBody(body), pablo.Float(x), pablo.Float(y)).Float()
				if math.Abs(got-want) > map[string]float64{"float": 1e-6, "double": 1e-14}[typ] {
					t.Errorf("%s of %s: got %v, want %v", body, typ, got, want)
				}
			}
		})
	}
}

func nameOfBody(body string) string { return fmt.Sprintf("%x", body) }

func TestMathStoresOnlyWhereItMay(t *testing.T) {
	source := pablo.LLVM{Text: `
		@fixed = constant double 0.0
		declare double @modf(double, ptr)
		define double @f(i64 %which) {
		  %first = icmp eq i64 %which, 0
		  %p = select i1 %first, ptr null, ptr @fixed
		  %r = call double @modf(double 1.5, ptr %p)
		  ret double %r
		}`}
	inEachWay(t, source, func(t *testing.T, code *pablo.Code) {
		for which := range 2 {
			wantFault(t, code, "f", which, pablo.BadAddress)
		}
	})
}
