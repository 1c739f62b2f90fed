package graph

// Symbol names a function or a variable. The Host gives it its meaning, and zero is none.
type Symbol int32

// A Host is the program around a graph.
type Host interface {
	// Lookup describes a symbol.
	Lookup(Symbol) SymbolInfo
	// Find gives the symbol of an outside function that a pass may call, or zero.
	Find(name string) Symbol
	// ReadConstant makes in g the value that lies offset bytes into a symbol, if it can never
	// change. Otherwise it gives None.
	ReadConstant(g *Graph, s Symbol, offset int64, t Type) Node
}

// SymbolInfo is what a Host knows of a Symbol.
type SymbolInfo struct {
	Name        string
	Defined     bool // in this program, so its address is not null
	ThreadLocal bool
}

// Lookup asks the Host about the symbol of a Global. With no Host, nothing is known.
func (g *Graph) Lookup(global Node) SymbolInfo {
	if g.Host == nil {
		return SymbolInfo{}
	}
	return g.Host.Lookup(Symbol(g.Aux(global)))
}

// Function is a function with a body.
type Function struct {
	Symbol    Symbol
	Signature *Signature
	Attrs     Attrs
	Graph     *Graph
}

// Attrs are facts about a function, or about one call.
type Attrs uint32

const (
	NoReturn Attrs = 1 << iota
	ReturnsTwice
	WillReturn // it does not loop for ever, end the program or unwind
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
	NoUnwind      // no exception leaves it
)

// Signature is how values pass at a call. Aggregates are flattened into their parts.
type Signature struct {
	Params   []Param // at a call of a variadic function, the extra arguments too
	Results  []Param
	Variadic bool

	ResultAlign int64 // if set, the results pass in memory that is aligned to this, even if registers could hold them
}

// Param is a parameter or a result.
type Param struct {
	Type       Type
	Extend     Op    // Zext or Sext if a narrow integer passes extended to 32 bits
	ByValue    int64 // if Align is set, the size of an object that the address points at, passed on the stack
	Align      int64
	Offset     int64 // of a result that passes in memory: it lies there, or else right after the one before
	ResultSize int64 // if Result is set, the size of what it points at, or zero
	Result     bool  // sret: it points at the result, and is returned too
	Pair       bool  // an i128, or the first of its halves: both in registers, or neither
	NoAlias    bool  // during the call, what is reached through it is reached no other way
}

// CallSite describes a Call.
type CallSite struct {
	Signature *Signature
	Attrs     Attrs // the callee's, as far as they are known, and the call's own

	// SizeArguments are the arguments, counted from 1, whose product is the size of the object that it returns.
	SizeArguments [2]uint8
	// Borrowed has bit i set if the callee neither keeps nor returns an address that comes from argument i.
	Borrowed uint16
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
