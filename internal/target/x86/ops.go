package x86

import "pablo/regalloc/mir"

// In the comments, d is a result, a b c are registers, m is memory, and x is either.
// An i is an immediate. The table has the exact forms.

// Scalar integer and control operations.
const (
	// ENTRY defines the incoming registers, as Out arguments. It is the entry block's first instruction.
	ENTRY mir.Op = mir.FirstTargetOp + iota
	// CALL takes a Direct, register or memory target, then In and Out arguments.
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

	MOV    // d, x|i  or  m, a|i
	MOVZXB // d, x; the size is d's. MOV of size 4 extends from 32 bits.
	MOVZXW
	MOVSXB
	MOVSXW
	MOVSXD
	MOVBE // d, m  or  m, a
	LEA   // d, m
	// GOTOFFSET d, Direct gives the distance from the GOT to a symbol, however far.
	GOTOFFSET

	ADD // d, a, x|i  or  m, a|i
	OR
	ADC
	SBB
	AND
	SUB
	XOR
	CMP  // a, x|i  or  m, a|i
	TEST // x, a|i
	NOT  // d, a  or  m
	NEG
	INC
	DEC
	CARRYMASK // d: all ones if the carry is set, else zero (sbb d, d)
	STC
	CLC

	IMUL     // d, a, x  or  d, x, i
	MULWIDE  // low, high, a, x; a result that is not wanted may be R(0)
	IMULWIDE // likewise, signed
	MULX     // high, low, a, x
	DIV      // quotient, remainder, low, high, x
	IDIV
	CQO // d, a: the sign of a, as IDIV's high half

	ROL // d, a, b|i  or  m, b|i
	ROR
	SHL
	SHR
	SAR
	SHLD // d, a, b, c|i: shifts a, and fills from b
	SHRD
	SHLX // d, x, count
	SHRX
	SARX
	RORX // d, x, i

	BT  // a, b|i  or  m, i
	BTS // d, a, b|i  or  m, i
	BTR
	BTC
	BSF // d, x; d is undefined if x is zero
	BSR
	POPCNT
	LZCNT
	TZCNT
	BSWAP // d, a
	ANDN  // d, a, x: ^a & x
	BLSR  // d, x
	BLSMSK
	BLSI
	BZHI // d, x, count
	BEXTR
	PDEP // d, a, x
	PEXT
	CRC32 // d, a, x

	SETCC // d|m, If(c)
	CMOV  // d, a, x, If(c): x if c holds, else a

	XCHG       // old, a, m
	XADD       // old, a, m; this and every other change of memory may be Locked
	CMPXCHG    // old, expected, m, new
	CMPXCHG16B // old low, old high, expected low, expected high, m, new low, new high
	MFENCE
	LFENCE
	SFENCE
	REPMOVS     // to, from, count
	REPSTOS     // to, value, count
	PREFETCHNTA // m
	PREFETCHT2
	PREFETCHT1
	PREFETCHT0
	RDTSC // low, high

	// The x87 operations. A size is that of the memory operand.
	FLD    // m, of size 4 or 8
	FLDT   // m, of 10 bytes
	FSTP   // m, of size 4 or 8
	FSTPT  // m, of 10 bytes
	FILD   // m, of size 2, 4 or 8
	FISTP  // likewise; rounds as the control word says
	FISTTP // likewise; truncates, and needs SSE4
	FNSTCW // m
	FLDCW  // m
	FLDZ
	FLD1
	FADDP // with a pushed first and b second, replaces both by a+b
	FSUBP // a-b
	FMULP
	FDIVP // a/b
	FCHS
	FABS
	FSQRT
	FRNDINT
	FXCH
	FUCOMIP // sets the flags as UCOMISD b, a would, and pops b
	FPOP

	firstFloatOp
)

