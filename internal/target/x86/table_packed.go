package x86

import (
	"strings"

	"pablo/regalloc/mir"
)

// The usual options of a packed form, by the size of its elements and the extension that brought it.
const (
	narrow    = "size=xyz sse vex evex"
	dwords    = narrow + " bcst"
	qwords    = dwords + " evex1"
	narrow4   = narrow + " sse4"
	dwords4   = dwords + " sse4"
	newBytes  = "size=xyz evex"
	newWords  = "size=xyz evex1"
	newDwords = newBytes + " bcst"
	newQwords = newWords + " bcst"
)

// defineRun defines consecutive operations that take the same arguments.
// Each entry is a mnemonic and an encoding. The prefix is 66 unless it has another.
func defineRun(first mir.Op, params string, t traits, entries ...string) {
	for i, entry := range entries {
		name, encoding, _ := strings.Cut(entry, " ")
		define(first+mir.Op(i), name, t, params+": 66."+encoding)
	}
}

func definePacked() {
	const binary = "=V H W"
	defineRun(PAND, binary, commutes, "pand 0F.DB ename=vpandq "+qwords)
	defineRun(PANDN, binary, 0, "pandn 0F.DF ename=vpandnq "+qwords)
	defineRun(POR, binary, commutes, "por 0F.EB ename=vporq "+qwords, "pxor 0F.EF ename=vpxorq "+qwords)
	defineRun(PADDB, binary, commutes, "paddb 0F.FC "+narrow, "paddw 0F.FD "+narrow, "paddd 0F.FE "+dwords, "paddq 0F.D4 "+qwords)
	defineRun(PSUBB, binary, 0, "psubb 0F.F8 "+narrow, "psubw 0F.F9 "+narrow, "psubd 0F.FA "+dwords, "psubq 0F.FB "+qwords)
	defineRun(PADDSB, binary, commutes, "paddsb 0F.EC "+narrow, "paddsw 0F.ED "+narrow, "paddusb 0F.DC "+narrow, "paddusw 0F.DD "+narrow)
	defineRun(PSUBSB, binary, 0, "psubsb 0F.E8 "+narrow, "psubsw 0F.E9 "+narrow, "psubusb 0F.D8 "+narrow, "psubusw 0F.D9 "+narrow)
	defineRun(PAVGB, binary, commutes, "pavgb 0F.E0 "+narrow, "pavgw 0F.E3 "+narrow)
	defineRun(PMULLW, binary, commutes, "pmullw 0F.D5 "+narrow, "pmulld 0F38.40 "+dwords4, "vpmullq 0F38.40 "+newQwords)
	defineRun(PMULHW, binary, commutes, "pmulhw 0F.E5 "+narrow, "pmulhuw 0F.E4 "+narrow, "pmulhrsw 0F38.0B "+narrow4)
	defineRun(PMULUDQ, binary, commutes, "pmuludq 0F.F4 "+qwords, "pmuldq 0F38.28 sse4 "+qwords, "pmaddwd 0F.F5 "+narrow)
	defineRun(PMADDUBSW, binary, 0, "pmaddubsw 0F38.04 "+narrow4)
	defineRun(PSADBW, binary, commutes, "psadbw 0F.F6 nomask "+narrow)
	defineRun(PMINSB, binary, commutes,
		"pminsb 0F38.38 "+narrow4, "pminsw 0F.EA "+narrow, "pminsd 0F38.39 "+dwords4, "vpminsq 0F38.39 "+newQwords,
		"pminub 0F.DA "+narrow, "pminuw 0F38.3A "+narrow4, "pminud 0F38.3B "+dwords4, "vpminuq 0F38.3B "+newQwords,
		"pmaxsb 0F38.3C "+narrow4, "pmaxsw 0F.EE "+narrow, "pmaxsd 0F38.3D "+dwords4, "vpmaxsq 0F38.3D "+newQwords,
		"pmaxub 0F.DE "+narrow, "pmaxuw 0F38.3E "+narrow4, "pmaxud 0F38.3F "+dwords4, "vpmaxuq 0F38.3F "+newQwords)
	const old = " size=xy sse vex"
	defineRun(PCMPEQB, binary, commutes, "pcmpeqb 0F.74"+old, "pcmpeqw 0F.75"+old, "pcmpeqd 0F.76"+old, "pcmpeqq 0F38.29 sse4"+old)
	defineRun(PCMPGTB, binary, 0, "pcmpgtb 0F.64"+old, "pcmpgtw 0F.65"+old, "pcmpgtd 0F.66"+old, "pcmpgtq 0F38.37 sse4"+old)
	defineRun(PABSB, "=V W", 0, "pabsb 0F38.1C "+narrow4, "pabsw 0F38.1D "+narrow4, "pabsd 0F38.1E "+dwords4, "vpabsq 0F38.1F "+newQwords)
	defineRun(VPLZCNTD, "=V W", 0, "vplzcntd 0F38.44 "+newDwords, "vplzcntq 0F38.44 "+newQwords)
	defineRun(VPTERNLOGD, "=V ^ H W Ib", 0, "vpternlogd 0F3A.25 "+newDwords, "vpternlogq 0F3A.25 "+newQwords)
	defineRun(VGF2P8AFFINEQB, "=V H W Ib", 0, "vgf2p8affineqb 0F3A.CE vbmi vex W1 "+newQwords)
	defineShifts()
}

