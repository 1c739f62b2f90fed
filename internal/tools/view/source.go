package view

import (
	"bytes"

	"pablo/internal/base/diag"
)

// The page has this many lines on either side of one that a node came from.
const sourceContext = 40

// A sourceFile is the input, or a file that the input was made from. The page's script reads its exported fields.
type sourceFile struct {
	Name    string
	Excerpt map[int]string // by line

	lines  [][]byte
	isKept map[int]bool
}

func newSourceFile(name string, text []byte) *sourceFile {
	text = bytes.TrimSuffix(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\n"))
	return &sourceFile{name, map[int]string{}, bytes.Split(text, []byte("\n")), map[int]bool{}}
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
