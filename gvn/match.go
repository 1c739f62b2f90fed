package gvn

import (
	"math"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"pablo/graph"
	"pablo/internal/ir/eval"
)

// A rule replaces a node that matches its pattern by its result, if all its conditions hold.
type rule struct {
	name            string
	pattern, result *term
	where           []*term
}

func (r *rule) members() int { return max(r.pattern.members(), r.result.members()) }

func where(conditions ...*term) []*term { return conditions }

// A section is the rules for some kinds of node.
type section struct {
	domain domain
	rules  []rule
}

// A domain is a set of kinds of node, told apart by their type and their first operand's.
type domain uint8

const (
	booleans domain = 1 << iota // both are I1
	numbers                     // other integers that fit a register
	wides
	floats
	vectors

	words     = booleans | numbers
	integers  = words | wides
	everyType = integers | floats | vectors
)

func domainOf(t, operand graph.Type) domain {
	switch {
	case t == graph.I1 && operand == graph.I1:
		return booleans
	case t.IsWord() && operand.IsWord():
		return numbers
	case t.IsVector() || operand.IsVector():
		return vectors
	case t.IsFloat() || operand.IsFloat():
		return floats
	}
	return wides
}

// A step matches one term of a pattern. The steps list the terms breadth first.
type step struct {
	*term
	head     head
	operands uint8 // the step of the first
	repeated bool  // an earlier step binds the variable
	commutes bool
}

// A variant is a rule for one member of its families, and one order of its root's operands.
type variant struct {
	*rule
	member  int
	swapped bool
	steps   []step
}

func (r *rule) steps(member int) []step {
	steps := append(make([]step, 0, 8), step{term: r.pattern})
	var bound [slots]bool
	for n := 0; n < len(steps); n++ {
		switch s := &steps[n]; s.kind {
		case variable, constant, anyConstant:
			s.repeated, bound[s.slot] = bound[s.slot], true
		case operation:
			s.head, s.operands = s.term.head(member), uint8(len(steps))
			s.commutes = s.head.op.Commutes() && s.args[1].kind <= variable // a constant is always last
			for _, arg := range s.args {
				steps = append(steps, step{term: arg})
			}
		}
	}
	return steps
}

// The shape of an operand is its op, or one of these for the constants that many patterns name.
const (
	zeroShape = math.MaxUint8 + 1 + iota
	onesShape
	shapes
)

// An index holds the variants for one operation, and sets of them as bits, the first variant lowest.
// The sets that a node selects leave few variants to try, and mostly none.
type index struct {
	variants []variant
	domains  [vectors + 1]uint64
	rowOf    [shapes]uint8 // zero for a shape that no variant asks for, as most are
	rows     [][3]uint64   // for each operand, those that ask for the row's shape
	anyShape [3]uint64
	alike    uint64 // those whose first two operands are one node
}

// Both the rules and each index are made on first use, so that a short run pays only for what it meets.
var (
	sections = sync.OnceValue(algebra)
	indexes  [math.MaxUint8 + 1][graph.Sgt + 1]atomic.Pointer[index] // by op and, for a Cmp, condition
)

func newIndex(h head) *index {
	ix := &index{rows: make([][3]uint64, 1, 8)}
	for _, s := range sections() {
		for n := range s.rules {
			r := &s.rules[n]
			if !slices.Contains(r.pattern.heads, h) {
				continue
			}
			for member := range r.members() {
				if r.pattern.head(member) != h {
					continue
				}
				steps := r.steps(member)
				if ix.add(variant{r, member, false, steps}, s.domain); steps[0].commutes {
					ix.add(variant{r, member, true, steps}, s.domain)
				}
			}
		}
	}
	return ix
}

func (ix *index) add(v variant, in domain) {
	bit := uint64(1) << len(ix.variants)
	if ix.variants = append(ix.variants, v); bit == 0 {
		panic("gvn: too many rules for " + v.steps[0].head.op.String())
	}
	for ; in != 0; in &= in - 1 {
		ix.domains[in&-in] |= bit
	}
	args := v.pattern.args
	if len(args) > 1 && args[0] == args[1] {
		ix.alike |= bit
	}
	for n, arg := range args {
		if v.swapped {
			n ^= 1
		}
		switch {
		case arg.kind == variable || arg.optional:
			ix.anyShape[n] |= bit
		case arg.kind == operation:
			ix.row(int(arg.head(v.member).op))[n] |= bit
		case arg.kind == literal:
			ix.row(constantShape(arg.head(v.member).aux))[n] |= bit
		default:
			for _, shape := range [...]int{int(graph.Const), zeroShape, onesShape} {
				ix.row(shape)[n] |= bit
			}
		}
	}
}

