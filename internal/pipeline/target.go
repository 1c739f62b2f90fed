package pipeline

import (
	"crypto/rand"
	"slices"

	"pablo/internal/ir/module"
	"pablo/internal/obj"
	"pablo/internal/target/cpu"
	"pablo/lower"
)

// features are what the function at hand is compiled for.
func (w *worker) features() cpu.Features {
	own := w.fn.Features
	change := cpu.Change{Added: cpu.Features(own.Added), Removed: cpu.Features(own.Removed)}
	if w.options.OnHost && change.Added != 0 {
		change.Added &= cpu.Host()
	}
	return w.options.CPU.With(change)
}

// declareCanaries adds the symbols that stack protectors need, if any function asks for one.
func (u *Unit) declareCanaries() {
	m := u.Module
	asks := func(f *module.Function) bool { return f.Hardening.Protector != module.ProtectNone }
	if !slices.ContainsFunc(m.Functions, asks) {
		return
	}
	if m.Library == nil {
		m.Library = map[string]obj.SymbolID{}
	}
	if id := slices.IndexFunc(m.Symbols, func(s obj.Symbol) bool { return s.Name == lower.SmashHandler }); id > 0 {
		m.Library[lower.SmashHandler] = obj.SymbolID(id)
	}
	m.DeclareLibrary(lower.SmashHandler)
	if u.options.InMemory {
		// Its first byte is zero, as in the C library's, so that no string holds it.
		word := make([]byte, 8)
		rand.Read(word[1:])
		u.guard = m.Add(obj.Symbol{
			Name: "stack.guard", Kind: obj.Data, Linkage: obj.Private, Defined: true, Used: true,
			Size: 8, Align: 8, Chunks: []obj.Chunk{{Bytes: word}},
		})
	}
}
