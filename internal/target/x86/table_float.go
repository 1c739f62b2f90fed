package x86

import "pablo/regalloc/mir"

// floatShapes gives SS, SD, PS and PD their suffix, prefix, rm argument and options.
var floatShapes = [4]struct{ suffix, prefix, source, options string }{
	{"ss", "F3.", "Wd", " evex"},
	{"sd", "F2.", "Wq", " evex1"},
	{"ps", "", "W", " evex size=xyz bcst"},
	{"pd", "66.", "W", " evex1 size=xyz bcst"},
}

func defineFloat() {
	define(MOVSS, "movss", pure, "=V Md: F3.0F.10 sse vex evex", "Md V: F3.0F.11 sse vex evex", "=V H U: F3.0F.10 sse vex evex store=11")
	define(MOVSD, "movsd", pure, "=V Mq: F2.0F.10 sse vex evex1", "Mq V: F2.0F.11 sse vex evex1", "=V H U: F2.0F.10 sse vex evex1 store=11")
	defineMove(MOVUPS, "movups", "0F.", "10", "11", "sse vex evex")
	defineMove(MOVAPS, "movaps", "0F.", "28", "29", "sse vex evex")
	defineMove(MOVDQU, "movdqu", "F3.0F.", "6F", "7F", "sse vex evex1 ename=vmovdqu64")
	defineMove(MOVDQA, "movdqa", "66.0F.", "6F", "7F", "sse vex evex1 ename=vmovdqa64")
	define(MOVNTDQ, "movntdq", 0, "M V: 66.0F.E7 size=xyz sse vex evex nomask")
	define(MOVD, "movd", pure,
		"=V E: 66.0F.6E size=d sse vex evex nomask", "=E V: 66.0F.7E size=d sse vex evex nomask",
		"=V R: 66.0F.6E size=q sse vex evex nomask name=movq", "=R V: 66.0F.7E size=q sse vex evex nomask name=movq",
		"=V M: F3.0F.7E size=q sse vex sized name=movq", "M V: 66.0F.D6 size=q sse vex sized name=movq")
	define(MOVQ, "movq", pure, "=V Wq: F3.0F.7E sse vex store=D6")
	define(VZERO, "vzero", pure, "=V: 66.0F.EF sse vex evex1 self nomask name=pxor ename=vpxorq")
	define(VONES, "vones", pure, "=V: - size=xyz sse vex evex nomask")

	for i, shape := range floatShapes {
		at := mir.Op(i)
		binary := func(op mir.Op, name, opcode string, t traits) {
			define(op+at, name+shape.suffix, t, "=V H "+shape.source+": "+shape.prefix+"0F."+opcode+" sse vex"+shape.options)
		}
		binary(ADDSS, "add", "58", commutes)
		binary(SUBSS, "sub", "5C", 0)
		binary(MULSS, "mul", "59", commutes)
		binary(DIVSS, "div", "5E", 0)
		binary(MINSS, "min", "5D", 0)
		binary(MAXSS, "max", "5F", 0)

		merges, lengths, scalar := "", " size=xy", 0
		if i < 2 {
			merges, lengths, scalar = " merges", "", 1
		}
		define(SQRTSS+at, "sqrt"+shape.suffix, 0, "=V "+shape.source+": "+shape.prefix+"0F.51 sse vex"+shape.options+merges)
		define(ROUNDSS+at, "round"+shape.suffix, 0,
			"=V "+shape.source+" Ib: 66.0F3A."+hex(8+2*scalar+i&1)+" sse4 vex ename=vrndscale"+shape.suffix+shape.options+merges)
		compare := " H " + shape.source + " Ib: " + shape.prefix + "0F.C2"
		define(CMPSS+at, "cmp"+shape.suffix, 0, "=V"+compare+" sse vex"+lengths, "=K"+compare+shape.options+" name=vcmp"+shape.suffix)

		fused := func(op mir.Op, name string, opcode int, t traits) {
			text := "=V ^ H " + shape.source + ": 66.0F38." + hex(opcode+scalar) + " vex needs=fma" + shape.options
			if i&1 != 0 {
				text += " W1"
			}
			define(op+at, name+shape.suffix, t, text)
		}
		fused(FMADD213SS, "vfmadd213", 0xA8, commutes)
		fused(FMADD231SS, "vfmadd231", 0xB8, 0)
		fused(FMSUB213SS, "vfmsub213", 0xAA, commutes)
		fused(FNMADD213SS, "vfnmadd213", 0xAC, commutes)
		fused(FNMADD231SS, "vfnmadd231", 0xBC, 0)
	}
	define(UCOMISS, "ucomiss", writesFlags, "V Wd: 0F.2E sse vex evex nomask")
	define(UCOMISD, "ucomisd", writesFlags, "V Wq: 66.0F.2E sse vex evex1 nomask")

	define(ANDPS, "andps", commutes, "=V H W: 0F.54 "+dwords)
	define(ANDNPS, "andnps", 0, "=V H W: 0F.55 "+dwords)
	define(ORPS, "orps", commutes, "=V H W: 0F.56 "+dwords)
	define(XORPS, "xorps", commutes, "=V H W: 0F.57 "+dwords)
	define(UNPCKLPS, "unpcklps", 0, "=V H W: 0F.14 "+dwords)
	define(UNPCKLPD, "unpcklpd", 0, "=V H W: 66.0F.14 "+qwords)
	define(UNPCKHPS, "unpckhps", 0, "=V H W: 0F.15 "+dwords)
	define(UNPCKHPD, "unpckhpd", 0, "=V H W: 66.0F.15 "+qwords)
	define(MOVLHPS, "movlhps", 0, "=V H U: 0F.16 sse vex evex nomask")
	define(MOVHLPS, "movhlps", 0, "=V H U: 0F.12 sse vex evex nomask")
	define(SHUFPS, "shufps", 0, "=V H W Ib: 0F.C6 "+dwords)
	define(SHUFPD, "shufpd", 0, "=V H W Ib: 66.0F.C6 "+qwords)
	define(BLENDPS, "blendps", 0, "=V H W Ib: 66.0F3A.0C size=xy sse4 vex")
	define(BLENDPD, "blendpd", 0, "=V H W Ib: 66.0F3A.0D size=xy sse4 vex")
	// The memory form is apart because it ignores part of the immediate.
	define(INSERTPS, "insertps", 0, "=V H U Ib: 66.0F3A.21 sse4 vex evex nomask", "=V H Md Ib: 66.0F3A.21 sse4 vex evex nomask")
	defineBlend(BLENDVPS, "blendvps", "14", "4A")
	defineBlend(BLENDVPD, "blendvpd", "15", "4B")
	define(MOVDDUP, "movddup", pure, "=V Wq: F2.0F.12 size=x sse4 vex evex1", "=V W: F2.0F.12 size=yz sse4 vex evex1")
	define(MOVMSKPS, "movmskps", 0, "=Gd U: 0F.50 size=xy sse vex")
	define(MOVMSKPD, "movmskpd", 0, "=Gd U: 66.0F.50 size=xy sse vex")
	defineConversions()
}

