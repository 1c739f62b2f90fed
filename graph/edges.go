package graph

import (
	"iter"

	"pablo/internal/base/dense"
)

// link threads an edge into the list of its target's uses. Edge 0 ends a list.
type link struct {
	user       Node
	next, prev int32
}

func (g *Graph) appendEdge(user, target Node) {
	g.inputs = append(dense.Roomy(g.inputs, 1), None)
	g.links = append(dense.Roomy(g.links, 1), link{user: user})
	g.link(int32(len(g.inputs)-1), target)
}

func (g *Graph) link(e int32, target Node) {
	g.inputs[e] = target
	g.edits++
	if target == None {
		return
	}
	p := &g.nodes[target]
	g.links[e].next, g.links[e].prev = p.firstUse, 0
	g.links[p.firstUse].prev = e
	p.firstUse = e
	p.uses++
}

func (g *Graph) unlink(e int32) {
	target := g.inputs[e]
	if target == None {
		return
	}
	l, p := g.links[e], &g.nodes[target]
	if l.prev == 0 {
		p.firstUse = l.next
	} else {
		g.links[l.prev].next = l.next
	}
	g.links[l.next].prev = l.prev
	p.uses--
	g.edits++
	g.inputs[e] = None
}

// drop cuts an edge. Its target may now be dead or, if it is control, have nothing left to do.
func (g *Graph) drop(e int32) {
	target := g.inputs[e]
	g.unlink(e)
	if p := &g.nodes[target]; p.uses == 0 || p.typ == Control {
		g.Touch(target)
	}
}

// Uses yields each edge that points at n: its user and its position there.
// The loop may change the edge at hand, but no other edge to n.
func (g *Graph) Uses(n Node) iter.Seq2[Node, int] {
	return func(yield func(Node, int) bool) {
		for e := g.nodes[n].firstUse; e != 0; {
			l := g.links[e]
			if !yield(l.user, int(e-g.nodes[l.user].first)) {
				return
			}
			e = l.next
		}
	}
}

// UseCount is how many edges point at n.
func (g *Graph) UseCount(n Node) int { return int(g.nodes[n].uses) }

// SetInput points n's ith input at target.
func (g *Graph) SetInput(n Node, i int, target Node) {
	e := g.nodes[n].first + int32(i)
	if g.inputs[e] != target {
		g.drop(e)
		g.link(e, target)
		g.Touch(n)
	}
}

// AppendInputs gives n more inputs. It may move those that n has.
func (g *Graph) AppendInputs(n Node, targets ...Node) {
	p := &g.nodes[n]
	for _, target := range targets {
		if e := p.first + p.count; int(e) < len(g.inputs) && g.links[e].user != n {
			g.relocate(n)
		}
		if e := p.first + p.count; int(e) < len(g.inputs) {
			g.link(e, target)
		} else {
			g.appendEdge(n, target)
		}
		p.count++
	}
	g.Touch(n)
}

// relocate moves n's inputs to the end of the array. It leaves spare edges after them in
// proportion, so that a Region that gains one edge at a time costs linear time.
func (g *Graph) relocate(n Node) {
	p := &g.nodes[n]
	old := p.first
	p.first = int32(len(g.inputs))
	for e := old; e < old+p.count; e++ {
		target := g.inputs[e]
		g.unlink(e)
		g.appendEdge(n, target)
	}
	for range p.count / 2 {
		g.appendEdge(n, None)
	}
}

// removeInput removes n's ith input by moving the last one into its place.
func (g *Graph) removeInput(n Node, i int) {
	p := &g.nodes[n]
	last := p.first + p.count - 1
	g.SetInput(n, i, g.inputs[last])
	g.drop(last)
	p.count--
	g.Touch(n)
}

// MoveUses points every use of old at target.
func (g *Graph) MoveUses(old, target Node) {
	for old != target && g.nodes[old].firstUse != 0 {
		e := g.nodes[old].firstUse
		g.unlink(e)
		g.link(e, target)
		g.Touch(g.links[e].user)
	}
}

// Replace points every use of old at target, and removes old.
func (g *Graph) Replace(old, target Node) {
	if old != target {
		g.MoveUses(old, target)
		g.remove(old, target)
	}
}

// Remove deletes n. Whatever still uses it must be removed or changed as well.
func (g *Graph) Remove(n Node) { g.remove(n, None) }

func (g *Graph) remove(n, successor Node) {
	p := &g.nodes[n]
	if n < firstFreeNode || p.op == Dead {
		return
	}
	g.recordRemoval(n, successor)
	for e := p.first; e < p.first+p.count; e++ {
		g.drop(e)
	}
	p.op, p.count, p.aux = Dead, 0, int64(successor)
}

// Current follows replacements from n to the node that stands for it now, if any.
func (g *Graph) Current(n Node) Node {
	last := n
	for last != None && g.nodes[last].op == Dead {
		last = Node(g.nodes[last].aux)
	}
	for n != last {
		p := &g.nodes[n]
		n, p.aux = Node(p.aux), int64(last)
	}
	return last
}

// SwapOperands exchanges the two operands of a Cmp or of an operation that commutes.
// The value stays the same, so nothing is touched.
func (g *Graph) SwapOperands(n Node) {
	p := &g.nodes[n]
	x, y := g.inputs[p.first+1], g.inputs[p.first+2]
	g.unlink(p.first + 1)
	g.unlink(p.first + 2)
	g.link(p.first+1, y)
	g.link(p.first+2, x)
	if p.op == Cmp {
		p.aux = int64(Cond(p.aux).Swapped())
	}
}
