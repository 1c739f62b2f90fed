package pablo

import (
	"errors"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"pablo/internal/base/diag"
	"pablo/internal/ir/module"
)

// parse reads a program whose lines are separated by |.
func parse(source string, overrides Overrides) (*Program, error) {
	return Parse("f", []byte(strings.ReplaceAll(source, "|", "\n")), overrides)
}

func TestErrors(t *testing.T) {
	for source, want := range map[string]string{
		"":             "f:1:1: the file has no block",
		"e:|ab\x00":    "f:2:3: this is a binary file",
		"e:|%r = \xff": "f:2:6: expected a variable or a constant, found the byte 0xff",

		"e:|\u00a0%r = \u22121": "f:2:7: expected a variable or a constant, found the character U+2212",

		"e:|%r = mul %a, %b":     `f:2:6: unknown operation "mul"`,
		"e:|%r = add %a":         `f:2:12: expected ",", found the end of the line`,
		"e:|%r = add %a, %b, %c": "f:2:16: expected the end of the line",

		"e:|%r = add %a, a": `f:2:14: expected a variable or a constant, found "a" (did you mean %a?)`,

		"e:|%r = 0x":                    "f:2:6: expected a variable or a constant",
		"e:|%r = 1_0":                   "f:2:6: expected a variable or a constant",
		"e:|%r = --1":                   "f:2:6: expected a variable or a constant",
		"e:|r = 1":                      "f:2:1: expected a variable",
		"e:|%r.1 = 1":                   "f:2:1: expected a variable",
		"e:|%r = ret":                   "f:2:6: ret has no result",
		"e:|add %a, %b":                 "f:2:1: add needs a result",
		"entry|ret":                     `f:1:1: unknown instruction "entry": a label ends in a colon`,
		"kernel K :: [] -> [] {}":       `f:1:1: unknown instruction "kernel": a file in the kernel language`,
		"type T = <i1>":                 `f:1:1: unknown instruction "type": a file in the kernel language`,
		"# Words":                       `f:1:1: a comment starts with ";", not "#": a file in the kernel language`,
		"e:|rte":                        `f:2:1: unknown instruction "rte" (did you mean ret?)`,
		"e:|br dnoe|done:":              "f:2:4: unknown label dnoe (did you mean done?)",
		"e:|%e:":                        "f:2:1: the label e is already defined on line 1",
		"e:|ret|%r = 1":                 "f:3:1: this instruction follows the ret on line 2",
		"e:|%r = phi [1, e]|br e":       "f:2:1: the first block cannot have a phi",
		"e:|b:|%a = 1|%r = phi [1, e]":  "f:4:1: a phi must come before",
		"e:|b:|%r = phi [1, e], [2, b]": "f:3:22: b is not a predecessor of b",
		"e:|b:|%r = phi [1, e], [2, e]": "f:3:22: this phi already has a value for e",

		"e:|b:|%r = phi [1, e]|br b": "f:3:1: this phi has no value for the predecessor b, which leads here on line 4",

		"e:|b:|%r = phi [1,e]|%r = phi [2,e]":   "f:4:1: another phi of this block already assigns %r",
		".width 0|e:":                           "f:1:8: the width must be from 1 to 2^40",
		".width 0x10000000001|e:":               "f:1:8: the width must be",
		".width 0x10000000000000001|e:":         "f:1:8: the width must be",
		".width 1|.width 2":                     "f:2:1: .width is already given on line 1",
		"e:|.width 8":                           "f:2:1: .width must come before",
		".inputs %a":                            "f:1:1: unknown directive",
		".input %a, %a|e:":                      "f:1:12: the input %a is listed twice",
		".input %left|e:|%r = %lfet":            "f:3:6: unknown variable %lfet (did you mean %left?)",
		".input %a|e:|cb %a,x,y|x:%b=1|y:%r=%b": "f:5:6: %b is read here on a path that has not assigned it",

		".output %sun|e:|%sum = 1": "f:1:9: the output %sun is not a variable of the program (did you mean %sum?)",

		".input|.output %b|e:cb 1,x,y|x:%b=1|y:":            "f:2:9: the output %b is not assigned on every path",
		"e:%r = " + strings.Repeat("1", maxDecimalDigits+1): "f:1:8: a decimal constant has at most",
	} {
		_, err := parse(source, Overrides{})
		if _, placed := errors.AsType[*diag.Error](err); !placed || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %s", source, err, want)
		}
	}
}

