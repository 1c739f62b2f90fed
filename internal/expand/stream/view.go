package stream

import (
	"slices"

	"pablo/internal/expand/logic"
)

// A literal is a value or its complement.
type literal struct {
	value   Value
	negated bool
}

func (f *proof) literal(x literal) function {
	if x.negated {
		return f.Xor(f.of(x.value), logic.True)
	}
	return f.of(x.value)
}

func (f *proof) anyOf(terms []literal) function {
	sum := logic.False
	for _, x := range terms {
		sum = f.Or(sum, f.literal(x))
	}
	return sum
}

func (f *proof) allOf(factors []literal) function {
	product := logic.True
	for _, x := range factors {
		product = f.And(product, f.literal(x))
	}
	return product
}

// A view sees the logic of a loop.
type view struct {
	*Program
	changes func(Value) bool
	outside func(Value) Value // what stands for a value that does not change
}

func (m *merger) old() view { return view{m.Program, m.varies, m.value} }

// flatten lists the operands of a tree of And or of Or, whichever way De Morgan's laws spell it.
func (v view) flatten(root literal, op Op) (operands []literal) {
	seen := map[literal]bool{}
	var visit func(literal)
	visit = func(x literal) {
		if plain, ok := v.complementOf(x.value); ok {
			x = literal{plain, !x.negated}
		}
		n := &v.Nodes[x.value]
		switch isOp := (n.Op == And || n.Op == Or) && (n.Op == op) != x.negated; {
		case seen[x]:
		case isOp && v.changes(x.value):
			visit(literal{n.A, x.negated})
			visit(literal{n.B, x.negated})
		default:
			operands = append(operands, x)
		}
		seen[x] = true
	}
	visit(root)
	return operands
}

// invariants lists those operands of such a tree that do not change.
func (v view) invariants(root literal, op Op) []literal {
	return slices.DeleteFunc(v.flatten(root, op), func(x literal) bool { return v.changes(x.value) })
}

// factors gives the product of the factors of x that do not change, and the others.
func (v view) factors(x literal) (fixed Value, rest []literal) {
	fixed = Ones
	for _, factor := range v.flatten(x, And) {
		if v.changes(factor.value) {
			rest = append(rest, factor)
		} else {
			fixed = v.binary(And, fixed, v.fixed(factor))
		}
	}
	return fixed, rest
}

func (v view) fixed(x literal) Value {
	if x.negated {
		return v.not(v.outside(x.value))
	}
	return v.outside(x.value)
}
