package gvn

import (
	"fmt"
	"strings"

	"pablo/graph"
)

// This file is the formal statement of what integer operations, flags and poison mean.
// docs/architecture.md has it in words.

// A symbolic value is SMT-LIB text for its bits, and for whether it is poison.
type symbolic struct {
	bits, poison string
	width        int64
}

// A query asks whether one instance of a rule is right.
type query struct {
	instance
	text    strings.Builder
	names   int
	values  map[graph.Node]symbolic
	flags   map[graph.Node]string // as numbers
	conds   map[graph.Node]string
	numbers map[*term]string
	traps   []string
	amounts []symbolic // the unknown constants by which the pattern shifts
}

func sexp(parts ...string) string { return "(" + strings.Join(parts, " ") + ")" }

func bitVector(v, width int64) string {
	return resize(fmt.Sprintf("#x%016x", uint64(v)), 64, width, "sign_extend")
}

func resize(v string, from, to int64, extend string) string {
	if to <= from {
		return fmt.Sprintf("((_ extract %d 0) %s)", to-1, v)
	}
	return fmt.Sprintf("((_ %s %d) %s)", extend, to-from, v)
}

func isSet(v string, width int64) string { return sexp("distinct", v, bitVector(0, width)) }

func asBits(formula string, width int64) string {
	return sexp("ite", formula, bitVector(-1, width), bitVector(0, width))
}

func sortOf(width int64) string {
	if width == 0 {
		return "Bool"
	}
	return fmt.Sprintf("(_ BitVec %d)", width)
}

// declare makes an unknown of the width, or a Bool for 0.
func (q *query) declare(width int64) string {
	q.names++
	fmt.Fprintf(&q.text, "(declare-const v%d %s)\n", q.names, sortOf(width))
	return fmt.Sprint("v", q.names)
}

func (q *query) define(width int64, value string) string {
	q.names++
	fmt.Fprintf(&q.text, "(define-fun v%d () %s %s)\n", q.names, sortOf(width), value)
	return fmt.Sprint("v", q.names)
}

func (q *query) assume(formula string) { fmt.Fprintln(&q.text, sexp("assert", formula)) }

var smtOps = map[graph.Op]string{
	graph.Add: "bvadd", graph.AddPtr: "bvadd", graph.Sub: "bvsub", graph.Mul: "bvmul",
	graph.UDiv: "bvudiv", graph.SDiv: "bvsdiv", graph.URem: "bvurem", graph.SRem: "bvsrem",
	graph.And: "bvand", graph.Or: "bvor", graph.Xor: "bvxor",
	graph.Shl: "bvshl", graph.ShlOrZero: "bvshl", graph.LShr: "bvlshr", graph.AShr: "bvashr",
	graph.UMin: "bvult", graph.UMax: "bvugt", graph.SMin: "bvslt", graph.SMax: "bvsgt",
	graph.Zext: "zero_extend", graph.Sext: "sign_extend",
}

func holds(c graph.Cond, a, b string) string {
	if c <= graph.Ne {
		return sexp([]string{"=", "distinct"}[c], a, b)
	}
	return sexp("bv"+c.String(), a, b)
}

// bitsOf is the value of an operation. If cond is set, it is a number that stands for h.aux.
func bitsOf(h head, cond string, width int64, v []symbolic) string {
	a, b, from := v[0].bits, v[min(1, len(v)-1)].bits, v[0].width
	slice := func(high, low int64) string { return fmt.Sprintf("((_ extract %d %d) %s)", high, low, a) }
	switch h.op {
	case graph.Cmp:
		formula := holds(graph.Cond(h.aux), a, b)
		for c := graph.Ne; cond != "" && c <= graph.Sgt; c++ {
			formula = sexp("ite", sexp("=", cond, bitVector(int64(c), 64)), holds(c, a, b), formula)
		}
		return asBits(formula, width)
	case graph.Overflows: // of a signed sum
		return asBits(differsIfWider("bvadd", "sign_extend", a, b, from), width)
	case graph.Select:
		return sexp("ite", isSet(a, from), b, v[2].bits)
	case graph.UMin, graph.UMax, graph.SMin, graph.SMax:
		return sexp("ite", sexp(smtOps[h.op], a, b), a, b)
	case graph.Zext, graph.Sext, graph.Trunc, graph.Bitcast, graph.Freeze:
		return resize(a, from, width, smtOps[h.op])
	case graph.FunnelL, graph.FunnelR:
		by := sexp("bvurem", v[2].bits, bitVector(width, width))
		rest := sexp("bvsub", bitVector(width, width), by)
		if h.op == graph.FunnelR {
			by, rest = rest, by
		}
		return sexp("bvor", sexp("bvshl", a, by), sexp("bvlshr", b, rest))
	case graph.ByteSwap:
		swapped := slice(7, 0)
		for low := int64(8); low < width; low += 8 {
			swapped = sexp("concat", swapped, slice(low+7, low))
		}
		return swapped
	case graph.TrailingZeros:
		count := bitVector(width, width)
		for bit := width - 1; bit >= 0; bit-- {
			count = sexp("ite", isSet(slice(bit, bit), 1), bitVector(bit, width), count)
		}
		return count
	}
	return sexp(smtOps[h.op], a, b)
}

