package text

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func printPositions(t *testing.T, names []string, asJSON bool, words ...uint64) string {
	var out strings.Builder
	var outputs []Output
	for _, name := range names {
		outputs = append(outputs, Output{name, name == "n"})
	}
	p := NewPositions(&out, outputs, asJSON)
	defer p.Discard()
	for piece := range 2 {
		for output := range names {
			if piece == 0 && outputs[output].IsNumber {
				continue
			}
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
		{printPositions(t, []string{"n", "a"}, false, 4), "n 4\na 3\na 67\n"},
		{printPositions(t, []string{"a", "n"}, true, 4), `{"a": [2, 66], "n": 4}` + "\n"},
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

func TestOffsetsAreSpelledRight(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 5))
	for _, name := range []string{"", "a ", "exactly.sixt ", strings.Repeat("long", 10)} {
		s := speller{before: name, between: name, after: "\n"}
		var got, want []byte
		for offset := int64(r.IntN(64)); offset < 1<<40; offset += 64 + int64(r.IntN(500)/499)*r.Int64N(offset+1) {
			word := r.Uint64() & r.Uint64() & r.Uint64()
			got = s.append(got, AppendOffsets(nil, offset, []uint64{word}))
			for ; word != 0; word &= word - 1 {
				want = fmt.Appendf(want, "%s%d\n", name, offset+int64(bits.TrailingZeros64(word)))
			}
		}
		if !bytes.Equal(got, want) {
			t.Errorf("the offsets after %q differ", name)
		}
	}
}
