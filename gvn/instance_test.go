package gvn

import (
	"pablo/graph"
	"pablo/internal/ir"
)

// An instance is a rule's pattern made of nodes. Its maker decides what the pattern leaves open.
type instance struct {
	match
	pick     func(count int) int
	types    []graph.Type
	leaf     func(t *term, typ graph.Type) graph.Node // a node for a variable
	node     func(t *term, h head, typ graph.Type, operands []graph.Node) graph.Node
	illTyped bool
}

// possibleFlags are the promises that a node of each op may make.
var possibleFlags = map[graph.Op]graph.Flags{
	graph.Add: wraps, graph.Sub: wraps, graph.Mul: wraps, graph.Shl: wraps, graph.Trunc: wraps,
	graph.LShr: graph.Exact, graph.AShr: graph.Exact, graph.UDiv: graph.Exact, graph.SDiv: graph.Exact,
	graph.Zext: graph.NonNegative, graph.AddPtr: graph.InBounds,
}

const wraps = graph.NoSignedWrap | graph.NoUnsignedWrap

func (in *instance) anyType() graph.Type { return in.types[in.pick(len(in.types))] }

// root makes the pattern, and returns None if the choices made do not fit it or the domain.
func (in *instance) root(within domain) graph.Node {
	t := in.anyType()
	in.bound[self.slot] = in.g.Const(t, 0) // for the numbers in the pattern, which ask for its type
	n := in.make(in.pattern, t)
	if in.illTyped || domainOf(t, in.g.Type(in.g.Left(n)))&within == 0 {
		return graph.None
	}
	operands := in.g.Operands(n)
	in.bound[self.slot], in.bound[lhs.slot], in.bound[rhs.slot] = n, operands[0], operands[min(1, len(operands)-1)]
	return n
}

func (in *instance) require(holds bool) { in.illTyped = in.illTyped || !holds }

func (in *instance) make(t *term, typ graph.Type) graph.Node {
	g := in.g
	switch {
	case in.illTyped:
		return graph.None
	case t.kind > constant:
		in.require(typ.Wrap(in.number(t)) == in.number(t))
		return g.Const(typ, in.number(t))
	case t.kind != operation:
		if in.bound[t.slot] == graph.None {
			in.bound[t.slot] = in.leaf(t, typ)
		}
		in.require(g.Type(in.bound[t.slot]) == typ)
		return in.bound[t.slot]
	}
	n := graph.None
	if t.optional && in.pick(2) == 0 {
		n = in.make(t.args[0], typ)
	} else {
		h := t.head(in.member)
		operands := make([]graph.Node, len(t.args))
		for at, operandType := range in.operandTypes(h.op, typ)[:len(operands)] {
			operands[at] = in.make(t.args[at], operandType)
		}
		if !in.illTyped {
			n = in.node(t, h, typ, operands)
		}
	}
	for _, name := range []*term{t.name, t.cond} {
		if name != nil {
			in.bound[name.slot] = n
		}
	}
	return n
}

func (in *instance) operandTypes(op graph.Op, t graph.Type) []graph.Type {
	from := t
	switch op {
	case graph.Cmp, graph.FCmp, ir.IsConstant:
		from = in.anyType()
		in.require(t == graph.I1 && !from.IsVector() && from.IsFloat() == (op == graph.FCmp))
	case graph.Zext, graph.Sext, graph.Trunc:
		from = in.anyType()
		in.require(t.IsInt() && from.IsInt() && from != t && from > t == (op == graph.Trunc))
	case graph.FConvert:
		from = in.anyType()
		in.require(t.IsFloat() && from.IsFloat() && from != t)
	case graph.Bitcast:
		from = in.anyType()
		in.require(from.Bits() == t.Bits())
	case graph.Select:
		return []graph.Type{graph.I1, t, t}
	case graph.Splat:
		in.require(t.IsVector())
		from = t.Elem()
	case graph.Insert:
		in.require(t.IsVector())
		return []graph.Type{t, t.Elem(), graph.I64}
	case graph.Extract:
		in.require(!t.IsVector())
		return []graph.Type{graph.Vector(t.Elem(), 2), graph.I64}
	case graph.Freeze:
	case graph.ByteSwap:
		in.require(t.IsWord() && t.Bits()%16 == 0)
	default:
		in.require(!t.IsVector() && t.IsFloat() == (op >= graph.FAdd))
	}
	return []graph.Type{from, from, from}
}
