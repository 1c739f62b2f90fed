package randomllvm

import "fmt"

var randomWidths = []int{8, 8, 16, 32, 32, 32, 32, 32, 64, 64, 64, 64, 1, 7, 33, 65, 128}

func (w *programWriter) width() int { return pick(w, randomWidths...) }

// constant favors small numbers, powers of two and the ends of the range.
func (w *programWriter) constant(width int) string {
	v := int64(w.IntN(12) - 3)
	switch w.IntN(8) {
	case 0:
		v = 1<<w.IntN(min(width, 64)) - int64(w.IntN(2))
	case 1:
		v = 1<<min(width-1, 63) + int64(w.IntN(3)-1)
	case 2:
		v = w.Int64() >> w.IntN(64)
	}
	return wrapped(v, width)
}

func (w *programWriter) read(v variable) string { return w.value("load i%d, ptr %s", v.width, v.slot) }

// leaf reads a variable, most often one that needs no conversion or a loop's counter.
func (w *programWriter) leaf(width int) string {
	v := pick(w, w.variables...)
	for tries := 0; tries < 3 && v.width != width; tries++ {
		v = pick(w, w.variables...)
	}
	if len(w.counters) > 0 && w.oneIn(4) {
		v = pick(w, w.counters...)
	}
	return w.resize(w.read(v), v.width, width)
}

func (w *programWriter) operand(width, depth int) string {
	if w.oneIn(2) {
		return w.constant(width)
	}
	return w.expression(width, depth)
}

// expression computes an integer that is never poison.
func (w *programWriter) expression(width, depth int) string {
	if depth == 0 {
		return w.leaf(width)
	}
	switch w.IntN(14) {
	case 0:
		return w.leaf(width)
	case 1:
		from := w.width()
		return w.resize(w.expression(from, depth-1), from, width)
	case 2:
		return w.resize(w.condition(depth-1), 1, width)
	case 3:
		return w.choose(w.condition(depth-1), integer(width), w.operand(width, depth-1), w.operand(width, depth-1))
	case 4, 5:
		from := pick(w, 8, 16, 32, 32, 64)
		return w.resize(w.value("load i%d, ptr %s, align 1", from, w.address(from/8)), from, width)
	}
	x, y := w.expression(width, depth-1), w.operand(width, w.IntN(depth))
	switch w.IntN(12) {
	case 0, 1:
		return w.value("%s i%d %s, %s", pick(w, "shl", "lshr", "ashr"), width, x, w.below(y, width, width))
	case 2:
		return w.division(x, y, width)
	case 3, 4:
		return w.promise(x, y, width)
	case 5:
		return w.intrinsicOf(x, y, width)
	}
	return w.value("%s i%d %s, %s", pick(w, "add", "add", "sub", "mul", "and", "or", "xor"), width, x, y)
}

func (w *programWriter) below(x string, width, limit int) string {
	if limit&(limit-1) == 0 {
		return w.value("and i%d %s, %d", width, x, limit-1)
	}
	return w.value("urem i%d %s, %d", width, x, limit)
}

func (w *programWriter) intrinsicOf(x, y string, width int) string {
	name, args := pick(w, "smin", "smax", "umin", "umax", "usub.sat", "sadd.sat"), []string{x, y}
	switch w.IntN(6) {
	case 0:
		name, args = "ctpop", args[:1]
	case 1:
		name, args = pick(w, "fshl", "fshr"), []string{x, pick(w, x, y), y}
	}
	return w.intrinsic(name, fmt.Sprint("i", width), integer(width), args...)
}

// guarded gives what compute makes if safe holds, behind a branch, and otherwise fallback.
func (w *programWriter) guarded(safe, fallback string, width int, compute func() string) string {
	slot, then, done := w.slot(fmt.Sprint("i", width), "0"), w.label(), w.label()
	w.line("store i%d %s, ptr %s", width, fallback, slot)
	w.branch(safe, then, done, then)
	w.line("store i%d %s, ptr %s", width, compute(), slot)
	w.start(done)
	return w.read(variable{slot, width})
}

