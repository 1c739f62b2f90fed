package bench

import (
	"io"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// hardPattern stands for the grep example. Its nested loops never end on its text.
	hardPattern = `x(a(bc)*d)*e`

	// hardTextFactor is how many times as long as a generated text a hard one is.
	hardTextFactor = 20
)

// hardTexts keep the loops of a program busy. A program is known by how its name starts.
var hardTexts = []struct{ program, start, repeated string }{
	{"json", "", `"a",`},
	{"lexer", "", `"a",`},
	{"xml", "", `<a b="1" `},
	{hardPattern, "x", "abcbcd"},
}

func (h *harness) hardSubjects() []string {
	return slices.Concat(h.subjects(JSON), h.subjects(Lexer), h.subjects(XML), []string{hardPattern})
}

// hard pipes a long text into a program, and into wc -l for the cost of the pipe. Its run times are
// processor times, which leave out waiting for the writer.
func (h *harness) hard(program string) error {
	for _, text := range hardTexts {
		if !strings.HasPrefix(stem(program), text.program) {
			continue
		}
		c := Case{Suite: Hard, Program: filepath.Base(program), Text: "'" + text.repeated + "'"}
		return h.inEachSetting(c, func(s *stage) error {
			command := s.scan(program, "-")
			if program == hardPattern {
				grep, ok := s.ourGo(grepPackage)
				if !ok {
					return nil
				}
				s.launch, command = s.forGrep(), []string{grep, "-c", hardPattern}
			}
			s.input = func() io.Reader { return repeat(text.start, text.repeated, hardTextFactor*h.TextBytes) }
			s.enter(ours, "", takeProcessorTime, command...)
			s.enter("wc -l", ours, takeProcessorTime, "wc", "-l")
			return nil
		})
	}
	return nil
}

func takeProcessorTime(u *usage) error {
	u.seconds = u.processorSeconds
	return nil
}

// repeat gives a text of the size without holding it all.
func repeat(start, repeated string, size int) io.Reader {
	piece, parts := strings.Repeat(repeated, 1<<18), []io.Reader{strings.NewReader(start)}
	for range size/len(piece) + 1 {
		parts = append(parts, strings.NewReader(piece))
	}
	return io.LimitReader(io.MultiReader(parts...), int64(size))
}
