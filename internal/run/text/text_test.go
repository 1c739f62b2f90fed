package text

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pablo/internal/front/pablo"
	"pablo/internal/pipeline"
	"pablo/internal/run/jit"
	"pablo/internal/run/kernel"
	"pablo/internal/run/scanner"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/pablotest"
	"pablo/internal/testing/testenv"
)

const (
	samples    = "../../../testdata/pablo/"
	pieceBytes = 32<<10 + kernel.TileBits // what a scanner takes in one step
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func parse(source string) *pablo.Program {
	return must(pablo.Parse("test.pir", []byte(source), pablo.Overrides{}))
}

func native(features cpu.Features) Options {
	return Options{Options: pipeline.Options{Level: 2, CPU: features, Verify: true}, Interpret: !jit.Supported()}
}

// engines lists every way to run a program on this host.
func engines() []Options {
	list := []Options{{Interpret: true}}
	for _, features := range testenv.Levels() {
		list = append(list, native(features))
	}
	return list
}

// positions gives the offsets of each output's set bits.
func positions(ctx context.Context, p *pablo.Program, options Options, text io.Reader) ([][]int64, error) {
	s, err := NewScanner(p, options)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	found := make([][]int64, len(p.Outputs))
	return found, s.Scan(ctx, text, func(output int, offset int64, words []uint64) error {
		for i, word := range words {
			for ; word != 0; word &= word - 1 {
				found[output] = append(found[output], offset+int64(64*i+bits.TrailingZeros64(word)))
			}
		}
		return nil
	})
}

func TestSampleCounts(t *testing.T) {
	text := must(os.ReadFile(samples + "sample.txt"))
	counts := map[string][]int{"email": {6}, "date": {9}, "keywords": {15}, "uri": {6}, "utf8": {4}, "csv": {32, 16}}
	for name, want := range counts {
		p := parse(string(must(os.ReadFile(samples + name + ".pir"))))
		for _, options := range engines() {
			for i, found := range must(positions(t.Context(), p, options, bytes.NewReader(text))) {
				if len(found) != want[i] {
					t.Errorf("%s on %v: output %d has %d bits set, want %d", name, options.CPU, i, len(found), want[i])
				}
			}
		}
	}
}

func TestPatternsAgreeWithRegexp(t *testing.T) {
	const text = `x := a.b_c.D(-1) y+=3 parseHTTP getNameOf 0123abcd. deadbeef01 1.5e-3; 2.25) 10.0.200.7
<a href="x y" /> <img  src=""> 1/2/2003 j.d@ex.org http://a.b/c/d/ ftp://h/i
`
	for _, path := range must(filepath.Glob(samples + "*.pir")) {
		source := string(must(os.ReadFile(path)))
		m := regexp.MustCompile(`ends a match of (\[.*)`).FindStringSubmatch(source)
		if m == nil {
			continue
		}
		var want []int64
		atEnd := regexp.MustCompile("(?:" + m[1] + `)\z`)
		for end := range len(text) {
			if atEnd.MatchString(text[:end+1]) {
				want = append(want, int64(end))
			}
		}
		got := must(positions(t.Context(), parse(source), native(cpu.Host()), strings.NewReader(text)))[0]
		if len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v and some", path, got, want)
		}
	}
}

// randomText has long runs, for carries to cross pieces.
func randomText(r *rand.Rand, length int) []byte {
	var text []byte
	for len(text) < length {
		run := 1
		if r.IntN(1+length/8) == 0 {
			run += r.IntN(1 + length/3)
		}
		text = append(text, bytes.Repeat([]byte{byte(r.Uint32())}, run)...)
	}
	return text[:length]
}

func basisStream(text []byte, basis int) *big.Int {
	stream := make([]byte, len(text)/8+1)
	for i, c := range text {
		stream[len(stream)-1-i/8] |= c >> (7 - basis) & 1 << (i % 8)
	}
	return new(big.Int).SetBytes(stream)
}

// checkAgainstSource scans a text, as a file or a pipe, and compares with the source's evaluation.
func checkAgainstSource(t *testing.T, source string, options Options, text []byte, asFile bool) {
	t.Helper()
	p := parse(source)
	var inputs []*big.Int
	for _, name := range p.Names(p.Inputs) {
		if v := options.Values[name]; v != nil {
			inputs = append(inputs, v)
		} else {
			inputs = append(inputs, basisStream(text, scanner.BasisIndex(name)))
		}
	}
	want := must(p.Evaluate(max(int64(len(text)), 64), inputs))
	reader := iotest.HalfReader(bytes.NewReader(text))
	if asFile {
		path := filepath.Join(t.TempDir(), "text")
		if err := os.WriteFile(path, append([]byte("skipped"), text...), 0o666); err != nil {
			t.Fatal(err)
		}
		file := must(os.Open(path))
		defer file.Close()
		must(file.Seek(int64(len("skipped")), io.SeekStart))
		reader = file
	}
	found, err := positions(t.Context(), p, options, reader)
	if err != nil {
		t.Fatalf("%v on %v, %d bytes:\n%.3000s", err, options.CPU, len(text), source)
	}
	for i, got := range found {
		var set []int64
		for at := range text {
			if want[i].Bit(at) != 0 {
				set = append(set, int64(at))
			}
		}
		if !slices.Equal(got, set) {
			t.Fatalf("output %d is wrong on %v, %d bytes:\n%.3000s", i, options.CPU, len(text), source)
		}
	}
}

