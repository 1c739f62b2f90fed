package x86

import (
	"testing"

	"pablo/regalloc/mir"
)

func TestEveryOperationHasFormsAndItsOwnName(t *testing.T) {
	seen := map[string]bool{}
	for op := mir.FirstTargetOp; op < defineExtensions(); op++ {
		entry := &table[op]
		if len(entry.texts) == 0 || seen[entry.name] {
			t.Errorf("operation %d, %q, after %q, has no form or another's name", op, entry.name, table[op-1].name)
		}
		seen[entry.name] = true
	}
}

func TestOffsetsInASeriesNameTheRightOperations(t *testing.T) {
	for want, op := range map[string]mir.Op{
		"movsd": MOVSD, "ucomisd": UCOMISD, "addpd": ADDSS + 3, "cvtsd2ss": CVTSS2SD + 1, "cvttsd2si": CVTTSS2SI + 1,
		"paddd": PADDD, "paddq": PADDQ, "psubq": PSUBQ, "pcmpeqd": PCMPEQD, "pcmpeqq": PCMPEQQ, "pcmpgtd": PCMPGTD,
		"pslld": PSLLD, "psllq": PSLLQ, "psrlq": PSRLQ, "psrad": PSRAD, "pinsrw": PINSRW, "pextrw": PEXTRW,
		"punpckldq": PUNPCKLDQ, "punpckhbw": PUNPCKLBW + 4, "vpbroadcastd": VPBROADCASTD, "vpbroadcastq": VPBROADCASTQ,
		"vpternlogq": VPTERNLOGQ, "vpcmpuq": VPCMPUQ, "vptestmq": VPTESTMQ, "vpmovqd": VPMOVWB + 5,
	} {
		if got := OpName(op); got != want {
			t.Errorf("%s stands where %s should", got, want)
		}
	}
}
