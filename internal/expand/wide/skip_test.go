package wide_test

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"pablo/internal/pipeline"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/pablotest"
)

// sparseText is spaces with a few fragments, most of them across the edge of a 2048-byte chunk.
func sparseText(r *rand.Rand, size int, fragments []string) []byte {
	text := []byte(strings.Repeat(" ", size))
	for range 2 + r.IntN(5) {
		fragment := fragments[r.IntN(len(fragments))]
		edge := min(2048*r.IntN(size/2048+2), size)
		copy(text[max(edge-r.IntN(len(fragment)+3), 0):], fragment)
	}
	return text
}

func source(t *testing.T, program string) string {
	text, err := os.ReadFile("../../../testdata/pablo/" + program + ".pir")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// disguised gathers a closure's positions with add. That changes no result, but its rounds cannot be merged.
func disguised(source string) string { return strings.Replace(source, "= or %seen", "= add %seen", 1) }

func solveOnText(t *testing.T, source string, text []byte) *pablotest.Solved {
	s, err := pablotest.Case{Source: source, Width: int64(len(text)), Values: pablotest.Basis(text)}.Solve()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSparseTexts(t *testing.T) {
	t.Parallel()
	uris := []string{"a://b/c/d/e ", "x://y/" + strings.Repeat("z", 5000) + "/w "}
	for _, c := range []struct {
		source    string
		fragments []string
		streams   bool
	}{
		{disguised(source(t, "uri")), uris, false},
		{source(t, "uri"), uris, true},
		{source(t, "utf8"), []string{"\xe2\x82\xac", "\xf0\x9f", "\xc3", "\x80"}, true},
	} {
		for seed := range uint64(*programs / 40) {
			r := rand.New(rand.NewPCG(seed, 3))
			options := pipeline.Options{Level: 2, CPU: levels[seed%5]}
			size := 16384 + r.IntN(3)*2048 + r.IntN(2)*r.IntN(2048)
			if c.streams && seed%2 == 1 {
				options.Piece, size = 16384+512*r.Int64N(5), 2*size
			}
			check(t, solveOnText(t, c.source, sparseText(r, size, c.fragments)), options)
		}
	}
}

func TestALoopCopiesNothing(t *testing.T) {
	s := solveOnText(t, disguised(source(t, "uri")), make([]byte, 1<<18))
	m, err := expand(s, pipeline.Options{Level: 2, CPU: cpu.V3})
	if err != nil {
		t.Fatal(err)
	}
	// One test is the branch's, and one the scan's.
	if text := m.Functions[0].Graph.Text(nil); strings.Count(text, "AnySet") != 2 {
		t.Errorf("got\n%s", text)
	}
	// Three classes, the new markers and all that were seen.
	if buffers := m.Kernel.ScratchSize / (s.Width / 8); buffers != 5 {
		t.Errorf("it uses %d buffers", buffers)
	}
}

func TestScansAndClosuresNeedNoBuffer(t *testing.T) {
	for _, program := range []string{"csv", "uri", "string"} {
		s := solveOnText(t, source(t, program), make([]byte, 1<<18))
		m, err := expand(s, pipeline.Options{Level: 2, CPU: cpu.V3})
		if err != nil {
			t.Fatal(err)
		}
		if m.Kernel.ScratchSize >= 1<<18/8 {
			t.Errorf("%s needs %d bytes", program, m.Kernel.ScratchSize)
		}
	}
}
