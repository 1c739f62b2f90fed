package randomllvm

import (
	_ "embed"
	"fmt"
	"strings"
)

//go:embed testdata/support.ll
var support string

// expressionWriter writes functions of three words that compute a random expression, free of poison,
// and return a hash of it. They are trees with some sharing, as the selector's patterns are.
type expressionWriter struct {
	writer
	made     map[shape][]string
	counters []string // of the loops so far, with their types; none is above 12
	block    string
	floats   bool
}

const memoryBytes = 256

func (w *expressionWriter) function(name string, vectors bool) {
	w.made, w.block = map[shape][]string{}, "%entry"
	fmt.Fprintf(w.body, "define i64 @%s(i64 %%a, i64 %%b, i64 %%c) {\nentry:\n", name)
	w.line("%%m = alloca [%d x i8], align 16", memoryBytes)
	w.line("call void @fill(ptr %%m, i64 %%a, i64 %%b, i64 %%c)")
	t := w.scalarType()
	if vectors {
		t = w.vectorType()
	}
	result := w.expression(t, 1+w.IntN(4))
	if t.float {
		isNaN := w.value("fcmp uno %v %s, %[2]s", t, result)
		result = w.chooseLanes(isNaN, t, "zeroinitializer", result)
	}
	if t.lanes == 0 && !t.float {
		result = w.convert(result, t, integer(64), w.IntN(2) == 0)
	} else {
		w.line("store %v %s, ptr %%m, align 16", t, result)
		result = "0"
	}
	w.line("ret i64 %s\n}", w.value("call i64 @hash(ptr %%m, i64 %s)", result))
}

// chooseLanes is choose with a condition for each lane.
func (w *expressionWriter) chooseLanes(cond string, t shape, yes, no string) string {
	return w.value("select %v %s, %v %s, %[3]v %[5]s", t.of(integer(1)), cond, t, yes, no)
}

func (w *expressionWriter) integerType() shape {
	return integer(pick(w, 1, 8, 8, 16, 16, 32, 32, 32, 64, 64, 64, 1+w.IntN(64)))
}

func (w *expressionWriter) scalarType() shape {
	if w.floats && w.IntN(4) == 0 {
		return shape{bits: pick(w, 32, 64, 80), float: true}
	}
	return w.integerType()
}

func (w *expressionWriter) vectorType() shape {
	t := w.laneType()
	t.lanes = max(2, pick(w, 32, 64, 128, 128, 128, 256, 256, 512)/t.bits)
	return t
}

func (w *expressionWriter) laneType() shape {
	if w.floats && w.IntN(3) == 0 {
		return shape{bits: pick(w, 32, 64), float: true}
	}
	return integer(8 << w.IntN(4))
}

// relative is a random type with as many lanes as t.
func (w *expressionWriter) relative(t shape) shape {
	if t.lanes == 0 {
		return w.scalarType()
	}
	if elem := w.laneType(); elem.bits*t.lanes <= 8*memoryBytes/2 {
		return t.of(elem)
	}
	return t.of(integer(8))
}

func (w *expressionWriter) splat(t shape, k int64) string {
	return w.constantOf(t, func() int64 { return k })
}

func (w *expressionWriter) constantOf(t shape, next func() int64) string {
	if t.lanes == 0 {
		return wrapped(next(), t.bits)
	}
	lanes := make([]string, t.lanes)
	for i := range lanes {
		lanes[i] = t.elem().String() + " " + w.constantOf(t.elem(), next)
	}
	return "<" + strings.Join(lanes, ", ") + ">"
}

func (w *expressionWriter) constant(t shape) string {
	switch {
	case t.float:
		return w.convert(w.constant(t.of(integer(32))), t.of(integer(32)), t, true)
	case w.IntN(2) == 0:
		return w.splat(t, w.word())
	}
	return w.constantOf(t, func() int64 { return w.word() })
}

func (w *expressionWriter) address(depth int) string {
	address := "%m"
	if len(w.counters) > 0 && w.IntN(2) == 0 {
		address = w.value("getelementptr i%d, ptr %%m, %s", 8<<w.IntN(3), pick(w, w.counters...))
	} else if w.IntN(2) == 0 {
		t := integer(pick(w, 32, 64))
		index := w.value("and %v %s, 7", t, w.expression(t, depth))
		address = w.value("getelementptr i%d, ptr %%m, %v %s", 8<<w.IntN(4), t, index)
	}
	return w.value("getelementptr i8, ptr %s, i64 %d", address, w.IntN(40))
}

func (w *expressionWriter) leaf(t shape) string {
	switch choice := w.IntN(8); {
	case choice < 2 && len(w.made[t]) > 0:
		return pick(w, w.made[t]...)
	case choice == 2:
		return w.constant(t)
	case t.bits == 80:
		return w.convert(w.leaf(integer(64)), integer(64), t, w.IntN(2) == 0)
	case t.bits%8 == 0 && (choice < 5 || t.lanes != 0 || t.float):
		return w.value("load %v, ptr %s, align 1", t, w.address(0))
	}
	return w.convert(pick(w, "%a", "%b", "%c"), integer(64), t, false)
}

func (w *expressionWriter) convert(v string, from, to shape, signed bool) string {
	var op string
	switch {
	case from == to:
		return v
	case from.float && to.float:
		op = map[bool]string{true: "fpext", false: "fptrunc"}[from.bits < to.bits]
	case to.float:
		op = map[bool]string{true: "sitofp", false: "uitofp"}[signed]
	case from.float:
		return w.floatToInt(v, from, to, signed)
	case from.bits > to.bits:
		op = "trunc"
	default:
		op = map[bool]string{true: "sext", false: "zext"}[signed]
	}
	return w.value("%s %v %s to %v", op, from, v, to)
}

// floatToInt replaces a value that is out of range by zero first.
func (w *expressionWriter) floatToInt(v string, from, to shape, signed bool) string {
	words, flags := from.of(integer(64)), from.of(integer(1))
	op, low, high := "fptoui", int64(0), int64(uint64(1)<<(to.bits-1)/2*3)
	if signed {
		op, low, high = "fptosi", -1<<(to.bits-1), 1<<(to.bits-1)
	}
	above := w.value("fcmp ogt %v %s, %s", from, v, w.convert(w.splat(words, low), words, from, true))
	below := w.value("fcmp olt %v %s, %s", from, v, w.convert(w.splat(words, high), words, from, false))
	safe := w.chooseLanes(w.value("and %v %s, %s", flags, above, below), from, v, "zeroinitializer")
	return w.value("%s %v %s to %v", op, from, safe, to)
}
