package x86

import "pablo/regalloc/mir"

// A floatShape is what the SS, SD, PS or PD variants of all operations have in common.
type floatShape struct {
	suffix, prefix, source, options string
	scalar                          int    // 1 if it is, which moves some opcodes
	lengths, merges                 string // the options of a comparison without EVEX, and of a unary operation
}

var floatShapes = []floatShape{
	{"ss", "F3.", "Wd", " evex", 1, "", " merges"},
	{"sd", "F2.", "Wq", " evex1", 1, "", " merges"},
	{"ps", "", "W", " evex size=xyz bcst", 0, " size=xy", ""},
	{"pd", "66.", "W", " evex1 size=xyz bcst", 0, " size=xy", ""},
}

// Moves of floats and of whole vectors.
var (
	// MOVSS d, a, b is a with the low element of b.
	MOVSS = series(floatShapes[:2], func(_ int, s floatShape) mir.Op {
		m, opcode, options := "M"+s.source[1:], s.prefix+"0F.", " sse vex"+s.options
		return define("mov"+s.suffix, pure, "=V "+m+": "+opcode+"10"+options, m+" V: "+opcode+"11"+options,
			"=V H U: "+opcode+"10 store=11"+options)
	})
	MOVSD   = MOVSS + 1
	MOVUPS  = defineMove("movups", "0F.", "10", "11", "sse vex avx1 evex")
	MOVAPS  = defineMove("movaps", "0F.", "28", "29", "sse vex avx1 evex")
	MOVDQU  = defineMove("movdqu", "F3.0F.", "6F", "7F", "sse vex evex1 ename=vmovdqu64")
	MOVDQA  = defineMove("movdqa", "66.0F.", "6F", "7F", "sse vex evex1 ename=vmovdqa64")
	MOVNTDQ = define("movntdq", 0, "M V: 66.0F.E7 size=xyz sse vex evex nomask")
	MOVD    = define("movd", pure, // 4 or 8 bytes between a vector and a general register or memory
		"=V E: 66.0F.6E size=d sse vex evex nomask", "=E V: 66.0F.7E size=d sse vex evex nomask",
		"=V R: 66.0F.6E size=q sse vex evex nomask name=movq", "=R V: 66.0F.7E size=q sse vex evex nomask name=movq",
		"=V M: F3.0F.7E size=q sse vex sized name=movq", "M V: 66.0F.D6 size=q sse vex sized name=movq")
	MOVQ  = define("movq", pure, "=V Wq: F3.0F.7E sse vex store=D6") // the low 8 bytes; clears the rest
	VZERO = define("vzero", pure, "=V: 66.0F.EF sse vex evex1 self nomask name=pxor ename=vpxorq")
	VONES = define("vones", pure, "=V: - size=xyz sse vex evex nomask")
)

// Floating-point arithmetic. Each SS is followed by its SD, PS and PD.
var (
	ADDSS  = defineFloats("add", "58 er", commutes)
	SUBSS  = defineFloats("sub", "5C er", 0)
	MULSS  = defineFloats("mul", "59 er", commutes)
	DIVSS  = defineFloats("div", "5E er", 0)
	MINSS  = defineFloats("min", "5D sae", 0) // d, a, x: a < x ? a : x
	MAXSS  = defineFloats("max", "5F sae", 0)
	SQRTSS = series(floatShapes, func(_ int, s floatShape) mir.Op {
		return define("sqrt"+s.suffix, 0, "=V "+s.source+": "+s.prefix+"0F.51 sse vex er"+s.options+s.merges)
	})
	ROUNDSS = series(floatShapes, func(i int, s floatShape) mir.Op {
		options := " sse4 vex ename=vrndscale" + s.suffix + s.options + s.merges
		return define("round"+s.suffix, 0, "=V "+s.source+" Ib: 66.0F3A."+hex(8+2*s.scalar+i&1)+options)
	})
	CMPSS = series(floatShapes, func(_ int, s floatShape) mir.Op { // its result is a vector or a mask
		rest := " H " + s.source + " Ib: " + s.prefix + "0F.C2"
		return define("cmp"+s.suffix, 0, "=V"+rest+" sse vex"+s.lengths, "=K"+rest+s.options+" sae name=vcmp"+s.suffix)
	})

	UCOMISS = series(floatShapes[:2], func(i int, s floatShape) mir.Op {
		prefix := floatShapes[2+i].prefix
		return define("ucomi"+s.suffix, writesFlags, "V "+s.source+": "+prefix+"0F.2E sse vex nomask"+s.options)
	})
	UCOMISD = UCOMISS + 1
)

