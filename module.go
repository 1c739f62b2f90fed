package pablo

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/front/record"
	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
	"pablo/internal/pipeline"
)

// Module is a [Source] that is built by Go calls. The zero value is an empty module.
//
// No method of a Module or its Builders panics or returns an error. The module remembers the
// first misuse and ignores what follows, and compiling it then gives an *[Error] with the place
// of the call. One goroutine at a time may build, and none while the module is being compiled.
type Module struct {
	members []member // the one at index i becomes the symbol i+1
	byName  map[string]obj.SymbolID
	imports Imports
	listing listing
	err     error
}

// member is a function or data.
type member struct {
	name      string
	signature *signature // nil for data
	body      *Builder   // nil unless the function is defined here
	data      []byte
}

// Func adds a function, which follows the C calling convention, and returns its builder. It can
// be called by name from then on, so add functions that call each other before building either.
func (m *Module) Func(name string, result Type, params ...Type) *Builder {
	b := &Builder{module: m, signature: signature{result: result, params: slices.Clone(params)}}
	b.code.Name, b.code.Params = name, len(params)
	m.add(member{name: name, signature: &b.signature, body: b})
	b.start()
	return b
}

// Declare names a function that is defined elsewhere, for a linker or [Options.Imports] to find.
func (m *Module) Declare(name string, result Type, params ...Type) {
	m.add(member{name: name, signature: &signature{result: result, params: slices.Clone(params)}})
}

// Data adds a copy of some bytes as a constant, aligned to 16. [Builder.Address] points to it.
func (m *Module) Data(name string, data []byte) {
	m.add(member{name: name, data: bytes.Clone(data)})
}

func (m *Module) add(it member) {
	switch s := it.signature; {
	case m.failed():
	case it.name == "" || strings.ContainsRune(it.name, 0) || it.name == deopt.RuntimeSymbol:
		m.fail("%q cannot be a name", it.name)
	case m.byName[it.name] != 0:
		m.fail("the module already has something named %q", it.name)
	case s != nil && s.result != Void && !s.result.is(values):
		m.fail("%v cannot be the type of a result", s.result)
	case s != nil && slices.ContainsFunc(s.params, func(t Type) bool { return !t.is(values) }):
		m.fail("%v cannot be the types of parameters", s.params)
	default:
		if m.byName == nil {
			m.byName = map[string]obj.SymbolID{}
		}
		m.members = append(m.members, it)
		m.byName[it.name] = obj.SymbolID(len(m.members))
	}
}

func (m *Module) failed() bool { return m == nil || m.err != nil }

// fail records a misuse by the call under way, unless there has been one before.
func (m *Module) fail(format string, args ...any) {
	if !m.failed() {
		m.err = here().errorf(format, args...)
	}
}

func (m *Module) read(options pipeline.Options) (*pipeline.Unit, error) {
	if m == nil {
		return nil, errors.New("the Module is nil")
	}
	if m.err != nil {
		return nil, m.err
	}
	file := obj.File{Source: "module", Symbols: make([]obj.Symbol, 1, 1+len(m.members))}
	out := &module.Module{File: file, Safepoints: options.Safepoints, Debug: options.Debug}
	for _, it := range m.members {
		s := it.symbol()
		s.Used = options.Safepoints // a resumed call may need what native code does not
		if it.body != nil && it.body.isAdapter && !options.InMemory {
			s.Linkage = obj.Internal
		}
		out.Add(s)
	}
	unit := pipeline.FromModule(out.Source, out, options)
	var flow cfg.Flow
	for i, it := range m.members {
		if it.body == nil {
			continue
		}
		if err := it.body.analyzeFlow(&flow); err != nil {
			return nil, err
		}
		if err := it.body.importLibrary(out); err != nil {
			return nil, err
		}
		code, f := &it.body.code, out.NewFunction(obj.SymbolID(i+1), it.signature.inGraph())
		unit.Define(f, len(code.Code)+2*len(code.Blocks), func(g *graph.Graph) { code.Translate(g, &flow, options.CPU) })
	}
	return unit, nil
}

func (it *member) symbol() obj.Symbol {
	if it.signature != nil {
		return obj.Symbol{Name: it.name, Kind: obj.Function, Defined: it.body != nil}
	}
	s := obj.Symbol{Name: it.name, Linkage: obj.Internal, Defined: true, ReadOnly: true}
	s.Align, s.Size = record.Align, int64(len(it.data))
	if len(it.data) > 0 {
		s.Chunks = []obj.Chunk{{Bytes: it.data}}
	}
	return s
}

// need notes that the function may call one of the C library, and returns its index in the record's Library.
func (b *Builder) need(name string) int64 {
	i := slices.Index(b.code.Library, name)
	if i < 0 {
		i, b.code.Library, b.librarySites = len(b.code.Library), append(b.code.Library, name), append(b.librarySites, here())
	}
	return int64(i)
}

// importLibrary declares what the function needs. A member of the same name would be called in its place.
func (b *Builder) importLibrary(out *module.Module) error {
	for i, name := range b.code.Library {
		if id := b.module.byName[name]; id != 0 && out.Symbols[id].Defined {
			return b.librarySites[i].errorf("this needs C's %s, so the module cannot define that name", name)
		}
		out.Import(name)
	}
	return nil
}
