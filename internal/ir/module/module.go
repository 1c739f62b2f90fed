// Package module is the program around the graphs: its symbols, its functions and what they ask for,
// and the state of the source at each place where native code can leave.
package module

import (
	"pablo/graph"
	"pablo/internal/ir/asm"
	"pablo/internal/ir/deopt"
	"pablo/internal/obj"
)

// Debug says what graphs remember for people, and how much optimization they allow.
type Debug struct {
	Names     bool // keep source names and labels
	Loops     bool // report on each innermost loop
	Places    bool // fill obj.Code.Places
	Turns     bool // with the instructions that run out of their turn
	Variables bool // with those of the source's variables that its debug records name
	Counted   bool // safepoints count down, so that a test can stop at the nth

	// Watch, if set, is shown each new graph, and may add to its Trace.
	Watch func(*graph.Graph)
	// Rewrites, if set, is shared by all graphs, so functions must compile one at a time.
	Rewrites *RewriteBudget
}

// RewriteBudget stops optimization after a number of rewrites, so that a fault can be bisected.
type RewriteBudget struct {
	Limit, Used int64
	Last        string // the last rule that was allowed
}

// Module is a unit of compilation. Functions compile in parallel, so passes only read it.
type Module struct {
	obj.File
	Functions []*Function // those with a body, in source order
	Kernel    *Kernel     // set if the source was a Pablo program

	Tags     []Tag     // entry 0 is unused
	TagTypes []TagType // entry 0 is unused

	// Library holds the symbols of the C functions that passes may call, such as memcpy.
	// A reader that can give rise to such calls declares them first.
	Library map[string]obj.SymbolID

	Statements asm.Table // of inline assembly

	Complaints  map[obj.SymbolID]Complaint
	DefinesBulk bool // it has its own memcpy, memset or the like
	HasQueries  bool // its graphs may hold an ObjectSize or an IsConstant
	NoUnwinder  bool // it runs where nothing can throw

	// Runtime is the routine by which code leaves, if it can. Safepoints asks readers for SafePoints.
	Runtime    obj.SymbolID
	Safepoints bool

	Debug Debug
}

// Kernel describes a Pablo program. Until it is given the kernel ABI, its one function
// takes the inputs as parameters and returns the outputs, all of type Int(Width).
type Kernel struct {
	Name            string
	Width           int64
	Inputs, Outputs []string // without the %
	ScratchSize     int64    // set with the ABI

	StateSize, ListBuffers int64       // set with the ABI of a streaming kernel; see kernel.Layout
	Lists                  []RoundList // and so are these

	// Text is set for a program in the kernel language. The inputs of Pablo IR go by their names.
	Text *Text
	// Promises says that to run the body of a branch or loop where its condition is zero changes
	// nothing that is read later. So a body may be run or skipped tile by tile, without proof.
	// Such a program is a nest of ifs and whiles, each on a test for nonzero, with constant shifts.
	Promises bool
}

// RoundList is what a streaming kernel keeps for a loop whose rounds are counted.
type RoundList struct {
	Line     int32 // of the loop
	LengthAt int64 // the offset, in the state, of the word that has its size in bytes
}

// Complaint is a message for each call of a function that is left once the optimizer is done.
type Complaint struct {
	Message string
	Fatal   bool
}

// Tag says what type an access has: the scalar Access at Offset within Base.
type Tag struct {
	Base, Access int32 // indices of Module.TagTypes
	Offset       int64
}

// TagType is a type for alias analysis. A scalar has one field, its more general type, at offset 0.
// A root has none.
type TagType struct {
	Fields []TagField // sorted by offset
}

// TagField is a member of a TagType.
type TagField struct {
	Type   int32
	Offset int64
}

// DeclareRuntime must be called on a module whose graphs may hold any of these ops, before it is compiled.
func (m *Module) DeclareRuntime() {
	if m.Runtime == 0 {
		m.Runtime = m.Add(obj.Symbol{Name: deopt.RuntimeSymbol, Kind: obj.Function})
	}
}

// DeclareLibrary lets passes call a C function. A module with an Allocate needs memset.
func (m *Module) DeclareLibrary(name string) {
	if m.Library == nil {
		m.Library = map[string]obj.SymbolID{}
	}
	if m.Library[name] == 0 {
		m.Library[name] = m.Add(obj.Symbol{Name: name, Kind: obj.Function, NoPLT: m.AvoidsPLT})
	}
}

// Import is DeclareLibrary for a name that the source may have declared too. Its definition then stays.
func (m *Module) Import(name string) {
	if m.Library == nil {
		m.Library = map[string]obj.SymbolID{}
	}
	id := m.Declare(obj.Symbol{Name: name, Kind: obj.Function, NoPLT: m.AvoidsPLT})
	m.Library[name], m.Symbols[id].Discardable = id, false
}

func (b *RewriteBudget) permit(rule string) bool {
	if b.Used >= b.Limit {
		return false
	}
	b.Used, b.Last = b.Used+1, rule
	return true
}
