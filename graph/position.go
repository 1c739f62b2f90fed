package graph

import (
	"errors"

	"pablo/internal/base/dense"
)

// Position says where a node came from. A positive one is that line of the input, and its reader knows
// the file and column that the line stands for. A negative one, which only its own graph can
// explain, stands for one use of a line, such as in a function that was inlined. Zero is nowhere.
type Position int32

// lineUse is a line in one copy of a function.
type lineUse struct {
	line int32
	call Position
}

// positions holds the negative ones, from -1 on.
type positions []lineUse

// PositionOf is where n came from.
func (g *Graph) PositionOf(n Node) Position { return g.nodes[n].position }

// SetPosition changes where n came from.
func (g *Graph) SetPosition(n Node, p Position) { g.nodes[n].position = p }

// LineOf is the line of the input that n came from, or zero.
func (g *Graph) LineOf(n Node) int32 {
	line, _ := g.LineAndCall(g.PositionOf(n))
	return line
}

// LineAndCall gives a position's line, and the position of the call by which that was inlined, or zero.
func (g *Graph) LineAndCall(p Position) (line int32, call Position) {
	if p >= 0 {
		return int32(p), 0
	}
	at := g.positions[^p]
	return at.line, at.call
}

// NewPosition makes a position, unlike any other, that LineAndCall turns into line and call.
func (g *Graph) NewPosition(line int32, call Position) Position {
	g.positions = append(dense.Roomy(g.positions, 1), lineUse{line, call})
	return -Position(len(g.positions))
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
