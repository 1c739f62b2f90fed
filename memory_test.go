package pablo_test

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"pablo"
)

type (
	tariff struct {
		open  bool
		rates [3]float32
	}
	order struct {
		Kind  uint8
		Item  string
		Count int
		*tariff
		Cost float64
	}
)

func TestRefsFollowGoTypes(t *testing.T) {
	var m pablo.Module
	b := m.Func("price", pablo.I64, pablo.Ptr)
	orders, letters := b.Ref(reflect.TypeFor[[]order](), b.Param(0)), b.Var("letters", b.Int(pablo.I64, 0))
	b.For(orders.Len(), func(i value) {
		o := orders.Index(i)
		b.If(o.Field("open").Load(), func() {
			rate := o.Field("rates").Index(o.Field("Kind").Load()).Load()
			o.Field("Cost").Store(b.Mul(b.Convert(pablo.F64, rate), b.Convert(pablo.F64, o.Field("Count").Load())))
		}, nil)
		last := o.Field("Item").Index(b.Sub(o.Field("Item").Len(), b.Int(pablo.I64, 1)))
		b.Set(letters, b.Add(b.Get(letters), b.Convert(pablo.I64, last.Load())))
	})
	b.Return(b.Get(letters))

	inEachWay(t, &m, func(t *testing.T, code *pablo.Code) {
		open, closed := &tariff{true, [3]float32{1, 2, 0.5}}, &tariff{}
		orders := []order{{2, "tea", 7, open, 0}, {0, "bun", 3, closed, -1}, {1, "x", -4, open, 0}}
		got := call(t, code, "price", pablo.Pointer(&orders))
		if got.Int() != 'a'+'n'+'x' || orders[0].Cost != 3.5 || orders[1].Cost != -1 || orders[2].Cost != -8 {
			t.Errorf("got %v and %v", got, orders)
		}
		for _, bad := range []order{{3, "tea", 1, open, 0}, {0, "", 1, open, 0}} {
			if runtime.GOOS != "linux" {
				break // a trap ends the process
			}
			_, err := find(t, code, "price").Call(t.Context(), pablo.Pointer(&[]order{bad}))
			if fault, ok := errors.AsType[*pablo.Fault](err); !ok || fault.Kind != pablo.Trapped {
				t.Errorf("an index is out of range in %v, but got %v", bad, err)
			}
		}
	})
}

func TestStridesGoEitherWay(t *testing.T) {
	var m pablo.Module
	for _, stride := range []int{-6, 0, 1, 6} {
		b := m.Func(fmt.Sprint(stride), pablo.U8, pablo.Ptr, pablo.I8)
		b.Return(b.Load(pablo.U8, b.Stride(b.Offset(b.Param(0), 13), b.Param(1), stride)))
	}
	inEachWay(t, &m, func(t *testing.T, code *pablo.Code) {
		const letters = "abcdefghijklmnopqrstuvwxyz"
		for _, stride := range []int{-6, 0, 1, 6} {
			got := call(t, code, fmt.Sprint(stride), pablo.String(letters), pablo.Int(-2))
			if want := letters[13-2*stride]; got.Int() != int64(want) {
				t.Errorf("stride %d: got %v, want %d", stride, got, want)
			}
		}
	})
}

func TestCopyAndFill(t *testing.T) {
	lengths := []int{-1, 0, 1, 7, 16, 33, 600}
	var m pablo.Module
	for _, n := range append(lengths, 1000) {
		b := m.Func(fmt.Sprint(n), pablo.Void, pablo.Ptr, pablo.Ptr, pablo.I16)
		length := b.Param(2)
		if n != 1000 {
			length = b.Int(pablo.I16, int64(n))
		}
		b.Copy(b.Param(0), b.Param(1), length)
		b.Fill(b.Offset(b.Param(1), 700), b.Load(pablo.U8, b.Param(0)), length)
		b.Return()
	}
	inEachWay(t, &m, func(t *testing.T, code *pablo.Code) {
		for _, n := range lengths {
			for i, to := range []int{2, 9, 2, 9} {
				got := bytes.Repeat([]byte("0123456789abc"), 110)
				want, size := slices.Clone(got), max(n, 0)
				copy(want[to:], want[5:][:size])
				copy(want[705:], bytes.Repeat(want[to:][:1], size))
				call(t, code, fmt.Sprint([]int{n, 1000}[i/2]), pablo.Slice(got[to:]), pablo.Slice(got[5:]), pablo.Int(n))
				if !bytes.Equal(got, want) {
					t.Errorf("%d bytes to %d: got %s", n, to, got)
				}
			}
		}
	})
}

func TestStringsCompareAsInGo(t *testing.T) {
	long := strings.Repeat("long", 12)
	texts := []string{"", "a", "b", "ab", "a\x00", "\xff", "eleven long", "eleven lone", long + "a", long + "b"}
	var m pablo.Module
	for i, text := range texts {
		m.Data(fmt.Sprint("text", i), []byte(text))
		b := m.FuncMulti(fmt.Sprint(i), []pablo.Type{pablo.I1, pablo.I1, pablo.I64}, pablo.Ptr, pablo.U8)
		x, n, y, length := b.Param(0), b.Param(1), b.Address(fmt.Sprint("text", i)), b.Int(pablo.I64, int64(len(text)))
		b.Return(b.EqualBytes(x, n, y, length), b.EqualBytes(y, length, x, n), b.CompareBytes(x, n, y, length))
	}
	inEachWay(t, &m, func(t *testing.T, code *pablo.Code) {
		for i, y := range texts {
			for _, x := range texts {
				got, err := find(t, code, fmt.Sprint(i)).CallMulti(t.Context(), pablo.String(x), pablo.Int(len(x)))
				if want := fmt.Sprint([]any{x == y, x == y, strings.Compare(x, y)}); fmt.Sprint(got) != want {
					t.Errorf("%q and %q: got %v, %v, want %s", x, y, got, err, want)
				}
			}
		}
	})
}

