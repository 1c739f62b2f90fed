#include "go_asm.h"
#include "textflag.h"

#define SAVED_MXCSR 0(SP)
#define SAVED_X87_CONTROL 4(SP)

// The frame makes the assembler save BP, which a fault would leave holding anything.
TEXT ·callNative(SB), NOSPLIT, $8-8
	STMXCSR SAVED_MXCSR
	FSTCW   SAVED_X87_CONTROL

	MOVQ s+0(FP), R10
	LEAQ -8(SP), AX
	LEAQ stack_goSP(R10), BX
	MOVQ AX, (BX)

	MOVQ (stack_arguments+0)(R10), DI
	MOVQ (stack_arguments+8)(R10), SI
	MOVQ (stack_arguments+16)(R10), DX
	MOVQ (stack_arguments+24)(R10), CX
	MOVQ (stack_arguments+32)(R10), R8
	MOVQ (stack_arguments+40)(R10), R9
	MOVQ (stack_arguments+48)(R10), X0
	MOVQ (stack_arguments+56)(R10), X1
	MOVQ (stack_arguments+64)(R10), X2
	MOVQ (stack_arguments+72)(R10), X3
	MOVQ (stack_arguments+80)(R10), X4
	MOVQ (stack_arguments+88)(R10), X5
	MOVQ (stack_arguments+96)(R10), X6
	MOVQ (stack_arguments+104)(R10), X7
	MOVL $8, AX // for a variadic function: at most this many vector registers hold arguments
	MOVQ stack_function(R10), R11
	MOVQ stack_sp(R10), R12
	MOVQ stack_goPC(R10), R13
	TESTQ R13, R13
	JZ   enter
	MOVQ $0, stack_goPC(R10)
	JMP  R11 // to continueCode, which returns as the call below does

enter:
	MOVQ stack_enter(R10), R10
	CALL R10

	MOVQ s+0(FP), R10
	CMPQ stack_callback(R10), $0
	JNE  callback
	MOVQ AX, (stack_result+Result_Ints+0)(R10)
	MOVQ DX, (stack_result+Result_Ints+8)(R10)
	MOVQ X0, (stack_result+Result_Floats+0)(R10)
	MOVQ X1, (stack_result+Result_Floats+8)(R10)

	MOVQ stack_control(R10), AX
	MOVQ const_nativeSPOffset(AX), AX
	ORQ  stack_signal(R10), AX
	JNZ  restore
	RET

callback:
	MOVQ DI, (stack_arguments+0)(R10)
	MOVQ SI, (stack_arguments+8)(R10)
	MOVQ DX, (stack_arguments+16)(R10)
	MOVQ CX, (stack_arguments+24)(R10)
	MOVQ R8, (stack_arguments+32)(R10)
	MOVQ R9, (stack_arguments+40)(R10)
	MOVQ X0, (stack_arguments+48)(R10)
	MOVQ X1, (stack_arguments+56)(R10)
	MOVQ X2, (stack_arguments+64)(R10)
	MOVQ X3, (stack_arguments+72)(R10)
	MOVQ X4, (stack_arguments+80)(R10)
	MOVQ X5, (stack_arguments+88)(R10)
	MOVQ X6, (stack_arguments+96)(R10)
	MOVQ X7, (stack_arguments+104)(R10)
	JMP  modes

restore:
	CLD
	FINIT // without waiting: empties the x87 stack and clears its status

modes:
	FLDCW   SAVED_X87_CONTROL
	LDMXCSR SAVED_MXCSR
	CMPB    ·hasAVX(SB), $0
	JEQ     done
	VZEROUPPER

done:
	RET
