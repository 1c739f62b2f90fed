package minir_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"pablo/internal/front/minir"
)

func aliasing(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("../../../testdata/minir/aliasing.min")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAliasingNeedsNoSpill(t *testing.T) {
	var stats minir.Stats
	if _, err := allocate([]byte(aliasing(t)), nil,
		minir.Options{Report: func(s minir.Stats) { stats = s }}); err != nil {
		t.Fatal(err)
	}
	// One copy is the least, since n arrives in R1, which the loop destroys.
	const want = "{scale {0 0} {0 0} {1 1} [{R 4 3 3} {S 8 7 7} {D 4 4 4} {Q 2 2 2} {all 18 9 9}] false}"
	if got := fmt.Sprint(stats); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// A fault is made by replacing one piece of a good file.
type fault struct{ old, new, want string }

func checkFaults(t *testing.T, good string, original []byte, faults []fault) {
	t.Helper()
	for _, f := range faults {
		if !strings.Contains(good, f.old) {
			t.Fatalf("no %q is in\n%s", f.old, good)
		}
		_, err := allocate([]byte(strings.Replace(good, f.old, f.new, 1)), original, minir.Options{})
		if err == nil || !strings.HasPrefix(err.Error(), "test.min:"+f.want) {
			t.Errorf("%q for %q gives %v, want %s", f.new, f.old, err, f.want)
		}
	}
}

func TestFaultsHaveTheirPlace(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := range 30 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%sx]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
	}
	checkFaults(t, aliasing(t), nil, []fault{
		{"defs: [v.Q]", "defs: [v.Z]", "31:30: unknown class or register Z"},
		{"k.S0", "k.S9", "23:44: unknown class or register S9"},
		{"[R, S, D, Q]", "[R, X]", "9:24: unknown class X"},
		{"[S0, S1]", "[S0, S9]", "11:14: unknown register S9"},
		{"target: loop", "target: lop", "36:43: unknown block lop"},
		{"p.R<start>", "p.R<strt>", "28:44: unknown block strt"},
		{"p.R<start>, ", "", "28:13: the phi for p1 has no operand for block start"},
		{", fallthru: loop", "", "28:44: block start is no predecessor of block loop"},
		{"[v.Q, k.S]", "[v.Q, z.S]", "32:49: z is used, but has no definition"},
		{"[v.Q, k.S]", "[v.Q, w.Q]", "32:13: in function scale, w is used where it may have no definition"},
		{"defs: [w.Q]", "defs: [v.Q]", "32:13: in function scale, v is defined twice"},
		{"[p1.R, '16']", "[t.R]", "34:44: t is read, but its definition is marked <dead>"},
		{"[S0, S1]", "[S0, Q0]", "15:10: a cycle of aliases: register D0 contains itself"},
		{"[R, S, D, Q]", "[R, all]", "9:24: a cycle of unions: class all includes itself"},
		{
			"[r.S0, p2.R0]", "[r.S0, sum2.D0]",
			"40:13: in function scale, no choice of registers meets the constraints of leave",
		},
		{"n.R1", "n.R0", "23:13: in function scale, no choice of registers meets the constraints of enter"},
		{"frequency: 100", "frequency: -1", "26:20: a frequency must be a number"},
		{"  - label: scale", "\t- label: scale", "18:1: bad YAML"},
		{
			"target:", "minir_version: 2\nmachine:",
			"2:16: the file is in version 2 of MinIR, and this program reads up to version 1",
		},
		{"target:", bomb + "target:", "7:30: YAML aliases expand"},
		{"target:", "a: &a [*a]\ntarget:", "2:8: the YAML alias *a is inside its own anchor"},
		{
			"target:", "a: " + strings.Repeat("[", 99) + strings.Repeat("]", 99) + "\ntarget:",
			"2:68: lists and maps nest more than 64 deep",
		},
		{"target:", "a: " + strings.Repeat("[", 100_000) + "\ntarget:", "2:10004: bad YAML: exceeded max depth"},
	})
}

func TestCheckerNamesOperationAndRegister(t *testing.T) {
	const (
		target   = "target: {classes: {S: {registers: [S0, S1, S2]}, D: {registers: [D0]}}, aliases: {D0: [S0, S1]}}\n"
		function = "functions:\n- {label: f, vars: {a: S, d: D}, bbs: [{label: b, ops: [\n"
		original = target + function + "{op: one, defs: [a]},\n{op: two, defs: [d]},\n{op: end, uses: [a.S2, d]}]}]}"
		good     = target + function + "{op: one, defs: [a.S1]},\n{op: copy, defs: [a.S2], uses: [a.S1]},\n" +
			"{op: two, defs: [d.D0]},\n{op: end, uses: [a.S2, d.D0]}]}]}"
	)
	mustAllocate(t, []byte(good), []byte(original), minir.Options{})
	checkFaults(t, good, []byte(original), []fault{
		{
			"uses: [a.S1]", "uses: [a.S0]",
			"7:1: in function f, end reads a from S2, which is filled from S0, but its latest value was not put there",
		},
		{
			"{op: two, defs: [d.D0]}", "{op: two, defs: [d.S0]}",
			"6:1: in function f, two has d in S0, which is not in class D",
		},
		{"uses: [a.S2, d", "uses: [a.S1, d", "7:1: in function f, end has a in S1, but it must be in S2"},
		{
			"defs: [a.S2]", "defs: [a.S0]",
			"7:1: in function f, end reads a from S2, but its latest value was not put there",
		},
		{"op: two", "op: three", "6:1: in function f, three differs from the original two"},
	})
}

func TestAnyStyleGivesTheSameAllocation(t *testing.T) {
	source := aliasing(t)
	want := unmarshal(t, mustAllocate(t, []byte(source), nil, minir.Options{}))
	restyle := func(style yaml.Style) string {
		var root yaml.Node
		if err := yaml.Unmarshal([]byte(source), &root); err != nil {
			t.Fatal(err)
		}
		for todo := root.Content; len(todo) > 0; todo = append(todo[1:], todo[0].Content...) {
			if todo[0].Kind != yaml.ScalarNode {
				todo[0].Style = style
			}
		}
		text, err := yaml.Marshal(&root)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	for name, text := range map[string]string{
		"block":   restyle(0),
		"flow":    restyle(yaml.FlowStyle),
		"Windows": "\ufeff" + strings.ReplaceAll(strings.TrimSpace(source), "\n", "\r\n"),
		"markers": "%YAML 1.1\n---\n" + source + "...\n",
		"merge":   "r: &r {registers: [FR]}\n" + strings.Replace(source, "{registers: [FR]}", "{<<: *r}", 1),
	} {
		if got := unmarshal(t, mustAllocate(t, []byte(text), nil, minir.Options{})); string(marshal(t,
			got)) != string(marshal(t, want)) {
			t.Errorf("%s style gives\n%s", name, marshal(t, got))
		}
	}
}

func TestUnknownKeysAreKept(t *testing.T) {
	text := strings.NewReplacer(
		"functions:", "tool: {name: mine, flags: [1, '2']}\nfunctions:",
		"  classes:\n", "  endian: little\n  classes:\n",
		"    bbs:", "    section: hot\n    bbs:",
		"frequency: 100", "frequency: 100\n        trips: 7",
		"op: vmul,", "op: vmul, latency: 4,",
	).Replace(aliasing(t))
	got := string(mustAllocate(t, []byte(text), nil, minir.Options{}))
	for _, want := range []string{"minir_version: 1\n", "name: mine", "flags: [1, '2']", "endian: little",
		"section: hot", "trips: 7", "latency: 4"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in\n%s", want, got)
		}
	}
}
