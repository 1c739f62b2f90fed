package randomllvm

import (
	"fmt"
	"strings"
)

// loopWriter writes the body of one loop. All its arithmetic is in one integer type.
type loopWriter struct {
	writer
	tagged      bool // each array has a type of its own
	bits        int
	indexBits   int
	values      []string
	elementBits [3]int
}

func (w *loopWriter) address(array int) string {
	if w.IntN(12) == 0 {
		return fmt.Sprintf("%%p%d", array)
	}
	index, extend := "%i", "sext"
	if w.indexBits == 8 {
		extend = w.extension()
	}
	if w.IntN(3) == 0 {
		index = w.value("add i%d %%i, %d", w.indexBits, w.IntN(7)-3)
	}
	index = w.resizeBy(extend, index, w.indexBits, 64)
	return w.value("getelementptr i%d, ptr %%p%d, i64 %s", w.elementBits[array], array, index)
}

// place is what follows the type or the value in an access of an array.
func (w *loopWriter) place(array int) string {
	place := fmt.Sprintf("ptr %s, align 1", w.address(array))
	if w.tagged {
		place += fmt.Sprint(", !tbaa !", array)
	}
	return place
}

func (w *loopWriter) load() {
	array := w.IntN(3)
	loaded := w.value("load i%d, %s", w.elementBits[array], w.place(array))
	w.values = append(w.values, w.resize(loaded, w.elementBits[array], w.bits))
}

func (w *loopWriter) store() {
	array := w.IntN(3)
	value := w.resize(w.recent(), w.bits, w.elementBits[array])
	if w.IntN(10) == 0 {
		value = pick(w, "0", "-1", "7")
	}
	w.line("store i%d %s, %s", w.elementBits[array], value, w.place(array))
}

func (w *loopWriter) recent() string { return w.values[len(w.values)-1] }

func (w *loopWriter) operand() string {
	switch w.IntN(8) {
	case 0:
		return w.resize("%i", w.indexBits, w.bits)
	case 1:
		return w.resize("%k", 64, w.bits)
	case 2:
		return fmt.Sprint(w.IntN(200) - 100)
	}
	return pick(w, w.values...)
}

func (w *loopWriter) compare(x, y string) string {
	return w.value("icmp %s i%d %s, %s", w.predicate(), w.bits, x, y)
}

func (w *loopWriter) compute() string {
	x, y := w.recent(), w.operand()
	switch w.IntN(11) {
	case 8:
		divisor := 2 + w.IntN(1<<w.IntN(min(w.bits-2, 30)))
		return w.value("%s i%d %s, %d", pick(w, "udiv", "urem", "sdiv", "srem"), w.bits, x, divisor)
	case 9:
		difference := w.value("sub i%d %s, %s", w.bits, x, y)
		negated := w.value("sub i%d 0, %s", w.bits, difference)
		positive := w.value("icmp sgt i%d %s, %s", w.bits, difference, negated)
		return w.choose(positive, integer(w.bits), difference, negated)
	case 10:
		limit := pick[int64](w, 0, 100, 127, -128, 255, 256, 32767, 65535)
		near := wrapped(limit+w.Int64N(3)-1, w.bits)
		return w.choose(w.compare(x, wrapped(limit, w.bits)), integer(w.bits), x, near)
	case 0, 1:
		return w.value("%s i%d %s, %d", pick(w, "shl", "lshr", "ashr"), w.bits, x, w.IntN(w.bits))
	case 2:
		return w.choose(w.compare(x, y), integer(w.bits), pick(w, x, w.operand()), y)
	case 3:
		real := pick(w, "float", "double")
		small := w.value("sitofp i8 %s to %s", w.resize(x, w.bits, 8), real)
		scaled := w.value("%s %s %s, 1.5", pick(w, "fmul", "fadd", "fdiv"), real, small)
		return w.resizeBy("sext", w.value("fptosi %s %s to i32", real, scaled), 32, w.bits)
	case 4:
		return w.value("%s i1 %s to i%d", w.extension(), w.compare(x, y), w.bits)
	}
	return w.value("%s i%d %s, %s", pick(w, "add", "sub", "mul", "and", "or", "xor"), w.bits, x, y)
}

