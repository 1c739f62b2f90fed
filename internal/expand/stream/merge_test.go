package stream_test

import (
	"fmt"
	"os"
	"testing"

	"pablo/internal/expand/stream"
	"pablo/internal/front/pablo"
	"pablo/internal/front/parabix"
)

func kernelVerdict(t *testing.T, source []byte, vectors bool) string {
	chain, err := parabix.Read("test.pablo", source, parabix.Selection{})
	if err != nil {
		t.Fatal(err)
	}
	m, err := chain.Build(pablo.MaxWidth, "test", pablo.Options{})
	if err != nil {
		t.Fatal(err)
	}
	p, whyNot := stream.Analyze(m, stream.Options{AnyWidth: true, Vectors: vectors})
	if whyNot != nil {
		t.Fatal(whyNot)
	}
	return parts(p, p.Body)
}

func TestKernelSamples(t *testing.T) {
	for name, want := range map[string]string{
		"csv": "fixpoint()", "json": "fixpoint() fixpoint()", "xml": "rounds() fixpoint()",
	} {
		source, err := os.ReadFile("../../../testdata/pablo/" + name + ".pablo")
		if err != nil {
			t.Fatal(err)
		}
		if got := kernelVerdict(t, source, false); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

// A scan merges unless one marker may wait at the end of a run that another crosses.
func TestScans(t *testing.T) {
	const merged, counted = "fixpoint()", "rounds()"
	for _, c := range []struct{ first, next, want string }{
		{"digit", "Advance(ScanThru(m, digit) & comma) & digit", merged},
		{"<1>", "Advance(ScanThru(m, digit) & comma) & digit", counted},
		{"digit", "Advance(ScanThru(m, digit) & comma, 2)", counted},
		{"Advance(comma)", "Advance(ScanThru(m, digit) & comma)", merged},
		{"Advance(digit)", "Advance(ScanThru(m, digit) & comma)", counted},
		{"digit | comma", "Advance(ScanThru(m, digit) & comma) & digit", counted},
		{"comma", "Advance(ScanThru(m, digit)) & comma", merged},
		{"digit", "Advance(ScanThru(ScanThru(m, digit), space) & comma) & digit", merged},
		{"Advance(comma)", "Advance(ScanThru(ScanThru(m, digit), space) & comma)", merged},
		{"digit", "Advance(ScanThru(ScanThru(m, digit), space | digit) & comma) & digit", counted},
		{"<1>", "AdvanceThenScanThru(m, digit) & comma", merged},
		{"<1>", "AdvanceThenScanTo(m, comma)", merged},
		{"digit", "Advance(ScanTo(m, comma) & comma) & digit", merged},
		{"digit & Lookahead(b[0], 3)", "Advance(ScanTo(m, comma) & comma) & digit", merged},
		{"digit", "ScanThru(m, digit | space)", counted}, // it never ends

		// A lone cursor collides with nothing, unless it splits.
		{"start", "Advance(ScanThru(m, digit), 2)", merged},
		{"start", "Advance(ScanThru(m, digit) & comma) | Advance(ScanThru(m, digit) & space, 2)", merged},
		{"start", "Advance(ScanThru(m, digit) & comma) | Advance(ScanThru(m, digit), 2)", counted},
		{"start | Advance(start, 5)", "Advance(ScanThru(m, digit), 2)", counted},

		// Markers may collide at the end of the text, which matters only if they are kept there.
		{"digit", "InFile(ScanTo(AdvanceThenScanTo(m, comma), digit))", merged},
		{"digit", "ScanTo(AdvanceThenScanTo(m, comma), digit)", counted},
	} {
		if got := kernelVerdict(t, loopOf(c.first, "m = "+c.next), false); got != c.want {
			t.Errorf("from %s by %s: got %q, want %q", c.first, c.next, got, c.want)
		}
	}
}

func loopOf(first, round string) []byte {
	return fmt.Appendf(nil, `kernel K :: [<i1>[8] b] -> [<i1> r, <i1> last] {
		digit = Class(b, "0-9") comma = Class(b, ",") space = Class(b, " ") start = ~Advance(<1>)
		m = %s while m { r |= m %s } }`, first, round)
}

func TestLoopsOnVectors(t *testing.T) {
	const field = "m = Advance(ScanThru(Advance(ScanThru(m, digit)), space), 2)"
	for _, c := range []struct{ first, round, want string }{
		{"digit", "m = Advance(m & digit)", ""},
		{"comma", "m = AdvanceThenScanTo(m, comma) m = InFile(AdvanceThenScanTo(m, comma))", "scan1"},
		{"start", "m = ScanTo(Advance(m), comma) m = InFile(ScanTo(Advance(m), comma))", "scan1"},
		{"digit", "m = Advance(Advance(m) & digit) & comma", "scan1"},
		{"comma", "m = AdvanceThenScanTo(m, space) m = InFile(AdvanceThenScanTo(m, comma))", ""},
		{"comma", "m = AdvanceThenScanTo(AdvanceThenScanTo(AdvanceThenScanTo(m, space), digit), comma) m = InFile(m)",
			"sweeps() fixpoint()"},
		{"comma", "m = AdvanceThenScanThru(m, ~space) m = AdvanceThenScanThru(m, ~comma)", ""},
		{"digit", "m = Advance(m, 3) & digit", "fixpoint()"},
		{"digit", field, "sweeps() rounds()"},
		{"start", field, "fixpoint()"},
		{"digit", "m = Advance(m, 20000) & digit", "fixpoint*()"},
		{"digit", "m = ScanThru(Advance(m, 20000), space)", "rounds()"},

		// Only the last span is needed, so the loop rests without it.
		{"digit", "m = Advance(m, 3) & digit last = SpanUpTo(r, Advance(r))", "fixpoint()"},
	} {
		if got := kernelVerdict(t, loopOf(c.first, c.round), true); got != c.want {
			t.Errorf("from %s by %s: got %q, want %q", c.first, c.round, got, c.want)
		}
	}
}