func TestStringsDifferAtAnyPlace(t *testing.T) {
	var m pablo.Module
	b := m.Func("compare", pablo.I64, pablo.Ptr, pablo.Ptr, pablo.I64)
	b.Return(b.CompareBytes(b.Param(0), b.Param(2), b.Param(1), b.Param(2)))
	code := load(t, &m, nil)
	for n := range 50 {
		for at := range n + 1 {
			// The first difference decides against all that follow, and none past the end counts.
			x, y := bytes.Repeat([]byte{0x70}, 64), bytes.Repeat([]byte{0x70}, 64)
			copy(y[at:], append([]byte{0x90}, make([]byte, 63)...))
			for range 2 {
				got := call(t, code, "compare", pablo.Slice(x), pablo.Slice(y), pablo.Int(n))
				if want := bytes.Compare(x[:n], y[:n]); got.Int() != int64(want) {
					t.Errorf("%d bytes that differ at %d: got %v, want %d", n, at, got, want)
				}
				x, y = y, x
			}
		}
	}
}

func TestNoOverlapSparesALoadAndKeepsStoresForAStop(t *testing.T) {
	for promised, loads := range map[bool]int{false: 1, true: 0} {
		var m pablo.Module
		b := m.Func("f", pablo.I64, pablo.Ptr, pablo.Ptr, pablo.I1)
		if promised {
			b.NoOverlap(0, 1)
		}
		b.Store(b.Param(0), b.Int(pablo.I64, 1))
		b.Store(b.Param(1), b.Int(pablo.I64, 2))
		x := b.Load(pablo.I64, b.Param(0))
		b.Guard(b.Param(2), "go on")
		b.Store(b.Param(0), b.Int(pablo.I64, 3))
		b.Return(x)
		if graph := pablo.OptimizedGraph(t, &m, nil); strings.Count(graph, "Load") != loads {
			t.Errorf("want %d loads in\n%s", loads, graph)
		}
		inEachWay(t, &m, func(t *testing.T, code *pablo.Code) {
			var x, y int64
			_, err := find(t, code, "f").Call(t.Context(), pablo.Pointer(&x), pablo.Pointer(&y), pablo.Bool(false))
			if !errors.Is(err, pablo.ErrGuard) || x != 1 || y != 2 {
				t.Errorf("got %v, %d and %d", err, x, y)
			}
		})
	}
}

func TestAtomicsGiveWhatGoDoes(t *testing.T) {
	for _, typ := range []pablo.Type{pablo.I32, pablo.U64} {
		var m pablo.Module
		b := m.FuncMulti("f", []pablo.Type{typ, typ, typ, typ, pablo.I1, pablo.I1, typ}, pablo.Ptr)
		p, k := b.Param(0), func(n int64) value { return b.Int(typ, n) }
		b.AtomicStore(p, k(5))
		b.Return(b.AtomicAdd(p, k(2)), b.AtomicSwap(p, k(12)), b.AtomicAnd(p, k(6)), b.AtomicOr(p, k(9)),
			b.AtomicCompareAndSwap(p, k(4), k(1)), b.AtomicCompareAndSwap(p, k(13), k(2)), b.AtomicLoad(typ, p))
		var w atomic.Int32
		w.Store(5)
		want := fmt.Sprint([]any{
			w.Add(2), w.Swap(12), w.And(6), w.Or(9), w.CompareAndSwap(4, 1), w.CompareAndSwap(13, 2), w.Load(),
		})
		inEachWay(t, &m, func(t *testing.T, code *pablo.Code) {
			if got, err := find(t, code, "f").CallMulti(t.Context(), pablo.Pointer(new(uint64))); fmt.Sprint(got) != want {
				t.Errorf("%v: got %v, %v, want %s", typ, got, err, want)
			}
		})
	}
}

func TestAtomicsShareMemoryWithGo(t *testing.T) {
	const threads, rounds = 3, 20_000
	var m pablo.Module
	b := m.Func("count", pablo.Void, pablo.Ptr)
	b.For(b.Int(pablo.I64, rounds), func(value) {
		b.AtomicAdd(b.Param(0), b.Int(pablo.I64, 2))
		b.AtomicOr(b.Param(0), b.Int(pablo.I64, 1))
	})
	b.Return()
	inEachWay(t, &m, func(t *testing.T, code *pablo.Code) {
		var total atomic.Int64
		var group sync.WaitGroup
		for range threads {
			group.Go(func() { call(t, code, "count", pablo.Pointer(&total)) })
		}
		for range rounds {
			total.Add(2)
		}
		if group.Wait(); total.Load() != 2*(threads+1)*rounds+1 {
			t.Errorf("counted to %d", total.Load())
		}
	})
}
