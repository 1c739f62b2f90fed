package cc

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pablo/internal/testing/testenv"
)

var updateManual = flag.Bool("update", false, "TestManualHasTheTable rewrites the table in docs/pablo-cc.md")

func TestManualHasTheTable(t *testing.T) {
	const start = "<!-- From internal/tools/cc/flags.go: go test ./internal/tools/cc -run TestManual -update -->\n"
	verdicts := [...]string{honoured: "Honoured", skipped: "Skipped", refused: "Refused"}
	spelling := strings.NewReplacer("_ ", "` `", " ", "` `", "_-", " -", "_", "")
	table := "\n| Flag | Verdict | Effect, reason or way round |\n|---|---|---|\n"
	for _, r := range rules {
		table += fmt.Sprintf("| `%s` | %s | %s |\n", spelling.Replace(r.names), verdicts[r.verdict], r.note)
	}
	testenv.CheckTable(t, "../../../docs/pablo-cc.md", start, table+"\n", *updateManual)
}

func TestNoRuleHidesAnother(t *testing.T) {
	for i, r := range rules {
		for name := range strings.FieldsSeq(r.names) {
			args := append(strings.Split(strings.ReplaceAll(name, "*", "x"), "_"), "next")
			if found, _ := findRule(args); found != &rules[i] {
				t.Errorf("%s does not find its own row", name)
			}
		}
	}
}

func TestCommandsSurviveSpelling(t *testing.T) {
	want := command{"/a b/clang", "", `-DX="\$y'`, "two\nlines", "\xff"}
	p := parsePlan("some clang version 1\nTarget: t\nclang: warning: w\n (in-process)\n " + want.spell(true) + "\nend\n")
	if len(p.commands) != 1 || !slices.Equal(p.commands[0], want) {
		t.Errorf("the commands are %q", p.commands)
	}
	if p.banner != "some clang version 1\nTarget: t\n" || p.messages != "clang: warning: w\nend\n" {
		t.Errorf("the banner is %q, and the messages are %q", p.banner, p.messages)
	}
}

func TestCoresToTake(t *testing.T) {
	const idle, busy, swamped = "0.1 0.2 0.3 1/90 7\n", "0.1 0.2 0.3 6/90 7\n", "9 9 9 40/90 7\n"
	for _, c := range []struct {
		makeFlags, load string
		want            int
	}{
		{"", idle, 8}, {"", "", 8}, {"", busy, 3}, {"", swamped, 1}, {"s -j1", idle, 8}, {"k -- X=a -j", idle, 8},
		{" -j4 --jobserver-auth=3,4", idle, 1}, {"w -j", idle, 1}, {"--jobserver-fds=3,4", idle, 1},
	} {
		if got := coresToTake(8, c.makeFlags, c.load); got != c.want {
			t.Errorf("%d cores under %q and %q, want %d", got, c.makeFlags, c.load, c.want)
		}
	}
}
