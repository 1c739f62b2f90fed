package x86

// A row reads "name|operation|results = parameters|options". The name is LLVM's, after "llvm.x86.". Rows
// are families, as in extensionRows. Square brackets step through vectors of 16, 32 and 64 bytes. A name
// with a - in it does not exist.
//
//	C H D Q S R   a vector of bytes, words, doublewords, quadwords, floats or doubles; V is any of them.
//	              After it, 2 4 or 8 is a share of the length, and x is 16 bytes. None is shorter.
//	c h w l f d   a scalar of those kinds
//	K             a vector of I1; Kc and Kw are integers that the instruction leaves in a mask register
//	F             the condition that the option "if" names
//	L             a quadword that comes as two halves
//	p             the address of the memory operand
//	n             a count for all lanes
//	i             the immediate
//	r s           a rounding mode, and whether to raise no exception; of vectors, only the longest have them
//	k z           a mask; outside it, lanes are zero for z, and for k those of ~ or of the first source
//
// The options are those of Intrinsic.setOption.

// The parts of names that tell the length.
const (
	regular  = "[sse2,avx2,avx512]."
	longest  = "[,,.512]"
	lengths  = ".[128,256,512]"
	only512  = ".[-,-,512]"
	floatSSE = "[{sse,sse2},avx,avx512]."
)

