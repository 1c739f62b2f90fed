package dwarf_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pablo/internal/pipeline"
	"pablo/internal/testing/testenv"
)

const settings = `set width 0
set print address off
set print frame-arguments none
set print frame-info location
set print inferior-events off
set debug-file-directory
`

// atEachStop shows the frames and variables at each call of stop. It takes a filter for those.
const atEachStop = `break stop
continue
while $_isvoid($_exitcode)
  backtrace
  up-silently
  info args -q %[1]s
  info locals -q %[1]s
  continue
end
`

// eachStep shows every line that the program passes.
const eachStep = `tbreak main
run
while $_isvoid($_exitcode)
  step
end
`

var (
	question = regexp.MustCompile(`(?m)^// gdb: (.*\n)`)
	variable = regexp.MustCompile(`^\w+ = `)
	// unreadable is what gdb says if the part that is lost is a pointer, a length or the tag of an enum.
	unreadable = regexp.MustCompile(`<invalid address>|<error.*(optimized out|at address \))>`)
	// A thunk has a frame only if it does not jump to its method.
	noise = regexp.MustCompile(`(?m)^(\[|Using host|Breakpoint|__vla_expr|.*thunk to ).*\n|0x\w+|^#\d+ `)
)

func debug(t *testing.T, program, script string) []string {
	t.Helper()
	commands := writeFile(t, "commands", []byte(settings+script))
	said := testenv.Run(t, ".", testenv.Tool(t, "gdb"), "-nx", "-batch", "-iex", "set auto-load off", "-x", commands, program)
	return strings.Split(noise.ReplaceAllString(said, ""), "\n")
}

// inspect first asks what the source's comments say, as main starts.
func inspect(t *testing.T, program, source, filter string) []string {
	t.Helper()
	script := "tbreak main\nrun\necho ==\\n\n"
	for _, m := range question.FindAllSubmatch(testenv.ReadFile(t, source), -1) {
		script += string(m[1])
	}
	said := debug(t, program, script+fmt.Sprintf(atEachStop, filter))
	said = said[slices.Index(said, "==")+1:]
	for i := 0; i < len(said); i++ { // a static variable may come before the others or after them
		first := i
		for i < len(said) && variable.MatchString(said[i]) {
			i++
		}
		slices.SortStableFunc(said[first:i], func(a, b string) int {
			return strings.Compare(variable.FindString(a), variable.FindString(b))
		})
	}
	return said
}

// step lists each stop in the source.
func step(t *testing.T, program, source string) []string {
	t.Helper()
	return slices.DeleteFunc(debug(t, program, eachStep), func(said string) bool { return !strings.Contains(said, source+":") })
}

// agrees reports whether optimized code shows what unoptimized code does, or else that it cannot tell.
func agrees(got, want string) bool {
	const lost = "<optimized out>"
	if got == "squares = " { // of an array whose length is lost, it shows the address
		return strings.HasPrefix(want, got)
	}
	got = strings.ReplaceAll(got, "name = }", "name = "+lost+"}") // a flexible array has nothing outside memory
	got = unreadable.ReplaceAllString(got, lost)
	return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(got), lost, ".*") + "$").MatchString(want)
}

func compare(t *testing.T, got, want []string, same func(got, want string) bool) {
	t.Helper()
	const fewest = 15
	if len(want) < fewest {
		t.Fatalf("the other compiler's build shows only\n%s", strings.Join(want, "\n"))
	}
	for i := range want {
		if i >= len(got) || !same(got[i], want[i]) {
			t.Fatalf("after\n%s\nours shows\n%s\nand not\n%s", strings.Join(want[max(i-5, 0):i], "\n"),
				strings.Join(got[min(i, len(got)):min(i+5, len(got))], "\n"), strings.Join(want[i:min(i+5, len(want))], "\n"))
		}
	}
}

func equal(got, want string) bool { return got == want }

type build struct {
	name, flag string
	form       form
	options    pipeline.Options
}

