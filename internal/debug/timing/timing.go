// Package timing finds the nodes that run out of their turn: ahead of their loop or of the branch that guards
// them, or on the other side of an effect than in the source. A debugger must not stop at those, since their
// line may never run, and memory is not as that line sees it.
package timing

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/debug/track"
	"pablo/sched"
)

// Finder may be reused.
type Finder struct {
	isMoved    []bool // by node
	movedLoads map[graph.Position]bool
	g          *graph.Graph
	variables  *track.Tracker
	paths      [2][]int32
}

// Find precedes IsMoved. Effects and branches keep the order of the source, so the others are held against those.
// Only the variables, which may be nil, know what has guarded a line.
func (f *Finder) Find(g *graph.Graph, s *sched.Schedule, variables *track.Tracker) {
	f.g, f.variables = g, variables
	f.isMoved, f.movedLoads = dense.Zeroed(f.isMoved, g.Len()), map[graph.Position]bool{}
	for b := range s.Blocks {
		block := &s.Blocks[b]
		last, floating := block.Head, 1
		for i, n := range block.Nodes {
			if op := g.Op(n); i > 0 && (op.IsEffect() || op.IsStep()) {
				f.between(last, block.Nodes[floating:i], n)
				last, floating = n, i+1
			}
		}
		if g.Op(block.End) != graph.Region {
			continue
		}
		switch next := s.Succs(cfg.Block(b))[0]; {
		case !s.IsHeader(next):
			f.between(last, block.Nodes[floating:], block.End)
		case !s.IsBackEdge(cfg.Block(b), next):
			f.beforeLoop(block.Nodes[floating:], block.End)
		}
	}
}

// between marks nothing if control goes back in the source, as it does for another round of a loop.
func (f *Finder) between(last graph.Node, nodes []graph.Node, next graph.Node) {
	if len(nodes) == 0 || !f.precedes(last, next) {
		return
	}
	for _, n := range nodes {
		if f.floats(n) && (f.precedes(next, n) || f.precedes(n, last)) {
			f.mark(n)
		}
	}
}

func (f *Finder) beforeLoop(nodes []graph.Node, header graph.Node) {
	for _, n := range nodes {
		if f.floats(n) && f.precedes(header, n) {
			f.mark(n)
		}
	}
}

func (f *Finder) floats(n graph.Node) bool { return f.g.Op(n).IsPure() && f.g.Op(n) != graph.Phi }

func (f *Finder) mark(n graph.Node) {
	if f.isMoved[n] = true; f.g.Op(n) == graph.Load {
		f.movedLoads[f.g.PositionOf(n)] = true
	}
}

// IsMoved answers for an instruction of a node. If it has another position, it does a load for that node.
func (f *Finder) IsMoved(n graph.Node, p graph.Position) bool {
	switch {
	case f.variables.IsSpeculated(p):
		return true
	case f.g.PositionOf(n) == p:
		return f.isMoved[n]
	}
	return n != graph.None && f.movedLoads[p]
}

// precedes orders nodes by their lines, and by those of the calls that were inlined. One with no line has no order.
func (f *Finder) precedes(a, b graph.Node) bool {
	p, q := f.g.PositionOf(a), f.g.PositionOf(b)
	if p == 0 || q == 0 {
		return false
	}
	first, firstCall := f.g.LineAndCall(p)
	second, secondCall := f.g.LineAndCall(q)
	if firstCall == secondCall {
		return first < second
	}
	return slices.Compare(f.path(0, p), f.path(1, q)) < 0
}

// path lists a position's lines from the outermost call inwards.
func (f *Finder) path(buffer int, p graph.Position) []int32 {
	lines := f.paths[buffer][:0]
	for p != 0 {
		var line int32
		line, p = f.g.LineAndCall(p)
		lines = append(lines, line)
	}
	slices.Reverse(lines)
	f.paths[buffer] = lines
	return lines
}
