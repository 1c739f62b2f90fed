package text

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"io"
	"math"
	"math/bits"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"pablo/internal/front/pablo"
	"pablo/internal/front/parabix"
	"pablo/internal/run/scanner"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/pablotest"
	"pablo/internal/testing/testenv"
)

var searchCount = flag.Int("searches", 24, "how many random searches to share among cores")

var smallPieces = division{piece: 8 * tileBytes, stride: 2 * tileBytes, runUp: 4 * tileBytes}

func withCores(t *testing.T, cores int) {
	before := runtime.GOMAXPROCS(cores)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

// divided compiles a program that streams, and cuts its texts into small pieces.
func divided(t *testing.T, p *pablo.Program, features cpu.Features) *Scanner {
	t.Helper()
	testenv.NeedCPU(t, features)
	options := native(features)
	options.Safepoints = true
	s := must(NewScanner(p, options))
	t.Cleanup(func() { _ = s.Close() })
	s.division = smallPieces
	return s
}

func program(name, source string) *pablo.Program {
	if filepath.Ext(name) == ".pablo" {
		return must(parabix.Read(name, []byte(source), parabix.Selection{})).Program
	}
	return parse(source)
}

func sample(name string) *pablo.Program {
	return program(name, string(must(os.ReadFile(samples+name))))
}

// gather lists each stream's offsets in the order in which they come, and each number.
func gather(s *Scanner, scan func(Sink) error) [][]int64 {
	outputs := s.Outputs()
	found := make([][]int64, len(outputs))
	err := scan(func(output int, offset int64, words []uint64) error {
		if outputs[output].IsNumber {
			found[output] = append(found[output], int64(words[0]))
			return nil
		}
		for i, word := range words {
			for ; word != 0; word &= word - 1 {
				found[output] = append(found[output], offset+int64(64*i+bits.TrailingZeros64(word)))
			}
		}
		return nil
	})
	return must(found, err)
}

// inTurn does a helper's work on each piece, or on some of it, and then the leader's.
func inTurn(ctx context.Context, s *Scanner, r *rand.Rand, text []byte, sink Sink) (leapt, offered int64, err error) {
	scan, d, done := s.streaming.first.Open(), s.division, int64(0)
	defer scan.Release()
	points := []*scanner.Point{{}}
	for ; done+d.piece <= int64(len(text)) && err == nil; done += d.piece {
		piece := text[done:][:d.piece]
		if done > 0 {
			recent, record := points[max(len(points)-1-r.IntN(3), 0)], newRecord(ctx, done)
			runUp := must(newSplicer(d.runUp).runUp(body{memory: text}, recent.Offset, done))
			part, whole := d.piece-d.stride*r.Int64N(2), &feeder{body: body{memory: text}}
			_ = record.fill(s.streaming.first.Guess(done-int64(len(runUp)), recent), runUp, whole, part, d.stride)
			points = append(points, new(scanner.Point))
			scan.Save(points[len(points)-1])
			caught := must(record.catchUp(ctx, scan, whole, d.stride, sink))
			piece, leapt, offered = piece[caught.done:], leapt+caught.leapt, offered+part
		}
		err = scan.FeedToPoint(ctx, piece, sink)
	}
	return leapt, offered, errors.Join(err, scan.Feed(ctx, text[done:], true, sink))
}

// unhurried gives the helpers time to get ahead.
func unhurried(r *rand.Rand, sink Sink) Sink {
	return func(output int, offset int64, words []uint64) error {
		if r.IntN(8) == 0 {
			time.Sleep(time.Microsecond)
		}
		return sink(output, offset, words)
	}
}

func fileOf(t *testing.T, text []byte) *os.File {
	file := must(os.Create(filepath.Join(t.TempDir(), "text")))
	t.Cleanup(func() { _ = file.Close() })
	must(file.Write(append([]byte("skipped"), text...)))
	must(file.Seek(int64(len("skipped")), io.SeekStart))
	return file
}

// checkCores compares each way to share a text with reading it in order. It gives the share of the
// helpers' work that was of use.
func checkCores(t *testing.T, s *Scanner, r *rand.Rand, text []byte, what string) float64 {
	t.Helper()
	ctx := t.Context()
	var leapt, offered int64
	want := gather(s, func(sink Sink) error { return s.stream(ctx, bytes.NewReader(text), sink) })
	for way, scan := range map[string]func(Sink) error{
		"in turn":   func(sink Sink) (err error) { leapt, offered, err = inTurn(ctx, s, r, text, sink); return err },
		"in memory": func(sink Sink) error { return s.ScanBytes(ctx, text, unhurried(rand.New(rand.NewPCG(1, 1)), sink)) },
		"by copies": func(sink Sink) error {
			scan, copier := s.streaming.first.Open(), feeder{body: body{file: restOfFile(fileOf(t, text))}}
			defer copier.close()
			tiles := int64(len(text)) &^ (tileBytes - 1)
			return errors.Join(copier.feed(ctx, scan, 0, tiles, sink), scan.Feed(ctx, text[tiles:], true, sink))
		},
		"in a file": func(sink Sink) error { return s.Scan(ctx, fileOf(t, text), sink) },
	} {
		if !reflect.DeepEqual(gather(s, scan), want) {
			t.Fatalf("%s differs %s, on %d bytes", what, way, len(text))
		}
	}
	return float64(leapt) / float64(offered)
}

func phrases(r *rand.Rand, start string, choices ...string) []byte {
	text := []byte(start)
	for length := 200_000 + r.IntN(5000); len(text) < length; {
		text = append(text, choices[r.IntN(len(choices))]...)
	}
	return text
}

func TestCoresAgreeOnSamples(t *testing.T) {
	withCores(t, 3)
	json := []string{`{"name": "a, b", "n": 12},`, `{"id": [1, 2], "text": "say \"x\""},`, `{"name": "c"},`}
	tags := []string{`<a b="1" c='2'>text</a>`, "<item/>\n", `<p id="x">more words</p>`}
	code := []string{`x = "a // b";` + "\n", "// it's \"\n", "/* a\n b */", "y = 1 / 2;\n"}
	for i, c := range []struct {
		program, start string
		phrases        []string
		share          float64 // the least that helpers must achieve
	}{
		{"keywords.pir", "", []string{"if (", "while ", "x", "return;", "\n"}, 0.9},
		{"csv.pir", "", []string{`"a,b",`, "12,", "text\n", `"two` + "\n" + `lines",`}, 0.7},
		{"csv.pablo", `"`, []string{"a,b\n", "c,"}, 0.9}, // the quote never closes
		{"csv.pir", "", []string{`"`, ",", "a"}, 0.2},    // no guess is better than a coin
		{"numbers.pablo", "", []string{"12 ", "3.5", "x", "-"}, 0.9},
		{"json.pablo", "[", json, 0.8},
		{"../streaming/json.pir", "[", json, 0.8},
		{"../streaming/lexer-matchstar.pir", "", code, 0.8},
		{"../streaming/lexer-scanthru.pir", "", code, 0.8},
		{"xml.pablo", `<?xml version="1.0"?>`, tags, 0.9},
		{"xml.pablo", "", append(tags, "<!-- <a> -->", "<![CDATA[<b>]]>"), 0.8},
	} {
		r := rand.New(rand.NewPCG(uint64(i), 4))
		s := divided(t, sample(c.program), testenv.Levels()[i%len(testenv.Levels())])
		if share := checkCores(t, s, r, phrases(r, c.start, c.phrases...), c.program); share < c.share {
			t.Errorf("%s on %q: only %.2f of the helpers' work was of use", c.program, c.phrases, share)
		}
	}
}

func TestCoresAgreeOnLookaheadAndNumbers(t *testing.T) {
	withCores(t, 4)
	s := divided(t, program("far.pablo", `kernel K :: [<i1>[8] b] -> [<i1> near, <i1> far, i64 pairs, <i1> end] {
		a = Class(b, "a")
		near = a & Lookahead(b[1], 3)
		far = a & Lookahead(b[0], 5000)
		pairs = Count(a & Advance(a, 700))
		end = AtEOF(Advance(a))
	}`), cpu.Host())
	r := rand.New(rand.NewPCG(1, 5))
	text := append(phrases(r, "", "a", "b", "c"), 'a')
	for _, length := range []int{len(text), 20 * int(s.division.piece), 17*int(s.division.piece) + 1} {
		checkCores(t, s, r, text[len(text)-length:], "looking ahead")
	}
}

func TestCoresAgreeOnRandomPrograms(t *testing.T) {
	withCores(t, 3)
	useful, leapt := 0, int64(0)
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 6))
		source := pablotest.Generate(r, []pablotest.Shape{pablotest.Streaming, pablotest.Pattern}[seed%2], 1000).Source
		s := divided(t, parse(source), testenv.Levels()[r.IntN(len(testenv.Levels()))])
		if s.streaming != nil && checkCores(t, s, r, randomText(r, 70_000+r.IntN(9000)), source) > 0 {
			useful, leapt = useful+1, leapt+s.leapt.Load()
		}
	}
	if useful < 10 || leapt == 0 {
		t.Errorf("%d programs gain from a helper, and real ones scanned %d bytes", useful, leapt)
	}
}

