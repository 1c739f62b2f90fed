package graph

// Op is what a node does. A pass must allow for ops that it does not know, and can ask for their
// traits. The numbers are fixed, so a new op goes last.
//
// The comments list the inputs from 1 on, and the meaning of Aux.
// Arithmetic, Cmp, Select and conversions apply to vectors lane by lane.
type Op uint8

const (
	Dead Op = iota // a removed node
	Top            // control that is never reached, or a value that is never made

	Start  // results: ProjControl, ProjMemory, then the parameters
	Region // the predecessors
	If     // an I1; results ProjTrue and ProjFalse; Aux is a Probability
	Switch // an integer of at most 64 bits; a Proj for each way; Aux names a SwitchTable
	Call   // memory, callee, arguments; results as Start's; Aux names a CallSite
	Return // memory, results
	Halt   // memory; Aux is 0 if it is never reached, 1 if it must trap, or ZeroDivisor
	Proj   // result Aux of input 0
	Phi    // a value for each predecessor of its Region; for memory, Aux is the Slice
	Sigma  // a copy, pinned where a branch proved something of it

	MergeMem // the state of Slice 0, 1, ...; None for a slice that is left out; it has one user
	Load     // memory, address; Aux is an Access
	Store    // memory, address, value; Aux is an Access
	MemCopy  // memory, to, from, I64 length; the two may overlap; Aux is an Access
	MemSet   // memory, to, I8 value, I64 length; Aux is an Access

	// An object with a LifeStart holds nothing, and may lend its slot, until that and after a LifeEnd.
	LifeStart // memory, a Local
	LifeEnd   // memory, a Local

	// These take all of memory first, and have the results ProjMemory and ProjValue.
	Ordered      // memory, address, operands: a volatile or atomic access; Aux is an Order
	Fence        // memory; Aux is an Order
	StackAlloc   // memory, I64 size; Aux is the alignment
	StackSave    // memory
	StackRestore // memory, what StackSave gave
	VaStart      // memory, address of a va_list
	Prefetch     // memory, address

	Const         // read with Int or Big
	Global        // the address of symbol Aux, which may be thread-local
	Local         // the address of Graph.Locals[Aux]
	FrameAddress  // of the frame Aux calls up
	ReturnAddress // of the frame Aux calls up
	AddPtr        // address, I64 offset

	Add
	Sub
	Mul
	UMulHigh // the upper half of the full product
	SMulHigh
	UDiv
	SDiv
	URem
	SRem
	And
	Or
	Xor
	Shl // the amount has the value's type; at or past the width the result is poison
	LShr
	AShr
	ShlOrZero // Pablo's shl: an amount at or past the width gives 0
	FunnelL   // high, low, amount modulo the width: the upper half of high:low shifted left
	FunnelR   // the same, but the lower half shifted right
	UMin
	UMax
	SMin
	SMax
	Popcount
	LeadingZeros // of 0 is the width
	TrailingZeros
	ByteSwap
	Cmp       // a, b; Aux is a Cond; gives I1, or a vector of I1
	Overflows // a, b; Aux is an Overflow; gives I1
	Select    // I1 (or a vector of them), if true, if false
	Freeze    // a copy that is never poison
	AddWords  // I64s: carry (0 or 1), a0, b0, a1, b1, ...; results: the sums, then the carry
	SubWords  // the same with a borrow

	Zext
	Sext
	Trunc
	Bitcast

	FAdd
	FSub
	FMul
	FDiv
	FNeg
	FAbs
	FSqrt
	FCmp // a, b; Aux is a FloatCond
	FConvert
	SIntToFloat
	UIntToFloat
	FloatToSInt
	FloatToUInt

	Splat   // a scalar for every lane
	Extract // vector, I64 lane
	Insert  // vector, scalar, I64 lane
	Shuffle // a, b, a constant vector of I32 that picks lanes from a's and then b's

	// A Catch directly follows a Call, and parts its return from its unwinding. The Call's results
	// hold only on the way ProjReturned. On ProjUnwound, a Landing comes first and takes the Call's memory.
	Catch   // Aux says which exceptions it stops
	Landing // memory; results as an Ordered's: the exception, and then the I32 that tells its type

	// FirstPrivate and those after it are kept for the ops that Define adds.
	FirstPrivate Op = 128
)

