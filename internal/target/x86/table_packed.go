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
	narrow3   = narrow + " ssse3"
	narrow4   = narrow + " sse4"
	dwords4   = dwords + " sse4"
	newBytes  = "size=xyz evex"
	newWords  = "size=xyz evex1"
	newDwords = newBytes + " bcst"
	newQwords = newWords + " bcst"
	noEVEX    = "size=xy sse vex"
	element   = " sse vex evex nomask"
	element4  = element + " sse4"
)

// defineRun defines a series of operations that take the same arguments.
// Each entry is a mnemonic and an encoding. The prefix is 66 unless it has another.
func defineRun(params string, t traits, entries ...string) mir.Op {
	return series(entries, func(_ int, entry string) mir.Op {
		name, encoding, _ := strings.Cut(entry, " ")
		return define(name, t, params+": 66."+encoding)
	})
}

// Packed integer arithmetic. Operations that differ only in element size are a series, under the name of the first.
var (
	// Masks and broadcasts of the logic are by quadword.
	PAND  = defineRun("=V H W", commutes, "pand 0F.DB ename=vpandq "+qwords)
	PANDN = defineRun("=V H W", 0, "pandn 0F.DF ename=vpandnq "+qwords) // d, a, x: ^a & x
	POR   = defineRun("=V H W", commutes, "por 0F.EB ename=vporq "+qwords)
	PXOR  = defineRun("=V H W", commutes, "pxor 0F.EF ename=vpxorq "+qwords)
	PADDB = defineRun("=V H W", commutes,
		"paddb 0F.FC "+narrow, "paddw 0F.FD "+narrow, "paddd 0F.FE "+dwords, "paddq 0F.D4 "+qwords)
	PSUBB = defineRun("=V H W", 0,
		"psubb 0F.F8 "+narrow, "psubw 0F.F9 "+narrow, "psubd 0F.FA "+dwords, "psubq 0F.FB "+qwords)
	PADDSB    = defineRun("=V H W", commutes, "paddsb 0F.EC "+narrow, "paddsw 0F.ED "+narrow)
	PADDUSB   = defineRun("=V H W", commutes, "paddusb 0F.DC "+narrow, "paddusw 0F.DD "+narrow)
	PSUBSB    = defineRun("=V H W", 0, "psubsb 0F.E8 "+narrow, "psubsw 0F.E9 "+narrow)
	PSUBUSB   = defineRun("=V H W", 0, "psubusb 0F.D8 "+narrow, "psubusw 0F.D9 "+narrow)
	PAVGB     = defineRun("=V H W", commutes, "pavgb 0F.E0 "+narrow, "pavgw 0F.E3 "+narrow)
	PMULLW    = defineRun("=V H W", commutes, "pmullw 0F.D5 "+narrow)
	PMULLD    = defineRun("=V H W", commutes, "pmulld 0F38.40 "+dwords4)
	VPMULLQ   = defineRun("=V H W", commutes, "vpmullq 0F38.40 "+newQwords)
	PMULHW    = defineRun("=V H W", commutes, "pmulhw 0F.E5 "+narrow)
	PMULHUW   = defineRun("=V H W", commutes, "pmulhuw 0F.E4 "+narrow)
	PMULHRSW  = defineRun("=V H W", commutes, "pmulhrsw 0F38.0B "+narrow3)
	PMULUDQ   = defineRun("=V H W", commutes, "pmuludq 0F.F4 "+qwords)
	PMULDQ    = defineRun("=V H W", commutes, "pmuldq 0F38.28 sse4 "+qwords)
	PMADDWD   = defineRun("=V H W", commutes, "pmaddwd 0F.F5 "+narrow)
	PMADDUBSW = defineRun("=V H W", 0, "pmaddubsw 0F38.04 "+narrow3)
	PSADBW    = defineRun("=V H W", commutes, "psadbw 0F.F6 nomask "+narrow)
	PMINSB    = defineRun("=V H W", commutes,
		"pminsb 0F38.38 "+narrow4, "pminsw 0F.EA "+narrow, "pminsd 0F38.39 "+dwords4, "vpminsq 0F38.39 "+newQwords)
	PMINUB = defineRun("=V H W", commutes,
		"pminub 0F.DA "+narrow, "pminuw 0F38.3A "+narrow4, "pminud 0F38.3B "+dwords4, "vpminuq 0F38.3B "+newQwords)
	PMAXSB = defineRun("=V H W", commutes,
		"pmaxsb 0F38.3C "+narrow4, "pmaxsw 0F.EE "+narrow, "pmaxsd 0F38.3D "+dwords4, "vpmaxsq 0F38.3D "+newQwords)
	PMAXUB = defineRun("=V H W", commutes,
		"pmaxub 0F.DE "+narrow, "pmaxuw 0F38.3E "+narrow4, "pmaxud 0F38.3F "+dwords4, "vpmaxuq 0F38.3F "+newQwords)
	PCMPEQB = defineRun("=V H W", commutes,
		"pcmpeqb 0F.74 "+noEVEX, "pcmpeqw 0F.75 "+noEVEX, "pcmpeqd 0F.76 "+noEVEX, "pcmpeqq 0F38.29 sse4 "+noEVEX)
	PCMPGTB = defineRun("=V H W", 0,
		"pcmpgtb 0F.64 "+noEVEX, "pcmpgtw 0F.65 "+noEVEX, "pcmpgtd 0F.66 "+noEVEX, "pcmpgtq 0F38.37 v2 "+noEVEX)
	PABSB = defineRun("=V W", 0,
		"pabsb 0F38.1C "+narrow3, "pabsw 0F38.1D "+narrow3, "pabsd 0F38.1E ssse3 "+dwords, "vpabsq 0F38.1F "+newQwords)
	VPLZCNTD   = defineRun("=V W", 0, "vplzcntd 0F38.44 "+newDwords, "vplzcntq 0F38.44 "+newQwords)
	VPTERNLOGD = defineRun("=V ^ H W Ib", 0, "vpternlogd 0F3A.25 "+newDwords, "vpternlogq 0F3A.25 "+newQwords)
	// VGF2P8AFFINEQB is d, bytes, matrices x, i.
	VGF2P8AFFINEQB = defineRun("=V H W Ib", 0, "vgf2p8affineqb 0F3A.CE needs=gfni vex W1 "+newQwords)
)

