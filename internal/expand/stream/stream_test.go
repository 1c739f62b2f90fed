package stream_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"pablo/internal/expand/stream"
	"pablo/internal/front/pablo"
)

// verdict is the parts of a program, each with those within it, or else why it does not stream.
func verdict(t *testing.T, source string, promises bool) string {
	return verdictWith(t, source, promises, stream.Options{AnyWidth: true, Guards: true})
}

func verdictWith(t *testing.T, source string, promises bool, options stream.Options) string {
	program, err := pablo.Parse("test.pir", []byte(strings.ReplaceAll(source, ";;", "\n")), pablo.Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	program.Promises = promises
	m, err := program.Build(pablo.MaxWidth, "test", pablo.Options{})
	if err != nil {
		t.Fatal(err)
	}
	p, whyNot := stream.Analyze(m, options)
	if whyNot != nil {
		return fmt.Sprintf("%d: %s", whyNot.Line, whyNot.Message)
	}
	return parts(p, p.Body)
}

func parts(p *stream.Program, body []stream.Value) (text string) {
	for _, v := range body {
		switch n := &p.Nodes[v]; n.Op {
		case stream.OrScan, stream.XorScan:
			text += fmt.Sprintf("scan%d ", n.Aux)
		case stream.Call:
			text += []string{"fixpoint", "rounds", "guard", "sweeps"}[n.Part.Kind]
			if !n.Part.Rests {
				text += "*"
			}
			text += "(" + parts(p, n.Part.Body) + ") "
		}
	}
	return strings.TrimSpace(text)
}

func TestSamples(t *testing.T) {
	for name, want := range map[string]string{
		"fixpoint": "fixpoint()", "two-results": "fixpoint()", "while": "fixpoint()", "if": "",
		"json": "scan1 scan1", "json-or-scan": "scan2 scan1",
		"lexer-matchstar": "fixpoint() fixpoint()", "lexer-scanthru": "fixpoint() fixpoint()",
	} {
		source, err := os.ReadFile("../../../testdata/streaming/" + name + ".pir")
		if err != nil {
			t.Fatal(err)
		}
		if got := verdict(t, string(source), false); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

// On a zero condition, the first of the sweeps moves %r to another variable, and a stretch may leave it out.
func TestBranchAroundSweeps(t *testing.T) {
	const source = ".output %r;; e:;; %r = 1;; cb %a, b, d;; b:;; %s = add %a, %b;; %s = xor %s, %b;; %m = %s;; l:;;" +
		"%m = shl %m, 2;; %n = and %m, %b;; %n = shl %n, 1;; %m = or %m, %n;; %r = or %r, %m;;" +
		"%m = and %m, %c;; %m = shl %m, 1;; %m = and %m, %a;; %m = add %m, %a;; %n = xor %a, -1;;" +
		"%m = and %m, %n;; %m = and %m, %s;; cb %m, l, d;; d:"
	got := verdictWith(t, source, false, stream.Options{AnyWidth: true, Vectors: true})
	if want := "sweeps() fixpoint()"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Once the inner loop is solved, the outer one's second test is seen to be a constant, which its first is not.
func TestSolvingLosesNoProgram(t *testing.T) {
	const source = ".output %r;; e:;; %m = %a;; %r = %a;; h:;; cb %m, b, d;; b:;; %s = 0;;" +
		"l:;; %n = shl %s, 1;; %n = and %n, %b;; %o = xor %s, -1;; %n = and %n, %o;; %s = or %s, %n;; cb %n, l, x;;" +
		"x:;; %o = xor %r, -1;; %m = and %s, %o;; %r = or %r, %s;; cb %m, h, d;; d:"
	plain := verdict(t, source, false)
	solved := verdictWith(t, source, false, stream.Options{AnyWidth: true, Guards: true, Vectors: true})
	if strings.Contains(plain, ":") || solved != plain {
		t.Errorf("got %q with vectors, and %q without", solved, plain)
	}
}

// star is a loop that keeps what it has found from one run to the next.
func star(depth int) string {
	if depth == 0 {
		return ""
	}
	return strings.ReplaceAll("l#:;; %m = and %m, %a;; %m = shl %m, 1;; %from# = %m;;"+star(depth-1)+
		"%m = or %m, %from#;; %m = shl %m, 1;; %m = and %m, %b;;"+
		"%n = xor %found#, -1;; %found# = or %found#, %m;; %m = and %m, %n;;"+
		"cb %m, l#, d#;; d#:;; %m = %found#;;", "#", fmt.Sprint(depth))
}

func TestVerdicts(t *testing.T) {
	loop := func(body, test string) string {
		return ".output %r;; e:;; %m = %a;; %r = %a;; l:;;" + body + ";; cb " + test + ", l, d;; d:"
	}
	scan := func(first, step, test string) string {
		return ".output %x;; e:;; %x = %a;; %k = 40;; %ones = 1;; %s = " + first + ";;" +
			"l:;; %m = shl %x, %s;; %x = xor %x, %m;;" +
			"%more = shl %ones, %s;; %ones = or %ones, %more;; %k = add %k, -1;; %s = " + step + ";;" +
			"%t = " + test + ";; cb %t, l, d;; d:"
	}
	branch := func(body string) string {
		return ".output %r;; e:;; %r = 0;; cb %a, b, d;; b:;; %r = %a;;" + body + ";; d:"
	}
	topTested := func(first, test, body string) string {
		return ".output %r;; e:;;" + first + ";; h:;; %t = " + test + ";; cb %t, l, d;; l:;;" + body + ";; br h;; d:"
	}
	const grow = "%o = %r;; %m = shl %r, 1;; %m = and %m, %b;; %r = or %r, %m"
	const advance = "%m = and %m, %b;; %m = shl %m, 1;;"
	long := strings.Repeat("%r = add %r, %b;; %n = xor %b, -1;; %r = and %r, %n;; %r = shl %r, 1;;", 5)
	nest := ".output %m;; e:;; %m = %c;; %found1 = 0;; %found2 = 0;; %found3 = 0;; %found4 = 0;;"
	for _, c := range []struct{ source, want string }{
		{"%r = shl %a, 100000", ""},
		{"%r = shl %a, -1", ""},
		{"e:;; %k = add 1, 2;; f:;; %j = phi [%k, e];; %r = shl %a, %j", ""},
		{"%r = shl %a, %b", "1: the amount of this shift is not a constant"},
		{"%r = shl %a, 0x10000000000000001", "1: the amount of this shift depends on the length"},
		{"%r = shl %a, 1000000000", "1: the shifts up to this one hold back"},
		{"e:;; %k = shl 1, 100;; cb %k, f, g;; f:;; %r = 1;; ret;; g:;; %r = 2", "3: to take this branch"},
		{"e:;; br e", "1: this loop has no exit"},
		{"e:;; cb %a, e, f;; f:", "2: the condition of this loop never changes"},
		{"e:;; cb %a, x, y;; x:;; cb %b, y, z;; y:;; cb %c, x, z;; z:", "this loop has more than one entry"},

		{branch("%r = shl %r, 1"), ""},
		{branch("%r = or %r, %b"), "4: to take this branch"},
		{branch("%n = xor %a, -1;; %r = add %n, 1"), ""},
		{branch("%n = xor %a, -1;; %r = add %n, 2"), "4: to take this branch"},
		{branch(long), "guard()"},
		{branch(long + "cb %r, i, d;; i:;;" + long), "guard(guard())"},
		{branch("%s = shl %c, 1;; %r = and %r, %s;;" + long), "guard()"},
		{".output %r;; e:;; %r = 0;; cb %a, b, d;; d:;; ret;; b:;; %r = and %a, %b;; ret", ""},

		{loop(advance+"%r = or %r, %m", "%m"), "fixpoint()"},
		{loop("%r = or %r, %m;;"+advance+"%n = xor %r, -1;; %m = and %m, %n", "%m"), "fixpoint()"},
		{loop(advance+"%r = xor %r, %m", "%m"), "rounds()"},
		{loop("%m = and %m, %b;; %r = or %r, %m", "%m"), "rounds()"},
		{loop(advance+"%n = shl %r, 1;; %m = and %m, %n;; %r = xor %r, %m", "%m"), "rounds*()"},
		{loop(advance+"cb %m, on, d;; on:;; %r = or %r, %m;; %m = shl %m, 2", "%m"), "fixpoint()"},
		{loop(advance+"%r = or %r, %m;; %t = shl %m, 100", "%t"), "10: a round of this loop"},
		{loop(advance+"%r = shl %r, 1", "%m"), "9: a round of this loop"},
		{"e:;; %m = 1;; l:;; %m = shl %m, 1;; %t = and %m, %a;; cb %t, d, l;; d:", "6: this loop ends as"},
		{".output %r;; e:;; %r = %a;; %k = 3;; l:;; %r = shl %r, %k;; %k = add %k, -1;; cb %k, l, d;; d:", ""},
		{topTested("%r = %a;; %o = 0", "xor %r, %o", grow), "fixpoint()"},
		{topTested("%r = %a;; %o = %c", "xor %r, %o", grow), "a round of this loop"},
		{topTested("%r = 0;; %m = %a;; %go = 1", "%go", "%r = or %r, %m;;"+advance+"%go = %m"), "fixpoint()"},
		{nest + star(2), "fixpoint()"},
		{nest + star(4), "fixpoint()"},

		{scan("1", "shl %s, 1", "shl 1, %s"), "scan1"},
		{scan("4", "add %s, %s", "shl -1, %s"), "scan4"},
		{scan("3", "shl %s, 1", "shl 1, %s"), "fixpoint*()"},
		{scan("1", "shl %s, 1", "%s"), "scan1"},
		{scan("1", "shl %s, 1", "%k"), "scan1"},
		{scan("1", "shl %s, 1", "%m"), "scan1"},
		{scan("1", "shl %s, 1", "xor %ones, -1"), "scan1"},
		{scan("1", "shl %s, 1", "xor %s, 16"), ""},
		{scan("1", "shl %s, 2", "shl 1, %s"), "this loop shifts by a varying"},
		{scan("1", "shl %s, 1", "shl 4, %s"), "this loop shifts by a varying"},
		{scan("1", "shl %s, 1;; %m = shl %x, %s;; %x = xor %x, %m;; %s = shl %s, 1", "shl 1, %s"), "scan1"},
		{scan("1", "shl %s, 2;; %m = shl %x, %s;; %x = xor %x, %m", "shl 1, %s"), "this loop shifts by a varying"},
		{scan("1", "shl %s, 1;; cb %m, on, d;; on:", "%s"), "scan1"},

		// These inner loops never end, but the program does not always run them.
		{branch("%m = %b;; %s = 0;; i:;; %s = or %s, %m;; %n = shl %m, 1;; %m = or %m, %n;;" +
			"cb %m, i, o;; o:;; %r = and %s, %a"), "to take this branch"},
		{loop("cb %m, on, d;; on:;; %k = %b;; %s = 0;; i:;; %s = or %s, %k;; %n = shl %k, 1;; %k = or %k, %n;;"+
			"cb %k, i, o;; o:;; %s = and %s, %m;; %r = or %r, %s;; %m = shl %m, 1", "%m"), "a round of this loop"},
	} {
		got := verdict(t, c.source, false)
		refusesAlike := strings.Contains(c.want, "th") && strings.Contains(got, c.want)
		if got != c.want && !refusesAlike {
			t.Errorf("%s\ngot %q, want %q", c.source, got, c.want)
		}
	}
	if got := verdict(t, branch("%r = and %b, %c"), true); got != "" {
		t.Errorf("with the promise: %s", got)
	}
	toggles := loop(advance+"%r = xor %r, -1", "%m")
	if got := verdict(t, toggles, true); !strings.Contains(got, "go on changing") {
		t.Errorf("with a promise that is plainly broken: %s", got)
	}
}
