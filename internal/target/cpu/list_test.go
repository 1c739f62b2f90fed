package cpu

import "testing"

func TestList(t *testing.T) {
	const v3 = "+avx2,+bmi,+bmi2,+fma,+lzcnt,+movbe"
	const v4 = "+avx512bw,+avx512cd,+avx512dq,+avx512vl,+bmi,+bmi2,+lzcnt,+movbe,+popcnt,+cx16"
	for _, c := range []struct {
		module Features
		list   string
		want   Features
	}{
		{V3, "", V3},
		{V3, "+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87", V3},
		{Baseline, "+avx2", AVX2},
		{Baseline, "+avx,+popcnt,+cx16", V2 | AVX},
		{Baseline, v3, V3 &^ (POPCNT | CX16 | f16c)},
		{V2, v3 + ",+f16c", V3},
		{Baseline, v4, V4},
		{Baseline, v4 + ",-evex512", V3},
		{Baseline, v4 + ",-f16c", V3 &^ f16c},
		{Baseline, v4 + ",-avx", V2 | BMI | BMI2 | LZCNT | MOVBE},
		{Baseline, "-avx," + v4, V4},
		{V4 | VBMI, "-gfni,-xop,-sse4a", V4 | vbmi | vbmi2},
		{V4, "-bmi2", V4 &^ BMI2},
		{V4, "-fma", V3 &^ FMA},
		{V4, "-popcnt", V4 &^ POPCNT},
		{V2, "-sse3", POPCNT | CX16 | crc32},
		{V2, "-crc32", V2},
		{Baseline, "+crc32", crc32},
		{V4, "-x87", V4 | NoX87},
		{Baseline, "-sse2", NoSSE},
		{Baseline, "-sse", NoSSE | NoVectorRegisters},
		{V2, "-sse,+sse2", POPCNT | CX16 | crc32},
		{Baseline, "+soft-float", NoSSE | NoVectorRegisters | NoX87},
	} {
		if got := c.module.With(ParseList(c.list)); got != c.want {
			t.Errorf("%v with %q is %#x, want %#x", c.module, c.list, uint64(got), uint64(c.want))
		}
	}
}
