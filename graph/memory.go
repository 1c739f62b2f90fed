package graph

// IsPlainWrite reports whether op writes one slice, and is itself the new state.
func (op Op) IsPlainWrite() bool { return op >= Store && op <= LifeEnd }

// Object describes the stack object that a Local stands for.
func (g *Graph) Object(local Node) *StackObject { return &g.Locals[g.Aux(local)] }
