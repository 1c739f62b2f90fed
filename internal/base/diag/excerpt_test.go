package diag

import (
	"strings"
	"testing"
)

func TestExcerpt(t *testing.T) {
	long := strings.Repeat("a", 1000) + "X" + strings.Repeat("b", 1000)
	for _, c := range []struct {
		source       string
		line, column int
		text, caret  string
	}{
		{"one\r\n\ttwo three\r\n", 2, 6, "\ttwo three", "\t    ^"},
		{"\ufeffab", 1, 2, "ab", " ^"},
		{"é 名前 x", 1, 6, "é 名前 x", "       ^"},
		{"\x1b[2J\x00\xff\u202e!", 1, 8, "\ufffd[2J\ufffd\ufffd\ufffd!", "       ^"},
		{"ab", 1, 3, "ab", "  ^"},
		{long, 1, 1001, "..." + long[1000-before:1001+after] + "...", strings.Repeat(" ", 3+before) + "^"},
	} {
		got := (&Error{Line: c.line, Column: c.column}).Excerpt([]byte(c.source))
		if want := " | " + c.text + "\n      | " + c.caret + "\n"; got[5:] != want {
			t.Errorf("%q:\ngot  %q\nwant %q", c.source, got[5:], want)
		}
	}
	for _, line := range []int{0, 3} {
		if got := (&Error{Line: line, Column: 1}).Excerpt([]byte("a\nb")); got != "" {
			t.Errorf("line %d of 2 gave %q", line, got)
		}
	}
}
