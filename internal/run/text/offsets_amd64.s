#include "textflag.h"

// Z0 has the next 32 places, Z1 their step, and DI the end of the list. Z3 starts as a copy, since
// some processors wait for its old value even if the mask would clear it.
#define PACK(at) \
	KMOVD         at(SI), K1   \
	POPCNTL       at(SI), AX   \
	VPCOMPRESSW   Z0, K1, Z3   \
	VMOVDQU64     Z3, (DI)     \
	VPADDW        Z1, Z0, Z0   \
	VMOVDQA64     Z0, Z3       \
	LEAQ          (DI)(AX*2), DI

// func findByPacking(found *places, words []uint64, first *[32]uint16) int
TEXT ·findByPacking(SB), NOSPLIT, $0-48
	MOVQ         found+0(FP), DI
	MOVQ         words_base+8(FP), SI
	MOVQ         words_len+16(FP), CX
	MOVQ         first+32(FP), AX
	VMOVDQU64    (AX), Z0
	VMOVDQA64    Z0, Z3
	MOVL         $32, AX
	VPBROADCASTW AX, Z1
	VPSLLW       $4, Z1, Z2

group:
	VMOVDQU64 (SI), Z4
	VPTESTMQ  Z4, Z4, K2
	KORTESTB  K2, K2
	JZ        empty
	PACK(0); PACK(4); PACK(8); PACK(12); PACK(16); PACK(20); PACK(24); PACK(28)
	PACK(32); PACK(36); PACK(40); PACK(44); PACK(48); PACK(52); PACK(56); PACK(60)

next:
	ADDQ $64, SI
	SUBQ $8, CX
	JNZ  group
	SUBQ found+0(FP), DI
	SHRQ $1, DI
	MOVQ DI, ret+40(FP)
	VZEROUPPER
	RET

empty:
	VPADDW Z2, Z0, Z0
	JMP    next

// X0 has the place of the next byte, X1 its step, and DI the end of the list.
#define LOOK(at) \
	MOVBLZX   at(SI), AX     \
	VPMOVZXBW (BX)(AX*8), X3 \
	POPCNTL   AX, AX         \
	VPADDW    X0, X3, X3     \
	VMOVDQU   X3, (DI)       \
	VPADDW    X1, X0, X0     \
	LEAQ      (DI)(AX*2), DI

// func findByTable(found *places, words []uint64, table *[256][8]uint8) int
TEXT ·findByTable(SB), NOSPLIT, $0-48
	MOVQ         found+0(FP), DI
	MOVQ         words_base+8(FP), SI
	MOVQ         words_len+16(FP), CX
	MOVQ         table+32(FP), BX
	VPXOR        X0, X0, X0
	MOVL         $8, AX
	VMOVD        AX, X1
	VPBROADCASTW X1, X1
	VPSLLW       $4, X1, X2

pair:
	MOVQ (SI), AX
	ORQ  8(SI), AX
	JZ   empty
	LOOK(0); LOOK(1); LOOK(2); LOOK(3); LOOK(4); LOOK(5); LOOK(6); LOOK(7)
	LOOK(8); LOOK(9); LOOK(10); LOOK(11); LOOK(12); LOOK(13); LOOK(14); LOOK(15)

next:
	ADDQ $16, SI
	SUBQ $2, CX
	JNZ  pair
	SUBQ found+0(FP), DI
	SHRQ $1, DI
	MOVQ DI, ret+40(FP)
	RET

empty:
	VPADDW X2, X0, X0
	JMP    next

#define WIDEN(at, base, x) \
	VPMOVZXWQ (SI)(at*2), x \
	VPADDQ    base, x, x    \
	STORE     x, (DI)(at*8)

// Both need at least eight offsets. The first vector and the last may overlap the others, which are aligned.
#define WIDEN_ALL(lanes, base, x) \
	XORL  AX, AX            \
	WIDEN(AX, base, x)      \
	MOVQ  DI, AX            \
	NEGQ  AX                \
	SHRQ  $3, AX            \
	ANDQ  $(lanes-1), AX    \
	SUBQ  $lanes, CX        \
	JMP   test              \
again:                      \
	WIDEN(AX, base, x)      \
	ADDQ  $lanes, AX        \
test:                       \
	CMPQ  AX, CX            \
	JLT   again             \
	WIDEN(CX, base, x)      \
	VZEROUPPER

#define STORE VMOVDQU64

// func widen512(offsets []int64, found *places, base int64)
TEXT ·widen512(SB), NOSPLIT, $0-40
	MOVQ         offsets_base+0(FP), DI
	MOVQ         offsets_len+8(FP), CX
	MOVQ         found+24(FP), SI
	MOVQ         base+32(FP), AX
	VPBROADCASTQ AX, Z0
	WIDEN_ALL(8, Z0, Z1)
	RET

#undef STORE
#define STORE VMOVDQU

// func widen256(offsets []int64, found *places, base int64)
TEXT ·widen256(SB), NOSPLIT, $0-40
	MOVQ         offsets_base+0(FP), DI
	MOVQ         offsets_len+8(FP), CX
	MOVQ         found+24(FP), SI
	MOVQ         base+32(FP), AX
	VMOVQ        AX, X0
	VPBROADCASTQ X0, Y0
	WIDEN_ALL(4, Y0, Y1)
	RET
