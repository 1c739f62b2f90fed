package stream_test

import (
	"fmt"
	"os"
	"testing"

	"pablo/internal/expand/stream"
	"pablo/internal/front/pablo"
	"pablo/internal/front/parabix"
)

func kernelVerdict(t *testing.T, source []byte) string {
	chain, err := parabix.Read("test.pablo", source, parabix.Selection{})
	if err != nil {
		t.Fatal(err)
	}
	m, err := chain.Build(pablo.MaxWidth, "test", pablo.Options{})
	if err != nil {
		t.Fatal(err)
	}
	p, whyNot := stream.Analyze(m, stream.Options{AnyWidth: true})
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
		if got := kernelVerdict(t, source); got != want {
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

		// Markers may collide at the end of the text, which matters only if they are kept there.
		{"digit", "InFile(ScanTo(AdvanceThenScanTo(m, comma), digit))", merged},
		{"digit", "ScanTo(AdvanceThenScanTo(m, comma), digit)", counted},
	} {
		source := fmt.Sprintf(`kernel K :: [<i1>[8] b] -> [<i1> r] {
			digit = Class(b, "0-9") comma = Class(b, ",") space = Class(b, " ")
			m = %s while m { r |= m m = %s } }`, c.first, c.next)
		if got := kernelVerdict(t, []byte(source)); got != c.want {
			t.Errorf("from %s by %s: got %q, want %q", c.first, c.next, got, c.want)
		}
	}
}
