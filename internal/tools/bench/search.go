package bench

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

const grepPackage = "pablo/examples/grep"

// A program whose first line ends like this is compared with Hyperscan and ripgrep. The pattern has no
// space outside brackets, which tells it from prose.
var patternComment = regexp.MustCompile(`^;.* ends a match of ((?:\[[^]\n]*]|[^\s\[])+)\r?\n`)

// Patterns are the usual ones for Grep: a word, a literal and a class, a phrase in any case, an
// address, and four words.
var Patterns = []string{
	`TODO`, `func \w+\(`, `(?i)all rights reserved`, `\d{1,3}\.\d{1,3}\.\d{1,3}\.\d{1,3}`,
	`goroutine|channel|mutex|deadlock`,
}

// counts are a program's totals, by output. All who print them must print the same.
type counts map[string]int64

func (c *counts) read(u *usage) error {
	var got counts
	if err := json.Unmarshal([]byte(u.output), &got); err != nil {
		return err
	}
	if *c == nil {
		*c = got
	}
	if !maps.Equal(got, *c) {
		return fmt.Errorf("%w: it counts %v, and the first to run counted %v", errWrong, got, *c)
	}
	return nil
}

// text races whole processes that read all of the text.
func (h *harness) text(p *textProgram) error {
	var totals counts
	lines := sync.OnceValues(func() (int64, error) { return h.markedLines(p.File) })
	return h.inEachSetting(Case{Suite: Text, Program: stem(p.File)}, func(s *stage) error {
		file, err := h.textFile()
		if err != nil {
			return err
		}
		s.enterOurs(totals.read, s.scan(p.File, file, "--json")...)
		s.enter("wc -l", ours, nil, "wc", "-l", file)
		if m := patternComment.FindSubmatch(p.source); m != nil && len(p.Outputs) == 1 {
			s.hyperscan(string(m[1]), file, func(count int64) bool {
				return totals == nil || count == totals[p.Variables[p.Outputs[0]]]
			})
			s.ripgrep(string(m[1]), file, func(count int64) error { return checkLines(count, lines) })
		}
		return nil
	})
}

func checkLines(count int64, lines func() (int64, error)) error {
	switch marked, err := lines(); {
	case err != nil:
		return err
	case count > marked:
		return fmt.Errorf("%w: it finds %d lines, and we mark %d", errWrong, count, marked)
	case count < marked:
		return fmt.Errorf("it finds %d lines and we mark %d, as if a match spanned lines", count, marked)
	}
	return nil
}

// markedLines counts the lines of the text in which a program marks a byte before the newline.
func (h *harness) markedLines(program string) (lines int64, err error) {
	text, err := os.ReadFile(h.Text)
	if err != nil {
		return 0, err
	}
	offsets, err := h.tool(h.PabloOpt, "run", "--text", h.Text, "--positions", program)
	if err != nil {
		return 0, err
	}
	previous := -1
	for field := range strings.FieldsSeq(offsets) {
		at, err := strconv.Atoi(field)
		if err != nil || at <= previous || at >= len(text) {
			return 0, fmt.Errorf("%w: we print the offset %q", errWrong, field)
		}
		if text[at] == '\n' {
			continue
		}
		if previous < 0 || bytes.IndexByte(text[previous:at], '\n') >= 0 {
			lines++
		}
		previous = at
	}
	return lines, nil
}

// hyperscan's run time leaves out compiling the pattern, though ours includes it.
func (s *stage) hyperscan(pattern, file string, agrees func(count int64) bool) {
	flags := []string{"-lhs"}
	if s.isHeld() {
		flags = append(flags, "-DHELD_TO_AVX2", "-Dhs_scan=avx2_hs_scan")
	}
	program, err := s.buildC("cc", "hyperscan.c", flags...)
	if err != nil {
		s.note("Hyperscan is left out: its library and headers are not installed")
		return
	}
	var c *contender
	c = s.enter("Hyperscan", ours, func(u *usage) error {
		var count int64
		var compiling float64
		if _, err := fmt.Sscan(u.output, &count, &compiling, &c.CodeBytes); err != nil {
			return err
		}
		if !agrees(count) {
			return fmt.Errorf("%w: it counts %d matches, and we do not", errWrong, count)
		}
		u.seconds -= compiling
		c.CompileSeconds = append(c.CompileSeconds, compiling)
		return nil
	}, program, pattern, file)
}

// needsUnicode finds what only makes sense of characters. Elsewhere ripgrep is faster with bytes, and
// its \w is then the same as ours.
var needsUnicode = regexp.MustCompile(`\\[pP]|[^\x00-\x7f]`)

// ripgrep counts lines, so it need not find a line's second match. It has no code for AVX-512.
func (s *stage) ripgrep(pattern, file string, check func(lines int64) error) {
	command := []string{"rg", "--no-config", "--count", "--text", "--encoding=none", "--regexp=" + pattern}
	if !needsUnicode.MatchString(pattern) {
		command = append(command, "--no-unicode")
	}
	if s.isInstalled("ripgrep", "rg") {
		s.enterWith(s.forGrep(), "ripgrep", ours, readLines(check), append(command, "--", file))
	}
}

// forGrep lets a process say by its status that it found nothing.
func (l launch) forGrep() launch {
	l.mayFindNothing = true
	return l
}

func readLines(check func(lines int64) error) reading {
	return func(u *usage) error {
		lines, err := strconv.ParseInt("0"+strings.TrimSpace(u.output), 10, 64) // ripgrep prints no zero
		return errors.Join(err, check(lines))
	}
}

// grep races the grep example with ripgrep.
func (h *harness) grep(pattern string) error {
	first := int64(-1)
	agree := func(lines int64) error {
		if first < 0 {
			first = lines
		}
		if lines != first {
			return fmt.Errorf("%w: it finds %d lines, and the first to run found %d", errWrong, lines, first)
		}
		return nil
	}
	return h.inEachSetting(Case{Suite: Grep, Program: pattern}, func(s *stage) error {
		program, ok := s.ourGo(grepPackage)
		if !ok {
			return nil
		}
		file, err := h.textFile()
		s.launch = s.forGrep()
		s.enterOurs(readLines(agree), program, "-c", "--", pattern, file)
		s.ripgrep(pattern, file, agree)
		return err
	})
}
