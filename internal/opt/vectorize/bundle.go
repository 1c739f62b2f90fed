package vectorize

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target"
)

// These bound a tree.
const (
	maxPacked  = 16
	maxDepth   = 12
	maxBundles = 64
)

// tree is the vectors that would take the place of some scalars. Its first bundle is its root.
type tree struct {
	bundles []bundle
	time    float32 // of the vectors, each weighed by how often it runs
}

// bundle is one vector, and the scalars that its lanes stand for.
type bundle struct {
	lanes  []graph.Node
	kind   bundleKind
	op     graph.Op
	in     []int // bundles
	weight float32
	state  graph.Node // that its load reads
	made   graph.Node
}

type bundleKind uint8

const (
	inserted    bundleKind = iota // the scalars stay, and are put together
	computed                      // by op; a lane that lacks op has it with a neutral constant
	alternating                   // by a sum and a difference, of which each lane takes one
	loaded                        // from one stretch of memory, in any order
	joined                        // by a phi
)

// grow starts a tree, and returns its root.
func (p *Packer) grow(lanes []graph.Node, weight float32) int {
	p.tree = tree{bundles: p.bundles[:0]}
	return p.bundleOf(lanes, weight, 0)
}

func (p *Packer) bundleOf(lanes []graph.Node, weight float32, depth int) int {
	if i := slices.IndexFunc(p.bundles, func(b bundle) bool { return slices.Equal(b.lanes, lanes) }); i >= 0 {
		return i
	}
	g, i := p.g, len(p.bundles)
	p.bundles = append(p.bundles, bundle{lanes: lanes, weight: weight})
	b, time := &p.bundles[i], 0
	var operands [][]graph.Node
	switch distinct := len(slices.Compact(slices.Sorted(slices.Values(lanes)))); {
	case distinct == 1 || depth == maxDepth || i >= maxBundles || !areAlike(lanes, g.Type):
	case p.areAll(lanes, graph.Load):
		time = p.planLoad(b)
	case p.areAll(lanes, graph.Phi) && distinct == len(lanes) && areAlike(lanes, g.ControlOf):
		b.kind, operands = joined, p.columns(lanes)
	default:
		time, operands = p.planOperation(b)
	}
	if b.kind == inserted {
		time = p.insertTime(lanes)
	}
	p.time += weight * float32(time)
	for k, column := range operands {
		w := weight
		if p.bundles[i].kind == joined {
			w = p.Schedule.Blocks[p.Schedule.BlockOf(g.In(g.ControlOf(lanes[0]), 1+k))].Freq
		}
		in := p.bundleOf(column, w, depth+1)
		p.bundles[i].in = append(p.bundles[i].in, in)
	}
	return i
}

func (p *Packer) areAll(lanes []graph.Node, op graph.Op) bool {
	return !slices.ContainsFunc(lanes, func(n graph.Node) bool { return p.g.Op(n) != op })
}

func areAlike[Key comparable](lanes []graph.Node, key func(graph.Node) Key) bool {
	return !slices.ContainsFunc(lanes, func(n graph.Node) bool { return key(n) != key(lanes[0]) })
}

// columns lists the first operands of the lanes, then the second ones, and so on.
func (p *Packer) columns(lanes []graph.Node) [][]graph.Node {
	columns := make([][]graph.Node, len(p.g.Operands(lanes[0])))
	for _, n := range lanes {
		for k, in := range p.g.Operands(n) {
			columns[k] = append(columns[k], in)
		}
	}
	return columns
}

func (p *Packer) insertTime(lanes []graph.Node) int {
	const eachLane = 2
	g := p.g
	switch {
	case p.areAll(lanes, graph.Const):
		return min(int(slices.Max(lanes)-slices.Min(lanes)), 1)
	case !isLane(g.Type(lanes[0])):
		return target.Unbounded
	case slices.Min(lanes) == slices.Max(lanes):
		return 1
	}
	isConstant := func(n graph.Node) bool { return g.Op(n) == graph.Const }
	return eachLane * len(slices.DeleteFunc(slices.Clone(lanes), isConstant))
}

// window gives the lowest of the addresses that some loads read, and for each the element that it reads from there.
// It fails unless they cover a stretch whose length is a power of two.
func (p *Packer) window(loads []graph.Node) (lowest graph.Node, picks []int, ok bool) {
	g, size := p.g, p.g.Type(loads[0]).Bytes()
	base, first := ir.SplitOffset(g, g.In(loads[0], graph.InAddress))
	for _, load := range loads {
		own, offset := ir.SplitOffset(g, g.In(load, graph.InAddress))
		distance := offset - first
		if own != base || distance%size != 0 || max(distance, -distance) >= size*int64(len(loads)) {
			return graph.None, nil, false
		}
		picks = append(picks, int(distance/size))
	}
	least := slices.Min(picks)
	lowest = g.In(loads[slices.Index(picks, least)], graph.InAddress)
	for i := range picks {
		picks[i] -= least
	}
	length := slices.Max(picks) + 1
	return lowest, picks, length > 1 && length <= len(loads) && length&(length-1) == 0
}

