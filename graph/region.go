package graph

import (
	"cmp"
	"slices"
)

// Phis appends region's phis to list.
func (g *Graph) Phis(list []Node, region Node) []Node {
	for user := range g.Uses(region) {
		if g.Op(user) == Phi {
			list = append(list, user)
		}
	}
	return list
}

// RemoveEdge removes input i of a Region and of its phis. The last input takes its place.
func (g *Graph) RemoveEdge(region Node, phis []Node, i int) {
	for _, phi := range phis {
		g.RemoveInput(phi, i)
	}
	g.RemoveInput(region, i)
}

// TakeWay replaces a branch by one of its ways. What the others lead to is left
// unreachable, for the next sweep.
func (g *Graph) TakeWay(branch Node, way int64) {
	g.Replace(g.FindProj(branch, way), g.In(branch, InControl))
	g.Replace(branch, TopNode)
}

// Way is the way that a Switch with this table takes for a value.
func (t *SwitchTable) Way(value int64) int64 {
	i, found := slices.BinarySearchFunc(t.Cases, value, func(c Case, v int64) int { return cmp.Compare(c.Value, v) })
	if !found {
		return 0
	}
	return int64(t.Cases[i].Way)
}

// AddPhi makes a Phi on region, with its values left for SetInput to fill.
func (g *Graph) AddPhi(region Node, t Type) Node {
	phi := g.addBlank(Phi, t, region, len(g.Operands(region)))
	g.nodes[phi].line = g.LineOf(region)
	return phi
}

func (g *Graph) addBlank(op Op, t Type, control Node, operands int) Node {
	n := g.Add(op, t, 0, control)
	for range operands {
		g.appendEdge(n, None)
	}
	g.nodes[n].count += int32(operands)
	return n
}

// SoleValue is the one value that a phi has besides itself, or None if it has several.
func (g *Graph) SoleValue(phi Node) Node {
	only := None
	for _, in := range g.Operands(phi) {
		if in == phi || in == only {
			continue
		}
		if only != None {
			return None
		}
		only = in
	}
	return only
}
