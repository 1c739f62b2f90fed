package pablo_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pablo"
)

// A random flow graph, irreducible loops and all, runs as native code and as Go.
func TestVariablesFollowAnyControlFlow(t *testing.T) {
	const variables, fuel = 5, 60
	type assignment struct{ to, x, y int }
	type step struct {
		assignments []assignment
		test        int
		next        []int // chosen by variable test, modulo their number
	}
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 7))
		steps := make([]step, 1+r.IntN(12))
		for i := range steps {
			for range r.IntN(4) {
				steps[i].assignments = append(steps[i].assignments, assignment{
					r.IntN(variables), r.IntN(variables), r.IntN(variables),
				})
			}
			for range 1 + r.IntN(1+r.IntN(8)) {
				steps[i].next = append(steps[i].next, r.IntN(len(steps)))
			}
			steps[i].test = r.IntN(variables)
		}

		start := []uint32{r.Uint32(), r.Uint32(), r.Uint32(), r.Uint32(), r.Uint32()}
		want := slices.Clone(start)
		for at, left := 0, fuel; left > 0; left-- {
			s := steps[at]
			for _, a := range s.assignments {
				if a.x == a.y {
					want[a.to] = want[a.x]
				} else {
					want[a.to] = want[a.x]*3 + want[a.y]>>1
				}
			}
			at = s.next[want[s.test]%uint32(len(s.next))]
		}

		var m pablo.Module
		b := m.Func("run", pablo.Void, pablo.Ptr)
		k := func(n int) pablo.Value { return b.Int(pablo.U32, int64(n)) }
		var vars []pablo.Var
		for i := range variables {
			vars = append(vars, b.Var("v", b.Load(pablo.U32, b.Offset(b.Param(0), 4*i))))
		}
		left, done := b.Var("left", k(fuel)), b.Block("done")
		var blocks []pablo.Block
		for range steps {
			blocks = append(blocks, b.Block("step"))
		}
		for i, s := range steps {
			b.Label(blocks[i])
			b.If(b.Eq(b.Get(left), k(0)), func() { b.Jump(done) }, nil)
			b.Set(left, b.Sub(b.Get(left), k(1)))
			for _, a := range s.assignments {
				if x := b.Get(vars[a.x]); a.x == a.y {
					b.Set(vars[a.to], x)
				} else {
					b.Set(vars[a.to], b.Add(b.Mul(x, k(3)), b.Shr(b.Get(vars[a.y]), k(1))))
				}
			}
			way := b.Rem(b.Get(vars[s.test]), k(len(s.next)))
			if len(s.next) == 2 {
				b.Branch(b.Eq(way, k(0)), blocks[s.next[0]], blocks[s.next[1]])
				continue
			}
			var cases []pablo.Case
			for value, to := range s.next[1:] {
				cases = append(cases, pablo.Case{Value: int64(value + 1), To: blocks[to]})
			}
			b.Switch(way, blocks[s.next[0]], cases...)
		}
		b.Label(done)
		for i, v := range vars {
			b.Store(b.Element(pablo.U32, b.Param(0), k(i)), b.Get(v))
		}
		b.Return()

		inEachWay(t, &m, func(t *testing.T, code *pablo.Code) {
			got := slices.Clone(start)
			if call(t, code, "run", pablo.Slice(got)); !slices.Equal(got, want) {
				t.Errorf("seed %d: got %v, want %v", seed, got, want)
			}
		})
	}
}

func TestSwitchReadsCasesByTheirType(t *testing.T) {
	for typ, values := range map[pablo.Type][]int64{
		pablo.U8:  {0, 127, 128, 129, 130, 131, 255},
		pablo.I8:  {-128, -2, -1, 0, 1, 2, 127},
		pablo.U64: {0, math.MaxInt64, math.MinInt64, -1},
	} {
		var m pablo.Module
		b := m.Func("index", pablo.I64, pablo.I64)
		var cases []pablo.Case
		for _, v := range values {
			cases = append(cases, caseOf(b, v))
		}
		otherwise := b.Block("otherwise")
		b.Switch(b.Convert(typ, b.Param(0)), otherwise, cases...)
		for i, c := range append(cases, pablo.Case{To: otherwise}) {
			b.Label(c.To)
			b.Return(b.Int(pablo.I64, int64(i)))
		}
		inEachWay(t, &m, func(t *testing.T, code *pablo.Code) {
			for i, v := range append(values, 50) {
				if got := call(t, code, "index", pablo.Int(v)); got.Int() != int64(i) {
					t.Errorf("the %v %d took way %v, not %d", typ, v, got, i)
				}
			}
		})
	}
}

