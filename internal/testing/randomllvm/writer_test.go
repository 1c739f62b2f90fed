package randomllvm

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// writer is what the generators share: their choices, names and text.
type writer struct {
	*rand.Rand
	body     *strings.Builder
	names    int
	declared map[string]bool
}

func newWriter(seed uint64) writer {
	return writer{Rand: rand.New(rand.NewPCG(seed, 0)), body: new(strings.Builder), declared: map[string]bool{}}
}

func pick[T any](r interface{ IntN(int) int }, choices ...T) T { return choices[r.IntN(len(choices))] }

func (w *writer) oneIn(n int) bool { return w.IntN(n) == 0 }

// word favors small numbers, powers of two and the ends of ranges.
func (w *writer) word() int64 {
	bit, small, random := int64(1)<<w.IntN(64), w.Int64N(pick[int64](w, 9, 50)), int64(w.Uint64())
	return pick(w, 0, 1, -1, small, small, bit, bit-1, -bit, 0xff, 0xffff, 1<<31, 1<<32-1, 1<<63-1, random, random)
}

// wrapped spells v as a constant of so many bits.
func wrapped(v int64, bits int) string {
	spare := max(64-bits, 0)
	return fmt.Sprint(v << spare >> spare)
}

func (w *writer) predicate() string {
	return pick(w, "eq", "ne", "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
}

func (w *writer) extension() string { return pick(w, "zext", "sext") }

func (w *writer) line(format string, args ...any) { fmt.Fprintf(w.body, "  "+format+"\n", args...) }

func (w *writer) label() string {
	w.names++
	return fmt.Sprint("n", w.names)
}

func (w *writer) value(format string, args ...any) string {
	name := "%" + w.label()
	w.line("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

// choose writes a select of values of type t.
func (w *writer) choose(cond string, t shape, yes, no string) string {
	return w.value("select i1 %s, %v %s, %[2]v %[4]s", cond, t, yes, no)
}

// resizeBy cuts an integer, or extends it in the given way.
func (w *writer) resizeBy(extend, x string, from, to int) string {
	switch {
	case from == to:
		return x
	case from > to:
		extend = "trunc"
	}
	return w.value("%s i%d %s to i%d", extend, from, x, to)
}

func (w *writer) resize(x string, from, to int) string { return w.resizeBy(w.extension(), x, from, to) }

// intrinsic declares and calls one whose arguments have the type t, but for a last "i1 false".
func (w *writer) intrinsic(name, result string, t shape, args ...string) string {
	name = "@llvm." + name + "." + t.suffix()
	var types, typed []string
	for _, arg := range args {
		if arg == "i1 false" {
			types, typed = append(types, "i1"), append(typed, arg)
		} else {
			types, typed = append(types, t.String()), append(typed, t.String()+" "+arg)
		}
	}
	w.declared[fmt.Sprintf("declare %s %s(%s)\n", result, name, strings.Join(types, ", "))] = true
	return w.value("call %s %s(%s)", result, name, strings.Join(typed, ", "))
}

// move and fill copy and set so many bytes.
func (w *writer) move(to, from string, size int) {
	w.line("call void @llvm.memmove.p0.p0.i64(ptr %s, ptr %s, i64 %d, i1 false)", to, from, size)
}

func (w *writer) fill(to, value string, size int) {
	w.line("call void @llvm.memset.p0.i64(ptr %s, i8 %s, i64 %d, i1 false)", to, value, size)
}

func (w *writer) declarations() string { return strings.Join(slices.Sorted(maps.Keys(w.declared)), "") }

// shape is a scalar or vector type of LLVM IR.
type shape struct {
	bits, lanes int
	float       bool
}

func integer(bits int) shape { return shape{bits: bits} }

func (t shape) elem() shape { return shape{bits: t.bits, float: t.float} }

// of is a type with t's lanes and elem's elements.
func (t shape) of(elem shape) shape { return shape{elem.bits, t.lanes, elem.float} }

func (t shape) String() string {
	switch {
	case t.lanes != 0:
		return fmt.Sprintf("<%d x %v>", t.lanes, t.elem())
	case t.float:
		return map[int]string{32: "float", 64: "double", 80: "x86_fp80"}[t.bits]
	}
	return fmt.Sprintf("i%d", t.bits)
}

// suffix spells t in an intrinsic's name.
func (t shape) suffix() string {
	name := map[bool]string{false: "i", true: "f"}[t.float] + fmt.Sprint(t.bits)
	if t.lanes != 0 {
		return fmt.Sprintf("v%d%s", t.lanes, name)
	}
	return name
}
