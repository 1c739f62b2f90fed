package wide

import (
	"slices"

	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
)

// A closure finds every position that some markers can reach by repeating a step, as the star
// of a regular expression does:
//
//	do { front = step(front) &^ seen; seen |= front } while front != 0
//
// If the step moves each marker on its own, the order in which positions are found does not
// matter. The result is then a least fixed point, which a pass can find for one tile after another.
// A step that always advances may do without the mask.
type closure struct {
	selfLoop
	front, seen graph.Node // the phis
	stepped     graph.Node // step(front)
	inClass     graph.Node // front & class, if the step can be just that, moved by one place
}

// maxClosureShift bounds the sum of a step's shifts, so that none needs a ring in memory:
// a tile could not be computed again from one.
const maxClosureShift = maxCarriedVectors * 128

func matchClosure(l selfLoop, latest []int32) (c closure, ok bool) {
	ok = l.eitherOrder(func(front, seen graph.Node) bool {
		c = closure{selfLoop: l, front: front, seen: seen, stepped: l.tested}
		inner := []graph.Node{front, seen, l.condition()}
		if l.Op(l.tested) == graph.And {
			for _, mask := range l.Operands(l.tested) {
				if l.Is(l.partner(mask, graph.Xor, seen), -1) {
					c.stepped, inner = l.partner(l.tested, graph.And, mask), append(inner, mask, l.tested)
				}
			}
		}
		added := l.partner(l.next(seen), graph.Or, seen)
		if l.next(front) != l.tested || added != l.tested && added != c.stepped {
			return false
		}
		step, advances, ok := c.readStep(func(n graph.Node) bool { return latest[n] < latest[l.region] })
		return ok && (advances || c.isMasked()) && l.hides(append(inner, step...), l.next(seen))
	})
	return c, ok
}

func (c *closure) isMasked() bool { return c.stepped != c.tested }

// readStep lists the step's nodes, if it distributes over Or. It advances if no marker can stay.
func (c *closure) readStep(isInvariant func(graph.Node) bool) (nodes []graph.Node, advances, ok bool) {
	type visit struct {
		node    graph.Node
		shifted bool // on the way from it to the step's result
		masked  bool // there is an And on that way
	}
	visited, shifts, advances := map[visit]bool{}, uint64(0), true
	for work := []visit{{node: c.stepped}}; len(work) > 0; {
		at := dense.Pop(&work)
		if visited[at] {
			continue
		}
		visited[at], nodes = true, append(nodes, at.node)
		masked := at.masked || c.Op(at.node) == graph.And
		follow := func(n graph.Node) { work = append(work, visit{n, at.shifted, masked}) }
		switch n, op := at.node, c.Op(at.node); {
		case n == c.front:
			advances = advances && at.shifted
		case isInvariant(n):
			return nil, false, false
		case isShift(op):
			by, isConstant := c.Uint(c.Right(n))
			if shifts += min(by, maxClosureShift+1); !isConstant || shifts > maxClosureShift {
				return nil, false, false
			}
			if by == 1 && at == (visit{node: n}) && c.partner(c.Left(n), graph.And, c.front) != graph.None {
				c.inClass = c.Left(n)
			}
			work = append(work, visit{c.Left(n), at.shifted || by > 0, at.masked})
		case op == graph.And && isInvariant(c.Left(n)):
			follow(c.Right(n))
		case op == graph.And && isInvariant(c.Right(n)):
			follow(c.Left(n))
		case op != graph.Or:
			return nil, false, false
		default:
			if markers, parts := c.matchStar(n, isInvariant); parts != nil {
				nodes = append(nodes, parts...)
				follow(markers)
			} else {
				follow(c.Left(n))
				follow(c.Right(n))
			}
		}
	}
	return nodes, advances, true
}

// matchStar recognizes (((markers & class) + class) ^ class) | markers, and lists its inner nodes.
func (c *closure) matchStar(union graph.Node, isInvariant func(graph.Node) bool) (graph.Node, []graph.Node) {
	for _, runs := range c.Operands(union) {
		if c.Op(runs) != graph.Xor {
			continue
		}
		markers := c.partner(union, graph.Or, runs)
		for _, class := range c.Operands(runs) {
			sum := c.partner(runs, graph.Xor, class)
			start := c.partner(sum, graph.Add, class)
			masked := c.partner(start, graph.And, class)
			if isInvariant(class) && masked != graph.None && slices.Contains([]graph.Node{masked, start}, markers) {
				return markers, []graph.Node{runs, sum, start}
			}
		}
	}
	return graph.None, nil
}

// crossRuns has one sum do the work of a round for each place in a run of the class.
// It cannot if some positions are seen from the start and stop markers.
func (c *closure) crossRuns() {
	if c.inClass == graph.None || c.isMasked() && c.first(c.front) != c.first(c.seen) {
		return
	}
	old, class := c.stepped, c.partner(c.inClass, graph.And, c.front)
	c.Line = c.LineOf(old)
	start := c.Binary(graph.And, old, class)
	c.stepped = c.Binary(graph.Or, c.Binary(graph.Xor, c.Binary(graph.Add, start, class), class), old)
	for user, at := range c.Uses(old) {
		if user != start && user != c.stepped {
			c.SetInput(user, at, c.stepped)
		}
	}
	if c.tested == old {
		c.tested = c.stepped
	}
}

// straighten rewrites the loop as the least y that equals known | step(front | y &^ known).
// The positions that were seen from the start are known if they stop markers.
func (c *closure) straighten() {
	front, seen, result := c.first(c.front), c.first(c.seen), c.next(c.seen)
	c.Line = c.LineOf(result)
	known := seen
	if front != seen && !c.isMasked() {
		known = c.Const(c.Type(seen), 0)
	}
	guess := c.Make(ir.Seed, c.Type(seen), int64(c.region), graph.None, known)
	reached := c.Binary(ir.Settle, guess, c.Binary(graph.Or, known, c.stepped))
	if known != seen {
		reached = c.Binary(graph.Or, seen, reached)
	}
	if front != seen {
		guess = c.Binary(graph.Or, front, c.Binary(graph.And, guess, c.Not(known)))
	}
	c.SetName(reached, c.Name(result))
	c.Replace(result, reached)
	c.Replace(c.front, guess)
	c.remove()
}