func TestForCountsUpToTheEndsOfItsType(t *testing.T) {
	var m pablo.Module
	for _, typ := range []pablo.Type{pablo.I8, pablo.U8} {
		b := m.Func(typ.String(), pablo.I64, typ)
		sum := b.Var("sum", b.Int(pablo.I64, 0))
		b.For(b.Param(0), func(i pablo.Value) { b.Set(sum, b.Add(b.Get(sum), b.Convert(pablo.I64, i))) })
		b.Return(b.Get(sum))
	}
	inEachWay(t, &m, func(t *testing.T, code *pablo.Code) {
		for typ, bounds := range map[string][]int64{"I8": {-128, -1, 0, 1, 127}, "U8": {0, 128, 255}} {
			for _, n := range bounds {
				if got := call(t, code, typ, pablo.Int(n)); got.Int() != max(n, 0)*(n-1)/2 {
					t.Errorf("the sum below the %s %d is %v", typ, n, got)
				}
			}
		}
	})
}

func TestVariableIsZeroUntilItIsAssigned(t *testing.T) {
	var m pablo.Module
	b := m.Func("f", pablo.F64, pablo.I1)
	var v pablo.Var
	b.If(b.Param(0), func() { v = b.Var("v", b.Float(pablo.F64, 2.5)) }, nil)
	b.Return(b.Get(v))
	inEachWay(t, &m, func(t *testing.T, code *pablo.Code) {
		if set, unset := call(t, code, "f", pablo.Bool(true)), call(t, code, "f",
			pablo.Bool(false)); set.Float() != 2.5 || unset.Bool() {
			t.Errorf("got %v and %v", set, unset)
		}
	})
}

func TestCallsDataAndLocals(t *testing.T) {
	var m pablo.Module
	word := []byte("pablo")
	m.Data("word", word)
	m.Data("empty", nil)
	clear(word)
	m.Declare("memcpy", pablo.Ptr, pablo.Ptr, pablo.Ptr, pablo.U64)

	even, odd := m.Func("even", pablo.I1, pablo.U16), m.Func("odd", pablo.I1, pablo.U16)
	for b, other := range map[*pablo.Builder]string{even: "odd", odd: "even"} {
		b.If(b.Eq(b.Param(0), b.Int(pablo.U16, 0)),
			func() { b.Return(b.Bool(b == even)) },
			func() { b.Return(b.Call(other, b.Sub(b.Param(0), b.Int(pablo.U16, 1)))) })
	}

	// It stores the first n letters, with the last of them replaced by whether n is even or odd.
	b := m.Func("spell", pablo.Void, pablo.Ptr, pablo.U16, pablo.Ptr)
	buffer, n := b.Local(8), b.Convert(pablo.U64, b.Param(1))
	b.Call("memcpy", buffer, b.Address("word"), n)
	test := b.Select(b.Load(pablo.I1, b.Param(2)), b.Address("even"), b.Address("odd"))
	b.Store(b.Element(pablo.I1, b.Element(pablo.U8, buffer, n), b.Int(pablo.I8, -1)),
		b.CallIndirect(pablo.I1, test, b.Param(1)))
	b.Call("memcpy", b.Param(0), buffer, n)
	b.Call("memcpy", b.Param(0), b.Address("empty"), b.Int(pablo.U64, 0))
	b.Return()

	inEachWay(t, &m, func(t *testing.T, code *pablo.Code) {
		for wantEven, want := range map[bool]string{true: "pab\x01.", false: "pab\x00."} {
			got := []byte(".....")
			if call(t, code, "spell", pablo.Slice(got), pablo.Int(4), pablo.Pointer(&wantEven)); string(got) != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	})
}
