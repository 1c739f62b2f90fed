package scanner_test

import (
	"bytes"
	"fmt"
	"io"
	"math/bits"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"pablo/internal/front/pablo"
	"pablo/internal/front/parabix"
	"pablo/internal/obj"
	"pablo/internal/pipeline"
	"pablo/internal/run/scanner"
	"pablo/internal/run/text"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/pablotest"
	"pablo/internal/testing/testenv"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func parse(source string) *pablo.Program {
	if strings.Contains(source, "kernel ") {
		return must(parabix.Read("test.pablo", []byte(source), parabix.Selection{})).Program
	}
	return must(pablo.Parse("test.pir", []byte(source), pablo.Overrides{}))
}

// A cScanner is a program linked with testdata/feed.c.
type cScanner struct {
	*testing.T
	source, dir string
	program     *scanner.Program
}

// link goes through assembly and a shared library, or else through an object and a PIE.
func link(t *testing.T, source string, features cpu.Features, shared bool) cScanner {
	cc, dir := testenv.CC(t), t.TempDir()
	options := pipeline.Options{Name: "scan", Level: 2, CPU: features, Bytes: !shared, Assembly: shared, Verify: true}
	program := must(scanner.Prepare(parse(source), options))
	if program.Kernel != nil {
		must(0, program.Kernel.Compile())
	}
	write := func(name string, content func(io.Writer) error) {
		var b bytes.Buffer
		must(0, content(&b))
		must(0, os.WriteFile(filepath.Join(dir, name), b.Bytes(), 0o666))
	}
	write("scan.h", program.WriteHeader)
	file, code := must(program.ForC()), "scan.o"
	wrap := "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=free"
	if shared {
		write("scan.s", func(w io.Writer) error { return obj.WriteAssembly(w, file) })
		code = filepath.Join(dir, "libscan.so")
		testenv.Run(t, dir, cc, "-shared", "-Wl,-z,text", wrap, "scan.s", "-o", code)
	} else {
		write(code, func(w io.Writer) error { return obj.WriteELF(w, file) })
	}
	driver := must(filepath.Abs("testdata/feed.c"))
	testenv.Run(t, dir, cc, "-Wall", "-Werror", "-fPIE", "-pie", "-I.", wrap, driver, code, "-o", "feed")
	return cScanner{t, source, dir, program}
}

// run gives each output's set bits, and the result of the close.
func (c cScanner) run(input []byte, args ...string) (found [][]int64, status int) {
	must(0, os.WriteFile(filepath.Join(c.dir, "text"), input, 0o666))
	found = make([][]int64, len(c.program.Text.Outputs))
	for line := range strings.Lines(testenv.Run(c, c.dir, "./feed", append([]string{"text"}, args...)...)) {
		first, second, _ := strings.Cut(strings.TrimSpace(line), " ")
		if output, err := strconv.Atoi(first); err == nil {
			found[output] = append(found[output], must(strconv.ParseInt(second, 10, 64)))
		} else {
			status = must(strconv.Atoi(second))
		}
	}
	return found, status
}

// check compares the C scanner, and Go's, with the interpreter.
func (c cScanner) check(input []byte, seeds ...int) {
	c.Helper()
	want := c.inGo(text.Options{Interpret: true}, bytes.NewReader(input))
	native := text.Options{Options: pipeline.Options{Level: 2, CPU: cpu.Host()}}
	if got := c.inGo(native, iotest.HalfReader(bytes.NewReader(input))); !slices.EqualFunc(got, want, slices.Equal) {
		c.Fatalf("wrong bits from Go on %d bytes:\n%.3000s", len(input), c.source)
	}
	for _, seed := range seeds {
		if got, status := c.run(input, strconv.Itoa(seed)); status != 0 || !slices.EqualFunc(got, want, slices.Equal) {
			c.Fatalf("status %d or wrong bits on %d bytes with seed %d:\n%.3000s", status, len(input), seed, c.source)
		}
	}
}

func (c cScanner) inGo(options text.Options, input io.Reader) [][]int64 {
	s := must(text.NewScanner(c.program.Source, options))
	defer s.Close()
	found := make([][]int64, len(c.program.Text.Outputs))
	must(0, s.Scan(c.Context(), input, func(output int, offset int64, words []uint64) error {
		for i, word := range words {
			for ; word != 0; word &= word - 1 {
				found[output] = append(found[output], offset+int64(64*i+bits.TrailingZeros64(word)))
			}
		}
		return nil
	}))
	return found
}

// someText has runs, some of them long, of bytes that the programs look for.
func someText(r *rand.Rand, length int) []byte {
	const alphabet = "ab01,\"\\\n .@:/\x00\xc3\xa9\xff"
	var input []byte
	for len(input) < length {
		run := 1 + r.IntN(1+r.IntN(40)/39*r.IntN(1200))
		input = append(input, bytes.Repeat([]byte{alphabet[r.IntN(len(alphabet))]}, run)...)
	}
	return input[:length]
}

const (
	everyInput = `kernel K :: [<i1>[8] b] -> [<i1>[5] s, i64 words, i64 none] {
		letter = Class(b, "a-z")
		s[0] = letter & ~Lookahead(b[6], 1)
		s[1] = ScanTo(Advance(letter), Class(b, "@"))
		s[2] = Lookahead(b[0], 700) ^ Repeat(1, 0x8000000000000305)
		s[3] = InFile(~letter)
		s[4] = AtEOF(<1>)
		words = Count(Advance(letter) & ~letter)
		none = Count(<0>)
	}`
	// Each round of its loop carries something else into the next tile, so the state outgrows its room.
	manyRounds = `kernel K :: [<i1>[8] b] -> [<i1> r] {
		m = Repeat(1, 0x1234567) & Class(b, "@")
		while m {
			r = r ^ m
			m = Advance(m, 3) & InFile(~Class(b, "\n"))
		}
	}`
	// This shifts by streams, and its phis trade places.
	needsWholeText = `.output %r, %top, %basis2, %far
	entry:
		%far = shl -0x123456789abcdef0123, 130
		%start = and %basis7, 15
		%top = add %basis1, -1
	round:
		%n = phi [%start, entry], [%less, step]
		%r = phi [%basis2, entry], [%other, step]
		%other = phi [%basis6, entry], [%moved, step]
		cb %n, step, done
	step:
		%by = shl %n, 4
		%moved = shl %r, %by
		%gone = shl %r, %basis1
		%moved = xor %moved, %gone
		%moved = add %moved, %far
		%less = add %n, -1
		br round
	done:`
)

func TestPiecesOfAnySize(t *testing.T) {
	sources := []string{everyInput, manyRounds, needsWholeText, "%r = shl %basis7, 5000", "%r = 5"}
	for _, name := range []string{"csv", "uri", "utf8"} {
		sources = append(sources, string(must(os.ReadFile("../../../testdata/pablo/"+name+".pir"))))
	}
	for i, source := range sources {
		for k, features := range testenv.Levels() {
			t.Run(fmt.Sprint(i, features), func(t *testing.T) {
				t.Parallel()
				c, r := link(t, source, features, (i+k)%2 == 0), rand.New(rand.NewPCG(uint64(i), uint64(k)))
				for _, length := range []int{0, 1 + r.IntN(62), 64, 511, 512, 513, 1024 - 700, scanner.PieceBytes} {
					c.check(someText(r, length), r.IntN(3))
				}
				c.check(someText(r, 3*scanner.PieceBytes+r.IntN(512)), 0, 1, 2)
			})
		}
	}
}

func TestRandomPrograms(t *testing.T) {
	for seed := range uint64(24) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r, levels := rand.New(rand.NewPCG(seed, 5)), testenv.Levels()
			shapes := []pablotest.Shape{pablotest.Streaming, pablotest.Pattern, pablotest.Straight, pablotest.Branching}
			source := pablotest.Generate(r, shapes[seed%4], 1000).Source
			source = regexp.MustCompile(`%in(\d)\b`).ReplaceAllString(source, "%basis$1")
			c := link(t, source, levels[r.IntN(len(levels))], false)
			for range 3 {
				c.check(someText(r, r.IntN(1<<r.IntN(13))), 0, 1+r.IntN(99))
			}
		})
	}
}

func TestEarlyEndAndShortMemory(t *testing.T) {
	input := someText(rand.New(rand.NewPCG(1, 6)), 40_000)
	for _, source := range []string{everyInput, needsWholeText} {
		c := link(t, source, cpu.Baseline, false)
		for _, call := range []string{"1", "2", "4"} {
			if _, status := c.run(input, "1", "stop", call); status != 7 {
				t.Errorf("found ended the scan at call %s, and the close returned %d", call, status)
			}
		}
		failed := 0
		for status := -1; status < 0; failed++ {
			_, status = c.run(input, "1", "starve", strconv.Itoa(failed+1))
		}
		if failed <= 2 {
			t.Errorf("the scan survived without allocation %d", failed)
		}
	}
}

func TestStateGrows(t *testing.T) {
	c, r := link(t, manyRounds, cpu.Baseline, false), rand.New(rand.NewPCG(1, 7))
	input := make([]byte, 9000)
	for i := range input {
		input[i] = "a@"[r.IntN(2)]
	}
	c.check(input, 0, 1, 2, 3)
	// The first two allocations are those of the open.
	if _, status := c.run(input, "1", "starve", "4"); status >= 0 {
		t.Errorf("the state did not grow twice, or the close returned %d without the memory", status)
	}
}
