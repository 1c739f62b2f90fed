package pablo_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"pablo"
	"pablo/internal/testing/testenv"
)

type writeFunc func(io.Writer, pablo.Source, *pablo.Options) error

var writers = map[string]writeFunc{".s": pablo.WriteAssembly, ".o": pablo.WriteObject}

func writeFiles(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func TestEverySourceLinksWithC(t *testing.T) {
	cc := testenv.CC(t)
	var m pablo.Module
	m.Data("a greeting", []byte("hello\x00"))
	m.Declare("puts", pablo.I32, pablo.Ptr)
	b := m.Func("greet", pablo.Void)
	b.Call("puts", b.Address("a greeting"))
	b.Return()
	sources := map[string]pablo.Source{
		"module":  &m,
		"llvm":    pablo.LLVM{Text: "define double @half(double %x) {\n %r = fmul double %x, 0.5\n ret double %r\n}"},
		"program": pablo.Program{File: "sources/twice.pir", Text: "%y = add %x, %x", Width: 128},
	}
	for ending, write := range writers {
		dir, args := t.TempDir(), []string{"main.c"}
		writeFiles(t, dir, map[string]string{"main.c": `#include <stdio.h>
			void greet(void), twice(const unsigned long *, unsigned long *, void *);
			double half(double);
			int main(void) {
				unsigned long x[] = {1UL << 63 | 2, 3}, y[2];
				greet(), twice(x, y, 0);
				printf("%g %lu %lu", half(3), y[0], y[1]);
			}`})
		for name, source := range sources {
			var file bytes.Buffer
			if err := write(&file, source, nil); err != nil {
				t.Fatal(err)
			}
			writeFiles(t, dir, map[string]string{name + ending: file.String()})
			args = append(args, name+ending)
		}
		testenv.Run(t, dir, cc, args...)
		if got := testenv.Run(t, dir, "./a.out"); got != "hello\n1.5 4 7" {
			t.Errorf("%s: got %q", ending, got)
		}
	}
}

func TestMistakeInATextHasItsPlace(t *testing.T) {
	for source, want := range map[pablo.Source]pablo.Error{
		&pablo.LLVM{File: "f.ll", Text: "define i32 @f() {\n  ret i32 %x\n}"}: {File: "f.ll", Line: 2, Column: 11},
		&pablo.Program{Text: "%a = 1\n%b = frob %a, 2"}:                       {File: "<pablo>", Line: 2, Column: 6},
	} {
		for ending, write := range writers {
			var file bytes.Buffer
			err := write(&file, source, nil)
			got, ok := errors.AsType[*pablo.Error](err)
			if !ok || got.File != want.File || got.Line != want.Line || got.Column != want.Column || file.Len() > 0 {
				t.Errorf("%s: wrote %d bytes, with the error %v; want none, with one at %v",
					ending, file.Len(), err, &want)
			}
		}
	}
}
