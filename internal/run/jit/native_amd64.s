#include "go_asm.h"
#include "textflag.h"
#include "bind_amd64.h"

// Go's convention fixes these modes, and leaves those of the x87 as a thread starts.
DATA  goMXCSR<>+0(SB)/4, $0x1f80
GLOBL goMXCSR<>(SB), RODATA, $4
DATA  goX87Control<>+0(SB)/2, $0x37f
GLOBL goX87Control<>(SB), RODATA, $2

// The frame makes the assembler save BP, which a fault would leave holding anything.
TEXT ·callNative(SB), NOSPLIT, $8-17
	MOVQ s+0(FP), R10
	LEAQ -8(SP), AX
	LEAQ stack_goSP(R10), BX
	MOVQ AX, (BX)
	MOVB $0, ended+16(FP)

	MOVQ  direct+8(FP), R11
	TESTQ R11, R11
	JZ    prepared
	MOVQ  boundFrame_binding(R11), R12
	CMPB  binding_inOrder(R12), $0
	JEQ   convert
	MOVQ  (const_intsOffset+0)(R11), DI
	MOVQ  (const_intsOffset+8)(R11), SI
	MOVQ  (const_intsOffset+16)(R11), DX
	MOVQ  (const_intsOffset+24)(R11), CX
	MOVQ  (const_intsOffset+32)(R11), R8
	MOVQ  (const_intsOffset+40)(R11), R9

floats:
	CMPB  binding_takesFloats(R12), $0
	JEQ   loaded
	MOVQ  (const_floatsOffset+0)(R11), X0
	MOVQ  (const_floatsOffset+8)(R11), X1
	MOVQ  (const_floatsOffset+16)(R11), X2
	MOVQ  (const_floatsOffset+24)(R11), X3
	MOVQ  (const_floatsOffset+32)(R11), X4
	MOVQ  (const_floatsOffset+40)(R11), X5
	MOVQ  (const_floatsOffset+48)(R11), X6
	MOVQ  (const_floatsOffset+56)(R11), X7
	JMP   loaded

convert:
	LOAD_ALL(R12, R11)
	JMP floats

prepared:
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

loaded:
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
	MOVQ stack_control(R10), CX
	MOVQ const_nativeSPOffset(CX), CX
	ORQ  stack_signal(R10), CX
	JNZ  restore

	MOVQ  direct+8(FP), R11
	TESTQ R11, R11
	JNZ   end
	MOVQ AX, (stack_result+Result_Ints+0)(R10)
	MOVQ DX, (stack_result+Result_Ints+8)(R10)
	MOVQ X0, (stack_result+Result_Floats+0)(R10)
	MOVQ X1, (stack_result+Result_Floats+8)(R10)
	RET

end:
	MOVQ boundFrame_binding(R11), R12
	ANDQ binding_intMasks(R12), AX
	ANDQ (binding_intMasks+8)(R12), DX
	MOVQ AX, (const_intsOffset+0)(R11)
	MOVQ DX, (const_intsOffset+8)(R11)
	MOVQ X0, (const_floatsOffset+0)(R11)
	MOVQ X1, (const_floatsOffset+8)(R11)
	MOVQ $0, stack_user(R10) // no write barrier is due, as the binding keeps the module alive
	MOVB $1, ended+16(FP)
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
	FLDCW   goX87Control<>(SB)
	LDMXCSR goMXCSR<>(SB)
	CMPB    ·hasAVX(SB), $0
	JEQ     done
	VZEROUPPER

done:
	RET
