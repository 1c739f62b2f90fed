package graph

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
		g.removeInput(phi, i)
	}
	g.removeInput(region, i)
}

// AddPhi makes a Phi on region, with its values left for SetInput to fill.
func (g *Graph) AddPhi(region Node, t Type) Node {
	phi, ways := g.Add(Phi, t, 0, region), len(g.Operands(region))
	for range ways {
		g.appendEdge(phi, None)
	}
	g.nodes[phi].count, g.nodes[phi].position = int32(1+ways), g.PositionOf(region)
	return phi
}
