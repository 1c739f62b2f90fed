package track

import (
	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
)

// Confine is for values that a pass is about to make right only in their own blocks, and in those that these dominate.
// A node floats down to its uses, so the source may compute it far earlier, and the lines in between must not see it.
// They see it in terms of its operands, if they can. The same goes for all that floats and is computed from the values.
func (t *Tracker) Confine(values []graph.Node, flow *cfg.Flow, blockOf func(graph.Node) cfg.Block) {
	g := t.g
	confined := make([]bool, g.Len())
	for len(values) > 0 {
		n := dense.Pop(&values)
		if n == graph.None || confined[n] {
			continue
		}
		confined[n] = true
		for user := range g.Uses(n) {
			if op := g.Op(user); op.IsPure() && op != graph.Phi {
				values = append(values, user)
			}
		}
	}
	t.restate(func(n graph.Node) bool { return confined[n] }, blockOf, func(b cfg.Block, v Value) Value {
		for confined[v.Node] {
			if home := blockOf(v.Node); b != cfg.None && home != cfg.None && flow.Dominates(home, b) {
				break
			}
			v = t.Derive(v)
		}
		return v
	})
}
