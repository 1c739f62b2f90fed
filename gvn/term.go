package gvn

import (
	"math"

	"pablo/graph"
	"pablo/internal/ir"
)

// A term is a part of a rule: a node, or a number that is computed while the rule is matched.
// Numbers have 64 bits, into which constants and known bits are sign-extended, and truth is -1.
// A number in the place of a node is a constant of the type that the place asks for.
type term struct {
	kind     kind
	slot     uint8  // of a variable
	optional bool   // an operation that a match may lack
	heads    []head // one for each member of a family
	args     []*term

	name  *term // the variable that a match binds to the operation
	cond  *term // the Aux of a comparison: a variable in a pattern, a number in a result
	flags *term // those that a pattern needs, or that a result gets
	size  *term // the width of a conversion, where its place does not give it
}

// head is an operation without its operands. A literal has its value in aux.
type head struct {
	op  graph.Op
	aux int64
}

func (t *term) head(member int) head { return t.heads[min(member, len(t.heads)-1)] }

// members is the size of the families in t.
func (t *term) members() int {
	count := len(t.heads)
	for _, arg := range t.args {
		count = max(count, arg.members())
	}
	return count
}

type kind uint8

const (
	operation   kind = iota
	variable         // any node
	anyConstant      // a constant of any size, which is no number
	constant         // a constant that fits a number
	literal
	floatLiteral // the bits of a float, in the type of the rule's root
	computed     // an operation on numbers

	// Facts about the node that a variable is bound to.
	zerosFact
	onesFact
	flagsFact
	typeFact
	widthFact
	lanesFact
	hugeFact // it is a constant that fits no number
	opFact   // only for profit: no proof may rely on it
	soleFact // the same
)

const slots = 15

// The variables. Every match binds self to the pattern's root, and lhs and rhs to its first two operands.
var (
	self, lhs, rhs = &term{kind: variable}, &term{kind: variable, slot: 1}, &term{kind: variable, slot: 2}
	x, y, z        = &term{kind: variable, slot: 3}, &term{kind: variable, slot: 4}, &term{kind: variable, slot: 5}
	w              = &term{kind: variable, slot: 14}
	c, d           = &term{kind: constant, slot: 6}, &term{kind: constant, slot: 7}
	i, j           = &term{kind: constant, slot: 8}, &term{kind: constant, slot: 9}
	k, l           = &term{kind: anyConstant, slot: 10}, &term{kind: anyConstant, slot: 11}
	p, q           = &term{kind: constant, slot: 12}, &term{kind: constant, slot: 13} // for conditions
)

// An operator makes the terms of an operation.
type operator func(args ...*term) *term

func op(o graph.Op) operator          { return family([]head{{o, 0}}) }
func comparing(c graph.Cond) operator { return family([]head{{graph.Cmp, int64(c)}}) }

func family(heads []head) operator {
	return func(args ...*term) *term { return &term{heads: heads, args: args} }
}

// each makes a family. A rule with families stands for several: the nth takes the nth member of each.
func each(members ...operator) operator {
	var heads []head
	for _, member := range members {
		heads = append(heads, member().heads...)
	}
	return family(heads)
}

var (
	add, sub, mul, addPtr      = op(graph.Add), op(graph.Sub), op(graph.Mul), op(graph.AddPtr)
	udiv, sdiv, urem, srem     = op(graph.UDiv), op(graph.SDiv), op(graph.URem), op(graph.SRem)
	and, or, xor, choose       = op(graph.And), op(graph.Or), op(graph.Xor), op(graph.Select)
	shl, lshr, ashr, shlOrZero = op(graph.Shl), op(graph.LShr), op(graph.AShr), op(graph.ShlOrZero)
	funnelL, funnelR, byteSwap = op(graph.FunnelL), op(graph.FunnelR), op(graph.ByteSwap)
	umin, umax, smin, smax     = op(graph.UMin), op(graph.UMax), op(graph.SMin), op(graph.SMax)
	zext, sext, trunc, bitcast = op(graph.Zext), op(graph.Sext), op(graph.Trunc), op(graph.Bitcast)
	fadd, fsub, fmul, fdiv     = op(graph.FAdd), op(graph.FSub), op(graph.FMul), op(graph.FDiv)
	fneg, fconvert             = op(graph.FNeg), op(graph.FConvert)
	splat, extract, insert     = op(graph.Splat), op(graph.Extract), op(graph.Insert)
	freeze, isConstant         = op(graph.Freeze), op(ir.IsConstant)

	eq, ne             = comparing(graph.Eq), comparing(graph.Ne)
	ult, ule, ugt, uge = comparing(graph.Ult), comparing(graph.Ule), comparing(graph.Ugt), comparing(graph.Uge)
	slt, sle, sgt, sge = comparing(graph.Slt), comparing(graph.Sle), comparing(graph.Sgt), comparing(graph.Sge)

	zero, one, ones = number(0), number(1), number(-1)
	nuw, nsw        = number(graph.NoUnsignedWrap), number(graph.NoSignedWrap)
	exact, nneg     = number(graph.Exact), number(graph.NonNegative)
	width           = widthOf(self)
)

