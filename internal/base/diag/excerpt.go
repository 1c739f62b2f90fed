package diag

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// How many characters of a long line an excerpt shows on each side of the fault.
const before, after = 70, 50

// Excerpt is the line of source that e points at, and a caret under the place. Columns count
// characters. It is short and safe for a terminal whatever the source holds, and empty if the
// source has no such line.
func (e *Error) Excerpt(source []byte) string {
	line, ok := lineOf(bytes.TrimPrefix(source, []byte("\ufeff")), e.Line)
	if !ok {
		return ""
	}
	var text, caret strings.Builder
	first := e.Column - before
	if first > 1 {
		text.WriteString("...")
		caret.WriteString("   ")
	}
	for column := 1; len(line) > 0; column++ {
		if column > e.Column+after {
			text.WriteString("...")
			break
		}
		r, size := utf8.DecodeRune(line)
		line = line[size:]
		if column < first {
			continue
		}
		r = visible(r)
		text.WriteRune(r)
		if column < e.Column {
			caret.WriteString(blank(r))
		}
	}
	return fmt.Sprintf("%5d | %s\n      | %s^\n", e.Line, &text, &caret)
}

func lineOf(source []byte, number int) ([]byte, bool) {
	for ; number > 1; number-- {
		var more bool
		if _, source, more = bytes.Cut(source, []byte("\n")); !more {
			return nil, false
		}
	}
	line, _, _ := bytes.Cut(source, []byte("\n"))
	return bytes.TrimSuffix(line, []byte("\r")), number == 1
}

// Printable replaces the characters that a terminal would act on, but for tabs and newlines.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' {
			return r
		}
		return visible(r)
	}, text)
}

func visible(r rune) rune {
	if r == '\t' || unicode.IsGraphic(r) {
		return r
	}
	return unicode.ReplacementChar
}

// blank takes as much room as r.
func blank(r rune) string {
	switch kind := width.LookupRune(r).Kind(); {
	case r == '\t':
		return "\t"
	case unicode.Is(unicode.Mn, r):
		return ""
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
		return "  "
	}
	return " "
}
