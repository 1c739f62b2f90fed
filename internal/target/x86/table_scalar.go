package x86

import (
	"strconv"

	"pablo/regalloc/mir"
)

func init() {
	defineAs(ENTRY, "entry", 0, ":")
	defineAs(CALL, "call", writesFlags, "J: E8", "Eq: FF/2")
	defineAs(TLSADDRESS, "tlsaddress", writesFlags, "=rax J:")
	defineAs(TLSBASE, "tlsbase", writesFlags, "=rax J:")
	defineAs(TAILCALL, "tailcall", 0, "J:", "r11:")
	defineAs(RET, "ret", 0, ": C3")
	defineAs(JCC, "j?", readsFlags, ":")
	defineAs(SWITCH, "switch", writesFlags, "r Id:")
	defineAs(UD2, "ud2", 0, ": 0F.0B")
	defineAs(INT3, "int3", 0, ": CC")
	defineAs(PAUSE, "pause", 0, ": F3.90")
	defineAs(ALLOCA, "alloca", writesFlags|needsFramePointer, "=r ^:")
	defineAs(STACKSAVE, "stacksave", needsFramePointer, "=r:")
	defineAs(STACKRESTORE, "stackrestore", needsFramePointer, "r:")
	defineAs(FRAMEADDRESS, "frameaddress", needsFramePointer, "=r:")
	table[CALL].clobbers = clobbersCall
	table[TLSADDRESS].clobbers = clobbersCall
	table[TLSBASE].clobbers = clobbersCall
	table[SWITCH].clobbers = clobbersSwitch

	defineAs(MOV, "mov%", pure,
		"=G E: 8B size=bwdq reversible", "M G: 89 size=bwdq", "=R Iq: C7/0 size=bwdq", "M I: C7/0 size=bwdq")
	defineAs(LEA, "lea%", pure, "=G M: 8D size=dq")
	for i, name := range []string{"add%", "or%", "adc%", "sbb%", "and%", "sub%", "xor%"} {
		t := writesFlags | [...]traits{commutes, commutes, commutes | readsFlags, readsFlags, commutes, 0, commutes}[i]
		immediate := "81/" + strconv.Itoa(i) + " size=bwdq"
		defineAs(ADD+mir.Op(i), name, t, "=G ^ E: "+hex(8*i+3)+" size=bwdq reversible", "=R ^ I: "+immediate,
			"M G: "+hex(8*i+1)+" size=bwdq lock", "M I: "+immediate+" lock")
	}
	defineAs(CMP, "cmp%", writesFlags, "G E: 3B size=bwdq reversible", "M G: 39 size=bwdq", "E I: 81/7 size=bwdq")
	defineAs(TEST, "test%", writesFlags, "E G: 85 size=bwdq", "E I: F7/0 size=bwdq")
}

