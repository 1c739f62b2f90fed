package text

import (
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"pablo/internal/pipeline"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/bochs"
)

func TestTransposerOnBochs(t *testing.T) {
	bochs.Need(t)
	const stride = 8*blockBytes/64 + 1
	text, l := randomText(rand.New(rand.NewPCG(1, 4)), 8*blockBytes), layout{0, 1, 2, 3, 4, 5, 6, 7}
	words := make([]uint64, 8*stride)
	if err := l.transpose(text, words, stride); err != nil {
		t.Fatal(err)
	}
	want := must(binary.Append(nil, binary.LittleEndian, words))
	for _, features := range []cpu.Features{cpu.V4, cpu.V4 | cpu.VBMI} {
		bochs.Check(t, []bochs.Call{{Function: transposerName, About: features.String(), Args: []bochs.Arg{
			{Before: text, After: text}, {Int: uint64(len(text))},
			{Before: make([]byte, len(want)), After: want}, {Int: 8 * stride},
		}}}, must(compileTransposer(l, pipeline.Options{CPU: features})))
	}
}
