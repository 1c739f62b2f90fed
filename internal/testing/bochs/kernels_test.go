package bochs

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/big"
	"math/rand/v2"
	"testing"

	"pablo/internal/obj"
	"pablo/internal/pipeline"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/pablotest"
)

func TestKernelsOnBochs(t *testing.T) {
	Need(t)
	for _, features := range []cpu.Features{cpu.V4, cpu.V4 | cpu.VBMI} {
		r := rand.New(rand.NewPCG(1, uint64(features)))
		var files []*obj.File
		var calls []Call
		for i := range 500 {
			s := pablotest.Generate(r, pablotest.RandomShape(r), pablotest.RandomWidth(r, 40000))
			name := fmt.Sprint("kernel", i)
			unit, err := pipeline.FromPablo(s.Program, pipeline.Options{
				Level: 2, CPU: features, Bytes: true, Assembly: true, Name: name, Width: s.Width,
			})
			if err == nil {
				err = unit.Compile()
			}
			if err != nil {
				t.Fatalf("%v\n%v", err, s)
			}
			// A shift by a variable counts on a lane that is shifted right by 64 to be zero, but Bochs 2.7 leaves it as it is.
			if code := unit.Module.Symbols[unit.Module.Functions[0].Symbol].Code; bytes.Contains(code.Assembly, []byte("vpsrlq\t%xmm")) {
				continue
			}
			signature := unit.Signature()
			pack := func(values []*big.Int) []byte {
				words := make([]uint64, int64(len(values))*signature.Words())
				signature.Pack(words, values)
				packed, _ := binary.Append([]byte{}, binary.LittleEndian, words)
				return packed
			}
			// The margin shows a write past the end.
			margin := bytes.Repeat([]byte{0xA5}, 64)
			in, out := pack(s.Inputs), append(pack(s.Want), margin...)
			scratch := bytes.Repeat(margin[:1], scratchSize(&unit.Module.File, name))
			files = append(files, &unit.Module.File)
			calls = append(calls, Call{Function: name, About: fmt.Sprintf("%v\n%v", features, s), Args: []Arg{
				{Before: in, After: in}, {Before: bytes.Repeat(margin[:1], len(out)), After: out}, {Before: scratch},
			}})
		}
		Check(t, calls, files...)
	}
}

func scratchSize(file *obj.File, kernel string) int {
	var size [8]byte
	for _, symbol := range file.Symbols {
		if symbol.Name == kernel+"_scratch_size" && len(symbol.Chunks) > 0 {
			copy(size[:], symbol.Chunks[0].Bytes)
		}
	}
	return int(binary.LittleEndian.Uint64(size[:]))
}