func (p *Packer) planLoad(b *bundle) (time int) {
	g, first := p.g, b.lanes[0]
	_, picks, ok := p.window(b.lanes)
	if !ok || !isLane(g.Type(first)) || slices.ContainsFunc(b.lanes, func(n graph.Node) bool {
		return g.ControlOf(n) != g.ControlOf(first) || g.Access(n).Slice() != g.Access(first).Slice()
	}) {
		return 0
	}
	for _, load := range b.lanes {
		state := g.In(load, graph.InMemory)
		if !slices.ContainsFunc(b.lanes, func(n graph.Node) bool { return !p.mayRise(n, state) }) {
			if b.kind, b.state = loaded, state; slices.IsSorted(picks) && picks[len(picks)-1] == len(picks)-1 {
				return 1
			}
			return 2
		}
	}
	return 0
}

// mayRise reports whether a load would read the same from an earlier state.
func (p *Packer) mayRise(load, to graph.Node) bool {
	g, state := p.g, p.g.In(load, graph.InMemory)
	for steps := 0; state != to; steps++ {
		if steps == maxRun || g.Op(state) != graph.Store || p.alias.MayOverlap(p.alias.Of(state), p.alias.Of(load)) {
			return false
		}
		state = g.In(state, graph.InMemory)
	}
	return true
}

// neutrals are the constants with which an operation on integers changes nothing.
var neutrals = map[graph.Op]int64{
	graph.Add: 0, graph.Or: 0, graph.Xor: 0, graph.Shl: 0, graph.LShr: 0, graph.AShr: 0, graph.Mul: 1, graph.And: -1,
}

// opposites are the differences of the sums.
var opposites = map[graph.Op]graph.Op{graph.Add: graph.Sub, graph.FAdd: graph.FSub}

// planOperation returns the time and the operands of b, if its lanes compute alike.
func (p *Packer) planOperation(b *bundle) (time int, operands [][]graph.Node) {
	g, t := p.g, p.g.Type(b.lanes[0])
	model := p.commonest(b.lanes)
	op, kind := g.Op(model), computed
	computes := op.IsPure() && !op.Traps() && op != graph.Phi && op != graph.Proj && len(g.Operands(model)) > 0
	if !computes || !isLane(t) && op != graph.Cmp && op != graph.FCmp {
		return 0, nil
	}
	operands = make([][]graph.Node, len(g.Operands(model)))
	for lane, n := range b.lanes {
		in, commutes := slices.Clone(g.Operands(n)), g.Op(n).Commutes()
		switch neutral, hasNeutral := neutrals[op]; {
		case g.Op(n) == op && g.Aux(n) == g.Aux(model):
		case g.Op(n) == opposites[op] || op == opposites[g.Op(n)]:
			kind = alternating
		case hasNeutral && g.Op(g.Right(model)) == graph.Const:
			in, commutes = []graph.Node{n, g.Const(t, neutral)}, false
		default:
			return 0, nil
		}
		if lane > 0 && commutes && len(in) == 2 {
			left, right := operands[0][lane-1], operands[1][lane-1]
			crossed := p.likeness(left, in[1], 2) + p.likeness(right, in[0], 2)
			if crossed > p.likeness(left, in[0], 2)+p.likeness(right, in[1], 2) {
				in[0], in[1] = in[1], in[0]
			}
		}
		for k := range operands {
			if operands[k] = append(operands[k], in[k]); g.Type(in[k]) != g.Type(g.Operands(model)[k]) {
				return 0, nil
			}
		}
	}
	last := operands[len(operands)-1]
	lanes := target.LaneOp{Op: op, To: t, From: g.Type(last[0])}
	if slices.Min(last) == slices.Max(last) {
		if lanes.Last = target.Uniform; g.Op(last[0]) == graph.Const {
			lanes.Last = target.Constant
		}
	}
	if time = p.f.Machine.LaneTime(lanes); time == target.Unbounded || !isLane(lanes.From) && lanes.From != graph.I1 {
		return 0, nil
	}
	if b.kind, b.op = kind, op; kind == alternating {
		time = 2*time + 1
	}
	bits := max(t.Bits(), lanes.From.Bits()) * int64(len(b.lanes))
	return time * int(max(bits/int64(p.f.Machine.PreferredVectorBits()), 1)), operands
}

// commonest is one of the lanes whose op most of them have.
func (p *Packer) commonest(lanes []graph.Node) graph.Node {
	var counts [256]int
	for _, n := range lanes {
		counts[p.g.Op(n)]++
	}
	return slices.MaxFunc(lanes, func(x, y graph.Node) int { return counts[p.g.Op(x)] - counts[p.g.Op(y)] })
}

