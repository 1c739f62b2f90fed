package x86

import (
	"strings"
	"sync"

	"pablo/regalloc/mir"
)

// These operations are reached by name, mostly from intrinsics. Few programs have any, so their rows
// are read when the first is wanted.
//
// A row is "name traits|form|form". It stands for a family: see expand. The mnemonic is the name up to
// its dot. An operation called .low takes the upper lanes of its result from its first source.

// Options that vary within a family of two, for elements of 4 and 8 bytes, or of four, from bytes up.
const (
	scalarPair = " {evex,evex1}"
	packedPair = " size=xyz bcst {evex,evex1}"
	everyLane  = " size=xyz {evex,evex1,evex,evex1}"
	laneUnit   = " unit={1,2,4,8}"
	newVEX     = " size=xy vex "
)

var extensionRows = [...]string{
	// SSE to SSE4.2.
	"{rcp,rsqrt}ps|=V W: 0F.{53,52} " + noEVEX,
	"{rcp,rsqrt}ss.low|=V H Wd: F3.0F.{53,52} sse vex",
	"[add,mul,sqrt]{ss,sd}.low|=V H W{d,q}: {F3,F2}.0F.[58,59,51] sse vex er" + scalarPair,
	"round{ss,sd}.low|=V H W{d,q} Ib: 66.0F3A.{0A,0B} sse4 vex",
	"cvt{ss2sd,sd2ss}.low|=V H W{d,q}: {F3,F2}.0F.5A sse vex {sae,er}" + scalarPair,
	"comi{ss,sd} flags|V W{d,q}: {,66.}0F.2F sse vex nomask" + scalarPair,
	"cvtps2dq|=V W: 66.0F.5B er " + dwords,
	"cvtpd2dq@|=V/2 W: F2.0F.E6 size=xyz sse vex evex1 er",
	"[addsub,hadd,hsub]{ps,pd}|=V H W: {F2,66}.0F.[D0,7C,7D] needs=sse3 " + noEVEX,
	"{phaddw,phaddd,phaddsw,phsubw,phsubd,phsubsw}|=V H W: 66.0F38.{01,02,03,05,06,07} ssse3 " + noEVEX,
	"psign{b,w,d}|=V H W: 66.0F38.{08,09,0A} ssse3 " + noEVEX,
	"{dpps,dppd,mpsadbw}|=V H W Ib: 66.0F3A.{40,41,42} size={xy,x,xy} sse4 vex",
	"phminposuw|=V W: 66.0F38.41 size=x sse4 vex",
	"pcmpestr{m,i} flags|={xmm0,rcx} V rax W rdx Ib: 66.0F3A.{60,61} size=x sse vex v2",
	"pcmpistr{m,i} flags|={xmm0,rcx} V W Ib: 66.0F3A.{62,63} size=x sse vex v2",
	"maskmovdqu|V U rdi: 66.0F.F7 size=x sse vex",
	"movnti%|M G: 0F.C3 size=dq",

	// The state of the processor, and its caches.
	"{ld,st}mxcsr|Md: 0F.AE/{2,3} sse vex",
	"{clflush,clflushopt,clwb}|Mb: {,66.,66.}0F.AE/{7,7,6}",
	"{fxsave,fxrstor}[,64]|Mb: 0F.AE/{0,1} [,W1]",
	"{xsave,xrstor,xsaveopt,xsavec}[,64]|Mb rdx rax: 0F.{AE/4,AE/5,AE/6,C7/4} [,W1]",
	"{xgetbv,rdpmc}|=rax =rdx rcx: 0F.{01+D0,33}",
	"emms|: 0F.77",
	"rdtscp|=rax =rdx =rcx: 0F.01+F9",
	"{rdrand,rdseed} flags|=R: 0F.C7/{6,7} size=wdq",
	"{monitor,mwait}|{rax rcx rdx,rcx rax}: 0F.01+{C8,C9} needs=sse3",

	// AVX, AVX2, FMA and F16C.
	"vpermil{ps,pd}|=V H W: 66.0F38.{0C,0D} vex needs=avx" + packedPair + "|=V W Ib: 66.0F3A.{04,05} vex needs=avx" +
		packedPair,
	"vinsertf128|=V H Wx Ib: 66.0F3A.18 size=y vex avx1",
	"vextractf128|=Wx V Ib: 66.0F3A.19 size=y vex avx1",
	"vtest{ps,pd} flags|V W: 66.0F38.{0E,0F}" + newVEX + "needs=avx",
	"vmaskmov{ps,pd}|=V H M: 66.0F38.{2C,2D}" + newVEX + "needs=avx|M H V: 66.0F38.{2E,2F}" + newVEX + "needs=avx",
	"vpgather{dd,dq,qd,qq}|=V{,,/2,} =h ^ X{,/2,,} H{,,/2,}: 66.0F38.{90,90,91,91} {,W1,,W1}" + newVEX +
		"|=V{,,/2,} =k ^ X{,/2,,}: 66.0F38.{90,90,91,91} unit={4,8,4,8}" + everyLane,
	"vf[madd,msub,nmadd,nmsub]213{ss,sd,ps,pd} commutes|=V ^ H W{d,q,,}: 66.0F38.{[A9,AB,AD,AF],[A9,AB,AD,AF]," +
		"[A8,AA,AC,AE],[A8,AA,AC,AE]}" + fused,
	"vf[madd,msub,nmadd,nmsub]231{ss,sd,ps,pd}|=V ^ H W{d,q,,}: 66.0F38.{[B9,BB,BD,BF],[B9,BB,BD,BF]," +
		"[B8,BA,BC,BE],[B8,BA,BC,BE]}" + fused,
	"vfm[addsub213,subadd213,addsub231,subadd231]{ps,pd}|=V ^ H W: 66.0F38.[A6,A7,B6,B7] vex needs=fma er {,W1}" +
		packedPair,
	"vcvtph2ps|=V W/2: 66.0F38.13 size=xyz vex evex needs=f16c sae",
	"vcvtps2ph|=W/2 V Ib: 66.0F3A.1D size=xyz vex evex needs=f16c",

	// Cryptography, and arithmetic in fields.
	"aes{enc,enclast,dec,declast}|=V H W: 66.0F38.{DC,DD,DE,DF} size=xyz sse vex evex nomask needs=vaes" +
		"|=V H W: 66.0F38.{DC,DD,DE,DF} size=x sse vex needs=aes",
	"aes{imc,keygenassist}|=V W{, Ib}: 66.{0F38.DB,0F3A.DF} size=x sse vex needs=aes",
	"pclmulqdq|=V H W Ib: 66.0F3A.44 size=xyz sse vex evex nomask needs=vpclmulqdq" +
		"|=V H W Ib: 66.0F3A.44 size=x sse vex needs=pclmul",
	"sha{1nexte,1msg1,1msg2,256msg1,256msg2}|=V ^ W: 0F38.{C8,C9,CA,CC,CD} size=x needs=sha",
	"sha{1rnds4,256rnds2}|=V ^ W {Ib,xmm0}: {0F3A.CC,0F38.CB} size=x needs=sha",
	"gf2p8affine{,inv}qb|=V H W Ib: 66.0F3A.{CE,CF} needs=gfni vex1 " + qwords,
	"gf2p8mulb|=V H W: 66.0F38.CF needs=gfni " + narrow,

	// AVX-512: floats.
	"v[getexp,rcp14,rsqrt14]{ps,pd}|=V W: 66.0F38.[42 sae,4C,4E]" + packedPair,
	"v[getexp,rcp14,rsqrt14,scalef]{ss,sd}|=V H W{d,q}: 66.0F38.[43 sae,4D,4F,2D er]" + scalarPair,
	"vscalef{ps,pd}|=V H W: 66.0F38.2C er" + packedPair,
	"v[getmant,reduce,rndscale]{ps,pd}|=V W Ib: 66.0F3A.{[26,56,08],[26,56,09]} sae" + packedPair,
	"v[getmant,reduce,rndscale,range]{ss,sd}|=V H W{d,q} Ib: 66.0F3A.{[27,57,0A,51],[27,57,0B,51]} sae" + scalarPair,
	"vrange{ps,pd}|=V H W Ib: 66.0F3A.50 sae" + packedPair,
	"vfixupimm{ps,pd}|=V ^ H W Ib: 66.0F3A.54 sae" + packedPair,
	"vfixupimm{ss,sd}|=V ^ H W{d,q} Ib: 66.0F3A.55 sae" + scalarPair,
	"vfpclass{ps,pd}|=K U Ib: 66.0F3A.66 size=xyz" + scalarPair,
	"vfpclass{ss,sd}|=K W{d,q} Ib: 66.0F3A.67" + scalarPair,

	// AVX-512: conversions.
	"vcvt{,t}ps2udq|=V W: 0F.{79 er,78 sae} " + newDwords,
	"vcvt{,t}pd2udq@|=V/2 W: 0F.{79 er,78 sae} " + newWords,
	"vcvt{ps2qq,ps2uqq,tps2qq,tps2uqq}|=V W/2: 66.0F.{7B er,79 er,7A sae,78 sae} " + newBytes,
	"vcvt{pd2qq,pd2uqq,tpd2uqq}|=V W: 66.0F.{7B er,79 er,78 sae} " + newQwords,
	"vcvtu{dq2ps,qq2pd}|=V W: {F2,F3}.0F.7A er" + packedPair,
	"vcvtudq2pd|=V W/2: F3.0F.7A " + newBytes,
	"vcvt{,u}qq2ps@|=V/2 W: {0F.5B,F2.0F.7A} er " + newWords,
	"vcvt{ss,sd}2usi|=G W{d,q}: {F3,F2}.0F.79 size=dq evex nomask er",
	"[cvt,vcvtu]si2{ss,sd}%.low|=V H E: {F3,F2}.0F.[2A sse vex,7B] size={dq,q} evex nomask er",
	"vpmov[s,us]{wb,db,qb,dw,qw,qd}|=W/{2,4,8,2,4,2} V: F3.0F38.[2,1]{0,1,2,3,4,5} " + newBytes,

	// AVX-512: integers and shuffles.
	"vp{and,andn,or,xor}d {commutes,,commutes,commutes}|=V H W: 66.0F.{DB,DF,EB,EF} " + newDwords,
	"vpconflict{d,q}|=V W: 66.0F38.C4" + packedPair,
	"vpopcnt{b,w,d,q}|=V W: 66.0F38.{54,54,55,55} needs=avx512{bitalg,bitalg,vpopcntdq,vpopcntdq}" + everyLane,
	"vpshufbitqmb|=K H W: 66.0F38.8F needs=avx512bitalg " + newBytes,
	"vdbpsadbw|=V H W Ib: 66.0F3A.42 " + newBytes,
	"vpmultishiftqb|=V H W: 66.0F38.83 vbmi " + newQwords,
	"vprorv{d,q}|=V H W: 66.0F38.14" + packedPair,
	"vpsh{ldvw,ldvd,rdvw,rdvd,rdvq}|=V ^ H W: 66.0F38.{70,71,72,73,73} vbmi2 size=xyz evex{1,,1,,1}",
	"vpermi2{b,w,d,q}|=V ^ H W: 66.0F38.{75 vbmi,75,76,76}" + everyLane,
	"vpcompress{b,w,d,q}|=W V: 66.0F38.{63 vbmi2,63 vbmi2,8B,8B}" + everyLane + laneUnit,
	"vpexpand{b,w,d,q}|=V W: 66.0F38.{62 vbmi2,62 vbmi2,89,89}" + everyLane + laneUnit,
	"vpscatter{dd,dq,qd,qq}|=k X{,/2,,} V{,,/2,}: 66.0F38.{A0,A0,A1,A1} unit={4,8,4,8}" + everyLane,
	"vpdp{busd,busds,wssd,wssds}|=V ^ H W: 66.0F38.{50,51,52,53} needs=avx512vnni " + newDwords +
		"|=V ^ H W: 66.0F38.{50,51,52,53}" + newVEX + "namevex needs=avxvnni",
	"vpmadd52{l,h}uq|=V ^ H W: 66.0F38.{B4,B5} needs=avx512ifma " + newQwords +
		"|=V ^ H W: 66.0F38.{B4,B5}" + newVEX + "W1 namevex needs=avxifma",
	"vshufi32x4|=V H W Ib: 66.0F3A.43 size=yz evex bcst",
	"vinserti{64x2,32x8}|=V H W{x,y} Ib: 66.0F3A.{38,3A} size={yz,z} {evex1,evex}",
	"vextracti{64x2,32x8}|=W{x,y} V Ib: 66.0F3A.{39,3B} size={yz,z} {evex1,evex}",
	"vbroadcasti{64x2,32x8,64x4}|=V M{x,y,y}: 66.0F38.{5A,5B,5B} size={yz,z,z} {evex1,evex,evex1}",
}

