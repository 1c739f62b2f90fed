package vectorize

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
)

// building is the new loop. It is made beside the graph, and joined to it only if it is worth it.
type building struct {
	preheader graph.Node
	head      graph.Node // its Region
	lanes     int
	checks    []graph.Node
	cost      int64 // of one group, in instructions
	refused   bool
	results   []result
}

// result is the value that a member has in the last iteration that the new loop does.
type result struct{ node, value graph.Node }

func (v *Vectorizer) transform() {
	g := v.g
	g.Line = g.LineOf(v.region)
	v.building = building{preheader: g.In(v.region, v.entry), checks: v.checks[:0], results: v.results[:0]}
	repeats := v.sureRepeats()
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
		return v.memory != graph.None && n == g.In(v.memory, v.back) ||
			slices.ContainsFunc(v.reductions, func(r reduction) bool { return n == g.In(r.phi, v.back) })
	}
	return !v.isUsedAfter(v.region) && !slices.ContainsFunc(v.body, func(m member) bool {
		return !m.affine && !carried(m.node) && v.isUsedAfter(m.node)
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
	v.checkExtensions(g.BinaryConst(graph.Add, done, -1))
	if v.checkOverlaps(g.Const(graph.I64, lanes), done); v.refused {
		return
	}
	v.head = g.Add(graph.Region, graph.Control, 0, graph.None, graph.None, graph.None)
	index := g.AddPhi(v.head, graph.I64)
	next := g.BinaryConst(graph.Add, index, lanes)
	g.SetInput(index, 1, g.Const(graph.I64, 0))
	g.SetInput(index, 2, next)
	v.makeBody(index)
	again, out := g.Branch(v.head, g.Compare(graph.Ne, next, done), 0)
	g.SetInput(v.head, 2, again)
	if v.refused || 5*v.cost > 4*lanes*v.scalarCost() || !g.Permit("vectorize a loop") {
		return
	}
	skips, entry := v.branchOnChecks()
	g.SetInput(v.head, 1, entry)
	v.join(skips, out, done, canFinish)
}

// scalarCost is the time of one iteration. Counters mostly fold into addresses, and extensions into loads.
func (v *Vectorizer) scalarCost() int64 {
	const loopOverhead = 1
	cost := loopOverhead
	for _, m := range v.body {
		if !m.affine && v.g.Op(m.node) != graph.Sext {
			cost += v.f.Machine.Time(v.g, m.node)
		}
	}
	return int64(cost)
}

// makeBody does the iterations from index on, and leaves the results of the phis that are not counters.
func (v *Vectorizer) makeBody(index graph.Node) {
	g := v.g
	at, memory := graph.Cursor{Graph: g, Control: v.head}, graph.None
	if v.memory != graph.None {
		memory = g.AddPhi(v.head, graph.Memory)
		at.Memory = memory
	}
	for _, n := range v.accesses {
		if v.memory == graph.None {
			at.Memory = g.In(n, graph.InMemory)
		}
		if !v.isFixed(n) {
			v.makeAccess(&at, n, index)
		}
	}
	if v.memory != graph.None {
		g.SetInput(memory, 1, v.first(v.memory))
		g.SetInput(memory, 2, at.Memory)
		v.results = append(v.results, result{g.In(v.memory, v.back), at.Memory})
	}
	for _, r := range v.reductions {
		v.makeReduction(r)
	}
}

func (v *Vectorizer) makeAccess(at *graph.Cursor, n, index graph.Node) {
	g, t := v.g, v.accessType(n)
	g.Line = g.LineOf(n)
	address := v.first(g.In(n, graph.InAddress))
	offset := g.BinaryConst(graph.Mul, index, t.Bytes())
	if v.backward {
		address, offset = g.Offset(address, -int64(v.lanes-1)*t.Bytes()), ir.Neg(g, offset)
	}
	address = g.Binary(graph.AddPtr, address, offset)
	// Lanes keep no promise of alignment or of type.
	if v.cost += v.registersFor(t.Bits()); g.Op(n) == graph.Store {
		at.Store(address, v.widen(g.In(n, graph.InValue)), 0)
	} else {
		*v.vectorSlot(n, t) = at.Load(v.vectorOf(t), address, 0)
	}
}

// makeReduction gathers a part in each lane, and folds the lanes together after the loop.
func (v *Vectorizer) makeReduction(r reduction) {
	g, t := v.g, v.g.Type(r.phi)
	start, last := v.first(r.phi), g.In(r.phi, v.back)
	// For the other operations, taking a value twice changes nothing.
	neutral := start
	if r.op == graph.Add || r.op == graph.Xor {
		neutral = g.Const(t, 0)
	}
	var partial, total graph.Node
	if term := v.termOf(r); term != graph.None {
		sums := v.folded(term, t)
		partial = g.AddPhi(v.head, g.Type(sums))
		total = g.Binary(graph.Add, partial, sums)
		v.cost += v.registersFor(t.Bits() * int64(g.Type(sums).Lanes()) / int64(v.lanes))
		g.SetInput(partial, 1, g.Const(g.Type(sums), 0))
	} else {
		partial = g.AddPhi(v.head, v.vectorOf(t))
		*v.vectorSlot(r.phi, t) = partial
		total = v.widen(last)
		g.SetInput(partial, 1, v.splat(neutral))
	}
	g.SetInput(partial, 2, total)
	for lanes := g.Type(total).Lanes() / 2; lanes > 1; lanes /= 2 {
		total = g.Binary(r.op, v.run(total, 0, lanes), v.run(total, lanes, lanes))
	}
	for lane := range int64(2) {
		start = g.Binary(r.op, start, g.Make(graph.Extract, t, 0, graph.None, total, g.Const(graph.I64, lane)))
	}
	v.results = append(v.results, result{last, start})
}

// termOf is what each iteration adds to a plain sum, or None if r is anything else.
func (v *Vectorizer) termOf(r reduction) graph.Node {
	last := v.g.In(r.phi, v.back)
	if i := slices.Index(v.g.Operands(last), r.phi); v.g.Op(last) == graph.Add && i >= 0 {
		return v.g.Operands(last)[1-i]
	}
	return graph.None
}

// run is count of a vector's lanes, from first on.
func (v *Vectorizer) run(vector graph.Node, first, count int) graph.Node {
	g, picks := v.g, make([]int64, count)
	for i := range picks {
		picks[i] = int64(first + i)
	}
	t := graph.Vector(g.Type(vector).Elem(), count)
	return g.Make(graph.Shuffle, t, 0, graph.None, vector, vector, ir.VectorConst(g, graph.Vector(graph.I32, count), picks))
}
