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
		{Baseline, "+avx2", Baseline},
		{Baseline, "+avx,+popcnt,+cx16", V2},
		{Baseline, v3, Baseline},
		{V2, v3, V3},
		{Baseline, v4, V4},
		{Baseline, v4 + ",-evex512", V3},
		{Baseline, v4 + ",-f16c", V3},
		{Baseline, v4 + ",-avx", V2},
		{Baseline, "-avx," + v4, V4},
		{V4 | VBMI, "-gfni,-xop,-sse4a", V4},
		{V4, "-bmi2", V2},
		{V4, "-popcnt", Baseline},
		{V4, "-sse3", Baseline},
		{V4, "-x87", V4 | NoX87},
		{V4, "-sse", NoSSE},
		{V2, "-sse,+sse2", Baseline},
		{V2, "+soft-float", NoSSE | NoX87},
	} {
		if got := c.module.With(ParseList(c.list).Change()); got != c.want {
			t.Errorf("%v with %q is %#x, want %#x", c.module, c.list, uint16(got), uint16(c.want))
		}
	}
}
