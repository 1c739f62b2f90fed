// Package bench times pablo-opt beside its peers, turn by turn, and checks that they agree.
//
// It needs Linux on x86-64, a C compiler and a pablo-opt binary; other peers are skipped with a
// note if they are missing. It leaves a Report, which prints as a table, JSON or a chart.
package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"pablo/internal/target/cpu"
)

// Suite is a kind of comparison.
type Suite string

const (
	// Kernels compares compiled Pablo programs with LLVM on iN and with a hand-written block loop.
	Kernels Suite = "kernel"
	// Text compares run --text, as a whole process, with wc -l, Hyperscan and ripgrep.
	Text Suite = "text"
	// Programs compares builds of whole LLVM programs with clang's.
	Programs Suite = "program"
	// Loops compares builds of hot loops in C with clang -O3's.
	Loops Suite = "loops"
	// Grep compares the grep example with ripgrep.
	Grep Suite = "grep"
	// JSON compares the Go library with simdjson's first stage, on a text in memory.
	JSON Suite = "json"
	// Lexer compares run --text with a lexer in C.
	Lexer Suite = "lexer"
	// XML compares run --text with expat's xmlwf.
	XML Suite = "xml"
	// Positions compares run --positions with copying what it prints.
	Positions Suite = "positions"
	// Latency measures compiling for a short text, and scanning it.
	Latency Suite = "latency"
	// Hard measures the processor time and memory of scans of one short string, repeated, from a pipe.
	Hard Suite = "hard"
	// Debug compares our compiles of C with debug metadata and without.
	Debug Suite = "debug"
)

// Suites lists them all.
var Suites = []Suite{Kernels, Text, Programs, Loops, Grep, JSON, Lexer, XML, Positions, Latency, Hard, Debug}

// formats are the suites whose programs are known by how their names start.
var formats = map[Suite]struct {
	prefix  string
	measure func(h *harness, file string) error
	samples []string
}{
	JSON:      {"json", (*harness).json, []string{"streaming/json.pir", "pablo/json.pablo"}},
	Lexer:     {"lexer", (*harness).lexer, []string{"streaming/lexer-matchstar.pir", "streaming/lexer-scanthru.pir"}},
	XML:       {"xml", (*harness).xml, []string{"pablo/xml.pablo"}},
	Positions: {"json", (*harness).positions, []string{"streaming/json.pir"}},
	Latency:   {"json", (*harness).latency, []string{"streaming/json.pir"}},
}

// Config says what to measure.
type Config struct {
	Files         []string // .ll for Programs, .c for Loops and Debug, and the rest are Pablo programs that read text
	Samples       string   // the folder whose programs are used if there are no Files
	Patterns      []string // for Grep
	Suites        []Suite
	Settings      []Setting      // for the suites that scan
	Pick          *regexp.Regexp // if set, only the cases whose titles match are run
	Keep          string         // if set, a folder in which texts and builds outlast the run
	TextBytes     int            // of each generated text
	LoopCount     int            // the elements that a hot loop is given
	Widths        []int64
	MaxLLVMWidth  int64
	Text          string // a file; if empty, Go's own sources are joined
	PabloOpt      string // if empty, it is built from the module in the current directory
	Clang         string
	CPU           cpu.Features // for kernels and run --text
	Rounds        int
	CompileBudget time.Duration // the time after which a contender's compile is not repeated
	TimeCap       time.Duration // for each process
	MemoryCap     int64
	Progress      io.Writer
}

// harness is a run in progress.
type harness struct {
	Config
	ctx    context.Context
	dir    string
	timer  string   // the program that times others
	built  []string // Go commands
	report Report
}

// Run measures everything. A wrong result or a failure of ours is in Report.Failures.
func Run(ctx context.Context, config Config) (*Report, error) {
	dir, err := os.MkdirTemp("", "pablo-bench")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	h := &harness{Config: config, ctx: ctx, dir: dir}
	if err := h.setUp(); err != nil {
		return nil, err
	}
	for _, suite := range config.Suites {
		for _, subject := range h.subjects(suite) {
			if err := h.measure(suite, subject); err != nil {
				return nil, err
			}
		}
	}
	if len(h.report.Cases) == 0 && h.Pick != nil {
		return nil, fmt.Errorf("nothing was measured: no case matches %q", h.Pick)
	}
	if len(h.report.Cases) == 0 {
		return nil, errors.New("nothing was measured: give Pablo programs that read text, or .ll programs")
	}
	h.report.summarize()
	return &h.report, nil
}

