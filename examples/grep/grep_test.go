//go:build amd64 && (linux || darwin || windows)

package main

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"pablo"
)

var patternCount = flag.Int("patterns", 250, "how many random patterns to try")

func compile(t testing.TB, pattern string) *pablo.Scanner {
	t.Helper()
	program, err := translate(pattern)
	if err != nil {
		t.Fatalf("%q: %v", pattern, err)
	}
	scanner, err := pablo.CompileScanner(program, nil)
	if err != nil {
		t.Fatalf("%q: %v", pattern, err)
	}
	if err := scanner.WhyNotStream(); err != nil {
		t.Errorf("%q: %v", pattern, err)
	}
	return scanner
}

// checkAgainstRegexp wants a text whose last line has its newline.
func checkAgainstRegexp(t *testing.T, pattern, text string) (matches int) {
	t.Helper()
	var got, want []string
	re := regexp.MustCompile(pattern)
	for line := range strings.Lines(text) {
		if re.MatchString(strings.TrimSuffix(line[:len(line)-1], "\r")) {
			want = append(want, line)
		}
	}
	scanner := compile(t, pattern)
	defer scanner.Close()
	err := search(t.Context(), scanner, strings.NewReader(text), func(line []byte) error {
		got = append(got, string(line))
		return nil
	})
	if err != nil {
		t.Fatalf("%q: %v", pattern, err)
	}
	for i := range max(len(got), len(want)) {
		if i >= min(len(got), len(want)) || got[i] != want[i] {
			got, want = got[i:min(i+1, len(got))], want[i:min(i+1, len(want))]
			t.Fatalf("%q: match %d is %.200q, but regexp's is %.200q", pattern, i, got, want)
		}
	}
	if total, err := count(t.Context(), scanner, strings.NewReader(text)); total != len(want) {
		t.Fatalf("%q: counted %d with the error %v, want %d", pattern, total, err, len(want))
	}
	return len(want)
}

func pick(r *rand.Rand, from []string) string { return from[r.IntN(len(from))] }

var (
	// The last few are not UTF-8: cut short, stray, overlong, a surrogate, and past the last character.
	pieces = []string{
		"a", "a", "a", "b", "b", "c", "k", "K", "\u212a", "s", "ſ", "0", "7", "_", " ", " ", "-", "\r", "\x00",
		"é", "É", "σ", "Σ", "ς", "€", "世", "😀",
		"\ufffd", "\xc3", "\xe2\x82", "\xf0\x9f\x98", "\x80", "\xff", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80",
	}
	atoms = []string{
		"a", "a", "b", "ab", "k", "s", " ", "é", "σ", "€", "😀", `\x{fffd}`, `\r`, `\n`, `\x00`, ".", "(?s:.)",
		"[a-c]", "[^a]", `[^\x00-\x7f]`, "[é-世]",
		`\d`, `\w`, `\W`, `\s`, `\S`, `\p{Greek}`, `[\x{10000}-\x{1f600}b]`, `[^\x00-\x{10ffff}]`,
		"^", "$", `\A`, `\z`, "(?m:^)", "(?m:$)", `\b`, `\B`, "",
	}
	repeats = []string{"*", "+", "?", "*?", "{2}", "{0,2}", "{2,}", "{1,3}", "{0}", "{0,}", "{3,9}"}
)

func randomPattern(r *rand.Rand, depth int) string {
	if depth == 0 {
		return pick(r, atoms)
	}
	x, y := randomPattern(r, depth-1), randomPattern(r, r.IntN(depth))
	switch r.IntN(9) {
	case 0:
		return "(" + x + "|" + y + ")"
	case 1, 2:
		return y + "(?:" + x + ")" + pick(r, repeats)
	case 3:
		return "(" + x + ")" + pick(r, repeats) + y
	case 4:
		return "(?i:" + x + ")"
	case 5:
		return pick(r, []string{"^" + x, x + "$", "^(?:" + x + ")+$"})
	}
	return x + y
}

// validPattern draws again if nested counts multiply to more than package regexp allows.
func validPattern(r *rand.Rand) string {
	for {
		pattern := randomPattern(r, 1+r.IntN(4))
		if _, err := regexp.Compile(pattern); err == nil {
			return pattern
		}
	}
}

func randomLines(r *rand.Rand, count int) string {
	var text strings.Builder
	for range count {
		few := []string{pick(r, pieces), pick(r, pieces), "a", "b"}
		for range r.IntN(1 << r.IntN(6)) {
			text.WriteString(pick(r, [][]string{few, few, pieces}[r.IntN(3)]))
		}
		text.WriteString("\n")
	}
	return text.String()
}

