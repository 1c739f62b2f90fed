package llvm_test

// Every instruction and intrinsic is applied to edge values of many types, and the results are
// compared with those of clang's build. Operands are loaded (integers with junk above their
// width), or constant, which tries immediates and the folder.

import (
	"flag"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pablo/graph"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/testenv"
)

var (
	seed  = flag.Uint64("seed", 1, "seed of TestOperations")
	share = flag.Int("share", 6, "TestOperations tries one in this many pairs of an operation and a type")
)

const tableSize = 16

func spell(t graph.Type) string {
	return strings.NewReplacer("f32", "float", "f64", "double", "f80", "x86_fp80").Replace(t.String())
}

// generator writes a function for each test, and a table of them for driver.c.
type generator struct {
	strings.Builder
	random   *rand.Rand
	names    []string
	declared map[string]bool
}

func (g *generator) printf(format string, args ...any) { fmt.Fprintf(g, format+"\n", args...) }

func (g *generator) edgeInteger(width int64) *big.Int {
	v := big.NewInt(1)
	switch g.random.IntN(6) {
	case 0:
		v.SetInt64(0)
	case 1:
		v.Lsh(v, uint(width-1))
	case 2:
		v.Lsh(v, uint(g.random.Int64N(width)))
	case 3:
		v.SetInt64(g.random.Int64N(200) - 100)
	default:
		for range width/64 + 1 {
			v.Lsh(v, 64).Or(v, new(big.Int).SetUint64(g.random.Uint64()))
		}
		v.Rsh(v, uint(g.random.Int64N(2)*g.random.Int64N(width+64)))
	}
	return graph.WrapBig(v.Add(v, big.NewInt(g.random.Int64N(3)-1)), width)
}

func (g *generator) edgeFloat(t graph.Type) string {
	edges := []float64{0, 1, 0.5, 2.5, 127.5, 256, 0x1p31, 0x1p32, 0x1p63, 0x1p64, 0x1p127, 0x1p-140, 0x1p-1060,
		math.Inf(1), math.Float64frombits(0x7ff8 << 48), g.random.NormFloat64(), g.random.NormFloat64() * 1e10}
	v := math.Copysign(edges[g.random.IntN(len(edges))], g.random.NormFloat64())
	if t == graph.F32 {
		v = float64(float32(v))
	}
	if t != graph.F80 {
		return fmt.Sprintf("0x%016X", math.Float64bits(v))
	}
	fraction, exponent := math.Frexp(math.Abs(v))
	high, low := uint64(exponent+16382), uint64(fraction*0x1p64)
	if v == 0 {
		high = 0
	} else if math.IsInf(v, 0) || math.IsNaN(v) {
		high, low = 0x7fff, math.Float64bits(v)<<11
	}
	return fmt.Sprintf("0xK%04X%016X", high|math.Float64bits(v)>>63<<15, low)
}

// constant makes a value of type t lane by lane.
func constant(t graph.Type, lane func() string) string {
	if !t.IsVector() {
		return lane()
	}
	var lanes []string
	for range t.Lanes() {
		lanes = append(lanes, spell(t.Elem())+" "+lane())
	}
	return "<" + strings.Join(lanes, ", ") + ">"
}

// edge is a value of type t. Its lanes, of type stored, may have junk above t's.
func (g *generator) edge(t, stored graph.Type) string {
	return constant(stored, func() string {
		if t.Elem().IsFloat() {
			return g.edgeFloat(t.Elem())
		}
		width := t.Elem().Bits()
		junk := new(big.Int).Lsh(big.NewInt(g.random.Int64()), uint(width))
		return graph.WrapBig(junk.Add(junk, g.edgeInteger(width)), stored.Elem().Bits()).String()
	})
}

var (
	placeholder   = regexp.MustCompile(`K\(\w+\)|\[i\d+\]|\b(?:MASK|[TBWDFXEM])\b|\bN`)
	intrinsicCall = regexp.MustCompile(`call (.*) (@llvm\S*)\((.*)\)`)
	argumentValue = regexp.MustCompile(` (%\w+|false|-?\d+|<i32 [^>]*>)(,|$)`)
)

func (g *generator) expand(operation string, t graph.Type) string {
	width, prefix := t.Elem().Bits(), ""
	if t.IsVector() {
		prefix = fmt.Sprint("v", t.Lanes())
	}
	shaped := func(elem graph.Type) string { return spell(graph.Vector(elem, t.Lanes())) }
	words := map[string]string{
		"T": spell(t), "B": shaped(graph.I1), "W": shaped(graph.I32), "D": shaped(graph.F64), "F": shaped(graph.F32),
		"X": shaped(graph.Int(2 * width)), "E": spell(t.Elem()), "M": prefix + t.Elem().String(), "N": prefix,
	}
	return placeholder.ReplaceAllStringFunc(operation, func(word string) string {
		switch inner := strings.Trim(word, "K()[]i"); {
		case word == "MASK":
			anyLane := func() string { return fmt.Sprint(g.random.IntN(2 * t.Lanes())) }
			return constant(graph.Vector(graph.I32, t.Lanes()), anyLane)
		case word[0] == 'K':
			return constant(t, func() string { return strings.Replace(inner, "WIDTH", fmt.Sprint(width), 1) })
		case word[0] == '[':
			return strings.Replace(words["W"], "i32", "i"+inner, 1)
		}
		return words[word]
	})
}