// Results of Start, Call and the effects that have several.
const (
	ProjControl = 0
	ProjMemory  = 1
	ProjValue   = 2 // and up
)

// Results of If.
const (
	ProjTrue  = 0
	ProjFalse = 1
)

// Results of Catch.
const (
	ProjReturned = 0
	ProjUnwound  = 1
)

// Positions of inputs. Input 0 is also a Phi's Region and a Proj's tuple.
const (
	InControl = 0
	InLeft    = 1
	InRight   = 2

	InCondition = 1 // of an If or a Select; a Switch has its value there
	InIfTrue    = 2 // of a Select
	InIfFalse   = 3
	InAmount    = 3 // of a FunnelL or a FunnelR

	InVector       = 1 // of an Extract or an Insert
	InLane         = 2 // of an Extract
	InScalar       = 2 // of an Insert
	InInsertedLane = 3
	InPicks        = 3 // of a Shuffle

	InMemory  = 1
	InAddress = 2
	InSize    = 2 // of a StackAlloc
	InValue   = 3 // for MemCopy, the source
	InLength  = 4
	InCallee  = 2
	InArgs    = 3
	InResults = 2
)

// Traits are what a pass may rely on in an op that it does not know.
type Traits uint16

const (
	Pure     Traits = 1 << iota // equal inputs give an equal result, so it is value-numbered
	Commutes                    // its two inputs may be exchanged
	Uniform                     // its inputs have its own type
	Traps                       // it needs a control input
	Steps                       // it takes control on, or ends it
	Effect                      // it takes memory and leaves a new state
	Ends                        // a step that takes memory and has no successor
)

const (
	// AnyNumber stands for the count of operands of an op such as Call.
	AnyNumber = -1

	binary = Pure | Uniform
)

type opInfo struct {
	name   string
	inputs int8 // not counting control
	traits Traits
}

