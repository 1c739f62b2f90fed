package selects

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
)

// picksField reports whether c.loads are one for each of a phi's inputs i and j, and differ only
// in a constant offset, as in the search of a tree.
func (c *Converter) picksField(i, j int) bool {
	if len(c.loads) != 2 {
		return false
	}
	g, x, y := c.g, c.loads[0], c.loads[1]
	phi := ir.SoleUser(g, x)
	if !slices.Contains(c.phis, phi) || ir.SoleUser(g, y) != phi || g.In(phi, i) != x || g.In(phi, j) != y {
		return false
	}
	xBase, _ := ir.SplitOffset(g, g.In(x, graph.InAddress))
	yBase, _ := ir.SplitOffset(g, g.In(y, graph.InAddress))
	// A stack object that is indexed could no longer be split.
	return xBase == yBase && g.Op(xBase) != graph.Local && g.In(x, graph.InMemory) == g.In(y, graph.InMemory)
}

// loadPickedField replaces the two loads by one before the branch.
func (c *Converter) loadPickedField(branch graph.Node) {
	g, x, y := c.g, c.loads[0], c.loads[1]
	base, xOffset := ir.SplitOffset(g, g.In(x, graph.InAddress))
	_, yOffset := ir.SplitOffset(g, g.In(y, graph.InAddress))
	offset := g.Select(g.In(branch, graph.InCondition), g.Const(graph.I64, xOffset), g.Const(graph.I64, yOffset))
	access := g.Access(x)
	if other := g.Access(y); access != other {
		access = graph.NewAccess(min(access.Align(), other.Align()), 0)
	}
	at := graph.Cursor{Graph: g, Control: g.ControlOf(branch), Memory: g.In(x, graph.InMemory)}
	picked := at.Load(g.Type(x), g.Binary(graph.AddPtr, base, offset), access)
	g.Replace(x, picked)
	g.Replace(y, picked)
}
