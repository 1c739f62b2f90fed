package x86

import "pablo/regalloc/mir"

// An operation is declared by its row in one of the table_*.go files. Only these few, which the
// emitter switches on for every instruction, are constants.
//
// In the comments, here and there, d is a result, a b c are registers, m is memory, and x is
// either. An i is an immediate.
const (
	// ENTRY defines the incoming registers, as Out arguments. It is the entry block's first instruction.
	ENTRY mir.Op = mir.FirstTargetOp + iota
	// CALL takes a Direct, register or memory target, then In and Out arguments. With CaughtBy it
	// ends its block, and goes to Succs[0] when it returns and to Succs[1] when it unwinds.
	CALL
	// TLSADDRESS d, Direct calls the TLS resolver for the address of a thread-local symbol.
	TLSADDRESS
	// TLSBASE d, Direct does so for the start of the thread-local data that holds the symbol.
	TLSBASE
	// TAILCALL takes a Direct or register target, then In arguments. It leaves the function.
	TAILCALL
	RET    // In arguments
	JCC    // If(c): to Succs[0] if c holds, else to Succs[1]
	SWITCH // made by Builder.Switch
	UD2
	INT3
	PAUSE
	// ALLOCA d, a moves the stack pointer down by a, a multiple of 16, and gives 16-aligned space.
	ALLOCA
	STACKSAVE    // d
	STACKRESTORE // a
	FRAMEADDRESS // d: the frame pointer

	MOV // d, x|i  or  m, a|i
	LEA // d, m
	ADD // d, a, x|i  or  m, a|i
	OR
	ADC
	SBB
	AND
	SUB
	XOR
	CMP  // a, x|i  or  m, a|i
	TEST // x, a|i

	constantOps
)
