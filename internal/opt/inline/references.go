package inline

import (
	"iter"
	"slices"

	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
)

// References lists the symbols that one function uses, and how.
type References []reference

type reference struct {
	symbol  obj.SymbolID
	calls   int
	escapes bool // its address is used for more than loads, stores and calls
	written bool
}

// FindReferences scans a swept graph.
func FindReferences(g *graph.Graph) References {
	var refs References
	var addresses []graph.Node
	f := module.FunctionOf(g)
	if f.Personality != 0 {
		refs = append(refs, reference{symbol: f.Personality, escapes: true})
	}
	for n := graph.Node(1); int(n) < g.Len(); n++ {
		if g.Op(n) == graph.Catch {
			for t := range f.Handlers[g.Aux(n)].Types() {
				refs = append(refs, reference{symbol: t, escapes: true})
			}
		}
		if g.Op(n) != graph.Global {
			continue
		}
		r := reference{symbol: ir.SymbolOf(g, n)}
		for addresses = append(addresses, n); len(addresses) > 0; {
			for user, i := range g.Uses(dense.Pop(&addresses)) {
				switch op := g.Op(user); {
				case op == graph.AddPtr && i == graph.InLeft:
					addresses = append(addresses, user)
				case op == graph.Call && i == graph.InCallee:
					r.calls++
				case ir.IsPlainWrite(op) && i == graph.InAddress:
					r.written = true
				case op != graph.Load && (op != graph.MemCopy || i != graph.InValue):
					r.escapes = true
				}
			}
		}
		refs = append(refs, r)
	}
	return refs
}

// mayGo reports whether s may be dropped if nothing in its module refers to it.
func mayGo(s *obj.Symbol) bool { return (s.IsLocal() || s.Discardable) && !s.Used }

// targets yields the symbols that s's data or alias refers to.
func targets(s *obj.Symbol) iter.Seq[obj.SymbolID] {
	return func(yield func(obj.SymbolID) bool) {
		if s.Kind == obj.Alias && !yield(s.Target) {
			return
		}
		for _, r := range s.Relocs {
			if !yield(r.Symbol) {
				return
			}
		}
	}
}

// initializerSymbols lists the constructors and destructors that may run, and their keys.
func initializerSymbols(m *module.Module) (ids []obj.SymbolID) {
	for _, entry := range m.InOrder(slices.Concat(m.Constructors, m.Destructors)) {
		if ids = append(ids, entry.Function); entry.Key != 0 {
			ids = append(ids, entry.Key)
		}
	}
	return ids
}

// dataReferences yields the symbols whose addresses stand anywhere but in code.
func dataReferences(m *module.Module) iter.Seq[obj.SymbolID] {
	return func(yield func(obj.SymbolID) bool) {
		for _, id := range initializerSymbols(m) {
			if !yield(id) {
				return
			}
		}
		for i := range m.Symbols {
			for target := range targets(&m.Symbols[i]) {
				if !yield(target) {
					return
				}
			}
		}
	}
}

// Prune removes the functions and data that nothing needs. The references are by function,
// and it returns those of the functions that are left.
func Prune(m *module.Module, refs []References) []References {
	needed := findNeeded(m, refs)
	for id := range m.Symbols {
		if s := &m.Symbols[id]; !needed[id] && s.Defined {
			*s = obj.Symbol{Name: s.Name}
		}
	}
	return keepFunctions(m, refs, func(f *module.Function) bool { return needed[f.Symbol] })
}

// DropBorrowed removes the bodies that were there only to be inlined.
func DropBorrowed(m *module.Module, refs []References) []References {
	return keepFunctions(m, refs, func(f *module.Function) bool { return !f.Borrowed })
}

func keepFunctions(m *module.Module, refs []References, keeps func(*module.Function) bool) []References {
	kept := 0
	for i, f := range m.Functions {
		if keeps(f) {
			m.Functions[kept], refs[kept] = f, refs[i]
			kept++
		}
	}
	clear(m.Functions[kept:])
	m.Functions = m.Functions[:kept]
	return refs[:kept]
}

func findNeeded(m *module.Module, refs []References) []bool {
	needed, uses := make([]bool, len(m.Symbols)), make([]References, len(m.Symbols))
	for i, f := range m.Functions {
		uses[f.Symbol] = refs[i]
	}
	var work []obj.SymbolID
	need := func(id obj.SymbolID) {
		if !needed[id] {
			needed[id], work = true, append(work, id)
		}
	}
	// The linker keeps or drops a group whole, so its members stand or fall together.
	groups := map[string][]obj.SymbolID{}
	for id := range m.Symbols {
		s := &m.Symbols[id]
		if s.Comdat != "" {
			groups[s.Comdat] = append(groups[s.Comdat], obj.SymbolID(id))
		}
		if s.Defined && (!mayGo(s) || s.Section != "") {
			need(obj.SymbolID(id))
		}
	}
	// Later passes may call these.
	for _, id := range m.Library {
		need(id)
	}
	for _, id := range initializerSymbols(m) {
		need(id)
	}
	for len(work) > 0 {
		id := dense.Pop(&work)
		s := &m.Symbols[id]
		for _, r := range uses[id] {
			need(r.symbol)
		}
		for target := range targets(s) {
			need(target)
		}
		for _, member := range groups[s.Comdat] {
			need(member)
		}
		delete(groups, s.Comdat)
	}
	return needed
}

// FindHidden says by symbol which variables are only ever loaded and stored by name.
// It makes read-only those of them that nothing writes.
func FindHidden(m *module.Module, refs []References) []bool {
	hidden, written := make([]bool, len(m.Symbols)), make([]bool, len(m.Symbols))
	for id := range m.Symbols {
		s := &m.Symbols[id]
		hidden[id] = s.Kind == obj.Data && s.Defined && s.IsLocal() && !s.Used && s.Section == ""
	}
	for id := range dataReferences(m) {
		hidden[id] = false
	}
	for _, list := range refs {
		for _, r := range list {
			hidden[r.symbol] = hidden[r.symbol] && !r.escapes && r.calls == 0
			written[r.symbol] = written[r.symbol] || r.written
		}
	}
	// A large zero-filled variable would take room in the file if it were read-only.
	const maxZeros = 4096
	for id := range m.Symbols {
		s := &m.Symbols[id]
		if isLargeZero := s.Size > maxZeros && len(s.Chunks) == 0; hidden[id] && !written[id] && !s.ThreadLocal {
			s.ReadOnly = s.ReadOnly || !isLargeZero
		}
	}
	return hidden
}
