package pablo_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"pablo"
)

func TestRemainderTests(t *testing.T) {
	t.Run("I8", checkRemainderTests[int8])
	t.Run("U8", checkRemainderTests[uint8])
	t.Run("I16", checkRemainderTests[int16])
	t.Run("U16", checkRemainderTests[uint16])
	t.Run("I32", checkRemainderTests[int32])
	t.Run("U32", checkRemainderTests[uint32])
	t.Run("I64", checkRemainderTests[int64])
	t.Run("U64", checkRemainderTests[uint64])
}

// checkRemainderTests tries the values at the ends of each progression. For bytes those are all.
func checkRemainderTests[T integer](t *testing.T) {
	typ := typeOf[T]()
	top := T(1) << (8*typ.Size() - 1)
	var m pablo.Module
	var cases [][2]T
	for _, c := range []T{3, 7, 8, 12, 100, ^T(6), ^T(7), top, top - 1, top + 2} {
		for _, r := range []T{0, 2, c - 1, c, ^T(1)} {
			for _, lanes := range []int{1, 4} {
				b := m.Func(fmt.Sprint(len(cases)), pablo.Void, pablo.Ptr, pablo.Ptr, pablo.I64)
				divisor, rest := constant(b, c), constant(b, r)
				if lanes > 1 {
					divisor, rest = b.Splat(divisor, lanes), b.Splat(rest, lanes)
				}
				b.For(b.Div(b.Param(2), b.Int(pablo.I64, int64(lanes))), func(i value) {
					x := b.Load(rest.Type(), b.Element(rest.Type(), b.Param(0), i))
					b.Store(b.Stride(b.Param(1), i, lanes), b.Convert(like(x, pablo.U8), b.Ne(b.Rem(x, divisor), rest)))
				})
				b.Return()
				cases = append(cases, [2]T{c, r})
			}
		}
	}
	if graph := pablo.OptimizedGraph(t, &m, &pablo.Options{Effort: pablo.Quick}); strings.Contains(graph, "Rem") {
		t.Errorf("a remainder is left in\n%s", graph)
	}
	code := load(t, &m, &pablo.Options{Verify: true})
	for name, it := range cases {
		c, r := it[0], it[1]
		var xs []T
		for _, around := range []T{0, top, c, -c, top / c * c, ^T(0) / c * c} {
			for i := range 256 {
				xs = append(xs, around+T(i-128))
			}
		}
		got := make([]bool, len(xs))
		call(t, code, fmt.Sprint(name), pablo.Slice(xs), pablo.Slice(got), pablo.Int(len(xs)))
		for i, x := range xs {
			if got[i] != (x%c != r) {
				t.Fatalf("%d %% %d != %d is %v", x, c, r, got[i])
			}
		}
	}
}

// filter adds up the prices of the rows whose quantity is below 24.
func filter(withIf bool, add func(b builder, x, y value) value) *pablo.Module {
	var m pablo.Module
	b := m.Func("sum", pablo.F64, pablo.Ptr, pablo.Ptr, pablo.I64)
	total := b.Var("total", b.Float(pablo.F64, 0))
	b.For(b.Param(2), func(i value) {
		passes := b.Lt(b.Load(pablo.F64, b.Element(pablo.F64, b.Param(0), i)), b.Float(pablo.F64, 24))
		more := func() value { return add(b, b.Get(total), b.Load(pablo.F64, b.Element(pablo.F64, b.Param(1), i))) }
		if withIf {
			b.If(passes, func() { b.Set(total, more()) }, nil)
		} else {
			b.Set(total, b.Select(passes, more(), b.Get(total)))
		}
	})
	b.Return(b.Get(total))
	return &m
}

func filterData(rows int) (quantities, prices []float64) {
	r := rand.New(rand.NewPCG(1, 2))
	for range rows {
		quantities, prices = append(quantities, float64(r.IntN(50))), append(prices, float64(r.IntN(1000))/4)
	}
	return quantities, prices
}

func filterInGo(quantities, prices []float64) (total float64) {
	for i, q := range quantities {
		if q < 24 {
			total += prices[i]
		}
	}
	return total
}

