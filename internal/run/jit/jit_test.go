package jit

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"pablo/internal/obj"
)

func function(name, code string, relocs ...obj.Reloc) obj.Symbol {
	b, err := hex.DecodeString(strings.ReplaceAll(code, " ", ""))
	if err != nil {
		panic(err)
	}
	return obj.Symbol{
		Name: name, Kind: obj.Function, Defined: true, Code: &obj.Code{
			Align: 16, Bytes: b, TextSize: len(b), Relocs: relocs,
		},
	}
}

func load(t testing.TB, f *obj.File) *Module {
	t.Helper()
	if !Supported() {
		t.Skip(ErrUnsupported)
	}
	m, err := Load(f)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := m.Close(); err != nil {
			t.Error(err)
		}
	})
	return m
}

func find(t testing.TB, m *Module, name string) Func {
	t.Helper()
	f, err := m.Func(name)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func loadFunc(t testing.TB, code string) Func {
	t.Helper()
	var f obj.File
	f.Add(function("f", code))
	return find(t, load(t, &f), "f")
}

func call(t testing.TB, f Func, args ...Arg) Result {
	t.Helper()
	r, err := f.Call(args...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

const (
	addCode = "48 8d 04 37  c3" // lea rax, [rdi+rsi]; ret
	// mov dword [rdi], 1; wait: cmp dword [rdi], 2; jne wait; mov eax, 7; ret
	waitCode = "c7 07 01000000  83 3f 02  75 fb  b8 07000000  c3"
)

func TestArguments(t *testing.T) {
	var args []Arg
	for i := range 10 {
		args = append(args, Int(uint64(100+i)), Float64(float64(i)))
	}
	for _, c := range []struct {
		code  string
		check func(Result) bool
	}{
		{addCode, func(r Result) bool { return r.Int() == 201 }},
		{"48 89 c8  c3", func(r Result) bool { return r.Ints == [2]uint64{103, 102} }}, // mov rax, rcx
		{"4c 89 c0  4c 89 ca  c3", func(r Result) bool {
			return r.Ints == [2]uint64{104, 105}
		}}, // mov rax, r8; mov rdx, r9
		{"f2 0f 58 c7  c3", func(r Result) bool { return r.Float64() == 7 }},  // addsd xmm0, xmm7
		{"f2 0f 5a c3  c3", func(r Result) bool { return r.Float32() == 3 }},  // cvtsd2ss xmm0, xmm3
		{"48 8b 44 24 08  c3", func(r Result) bool { return r.Int() == 106 }}, // mov rax, [rsp+8]
		{"f2 0f 10 44 24 20  c3", func(r Result) bool {
			return r.Float64() == 8
		}}, // movsd xmm0, [rsp+32]
		{"48 8b 44 24 28  c3", func(r Result) bool { return r.Int() == 109 }}, // mov rax, [rsp+40]
		{"48 89 e0  c3", func(r Result) bool { return r.Int()%16 == 8 }},      // mov rax, rsp
	} {
		if r := call(t, loadFunc(t, c.code), args...); !c.check(r) {
			t.Errorf("%s gave %v", c.code, r)
		}
	}
	if r := call(t, loadFunc(t, "f3 0f 59 c1  c3"), Float32(1.5), Float32(3)); r.Float32() != 4.5 { // mulss xmm0, xmm1
		t.Errorf("1.5 * 3 = %v", r.Float32())
	}
}

func TestLinking(t *testing.T) {
	var f obj.File
	table := f.Add(obj.Symbol{
		Name: "table", Defined: true, ReadOnly: true, Size: 24, Align: 8,
		Chunks: []obj.Chunk{{Offset: 8, Bytes: []byte{42}}},
	})
	second := f.Add(obj.Symbol{Name: "second", Kind: obj.Alias, Defined: true, Target: table, Offset: 8})
	pointer := f.Add(obj.Symbol{
		Name: "pointer", Defined: true, Size: 8, Align: 8, Relocs: []obj.Reloc{{Symbol: second}},
	})
	absent := f.Add(obj.Symbol{Name: "absent", Linkage: obj.Weak})
	counter := f.Add(obj.Symbol{Name: "counter", Defined: true, Size: 8, Align: 8})
	// mov rax, [pointer@GOT]; mov rax, [rax]; mov rax, [rax]; mov rdx, [absent@GOT]; ret
	read := f.Add(function("read", "48 8b 05 00000000  48 8b 00  48 8b 00  48 8b 15 00000000  c3",
		obj.Reloc{
			Offset: 3, Addend: -4, Symbol: pointer, Kind: obj.GOTPC32,
		}, obj.Reloc{Offset: 16, Addend: -4, Symbol: absent, Kind: obj.GOTPC32}))
	f.Add(function("main", "e9 00000000", obj.Reloc{Offset: 1, Addend: -4, Symbol: read, Kind: obj.PLT32}))
	toCounter := obj.Reloc{Offset: 2, Addend: -4, Symbol: counter, Kind: obj.PC32}
	f.Constructors = []obj.Initializer{
		{Function: f.Add(function("double", "d1 25 00000000  c3", toCounter)), Priority: 200},
		{Function: f.Add(function("increment", "ff 05 00000000  c3", toCounter)), Priority: 101},
	}
	m := load(t, &f)
	if r := call(t, find(t, m, "main")); r.Ints != [2]uint64{42, 0} {
		t.Errorf("main returned %v", r.Ints)
	}
	if b, err := m.Data("counter"); err != nil || binary.LittleEndian.Uint64(b) != 2 {
		t.Errorf("after the constructors, counter = %v, %v", b, err)
	}
	if _, err := m.Func("counter"); err == nil {
		t.Error("a variable was taken for a function")
	}
	if maps, _ := os.ReadFile("/proc/self/maps"); bytes.Contains(maps, []byte(" rwx")) {
		t.Errorf("a page is writable and executable:\n%s", maps)
	}
}

func tailCalls(names ...string) *obj.File {
	var f obj.File
	f.Add(obj.Symbol{Name: "unused"})
	for _, name := range names {
		target := f.Add(obj.Symbol{Name: name, Kind: obj.Function})
		f.Add(function("to_"+name, "e9 00000000", obj.Reloc{Offset: 1, Addend: -4, Symbol: target, Kind: obj.PLT32}))
	}
	return &f
}

func TestUndefinedSymbols(t *testing.T) {
	want := `undefined symbols: "puts", "exit"`
	if !Supported() {
		want = ErrUnsupported.Error()
	}
	if _, err := Load(tailCalls("puts", "memcpy", "exit")); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestLibrary(t *testing.T) {
	m := load(t, tailCalls("memmove", "memset", "memcmp"))
	move, set, compare := find(t, m, "to_memmove"), find(t, m, "to_memset"), find(t, m, "to_memcmp")
	for _, n := range []int{0, 1, 15, 16, 17, 32, 47, 511, 512, 700} {
		for _, to := range []int{0, 780, 799, 800, 801, 816, 820, 1600} {
			const from = 800
			got := make([]byte, 2400)
			for i := range got {
				got[i] = byte(i * 7)
			}
			want := bytes.Clone(got)
			sign := int32(call(t, compare, Slice(got[to:]), Slice(got[from:]), Int(uint64(n))).Int())
			if int(min(max(sign, -1), 1)) != bytes.Compare(want[to:to+n], want[from:from+n]) {
				t.Errorf("memcmp of %d bytes at %d gave %d", n, to, sign)
			}
			copy(want[to:], want[from:from+n])
			r := call(t, move, Slice(got[to:]), Slice(got[from:]), Int(uint64(n)))
			if !bytes.Equal(got, want) || r.Int() != uint64(addressOf(got[to:])) {
				t.Errorf("memmove of %d bytes to %d is wrong", n, to)
			}
			copy(want[to:], bytes.Repeat([]byte{9}, n))
			r = call(t, set, Slice(got[to:]), Int(0x109), Int(uint64(n)))
			if !bytes.Equal(got, want) || r.Int() != uint64(addressOf(got[to:])) {
				t.Errorf("memset of %d bytes at %d is wrong", n, to)
			}
		}
	}
}

func TestFaults(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux recovers from faults")
	}
	for code, want := range map[string]string{
		// clobbers rbp, r14 and rbx
		"31 ed  45 31 f6  31 db  48 8b 45 08": "bad memory access (address 0x8) in native code at f+0x7",
		"31 c9  f7 f1":                        "division by zero or overflow in native code at f+0x2",
		"0f 0b":                               "trap or illegal instruction in native code at f+0x0",
		"e8 fbffffff":                         "stack overflow in native code at f+0x0",
		"88 05 faffffff":                      "bad memory access", // writes to its own code
	} {
		_, err := loadFunc(t, code).Call()
		if fault := new(*Fault); !errors.As(err, fault) || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}

	read := loadFunc(t, "8a 04 37  c3") // mov al, [rdi+rsi]
	for edge, outside := range map[Edge]int{GuardAfter: 24, GuardBefore: -1} {
		b, err := NewBuffer(24, edge)
		if err != nil {
			t.Fatal(err)
		}
		call(t, read, Slice(b.Words()), Int(0))
		call(t, read, Slice(b.Words()), Int(23))
		if _, err := read.Call(Slice(b.Bytes), Int(uint64(outside))); err == nil {
			t.Errorf("byte %d of 24 could be read", outside)
		}
		if err := b.Close(); err != nil {
			t.Error(err)
		}
	}

	defer func() {
		if _, ok := recover().(runtime.Error); !ok {
			t.Error("Go's own faults no longer panic")
		}
	}()
	t.Log(*(*int)(escape.pointer))
}

// The call ends only after collections, profiling signals and Close have all happened during it.
func TestLongCall(t *testing.T) {
	wait := loadFunc(t, waitCode)
	if err := pprof.StartCPUProfile(io.Discard); err == nil {
		defer pprof.StopCPUProfile()
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var state atomic.Int32
	var calls sync.WaitGroup
	calls.Go(func() {
		if r, err := wait.Call(Pointer(unsafe.Pointer(&state))); err != nil || r.Int() != 7 {
			t.Errorf("got %d, %v", r.Int(), err)
		}
	})
	for state.Load() != 1 {
		runtime.Gosched()
	}
	if err := wait.module.Close(); err != nil {
		t.Error(err)
	}
	for range 5 {
		runtime.GC()
		runtime.Stack(make([]byte, 1<<16), true)
		time.Sleep(20 * time.Millisecond)
	}
	if _, err := wait.Call(); !errors.Is(err, ErrClosed) {
		t.Errorf("a call after Close gave %v", err)
	}
	state.Store(2)
	calls.Wait()
	if !wait.module.unmapped.Load() {
		t.Error("the last call did not free the module")
	}
}

func TestCallsRaceWithClose(t *testing.T) {
	const workers = 8
	if err := pprof.StartCPUProfile(io.Discard); err == nil {
		defer pprof.StopCPUProfile()
	}
	for round := range 200 {
		add := loadFunc(t, addCode)
		var calls sync.WaitGroup
		for worker := range uint64(workers) {
			calls.Go(func() {
				for i := range uint64(500) {
					if r, err := add.Call(Int(worker), Int(i)); !errors.Is(err, ErrClosed) &&
						(err != nil || r.Int() != worker+i) {
						t.Errorf("%d + %d = %d, %v", worker, i, r.Int(), err)
					}
				}
			})
		}
		if round%10 == 0 {
			runtime.GC()
		}
		runtime.Gosched()
		if err := add.module.Close(); err != nil {
			t.Error(err)
		}
		calls.Wait()
		if !add.module.unmapped.Load() {
			t.Fatal("the module leaked")
		}
	}
	count := 0
	for s := stacks.Load(); s != nil; s = s.next {
		count++
	}
	if count > 2*workers {
		t.Errorf("%d stacks for %d goroutines", count, workers)
	}
}

func BenchmarkCall(b *testing.B) {
	add := loadFunc(b, addCode)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := add.Call(Int(1), Int(2)); err != nil {
			b.Fatal(err)
		}
	}
}
