package llvm_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pablo/graph"
	"pablo/gvn"
	"pablo/internal/base/diag"
	"pablo/internal/front/llvm"
	"pablo/internal/ir/module"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/testenv"
	"pablo/sched"
)

// read builds every function, with folding and without. A graph that comes out must be valid.
func read(t testing.TB, source string) (*module.Module, error) {
	t.Helper()
	unit, err := llvm.Read("test.ll", []byte(source))
	if err != nil {
		return nil, err
	}
	var optimizer gvn.Optimizer
	var schedule sched.Schedule
	for _, newFolder := range []func(*graph.Graph) graph.Folder{optimizer.Attach, nil} {
		reader := unit.NewBodyReader(cpu.Baseline, newFolder)
		for i, f := range unit.Module.Functions {
			if err := reader.Build(i); err != nil {
				return nil, err
			}
			if err := f.Graph.Verify(); err != nil {
				t.Fatalf("invalid graph: %v", err)
			}
			schedule.Run(f.Graph)
			if err := schedule.Verify(); err != nil {
				t.Fatalf("invalid graph: %v", err)
			}
		}
	}
	return unit.Module, nil
}

// faults lists the cases of errors.txt, each without its marker.
func faults(t testing.TB) (sources []string, wants []diag.Error) {
	for text := range strings.SplitSeq(string(testenv.ReadFile(t, testdata+"errors.txt")), "\n\n") {
		before, after, ok := strings.Cut(text, "‸")
		if !ok {
			continue
		}
		message, _, _ := strings.Cut(strings.TrimPrefix(text, "; "), "\n")
		sources = append(sources, before+after)
		wants = append(wants, diag.Error{
			Line:    1 + strings.Count(before, "\n"),
			Column:  len(before) - strings.LastIndexByte(before, '\n'),
			Message: message,
		})
	}
	return sources, wants
}

func TestErrors(t *testing.T) {
	sources, wants := faults(t)
	for i, want := range wants {
		_, err := read(t, sources[i])
		got, ok := errors.AsType[*diag.Error](err)
		if !ok || got.Line != want.Line || got.Column != want.Column || !strings.Contains(got.Message, want.Message) {
			t.Errorf("%s\ngives %v\nwant %v", sources[i], err, &want)
		}
	}
}

func TestLimits(t *testing.T) {
	const n = 100_000
	var chain, doubling strings.Builder
	for i := range n {
		fmt.Fprintf(&chain, "%%t%d = type {%%t%d}\n", i, i+1)
	}
	for i := range 200 {
		fmt.Fprintf(&doubling, "%%t%d = type {%%t%d, %%t%d}\n", i+1, i, i)
	}
	for _, c := range []struct{ source, want string }{
		{"BC\xc0\xde\x35\x14", "bitcode"},
		{"@g = global " + strings.Repeat("[1 x ", n) + "i8" + strings.Repeat("]", n) + " undef", "nested deeper"},
		{"@g = global i64 " + strings.Repeat("add (i64 1, i64 ", n) + "1" + strings.Repeat(")", n), "nested deeper"},
		{chain.String(), "nested deeper"},
		{"%t0 = type {i8}\n" + doubling.String(), "larger than"},
		{"@g = global i64 " + strings.Repeat("9", n), "more digits"},
	} {
		if _, err := read(t, c.source); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60s: got %v, want %q", c.source, err, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	sources, _ := faults(f)
	for _, source := range sources {
		f.Add(source)
	}
	for _, file := range programs(f, "*.ll") {
		f.Add(string(testenv.ReadFile(f, file)))
	}
	f.Fuzz(func(t *testing.T, source string) {
		_, err := read(t, source)
		if fault, ok := errors.AsType[*diag.Error](err); err != nil && (!ok || fault.Line < 1 || fault.Column < 1) {
			t.Fatalf("an error without a place: %v", err)
		}
	})
}
