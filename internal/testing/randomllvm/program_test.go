package randomllvm

import (
	"fmt"
	"slices"
	"strings"
)

const (
	maxCounter = 40                   // every loop's counter stays from 0 to this
	regionSize = 8 * (maxCounter + 4) // so that a counter may index it
	recordSize = 48                   // of an object with only constant offsets
	maxRuns    = 300                  // of one statement in one call from main, roughly
)

type variable struct {
	slot  string
	width int
}

// programWriter writes a random program with no undefined behavior. Variables are stack slots,
// which the reader turns into phis, so control may go anywhere.
type programWriter struct {
	writer
	costs []int // by function: the most runs of any statement in a call

	entry      strings.Builder
	variables  []variable
	counters   []variable // of the enclosing loops
	tested     variable
	regions    []string
	pointers   []string // slots that hold a region's address
	targets    []string // labels that a jump may take: in this loop's body or an enclosing one
	unplaced   []string
	runs, cost int
}

func (w *programWriter) slot(typ, first string) string {
	name := "%" + w.label()
	fmt.Fprintf(&w.entry, "  %s = alloca %s\n  store %[2]s %s, ptr %[1]s\n", name, typ, first)
	return name
}

// jump and branch end a block and begin the next.
func (w *programWriter) jump(to, next string) { w.line("br label %%%s\n%s:", to, next) }

func (w *programWriter) branch(cond, yes, no, next string) {
	w.line("br i1 %s, label %%%s, label %%%s\n%s:", cond, yes, no, next)
}

func (w *programWriter) start(next string) { w.jump(next, next) }

func randomProgram(seed uint64) string {
	w := &programWriter{writer: newWriter(seed)}
	var text strings.Builder
	for range 1 + w.IntN(4) {
		w.function()
		const params = "i32 %a, i64 %b, ptr %p, ptr %q, ptr noalias %own"
		linkage, inlining := pick(w, "", "internal"), pick(w, "", "noinline", "alwaysinline")
		fmt.Fprintf(&text, "define %s i64 @f%d(%s) %s {\n", linkage, len(w.costs)-1, params, inlining)
		fmt.Fprintf(&text, "%s%s}\n\n", &w.entry, w.body)
	}
	fmt.Fprintf(&text, randomMain, len(w.costs)-1, regionSize+32, w.Int64())
	return text.String() + w.declarations()
}

func (w *programWriter) function() {
	w.entry.Reset()
	w.body.Reset()
	fmt.Fprintf(&w.entry, randomEntry, regionSize, recordSize, 2*w.IntN(10))
	w.regions = []string{"%p", "%q", pick(w, "%p", "%local", "%local"), pick(w, "%q", "%own", "@memory")}
	w.pointers = []string{w.slot("ptr", "%p"), w.slot("ptr", pick(w, w.regions...))}
	w.variables = []variable{{w.slot("i32", "%a"), 32}, {w.slot("i64", "%b"), 64}}
	for range 1 + w.IntN(12) {
		width := w.width()
		w.variables = append(w.variables, variable{w.slot(fmt.Sprint("i", width), w.constant(width)), width})
	}
	w.tested, w.targets, w.runs, w.cost = variable{}, []string{"exit"}, 1, 1
	w.scope(1 + w.IntN(4))
	w.start("exit")
	sum := "0"
	for _, v := range w.variables {
		if !w.oneIn(4) {
			sum = w.value("add i64 %s, %s", w.value("mul i64 %s, 31", sum), w.resize(w.read(v), v.width, 64))
		}
	}
	w.line("ret i64 %s", sum)
	w.costs = append(w.costs, w.cost)
}

// scope writes statements with labels of their own.
func (w *programWriter) scope(depth int) {
	outer, outerUnplaced := w.targets, w.unplaced
	w.unplaced = nil
	for range w.IntN(3) {
		w.unplaced = append(w.unplaced, w.label())
	}
	w.targets = slices.Concat(outer, w.unplaced)
	w.statements(depth)
	for _, label := range w.unplaced {
		w.start(label)
	}
	w.targets, w.unplaced = outer, outerUnplaced
}

func (w *programWriter) statements(depth int) {
	for range 1 + w.IntN(2+depth) {
		if len(w.unplaced) > 0 && w.oneIn(4) {
			w.start(w.unplaced[0])
			w.unplaced = w.unplaced[1:]
		}
		switch kind := w.IntN(10); {
		case depth == 0 || kind < 4:
			w.simpleStatement()
		case kind < 7:
			yes, no, done := w.label(), w.label(), w.label()
			w.branch(w.condition(w.IntN(2)), yes, no, yes)
			w.statements(w.IntN(depth))
			if w.jump(done, no); w.oneIn(2) {
				w.statements(depth - 1)
			}
			w.start(done)
		case kind == 7 || w.runs*maxCounter > 4*maxRuns:
			w.switchStatement(depth - 1)
		default:
			w.loop(w.IntN(depth))
		}
	}
}

