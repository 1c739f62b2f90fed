package text

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func printPositions(t *testing.T, names []string, asJSON bool, words ...uint64) string {
	var out strings.Builder
	p := NewPositions(&out, names, asJSON)
	defer p.Discard()
	for piece := range 2 {
		for output := range names {
			if err := p.Add(output, int64(64*len(words)*piece+output), words); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := p.Finish(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestPositionsText(t *testing.T) {
	for _, c := range [][2]string{
		{printPositions(t, []string{"a"}, false, 5), "0\n2\n64\n66\n"},
		{printPositions(t, []string{"a", "b"}, false, 4), "a 2\na 66\nb 3\nb 67\n"},
		{printPositions(t, []string{"a", "b"}, true, 4), `{"a": [2, 66], "b": [3, 67]}` + "\n"},
		{printPositions(t, []string{"a", "b"}, true, 0), `{"a": [], "b": []}` + "\n"},
		{printPositions(t, nil, true), "{}\n"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestLongListsStayApart(t *testing.T) {
	const words = 1000
	var lists map[string][]int
	printed := printPositions(t, []string{"a", "b"}, true, slices.Repeat([]uint64{^uint64(0)}, words)...)
	if err := json.Unmarshal([]byte(printed), &lists); err != nil {
		t.Fatal(err)
	}
	for first, name := range []string{"a", "b"} {
		if l := lists[name]; len(l) != 2*64*words || l[0] != first || !slices.IsSorted(l) {
			t.Errorf("%s has %d offsets", name, len(l))
		}
	}
}
