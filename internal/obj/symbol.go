// Package obj models an object file: symbols, their data, and compiled code. Given a File whose
// functions are compiled, it writes GNU assembly or an ELF object, which mean the same.
package obj

import "pablo/graph"

// SymbolID indexes File.Symbols. Zero is none.
type SymbolID = graph.Symbol

// Kind is what a symbol names.
type Kind uint8

const (
	Data Kind = iota
	Function
	Alias
)

// Linkage is how the linker treats a symbol.
type Linkage uint8

const (
	// External is visible to other objects.
	External Linkage = iota
	// Internal is local to the object.
	Internal
	// Private is local and stays out of the symbol table.
	Private
	// Weak may be replaced by another definition or, if undefined, be null.
	Weak
	// WeakODR may be replaced, but only by a definition that means the same.
	WeakODR
	// Common is zero-filled data that the linker merges.
	Common
)

// Visibility is ELF's symbol visibility.
type Visibility uint8

const (
	Default Visibility = iota
	Hidden
	Protected
)

// TLSModel is how code finds a thread-local variable. Each is cheaper than those before it,
// and assumes more.
type TLSModel uint8

const (
	GeneralDynamic TLSModel = iota
	LocalDynamic
	InitialExec
	LocalExec
)

// Symbol is a function, variable or alias, defined here or elsewhere.
type Symbol struct {
	Name        string // any bytes; writers quote it
	Kind        Kind
	Linkage     Linkage
	Visibility  Visibility
	Defined     bool
	DSOLocal    bool // known to end up in the same executable or library
	ThreadLocal bool
	Model       TLSModel // if ThreadLocal
	Preemptible bool     // the loader may bind it to a definition that means something else
	NoPLT       bool     // a call that is not near goes through the GOT
	Large       bool     // it may lie more than 2 GiB from the code
	Retained    bool     // the linker keeps it too, even if nothing refers to it
	ZeroFill    bool     // its Section is one of zeros, which takes no room in the file
	ReadOnly    bool
	Used        bool // kept even if nothing refers to it
	Discardable bool // may be dropped if nothing here refers to it
	Section     string
	Comdat      string
	Align       int64

	// Data is Size bytes: Chunks, with zeros between them, and then Relocs applied.
	Size   int64
	Chunks []Chunk
	Relocs []Reloc

	// An Alias is Target + Offset or, if it is Indirect, what the function Target returns when the loader calls it.
	Indirect bool
	Target   SymbolID
	Offset   int64

	// Code is set once a defined Function is compiled.
	Code *Code
}

// Chunk is initialized data. A symbol's chunks are sorted and do not overlap.
type Chunk struct {
	Offset int64
	Bytes  []byte
}

// IsLocal reports whether other objects cannot name s.
func (s *Symbol) IsLocal() bool { return s.Linkage == Internal || s.Linkage == Private }

// IsNear reports whether code may reach s directly, without the GOT or PLT.
func (s *Symbol) IsNear() bool {
	if s.Linkage == Weak && !s.Defined || s.Indirect {
		return false
	}
	return s.IsLocal() || s.DSOLocal || s.Visibility != Default
}

// IsExact reports whether the definition here is, or means the same as, the one that runs.
func (s *Symbol) IsExact() bool { return s.Defined && s.Linkage != Weak && !s.Preemptible }

// Initializer is a function that runs before or after main.
type Initializer struct {
	Function SymbolID
	Priority int32    // 65535 is the default
	Key      SymbolID // if set, the entry stays only if the linker keeps this object's copy of that symbol
}

// OwnSections says which symbols get a section each, so that the linker can drop those that nothing uses.
type OwnSections struct{ Functions, Data bool }

// File is the content of one object file. Writers leave out undefined symbols that nothing refers to.
type File struct {
	Source       string
	Symbols      []Symbol // entry 0 is unused
	Constructors []Initializer
	Destructors  []Initializer
	Verbatim     Verbatim

	Own OwnSections

	Describe      Describer // nil if it has no debug information
	CompressDebug bool      // in an object

	// ForLibrary says that it may be linked into a shared library.
	ForLibrary bool
	// AvoidsPLT says that the functions which the compiler itself declares are NoPLT.
	AvoidsPLT bool
	// TLSResolver and GOT are set by DeclareImplied.
	TLSResolver, GOT SymbolID

	// The two halves of Intel's control-flow enforcement.
	TracksBranches, ShadowStack bool
}

// Add appends a symbol.
func (f *File) Add(s Symbol) SymbolID {
	if len(f.Symbols) == 0 {
		f.Symbols = append(f.Symbols, Symbol{})
	}
	f.Symbols = append(f.Symbols, s)
	return SymbolID(len(f.Symbols) - 1)
}
