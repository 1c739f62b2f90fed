package vectorize

import (
	"slices"

	"pablo/graph"
	"pablo/internal/target"
)

// packMargin is how many times as slow as their vectors some scalars must seem.
const packMargin = 1.2

// gains reports whether the tree is faster than the scalars that would go, once its users are replaced
// and that has saved some time already.
func (p *Packer) gains(users []graph.Node, saved float32) bool {
	g := p.g
	going := map[graph.Node]float32{}
	for _, b := range p.bundles {
		for _, n := range b.lanes {
			if b.kind != inserted && (b.kind != computed || g.Op(n) == b.op) {
				going[n] = b.weight
			}
		}
	}
	var stay []graph.Node
	for _, b := range p.bundles {
		for _, n := range b.lanes {
			if b.kind == inserted {
				stay = append(stay, n)
			}
			if going[n] == 0 {
				continue
			}
			for user := range g.Uses(n) {
				if going[user] == 0 && !slices.Contains(users, user) {
					stay = append(stay, n)
					break
				}
			}
		}
	}
	for ; len(stay) > 0; stay = stay[1:] {
		if n := stay[0]; going[n] != 0 {
			delete(going, n)
			stay = append(stay, g.Operands(n)...)
		}
	}
	for _, b := range p.bundles {
		for _, n := range b.lanes {
			saved += going[n] * float32(p.f.Machine.Time(g, n))
			delete(going, n)
		}
	}
	return saved > packMargin*p.time
}

// insertTime is that of putting scalars together.
func (p *Packer) insertTime(lanes []graph.Node) int {
	const eachLane = 2
	g := p.g
	switch {
	case p.areAll(lanes, graph.Const):
		return min(int(slices.Max(lanes)-slices.Min(lanes)), 1)
	case !isLane(g.Type(lanes[0])):
		return target.Unbounded
	case slices.Min(lanes) == slices.Max(lanes):
		return 1
	}
	isConstant := func(n graph.Node) bool { return g.Op(n) == graph.Const }
	return eachLane * len(slices.DeleteFunc(slices.Clone(lanes), isConstant))
}
