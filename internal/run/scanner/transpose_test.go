package scanner_test

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"pablo/internal/base/byteset"
	"pablo/internal/ir/module"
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

// TestClassifiers has classes for each kind of test, and their complements.
func TestClassifiers(t *testing.T) {
	r, text := rand.New(rand.NewPCG(1, 10)), make([]byte, scanner.BlockBytes)
	for i, b := range r.Perm(len(text)) {
		text[i] = byte(b)
	}
	sets := []byteset.Set{byteset.ASCII}
	for _, members := range []string{"", "aA", "\x00", "\xff", "{,:"} {
		sets = append(sets, byteset.Of(members))
	}
	for range 12 {
		first, length, mask := byte(r.IntN(9)*r.IntN(33)), byte(r.Uint32()), byte(1)<<r.IntN(8)
		noise := byteset.Set{r.Uint64(), r.Uint64(), r.Uint64(), r.Uint64()}
		sets = append(sets, noise, noise.And(byteset.ASCII),
			byteset.Where(func(b byte) bool { return b-first <= length }),
			byteset.Where(func(b byte) bool { return b|byteset.CaseBit-first <= length%30 }),
			byteset.Where(func(b byte) bool { return b&mask != 0 }))
	}
	var inputs []module.TextInput
	var want []uint64
	for _, set := range sets {
		for _, class := range []byteset.Set{set, set.Not()} {
			inputs = append(inputs, module.TextInput{Kind: module.InClass, Class: class})
			want = append(want, make([]uint64, 8)...)
			for i, b := range text {
				if class.Has(b) {
					want[len(want)-8+i/64] |= 1 << (i % 64)
				}
			}
		}
	}
	for _, features := range []cpu.Features{cpu.Baseline, cpu.V2, cpu.V3, cpu.V4} {
		options := pipeline.Options{CPU: features, Bytes: true, Assembly: true, Verify: true}
		program := must(scanner.Prepare(parse(allBits), options))
		program.Text.Inputs = inputs
		got := make([]uint64, len(want))
		_, err := must(emulate.Load(must(program.Transposer()))).Call(scanner.TransposerName,
			emulate.Slice(text).ReadOnly(), emulate.Int(uint64(len(text))), emulate.Slice(got), emulate.Int(64))
		for i, input := range inputs {
			if err != nil || !slices.Equal(got[8*i:][:8], want[8*i:][:8]) {
				t.Fatalf("%v: error %v, or wrong bits for %v", features, err, input)
			}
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