// Logic and shuffles of floats.
var (
	ANDPS    = define("andps", commutes, "=V H W: 0F.54 "+dwords)
	ANDNPS   = define("andnps", 0, "=V H W: 0F.55 "+dwords)
	ORPS     = define("orps", commutes, "=V H W: 0F.56 "+dwords)
	XORPS    = define("xorps", commutes, "=V H W: 0F.57 "+dwords)
	UNPCKLPS = define("unpcklps", 0, "=V H W: 0F.14 "+dwords)
	UNPCKLPD = define("unpcklpd", 0, "=V H W: 66.0F.14 "+qwords)
	UNPCKHPS = define("unpckhps", 0, "=V H W: 0F.15 "+dwords)
	UNPCKHPD = define("unpckhpd", 0, "=V H W: 66.0F.15 "+qwords)
	MOVLHPS  = define("movlhps", 0, "=V H U: 0F.16"+element)
	MOVHLPS  = define("movhlps", 0, "=V H U: 0F.12"+element)
	SHUFPS   = define("shufps", 0, "=V H W Ib: 0F.C6 "+dwords)
	SHUFPD   = define("shufpd", 0, "=V H W Ib: 66.0F.C6 "+qwords)
	BLENDPS  = define("blendps", 0, "=V H W Ib: 66.0F3A.0C size=xy sse4 vex")
	BLENDPD  = define("blendpd", 0, "=V H W Ib: 66.0F3A.0D size=xy sse4 vex")
	// The memory form is apart because it ignores part of the immediate.
	INSERTPS = define("insertps", 0, "=V H U Ib: 66.0F3A.21"+element4, "=V H Md Ib: 66.0F3A.21"+element4)
	BLENDVPS = defineBlend("blendvps", "14", "4A")
	BLENDVPD = defineBlend("blendvpd", "15", "4B")
	MOVDDUP  = define("movddup", pure, "=V Wq: F2.0F.12 size=x sse4 vex evex1", "=V W: F2.0F.12 size=yz sse4 vex evex1")
	MOVMSKPS = define("movmskps", 0, "=Gd U: 0F.50 size=xy sse vex")
	MOVMSKPD = define("movmskpd", 0, "=Gd U: 66.0F.50 size=xy sse vex")
)

// Conversions. Each from or to SS is followed by that for SD. The size is the integer's, or the longer vector's.
var (
	CVTSI2SS    = defineFromInteger("cvtsi2", "2A sse vex")
	CVTTSS2SI   = defineToInteger("cvtt", "2si", "2C sse vex sae")
	CVTSS2SI    = defineToInteger("cvt", "2si", "2D sse vex er")
	VCVTUSI2SS  = defineFromInteger("vcvtusi2", "7B")
	VCVTTSS2USI = defineToInteger("vcvtt", "2usi", "78 sae")
	CVTSS2SD    = series(floatShapes[:2], func(i int, s floatShape) mir.Op {
		name := "cvt" + s.suffix + "2" + floatShapes[1-i].suffix
		return define(name, 0, "=V "+s.source+": "+s.prefix+"0F.5A sse vex merges"+s.options)
	})
	CVTDQ2PS   = define("cvtdq2ps", 0, "=V W: 0F.5B er "+dwords)
	CVTTPS2DQ  = define("cvttps2dq", 0, "=V W: F3.0F.5B sae "+dwords)
	CVTDQ2PD   = define("cvtdq2pd", 0, "=V W/2: F3.0F.E6 "+narrow)
	CVTTPD2DQ  = define("cvttpd2dq@", 0, "=V/2 W: 66.0F.E6 sae size=xyz sse vex evex1")
	CVTPS2PD   = define("cvtps2pd", 0, "=V W/2: 0F.5A sae "+narrow)
	CVTPD2PS   = define("cvtpd2ps@", 0, "=V/2 W: 66.0F.5A er size=xyz sse vex evex1")
	VCVTQQ2PD  = define("vcvtqq2pd", 0, "=V W: F3.0F.E6 er "+newQwords)
	VCVTTPD2QQ = define("vcvttpd2qq", 0, "=V W: 66.0F.7A sae "+newQwords)
)

func defineFloats(name, opcode string, t traits) mir.Op {
	return series(floatShapes, func(_ int, s floatShape) mir.Op {
		return define(name+s.suffix, t, "=V H "+s.source+": "+s.prefix+"0F."+opcode+" sse vex"+s.options)
	})
}

func defineFromInteger(name, encoding string) mir.Op {
	return series(floatShapes[:2], func(_ int, s floatShape) mir.Op {
		return define(name+s.suffix+"%", 0, "=V E: "+s.prefix+"0F."+encoding+" size=dq evex merges nomask")
	})
}

func defineToInteger(name, to, encoding string) mir.Op {
	return series(floatShapes[:2], func(_ int, s floatShape) mir.Op {
		return define(name+s.suffix+to, 0, "=G "+s.source+": "+s.prefix+"0F."+encoding+" size=dq evex nomask")
	})
}

func defineMove(name, escape, load, store, options string) mir.Op {
	options = " size=xyz " + options
	return define(name, pure, "=V W: "+escape+load+" store="+store+options, "M V: "+escape+store+options)
}

// defineBlend makes d, a, x, selector.
func defineBlend(name, legacyOpcode, vexOpcode string) mir.Op {
	return define(name, 0, "=V H W xmm0: 66.0F38."+legacyOpcode+" size=x sse4",
		"=V H W L: 66.0F3A."+vexOpcode+" size=xy vex needs=avx name=v"+name)
}
