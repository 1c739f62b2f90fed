package pablo_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"pablo"
)

func lineNumber() int {
	_, _, line, _ := runtime.Caller(1)
	return line
}

func TestExplainShowsTheCodeAndItsLoops(t *testing.T) {
	var m pablo.Module
	m.Import("note", func(int) {})
	b := m.Func("double", pablo.Void, pablo.Ptr, pablo.I64)
	loopLine := lineNumber() + 1
	b.For(b.Param(1), func(i pablo.Value) {
		at := b.Element(pablo.I32, b.Param(0), i)
		b.Store(at, b.Mul(b.Load(pablo.I32, at), b.Int(pablo.I32, 77)))
	})
	b.Return()
	b = m.FuncMulti("tell", []pablo.Type{pablo.I64, pablo.I64}, pablo.I64)
	b.For(b.Param(0), func(i pablo.Value) { b.Call("note", i) })
	b.Return(b.Param(0), b.Param(0))

	report, err := pablo.Explain(&m, &pablo.Options{CPU: pablo.V3, Safepoints: true})
	if err != nil {
		t.Fatal(err)
	}
	if l := report.Loops; len(l) != 2 || l[0].Function != "double" || l[0].Lanes < 8 || l[0].WhyNot != "" ||
		l[1].Function != "tell" || l[1].Lanes != 0 || l[1].WhyNot != "it makes a call" {
		t.Errorf("the loops are %+v", l)
	}
	if l := report.Loops[0]; filepath.Base(l.File) != "explain_test.go" || l.Line < loopLine || l.Line > loopLine+2 {
		t.Errorf("the loop is at %s:%d, not within that of line %d", l.File, l.Line, loopLine)
	}
	if want := fmt.Sprintf(`vpmulld.*explain_test.go:%d\n`, loopLine+2); !regexp.MustCompile(want).MatchString(report.Assembly) {
		t.Errorf("%s is not in %s", want, report.Assembly)
	}
	t.Setenv("PATH", "") // Graphviz takes seconds, and package view tests the pictures
	var page strings.Builder
	if err := report.WriteHTML(&page); err != nil {
		t.Fatal(err)
	}
	for want, text := range map[string]string{"vpmulld": report.Assembly, "digraph": report.Dot, "vectorize": page.String()} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in %.2000s", want, text)
		}
	}
}

func TestExplainTakesTexts(t *testing.T) {
	report, err := pablo.Explain(pablo.Program{Name: "next", Text: "%y = add %x, 1", Width: 64}, nil)
	if err != nil || !strings.Contains(report.Assembly, "next:") {
		t.Errorf("got %v and the error %v", report, err)
	}
	_, err = pablo.Explain(pablo.LLVM{File: "bad.ll", Text: "define"}, nil)
	wantError(t, err, "bad.ll:1:")
}
