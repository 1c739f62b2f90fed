package llvm_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pablo/internal/pipeline"
	"pablo/internal/testing/testenv"
)

// cxx runs clang on C++.
func cxx(t *testing.T, dir string, args ...string) string {
	t.Helper()
	return testenv.Run(t, dir, testenv.Clang(t), append([]string{"--driver-mode=g++", "-w"}, args...)...)
}

func linkAndRun(t *testing.T, inputs ...string) string {
	t.Helper()
	dir := t.TempDir()
	cxx(t, dir, append(inputs, "-o", "test", "-pthread", "-Wl,--gc-sections,--fatal-warnings,-z,text")...)
	return testenv.Run(t, dir, filepath.Join(dir, "test"))
}

func TestCxxPrograms(t *testing.T) {
	testenv.NeedELF(t)
	for _, file := range programs(t, "*.cpp") {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			file, _ := filepath.Abs(file)
			flags := append(directivesOf(testenv.ReadFile(t, file))["FLAGS"], file)
			want := linkAndRun(t, flags...)
			for _, form := range []string{"raw", "O2"} {
				source := cxx(t, ".", slices.Concat([]string{"-S", "-emit-llvm", "-o", "-"}, clangForms[form], flags)...)
				for _, options := range settings {
					if got := linkAndRun(t, compile(t, []byte(source), options)); got != want {
						t.Errorf("%s, %s prints\n%s\nbut clang's build prints\n%s", form, describe(options), got, want)
					}
				}
			}
		})
	}
}

var throwers = flag.Int("throwers", 2, "how many random programs TestRandomExceptions tries")

// A third of each program's functions are compiled by g++, so exceptions cross its frames both ways.
func TestRandomExceptions(t *testing.T) {
	testenv.NeedELF(t)
	for seed := range uint64(*throwers) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			dir, gxx := t.TempDir(), testenv.Tool(t, "g++")
			ours, theirs := throwingProgram(rand.New(rand.NewPCG(seed, 0)))
			writeFile(t, filepath.Join(dir, "ours.cpp"), []byte(ours))
			writeFile(t, filepath.Join(dir, "theirs.cpp"), []byte(theirs))
			testenv.Run(t, dir, gxx, "-w", "-c", "ours.cpp", "theirs.cpp")
			other := filepath.Join(dir, "theirs.o")
			want := linkAndRun(t, filepath.Join(dir, "ours.o"), other)
			form := clangForms[[]string{"raw", "O2"}[seed%2]]
			source := cxx(t, dir, append([]string{"-S", "-emit-llvm", "-o", "-", "ours.cpp"}, form...)...)
			for _, options := range append(slices.Clip(settings), pipeline.Options{Level: 2, Bytes: true, Stress: seed + 2}) {
				if got := linkAndRun(t, compile(t, []byte(source), options), other); got != want {
					t.Fatalf("%s prints\n%s\nbut g++'s build prints\n%s", describe(options), got, want)
				}
			}
		})
	}
}

const throwingPrelude = `
extern "C" int printf(const char *, ...);
typedef unsigned long word;
extern word trace;
static inline void note(word x) { trace = trace * 1000003 + x; }
struct Guard { word &watched; ~Guard() { note(watched++); } };
struct A { word v; };
struct B : A {};
struct C { word v; };
`

// throwingProgram makes two files of functions, each of which may call those after it.
func throwingProgram(r *rand.Rand) (ours, theirs string) {
	const count = 24
	var declarations string
	var bodies [2]strings.Builder
	for f := range count {
		declarations += fmt.Sprintf("word f%d(word a, word b, word *__restrict p);\n", f)
		out := &bodies[f%3/2]
		fmt.Fprintf(out, "word f%d(word a, word b, word *__restrict p) {\n", f)
		out.WriteString("word c = a * 3, d = b ^ 5, e = a + b, m[4] = {a, b}; double x = a & 255;\n")
		(&thrower{r, out, f + 1, count}).block(1 + r.IntN(3))
		out.WriteString("return a + b + c + d + e + m[a & 3] + (word)x; }\n")
	}
	const main = `word trace;
int main() {
  word (*all[])(word, word, word *) = {f0, f1, f2, f3, f4, f6, f9, f12};
  for (auto f : all) {
    for (word i = 0; i < 40; i++) {
      word seen = 0;
      try { note(f(i, trace >> 20, &seen)); } catch (A &a) { note(a.v); } catch (...) { note(1); }
      note(seen);
    }
    printf("%lx\n", trace);
  }
}`
	head := throwingPrelude + declarations
	return head + bodies[0].String() + main, head + bodies[1].String()
}

type thrower struct {
	*rand.Rand
	out            *strings.Builder
	callee, limits int // the functions that it may call
}

func (g *thrower) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *thrower) variable() string { return g.pick("a", "b", "c", "d", "e", "*p", "m[1]", "m[b & 3]") }

func (g *thrower) block(depth int) {
	g.out.WriteString("{\n")
	for range 1 + g.IntN(4) {
		g.statement(depth)
	}
	g.out.WriteString("}\n")
}

func (g *thrower) statement(depth int) {
	x, y, z := g.variable(), g.variable(), g.variable()
	switch kind := g.IntN(6 + 4*min(depth, 1)); {
	case kind < 2 && g.callee < g.limits:
		callee := g.callee + g.IntN(g.limits-g.callee)
		fmt.Fprintf(g.out, "{ word r = f%d(%s, %s, %s); %s += r; }\n", callee, y, z, g.pick("p", "m", "&e"), x)
	case kind < 3:
		fmt.Fprintf(g.out, "%s = %s * 7 + (%s >> 3); x += a & 1;\n", x, y, z)
	case kind == 3:
		fmt.Fprintf(g.out, "if (%s %% 5 == 0) throw %s;\n", x, fmt.Sprintf(g.pick("A{%s}", "B{{%s}}", "C{%s}", "%s"), y))
	case kind == 4:
		fmt.Fprintf(g.out, "Guard g%d{%s};\n", g.out.Len(), x)
	case kind == 5:
		fmt.Fprintf(g.out, "note(%s); if (%s %% 7 == 0) return %s;\n", x, y, z)
	case kind == 6:
		fmt.Fprintf(g.out, "for (word i = 0, n = %s & 1; i <= n; i++) ", x)
		g.block(depth - 1)
	case kind == 7:
		fmt.Fprintf(g.out, "if (%s & 2) ", x)
		g.block(depth - 1)
	default:
		g.out.WriteString("try ")
		g.block(depth - 1)
		handlers := []string{"B &t) { note(t.v);", "C t) { a += t.v;", "A &t) { b ^= t.v;", "word t) { *p = t;", "...) {"}
		first := g.IntN(len(handlers))
		for _, handler := range handlers[first:][:1+g.IntN(len(handlers)-first)] {
			g.out.WriteString("catch (" + handler)
			g.block(depth - 1)
			g.out.WriteString(g.pick("}\n", "}\n", "throw; }\n"))
		}
	}
}
