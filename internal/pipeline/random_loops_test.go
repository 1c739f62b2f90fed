package pipeline_test

// Random counted loops over arrays that overlap in every way must leave the same memory and
// result when they are vectorized as they do in the interpreter.

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"pablo/internal/pipeline"
	"pablo/internal/run/interp"
	"pablo/internal/run/jit"
	"pablo/internal/testing/testenv"
)

func TestRandomLoops(t *testing.T) {
	if !jit.Supported() {
		t.Skip("this host cannot run x86-64 code")
	}
	levels, changed := testenv.Levels(), uint64(0)
	inGroups := regexp.MustCompile(`<\d+ x|MemSet|MemCopy`)
	for seed := *firstProgram; seed < *firstProgram+*programCount; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			source := randomLoop(seed)
			defer keepIfFailed(t, seed, source)
			want, err := interp.RunMain(t.Context(), compile(t, source, pipeline.Options{StopAfter: "optimize"}), "test")
			if err != nil {
				t.Fatal(err)
			}
			options := pipeline.Options{Level: 2, Stress: seed % 2 * seed, CPU: levels[seed%uint64(len(levels))]}
			options.Observe = func(s pipeline.Snapshot) {
				if s.Pass == "vectorize" && s.Name == "loop" && inGroups.MatchString(s.Function.Graph.Text(nil)) {
					changed++
				}
			}
			if got, err := runNatively(t, source, options); got != want || err != nil {
				t.Fatalf("%v, stress %d: main gives %d, %v; want %d", options.CPU, options.Stress, got, err, want)
			}
		})
	}
	if t.Logf("%d loops were vectorized", changed); *programCount >= 100 && changed < *programCount/5 {
		t.Errorf("only %d loops of %d were vectorized", changed, *programCount)
	}
}

// loopWriter writes the body of one loop. All its arithmetic is in one integer type.
type loopWriter struct {
	*rand.Rand
	text        strings.Builder
	count       int
	bits        int
	indexBits   int
	values      []string
	elementBits [3]int
}

func (w *loopWriter) emit(format string, args ...any) string {
	w.count++
	fmt.Fprintf(&w.text, "  %%v%d = %s\n", w.count, fmt.Sprintf(format, args...))
	return fmt.Sprintf("%%v%d", w.count)
}

func (w *loopWriter) resize(value string, from, to int, extend string) string {
	switch {
	case from == to:
		return value
	case from > to:
		extend = "trunc"
	}
	return w.emit("%s i%d %s to i%d", extend, from, value, to)
}

func (w *loopWriter) extension() string { return pick(w, "zext", "sext") }

func (w *loopWriter) address(array int) string {
	if w.IntN(12) == 0 {
		return fmt.Sprintf("%%p%d", array)
	}
	index, extend := "%i", "sext"
	if w.indexBits == 8 {
		extend = w.extension()
	}
	if w.IntN(3) == 0 {
		index = w.emit("add i%d %%i, %d", w.indexBits, w.IntN(7)-3)
	}
	return w.emit("getelementptr i%d, ptr %%p%d, i64 %s", w.elementBits[array], array, w.resize(index, w.indexBits, 64, extend))
}

func (w *loopWriter) load() {
	array := w.IntN(3)
	loaded := w.emit("load i%d, ptr %s, align 1", w.elementBits[array], w.address(array))
	w.values = append(w.values, w.resize(loaded, w.elementBits[array], w.bits, w.extension()))
}

func (w *loopWriter) store() {
	array := w.IntN(3)
	value := w.resize(w.recent(), w.bits, w.elementBits[array], w.extension())
	if w.IntN(10) == 0 {
		value = pick(w, "0", "-1", "7")
	}
	fmt.Fprintf(&w.text, "  store i%d %s, ptr %s, align 1\n", w.elementBits[array], value, w.address(array))
}

func (w *loopWriter) recent() string { return w.values[len(w.values)-1] }

func (w *loopWriter) operand() string {
	switch w.IntN(8) {
	case 0:
		return w.resize("%i", w.indexBits, w.bits, w.extension())
	case 1:
		return w.resize("%k", 64, w.bits, "")
	case 2:
		return fmt.Sprint(w.IntN(200) - 100)
	}
	return pick(w, w.values...)
}

func (w *loopWriter) compare(x, y string) string {
	return w.emit("icmp %s i%d %s, %s", pick(w, "eq", "ne", "slt", "sge", "ult", "ugt"), w.bits, x, y)
}

func (w *loopWriter) compute() string {
	x, y := w.recent(), w.operand()
	switch w.IntN(11) {
	case 8:
		return w.emit("%s i%d %s, %d", pick(w, "udiv", "urem", "sdiv", "srem"), w.bits, x, 2+w.IntN(1<<w.IntN(min(w.bits-2, 30))))
	case 9:
		difference := w.emit("sub i%d %s, %s", w.bits, x, y)
		negated := w.emit("sub i%d 0, %s", w.bits, difference)
		return w.emit("select i1 %s, i%d %s, i%[2]d %[4]s", w.emit("icmp sgt i%d %s, %s", w.bits, difference, negated), w.bits, difference, negated)
	case 10:
		limit := pick(w, 0, 100, 127, -128, 255, 256, 32767, 65535) << (64 - w.bits) >> (64 - w.bits)
		near := (limit + w.IntN(3) - 1) << (64 - w.bits) >> (64 - w.bits)
		return w.emit("select i1 %s, i%d %s, i%[2]d %[4]d", w.compare(x, fmt.Sprint(limit)), w.bits, x, near)
	case 0, 1:
		return w.emit("%s i%d %s, %d", pick(w, "shl", "lshr", "ashr"), w.bits, x, w.IntN(w.bits))
	case 2:
		return w.emit("select i1 %s, i%d %s, i%[2]d %[4]s", w.compare(x, y), w.bits, pick(w, x, w.operand()), y)
	case 3:
		real := pick(w, "float", "double")
		small := w.emit("sitofp i8 %s to %s", w.resize(x, w.bits, 8, ""), real)
		scaled := w.emit("%s %s %s, 1.5", pick(w, "fmul", "fadd", "fdiv"), real, small)
		return w.resize(w.emit("fptosi %s %s to i32", real, scaled), 32, w.bits, "sext")
	case 4:
		return w.emit("%s i1 %s to i%d", w.extension(), w.compare(x, y), w.bits)
	}
	return w.emit("%s i%d %s, %s", pick(w, "add", "sub", "mul", "and", "or", "xor"), w.bits, x, y)
}