// The other integer operations.
var (
	// An extension has the size of its result. MOV of size 4 extends from 32 bits.
	MOVZXB = define("movzb%", pure, "=G Eb: 0F.B6 size=wdq")
	MOVZXW = define("movzw%", pure, "=G Ew: 0F.B7 size=dq")
	MOVSXB = define("movsb%", pure, "=G Eb: 0F.BE size=wdq")
	MOVSXW = define("movsw%", pure, "=G Ew: 0F.BF size=dq")
	MOVSXD = define("movsl%", pure, "=G Ed: 63 size=q")
	MOVBE  = define("movbe%", 0, "=G M: 0F38.F0 size=wdq needs=movbe", "M G: 0F38.F1 size=wdq needs=movbe")
	// GOTOFFSET d, Direct gives the distance from the GOT to a symbol, however far.
	GOTOFFSET = define("gotoffset", pure, "=Z J: B8 size=q name=movabsq")

	NOT = define("not%", 0, "=R ^: F7/2 size=bwdq", "M: F7/2 size=bwdq lock")
	NEG = define("neg%", writesFlags, "=R ^: F7/3 size=bwdq", "M: F7/3 size=bwdq lock")
	INC = define("inc%", writesFlags|keepsCarry, "=R ^: FF/0 size=bwdq", "M: FF/0 size=bwdq lock")
	DEC = define("dec%", writesFlags|keepsCarry, "=R ^: FF/1 size=bwdq", "M: FF/1 size=bwdq lock")
	// CARRYMASK d gives all ones if the carry is set, else zero (sbb d, d).
	CARRYMASK = define("carrymask", readsFlags|writesFlags, "=G: 19 size=dq self name=sbb%")
	STC       = define("stc", writesFlags, ": F9")
	CLC       = define("clc", writesFlags, ": F8")

	IMUL = define("imul%", writesFlags|commutes, "=G ^ E: 0F.AF size=wdq", "=G E I: 69 size=wdq")
	// MULWIDE and the signed IMULWIDE are low, high, a, x. A result that is not wanted may be R(0).
	MULWIDE  = define("mul%", writesFlags, "=rax =rdx rax E: F7/4 size=wdq")
	IMULWIDE = define("imulwide", writesFlags, "=rax =rdx rax E: F7/5 size=wdq name=imul%")
	MULX     = define("mulx%", 0, "=G =B rdx E: F2.0F38.F6 size=dq vex needs=bmi2") // high, low, a, x
	// DIV and IDIV are quotient, remainder, low, high, x. CQO d, a gives the sign of a, as IDIV's high half.
	DIV  = define("div%", writesFlags, "=rax =rdx rax rdx E: F7/6 size=wdq")
	IDIV = define("idiv%", writesFlags, "=rax =rdx rax rdx E: F7/7 size=wdq")
	CQO  = define("cqto", 0, "=rdx rax: 99 size=q", "=rdx rax: 99 size=d name=cltd", "=rdx rax: 99 size=w name=cwtd")

	ROL = defineShift("rol%", "/0")
	ROR = defineShift("ror%", "/1")
	SHL = defineShift("shl%", "/4")
	SHR = defineShift("shr%", "/5")
	SAR = defineShift("sar%", "/7")
	// SHLD and SHRD d, a, b, c|i shift a, and fill from b.
	SHLD = define("shld%", writesFlags, "=R ^ G Ib: 0F.A4 size=wdq", "=R ^ G cl: 0F.A5 size=wdq")
	SHRD = define("shrd%", writesFlags, "=R ^ G Ib: 0F.AC size=wdq", "=R ^ G cl: 0F.AD size=wdq")
	SHLX = define("shlx%", 0, "=G E B: 66.0F38.F7 size=dq vex needs=bmi2") // d, x, count
	SHRX = define("shrx%", 0, "=G E B: F2.0F38.F7 size=dq vex needs=bmi2")
	SARX = define("sarx%", 0, "=G E B: F3.0F38.F7 size=dq vex needs=bmi2")
	RORX = define("rorx%", 0, "=G E Ib: F2.0F3A.F0 size=dq vex needs=bmi2")

	BT  = define("bt%", writesFlags, "R G: 0F.A3 size=wdq", "E Ib: 0F.BA/4 size=wdq")
	BTS = defineBitChange("bts%", "AB", "/5")
	BTR = defineBitChange("btr%", "B3", "/6")
	BTC = defineBitChange("btc%", "BB", "/7")
	BSF = define("bsf%", writesFlags, "=G E: 0F.BC size=wdq") // d, x; d is undefined if x is zero
	BSR = define("bsr%", writesFlags, "=G E: 0F.BD size=wdq")
	// REPBSF is TZCNT where there is one, and otherwise BSF. If x is zero, d is the width or stays as it was.
	REPBSF = named("repbsf", define("rep bsf%", writesFlags, "=G ^ E: F3.0F.BC size=dq")) // d, the width, x
	POPCNT = define("popcnt%", writesFlags, "=G E: F3.0F.B8 size=wdq needs=popcnt")
	LZCNT  = define("lzcnt%", writesFlags, "=G E: F3.0F.BD size=wdq needs=lzcnt")
	TZCNT  = define("tzcnt%", writesFlags, "=G E: F3.0F.BC size=wdq needs=bmi")
	BSWAP  = define("bswap%", 0, "=Z ^: 0F.C8 size=dq")
	ANDN   = define("andn%", writesFlags, "=G B E: 0F38.F2 size=dq vex needs=bmi") // d, a, x: ^a & x
	BLSR   = define("blsr%", writesFlags, "=B E: 0F38.F3/1 size=dq vex needs=bmi")
	BLSMSK = define("blsmsk%", writesFlags, "=B E: 0F38.F3/2 size=dq vex needs=bmi")
	BLSI   = define("blsi%", writesFlags, "=B E: 0F38.F3/3 size=dq vex needs=bmi")
	BZHI   = define("bzhi%", writesFlags, "=G E B: 0F38.F5 size=dq vex needs=bmi2") // d, x, count
	BEXTR  = define("bextr%", writesFlags, "=G E B: 0F38.F7 size=dq vex needs=bmi")
	PDEP   = define("pdep%", 0, "=G B E: F2.0F38.F5 size=dq vex needs=bmi2")
	PEXT   = define("pext%", 0, "=G B E: F3.0F38.F5 size=dq vex needs=bmi2")
	CRC32  = define("crc32%", 0, "=Gd ^ E: F2.0F38.F1 size=bwd needs=crc32", "=G ^ E: F2.0F38.F1 size=q needs=crc32")

	SETCC = define("set?", readsFlags, "=Eb: 0F.90/0")
	CMOV  = define("cmov?%", readsFlags, "=G ^ E: 0F.40 size=wdq") // d, a, x, If(c): x if c holds, else a

	// These and every other change of memory may be Locked.
	XCHG    = define("xchg%", 0, "=G ^ M: 87 size=bwdq lock") // old, a, m
	XADD    = define("xadd%", writesFlags, "=G ^ M: 0F.C1 size=bwdq lock")
	CMPXCHG = define("cmpxchg%", writesFlags, "=rax rax M G: 0F.B1 size=bwdq lock") // old, expected, m, new
	// CMPXCHG16B is old low, old high, expected low, expected high, m, new low, new high.
	// A function may ask for it at any level.
	CMPXCHG16B = define("cmpxchg16b", writesFlags, "=rax =rdx rax rdx Mx rbx rcx: 0F.C7/1 W1 lock")
	MFENCE     = define("mfence", 0, ": 0F.AE+F0")
	LFENCE     = define("lfence", 0, ": 0F.AE+E8")
	SFENCE     = define("sfence", 0, ": 0F.AE+F8")

	// NOP is left out if a jump follows it, which then has its line.
	NOP = define("nop", 0, ": 90")

	REPMOVS = named("repmovs", // to, from, count
		define("rep movs%", 0, "rdi rsi rcx: F3.A5 size=bwdq destroys=rdi destroys=rsi destroys=rcx"))
	REPSTOS = named("repstos", // to, value, count
		define("rep stos%", 0, "rdi rax rcx: F3.AB size=bwdq destroys=rdi destroys=rcx"))
	PREFETCHNTA = define("prefetchnta", 0, "Mb: 0F.18/0")
	PREFETCHT2  = define("prefetcht2", 0, "Mb: 0F.18/3")
	PREFETCHT1  = define("prefetcht1", 0, "Mb: 0F.18/2")
	PREFETCHT0  = define("prefetcht0", 0, "Mb: 0F.18/1")
	RDTSC       = define("rdtsc", 0, "=rax =rdx: 0F.31") // low, high
)

