package pablotest

import (
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

// maxAttempts bounds how often Shrink tries the failing check.
const maxAttempts = 4000

// Shrink looks for a smaller case that still fails.
func Shrink(s *Solved, fails func(*Solved) bool) *Solved {
	sh := shrinker{best: s, fails: fails}
	// Without .input, a variable whose assignment goes becomes an input, with the value that it had.
	c := s.Case
	c.Values = maps.Clone(c.Values)
	finals, _ := s.Program.Values(s.Width, s.Inputs)
	for v, name := range s.Program.Variables {
		if c.Values[name] == nil && finals[v] != nil {
			c.Values[name] = finals[v]
		}
	}
	c.Source = inputLine.ReplaceAllString(c.Source, "")
	sh.try(c)
	for before := (*Solved)(nil); before != sh.best; {
		before = sh.best
		sh.narrow()
		sh.dropLines()
		sh.simplifyLines()
		sh.simplifyInputs()
	}
	return sh.best
}

var (
	inputLine  = regexp.MustCompile(`(?m)^\.input .*\n`)
	binaryLine = regexp.MustCompile(`^(.* = )[a-z]+ ([^\s\[]+), (\S+)$`)
	branchLine = regexp.MustCompile(`^\s*cb \S+, (\S+), (\S+)$`)
	phiPair    = regexp.MustCompile(`\[(\S+), \S+\]`)
	longNumber = regexp.MustCompile(`\b0x[0-9a-f]{17,}`)
)

type shrinker struct {
	best     *Solved
	fails    func(*Solved) bool
	attempts int
}

func (sh *shrinker) try(c Case) bool {
	if sh.attempts >= maxAttempts {
		return false
	}
	s, err := c.Solve()
	if err != nil {
		return false
	}
	if sh.attempts++; !sh.fails(s) {
		return false
	}
	sh.best = s
	return true
}

func (sh *shrinker) lines() []string { return strings.Split(strings.TrimSpace(sh.best.Source), "\n") }

func (sh *shrinker) tryLines(lines []string) bool {
	return sh.try(Case{strings.Join(lines, "\n") + "\n", sh.best.Width, sh.best.Values})
}

func (sh *shrinker) narrow() {
	width := sh.best.Width
	for _, to := range []int64{8, 64, 128, 256, 512, 1024, 512 + width%512, 4096 + width%512, width / 2, width &^ 63,
		width - 512} {
		if to > 0 && to < width && sh.try(Case{sh.best.Source, to, sh.best.Values}) {
			return
		}
	}
}

func (sh *shrinker) dropLines() {
	for size := len(sh.lines()) / 2; size > 0; size /= 2 {
		for end := len(sh.lines()); end >= size; end -= size {
			sh.tryLines(slices.Delete(sh.lines(), end-size, end))
		}
	}
}

func (sh *shrinker) simplifyLines() {
	for i, line := range sh.lines() {
		for _, simpler := range simplerLines(line) {
			if sh.tryLines(slices.Replace(sh.lines(), i, i+1, simpler)) {
				break
			}
		}
	}
}

func simplerLines(line string) []string {
	var lines []string
	if m := binaryLine.FindStringSubmatch(line); m != nil {
		lines = append(lines, m[1]+m[2], m[1]+m[3])
	}
	if m := branchLine.FindStringSubmatch(line); m != nil {
		lines = append(lines, "  br "+m[1], "  br "+m[2])
	}
	if result, pairs, isPhi := strings.Cut(line, "phi "); isPhi {
		for _, m := range phiPair.FindAllStringSubmatch(pairs, -1) {
			lines = append(lines, result+m[1])
		}
	}
	if list, ok := strings.CutPrefix(line, ".output "); ok && strings.Contains(list, ",") {
		names := strings.Split(list, ", ")
		for i := range names {
			others := slices.Delete(slices.Clone(names), i, i+1)
			lines = append(lines, fmt.Sprint(".output ", strings.Join(others, ", ")))
		}
	}
	if longNumber.MatchString(line) {
		lines = append(lines, longNumber.ReplaceAllString(line, "1"),
			longNumber.ReplaceAllString(line, "0x8000000000000001"))
	}
	return lines
}

func (sh *shrinker) simplifyInputs() {
	for _, name := range sh.best.Program.Names(sh.best.Program.Inputs) {
		for _, v := range []int64{0, 1, -1} {
			c := sh.best.Case
			if c.Values[name].Cmp(big.NewInt(v)) == 0 {
				break
			}
			c.Values = maps.Clone(c.Values)
			if c.Values[name] = big.NewInt(v); sh.try(c) {
				break
			}
		}
	}
}
