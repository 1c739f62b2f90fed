package lower_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pablo/graph"
	"pablo/internal/testing/testenv"
	"pablo/lower"
	"pablo/regalloc"
	"pablo/regalloc/mir"
	"pablo/sched"
)

// outsideFunction copies n bytes of symbol 7 to an address, and returns the ones in n.
func outsideFunction(host graph.Host) *graph.Function {
	g := graph.New(host, 16)
	entry := graph.Cursor{Graph: g, Control: graph.EntryControl, Memory: graph.EntryMemory}
	n := g.Param(1, graph.I64)
	entry.Write(graph.MemCopy, 0, g.Param(0, graph.Ptr), g.Add(graph.Global, graph.Ptr, 7, graph.None), n)
	entry.Return(g.Unary(graph.Popcount, n))
	word := graph.Param{Type: graph.I64}
	signature := &graph.Signature{Params: []graph.Param{word, word}, Results: []graph.Param{word}}
	return &graph.Function{Symbol: 3, Signature: signature, Graph: g}
}

func selectFor(cpu string, fn *graph.Function) (*mir.Func, error) {
	var schedule sched.Schedule
	schedule.Run(fn.Graph)
	return (&lower.Selector{CPU: cpu}).Select(fn, &schedule)
}

func TestSelectRefuses(t *testing.T) {
	for cpu, want := range map[string]string{"": "call Legalize", "z80": "unknown CPU"} {
		if _, err := selectFor(cpu, outsideFunction(nil)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("for %q: got %v, want %q", cpu, err, want)
		}
	}
}

func TestOutsideFunctionLinks(t *testing.T) {
	testenv.NeedELF(t)
	const driver = `char symbol7[] = "abcdefgh", to[8]; long symbol3(char *, long); int printf(const char *, ...);
		int main(void) { long ones = symbol3(to, 7); printf("%ld %s", ones, to); }`
	for _, host := range []graph.Host{nil, names{3: "symbol3", 7: "symbol7"}} {
		fn := outsideFunction(host)
		must := func(err error) {
			if t.Helper(); err != nil {
				t.Fatal(err)
			}
		}
		must(new(lower.Selector).Legalize(fn))
		lower.Prepare(fn)
		f, err := selectFor("", fn)
		must(err)
		must(new(regalloc.Allocator).Allocate(f, regalloc.Options{Verify: true}))
		if lower.Emit(io.Discard, f, lower.Bytes) == nil {
			t.Error("bare code was made of a function that needs a linker")
		}
		dir := t.TempDir()
		must(os.WriteFile(filepath.Join(dir, "main.c"), []byte(driver), 0o644))
		for name, format := range map[string]lower.Format{"f.s": lower.Assembly, "f.o": lower.Object} {
			var out bytes.Buffer
			must(lower.Emit(&out, f, format))
			must(os.WriteFile(filepath.Join(dir, name), out.Bytes(), 0o644))
			testenv.Run(t, dir, testenv.Tool(t, "clang-19"), "main.c", name, "-o", "main")
			if got := testenv.Run(t, dir, filepath.Join(dir, "main")); got != "3 abcdefg" {
				t.Errorf("%s prints %q", name, got)
			}
		}
	}
}
