package view

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"pablo/internal/base/diag"
	"pablo/internal/base/sysmem"
	"pablo/internal/front/llvm"
)

// The page has this many lines on either side of one that a node came from.
const sourceContext = 40

// A sourceFile is the input, or a file that the input was made from. The page's script reads its exported fields.
type sourceFile struct {
	Name    string
	Excerpt map[int]string // by line

	text   []byte
	lines  [][]byte
	isKept map[int]bool
}

func newSourceFile(name string, text []byte) *sourceFile {
	text = bytes.TrimSuffix(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\n"))
	return &sourceFile{name, map[int]string{}, text, bytes.Split(text, []byte("\n")), map[int]bool{}}
}

// line counts from 1.
func (f *sourceFile) line(number int) string {
	const longest = 4000
	if number > len(f.lines) {
		return ""
	}
	text := bytes.TrimSuffix(f.lines[number-1], []byte("\r"))
	if len(text) > longest {
		return diag.Printable(string(text[:longest])) + "…"
	}
	return diag.Printable(string(text))
}

// keep puts a line, and those around it, in the excerpt.
func (f *sourceFile) keep(line int) {
	if f.isKept[line] {
		return
	}
	f.isKept[line] = true
	for near := max(line-sourceContext, 1); near <= min(line+sourceContext, len(f.lines)); near++ {
		if _, has := f.Excerpt[near]; !has {
			f.Excerpt[near] = f.line(near)
		}
	}
}

// An origin is a line of one of the sources.
type origin struct{ File, Line int }

// sources are the files that LLVM IR was made from, as its debug information says. The page's script reads the
// exported fields.
type sources struct {
	Files []*sourceFile
	// Origins has, for a line of the IR, its own line and then those of the calls by which it was inlined.
	// It leaves out those in files that cannot be read.
	Origins map[int32][]origin

	places  *llvm.Origins
	indexOf map[string]int // by path
	faults  []error
	pastEnd llvm.Origin // a place that its file does not have
}

const unreadable = -1

func newSources(ir []byte) *sources {
	return &sources{Origins: map[int32][]origin{}, places: llvm.NewOrigins(ir), indexOf: map[string]int{}}
}

// trace finds the origins of a line of the IR, and puts them in the excerpts.
func (s *sources) trace(line int32) []origin {
	if origins, isKnown := s.Origins[line]; isKnown {
		return origins
	}
	var origins []origin
	for _, at := range s.places.Places(int(line)) {
		if at.File == "" || at.Line < 1 {
			continue
		}
		switch file := s.open(at.File); {
		case file == unreadable:
		case at.Line > len(s.Files[file].lines):
			s.pastEnd = at
		default:
			origins = append(origins, origin{file, at.Line})
			s.Files[file].keep(at.Line)
		}
	}
	if origins != nil {
		s.Origins[line] = origins
	}
	return origins
}

func (s *sources) open(path string) int {
	if _, isKnown := s.indexOf[path]; !isKnown {
		if text, err := readSource(path); err != nil {
			s.indexOf[path], s.faults = unreadable, append(s.faults, err)
		} else {
			s.indexOf[path], s.Files = len(s.Files), append(s.Files, newSourceFile(filepath.Clean(path), text))
		}
	}
	return s.indexOf[path]
}

// notes say what is missing.
func (s *sources) notes() (notes []string) {
	if s.faults != nil {
		notes = append(notes, fmt.Sprintf("the page lacks %d of the %d source files: %v", len(s.faults), len(s.indexOf), s.faults[0]))
	}
	if at := s.pastEnd; at.File != "" {
		notes = append(notes, fmt.Sprintf("%s has no line %d, so it may have changed since the IR was made", at.File, at.Line))
	}
	return notes
}

// place names the source of a line of the IR.
func (s *sources) place(line int32) string {
	origins := s.trace(line)
	if origins == nil {
		return "IR " + inputLine(line)
	}
	return fmt.Sprintf("%s:%d", diag.Printable(filepath.Base(s.Files[origins[0].File].Name)), origins[0].Line)
}

// readSource reads no pipe or device, such as the /dev/stdin that a compiler once read from.
func readSource(path string) ([]byte, error) {
	const largest = 64 << 20
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > largest {
		return nil, fmt.Errorf("%s is not a regular file of up to %s", path, sysmem.Format(largest))
	}
	return os.ReadFile(path)
}