func not(x *term) *term { return xor(x, ones) }
func neg(x *term) *term { return sub(zero, x) }

func cmp(cond, x, y *term) *term  { return eq(x, y).by(cond) }
func fcmp(cond, x, y *term) *term { return op(graph.FCmp)(x, y).by(cond) }

// maybe also matches the operation's first operand alone. A constant variable that is so left out is zero.
func maybe(t *term) *term { t.optional = true; return t }

func (t *term) as(name *term) *term    { t.name = name; return t }
func (t *term) by(cond *term) *term    { t.cond = cond; return t }
func (t *term) with(flags *term) *term { t.flags = flags; return t }
func (t *term) to(size *term) *term    { t.size = size; return t }

// number is a literal, or a family of them.
func number[T ~int | ~int64 | ~uint8](values ...T) *term {
	t := &term{kind: literal}
	for _, v := range values {
		t.heads = append(t.heads, head{aux: int64(v)})
	}
	return t
}

func float(v float64) *term {
	return &term{kind: floatLiteral, heads: []head{{aux: int64(math.Float64bits(v))}}}
}

// compute applies an operation to numbers rather than to nodes.
func compute(t *term) *term { t.kind = computed; return t }

func (t *term) plus(u *term) *term  { return compute(add(t, u)) }
func (t *term) minus(u *term) *term { return compute(sub(t, u)) }
func (t *term) and(u *term) *term   { return compute(and(t, u)) }
func (t *term) or(u *term) *term    { return compute(or(t, u)) }
func (t *term) xor(u *term) *term   { return compute(xor(t, u)) }
func (t *term) shl(u *term) *term   { return compute(shlOrZero(t, u)) }
func (t *term) shr(u *term) *term   { return compute(lshr(t, u)) }
func (t *term) is(u *term) *term    { return compute(eq(t, u)) }
func (t *term) isNot(u *term) *term { return compute(ne(t, u)) }
func (t *term) less(u *term) *term  { return compute(slt(t, u)) }
func (t *term) below(u *term) *term { return compute(ult(t, u)) }
func (t *term) not() *term          { return t.xor(ones) }

func (t *term) covers(bits *term) *term { return t.and(bits).is(bits) }
func (t *term) then(a, b *term) *term   { return compute(choose(t, a, b)) }

func fact(kind kind, of *term) *term { return &term{kind: kind, slot: of.slot} }

func zerosOf(x *term) *term { return fact(zerosFact, x) }
func onesOf(x *term) *term  { return fact(onesFact, x) }
func flagsOf(x *term) *term { return fact(flagsFact, x) }
func widthOf(x *term) *term { return fact(widthFact, x) }
func lanesOf(x *term) *term { return fact(lanesFact, x) }
func sole(x *term) *term    { return fact(soleFact, x) }

func is(x *term, o graph.Op) *term { return fact(opFact, x).is(number(o)) }
func sameType(x, y *term) *term    { return fact(typeFact, x).is(fact(typeFact, y)) }
func isWord(x *term) *term         { return widthOf(x).below(number(65)) }
func nonNegative(x *term) *term    { return zerosOf(x).less(zero) }
func lowBits(count *term) *term    { return ones.shl(count).not() }
func unsigned(c, like *term) *term { return c.and(lowBits(widthOf(like))) }
func most(x *term) *term           { return unsigned(zerosOf(x).not(), x) }
func leastOf(x *term) *term        { return ones.shl(widthOf(x).minus(one)) }
func log2(c *term) *term           { return compute(op(graph.TrailingZeros)(c)) }
func isPower(c *term) *term        { return c.and(c.minus(one)).is(zero).and(c.isNot(zero)) }

// fitsSigned says that v is a signed number of x's type.
func fitsSigned(v, x *term) *term { return lowBits(widthOf(x)).covers(v.minus(leastOf(x))) }

// fillsRegister says that x has 8, 16, 32 or 64 bits.
func fillsRegister(x *term) *term {
	return number(8 | 16 | 32 | 64).covers(widthOf(x)).and(isPower(widthOf(x)))
}
