package legalize

import (
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
)

const (
	minTableRanges = 4  // fewer are as quick to test one by one
	slotsPerRange  = 10 // how sparse a table may be
	maxMaskWays    = 3  // how many ways bit tests may tell apart
	maxChain       = 3  // how many clusters are tested in turn, not halved
)

// span is a run of values, ends included.
type span struct{ low, high int64 }

// size is one less than the number of values, so that it cannot overflow.
func (s span) size() uint64 { return uint64(s.high - s.low) }

// caseRange is a run of values that take one way.
type caseRange struct {
	span
	way    int32
	weight float64
}

// A cluster is the ranges that one test, one table or one set of bit masks decides.
type cluster []caseRange

func (c cluster) span() span { return span{c[0].low, c[len(c)-1].high} }

func (c cluster) weight() (sum float64) {
	for _, r := range c {
		sum += r.weight
	}
	return sum
}

func totalWeight(clusters []cluster) (sum float64) {
	for _, c := range clusters {
		sum += c.weight()
	}
	return sum
}

// maskWays lists c's ways if bit tests suit it.
func (c cluster) maskWays() []int32 {
	if c.span().size() >= 64 {
		return nil
	}
	var ways []int32
	for _, r := range c {
		if !slices.Contains(ways, r.way) {
			ways = append(ways, r.way)
		}
	}
	if len(ways) > maxMaskWays || len(c) < len(ways)+2 {
		return nil
	}
	return ways
}

// findRanges joins neighbouring cases. With no profile, each way is taken to be as likely as any other.
func findRanges(table graph.SwitchTable) []caseRange {
	var ranges []caseRange
	shares := make([]float64, table.Ways)
	for _, c := range table.Cases {
		last := len(ranges) - 1
		switch {
		case c.Way == 0:
		case last >= 0 && ranges[last].way == c.Way && ranges[last].high+1 == c.Value:
			ranges[last].high++
		default:
			ranges = append(ranges, caseRange{span: span{c.Value, c.Value}, way: c.Way})
			shares[c.Way]++
		}
	}
	for i := range ranges {
		ranges[i].weight = 1 / shares[ranges[i].way]
	}
	return ranges
}

// findClusters merges each range into the groups before it for as long as they stay dense.
func findClusters(ranges []caseRange, tables bool) []cluster {
	var starts []int
	for i := range ranges {
		start := i
		for len(starts) > 0 {
			merged := cluster(ranges[starts[len(starts)-1] : i+1])
			if merged.span().size() >= uint64(max(64, slotsPerRange*len(merged))) {
				break
			}
			start, starts = starts[len(starts)-1], starts[:len(starts)-1]
		}
		starts = append(starts, start)
	}
	var clusters []cluster
	starts = append(starts, len(ranges))
	for i, start := range starts[:len(starts)-1] {
		group := cluster(ranges[start:starts[i+1]])
		if tables && len(group) >= minTableRanges || group.maskWays() != nil {
			clusters = append(clusters, group)
		} else {
			clusters = slices.AppendSeq(clusters, slices.Chunk(group, 1))
		}
	}
	return clusters
}

// dispatch builds the branches that replace one Switch.
type dispatch struct {
	g          *graph.Graph
	value      graph.Node
	edges      [][]graph.Node // the control that reaches each way
	tableWay   []int32        // for each way, one more than its number in the table being built
	exhaustive bool           // the default is never taken
}

func lowerSwitch(g *graph.Graph, n graph.Node, tables bool) {
	table := g.Switches[g.Aux(n)]
	if g.UseCount(n) != table.Ways {
		return // it cannot be reached, and is half removed
	}
	projs := make([]graph.Node, table.Ways)
	for proj := range g.Uses(n) {
		projs[g.Aux(proj)] = proj
	}
	d := dispatch{
		g:          g,
		value:      g.In(n, 1),
		edges:      make([][]graph.Node, table.Ways),
		tableWay:   make([]int32, table.Ways),
		exhaustive: isNeverTaken(g, projs[0]),
	}
	if g.Type(d.value) != graph.I64 {
		d.value = g.Resize(graph.Sext, roundedUp(g.Type(d.value)), d.value)
	}
	highest := int64(g.Type(g.In(n, 1)).Mask() >> 1)
	d.search(g.ControlOf(n), findClusters(findRanges(table), tables), span{^highest, highest}, 1)

	// A way that no value takes hangs on a branch that never goes there, which is cheaper
	// than removing what follows it. The optimizer does that.
	host := &d.edges[slices.IndexFunc(d.edges, func(edges []graph.Node) bool { return len(edges) > 0 })][0]
	for way := range d.edges {
		if len(d.edges[way]) == 0 {
			*host = d.leaveIf(*host, g.Bool(false), int32(way), 0, 1)
		}
	}
	for way, edges := range d.edges {
		head := edges[0]
		if len(edges) > 1 {
			head = g.Add(graph.Region, graph.Control, 0, graph.None, edges...)
		}
		g.Replace(projs[way], head)
	}
	g.Remove(n)
}

