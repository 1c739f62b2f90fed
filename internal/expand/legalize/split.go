package legalize

import (
	"slices"

	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
)

// A scheme is a way to cut values into parts.
type scheme interface {
	// layout gives the parts of a value of type t. The count is zero if t stays whole.
	layout(t graph.Type) (part graph.Type, count int)
	// affects reports whether n must be rewritten.
	affects(n graph.Node) bool
	// expand rewrites n and returns its parts, or the one node that replaces it, or nothing if it is gone.
	expand(n graph.Node) []graph.Node
	// parts gives an operand's parts as its layout has them.
	parts(n graph.Node) []graph.Node
}

// splitter applies a scheme. It does the part that all share: order, phis, calls and signatures.
type splitter struct {
	g      *graph.Graph
	scheme scheme
	made   [][]graph.Node // the parts of each node that was cut up
	seen   []bool
	stack  []graph.Node
	cut    []graph.Node
	late   []graph.Node // phis, calls, returns and swaps, whose operands are filled in last
}

func (s *splitter) run(f *module.Function, sc scheme) {
	g := f.Graph
	s.g, s.scheme = g, sc
	s.made, s.seen = ir.Table(g, s.made), ir.Table(g, s.seen)
	s.cut, s.late = s.cut[:0], s.late[:0]
	end := graph.Node(g.Len())
	for n := graph.StartNode; n < end; n++ {
		g.Position = g.PositionOf(n)
		s.splitBoundary(f, n)
	}
	for n := graph.StartNode; n < end; n++ {
		s.expandFrom(n)
	}
	for _, n := range s.late {
		g.Position = g.PositionOf(n)
		s.fillOperands(n)
	}
	for _, n := range s.cut {
		g.Remove(n)
	}
}

func (s *splitter) splits(t graph.Type) bool {
	_, count := s.scheme.layout(t)
	return count > 0
}

func (s *splitter) record(n graph.Node, parts []graph.Node) {
	s.made[n], s.seen[n], s.cut = parts, true, append(s.cut, n)
}

// splitBoundary makes the parts that depend on no operand, which leaves no cycle among the rest.
func (s *splitter) splitBoundary(f *module.Function, n graph.Node) {
	g := s.g
	switch g.Op(n) {
	case graph.Start:
		if f.Signature != nil {
			s.splitProjs(n, f.Signature.Params)
			f.Signature = s.splitSignature(f.Signature)
		}
	case graph.Call:
		site := &g.Calls[g.Aux(n)]
		s.splitProjs(n, site.Signature.Results)
		site.Signature = s.splitSignature(site.Signature)
		s.late = append(s.late, n)
	case graph.Ordered:
		if isOrdered(g, n, graph.AtomicCompareSwap) {
			s.splitProjs(n, []graph.Param{{Type: g.Type(g.In(n, graph.InValue))}})
			s.late = append(s.late, n)
		} else if !isOrdered(g, n, graph.OrderedLoad) { // a load is left to its value
			return
		}
	case graph.Return, ir.Leave:
		s.late = append(s.late, n)
	case graph.Phi:
		if t, count := s.scheme.layout(g.Type(n)); count > 0 {
			s.record(n, generate(count, func(int) graph.Node { return g.AddPhi(g.ControlOf(n), t) }))
			s.late = append(s.late, n)
		}
	case graph.Const:
	default:
		return
	}
	s.seen[n] = true
}

func signatureOf(f *module.Function, n graph.Node) *graph.Signature {
	switch g := f.Graph; g.Op(n) {
	case graph.Start:
		return f.Signature
	case graph.Call:
		return g.Calls[g.Aux(n)].Signature
	}
	return nil
}

func (s *splitter) splitsAny(params []graph.Param) bool {
	return slices.ContainsFunc(params, func(p graph.Param) bool { return s.splits(p.Type) })
}

