package diag

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode gives a source's text without its byte order mark, in lines that end in LF. It refuses
// one that is binary, or longer than limit, a whole number of MiB.
func Decode(file string, source []byte, language string, limit int) (string, *Error) {
	if len(source) > limit {
		return "", &Error{file, 1, 1, fmt.Sprintf("the file is larger than the limit of %d MiB", limit>>20)}
	}
	// These decoders replace what they cannot read, and so never fail.
	source, _, _ = transform.Bytes(encoding.BOMOverride(transform.Nop), source)
	text := string(source)
	if before, _, binary := strings.Cut(text, "\x00"); binary {
		line := strings.Count(before, "\n") + 1
		column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
		return "", &Error{file, line, column, "this is a binary file, not " + language + ": it holds a zero byte"}
	}
	if !strings.Contains(text, "\n") { // else a comment would swallow a file whose lines end in CR
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	return text, nil
}

// Token describes a word of ASCII, or one other character, for a message.
func Token(text string) string {
	switch r, size := utf8.DecodeRuneInString(text); {
	case r == utf8.RuneError && size == 1:
		return fmt.Sprintf("the byte %#x, which is not UTF-8", text[0])
	case r >= utf8.RuneSelf || !unicode.IsGraphic(r):
		return fmt.Sprintf("the character %#U", r)
	}
	return fmt.Sprintf("%q", Shorten(text))
}

// Shorten cuts a word that would swamp a message.
func Shorten(word string) string {
	const longest = 60
	if len(word) > longest {
		return word[:longest] + "..."
	}
	return word
}

// Suggest names the first candidate that is one slip of the fingers from word, if any is.
func Suggest(word, sigil string, candidates []string) string {
	lower := strings.ToLower(word)
	for _, candidate := range candidates {
		if candidate != word && isSlip(lower, strings.ToLower(candidate)) {
			return fmt.Sprintf(" (did you mean %s%s?)", sigil, Shorten(candidate))
		}
	}
	return ""
}

// isSlip reports whether at most one letter added, dropped, changed or swapped turns a into b.
func isSlip(a, b string) bool {
	if min(len(a), len(b)) < 2 {
		return a == b
	}
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}
