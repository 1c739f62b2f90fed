package dwarf_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"pablo/internal/base/diag"
	"pablo/internal/pipeline"
	"pablo/internal/testing/testenv"
)

func TestFaults(t *testing.T) {
	small := string(testenv.ReadFile(t, "testdata/small.ll"))
	for _, c := range []struct{ right, wrong, at, message string }{
		{"baseType: !17", "baseType: !99", "!99", "!99 is not defined"},
		{"!dbg !25", "!dbg !98", "!98", "!98 is not defined"},
		{"%x, !32,", "%x, !97,", "!97", "!97 is not defined"},
		{"value(i32 %x", "value(i32 %z", "%z", "%z is not defined"},
		{"fragment, 0, 32", "fragment, 0, all", "all", "expected a number"},
		{"!dbg !25", "!dbg !3", "!DIBasicType", "this DIBasicType is used as a DILocation"},
		{"alwaysinline !dbg !30 {\n", "!dbg !12 {\n", "!DINamespace", "this is used as a function, but is none"},
		{"size: 64", "size: many", "many", `expected a number below 2^64, found "many"`},
		{"line: 6, column: 3", "line: 6 column: 3", "column: 3", `expected ',', found "column"`},
		{"line: 8)", "line: 4294967296)", "4294967296", "this number is not below 2^32"},
		{"DW_TAG_typedef", "DW_TAG_alias", "DW_TAG_alias", "DW_TAG_alias is not known as a value of 'tag'"},
		{"eeff", "", "!DIFile", "an MD5 checksum must have 32 hexadecimal digits"},
		{"elements: !{!7}", "elements: !7", "!DIEnumerator", "this is used as a list, but is none"},
		{`"space", scope: null`, `"space", scope: !12`, "!DISubprogram", "the scopes around this lead in a circle"},
		{"Block(scope: !20", "Block(scope: !22", "!DILexicalBlock", "this lies within itself, or within more than 32768"},
		{"inlinedAt: !25", "inlinedAt: !26", "!DI", "this lies within itself, or within more than 32768 others"},
		{"spFlags: DISPFlagDefinition, unit: !0,", "", "!DISubprogram", "this function has no unit"},
	} {
		source := strings.Replace(small, c.right, c.wrong, 1)
		_, err := translate([]byte(source), pipeline.Options{})
		fault, ok := errors.AsType[*diag.Error](err)
		if !ok || !strings.HasPrefix(fault.Message, c.message) {
			t.Errorf("%s gives %v, and not %s", c.wrong, err, c.message)
		} else if found := strings.Split(source, "\n")[fault.Line-1][fault.Column-1:]; !strings.HasPrefix(found, c.at) {
			t.Errorf("%s is blamed on %s", c.wrong, found)
		}
	}
}

func TestWhiteSpaceChangesNothing(t *testing.T) {
	small := string(testenv.ReadFile(t, "testdata/small.ll"))
	want, err := translate([]byte(small), pipeline.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, ending := range []string{"  \n", "\r\n", " ; note\n"} {
		got, err := translate([]byte(strings.ReplaceAll(small, "\n", ending)), pipeline.Options{})
		if err != nil || string(got) != string(want) {
			t.Errorf("lines that end in %q give another object, or %v", ending, err)
		}
	}
}

func TestSpellingChangesNothing(t *testing.T) {
	small := string(testenv.ReadFile(t, "testdata/small.ll"))
	want, err := translate([]byte(small), pipeline.Options{})
	if err != nil {
		t.Fatal(err)
	}
	calls := regexp.MustCompile(`#dbg_(\w+)\((.*), (!\d+)\)`).ReplaceAllString(small, "call void @llvm.dbg.$1(metadata $2), !dbg $3")
	calls = regexp.MustCompile(`(%\w+), (!\d+), (!DIExpression)`).ReplaceAllString(calls, "$1, metadata $2, metadata $3")
	for name, source := range map[string]string{
		"records as calls": calls,
		"no spaces":        strings.NewReplacer(", ", ",", ": ", ":").Replace(small),
		"more spaces":      strings.NewReplacer(", ", " ,  ", ": ", ":  ", "(", "( ").Replace(small),
	} {
		got, err := translate([]byte(source), pipeline.Options{})
		if source == small || err != nil || string(got) != string(want) {
			t.Errorf("%s: gives another object, or %v", name, err)
		}
	}
}

// checkOutcome accepts a result, or an error with a place.
func checkOutcome(t *testing.T, source []byte, options pipeline.Options) (failed bool) {
	t.Helper()
	_, err := translate(source, options)
	if _, hasPlace := errors.AsType[*diag.Error](err); err != nil && !hasPlace {
		t.Fatalf("%v\n%s", err, source)
	}
	return err != nil
}

// TestWrongNodes points references at other nodes, which no change of single bytes is likely to do.
func TestWrongNodes(t *testing.T) {
	const rounds = 1000
	small := testenv.ReadFile(t, "testdata/small.ll")
	references := regexp.MustCompile(`[ {(](!\d+)`).FindAllSubmatchIndex(small, -1)
	random, failures := rand.New(rand.NewPCG(1, 2)), 0
	for range rounds {
		var source []byte
		copied := 0
		for _, r := range references {
			if random.IntN(len(references)) < 2 {
				other := fmt.Sprint("!", random.IntN(35))
				if random.IntN(8) == 0 {
					other = "null"
				}
				source, copied = append(append(source, small[copied:r[2]]...), other...), r[3]
			}
		}
		options := pipeline.Options{Level: random.IntN(3), Assembly: random.IntN(2) == 0}
		if checkOutcome(t, append(source, small[copied:]...), options) {
			failures++
		}
	}
	if failures < rounds/10 || failures > rounds*9/10 {
		t.Errorf("%d of %d were refused", failures, rounds)
	}
}

func FuzzMetadata(f *testing.F) {
	code, nodes, _ := strings.Cut(string(testenv.ReadFile(f, "testdata/small.ll")), "!llvm.dbg.cu")
	f.Add(nodes)
	f.Fuzz(func(t *testing.T, nodes string) {
		checkOutcome(t, []byte(code+"!llvm.dbg.cu"+nodes), pipeline.Options{})
	})
}