// Floating-point operations, and moves of whole vectors. Each SS is followed by its SD, PS and PD.
const (
	MOVSS mir.Op = firstFloatOp + iota // d, m  or  m, a  or  d, a, b: a with the low element of b
	MOVSD
	MOVUPS // d, x  or  m, a
	MOVAPS
	MOVDQU
	MOVDQA
	MOVNTDQ // m, a
	MOVD    // d, x  or  x, a: 4 or 8 bytes between a vector and a general register or memory
	MOVQ    // d, x: the low 8 bytes of a vector or memory; clears the rest
	VZERO   // d
	VONES   // d

	ADDSS // d, a, x
	ADDSD
	ADDPS
	ADDPD
	SUBSS
	SUBSD
	SUBPS
	SUBPD
	MULSS
	MULSD
	MULPS
	MULPD
	DIVSS
	DIVSD
	DIVPS
	DIVPD
	MINSS // a < x ? a : x
	MINSD
	MINPS
	MINPD
	MAXSS
	MAXSD
	MAXPS
	MAXPD
	SQRTSS // d, x
	SQRTSD
	SQRTPS
	SQRTPD
	ROUNDSS // d, x, i
	ROUNDSD
	ROUNDPS
	ROUNDPD
	CMPSS // d, a, x, i; d is a vector or a mask
	CMPSD
	CMPPS
	CMPPD
	FMADD213SS // d, a, b, x: a*b + x
	FMADD213SD
	FMADD213PS
	FMADD213PD
	FMADD231SS // d, a, b, x: a + b*x
	FMADD231SD
	FMADD231PS
	FMADD231PD
	FMSUB213SS // a*b - x
	FMSUB213SD
	FMSUB213PS
	FMSUB213PD
	FNMADD213SS // x - a*b
	FNMADD213SD
	FNMADD213PS
	FNMADD213PD
	FNMADD231SS // a - b*x
	FNMADD231SD
	FNMADD231PS
	FNMADD231PD
	UCOMISS // a, x
	UCOMISD

	ANDPS // d, a, x
	ANDNPS
	ORPS
	XORPS
	UNPCKLPS
	UNPCKLPD
	UNPCKHPS
	UNPCKHPD
	MOVLHPS // d, a, b
	MOVHLPS
	SHUFPS // d, a, x, i
	SHUFPD
	BLENDPS
	BLENDPD
	INSERTPS
	BLENDVPS // d, a, x, selector
	BLENDVPD
	MOVDDUP  // d, x
	MOVMSKPS // d, a
	MOVMSKPD

	CVTSI2SS // d, x; the size is the integer's
	CVTSI2SD
	CVTTSS2SI
	CVTTSD2SI
	CVTSS2SI
	CVTSD2SI
	VCVTUSI2SS
	VCVTUSI2SD
	VCVTTSS2USI
	VCVTTSD2USI
	CVTSS2SD // d, x
	CVTSD2SS
	CVTDQ2PS // d, x; the size is that of the longer vector
	CVTTPS2DQ
	CVTDQ2PD
	CVTTPD2DQ
	CVTPS2PD
	CVTPD2PS
	VCVTQQ2PD
	VCVTTPD2QQ

	firstPackedOp
)

