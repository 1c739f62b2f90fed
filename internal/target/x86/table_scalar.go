package x86

import (
	"strconv"

	"pablo/regalloc/mir"
)

func defineControl() {
	define(ENTRY, "entry", 0, ":")
	define(CALL, "call", writesFlags, "J: E8", "Eq: FF/2")
	define(TLSADDRESS, "tlsaddress", writesFlags, "=rax J:")
	define(TLSBASE, "tlsbase", writesFlags, "=rax J:")
	define(TAILCALL, "tailcall", 0, "J:", "r11:")
	define(RET, "ret", 0, ": C3")
	define(JCC, "j?", readsFlags, ":")
	define(SWITCH, "switch", writesFlags, "r Id:")
	define(UD2, "ud2", 0, ": 0F.0B")
	define(INT3, "int3", 0, ": CC")
	define(PAUSE, "pause", 0, ": F3.90")
	define(STATE, "state", 0, "r Id:")
	define(LEAVE, "leave.native", 0, "J Id:")
	define(ALLOCA, "alloca", writesFlags|needsFramePointer, "=r ^:")
	define(STACKSAVE, "stacksave", needsFramePointer, "=r:")
	define(STACKRESTORE, "stackrestore", needsFramePointer, "r:")
	define(FRAMEADDRESS, "frameaddress", needsFramePointer, "=r:")
	define(opPush, "pushq", 0, "Zq: 50")
	define(opPop, "popq", 0, "=Zq: 58")
	define(opJump, "jmp", 0, "J: E9", "Eq: FF/4")
	define(opVzeroupper, "vzeroupper", 0, ": 0F.77 vex")
	define(opEndbr, "endbr64", 0, ": F3.0F.1E+FA")
	table[CALL].clobbers = clobbersCall
	table[TLSADDRESS].clobbers = clobbersCall
	table[TLSBASE].clobbers = clobbersCall
	table[SWITCH].clobbers = clobbersSwitch
}

