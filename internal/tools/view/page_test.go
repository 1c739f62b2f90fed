package view_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"pablo/internal/pipeline"
	"pablo/internal/testing/testenv"
	"pablo/internal/tools/driver"
)

var screenshots = flag.String("screenshots", "", "save the last screen of each browser test in this `directory`")

const (
	csv     = "../../../testdata/pablo/csv.pir"
	rebuilt = "testdata/rebuilt.ll"

	own     = ".lit:not(.kin)"
	status  = "#status"
	story   = "#story > *"
	opened  = "section:not(.closed) .title"
	nothing = `^$`
)

// A request is for a page.
type request struct {
	path, function, after string
	width                 int64
	scanner               bool
}

// write returns the path of the page, and the notes that came with it.
func (r request) write(t *testing.T) (page, notes string) {
	t.Helper()
	source, err := driver.ReadSource(r.path, driver.LanguageOf(r.path), nil)
	if err != nil {
		t.Fatal(err)
	}
	job := driver.Job{
		Source: source, Options: pipeline.Options{Level: 2, Width: r.width, StopAfter: r.after, Verify: true},
		Note: func(note string) { notes += note + "\n" },
	}
	product, err := job.Make(driver.Request{Kind: driver.KindHTML, Function: r.function, Scanner: r.scanner})
	if err != nil {
		t.Fatal(err)
	}
	page = filepath.Join(t.TempDir(), "page.html")
	if err := product.Save(page); err != nil {
		t.Fatal(err)
	}
	return page, notes
}

// visit opens a page that has no pictures, as they take most of the time.
func (u user) visit(r request) {
	u.Helper()
	path := os.Getenv("PATH")
	u.Setenv("PATH", "")
	page, _ := r.write(u.T)
	u.Setenv("PATH", path)
	u.open(page)
}

func (u user) visitWithPictures(r request) {
	u.Helper()
	testenv.Tool(u, "dot")
	page, _ := r.write(u.T)
	u.open(page)
}

// irOf gives the IR of a C file as pablo-cc would.
func irOf(t *testing.T, source string, flags ...string) string {
	path := filepath.Join(t.TempDir(), "out.ll")
	flags = append(flags, "-O1", "-Xclang", "-disable-llvm-passes", "-fno-discard-value-names", "-S", "-emit-llvm")
	testenv.Run(t, "", testenv.Clang(t), append(flags, source, "-o", path)...)
	return path
}

func TestPage(t *testing.T) {
	browser := startBrowser(t)
	for _, c := range []struct {
		name string
		run  func(user)
	}{
		{"NamesStayText", namesStayText},
		{"WhatTheReaderDrops", whatTheReaderDrops},
		{"WideValues", wideValues},
		{"PhisAndParameters", phisAndParameters},
		{"RebuiltNodes", rebuiltNodes},
		{"Inlining", inlining},
		{"InliningInCPlusPlus", inliningInCPlusPlus},
		{"KernelLanguage", kernelLanguage},
		{"SourceInC", sourceInC},
		{"LargePicture", largePicture},
		{"PartnersComeIntoView", partnersComeIntoView},
		{"Search", searching},
		{"History", history},
		{"Keyboard", keyboard},
		{"Contrast", contrast},
		{"NarrowWindow", narrowWindow},
	} {
		t.Run(c.name, func(t *testing.T) {
			patient, stop := context.WithTimeout(browser, 3*time.Minute)
			defer stop()
			u := user{t, patient}
			defer u.photograph()
			c.run(u)
		})
	}
}

func namesStayText(u user) {
	u.visitWithPictures(request{path: "testdata/awkward.ll"})
	u.click(in("source", ".row"), "icmp")
	u.sees(in("assembly", ".lit"), `cmp.*\nj`)
	u.click(in("source", ".row"), "mul i32")
	u.sees(in("assembly", ".lit"), `^((mov|imul).*\n)*imul.*$`)
	u.click(in("parse", ".title"), "")
	u.click(in("parse", ".draw"), "")
	u.sees(in("parse", own), `^[^\n]*Mul i32[^\n]*$`)
	u.finds(in("parse", "svg"), `</script><img>`)
	u.finds("img, b", nothing)
}

