package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
)

// A program whose first line ends like this is compared with Hyperscan. The pattern has no
// space outside brackets, which tells it from prose.
var patternComment = regexp.MustCompile(`^;.* ends a match of ((?:\[[^]\n]*]|[^\s\[])+)\r?\n`)

// text races whole processes that read all of the text.
func (h *harness) text(p *textProgram) error {
	file, err := h.textFile()
	if err != nil {
		return err
	}
	var counts map[string]int64
	search := &contender{Entry: &Entry{Name: ours}}
	search.run = func() error {
		u, err := h.timed(h.PabloOpt, "run", "--json", "--cpu", h.CPU.String(), "--text", file, p.File)
		if err != nil {
			return err
		}
		search.addRun(u)
		return json.Unmarshal([]byte(u.output), &counts)
	}
	lines := &contender{Entry: &Entry{Name: "wc -l"}, rival: ours}
	lines.run = func() error {
		u, err := h.timed("wc", "-l", file)
		lines.addRun(u)
		return err
	}
	// This first reading brings the text into the page cache.
	if _, err := h.timed("wc", "-l", file); err != nil {
		return err
	}
	contenders := []*contender{search, lines}
	if m := patternComment.FindSubmatch(p.source); m != nil && len(p.Outputs) == 1 && h.haveHyperscan() {
		contenders = append(contenders, h.hyperscan(string(m[1]), file, func(count int64) bool {
			return search.dropped || count == counts[p.Variables[p.Outputs[0]]]
		}))
	}
	return h.race(Case{Suite: Text, Program: stem(p.File)}, contenders)
}

func (h *harness) haveHyperscan() bool {
	if _, err := os.Stat(h.path("hyperscan")); err == nil {
		return true
	}
	_, err := h.tool("cc", "-O2", h.path("c/hyperscan.c"), "-o", h.path("hyperscan"), "-lhs")
	if err != nil {
		h.note("Hyperscan is left out: its library and headers are not installed")
	}
	return err == nil
}

// hyperscan's run time leaves out compiling the pattern, though ours includes it.
func (h *harness) hyperscan(pattern, file string, agrees func(count int64) bool) *contender {
	c := &contender{Entry: &Entry{Name: "Hyperscan"}, rival: ours}
	c.run = func() error {
		u, err := h.timed(h.path("hyperscan"), pattern, file)
		if err != nil {
			return err
		}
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
		c.addRun(u)
		return nil
	}
	return c
}

// program races builds of a whole LLVM program, which must all print the same.
func (h *harness) program(file string) error {
	var contenders []*contender
	var first *string
	enter := func(name, rival string, command ...string) *contender {
		next, program := h.compiler(name, rival, command, "-lm")
		next.run = func() error {
			u, err := h.timed(program)
			if err != nil {
				return err
			}
			if first == nil {
				first = &u.output
			}
			if u.output != *first {
				return fmt.Errorf("%w: it prints %.60q, and the first build printed %.60q", errWrong, u.output, *first)
			}
			next.addRun(u)
			return nil
		}
		contenders = append(contenders, next)
		return next
	}
	for _, level := range []string{"-O2", "-O0"} {
		if h.Clang != "" {
			enter("clang "+level, ours+" "+level, h.Clang, level, "-w", "-c", file)
		}
		enter(ours+" "+level, "", h.PabloOpt, level, file)
	}
	enter(ours+" -O2, one core", ours+" -O2", "env", "GOMAXPROCS=1", h.PabloOpt, "-O2", file).run = nil
	return h.race(Case{Suite: Programs, Program: stem(file)}, contenders)
}