// A helper and the leader may leave out different words, and must still agree at a point.
func TestCoresAgreeWhileSkipping(t *testing.T) {
	withCores(t, 3)
	both := 0
	for seed := range uint64(*searchCount) {
		r := rand.New(rand.NewPCG(seed, 7))
		source, text := pablotest.GenerateSearch(r), pablotest.Haystack(r, 200_000+r.IntN(9000))
		s := divided(t, parse(source), testenv.Levels()[r.IntN(len(testenv.Levels()))])
		s.division = division{piece: 64 * tileBytes, stride: 16 * tileBytes, runUp: 16 * tileBytes}
		scan := func(sink Sink) error { return s.stream(t.Context(), bytes.NewReader(text), sink) }
		want, allWords := gather(s, scan), wordsSeen(scan)
		s.streaming.first.Expect(math.MaxInt64)
		if !reflect.DeepEqual(gather(s, scan), want) {
			t.Fatalf("skipping changes the results of\n%s", source)
		}
		if checkCores(t, s, r, text, source) > 0.5 && wordsSeen(scan) < allWords*3/4 {
			both++
		}
	}
	if both <= *searchCount/12 {
		t.Errorf("only %d programs both skip and gain from a helper", both)
	}
}

func wordsSeen(scan func(Sink) error) (count int) {
	must(0, scan(func(_ int, _ int64, words []uint64) error { count += len(words); return nil }))
	return count
}

