//go:build amd64 && (linux || darwin || windows)

package pablo_test

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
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
	for seed := range uint64(60) {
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

		atEachEffort(t, &m, func(t *testing.T, code *pablo.Code) {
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
		atEachEffort(t, &m, func(t *testing.T, code *pablo.Code) {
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
	atEachEffort(t, &m, func(t *testing.T, code *pablo.Code) {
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
	atEachEffort(t, &m, func(t *testing.T, code *pablo.Code) {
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

	atEachEffort(t, &m, func(t *testing.T, code *pablo.Code) {
		for wantEven, want := range map[bool]string{true: "pab\x01.", false: "pab\x00."} {
			got := []byte(".....")
			if call(t, code, "spell", pablo.Slice(got), pablo.Int(4), pablo.Pointer(&wantEven)); string(got) != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	})
}

// These tests hold each operation, on each type, against the same operation in Go.

type (
	integer interface {
		int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
	}
	float  interface{ float32 | float64 }
	number interface{ integer | float }
)

func typeOf[T number]() pablo.Type {
	return map[string]pablo.Type{
		"int8": pablo.I8, "int16": pablo.I16, "int32": pablo.I32, "int64": pablo.I64, "float32": pablo.F32,
		"uint8": pablo.U8, "uint16": pablo.U16, "uint32": pablo.U32, "uint64": pablo.U64, "float64": pablo.F64,
	}[fmt.Sprintf("%T", T(0))]
}

func isFloat[T number]() bool { return T(1)/2 != 0 }

func argument[T number](x T) pablo.Scalar {
	switch {
	case isFloat[T]():
		return pablo.Float(float64(x))
	case x < 0:
		return pablo.Int(int64(x))
	}
	return pablo.Int(uint64(x))
}

func constant[T number](b *pablo.Builder, x T) pablo.Value {
	switch {
	case isFloat[T]():
		return b.Float(typeOf[T](), float64(x))
	case x < 0:
		return b.Int(typeOf[T](), int64(x))
	}
	return b.Uint(typeOf[T](), uint64(x))
}

// operation is one way to combine two values. Want prints the result, or is empty where Go does
// not define one.
type operation[T number] struct {
	name   string
	result pablo.Type
	build  func(b *pablo.Builder, x, y pablo.Value) pablo.Value
	want   func(x, y T) string
}

type (
	builder = *pablo.Builder
	value   = pablo.Value
)

func binary[T, R number](name string, build func(builder, value, value) value, want func(x, y T) R) operation[T] {
	return operation[T]{name, typeOf[R](), build, func(x, y T) string {
		if y == 0 && !isFloat[T]() && (name == "Div" || name == "Rem") {
			return ""
		}
		return fmt.Sprint(want(x, y))
	}}
}

// unary works on y, so that it sees constants too.
func unary[T, R number](name string, build func(builder, value) value, want func(T) R) operation[T] {
	return binary(name, func(b builder, _, y value) value { return build(b, y) }, func(_, y T) R { return want(y) })
}

func predicate[T number](name string, build func(builder, value, value) value, want func(x, y T) bool) operation[T] {
	return operation[T]{name, pablo.I1, build, func(x, y T) string { return fmt.Sprint(want(x, y)) }}
}

func conversion[T, R number]() operation[T] {
	to := typeOf[R]()
	return operation[T]{"To" + to.String(), to, func(b builder, _, y value) value {
		return b.Convert(to, y)
	}, func(_, y T) string {
		if isFloat[T]() && !isFloat[R]() && float64(R(y)) != math.Trunc(float64(y)) {
			return ""
		}
		return fmt.Sprint(R(y))
	}}
}

func numberOperations[T number]() []operation[T] {
	return []operation[T]{
		binary("Add", builder.Add, func(x, y T) T { return x + y }),
		binary("Sub", builder.Sub, func(x, y T) T { return x - y }),
		binary("Mul", builder.Mul, func(x, y T) T { return x * y }),
		binary("Div", builder.Div, func(x, y T) T { return x / y }),
		unary("Neg", builder.Neg, func(x T) T { return -x }),
		predicate("Eq", builder.Eq, func(x, y T) bool { return x == y }),
		predicate("Ne", builder.Ne, func(x, y T) bool { return x != y }),
		predicate("Lt", builder.Lt, func(x, y T) bool { return x < y }),
		predicate("Le", builder.Le, func(x, y T) bool { return x <= y }),
		predicate("Gt", builder.Gt, func(x, y T) bool { return x > y }),
		predicate("Ge", builder.Ge, func(x, y T) bool { return x >= y }),
		predicate("NotLt", func(b builder, x, y value) value { return b.Not(b.Lt(x, y)) }, func(x, y T) bool {
			less := x < y
			return !less
		}),
		binary("Select", func(b builder, x, y value) value { return b.Select(b.Lt(x, y), x, y) }, func(x, y T) T {
			return map[bool]T{true: x, false: y}[x < y]
		}),
		binary("FromI1", func(b builder, x, y value) value { return b.Convert(x.Type(), b.Gt(x, y)) }, func(x, y T) T {
			return map[bool]T{true: 1}[x > y]
		}),
		conversion[T, int8](), conversion[T, int16](), conversion[T, int32](), conversion[T, int64](),
		conversion[T, float32](),
		conversion[T, uint8](), conversion[T, uint16](), conversion[T, uint32](), conversion[T, uint64](),
		conversion[T, float64](),
	}
}

func overflows[T integer](exact func(z, x, y *big.Int) *big.Int, wrapped func(x, y T) T) func(x, y T) bool {
	wide := func(x T) *big.Int {
		n, _ := new(big.Int).SetString(fmt.Sprint(x), 10)
		return n
	}
	return func(x, y T) bool { return exact(new(big.Int), wide(x), wide(y)).Cmp(wide(wrapped(x, y))) != 0 }
}

func checkIntegers[T integer](t *testing.T) {
	width := 8 * typeOf[T]().Size()
	unsigned := func(x T) uint64 { return uint64(x) << (64 - width) >> (64 - width) }
	top := T(1) << (width - 1)
	checkOperations(t, []T{
		0, 1, ^T(0), top, 3, T(width), top - 1, T(width - 1), 100, ^T(6), top>>2 + 1, top + 1,
	}, append(numberOperations[T](),
		binary("Rem", builder.Rem, func(x, y T) T { return x % y }),
		binary("Min", builder.Min, func(x, y T) T { return min(x, y) }),
		binary("Max", builder.Max, func(x, y T) T { return max(x, y) }),
		binary("And", builder.And, func(x, y T) T { return x & y }),
		binary("Or", builder.Or, func(x, y T) T { return x | y }),
		binary("Xor", builder.Xor, func(x, y T) T { return x ^ y }),
		binary("Shl", builder.Shl, func(x, y T) T { return x << unsigned(y) }),
		binary("Shr", builder.Shr, func(x, y T) T { return x >> unsigned(y) }),
		binary("ShlNarrow", func(b builder, x, y value) value {
			return b.Shl(x, b.Convert(pablo.U8, y))
		}, func(x, y T) T { return x << uint8(y) }),
		binary("ShrOfNarrow", func(b builder, x, y value) value {
			return b.Shr(b.Convert(pablo.I8, x), y)
		}, func(x, y T) int8 { return int8(x) >> unsigned(y) }),
		unary("Not", builder.Not, func(x T) T { return ^x }),
		unary("OnesCount", builder.OnesCount, func(x T) T { return T(bits.OnesCount64(unsigned(x))) }),
		unary("LeadingZeros", builder.LeadingZeros, func(x T) T { return T(width - bits.Len64(unsigned(x))) }),
		unary("TrailingZeros", builder.TrailingZeros, func(x T) T {
			return T(min(bits.TrailingZeros64(uint64(x)), width))
		}),
		predicate("AddOverflows", builder.AddOverflows, overflows((*big.Int).Add, func(x, y T) T { return x + y })),
		predicate("SubOverflows", builder.SubOverflows, overflows((*big.Int).Sub, func(x, y T) T { return x - y })),
		predicate("MulOverflows", builder.MulOverflows, overflows((*big.Int).Mul, func(x, y T) T { return x * y })),
	))
}

func checkFloats[T float, Bits uint32 | uint64](t *testing.T, bitsOf func(T) Bits) {
	values := []T{
		0, 1, T(math.Copysign(0, -1)), T(math.NaN()), -2.5, T(math.Inf(1)), 0.1, 200.9, -1e9, 3e9, 1e19, 1e-40,
	}
	checkOperations(t, values, append(numberOperations[T](),
		unary("Sqrt", builder.Sqrt, func(x T) T { return T(math.Sqrt(float64(x))) }),
		unary("Bitcast", func(b builder, x value) value { return b.Bitcast(typeOf[Bits](), x) }, bitsOf),
	))
}

// checkOperations tries all pairs of values as arguments. The first few are also tried as constants.
func checkOperations[T number](t *testing.T, values []T, operations []operation[T]) {
	const constants = 6
	var m pablo.Module
	for _, op := range operations {
		b := m.Func(op.name, op.result, typeOf[T](), typeOf[T]())
		b.Return(op.build(b, b.Param(0), b.Param(1)))
		for i, y := range values[:constants] {
			b := m.Func(fmt.Sprint(op.name, "/", i), op.result, typeOf[T](), typeOf[T]())
			b.Return(op.build(b, b.Param(0), constant(b, y)))
		}
	}
	atEachEffort(t, &m, func(t *testing.T, code *pablo.Code) {
		check := func(name string, op operation[T], x, y T) {
			if want := op.want(x, y); want != "" {
				if got := call(t, code, name, argument(x), argument(y)); got.String() != want ||
					got.Type() != op.result {
					t.Errorf("%s(%v, %v) is the %v %v, want %v", name, x, y, got.Type(), got, want)
				}
			}
		}
		for _, op := range operations {
			for _, x := range values {
				for i, y := range values {
					if check(op.name, op, x, y); i < constants {
						check(fmt.Sprint(op.name, "/", i), op, x, y)
					}
				}
			}
		}
	})
}

func TestOperationsMeanWhatTheyDoInGo(t *testing.T) {
	t.Run("I8", checkIntegers[int8])
	t.Run("I16", checkIntegers[int16])
	t.Run("I32", checkIntegers[int32])
	t.Run("I64", checkIntegers[int64])
	t.Run("U8", checkIntegers[uint8])
	t.Run("U16", checkIntegers[uint16])
	t.Run("U32", checkIntegers[uint32])
	t.Run("U64", checkIntegers[uint64])
	t.Run("F32", func(t *testing.T) { checkFloats(t, math.Float32bits) })
	t.Run("F64", func(t *testing.T) { checkFloats(t, math.Float64bits) })
}