func defineShifts() {
	for i, shift := range []struct{ name, byImmediate, byVector, options string }{
		{"psllw", "71/6", "F1", narrow}, {"pslld", "72/6", "F2", narrow}, {"psllq", "73/6", "F3", narrow + " evex1"},
		{"psrlw", "71/2", "D1", narrow}, {"psrld", "72/2", "D2", narrow}, {"psrlq", "73/2", "D3", narrow + " evex1"},
		{"psraw", "71/4", "E1", narrow}, {"psrad", "72/4", "E2", narrow}, {"vpsraq", "72/4", "E2", newWords},
	} {
		define(PSLLW+mir.Op(i), shift.name, 0,
			"=H U Ib: 66.0F."+shift.byImmediate+" "+shift.options, "=V H Wx: 66.0F."+shift.byVector+" "+shift.options)
	}
	defineRun(PSLLDQ, "=H U Ib", 0, "pslldq 0F.73/7 nomask "+narrow, "psrldq 0F.73/3 nomask "+narrow)
	defineRun(VPSLLVW, "=V H W", 0,
		"vpsllvw 0F38.12 "+newWords, "vpsllvd 0F38.47 vex "+newDwords, "vpsllvq 0F38.47 vex W1 "+newQwords,
		"vpsrlvw 0F38.10 "+newWords, "vpsrlvd 0F38.45 vex "+newDwords, "vpsrlvq 0F38.45 vex W1 "+newQwords,
		"vpsravw 0F38.11 "+newWords, "vpsravd 0F38.46 vex "+newDwords, "vpsravq 0F38.46 "+newQwords)
	defineRun(VPROLD, "=H W Ib", 0, "vprold 0F.72/1 "+newDwords, "vprolq 0F.72/1 "+newQwords)
	defineRun(VPROLVD, "=V H W", 0, "vprolvd 0F38.15 "+newDwords, "vprolvq 0F38.15 "+newQwords)
	defineRun(VPSHLDW, "=V H W Ib", 0,
		"vpshldw 0F3A.70 vbmi "+newWords, "vpshldd 0F3A.71 vbmi "+newDwords, "vpshldq 0F3A.71 vbmi "+newQwords,
		"vpshrdw 0F3A.72 vbmi "+newWords, "vpshrdd 0F3A.73 vbmi "+newDwords, "vpshrdq 0F3A.73 vbmi "+newQwords)
	defineRun(VPSHLDVQ, "=V ^ H W", 0, "vpshldvq 0F38.71 vbmi "+newQwords)
}

