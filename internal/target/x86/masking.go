package x86

import (
	"strings"
	"sync"

	"pablo/regalloc/mir"
)

// maskedRows say which operations take a mask whose bits stand for lanes of 1, 2, 4 and 8 bytes: the square
// brackets step through those. "a>b" says that a must become b, which differs in nothing else.
var maskedRows = [...]string{
	"{padd,psub,vpbroadcast,vperm,vpermt2,vpopcnt}[b,w,d,q]",
	"[p,p,p,vp]{mins,minu,maxs,maxu,abs}[b,w,d,q]",
	"p{adds,addus,subs,subus,avg}[b,w]",
	"punpck{l,h}[bw,wd,dq,qdq]",
	"{psll,psrl,vpsllv,vpsrlv,vpsrav,vpshld,vpshrd,vpshldv,vpshrdv}[-,w,d,q]",
	"{vprol,vprolv,vprorv,vplzcnt,valign}[-,-,d,q]",
	"{add,sub,mul,div,min,max,sqrt,round,shuf,vpermil}[-,-,ps,pd]",
	"vf{madd213,madd231,msub213,msub231,nmadd213,nmadd231,nmsub213,nmsub231}[-,-,ps,pd]",
	"p{and,andn,or,xor}[-,-,>vp{and,andn,or,xor}d,]",
	"{andps,xorps}[-,-,,>{pand,pxor}]",
	"pmov{s,z}x[-,bw,bd,bq]", "pmov{s,z}x[-,-,wd,wq]", "pmov{s,z}x[-,-,-,dq]",
	"vpmov[wb,dw,qd]", "vpmov[db,qw]", "vpmovqb",
	"[pshufb,pmullw,pmulld,vpmullq]", "[palignr,pmulhw,pmaddwd,pmuludq]", "[-,pmulhuw,pshufd,pmuldq]",
	"[-,psraw,psrad,vpsraq]", "[-,pshuf{l,h}w]",
	"[-,-,{cvtdq2ps,cvttps2dq,cvttpd2dq,cvtpd2ps,vcvtudq2ps,vcvtqq2ps,vcvtuqq2ps,vcvttps2udq,vcvttpd2udq}]",
	"[-,-,-,{cvtdq2pd,cvtps2pd,vcvtqq2pd,vcvtudq2pd,vcvtuqq2pd,vcvttpd2qq,vcvttps2qq,vcvttps2uqq,vcvttpd2uqq}]",
	"{vinserti,vextracti,vbroadcasti}128[-,-,,>{vinserti,vextracti,vbroadcasti}64x2]",
	"{vinserti,vextracti,vbroadcasti}64x4[-,-,>{vinserti,vextracti,vbroadcasti}32x8,]",
	"vshufi64x2[-,-,>vshufi32x4,]",
}

// maskedOps has, for each size of lane, the operation that takes a mask in place of another, or zero.
var maskedOps = sync.OnceValue(func() map[mir.Op][4]mir.Op {
	ops := map[mir.Op][4]mir.Op{}
	for _, row := range maskedRows {
		expand(row, func(member string, step int) {
			if strings.Contains(member, "-") {
				return
			}
			name, other, differs := strings.Cut(member, ">")
			op := Named(name)
			byLane := ops[op]
			if byLane[step] = op; differs {
				byLane[step] = Named(other)
			}
			ops[op] = byLane
		})
	}
	return ops
})

// MaskedOp is the operation that does what op does under a mask for lanes of so many bytes, or zero.
func MaskedOp(op mir.Op, laneBytes int) mir.Op { return maskedOps()[op][log2(uint8(laneBytes))] }

// AddMask makes inst, which must be the last that was made, an op that writes only the lanes in mask. The
// others are those of old, or zero if that is. It reports whether there is such a form.
func (b *Builder) AddMask(inst *mir.Inst, op mir.Op, mask, old mir.Var) bool {
	operands := b.f.OperandsOf(inst)
	arg := Merging(mask, old)
	switch tie := operands[0].Tie; {
	case old == 0:
		arg = Zeroing(mask)
	case tie != 0 && operands[tie-1].Var == old:
		arg = Under(mask)
	}
	isLast := int(inst.First+inst.Count) == len(b.f.Operands)
	usable := formOf(op, int(inst.Form)).encodingsIn(b.frame.Features, int(inst.Size), inst.Mode|arg.mode)
	if !isLast || usable == 0 || inst.Mode&modeMasked != 0 {
		return false
	}
	b.addModifier(inst, &arg)
	inst.Op, inst.Count, inst.Flags = op, int32(len(b.f.Operands))-inst.First, 0
	return true
}
