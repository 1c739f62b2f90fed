package interp

import (
	"fmt"
	"math/big"
	"slices"

	"pablo/internal/cfg"
	"pablo/internal/graph"
)

// past lists, in order, the nodes that have run on every path to the frame's point.
func (f *frame) past() []graph.Node {
	g := f.Graph
	var chain []cfg.Block
	for b := f.block; b != cfg.None; b = f.schedule.Idom(b) {
		chain = append(chain, b)
	}
	var nodes []graph.Node
	for _, b := range slices.Backward(chain) {
		for _, n := range f.schedule.Blocks[b].Nodes {
			if b == f.block && n == f.current() && g.Op(n) != graph.Region {
				break
			}
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// state captures the values that have run and have not been dropped.
func (f *frame) state() *State {
	g := f.Graph
	s := &State{Next: f.current(), Values: map[graph.Node]*big.Int{}}
	if f.next == 0 {
		s.Next = f.schedule.Blocks[f.block].Head
	}
	for _, n := range f.past() {
		if g.Type(n).IsValue() && g.Op(n) != graph.Const && f.values[n] != unknown {
			s.Values[n] = f.values[n].big()
		}
		for _, in := range g.Operands(n) {
			if f.lastUser[in] == n {
				delete(s.Values, in)
			}
		}
	}
	return s
}

func (m *Machine) restore(fn *function, s *State) error {
	f, err := m.newFrame(fn)
	if err != nil {
		return err
	}
	g := f.Graph
	if len(g.Locals) > 0 || f.Signature.Variadic {
		return fmt.Errorf("%s cannot be resumed, since it keeps objects in its stack frame", f.name)
	}
	if f.block = f.schedule.BlockOf(s.Next); f.block == cfg.None {
		return fmt.Errorf("%s cannot be resumed at a node that never runs", f.name)
	}
	if s.Next != f.schedule.Blocks[f.block].Head {
		f.next = max(slices.Index(f.blocks[f.block].body, s.Next), 0)
	}
	for _, n := range f.past() {
		if v, given := s.Values[n]; given {
			f.values[n] = fromBig(v).wrap(g.Type(n))
		} else if g.Type(n).IsValue() {
			m.recompute(f, n)
		}
	}
	return nil
}

// recompute finds a value that a state left out, or marks it unknown.
func (m *Machine) recompute(f *frame, n graph.Node) {
	g := f.Graph
	in := make([]value, len(g.Operands(n)))
	for i, operand := range g.Operands(n) {
		in[i] = f.values[operand]
	}
	op := g.Op(n)
	if op == graph.Phi || op == graph.Proj || op == graph.Load || slices.Contains(in, unknown) || m.compute(f, n, in) != nil {
		f.values[n] = unknown
	}
}