func (w *programWriter) simpleStatement() {
	v := pick(w, w.variables...)
	switch w.IntN(18) {
	case 0, 1, 2, 3:
		width := pick(w, 8, 16, 32, 32, 64)
		w.line("store i%d %s, ptr %s, align 1", width, w.operand(width, 2), w.address(width/8))
	case 4:
		size := pick(w, 1, 3, 8, 12, 16, 32)
		if w.oneIn(2) {
			w.move(w.address(size), w.address(size), size)
		} else {
			w.fill(w.address(size), w.operand(8, 0), size)
		}
	case 5:
		w.line("store ptr %s, ptr %s", w.region(), pick(w, w.pointers...))
	case 6:
		old := w.value("load volatile i64, ptr @shared")
		w.line("store volatile i64 %s, ptr @shared", w.value("add i64 %s, %s", old, w.leaf(64)))
	case 7, 8:
		w.call(v)
	case 9:
		w.fuelledJump()
	case 10, 11:
		w.line("store i%d %s, ptr %s", v.width, w.constant(v.width), v.slot)
		w.tested = v
	case 12, 13:
		op := pick(w, "add", "add", "xor", "sub")
		updated := w.value("%s i%d %s, %s", op, v.width, w.read(v), w.operand(v.width, 2))
		w.line("store i%d %s, ptr %s", v.width, updated, v.slot)
	default:
		w.line("store i%d %s, ptr %s", v.width, w.expression(v.width, 1+w.IntN(3)), v.slot)
	}
}

func (w *programWriter) call(result variable) {
	callee := w.IntN(len(w.costs) + 1)
	if callee == len(w.costs) || w.runs*w.costs[callee] > maxRuns {
		return
	}
	w.cost = max(w.cost, w.runs*w.costs[callee])
	a, b := w.operand(32, 1), w.operand(64, 1)
	x := w.value("call i64 @f%d(i32 %s, i64 %s, ptr %s, ptr %s, ptr %%lent)", callee, a, b, w.region(), w.region())
	x = w.value("xor i64 %s, %s", x, w.value("load i64, ptr %%lent"))
	w.line("store i%d %s, ptr %s", result.width, w.resize(x, 64, result.width), result.slot)
}

// fuelledJump may go backward, and so only a few times in a call.
func (w *programWriter) fuelledJump() {
	try, next := w.label(), w.label()
	w.branch(w.condition(0), try, next, try)
	fuel := w.value("add nsw i32 %s, -1", w.value("load i32, ptr %%fuel"))
	w.line("store i32 %s, ptr %%fuel", fuel)
	w.branch(w.value("icmp sgt i32 %s, 0", fuel), pick(w, w.targets...), next, next)
}

func (w *programWriter) switchStatement(depth int) {
	labels, done := []string{w.label(), w.label(), w.label()}, w.label()
	x, cases := w.leaf(32), ""
	if w.oneIn(2) {
		x = w.below(x, 32, pick(w, 4, 7, 8))
	}
	for i, value := 0, w.IntN(4)-2; i < 1+w.IntN(12); i, value = i+1, value+pick(w, 1, 1, 1, 2, 50) {
		cases += fmt.Sprintf(" i32 %d, label %%%s", value, pick(w, labels...))
	}
	w.line("switch i32 %s, label %%%s [%s ]\n%s:", x, pick(w, done, labels[0]), cases, labels[0])
	for _, next := range append(labels[1:], done) {
		w.statements(w.IntN(depth + 1))
		w.jump(pick(w, next, done, done), next)
	}
}

