package dwarf_test

import (
	"strings"
	"testing"

	"pablo/internal/pipeline"
)

const stepping = "testdata/stepping.c"

// stops lists the lines of stepping.c that gdb steps through.
func stops(t *testing.T, object string) (lines []string) {
	t.Helper()
	for _, said := range debug(t, link(t, object), eachStep) {
		if _, line, ok := strings.Cut(said, stepping+":"); ok {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestUnoptimizedStopsAtJumps(t *testing.T) {
	t.Parallel()
	theirs := writeFile(t, "theirs.o", frontEnd(t, "clang-22", stepping, unoptimized, false, "-g"))
	ours := compile(t, frontEnd(t, "clang-22", stepping, unoptimized, true, "-g"), pipeline.Options{})
	compare(t, stops(t, ours), stops(t, theirs), equal)
}
