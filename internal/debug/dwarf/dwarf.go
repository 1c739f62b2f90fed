// Package dwarf writes DWARF 5 or 4 for a compiled file, from its obj.Places and LLVM's debug metadata.
//
// Each unit stands alone, and describes again what it shares with another. It takes three steps. The marks of
// each function give the rows of its lines and a tree of scopes. Those trees become entries. Then come all the types
// and declarations that these have named, from a queue, so that no other node is ever parsed.
package dwarf

import (
	dw "debug/dwarf"
	"os"

	"pablo/internal/debug/metadata"
	"pablo/internal/obj"
)

// writer holds what the units of a file share.
type writer struct {
	file         *obj.File
	version      int
	forAssembler bool
	sections     [sectionCount]buffer
	strings      map[string]int32 // offsets in their section
	result       obj.DebugInfo
}

func newWriter(f *obj.File, version int, forAssembler bool) *writer {
	return &writer{file: f, version: version, forAssembler: forAssembler, strings: map[string]int32{}}
}

func (w *writer) finish() *obj.DebugInfo {
	w.closeLists()
	for id := range sectionCount {
		sec := obj.DebugSection{Strings: id == stringSection, Bytes: w.sections[id].bytes, Fields: w.sections[id].fields}
		if len(sec.Bytes) > 0 || id == lineSection {
			sec.Name = id.name(w.version)
		}
		w.result.Sections = append(w.result.Sections, sec)
	}
	return &w.result
}

// isPlaced reports whether a function has been compiled with its places, and kept.
func isPlaced(s *obj.Symbol) bool {
	return s.HasBody() && s.Code.Places != nil && len(s.Code.Places.Marks) > 1
}

// FromMetadata describes a file as the metadata of its IR says.
func FromMetadata(m *metadata.Module) obj.Describer {
	return func(f *obj.File, forAssembler bool) (_ *obj.DebugInfo, err error) {
		defer metadata.Catch(&err)
		w := newWriter(f, m.Version, forAssembler)
		p := newProgram(m)
		functions := map[metadata.Node][]metadata.Function{}
		for _, fn := range m.Functions {
			if fn.Subprogram != 0 && isPlaced(&f.Symbols[fn.Symbol]) {
				home := p.subprogram(fn.Subprogram).Unit
				if home == 0 {
					m.Fail(fn.Subprogram, "this function has no unit")
				}
				functions[home] = append(functions[home], fn)
			}
		}
		for _, n := range m.Units {
			describeUnit(w, p, m.Unit(n), functions[n])
			delete(functions, n) // it may be listed twice
		}
		return w.finish(), nil
	}
}

// FromLines describes a file by the lines of its own source.
func FromLines(path string) obj.Describer {
	return func(f *obj.File, forAssembler bool) (*obj.DebugInfo, error) {
		directory, err := os.Getwd()
		if err != nil {
			return nil, err
		}
		w, source := newWriter(f, 5, forAssembler), metadata.File{Name: path, Directory: directory}
		t := newTree(w)
		lines := newLineTable(w, source, forAssembler)
		var functions []obj.SymbolID
		for id := range obj.SymbolID(len(f.Symbols)) {
			if s := &f.Symbols[id]; s.Kind == obj.Function && isPlaced(s) {
				functions = append(functions, id)
			}
		}
		t.beginUnit(obj.Producer, source, functions)
		for _, id := range functions {
			s, rows := &f.Symbols[id], ownRows(f.Symbols[id].Code.Places.Marks)
			lines.add(id, rows)
			t.add(rootEntry, dw.TagSubprogram)
			t.string(dw.AttrName, s.Name)
			t.flag(dw.AttrExternal, !s.IsLocal())
			t.extent(id, []stretch{w.whole(id)})
		}
		lines.write()
		t.write()
		return w.finish(), nil
	}
}