func (ix *index) row(shape int) *[3]uint64 {
	if ix.rowOf[shape] == 0 {
		ix.rowOf[shape], ix.rows = uint8(len(ix.rows)), append(ix.rows, [3]uint64{})
	}
	return &ix.rows[ix.rowOf[shape]]
}

func constantShape(v int64) int {
	if v == 0 || v == -1 {
		return zeroShape - int(v)
	}
	return int(graph.Const)
}

// applyRules returns the result of the first rule that matches n, which has one to three operands.
func (o *Optimizer) applyRules(n graph.Node, operands []graph.Node) rewrite {
	g := o.g
	h := head{op: g.Op(n)}
	if h.op == graph.Cmp {
		h.aux = g.Aux(n)
	} else if g.Aux(n) != 0 {
		return keep
	}
	ix := indexes[h.op][h.aux].Load()
	if ix == nil {
		ix = newIndex(h)
		indexes[h.op][h.aux].Store(ix)
	}
	candidates := ix.domains[domainOf(g.Type(n), g.Type(operands[0]))]
	for at, in := range operands {
		shape := int(g.Op(in))
		if v, ok := g.Int(in); ok {
			shape = constantShape(v)
		}
		candidates &= ix.rows[ix.rowOf[shape]][at] | ix.anyShape[at]
	}
	if len(operands) > 1 && operands[0] != operands[1] {
		candidates &^= ix.alike
	}
	if candidates == 0 {
		return keep
	}
	m := match{o: o, g: g}
	for ; candidates != 0; candidates &= candidates - 1 {
		m.variant = &ix.variants[bits.TrailingZeros64(candidates)]
		if m.place(1, operands); m.swapped {
			m.nodes[1], m.nodes[2] = m.nodes[2], m.nodes[1]
		}
		m.bound[self.slot], m.bound[lhs.slot], m.bound[rhs.slot] = n, m.nodes[1], m.nodes[2]
		if m.hasFlags(m.pattern, n) && m.from(1) {
			return rewrite{m.name, m.build(m.result, g.Type(n))}
		}
	}
	return keep
}

// match is an attempt to apply a variant.
type match struct {
	*variant
	o     *Optimizer
	g     *graph.Graph
	nodes [24]graph.Node // for each step
	bound [slots]graph.Node
}

func (m *match) place(first uint8, operands []graph.Node) {
	for n, in := range operands {
		m.nodes[int(first)+n] = in
	}
}

func (m *match) hasFlags(t *term, n graph.Node) bool {
	return t.flags == nil || m.number(t.flags)&^int64(m.g.Flags(n)) == 0
}

// from matches the steps from the given one on, and then tests the conditions.
func (m *match) from(next int) bool {
	g := m.g
	for ; next < len(m.steps); next++ {
		switch s, n := &m.steps[next], m.nodes[next]; {
		case s.kind == operation:
			return m.operation(s, n, next+1)
		case s.repeated:
			if m.bound[s.slot] != n {
				return false
			}
		case s.kind == variable:
			m.bound[s.slot] = n
		case s.kind <= constant:
			if _, fits := g.Int(n); !fits && n != graph.None && (s.kind == constant || g.Op(n) != graph.Const) {
				return false
			}
			m.bound[s.slot] = n
		case n != graph.None && !g.Is(n, m.number(s.term)):
			return false
		}
	}
	for _, condition := range m.where {
		if m.number(condition) == 0 {
			return false
		}
	}
	return true
}

// operation tries each way in which n can match s, until the steps from next on match too.
func (m *match) operation(s *step, n graph.Node, next int) bool {
	g, operands := m.g, m.nodes[s.operands:]
	if s.name != nil {
		m.bound[s.name.slot] = n
	}
	if g.Op(n) == s.head.op && (s.cond != nil || g.Aux(n) == s.head.aux) && m.hasFlags(s.term, n) {
		if s.cond != nil {
			m.bound[s.cond.slot] = n
		}
		if m.place(s.operands, g.Operands(n)); m.from(next) {
			return true
		}
		if s.commutes {
			operands[0], operands[1] = operands[1], operands[0]
			return m.from(next)
		}
	}
	if !s.optional {
		return false
	}
	clear(operands[:len(s.args)])
	operands[0] = n
	return m.from(next)
}

