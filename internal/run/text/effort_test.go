package text

import (
	"bytes"
	"io"
	"math/rand/v2"
	"reflect"
	"testing"

	"pablo/internal/target/cpu"
)

// uneven reads a few tiles at a time.
type uneven struct {
	io.Reader
	*rand.Rand
}

func (u uneven) Read(buffer []byte) (int, error) {
	return u.Reader.Read(buffer[:leastCounted+u.IntN(3000)])
}

func TestCareComesWithLength(t *testing.T) {
	text := []byte("if (a, \"b\")\n")
	for _, scan := range []func(*Scanner, []byte, Sink) error{
		func(s *Scanner, text []byte, sink Sink) error { return s.ScanBytes(t.Context(), text, sink) },
		func(s *Scanner, text []byte, sink Sink) error { return s.Scan(t.Context(), fileOf(t, text), sink) },
		func(s *Scanner, text []byte, sink Sink) error {
			return s.Scan(t.Context(), bytes.NewReader(text), sink)
		},
	} {
		s := divided(t, sample("csv.pir"), cpu.Host())
		s.streaming.owed.Store(250_000)
		for turn := range 4 {
			got := gather(s, func(sink Sink) error { return scan(s, bytes.Repeat(text, 100_000/len(text)), sink) })
			if isCareful := s.streaming.careful.Load() != nil; isCareful != (turn >= 2) || len(got[0]) != 100_000/len(text) {
				t.Errorf("text %d gives %d commas, and careful is %v", turn, len(got[0]), isCareful)
			}
		}
	}
}

// Closing the first code midway shows whether the scan has left it.
func TestPipeMovesToCarefulCode(t *testing.T) {
	for _, c := range []struct {
		program, start string
		moves          bool
	}{{"keywords.pir", "", true}, {"numbers.pablo", "", true}, {"csv.pir", "", true}, {"csv.pir", `"`, false}} {
		r := rand.New(rand.NewPCG(1, 7))
		text := append([]byte(c.start), bytes.Repeat(phrases(r, "", "if (", "12,", "3.5 ", "\n"), 10)...)
		s := divided(t, sample(c.program), cpu.Host())
		want := gather(s, func(sink Sink) error { return s.ScanBytes(t.Context(), text, sink) })
		s.streaming.owed.Store(100_000)
		end := len(text) - 20_000
		closing := Live(bytes.NewReader(text[end:]), func() error {
			if c.moves {
				return s.streaming.first.Close()
			}
			return s.streaming.careful.Load().Close()
		})
		pipe := uneven{io.MultiReader(bytes.NewReader(text[:end]), closing), r}
		if !reflect.DeepEqual(gather(s, func(sink Sink) error { return s.Scan(t.Context(), pipe, sink) }), want) {
			t.Errorf("%s after %q differs", c.program, c.start)
		}
	}
}
