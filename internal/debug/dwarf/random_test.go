package dwarf_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"pablo/internal/pipeline"
	"pablo/internal/target/cpu"
)

var (
	programs  = flag.Int("programs", 3, "how many random programs to stop in")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first")
)

// author writes C whose loops and branches invite the passes that copy code, and that stops all over.
// No line sets a variable twice, so stepping shows every value.
type author struct {
	*rand.Rand
	strings.Builder
	readable []string
	names    int
	callable int // how many functions there are so far
}

// settable are the first of author.readable. The others are loops' counters and constants of a block.
var settable = []string{"a", "b", "x", "y", "z", "pair.low", "pair.high", "small", "wide", "row[0]", "row[1]", "row[b & 1]"}

func (w *author) line(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

func (w *author) pick(from ...string) string { return from[w.IntN(len(from))] }

func (w *author) expression() string {
	x, y := w.pick(w.readable...), w.pick(w.readable...)
	return w.pick(x, fmt.Sprint(w.IntN(4)), fmt.Sprint(x, " + ", 1+w.IntN(9)), x+" * 3u", x+" ^ "+y, x+" + 0u + "+y,
		"cells["+x+" & 63]", x+" >> 2", x+" | 5", x+" < "+y)
}

func (w *author) condition() string {
	return w.pick(w.pick(w.readable...)+" & 1", w.pick(w.readable...)+" == 0", "b > 2", "x == 1")
}

func (w *author) block(depth int, local string) {
	visible := len(w.readable)
	if local != "" {
		w.readable = append(w.readable, local)
	}
	for range 1 + w.IntN(4) {
		w.statement(depth + 1)
	}
	w.readable = w.readable[:visible]
	w.line("}")
}

func (w *author) statement(depth int) {
	w.names++
	name, target := fmt.Sprint("v", w.names), w.pick(settable...)
	const nested, deepest = 8, 3
	choice := w.IntN(15)
	if depth == deepest {
		choice %= nested
	}
	switch choice {
	case 0, 1, 2:
		w.line("stop();")
	case 3, 4, 5:
		w.line("%s = %s;", target, w.expression())
	case 6:
		w.line("%s", w.pick("bump(&z);", "escape(&y);", "pair = (struct pair){b, x};", "{ unsigned t = x;\nx = y;\ny = t; }"))
	case 7:
		if w.callable > 0 && depth < deepest {
			w.line("%s = f%d(%s, %s & 3);", target, w.IntN(w.callable), w.expression(), w.pick(w.readable...))
		}
	case nested, 9:
		w.line("if (%s) {", w.condition())
		if w.block(depth, ""); w.IntN(2) == 0 {
			w.line("else {")
			w.block(depth, "")
		}
	case 10, 11:
		w.line("for (int %s = 0;\n%[1]s < %s;\n%[1]s++) {", name, w.pick("2", "3", "(int)(seed & 3)", "(int)(seed % 5)"))
		if w.IntN(3) == 0 {
			w.line("if (%s) %s;", w.condition(), w.pick("break", "continue"))
		}
		w.block(depth, name)
	case 12:
		w.line("for (x = 0;\nx < %s;\nx++)\n%s;", w.pick("64", "35", "(seed & 63)"),
			w.pick("y += cells[x]", "cells[x] += b", "z = x", "cells[x] = 0", "wide += 2"))
	case 13:
		w.line("{ unsigned %s = %s;", name, w.expression())
		w.block(depth, name)
	default:
		w.line("switch (%s & 3) { case 0: x = 1; break;\ncase 1: x = 0;\nstop();\ncase 2: %s = 2; }", w.pick(w.readable...), target)
	}
}

func randomProgram(seed uint64) []byte {
	w := &author{Rand: rand.New(rand.NewPCG(seed, 18))}
	w.line("void stop(void); struct pair { unsigned low, high; }; unsigned cells[64] = {1, 2, 3}, seed = %d;", w.Uint32())
	w.line("static void bump(unsigned *p) { *p += 7; }")
	w.line("__attribute__((weak)) void escape(unsigned *p) { *p += 1; }")
	const functions = 5
	for w.callable = range functions {
		w.readable = append(w.readable[:0], settable...)
		w.line("%sunsigned f%d(unsigned a, unsigned b) {", w.pick("", "static "), w.callable)
		w.line("unsigned x = a + 1, y = 0, z = b; struct pair pair = {a, 4}; short small = -a; unsigned long wide = a;")
		w.line("unsigned row[2] = {b, 6};") // it stays in memory, and loses its dead stores
		for range 2 + w.IntN(5) {
			w.statement(0)
		}
		w.line("stop();")
		if w.IntN(4) == 0 {
			w.line("if (fuel++ %% 3 == 0) return f%d(x, z);", w.callable)
		}
		w.line("return %s + %s + wide + 1;\n}", w.pick(settable...), w.pick(settable...))
	}
	w.line("int main(void) { cells[0] = f4(seed, 3) + f3(2, seed & 3) + f2(seed, 0) + f1(0, 1) + f0(seed, 2); }")
	return []byte("unsigned fuel;\n" + w.String())
}

// firstStops shows the variables at the calls of stop.
const firstStops = `break stop
run
set $stops = 0
while $_isvoid($_exitcode) && $stops++ < 250
  up-silently
  echo stop\n
  info args
  info locals
  continue
end
`

// Whatever the passes do, a variable shows the value that it has in clang's unoptimized build, or none.
func TestRandomProgramsShowNoWrongValue(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+uint64(*programs); seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			text := randomProgram(seed)
			source := writeFile(t, "random.c", text)
			defer func() {
				if t.Failed() && testing.Verbose() {
					t.Logf("%s", text)
				}
			}()
			theirs := link(t, writeFile(t, "theirs.o", frontEnd(t, "clang-19", source, unoptimized, false, "-g")))
			options := pipeline.Options{Level: 2, CPU: cpu.Host(), Stress: seed % 3 / 2 * seed}
			ours := link(t, compile(t, frontEnd(t, "clang-19", source, forOptimizer, true, "-g"), options))
			got := debug(t, ours, firstStops)
			compare(t, got, debug(t, theirs, firstStops), agrees)
			if options.Stress == 0 { // which puts code anywhere
				checkBreakpoints(t, ours, theirs, text)
			}
			lost := strings.Count(strings.Join(got, "\n"), "= <optimized out>\n")
			if t.Logf("%d of %d values are lost", lost, len(got)); lost > len(got)*3/4 {
				t.Error("that is too many")
			}
		})
	}
}
