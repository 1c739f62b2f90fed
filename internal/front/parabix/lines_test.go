package parabix_test

import (
	"testing"

	"pablo/internal/front/parabix"
)

// A debugger shows these lines for the code that loads the inputs and stores the outputs.
func TestProgramStartsAndEndsAtItsKernel(t *testing.T) {
	const source = "type Bytes = <i1>[8]\n\nkernel K :: [Bytes b] -> [<i1> out] {\n    out = Advance(b[0])\n}\n"
	p, err := parabix.Read("k.pablo", []byte(source), parabix.Selection{})
	if err != nil {
		t.Fatal(err)
	}
	if entry := p.Blocks[0]; entry.Line != 3 || entry.Exit.Line != 3 {
		t.Errorf("it starts at line %d and ends at line %d, and not at 3", entry.Line, entry.Exit.Line)
	}
}
