#include "textflag.h"

// Z0 numbers a word's bits, Z1 has the word's first place, Z2 its step, and DI is the end of the list.
// Z3 starts as a copy, since some processors wait for its old value even if the mask would clear it.
#define PACK(at, few) \
	KMOVQ         at(SI), K1     \
	POPCNTQ       at(SI), AX     \
	VMOVDQA64     Z0, Z3         \
	VPCOMPRESSB   Z0, K1, Z3     \
	VPMOVZXBW     Y3, Z4         \
	VPADDW        Z1, Z4, Z4     \
	VMOVDQU64     Z4, (DI)       \
	PREFETCHT0    (DX)(DI*4)     \
	PREFETCHT0    64(DX)(DI*4)   \
	CMPL          AX, $32        \
	JLE           few            \
	VEXTRACTI64X4 $1, Z3, Y3     \
	VPMOVZXBW     Y3, Z4         \
	VPADDW        Z1, Z4, Z4     \
	VMOVDQU64     Z4, 64(DI)     \
few:                             \
	VPADDW        Z2, Z1, Z1     \
	LEAQ          (DI)(AX*2), DI

// func findByPacking(found *places, words []uint64, numbers *[64]uint8, later uintptr) int
TEXT ·findByPacking(SB), NOSPLIT, $0-56
	MOVQ         found+0(FP), DI
	MOVQ         words_base+8(FP), SI
	MOVQ         words_len+16(FP), CX
	MOVQ         numbers+32(FP), AX
	VMOVDQU64    (AX), Z0
	MOVQ         later+40(FP), DX
	LEAQ         (DI*4), AX
	SUBQ         AX, DX
	VPXOR        X1, X1, X1
	MOVL         $64, AX
	VPBROADCASTW AX, Z2
	VPSLLW       $3, Z2, Z5

group:
	VMOVDQU64 (SI), Z4
	VPTESTMQ  Z4, Z4, K2
	KORTESTB  K2, K2
	JZ        empty
	PACK(0, few0); PACK(8, few1); PACK(16, few2); PACK(24, few3)
	PACK(32, few4); PACK(40, few5); PACK(48, few6); PACK(56, few7)

next:
	ADDQ $64, SI
	SUBQ $8, CX
	JNZ  group
	SUBQ found+0(FP), DI
	SHRQ $1, DI
	MOVQ DI, ret+48(FP)
	VZEROUPPER
	RET

empty:
	VPADDW Z5, Z1, Z1
	JMP    next

// X0 has the place of the next byte, X1 its step, and DI the end of the list.
#define LOOK(at) \
	MOVBLZX   (at)(SI), AX   \
	VPMOVZXBW (BX)(AX*8), X3 \
	POPCNTL   AX, AX         \
	VPADDW    X0, X3, X3     \
	VMOVDQU   X3, (DI)       \
	VPADDW    X1, X0, X0     \
	LEAQ      (DI)(AX*2), DI

#define LOOK_4(at) PREFETCHT0 (DX)(DI*4); LOOK(at); LOOK(at+1); LOOK(at+2); LOOK(at+3)

// func findByTable(found *places, words []uint64, table *[256][8]uint8, later uintptr) int
TEXT ·findByTable(SB), NOSPLIT, $0-56
	MOVQ         found+0(FP), DI
	MOVQ         words_base+8(FP), SI
	MOVQ         words_len+16(FP), CX
	MOVQ         table+32(FP), BX
	MOVQ         later+40(FP), DX
	LEAQ         (DI*4), AX
	SUBQ         AX, DX
	VPXOR        X0, X0, X0
	MOVL         $8, AX
	VMOVD        AX, X1
	VPBROADCASTW X1, X1
	VPSLLW       $4, X1, X2

pair:
	MOVQ (SI), AX
	ORQ  8(SI), AX
	JZ   empty
	LOOK_4(0); LOOK_4(4); LOOK_4(8); LOOK_4(12)

next:
	ADDQ $16, SI
	SUBQ $2, CX
	JNZ  pair
	SUBQ found+0(FP), DI
	SHRQ $1, DI
	MOVQ DI, ret+48(FP)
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
