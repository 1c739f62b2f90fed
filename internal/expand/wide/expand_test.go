package wide_test

import (
	"flag"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
	"pablo/internal/pipeline"
	"pablo/internal/run/interp"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/pablotest"
)

var programs = flag.Int("programs", 400, "how many random programs each test tries")

var levels = []cpu.Features{cpu.Baseline, cpu.V2, cpu.V3, cpu.V4, cpu.V4 | cpu.VBMI}

func expand(s *pablotest.Solved, options pipeline.Options) (*module.Module, error) {
	options.Width, options.Verify, options.StopAfter = s.Width, true, "legalize"
	if options.Piece != 0 {
		options.Width = graph.MaxBits
	}
	unit, err := pipeline.FromPablo(s.Program, options)
	if err != nil {
		return nil, err
	}
	return unit.Module, unit.Compile()
}

// interpret runs an expanded kernel on each piece of the inputs in turn, with junk above the width.
// The interpreter checks every access against the bounds of its buffer.
func interpret(t *testing.T, m *module.Module, s *pablotest.Solved, streams bool) ([]*big.Int, error) {
	k := m.Kernel
	bits := (k.Width + 63) &^ 63
	const room = 1 << 16
	piece := graph.Int(bits)
	caller := m.NewFunction(0, nil)
	c := graph.Cursor{Graph: caller.NewGraph(0), Control: graph.EntryControl, Memory: graph.EntryMemory}
	in, out := c.NewLocal(int64(len(k.Inputs))*bits/8, 8), c.NewLocal(int64(len(k.Outputs))*bits/8, 8)
	scratch := c.NewLocal(k.ScratchSize+k.ListBuffers*room, 64)
	args := []graph.Node{in, out, scratch}
	if streams {
		state := c.NewLocal(k.StateSize+room, 64)
		c.Write(graph.MemSet, 0, state, c.Const(graph.I8, 0), c.Const(graph.I64, k.StateSize))
		args = append(args, state, graph.None, c.Const(graph.I64, room))
	}
	c.Write(graph.MemSet, 0, out, c.Const(graph.I8, -1), c.Const(graph.I64, int64(len(k.Outputs))*bits/8))
	junk := new(big.Int).Lsh(big.NewInt(-0x5a5a5a5a5a5a5a5b), uint(s.Width))
	var results []graph.Node
	for start := int64(0); start < s.Width; start += bits {
		for i, v := range s.Inputs {
			whole := new(big.Int).Or(ir.UnsignedBig(v, s.Width), junk)
			c.Store(c.Offset(in, int64(i)*bits/8), c.BigConst(piece, whole.Rsh(whole, uint(start))), 0)
		}
		if streams {
			args[4] = c.Const(graph.I64, min(bits, s.Width-start))
		}
		site := graph.CallSite{Signature: m.Functions[0].Signature}
		c.Call(site, ir.Global(c.Graph, m.Functions[0].Symbol), args...)
		for i := range k.Outputs {
			results = append(results, c.Load(piece, c.Offset(out, int64(i)*bits/8), 0))
		}
	}
	c.Return(results...)
	caller.Graph = c.Graph
	caller.Signature = &graph.Signature{Results: slices.Repeat([]graph.Param{{Type: piece}}, len(results))}
	caller.Symbol = m.Add(obj.Symbol{Name: "caller", Kind: obj.Function, Defined: true})
	m.Functions = append(m.Functions, caller)
	machine, err := interp.New(m)
	if err != nil {
		return nil, err
	}
	pieces, err := machine.Call(t.Context(), caller)
	if err != nil {
		return nil, err
	}
	outputs := make([]*big.Int, len(k.Outputs))
	for i := range outputs {
		outputs[i] = new(big.Int)
		for at := len(pieces) - len(outputs) + i; at >= 0; at -= len(outputs) {
			outputs[i].Lsh(outputs[i], uint(bits)).Or(outputs[i], ir.UnsignedBig(pieces[at], bits))
		}
		if streams {
			outputs[i] = ir.UnsignedBig(outputs[i], s.Width)
		}
	}
	return outputs, nil
}

func check(t *testing.T, s *pablotest.Solved, options pipeline.Options) {
	t.Helper()
	try := func(s *pablotest.Solved) error {
		m, err := expand(s, options)
		if err != nil {
			return err
		}
		got, err := interpret(t, m, s, options.Piece != 0)
		if err != nil {
			return err
		}
		return s.Compare(got)
	}
	if try(s) != nil {
		fails := func(s *pablotest.Solved) bool {
			return (options.Piece == 0 || s.Width > 64 && whyNotStream(t, s.Source) == nil) && try(s) != nil
		}
		s = pablotest.Shrink(s, fails)
		t.Fatalf("%v\n%v\n%+v", try(s), s, options)
	}
}

func randomOptions(r *rand.Rand) pipeline.Options {
	features, level, stress := levels[r.IntN(len(levels))], min(r.IntN(4), 2), max(r.IntN(8)-5, 0)
	return pipeline.Options{CPU: features, Level: level, Stress: uint64(stress)}
}

func TestRandomPrograms(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*programs) {
		r := rand.New(rand.NewPCG(seed, 1))
		check(t, pablotest.Generate(r, pablotest.RandomShape(r), pablotest.RandomWidth(r, 5000)), randomOptions(r))
	}
}

func TestRandomProgramsInPieces(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*programs / 4) {
		r := rand.New(rand.NewPCG(seed, 2))
		options := randomOptions(r)
		options.Piece = 512 * (1 + r.Int64N(3))
		s := pablotest.Generate(r, pablotest.Streaming, 64+pablotest.RandomWidth(r, 8000))
		if whyNotStream(t, s.Source) == nil { // a shift amount may wrap
			check(t, s, options)
		}
	}
}

func TestLoopsInPieces(t *testing.T) {
	t.Parallel()
	for seed, tried := uint64(0), 0; tried < *programs/8; seed++ {
		r := rand.New(rand.NewPCG(seed, 4))
		options := randomOptions(r)
		options.Piece = 512 * (1 + r.Int64N(3))
		s := pablotest.Generate(r, pablotest.Pattern, 600+r.Int64N(2000))
		if strings.Contains(s.Source, "cb") && whyNotStream(t, s.Source) == nil {
			check(t, s, options)
			tried++
		}
	}
}

func TestAbsurdScratchIsRefused(t *testing.T) {
	const step = " %x = add %x, %a\n %x = shl %x, 0x8000000000\n"
	source := ".output %x\nentry:\n %x = xor %a, %b\n" + strings.Repeat(step, 1100)
	unit, err := pipeline.ReadPablo("huge.pir", []byte(source), pipeline.Options{Width: graph.MaxBits})
	if err != nil {
		t.Fatal(err)
	}
	if err := unit.Compile(); !strings.Contains(fmt.Sprint(err), "GiB of scratch memory; the limit is") {
		t.Fatalf("got %v", err)
	}
}