// splitSignature makes a new signature, since calls and functions may share the old one.
func (s *splitter) splitSignature(old *graph.Signature) *graph.Signature {
	if !s.splitsAny(old.Params) && !s.splitsAny(old.Results) {
		return old
	}
	split := *old
	split.Params, split.Results = splitParams(s.scheme, old.Params), splitParams(s.scheme, old.Results)
	return &split
}

func splitParams(sc scheme, params []graph.Param) []graph.Param {
	var split []graph.Param
	for _, p := range params {
		t, count := sc.layout(p.Type)
		if count == 0 {
			split = append(split, p)
			continue
		}
		split = append(split, graph.Param{Type: t, Offset: p.Offset, Pair: p.Pair})
		for i := 1; i < count; i++ {
			split = append(split, graph.Param{Type: t, Pair: p.Pair && i%2 == 0})
		}
	}
	return split
}

// valueProjs lists the values that a tuple gives.
func valueProjs(g *graph.Graph, tuple graph.Node) []graph.Node {
	var projs []graph.Node
	for proj := range g.Uses(tuple) {
		if g.Op(proj) == graph.Proj && g.Aux(proj) >= graph.ProjValue {
			projs = append(projs, proj)
		}
	}
	return projs
}

// splitProjs cuts up and renumbers the values that a tuple gives.
func (s *splitter) splitProjs(tuple graph.Node, params []graph.Param) {
	if !s.splitsAny(params) {
		return
	}
	g := s.g
	first := []int64{graph.ProjValue}
	for i, p := range params {
		_, count := s.scheme.layout(p.Type)
		first = append(first, first[i]+int64(max(count, 1)))
	}
	for _, proj := range valueProjs(g, tuple) {
		index := first[g.Aux(proj)-graph.ProjValue]
		if t, count := s.scheme.layout(g.Type(proj)); count > 0 {
			part := func(i int) graph.Node { return g.Add(graph.Proj, t, index+int64(i), tuple) }
			s.record(proj, generate(count, part))
		} else {
			g.SetAux(proj, index)
		}
	}
}

// expandFrom rewrites root after the operands that it needs.
func (s *splitter) expandFrom(root graph.Node) {
	g := s.g
	for s.stack = append(s.stack, root); len(s.stack) > 0; {
		n := dense.Pop(&s.stack)
		if n < 0 {
			s.expand(-n)
			continue
		}
		if int(n) >= len(s.seen) || s.seen[n] || g.Op(n) == graph.Dead {
			continue
		}
		s.seen[n] = true
		if s.scheme.affects(n) {
			s.stack = append(append(s.stack, -n), g.Operands(n)...)
		}
	}
}

func (s *splitter) expand(n graph.Node) {
	g := s.g
	g.Position = g.PositionOf(n)
	switch parts := s.scheme.expand(n); {
	case s.splits(g.Type(n)):
		s.record(n, parts)
	case len(parts) > 0:
		g.Replace(n, parts[0])
	}
}

func (s *splitter) fillOperands(n graph.Node) {
	g := s.g
	if g.Op(n) == graph.Phi {
		t, _ := s.scheme.layout(g.Type(n))
		for i, in := range g.Operands(n) {
			values := slices.Repeat([]graph.Node{g.Const(t, 0)}, len(s.made[n]))
			if in != graph.TopNode {
				values = s.scheme.parts(in)
			}
			for part, phi := range s.made[n] {
				g.SetInput(phi, 1+i, values[part])
			}
		}
		return
	}
	if !involves(g, n, s.splits) {
		return
	}
	var operands []graph.Node
	for _, in := range g.Operands(n) {
		if s.splits(g.Type(in)) {
			operands = append(operands, s.scheme.parts(in)...)
		} else {
			operands = append(operands, in)
		}
	}
	had := len(g.Operands(n))
	for i, in := range operands[:had] {
		g.SetInput(n, 1+i, in)
	}
	g.AppendInputs(n, operands[had:]...)
}

func generate(count int, item func(i int) graph.Node) []graph.Node {
	nodes := make([]graph.Node, count)
	for i := range nodes {
		nodes[i] = item(i)
	}
	return nodes
}