func defineShuffles() {
	defineRun(PUNPCKLBW, "=V H W", 0,
		"punpcklbw 0F.60 "+narrow, "punpcklwd 0F.61 "+narrow, "punpckldq 0F.62 "+dwords, "punpcklqdq 0F.6C "+qwords,
		"punpckhbw 0F.68 "+narrow, "punpckhwd 0F.69 "+narrow, "punpckhdq 0F.6A "+dwords, "punpckhqdq 0F.6D "+qwords,
		"packsswb 0F.63 "+narrow, "packssdw 0F.6B "+dwords, "packuswb 0F.67 "+narrow, "packusdw 0F38.2B "+dwords4,
		"pshufb 0F38.00 "+narrow4)
	defineRun(PSHUFD, "=V W Ib", 0, "pshufd 0F.70 "+dwords, "pshuflw F2.0F.70 "+narrow, "pshufhw F3.0F.70 "+narrow)
	defineRun(PALIGNR, "=V H W Ib", 0, "palignr 0F3A.0F "+narrow4, "valignd 0F3A.03 "+newDwords, "valignq 0F3A.03 "+newQwords,
		"pblendw 0F3A.0E size=xy sse4 vex", "vpblendd 0F3A.02 size=xy vex")
	defineBlend(PBLENDVB, "pblendvb", "10", "4C")
	defineRun(VPERM2I128, "=V H W Ib", 0, "vperm2i128 0F3A.46 size=y vex", "vshufi64x2 0F3A.43 size=yz evex1 bcst")
	defineRun(VPERMB, "=V H W", 0, "vpermb 0F38.8D vbmi "+newBytes, "vpermw 0F38.8D "+newWords,
		"vpermd 0F38.36 size=yz vex evex bcst", "vpermq 0F38.36 size=yz evex1 bcst")
	defineRun(VPERMQ, "=V W Ib", 0, "vpermq 0F3A.00 size=yz vex W1 evex1 bcst")
	defineRun(VPERMT2B, "=V ^ H W", 0, "vpermt2b 0F38.7D vbmi "+newBytes, "vpermt2w 0F38.7D "+newWords,
		"vpermt2d 0F38.7E "+newDwords, "vpermt2q 0F38.7E "+newQwords)

	for i, sizes := range []string{"bw", "bd", "bq", "wd", "wq", "dq"} {
		short := "W/" + "248242"[i:i+1]
		define(PMOVZXBW+mir.Op(i), "pmovzx"+sizes, 0, "=V "+short+": 66.0F38."+hex(0x30+i)+" "+narrow4)
		define(PMOVSXBW+mir.Op(i), "pmovsx"+sizes, 0, "=V "+short+": 66.0F38."+hex(0x20+i)+" "+narrow4)
		define(VPMOVWB+mir.Op(i), "vpmov"+sizes[1:]+sizes[:1], 0, "="+short+" V: F3.0F38."+hex(0x30+i)+" "+newBytes)
	}
	for i, element := range []struct{ suffix, fromVector, fromGeneral string }{
		{"b", "78 vex evex", "Rd: 66.0F38.7A evex"}, {"w", "79 vex evex", "Rd: 66.0F38.7B evex"},
		{"d", "58 vex evex", "Rd: 66.0F38.7C evex"}, {"q", "59 vex evex1", "Rq: 66.0F38.7C evex1"},
	} {
		define(VPBROADCASTB+mir.Op(i), "vpbroadcast"+element.suffix, pure,
			"=V W"+element.suffix+": 66.0F38."+element.fromVector+" size=xyz", "=V "+element.fromGeneral+" size=xyz")
	}
	define(VBROADCASTI128, "vbroadcasti128", pure, "=V Mx: 66.0F38.5A size=yz vex evex ename=vbroadcasti32x4")

	const element, element4 = " sse vex evex nomask", " sse4 vex evex nomask"
	define(PINSRB, "pinsrb", 0, "=V H Rd Ib: 66.0F3A.20"+element4, "=V H Mb Ib: 66.0F3A.20"+element4)
	define(PINSRW, "pinsrw", 0, "=V H Rd Ib: 66.0F.C4"+element, "=V H Mw Ib: 66.0F.C4"+element)
	define(PINSRD, "pinsrd", 0, "=V H Ed Ib: 66.0F3A.22"+element4)
	define(PINSRQ, "pinsrq", 0, "=V H Eq Ib: 66.0F3A.22 W1"+element4)
	define(PEXTRB, "pextrb", 0, "=Rd V Ib: 66.0F3A.14"+element4, "Mb V Ib: 66.0F3A.14"+element4)
	define(PEXTRW, "pextrw", 0, "=Gd U Ib: 66.0F.C5"+element, "Mw V Ib: 66.0F3A.15"+element4)
	define(PEXTRD, "pextrd", 0, "=Ed V Ib: 66.0F3A.16"+element4)
	define(PEXTRQ, "pextrq", 0, "=Eq V Ib: 66.0F3A.16 W1"+element4)
	define(VINSERTI128, "vinserti128", 0, "=V H Wx Ib: 66.0F3A.38 size=yz vex evex ename=vinserti32x4")
	define(VINSERTI64X4, "vinserti64x4", 0, "=V H Wy Ib: 66.0F3A.3A size=z evex1")
	define(VEXTRACTI128, "vextracti128", 0, "=Wx V Ib: 66.0F3A.39 size=yz vex evex ename=vextracti32x4")
	define(VEXTRACTI64X4, "vextracti64x4", 0, "=Wy V Ib: 66.0F3A.3B size=z evex1")
	define(PMOVMSKB, "pmovmskb", 0, "=Gd U: 66.0F.D7 size=xy sse vex")
	define(PTEST, "ptest", writesFlags, "V W: 66.0F38.17 size=xy sse4 vex")
	define(VPMASKMOVD, "vpmaskmovd", 0, "=V H M: 66.0F38.8C size=xy vex", "M H V: 66.0F38.8E size=xy vex")
	define(VPMASKMOVQ, "vpmaskmovq", 0, "=V H M: 66.0F38.8C size=xy vex W1", "M H V: 66.0F38.8E size=xy vex W1")
}