func TestRandomPatternsAgreeWithRegexp(t *testing.T) {
	const lines = 1000
	telling := 0
	for seed := range uint64(*patternCount) {
		r := rand.New(rand.NewPCG(seed, 1))
		if n := checkAgainstRegexp(t, validPattern(r), randomLines(r, lines)); n > 0 && n < lines {
			telling++
		}
	}
	if telling < *patternCount/2 {
		t.Errorf("only %d patterns matched some lines and not others", telling)
	}
}

func TestLargePatterns(t *testing.T) {
	text := randomLines(rand.New(rand.NewPCG(1, 2)), 3000) + strings.Repeat("ab", 150) + "\n"
	nested := strings.Repeat("(", 25) + "a" + strings.Repeat("b?)+", 25)
	for _, pattern := range []string{`^\pL{3}\PL`, `^[ab]{300}$`, `^.{20,40}$`, "^" + nested + "$"} {
		if checkAgainstRegexp(t, pattern, text) == 0 {
			t.Errorf("%q matched nothing", pattern)
		}
	}
}

func TestCountsOfAClass(t *testing.T) {
	var text strings.Builder
	for n := range 920 {
		run := strings.Repeat("a", n)
		fmt.Fprintf(&text, "x%sbe\nxbc%[1]sbc%[1]se\nxab%[1]sbabe\n", run)
	}
	for _, pattern := range []string{`x(a{900}|bc)*e`, `x(a{1,200}b)*e`, `x(a{65,}b)+e`, `xa{7,135}b`, `x[ab]{0,64}e`} {
		if checkAgainstRegexp(t, pattern, text.String()) == 0 {
			t.Errorf("%q matched nothing", pattern)
		}
		if program, _ := translate(pattern); strings.Count(program.Text, "shl") > 60 {
			t.Errorf("%q takes %d shifts", pattern, strings.Count(program.Text, "shl"))
		}
	}
}

func TestLinesAcrossBlocks(t *testing.T) {
	short := randomLines(rand.New(rand.NewPCG(2, 2)), 100)
	text := strings.Repeat(short, blockSize/len(short)+1) + "<" + strings.Repeat("é", blockSize/2) +
		">\nabab\n" + short
	for _, pattern := range []string{`^<é+>$|^b€`, `^(ab)+$`} {
		if checkAgainstRegexp(t, pattern, text) == 0 {
			t.Errorf("%q matched nothing", pattern)
		}
	}
}

func TestCountOfAFile(t *testing.T) {
	scanner, path := compile(t, `^(a+|)$`), filepath.Join(t.TempDir(), "text")
	defer scanner.Close()
	ends := []string{"", "a", "\n", "a\na\n", "\n\n\n\n", "b\na\r\n", "\n" + byteOrderMark, strings.Repeat("a", 9000)}
	for _, start := range []string{"", "a\nb\n", byteOrderMark, byteOrderMark + "a\n"} {
		for _, end := range ends {
			if err := os.WriteFile(path, []byte(start+end), 0o666); err != nil {
				t.Fatal(err)
			}
			file, err := os.Open(path)
			if err != nil {
				t.Fatal(err)
			}
			want, _ := count(t.Context(), scanner, strings.NewReader(start+end))
			if got, err := countFile(t.Context(), scanner, file); errors.Join(err, file.Close()) != nil || got != want {
				t.Errorf("%.20q: counted %d with the error %v, want %d", start+end, got, err, want)
			}
		}
	}
}