func TestFilterReadsOnlyTheRowsThatPass(t *testing.T) {
	quantities, prices := filterData(1003)
	for _, add := range []func(builder, value, value) value{builder.Add, builder.AddInAnyOrder} {
		inEachWay(t, filter(true, add), func(t *testing.T, code *pablo.Code) {
			got := call(t, code, "sum", pablo.Slice(quantities), pablo.Slice(prices), pablo.Int(len(prices)))
			if want := filterInGo(quantities, prices); got.Float() != want {
				t.Errorf("got %v, want %v", got, want)
			}
			none := make([]float64, 200)
			for i := range none {
				none[i] = []float64{24, math.NaN()}[i%2]
			}
			if got := call(t, code, "sum", pablo.Slice(none), pablo.Slice[float64](nil), pablo.Int(200)); got.String() != "0" {
				t.Errorf("got %v from no rows", got)
			}
		})
	}
}

func TestOnlyASumInAnyOrderIsRegrouped(t *testing.T) {
	v3 := &pablo.Options{CPU: pablo.V3}
	if graph := pablo.OptimizedGraph(t, filter(true, builder.AddInAnyOrder), v3); !strings.Contains(graph, "x f64>") {
		t.Errorf("no vectors in\n%s", graph)
	}
	graph := pablo.OptimizedGraph(t, filter(true, builder.Add), v3)
	if strings.Contains(graph, "x f64>") || strings.Count(graph, "Select") != 2 {
		t.Errorf("want a choice of address and one of term, and no vectors, in\n%s", graph)
	}
}

// BenchmarkLoopsAgainstGo gives the time for a row, and how many times as fast as Go that is.
func BenchmarkLoopsAgainstGo(b *testing.B) {
	const rows = 1 << 16
	against := func(name string, m *pablo.Module, inGo func() float64, args ...pablo.Scalar) {
		b.Run(name, func(b *testing.B) {
			f := find(b, load(b, m, nil), "sum")
			ours, theirs := time.Hour, time.Hour
			for b.Loop() {
				start := time.Now()
				got, err := f.Call(b.Context(), append(args, pablo.Int(rows))...)
				middle := time.Now()
				if want := inGo(); got.Float() != want {
					b.Fatalf("got %v, %v, want %v", got, err, want)
				}
				ours, theirs = min(ours, middle.Sub(start)), min(theirs, time.Since(middle))
			}
			b.ReportMetric(float64(ours)/rows, "ns/row")
			b.ReportMetric(float64(theirs)/float64(ours), "x-Go")
		})
	}
	quantities, prices := filterData(rows)
	inGo := func() float64 { return filterInGo(quantities, prices) }
	against("If", filter(true, builder.Add), inGo, pablo.Slice(quantities), pablo.Slice(prices))
	against("Select", filter(false, builder.Add), inGo, pablo.Slice(quantities), pablo.Slice(prices))
	against("IfInAnyOrder", filter(true, builder.AddInAnyOrder), inGo, pablo.Slice(quantities), pablo.Slice(prices))
	against(sevens[int32](rows))
	against(sevens[uint32](rows))
	against(sevens[int64](rows))
	against(sevens[uint64](rows))
}

// sevens counts the multiples of 7.
func sevens[T integer](rows int) (name string, m *pablo.Module, inGo func() float64, column pablo.Scalar) {
	r, xs, typ := rand.New(rand.NewPCG(1, 2)), make([]T, rows), typeOf[T]()
	for i := range xs {
		xs[i] = T(r.Uint64())
	}
	m = new(pablo.Module)
	b := m.Func("sum", pablo.I64, pablo.Ptr, pablo.I64)
	count := b.Var("count", b.Int(pablo.I64, 0))
	b.For(b.Param(1), func(i value) {
		rest := b.Rem(b.Load(typ, b.Element(typ, b.Param(0), i)), b.Int(typ, 7))
		b.If(b.Eq(rest, b.Int(typ, 0)), func() { b.Set(count, b.Add(b.Get(count), b.Int(pablo.I64, 1))) }, nil)
	})
	b.Return(b.Get(count))
	return "Sevens" + typ.String(), m, func() float64 {
		count := 0
		for _, x := range xs {
			if x%7 == 0 {
				count++
			}
		}
		return float64(count)
	}, pablo.Slice(xs)
}