func TestHelpersEndWithTheScan(t *testing.T) {
	withCores(t, 4)
	s, text := divided(t, sample("csv.pir"), cpu.Host()), bytes.Repeat([]byte("a,b\n"), 100_000)
	enough := errors.New("enough")
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	for _, stop := range []func() error{func() error { return enough }, func() error { cancel(enough); return nil }} {
		last := int64(0)
		err := s.ScanBytes(ctx, text, unhurried(rand.New(rand.NewPCG(1, 1)), func(_ int, offset int64, _ []uint64) error {
			if last = offset; offset >= 100_000 {
				return stop()
			}
			return nil
		}))
		if !errors.Is(err, enough) || last > 100_000+s.division.piece || coresInUse.Load() != 0 {
			t.Errorf("got %v at %d, with %d cores in use", err, last, coresInUse.Load())
		}
	}
	file := fileOf(t, text)
	if err := s.Scan(t.Context(), file, func(int, int64, []uint64) error { return file.Truncate(0) }); !errors.Is(err,
		errShrank) {
		t.Errorf("a file that shrinks gives %v", err)
	}
}

// The loop never ends on a "b" between quotes. The text has none, but a wrong guess sees many.
func TestGuessThatNeverEnds(t *testing.T) {
	withCores(t, 2)
	s := divided(t, program("stuck.pablo", `kernel K :: [<i1>[8] b] -> [<i1> seen] {
		quote = Class(b, "\"")
		opens = <0>
		closes = <0>
		cursor = InFile(ScanTo(~Advance(<1>), quote))
		while cursor {
			opens |= cursor
			cursor = AdvanceThenScanTo(cursor, quote)
			closes |= cursor
			cursor = InFile(AdvanceThenScanTo(InFile(cursor), quote))
		}
		stuck = InclusiveSpan(opens, closes) & Class(b, "b")
		seen = opens
		while stuck {
			seen = seen ^ stuck
		}
	}`), cpu.Host())
	text := []byte(`"` + strings.Repeat("a", 20_000) + `"` + strings.Repeat("b", 100_000))
	got := gather(s, func(sink Sink) error {
		return s.ScanBytes(t.Context(), text, func(output int, offset int64, words []uint64) error {
			time.Sleep(100 * time.Microsecond)
			return sink(output, offset, words)
		})
	})
	if !reflect.DeepEqual(got, [][]int64{{0}}) {
		t.Errorf("got %v", got)
	}
}
