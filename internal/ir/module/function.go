package module

import (
	"cmp"
	"slices"

	"pablo/graph"
	"pablo/internal/base/diag"
	"pablo/internal/debug/track"
	"pablo/internal/ir"
	"pablo/internal/ir/deopt"
	"pablo/internal/obj"
	"pablo/internal/target"
	"pablo/regalloc/mir"
)

// LoopReport says what the vectorizer made of an innermost loop.
type LoopReport struct {
	Line   int32
	Lanes  int    // how many iterations run at once; zero if it became a fill or a copy
	WhyNot string // if it stays as it was
}

// Hardening is what a function asks for to defend its stack.
type Hardening struct {
	Protector  Protector
	BufferSize int64 // under ProtectBuffers, the least size of an array of bytes that needs a canary
	ProbeSize  int64 // if set, the stack is touched at least this often as it grows
}

// Protector says which frames get a canary. Each level includes those before it.
type Protector uint8

const (
	ProtectNone    Protector = iota
	ProtectBuffers           // those with a large array of bytes, or a StackAlloc
	ProtectStrong            // those with any array, or any object whose address is taken
	ProtectAll
)

// Thrift is how much speed a function gives up for size.
type Thrift uint8

const (
	ForSpeed Thrift = iota
	Small           // nothing makes it much longer to make it faster
	Smallest        // nothing makes it longer at all
)

// Function is a function of a Module, and the Host of its graph.
type Function struct {
	graph.Function
	Hardening Hardening
	// Borrowed says that its body is a copy of another object's, which is only for inlining. Its symbol is not Defined.
	Borrowed bool
	Thrift   Thrift
	FastMath bool           // some of its nodes have fast-math flags
	Machine  target.Machine // what it is compiled for; it is set by the time of the first pass

	// Keeps lists the registers that it must leave as they were, beyond those of the C convention.
	Keeps            []mir.Reg
	KeepsLongVectors bool         // all of each vector register, and not just 16 bytes
	EntryHook        obj.SymbolID // if set, this is called first

	obj.Catching // the Aux of a Catch indexes its Handlers; Personality is set if it has one, or resumes

	Module    *Module
	Scopes    []deopt.Scope
	Variables *track.Tracker // if Debug.Variables is set
	Loops     []LoopReport   // if Debug.Loops is set
	Warnings  []*diag.Error  // with no File
}

// NewFunction makes a function with no graph yet. It does not list it in m.Functions.
func (m *Module) NewFunction(symbol obj.SymbolID, signature *graph.Signature) *Function {
	return &Function{Function: graph.Function{Symbol: symbol, Signature: signature}, Module: m}
}

// NewGraph makes an empty graph for f, of about size nodes. It does not set f.Graph.
func (f *Function) NewGraph(size int) *graph.Graph {
	g, debug := graph.New(f, size), f.Module.Debug
	g.Trace.Names = debug.Names
	if debug.Rewrites != nil {
		g.Trace.Permit = debug.Rewrites.permit
	}
	if debug.Watch != nil {
		debug.Watch(g)
	}
	return g
}

// Warn tells the user of something at a line of f.
func (f *Function) Warn(line int32, message string) {
	f.Warnings = append(f.Warnings, &diag.Error{Line: max(int(line), 1), Column: 1, Message: message})
}

// FunctionOf is the function that made g.
func FunctionOf(g *graph.Graph) *Function { return g.Host.(*Function) }

// VariablesOf is nil unless the source's variables are tracked through g.
func VariablesOf(g *graph.Graph) *track.Tracker {
	if f, ok := g.Host.(*Function); ok {
		return f.Variables
	}
	return nil
}

// Of is the module of the function that made g.
func Of(g *graph.Graph) *Module { return FunctionOf(g).Module }

// Lookup implements graph.Host.
func (f *Function) Lookup(id obj.SymbolID) graph.SymbolInfo {
	s := &f.Module.Symbols[id]
	return graph.SymbolInfo{Name: s.Name, Defined: s.Defined, ThreadLocal: s.ThreadLocal}
}

// Find implements graph.Host.
func (f *Function) Find(name string) obj.SymbolID { return f.Module.Library[name] }

// ReadConstant implements graph.Host.
func (f *Function) ReadConstant(g *graph.Graph, id obj.SymbolID, offset int64, t graph.Type) graph.Node {
	switch value, reloc, ok := f.Module.ConstantAt(id, offset, t.Bytes()); {
	case ok:
		return g.Const(t, value)
	case reloc != nil && reloc.Offset == offset && reloc.Kind == obj.Abs64 && t == graph.Ptr:
		return g.Offset(ir.Global(g, reloc.Symbol), reloc.Addend)
	}
	return graph.None
}

// ConstantAt reads up to eight bytes of data that cannot change, or else gives the relocation that is in the way, if any.
func (m *Module) ConstantAt(id obj.SymbolID, offset, size int64) (value int64, reloc *obj.Reloc, ok bool) {
	s := &m.Symbols[id]
	if s.Kind != obj.Data || !s.IsExact() || !s.ReadOnly || offset < 0 || offset > s.Size-size {
		return 0, nil, false
	}
	const relocSize = 8
	byOffset := func(r obj.Reloc, at int64) int { return cmp.Compare(r.Offset, at) }
	r, _ := slices.BinarySearchFunc(s.Relocs, offset-relocSize+1, byOffset)
	if r < len(s.Relocs) && s.Relocs[r].Offset < offset+size {
		return 0, &s.Relocs[r], false
	}
	first, _ := slices.BinarySearchFunc(s.Chunks, offset+1, func(c obj.Chunk, at int64) int {
		return cmp.Compare(c.Offset+int64(len(c.Bytes)), at)
	})
	for _, chunk := range s.Chunks[first:] {
		if chunk.Offset >= offset+size {
			break
		}
		for at := max(offset, chunk.Offset); at < min(offset+size, chunk.Offset+int64(len(chunk.Bytes))); at++ {
			value |= int64(chunk.Bytes[at-chunk.Offset]) << (8 * (at - offset))
		}
	}
	return value, nil, true
}
