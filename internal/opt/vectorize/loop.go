package vectorize

import (
	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/ir/eval"
)

// maxBody bounds the nodes of a loop, and with them every recursion in this package.
const maxBody = 160

// loop is what analysis has found out about the loop at hand.
type loop struct {
	header      cfg.Block
	region      graph.Node
	entry, back int        // inputs of the region
	exit        graph.Node // the way out

	body       []member // each after its inputs, unless it is a phi
	memory     graph.Node
	accesses   []graph.Node // in the order of the program
	reductions []reduction
	test       test
	backward   bool // the accesses go down through memory
}

// member is a node whose value may differ from one iteration to the next.
type member struct {
	node   graph.Node
	affine bool // it goes up by step in each iteration, modulo its width
	step   int64
	bounds bounds
	first  graph.Node    // its value in the first iteration, once that is made
	chain  int           // 1 + the reduction whose running result it is
	wide   [4]graph.Node // its vectors, by the size of their lanes
}

// reduction is a phi that gathers a value from each iteration, in any order.
type reduction struct {
	phi graph.Node
	op  graph.Op
}

// test is the condition on which the loop goes on: counter cond bound.
type test struct {
	cond           graph.Cond
	counter, bound graph.Node
}

// member is n's entry, or nil if n is made before the loop.
func (v *Vectorizer) member(n graph.Node) *member {
	if n >= v.known || v.slot[n] == 0 {
		return nil
	}
	return &v.body[v.slot[n]-1]
}

// analyze reports whether the loop has a shape that can be vectorized. It makes no node.
func (v *Vectorizer) analyze(header cfg.Block) bool {
	g, s := v.g, v.Schedule
	block, latch := &s.Blocks[header], &s.Blocks[s.Preds(header)[1]]
	v.loop = loop{
		header: header, region: block.Head, entry: 3 - latch.Way, back: latch.Way,
		exit: g.FindProj(block.End, 1-g.Aux(latch.Head)),
		body: v.body[:0], accesses: v.accesses[:0], reductions: v.reductions[:0],
	}
	return v.collectBody(block.End) && v.findTest(block.End) && v.findAccesses() && v.findReductions()
}

func (v *Vectorizer) collectBody(branch graph.Node) bool {
	g := v.g
	for phi := range g.Uses(v.region) {
		if g.Op(phi) == graph.Phi {
			v.add(phi)
		} else if g.Op(phi).IsEffect() && g.Op(phi) != graph.Store {
			return false
		}
	}
	for i := range len(v.body) {
		if !v.collect(g.In(v.body[i].node, v.back), 0) {
			return false
		}
	}
	return v.collect(g.In(branch, 1), 0)
}

func (v *Vectorizer) collect(n graph.Node, depth int) bool {
	if n >= v.known || v.slot[n] != 0 || v.Schedule.Earliest(n) != v.header {
		return true
	}
	if depth+len(v.body) > maxBody {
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
	step, affine := v.findStep(n)
	v.body = append(v.body, member{node: n, affine: affine, step: step, bounds: v.findBounds(n)})
	v.slot[n] = int32(len(v.body))
}

func (v *Vectorizer) findTest(branch graph.Node) bool {
	g, cond := v.g, v.g.In(branch, 1)
	if g.Op(cond) != graph.Cmp {
		return false
	}
	t := test{g.Cond(cond), g.In(cond, 1), g.In(cond, 2)}
	if g.Aux(v.exit) == graph.ProjTrue {
		t.cond = t.cond.Negated()
	}
	if v.isFixed(t.counter) {
		t = test{t.cond.Swapped(), t.bound, t.counter}
	}
	v.test = t
	step, affine := v.stepOf(t.counter)
	towards := t.cond == graph.Ne || eval.Holds(t.cond, -1) == (step > 0)
	return affine && step != 0 && v.isFixed(t.bound) && t.cond != graph.Eq && towards
}

// accessType is the type of what a Load or Store moves.
func (v *Vectorizer) accessType(n graph.Node) graph.Type {
	if v.g.Op(n) == graph.Store {
		n = v.g.In(n, graph.InValue)
	}
	return v.g.Type(n)
}

// findAccesses lists the loads of each state of memory, and then the store that ends it.
func (v *Vectorizer) findAccesses() bool {
	g := v.g
	for _, m := range v.body {
		if g.Op(m.node) == graph.Phi && g.Type(m.node) == graph.Memory {
			v.memory = m.node
		}
	}
	addLoads := func(state graph.Node) {
		for _, m := range v.body {
			if g.Op(m.node) == graph.Load && (g.In(m.node, graph.InMemory) == state || v.memory == graph.None) {
				v.accesses = append(v.accesses, m.node)
			}
		}
	}
	addLoads(v.memory)
	for _, m := range v.body {
		if g.Op(m.node) == graph.Store {
			v.accesses = append(v.accesses, m.node)
			addLoads(m.node)
		}
	}
	up, down := false, false
	for _, n := range v.accesses {
		step, affine := v.stepOf(g.In(n, graph.InAddress))
		size := v.accessType(n).Bytes()
		if !v.isFixed(n) && (!affine || step != size && step != -size || !isLane(v.accessType(n))) {
			return false
		}
		up, down = up || step > 0, down || step < 0
	}
	v.backward = down
	return up != down
}

func isLane(t graph.Type) bool {
	return t == graph.I8 || t == graph.I16 || t == graph.I32 || t == graph.I64 || t == graph.F32 || t == graph.F64
}

// findReductions requires one of each phi that is neither memory nor a counter.
func (v *Vectorizer) findReductions() bool {
	for i := range v.body {
		m := &v.body[i]
		switch t := v.g.Type(m.node); {
		case v.g.Op(m.node) != graph.Phi:
			if !v.extendChain(m) {
				return false
			}
		case t == graph.Memory || m.affine:
		case !t.IsInt() || !isLane(t):
			return false
		default:
			v.reductions = append(v.reductions, reduction{phi: m.node})
			m.chain = len(v.reductions)
		}
	}
	for i, r := range v.reductions {
		if r.op == graph.Dead || v.chainOf(v.g.In(r.phi, v.back)) != 1+i {
			return false
		}
	}
	return true
}

func (v *Vectorizer) chainOf(n graph.Node) int {
	if m := v.member(n); m != nil {
		return m.chain
	}
	return 0
}

// extendChain reports whether m leaves running results alone, or only gathers more into one.
// Nothing else may see one, since each lane holds just a part of it.
func (v *Vectorizer) extendChain(m *member) bool {
	g, op := v.g, v.g.Op(m.node)
	uses := 0
	for _, in := range g.Operands(m.node) {
		if chain := v.chainOf(in); chain != 0 {
			m.chain, uses = chain, uses+1
		}
	}
	if uses == 0 {
		return true
	}
	switch op {
	case graph.Select:
		return uses == 2 && v.chainOf(g.In(m.node, 2)) == v.chainOf(g.In(m.node, 3))
	case graph.Sub:
		if op = graph.Add; v.chainOf(g.In(m.node, 1)) == 0 {
			return false
		}
	case graph.Add, graph.And, graph.Or, graph.Xor, graph.UMin, graph.UMax, graph.SMin, graph.SMax:
	default:
		return false
	}
	r := &v.reductions[m.chain-1]
	if r.op == graph.Dead {
		r.op = op
	}
	return uses == 1 && r.op == op
}
