package sieve_test

import (
	"flag"
	"fmt"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"pablo/internal/expand/sieve"
	"pablo/internal/front/pablo"
	"pablo/internal/front/parabix"
	"pablo/internal/pipeline"
	"pablo/internal/run/scanner"
	"pablo/internal/testing/pablotest"
)

var programCount = flag.Int("programs", 150, "how many random programs to try")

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

func find(p *pablo.Program) *sieve.Sieve {
	unit := must(pipeline.FromPablo(p, pipeline.Options{Level: 2, Width: pablo.MaxWidth, Piece: 512}))
	return sieve.Find(unit.Streaming(), must(scanner.Describe(p)))
}

func TestWhatIsFound(t *testing.T) {
	sample := func(name string) string { return string(must(os.ReadFile("../../../testdata/pablo/" + name))) }
	kernel := func(body string) string { return "kernel K :: [<i1>[8] b] -> [<i1> r] {\n" + body + "\n}" }
	for i, c := range []struct {
		source, clause string // with no clause, there is no sieve
		barrier, other byte
	}{
		{sample("uri.pir"), "[:] [/] [/]", '\n', '/'},
		{sample("email.pir"), "[@]", ' ', 'a'},
		{sample("tag.pir"), `[a-z] [=] ["]`, '\n', ' '},
		{sample("string.pir"), `["]`, '\n', '"'},
		{sample("utf8.pir"), `[\x80-\xff]`, 'a', 0},
		{sample("csv.pir"), "", 0, 0},
		{sample("json.pablo"), "", 0, 0},
		{kernel(`r = ScanThru(Advance(Class(b, "@")), Class(b, "a-z"))`), "[@]", '.', 'a'},
		{kernel(`r = AdvanceThenScanThru(Class(b, "@"), Class(b, "a-z@"))`), "[@]", '.', 'a'},
		{`kernel A :: [<i1>[8] b] -> [<i1> bang] { bang = Class(b, "!") }
		kernel B :: [<i1>[8] b, <i1> bang] -> [<i1> r] { r = Class(b, "<") & Lookahead(bang, 1) }`, "[!]", '.', 0},
		{kernel(`m = Class(b, "@") while m { r |= m m = Advance(Advance(m) & Class(b, "a")) & Class(b, "b") }`),
			"[@]", '.', 'a'},
		{kernel(`r = ScanTo(Class(b, "@"), Class(b, ";"))`), "[@]", ';', '\n'},
		{kernel(`r = MatchStar(~Advance(<1>) | Advance(Class(b, ";")), Class(b, " ")) & Class(b, "@")`), "[@]", '.', ' '},
		{kernel(`r = MatchStar(Class(b, "@"), <1>)`), "", 0, 0},
		{kernel(`r = ~Advance(Class(b, "@"))`), "", 0, 0},
	} {
		s := find(parse(c.source))
		switch {
		case s == nil && c.clause == "":
		case s == nil || c.clause == "" || !strings.Contains(fmt.Sprint(s.Clauses[0]), c.clause):
			t.Errorf("program %d: got %v, want the clause %q", i, s, c.clause)
		case !s.Barriers.Has(c.barrier) || c.other != 0 && s.Barriers.Has(c.other):
			t.Errorf("program %d: the barriers are %v", i, s.Barriers)
		}
	}
}

func outputs(p *pablo.Program, text []byte) []*big.Int {
	basis := pablotest.Basis(text)
	var inputs []*big.Int
	for _, name := range p.Names(p.Inputs) {
		inputs = append(inputs, basis[name])
	}
	return must(p.Evaluate(int64(len(text)), inputs))
}

func startsAt(f sieve.Factor, text []byte) bool {
	for i, class := range f {
		if !class.Has(text[i]) {
			return false
		}
	}
	return true
}

// TestClaimsHold starts each text with a stretch that no constant reaches past, and that ends in a barrier.
func TestClaimsHold(t *testing.T) {
	sieves, bitsSeen := 0, 0
	for seed := range uint64(*programCount) {
		r := rand.New(rand.NewPCG(seed, 1))
		source := pablotest.GenerateSearch(r)
		p := parse(source)
		s := find(p)
		if s == nil {
			continue
		}
		sieves++
		barriers := slices.DeleteFunc(pablotest.Haystack(r, 500), func(b byte) bool { return !s.Barriers.Has(b) })
		barriers = append(barriers, slices.Collect(s.Barriers.Members())[0])
		for range 12 {
			start := int(s.From) + 64
			text := pablotest.Haystack(r, start+150)
			text[start] = barriers[r.IntN(len(barriers))]
			first, second := outputs(p, text), outputs(p, append(pablotest.Haystack(r, start), text[start:]...))
			for i := range first {
				settled := start + s.Settle + 1
				bits := first[i].Rsh(first[i], uint(settled))
				if bits.Cmp(second[i].Rsh(second[i], uint(settled))) != 0 {
					t.Fatalf("seed %d: %q is no barrier for\n%s", seed, text[start], source)
				}
				at := settled + int(bits.TrailingZeroBits())
				if bits.Sign() == 0 || at+sieve.FactorBytes > len(text) {
					continue
				}
				bitsSeen++
				for _, clause := range s.Clauses {
					if !holds(clause, text[start:at+sieve.FactorBytes]) {
						t.Fatalf("seed %d: %q lacks %v, and has a match of\n%s", seed, text[start:at+1], clause, source)
					}
				}
			}
		}
	}
	if sieves < *programCount/3 || bitsSeen < *programCount {
		t.Errorf("only %d programs have a sieve, and %d texts a match", sieves, bitsSeen)
	}
}

func holds(clause sieve.Clause, text []byte) bool {
	for ; len(text) >= sieve.FactorBytes; text = text[1:] {
		if slices.ContainsFunc(clause, func(f sieve.Factor) bool { return startsAt(f, text) }) {
			return true
		}
	}
	return false
}
