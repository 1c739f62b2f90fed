package bench

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const libraryPackage = "pablo/internal/tools/bench/library"

// tokens sums up a list of offsets.
type tokens struct{ count, sum int64 }

// agree takes the first list as the right one.
func (t *tokens) agree(got tokens) error {
	if *t == (tokens{}) {
		*t = got
	}
	if got != *t {
		return fmt.Errorf("%w: it finds %d offsets that sum to %d, and the first to run found %d that sum to %d",
			errWrong, got.count, got.sum, t.count, t.sum)
	}
	return nil
}

// read takes the time that a process measured itself.
func (t *tokens) read(u *usage) error {
	var got tokens
	if _, err := fmt.Sscan(u.output, &u.seconds, &got.count, &got.sum); err != nil {
		return err
	}
	return t.agree(got)
}

// json races for the offsets of the tokens of a text in memory.
func (h *harness) json(program string) error {
	var right tokens
	return h.inEachSetting(Case{Suite: JSON, Program: filepath.Base(program)}, func(s *stage) error {
		library, ok := s.ourGo(libraryPackage)
		if !ok {
			return nil
		}
		file, err := h.generated(jsonText)
		s.enterOurs(right.read, library, "offsets", program, file)
		s.enter(ours+", masks only", "", func(u *usage) error {
			got := tokens{sum: right.sum}
			_, err := fmt.Sscan(u.output, &u.seconds, &got.count)
			return errors.Join(err, right.agree(got))
		}, library, "masks", program, file)
		if peer, ok := s.simdjson(); ok {
			s.enter("simdjson", ours, func(u *usage) error {
				if s.isHeld() && !strings.Contains(u.output, "haswell") {
					return errors.New("it cannot be held to AVX2")
				}
				return right.read(u)
			}, peer, file)
		}
		return err
	})
}

func (s *stage) simdjson() (program string, ok bool) {
	program, err := s.buildC("c++", "simdjson.cc", "-std=c++17", "-lsimdjson")
	if err != nil {
		s.note("simdjson is left out: its library and headers, or a C++ compiler, are not installed")
	}
	return program, err == nil
}

// positions races printing the tokens' offsets into a file with copying that file. simdjson only checks.
func (h *harness) positions(program string) error {
	var right tokens
	return h.inEachSetting(Case{Suite: Positions, Program: filepath.Base(program)}, func(s *stage) error {
		file, err := h.generated(jsonText)
		if err != nil {
			return err
		}
		if peer, ok := s.simdjson(); ok {
			output, err := h.tool(peer, file)
			if err = errors.Join(err, right.read(&usage{output: output})); err != nil {
				return err
			}
		}
		printed, checked := h.path("positions"), false
		s.output = printed
		s.enterOurs(func(*usage) error {
			if checked {
				return nil
			}
			checked = true // reading the list takes longer than printing it
			return right.readFile(printed)
		}, s.scan(program, file, "--positions")...)
		s.output = h.path("copy")
		s.enter("copying the output", ours, nil, "dd", "bs=64k", "status=none", "if="+printed)
		return nil
	})
}

func (t *tokens) readFile(name string) error {
	list, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	var got tokens
	for line := range strings.Lines(string(list)) {
		offset, err := strconv.ParseInt(strings.TrimSuffix(line, "\n"), 10, 64)
		if err != nil {
			return err
		}
		got.count, got.sum = got.count+1, got.sum+offset
	}
	return t.agree(got)
}

// latency times what a short text pays: compiling, a scan from Go, and a whole process.
func (h *harness) latency(program string) error {
	file := h.path("short.json")
	if err := os.WriteFile(file, jsonText.generate(1000)[:200], 0o666); err != nil {
		return err
	}
	var right tokens
	err := h.inEachSetting(Case{Suite: Latency, Program: filepath.Base(program), Text: "200 bytes in Go"}, func(s *stage) error {
		library, ok := s.ourGo(libraryPackage)
		if !ok {
			return nil
		}
		s.shortScan(ours, &right, library, "reader", program, file)
		s.shortScan(ours+", ScanBytes", &right, library, "bytes", program, file)
		s.enter("ten calls", ours, new(tokens).read, library, "calls")
		return nil
	})
	if err != nil {
		return err
	}
	return h.inEachSetting(Case{Suite: Latency, Program: filepath.Base(program), Text: "200 bytes"}, func(s *stage) error {
		s.enter(ours, "", new(counts).read, s.scan(program, file, "--json")...)
		s.enter("wc -l", ours, nil, "wc", "-l", file)
		return nil
	})
}

func (s *stage) shortScan(name string, right *tokens, command ...string) {
	var c *contender
	c = s.enter(name, "", func(u *usage) error {
		var got tokens
		var compiling float64
		var allocations int
		if _, err := fmt.Sscan(u.output, &u.seconds, &got.count, &got.sum, &compiling, &allocations); err != nil {
			return err
		}
		if c.CompileSeconds = append(c.CompileSeconds, compiling); allocations > 0 {
			return fmt.Errorf("a scan makes %d allocations", allocations)
		}
		return right.agree(got)
	}, command...)
}

// lexer races whole processes that count strings and comments.
func (h *harness) lexer(program string) error {
	texts := []struct {
		name string
		file func() (string, error)
	}{
		{"the text", h.textFile},
		{codeText.name, func() (string, error) { return h.generated(codeText) }},
		{stringsText.name, func() (string, error) { return h.generated(stringsText) }},
	}
	for _, text := range texts {
		var totals counts
		err := h.inEachSetting(Case{Suite: Lexer, Program: stem(program), Text: text.name}, func(s *stage) error {
			file, err := text.file()
			if err != nil {
				return err
			}
			peer, err := h.buildC("cc", "lexer.c", "-march="+march(s.cpu))
			s.enterOurs(totals.read, s.scan(program, file, "--json")...)
			s.enter("plain C", ours, totals.read, peer, file)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
