package llvm

import "pablo/graph"

// opcode is a family of instructions that are built alike.
type opcode uint8

const (
	opNothing opcode = iota // it leaves no trace, like a debug record

	opBinary         // op and flags say which
	opCast           // op says which; Bitcast stands for any that changes no bit
	opCompare        // op is Cmp or FCmp; aux is the condition
	opElementPointer // the base, then the indices that are not constant; aux is the sum of the others
	opSelect
	opExtractElement
	opInsertElement
	opShuffle

	opAggregate    // a constant aggregate or vector
	opUnary        // op says which
	opRemainder    // of floats
	opExtractValue // aux is the position of the first part
	opInsertValue
	opPhi    // pairs of a value and a label
	opAlloca // the count; aux is the size of each
	opLoad   // the address
	opStore  // the address, the value
	opFence
	opReadModifyWrite // the address, the value; aux indexes updates
	opCompareExchange
	opVaArg
	opCall       // the callee, the arguments; aux indexes parser.sites
	opIntrinsic  // the arguments; aux indexes parser.called
	opAssembly   // the arguments; aux indexes parser.assemblies
	opLandingPad // aux indexes parser.pads

	opReturn
	opBranch       // one label, or a condition and two labels
	opSwitch       // the value, the default label, then pairs of a value and a label
	opIndirect     // the address, the labels
	opAssemblyGoto // the arguments, where it goes on, the other labels; aux as for opAssembly
	opUnreachable
	opCatch // it follows the call of an invoke; the labels for its return and its unwinding
	opResume
)

func (o opcode) canBeConstant() bool { return o >= opBinary && o <= opShuffle }

func (o opcode) endsBlock() bool { return o >= opReturn }

// instruction is a parsed and type-checked instruction, or a constant expression.
type instruction struct {
	aux          int64
	order        graph.Order // of an access or a fence, without its kind
	typ          typeID      // of its result
	allocated    typeID      // by an alloca
	result       int32       // indexes parser.locals; zero if it has none
	first, count int32       // its operands in parser.operands
	pos, line    int32
	metadata     metadataNode
	opcode       opcode
	op           graph.Op
	flags        graph.Flags
	alignLog     uint8
	segment      segment    // of a load or a store
	convention   convention // of a call
}

func (in *instruction) align() int64 { return 1 << in.alignLog }

// syntax says how to read an instruction. Its parse function pushes the operands and sets the type.
type syntax struct {
	opcode opcode
	op     graph.Op
	parse  func(*parser, *instruction)
}

var syntaxes map[string]syntax