func TestEveryLength(t *testing.T) {
	const shuffled = ".input %basis5, %basis0, %k, %basis7\n" +
		"entry:\n%a = add %basis5, %k\n%b = xor %basis0, -1\n%c = shl %basis7, 1\n"
	r := rand.New(rand.NewPCG(1, 1))
	constant := strings.NewReplacer(" %k,", "", "%k", "-3").Replace(shuffled)
	edges := []int{sliceBytes, sliceBytes + 1, pieceBytes, pieceBytes + 1, 2*pieceBytes - 1}
	for i, length := range append(edges, 0, 1, 63, 64, 65, 511, 512, 513) {
		for k, options := range engines() {
			checkAgainstSource(t, constant, options, randomText(r, length), (i+k)%2 == 0)
			options.Values = map[string]*big.Int{"k": big.NewInt(-3)}
			checkAgainstSource(t, shuffled, options, randomText(r, length), (i+k)%2 == 1)
		}
	}
	sparse := "entry:\ncb %basis0, on, on\non:\n%a = and %basis1, %basis2\n%b = shl %a, 1\n%c = shl %b, 1\n" +
		"%d = and %a, %c\n%e = and %d, %b\ncb %e, x, y\nx:\ny:\n%r = %e"
	checkAgainstSource(t, sparse, native(cpu.Host()), randomText(r, partBytes+100), true)
	checkAgainstSource(t, "%r = 5", native(cpu.Host()), randomText(r, 10), false)
}

func TestPiecesEqualTheWhole(t *testing.T) {
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 2))
		source := pablotest.Generate(r, pablotest.Streaming, pablotest.RandomWidth(r, 2*pieceBytes)).Source
		options := engines()[r.IntN(len(engines()))]
		options.Level = r.IntN(3)
		checkAgainstSource(t, source, options, randomText(r, pieceBytes+r.IntN(2*pieceBytes)), seed%2 == 0)
	}
}

func TestLoopsThatStream(t *testing.T) {
	streamed := 0
	for seed := uint64(0); streamed < 25; seed++ {
		r := rand.New(rand.NewPCG(seed, 3))
		source := pablotest.Generate(r, pablotest.Pattern, 1000).Source
		unit := must(pipeline.FromPablo(parse(source), pipeline.Options{Width: pablo.MaxWidth, Piece: pieceBytes}))
		if !strings.Contains(source, "cb") || unit.WhyNotStream() != nil {
			continue
		}
		options := engines()[r.IntN(len(engines()))]
		options.Level = r.IntN(3)
		checkAgainstSource(t, source, options, randomText(r, r.IntN(3000)), false)
		streamed++
	}
}

func TestGivenValuesStream(t *testing.T) {
	options := native(cpu.Host())
	options.Values = map[string]*big.Int{"mask": big.NewInt(-4), "by": big.NewInt(2)}
	program := parse("%odd = and %basis7, %mask\n%r = shl %odd, %by")
	s := must(NewScanner(program, options))
	defer s.Close()
	if s.WhyNotStream() != nil {
		t.Error("it does not stream")
	}
	got := fmt.Sprint(must(positions(t.Context(), program, options, strings.NewReader("11101000"))))
	if got != "[[4 6]]" {
		t.Errorf("got %s", got)
	}
}

func TestSamplesStream(t *testing.T) {
	for _, name := range []string{"csv", "email", "string", "uri"} {
		source := string(must(os.ReadFile(samples + name + ".pir")))
		s := must(NewScanner(parse(source), native(cpu.Host())))
		if s.WhyNotStream() != nil {
			t.Errorf("%s does not stream", name)
		}
		if err := s.Close(); err != nil {
			t.Error(err)
		}
		// The piece ends within a long match.
		text := strings.Repeat(" ", pieceBytes-900) + "a@b.cd,\"x://" + strings.Repeat(`a/b,\"`, 300) + " \",\n"
		checkAgainstSource(t, source, native(cpu.Host()), []byte(text), true)
	}
}

func TestFailures(t *testing.T) {
	broken := errors.New("broken")
	for _, source := range []string{"%r = %basis0", "%r = shl %basis0, %basis1"} {
		text := io.MultiReader(strings.NewReader("abc"), iotest.ErrReader(broken))
		if _, err := positions(t.Context(), parse(source), native(cpu.Host()), text); !errors.Is(err, broken) {
			t.Errorf("%s on a broken reader: got %v", source, err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := positions(ctx, parse(source), native(cpu.Host()), rand.NewChaCha8([32]byte{}))
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s on an endless text: got %v", source, err)
		}
	}
	_, err := NewScanner(parse("%r = %basis8"), native(cpu.Host()))
	if !strings.Contains(fmt.Sprint(err), "%basis8 has no value") {
		t.Errorf("got %v", err)
	}
}

func TestFileThatShrinks(t *testing.T) {
	s := must(NewScanner(parse("%r = %basis0"), native(cpu.Host())))
	defer s.Close()
	if s.streaming == nil {
		t.Skip("needs native code")
	}
	file := must(os.Create(filepath.Join(t.TempDir(), "text")))
	defer file.Close()
	if err := file.Truncate(20 * sliceBytes); err != nil {
		t.Fatal(err)
	}
	err := s.Scan(t.Context(), file, func(int, int64, []uint64) error { return file.Truncate(0) })
	if !errors.Is(err, errShrank) {
		t.Errorf("got %v", err)
	}
}