// The later members of a series that code names.
var (
	PADDD, PADDQ, PSUBQ        = PADDB + 2, PADDB + 3, PSUBB + 3
	PCMPEQD, PCMPEQQ, PCMPGTD  = PCMPEQB + 2, PCMPEQB + 3, PCMPGTB + 2
	PSLLD, PSLLQ, PSRLQ, PSRAD = PSLLW + 1, PSLLW + 2, PSRLW + 2, PSRAW + 1
	PUNPCKLDQ, PINSRW, PEXTRW  = PUNPCKLBW + 2, PINSRB + 1, PEXTRB + 1
	VPBROADCASTD, VPBROADCASTQ = VPBROADCASTB + 2, VPBROADCASTB + 3
	VPTERNLOGQ                 = VPTERNLOGD + 1
	VPCMPUQ, VPTESTMQ          = VPCMPUB + 3, VPTESTMB + 3
)

// Shifts.
var (
	PSLLW   = defineShifts("psllw 71/6 F1 "+narrow, "pslld 72/6 F2 "+narrow, "psllq 73/6 F3 evex1 "+narrow)
	PSRLW   = defineShifts("psrlw 71/2 D1 "+narrow, "psrld 72/2 D2 "+narrow, "psrlq 73/2 D3 evex1 "+narrow)
	PSRAW   = defineShifts("psraw 71/4 E1 "+narrow, "psrad 72/4 E2 "+narrow, "vpsraq 72/4 E2 "+newWords)
	PSLLDQ  = defineRun("=H U Ib", 0, "pslldq 0F.73/7 nomask "+narrow) // by bytes, in each 16-byte lane
	PSRLDQ  = defineRun("=H U Ib", 0, "psrldq 0F.73/3 nomask "+narrow)
	VPSLLVW = defineRun("=V H W", 0,
		"vpsllvw 0F38.12 "+newWords, "vpsllvd 0F38.47 vex "+newDwords, "vpsllvq 0F38.47 vex W1 "+newQwords)
	VPSRLVW = defineRun("=V H W", 0,
		"vpsrlvw 0F38.10 "+newWords, "vpsrlvd 0F38.45 vex "+newDwords, "vpsrlvq 0F38.45 vex W1 "+newQwords)
	VPSRAVW = defineRun("=V H W", 0,
		"vpsravw 0F38.11 "+newWords, "vpsravd 0F38.46 vex "+newDwords, "vpsravq 0F38.46 "+newQwords)
	VPROLD  = defineRun("=H W Ib", 0, "vprold 0F.72/1 "+newDwords, "vprolq 0F.72/1 "+newQwords)
	VPROLVD = defineRun("=V H W", 0, "vprolvd 0F38.15 "+newDwords, "vprolvq 0F38.15 "+newQwords)
	VPSHLDW = defineRun("=V H W Ib", 0, // d, high, low x, i
		"vpshldw 0F3A.70 vbmi2 "+newWords, "vpshldd 0F3A.71 vbmi2 "+newDwords, "vpshldq 0F3A.71 vbmi2 "+newQwords)
	VPSHRDW = defineRun("=V H W Ib", 0, // d, low, high x, i
		"vpshrdw 0F3A.72 vbmi2 "+newWords, "vpshrdd 0F3A.73 vbmi2 "+newDwords, "vpshrdq 0F3A.73 vbmi2 "+newQwords)
	VPSHLDVQ = defineRun("=V ^ H W", 0, "vpshldvq 0F38.71 vbmi2 "+newQwords) // d, high, low, counts x
)