var (
	newerBuilds = []build{
		{"O0", "-g", unoptimized, pipeline.Options{}},
		{"O2-assembly", "-g", forOptimizer, pipeline.Options{Level: 2, Assembly: true, Stress: 1}},
		{"O2", "-g", forOptimizer, pipeline.Options{Level: 2}},
		{"O2-after-LLVM", "-g", optimized, pipeline.Options{Level: 2}},
	}
	olderBuilds = []build{
		{"O0-assembly-DWARF4", "-gdwarf-4", unoptimized, pipeline.Options{Assembly: true}},
		{"O2-compressed", "-g", forOptimizer, pipeline.Options{Level: 2, CompressDebug: true}},
	}
)

// TestAgainstLLVM holds what gdb shows of our builds against what it shows of clang's or rustc's, unoptimized.
// A variable whose name starts with live is needed later, so optimized code must show it.
func TestAgainstLLVM(t *testing.T) {
	for _, c := range []struct {
		source, tool string
		builds       []build
	}{
		{"values.c", "clang-22", newerBuilds}, {"values.c", "clang-19", olderBuilds},
		{"classes.cpp", "clang-22", newerBuilds}, {"classes.cpp", "clang-19", olderBuilds},
		{"enums.rs", "rustc", newerBuilds},
	} {
		t.Run(c.source+"/"+c.tool, func(t *testing.T) {
			t.Parallel()
			source := "testdata/" + c.source
			theirs := link(t, writeFile(t, "theirs.o", frontEnd(t, c.tool, source, unoptimized, false, "-g")))
			filter, isRust := "", c.tool == "rustc"
			if isRust { // gdb 13 crashes on an enum that is not in memory, whoever compiled it
				filter = "-t ^[^:]*$"
			}
			want := inspect(t, theirs, source, filter)
			for _, b := range c.builds {
				t.Run(b.name, func(t *testing.T) {
					ours := link(t, compile(t, frontEnd(t, c.tool, source, b.form, true, b.flag), b.options))
					if b.form != unoptimized {
						showsLive := b.form == forOptimizer && b.options.Stress == 0
						compare(t, inspect(t, ours, source, filter), want, func(got, want string) bool {
							mustShow := showsLive && strings.HasPrefix(got, "live")
							return got == want || !mustShow && agrees(got, want)
						})
						return
					}
					compare(t, inspect(t, ours, source, ""), inspect(t, theirs, source, ""), equal)
					got, want := step(t, ours, source), step(t, theirs, source)
					if isRust { // its front end inlines, so that a line comes in parts, in an order that is up to the back end
						got, want = slices.Compact(slices.Sorted(slices.Values(got))), slices.Compact(slices.Sorted(slices.Values(want)))
					}
					compare(t, got, want, equal)
				})
			}
		})
	}
}

// TestLinking has each linker drop a comdat and an unused function, whose descriptions stay behind.
func TestLinking(t *testing.T) {
	const source = "testdata/classes.cpp"
	part := func(flags ...string) []byte {
		return frontEnd(t, "clang-19", source, unoptimized, true, flags...)
	}
	want := inspect(t, link(t, compile(t, part("-g"), pipeline.Options{})), source, "")
	for _, version := range []string{"-gdwarf-4", "-gdwarf-5"} {
		first := compile(t, part(version), pipeline.Options{})
		second := compile(t, part(version, "-DSECOND"), pipeline.Options{})
		for _, linker := range []string{"ld.bfd", "ld.gold", "ld.lld-22"} {
			t.Run(version+"/"+linker, func(t *testing.T) {
				t.Parallel()
				program := filepath.Join(t.TempDir(), "test")
				testenv.Run(t, ".", testenv.Clang(t), "--ld-path="+testenv.Tool(t, linker), "-Wl,--gc-sections,--fatal-warnings",
					second, first, "testdata/stop.c", "-lstdc++", "-o", program)
				compare(t, inspect(t, program, source, ""), want, equal)
			})
		}
	}
	joined := testenv.Run(t, ".", testenv.Tool(t, "llvm-link-22"), "-S",
		writeFile(t, "second.ll", part("-g", "-DSECOND")), writeFile(t, "first.ll", part("-g")))
	for name, options := range map[string]pipeline.Options{"object": {}, "assembly": {Assembly: true}} {
		t.Run("two units/"+name, func(t *testing.T) {
			t.Parallel()
			compare(t, inspect(t, link(t, compile(t, []byte(joined), options)), source, ""), want, equal)
		})
	}
}