// differsIfWider says that an operation on extended operands is not the extension of its result.
func differsIfWider(op, extend, a, b string, width int64) string {
	wide := width + 1
	if op == "bvmul" {
		wide = 2 * width
	}
	wider := func(v string) string { return resize(v, width, wide, extend) }
	return sexp("distinct", sexp(op, wider(a), wider(b)), wider(sexp(op, a, b)))
}

// breaks says that an operation with the result r does not keep the promise.
func breaks(promise graph.Flags, op graph.Op, r symbolic, v []symbolic) string {
	a, b := v[0].bits, v[len(v)-1].bits
	extend, shiftBack := "zero_extend", "bvlshr"
	if promise == graph.NoSignedWrap {
		extend, shiftBack = "sign_extend", "bvashr"
	}
	switch op {
	case graph.AddPtr: // one object, of any extent, stands for whichever the address points into
		return sexp("not", sexp("and", sexp("inObject", resize(a, r.width, 64, extend)),
			sexp("inObject", resize(r.bits, r.width, 64, extend))))
	case graph.Zext:
		return sexp("bvslt", a, bitVector(0, v[0].width))
	case graph.Trunc:
		return sexp("distinct", a, resize(r.bits, r.width, v[0].width, extend))
	case graph.Shl:
		return sexp("distinct", a, sexp(shiftBack, r.bits, b))
	case graph.LShr, graph.AShr:
		return sexp("distinct", a, sexp("bvshl", r.bits, b))
	case graph.UDiv, graph.SDiv:
		return sexp("distinct", a, sexp("bvmul", r.bits, b))
	}
	return differsIfWider(smtOps[op], extend, a, b, r.width)
}

const prelude = `(declare-const objectStart (_ BitVec 64)) (declare-const objectEnd (_ BitVec 64))
(define-fun inObject ((p (_ BitVec 64))) Bool (and (bvule objectStart p) (bvule p objectEnd)))
`

// apply gives the meaning of a node, and adds to q.traps.
func (q *query) apply(h head, cond, flags string, width int64, v []symbolic) symbolic {
	r := symbolic{bits: q.define(width, bitsOf(h, cond, width, v)), width: width}
	a, b := v[0], v[min(1, len(v)-1)]
	is := func(v symbolic, k int64) string { return sexp("=", v.bits, bitVector(k, v.width)) }
	poison := []string{"or", "false"}
	for _, operand := range v {
		poison = append(poison, operand.poison)
	}
	switch op := h.op; {
	case op == graph.Freeze:
		return symbolic{sexp("ite", a.poison, q.declare(width), a.bits), "false", width}
	case op == graph.Select:
		poison = []string{"or", a.poison, sexp("ite", is(a, 0), v[2].poison, b.poison)}
	case width == 1 && (op == graph.And || op == graph.Or):
		open := func(v symbolic) string { return sexp("or", v.poison, is(v, truth(op == graph.And))) }
		poison = []string{"or", sexp("and", a.poison, open(b)), sexp("and", b.poison, open(a))}
	case op == graph.Shl || op == graph.LShr || op == graph.AShr:
		poison = append(poison, sexp("bvuge", b.bits, bitVector(width, width)))
	case op == graph.UDiv || op == graph.URem:
		q.traps = append(q.traps, b.poison, is(b, 0))
	case op == graph.SDiv || op == graph.SRem:
		least := sexp("=", a.bits, sexp("bvshl", bitVector(1, width), bitVector(width-1, width)))
		q.traps = append(q.traps, b.poison, is(b, 0), sexp("and", is(b, -1), sexp("or", a.poison, least)))
	}
	for left := possibleFlags[h.op]; left != 0 && flags != ""; left &= left - 1 {
		promise := left & -left
		made := isSet(sexp("bvand", flags, bitVector(int64(promise), 64)), 64)
		poison = append(poison, sexp("and", made, breaks(promise, h.op, r, v)))
	}
	r.poison = q.define(0, sexp(poison...))
	return r
}

