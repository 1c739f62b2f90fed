package interp

import (
	"pablo/graph"
	"pablo/internal/ir"
)

// masked runs a masked access, whose operands are in.
func (m *Machine) masked(f *frame, n graph.Node, in []value) (err error) {
	g := f.Graph
	lanesOf := func(input int) []value { return in[input-1].lanes(g.Type(g.In(n, input))) }
	op, t, next := g.Op(n), g.Type(g.In(n, graph.InValue)), in[graph.InAddress-1].word
	values := lanesOf(graph.InValue)
	var indices []value
	if op == ir.Gather || op == ir.Scatter {
		indices = lanesOf(ir.InIndices)
	}
	for i, mask := range lanesOf(ir.InMask) {
		address, isSet := next, mask.word < 0
		if indices != nil {
			address += indices[i].word * ir.ModeOf(g, n)
		} else if isSet || ir.ModeOf(g, n) != ir.Packed {
			next += t.Elem().Bytes()
		}
		switch {
		case !isSet:
		case ir.IsMaskedRead(op):
			values[i], err = m.load(t.Elem(), uint64(address))
		default:
			err = m.store(t.Elem(), uint64(address), values[i])
		}
		if err != nil {
			return err
		}
	}
	if ir.IsMaskedRead(op) {
		f.values[n] = join(t, values)
	}
	return nil
}
