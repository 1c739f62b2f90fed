package pablo_test

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pablo"
)

// like has the shape of x, and lanes of the type t.
func like(x value, t pablo.Type) pablo.Type {
	if x.Type().Lanes() == 0 {
		return t
	}
	return pablo.Vector(t, x.Type().Lanes())
}

var goTypes = map[pablo.Type]reflect.Type{
	pablo.I1: reflect.TypeFor[bool](), pablo.F32: reflect.TypeFor[float32](), pablo.F64: reflect.TypeFor[float64](),
	pablo.I8: reflect.TypeFor[int8](), pablo.I16: reflect.TypeFor[int16](), pablo.I32: reflect.TypeFor[int32](),
	pablo.U8: reflect.TypeFor[uint8](), pablo.U16: reflect.TypeFor[uint16](), pablo.U32: reflect.TypeFor[uint32](),
	pablo.I64: reflect.TypeFor[int64](), pablo.U64: reflect.TypeFor[uint64](),
}

// checkLanes tries all pairs of values in vectors of a few lengths.
func checkLanes[T number](t *testing.T, values []T, operations []operation[T]) {
	operations = slices.DeleteFunc(slices.Clone(operations), func(op operation[T]) bool {
		return strings.HasSuffix(op.name, "Overflows")
	})
	var xs, ys []T
	for i := range 448 {
		xs, ys = append(xs, values[i%len(values)]), append(ys, values[i/len(values)%len(values)])
	}
	var m pablo.Module
	lengths := func(op operation[T]) []int { return []int{2, 64 / max(typeOf[T]().Size(), op.result.Size())} }
	for _, op := range operations {
		for _, lanes := range lengths(op) {
			b := m.Func(fmt.Sprint(op.name, lanes), pablo.Void, pablo.Ptr, pablo.Ptr, pablo.Ptr, pablo.I64)
			load := func(i int) value {
				return b.Load(pablo.Vector(typeOf[T](), lanes), b.Element(typeOf[T](), b.Param(i), b.Param(3)))
			}
			x, y := load(0), load(1)
			if !isFloat[T]() && (op.name == "Div" || op.name == "Rem") {
				y = b.Select(b.Eq(y, b.Int(y.Type(), 0)), b.Int(y.Type(), 1), y)
			}
			result := op.build(b, x, y)
			if op.result == pablo.I1 {
				result = b.Convert(like(result, pablo.U8), result)
			}
			b.Store(b.Element(op.result, b.Param(2), b.Param(3)), result)
			b.Return()
		}
	}
	inEachWayButSafepoints(t, &m, func(t *testing.T, code *pablo.Code) {
		for _, op := range operations {
			for _, lanes := range lengths(op) {
				got := reflect.MakeSlice(reflect.SliceOf(goTypes[op.result]), len(xs), len(xs))
				for i := 0; i < len(xs); i += lanes {
					call(t, code, fmt.Sprint(op.name, lanes), pablo.Slice(xs), pablo.Slice(ys),
						pablo.Pointer((*byte)(got.UnsafePointer())), pablo.Int(i))
				}
				for i := range xs {
					if want := op.want(xs[i], ys[i]); want != "" && fmt.Sprint(got.Index(i)) != want {
						t.Errorf("%s(%v, %v) in %d lanes is %v, want %v", op.name, xs[i], ys[i], lanes, got.Index(i), want)
						break
					}
				}
			}
		}
	})
}

func TestLanesMoveAndVectorsPassBetweenFunctions(t *testing.T) {
	var m pablo.Module
	ints, mask := pablo.Vector(pablo.I32, 8), pablo.Vector(pablo.I1, 8)
	b := m.FuncMulti("split", []pablo.Type{mask, ints}, ints)
	b.Return(b.Lt(b.Param(0), b.Int(ints, 0)), b.Shuffle(b.Param(0), b.Int(ints, 9), 7, 6, 5, 4, 3, 8, 1, 0))

	b = m.FuncMulti("f", []pablo.Type{pablo.U64, pablo.I32, pablo.I1, pablo.I32}, pablo.Ptr, pablo.I32)
	parts := b.CallMulti("split", b.WithLane(b.Load(ints, b.Param(0)), 1, b.Param(1)))
	b.Store(b.Param(0), b.Add(parts[1], b.Splat(b.Param(1), 8)))
	b.Return(b.MaskBits(parts[0]), b.Reduce(parts[1], b.Add), b.Reduce(parts[0], b.And), b.Lane(parts[1], 5))

	inEachWay(t, &m, func(t *testing.T, code *pablo.Code) {
		xs := []int32{1, 2, 3, -4, 5, 6, 7, -8}
		results, err := find(t, code, "f").CallMulti(t.Context(), pablo.Slice(xs), pablo.Int(-10))
		if got, want := fmt.Sprint(results, err, xs), "[138 6 false 9] <nil> [-18 -3 -4 -5 -14 -1 -20 -9]"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		_, err = code.Func("split")
		wantError(t, err, "Go cannot call")
	})
}

func TestOneLaneOfZeroFaultsADivision(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("a fault ends the process")
	}
	var m pablo.Module
	b := m.Func("f", pablo.I32, pablo.I32)
	twelves := b.Int(pablo.Vector(pablo.I32, 4), 12)
	b.Return(b.Lane(b.Div(twelves, b.WithLane(twelves, 2, b.Param(0))), 0))
	inEachWay(t, &m, func(t *testing.T, code *pablo.Code) {
		_, err := find(t, code, "f").Call(t.Context(), pablo.Int(0))
		if fault, ok := errors.AsType[*pablo.Fault](err); !ok || fault.Kind != pablo.DivisionByZero {
			t.Errorf("got %v", err)
		}
	})
}

func TestVectorTypes(t *testing.T) {
	v := pablo.Vector(pablo.F32, 16)
	if got := fmt.Sprint(v, v.Lane(), v.Lanes(), v.Size(), pablo.U8.Lanes()); got != "Vector(F32, 16) F32 16 64 0" {
		t.Error(got)
	}
	for _, bad := range []pablo.Type{
		pablo.Vector(pablo.F32, 32), pablo.Vector(pablo.U8, 3), pablo.Vector(pablo.U8, 1), pablo.Vector(pablo.Ptr, 2),
		pablo.Vector(v, 2), pablo.Vector(pablo.Void, 2),
	} {
		var m pablo.Module
		m.Func("f", bad)
		_, err := pablo.Compile(&m, nil)
		wantError(t, err, "cannot be the type of a result")
	}
}