// function writes one test. The operands before the given number are loaded, and the rest are constant.
func (g *generator) function(operation string, t, stored graph.Type, loaded int) {
	result, code, _ := strings.Cut(g.expand(operation, t), ": ")
	for _, call := range intrinsicCall.FindAllStringSubmatch(strings.ReplaceAll(code, "; ", "\n"), -1) {
		if !g.declared[call[2]] {
			g.declared[call[2]] = true
			g.printf("declare %s %s(%s)", call[1], call[2], argumentValue.ReplaceAllString(call[3], "$2"))
		}
	}
	g.printf("define internal void @test%d(ptr %%out, i64 %%i, i64 %%j, i64 %%k) {", len(g.names))
	for i, name := range []string{"a", "b", "c"} {
		if i >= loaded {
			code = regexp.MustCompile(`%`+name+`\b`).ReplaceAllLiteralString(code, g.edge(t, t))
			continue
		}
		cast := "trunc"
		if stored == t {
			cast = "bitcast"
		}
		g.printf("  %%%s.at = getelementptr %s, ptr @%q, i64 %%%c", name, spell(stored), t.String(), 'i'+i)
		g.printf("  %%%[1]s.raw = load %[2]s, ptr %%%[1]s.at", name, spell(stored))
		g.printf("  %%%s = %s %s %%%[1]s.raw to %[4]s", name, cast, spell(stored), spell(t))
	}
	g.names = append(g.names, code)
	g.printf("  %s", strings.ReplaceAll(code, "; ", "\n  "))
	g.store(result)
	g.printf("  ret void\n}")
}

// store writes %r so that no bit is left open: NaNs become zero, and integers fill their bytes.
func (g *generator) store(result string) {
	elem := strings.Trim(result[strings.LastIndexByte(result, ' ')+1:], ">")
	var width int
	if _, err := fmt.Sscanf(elem, "i%d", &width); err == nil {
		wide := strings.Replace(result, elem, fmt.Sprint("i", (width+63)/64*64), 1)
		cast := map[bool]string{true: "bitcast", false: "zext"}[wide == result]
		g.printf("  %%result = %s %s %%r to %s", cast, result, wide)
		result = wide
	} else {
		g.printf("  %%nan = fcmp uno %s %%r, %%r", result)
		mask := strings.Replace(result, elem, "i1", 1)
		g.printf("  %%result = select %s %%nan, %[2]s zeroinitializer, %[2]s %%r", mask, result)
	}
	g.printf("  store %s %%result, ptr %%out, align 1", result)
}

func generate(types []graph.Type, operations func(graph.Type) []string) *generator {
	g := &generator{random: rand.New(rand.NewPCG(*seed, uint64(types[0]))), declared: map[string]bool{}}
	for _, t := range types {
		stored := t
		if t.IsInt() || t.Elem().IsInt() && t.Elem().Bits()&7 != 0 {
			stored = graph.Vector(graph.Int((t.Elem().Bits()+63)/64*64), t.Lanes())
		}
		var table []string
		for range tableSize {
			table = append(table, spell(stored)+" "+g.edge(t, stored))
		}
		g.printf("@%q = global [%d x %s] [%s]", t.String(), tableSize, spell(stored), strings.Join(table, ", "))
		for _, operation := range operations(t) {
			if g.random.IntN(*share) == 0 {
				for _, loaded := range []int{3, 1, 0} {
					g.function(operation, t, stored, loaded)
				}
			}
		}
	}
	g.printf("@tests = constant [%d x ptr] [", len(g.names)+1)
	for i := range g.names {
		g.printf("  ptr @test%d,", i)
	}
	g.printf("  ptr null]")
	return g
}

func TestOperations(t *testing.T) {
	ints := func(widths ...int64) (types []graph.Type) {
		for _, width := range widths {
			types = append(types, graph.Int(width))
		}
		return types
	}
	v := graph.Vector
	for name, types := range map[string][]graph.Type{
		"words":  ints(1, 8, 16, 32, 64),
		"odd":    ints(3, 7, 17, 24, 33, 48, 63),
		"wide":   ints(65, 96, 128, 200, 256),
		"floats": {graph.F32, graph.F64, graph.F80, v(graph.F32, 4), v(graph.F64, 2), v(graph.F32, 3), v(graph.F64, 4)},
		"vectors": {
			v(graph.I8, 16), v(graph.I16, 8), v(graph.I32, 4), v(graph.I64, 2), v(graph.I32, 8),
		},
		"odd vectors": {
			v(graph.I8, 4), v(graph.I32, 2), v(graph.I16, 3), v(graph.I1, 8), v(graph.Int(5), 2), v(graph.I128, 2),
		},
	} {
		t.Run(name, func(t *testing.T) { compareWithClang(t, generate(types, operationsFor), cpu.Baseline) })
	}
}

// compareWithClang has clang compile for the given processor.
func compareWithClang(t *testing.T, g *generator, features cpu.Features) {
	t.Parallel()
	dir, clang := t.TempDir(), testenv.Clang(t)
	source, driver := []byte(g.String()), filepath.Join(dir, "driver.o")
	testenv.Run(t, ".", clang, "-O1", "-c", fmt.Sprint("-DSIZE=", tableSize), testdata+"driver.c", "-o", driver)
	input := writeFile(t, filepath.Join(dir, "want.ll"), source)
	testenv.Run(t, dir, clang, "-w", "-march="+features.String(), input, driver, "-o", "want", "-lm")
	want := strings.Fields(testenv.Run(t, dir, filepath.Join(dir, "want")))
	for _, options := range settings {
		t.Run(describe(options), func(t *testing.T) {
			got := strings.Fields(compileAndRun(t, source, options, driver))
			for i, name := range g.names {
				if got[i] != want[i] {
					t.Errorf("@test%d differs from clang's: %s", i, name)
				}
			}
		})
	}
}
