package pablo_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pablo"
)

const stressGoroutines = 16

// load compiles a source for the length of a test.
func load(t testing.TB, source pablo.Source, o *pablo.Options) *pablo.Code {
	t.Helper()
	code, err := pablo.Compile(source, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := code.Close(); err != nil {
			t.Error(err)
		}
	})
	return code
}

func find(t testing.TB, code *pablo.Code, name string) *pablo.Func {
	t.Helper()
	f, err := code.Func(name)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func call(t testing.TB, code *pablo.Code, name string, args ...pablo.Scalar) pablo.Scalar {
	t.Helper()
	result, err := find(t, code, name).Call(t.Context(), args...)
	if err != nil {
		t.Fatalf("%s%v: %v", name, args, err)
	}
	return result
}

type way struct {
	name    string
	options pablo.Options
}

var efforts = []way{
	{"Full", pablo.Options{Verify: true}},
	{"Quick", pablo.Options{Effort: pablo.Quick, CPU: pablo.Baseline, Verify: true}},
	{"Safepoints", pablo.Options{Safepoints: true, Verify: true}},
	{"Least", pablo.Options{Effort: pablo.Least, Verify: true}},
}

// atEachEffort compiles a source in each way, with the compiler checking itself.
func atEachEffort(t *testing.T, source pablo.Source, check func(*testing.T, *pablo.Code)) {
	t.Helper()
	for _, way := range efforts {
		t.Run(way.name, func(t *testing.T) { check(t, load(t, source, &way.options)) })
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

func wantFault(t *testing.T, code *pablo.Code, name string, argument int, kind pablo.FaultKind) {
	t.Helper()
	_, err := find(t, code, name).Call(t.Context(), pablo.Int(argument))
	if fault, ok := errors.AsType[*pablo.Fault](err); !ok || fault.Kind != kind {
		t.Errorf("%s(%d): got %v, want %v", name, argument, err, kind)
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
		args = append(args, []pablo.Scalar{
			pablo.Int(-i), pablo.Float(float64(i) / 4), pablo.Int(i), pablo.Float(-float64(i)), pablo.Bool(i%2 == 0),
		}[i%5])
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
			wantError(t, err, fmt.Sprintf("argument 1 of %s has the type %[1]s, which cannot take the %v %v",
				name, arg.Type(), arg))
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
	add("load", pablo.BadAddress, func(b builder, zero value) {
		b.Return(b.Load(pablo.I64, b.Bitcast(pablo.Ptr, zero)))
	})
	add("store", pablo.BadAddress, func(b builder, zero value) { b.Store(b.Address("constant"), b.Int(pablo.U8, 2)) })
	add("unused quotient", pablo.DivisionByZero, func(b builder, zero value) { b.Div(zero, zero) })
	add("remainder", pablo.DivisionByZero, func(b builder, zero value) {
		b.Rem(b.Int(pablo.U8, 1), b.Int(pablo.U8, 0))
	})
	add("trap", pablo.Trapped, func(b builder, zero value) { b.Trap() })
	add("recursion", pablo.StackOverflow, func(b builder, zero value) {
		b.Return(b.OnesCount(b.Call("recursion", zero)))
	})
	m.Declare("memset", pablo.Ptr, pablo.Ptr, pablo.I32, pablo.I64)
	add("large frame", pablo.StackOverflow, func(b builder, zero value) {
		b.Return(b.Bitcast(pablo.I64,
			b.Call("memset", b.Local(100<<20), b.Int(pablo.I32, 0), b.Int(pablo.I64, 100<<20))))
	})
	inEachWay(t, &m, func(t *testing.T, code *pablo.Code) {
		for name, kind := range kinds {
			_, err := find(t, code, name).Call(t.Context(), pablo.Int(0))
			if fault, ok := errors.AsType[*pablo.Fault](err); !ok || fault.Kind != kind ||
				fault.Function != name || code.IsNative() && !strings.Contains(err.Error(), name+"+0x") {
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
	needNative(t)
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

const sumAndMix = `
	%sum = add %a, %b
	%moved = shl %a, 3
	%mix = xor %moved, %b`

func loadKernel(t testing.TB, p pablo.Program) *pablo.Kernel {
	t.Helper()
	kernel, err := pablo.CompileKernel(p, &pablo.Options{Verify: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = kernel.Close() })
	return kernel
}

// numberOf reads words, the lowest first.
func numberOf(words []uint64) *big.Int {
	n := new(big.Int)
	for _, word := range slices.Backward(words) {
		n.Lsh(n, 64).Or(n, new(big.Int).SetUint64(word))
	}
	return n
}

func TestKernelsAgreeWithMathBig(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, width := range []int64{1, 63, 64, 65, 256, 1000, 20_001} {
		kernel := loadKernel(t, pablo.Program{
			Text: sumAndMix, Width: width, Inputs: []string{"b", "a"}, Outputs: []string{"sum", "mix"},
		})
		if got := fmt.Sprint(kernel.Width(), kernel.Inputs(), kernel.Outputs()); got != fmt.Sprint(width,
			" [b a] [sum mix]") {
			t.Fatal(got)
		}
		words, modulus := int(width+63)/64, new(big.Int).Lsh(big.NewInt(1), uint(width))
		in, out := make([]uint64, 2*words), make([]uint64, 2*words)
		for i := range in {
			in[i], out[i] = r.Uint64(), r.Uint64()
		}
		b, a := numberOf(in[:words]), numberOf(in[words:])
		sum, mix := new(big.Int).Add(a, b), new(big.Int).Lsh(a, 3)
		want := fmt.Sprint([]*big.Int{sum.Mod(sum, modulus), mix.Mod(mix.Xor(mix, b), modulus)}, nil)

		err := kernel.RunWords(t.Context(), in, out)
		if fmt.Sprint([]*big.Int{numberOf(out[:words]), numberOf(out[words:])}, err) != want {
			t.Errorf("width %d: RunWords is wrong (error %v)", width, err)
		}
		negative := a.Sub(a, new(big.Int).Lsh(modulus, 64))
		if outputs, err := kernel.Run(t.Context(), b, negative); fmt.Sprint(outputs, err) != want {
			t.Errorf("width %d: Run is wrong (error %v)", width, err)
		}
	}
}

func TestKernelRefuses(t *testing.T) {
	kernel, one, words := loadKernel(t, pablo.Program{Text: sumAndMix, Width: 128}), big.NewInt(1), make([]uint64, 8)
	_, err := kernel.Run(t.Context(), one)
	wantError(t, err, "kernel has 2 inputs")
	_, err = kernel.Run(t.Context(), one, nil)
	wantError(t, err, "input 2 of kernel is nil")
	wantError(t, kernel.RunWords(t.Context(), words[:3], words[4:]),
		"takes 4 words and gives 4, but the buffers hold 3 and 4")
	wantError(t, kernel.RunWords(t.Context(), words[:4], words[3:7]), "overlap")

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := kernel.RunWords(cancelled, words[:4], words[4:]); !errors.Is(err, context.Canceled) {
		t.Errorf("with a cancelled context: %v", err)
	}
	if err := errors.Join(kernel.Close(), kernel.Close()); err != nil {
		t.Error(err)
	}
	if _, err := kernel.Run(t.Context(), one, one); !errors.Is(err, pablo.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}
