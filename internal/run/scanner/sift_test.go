package scanner_test

import (
	"bytes"
	"flag"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pablo/internal/pipeline"
	"pablo/internal/run/jit"
	"pablo/internal/run/scanner"
	"pablo/internal/run/text"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/pablotest"
	"pablo/internal/testing/testenv"
)

var searchCount = flag.Int("searches", 40, "how many random searches to try")

func load(t *testing.T, source string, features cpu.Features) *scanner.Loaded {
	if len(testenv.Levels()) == 0 {
		t.Skip("needs native code")
	}
	options := pipeline.Options{Level: 2, CPU: features, Bytes: true, Verify: true}
	program := must(scanner.Prepare(parse(source), options))
	must(0, program.Kernel.Compile())
	l := must(program.Load())
	l.Expect(math.MaxInt64)
	t.Cleanup(func() { must(0, l.Close()) })
	return l
}

// marks collects set bits, and counts the words that come with them.
type marks struct {
	found map[int][]int64
	words int
}

func (m *marks) add(output int, offset int64, words []uint64) error {
	if m.words += len(words); m.found == nil {
		m.found = map[int][]int64{}
	}
	for i, word := range words {
		for ; word != 0; word &= word - 1 {
			m.found[output] = append(m.found[output], offset+int64(64*i+bits.TrailingZeros64(word)))
		}
	}
	return nil
}

func (m *marks) equals(other *marks) bool { return fmt.Sprint(m.found) == fmt.Sprint(other.found) }

func interpret(t *testing.T, source string, input []byte) *marks {
	s, m := must(text.NewScanner(parse(source), text.Options{Interpret: true})), new(marks)
	must(0, s.ScanBytes(t.Context(), input, m.add))
	return m
}

// feed cuts a text where next says.
func feed(t *testing.T, l *scanner.Loaded, input []byte, next func() int) *marks {
	scan, m := l.Open(), new(marks)
	for isLast := false; !isLast; {
		n := min(next(), len(input))
		isLast = n == len(input)
		must(0, scan.Feed(t.Context(), input[:n], isLast, m.add))
		input = input[n:]
	}
	return m
}

func atOnce() int { return 1 << 30 }

func TestSkippingChangesNothing(t *testing.T) {
	skipped, levels := 0, testenv.Levels()
	for seed := range uint64(*searchCount) {
		r := rand.New(rand.NewPCG(seed, 8))
		source, features := pablotest.GenerateSearch(r), levels[int(seed)%len(levels)]
		l, input := load(t, source, features), pablotest.Haystack(r, 20_000+r.IntN(100_000))
		want := interpret(t, source, input)
		for _, next := range []func() int{
			atOnce, func() int { return 512 * (8 + r.IntN(3)) }, func() int { return r.IntN(20_000) },
		} {
			got := feed(t, l, input, next)
			if !got.equals(want) {
				t.Fatalf("seed %d on %v: wrong bits from\n%s", seed, features, source)
			}
			if got.words < want.words*3/4 {
				skipped++
			}
		}
	}
	if skipped < *searchCount/2 {
		t.Errorf("only %d scans skipped much", skipped)
	}
}

// tags has a delay, a number, a loop, a branch, a periodic stream, and the end of the text.
const tags = `kernel K :: [<i1>[8] b] -> [<i1> ends, <i1> starts, i64 count] {
	letter = Class(b, "ab")
	starts = Class(b, "@") & Lookahead(b[1], 1) & Repeat(1, 0xfe)
	if starts {
		at = Advance(starts, 2)
		while at {
			next = MatchStar(at, letter) & ~letter
			ends = ends | next
			at = Advance(next & Class(b, "0"))
		}
	}
	count = Count(starts)
}`

