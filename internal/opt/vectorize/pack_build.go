package vectorize

import (
	"slices"

	"pablo/graph"
)

// build makes the vector of a bundle.
func (p *Packer) build(i int) graph.Node {
	g, b := p.g, &p.bundles[i]
	if b.made != graph.None {
		return b.made
	}
	t := graph.Vector(g.Type(b.lanes[0]), len(b.lanes))
	if b.kind == joined {
		b.made = g.AddPhi(g.ControlOf(b.lanes[0]), t)
	}
	var operands []graph.Node
	for k, in := range b.in {
		if operands = append(operands, p.build(in)); b.kind == joined {
			g.SetInput(b.made, 1+k, operands[k])
		}
	}
	switch b.kind {
	case inserted:
		b.made = p.assemble(t, b.lanes)
	case loaded:
		lowest, picks, _ := p.window(b.lanes)
		at := graph.Cursor{Graph: g, Control: g.ControlOf(b.lanes[0]), Memory: b.state}
		whole := at.Load(graph.Vector(t.Elem(), slices.Max(picks)+1), lowest, sliceOf(g, b.lanes[0]))
		inOrder := slices.IsSorted(picks) && len(slices.Compact(slices.Clone(picks))) == len(picks)
		if b.made = whole; g.Type(whole) != t || !inOrder {
			b.made = shuffle(g, whole, whole, len(picks), func(lane int) int { return picks[lane] })
		}
	case computed:
		b.made = g.Make(b.op, t, g.Aux(p.commonest(b.lanes)), graph.None, operands...)
	case alternating:
		sum, difference := graph.Add, graph.Sub
		if t.Elem().IsFloat() {
			sum, difference = graph.FAdd, graph.FSub
		}
		x, y := operands[0], operands[1]
		b.made = shuffle(g, g.Binary(sum, x, y), g.Binary(difference, x, y), len(b.lanes),
			func(lane int) int {
				if g.Op(b.lanes[lane]) == difference {
					return len(b.lanes) + lane
				}
				return lane
			})
	}
	return b.made
}

// assemble puts scalars together. They may be of several types of one size.
func (p *Packer) assemble(t graph.Type, lanes []graph.Node) graph.Node {
	g := p.g
	if slices.Min(lanes) == slices.Max(lanes) {
		return splat(g, t, lanes[0])
	}
	vector := laneConstants(g, t, func(lane int) int64 {
		k, _ := g.Int(lanes[lane])
		return k
	})
	for lane, n := range lanes {
		if g.Op(n) != graph.Const {
			vector = insert(g, vector, lane, bitcast(g, t.Elem(), n))
		}
	}
	return vector
}
