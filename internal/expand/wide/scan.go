package wide

import (
	"pablo/graph"
	"pablo/internal/ir"
)

// A scan gives each bit the Xor, or the Or, of all the bits up to it. It marks what lies between quotes:
//
//	for step := 1; 1<<step != 0; step <<= 1 { x ^= x << step }
type scan struct {
	selfLoop
	x     graph.Node // the phi
	inner []graph.Node
}

// minScanWidth keeps the step from wrapping to zero before it reaches the width.
const minScanWidth = 2

func matchScan(l selfLoop) (s scan, ok bool) {
	if !isShift(l.Op(l.tested)) || !l.Is(l.In(l.tested, 1), 1) || l.Type(l.tested).Bits() < minScanWidth {
		return s, false
	}
	ok = l.eitherOrder(func(x, step graph.Node) bool {
		result, twice := l.next(x), l.next(step)
		moved := max(l.partner(result, graph.Xor, x), l.partner(result, graph.Or, x))
		s = scan{l, x, []graph.Node{twice, moved, l.tested}}
		doubles := l.partner(twice, graph.Add, step) == step || isShift(l.Op(twice)) && l.In(twice, 1) == step && l.Is(l.In(twice, 2), 1)
		return doubles && l.Is(l.first(step), 1) && l.In(l.tested, 2) == twice &&
			isShift(l.Op(moved)) && l.In(moved, 1) == x && l.In(moved, 2) == step &&
			l.hides(append([]graph.Node{x, step, l.In(l.branch, 1)}, s.inner...), result)
	})
	return s, ok
}

// straighten unrolls the rounds that shift by less than a vector. Together, the others combine
// each vector with the finished one below it.
func (s *scan) straighten(width, vectorBits int64) {
	x, result := s.first(s.x), s.next(s.x)
	s.Line = s.LineOf(result)
	reach := vectorBits
	if width <= 64*maxWords {
		reach = width // it may stay in words
	}
	for step := int64(1); step < reach; step *= 2 {
		x = s.Binary(s.Op(result), x, s.BinaryConst(graph.Shl, x, step))
	}
	if width > reach {
		x = s.Make(ir.Accumulate, s.Type(x), int64(s.Op(result)), graph.None, x)
	}
	s.SetName(x, s.Name(result))
	s.Replace(result, x)
	s.remove(s.inner...)
}
