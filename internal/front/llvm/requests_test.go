package llvm

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"pablo/internal/target/cpu"
	"pablo/internal/testing/testenv"
)

var updateManual = flag.Bool("update", false, "TestManualHasTheTable rewrites the table in docs/llvm-requests.md")

var verdictNames = map[verdict]string{honoured: "Honoured", skipped: "Skipped", warned: "Warning", refused: "Refused"}

// outcome is the last two cells of a request's line in the manual.
func outcome(r request) string {
	if r.unless != nil {
		return verdictNames[r.verdict] + ", unless done | " + r.note
	}
	return verdictNames[r.verdict] + " | " + r.note
}

func TestManualHasTheTable(t *testing.T) {
	const (
		page  = "../../../docs/llvm-requests.md"
		start = "<!-- From internal/front/llvm/requests.go: go test ./internal/front/llvm -run TestManual -update -->\n"
	)
	var table strings.Builder
	for _, group := range requests {
		fmt.Fprintf(&table, "\n### %s\n\n", group.title)
		table.WriteString("| Request | Verdict | Effect, reason or way round |\n|---|---|---|\n")
		var names []string // of neighbours that share a line
		for i, r := range group.rows {
			names = append(names, r.spellings()...)
			if i+1 == len(group.rows) || outcome(group.rows[i+1]) != outcome(r) {
				fmt.Fprintf(&table, "| `%s` | %s |\n", strings.Join(names, "` `"), outcome(r))
				names = nil
			}
		}
	}
	table.WriteString("\n")
	testenv.CheckTable(t, page, start, table.String(), *updateManual)
}

// eachSpelling visits every name in the table, with its value if it has one.
func eachSpelling(visit func(where scope, r *request, text, name, value string)) {
	for _, group := range requests {
		for i := range group.rows {
			for _, text := range group.rows[i].spellings() {
				name, value := cutValue(text)
				visit(group.scope, &group.rows[i], text, name, value)
			}
		}
	}
}

func TestNoRowHidesAnother(t *testing.T) {
	eachSpelling(func(where scope, r *request, text, name, value string) {
		index := &indexRequests()[where]
		if got := index.find(strings.Replace(name, "*", "x", 1), value); got != r {
			t.Errorf("%s finds the row %q", text, got.names)
		}
		for prefix, other := range index.byPrefix {
			if other != r && strings.HasPrefix(name, prefix) {
				t.Errorf("%s falls under %s* too", text, prefix)
			}
		}
	})
}

// askingFor writes a module that makes one request, on its first line.
func askingFor(where scope, text, name, value string) string {
	text, name = strings.Replace(text, "*", "x", 1), strings.Replace(name, "*", "x", 1)
	arguments := map[string]string{
		"partition": ` "p"`, "gc": ` "g"`, "prefix": " i8 0", "prologue": " i8 0", "personality": " ptr null",
	}
	switch where {
	case onSymbol:
		return "define void @f() " + text + arguments[text] + " { ret void }"
	case onParam:
		return "define void @f(ptr " + text + " %p) { ret void }"
	case onFeature:
		return `define void @f() "target-features"="+sse2,` + text + `" { ret void }`
	case onConvention:
		return "declare " + text + " void @f()"
	case onLinkage:
		return "@g = " + text + " global i8 0"
	case onComdat:
		return "$c = comdat " + text
	case onModuleFlag:
		return fmt.Sprintf("!0 = !{i32 1, !%s, !%q}\n!llvm.module.flags = !{!0}", name, value)
	case onSpecialGlobal:
		return text + " = appending global [0 x ptr] []"
	case onNamedMetadata:
		return text + " = !{!0}\n!0 = !{}"
	default:
		return "define void @f() { ret void, " + text + " !0 }\n!0 = !{}"
	}
}

func verdictOn(source string) (verdict, string) {
	unit, err := Read("test.ll", []byte(source))
	if err == nil && len(unit.bodies) > 0 {
		err = unit.NewBodyReader(cpu.Baseline, nil).Build(0)
	}
	if err != nil {
		return refused, err.Error()
	}
	if warnings := unit.TakeWarnings(); len(warnings) > 0 {
		return warned, warnings[0].Error()
	}
	return skipped, ""
}

// What the honoured rows do is tested in programs.
func TestVerdictsHold(t *testing.T) {
	eachSpelling(func(where scope, r *request, text, name, value string) {
		if r.verdict == honoured {
			return
		}
		got, message := verdictOn(askingFor(where, text, name, value))
		saysWhy := strings.HasPrefix(message, "test.ll:1:") && strings.Contains(message, r.note)
		if got != r.verdict || got != skipped && !saysWhy {
			t.Errorf("%s is %s, but gives %q", text, verdictNames[r.verdict], message)
		}
	})
}

func TestUnknownRequests(t *testing.T) {
	for _, source := range []string{
		askingFor(onSymbol, "novel", "", ""),
		askingFor(onSymbol, "novel(1, 2)", "", ""),
		askingFor(onSymbol, `"novel"="1"`, "", ""),
		askingFor(onSymbol, `"frame-pointer"="novel"`, "", ""),
		askingFor(onParam, "novel", "", ""),
		askingFor(onParam, `"novel"`, "", ""),
		askingFor(onModuleFlag, "", `"novel"`, "1"),
		askingFor(onSpecialGlobal, "@llvm.novel", "", ""),
		askingFor(onNamedMetadata, "!novel", "", ""),
		askingFor(onAttachment, "!novel", "", ""),
		`@g = global i8 0, novel`,
		`@g = global i8 0 "novel"`,
		`declare novel noundef i8 @f()`,
		`define void @f(ptr %p) { call void %p(ptr novel(3) null) ret void }`,
		`define void @f(ptr %p) { %x = call novel i8 %p() ret void }`,
		`define void @f(ptr %p) { call void %p() novel ret void }`,
	} {
		got, message := verdictOn(source)
		if got != warned || !strings.HasPrefix(message, "test.ll:1:") || !strings.Contains(message, "novel") {
			t.Errorf("%s gives %q", source, message)
		}
	}
}

func TestWarningsDoNotDependOnOrder(t *testing.T) {
	const source = `declare void @d() "top"
define void @f() { call void @d() "inner" "top" ret void }
define void @g() { call void @d() "last" "inner" ret void }`
	const want = `[test.ll:2:35: the attribute "inner" is unknown, and has no effect ` +
		`test.ll:3:35: the attribute "last" is unknown, and has no effect]`
	for _, order := range [][]int{{0, 1}, {1, 0}} {
		unit, err := Read("test.ll", []byte(source))
		if err != nil || len(unit.TakeWarnings()) != 1 {
			t.Fatal("the top level must give one warning:", err)
		}
		for _, i := range order {
			if err := unit.NewBodyReader(cpu.Baseline, nil).Build(i); err != nil {
				t.Fatal(err)
			}
		}
		if got := fmt.Sprint(unit.TakeWarnings()); got != want {
			t.Errorf("in the order %v: %s", order, got)
		}
	}
}