// Packed integer operations. Those that differ only in element size are consecutive.
const (
	PAND  mir.Op = firstPackedOp + iota // d, a, x; masks and broadcasts are by quadword
	PANDN                               // ^a & x
	POR
	PXOR
	PADDB
	PADDW
	PADDD
	PADDQ
	PSUBB
	PSUBW
	PSUBD
	PSUBQ
	PADDSB
	PADDSW
	PADDUSB
	PADDUSW
	PSUBSB
	PSUBSW
	PSUBUSB
	PSUBUSW
	PAVGB
	PAVGW
	PMULLW
	PMULLD
	VPMULLQ
	PMULHW
	PMULHUW
	PMULHRSW
	PMULUDQ
	PMULDQ
	PMADDWD
	PMADDUBSW
	PSADBW
	PMINSB
	PMINSW
	PMINSD
	VPMINSQ
	PMINUB
	PMINUW
	PMINUD
	VPMINUQ
	PMAXSB
	PMAXSW
	PMAXSD
	VPMAXSQ
	PMAXUB
	PMAXUW
	PMAXUD
	VPMAXUQ
	PCMPEQB // d is a vector, up to 32 bytes
	PCMPEQW
	PCMPEQD
	PCMPEQQ
	PCMPGTB
	PCMPGTW
	PCMPGTD
	PCMPGTQ
	PABSB // d, x
	PABSW
	PABSD
	VPABSQ
	VPLZCNTD
	VPLZCNTQ

	PSLLW // d, a, i  or  d, a, x with the count in x's low quadword
	PSLLD
	PSLLQ
	PSRLW
	PSRLD
	PSRLQ
	PSRAW
	PSRAD
	VPSRAQ
	PSLLDQ // d, a, i: by bytes, in each 16-byte lane
	PSRLDQ
	VPSLLVW // d, a, x
	VPSLLVD
	VPSLLVQ
	VPSRLVW
	VPSRLVD
	VPSRLVQ
	VPSRAVW
	VPSRAVD
	VPSRAVQ
	VPROLD // d, x, i
	VPROLQ
	VPROLVD // d, a, x
	VPROLVQ
	VPSHLDW // d, high, low x, i
	VPSHLDD
	VPSHLDQ
	VPSHRDW // d, low, high x, i
	VPSHRDD
	VPSHRDQ
	VPSHLDVQ // d, high, low, counts x

	PUNPCKLBW // d, a, x
	PUNPCKLWD
	PUNPCKLDQ
	PUNPCKLQDQ
	PUNPCKHBW
	PUNPCKHWD
	PUNPCKHDQ
	PUNPCKHQDQ
	PACKSSWB
	PACKSSDW
	PACKUSWB
	PACKUSDW
	PSHUFB
	PSHUFD // d, x, i
	PSHUFLW
	PSHUFHW
	PALIGNR // d, high, low x, i
	VALIGND
	VALIGNQ
	PBLENDW // d, a, x, i
	VPBLENDD
	PBLENDVB   // d, a, x, selector
	VPERM2I128 // d, a, x, i
	VSHUFI64X2
	VPERMB // d, indices, x
	VPERMW
	VPERMD
	VPERMQ   // that, or d, x, i
	VPERMT2B // d, a, indices, x
	VPERMT2W
	VPERMT2D
	VPERMT2Q

	PMOVZXBW // d, x; the size is d's
	PMOVZXBD
	PMOVZXBQ
	PMOVZXWD
	PMOVZXWQ
	PMOVZXDQ
	PMOVSXBW
	PMOVSXBD
	PMOVSXBQ
	PMOVSXWD
	PMOVSXWQ
	PMOVSXDQ
	VPMOVWB // d|m, a; the size is a's
	VPMOVDB
	VPMOVQB
	VPMOVDW
	VPMOVQW
	VPMOVQD

	VPBROADCASTB // d, x; with AVX-512, x may be a general register
	VPBROADCASTW
	VPBROADCASTD
	VPBROADCASTQ
	VBROADCASTI128 // d, m
	PINSRB         // d, a, x, i
	PINSRW
	PINSRD
	PINSRQ
	PEXTRB // d|m, a, i
	PEXTRW
	PEXTRD
	PEXTRQ
	VINSERTI128 // d, a, x, i; the size is d's
	VINSERTI64X4
	VEXTRACTI128 // d|m, a, i; the size is a's
	VEXTRACTI64X4
	PMOVMSKB   // d, a
	PTEST      // a, x
	VPMASKMOVD // d, selector, m  or  m, selector, a
	VPMASKMOVQ

	VPTERNLOGD // d, a, b, x, i
	VPTERNLOGQ
	VGF2P8AFFINEQB // d, bytes, matrices x, i
	VMOVDQU8       // d, x  or  m, a: for moves under a mask
	VMOVDQU16
	VMOVDQU32
	VMOVDQU64
	VPBLENDMB // d, a, x, Under(k): x where k is set, else a
	VPBLENDMW
	VPBLENDMD
	VPBLENDMQ
	VPCMPB // mask, a, x, i: 0 is ==, 1 <, 2 <=, 4 !=, 5 >=, 6 >
	VPCMPW
	VPCMPD
	VPCMPQ
	VPCMPUB
	VPCMPUW
	VPCMPUD
	VPCMPUQ
	VPTESTMB // mask, a, x
	VPTESTMW
	VPTESTMD
	VPTESTMQ
	VPTESTNMB
	VPTESTNMW
	VPTESTNMD
	VPTESTNMQ
	VPMOVM2B // d, mask
	VPMOVM2W
	VPMOVM2D
	VPMOVM2Q
	VPMOVB2M // mask, a
	VPMOVW2M
	VPMOVD2M
	VPMOVQ2M

	// Operations on masks of 1, 2, 4 or 8 bytes.
	KMOV // between a mask and a mask, a general register or memory
	KAND // d, a, b
	KANDN
	KOR
	KXOR
	KXNOR
	KADD
	KUNPCK   // d, high, low; the size is d's
	KNOT     // d, a
	KSHIFTL  // d, a, i
	KSHIFTR  // d, a, i
	KORTEST  // a, b
	KTEST    // a, b
	firstOwn // those from here on are the emitter's alone
)

const (
	opPush mir.Op = firstOwn + iota
	opPop
	opJump
	opVzeroupper
	opEndbr
	// STATE a, i says that a is location i of the LEAVE that follows. MinIR can have neither.
	STATE
	// LEAVE takes the runtime, Direct, and an index of Frame.Exits. It ends its block.
	LEAVE
	opCount
)
