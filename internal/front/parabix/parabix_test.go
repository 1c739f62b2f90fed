package parabix_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pablo/internal/base/diag"
	"pablo/internal/front/parabix"
	"pablo/internal/pipeline"
	"pablo/internal/run/jit"
	"pablo/internal/run/text"
	"pablo/internal/testing/testenv"
)

var (
	programs  = flag.Int("programs", 100, "how many random programs to run")
	firstSeed = flag.Uint64("seed", 0, "of the first random program")
	allLevels = flag.Bool("all-levels", false, "run each random program at every CPU level, not at each in turn")
)

// engines lists the interpreter, and native code for each CPU level that this host can run.
func engines() []text.Options {
	list := []text.Options{{Interpret: true}}
	for _, level := range testenv.Levels() {
		if jit.Supported() {
			list = append(list, text.Options{Options: pipeline.Options{Level: 2, CPU: level}})
		}
	}
	return list
}

func describe(o text.Options) string {
	if o.Interpret {
		return fmt.Sprintf("the interpreter at -O%d", o.Level)
	}
	return fmt.Sprintf("%v at -O%d", o.CPU, o.Level)
}

func read(t testing.TB, source string, outputs ...string) *parabix.Program {
	t.Helper()
	p, err := parabix.Read("f", []byte(source), parabix.Selection{Outputs: outputs})
	if err != nil {
		t.Fatalf("%v, in:\n%s", err, source)
	}
	return p
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// run gives each output on each text: a stream, or the value of a number.
func run(t *testing.T, p *parabix.Program, o text.Options, texts ...[]byte) (results [][]*big.Int) {
	t.Helper()
	s, err := text.NewScanner(p.Program, o)
	if err != nil {
		t.Fatalf("%s: %v", describe(o), err)
	}
	defer s.Close()
	if reason := s.WhyNotStream(); reason != nil && !o.Interpret {
		t.Errorf("%s does not stream: %v", describe(o), reason)
	}
	for _, input := range texts {
		found := make([][]big.Word, len(p.Outputs))
		for i := range found {
			found[i] = make([]big.Word, (len(input)+64)/bits.UintSize+1)
		}
		err = s.Scan(t.Context(), bytes.NewReader(input), func(output int, offset int64, words []uint64) error {
			for i, word := range words {
				for ; word != 0; word &= word - 1 {
					at := int(offset) + 64*i + bits.TrailingZeros64(word)
					found[output][at/bits.UintSize] |= 1 << (at % bits.UintSize)
				}
			}
			return nil
		})
		if err != nil {
			t.Fatalf("%s: %v", describe(o), err)
		}
		var outputs []*big.Int
		for _, words := range found {
			outputs = append(outputs, new(big.Int).SetBits(words))
		}
		results = append(results, outputs)
	}
	return results
}

// warnings interprets a program, and lists the lines of the bodies that break the promise.
func warnings(t *testing.T, p *parabix.Program, input []byte) (lines []int) {
	t.Helper()
	for _, w := range p.CheckPromise(t.Context(), input) {
		lines = append(lines, w.Line)
	}
	return lines
}

func TestFunctions(t *testing.T) {
	const frame = `type Is = <i1>[3] { digit, letter, comma }
		kernel Lex :: [<i1>[8] b] -> [Is is] {
			is.digit = Class(b, "0-9")  is.letter = Class(b, "a-z")  is.comma = Class(b, ",")
		}
		kernel K :: [<i1>[8] b, Is is] -> [<i1> x] { %s }`
	lines := slices.DeleteFunc(strings.Split(readFile(t, "testdata/functions.txt"), "\n"), func(line string) bool {
		return line == "" || line[0] == '#'
	})
	input, all := []byte(lines[0]), engines()
	for i, line := range lines[1:] {
		want, statements, _ := strings.Cut(line, " ")
		p := read(t, fmt.Sprintf(frame, statements), "K")
		for _, o := range []text.Options{all[0], all[len(all)-1-i%max(len(all)-1, 1)]} {
			got := bytes.Repeat([]byte("."), len(want))
			for _, at := range positions(run(t, p, o, input)[0][0]) {
				got[at] = '1'
			}
			if string(got) != want {
				t.Errorf("%s gives\n%s in place of\n%s", describe(o), got, line)
			}
		}
	}
}

// errorCases gives each faulty source, with its "@", and its message.
func errorCases(t testing.TB) (cases [][2]string) {
	const head = "kernel K :: [<i1>[8] b] -> [<i1> x, <i1>[2] { first, second } pair, i64 n] "
	for _, c := range strings.Split(readFile(t, "testdata/errors.txt"), "\n\n")[1:] {
		source, message, _ := strings.Cut(strings.TrimSpace(c), "\n")
		if source[0] == '{' {
			source = head + source
		}
		cases = append(cases, [2]string{source, message})
	}
	return cases
}

func TestErrors(t *testing.T) {
	for _, c := range errorCases(t) {
		_, err := parabix.Read("f", []byte(strings.Replace(c[0], "@", "", 1)), parabix.Selection{})
		want := fmt.Sprintf("f:1:%d: %s", strings.Index(c[0], "@")+1, c[1])
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s\ngot  %v\nwant %s", c[0], err, want)
		}
	}
}

