package pablo_test

import (
	"fmt"
	"math"
	"testing"

	"pablo"
)

// Package math, which may be an ulp or so out, tells each function from the others.
func TestElementaryFunctions(t *testing.T) {
	type function struct {
		build func(b builder, x, y value) value
		want  func(x, y float64) float64
	}
	one := func(build func(builder, value) value, want func(float64) float64) function {
		return function{
			func(b builder, x, _ value) value { return build(b, x) }, func(x, _ float64) float64 { return want(x) },
		}
	}
	functions := map[string]function{
		"Sin": one(builder.Sin, math.Sin), "Cos": one(builder.Cos, math.Cos), "Tan": one(builder.Tan, math.Tan),
		"Asin": one(builder.Asin, math.Asin), "Acos": one(builder.Acos, math.Acos), "Atan": one(builder.Atan, math.Atan),
		"Sinh": one(builder.Sinh, math.Sinh), "Cosh": one(builder.Cosh, math.Cosh), "Tanh": one(builder.Tanh, math.Tanh),
		"Exp": one(builder.Exp, math.Exp), "Exp2": one(builder.Exp2, math.Exp2),
		"Log": one(builder.Log, math.Log), "Log2": one(builder.Log2, math.Log2), "Log10": one(builder.Log10, math.Log10),
		"Atan2": {builder.Atan2, math.Atan2}, "Pow": {builder.Pow, math.Pow}, "Mod": {builder.Mod, math.Mod},
	}
	for typ, tolerance := range map[pablo.Type]float64{pablo.F32: 1e-6, pablo.F64: 1e-14} {
		var m pablo.Module
		for name, f := range functions {
			b := m.Func(name, typ, typ, typ)
			b.Return(f.build(b, b.Param(0), b.Param(1)))
		}
		inEachWay(t, &m, func(t *testing.T, code *pablo.Code) {
			for name, f := range functions {
				for _, args := range [][2]float64{{0.75, 0.5}, {-0.25, 3}, {7, -2}, {0, 1}, {math.Inf(1), 2}} {
					got := call(t, code, name, pablo.Float(args[0]), pablo.Float(args[1])).Float()
					want := f.want(args[0], args[1])
					isClose := math.Abs(got/want-1) <= tolerance
					if !isClose && fmt.Sprint(got) != fmt.Sprint(want) {
						t.Errorf("%s%v of %v is %v, want %v", name, args, typ, got, want)
					}
				}
			}
		})
	}
}

// The square of 1+e is 1 + 2e + e*e, whose last term is lost if the product is rounded.
func TestOnlyFMAIsFused(t *testing.T) {
	for typ, e := range map[pablo.Type]float64{pablo.F32: 0x1p-20, pablo.F64: 0x1p-40} {
		var m pablo.Module
		b := m.FuncMulti("f", []pablo.Type{typ, typ, typ}, typ, typ)
		x, z := b.Param(0), b.Param(1)
		lanes := b.FMA(b.Splat(x, 4), b.WithLane(b.Splat(z, 4), 2, x), b.Splat(z, 4))
		b.Return(b.FMA(x, x, z), b.Lane(lanes, 2), b.AddInAnyOrder(b.Mul(x, x), z))
		inEachWay(t, &m, func(t *testing.T, code *pablo.Code) {
			got, err := find(t, code, "f").CallMulti(t.Context(), pablo.Float(1+e), pablo.Float(-1-2*e))
			if err != nil || got[0].Float() != e*e || got[1].Float() != e*e || got[2].Float() != 0 {
				t.Errorf("%v: got %v, %v, want %v twice and 0", typ, got, err, e*e)
			}
		})
	}
}