func (w *loopWriter) gather() string {
	x := w.recent()
	switch w.IntN(6) {
	case 0:
		return w.emit("select i1 %s, i%d %%total, i%[2]d %[3]s", w.compare("%total", x), w.bits, x)
	case 1:
		sum := w.emit("add i%d %%total, %s", w.bits, x)
		return w.emit("select i1 %s, i%d %s, i%[2]d %%total", w.compare(x, w.operand()), w.bits, sum)
	case 2:
		return w.emit("%s i%d %%total, %s", pick(w, "add", "sub", "and", "or", "xor"), w.bits, x)
	case 3:
		return x
	case 4:
		return w.emit("add i%d %%total, %s", w.bits, x)
	}
	return "%total"
}

func randomLoop(seed uint64) []byte {
	r := rand.New(rand.NewPCG(seed, 1))
	w := &loopWriter{Rand: r, bits: pick(r, 8, 16, 32, 32, 32, 64), indexBits: pick(r, 8, 32, 32, 64)}
	for i := range w.elementBits {
		w.elementBits[i] = pick(r, w.bits, w.bits, w.elementBits[0]+8*(1-min(i, 1)), 8, 8, 16, 32, 64)
	}
	for range 1 + r.IntN(2) {
		for range 1 + r.IntN(2) {
			w.load()
		}
		for range r.IntN(4) {
			w.values = append(w.values, w.compute())
		}
		if r.IntN(4) > 0 {
			w.store()
		}
	}
	total := w.gather()
	step, conds, from, to := 1, []string{"slt", "ne", "sle"}, "from", "to"
	if r.IntN(4) == 0 {
		step, conds, from, to = -1, []string{"sgt", "ne", "sge"}, "to", "from"
	}
	cond, flags := pick(r, conds...), pick(r, "", "nsw")
	if w.indexBits == 8 {
		cond, flags = "ne", ""
	}
	var calls strings.Builder
	for call := range 8 {
		near, spread := 2560+r.IntN(64), pick(r, 1, 9, 70, 1000)
		first := pick(r, 0, 0, -5, 3, 100)
		fmt.Fprintf(&calls, "  %%r%d = call i64 @loop(", call)
		for range 3 {
			fmt.Fprintf(&calls, "ptr getelementptr (i8, ptr @memory, i64 %d), ", near+r.IntN(spread))
		}
		fmt.Fprintf(&calls, "i%d %d, i%[1]d %[3]d, i64 %[4]d)\n", w.indexBits, first, first+r.IntN(pick(r, 5, 40, 140)), r.Int64())
		fmt.Fprintf(&calls, "  store i64 %%r%d, ptr getelementptr (i64, ptr @memory, i64 %[1]d)\n", call)
	}
	return []byte(strings.NewReplacer(
		"INDEX", fmt.Sprint("i", w.indexBits), "VALUE", fmt.Sprint("i", w.bits), "FIRST", from, "LAST", to, "COND", cond,
		"STEP", fmt.Sprint(step), "FLAGS", flags, "BODY", w.text.String(), "TOTAL", total, "CALLS", calls.String(),
		"ENDS", pick(r, "%seed", "%i"),
	).Replace(loopFrame))
}

const loopFrame = `@memory = global [768 x i64] zeroinitializer

define i64 @loop(ptr %p0, ptr %p1, ptr %p2, INDEX %from, INDEX %to, i64 %k) noinline {
entry:
  %k128 = zext i64 %k to i128
  %initial = trunc i128 %k128 to VALUE
  %seed = trunc i128 %k128 to INDEX
  br label %head
head:
  %i = phi INDEX [%FIRST, %entry], [%next, %body]
  %total = phi VALUE [%initial, %entry], [TOTAL, %body]
  %more = icmp COND INDEX %i, %LAST
  br i1 %more, label %body, label %done
body:
BODY  %next = add FLAGS INDEX %i, STEP
  br label %head
done:
  %a = zext VALUE %total to i128
  %b = zext INDEX ENDS to i128
  %c = add i128 %a, %b
  %result = trunc i128 %c to i64
  ret i64 %result
}

; It scrambles the memory, and hashes what was there.
define i32 @stir() noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %hash = phi i64 [1, %entry], [%mixed, %loop]
  %p = getelementptr i64, ptr @memory, i64 %i
  %word = load i64, ptr %p
  %sum = add i64 %hash, %word
  %product = mul i64 %sum, 6364136223846793005
  %high = lshr i64 %product, 29
  %mixed = xor i64 %product, %high
  store i64 %mixed, ptr %p
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 768
  br i1 %more, label %loop, label %done
done:
  %result = trunc i64 %mixed to i32
  ret i32 %result
}

define i32 @main() {
  call i32 @stir()
CALLS  %hash = call i32 @stir()
  ret i32 %hash
}
`