func TestInputsAndOutputs(t *testing.T) {
	for _, c := range []struct {
		source    string
		overrides Overrides
		want      string
	}{
		{"e:|%z = add %b, %a|%y = 1", Overrides{}, "[a b] [y z]"},
		{"%r = %a", Overrides{}, "[a] [r]"},
		{".input %b, %unused, %a|e:|%z = add %b, %a", Overrides{}, "[b unused a] [z]"},
		{".input %x|.output %q|e:|%z = add %b, %a", Overrides{[]string{"%b", "a"}, []string{"a", "%z"}}, "[b a] [a z]"},
		{"e:|%a = add %a, 1", Overrides{}, "[a] []"},
		{"e:|cb %c, x, y|x:|%v = 1|%u = 1|y:|%r = %v", Overrides{}, "[c v] [r]"},
		{"e:|cb %c, x, y|x:|%v = 1|br z|y:|%v = 2|z:|%r = %v", Overrides{}, "[c] [r]"},
		{"e:|cb %c, x, y|x:|%r = 1|%u = 1|ret|y:|%r = 2", Overrides{}, "[c] [r]"},
		{"e:|cb %c, x, y|x:|br x|y:|%r = 2", Overrides{}, "[c] [r]"},
		{".output %v|e:|cb %c, x, y|x:|%v = 1|y:", Overrides{}, "[c v] [v]"},
		{"e:|%r = 1|ret|dead:|%s = %a", Overrides{}, "[] [r]"},
		{"e:|l:|%p = phi [1, e], [%n, l]|%n = %p|%r = 1|cb %n, l, x|x:", Overrides{}, "[] [r]"},
		{"e:|l:|%p = phi [%q, e], [%q, l]|%q = phi [1, e], [%p, l]|br l", Overrides{}, "[q] []"},
		{"e:|%t = %n|%n = 0|cb %t, e, x|x:|%r = 1", Overrides{}, "[n] [r]"},
	} {
		p, err := parse(c.source, c.overrides)
		if err != nil {
			t.Errorf("%s: %v", c.source, err)
			continue
		}
		if got := fmt.Sprint(p.Names(p.Inputs), p.Names(p.Outputs)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.source, got, c.want)
		}
		warned := len(p.Warnings) == 1 && strings.Contains(p.Warnings[0].Message, "--output")
		if warned != (len(p.Outputs) == 0) {
			t.Errorf("%s: warnings %v", c.source, p.Warnings)
		}
		buildValid(t, p)
	}
}

func buildValid(t *testing.T, p *Program) string {
	t.Helper()
	m, err := p.Build(p.Width, "kernel", Options{Debug: module.Debug{Names: true}})
	if err != nil {
		t.Fatal(err)
	}
	if err := m.Functions[0].Graph.Verify(); err != nil {
		t.Fatal(err)
	}
	return m.Functions[0].Graph.Text(nil)
}

func TestSpellingChangesNothing(t *testing.T) {
	const plain = "e:\n%r = add %a, 16\ncb %r, e, 1\n1:\n%s = %r\nret\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	var want string
	for _, source := range []string{
		plain, utf16, "\ufeff" + plain, strings.TrimSpace(plain), strings.TrimSuffix(plain, "ret\n"),
		strings.ReplaceAll(plain, "\n", "\r\n"), strings.ReplaceAll(plain, "\n", "\r"),
		strings.ReplaceAll(plain, "\n", " ; caf\xe9\n"),
		strings.ReplaceAll(plain, " ", "\u2003\u00a0\t"),
		strings.NewReplacer("add", "ADD", "cb", "Cb", "16", "+0X10", " e,", " %e,", "1:", "%1 :").Replace(plain),
		strings.NewReplacer("16", "016", ", ", ",", " = ", "=").Replace(plain),
		strings.ReplaceAll(plain, "16", "-18446744073709551600"),
	} {
		p, err := parse(source, Overrides{})
		if err != nil {
			t.Fatalf("%q: %v", source, err)
		}
		if got := buildValid(t, p); want == "" {
			want = got
		} else if got != want {
			t.Errorf("%q gives\n%s\nwant\n%s", source, got, want)
		}
	}
}

func TestLongConstants(t *testing.T) {
	want := new(big.Int).Exp(big.NewInt(-7), big.NewInt(20001), nil)
	for _, text := range []string{want.String(), fmt.Sprintf("%#x", want)} {
		if got, ok := ParseConstant(text); !ok || got.Cmp(want) != 0 {
			t.Errorf("%.20s... is misread", text)
		}
	}
}

func FuzzParse(f *testing.F) {
	paths, _ := filepath.Glob("../../../testdata/pablo/*.pir")
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		p, err := Parse("f", source, Overrides{})
		if err != nil {
			if fault, ok := errors.AsType[*diag.Error](err); !ok || fault.Line < 1 || fault.Column < 1 {
				t.Fatalf("an error without a place: %v", err)
			}
			return
		}
		buildValid(t, p)
		if _, err := p.LLVM(65, "kernel"); err != nil {
			t.Fatal(err)
		}
	})
}
