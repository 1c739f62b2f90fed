package ir

import "pablo/graph"

// IsLifeMarker reports whether op is a LifeStart or a LifeEnd.
func IsLifeMarker(op graph.Op) bool { return op == graph.LifeStart || op == graph.LifeEnd }

// HasUser reports whether a node with the given op uses n.
func HasUser(g *graph.Graph, n graph.Node, op graph.Op) bool {
	for user := range g.Uses(n) {
		if g.Op(user) == op {
			return true
		}
	}
	return false
}

// StateTaken is the state of slice s that n takes, or None if n does not touch s.
// n is a Load, an effect, a Return or a Halt.
func StateTaken(g *graph.Graph, n graph.Node, s graph.Slice) graph.Node {
	state := g.In(n, graph.InMemory)
	switch op := g.Op(n); {
	case HasSlice(op):
		if g.Access(n).Slice() == s {
			return state
		}
	case g.Op(state) == graph.MergeMem:
		if merged := g.Operands(state); int(s) < len(merged) {
			return merged[s]
		}
	case s == 0:
		return state
	}
	return graph.None
}

// SwapsPair reports whether the Ordered n is an AtomicCompareSwap of an I128 that has been legalized.
// Each of its operands, and its result, is then two words, the low one first.
func SwapsPair(g *graph.Graph, n graph.Node) bool { return len(g.Inputs(n)) == graph.InValue+4 }

// IsPlainWrite reports whether op writes one slice, and is itself the new state.
func IsPlainWrite(op graph.Op) bool { return op >= graph.Store && op <= graph.LifeEnd }

// IsRead reports whether op gives what it finds in a state of memory, and may run until that is overwritten.
func IsRead(op graph.Op) bool { return op == graph.Load || IsMaskedRead(op) }

// HasSlice reports whether op touches one slice, which the Access in its Aux names.
func HasSlice(op graph.Op) bool { return op == graph.Load || IsPlainWrite(op) || IsMaskedAccess(op) }

// Object describes the stack object that a Local stands for.
func Object(g *graph.Graph, local graph.Node) *graph.StackObject { return &g.Locals[g.Aux(local)] }

// OrderOf describes an Ordered node or a Fence.
func OrderOf(g *graph.Graph, n graph.Node) graph.Order { return graph.Order(g.Aux(n)) }

// LoadOrdered appends a volatile or atomic load.
func LoadOrdered(c *graph.Cursor, t graph.Type, address graph.Node, order graph.Order) graph.Node {
	return c.Effect(graph.Ordered, t, int64(graph.OrderedLoad|order), address, c.Const(t, 0))
}

// SliceOf is the slice of an access or of a phi of memory, and 0 for any other node.
func SliceOf(g *graph.Graph, n graph.Node) graph.Slice {
	if op := g.Op(n); HasSlice(op) || op == graph.Phi && g.Type(n) == graph.Memory {
		return g.Access(n).Slice()
	}
	return 0
}

// SliceTaken is the slice whose state is the ith input of n. The result of a barrier is the state of several.
func SliceTaken(g *graph.Graph, n graph.Node, i int) graph.Slice {
	if g.Op(n) == graph.MergeMem {
		return graph.Slice(i - 1)
	}
	return SliceOf(g, n)
}
