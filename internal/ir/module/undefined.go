package module

import (
	"pablo/graph"
	"pablo/internal/obj"
)

// Undefined lists the symbols that the module uses and does not define, once it is compiled, to
// code or as far as graphs.
func (m *Module) Undefined() (ids []obj.SymbolID) {
	used := make([]bool, len(m.Symbols))
	for id := range m.Symbols {
		if s := &m.Symbols[id]; s.HasBody() {
			for _, r := range s.References() {
				used[r.Symbol] = true
			}
		}
	}
	for _, f := range m.Functions {
		for n := graph.Node(0); f.Graph != nil && int(n) < f.Graph.Len(); n++ {
			if g := f.Graph; g.Op(n) == graph.Global && g.UseCount(n) > 0 {
				used[g.Aux(n)] = true
			}
		}
	}
	for id := 1; id < len(used); id++ {
		if used[id] && !m.Symbols[id].Defined {
			ids = append(ids, obj.SymbolID(id))
		}
	}
	return ids
}