func defineShift(name, digit string) mir.Op {
	digit += " size=bwdq"
	return define(name, writesFlags, "=R ^ Ib: C1"+digit, "=R ^ cl: D3"+digit, "M Ib: C1"+digit, "M cl: D3"+digit)
}

func defineBitChange(name, byRegister, digit string) mir.Op {
	immediate := "0F.BA" + digit + " size=wdq"
	return define(name, writesFlags,
		"=R ^ G: 0F."+byRegister+" size=wdq", "=R ^ Ib: "+immediate, "M Ib: "+immediate+" lock")
}

// The x87 operations. A size is that of the memory operand.
var (
	FLD  = define("fld", x87, "M: D9/0 size=d sized name=flds", "M: DD/0 size=q sized name=fldl")
	FSTP = define("fstp", x87, "M: D9/3 size=d sized name=fstps", "M: DD/3 size=q sized name=fstpl")
	FILD = define("fild", x87,
		"M: DF/0 size=w sized name=filds", "M: DB/0 size=d sized name=fildl", "M: DF/5 size=q sized name=fildll")
	FISTP = define("fistp", x87, // rounds as the control word says
		"M: DF/3 size=w sized name=fistps", "M: DB/3 size=d sized name=fistpl", "M: DF/7 size=q sized name=fistpll")
	FISTTP = define("fisttp", x87, "M: DF/1 size=w v2 sized name=fisttps", // truncates
		"M: DB/1 size=d v2 sized name=fisttpl", "M: DD/1 size=q v2 sized name=fisttpll")
	FLDT   = define("fldt", x87, "Mt: DB/5")
	FSTPT  = define("fstpt", x87, "Mt: DB/7")
	FNSTCW = define("fnstcw", x87, "Mw: D9/7")
	FLDCW  = define("fldcw", x87, "Mw: D9/5")
	FLDZ   = define("fldz", x87, ": D9+EE")
	FLD1   = define("fld1", x87, ": D9+E8")
	FADDP  = define("faddp", x87, ": DE+C1") // with a pushed first and b second, replaces both by a+b
	FMULP  = define("fmulp", x87, ": DE+C9")
	// AT&T syntax has these two the wrong way round.
	FSUBP   = define("fsubp", x87, ": DE+E9 name=fsubrp") // a-b
	FDIVP   = define("fdivp", x87, ": DE+F9 name=fdivrp") // a/b
	FCHS    = define("fchs", x87, ": D9+E0")
	FABS    = define("fabs", x87, ": D9+E1")
	FSQRT   = define("fsqrt", x87, ": D9+FA")
	FRNDINT = define("frndint", x87, ": D9+FC")
	FXCH    = define("fxch", x87, ": D9+C9")
	FUCOMIP = define("fucomip", x87|writesFlags, ": DF+E9") // sets the flags as UCOMISD b, a would, and pops b
	FPOP    = named("fpop", define("fstp %st(0)", x87, ": DD+D8"))
)

// The emitter's own operations, and those of an exit from native code.
var (
	opPush       = define("pushq", private, "Zq: 50")
	opPop        = define("popq", private, "=Zq: 58")
	opJump       = define("jmp", private, "J: E9", "Eq: FF/4")
	opVzeroupper = define("vzeroupper", private, ": 0F.77 vex needs=avx")
	opEndbr      = define("endbr64", private, ": F3.0F.1E+FA")
	// STATE a, i says that a is location i of the LEAVE that follows.
	STATE = define("state", private, "r Id:")
	// LEAVE takes the runtime, Direct, and an index of Frame.Exits. It ends its block.
	LEAVE = define("leave.native", private, "J Id:")
)
