package sched

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
)

// FindBlocks finds g's blocks, dominators and loops. After it, BlockOf
// answers for control nodes, phis and effects.
func (s *Schedule) FindBlocks(g *graph.Graph) {
	s.complete = false
	if s.g == g && s.version == g.Version() {
		s.blockOf = s.fixed
		return
	}
	s.g, s.version, s.placed = g, g.Version(), false
	s.fixed = dense.Filled(s.fixed, g.Len(), cfg.None)
	s.blockOf, s.edges, s.oldEdges = s.fixed, s.oldEdges[:0], s.edges
	s.pinned, s.Blocks = s.pinned[:0], s.Blocks[:0]
	s.blockAt(graph.StartNode)
	for b := cfg.Block(0); int(b) < len(s.Blocks); b++ {
		s.trace(b)
	}
	if s.Len() != len(s.Blocks) || !slices.Equal(s.edges, s.oldEdges) {
		s.Reset(len(s.Blocks))
		for _, e := range s.edges {
			s.AddEdge(e.from, e.to)
		}
		s.Analyze()
		s.FindLoops()
	}
}

type edge struct{ from, to cfg.Block }

func (s *Schedule) blockAt(head graph.Node) cfg.Block {
	if s.blockOf[head] == cfg.None {
		s.blockOf[head] = cfg.Block(len(s.Blocks))
		s.Blocks = append(s.Blocks, Block{Head: head})
	}
	return s.blockOf[head]
}

// trace follows control from b's head, through any calls, to its end.
func (s *Schedule) trace(b cfg.Block) {
	g := s.g
	last := s.Blocks[b].Head
	s.pin(last, b)
	end, way := last, 0
	if last != graph.StartNode {
		end, way = s.pinUsers(last, b)
	}
	for end == graph.StartNode || ir.GoesOn(g.Op(end)) {
		if end != graph.StartNode {
			s.pin(end, b)
		}
		last = g.FindProj(end, graph.ProjControl)
		s.pin(last, b)
		end, way = s.pinUsers(last, b)
	}
	block := &s.Blocks[b]
	block.Last, block.End, block.Way = last, end, way
	if g.Op(end) == graph.Region {
		s.edges = append(s.edges, edge{b, s.blockAt(end)})
		return
	}
	s.pin(end, b)
	s.ways = dense.Zeroed(s.ways, g.UseCount(end))
	for proj := range g.Uses(end) {
		s.ways[g.Aux(proj)] = proj
	}
	for _, proj := range s.ways {
		s.edges = append(s.edges, edge{b, s.blockAt(proj)})
	}
}

func (s *Schedule) pin(n graph.Node, b cfg.Block) {
	s.blockOf[n] = b
	s.pinned = append(s.pinned, n)
}

// pinUsers places the phis and effects that hang on a control value, and returns its successor.
func (s *Schedule) pinUsers(control graph.Node, b cfg.Block) (next graph.Node, way int) {
	first := len(s.pinned)
	for user, i := range s.g.Uses(control) {
		switch op := s.g.Op(user); {
		case op.IsStep():
			next, way = user, i
		case op.IsEffect():
			s.pin(user, b)
		case op == graph.Phi:
			s.blockOf[user] = b
		}
	}
	slices.Sort(s.pinned[first:])
	return next, way
}

// UseBlock is the block in which user reads its ith input: for a phi, a predecessor.
// It is cfg.None if user is dead.
func (s *Schedule) UseBlock(user graph.Node, i int) cfg.Block {
	if s.g.Op(user) == graph.Phi && i > 0 && s.BlockOf(user) != cfg.None {
		return s.BlockOf(s.g.In(s.g.ControlOf(user), i))
	}
	return s.BlockOf(user)
}
