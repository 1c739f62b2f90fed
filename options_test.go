package pablo_test

import (
	"errors"
	"io"
	"math/big"
	"strings"
	"testing"

	"pablo"
	"pablo/graph"
)

var exclusiveOr = pablo.LLVM{Text: "define i64 @f(i64 %x, i64 %y) {\n  %z = xor i64 %x, %y\n  ret i64 %z\n}\n"}

// replacing is a pass that changes the meaning, so that results show whether it ran.
func replacing(from, to graph.Op, after string) pablo.Pass {
	return pablo.Pass{Name: to.String(), After: after, Run: func(f *graph.Function) error {
		g := f.Graph
		for _, n := range g.Live() {
			if g.Op(n) == from {
				g.Replace(n, g.Binary(to, g.Left(n), g.Right(n)))
			}
		}
		return nil
	}}
}

func TestPassesRunInOrderOnEverySource(t *testing.T) {
	var built pablo.Module
	b := built.Func("f", pablo.I64, pablo.I64, pablo.I64)
	b.Return(b.Xor(b.Param(0), b.Param(1)))
	for _, way := range []pablo.Options{{}, {Effort: pablo.Quick}, {Effort: pablo.Least}, {Execution: pablo.Interpret}} {
		for _, after := range []string{"parse", "loads", "vectorize", "optimize"} {
			passes := pablo.Passes{replacing(graph.Xor, graph.Or, after), replacing(graph.Or, graph.And, after)}
			passes[0].Name, passes[1].Name = "optimize", "vectorize" // which must not be taken for the compiler's
			o := &pablo.Options{Effort: way.Effort, Execution: way.Execution, Passes: &passes, Verify: true}
			for _, source := range []pablo.Source{&built, exclusiveOr} {
				if got := call(t, load(t, source, o), "f", pablo.Int(12), pablo.Int(10)); got.Int() != 12&10 {
					t.Errorf("%T with %+v after %s gives %v", source, way, after, got)
				}
			}
			kernel, err := pablo.CompileKernel(pablo.Program{Text: "%z = xor %x, %y", Width: 1000}, o)
			if err != nil {
				t.Fatal(err)
			}
			got, err := kernel.Run(t.Context(), big.NewInt(12), big.NewInt(10))
			if err = errors.Join(err, kernel.Close()); err != nil || got[0].Int64() != 12&10 {
				t.Errorf("a kernel with %+v after %s gives %v, %v", way, after, got, err)
			}
		}
	}
}

func TestValueNumberingFollowsAPass(t *testing.T) {
	source := pablo.LLVM{Text: strings.Replace(exclusiveOr.Text, "xor i64 %x, %y", "mul i64 %x, %x", 1)}
	o := &pablo.Options{Passes: &pablo.Passes{replacing(graph.Mul, graph.Sub, "optimize")}}
	var assembly strings.Builder
	if err := pablo.WriteAssembly(&assembly, source, o); err != nil || strings.Contains(assembly.String(), "%rdi") {
		t.Errorf("x - x still reads x, with the error %v:\n%s", err, &assembly)
	}
}

func TestAFailedPassIsNamed(t *testing.T) {
	mine := errors.New("not today")
	write := func(after string, run func(*graph.Function) error) error {
		passes := pablo.Passes{{Name: "homemade", After: after, Run: run}}
		return pablo.WriteObject(io.Discard, exclusiveOr, &pablo.Options{Passes: &passes, Verify: true})
	}
	refuse := func(*graph.Function) error { return mine }
	panics := func(*graph.Function) error { panic("oops") }
	mistype := func(f *graph.Function) error {
		for _, n := range f.Graph.Live() {
			if f.Graph.Op(n) == graph.Xor {
				f.Graph.SetInput(n, graph.InRight, f.Graph.Param(1, graph.F64))
			}
		}
		return nil
	}
	if err := write("gvn", refuse); !errors.Is(err, mine) {
		t.Errorf("got %v, want the pass's own error", err)
	}
	for _, run := range []func(*graph.Function) error{refuse, panics, mistype} {
		wantError(t, write("gvn", run), "homemade")
	}
	wantError(t, write("gvn", panics), "panic: oops")
	wantError(t, write("gvn", panics), "options_test.go")
	wantError(t, write("nonesuch", refuse), `"nonesuch"`)
	wantError(t, write("regalloc", refuse), `"regalloc"`)
	wantError(t, write("gvn", nil), "needs a Name, an After and a Run")
}

func TestAPassFindsWhatItImports(t *testing.T) {
	trace := func(f *graph.Function) error {
		g := f.Graph
		for _, n := range g.Live() {
			if g.Op(n) == graph.Xor {
				address := g.Make(graph.Global, graph.I64, int64(g.Host.Find("hook")), graph.None)
				g.Replace(n, address)
			}
		}
		return nil
	}
	passes := pablo.Passes{{Name: "trace", After: "gvn", Imports: []string{"hook"}, Run: trace}}
	var assembly strings.Builder
	err := pablo.WriteAssembly(&assembly, exclusiveOr, &pablo.Options{Passes: &passes, Verify: true})
	if err != nil || !strings.Contains(assembly.String(), "hook@GOTPCREL") {
		t.Errorf("hook is not named, with the error %v:\n%s", err, &assembly)
	}
}

func TestWarningsAreWritten(t *testing.T) {
	var warnings strings.Builder
	source := pablo.LLVM{File: "f.ll", Text: strings.Replace(exclusiveOr.Text, ") {", `) "novel-request" {`, 1)}
	err := pablo.WriteObject(io.Discard, source, &pablo.Options{Warnings: &warnings})
	if got := warnings.String(); err != nil || !strings.HasPrefix(got, "f.ll:1:") || !strings.Contains(got, "novel") {
		t.Errorf("got the warnings %q and the error %v", got, err)
	}
}
