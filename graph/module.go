package graph

import (
	"slices"

	"pablo/internal/obj"
)

// Module is a unit of compilation. Functions compile in parallel, so passes only read it.
type Module struct {
	obj.File
	Functions []*Function // those with a body, in source order
	Kernel    *Kernel     // set if the source was Pablo IR

	Tags     []Tag     // entry 0 is unused
	TagTypes []TagType // entry 0 is unused

	// Library holds the symbols of the C functions that passes may call, such as memcpy.
	// A reader that can give rise to such calls declares them first.
	Library map[string]obj.SymbolID

	Complaints  map[obj.SymbolID]Complaint
	DefinesBulk bool // it has its own memcpy, memset or the like
	HasQueries  bool // its graphs may hold an ObjectSize or an IsConstant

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
}

// Function is a function with a body.
type Function struct {
	Symbol    obj.SymbolID
	Signature *Signature
	Attrs     Attrs
	Hardening Hardening
	Features  Features
	Graph     *Graph
}

// Attrs are facts about a function, or about one call.
type Attrs uint32

const (
	NoReturn Attrs = 1 << iota
	ReturnsTwice
	WillReturn // it does not loop for ever or end the program
	NoWrites   // it writes no memory that the caller can see
	NoReads
	Cold
	NoInline
	AlwaysInline
	InlineHint
	FreshResult // it returns memory that nothing else points to, as malloc does
	Tail        // the callee uses nothing in the caller's frame, so the call may be a jump
	MustTail
	NoTail
	KeepFramePointer
	CallsReturnsTwice // the function may be entered again after one of its calls, as by longjmp
	NoBuiltins        // the C library is not to be trusted: its calls stay, and no loop becomes one
	Realigns          // the stack may be misaligned on entry

	NonLeafFramePointer // it keeps a frame pointer if it makes a call
	NoTailCalls         // none of its calls becomes a jump, unless it is MustTail
	NoJumpTables
	NoLandingMark // branch tracking is waived: the function has no mark, or the call checks for none
)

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

// Features are the extensions of the processor that a function may use beyond those of its
// module, and those that it may not. Only the target knows what the bits mean.
type Features struct{ Added, Removed uint32 }

// Includes reports whether code that was written for other may run under f.
func (f Features) Includes(other Features) bool {
	return other.Added&^f.Added == 0 && f.Removed&^other.Removed == 0
}

// Complaint is a message for each call of a function that is left once the optimizer is done.
type Complaint struct {
	Message string
	Fatal   bool
}

// Signature is how values pass at a call. Aggregates are flattened into their parts.
type Signature struct {
	Params   []Param // at a call of a variadic function, the extra arguments too
	Results  []Param
	Variadic bool

	ResultAlign int64 // if set, the results pass in memory that is aligned to this, even if registers could hold them
}

// Matches reports whether a call passes what its callee takes. Old C need not.
func (s *Signature) Matches(callee *Signature) bool {
	same := func(a, b Param) bool { return a.Type == b.Type && a.ByValue == b.ByValue }
	return slices.EqualFunc(s.Params, callee.Params, same) && slices.EqualFunc(s.Results, callee.Results, same)
}

// Param is a parameter or a result.
type Param struct {
	Type    Type
	Extend  Op    // Zext or Sext if a narrow integer passes extended to 32 bits
	ByValue int64 // if Align is set, the size of an object that the address points at, passed on the stack
	Align   int64
	Offset  int64 // of a result that passes in memory: it lies there, or else right after the one before
	Result  bool  // sret: it points at the result, and is returned too
	Pair    bool  // an i128, or the first of its halves: both in registers, or neither
	NoAlias bool  // during the call, what is reached through it is reached no other way
}

// CallSite describes a Call.
type CallSite struct {
	Signature *Signature
	Attrs     Attrs // the callee's, as far as they are known, and the call's own

	// SizeArguments are the arguments, counted from 1, whose product is the size of the object that it returns.
	SizeArguments [2]uint8
}

// StackObject is an object in the function's frame.
type StackObject struct {
	Size, Align int64
	HasArray    bool  // its type is or holds an array
	ByteArray   int64 // the size of the largest array of bytes among those
	InMemory    bool  // as values it would need too many phis
}

// SwitchTable says which Proj a Switch takes. Way 0 is the default. Copies of a Switch share
// the cases, so a pass that changes them makes a new slice.
type SwitchTable struct {
	Cases []Case // sorted by value; several may share a way
	Ways  int
	Dense bool // it is a jump table: case i has value i, and the I64 operand is always one of them
}

// Case is one value of a Switch, sign-extended.
type Case struct {
	Value int64
	Way   int32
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
