package dwarf_test

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// eachHalt goes on by some command, and shows the line and the variables each time. Calls of stop are counted.
const eachHalt = `tbreak main
run
break stop
set $halts = 0
while $_isvoid($_exitcode) && $halts++ < %d
  echo ==\n
  frame
  if !$_caller_is("stop", 0)
    info args
    info locals
  end
  %s
end
`

var (
	place  = regexp.MustCompile(`^ *(\w+) \(.* at .*:(\d+)$`)
	scalar = regexp.MustCompile(`^(\w+) = -?\d+$`)
)

type halt struct {
	function string
	line     int
	values   []string
}

// halts gives those before each call of stop, in a list for each.
func halts(t *testing.T, program, script string) (between [][]halt) {
	t.Helper()
	var since []halt
	for _, said := range strings.Split(strings.Join(debug(t, program, script), "\n"), "==\n")[1:] {
		lines := strings.Split(said, "\n")
		switch m := place.FindStringSubmatch(lines[0]); {
		case strings.Contains(lines[0], " stop ()"):
			between, since = append(between, since), nil
		case m != nil:
			h := halt{function: m[1]}
			h.line, _ = strconv.Atoi(m[2])
			for _, line := range lines[1:] {
				if scalar.MatchString(line) {
					h.values = append(h.values, line)
				}
			}
			since = append(since, h)
		}
	}
	return between
}

// checkBreakpoints puts one on each line of our build. It may stop only at a line that their build runs,
// and show only values that the variables have there, before the line or after it.
func checkBreakpoints(t *testing.T, ours, theirs string, source []byte) {
	t.Helper()
	const steps = 600
	type fact struct {
		line  int
		value string
	}
	truths, last := map[fact]bool{}, map[string]int{}
	stepped := halts(t, theirs, fmt.Sprintf(eachHalt, steps, "step"))
	for _, list := range stepped {
		for _, h := range list {
			for _, value := range append(h.values, "") {
				truths[fact{h.line, value}], truths[fact{last[h.function], value}] = true, true
			}
			last[h.function] = h.line
		}
	}
	lines, script := bytes.Split(source, []byte("\n")), ""
	for line := 1; line < len(lines); line++ {
		// As a function starts, its variables in memory have no values yet.
		if isStart := bytes.Contains(lines[line-1], []byte("unsigned a")) || bytes.Contains(lines[line-1], []byte("unsigned x")); isStart {
			truths[fact{line, "any"}] = true
		}
		script += fmt.Sprintf("break random.c:%d\n", line)
	}
	broken, checked := halts(t, ours, script+fmt.Sprintf(eachHalt, steps/4, "continue")), 0
	for _, list := range broken[:max(min(len(broken), len(stepped)-1), 0)] {
		for _, h := range list {
			for _, value := range append(h.values, "") {
				if checked++; !truths[fact{h.line, value}] && !truths[fact{h.line, "any"}] {
					t.Fatalf("at line %d, %s, ours stops and shows %q, which theirs never does", h.line, lines[h.line-1], value)
				}
			}
		}
	}
	const usual = 4 // calls of stop, between which there must be something to check
	if t.Logf("%d stops and values at breakpoints are right", checked); checked == 0 && len(stepped) > usual {
		t.Error("that is too few")
	}
}
