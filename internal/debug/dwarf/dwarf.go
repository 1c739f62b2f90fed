// Package dwarf writes DWARF 5 or 4 for a compiled file, from its obj.Places and LLVM's debug metadata.
//
// First each function is traced, on all cores: its marks give the rows of its lines, a tree of scopes, and the places of
// its variables. Then each unit makes entries of those trees, in the functions' order. Last come all the types and
// declarations that these have named, from a queue, so that no other node is ever parsed. A unit stands alone, and
// describes again what it shares with another.
package dwarf

import (
	dw "debug/dwarf"
	"os"

	"pablo/internal/debug/metadata"
	"pablo/internal/obj"
)

// format is all that it takes to encode the code's addresses. It never changes.
type format struct {
	file         *obj.File
	version      int
	forAssembler bool
}

// writer holds what the units of a file share.
type writer struct {
	format
	sections [sectionCount]buffer
	strings  stringPool
	result   obj.DebugInfo
}

func newWriter(f *obj.File, version int, forAssembler bool) *writer {
	return &writer{format: format{f, version, forAssembler}, strings: stringPool{offsets: map[string]int32{}}}
}

func (w *writer) finish() *obj.DebugInfo {
	w.closeLists()
	w.sections[stringSection].bytes = w.strings.bytes()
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
		functions, err := traceAll(&w.format, m)
		if err != nil {
			return nil, err
		}
		d := newDescriber(w, newProgram(m))
		for _, n := range m.Units {
			d.describeUnit(m.Unit(n), functions[n])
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
