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

// tree is the vectors that would take the place of some scalars.
type tree struct {
	bundles []bundle
	time    float32 // of the vectors, each weighed by how often it runs
}

// rootBundle is the one that a tree grows from.
const rootBundle = 0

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

// grow starts a new tree from its root's lanes.
func (p *Packer) grow(lanes []graph.Node, weight float32) {
	p.tree = tree{bundles: p.bundles[:0]}
	p.bundleOf(lanes, weight, 0)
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
		return g.ControlOf(n) != g.ControlOf(first) || sliceOf(g, n) != sliceOf(g, first)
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