// The table refers to functions that read it, so it cannot be a plain initializer.
func init() {
	integer := func(op graph.Op) syntax { return syntax{opBinary, op, (*parser).parseIntBinary} }
	float := func(op graph.Op) syntax { return syntax{opBinary, op, (*parser).parseFloatBinary} }
	cast := func(op graph.Op, from, to typeKind, order int) syntax {
		return syntax{opCast, op, func(p *parser, in *instruction) { p.parseCast(in, from, to, order) }}
	}
	plain := func(o opcode, parse func(*parser, *instruction)) syntax { return syntax{opcode: o, parse: parse} }
	funclets := plain(opNothing, (*parser).refuseFunclets)
	syntaxes = map[string]syntax{
		"add": integer(graph.Add), "sub": integer(graph.Sub), "mul": integer(graph.Mul),
		"udiv": integer(graph.UDiv), "sdiv": integer(graph.SDiv),
		"urem": integer(graph.URem), "srem": integer(graph.SRem),
		"shl": integer(graph.Shl), "lshr": integer(graph.LShr), "ashr": integer(graph.AShr),
		"and": integer(graph.And), "or": integer(graph.Or), "xor": integer(graph.Xor),
		"fadd": float(graph.FAdd), "fsub": float(graph.FSub), "fmul": float(graph.FMul), "fdiv": float(graph.FDiv),

		"frem":   plain(opRemainder, (*parser).parseFloatBinary),
		"fneg":   {opUnary, graph.FNeg, (*parser).parseUnary},
		"freeze": {opUnary, graph.Freeze, (*parser).parseUnary},
		"icmp":   {opCompare, graph.Cmp, (*parser).parseCompare},
		"fcmp":   {opCompare, graph.FCmp, (*parser).parseCompare},

		"trunc":     cast(graph.Trunc, kindInt, kindInt, narrower),
		"zext":      cast(graph.Zext, kindInt, kindInt, wider),
		"sext":      cast(graph.Sext, kindInt, kindInt, wider),
		"fptrunc":   cast(graph.FConvert, kindFloat, kindFloat, narrower),
		"fpext":     cast(graph.FConvert, kindFloat, kindFloat, wider),
		"fptoui":    cast(graph.FloatToUInt, kindFloat, kindInt, anyWidth),
		"fptosi":    cast(graph.FloatToSInt, kindFloat, kindInt, anyWidth),
		"uitofp":    cast(graph.UIntToFloat, kindInt, kindFloat, anyWidth),
		"sitofp":    cast(graph.SIntToFloat, kindInt, kindFloat, anyWidth),
		"ptrtoint":  cast(graph.Bitcast, kindPtr, kindInt, anyWidth),
		"ptrtoaddr": cast(graph.Bitcast, kindPtr, kindInt, anyWidth),
		"inttoptr":  cast(graph.Bitcast, kindInt, kindPtr, anyWidth),
		"bitcast":   {opCast, graph.Bitcast, (*parser).parseBitcast},

		"select":         plain(opSelect, (*parser).parseSelect),
		"phi":            plain(opPhi, (*parser).parsePhi),
		"extractelement": plain(opExtractElement, (*parser).parseElementAccess),
		"insertelement":  plain(opInsertElement, (*parser).parseElementAccess),
		"shufflevector":  plain(opShuffle, (*parser).parseShuffle),
		"extractvalue":   plain(opExtractValue, (*parser).parseMemberAccess),
		"insertvalue":    plain(opInsertValue, (*parser).parseMemberAccess),

		"getelementptr": plain(opElementPointer, (*parser).parseElementPointer),
		"alloca":        plain(opAlloca, (*parser).parseAlloca),
		"load":          plain(opLoad, (*parser).parseLoad),
		"store":         plain(opStore, (*parser).parseStore),
		"fence":         plain(opFence, (*parser).parseOrdering),
		"atomicrmw":     plain(opReadModifyWrite, (*parser).parseReadModifyWrite),
		"cmpxchg":       plain(opCompareExchange, (*parser).parseCompareExchange),
		"va_arg":        plain(opVaArg, (*parser).parseVaArg),

		"call":     plain(opCall, (*parser).parseCall),
		"tail":     plain(opCall, markedCall(graph.Tail)),
		"musttail": plain(opCall, markedCall(graph.Tail|graph.MustTail)),
		"notail":   plain(opCall, markedCall(graph.NoTail)),

		"ret":         plain(opReturn, (*parser).parseReturn),
		"br":          plain(opBranch, (*parser).parseBranch),
		"switch":      plain(opSwitch, (*parser).parseSwitch),
		"indirectbr":  plain(opIndirect, (*parser).parseIndirectBranch),
		"unreachable": plain(opUnreachable, func(*parser, *instruction) {}),

		"invoke":      plain(opCall, (*parser).parseInvoke),
		"landingpad":  plain(opLandingPad, (*parser).parseLandingPad),
		"resume":      plain(opResume, (*parser).parseResume),
		"catchswitch": funclets, "catchpad": funclets, "catchret": funclets,
		"cleanuppad": funclets, "cleanupret": funclets,
		"callbr":        plain(opAssemblyGoto, (*parser).parseAssemblyGoto),
		"addrspacecast": {opCast, graph.Bitcast, (*parser).parseAddressSpaceCast},
	}
}
