package cpu

import "testing"

func TestWithWholeAVX512(t *testing.T) {
	const native = "-avx512bw,-avx512cd,-avx512vl,-avx512vbmi"
	for _, c := range []struct {
		processor, list string
		want            bool
	}{
		{"x86-64", "+avx512f", true},
		{"x86-64", "+avx512f,-evex512", true},
		{"x86-64", "+avx512f,-avx512vl", false},
		{"znver3", "+avx512dq," + native, true},
		{"znver3", "-avx512f," + native, false},
		{"skylake-avx512", "-avx512vl", false},
		{"knl", "", false},
	} {
		request := Request{CPU: Named(c.processor), Extensions: ParseList(c.list)}.WithWholeAVX512(Baseline)
		if own, _ := request.Resolve(Baseline); own.Has(AVX512) != c.want {
			t.Errorf("%s with %q: AVX-512 is %t", c.processor, c.list, !c.want)
		}
	}
}
