package vectorize

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/analysis/induction"
	"pablo/internal/analysis/ranges"
)

// These bound a loop, and with it every search and recursion in this package.
const (
	maxBody   = 400
	maxBlocks = 48
	maxCases  = 32 // of one Switch
	maxPhis   = 64
)

// shape is the control flow of the loop at hand, and the values in it.
type shape struct {
	blocks []cfg.Block // in reverse postorder, so the header is the first and the latch the last
	back   int         // the input of its Region that closes it
	exits  []exit
	ending *exit // the one that is tested once all of an iteration is done, if there is one

	body        []member // each after its inputs, unless it is a phi of the header
	phis        int      // how many members are those, which come first
	reductions  []reduction
	recurrences []graph.Node // phis that hold a value of the iteration before
}

// exit is a way out of the loop. If its test has no Counter, its condition is the same in every iteration.
type exit struct {
	way  graph.Node
	test induction.Test
}

// member is a node whose value may differ from one iteration to the next.
type member struct {
	induction.Value
	node    graph.Node
	bounds  ranges.Interval
	natural int64  // the bits of the longest element in memory that it is computed from
	follows uint64 // the phis of the header that it is computed from
	chain   int    // 1 + the reduction whose running result it is
	access  int    // for a Load or a Store, 1 + its place in layout.accesses
	wide    [4]ref // the steps that make its vectors, by the size of their lanes
	after   []use  // by what follows the ending
}

// member is n's entry, or nil if n is made before the loop.
func (v *Vectorizer) member(n graph.Node) *member {
	if int(n) >= len(v.slot) || v.slot[n] == 0 {
		return nil
	}
	return &v.body[v.slot[n]-1]
}

// isFixed reports whether n is the same in every iteration, so long as the checks pass.
func (v *Vectorizer) isFixed(n graph.Node) bool { return v.Of(n).IsFixed() }

// next is the value that a phi of the header has in the next iteration.
func (v *Vectorizer) next(phi graph.Node) graph.Node { return v.g.In(phi, v.back) }

// analyze reports whether the loop has a shape that can be vectorized. It makes no node.
func (v *Vectorizer) analyze(id cfg.LoopID) bool {
	s := v.Schedule
	v.Start(v.g, s, id)
	v.shape = shape{
		blocks: v.blocksOf.Of(id), back: s.Blocks[s.Preds(s.Loops[id].Header)[1]].Way,
		exits: v.exits[:0], body: v.body[:0], reductions: v.reductions[:0], recurrences: v.recurrences[:0],
	}
	return v.findExits(id) && v.collectBody() && v.classifyPhis() && v.findAccesses()
}

func (v *Vectorizer) findExits(id cfg.LoopID) bool {
	g, s := v.g, v.Schedule
	for _, b := range v.blocks {
		for _, next := range s.Succs(b) {
			if s.LoopOf(next) == id {
				continue
			}
			if g.Op(s.Blocks[b].End) == graph.Switch {
				return v.refuse("a switch leaves it")
			}
			way := s.Blocks[next].Head
			test, counted := v.ExitTest(way)
			if !counted {
				if test = (induction.Test{}); !v.isFixed(v.conditionOf(way)) {
					return v.refuse("the number of its iterations is not known at its start")
				}
			}
			v.exits = append(v.exits, exit{way, test})
		}
	}
	if !slices.ContainsFunc(v.exits, func(e exit) bool { return e.test.Counter != graph.None }) {
		return v.refuse("no counter ends it")
	}
	last, latch := &v.exits[len(v.exits)-1], s.Blocks[v.blocks[len(v.blocks)-1]].Head
	if g.ControlOf(latch) == g.ControlOf(last.way) && g.UseCount(latch) == 1 && last.test.Counter != graph.None {
		v.ending = last
	}
	return true
}

func isBranch(op graph.Op) bool { return op == graph.If || op == graph.Switch }

// conditionOf is what the If or the Switch of a way tests.
func (v *Vectorizer) conditionOf(way graph.Node) graph.Node {
	return v.g.In(v.g.ControlOf(way), graph.InCondition)
}

func (v *Vectorizer) collectBody() bool {
	g, s := v.g, v.Schedule
	for n := range g.Uses(v.Header) {
		if g.Op(n) == graph.Phi {
			v.add(n)
			v.body[len(v.body)-1].follows = 1 << (len(v.body) - 1)
		}
	}
	v.phis = len(v.body)
	fits := v.phis <= maxPhis
	for _, b := range v.blocks {
		for n := range g.Uses(s.Blocks[b].Head) {
			switch op := g.Op(n); {
			case op == graph.Store:
				fits = fits && v.collect(n, 0)
			case isBranch(op):
				fits = fits && v.collect(g.In(n, graph.InCondition), 0)
			case op.IsEffect():
				return v.refuse("it has a " + op.String())
			}
		}
	}
	for i := range v.phis {
		fits = fits && v.collect(v.next(v.body[i].node), 0)
	}
	return fits || v.refuse("it is too large")
}

func (v *Vectorizer) collect(n graph.Node, depth int) bool {
	if v.member(n) != nil || v.IsInvariant(n) {
		return true
	}
	if depth+len(v.body) > maxBody || int(n) >= len(v.slot) {
		return false
	}
	for _, in := range v.g.Operands(n) {
		if !v.collect(in, depth+1) {
			return false
		}
	}
	v.add(n)
	return true
}

func (v *Vectorizer) add(n graph.Node) {
	m := member{Value: v.Of(n), node: n, bounds: v.findBounds(n)}
	for _, in := range v.g.Operands(n) {
		if from := v.member(in); from != nil && v.g.Type(in) != graph.Memory {
			m.follows, m.natural = m.follows|from.follows, max(m.natural, from.natural)
		}
	}
	if t := v.g.Type(n); m.Affine {
		m.natural = 0
	} else if v.g.Op(n) == graph.Load {
		m.natural = t.Bits()
	} else if t.IsValue() && t != graph.I1 {
		m.natural = min(m.natural, t.Bits())
	}
	v.body = append(v.body, m)
	v.slot[n] = int32(len(v.body))
}

// isJoin reports whether n is a phi within the loop's body.
func (v *Vectorizer) isJoin(n graph.Node) bool {
	return v.g.Op(n) == graph.Phi && v.g.ControlOf(n) != v.Header && !v.IsInvariant(n)
}

// choices are the values among which a Select or a join picks, and nil for any other node.
func (v *Vectorizer) choices(n graph.Node) []graph.Node {
	switch {
	case v.g.Op(n) == graph.Select:
		return v.g.Inputs(n)[graph.InIfTrue:]
	case v.isJoin(n):
		return v.g.Operands(n)
	}
	return nil
}
