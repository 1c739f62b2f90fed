package graph

import "errors"

// Position says where a node came from. A positive one is that line of the input, and its reader knows
// the file and column that the line stands for. A negative one, which only its own graph can
// explain, is a line of a function that was inlined there. Zero is nowhere.
type Position int32

// inlined is a line in one copy of a function.
type inlined struct {
	line int32
	call Position
}

type positions struct {
	inlined []inlined // the position -1 is the first
	index   map[inlined]Position
}

// PositionOf is where n came from.
func (g *Graph) PositionOf(n Node) Position { return g.nodes[n].position }

// SetPosition changes where n came from.
func (g *Graph) SetPosition(n Node, p Position) { g.nodes[n].position = p }

// LineOf is the line of the input that n came from, or zero.
func (g *Graph) LineOf(n Node) int32 {
	line, _ := g.Explain(g.PositionOf(n))
	return line
}

// Explain gives a position's line, and the position of the call by which that was inlined, or zero.
func (g *Graph) Explain(p Position) (line int32, call Position) {
	if p >= 0 {
		return int32(p), 0
	}
	at := g.positions.inlined[^p]
	return at.line, at.call
}

// Inlined is what a position of callee becomes in g, once callee is inlined at the given call.
func (g *Graph) Inlined(callee *Graph, p, call Position) Position {
	line, within := callee.Explain(p)
	if line == 0 {
		return call
	}
	if within != 0 {
		call = g.Inlined(callee, within, call)
	}
	at, all := inlined{line, call}, &g.positions
	if all.index[at] == 0 {
		if all.index == nil {
			all.index = map[inlined]Position{}
		}
		all.index[at], all.inlined = ^Position(len(all.inlined)), append(all.inlined, at)
	}
	return all.index[at]
}

// checkPosition holds a graph whose Start has a position to giving one to all that becomes code.
func (g *Graph) checkPosition(n Node) error {
	switch op := g.Op(n); {
	case g.PositionOf(StartNode) == 0 || g.PositionOf(n) != 0:
	case len(g.Operands(n)) == 0 && !op.IsStep(), op == Proj, op == Region, g.Type(n) == Memory && !op.IsEffect():
	default:
		return errors.New("has no position")
	}
	return nil
}