func TestReadErrorIsReported(t *testing.T) {
	scanner, broken := compile(t, "a"), errors.New("broken")
	defer scanner.Close()
	text := io.MultiReader(strings.NewReader("a\n"), iotest.ErrReader(broken))
	if err := search(t.Context(), scanner, text, func([]byte) error { return nil }); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

// Each write waits until the line of the one before has been printed.
func TestLinesArePrintedAsTheyArrive(t *testing.T) {
	stdin, in := io.Pipe()
	out, stdout := io.Pipe()
	status := make(chan int)
	go func() { status <- run([]string{"^$|b+$"}, stdin, stdout, io.Discard) }()
	lines := bufio.NewReader(out)
	for _, c := range [][2]string{{"\n", "\n"}, {"ab\n", "ab\n"}, {"no\nb\nnext ", "b\n"}, {"b\n", "next b\n"}} {
		_, _ = io.WriteString(in, c[0]) // a failure shows below
		if line, err := lines.ReadString('\n'); line != c[1] {
			t.Errorf("got %q and %v, want %q", line, err, c[1])
		}
	}
	if _ = in.Close(); <-status != 0 {
		t.Error("grep failed")
	}
}

func TestCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("f", []byte("one\ntwo\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args               []string
		in, out, complaint string
		status             int
	}{
		{args: []string{`^\d+$`}, in: "\uFEFF12\r\nx3\r\n45", out: "12\r\n45\n"},
		{args: []string{"-c", ""}, in: "\n\na", out: "3\n"},
		{args: []string{""}, status: 1},
		{args: []string{"-c", ""}, in: "\uFEFF", out: "0\n", status: 1},
		{args: []string{""}, in: "\xef\xbb", out: "\xef\xbb\n"},
		{args: []string{"w", "f"}, out: "two\n"},
		{args: []string{"w", "-"}, in: "we\nus\n", out: "we\n"},
		{args: []string{"w", "f", "-"}, in: "we\n", out: "f:two\n-:we\n"},
		{args: []string{"w", filepath.Join("no", "file"), "f"}, out: "f:two\n", complaint: "file", status: 2},
		{args: []string{`(a)\1`}, complaint: "invalid escape sequence: `\\1`", status: 2},
		{args: []string{`a(?=b)`}, complaint: "unsupported Perl syntax: `(?=`", status: 2},
		{args: []string{"(" + strings.Repeat("a.", 40) + "){1000}"}, complaint: "the pattern is too large", status: 2},
		{complaint: "usage", status: 2},
	} {
		var out, complaint bytes.Buffer
		status := run(c.args, strings.NewReader(c.in), &out, &complaint)
		if status != c.status || out.String() != c.out || !strings.Contains(complaint.String(), c.complaint) {
			t.Errorf("grep %q: status %d, output %q, complaint %q", c.args, status, &out, &complaint)
		}
	}
}

// prose is lines of made-up words, with a number or an address now and then.
func prose(size int) []byte {
	r := rand.New(rand.NewPCG(3, 3))
	word := func() []byte {
		letters := make([]byte, 2+r.IntN(8))
		for i := range letters {
			letters[i] = "eeettaaooiinnsshrdlcumwfgypbvk"[r.IntN(30)]
		}
		return letters
	}
	var text []byte
	for len(text) < size {
		for range 5 + r.IntN(10) {
			switch r.IntN(500) {
			case 0:
				text = fmt.Appendf(text, "%s@%s.org ", word(), word())
			case 1:
				text = fmt.Appendf(text, "%d-%02d-%02d ", 1900+r.IntN(200), 1+r.IntN(12), 1+r.IntN(28))
			case 2:
				text = fmt.Appendf(text, "Ω%s ", word())
			default:
				text = append(append(text, word()...), ' ')
			}
		}
		text = append(text, '\n')
	}
	return text
}

// BenchmarkAgainstRegexp counts matching lines both ways, from the pattern's text on: compiling is included.
func BenchmarkAgainstRegexp(b *testing.B) {
	text := prose(16 << 20)
	for _, c := range []struct{ name, pattern string }{
		{"email", `[a-zA-Z0-9._]+@[a-z0-9]+\.[a-z]{2,}`},
		{"date", `[0-9]{4}-[0-9]{2}-[0-9]{2}`},
		{"vowels", `\b[aeiou]{5}[a-z]*\b`},
		{"greek", `\p{Greek}[^ ]+`},
		{"loop", `^([a-m][a-z]* )+$`},
	} {
		b.Run(c.name, func(b *testing.B) {
			var ours, theirs time.Duration
			for b.Loop() {
				started, got, want := time.Now(), 0, 0
				scanner := compile(b, c.pattern)
				err := search(b.Context(), scanner, bytes.NewReader(text), func([]byte) error { got++; return nil })
				if err = errors.Join(err, scanner.Close()); err != nil {
					b.Fatal(err)
				}
				ours += time.Since(started)

				started = time.Now()
				re := regexp.MustCompile(c.pattern)
				for line := range bytes.Lines(text) {
					if re.Match(line[:len(line)-1]) {
						want++
					}
				}
				theirs += time.Since(started)
				if got != want || got == 0 {
					b.Fatalf("%d lines match, and %d for regexp", got, want)
				}
			}
			megabytes := float64(b.N*len(text)) / 1e6
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(megabytes/ours.Seconds(), "MB/s")
			b.ReportMetric(megabytes/theirs.Seconds(), "regexp-MB/s")
			b.ReportMetric(theirs.Seconds()/ours.Seconds(), "times-as-fast")
		})
	}
}