var ops = [256]opInfo{
	Dead: {"Dead", 0, 0},
	Top:  {"Top", 0, 0},

	Start:  {"Start", 0, Steps},
	Region: {"Region", AnyNumber, Steps},
	If:     {"If", 1, Steps},
	Switch: {"Switch", 1, Steps},
	Call:   {"Call", AnyNumber, Steps | Effect},
	Return: {"Return", AnyNumber, Steps | Ends},
	Halt:   {"Halt", 1, Steps | Ends},
	Proj:   {"Proj", 0, Pure},
	Phi:    {"Phi", AnyNumber, Pure | Uniform},
	Sigma:  {"Sigma", 1, Uniform | Traps},

	MergeMem: {"MergeMem", AnyNumber, 0},
	Load:     {"Load", 2, Pure | Traps},
	Store:    {"Store", 3, Effect},
	MemCopy:  {"MemCopy", 4, Effect},
	MemSet:   {"MemSet", 4, Effect},

	LifeStart: {"LifeStart", 2, Effect},
	LifeEnd:   {"LifeEnd", 2, Effect},

	Ordered:      {"Ordered", AnyNumber, Effect},
	Fence:        {"Fence", 1, Effect},
	StackAlloc:   {"StackAlloc", 2, Effect},
	StackSave:    {"StackSave", 1, Effect},
	StackRestore: {"StackRestore", 2, Effect},
	VaStart:      {"VaStart", 2, Effect},
	Prefetch:     {"Prefetch", 2, Effect},

	Const:         {"Const", 0, 0},
	Global:        {"Global", 0, Pure},
	Local:         {"Local", 0, Pure},
	FrameAddress:  {"FrameAddress", 0, Pure},
	ReturnAddress: {"ReturnAddress", 0, Pure},
	AddPtr:        {"AddPtr", 2, binary},

	Add:           {"Add", 2, binary | Commutes},
	Sub:           {"Sub", 2, binary},
	Mul:           {"Mul", 2, binary | Commutes},
	UMulHigh:      {"UMulHigh", 2, binary | Commutes},
	SMulHigh:      {"SMulHigh", 2, binary | Commutes},
	UDiv:          {"UDiv", 2, binary | Traps},
	SDiv:          {"SDiv", 2, binary | Traps},
	URem:          {"URem", 2, binary | Traps},
	SRem:          {"SRem", 2, binary | Traps},
	And:           {"And", 2, binary | Commutes},
	Or:            {"Or", 2, binary | Commutes},
	Xor:           {"Xor", 2, binary | Commutes},
	Shl:           {"Shl", 2, binary},
	LShr:          {"LShr", 2, binary},
	AShr:          {"AShr", 2, binary},
	ShlOrZero:     {"ShlOrZero", 2, binary},
	FunnelL:       {"FunnelL", 3, Pure | Uniform},
	FunnelR:       {"FunnelR", 3, Pure | Uniform},
	UMin:          {"UMin", 2, binary | Commutes},
	UMax:          {"UMax", 2, binary | Commutes},
	SMin:          {"SMin", 2, binary | Commutes},
	SMax:          {"SMax", 2, binary | Commutes},
	Popcount:      {"Popcount", 1, Pure | Uniform},
	LeadingZeros:  {"LeadingZeros", 1, Pure | Uniform},
	TrailingZeros: {"TrailingZeros", 1, Pure | Uniform},
	ByteSwap:      {"ByteSwap", 1, Pure | Uniform},
	Cmp:           {"Cmp", 2, Pure},
	Overflows:     {"Overflows", 2, Pure},
	Select:        {"Select", 3, Pure},
	Freeze:        {"Freeze", 1, Pure | Uniform},
	AddWords:      {"AddWords", AnyNumber, Pure},
	SubWords:      {"SubWords", AnyNumber, Pure},

	Zext:    {"Zext", 1, Pure},
	Sext:    {"Sext", 1, Pure},
	Trunc:   {"Trunc", 1, Pure},
	Bitcast: {"Bitcast", 1, Pure},

	FAdd:        {"FAdd", 2, binary | Commutes},
	FSub:        {"FSub", 2, binary},
	FMul:        {"FMul", 2, binary | Commutes},
	FDiv:        {"FDiv", 2, binary},
	FNeg:        {"FNeg", 1, Pure | Uniform},
	FAbs:        {"FAbs", 1, Pure | Uniform},
	FSqrt:       {"FSqrt", 1, Pure | Uniform},
	FCmp:        {"FCmp", 2, Pure},
	FConvert:    {"FConvert", 1, Pure},
	SIntToFloat: {"SIntToFloat", 1, Pure},
	UIntToFloat: {"UIntToFloat", 1, Pure},
	FloatToSInt: {"FloatToSInt", 1, Pure},
	FloatToUInt: {"FloatToUInt", 1, Pure},

	Splat:   {"Splat", 1, Pure},
	Extract: {"Extract", 2, Pure},
	Insert:  {"Insert", 3, Pure},
	Shuffle: {"Shuffle", 3, Pure},

	Catch:   {"Catch", 0, Steps},
	Landing: {"Landing", 1, Effect},
}

var details [len(ops)]func(*Graph, Node) string

// Define adds an op from FirstPrivate on, as a target does for its instructions. It must be called
// during initialization. If detail is set, it says in words what a node's Aux means.
// pablo's own passes use the ops below FirstPrivate + 96.
func Define(op Op, name string, operands int8, traits Traits, detail func(*Graph, Node) string) {
	if op < FirstPrivate || ops[op].name != "" {
		panic("graph: the number of the op " + name + " is taken")
	}
	ops[op], details[op] = opInfo{name, operands, traits}, detail
}

func (op Op) String() string { return ops[op].name }

// IsPure reports whether two nodes of this op with equal type, Aux and inputs are equal.
func (op Op) IsPure() bool { return ops[op].traits&Pure != 0 }

// Commutes reports whether the two inputs may be exchanged.
func (op Op) Commutes() bool { return ops[op].traits&Commutes != 0 }

// Traps reports whether a node must not run before its control input.
func (op Op) Traps() bool { return ops[op].traits&Traps != 0 }

// IsEffect reports whether a node takes memory as InMemory and leaves a new state.
func (op Op) IsEffect() bool { return ops[op].traits&Effect != 0 }

// IsStep reports whether a node is a step of control flow. Projs are not.
func (op Op) IsStep() bool { return ops[op].traits&Steps != 0 }

// IsBranch reports whether a node has several control successors.
func (op Op) IsBranch() bool { return op == If || op == Switch || op == Catch }