// TestMatchAtEveryEdge slides a match, whose barriers are near or far, over the edges of words, tiles and feeds.
func TestMatchAtEveryEdge(t *testing.T) {
	const feedBytes, slide = 8192, 140
	var input []byte
	for shift := range slide {
		block := bytes.Repeat([]byte{" a"[shift%2]}, feedBytes)
		for _, edge := range []int{1024 + 64, 4096, feedBytes} {
			block[edge-300] = '\n'
			copy(block[edge-shift:], "@#"+strings.Repeat("ab0", shift%30)+"\n")
		}
		input = append(input, block...)
	}
	input = append(input, "@#a"...)
	want := interpret(t, tags, input)
	for _, features := range testenv.Levels() {
		l := load(t, tags, features)
		for _, next := range []func() int{atOnce, func() int { return feedBytes }} {
			if got := feed(t, l, input, next); !got.equals(want) || len(got.found[0]) < slide {
				t.Errorf("%v: wrong bits, or only %d", features, len(got.found[0]))
			}
		}
	}
}

// TestMarkerFromAConstant has one that is still on its way long after the constant has ended.
func TestMarkerFromAConstant(t *testing.T) {
	line := strings.Repeat("x", 50_000) + "\n"
	input := []byte(line + line + "@" + line)
	for _, marker := range []string{
		"ScanTo(first, newline)",
		"MatchStar(first, ~newline)",
		"ScanThru(first | ScanThru(first, ~newline), ~newline)", // the two collide, and cross the newline
		"Advance(first, 40000)",
	} {
		source := `kernel K :: [<i1>[8] b] -> [<i1> r] {
			first = ~Advance(<1>)
			newline = Class(b, "\n")
			r = Advance(Class(b, "@")) & Class(b, "x") | ` + marker + `
		}`
		if got := feed(t, load(t, source, cpu.Host()), input, atOnce); !got.equals(interpret(t, source, input)) {
			t.Errorf("wrong bits from %s", marker)
		}
	}
}

// TestSkippingFollowsTheText has two clauses, of which the one that seems rarer is all over part of the text.
func TestSkippingFollowsTheText(t *testing.T) {
	const source = `kernel K :: [<i1>[8] b] -> [<i1> r] {
		r = MatchStar(Class(b, "@"), ~Class(b, "\n")) & Class(b, "1")
	}`
	const size = 4 << 20
	l := load(t, source, cpu.Host())
	for _, c := range []struct {
		lines   []string
		skipped float64 // at least; and all but a little of the rest is seen
	}{
		{[]string{"plain\n"}, 0.9}, {[]string{"a@b\n"}, 0.9}, {[]string{"a1b\n"}, 0.9}, {[]string{"1@b\n"}, 0},
		{[]string{"1@b\n", "plain\n", "plain\n", "plain\n", "plain\n", "plain\n", "plain\n", "plain\n"}, 0.1},
	} {
		var input []byte
		for _, line := range c.lines {
			input = append(input, strings.Repeat(line, size/len(line))...)
		}
		got := feed(t, l, append(input, "@1"...), atOnce)
		skipped := 1 - float64(64*got.words)/float64(len(input))
		isRight := slices.Equal(got.found[0], []int64{int64(len(input) + 1)})
		if !isRight || skipped < c.skipped || c.skipped == 0 && skipped > 0.1 {
			t.Errorf("%q: found %v, and skipped %.2f", c.lines, got.found, skipped)
		}
	}
}

func TestSkippingWaitsForALongText(t *testing.T) {
	program := must(scanner.Prepare(parse(tags), pipeline.Options{Level: 2, CPU: cpu.Host(), Bytes: true}))
	if must(0, program.Kernel.Compile()); !jit.Supported() {
		t.Skip("needs native code")
	}
	l, input, texts := must(program.Load()), make([]byte, 1<<20), 0
	defer l.Close()
	for ; feed(t, l, input, atOnce).words > len(input)/64 && texts < 1000; texts++ {
	}
	if texts == 0 || texts == 1000 {
		t.Errorf("skipping began after %d MiB", texts)
	}
}

func TestSkippingFromC(t *testing.T) {
	for i, features := range testenv.Levels() {
		r := rand.New(rand.NewPCG(uint64(i), 9))
		for _, source := range []string{tags, pablotest.GenerateSearch(r)} {
			link(t, source, features, i%2 == 0).check(pablotest.Haystack(r, 200*512), 0, 1, 2)
		}
	}
}
