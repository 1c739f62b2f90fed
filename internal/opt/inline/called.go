package inline

import (
	"pablo/internal/ir/module"
	"pablo/internal/obj"
)

// FindCalledOnly says by symbol which functions no indirect branch can reach.
func FindCalledOnly(m *module.Module, refs []References) []bool {
	only := make([]bool, len(m.Symbols))
	for id := range m.Symbols {
		s := &m.Symbols[id]
		only[id] = s.Kind == obj.Function && s.IsLocal() && !s.Used && !s.Large
	}
	for id := range dataReferences(m) {
		only[id] = false
	}
	for _, list := range refs {
		for _, r := range list {
			only[r.symbol] = only[r.symbol] && !r.escapes
		}
	}
	return only
}
