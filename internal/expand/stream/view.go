package stream

// A literal is a value or its complement.
type literal struct {
	value   Value
	negated bool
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
