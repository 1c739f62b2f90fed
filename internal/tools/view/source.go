package view

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"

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

// An origin is the line of a source file that a line of the input was made from.
type origin struct{ File, Line int }

// traceSources follows the lines of the input that the page shows to the files that they were made from.
func (p *Page) traceSources() {
	input := p.data.Input
	if !bytes.Contains(input.text, []byte("!dbg")) {
		return
	}
	const unreadable = -1
	origins, files := llvm.NewOrigins(input.text), map[string]int{}
	var faults []error
	p.data.Origins = map[int32]origin{}
	for _, line := range slices.Sorted(maps.Keys(input.isKept)) {
		at := origins.Exactly(line)
		if at.File == "" || at.Line < 1 {
			continue
		}
		if _, isKnown := files[at.File]; !isKnown {
			if text, err := readSource(at.File); err != nil {
				files[at.File], faults = unreadable, append(faults, err)
			} else {
				files[at.File], p.data.Sources = len(p.data.Sources), append(p.data.Sources, newSourceFile(at.File, text))
			}
		}
		if file := files[at.File]; file != unreadable {
			p.data.Origins[int32(line)] = origin{file, at.Line}
			p.data.Sources[file].keep(at.Line)
		}
	}
	if len(faults) > 0 {
		p.note("the page lacks %d of the %d source files: %s", len(faults), len(files), diag.Printable(faults[0].Error()))
	}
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
