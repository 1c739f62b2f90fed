package graph

// OrderedLoad appends a volatile or atomic load. Its operand is a zero that keeps its type if its value is unused.
func (c *Cursor) OrderedLoad(t Type, address Node) Node {
	return c.Effect(Ordered, t, int64(OrderedLoad), address, c.Const(t, 0))
}

// SwapsPair reports whether the Ordered n is an AtomicCompareSwap of an I128 that has been legalized.
// Each of its operands, and its result, is then two words, the low one first.
func (g *Graph) SwapsPair(n Node) bool { return len(g.Inputs(n)) == InValue+4 }