func whatTheReaderDrops(u user) {
	u.visit(request{path: irOf(u.T, "testdata/folded.c"), function: "f"})
	for _, c := range [][2]string{
		{`%mul = mul`, `^parse ?removed .*Mul nsw i32 %a, %b ?dead code$`},
		{`store i32 %add, ptr %dead`, `Add nsw i32 %mul, 7 ?dead code\n.*variable that needs no memory → n\d+ %add$`},
		{`%dead = alloca`, `variable that needs no memory$`},
		{`%5 = load i32, ptr %4`, `^parse ?removed Load i32 .*value numbering → n\d+`},
	} {
		u.click(in("source", ".row"), c[0])
		u.sees(story, c[1])
	}
	u.sees(in("assembly", ".lit"), `\(%rdi\)`)
	u.click(story, "value numbering")
	u.sees(in("parse", own), `Load i32.*\nvalue numbering`)

	u.visit(request{path: rebuilt, function: "loop"})
	u.click(in("source", ".row"), "%lost = mul")
	u.sees(story, `unreachable code$`)
	u.visit(request{path: csv})
	u.click(in("source", ".row"), "%t15 =")
	u.sees(story, `^parse ?removed Xor i64 %basis7, -1 ?value numbering → n\d+ %t1\n`)
}

func wideValues(u user) {
	u.visit(request{path: csv, width: 4096})
	for _, line := range []string{"%step1 = shl", "%more = shl", "%moved = shl"} {
		u.click(in("source", ".row"), line)
		u.sees(status, `^Line \d+: [1-9]\d* instructions`)
		u.sees(in("assembly", ".lit"), `psllq`)
		u.sees(story, `expand.*part of .*%quoted`)
	}
	u.click(in("assembly", ".lit"), "psllq")
	u.sees(in("source", own), `^%quoted = xor %odd, %moved$`)
	if lit := u.texts(in("source", ".lit"), false); strings.Contains(lit, "%t27") || strings.Contains(lit, "%commas") {
		u.Errorf("unrelated lines are lit:\n%s", lit)
	}
	u.click(in("assembly", ".row"), `^\tjb`)
	u.finds(in("source", ".lit"), `^entry:$`)
	u.click(in("source", ".row"), "%commas = and")
	u.sees(in("assembly", own), `\(%rsi`)

	u.visit(request{path: csv, scanner: true})
	u.click(in("source", ".row"), "%t12 = and")
	u.sees(story, `^classes ?removed .*%t12.*part of `)
}

func phisAndParameters(u user) {
	for _, c := range []struct {
		request
		node, line string
	}{
		{request{path: rebuilt, function: "loop"}, `%sum = Phi`, `^%sum = phi `},
		{request{path: rebuilt, function: "loop"}, `%p = Proj`, `^define i32 @loop`},
		{request{path: rebuilt, function: "loop"}, `%n = Proj`, `^i32 %n\) \{$`},
		{request{path: csv}, `%step = Phi`, `^%step = phi `},
		{request{path: csv}, `%basis3 = Proj`, `^\.input `},
	} {
		u.visit(c.request)
		u.click(in("parse", ".title"), "")
		u.click(in("parse", ".row"), c.node)
		u.sees(in("source", own), c.line)
	}
}

func rebuiltNodes(u user) {
	u.visit(request{path: rebuilt, function: "pick"})
	u.click(in("source", ".row"), "%chosen = phi")
	u.sees(story, `selects ?removed .*Phi.*diamond to select → n\d+`)

	u.visit(request{path: irOf(u.T, "testdata/folded.c"), function: "g"})
	u.click(in("source", ".row:not(.unused)"), "%mul = mul")
	u.sees(story, `^unroll ?removed .*Mul.*unroll a loop → n\d+ %mul, n\d+ %mul`)
	u.click(story, "unroll a loop")
	u.click(in("unroll", ".removed"), "Mul")
	u.sees(in("assembly", ".lit"), `(?s)imul.*imul.*imul`)
	u.click(in("unroll", ".added"), "Mul")
	u.sees(story, `^unroll ?added .*Mul.*unroll a loop$`)

	// The vectorizer removes nothing, as the old loop takes the last trips.
	u.visit(request{path: irOf(u.T, "testdata/folded.c"), function: "h"})
	u.click(in("source", ".row:not(.unused)"), "= xor")
	u.sees(story, `(?m)^vectorize ?added .*Xor <4 x i32>.*, and \d+ more ?vectorize a loop$`)
}