func defineMove(op mir.Op, name, escape, load, store, options string) {
	define(op, name, pure, "=V W: "+escape+load+" size=xyz store="+store+" "+options, "M V: "+escape+store+" size=xyz "+options)
}

func defineBlend(op mir.Op, name, legacyOpcode, vexOpcode string) {
	define(op, name, 0, "=V H W xmm0: 66.0F38."+legacyOpcode+" size=x sse4", "=V H W L: 66.0F3A."+vexOpcode+" size=xy vex name=v"+name)
}

func defineConversions() {
	for i, shape := range floatShapes[:2] {
		at := mir.Op(i)
		toInteger := "=G " + shape.source + ": " + shape.prefix + "0F."
		define(CVTSI2SS+at, "cvtsi2"+shape.suffix+"%", 0, "=V E: "+shape.prefix+"0F.2A size=dq sse vex evex merges nomask")
		define(VCVTUSI2SS+at, "vcvtusi2"+shape.suffix+"%", 0, "=V E: "+shape.prefix+"0F.7B size=dq evex merges nomask")
		define(CVTTSS2SI+at, "cvtt"+shape.suffix+"2si", 0, toInteger+"2C size=dq sse vex evex nomask")
		define(CVTSS2SI+at, "cvt"+shape.suffix+"2si", 0, toInteger+"2D size=dq sse vex evex nomask")
		define(VCVTTSS2USI+at, "vcvtt"+shape.suffix+"2usi", 0, toInteger+"78 size=dq evex nomask")
	}
	define(CVTSS2SD, "cvtss2sd", 0, "=V Wd: F3.0F.5A sse vex evex merges")
	define(CVTSD2SS, "cvtsd2ss", 0, "=V Wq: F2.0F.5A sse vex evex1 merges")
	define(CVTDQ2PS, "cvtdq2ps", 0, "=V W: 0F.5B "+dwords)
	define(CVTTPS2DQ, "cvttps2dq", 0, "=V W: F3.0F.5B "+dwords)
	define(CVTDQ2PD, "cvtdq2pd", 0, "=V W/2: F3.0F.E6 "+narrow)
	define(CVTPS2PD, "cvtps2pd", 0, "=V W/2: 0F.5A "+narrow)
	define(CVTTPD2DQ, "cvttpd2dq@", 0, "=V/2 W: 66.0F.E6 size=xyz sse vex evex1")
	define(CVTPD2PS, "cvtpd2ps@", 0, "=V/2 W: 66.0F.5A size=xyz sse vex evex1")
	define(VCVTQQ2PD, "vcvtqq2pd", 0, "=V W: F3.0F.E6 "+newQwords)
	define(VCVTTPD2QQ, "vcvttpd2qq", 0, "=V W: 66.0F.7A "+newQwords)
}
