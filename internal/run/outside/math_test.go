package outside

import (
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pablo/graph"
	"pablo/internal/testing/testenv"
)

// mostUnits bounds the distance from the C library, which errs too, in units in the last place.
var mostUnits = map[string]uint64{
	"exp": 1, "exp2": 1, "exp10": 2, "expm1": 1, "log": 1, "log2": 1, "log10": 2, "log1p": 1, "pow": 1,
	"sin": 1, "cos": 1, "sincos": 1, "tan": 1, "asin": 1, "acos": 1, "atan": 1, "atan2": 1,
	"sinh": 2, "cosh": 2, "tanh": 2, "asinh": 2, "acosh": 2, "atanh": 2,
	"cbrt": 3, "hypot": 2, "erf": 2, "erfc": 4, "tgamma": 64, "lgamma": 64,
}

func arguments(p precision, f *Func, random *rand.Rand) []uint64 {
	edges := []float64{0, 1, 0.5, 1.5, 2.5, 2, 3, 10, 1000, 0.49999999999999994, 0.9999999, 1.0000001, math.Pi,
		math.Pi / 2, 709.7, 710.4, 745, 1e8 * math.Pi, 1e12 * math.Pi, 1e15, 1e22, math.MaxFloat64,
		1e-8, 1e300, 1e-40, 1e-310, math.Inf(1), math.NaN()}
	args := make([]uint64, len(f.Signature.Params))
	for i, param := range f.Signature.Params {
		x := math.Ldexp(random.Float64(), random.IntN(16)-6)
		if random.IntN(2) == 0 {
			x = edges[random.IntN(len(edges))]
		}
		switch param.Type {
		case graph.I32:
			args[i] = uint64(random.IntN(2400) - 1200)
		case graph.Ptr:
			args[i] = 8 * uint64(i)
		default:
			args[i] = p.bits(x * float64(1-2*random.IntN(2)))
		}
	}
	return args
}

// cDriver prints the result of each call, and then the two words that it may have stored.
func cDriver(p precision, name string, f *Func, calls [][]uint64) string {
	float := map[graph.Type]string{graph.F32: "float", graph.F64: "double"}[p.float]
	var args, rows []string
	for i, param := range f.Signature.Params {
		cast := map[graph.Type]string{graph.I32: "(int)a[%d]", graph.Ptr: "(void *)&out[%d]", p.float: "*(" + float + " *)&a[%d]"}
		args = append(args, fmt.Sprintf(cast[param.Type], i))
	}
	for _, call := range calls {
		rows = append(rows, strings.TrimPrefix(fmt.Sprintf("%#v", call), "[]uint64"))
	}
	call := name + "(" + strings.Join(args, ", ") + ")"
	if results := f.Signature.Results; len(results) > 0 {
		call = map[graph.Type]string{graph.I64: "out[0] = ", p.float: "*(" + float + " *)out = "}[results[0].Type] + call
	}
	return fmt.Sprintf(`{ static unsigned long all[][3] = {%s};
		for (int i = 0; i < %d; i++) { unsigned long *a = all[i], out[3] = {0}; %s; printf("%%lu %%lu %%lu ", out[0], out[1], out[2]); } }
`, strings.Join(rows, ","), len(calls), call)
}

func TestMathAgreesWithTheCLibrary(t *testing.T) {
	const callsEach = 300
	cc, dir, random := testenv.CC(t), t.TempDir(), rand.New(rand.NewPCG(1, 2))
	names, calls := slices.Sorted(maps.Keys(mathFunctions())), map[string][][]uint64{}
	precisionOf := func(f *Func) precision { return precision{float: f.Signature.Params[0].Type} }
	source := "#define _GNU_SOURCE\n#include <math.h>\n#include <stdio.h>\nint main(void) {\n"
	for _, name := range names {
		f := Math(name)
		for range callsEach {
			calls[name] = append(calls[name], arguments(precisionOf(f), f, random))
		}
		source += cDriver(precisionOf(f), name, f, calls[name])
	}
	if err := os.WriteFile(filepath.Join(dir, "peer.c"), []byte(source+"}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, dir, cc, "-fno-builtin", "-o", "peer", "peer.c", "-lm")
	words := strings.Fields(testenv.Run(t, dir, "./peer"))
	for _, name := range names {
		p, failures := precisionOf(Math(name)), 0
		units := mostUnits[name]
		if p.float == graph.F32 {
			units = min(mostUnits[strings.TrimSuffix(name, "f")], 4)
		}
		for _, args := range calls[name] {
			var out [24]byte
			c := Call{Context: context.Background(), Args: args}
			c.Store = func(address, bits uint64, size int64) error {
				copy(out[address:][:size], binary.LittleEndian.AppendUint64(nil, bits))
				return nil
			}
			if err := Math(name).Run(&c); err != nil {
				t.Fatal(err)
			}
			binary.LittleEndian.PutUint64(out[:], c.Results[0])
			for i, text := range words[:3] {
				want, _ := strconv.ParseUint(text, 10, 64)
				got := binary.LittleEndian.Uint64(out[8*i:])
				x, y := p.value(got), p.value(want)
				bothZeros := x == 0 && y == 0 && strings.HasPrefix(name, "fm") && len(args) == 2 && name[2] != 'o' // either may win
				if min(got-want, want-got) > units && !(x != x && y != y) && !bothZeros {
					if failures++; failures < 4 {
						t.Errorf("%s%#x, at %v: word %d is %v, not %v", name, args, p.value(args[0]), i, x, y)
					}
				}
			}
			words = words[3:]
		}
	}
}

func TestFusingFloatsRoundsOnce(t *testing.T) {
	// The exact sum is just below a tie of floats, and rounds to that tie as a double.
	x, y, z := 1+0x1p-23, 0x1p-24*(1-0x1p-23), 1+0x1p-23
	if got := float32(fuseToOdd(x, y, z)); got != float32(z) || float32(math.FMA(x, y, z)) == got {
		t.Errorf("the sum is %x, not %x", got, z)
	}
}