func defineInteger() {
	define(MOV, "mov%", pure,
		"=G E: 8B size=bwdq reversible", "M G: 89 size=bwdq", "=R Iq: C7/0 size=bwdq", "M I: C7/0 size=bwdq")
	define(MOVZXB, "movzb%", pure, "=G Eb: 0F.B6 size=wdq")
	define(MOVZXW, "movzw%", pure, "=G Ew: 0F.B7 size=dq")
	define(MOVSXB, "movsb%", pure, "=G Eb: 0F.BE size=wdq")
	define(MOVSXW, "movsw%", pure, "=G Ew: 0F.BF size=dq")
	define(MOVSXD, "movsl%", pure, "=G Ed: 63 size=q")
	define(MOVBE, "movbe%", 0, "=G M: 0F38.F0 size=wdq needs=movbe", "M G: 0F38.F1 size=wdq needs=movbe")
	define(LEA, "lea%", pure, "=G M: 8D size=dq")
	define(GOTOFFSET, "gotoffset", pure, "=Z J: B8 size=q name=movabsq")

	for i, name := range []string{"add%", "or%", "adc%", "sbb%", "and%", "sub%", "xor%"} {
		t := writesFlags | [...]traits{commutes, commutes, commutes | readsFlags, readsFlags, commutes, 0, commutes}[i]
		immediate := "81/" + strconv.Itoa(i) + " size=bwdq"
		define(ADD+mir.Op(i), name, t, "=G ^ E: "+hex(8*i+3)+" size=bwdq reversible", "=R ^ I: "+immediate,
			"M G: "+hex(8*i+1)+" size=bwdq lock", "M I: "+immediate+" lock")
	}
	define(CMP, "cmp%", writesFlags, "G E: 3B size=bwdq reversible", "M G: 39 size=bwdq", "E I: 81/7 size=bwdq")
	define(TEST, "test%", writesFlags, "E G: 85 size=bwdq", "E I: F7/0 size=bwdq")
	define(NOT, "not%", 0, "=R ^: F7/2 size=bwdq", "M: F7/2 size=bwdq lock")
	define(NEG, "neg%", writesFlags, "=R ^: F7/3 size=bwdq", "M: F7/3 size=bwdq lock")
	define(INC, "inc%", writesFlags|keepsCarry, "=R ^: FF/0 size=bwdq", "M: FF/0 size=bwdq lock")
	define(DEC, "dec%", writesFlags|keepsCarry, "=R ^: FF/1 size=bwdq", "M: FF/1 size=bwdq lock")
	define(CARRYMASK, "carrymask", readsFlags|writesFlags, "=G: 19 size=dq self name=sbb%")
	define(STC, "stc", writesFlags, ": F9")
	define(CLC, "clc", writesFlags, ": F8")

	define(IMUL, "imul%", writesFlags|commutes, "=G ^ E: 0F.AF size=wdq", "=G E I: 69 size=wdq")
	define(MULWIDE, "mul%", writesFlags, "=rax =rdx rax E: F7/4 size=wdq")
	define(IMULWIDE, "imulwide", writesFlags, "=rax =rdx rax E: F7/5 size=wdq name=imul%")
	define(MULX, "mulx%", 0, "=G =B rdx E: F2.0F38.F6 size=dq vex needs=bmi2")
	define(DIV, "div%", writesFlags, "=rax =rdx rax rdx E: F7/6 size=wdq")
	define(IDIV, "idiv%", writesFlags, "=rax =rdx rax rdx E: F7/7 size=wdq")
	define(CQO, "cqto", 0, "=rdx rax: 99 size=q", "=rdx rax: 99 size=d name=cltd", "=rdx rax: 99 size=w name=cwtd")

	for i, name := range []string{"rol%", "ror%", "shl%", "shr%", "sar%"} {
		digit := "/" + "01457"[i:i+1] + " size=bwdq"
		define(ROL+mir.Op(i), name, writesFlags, "=R ^ Ib: C1"+digit, "=R ^ cl: D3"+digit, "M Ib: C1"+digit, "M cl: D3"+digit)
	}
	define(SHLD, "shld%", writesFlags, "=R ^ G Ib: 0F.A4 size=wdq", "=R ^ G cl: 0F.A5 size=wdq")
	define(SHRD, "shrd%", writesFlags, "=R ^ G Ib: 0F.AC size=wdq", "=R ^ G cl: 0F.AD size=wdq")
	define(SHLX, "shlx%", 0, "=G E B: 66.0F38.F7 size=dq vex needs=bmi2")
	define(SHRX, "shrx%", 0, "=G E B: F2.0F38.F7 size=dq vex needs=bmi2")
	define(SARX, "sarx%", 0, "=G E B: F3.0F38.F7 size=dq vex needs=bmi2")
	define(RORX, "rorx%", 0, "=G E Ib: F2.0F3A.F0 size=dq vex needs=bmi2")

	define(BT, "bt%", writesFlags, "R G: 0F.A3 size=wdq", "E Ib: 0F.BA/4 size=wdq")
	for i, name := range []string{"bts%", "btr%", "btc%"} {
		immediate := "0F.BA/" + strconv.Itoa(5+i) + " size=wdq"
		define(BTS+mir.Op(i), name, writesFlags,
			"=R ^ G: 0F."+hex(0xAB+8*i)+" size=wdq", "=R ^ Ib: "+immediate, "M Ib: "+immediate+" lock")
	}
	define(BSF, "bsf%", writesFlags, "=G E: 0F.BC size=wdq")
	define(BSR, "bsr%", writesFlags, "=G E: 0F.BD size=wdq")
	define(POPCNT, "popcnt%", writesFlags, "=G E: F3.0F.B8 size=wdq needs=popcnt")
	define(LZCNT, "lzcnt%", writesFlags, "=G E: F3.0F.BD size=wdq needs=lzcnt")
	define(TZCNT, "tzcnt%", writesFlags, "=G E: F3.0F.BC size=wdq needs=bmi")
	define(BSWAP, "bswap%", 0, "=Z ^: 0F.C8 size=dq")
	define(ANDN, "andn%", writesFlags, "=G B E: 0F38.F2 size=dq vex needs=bmi")
	define(BLSR, "blsr%", writesFlags, "=B E: 0F38.F3/1 size=dq vex needs=bmi")
	define(BLSMSK, "blsmsk%", writesFlags, "=B E: 0F38.F3/2 size=dq vex needs=bmi")
	define(BLSI, "blsi%", writesFlags, "=B E: 0F38.F3/3 size=dq vex needs=bmi")
	define(BZHI, "bzhi%", writesFlags, "=G E B: 0F38.F5 size=dq vex needs=bmi2")
	define(BEXTR, "bextr%", writesFlags, "=G E B: 0F38.F7 size=dq vex needs=bmi")
	define(PDEP, "pdep%", 0, "=G B E: F2.0F38.F5 size=dq vex needs=bmi2")
	define(PEXT, "pext%", 0, "=G B E: F3.0F38.F5 size=dq vex needs=bmi2")
	define(CRC32, "crc32%", 0, "=Gd ^ E: F2.0F38.F1 size=bwd v2", "=G ^ E: F2.0F38.F1 size=q v2")

	define(SETCC, "set?", readsFlags, "=Eb: 0F.90/0")
	define(CMOV, "cmov?%", readsFlags, "=G ^ E: 0F.40 size=wdq")

	define(XCHG, "xchg%", 0, "=G ^ M: 87 size=bwdq lock")
	define(XADD, "xadd%", writesFlags, "=G ^ M: 0F.C1 size=bwdq lock")
	define(CMPXCHG, "cmpxchg%", writesFlags, "=rax rax M G: 0F.B1 size=bwdq lock")
	define(CMPXCHG16B, "cmpxchg16b", writesFlags, "=rax =rdx rax rdx Mx rbx rcx: 0F.C7/1 W1 lock") // a function may ask for it at any level
	define(MFENCE, "mfence", 0, ": 0F.AE+F0")
	define(LFENCE, "lfence", 0, ": 0F.AE+E8")
	define(SFENCE, "sfence", 0, ": 0F.AE+F8")
	define(REPMOVS, "rep movs%", 0, "rdi rsi rcx: F3.A5 size=bwdq destroys=rdi destroys=rsi destroys=rcx")
	define(REPSTOS, "rep stos%", 0, "rdi rax rcx: F3.AB size=bwdq destroys=rdi destroys=rcx")
	rename(REPMOVS, "repmovs")
	rename(REPSTOS, "repstos")
	define(PREFETCHNTA, "prefetchnta", 0, "Mb: 0F.18/0")
	define(PREFETCHT2, "prefetcht2", 0, "Mb: 0F.18/3")
	define(PREFETCHT1, "prefetcht1", 0, "Mb: 0F.18/2")
	define(PREFETCHT0, "prefetcht0", 0, "Mb: 0F.18/1")
	define(RDTSC, "rdtsc", 0, "=rax =rdx: 0F.31")
}