func TestWarnings(t *testing.T) {
	const head = "kernel K :: [<i1>[8] b] -> "
	for _, c := range [][2]string{ // each @ is a warning, and the message is that of the last
		{"[<i1> @x] { }", "the output x is never assigned"},
		{"[i64 @n] { }", "the output n is never assigned"},
		{"[<i1>[2] @s] { }", "the output s is never assigned"},
		{"[<i1>[2] { p, q } @s] { s.p = b[0] }", "the output s.q is never assigned"},
		{"[<i1> @x] { @X = b[0]  X |= b[1] }", "X is assigned and never read (did you mean the output x?)"},
		{"[<i1> @x, <i1> y] { X = b[0]  y = X  Y = X  t = X }", "the output x is never assigned"},
		{"[<i1> x] { m = b[0]  @while m { x |= Advance(m) } }", "the body assigns nothing that the condition reads"},
		{"[<i1> x] { x = b[0]  while x & b[1] { if x { x = Advance(x) } } }", ""},
		{`[<i1> x] { x = Class(b, @"[a-z]") }`, "the brackets are members"},
		{`[<i1> x] { x = Class(b, @"[^0-9_]") }`, "the brackets are members"},
		{`[<i1> x] { x = Class(b, "[]") | Class(b, "[{}]") | Class(b, "[-]") }`, ""},
		{`[<i1> x] { x = Class(b, "\[a-z]") | Class(b, "[+\-*]") }`, ""},
	} {
		got, n := read(t, head+strings.ReplaceAll(c[0], "@", "")).Warnings, strings.Count(c[0], "@")
		want := fmt.Sprintf("f:1:%d: %s", len(head)+strings.LastIndex(c[0], "@")+2-n, c[1])
		if len(got) != n || n > 0 && !strings.HasPrefix(got[n-1].Error(), want) {
			t.Errorf("%s\ngot  %v\nwant %s", c[0], got, c[1])
		}
	}
}

func TestLimits(t *testing.T) {
	var patterns strings.Builder
	for i := range 257 {
		fmt.Fprintf(&patterns, "x |= Repeat(1, %d) ", i)
	}
	for _, c := range [][2]string{
		{strings.Repeat(" ", parabix.MaxSourceBytes), "larger than the limit of 16 MiB"},
		{"x = " + strings.Repeat("(", 1<<20), "parentheses are nested deeper"},
		{"x = " + strings.Repeat("InFile(", 1<<20), "parentheses are nested deeper"},
		{strings.Repeat("if x { ", 1<<20), "bodies are nested deeper"},
		{"x = x" + strings.Repeat("|x", 1<<20), "streams and operations"},
		{strings.Repeat("x = IndexedAdvance(b[0], b[1], 1024) ", 400), "streams and operations"},
		{strings.Repeat("y", 256) + " = x", "longer than the limit"},
		{patterns.String(), "more patterns than the limit"},
		{"\x00", "a binary file"},
	} {
		_, err := parabix.Read("f", []byte("kernel K :: [<i1>[8] b] -> [<i1> x] {"+c[0]+"}"), parabix.Selection{})
		if _, placed := errors.AsType[*diag.Error](err); !placed || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.30s: got %v, want %q", c[0], err, c[1])
		}
	}
}