// likeness says how well y would do in the lane after x's, looking so many operations deep.
func (p *Packer) likeness(x, y graph.Node, depth int) int {
	const same, sameOp = 4, 1
	g := p.g
	switch op := g.Op(x); {
	case x == y, op == graph.Const && g.Op(y) == graph.Const:
		return same
	case op != g.Op(y):
		return 0
	case op == graph.Load:
		xBase, _ := ir.SplitOffset(g, g.In(x, graph.InAddress))
		if yBase, _ := ir.SplitOffset(g, g.In(y, graph.InAddress)); xBase == yBase {
			return same
		}
	case depth > 0 && op != graph.Phi && len(g.Operands(x)) > 0 && len(g.Operands(y)) > 0:
		return sameOp + p.likeness(g.Left(x), g.Left(y), depth-1)/2
	}
	return sameOp
}

// gains reports whether the tree is faster than the scalars that would go, once its users are replaced
// and that has saved some time already.
func (p *Packer) gains(users []graph.Node, saved float32) bool {
	g := p.g
	going := map[graph.Node]float32{}
	for _, b := range p.bundles {
		for _, n := range b.lanes {
			if b.kind != inserted && (b.kind != computed || g.Op(n) == b.op) {
				going[n] = b.weight
			}
		}
	}
	stay := []graph.Node{}
	for _, b := range p.bundles {
		for _, n := range b.lanes {
			if b.kind == inserted {
				stay = append(stay, n)
			}
			for user := range g.Uses(n) {
				if going[n] == 0 {
					break
				}
				if going[user] == 0 && !slices.Contains(users, user) {
					stay = append(stay, n)
					break
				}
			}
		}
	}
	for ; len(stay) > 0; stay = stay[1:] {
		if n := stay[0]; going[n] != 0 {
			delete(going, n)
			stay = append(stay, g.Operands(n)...)
		}
	}
	for _, b := range p.bundles {
		for _, n := range b.lanes {
			saved += going[n] * float32(p.f.Machine.Time(g, n))
			delete(going, n)
		}
	}
	return saved > 1.2*p.time
}

// build makes the vector of a bundle.
func (p *Packer) build(i int) graph.Node {
	g, b := p.g, &p.bundles[i]
	if b.made != graph.None {
		return b.made
	}
	t := graph.Vector(g.Type(b.lanes[0]), len(b.lanes))
	if b.kind == joined {
		b.made = g.AddPhi(g.ControlOf(b.lanes[0]), t)
	}
	var operands []graph.Node
	for k, in := range b.in {
		if operands = append(operands, p.build(in)); b.kind == joined {
			g.SetInput(b.made, 1+k, operands[k])
		}
	}
	switch b.kind {
	case inserted:
		b.made = p.assemble(t, b.lanes)
	case loaded:
		lowest, picks, _ := p.window(b.lanes)
		at := graph.Cursor{Graph: g, Control: g.ControlOf(b.lanes[0]), Memory: b.state}
		access := graph.Access(0).InSlice(g.Access(b.lanes[0]).Slice())
		whole := at.Load(graph.Vector(t.Elem(), slices.Max(picks)+1), lowest, access)
		inOrder := slices.IsSorted(picks) && len(slices.Compact(slices.Clone(picks))) == len(picks)
		if b.made = whole; g.Type(whole) != t || !inOrder {
			b.made = shuffle(g, whole, whole, len(picks), func(lane int) int { return picks[lane] })
		}
	case computed:
		b.made = g.Make(b.op, t, g.Aux(p.commonest(b.lanes)), graph.None, operands...)
	case alternating:
		sum, difference := graph.Add, graph.Sub
		if t.Elem().IsFloat() {
			sum, difference = graph.FAdd, graph.FSub
		}
		x, y := operands[0], operands[1]
		b.made = shuffle(g, g.Binary(sum, x, y), g.Binary(difference, x, y), len(b.lanes),
			func(lane int) int {
				if g.Op(b.lanes[lane]) == difference {
					return len(b.lanes) + lane
				}
				return lane
			})
	}
	return b.made
}

// assemble puts scalars together. They may be of several types of one size.
func (p *Packer) assemble(t graph.Type, lanes []graph.Node) graph.Node {
	g := p.g
	if slices.Min(lanes) == slices.Max(lanes) {
		return splat(g, t, lanes[0])
	}
	vector := laneConstants(g, t, func(lane int) int64 {
		k, _ := g.Int(lanes[lane])
		return k
	})
	for lane, n := range lanes {
		if g.Op(n) != graph.Const {
			vector = insert(g, vector, lane, bitcast(g, t.Elem(), n))
		}
	}
	return vector
}