// defineShifts makes d, a, i and d, a, x with the count in x's low quadword.
// Each entry is a mnemonic, the opcodes of those two forms, and options.
func defineShifts(entries ...string) mir.Op {
	return series(entries, func(_ int, entry string) mir.Op {
		words := strings.SplitN(entry, " ", 4)
		name, byImmediate, byVector, options := words[0], words[1], words[2], " "+words[3]
		return define(name, 0, "=H U Ib: 66.0F."+byImmediate+options, "=V H Wx: 66.0F."+byVector+options)
	})
}

// Shuffles.
var (
	PUNPCKLBW = defineRun("=V H W", 0, // the four of the high halves follow
		"punpcklbw 0F.60 "+narrow, "punpcklwd 0F.61 "+narrow, "punpckldq 0F.62 "+dwords, "punpcklqdq 0F.6C "+qwords,
		"punpckhbw 0F.68 "+narrow, "punpckhwd 0F.69 "+narrow, "punpckhdq 0F.6A "+dwords, "punpckhqdq 0F.6D "+qwords)
	PACKSSWB   = defineRun("=V H W", 0, "packsswb 0F.63 "+narrow)
	PACKSSDW   = defineRun("=V H W", 0, "packssdw 0F.6B "+dwords)
	PACKUSWB   = defineRun("=V H W", 0, "packuswb 0F.67 "+narrow, "packusdw 0F38.2B "+dwords4)
	PSHUFB     = defineRun("=V H W", 0, "pshufb 0F38.00 "+narrow3)
	PSHUFD     = defineRun("=V W Ib", 0, "pshufd 0F.70 "+dwords)
	PSHUFLW    = defineRun("=V W Ib", 0, "pshuflw F2.0F.70 "+narrow)
	PSHUFHW    = defineRun("=V W Ib", 0, "pshufhw F3.0F.70 "+narrow)
	PALIGNR    = defineRun("=V H W Ib", 0, "palignr 0F3A.0F "+narrow3) // d, high, low x, i
	VALIGND    = defineRun("=V H W Ib", 0, "valignd 0F3A.03 "+newDwords, "valignq 0F3A.03 "+newQwords)
	PBLENDW    = defineRun("=V H W Ib", 0, "pblendw 0F3A.0E size=xy sse4 vex")
	VPBLENDD   = defineRun("=V H W Ib", 0, "vpblendd 0F3A.02 size=xy vex")
	PBLENDVB   = defineBlend("pblendvb", "10", "4C")
	VPERM2I128 = defineRun("=V H W Ib", 0, "vperm2i128 0F3A.46 size=y vex")
	VSHUFI64X2 = defineRun("=V H W Ib", 0, "vshufi64x2 0F3A.43 size=yz evex1 bcst")
	VPERMB     = series([][]string{ // d, indices, x
		{"=V H W: 66.0F38.8D vbmi " + newBytes},
		{"=V H W: 66.0F38.8D " + newWords},
		{"=V H W: 66.0F38.36 size=yz vex evex bcst"},
		{"=V H W: 66.0F38.36 size=yz evex1 bcst", "=V W Ib: 66.0F3A.00 size=yz vex W1 evex1 bcst"},
	}, bySize("vperm", 0))
	VPERMT2B = defineRun("=V ^ H W", 0, // d, a, indices, x
		"vpermt2b 0F38.7D vbmi "+newBytes, "vpermt2w 0F38.7D "+newWords,
		"vpermt2d 0F38.7E "+newDwords, "vpermt2q 0F38.7E "+newQwords)
)

// bySize defines a series for bytes, words, doublewords and quadwords, from the forms of each.
func bySize(stem string, t traits) func(int, []string) mir.Op {
	return func(i int, forms []string) mir.Op { return define(stem+"bwdq"[i:i+1], t, forms...) }
}

