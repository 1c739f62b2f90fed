package scanner_test

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"pablo/internal/obj"
	"pablo/internal/pipeline"
	"pablo/internal/run/jit"
	"pablo/internal/run/kernel"
	"pablo/internal/run/scanner"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/bochs"
	"pablo/internal/testing/emulate"
	"pablo/internal/testing/testenv"
)

const allBits = ".input %basis0, %basis1, %basis2, %basis3, %basis4, %basis5, %basis6, %basis7\n%r = %basis0"

func transposer(features cpu.Features) *obj.File {
	options := pipeline.Options{CPU: features, Bytes: true, Assembly: true, Verify: true}
	return must(must(scanner.Prepare(parse(allBits), options)).Transposer())
}

const stride = 3*scanner.BlockBytes/64 + 1

func textAndStreams() (text []byte, streams []uint64) {
	text, streams = make([]byte, 3*scanner.BlockBytes), make([]uint64, 8*stride)
	_, _ = rand.NewChaCha8([32]byte{}).Read(text)
	for i, c := range text {
		for basis := range 8 {
			streams[basis*stride+i/64] |= uint64(c>>(7-basis)&1) << (i % 64)
		}
	}
	return text, streams
}

// TestTransposers emulates them, so that the host need not have their instructions.
func TestTransposers(t *testing.T) {
	text, want := textAndStreams()
	for _, features := range []cpu.Features{cpu.Baseline, cpu.V2, cpu.V3, cpu.V4, cpu.V4 | cpu.VBMI} {
		got := make([]uint64, len(want))
		_, err := must(emulate.Load(transposer(features))).Call(scanner.TransposerName,
			emulate.Slice(text).ReadOnly(), emulate.Int(uint64(len(text))), emulate.Slice(got), emulate.Int(8*stride))
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%v: error %v, or wrong bits", features, err)
		}
	}
}

// TestTransposerOnBochs leaves out GFNI, which Bochs gets wrong.
func TestTransposerOnBochs(t *testing.T) {
	bochs.Need(t)
	text, streams := textAndStreams()
	want := must(binary.Append(nil, binary.LittleEndian, streams))
	bochs.Check(t, []bochs.Call{{Function: scanner.TransposerName, Args: []bochs.Arg{
		{Before: text, After: text}, {Int: uint64(len(text))},
		{Before: make([]byte, len(want)), After: want}, {Int: 8 * stride},
	}}}, transposer(cpu.V4))
}

func BenchmarkTranspose(b *testing.B) {
	text, streams := kernel.Aligned[byte](scanner.PieceBytes), kernel.Aligned[byte](scanner.PieceBytes)
	for _, features := range testenv.Levels() {
		b.Run(features.String(), func(b *testing.B) {
			code := must(jit.Load(transposer(features)))
			defer code.Close()
			f, length := must(code.Func(scanner.TransposerName)), uint64(len(text))
			b.SetBytes(scanner.PieceBytes)
			for b.Loop() {
				must(f.Call(jit.Slice(text), jit.Int(length), jit.Slice(streams), jit.Int(length/8)))
			}
		})
	}
}