func inlining(u user) {
	ir := irOf(u.T, "testdata/folded.c")
	u.visit(request{path: ir, function: "g"})
	u.click(in("source", ".row"), "call i32 @twice")
	u.sees(in("assembly", ".lit"), `lea`)

	u.visit(request{path: ir, function: "twice", after: "summarize"})
	u.sees(in("source", ".row"), `define internal i32 @twice`)
}

// A call stands for all that is inlined for it, whether we do that or LLVM has.
func inliningInCPlusPlus(u user) {
	const source = "testdata/calls.cpp"
	inlinedByLLVM := filepath.Join(u.TempDir(), "inlined.ll")
	testenv.Run(u.T, "", testenv.Clang(u.T), "-O1", "-g", "-S", "-emit-llvm", source, "-o", inlinedByLLVM)
	for _, ir := range []string{irOf(u.T, source, "-g"), inlinedByLLVM} {
		u.visit(request{path: ir, function: "area"})
		u.finds("option", `^shapes::area\(int, int\)\nshapes::area\(int\)$`)
		u.sees(in("source", ".heading"), `^calls.cpp .*\ncalls.h `)
		u.click(in("source", ".row"), `= scramble\(`)
		u.sees(in("assembly", ".kin"), `(?s)imul[^\n]*# calls.h:2.*xor`)
		u.click(in("assembly", ".row"), "imul")
		u.sees(status, `^calls.h:2, IR line \d+: `)
		u.sees(in("source", own), `^int product = a \* b;$`)
		u.sees(in("source", ".kin"), `^int mixed = scramble`)
	}
}

func kernelLanguage(u user) {
	u.visit(request{path: "testdata/words.pablo"})
	u.click(in("source", ".row"), "spare =")
	u.sees(story, `^parse ?removed spare = .*no output needs it$`)
	u.click(in("source", ".row"), "ends = ScanThru")
	u.sees(in("assembly", own), `not`)
	if told := u.texts(story, false); strings.Contains(told, "%out") {
		u.Errorf("a parameter comes from a statement:\n%s", told)
	}
}

func sourceInC(u user) {
	directory := u.TempDir()
	source := filepath.Join(directory, "folded.c")
	if err := os.WriteFile(source, []byte(read(u.T, "testdata/folded.c")), 0o666); err != nil {
		u.Fatal(err)
	}
	ir := irOf(u.T, source, "-g")
	u.visit(request{path: ir, function: "f"})
	u.click("section:first-child .row", `int dead = a \* b`)
	u.sees(status, `^folded.c:5: 0 instructions$`)
	u.sees(story, `^parse.*Mul.*dead code\nparse.*Add.*dead code$`)
	u.click(in("source", ".row"), "int second")
	u.sees(story, `Load.*value numbering`)
	u.click(in("assembly", ".row"), `\(%rdi\)`)
	u.sees(in("source", own), `^int first = \*p;$`)
	u.sees(in("source", ".kin"), `^int second = \*p;$`)

	u.visit(request{path: ir, function: "g"})
	u.click(in("assembly", ".row"), "lea")
	u.sees(in("source", own), `^static int twice`)
	u.sees(in("source", ".kin"), `return twice\(sum\);`)
	u.click(in("LLVM IR", ".title"), "")
	u.sees(in("LLVM IR", own), `mul nsw i32 %0, 6`)

	if err := os.Truncate(source, 0); err != nil {
		u.Fatal(err)
	}
	_, notes := request{path: ir, function: "f", after: "parse"}.write(u.T)
	u.match("the notes", notes, `folded.c has no line \d+, so it may have changed`)
	if err := os.Remove(source); err != nil {
		u.Fatal(err)
	}
	_, notes = request{path: ir, function: "f", after: "parse"}.write(u.T)
	u.match("the notes", notes, `^the page lacks 1 of the 1 source files: .*folded.c`)
}

