#include "go_asm.h"
#include "textflag.h"

// Offsets in siginfo_t and ucontext_t.
#define SI_CODE 8
#define SI_ADDR 16
#define UC_RBP 120
#define UC_RBX 128
#define UC_RSP 160
#define UC_RIP 168

// DI is the signal, SI its siginfo_t and DX the thread's ucontext_t.
TEXT ·faultHandler(SB), NOSPLIT|NOFRAME, $0-0
	CMPL SI_CODE(SI), $0
	JLE  forward // sent by a process, not raised by an instruction
	MOVQ UC_RSP(DX), CX
	MOVQ ·stacks(SB), AX
	JMP  test

next:
	MOVQ stack_next(AX), AX

test:
	TESTQ AX, AX
	JZ    brief
	MOVQ  stack_high(AX), R8
	CMPQ  CX, R8
	JA    next
	CMPQ  CX, stack_low(AX)
	JB    next
	CMPQ  R8, stack_high(AX)
	JNE   next // its memory was replaced meanwhile

	MOVQ CX, stack_faultSP(AX)
	MOVL DI, CX
	MOVQ CX, stack_signal(AX)
	MOVQ SI_ADDR(SI), CX
	MOVQ CX, stack_faultAddress(AX)
	MOVQ UC_RIP(DX), CX
	MOVQ CX, stack_faultPC(AX)
	LEAQ stack_goSP(AX), CX
	MOVQ CX, UC_RBX(DX)
	MOVQ stack_enter(AX), CX
	ADDQ $const_leaveOffset, CX
	MOVQ CX, UC_RIP(DX)
	RET

// A brief function leaves the frame pointer as enterBound set it. It is made to return at once.
brief:
	MOVQ UC_RBP(DX), AX
	MOVQ AX, R8
	SUBQ CX, R8
	CMPQ R8, $const_briefDepth
	JA   forward
	CMPQ R8, $const_boundFrameBytes
	JBE  forward
	SUBQ $const_boundFrameBytes, AX
	CMPQ boundFrame_mark(AX), $const_briefMark
	JNE  forward
	MOVQ UC_RIP(DX), CX
	CMPQ CX, boundFrame_entry(AX)
	JB   forward
	CMPQ CX, boundFrame_end(AX)
	JA   forward

	MOVQ CX, boundFrame_faultPC(AX)
	MOVL DI, CX
	MOVQ CX, boundFrame_signal(AX)
	MOVQ SI_ADDR(SI), CX
	MOVQ CX, boundFrame_faultAddress(AX)
	MOVQ -8(AX), CX
	MOVQ CX, UC_RIP(DX)
	MOVQ AX, UC_RSP(DX)
	RET

forward:
	MOVL DI, CX
	LEAQ ·previousHandlers(SB), AX
	MOVQ (AX)(CX*8), AX
	JMP  AX

TEXT ·faultHandlerAddress(SB), NOSPLIT, $0-8
	LEAQ ·faultHandler(SB), AX
	MOVQ AX, ret+0(FP)
	RET