func defineX87() {
	define(FLD, "fld", 0, "M: D9/0 size=d sized name=flds", "M: DD/0 size=q sized name=fldl")
	define(FSTP, "fstp", 0, "M: D9/3 size=d sized name=fstps", "M: DD/3 size=q sized name=fstpl")
	define(FILD, "fild", 0, "M: DF/0 size=w sized name=filds", "M: DB/0 size=d sized name=fildl", "M: DF/5 size=q sized name=fildll")
	define(FISTP, "fistp", 0, "M: DF/3 size=w sized name=fistps", "M: DB/3 size=d sized name=fistpl", "M: DF/7 size=q sized name=fistpll")
	define(FISTTP, "fisttp", 0,
		"M: DF/1 size=w v2 sized name=fisttps", "M: DB/1 size=d v2 sized name=fisttpl", "M: DD/1 size=q v2 sized name=fisttpll")
	define(FLDT, "fldt", 0, "Mt: DB/5")
	define(FSTPT, "fstpt", 0, "Mt: DB/7")
	define(FNSTCW, "fnstcw", 0, "Mw: D9/7")
	define(FLDCW, "fldcw", 0, "Mw: D9/5")
	define(FLDZ, "fldz", 0, ": D9+EE")
	define(FLD1, "fld1", 0, ": D9+E8")
	define(FADDP, "faddp", 0, ": DE+C1")
	define(FMULP, "fmulp", 0, ": DE+C9")
	// AT&T syntax has these two the wrong way round.
	define(FSUBP, "fsubp", 0, ": DE+E9 name=fsubrp")
	define(FDIVP, "fdivp", 0, ": DE+F9 name=fdivrp")
	define(FCHS, "fchs", 0, ": D9+E0")
	define(FABS, "fabs", 0, ": D9+E1")
	define(FSQRT, "fsqrt", 0, ": D9+FA")
	define(FRNDINT, "frndint", 0, ": D9+FC")
	define(FXCH, "fxch", 0, ": D9+C9")
	define(FUCOMIP, "fucomip", writesFlags, ": DF+E9")
	define(FPOP, "fstp %st(0)", 0, ": DD+D8")
	rename(FPOP, "fpop")
}
