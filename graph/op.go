package graph

// Op is what a node does. The comments list the inputs from 1 on, and the meaning of Aux.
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

	MergeMem // the state of Slice 0, 1, ...; None for a slice that is left out
	Load     // memory, address; Aux is an Access
	Store    // memory, address, value; Aux is an Access
	MemCopy  // memory, to, from, I64 length; the two may overlap; Aux is an Access
	MemSet   // memory, to, I8 value, I64 length; Aux is an Access

	// An object with a LifeStart holds nothing, and may lend its slot, until that and after a LifeEnd.
	LifeStart // memory, a Local
	LifeEnd   // memory, a Local

	// These take all of memory first, and have the results ProjMemory and ProjValue.
	Ordered      // memory, address, operands: a volatile or atomic access; Aux is an OrderedKind
	Fence        // memory; Aux is 1 if the processor must keep the order, 0 if only the compiler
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

	// These ask what the optimizer knows, and are answered once inlining is over.
	ObjectSize // address; as an I64, the bytes from there to the end of its object; Aux is a SizeQuery
	IsConstant // a value; gives I1

	firstVectorOp  // those of op_vector.go
	firstRuntimeOp = firstVectorOp + 64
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

// Positions of inputs.
const (
	InControl = 0
	InMemory  = 1
	InAddress = 2
	InValue   = 3 // for MemCopy, the source
	InLength  = 4
	InCallee  = 2
	InArgs    = 3
	InResults = 2
)

type trait uint16

const (
	pure     trait = 1 << iota // equal inputs give an equal result, so it is value-numbered
	commutes                   // its two inputs may be exchanged
	uniform                    // its inputs have its own type
	traps                      // it needs a control input
	steps                      // it takes control on, or ends it
	effect                     // it takes memory and leaves a new state
)

const (
	variadic = -1
	binary   = pure | uniform
)

type opInfo struct {
	name   string
	inputs int8 // not counting control
	traits trait
}

var ops = [256]opInfo{
	Dead: {"Dead", 0, 0},
	Top:  {"Top", 0, 0},

	Start:  {"Start", 0, steps},
	Region: {"Region", variadic, steps},
	If:     {"If", 1, steps},
	Switch: {"Switch", 1, steps},
	Call:   {"Call", variadic, steps | effect},
	Return: {"Return", variadic, steps},
	Halt:   {"Halt", 1, steps},
	Proj:   {"Proj", 0, pure},
	Phi:    {"Phi", variadic, pure | uniform},
	Sigma:  {"Sigma", 1, uniform | traps},

	MergeMem: {"MergeMem", variadic, pure},
	Load:     {"Load", 2, pure | traps},
	Store:    {"Store", 3, effect},
	MemCopy:  {"MemCopy", 4, effect},
	MemSet:   {"MemSet", 4, effect},

	LifeStart: {"LifeStart", 2, effect},
	LifeEnd:   {"LifeEnd", 2, effect},

	Ordered:      {"Ordered", variadic, effect},
	Fence:        {"Fence", 1, effect},
	StackAlloc:   {"StackAlloc", 2, effect},
	StackSave:    {"StackSave", 1, effect},
	StackRestore: {"StackRestore", 2, effect},
	VaStart:      {"VaStart", 2, effect},
	Prefetch:     {"Prefetch", 2, effect},

	Const:         {"Const", 0, 0},
	Global:        {"Global", 0, pure},
	Local:         {"Local", 0, pure},
	FrameAddress:  {"FrameAddress", 0, pure},
	ReturnAddress: {"ReturnAddress", 0, pure},
	AddPtr:        {"AddPtr", 2, binary},

	Add:           {"Add", 2, binary | commutes},
	Sub:           {"Sub", 2, binary},
	Mul:           {"Mul", 2, binary | commutes},
	UMulHigh:      {"UMulHigh", 2, binary | commutes},
	SMulHigh:      {"SMulHigh", 2, binary | commutes},
	UDiv:          {"UDiv", 2, binary | traps},
	SDiv:          {"SDiv", 2, binary | traps},
	URem:          {"URem", 2, binary | traps},
	SRem:          {"SRem", 2, binary | traps},
	And:           {"And", 2, binary | commutes},
	Or:            {"Or", 2, binary | commutes},
	Xor:           {"Xor", 2, binary | commutes},
	Shl:           {"Shl", 2, binary},
	LShr:          {"LShr", 2, binary},
	AShr:          {"AShr", 2, binary},
	ShlOrZero:     {"ShlOrZero", 2, binary},
	FunnelL:       {"FunnelL", 3, pure | uniform},
	FunnelR:       {"FunnelR", 3, pure | uniform},
	UMin:          {"UMin", 2, binary | commutes},
	UMax:          {"UMax", 2, binary | commutes},
	SMin:          {"SMin", 2, binary | commutes},
	SMax:          {"SMax", 2, binary | commutes},
	Popcount:      {"Popcount", 1, pure | uniform},
	LeadingZeros:  {"LeadingZeros", 1, pure | uniform},
	TrailingZeros: {"TrailingZeros", 1, pure | uniform},
	ByteSwap:      {"ByteSwap", 1, pure | uniform},
	Cmp:           {"Cmp", 2, pure},
	Overflows:     {"Overflows", 2, pure},
	Select:        {"Select", 3, pure},
	Freeze:        {"Freeze", 1, pure | uniform},
	AddWords:      {"AddWords", variadic, pure},
	SubWords:      {"SubWords", variadic, pure},

	Zext:    {"Zext", 1, pure},
	Sext:    {"Sext", 1, pure},
	Trunc:   {"Trunc", 1, pure},
	Bitcast: {"Bitcast", 1, pure},

	FAdd:        {"FAdd", 2, binary | commutes},
	FSub:        {"FSub", 2, binary},
	FMul:        {"FMul", 2, binary | commutes},
	FDiv:        {"FDiv", 2, binary},
	FNeg:        {"FNeg", 1, pure | uniform},
	FAbs:        {"FAbs", 1, pure | uniform},
	FSqrt:       {"FSqrt", 1, pure | uniform},
	FCmp:        {"FCmp", 2, pure},
	FConvert:    {"FConvert", 1, pure},
	SIntToFloat: {"SIntToFloat", 1, pure},
	UIntToFloat: {"UIntToFloat", 1, pure},
	FloatToSInt: {"FloatToSInt", 1, pure},
	FloatToUInt: {"FloatToUInt", 1, pure},

	Splat:   {"Splat", 1, pure},
	Extract: {"Extract", 2, pure},
	Insert:  {"Insert", 3, pure},
	Shuffle: {"Shuffle", 3, pure},

	ObjectSize: {"ObjectSize", 1, pure},
	IsConstant: {"IsConstant", 1, pure},
}

func (op Op) String() string { return ops[op].name }

// IsPure reports whether two nodes of this op with equal type, Aux and inputs are equal.
func (op Op) IsPure() bool { return ops[op].traits&pure != 0 }

// Commutes reports whether the two inputs may be exchanged.
func (op Op) Commutes() bool { return ops[op].traits&commutes != 0 }

// Traps reports whether a node must not run before its control input.
func (op Op) Traps() bool { return ops[op].traits&traps != 0 }

// IsEffect reports whether a node takes memory as InMemory and leaves a new state.
func (op Op) IsEffect() bool { return ops[op].traits&effect != 0 }

// IsStep reports whether a node is a step of control flow. Projs are not.
func (op Op) IsStep() bool { return ops[op].traits&steps != 0 }

// IsBranch reports whether a node has several control successors.
func (op Op) IsBranch() bool { return op == If || op == Switch }
