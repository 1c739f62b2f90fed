package ir

import "pablo/graph"

// IsLifeMarker reports whether op is a LifeStart or a LifeEnd.
func IsLifeMarker(op graph.Op) bool { return op == graph.LifeStart || op == graph.LifeEnd }

// LeastMarked is the size of the smallest stack object whose lifetime is worth its markers.
const LeastMarked = 32

// HasLifeStart reports whether a Local is alive for only a part of its function.
func HasLifeStart(g *graph.Graph, local graph.Node) bool {
	for user := range g.Uses(local) {
		if g.Op(user) == graph.LifeStart {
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
	case op == graph.Load || op.IsPlainWrite():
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