// unknown is the value of a variable. A constant is never poison.
func (q *query) unknown(t *term, typ graph.Type) graph.Node {
	n, width := q.g.Param(q.g.Len(), typ), typ.Bits()
	v := symbolic{q.declare(width), "false", width}
	switch t.kind {
	case variable:
		v.poison = q.declare(0)
	case constant:
		q.assume(sexp("not", isHuge(v)))
	}
	q.values[n] = v
	return n
}

func isHuge(v symbolic) string {
	return sexp("distinct", v.bits, resize(resize(v.bits, v.width, 64, "sign_extend"), 64, v.width, "sign_extend"))
}

func (q *query) valueOf(n graph.Node) symbolic {
	if v, ok := q.g.Int(n); ok {
		return symbolic{bitVector(v, q.g.Type(n).Bits()), "false", q.g.Type(n).Bits()}
	}
	return q.values[n]
}

// patternNode is an operation of the pattern. It may have any flags besides those that are asked for.
func (q *query) patternNode(t *term, h head, typ graph.Type, operands []graph.Node) graph.Node {
	n := q.g.Add(h.op, typ, h.aux, graph.None, operands...)
	q.flags[n] = sexp("bvand", q.declare(64), bitVector(int64(possibleFlags[h.op]), 64))
	if t.flags != nil {
		q.flags[n] = sexp("bvor", q.flags[n], q.numberOf(t.flags))
	}
	if t.cond != nil {
		q.conds[n] = resize(q.declare(4), 4, 64, "zero_extend")
		q.assume(sexp("bvule", q.conds[n], bitVector(int64(graph.Sgt), 64)))
	}
	var v []symbolic
	for _, in := range operands {
		v = append(v, q.valueOf(in))
	}
	if h.op >= graph.Shl && h.op <= graph.AShr && t.args[1].kind == constant {
		q.amounts = append(q.amounts, v[1])
	}
	q.values[n] = q.apply(h, q.conds[n], q.flags[n], typ.Bits(), v)
	return n
}

// resultOf mirrors match.build.
func (q *query) resultOf(t *term, want graph.Type) symbolic {
	if t.kind == variable || t.kind == anyConstant {
		return q.valueOf(q.bound[t.slot])
	} else if t.kind != operation {
		return symbolic{resize(q.numberOf(t), 64, want.Bits(), "sign_extend"), "false", want.Bits()}
	}
	var v []symbolic
	for at, arg := range t.args {
		v = append(v, q.resultOf(arg, q.operandType(t, at, want)))
	}
	return q.apply(t.head(q.member), q.numberOf(t.cond), q.numberOf(t.flags), want.Bits(), v)
}

// numberOf mirrors match.number.
func (q *query) numberOf(t *term) string {
	if t == nil || q.numbers[t] != "" {
		return q.numbers[t]
	}
	var text string
	switch n := q.bound[t.slot]; {
	case t.kind == computed:
		var v []symbolic
		for _, arg := range t.args {
			v = append(v, symbolic{bits: q.numberOf(arg), width: 64})
		}
		text = bitsOf(t.head(q.member), "", 64, v)
	case t.kind == constant && q.conds[n] != "":
		text = q.conds[n]
	case t.kind == constant && n != graph.None:
		text = resize(q.values[n].bits, q.values[n].width, 64, "sign_extend")
	case t.kind == flagsFact:
		text = q.flags[n]
	case t.kind == hugeFact:
		text = asBits(isHuge(q.values[n]), 64)
	case t.kind == soleFact:
		text = asBits(q.declare(0), 64)
	case t.kind == opFact:
		text = q.declare(64)
	case t.kind == zerosFact || t.kind == onesFact:
		text = q.knownBits(t.kind, q.valueOf(n))
	default:
		text = bitVector(q.number(t), 64)
	}
	q.numbers[t] = q.define(64, text)
	return q.numbers[t]
}

// knownBits is any mask of bits that v has as zeros, or as ones, unless it is poison.
func (q *query) knownBits(which kind, v symbolic) string {
	size := min(v.width, 64)
	mask, others := q.declare(size), v.bits
	if which == onesFact {
		others = sexp("bvnot", others)
	}
	wrong := isSet(sexp("bvand", resize(mask, size, v.width, "sign_extend"), others), v.width)
	q.assume(sexp("or", v.poison, sexp("not", wrong)))
	return resize(mask, size, 64, "sign_extend")
}