// loop counts up or down, and tests first or last.
func (w *programWriter) loop(depth int) {
	width, trips, step := pick(w, 8, 32, 32, 32, 64, 64), pick(w, 2, 4, 8, maxCounter-8), pick(w, 1, 1, 1, 2, 3)
	counter := variable{w.slot(fmt.Sprint("i", width), "0"), width}
	first, bound := fmt.Sprint(w.IntN(3)), fmt.Sprint(trips)
	if w.oneIn(2) {
		bound = w.below(w.leaf(width), width, trips)
	}
	testsFirst := !w.oneIn(3)
	predicate, flags := pick(w, "slt", "slt", "ult", "sle", "ule"), pick(w, "nsw", "nsw", "nuw nsw", "")
	if w.oneIn(4) {
		first, bound, step, predicate, flags = bound, first, -step, pick(w, "sgt", "sge"), pick(w, "nsw", "")
	} else if step == 1 && first == "0" && testsFirst {
		predicate = pick(w, predicate, "ne")
	}
	head, body, latch, done := w.label(), w.label(), w.label(), w.label()
	test := func(next string) {
		w.branch(w.value("icmp %s i%d %s, %s", predicate, width, w.read(counter), bound), body, done, next)
	}
	w.line("store i%d %s, ptr %s", width, first, counter.slot)
	if w.start(head); testsFirst {
		test(body)
	} else {
		w.start(body)
	}
	counters, targets, runs := w.counters, w.targets, w.runs
	w.counters, w.targets = append(slices.Clip(counters), counter), append(slices.Clip(targets), latch, done)
	w.runs *= trips
	w.cost = max(w.cost, w.runs)
	w.scope(depth)
	w.counters, w.targets, w.runs = counters, targets, runs
	w.start(latch)
	next := w.value("add %s i%d %s, %d", flags, width, w.read(counter), step)
	w.line("store i%d %s, ptr %s", width, next, counter.slot)
	if testsFirst {
		w.jump(head, done)
	} else {
		test(done)
	}
}

const randomEntry = `  %%local = alloca [%[1]d x i8]
  %%lent = alloca [%[1]d x i8]
  %%record = alloca [%[2]d x i8]
  %%fuel = alloca i32
  store i32 %[3]d, ptr %%fuel
  call void @llvm.memmove.p0.p0.i64(ptr %%local, ptr %%q, i64 %[1]d, i1 false)
  call void @llvm.memset.p0.i64(ptr %%lent, i8 %[3]d, i64 %[1]d, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %%record, ptr %%p, i64 %[2]d, i1 false)
`

// main calls the last function with pointers that overlap in several ways, and hashes memory.
const randomMain = `@memory = internal global [%[2]d x i8] zeroinitializer
@other = global [%[2]d x i8] zeroinitializer
@hidden = internal global i64 5
@shared = global i64 7

define i64 @main() {
entry:
  %%own = alloca [%[2]d x i8]
  call void @llvm.memset.p0.i64(ptr %%own, i8 1, i64 %[2]d, i1 false)
  %%seed = call i64 @stir(i64 %[3]d)
  br label %%again
again:
  %%round = phi i64 [0, %%entry], [%%next, %%again]
  %%hash = phi i64 [%%seed, %%entry], [%%stirred, %%again]
  %%small = shl i64 %%round, 4
  %%b = ashr i64 %%hash, %%small
  %%high = ashr i64 %%hash, 61
  %%odd = trunc i64 %%round to i1
  %%wide = select i1 %%odd, i64 %%hash, i64 %%high
  %%a = trunc i64 %%wide to i32
  %%offset = shl i64 %%round, 2
  %%near = getelementptr i8, ptr @other, i64 %%offset
  %%last = icmp eq i64 %%round, 3
  %%q = select i1 %%last, ptr @memory, ptr %%near
  %%result = call i64 @f%[1]d(i32 %%a, i64 %%b, ptr @other, ptr %%q, ptr %%own) noinline
  %%owned = load i64, ptr %%own
  %%hidden = load i64, ptr @hidden
  %%shared = load i64, ptr @shared
  %%s1 = add i64 %%hash, %%result
  %%s2 = xor i64 %%s1, %%owned
  %%s3 = sub i64 %%s2, %%hidden
  %%s4 = xor i64 %%s3, %%shared
  %%stirred = call i64 @stir(i64 %%s4)
  %%next = add i64 %%round, 1
  br i1 %%last, label %%done, label %%again
done:
  ret i64 %%stirred
}

; It hashes both arrays, and fills them anew.
define internal i64 @stir(i64 %%start) noinline {
entry:
  br label %%loop
loop:
  %%i = phi i64 [0, %%entry], [%%next, %%loop]
  %%hash = phi i64 [%%start, %%entry], [%%mixed, %%loop]
  %%p = getelementptr i8, ptr @memory, i64 %%i
  %%q = getelementptr i8, ptr @other, i64 %%i
  %%x = load i64, ptr %%p, align 1
  %%y = load i64, ptr %%q, align 1
  %%sum = add i64 %%hash, %%x
  %%product = mul i64 %%sum, -7046029254386353131
  %%both = add i64 %%product, %%y
  %%top = lshr i64 %%both, 32
  %%mixed = xor i64 %%both, %%top
  store i64 %%mixed, ptr %%p, align 1
  store i64 %%product, ptr %%q, align 1
  %%next = add i64 %%i, 8
  %%more = icmp ult i64 %%next, %[2]d
  br i1 %%more, label %%loop, label %%done
done:
  ret i64 %%mixed
}

declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
`
