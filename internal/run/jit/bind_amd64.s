#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"
#include "bind_amd64.h"

#define SPILL_INTS \
	MOVQ AX, (const_intsOffset+0)(SP); \
	MOVQ BX, (const_intsOffset+8)(SP); \
	MOVQ CX, (const_intsOffset+16)(SP); \
	MOVQ DI, (const_intsOffset+24)(SP); \
	MOVQ SI, (const_intsOffset+32)(SP); \
	MOVQ R8, (const_intsOffset+40)(SP); \
	MOVQ R9, (const_intsOffset+48)(SP); \
	MOVQ R10, (const_intsOffset+56)(SP); \
	MOVQ R11, (const_intsOffset+64)(SP)

// STACK_GUARD is where a goroutine has the word that every prologue tests.
#define STACK_GUARD 16

// SERVE calls a Go function with the frame and its binding.
#define SERVE(closure) \
	MOVQ SP, AX;                     \
	MOVQ boundFrame_binding(SP), BX; \
	MOVQ closure(SB), DX;            \
	MOVQ (DX), R12;                  \
	CALL R12

// callLower calls R13 with the stack one word lower than its own caller would.
TEXT callLower<>(SB), NOSPLIT|NOFRAME, $0-0
	CALL R13
	RET

// This is called by Go's own convention, with a binding in DX. The frame is a boundFrame.
// It and that of a brief function fit in the room that Go keeps for code that does not split.
TEXT ·enterBound(SB), NOSPLIT, $280-0
	NO_LOCAL_POINTERS
	MOVQ DX, boundFrame_binding(SP)
	MOVQ $0, boundFrame_signal(SP)
	MOVQ  DX, R12
	MOVQ  binding_briefEntry(R12), R13
	TESTQ R13, R13
	JZ    general
	MOVQ  binding_closed(R12), DX
	CMPL  (DX), $0
	JNE   general
	CMPB  binding_inOrder(R12), $0
	JEQ   convert
	MOVQ  R8, R9
	MOVQ  SI, R8
	MOVQ  CX, DX
	MOVQ  DI, CX
	MOVQ  BX, SI
	MOVQ  AX, DI

brief:
	MOVQ  binding_briefEnd(R12), AX
	MOVQ  $const_briefMark, boundFrame_mark(SP)
	MOVQ  R13, boundFrame_entry(SP)
	MOVQ  AX, boundFrame_end(SP)
	MOVQ  R14, boundFrame_g(SP)
	MOVQ  SP, AX
	TESTQ $8, AX // Go aligns its stack to only 8 bytes
	JNZ   lower
	CALL  R13

returned:
	CMPQ  boundFrame_signal(SP), $0
	JNE   faulted
	ANDQ  binding_intMasks(R12), AX
	MOVQ  (binding_intMasks+8)(R12), BX
	ANDQ  DX, BX
	XORL  CX, CX // the rest of a nil error
	XORL  DI, DI
	XORPS X15, X15
	RET

lower:
	CALL callLower<>(SB)
	JMP  returned

convert:
	SPILL_INTS
	LOAD_ALL(R12, SP)
	JMP brief

faulted:
	XORPS X15, X15
	MOVQ boundFrame_binding(SP), R12
	MOVQ boundFrame_g(SP), R14
	FINIT
	CMPB ·hasAVX(SB), $0
	JEQ  general
	VZEROUPPER

general:
	MOVQ $0, boundFrame_begun(SP)
	SPILL_INTS
	CMPB binding_takesFloats(R12), $0
	JEQ  spilled
	MOVQ X0, (const_floatsOffset+0)(SP)
	MOVQ X1, (const_floatsOffset+8)(SP)
	MOVQ X2, (const_floatsOffset+16)(SP)
	MOVQ X3, (const_floatsOffset+24)(SP)
	MOVQ X4, (const_floatsOffset+32)(SP)
	MOVQ X5, (const_floatsOffset+40)(SP)
	MOVQ X6, (const_floatsOffset+48)(SP)
	MOVQ X7, (const_floatsOffset+56)(SP)
	MOVQ X8, (const_floatsOffset+64)(SP)
	MOVQ X9, (const_floatsOffset+72)(SP)
	MOVQ X10, (const_floatsOffset+80)(SP)
	MOVQ X11, (const_floatsOffset+88)(SP)
	MOVQ X12, (const_floatsOffset+96)(SP)
	MOVQ X13, (const_floatsOffset+104)(SP)
	MOVQ X14, (const_floatsOffset+112)(SP)

spilled:
	CMPB  binding_direct(R12), $0
	JEQ   serve
	CMPQ  boundFrame_signal(SP), $0
	JNE   serve
	CMPQ  SP, STACK_GUARD(R14) // as a prologue would, since callDirect has none
	JLS   serve
	SERVE(·directServer)
	TESTB AX, AX
	JZ    serve
	MOVQ  (const_intsOffset+0)(SP), AX
	MOVQ  (const_intsOffset+8)(SP), BX
	XORL  CX, CX // the rest of a nil error
	XORL  DI, DI
	MOVQ  (const_floatsOffset+0)(SP), X0
	MOVQ  (const_floatsOffset+8)(SP), X1
	RET

serve:
	SERVE(·boundServer)
	MOVQ (const_intsOffset+0)(SP), AX
	MOVQ (const_intsOffset+8)(SP), BX
	MOVQ (const_intsOffset+16)(SP), CX
	MOVQ (const_intsOffset+24)(SP), DI
	MOVQ (const_intsOffset+32)(SP), SI
	MOVQ (const_floatsOffset+0)(SP), X0
	MOVQ (const_floatsOffset+8)(SP), X1
	RET

TEXT ·enterBoundAddress(SB), NOSPLIT, $0-8
	LEAQ ·enterBound(SB), AX
	MOVQ AX, ret+0(FP)
	RET
