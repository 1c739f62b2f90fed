package legalize

import (
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/analysis/ranges"
	"pablo/internal/ir"
)

const (
	minTableRanges  = 4  // fewer are as quick to test one by one
	slotsPerRange   = 10 // how sparse a table may be
	maxMaskWays     = 3  // how many ways bit tests may tell apart
	maxLeadingSlots = 8  // how many unused entries may start a table, to save a subtraction
	maxChain        = 3  // how many clusters are tested in turn, not halved
)

// between holds the values of a Switch from low to high.
func between(low, high int64) ranges.Interval { return ranges.Signed(graph.I64, low, high) }

// caseRange is a run of values that take one way.
type caseRange struct {
	ranges.Interval
	way    int32
	weight float64
}

// A cluster is the ranges that one test, one table or one set of bit masks decides.
type cluster []caseRange

func (c cluster) span() ranges.Interval { return between(c[0].Low, c[len(c)-1].High) }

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
	if c.span().Extent() >= 64 {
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
	var runs []caseRange
	shares := make([]float64, table.Ways)
	for _, c := range table.Cases {
		last := len(runs) - 1
		switch {
		case c.Way == 0:
		case last >= 0 && runs[last].way == c.Way && runs[last].High+1 == c.Value:
			runs[last].Interval = between(runs[last].Low, c.Value)
		default:
			runs = append(runs, caseRange{Interval: between(c.Value, c.Value), way: c.Way})
			shares[c.Way]++
		}
	}
	for i := range runs {
		runs[i].weight = 1 / shares[runs[i].way]
	}
	return runs
}

// findClusters merges each range into the groups before it for as long as they stay dense.
func findClusters(runs []caseRange, tables bool) []cluster {
	var starts []int
	for i := range runs {
		start := i
		for len(starts) > 0 {
			merged := cluster(runs[starts[len(starts)-1] : i+1])
			if merged.span().Extent() >= uint64(max(64, slotsPerRange*len(merged))) {
				break
			}
			start, starts = starts[len(starts)-1], starts[:len(starts)-1]
		}
		starts = append(starts, start)
	}
	var clusters []cluster
	starts = append(starts, len(runs))
	for i, start := range starts[:len(starts)-1] {
		group := cluster(runs[start:starts[i+1]])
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
		value:      g.In(n, graph.InCondition),
		edges:      make([][]graph.Node, table.Ways),
		tableWay:   make([]int32, table.Ways),
		exhaustive: ir.IsNeverTaken(g, projs[0]),
	}
	if g.Type(d.value) != graph.I64 {
		d.value = g.Resize(graph.Sext, roundedUp(g.Type(d.value)), d.value)
	}
	highest := int64(g.Type(g.In(n, graph.InCondition)).Mask() >> 1)
	d.search(g.ControlOf(n), findClusters(findRanges(table), tables), between(^highest, highest), 1)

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
func (d *dispatch) search(control graph.Node, clusters []cluster, known ranges.Interval, missed float64) {
	if len(clusters) > maxChain {
		left, right := clusters[:len(clusters)/2], clusters[len(clusters)/2:]
		pivot := right[0].span().Low
		isBelow := d.g.CompareConst(graph.Slt, d.value, pivot)
		below, above := d.branch(control, isBelow, totalWeight(left), totalWeight(right))
		d.search(below, left, between(known.Low, pivot-1), missed/2)
		d.search(above, right, between(pivot, known.High), missed/2)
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
		if s.Low == known.Low {
			known = between(s.High+1, known.High)
		}
	}
	d.leave(control, 0)
}

// within tests whether the value is in c's span.
func (d *dispatch) within(c cluster, known ranges.Interval) graph.Node {
	g := d.g
	switch s := c.span(); {
	case s.Extent() == 0:
		return g.CompareConst(graph.Eq, d.value, s.Low)
	case s.Low == known.Low:
		return g.CompareConst(graph.Sle, d.value, s.High)
	case s.High == known.High:
		return g.CompareConst(graph.Sge, d.value, s.Low)
	default:
		return g.CompareConst(graph.Ule, foldConst(g, graph.Add, d.value, -s.Low), int64(s.Extent()))
	}
}

// decide picks the way of a value that is in c's span.
func (d *dispatch) decide(control graph.Node, c cluster) {
	if len(c) == 1 {
		d.leave(control, c[0].way)
		return
	}
	ways, origin := c.maskWays(), c.span().Low
	if ways == nil && d.exhaustive && 0 < origin && origin <= maxLeadingSlots {
		origin = 0 // no test of the span shares the subtraction
	}
	index := d.g.Resize(graph.Zext, graph.I64, foldConst(d.g, graph.Add, d.value, -origin))
	if ways != nil {
		d.testBits(control, c, index, ways)
	} else {
		d.jump(control, c, index, origin)
	}
}

func (d *dispatch) testBits(control graph.Node, c cluster, index graph.Node, ways []int32) {
	g := d.g
	untested := int(c.span().Extent()) + 1
	for i, way := range ways {
		var mask uint64
		for _, r := range c {
			if r.way == way {
				mask |= (2<<r.Extent() - 1) << (r.Low - c.span().Low)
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

func (d *dispatch) jump(control graph.Node, c cluster, index graph.Node, origin int64) {
	g := d.g
	var ways []int32
	cases := make([]graph.Case, 0, c.span().Extent()+1)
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
			fillTo(r.Low-origin-1, 0)
		}
		fillTo(r.High-origin, r.way)
	}
	g.Switches = append(g.Switches, graph.SwitchTable{Cases: cases, Ways: len(ways), Dense: true})
	n := g.Add(graph.Switch, graph.Tuple, int64(len(g.Switches)-1), control, index)
	for i, way := range ways {
		d.leave(g.Add(graph.Proj, graph.Control, int64(i), n), way)
		d.tableWay[way] = 0
	}
}