func (m *match) number(t *term) int64 {
	g, n := m.g, m.bound[t.slot]
	switch t.kind {
	case computed:
		return m.compute(t)
	case literal:
		return t.head(m.member).aux
	case floatLiteral:
		return eval.FloatPattern(g.Type(n), eval.FloatValue(graph.F64, t.heads[0].aux))
	case zerosFact:
		return g.Type(n).Wrap(int64(m.o.bits(n).zero))
	case onesFact:
		return g.Type(n).Wrap(int64(m.o.bits(n).one))
	case flagsFact:
		return int64(g.Flags(n))
	case typeFact:
		return int64(g.Type(n))
	case widthFact:
		return g.Type(n).Bits()
	case lanesFact:
		return int64(g.Type(n).Lanes())
	case hugeFact:
		_, fits := g.Int(n)
		return truth(!fits && g.Op(n) == graph.Const)
	case opFact:
		return int64(g.Op(n))
	case soleFact:
		return truth(m.o.isSole(n))
	}
	return g.Aux(n) // a constant's value, or a comparison's condition
}

func truth(holds bool) int64 {
	if holds {
		return -1
	}
	return 0
}

func (m *match) compute(t *term) int64 {
	h, a, b := t.head(m.member), m.number(t.args[0]), int64(0)
	switch {
	case h.op == graph.Select:
		return m.number(t.args[1+wayOf(a != 0)])
	case h.op == graph.And && a == 0:
		return 0
	case len(t.args) > 1:
		b = m.number(t.args[1])
	}
	switch { // the commonest, without the cost of the evaluator
	case h.op == graph.Or:
		return a | b
	case h.op == graph.And:
		return a & b
	case h == head{graph.Cmp, int64(graph.Eq)}:
		return truth(a == b)
	case h == head{graph.Cmp, int64(graph.Ult)}:
		return truth(uint64(a) < uint64(b))
	}
	result, _ := eval.Operation{Op: h.op, Aux: h.aux, Result: graph.I64, Operand: graph.I64}.Eval(a, b, 0)
	return result
}

// build makes the nodes of a result, whose place asks for the type want.
func (m *match) build(t *term, want graph.Type) graph.Node {
	g := m.g
	if n := m.bound[t.slot]; t.kind == variable || t.kind == anyConstant || t.kind == constant && g.Type(n) == want {
		return n
	} else if t.kind != operation {
		return g.Const(want, m.number(t))
	}
	var operands [3]graph.Node
	for n, arg := range t.args {
		operands[n] = m.build(arg, m.operandType(t, n, want))
	}
	h, flags, control := t.head(m.member), graph.Flags(0), graph.None
	if resizes := h.op == graph.Zext || h.op == graph.Sext || h.op == graph.Trunc; resizes && t.flags == nil {
		return g.Resize(h.op, want, operands[0])
	}
	if t.cond != nil {
		h.aux = m.number(t.cond)
	}
	if t.flags != nil {
		flags = graph.Flags(m.number(t.flags))
	}
	if h.op.Traps() {
		control = g.ControlOf(m.bound[self.slot])
	}
	return g.MakeFlagged(h.op, flags, want, h.aux, control, operands[:len(t.args)]...)
}

// operandType is the type of the nth operand of an operation in a result.
func (m *match) operandType(t *term, n int, result graph.Type) graph.Type {
	switch t.head(m.member).op {
	case graph.Cmp, graph.FCmp:
		return m.typeOf(t.args[0])
	case graph.Zext, graph.Sext, graph.Trunc, graph.Bitcast, graph.Extract:
		return m.typeOf(t.args[n])
	case graph.Select:
		if n == 0 {
			return m.typeOf(t.args[0])
		}
	}
	return result
}

// typeOf is the type of a term whose place does not give it.
func (m *match) typeOf(t *term) graph.Type {
	for t.kind == operation && t.size == nil {
		t = t.args[0]
	}
	if t.size != nil {
		return graph.Int(m.number(t.size))
	}
	return m.g.Type(m.bound[t.slot])
}
