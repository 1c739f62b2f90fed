package pablo_test

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"testing"

	"pablo"
)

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
		return b.Convert(like(y, to), y)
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
		binary("Min", builder.Min, func(x, y T) T { return min(x, y) }),
		binary("Max", builder.Max, func(x, y T) T { return max(x, y) }),
		binary("AddInAnyOrder", builder.AddInAnyOrder, func(x, y T) T { return x + y }),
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

func wide[T integer](x T) *big.Int {
	n, _ := new(big.Int).SetString(fmt.Sprint(x), 10)
	return n
}

func overflows[T integer](exact func(z, x, y *big.Int) *big.Int, wrapped func(x, y T) T) func(x, y T) bool {
	return func(x, y T) bool { return exact(new(big.Int), wide(x), wide(y)).Cmp(wide(wrapped(x, y))) != 0 }
}

func checkIntegers[T integer](t *testing.T) {
	width := 8 * typeOf[T]().Size()
	unsigned := func(x T) uint64 { return uint64(x) << (64 - width) >> (64 - width) }
	top := T(1) << (width - 1)
	operations := numberOperations[T]()
	if top < 0 {
		operations = append(operations, unary("Abs", builder.Abs, func(x T) T { return max(x, -x) }))
	}
	checkOperations(t, []T{
		0, 1, ^T(0), top, 3, T(width), top - 1, T(width - 1), 100, ^T(6), top>>2 + 1, top + 1,
	}, append(operations,
		binary("Rem", builder.Rem, func(x, y T) T { return x % y }),
		binary("RotateLeft", builder.RotateLeft, func(x, y T) T {
			k := int(y) & (width - 1)
			return T(unsigned(x)<<k | unsigned(x)>>(width-k))
		}),
		unary("RotateRight", func(b builder, x value) value { return b.RotateLeft(x, b.Int(pablo.I8, -3)) },
			func(x T) T { return T(unsigned(x)>>3) | x<<(width-3) }),
		unary("ShrByScalar", func(b builder, x value) value {
			return b.Shr(x, b.Neg(b.Int(pablo.I16, -9)))
		}, func(x T) T { return x >> 4 >> 5 }),
		unary("ReverseBytes", builder.ReverseBytes, func(x T) T { return T(bits.ReverseBytes64(uint64(x)) >> (64 - width)) }),
		binary("MulHigh", builder.MulHigh, func(x, y T) T {
			product := new(big.Int).Mul(wide(x), wide(y))
			if product.Rsh(product, uint(width)); product.Sign() < 0 {
				return T(product.Int64())
			}
			return T(product.Uint64())
		}),
		binary("And", builder.And, func(x, y T) T { return x & y }),
		binary("Or", builder.Or, func(x, y T) T { return x | y }),
		binary("Xor", builder.Xor, func(x, y T) T { return x ^ y }),
		binary("Shl", builder.Shl, func(x, y T) T { return x << unsigned(y) }),
		binary("Shr", builder.Shr, func(x, y T) T { return x >> unsigned(y) }),
		binary("ShlNarrow", func(b builder, x, y value) value {
			return b.Shl(x, b.Convert(like(y, pablo.U8), y))
		}, func(x, y T) T { return x << uint8(y) }),
		binary("ShrOfNarrow", func(b builder, x, y value) value {
			return b.Shr(b.Convert(like(x, pablo.I8), x), y)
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
		0.5, -0.49999997, 0.49999999999999994, 1.5, 1<<23 - 0.5, 1<<52 + 1, -(1<<52 - 0.5), T(math.Inf(-1)),
	}
	inGo := func(f func(float64) float64) func(T) T { return func(x T) T { return T(f(float64(x))) } }
	checkOperations(t, values, append(numberOperations[T](),
		unary("Sqrt", builder.Sqrt, inGo(math.Sqrt)),
		unary("Abs", builder.Abs, inGo(math.Abs)),
		unary("Floor", builder.Floor, inGo(math.Floor)),
		unary("Ceil", builder.Ceil, inGo(math.Ceil)),
		unary("Trunc", builder.Trunc, inGo(math.Trunc)),
		unary("Round", builder.Round, inGo(math.Round)),
		unary("RoundToEven", builder.RoundToEven, inGo(math.RoundToEven)),
		binary("Copysign", builder.Copysign, func(x, y T) T { return T(math.Copysign(float64(x), float64(y))) }),
		unary("Bitcast", func(b builder, x value) value { return b.Bitcast(like(x, typeOf[Bits]()), x) }, bitsOf),
	))
}

// checkOperations tries all pairs of values as arguments. The first few are also tried as constants.
func checkOperations[T number](t *testing.T, values []T, operations []operation[T]) {
	t.Run("Vectors", func(t *testing.T) { checkLanes(t, values, operations) })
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
	inEachWayButSafepoints(t, &m, func(t *testing.T, code *pablo.Code) {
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