const fused = " vex needs=fma er {evex,evex1 W1,evex size=xyz bcst,evex1 W1 size=xyz bcst}"

// expand calls visit for each member of a family, with its place among the square brackets. All lists in
// square brackets advance together, and within each of their steps, all lists in braces do.
func expand(family string, visit func(member string, step int)) {
	for step, outer := range alternatives(family, "[", "]") {
		for _, member := range alternatives(outer, "{", "}") {
			visit(member, step)
		}
	}
}

func alternatives(text, open, end string) []string {
	var members []string
	for {
		before, rest, found := strings.Cut(text, open)
		var list string
		list, text, _ = strings.Cut(rest, end)
		choices := splitList(list)
		if members == nil {
			members = make([]string, len(choices))
		}
		for i := range members {
			if members[i] += before; found {
				members[i] += choices[i]
			}
		}
		if !found {
			return members
		}
	}
}

// splitList cuts text at the commas that are not in braces.
func splitList(text string) []string {
	var items []string
	start, inBraces := 0, false
	for i := range len(text) {
		if c := text[i]; c == ',' && !inBraces {
			items, start = append(items, text[start:i]), i+1
		} else if c == '{' || c == '}' {
			inBraces = c == '{'
		}
	}
	return append(items, text[start:])
}

// firstExtension is where the table keeps room for the extensions. Its length never changes after
// initialization, as other goroutines may be reading it while that room is filled.
var firstExtension mir.Op

func init() { firstExtension, table = mir.Op(len(table)), table[:cap(table)] }

// defineExtensions fills their rows, once, and gives the end of the table.
var defineExtensions = sync.OnceValue(func() mir.Op {
	op := firstExtension
	for _, row := range extensionRows {
		expand(row, func(member string, _ int) {
			cells := strings.Split(member, "|")
			name, trait, _ := strings.Cut(cells[0], " ")
			mnemonic, variant, isVariant := strings.Cut(name, ".")
			defineAs(op, mnemonic, traitNames[trait], cells[1:]...)
			if isVariant {
				table[op].name += "." + variant
			}
			op++
		})
	}
	return op
})

var traitNames = map[string]traits{"flags": writesFlags, "commutes": commutes}

// Named is the operation that has a name. It panics if there is none.
func Named(name string) mir.Op {
	op, ok := LookupOp(name)
	if !ok {
		panic("x86: the table has no " + name)
	}
	return op
}

// ComparesStrings reports whether op is one of SSE4.2's, which give both a result and flags.
func ComparesStrings(op mir.Op) bool {
	return op >= firstExtension && strings.HasPrefix(table[op].name, "pcmp")
}