func defineMasks() {
	for i, options := range []string{newBytes, newWords, newDwords, newQwords} {
		at, suffix, large := mir.Op(i), "bwdq"[i:i+1], i/2
		plain := []string{newBytes, newWords}[i%2]
		defineMove(VMOVDQU8+at, "vmovdqu"+[]string{"8", "16", "32", "64"}[i], []string{"F2.0F.", "F3.0F."}[large], "6F", "7F", plain)
		define(VPBLENDMB+at, "vpblendm"+suffix, 0, "=V H W: 66.0F38."+hex(0x66-2*large)+" "+options)
		define(VPCMPB+at, "vpcmp"+suffix, 0, "=K H W Ib: 66.0F3A."+hex(0x3F-0x20*large)+" "+options)
		define(VPCMPUB+at, "vpcmpu"+suffix, 0, "=K H W Ib: 66.0F3A."+hex(0x3E-0x20*large)+" "+options)
		define(VPTESTMB+at, "vptestm"+suffix, commutes, "=K H W: 66.0F38."+hex(0x26+large)+" "+options)
		define(VPTESTNMB+at, "vptestnm"+suffix, commutes, "=K H W: F3.0F38."+hex(0x26+large)+" "+options)
		define(VPMOVM2B+at, "vpmovm2"+suffix, 0, "=V P: F3.0F38."+hex(0x28+0x10*large)+" nomask "+plain)
		define(VPMOVB2M+at, "vpmov"+suffix+"2m", 0, "=K U: F3.0F38."+hex(0x29+0x10*large)+" nomask "+plain)

		// A mask operation tells its size by its prefix and W.
		sized := func(op mir.Op, name string, t traits, params, encoding string, isWide bool) {
			text := params + ": " + encoding + " vex v4 sized size=" + suffix + " name=" + name + suffix
			if isWide {
				text += " W1"
			}
			define(op, name, t, text)
		}
		escape := []string{"66.0F.", "0F."}[i%2]
		general, register := []string{"66.0F.", "0F.", "F2.0F.", "F2.0F."}[i], "dddq"[i:i+1]
		sized(KMOV, "kmov", pure, "=K Q", escape+"90", i >= 2)
		sized(KMOV, "kmov", pure, "M K", escape+"91", i >= 2)
		sized(KMOV, "kmov", pure, "=K R"+register, general+"92", i == 3)
		sized(KMOV, "kmov", pure, "=G"+register+" P", general+"93", i == 3)
		for j, name := range []string{"kand", "kandn", "kor", "kxor", "kxnor", "kadd"} {
			opcode := []string{"41", "42", "45", "47", "46", "4A"}[j]
			sized(KAND+mir.Op(j), name, 0, "=K N P", escape+opcode+" L1", i >= 2)
		}
		sized(KNOT, "knot", 0, "=K P", escape+"44", i >= 2)
		sized(KSHIFTL, "kshiftl", 0, "=K P Ib", "66.0F3A."+hex(0x32+large), i%2 == 1)
		sized(KSHIFTR, "kshiftr", 0, "=K P Ib", "66.0F3A."+hex(0x30+large), i%2 == 1)
		sized(KORTEST, "kortest", writesFlags, "K P", escape+"98", i >= 2)
		sized(KTEST, "ktest", writesFlags, "K P", escape+"99", i >= 2)
	}
	define(KUNPCK, "kunpck", 0, "=K N P: 66.0F.4B vex v4 L1 size=w name=kunpckbw",
		"=K N P: 0F.4B vex v4 L1 size=d name=kunpckwd", "=K N P: 0F.4B vex v4 L1 size=q name=kunpckdq")
}