func (w *loopWriter) gather() string {
	x := w.recent()
	switch w.IntN(6) {
	case 0:
		return w.choose(w.compare("%total", x), integer(w.bits), "%total", x)
	case 1:
		sum := w.value("add i%d %%total, %s", w.bits, x)
		return w.choose(w.compare(x, w.operand()), integer(w.bits), sum, "%total")
	case 2:
		return w.value("%s i%d %%total, %s", pick(w, "add", "sub", "and", "or", "xor"), w.bits, x)
	case 3:
		return x
	case 4:
		return w.value("add i%d %%total, %s", w.bits, x)
	}
	return "%total"
}

// randomLoop has three arrays. They overlap in every way, or else lie apart and say so by noalias or by types.
func randomLoop(seed uint64) string {
	w := &loopWriter{writer: newWriter(seed)}
	w.bits, w.indexBits = pick(w, 8, 16, 32, 32, 32, 64), pick(w, 8, 32, 32, 64)
	apart, promise := 0, ""
	if w.oneIn(3) {
		apart, promise = 4096, pick(w, "noalias", "")
		w.tagged = promise == ""
	}
	for i := range w.elementBits {
		w.elementBits[i] = pick(w, w.bits, w.bits, w.elementBits[0]+8*(1-min(i, 1)), 8, 8, 16, 32, 64)
	}
	for range 1 + w.IntN(2) {
		for range 1 + w.IntN(2) {
			w.load()
		}
		for range w.IntN(4) {
			w.values = append(w.values, w.compute())
		}
		if w.IntN(4) > 0 {
			w.store()
		}
	}
	total := w.gather()
	step, conds, from, to := 1, []string{"slt", "ne", "sle"}, "from", "to"
	if w.IntN(4) == 0 {
		step, conds, from, to = -1, []string{"sgt", "ne", "sge"}, "to", "from"
	}
	cond, flags := pick(w, conds...), pick(w, "", "nsw")
	if w.indexBits == 8 {
		cond, flags = "ne", ""
	}
	var calls strings.Builder
	for call := range 8 {
		near, spread := 2560+w.IntN(64), pick(w, 1, 9, 70, 1000)
		first := pick(w, 0, 0, -5, 3, 100)
		fmt.Fprintf(&calls, "  %%r%d = call i64 @loop(", call)
		for array := range 3 {
			fmt.Fprintf(&calls, "ptr getelementptr (i8, ptr @memory, i64 %d), ", near+array*apart+w.IntN(spread))
		}
		last := first + w.IntN(pick(w, 5, 40, 140))
		fmt.Fprintf(&calls, "i%d %d, i%[1]d %[3]d, i64 %[4]d)\n", w.indexBits, first, last, w.Int64())
		fmt.Fprintf(&calls, "  store i64 %%r%d, ptr getelementptr (i64, ptr @memory, i64 %[1]d)\n", call)
	}
	return strings.NewReplacer(
		"INDEX", fmt.Sprint("i", w.indexBits), "VALUE", fmt.Sprint("i", w.bits), "FIRST", from, "LAST", to,
		"STEP", fmt.Sprint(step), "FLAGS", flags, "BODY", w.body.String(), "TOTAL", total, "CALLS", calls.String(),
		"COND", cond, "PROMISE", promise, "ENDS", pick(w, "%seed", "%i"),
	).Replace(loopFrame)
}

const loopFrame = `@memory = global [1792 x i64] zeroinitializer

define i64 @loop(ptr PROMISE %p0, ptr PROMISE %p1, ptr PROMISE %p2, INDEX %from, INDEX %to, i64 %k) noinline {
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
define i64 @stir() noinline {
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
  %more = icmp ult i64 %next, 1792
  br i1 %more, label %loop, label %done
done:
  ret i64 %mixed
}

define i64 @main() {
  call i64 @stir()
CALLS  %hash = call i64 @stir()
  ret i64 %hash
}

!0 = !{!3, !3, i64 0}
!1 = !{!4, !4, i64 0}
!2 = !{!5, !5, i64 0}
!3 = !{!"first", !6, i64 0}
!4 = !{!"second", !6, i64 0}
!5 = !{!"third", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C/C++ TBAA"}
`
