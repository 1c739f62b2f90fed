#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"

// The frame has room for the arguments on the stack, and for the callee to spill the others.
TEXT ·callGo(SB), 0, $416-24
	NO_LOCAL_POINTERS
	MOVQ frame+8(FP), R12
	MOVQ stackBytes+16(FP), CX
	XORL AX, AX
	JMP  test

copy:
	MOVQ Frame_Stack(R12)(AX*1), BX
	MOVQ BX, (SP)(AX*1)
	ADDQ $8, AX

test:
	CMPQ AX, CX
	JB   copy

	MOVQ  (Frame_Ints+0)(R12), AX
	MOVQ  (Frame_Ints+8)(R12), BX
	MOVQ  (Frame_Ints+16)(R12), CX
	MOVQ  (Frame_Ints+24)(R12), DI
	MOVQ  (Frame_Ints+32)(R12), SI
	MOVQ  (Frame_Ints+40)(R12), R8
	MOVQ  (Frame_Ints+48)(R12), R9
	MOVQ  (Frame_Ints+56)(R12), R10
	MOVQ  (Frame_Ints+64)(R12), R11
	MOVQ  (Frame_Floats+0)(R12), X0
	MOVQ  (Frame_Floats+8)(R12), X1
	MOVQ  (Frame_Floats+16)(R12), X2
	MOVQ  (Frame_Floats+24)(R12), X3
	MOVQ  (Frame_Floats+32)(R12), X4
	MOVQ  (Frame_Floats+40)(R12), X5
	MOVQ  (Frame_Floats+48)(R12), X6
	MOVQ  (Frame_Floats+56)(R12), X7
	MOVQ  (Frame_Floats+64)(R12), X8
	MOVQ  (Frame_Floats+72)(R12), X9
	MOVQ  (Frame_Floats+80)(R12), X10
	MOVQ  (Frame_Floats+88)(R12), X11
	MOVQ  (Frame_Floats+96)(R12), X12
	MOVQ  (Frame_Floats+104)(R12), X13
	MOVQ  (Frame_Floats+112)(R12), X14
	XORPS X15, X15
	MOVQ  closure+0(FP), DX
	MOVQ  (DX), R12
	CALL  R12

	// At most a slice and an error are in general registers.
	MOVQ frame+8(FP), R12
	MOVQ AX, (Frame_Ints+0)(R12)
	MOVQ BX, (Frame_Ints+8)(R12)
	MOVQ CX, (Frame_Ints+16)(R12)
	MOVQ DI, (Frame_Ints+24)(R12)
	MOVQ SI, (Frame_Ints+32)(R12)
	MOVQ X0, (Frame_Floats+0)(R12)
	MOVQ X1, (Frame_Floats+8)(R12)
	RET
