package text

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pablo/internal/pipeline"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/emulate"
)

// TestTransposersAgree emulates them, so that the host need not have their instructions.
func TestTransposersAgree(t *testing.T) {
	const stride = 3*blockBytes/64 + 1
	text := randomText(rand.New(rand.NewPCG(1, 3)), 3*blockBytes)
	for _, l := range []layout{{0, 1, 2, 3, 4, 5, 6, 7}, {unused, 2, unused, 0, unused, unused, unused, 1}} {
		want := make([]uint64, 8*stride)
		if err := l.transpose(text, want, stride); err != nil {
			t.Fatal(err)
		}
		for _, features := range []cpu.Features{cpu.Baseline, cpu.V2, cpu.V3, cpu.V4, cpu.V4 | cpu.VBMI} {
			code := must(compileTransposer(l, pipeline.Options{CPU: features, Assembly: true, Verify: true}))
			got := make([]uint64, len(want))
			_, err := must(emulate.Load(code)).Call(transposerName, emulate.Slice(text).ReadOnly(),
				emulate.Int(uint64(len(text))), emulate.Slice(got), emulate.Int(8*stride))
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("%v with layout %v: error %v, or wrong bits", features, l, err)
			}
		}
	}
}