func largePicture(u user) {
	var text strings.Builder
	text.WriteString("entry:\n%v0 = xor %a, %b\n")
	for i := 1; i < 195; i++ {
		fmt.Fprintf(&text, "%%v%d = %s %%v%d, %%w%d\n", i, []string{"add", "and", "xor"}[i%3], (i-1)/2, i%2)
	}
	path := filepath.Join(u.TempDir(), "large.pir")
	if err := os.WriteFile(path, []byte(text.String()), 0o666); err != nil {
		u.Fatal(err)
	}
	u.visitWithPictures(request{path: path, after: "parse"})
	u.click(in("parse", ".draw"), "")
	u.click(in("source", ".row"), "%v150 =")
	u.sees(in("parse", own), `%v150`)
	textHeight := func() float64 {
		return ask[float64](u, `probe.find("svg .lit text", "v150").getBoundingClientRect().height`)
	}
	natural := textHeight()
	if natural < 11 {
		u.Errorf("the text is %v pixels high", natural)
	}
	if u.click(".zoom", `^\+$`); textHeight() <= natural {
		u.Error("zooming in does nothing")
	}
	u.click(".zoom", "fit")
	if !ask[bool](u, `(pane => pane.scrollWidth <= pane.clientWidth + 1)(probe.find(".drawn .body", ""))`) {
		u.Error("the picture does not fit")
	}
	if u.click(".zoom", "fit"); math.Abs(textHeight()-natural) > 1 {
		u.Error("the picture is not back at its natural size")
	}

	x, y := u.aim("svg .cell text", "^%v40$")
	u.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x+100, y, chromedp.ButtonLeft),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x+200, y, chromedp.ButtonLeft),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, x+200, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	if dragged, _ := u.aim("svg .cell text", "^%v40$"); math.Abs(dragged-x-200) > 1 {
		u.Errorf("a drag of 200 pixels moved the picture by %v", dragged-x)
	}
	u.finds(in("source", own), `^%v150 `)
	u.click("svg .cell .cell", "%w1")
	u.sees(in("source", own), `^%v1 = .*%w1$`)
}

func partnersComeIntoView(u user) {
	u.visit(request{path: csv, width: 4096})
	for _, pass := range []string{"parse", "expand", "sched", "lower"} {
		u.click(in(pass, ".title"), "")
	}
	u.click(in("source", ".row"), "%records = and")
	u.sees(in("source", own), `%records`)
	u.sees(in("assembly", own), `pand`)
	u.click(in("regalloc", ".title"), "")
	u.sees(in("regalloc", own), `(?i)pand`)
	u.click(in("regalloc", ".row"), `(?:PSLLQ|psllq)`)
	u.sees(in("source", own), `%quoted`)
	u.sees(in("assembly", own), `psllq`)
}

// search starts anew. The test's keyboard types the slash too, which a real one would not.
func (u user) search(text string) {
	u.Helper()
	u.press("/", kb.Escape, text)
}

func searching(u user) {
	u.visitWithPictures(request{path: rebuilt, function: "name"})
	u.click(in("parse", ".draw"), "")
	before := u.texts(opened, false)
	u.search("NEEDLE")
	u.sees(status, `^\d+ found`)
	var total int
	if _, err := fmt.Sscan(u.texts(status, false), &total); err != nil {
		u.Fatal(err)
	}
	var places string
	for range total {
		u.press(kb.Enter)
		places += u.texts(status, false) + "\n"
		u.sees(".current", `^needle$|Mul|Return`)
	}
	u.match("the places", places, `(?s)^1 of \d+, in source\n.*in parse\n.*in sched\n.*in assembly\n$`)
	u.do(chromedp.KeyEvent(kb.Enter), chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierShift)))
	u.sees(status, fmt.Sprintf(`^%d of`, total))

	u.search("memory") // the picture has no box for this
	u.press(kb.Enter)
	u.sees("mark.current", `^memory$`)
	u.press(kb.Escape)
	u.finds("mark, .found, .current", nothing)
	u.sees(in("parse", "svg .cell"), `Mul`)
	if after := u.texts(opened, false); after != before {
		u.Errorf("the open columns were\n%s\nand are\n%s", before, after)
	}
	if ask[bool](u, `[...document.querySelectorAll(".row")].some(row => row.closest(".body").scrollLeft)`) {
		u.Error("a column is left scrolled sideways")
	}
}

func history(u user) {
	u.visit(request{path: rebuilt})
	await := func(function string) {
		u.Helper()
		shows := fmt.Sprintf(`probe.texts(%s, false).includes("@%s")`, quote(in("source", ".row:not(.unused)")), function)
		if _, err := chromedp.Run(u.browser, chromedp.Poll[bool](shows)); err != nil {
			u.Fatal(err)
		}
		u.finds("option:checked", "^"+function+"$")
		u.sees(status, `^Click a line`)
	}
	u.click(in("source", ".row"), "%more = xor")
	u.do(chromedp.Evaluate[chromedp.Void](`document.getElementById("function").focus()`))
	u.press(kb.ArrowDown)
	await("divide")
	address := ask[string](u, "location.href")
	u.match("the address", address, `#function=divide$`)
	u.click(in("source", ".row"), "fdiv")
	u.do(chromedp.Evaluate[chromedp.Void]("history.back()"))
	await("loop")

	u.do(chromedp.Navigate("about:blank"))
	u.open(strings.TrimPrefix(address, "file://"))
	await("divide")
}

