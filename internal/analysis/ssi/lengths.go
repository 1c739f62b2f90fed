package ssi

import "pablo/graph"

// A short length is worth more as a constant than in a register: a memcmp or a copy then becomes a few loads.
// No address is so small, so alias analysis loses sight of no object.
const maxLength = 256

func isLength(v int64) bool { return v > 0 && v <= maxLength }

// testsForLength reports whether one way of the comparison n makes its operand a short length.
func testsForLength(g *graph.Graph, n graph.Node) bool {
	if g.Op(n) != graph.Cmp || g.Cond(n) > graph.Ne || g.Type(g.Left(n)) != graph.I64 {
		return false
	}
	v, ok := g.Int(g.Right(n))
	return ok && isLength(v)
}

func mayTakeLength(g *graph.Graph, user graph.Node, input int) bool {
	op := g.Op(user)
	return op == graph.Call && input >= graph.InArgs || (op == graph.MemCopy || op == graph.MemSet) && input == graph.InLength
}

// passLength gives calls and copies the number that a test has shown a Sigma to be.
func (r *Ranges) passLength(sigma graph.Node, length int64) (changed bool) {
	g := r.g
	if g.Type(sigma) != graph.I64 || !isLength(length) {
		return false
	}
	for user, i := range g.Uses(sigma) {
		if mayTakeLength(g, user, i) && g.Permit("length that a test has shown") {
			g.SetInput(user, i, g.Const(graph.I64, length))
			changed = true
		}
	}
	return changed
}
