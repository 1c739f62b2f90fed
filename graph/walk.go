package graph

import (
	"cmp"
	"slices"

	"pablo/internal/base/dense"
)

// controlSuccessors appends to list the control nodes that directly follow c,
// a branch's in the order of their ways.
func (g *Graph) controlSuccessors(list []Node, c Node) []Node {
	start := len(list)
	for user := range g.Uses(c) {
		if g.IsControl(user) {
			list = append(list, user)
		}
	}
	slices.SortFunc(list[start:], func(a, b Node) int { return cmp.Compare(g.Aux(a), g.Aux(b)) })
	return list
}

// Live lists the live nodes: control in reverse postorder, each control node followed by its
// phis and effects, and every other node just before its first user. It serves dumps and
// checks; unused phis and projections are listed too.
func (g *Graph) Live() []Node {
	w := walker{g: g, seen: make([]bool, g.Len())}
	controls := g.controlOrder(w.seen)
	for _, c := range controls {
		if g.Op(c) == Region {
			w.order = append(w.order, c)
		} else {
			w.postorder(c)
		}
		for _, n := range g.sortedUsers(c) {
			if op := g.Op(n); !w.seen[n] && (op == Phi || op == Proj) {
				w.seen[n] = true
				w.order = append(w.order, n)
			}
		}
		for _, n := range g.sortedUsers(c) {
			if g.Op(n).IsEffect() {
				w.visit(n)
			}
		}
		w.phiInputs(c)
	}
	return w.order
}

func (g *Graph) sortedUsers(n Node) []Node {
	users := make([]Node, 0, g.UseCount(n))
	for user := range g.Uses(n) {
		users = append(users, user)
	}
	slices.Sort(users)
	return users
}

func (g *Graph) controlOrder(seen []bool) []Node {
	var order []Node
	for stack := []Node{StartNode}; len(stack) > 0; {
		switch c := dense.Pop(&stack); {
		case c < 0:
			order = append(order, -c)
		case !seen[c]:
			seen[c] = true
			stack = g.controlSuccessors(append(stack, -c), c)
		}
	}
	slices.Reverse(order)
	return order
}

type walker struct {
	g           *Graph
	seen        []bool
	order, todo []Node
}

func (w *walker) visit(n Node) {
	if n != None && !w.seen[n] {
		w.seen[n] = true
		w.postorder(n)
	}
}

// postorder lists what n needs and has not been listed, and then n.
func (w *walker) postorder(n Node) {
	expand := func(n Node) {
		w.todo = append(w.todo, -n)
		for _, in := range slices.Backward(w.g.Inputs(n)) {
			w.todo = append(w.todo, in)
		}
	}
	for expand(n); len(w.todo) > 0; {
		switch n := dense.Pop(&w.todo); {
		case n < 0:
			w.order = append(w.order, -n)
		case n != None && !w.seen[n]:
			w.seen[n] = true
			expand(n)
		}
	}
}

// phiInputs lists the values that flow from the control value c into a Region's phis.
func (w *walker) phiInputs(c Node) {
	for region, position := range w.g.Uses(c) {
		if w.g.Op(region) != Region {
			continue
		}
		for _, phi := range w.g.sortedUsers(region) {
			if w.g.Op(phi) == Phi && position < len(w.g.Inputs(phi)) {
				w.visit(w.g.In(phi, position))
			}
		}
	}
}
