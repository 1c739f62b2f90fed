package dwarf_test

import (
	"strconv"
	"strings"
	"testing"

	"pablo/internal/pipeline"
	"pablo/internal/testing/testenv"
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

func TestOptimizedStopsInTurn(t *testing.T) {
	t.Parallel()
	ir := frontEnd(t, "clang-22", stepping, forOptimizer, true, "-g")
	lines := strings.Split(string(testenv.ReadFile(t, stepping)), "\n")
	for _, assembly := range []bool{false, true} {
		object, counts := compile(t, ir, pipeline.Options{Level: 2, Assembly: assembly}), map[string]int{}
		for _, line := range stops(t, object) {
			counts[line]++
		}
		for i, line := range lines[1:] {
			number := strconv.Itoa(i + 2)
			if _, want, ok := strings.Cut(line, "// stops: "); ok && strconv.Itoa(counts[number]) != want {
				t.Errorf("gdb stops %d times at line %s: %s", counts[number], number, line)
			}
			if strings.HasSuffix(line, "// takes a breakpoint") {
				if said := debug(t, object, "tbreak stepping.c:"+number)[0]; !strings.HasSuffix(said, "line "+number+".") {
					t.Errorf("for line %s, gdb says %q", number, said)
				}
			}
		}
	}
}