func keyboard(u user) {
	u.visit(request{path: rebuilt, function: "divide"})
	for range 8 {
		if ask[bool](u, `document.activeElement.matches(".body")`) {
			break
		}
		u.press(kb.Tab)
	}
	u.press(kb.Enter)
	u.sees(in("source", own), `^define float @divide`)
	u.press(kb.ArrowDown, kb.ArrowDown)
	u.sees(in("source", own), `^%square = fmul`)
	u.sees(in("assembly", own), `mulss`)
	u.press(kb.ArrowRight, kb.ArrowRight, kb.End)
	u.sees(in("assembly", own), `^ret`)
	u.sees(in("source", own), `^ret float`)
	u.press(kb.Escape)
	u.finds("main .lit", nothing)
}

func contrast(u user) {
	u.visit(request{path: rebuilt, function: "loop"})
	u.do(chromedp.Evaluate[chromedp.Void](`document.querySelectorAll(".closed .title").forEach(title => title.click())`))
	u.search("phi")
	u.press(kb.Enter)
	for _, line := range []string{"head:", "load volatile", "br i1"} {
		u.click(in("source", ".row"), line)
		least := ask[struct {
			Ratio float64 `json:"ratio"`
			Text  string  `json:"text"`
		}](u, "probe.leastContrast()")
		if least.Ratio < 4.5 {
			u.Errorf("%q has a contrast of %.2f", least.Text, least.Ratio)
		}
	}
}

func narrowWindow(u user) {
	u.do(chromedp.EmulateViewport(700, 600))
	defer u.do(chromedp.EmulateViewport(windowWidth, windowHeight))
	u.visit(request{path: rebuilt, function: "divide"})
	u.click(in("source", ".row"), "%square =")
	u.sees(in("assembly", own), `mulss`)
	u.sees("header strong, .legend .removed", `rebuilt.ll\n− removed`)
}

func TestBrokenGraphviz(t *testing.T) {
	shell, sleep := testenv.Tool(t, "sh"), testenv.Tool(t, "sleep")
	for script, want := range map[string]string{
		"echo out of memory >&2; exit 3": "pictures are missing: dot failed: out of memory\n",
		"echo '<svg></svg>'":             "pictures are missing: dot drew only 1 of 2\n",
		"exec " + sleep + " 600":         "pictures are missing: dot took over 5s on one graph\n",
	} {
		directory := t.TempDir()
		if err := os.WriteFile(filepath.Join(directory, "dot"), []byte("#!"+shell+"\n"+script+"\n"), 0o777); err != nil {
			t.Fatal(err)
		}
		t.Setenv("PATH", directory)
		page, notes := request{path: rebuilt, function: "name"}.write(t)
		if notes != want || !strings.Contains(read(t, page), "Note: "+strings.TrimSpace(want)) {
			t.Errorf("%s: got the notes %q, want %q, and on the page too", script, notes, want)
		}
	}
}

func TestEveryNewNodeNamesItsRule(t *testing.T) {
	t.Setenv("PATH", "") // no pictures
	requests := []request{{path: csv}, {path: csv, width: 4096}, {path: csv, scanner: true}}
	for _, name := range []string{"selects", "threading", "ranges", "vectorize", "unswitch", "inline"} {
		requests = append(requests, request{path: "../../../testdata/opt/" + name + ".ll"})
	}
	for _, r := range requests {
		page, _ := r.write(t)
		_, text, _ := strings.Cut(read(t, page), `type="application/json">`)
		var data struct {
			Functions []struct {
				Name    string
				Columns []struct {
					Title string
					Added map[int]string
				}
			}
		}
		if err := json.NewDecoder(strings.NewReader(text)).Decode(&data); err != nil {
			t.Fatal(err)
		}
		added := 0
		for _, f := range data.Functions {
			for _, c := range f.Columns {
				for key, rule := range c.Added {
					if added++; rule == "" {
						t.Errorf("%s: %s adds node %d to %s by no rule", r.path, c.Title, key, f.Name)
					}
				}
			}
		}
		if added == 0 {
			t.Errorf("%s: no pass adds a node", r.path)
		}
	}
}
