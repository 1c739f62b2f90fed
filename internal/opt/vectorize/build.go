package vectorize

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
)

// building is the new loop. It is made beside the graph, and joined to it only if it is worth it.
type building struct {
	head     graph.Node // its Region
	lanes    int
	checks   []graph.Node
	cost     int64 // of one group, in instructions
	refused  bool
	finishes bool // it may leave for the code after the old loop
}

// The inputs of the new loop's Region.
const (
	entryInput = 1
	backInput  = 2
)

func (v *Vectorizer) transform() {
	g := v.g
	g.Line = g.LineOf(v.Header)
	v.building = building{checks: v.checks[:0], finishes: v.canFinish()}
	count, guard := v.Repeats(v.test)
	v.require(guard)
	// If the code after the loop wants a value that vectors do not give, the old loop does the last iteration.
	if v.finishes {
		count = g.BinaryConst(graph.Add, count, 1)
	}
	if store := v.bulkStore(); store != graph.None {
		v.makeBulk(store, count)
	} else {
		v.makeVectorLoop(count)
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
	carried := func(n graph.Node) bool {
		takes := func(phi member) bool { return v.g.In(phi.node, v.back) == n }
		return slices.ContainsFunc(v.body[:v.phis], takes)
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

func (v *Vectorizer) makeVectorLoop(count graph.Node) {
	g := v.g
	v.chooseLanes(count)
	lanes := int64(v.lanes)
	done := g.BinaryConst(graph.And, count, -lanes)
	v.checkCounts(count, done, lanes)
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
	v.join(skips, out, done)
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
	for i := range v.phis {
		if m := &v.body[i]; g.Type(m.node) == graph.Memory {
			m.result = v.addPhi(v.head, m.node)
		}
	}
	for _, n := range v.accesses {
		if !v.isFixed(n) {
			v.makeAccess(n, index)
		}
	}
	for _, m := range v.body[:v.phis] {
		if g.Type(m.node) == graph.Memory {
			g.SetInput(m.result, entryInput, v.First(m.node))
			g.SetInput(m.result, backInput, v.valueIn(g.In(m.node, v.back), index))
		}
	}
	for _, r := range v.reductions {
		v.makeReduction(r)
	}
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
	at := graph.Cursor{Graph: g, Control: v.head, Memory: v.valueIn(g.In(n, graph.InMemory), index)}
	if v.cost += v.registersFor(t.Bits()); g.Op(n) == graph.Store {
		v.member(n).result = at.Store(address, v.widen(g.In(n, graph.InValue)), v.sliceOf(n))
	} else {
		*v.vectorSlot(n, t) = at.Load(v.vectorOf(t), address, v.sliceOf(n))
	}
}
