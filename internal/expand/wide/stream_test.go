package wide_test

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pablo/graph"
	"pablo/internal/base/diag"
	"pablo/internal/ir"
	"pablo/internal/pipeline"
	"pablo/internal/run/jit"
	"pablo/internal/run/kernel"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/pablotest"
)

const piece = 5 * 4096

func streamingUnit(source string, o pipeline.Options) (*pipeline.Unit, error) {
	o.Width, o.Piece, o.Bytes = graph.MaxBits, piece, true
	return pipeline.ReadPablo("test.pir", []byte(source), o)
}

func whyNotStream(t *testing.T, source string) *diag.Error {
	unit, err := streamingUnit(source, pipeline.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return unit.WhyNotStream()
}

func needsNative(t *testing.T) {
	if !jit.Supported() {
		t.Skip("this machine cannot run the code")
	}
}

// streaming is a streaming kernel in the midst of a text.
type streaming struct {
	*jit.Module
	kernel.Signature
	kernel.Layout
	state []byte
	room  int64
}

func loadStreaming(source string, o pipeline.Options) (*streaming, error) {
	o.CPU &= cpu.Host()
	unit, err := streamingUnit(source, o)
	if err == nil {
		err = unit.Compile()
	}
	if err != nil {
		return nil, err
	}
	k := &streaming{Signature: unit.Signature(), Layout: unit.Layout(), room: kernel.MinRoom}
	k.state = make([]byte, k.StateSize)
	k.Module, err = jit.Load(&unit.Module.File)
	return k, err
}

// call computes the next positions. Each try gets new memory, with junk in all but the state.
func (k *streaming) call(ctx context.Context, in, out []uint64, length int64) error {
	entry, err := k.Func(k.Name)
	for ; err == nil; k.room *= 2 {
		junk := func(size int64) []byte {
			b := kernel.Aligned[byte](size + 64)
			copy(b, slices.Repeat([]byte{0xa5}, len(b)))
			return b
		}
		state, scratch := junk(k.StateSize+k.room), junk(k.ScratchSize+k.ListBuffers*k.room)
		copy(state, k.state)
		var used jit.Result
		used, err = entry.CallContext(ctx, jit.Slice(in), jit.Slice(out), jit.Slice(scratch), jit.Slice(state),
			jit.Int(uint64(length)), jit.Int(uint64(k.room)))
		if !slices.Equal(state[len(state)-64:], junk(0)) || !slices.Equal(scratch[len(scratch)-64:], junk(0)) {
			return errors.New("it wrote past its room")
		}
		if err == nil && used.Int() != 0 {
			k.state = state[:used.Int()]
			break
		}
	}
	return err
}

// feed runs a streaming kernel on parts of random length, with junk past the end of the text.
func feed(ctx context.Context, k *streaming, s *pablotest.Solved, r *rand.Rand) error {
	in, out := make([]uint64, len(k.Inputs)*piece/64), make([]uint64, len(k.Outputs)*piece/64)
	got, junk := make([]*big.Int, len(k.Outputs)), new(big.Int).Lsh(big.NewInt(-r.Int64()), uint(s.Width))
	for i := range got {
		got[i] = new(big.Int)
	}
	for start := int64(0); start < s.Width; {
		length := min(kernel.TileBits*(1+r.Int64N(1+r.Int64N(piece/kernel.TileBits))), s.Width-start)
		parts := make([]*big.Int, len(s.Inputs))
		for i, v := range s.Inputs {
			parts[i] = new(big.Int).Or(v, junk)
			parts[i].Rsh(parts[i], uint(start))
		}
		k.Pack(in, parts)
		if err := k.call(ctx, in, out, length); err != nil {
			return err
		}
		for i, part := range k.Unpack(out) {
			got[i].Or(got[i], new(big.Int).Lsh(ir.UnsignedBig(part, length), uint(start)))
		}
		start += length
	}
	return s.Compare(got)
}

func runStreaming(t *testing.T, s *pablotest.Solved, o pipeline.Options) error {
	k, err := loadStreaming(s.Source, o)
	if err != nil {
		return err
	}
	return errors.Join(feed(t.Context(), k, s, rand.New(rand.NewPCG(uint64(s.Width), 0))), k.Close())
}

func runFixed(t *testing.T, s *pablotest.Solved, o pipeline.Options) error {
	o.Width, o.Bytes, o.CPU = s.Width, true, o.CPU&cpu.Host()
	unit, err := pipeline.FromPablo(s.Program, o)
	if err == nil {
		err = unit.Compile()
	}
	if err != nil {
		return err
	}
	k, err := kernel.Load(&unit.Module.File, unit.Signature())
	if err != nil {
		return err
	}
	got, err := k.Run(t.Context(), s.Inputs)
	if err == nil {
		err = s.Compare(got)
	}
	return errors.Join(err, k.Close())
}

// nearAnEdge is a length at or beside the end of a word, a tile, a stretch or a piece.
func nearAnEdge(r *rand.Rand) int64 {
	edge := []int64{64, 512, 512, 4096, 4096, piece / 2}[r.IntN(6)]
	return max(edge*(1+r.Int64N(4))+[]int64{-1, 0, 1, r.Int64N(edge)}[r.IntN(4)], 64)
}

func TestStructuredPrograms(t *testing.T) {
	needsNative(t)
	const shares = 4
	var streamed atomic.Int64
	t.Run("all", func(t *testing.T) {
		for share := range shares {
			t.Run(fmt.Sprint(share), func(t *testing.T) {
				t.Parallel()
				for seed := share; seed < *programs; seed += shares {
					r := rand.New(rand.NewPCG(uint64(seed), 5))
					s, o := pablotest.Generate(r, pablotest.Structured, nearAnEdge(r)), randomOptions(r)
					o.Verify = seed%8 == 0
					if err := runFixed(t, s, o); err != nil {
						t.Fatalf("seed %d at width %d, %+v: %v\n%s", seed, s.Width, o, err, s.Source)
					}
					if whyNotStream(t, s.Source) != nil {
						continue
					}
					if streamed.Add(1); runStreaming(t, s, o) != nil {
						t.Fatalf("seed %d on %d bytes, %+v: %v\n%s", seed, s.Width, o, runStreaming(t, s, o), s.Source)
					}
				}
			})
		}
	})
	t.Logf("%d of %d stream", streamed.Load(), *programs)
	if !t.Failed() && streamed.Load() < int64(*programs)*80/100 {
		t.Error("too few stream")
	}
}

func TestStreamingSamples(t *testing.T) {
	needsNative(t)
	t.Parallel()
	files, _ := filepath.Glob("../../../testdata/streaming/*.pir")
	if len(files) == 0 {
		t.Fatal("no sample")
	}
	fragments := []string{`"a",`, `"\\\" `, "// x\n", "/* * / */", "/", `\`, "{[:, 1]}\n", "ab", "\xff", " "}
	for i, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		r := rand.New(rand.NewPCG(uint64(i), 6))
		for _, features := range levels {
			var text strings.Builder
			for size := nearAnEdge(r); int64(text.Len()) < size; {
				text.WriteString(strings.Repeat(fragments[r.IntN(len(fragments))], 1+r.IntN(1<<r.IntN(9))))
			}
			s, o := solveOnText(t, string(source), []byte(text.String())), pipeline.Options{Level: 2, CPU: features}
			if err := errors.Join(runStreaming(t, s, o), runFixed(t, s, o)); err != nil {
				t.Errorf("%s on %v: %v", file, features, err)
			}
		}
	}
}

// Each marker has gone another number of rounds when it leaves a tile, so the list grows with the text.
func TestListsGrow(t *testing.T) {
	needsNative(t)
	const source = ".output %r\ne:\n%m = %basis7\n%r = 0\nl:\n%r = xor %r, %m\n%m = shl %m, 1\ncb %m, l, d\nd:\n"
	r := rand.New(rand.NewPCG(1, 7))
	text := make([]byte, 6000)
	for i := range text {
		text[i] = byte(r.Uint32())
	}
	if err := runStreaming(t, solveOnText(t, source, text), pipeline.Options{Level: 2, CPU: cpu.V3}); err != nil {
		t.Error(err)
	}
}

func TestLongShiftsInLoops(t *testing.T) {
	needsNative(t)
	r := rand.New(rand.NewPCG(1, 9))
	for _, gather := range []string{"or", "xor"} { // the rounds of the first merge
		for _, by := range []int{513, 16448, 20001} {
			source := fmt.Sprintf(".output %%r\ne:\n%%m = %%basis7\n%%r = 0\nl:\n%%r = %s %%r, %%m\n"+
				"%%m = shl %%m, %d\n%%m = and %%m, %%basis6\ncb %%m, l, d\nd:\n", gather, by)
			s, o := solveOnText(t, source, pablotest.RandomText(r, 70_000)), pipeline.Options{Level: 2, CPU: cpu.V3}
			if err := errors.Join(runStreaming(t, s, o), runFixed(t, s, o)); err != nil {
				t.Errorf("%s by %d: %v", gather, by, err)
			}
		}
	}
}

// Markers that follow each other a round apart carry the same, however many they are.
func TestRoundsShareAnEntry(t *testing.T) {
	needsNative(t)
	const source = ".output %r\ne:\n%m = %basis7\n%r = 0\nl:\n%n = shl %m, 2\n%both = and %m, %n\n" +
		"%r = or %r, %both\n%m = %n\ncb %m, l, d\nd:\n"
	k, err := loadStreaming(source, pipeline.Options{Level: 2, CPU: cpu.V3})
	if err != nil {
		t.Fatal(err)
	}
	defer k.Close()
	s := solveOnText(t, source, []byte(strings.Repeat("10", 3072)))
	if err := feed(t.Context(), k, s, rand.New(rand.NewPCG(1, 8))); err != nil {
		t.Error(err)
	}
	if size := int64(len(k.state)) - k.StateSize; size == 0 || size > 64 {
		t.Errorf("the list has %d bytes", size)
	}
}

func TestAnEndlessLoopCanBeStopped(t *testing.T) {
	needsNative(t)
	const source = ".output %r\ne:\n%m = %basis7\n%r = 0\nl:\n%r = or %r, %m\n%m = and %m, %basis6\ncb %m, l, d\nd:\n"
	k, err := loadStreaming(source, pipeline.Options{Level: 2, CPU: cpu.V3, Safepoints: true})
	if err != nil {
		t.Fatal(err)
	}
	defer k.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	in := slices.Repeat([]uint64{1}, 2*piece/64)
	if err := k.call(ctx, in, make([]uint64, piece/64), piece); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