// A lanePair is the suffixes of a short and a long element, and the argument that has the short ones.
type lanePair struct{ short, long, argument string }

var lanePairs = []lanePair{
	{"b", "w", "W/2"}, {"b", "d", "W/4"}, {"b", "q", "W/8"}, {"w", "d", "W/2"}, {"w", "q", "W/4"}, {"d", "q", "W/2"},
}

// Moves of elements and of pieces. The size is that of the longer vector.
var (
	PMOVZXBW = series(lanePairs, func(i int, p lanePair) mir.Op {
		return define("pmovzx"+p.short+p.long, 0, "=V "+p.argument+": 66.0F38."+hex(0x30+i)+" "+narrow4)
	})
	PMOVSXBW = series(lanePairs, func(i int, p lanePair) mir.Op {
		return define("pmovsx"+p.short+p.long, 0, "=V "+p.argument+": 66.0F38."+hex(0x20+i)+" "+narrow4)
	})
	VPMOVWB = series(lanePairs, func(i int, p lanePair) mir.Op {
		return define("vpmov"+p.long+p.short, 0, "="+p.argument+" V: F3.0F38."+hex(0x30+i)+" "+newBytes)
	})
	VPBROADCASTB = series([][]string{
		{"=V Wb: 66.0F38.78 vex " + newBytes, "=V Rd: 66.0F38.7A " + newBytes},
		{"=V Ww: 66.0F38.79 vex " + newBytes, "=V Rd: 66.0F38.7B " + newBytes},
		{"=V Wd: 66.0F38.58 vex " + newBytes, "=V Rd: 66.0F38.7C " + newBytes},
		{"=V Wq: 66.0F38.59 vex " + newWords, "=V Rq: 66.0F38.7C " + newWords},
	}, bySize("vpbroadcast", pure))
	VBROADCASTI128 = define("vbroadcasti128", pure, "=V Mx: 66.0F38.5A size=yz vex evex ename=vbroadcasti32x4")

	PINSRB = series([][]string{
		{"=V H Rd Ib: 66.0F3A.20" + element4, "=V H Mb Ib: 66.0F3A.20" + element4},
		{"=V H Rd Ib: 66.0F.C4" + element, "=V H Mw Ib: 66.0F.C4" + element},
		{"=V H Ed Ib: 66.0F3A.22" + element4},
		{"=V H Eq Ib: 66.0F3A.22 W1" + element4},
	}, bySize("pinsr", 0))
	PEXTRB = series([][]string{
		{"=Rd V Ib: 66.0F3A.14" + element4, "Mb V Ib: 66.0F3A.14" + element4},
		{"=Gd U Ib: 66.0F.C5" + element, "Mw V Ib: 66.0F3A.15" + element4},
		{"=Ed V Ib: 66.0F3A.16" + element4},
		{"=Eq V Ib: 66.0F3A.16 W1" + element4},
	}, bySize("pextr", 0))
	VINSERTI128   = define("vinserti128", 0, "=V H Wx Ib: 66.0F3A.38 size=yz vex evex ename=vinserti32x4")
	VINSERTI64X4  = define("vinserti64x4", 0, "=V H Wy Ib: 66.0F3A.3A size=z evex1")
	VEXTRACTI128  = define("vextracti128", 0, "=Wx V Ib: 66.0F3A.39 size=yz vex evex ename=vextracti32x4")
	VEXTRACTI64X4 = define("vextracti64x4", 0, "=Wy V Ib: 66.0F3A.3B size=z evex1")
	PMOVMSKB      = define("pmovmskb", 0, "=Gd U: 66.0F.D7 size=xy sse vex")
	PTEST         = define("ptest", writesFlags, "V W: 66.0F38.17 size=xy sse4 vex")
	// These are d, selector, m  or  m, selector, a.
	VPMASKMOVD = define("vpmaskmovd", 0, "=V H M: 66.0F38.8C size=xy vex", "M H V: 66.0F38.8E size=xy vex")
	VPMASKMOVQ = define("vpmaskmovq", 0, "=V H M: 66.0F38.8C size=xy vex W1", "M H V: 66.0F38.8E size=xy vex W1")
)

var laneOptions = [...]string{newBytes, newWords, newDwords, newQwords}

