package interp

import (
	"fmt"
	"math/big"
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/ir"
)

// past lists, in order, the nodes that have run on every path to the frame's point.
func (f *frame) past() []graph.Node {
	var chain []cfg.Block
	for b := f.block; b != cfg.None; b = f.schedule.Idom(b) {
		chain = append(chain, b)
	}
	var nodes []graph.Node
	for _, b := range slices.Backward(chain) {
		for _, n := range f.schedule.Blocks[b].Nodes {
			if b == f.block && n == f.current() {
				break
			}
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// restore starts a call just before n, a node of its function that has a state, with that state.
// What the state leaves out must follow from it by arithmetic, or never be needed.
func (m *Machine) restore(fn *function, n graph.Node, state []*big.Int) (*frame, error) {
	f, err := m.newFrame(fn)
	if err != nil {
		return nil, err
	}
	g := f.Graph
	f.block = f.schedule.BlockOf(n)
	f.next = slices.Index(f.blocks[f.block].body, n)
	f.given = make(map[graph.Node]value, len(state))
	for i, in := range ir.State(g, n) {
		f.given[in] = fromBig(state[i]).wrap(g.Type(in))
	}
	for _, n := range f.past() {
		if v, ok := f.given[n]; ok {
			f.values[n] = v
		} else if g.Type(n).IsValue() {
			m.recompute(f, n)
		}
	}
	return f, nil
}

// recompute finds a value that a state left out, or marks it unknown.
func (m *Machine) recompute(f *frame, n graph.Node) {
	g := f.Graph
	in := make([]value, len(g.Operands(n)))
	for i, operand := range g.Operands(n) {
		in[i] = f.values[operand]
	}
	op := g.Op(n)
	arithmetic := op != graph.Phi && op != graph.Proj && !ir.IsRead(op)
	if !arithmetic || slices.Contains(in, unknown) || m.compute(f, n, in) != nil {
		f.values[n] = unknown
	}
}

// doWithout runs n, whose operand is from before the stop and was left out of the state. The
// schedule may repeat in a loop what the source computed once before it: n is then as it was.
func (f *frame) doWithout(operand, n graph.Node) error {
	if !f.Graph.Op(n).IsPure() {
		return fmt.Errorf("the state gives no value for %s", f.Graph.Describe(operand))
	}
	v, ok := f.given[n]
	if !ok {
		v = unknown
	}
	f.values[n] = v
	f.next++
	return nil
}
