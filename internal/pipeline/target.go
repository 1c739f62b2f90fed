package pipeline

import (
	"crypto/rand"
	"slices"

	"pablo/internal/ir/module"
	"pablo/internal/obj"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
)

// features are those of the function at hand.
func (w *worker) features() cpu.Features { return w.fn.Machine.(x86.Machine).Features }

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
	if id := slices.IndexFunc(m.Symbols, func(s obj.Symbol) bool { return s.Name == x86.SmashHandler }); id > 0 {
		m.Library[x86.SmashHandler] = obj.SymbolID(id)
	}
	m.DeclareLibrary(x86.SmashHandler)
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