func TestSelection(t *testing.T) {
	source := []byte(readFile(t, "testdata/stored.pablo"))
	list := func(words string) []string {
		if words == "" {
			return nil
		}
		return strings.Split(words, ",")
	}
	for _, c := range [][3]string{
		{"Words", "", "word.letters word.starts word.ends words"},
		{"Words", "words,word.ends,word", "words word.ends word.letters word.starts"},
		{"Words,Lower", "Lower.changed,Words.words", "Lower.changed Words.words"},
		{"", "Shapes.letter,Lower.out.5", "Shapes.letter.odd Shapes.letter.last Lower.out.5"},
		{"Word", "", `--kernel: no kernel is named "Word" (did you mean Words?)`},
		{"Lex", "", `--kernel: no kernel is named "Lex": the choice is Lower, Words, Shapes`},
		{"Words,Words", "", "--kernel: Words is listed twice, so its outputs would share names"},
		{"", "changed", `--output: no output is named "changed" (did you mean Lower.changed?)`},
		{"Words", "word.s", `--output: no output is named "word.s" (did you mean words?)`},
		{"", "Words.nothing", `--output: no output is named "Words.nothing": the choice is Words.word, Words.words`},
		{"Words", "word.nothing.x",
			`--output: no output is named "word.nothing.x": the choice is word.letters, word.starts, word.ends`},
		{"", "No.such", `--output: no output is named "No.such": the choice is Lower, Words, Shapes`},
	} {
		p, err := parabix.Read("f", source, parabix.Selection{Kernels: list(c[0]), Outputs: list(c[1])})
		got := fmt.Sprint(err)
		if err == nil {
			got = strings.Join(p.Names(p.Outputs), " ")
		}
		if got != c[2] {
			t.Errorf("kernels %q, outputs %q:\ngot  %s\nwant %s", c[0], c[1], got, c[2])
		}
	}
}

func TestOtherOutputsAreNotComputed(t *testing.T) {
	p := read(t, `kernel K :: [<i1>[8] b] -> [<i1> x, <i1> y] { x = b[0] & b[1]  while <1> { y = ~y ^ b[2] } }`, "x")
	if len(p.Blocks) != 1 || len(p.Blocks[0].Code) != 1 || len(p.Inputs) != 2 {
		t.Errorf("got the inputs %v and the blocks %v", p.Names(p.Inputs), p.Blocks)
	}
}

// TestStoredFile also reads the file as other editors would have saved it.
func TestStoredFile(t *testing.T) {
	const (
		input = "Isn't the Sea of Nodes, d\xc3\xa9j\xc3\xa0 vu, WIDE? It is"
		want  = "[8 34 10 10 10 19 10 19 20 3 21 0]"
	)
	source := readFile(t, "testdata/stored.pablo")
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(source)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for i, variant := range []string{
		source, "\ufeff" + source, strings.TrimSpace(source), string(wide),
		strings.ReplaceAll(source, "\n", "\r\n"), strings.ReplaceAll(source, "\n", "\r"),
		strings.ReplaceAll(source, "  ", "\t\u00a0"),
	} {
		p := read(t, variant, "Lower.changed", "Words", "Shapes")
		var counts []int
		for k, output := range run(t, p, engines()[0], []byte(input))[0] {
			if counts = append(counts, len(positions(output))); p.Text.Outputs[k].Number {
				counts[k] = int(output.Int64())
			}
		}
		if got := fmt.Sprint(counts); got != want {
			t.Errorf("variant %d: got %s, want %s", i, got, want)
		}
	}
}

