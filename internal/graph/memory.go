package graph

// IsPlainWrite reports whether op writes one slice, and is itself the new state.
func (op Op) IsPlainWrite() bool { return op == Store || op == MemCopy || op == MemSet }

// StateTaken is the state of slice s that n takes, or None if n does not touch s.
// n is a Load, an effect, a Return or a Halt.
func (g *Graph) StateTaken(n Node, s Slice) Node {
	state := g.In(n, InMemory)
	switch op := g.Op(n); {
	case op == Load || op.IsPlainWrite():
		if g.Access(n).Slice() == s {
			return state
		}
	case g.Op(state) == MergeMem:
		if merged := g.Operands(state); int(s) < len(merged) {
			return merged[s]
		}
	case s == 0:
		return state
	}
	return None
}