// Operations between vectors and masks.
var (
	VMOVDQU8 = series([]string{"8", "16", "32", "64"}, func(i int, bits string) mir.Op { // for moves under a mask
		return defineMove("vmovdqu"+bits, []string{"F2.0F.", "F3.0F."}[i/2], "6F", "7F", laneOptions[i%2])
	})
	// VPBLENDMB d, a, x, Under(k) is x where k is set, else a.
	VPBLENDMB = defineLanes("vpblendm#", 0, "=V H W: 66.0F38.", "66", "64")
	// Of the immediates of VPCMPB, 0 is ==, 1 <, 2 <=, 4 !=, 5 >=, 6 >.
	VPCMPB    = defineLanes("vpcmp#", 0, "=K H W Ib: 66.0F3A.", "3F", "1F")
	VPCMPUB   = defineLanes("vpcmpu#", 0, "=K H W Ib: 66.0F3A.", "3E", "1E")
	VPTESTMB  = defineLanes("vptestm#", commutes, "=K H W: 66.0F38.", "26", "27")
	VPTESTNMB = defineLanes("vptestnm#", commutes, "=K H W: F3.0F38.", "26", "27")
	VPMOVM2B  = defineLanes("vpmovm2#", 0, "=V P: F3.0F38.", "28 nomask", "38 nomask")
	VPMOVB2M  = defineLanes("vpmov#2m", 0, "=K U: F3.0F38.", "29 nomask", "39 nomask")
)

// defineLanes makes a series whose name has b, w, d and q for its #. Bytes and words end the form
// with one opcode, the longer elements with another. Only a memory argument can be broadcast.
func defineLanes(name string, t traits, form, short, long string) mir.Op {
	return series([]string{short, short, long, long}, func(i int, opcode string) mir.Op {
		options := laneOptions[i]
		if !strings.Contains(form, "W") {
			options = laneOptions[i%2]
		}
		return define(strings.Replace(name, "#", "bwdq"[i:i+1], 1), t, form+opcode+" "+options)
	})
}

// Operations on masks of 1, 2, 4 or 8 bytes. They tell their size by their prefix and W.
var (
	KMOV = defineMask("kmov", pure, func(i int) []string {
		register := "dddq"[i : i+1]
		general := []string{"66.0F.", "0F.", "F2.0F.", "F2.0F."}[i]
		return []string{
			"=K Q: " + maskOpcode(i, "90"), "M K: " + maskOpcode(i, "91"),
			"=K R" + register + ": " + general + "92" + wideIf(i == 3),
			"=G" + register + " P: " + general + "93" + wideIf(i == 3),
		}
	})
	KAND   = defineMask("kand", 0, maskForm("=K N P", "41 L1"))
	KANDN  = defineMask("kandn", 0, maskForm("=K N P", "42 L1"))
	KOR    = defineMask("kor", 0, maskForm("=K N P", "45 L1"))
	KXOR   = defineMask("kxor", 0, maskForm("=K N P", "47 L1"))
	KXNOR  = defineMask("kxnor", 0, maskForm("=K N P", "46 L1"))
	KADD   = defineMask("kadd", 0, maskForm("=K N P", "4A L1"))
	KUNPCK = define("kunpck", 0, "=K N P: 66.0F.4B vex v4 L1 size=w name=kunpckbw", // d, high, low; the size is d's
		"=K N P: 0F.4B vex v4 L1 size=d name=kunpckwd", "=K N P: 0F.4B vex v4 L1 size=q name=kunpckdq")
	KNOT    = defineMask("knot", 0, maskForm("=K P", "44"))
	KSHIFTL = defineMask("kshiftl", 0, maskShift(0x32))
	KSHIFTR = defineMask("kshiftr", 0, maskShift(0x30))
	KORTEST = defineMask("kortest", writesFlags, maskForm("K P", "98"))
	KTEST   = defineMask("ktest", writesFlags, maskForm("K P", "99"))
)

// defineMask makes one operation, from its forms for masks of 1<<i bytes.
func defineMask(name string, t traits, formsAt func(i int) []string) mir.Op {
	var forms []string
	for i, suffix := range []string{"b", "w", "d", "q"} {
		for _, form := range formsAt(i) {
			forms = append(forms, form+" vex v4 sized size="+suffix+" name="+name+suffix)
		}
	}
	return define(name, t, forms...)
}

func maskForm(params, opcode string) func(int) []string {
	return func(i int) []string { return []string{params + ": " + maskOpcode(i, opcode)} }
}

func maskShift(opcode int) func(int) []string {
	return func(i int) []string { return []string{"=K P Ib: 66.0F3A." + hex(opcode+i/2) + wideIf(i%2 == 1)} }
}

func maskOpcode(i int, opcode string) string {
	return []string{"66.0F.", "0F."}[i%2] + opcode + wideIf(i >= 2)
}

func wideIf(isWide bool) string {
	if isWide {
		return " W1"
	}
	return ""
}
