package wide

import (
	"cmp"
	"slices"

	"pablo/graph"
	"pablo/internal/expand/logic"
	"pablo/internal/expand/stream"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
)

// A body is a sweep of its own, for what a call computes.
type body struct {
	sweep
	outer  *sweep
	call   *call
	leaves []stream.Value
}

// A guarded body is skipped on a stretch where its condition is zero and nothing is carried in.
// One test for a whole stretch costs little, even if it is mispredicted.
type guarded struct{ body }

func (p *sweep) guard(c *call) {
	var results []stream.Value
	for _, step := range c.results {
		results = append(results, c.Next[p.program.Steps[step].Aux])
	}
	b := new(guarded)
	b.makeProgram(p, c, b, results)
	b.split()

	p.Position = graph.Position(c.Line)
	carried := p.reserveZero(p.vector) // has a bit if the body has left any carry
	condition := func() graph.Node { return p.input(c, c.Condition) }
	hasWork := p.anyInStretch(p.Load(p.vector, carried, p.aligned()), condition)
	var skipped graph.Node
	p.Control, skipped = p.Graph.Branch(p.Control, hasWork, graph.Certain/2)
	memory, others := p.Memory, len(p.carries)
	b.runSegments()
	p.Store(carried, p.pending(p.carries[others:]), p.aligned())
	p.carries = append(p.carries[:others], carry{next: p.zero(), address: carried})

	ran := p.Cursor
	p.Control, p.Memory, p.Position = skipped, memory, graph.Position(c.Line)
	p.eachInStretch(func() { p.copyFirsts(c) })
	p.Control = p.Add(graph.Region, graph.Control, 0, graph.None, ran.Control, p.Control)
	p.Memory = p.Add(graph.Phi, graph.Memory, 0, p.Control, ran.Memory, p.Memory)
}

// anyInStretch reports whether a vector, or a stream within the stretch, has a bit set.
func (l *loop) anyInStretch(all graph.Node, current func() graph.Node) graph.Node {
	l.eachInStretch(func() {
		earlier := l.inner.phi(all)
		all = l.Binary(graph.Or, earlier, current())
		l.afterward = append(l.afterward, func() { l.AppendInputs(earlier, all) })
	})
	return l.Convert(ir.AnySet, graph.I1, all)
}

// input is the current vector of something that a call reads.
func (p *sweep) input(c *call, v stream.Value) graph.Node {
	if v <= stream.Ones {
		return p.Const(p.vector, -int64(v))
	}
	return p.fetch(c.inputs[v])
}

// copyFirsts gives the current vector of each result the value that it has where a call does nothing.
func (p *sweep) copyFirsts(c *call) {
	for _, step := range c.results {
		p.Store(p.inTile(p.tileOf[step]), p.input(c, c.First[p.program.Steps[step].Aux]), p.aligned())
	}
}

func (b *body) makeProgram(outer *sweep, c *call, e ends, results []stream.Value) {
	*b = body{sweep: sweep{loop: outer.loop, ends: e, names: map[int32]string{}, isGuarded: true}, outer: outer, call: c}
	nodes, reads := b.Program.Nodes, map[stream.Value]int{}
	for _, v := range b.call.Body {
		reads[nodes[v].A]++
		reads[nodes[v].B]++
	}
	// The program's own inputs make the best basis, and then the streams that are read most.
	b.leaves = slices.DeleteFunc(slices.Concat(c.Inputs, c.Phis), func(v stream.Value) bool { return v <= stream.Ones })
	rank := func(v stream.Value) int {
		if nodes[v].Op == stream.Input && reads[v] > 1 {
			return 2 * len(b.call.Body)
		}
		return reads[v]
	}
	slices.SortStableFunc(b.leaves, func(x, y stream.Value) int { return cmp.Compare(rank(y), rank(x)) })

	s := newStraightener(module.FunctionOf(b.old), b.Options, len(b.call.Body))
	network := logic.New(len(b.leaves), len(b.leaves), len(b.call.Body))
	signals := map[graph.Node]logic.Signal{s.made[stream.Ones]: logic.Ones}
	for i, v := range b.leaves {
		s.made[v] = s.Param(i, s.wide)
		signals[s.made[v]] = network.Input(i)
	}
	s.add(b.call.Body)
	for n := range graph.Node(s.Len()) {
		if networkOperands(s.Graph, n) != nil {
			signals[n] = addToNetwork(network, s.Graph, n, func(in graph.Node) logic.Signal { return signals[in] })
		}
		if name := s.Name(n); name != "" {
			b.names[s.LineOf(n)] = name
		}
	}
	var roots []logic.Signal
	for _, v := range results {
		roots = append(roots, signals[s.made[v]])
	}
	target := b.target()
	target.Sparse = true
	simplify(b.old, network, roots, target, b.Options)
	b.program = network.Map(roots, target)
}

func (b *body) prepare()                  {}
func (b *body) isStateless(int) bool      { return true }
func (b *guarded) overwrites(int) bool    { return false }
func (b *body) leaf(index int) graph.Node { return b.outer.input(b.call, b.leaves[index]) }

func (b *guarded) sink(index int, x graph.Node) {
	b.Store(b.outer.inTile(b.outer.tileOf[b.call.results[index]]), x, b.aligned())
}
