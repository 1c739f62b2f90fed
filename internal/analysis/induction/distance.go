package induction

import (
	"slices"

	"pablo/graph"
)

// sum is a constant plus multiples of values that are not taken apart.
type sum struct {
	terms    []term
	constant int64
	guessed  bool // it passes over an extension or an Or, as if those were exact
}

type term struct {
	node   graph.Node
	factor int64
}

// Distance is to - from, for affine values that have one step, if that is a constant. Unless it is
// sure, the client must check it of their first values. It makes no node.
func (l *Loop) Distance(from, to graph.Node) (distance int64, sure, ok bool) {
	var difference sum
	l.addTo(&difference, to, 1, maxDepth)
	l.addTo(&difference, from, -1, maxDepth)
	cancels := !slices.ContainsFunc(difference.terms, func(t term) bool { return t.factor != 0 })
	return difference.constant, from == to || !difference.guessed, cancels && isSmall(difference.constant)
}

// addTo adds a multiple of n's value in the first iteration.
func (l *Loop) addTo(s *sum, n graph.Node, factor int64, depth int) {
	g, op := l.g, l.g.Op(n)
	if k, constant := g.Int(n); constant {
		s.constant += factor * k
		return
	}
	k, byConstant := int64(0), false
	if op == graph.Mul || op == graph.Shl || op == graph.Or {
		k, byConstant = g.Int(g.Right(n))
	}
	switch depth--; {
	case depth < 0:
	case op == graph.Add, op == graph.AddPtr, op == graph.Or && byConstant:
		s.guessed = s.guessed || op == graph.Or
		l.addTo(s, g.Left(n), factor, depth)
		l.addTo(s, g.Right(n), factor, depth)
		return
	case op == graph.Sub:
		l.addTo(s, g.Left(n), factor, depth)
		l.addTo(s, g.Right(n), -factor, depth)
		return
	case byConstant:
		if op == graph.Shl {
			k = 1 << uint64(k)
		}
		l.addTo(s, g.Left(n), factor*k, depth)
		return
	case op == graph.Sext, op == graph.Zext:
		s.guessed = true
		l.addTo(s, g.Left(n), factor, depth)
		return
	case op == graph.Phi && g.ControlOf(n) == l.Header:
		l.addTo(s, l.First(n), factor, depth)
		return
	}
	if i := slices.IndexFunc(s.terms, func(t term) bool { return t.node == n }); i >= 0 {
		s.terms[i].factor += factor
	} else {
		s.terms = append(s.terms, term{n, factor})
	}
}
