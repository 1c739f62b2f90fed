// Package llvm reads textual LLVM IR, as clang 15 to 22 and rustc write it, into graphs.
//
// Read skips the bodies of functions, so that BodyReaders can take them in parallel and one at a
// time. A body is parsed and type-checked into a flat list of instructions, which is then built
// in dominator order. Aggregates are flattened, pointers are I64, undef and poison are zero, and
// an alloca that is only loaded and stored whole becomes SSA values at once. Integers and vectors
// keep their types, however odd. A graph that comes out is valid, whatever the input was.
package llvm

import (
	"bytes"
	"math"
	"sync"
	"unsafe"

	"pablo/graph"
	"pablo/internal/base/diag"
	"pablo/internal/debug/track"
	"pablo/internal/ir/module"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
)

// Limits on the input. docs/llvm.md states them.
const (
	maxSource     = math.MaxInt32
	maxNesting    = 256
	maxValueBits  = 1 << 16
	maxLanes      = 1 << 12
	maxParts      = 1 << 10 // scalars and vectors in an aggregate value
	maxObjectSize = 1 << 46
	maxFrameSize  = 1 << 30

	maxObjectAlign  = 1 << 28 // for what we lay out
	maxPointerAlign = 1 << 32 // for what is claimed of an address; LLVM claims this much of null
)

// Unit is a file whose top level has been read.
type Unit struct {
	// Module has all its symbols and data. Its functions have no Graph until they are built.

	// OnHost says that this processor will run the code, and that no other code passes it vectors.
	OnHost bool
	// Interpreted says that the interpreter may run it, which has none of the target's instructions.
	Interpreted bool
	// NeedsLoader, if set, is the error to give unless the code goes into an object file.
	NeedsLoader error
	Module      *module.Module

	name, source  string
	types         typeTable
	namedTypes    map[string]*namedType
	globals       map[string]*global
	groups        map[string]*functionAttrs
	comdats       map[string]bool // true if it merges with others of its name
	requests      *[scopes]requestIndex
	warnings      warnings
	flags         moduleFlags
	metadata      []metadataNode // by number
	debug         debugInfo
	labels        map[labelKey]int64
	bodies        []body // parallel to Module.Functions
	needed        func() map[*global]bool
	asksForAVX512 func() bool

	tuples                   []int32      // by number: the position of the opening brace
	hasQuads, hasBrainFloats bool         // it may have fp128 or bfloat
	idleFrame                graph.Symbol // of the coroutine that does nothing
}

// body is where to find a function's definition.
type body struct {
	header   place // just after "define"
	end      int32
	function *global
	entrance entrance
}

// Read reads all of a file but the bodies of its functions. The source must not change afterwards.
func Read(name string, source []byte) (u *Unit, err error) {
	if len(source) >= maxSource {
		return nil, &diag.Error{File: name, Line: 1, Column: 1, Message: "the file is larger than the limit of 2 GiB"}
	}
	defer catch(&err)
	source = withLineFeeds(source)
	u = readTopLevel(name, unsafe.String(unsafe.SliceData(source), len(source)))
	u.asksForAVX512 = sync.OnceValue(u.usesAVX512)
	return u, nil
}

// withLineFeeds returns source, or a copy in which each carriage return that ends a line by itself
// is a line feed. Those within strings are data.
func withLineFeeds(source []byte) []byte {
	if bytes.IndexByte(source, '\r') < 0 || bytes.Count(source, []byte("\r")) == bytes.Count(source, []byte("\r\n")) {
		return source
	}
	source = bytes.Clone(source)
	inString, inComment := false, false
	for i, c := range source {
		switch {
		case c == '"' && !inComment:
			inString = !inString
		case inString:
		case c == ';':
			inComment = true
		case c == '\r' && !bytes.HasPrefix(source[i+1:], []byte("\n")), c == '\n':
			source[i], inComment = '\n', false
		}
	}
	return source
}

// Size is the length in bytes of the definition of Module.Functions[index].
func (u *Unit) Size(index int) int { return int(u.bodies[index].end - u.bodies[index].header.pos) }

// BodyReader builds the graphs of a Unit's functions. Each goroutine needs its own.
type BodyReader struct {
	// KeepsLocals leaves each alloca in memory, where a debugger can read and change it at any time.
	// The sizes of objects cannot be followed through memory, so in a module that asks for any it holds only under optnone.
	KeepsLocals bool

	parser    parser
	builder   builder
	functions []*module.Function
	newFolder func(*graph.Graph) graph.Folder
}

// NewBodyReader returns a reader whose graphs are for a processor with the given features,
// and fold with what newFolder makes. That may be nil.
func (u *Unit) NewBodyReader(features cpu.Features, newFolder func(*graph.Graph) graph.Folder) *BodyReader {
	r := &BodyReader{functions: u.Module.Functions, newFolder: newFolder}
	r.parser = parser{lexer: lexer{file: u.name, source: u.source}, unit: u, typeTable: u.types.clone()}
	r.builder.p, r.parser.cpu = &r.parser, features
	return r
}

// Build gives Module.Functions[index] its Graph, Machine and final Signature, and CallsReturnsTwice in its Attrs
// if it does. It changes nothing else in the Module.
func (r *BodyReader) Build(index int) (err error) {
	defer catch(&err)
	p, f := &r.parser, r.functions[index]
	defer p.unit.excuseIfUnneeded(f, p.unit.bodies[index].function)
	r.builder.features, _ = p.featuresOf(p.unit.bodies[index].function)
	f.Machine = x86.Machine{Features: r.builder.features}
	if p.unit.bodies[index].entrance == toDoNothing {
		buildIdle(f)
		return nil
	}
	p.parseDescribedBody(index)
	if f.FastMath = p.fastMath; p.callsReturnsTwice {
		f.Attrs |= graph.CallsReturnsTwice
	}
	if r.builder.entrance = p.unit.bodies[index].entrance; r.builder.entrance == fromStart {
		f.Signature = p.passedSignature(p.unit.bodies[index].header.pos)
	}
	r.builder.signature, f.EntryHook = f.Signature, f.Module.Library[p.function.attrs.bareHook]
	g := f.NewGraph(len(p.code) + len(p.blocks) + len(f.Signature.Params))
	if r.newFolder != nil {
		g.Folder = r.newFolder(g)
	}
	r.builder.keepsLocals = r.KeepsLocals && (!f.Module.HasQueries || p.function.attrs.unoptimized)
	if f.Module.Debug.Variables {
		f.Variables = track.New(g)
	}
	r.builder.name = p.unit.Module.Symbols[f.Symbol].Name
	r.builder.function = p.unit.bodies[index].function
	r.builder.build(g)
	f.Graph = g
	return nil
}

// catch turns the panic with which the reader leaves at the first fault into an error.
func catch(err *error) {
	switch fault := recover().(type) {
	case nil:
	case *diag.Error:
		*err = fault
	case refusal:
		*err = fault.fault
	default:
		panic(fault)
	}
}
