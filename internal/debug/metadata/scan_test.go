package metadata

import (
	"regexp"
	"strings"
	"testing"
)

// TestEveryEnding ends words of each length with each byte, near the end of the text and far from it.
func TestEveryEnding(t *testing.T) {
	const start = "azAZ_Flag_x86.Words"
	word := regexp.MustCompile(`^[\w.+-]*`)
	for length := range len(start) + 1 {
		for c := range 256 {
			for _, tail := range []string{"", "1a" + strings.Repeat(" ", 8)} {
				text := start[:length] + string([]byte{byte(c)}) + tail
				if got, want := wordLength(text), len(word.FindString(text)); got != want {
					t.Errorf("%q starts with a word of %d bytes, not %d", text, want, got)
				}
			}
		}
	}
}
