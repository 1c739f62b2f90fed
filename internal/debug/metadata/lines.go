package metadata

// These find the metadata of a line of IR that no reader has parsed, for one goroutine at a time.

import (
	"strings"

	"pablo/internal/base/dense"
)

// line gives a line of the text, counted from 1, and its position.
func (x *Index) line(number int32) (text string, pos int32, ok bool) {
	if int(number) >= len(x.lines) {
		x.findLines(int(number))
	}
	if number < 1 || int(number) >= len(x.lines) {
		return "", 0, false
	}
	return x.text[x.lines[number-1] : x.lines[number]-1], x.lines[number-1], true
}

func (x *Index) findLines(count int) {
	if x.lines == nil {
		x.lines = []int32{0}
	}
	lines := x.lines
	for at := int(lines[len(lines)-1]); len(lines) <= count && at <= len(x.text); {
		length := strings.IndexByte(x.text[at:], '\n')
		if length < 0 {
			length = len(x.text) - at
		}
		at += length + 1
		lines = append(dense.Roomy(lines, 1), int32(at))
	}
	x.lines = lines
}

// Attached gives the !dbg of the instruction or the definition that starts at a line, or null.
func (x *Index) Attached(line int32) Node {
	for inCases := false; ; line++ {
		text, pos, ok := x.line(line)
		if at := findAttachment(text); at >= 0 {
			if number, _, ok := CutNumber(text[at+1:]); ok && x.Has(Numbered(number)) {
				return Numbered(number)
			}
			return x.NodeAt(pos + int32(at))
		}
		text, _, _ = strings.Cut(text, " ;")
		text = strings.TrimSpace(text)
		inCases = inCases && !strings.Contains(text, "]") || strings.HasSuffix(text, "[")
		if next, _, _ := x.line(line + 1); !ok || !inCases && !isClause(next) {
			return 0
		}
	}
}

// findAttachment gives the position of what follows !dbg, or -1.
func findAttachment(line string) int {
	const mark = "!dbg !"
	for at := 0; ; at++ {
		length := strings.IndexByte(line[at:], '!')
		if length < 0 {
			return -1
		}
		if at += length; strings.HasPrefix(line[at:], mark) && isCode(line[:at]) {
			return at + len(mark) - 1
		}
	}
}

// isCode reports whether what follows the start of a line is in neither a string nor a comment.
func isCode(start string) bool {
	if strings.IndexByte(start, ';') < 0 && strings.IndexByte(start, '"') < 0 {
		return true
	}
	inString := false
	for _, c := range []byte(start) {
		if inString = inString != (c == '"'); c == ';' && !inString {
			return false
		}
	}
	return !inString
}

// isClause reports whether a line goes on with an invoke, a callbr or a landing pad.
func isClause(line string) bool {
	word, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	return word == "to" || word == "catch" || word == "filter" || word == "cleanup" || word == "cleanup,"
}
