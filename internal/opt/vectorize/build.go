package vectorize

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
)

// building is the new loop. It is made beside the graph, and joined to it only if it is worth it.
type building struct {
	head    graph.Node // its Region
	lanes   int
	checks  []graph.Node
	cost    int64 // of one group, in instructions
	refused bool
	results []result
}

// The inputs of the new loop's Region.
const (
	entryInput = 1
	backInput  = 2
)

// result is the value that a member has in the last iteration that the new loop does.
type result struct{ node, value graph.Node }

func (v *Vectorizer) transform() {
	g := v.g
	g.Line = g.LineOf(v.Header)
	v.building = building{checks: v.checks[:0], results: v.results[:0]}
	repeats, guard := v.Repeats(v.test)
	v.require(guard)
	// If the code after the loop wants a value that vectors do not give, the old loop does the last iteration.
	canFinish := v.canFinish()
	count := repeats
	if canFinish {
		count = g.BinaryConst(graph.Add, repeats, 1)
	}
	if store := v.bulkStore(); store != graph.None {
		v.makeBulk(store, count, canFinish)
	} else {
		v.makeVectorLoop(count, canFinish)
	}
}

// isUsedAfter reports whether anything outside the loop uses n, one of its members or its Region.
func (v *Vectorizer) isUsedAfter(n graph.Node) bool {
	for user := range v.g.Uses(n) {
		if v.isAfter(user) {
			return true
		}
	}
	return false
}

func (v *Vectorizer) isAfter(user graph.Node) bool {
	return v.member(user) == nil && user != v.g.ControlOf(v.exit)
}

func (v *Vectorizer) canFinish() bool {
	g := v.g
	carried := func(n graph.Node) bool {
		return slices.ContainsFunc(v.memories, func(phi graph.Node) bool { return n == g.In(phi, v.back) }) ||
			slices.ContainsFunc(v.reductions, func(r reduction) bool { return n == g.In(r.phi, v.back) })
	}
	return !v.isUsedAfter(v.Header) && !slices.ContainsFunc(v.body, func(m member) bool {
		return !m.Affine && !carried(m.node) && v.isUsedAfter(m.node)
	})
}

// chooseLanes fills two registers with the widest element in memory, or one with the narrowest.
func (v *Vectorizer) chooseLanes(count graph.Node) {
	narrowest, widest := int64(64), int64(8)
	for _, n := range v.accesses {
		if bits := v.accessType(n).Bits(); !v.isFixed(n) {
			narrowest, widest = min(narrowest, bits), max(widest, bits)
		}
	}
	const maxLanes = 16 // for each 128 bits of a register
	lanes := min(max(2*v.registerBits()/widest, v.registerBits()/narrowest), maxLanes*v.registerBits()/128)
	if known, ok := v.g.Int(count); ok {
		for lanes > known && lanes*widest > 128 {
			lanes /= 2
		}
	}
	v.lanes = int(lanes)
}

func (v *Vectorizer) makeVectorLoop(count graph.Node, canFinish bool) {
	g := v.g
	v.chooseLanes(count)
	lanes := int64(v.lanes)
	done := g.BinaryConst(graph.And, count, -lanes)
	v.checkCount(count, lanes)
	v.checkExtensions(done)
	if v.checkOverlaps(g.Const(graph.I64, lanes), done); v.refused {
		return
	}
	v.head = g.Add(graph.Region, graph.Control, 0, graph.None, graph.None, graph.None)
	index := g.AddPhi(v.head, graph.I64)
	next := g.BinaryConst(graph.Add, index, lanes)
	g.SetInput(index, entryInput, g.Const(graph.I64, 0))
	g.SetInput(index, backInput, next)
	v.makeBody(index)
	again, out := g.Branch(v.head, g.Compare(graph.Ne, next, done), 0)
	g.SetInput(v.head, backInput, again)
	if v.refused || 5*v.cost > 4*lanes*v.scalarCost() || !g.Permit("vectorize a loop") {
		return
	}
	skips, entry := v.branchOnChecks()
	g.SetInput(v.head, entryInput, entry)
	v.join(skips, out, done, canFinish)
}

// scalarCost is the time of one iteration. Counters mostly fold into addresses, and extensions into loads.
func (v *Vectorizer) scalarCost() int64 {
	const loopOverhead = 1
	cost := loopOverhead
	for _, m := range v.body {
		if !m.Affine && v.g.Op(m.node) != graph.Sext {
			cost += v.f.Machine.Time(v.g, m.node)
		}
	}
	return int64(cost)
}

// makeBody does the iterations from index on, and leaves the results of the phis that are not counters.
func (v *Vectorizer) makeBody(index graph.Node) {
	g := v.g
	for _, phi := range v.memories {
		v.member(phi).state = v.addPhi(v.head, phi)
	}
	for _, n := range v.accesses {
		if !v.isFixed(n) {
			v.makeAccess(n, index)
		}
	}
	for _, phi := range v.memories {
		last := g.In(phi, v.back)
		g.SetInput(v.stateOf(phi), entryInput, v.First(phi))
		g.SetInput(v.stateOf(phi), backInput, v.stateOf(last))
		v.results = append(v.results, result{last, v.stateOf(last)})
	}
	for _, r := range v.reductions {
		v.makeReduction(r)
	}
}

// stateOf is what stands for a state of memory in the vector loop.
func (v *Vectorizer) stateOf(state graph.Node) graph.Node {
	if m := v.member(state); m != nil {
		return m.state
	}
	return state
}

// sliceOf is an Access with the slice of n, and none of its promises of alignment or of type.
func (v *Vectorizer) sliceOf(n graph.Node) graph.Access {
	return graph.Access(0).InSlice(v.g.Access(n).Slice())
}

// addPhi makes a phi with the type of n and, for memory, its slice.
func (v *Vectorizer) addPhi(region, n graph.Node) graph.Node {
	phi := v.g.AddPhi(region, v.g.Type(n))
	if v.g.Type(n) == graph.Memory {
		v.g.SetAux(phi, int64(v.sliceOf(n)))
	}
	return phi
}

func (v *Vectorizer) makeAccess(n, index graph.Node) {
	g, t := v.g, v.accessType(n)
	g.Line = g.LineOf(n)
	address := v.First(g.In(n, graph.InAddress))
	offset := g.BinaryConst(graph.Mul, index, t.Bytes())
	if v.backward {
		address, offset = g.Offset(address, -int64(v.lanes-1)*t.Bytes()), ir.Neg(g, offset)
	}
	address = g.Binary(graph.AddPtr, address, offset)
	at := graph.Cursor{Graph: g, Control: v.head, Memory: v.stateOf(g.In(n, graph.InMemory))}
	if v.cost += v.registersFor(t.Bits()); g.Op(n) == graph.Store {
		v.member(n).state = at.Store(address, v.widen(g.In(n, graph.InValue)), v.sliceOf(n))
	} else {
		*v.vectorSlot(n, t) = at.Load(v.vectorOf(t), address, v.sliceOf(n))
	}
}