func TestPromise(t *testing.T) {
	const frame = "kernel K :: [<i1>[8] b] -> [<i1> x] { digit = Class(b, \"0-9\")  c = Class(b, \",\")\n%s }"
	for _, c := range []struct {
		statements, text string
		want             []int
	}{
		{"if digit { x = c }", "a,b", []int{2}},
		{"if digit { x = c }", "1 a,b", []int{2}},
		{"if digit { x = c }", "1 a b", nil},
		{"x = c  if digit { x = Advance(digit) }", "a,b", []int{2}},
		{"if digit { x = Advance(digit, 3) }", "1 a,b", nil},
		{"if digit { x = Lookahead(b[6], 1) & digit }", "1a 2b c", nil},
		{"if digit { t = c }", "a,b", nil},
		{"t = <0>  if digit { t = c }  x = t & digit", "a,1", nil},
		{"if digit {\nif c { x = Advance(digit) } }", "1 2", []int{3}},
		{"if c { x |= c\nif digit & c { x = ~x } }", "1,2", []int{3}},
		{"while c { x = c  c = Advance(c) & digit }", ",123", []int{2}},
		{"while c { x |= c  c = Advance(c) & digit }", ",123 ,4", nil},
		{"while c & ~digit { x |= c & ~digit  c = Advance(c & ~digit) }", ",a1 ,", nil},
		{"if digit { while ~digit { x = ~x } }", "ab", nil}, // the check gives up, and does not hang
	} {
		p := read(t, fmt.Sprintf(frame, c.statements))
		if got := warnings(t, p, []byte(c.text)); !slices.Equal(got, c.want) {
			t.Errorf("%q on %q: warnings for the lines %v, want %v", c.statements, c.text, got, c.want)
		}
	}
}

func TestRandomPrograms(t *testing.T) {
	const shards = 8
	for shard := range shards {
		t.Run(fmt.Sprint("shard", shard), func(t *testing.T) {
			t.Parallel()
			for i := shard; i < *programs; i += shards {
				seed := *firstSeed + uint64(i)
				t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { checkRandomProgram(t, seed) })
			}
		})
	}
}

func checkRandomProgram(t *testing.T, seed uint64) {
	r := rand.New(rand.NewPCG(seed, 13))
	chain := generate(r)
	defer func() {
		if cause := recover(); cause != nil {
			t.Errorf("%v\n%s", cause, debug.Stack())
		}
		if t.Failed() {
			t.Logf("-seed %d -programs 1 is:\n%s", seed, source(chain))
		}
	}()
	var texts [][]byte
	var want [][]*big.Int
	for range 2 {
		input := randomText(r)
		outputs, ok := evaluate(chain, input)
		for ; !ok; outputs, ok = evaluate(chain, input) {
			input = input[:len(input)/4]
		}
		texts, want = append(texts, input), append(want, outputs)
	}
	p, list := read(t, source(chain)), engines()
	if lines := warnings(t, p, texts[0]); lines != nil {
		t.Errorf("the bodies on the lines %v are said to break the promise", lines)
	}
	if native := uint64(len(list) - 1); native > 0 && !*allLevels {
		list = []text.Options{list[0], list[1+seed%native]}
	}
	for _, o := range list {
		o.Level, o.Verify = pick(r, 0, 1, 2, 2, 2, 2), r.IntN(16) == 0
		for i, got := range run(t, p, o, texts...) {
			for k, name := range p.Names(p.Outputs) {
				if wrong := xor(got[k], want[i][k]); wrong.Sign() != 0 {
					at := wrong.TrailingZeroBits()
					t.Fatalf("%s, on %d bytes: %s is wrong at %d", describe(o), len(texts[i]), name, at)
				}
			}
		}
	}
}

// FuzzRead wants a placed error, or else a program whose graph is sound.
func FuzzRead(f *testing.F) {
	samples, _ := filepath.Glob("../../../testdata/pablo/*.pablo") // the pattern is well formed
	for _, path := range append(samples, "testdata/stored.pablo") {
		f.Add(readFile(f, path))
	}
	for _, c := range errorCases(f) {
		f.Add(strings.Replace(c[0], "@", "", 1))
	}
	f.Fuzz(func(t *testing.T, source string) {
		p, err := parabix.Read("f", []byte(source), parabix.Selection{})
		if err != nil {
			if fault, ok := errors.AsType[*diag.Error](err); !ok || fault.Line < 1 || fault.Column < 1 {
				t.Fatalf("%v has no place", err)
			}
			return
		}
		unit, err := pipeline.FromPablo(p.Program, pipeline.Options{Level: 1, Verify: true, StopAfter: "gvn"})
		if err == nil {
			err = unit.Compile()
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}
