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
	if !isShift(l.Op(l.tested)) || !l.Is(l.Left(l.tested), 1) || l.Type(l.tested).Bits() < minScanWidth {
		return s, false
	}
	ok = l.eitherOrder(func(x, step graph.Node) bool {
		result, twice := l.next(x), l.next(step)
		moved := max(l.partner(result, graph.Xor, x), l.partner(result, graph.Or, x))
		s = scan{l, x, []graph.Node{twice, moved, l.tested}}
		shifts := isShift(l.Op(twice)) && l.Left(twice) == step && l.Is(l.Right(twice), 1)
		doubles := shifts || l.partner(twice, graph.Add, step) == step
		return doubles && l.Is(l.first(step), 1) && l.Right(l.tested) == twice &&
			isShift(l.Op(moved)) && l.Left(moved) == x && l.Right(moved) == step &&
			l.hides(append([]graph.Node{x, step, l.condition()}, s.inner...), result)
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
