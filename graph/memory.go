package graph

// IsPlainWrite reports whether op writes one slice, and is itself the new state.
func (op Op) IsPlainWrite() bool { return op >= Store && op <= LifeEnd }

// IsLifeMarker reports whether op is a LifeStart or a LifeEnd.
func (op Op) IsLifeMarker() bool { return op == LifeStart || op == LifeEnd }

// LeastMarked is the size of the smallest stack object whose lifetime is worth its markers.
const LeastMarked = 32

// Object describes the stack object that a Local stands for.
func (g *Graph) Object(local Node) *StackObject { return &g.Locals[g.Aux(local)] }

// HasLifeStart reports whether a Local is alive for only a part of its function.
func (g *Graph) HasLifeStart(local Node) bool {
	for user := range g.Uses(local) {
		if g.Op(user) == LifeStart {
			return true
		}
	}
	return false
}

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