// isNeverTaken reports whether control leads straight to a Halt that is never reached.
func isNeverTaken(g *graph.Graph, control graph.Node) bool {
	next := ir.Successor(g, control)
	if g.Op(next) == graph.Region && g.UseCount(control) == 1 {
		next = ir.Successor(g, next)
	}
	return g.Op(next) == graph.Halt && g.Aux(next) == 0
}

func (d *dispatch) branch(control, cond graph.Node, taken, other float64) (ifTrue, ifFalse graph.Node) {
	p := graph.Probability(taken / (taken + other) * float64(graph.Certain))
	return d.g.Branch(control, cond, min(max(p, graph.Unlikely), graph.Likely))
}

func (d *dispatch) leave(control graph.Node, way int32) { d.edges[way] = append(d.edges[way], control) }

func (d *dispatch) leaveIf(control, cond graph.Node, way int32, taken, other float64) graph.Node {
	ifTrue, ifFalse := d.branch(control, cond, taken, other)
	d.leave(ifTrue, way)
	return ifFalse
}

// search finds the cluster of a value that lies in known. The default has the weight missed.
func (d *dispatch) search(control graph.Node, clusters []cluster, known span, missed float64) {
	if len(clusters) > maxChain {
		left, right := clusters[:len(clusters)/2], clusters[len(clusters)/2:]
		pivot := right[0].span().low
		below, above := d.branch(control, d.g.CompareConst(graph.Slt, d.value, pivot), totalWeight(left), totalWeight(right))
		d.search(below, left, span{known.low, pivot - 1}, missed/2)
		d.search(above, right, span{pivot, known.high}, missed/2)
		return
	}
	for i, c := range clusters {
		s := c.span()
		if s == known || d.exhaustive && i == len(clusters)-1 {
			d.decide(control, c)
			return
		}
		var inside graph.Node
		inside, control = d.branch(control, d.within(c, known), c.weight(), totalWeight(clusters[i+1:])+missed)
		d.decide(inside, c)
		if s.low == known.low {
			known.low = s.high + 1
		}
	}
	d.leave(control, 0)
}

// within tests whether the value is in c's span.
func (d *dispatch) within(c cluster, known span) graph.Node {
	g := d.g
	switch s := c.span(); {
	case s.size() == 0:
		return g.CompareConst(graph.Eq, d.value, s.low)
	case s.low == known.low:
		return g.CompareConst(graph.Sle, d.value, s.high)
	case s.high == known.high:
		return g.CompareConst(graph.Sge, d.value, s.low)
	default:
		return g.CompareConst(graph.Ule, foldConst(g, graph.Add, d.value, -s.low), int64(s.size()))
	}
}

// decide picks the way of a value that is in c's span.
func (d *dispatch) decide(control graph.Node, c cluster) {
	if len(c) == 1 {
		d.leave(control, c[0].way)
		return
	}
	index := d.g.Resize(graph.Zext, graph.I64, foldConst(d.g, graph.Add, d.value, -c.span().low))
	if ways := c.maskWays(); ways != nil {
		d.testBits(control, c, index, ways)
	} else {
		d.jump(control, c, index)
	}
}

func (d *dispatch) testBits(control graph.Node, c cluster, index graph.Node, ways []int32) {
	g := d.g
	untested := int(c.span().size()) + 1
	for i, way := range ways {
		var mask uint64
		for _, r := range c {
			if r.way == way {
				mask |= (2<<r.size() - 1) << (r.low - c.span().low)
			}
		}
		untested -= bits.OnesCount64(mask)
		if i == len(ways)-1 && (untested == 0 || d.exhaustive) {
			d.leave(control, way)
			return
		}
		bit := g.BinaryConst(graph.And, g.Binary(graph.LShr, g.Const(graph.I64, int64(mask)), index), 1)
		control = d.leaveIf(control, g.CompareConst(graph.Ne, bit, 0), way, 1, float64(len(ways)-i))
	}
	d.leave(control, 0)
}

func (d *dispatch) jump(control graph.Node, c cluster, index graph.Node) {
	g := d.g
	var ways []int32
	cases := make([]graph.Case, 0, c.span().size()+1)
	fillTo := func(last int64, way int32) {
		for int64(len(cases)) <= last {
			if d.tableWay[way] == 0 {
				ways = append(ways, way)
				d.tableWay[way] = int32(len(ways))
			}
			cases = append(cases, graph.Case{Value: int64(len(cases)), Way: d.tableWay[way] - 1})
		}
	}
	for _, r := range c {
		if !d.exhaustive {
			fillTo(r.low-c[0].low-1, 0)
		}
		fillTo(r.high-c[0].low, r.way)
	}
	g.Switches = append(g.Switches, graph.SwitchTable{Cases: cases, Ways: len(ways), Dense: true})
	n := g.Add(graph.Switch, graph.Tuple, int64(len(g.Switches)-1), control, index)
	for i, way := range ways {
		d.leave(g.Add(graph.Proj, graph.Control, int64(i), n), way)
		d.tableWay[way] = 0
	}
}