var intrinsicRows = [...]string{
	// Floats, from SSE on.
	floatSSE + "min.{ps,pd}[,.256,.512]|min{ps,pd}|{S,R} = {S S,R R} s|halves",
	floatSSE + "max.{ps,pd}[,.256,.512]|max{ps,pd}|{S,R} = {S S,R R} s|halves",
	"[{sse,sse2},avx].cmp.{ps,pd}[,.256]|cmp{ps,pd}|{S,R} = {S S,R R} i|halves",
	"sse.{min,max,cmp}.ss|{min,max,cmp}ss|S = S S {,,i}",
	"sse2.{min,max,cmp}.sd|{min,max,cmp}sd|R = R R {,,i}",
	"[sse,avx].{rcp,rsqrt}.ps[,.256]|{rcp,rsqrt}ps|S = S|halves",
	"sse.{rcp,rsqrt}.ss|{rcp,rsqrt}ss.low|S = S|order=00",
	"sse.comi" + relations + ".ss|comiss|F = S S|" + relationOptions,
	"sse.ucomi" + relations + ".ss|ucomiss|F = S S|" + relationOptions,
	"sse2.comi" + relations + ".sd|comisd|F = R R|" + relationOptions,
	"sse2.ucomi" + relations + ".sd|ucomisd|F = R R|" + relationOptions,
	"[sse3,avx].{addsub,hadd,hsub}.ps[,.256]|{addsub,hadd,hsub}ps|S = S S|halves",
	"[sse3,avx].{addsub,hadd,hsub}.pd[,.256]|{addsub,hadd,hsub}pd|R = R R|halves",
	"[sse41,avx].round.{ps,pd}[,.256]|round{ps,pd}|{S = S,R = R} i|halves",
	"sse41.round.{ss,sd}|round{ss,sd}.low|{S = S S,R = R R} i",
	"[sse41.dpps,avx.dp.ps.256]|dpps|S = S S i|halves",
	"sse41.{dppd,insertps}|{dppd,insertps}|{R = R R,S = S S} i",
	"[sse41.blendv,avx.blendv.]{ps,pd}[,.256]|blendv{ps,pd}|{S = S S S,R = R R R}|halves",
	"[avx,avx,avx512].vpermilvar.{ps,pd}[,.256,.512]|vpermil{ps,pd}|{S = S D,R = R Q}|halves",
	"avx.vtest{z,c,nzc}.ps[,.256]|vtestps|F = S S|if={e halves,b halves,a}",
	"avx.vtest{z,c,nzc}.pd[,.256]|vtestpd|F = R R|if={e halves,b halves,a}",
	"[fma,fma,avx512].vfmaddsub.{ps,pd}[,.256,.512]|vfmaddsub213{ps,pd}|{S = S S S,R = R R R} r|halves alternates",

	// Conversions, likewise.
	"[sse2.cvt{,t},avx.cvt{,t}.]ps2dq[,.256]|cvt{,t}ps2dq|D = S|halves",
	"[sse2.cvt{,t},avx.cvt{,t}.]pd2dq[,.256]|cvt{,t}pd2dq|D2 = R|halves",
	"[sse2.cvtpd2ps,avx.cvt.pd2.ps.256]|cvtpd2ps|S2 = R|halves",
	"sse2.cvtsd2ss|cvtsd2ss.low|S = S R",
	"sse.cvt{,t,,t}ss2si{,,64,64}|cvt{,t,,t}ss2si|{w,w,l,l} = S|size={4,4,8,8}",
	"sse2.cvt{,t,,t}sd2si{,,64,64}|cvt{,t,,t}sd2si|{w,w,l,l} = R|size={4,4,8,8}",
	"vcvtph2ps.[128,256]|vcvtph2ps|S = H2",
	"{fnstcw,fldcw}|{fnstcw,fldcw}|= p",
	"vcvtps2ph.[128,256]|vcvtps2ph|H2 = S i|halves",

	// Integers, from SSE2 on.
	regular + "{psll,psrl,psra}i.w" + longest + "|{psll,psrl,psra}w|H = H n",
	regular + "{psll,psrl,psra}i.d" + longest + "|{psll,psrl,psra}d|D = D n",
	regular + "{psll,psrl}i.q" + longest + "|{psll,psrl}q|Q = Q n",
	regular + "{psll,psrl,psra}.w" + longest + "|{psll,psrl,psra}w|H = H Hx",
	regular + "{psll,psrl,psra}.d" + longest + "|{psll,psrl,psra}d|D = D Dx",
	regular + "{psll,psrl}.q" + longest + "|{psll,psrl}q|Q = Q Qx",
	"avx512.psra{i,}.q" + lengths + "|vpsraq|Q = Q {n,Qx}",
	"[avx2,avx2,avx512].{psll,psrl,psra}v.d[,.256,.512]|v{psll,psrl,psra}vd|D = D D",
	"[avx2,avx2,avx512].{psll,psrl}v.q[,.256,.512]|v{psll,psrl}vq|Q = Q Q",
	"avx512.{psllv.w,psrlv.w,psrav.w,psrav.q}" + lengths + "|vps{llvw,rlvw,ravw,ravq}|{H = H H,H = H H,H = H H,Q = Q Q}",
	regular + "pack{sswb,uswb,ssdw}[.128,,.512]|pack{sswb,uswb,ssdw}|{C = H H,C = H H,H = D D}",
	"[sse41,avx2,avx512].packusdw" + longest + "|packusdw|H = D D",
	regular + "psad.bw" + longest + "|psadbw|Q = C C",
	regular + "pmadd[.wd,.wd,w.d.512]|pmaddwd|D = H H",
	"[ssse3.pmadd.ub.sw.128,avx2.pmadd.ub.sw,avx512.pmaddubs.w.512]|pmaddubsw|H = C C",
	"[ssse3,avx2,avx512].{pmul.hr.sw,pshuf.b}[.128,,.512]|{pmulhrsw,pshufb}|{H = H H,C = C C}",
	"[ssse3,avx2].ph{add.w,add.sw,sub.w,sub.sw}[.128,]|ph{addw,addsw,subw,subsw}|H = H H",
	"[ssse3,avx2].ph{add,sub}.d[.128,]|ph{add,sub}d|D = D D",
	"[ssse3,avx2].psign.{b,w,d}[.128,]|psign{b,w,d}|{C = C C,H = H H,D = D D}",
	"[sse41,avx2].{pblendvb,mpsadbw}|{pblendvb,mpsadbw}|{C = C C C,H = C C i}",
	"sse41.phminposuw|phminposuw|H = H",
	"[sse41,avx].ptest{z,c,nzc}[,.256]|ptest|F = Q Q|if={e halves,b halves,a}",
	"sse42.pcmpistr{i,m}128|pcmpistr{i,m}|{w,C} = C C i",
	"sse42.pcmpestr{i,m}128|pcmpestr{i,m}|{w,C} = C w C w i",
	"sse42.pcmpistri{a,c,o,s,z}128|pcmpistri|F = C C i|discards if={a,b,o,s,e}",
	"sse42.pcmpestri{a,c,o,s,z}128|pcmpestri|F = C w C w i|discards if={a,b,o,s,e}",
	"[-,avx2.perm{d,ps},avx512.permvar.{si,sf}.512]|vpermd|{D = D,S = S} D|order=10",

	// General registers.
	"sse42.crc32.{32.8,32.16,32.32,64.64}|crc32|{w = w c,w = w h,w = w w,l = l l}|size={1,2,4,8}",
	"bmi.{bzhi,bextr,pdep,pext}.32|{bzhi,bextr,pdep,pext}|w = w w|size=4",
	"bmi.{bzhi,bextr,pdep,pext}.64|{bzhi,bextr,pdep,pext}|l = l l|size=8",

	// Effects.
	"{sse2.lfence,sse.sfence,sse2.pause,mmx.emms}|{lfence,sfence,pause,emms}|=",
	"{sse.ldmxcsr,sse.stmxcsr,sse2.clflush,clflushopt,clwb}|{ldmxcsr,stmxcsr,clflush,clflushopt,clwb}|= p",
	"fx{save,rstor,save64,rstor64}|fx{save,rstor,save64,rstor64}|= p",
	"x{save,rstor,saveopt,savec}|x{save,rstor,saveopt,savec}|= p w w",
	"x{save,rstor,saveopt,savec}64|x{save,rstor,saveopt,savec}64|= p w w",
	"{rdtsc,rdtscp,xgetbv,rdpmc}|{rdtsc,rdtscp,xgetbv,rdpmc}|L {=,w =,= w,= w}|effect",
	"rdrand.{16,32,64}|rdrand|{h,w,l} F =|effect if=b size={2,4,8}",
	"rdseed.{16,32,64}|rdseed|{h,w,l} F =|effect if=b size={2,4,8}",
	"sse3.{monitor,mwait}|{monitor,mwait}|= {l,} w w",
	"sse2.maskmov.dqu|maskmovdqu|= C C l",
	// LLVM has no names for these: they are stores that are marked nontemporal.
	"movnt.[16,32,64]|movntdq|= p V|halves",
	"movnt.{4,8}|movnti|= p {w,l}|size={4,8}",

	// Cryptography, and arithmetic in fields.
	"aesni.aes{enc,enclast,dec,declast}[,.256,.512]|aes{enc,enclast,dec,declast}|Q = Q Q",
	"aesni.aes{imc,keygenassist}|aes{imc,keygenassist}|Q = Q {,i}",
	"pclmulqdq[,.256,.512]|pclmulqdq|Q = Q Q i|halves",
	"sha{1nexte,1msg1,1msg2,1rnds4}|sha{1nexte,1msg1,1msg2,1rnds4}|D = D D {,,,i}",
	"sha256{msg1,msg2,rnds2}|sha256{msg1,msg2,rnds2}|D = D D {,,D}",
	"vgf2p8{affineqb,affineinvqb,mulb}" + lengths + "|gf2p8{affineqb,affineinvqb,mulb}|C = C C {i,i,}|halves",

	// AVX-512: floats.
	"avx512.{add,sub,mul,div,sqrt}.ps" + only512 + "|{add,sub,mul,div,sqrt}ps|S = S {S,S,S,S,} r",
	"avx512.{add,sub,mul,div,sqrt}.pd" + only512 + "|{add,sub,mul,div,sqrt}pd|R = R {R,R,R,R,} r",
	"avx512.mask.{add,sub,mul,div,min,max}.ss.round|{addss.low,subss,mulss.low,divss,minss,maxss}|S = S S ~ k {r,r,r,r,s,s}",
	"avx512.mask.{add,sub,mul,div,min,max}.sd.round|{addsd.low,subsd,mulsd.low,divsd,minsd,maxsd}|R = R R ~ k {r,r,r,r,s,s}",
	"avx512.mask.sqrt.{ss,sd}|sqrt{ss,sd}.low|" + twoFloats + " ~ k r",
	"avx512.vfmadd.{ps,pd}" + only512 + "|vfmadd213{ps,pd}|{S = S S S,R = R R R} r|fused",
	"avx512.vfmadd.{f32,f64}|vfmadd213{ss,sd}|{f = f f f,d = d d d} r|fused",
	"avx512.mask.cmp.{ps,pd}" + lengths + "|cmp{ps,pd}|K = {S S,R R} i k s",
	"avx512.mask.cmp.{ss,sd}|cmp{ss,sd}|Kc = {S S,R R} i k s",
	"avx512.vcomi.{ss,sd}|cmp{ss,sd}|Kw = {S S,R R} i s",
	"avx512.fpclass.{ps,pd}" + lengths + "|vfpclass{ps,pd}|K = {S,R} i",
	"avx512.mask.fpclass.{ss,sd}|vfpclass{ss,sd}|Kc = {S,R} i k",
	"avx512.{rcp14,rsqrt14,mask.getexp}.ps" + lengths + "|v{rcp14,rsqrt14,getexp}ps|S = S ~ k {,,s}",
	"avx512.{rcp14,rsqrt14,mask.getexp}.pd" + lengths + "|v{rcp14,rsqrt14,getexp}pd|R = R ~ k {,,s}",
	"avx512.{rcp14,rsqrt14,mask.getexp,mask.scalef}.ss|v{rcp14,rsqrt14,getexp,scalef}ss|S = S S ~ k {,,s,r}",
	"avx512.{rcp14,rsqrt14,mask.getexp,mask.scalef}.sd|v{rcp14,rsqrt14,getexp,scalef}sd|R = R R ~ k {,,s,r}",
	"avx512.mask.scalef.{ps,pd}" + lengths + "|vscalef{ps,pd}|" + twoFloats + " ~ k r",
	"avx512.mask.{getmant,reduce,rndscale,range}.ps" + lengths + "|v{getmant,reduce,rndscale,range}ps|S = S {,,,S} i ~ k s",
	"avx512.mask.{getmant,reduce,rndscale,range}.pd" + lengths + "|v{getmant,reduce,rndscale,range}pd|R = R {,,,R} i ~ k s",
	"avx512.mask.getmant.{ss,sd}|vgetmant{ss,sd}|" + twoFloats + " i ~ k s",
	"avx512.mask.{reduce,rndscale,range}.ss|v{reduce,rndscale,range}ss|S = S S ~ k i s",
	"avx512.mask.{reduce,rndscale,range}.sd|v{reduce,rndscale,range}sd|R = R R ~ k i s",
	"avx512.mask{,z}.fixupimm.ps" + lengths + "|vfixupimmps|S = S S D i {k,z} s",
	"avx512.mask{,z}.fixupimm.pd" + lengths + "|vfixupimmpd|R = R R Q i {k,z} s",
	"avx512.mask{,z}.fixupimm.ss|vfixupimmss|S = S S D i {k,z} s",
	"avx512.mask{,z}.fixupimm.sd|vfixupimmsd|R = R R Q i {k,z} s",

	// AVX-512: conversions.
	"avx512.mask.cvt{,t,,t}ps2{,,u,u}dq" + lengths + "|{,,v,v}cvt{,t,,t}ps2{,,u,u}dq|D = S ~ k {r,s,r,s}",
	"avx512.mask.cvt{,t,,t}pd2{,,u,u}dq" + lengths + "|{,,v,v}cvt{,t,,t}pd2{,,u,u}dq|D2 = R ~ k {r,s,r,s}",
	"avx512.mask.cvt{,t,,t}ps2{,,u,u}qq" + lengths + "|vcvt{,t,,t}ps2{,,u,u}qq|Q = S2 ~ k {r,s,r,s}",
	"avx512.mask.cvt{,t,,t}pd2{,,u,u}qq" + lengths + "|vcvt{,t,,t}pd2{,,u,u}qq|Q = R ~ k {r,s,r,s}",
	"avx512.mask.cvtpd2ps[,-,.512]|cvtpd2ps|S2 = R ~ k r",
	"avx512.mask.{cvtps2pd,vcvtph2ps}" + only512 + "|{cvtps2pd,vcvtph2ps}|{R = S2,S = H2} ~ k s",
	"avx512.mask.vcvtps2ph" + lengths + "|vcvtps2ph|H2 = S i ~ k",
	"avx512.mask.cvt{,u}qq2ps.128|vcvt{,u}qq2ps|S = Q ~ k",
	"avx512.mask.cvt{sd2ss,ss2sd}.round|cvt{sd2ss,ss2sd}.low|{S = S R ~ k r,R = R S ~ k s}",
	"[-,-,avx512].{s,u}itofp.round.v16f32.v16i32|{cvt,vcvtu}dq2ps|S = D r",
	"[-,-,avx512].{s,u,s,u}itofp.round.v8f{32,32,64,64}.v8i64|vcvt{,u,,u}qq2{ps,ps,pd,pd}|{S2,S2,R,R} = Q r",
	"avx512.cvtsi2{ss32,ss64,sd64}|cvtsi2{ss,ss,sd}.low|{S = S w,S = S l,R = R l} r|size={4,8,8}",
	"avx512.cvtusi{2ss,642ss,642sd}|vcvtusi2{ss,ss,sd}.low|{S = S w,S = S l,R = R l} r|size={4,8,8}",
	"avx512.vcvtss2{si32,si64,usi32,usi64}|{,,v,v}cvtss2{,,u,u}si|{w,l,w,l} = S r|size={4,8,4,8}",
	"avx512.vcvtsd2{si32,si64,usi32,usi64}|{,,v,v}cvtsd2{,,u,u}si|{w,l,w,l} = R r|size={4,8,4,8}",
	"avx512.cvttss2{si,si64,usi,usi64}|{,,v,v}cvttss2{,,u,u}si|{w,l,w,l} = S s|size={4,8,4,8}",
	"avx512.cvttsd2{si,si64,usi,usi64}|{,,v,v}cvttsd2{,,u,u}si|{w,l,w,l} = R s|size={4,8,4,8}",
	"avx512.mask.pmov." + narrowings + lengths + "|vpmov" + narrowings + narrowed,
	"avx512.mask.pmovs." + narrowings + lengths + "|vpmovs" + narrowings + narrowed,
	"avx512.mask.pmovus." + narrowings + lengths + "|vpmovus" + narrowings + narrowed,
	"avx512.mask.pmov." + narrowings + ".mem" + lengths + "|vpmov" + narrowings + "|= p V k",
	"avx512.mask.pmovs." + narrowings + ".mem" + lengths + "|vpmovs" + narrowings + "|= p V k",
	"avx512.mask.pmovus." + narrowings + ".mem" + lengths + "|vpmovus" + narrowings + "|= p V k",

	// AVX-512: integers, shuffles and masks.
	"avx512.pternlog.{d,q}" + lengths + "|vpternlog{d,q}|{D = D D D,Q = Q Q Q} i",
	"avx512.conflict.{d,q}" + lengths + "|vpconflict{d,q}|{D = D,Q = Q}",
	"avx512.{dbpsadbw,pmultishift.qb}" + lengths + "|v{dbpsadbw,pmultishiftqb}|{H = C C i,C = C C}",
	"avx512.vpshufbitqmb" + lengths + "|vpshufbitqmb|K = C C",
	"avx512.vpdp{busd,busds,wssd,wssds}" + lengths + "|vpdp{busd,busds,wssd,wssds}|D = D V V",
	"avx512.vpmadd52{l,h}.uq" + lengths + "|vpmadd52{l,h}uq|Q = Q Q Q",
	"avx512.permvar.{qi,hi}" + lengths + "|vperm{b,w}|{C = C C,H = H H}|order=10",
	"avx512.permvar.{di,df}.[-,256,512]|vpermq|{Q = Q,R = R} Q|order=10",
	"avx512.vpermi2var.{qi,hi,d,q,ps,pd}" + lengths + "|vpermt2{b,w,d,q,d,q}|{C,H,D,Q,S,R} = V V V|or=vpermi2{b,w,d,q,d,q}",
	"avx512.mask.compress." + everyVector + "|vpcompress{b,w,d,q,d,q}|{C,H,D,Q,S,R} = V ~ k",
	"avx512.mask.expand." + everyVector + "|vpexpand{b,w,d,q,d,q}|{C,H,D,Q,S,R} = V ~ k",
	"avx512.kadd.{b,w,d,q}|kadd|K = K K|size={1,2,4,8}",
	"avx512.ktestz.{b,w,d,q}|ktest|F = K K|if=e size={1,2,4,8}",
	"avx512.ktestc.{b,w,d,q}|ktest|F = K K|if=b size={1,2,4,8}",
}

const (
	relations       = "{eq,neq,gt,ge,lt,le}"
	relationOptions = "if={feq,fne,a,ae,a order=10,ae order=10}"
	twoFloats       = "{S = S S,R = R R}"
	narrowings      = "{wb,db,qb,dw,qw,qd}"
	narrowed        = "|{C2,C4,C8,H2,H4,D2} = V ~ k"
	everyVector     = "v[{16,8,4,2,4,2},{32,16,8,4,8,4},{64,32,16,8,16,8}]{i8,i16,i32,i64,f32,f64}"
)
