package pablo_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
	"unsafe"

	"pablo/internal/front/pablo"
	"pablo/internal/pipeline"
	"pablo/internal/run/interp"
	"pablo/internal/run/jit"
	"pablo/internal/run/kernel"
	"pablo/internal/target/cpu"
	"pablo/internal/testing/emulate"
	"pablo/internal/testing/kerneltest"
	"pablo/internal/testing/pablotest"
	"pablo/internal/testing/testenv"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first random program")
	programs  = flag.Uint64("programs", 300, "how many random programs to check")
	maxWidth  = flag.Int64("max-width", 300_000, "the greatest width of a random program")
	keep      = flag.String("keep", "", "a directory for the programs that fail, once shrunk")
)

var levels = []cpu.Features{cpu.Baseline, cpu.V2, cpu.V3, cpu.V4, cpu.V4 | cpu.VBMI}

// engine is a way to compile and run. Code that the host cannot run is emulated.
type engine struct {
	interpret bool
	level     int
	cpu       cpu.Features
	stress    uint64
}

func (e engine) String() string {
	flags := fmt.Sprintf("-O%d --cpu %v --verify", e.level, e.cpu)
	if e.stress != 0 {
		flags += fmt.Sprintf(" --stress %d", e.stress)
	}
	if e.interpret {
		flags += " --engine interp"
	}
	return flags
}

func (e engine) check(s *pablotest.Solved) error {
	native := jit.Supported() && testenv.CanRun(e.cpu)
	options := pipeline.Options{Level: e.level, CPU: e.cpu, Stress: e.stress, Width: s.Width, Verify: true}
	options.Bytes, options.Assembly = native, !native
	if e.interpret {
		options.StopAfter = "optimize"
	}
	unit, err := pipeline.FromPablo(s.Program, options)
	if err == nil {
		err = unit.Compile()
	}
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	var got []*big.Int
	switch {
	case e.interpret:
		got, err = interp.RunKernel(ctx, unit.Module, s.Inputs)
	case native:
		got, err = runNatively(ctx, unit, s.Inputs)
	default:
		got, err = runEmulated(unit, s.Inputs)
	}
	if err != nil {
		return err
	}
	return s.Compare(got)
}

// errHangs is for native code that is still running, and cannot be stopped.
var errHangs = errors.New("the kernel does not return")

func runNatively(ctx context.Context, unit *pipeline.Unit, inputs []*big.Int) ([]*big.Int, error) {
	k, err := kernel.Load(&unit.Module.File, unit.Signature())
	if err != nil {
		return nil, err
	}
	defer k.Close()
	var got []*big.Int
	done := make(chan error, 1)
	go func() {
		var err error
		got, err = kerneltest.Run(k, inputs)
		done <- err
	}()
	select {
	case err := <-done:
		return got, err
	case <-ctx.Done():
		return nil, errHangs
	}
}

// runEmulated has dirty buffers, as kerneltest.Run does. The emulator itself checks their bounds.
func runEmulated(unit *pipeline.Unit, inputs []*big.Int) ([]*big.Int, error) {
	const junk = 0xdb6db6db6db6db6d
	program, err := emulate.Load(&unit.Module.File)
	if err != nil {
		return nil, err
	}
	s, size := unit.Signature(), int(unit.Module.Kernel.ScratchSize)
	words := int(s.Words())
	in, out := make([]uint64, len(s.Inputs)*words), slices.Repeat([]uint64{junk}, len(s.Outputs)*words)
	s.Pack(in, inputs)
	for top := words - 1; top < len(in) && s.Width%64 != 0; top += words {
		in[top] |= junk << (s.Width % 64)
	}
	scratch := bytes.Repeat([]byte{0xb6}, size+kernel.ScratchAlign)
	scratch = scratch[-uintptr(unsafe.Pointer(&scratch[0]))%kernel.ScratchAlign:][:size]
	_, err = program.Call(s.Name, emulate.Slice(in).ReadOnly(), emulate.Slice(out), emulate.Slice(scratch))
	return s.Unpack(out), err
}

// TestRandomPrograms compares compiled code with an evaluation of the source. For a long run:
//
//	go test ./internal/front/pablo -run RandomPrograms -programs 100000 -seed 1000 -timeout 0
func TestRandomPrograms(t *testing.T) {
	failures := 0
	for seed := *firstSeed; seed < *firstSeed+*programs && failures < 5; seed++ {
		r := rand.New(rand.NewPCG(seed, 0))
		s := pablotest.Generate(r, pablotest.RandomShape(r), pablotest.RandomWidth(r, *maxWidth))
		for _, interpret := range []bool{true, false, false} {
			e := engine{interpret, min(r.IntN(4), 2), levels[r.IntN(len(levels))], r.Uint64N(2) * seed}
			if err := e.check(s); err != nil {
				report(t, seed, e, s, err)
				failures++
				break
			}
		}
	}
}

func report(t *testing.T, seed uint64, e engine, s *pablotest.Solved, err error) {
	if errors.Is(err, errHangs) {
		t.Fatalf("-seed %d: %v: %v\n%v", seed, e, err, s)
	}
	s = pablotest.Shrink(s, func(smaller *pablotest.Solved) bool {
		found := e.check(smaller)
		if found != nil {
			err = found
		}
		return found != nil
	})
	if internal, ok := errors.AsType[*pipeline.InternalError](err); ok {
		t.Logf("%s", internal.Stack)
	}
	file := fmt.Sprintf("; %v\n%v", e, s)
	t.Errorf("-seed %d: %v\n%s", seed, err, file)
	if *keep != "" {
		if err := os.WriteFile(filepath.Join(*keep, fmt.Sprintf("seed%d.pir", seed)), []byte(file), 0o666); err != nil {
			t.Error(err)
		}
	}
}

// knownCases reads testdata's table, and checks that the evaluation of the source agrees with it.
func knownCases(t *testing.T) map[string]*pablotest.Solved {
	const dir = "../../../testdata/pablo/"
	table, err := os.ReadFile(dir + "cases.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	cases := map[string]*pablotest.Solved{}
	for line := range bytes.Lines(table) {
		var row struct {
			Program         string
			Width           int64
			Inputs, Outputs map[string]string
		}
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatal(err)
		}
		source, err := os.ReadFile(dir + row.Program)
		if err != nil {
			t.Fatal(err)
		}
		c := pablotest.Case{Source: string(source), Width: row.Width, Values: map[string]*big.Int{}}
		for name, text := range row.Inputs {
			c.Values[name], _ = pablo.ParseConstant(text)
		}
		name := fmt.Sprintf("%d-%s-%d", len(cases)+1, row.Program, row.Width)
		s, err := c.Solve()
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		var want []*big.Int
		for _, output := range s.Program.Names(s.Program.Outputs) {
			v, _ := pablo.ParseConstant(row.Outputs[output])
			want = append(want, v)
		}
		if err := s.Compare(want); err != nil || len(want) != len(row.Outputs) {
			t.Fatalf("%s: the table and the source disagree: %v", name, err)
		}
		cases[name] = s
	}
	return cases
}

func TestKnownCases(t *testing.T) {
	for name, s := range knownCases(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			engines := []engine{
				{interpret: true}, {interpret: true, level: 2}, {}, {level: 1, cpu: cpu.Host(), stress: 1},
			}
			for _, features := range levels {
				engines = append(engines, engine{level: 2, cpu: features})
			}
			for _, e := range engines {
				if err := e.check(s); err != nil {
					t.Errorf("%v: %v", e, err)
				}
			}
		})
	}
}