// subjects are the files that a suite is offered, or its patterns.
func (h *harness) subjects(suite Suite) (files []string) {
	switch {
	case suite == Grep:
		return h.Patterns
	case len(h.Files) > 0:
		return h.Files
	case suite == Loops:
		files, _ = filepath.Glob(filepath.Join(h.Samples, "loops/*.c"))
	case suite == Debug:
		files, _ = filepath.Glob(filepath.Join(h.Samples, "workloads/*.c"))
	case suite == Hard:
		return h.hardSubjects()
	case suite == Kernels || suite == Text:
		files, _ = filepath.Glob(filepath.Join(h.Samples, "pablo/*.pir")) // it fails only for a bad pattern
	}
	for _, name := range formats[suite].samples {
		files = append(files, filepath.Join(h.Samples, name))
	}
	return files
}

func (h *harness) isPicked(c Case) bool { return h.Pick == nil || h.Pick.MatchString(c.title()) }

func (h *harness) measure(suite Suite, file string) error {
	format, isFormat := formats[suite]
	switch {
	case suite == Grep:
		return h.grep(file)
	case (suite == Programs) != (filepath.Ext(file) == ".ll"), (suite == Loops || suite == Debug) != (filepath.Ext(file) == ".c"):
		return nil
	case suite == Loops:
		return h.loops(file)
	case suite == Debug:
		return h.debug(file)
	case suite == Hard:
		return h.hard(file)
	case suite == Programs:
		return h.program(file)
	case isFormat && strings.HasPrefix(stem(file), format.prefix):
		return format.measure(h, file)
	case isFormat:
		return nil
	case filepath.Ext(file) == ".pablo":
		h.note("%s is left out of the suite %s, which takes Pablo IR", filepath.Base(file), suite)
		return nil
	}
	p, err := h.readTextProgram(file)
	if p == nil {
		return err
	}
	if suite == Text {
		return h.text(p)
	}
	for _, width := range h.Widths {
		if err := h.kernel(p, width); err != nil {
			return err
		}
	}
	return nil
}

func (h *harness) path(name string) string { return filepath.Join(h.dir, name) }

func (h *harness) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(h.report.Notes, note) {
		h.report.Notes = append(h.report.Notes, note)
	}
}

func stem(file string) string { return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)) }

// contender is one way to compile and run a case. Either step may be nil.
type contender struct {
	*Entry
	compile, run func() error // each adds a sample to the Entry
	rival        string       // for a peer, which of ours it is compared with
	dropped      bool
}

// errWrong marks a result that differs from the right one.
var errWrong = errors.New("wrong result")

// race gives each contender a turn in every round, so that a change in the machine's speed
// falls on all alike.
func (h *harness) race(c Case, contenders []*contender) error {
	for round := range h.Rounds {
		fmt.Fprintf(h.Progress, "%s: round %d of %d\n", c.title(), round+1, h.Rounds)
		for _, next := range contenders {
			err := next.takeTurn(h.CompileBudget)
			if h.ctx.Err() != nil {
				return context.Cause(h.ctx)
			}
			if err == nil {
				continue
			}
			next.dropped = true
			if next.rival == "" || errors.Is(err, errWrong) {
				h.report.Failures = append(h.report.Failures, fmt.Sprintf("%s: %s: %v", c.title(), next.Name, err))
			} else {
				h.note("%s: %s is left out: %v", c.title(), next.Name, err)
			}
		}
	}
	contenders = slices.DeleteFunc(contenders, func(next *contender) bool { return next.dropped })
	for _, peer := range contenders {
		c.Entries = append(c.Entries, peer.Entry)
		for _, ours := range contenders {
			if peer.rival == ours.Name {
				c.Comparisons = append(c.Comparisons, compare(ours.Entry, peer.Entry))
			}
		}
	}
	h.report.Cases = append(h.report.Cases, c)
	return nil
}

func (c *contender) takeTurn(compileBudget time.Duration) error {
	if c.dropped {
		return nil
	}
	spent := 0.0
	for _, seconds := range c.CompileSeconds {
		spent += seconds
	}
	if c.compile != nil && spent <= compileBudget.Seconds() {
		if err := c.compile(); err != nil {
			return err
		}
	}
	if c.run == nil {
		return nil
	}
	return c.run()
}
