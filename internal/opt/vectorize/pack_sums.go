package vectorize

import (
	"cmp"
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
)

// isSum reports whether n is an operation whose terms may be taken in any order.
func (p *Packer) isSum(n graph.Node) bool {
	switch g := p.g; g.Op(n) {
	case graph.Add, graph.UMin, graph.UMax, graph.SMin, graph.SMax:
		return isLane(g.Type(n))
	case graph.FAdd:
		return isLane(g.Type(n)) && g.Flags(n)&graph.Reassociates != 0
	}
	return false
}

// packSum gathers like terms of a sum in a vector, in the order of the places that they are loaded from.
func (p *Packer) packSum(root graph.Node) {
	const fewest = 4
	g, op := p.g, p.g.Op(root)
	sums, terms := []graph.Node{root}, []graph.Node(nil)
	for i := 0; i < len(sums); i++ {
		for _, in := range g.Operands(sums[i]) {
			if g.Op(in) == op && p.isSum(in) && g.UseCount(in) == 1 && len(sums) < maxRun {
				sums = append(sums, in)
			} else {
				terms = append(terms, in)
			}
		}
	}
	if len(terms) < fewest {
		return
	}
	slices.SortStableFunc(terms, func(x, y graph.Node) int { return p.sourceOf(x).compare(p.sourceOf(y)) })
	var vectors, scalars []graph.Node
	for len(terms) > 0 {
		like := 1
		for first := p.sourceOf(terms[0]); like < len(terms) && p.sourceOf(terms[like]).isLike(first); {
			like++
		}
		lanes := p.mostLanes(like, g.Type(root).Bits())
		if len(vectors) > 0 {
			lanes = min(lanes, g.Type(vectors[0]).Lanes())
		}
		fits := lanes >= fewest && (len(vectors) == 0 || lanes == g.Type(vectors[0]).Lanes())
		// Only the first vector pays for the folding of the lanes.
		saved := lanes - 1 - 2*bits.Len(uint(lanes))*max(1-len(vectors), 0)
		if fits && p.packsTerms(terms[:lanes], sums, float32(saved)) {
			g.Position = g.PositionOf(root)
			vectors, terms = append(vectors, p.build(rootBundle)), terms[lanes:]
		} else {
			scalars, terms = append(scalars, terms[0]), terms[1:]
		}
	}
	if len(vectors) == 0 {
		return
	}
	combine := func(x, y graph.Node) graph.Node { return g.Binary(op, x, y) }
	total := foldLanes(g, gathered(vectors, combine), combine)
	g.Replace(root, gathered(append(scalars, total), combine))
}

func (p *Packer) packsTerms(terms, sums []graph.Node, saved float32) bool {
	p.prepare()
	p.grow(terms, 1)
	return p.gains(sums, saved) && p.g.Permit("pack a sum")
}

// source is the op of a term, and where the first load that it needs reads.
type source struct {
	op     graph.Op
	base   graph.Node
	offset int64
}

func (s source) isLike(other source) bool {
	return s.base != graph.None && s.op == other.op && s.base == other.base
}

func (s source) compare(other source) int {
	return cmp.Or(cmp.Compare(s.op, other.op), cmp.Compare(s.base, other.base), cmp.Compare(s.offset, other.offset))
}

func (p *Packer) sourceOf(term graph.Node) source {
	g, s := p.g, source{op: p.g.Op(term)}
	for depth := 0; depth < maxDepth && g.Op(term).IsPure() && g.Op(term) != graph.Phi; depth++ {
		if g.Op(term) == graph.Load {
			s.base, s.offset = ir.SplitOffset(g, g.In(term, graph.InAddress))
			break
		}
		if len(g.Operands(term)) == 0 {
			break
		}
		term = g.Left(term)
	}
	return s
}