func (w *programWriter) division(x, y string, width int) string {
	op := pick(w, "udiv", "urem", "sdiv", "srem")
	safe := w.value("icmp ne i%d %s, 0", width, y)
	if op[0] == 's' {
		safe = w.value("and i1 %s, %s", safe, w.value("icmp ne i%d %s, -1", width, y))
	}
	return w.guarded(safe, x, width, func() string { return w.value("%s i%d %s, %s", op, width, x, y) })
}

// promise computes with nsw or nuw, and where that gives poison uses something else: often the same
// operation without the promise.
func (w *programWriter) promise(x, y string, width int) string {
	op, sign := pick(w, "add", "add", "sub", "mul"), pick(w, "s", "s", "u")
	pair := fmt.Sprintf("{i%d, i1}", width)
	both := w.intrinsic(sign+op+".with.overflow", pair, integer(width), x, y)
	overflows := w.value("extractvalue %s %s, 1", pair, both)
	fallback := x
	if w.oneIn(2) {
		fallback = w.value("%s i%d %s, %s", op, width, x, y)
	}
	compute := func() string { return w.value("%s n%sw i%d %s, %s", op, sign, width, x, y) }
	if w.oneIn(2) {
		return w.guarded(w.value("xor i1 %s, true", overflows), fallback, width, compute)
	}
	return w.choose(overflows, integer(width), fallback, compute())
}

// condition often repeats an earlier test of a variable, with the same or a nearby bound.
func (w *programWriter) condition(depth int) string {
	predicate := w.predicate()
	switch w.IntN(9) {
	case 0:
		if depth > 0 {
			return w.value("%s i1 %s, %s", pick(w, "and", "or", "xor"), w.condition(depth-1), w.condition(depth-1))
		}
	case 1:
		if depth > 0 {
			shortCircuit := pick(w, "select i1 %s, i1 %s, i1 false", "select i1 %s, i1 true, i1 %s")
			return w.value(shortCircuit, w.condition(depth-1), w.condition(depth-1))
		}
	case 2, 3, 4:
		if w.tested.slot == "" || w.oneIn(3) {
			w.tested = pick(w, w.variables...)
		}
		return w.value("icmp %s i%d %s, %s", predicate, w.tested.width, w.read(w.tested), w.operand(w.tested.width, 0))
	case 5:
		x, y := w.value("sitofp i32 %s to double", w.leaf(32)), w.value("uitofp i16 %s to double", w.leaf(16))
		x = w.value("%s double %s, %s", pick(w, "fadd", "fsub", "fmul", "fdiv"), x, pick(w, x, y, "2.0", "0.0"))
		return w.value("fcmp %s double %s, %s", pick(w, "oeq", "une", "olt", "uge", "ogt", "ule", "ord"), x, y)
	}
	width := w.width()
	return w.value("icmp %s i%d %s, %s", predicate, width, w.expression(width, depth), w.operand(width, depth))
}

// region is the start of regionSize bytes.
func (w *programWriter) region() string {
	if w.oneIn(3) {
		return w.value("load ptr, ptr %s", pick(w, w.pointers...))
	}
	return pick(w, w.regions...)
}

// address is that of size bytes, which are at most 32.
func (w *programWriter) address(size int) string {
	at := func(base string, index any) string {
		return w.value("getelementptr inbounds [%d x i8], ptr %s, i64 %v", size, base, index)
	}
	switch kind := w.IntN(8); {
	case kind == 0 && size <= 8:
		return pick(w, "@hidden", "@shared")
	case kind == 1:
		return w.value("getelementptr i8, ptr %s, i64 %d", w.region(), w.IntN(20))
	case kind == 2:
		return w.value("getelementptr inbounds i8, ptr %%record, i64 %d", w.IntN((recordSize-size)/4+1)*4)
	case kind == 3:
		return at(w.region(), w.value("zext i32 %s to i64", w.below(w.leaf(32), 32, 4)))
	case kind < 7 && len(w.counters) > 0 && size <= 8:
		counter := pick(w, w.counters...)
		index := w.value("add nsw i%d %s, %d", counter.width, w.read(counter), w.IntN(3))
		return at(w.region(), w.resize(index, counter.width, 64))
	}
	return at(w.region(), w.IntN(3))
}
