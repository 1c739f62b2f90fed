package randomllvm

import (
	"fmt"
	"slices"
	"strings"
)

const variables = 4

// branchWriter writes a function of narrow variables, in which tests often decide one another.
// Control may go anywhere, and each jump back uses up fuel.
type branchWriter struct {
	writer
	values   []string     // the variables, then the fuel
	incoming [][][]string // by block and variable: a phi's pairs
}

func (w *branchWriter) variable() string { return w.values[w.IntN(variables)] }
func (w *branchWriter) constant() string {
	return pick(w, "0", "0", "1", "1", "-1", "2", "3", "7", "15", "100", "127", "-128", "-5")
}
func (w *branchWriter) operand() string { return pick(w, w.variable(), w.constant()) }

func (w *branchWriter) comparison() string {
	x := w.variable()
	if w.IntN(4) == 0 {
		x = w.value("add i8 %s, %s", x, pick(w, "1", "-1", w.constant()))
	}
	cond, y := w.predicate(), w.operand()
	if w.IntN(6) == 0 {
		extend := func(v string) string { return w.value("%s i8 %s to i32", w.extension(), v) }
		return w.value("icmp %s i32 %s, %s", cond, extend(x), extend(y))
	}
	return w.value("icmp %s i8 %s, %s", cond, x, y)
}

func (w *branchWriter) condition() string {
	if w.IntN(5) == 0 {
		return w.value("%s i1 %s, %s", pick(w, "and", "or"), w.comparison(), w.comparison())
	}
	return w.comparison()
}

func (w *branchWriter) update(old string) string {
	switch w.IntN(12) {
	case 0:
		return w.constant()
	case 1:
		op := pick(w, "sdiv", "srem", "udiv", "urem", "ashr", "lshr", "shl")
		return w.value("%s i8 %s, %s", op, w.variable(), pick(w, "2", "3", "7"))
	case 2:
		return w.value("%s i8 %s, %s", pick(w, "udiv", "urem"), w.variable(), w.value("or i8 %s, 1", w.variable()))
	case 3:
		return w.value("select i1 %s, i8 %s, i8 %s", w.condition(), w.operand(), w.operand())
	case 4:
		return w.intrinsic(pick(w, "smin", "smax", "umin", "umax"), "i8", integer(8), w.variable(), w.operand())
	case 5:
		return w.value("trunc i32 %s to i8", w.value("lshr i32 %s, 4", w.value("sext i8 %s to i32", w.variable())))
	case 6:
		w.line("store i8 %s, ptr %s", w.variable(), pick(w, "@a", "@b"))
		return w.value("load i8, ptr %s", pick(w, "@a", "@b"))
	case 7, 8:
		return w.value("add i8 %s, %s", old, pick(w, "1", "-1"))
	}
	return w.value("%s i8 %s, %s", pick(w, "add", "sub", "mul", "and", "and", "or", "xor"), w.variable(), w.operand())
}

// edge records what flows from one block to another, and returns the label.
func (w *branchWriter) edge(from string, to int) string {
	for i, v := range w.values {
		w.incoming[to][i] = append(w.incoming[to][i], fmt.Sprintf("[%s, %%%s]", v, from))
	}
	return fmt.Sprintf("label %%b%d", to)
}

func (w *branchWriter) block(b, last int) {
	for range w.IntN(3) {
		i := w.IntN(variables)
		w.values[i] = w.update(w.values[i])
	}
	label, other := fmt.Sprint("b", b), min(b+2+w.IntN(3), last)
	switch cond := w.condition(); {
	case w.IntN(4) == 0:
		w.values[variables] = w.value("add i8 %s, -1", w.values[variables])
		cond = w.value("and i1 %s, %s", cond, w.value("icmp sgt i8 %s, 0", w.values[variables]))
		w.values[variables] = w.intrinsic("smax", "i8", integer(8), w.values[variables], "0")
		w.line("br i1 %s, %s, %s", cond, w.edge(label, max(0, b-w.IntN(4))), w.edge(label, b+1))
	case other == b+1 || w.IntN(6) == 0:
		w.line("br %s", w.edge(label, b+1))
	case w.IntN(8) == 0:
		w.line("switch i8 %s, %s [i8 %s, %s]", w.variable(), w.edge(label, other), w.constant(), w.edge(label, b+1))
	default:
		w.line("br i1 %s, %s, %s", cond, w.edge(label, b+1), w.edge(label, other))
	}
}

func (w *branchWriter) function() string {
	last := 2 + w.IntN(14)
	w.values = []string{"%x", "%y", "%z", "0", "20"}
	for range last + 1 {
		w.incoming = append(w.incoming, make([][]string, variables+1))
	}
	var out strings.Builder
	out.WriteString("@a = global i8 0\n@b = global i8 0\n")
	fmt.Fprintf(&out, "define i64 @f(i8 %%x, i8 %%y, i8 %%z) {\nentry:\n  br %s\n", w.edge("entry", 0))
	bodies := make([]strings.Builder, last+1)
	for b := range bodies {
		for i := range w.values {
			w.values[i] = fmt.Sprintf("%%v%d.%d", i, b)
		}
		if w.body = &bodies[b]; b < last {
			w.block(b, last)
		}
	}
	sum := "0"
	for _, v := range slices.Concat(w.values, []string{w.value("load i8, ptr @a"), w.value("load i8, ptr @b")}) {
		sum = w.value("add i64 %s, %s", w.value("mul i64 %s, 257", sum), w.value("sext i8 %s to i64", v))
	}
	w.line("ret i64 %s\n}", sum)
	for b := range bodies {
		fmt.Fprintf(&out, "b%d:\n", b)
		for i, pairs := range w.incoming[b] {
			fmt.Fprintf(&out, "  %%v%d.%d = phi i8 %s\n", i, b, strings.Join(pairs, ", "))
		}
		out.WriteString(bodies[b].String())
	}
	return out.String() + w.declarations()
}
