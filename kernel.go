package pablo

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"sync"
	"unsafe"

	"pablo/internal/run/kernel"
	"pablo/internal/run/sysmem"
)

// Kernel is a compiled [Program] in this process's memory, which it holds until it is closed.
// Many goroutines may run it at once.
type Kernel struct {
	loaded  *kernel.Kernel
	source  Program
	scratch sync.Pool // of *[]byte
}

// CompileKernel compiles a program for its width, and loads it.
func CompileKernel(p Program, o *Options) (*Kernel, error) {
	options, err := o.forLoading()
	if err != nil {
		return nil, err
	}
	unit, err := readSource(p, options)
	if err != nil {
		return nil, err
	}
	if err := unit.Compile(); err != nil {
		return nil, exported(err)
	}
	loaded, err := kernel.Load(&unit.Module.File, unit.Signature())
	if err != nil {
		return nil, err
	}
	p.Inputs, p.Outputs = slices.Clone(p.Inputs), slices.Clone(p.Outputs)
	return &Kernel{loaded: loaded, source: p}, nil
}

// Inputs names the inputs, in order and without %.
func (k *Kernel) Inputs() []string { return slices.Clone(k.loaded.Inputs) }

// Outputs names the outputs, in order and without %.
func (k *Kernel) Outputs() []string { return slices.Clone(k.loaded.Outputs) }

// Width is the number of bits in each input and output.
func (k *Kernel) Width() int64 { return k.loaded.Width }

// Run takes a number for each input, modulo 2^Width, and returns the outputs as unsigned numbers.
// It does not start if the context is done.
func (k *Kernel) Run(ctx context.Context, inputs ...*big.Int) ([]*big.Int, error) {
	if i := slices.Index(inputs, nil); i >= 0 {
		return nil, fmt.Errorf("input %d of %s is nil", i+1, k.loaded.Name)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	outputs, err := k.loaded.Run(ctx, inputs)
	return outputs, owned(err, k, nil)
}

// RunWords is [Kernel.Run] without copies. Each value is (Width+63)/64 words, the lowest first.
// In holds the inputs back to back, and out gets the outputs. The two must not overlap. Bits above
// the width are ignored in the one and cleared in the other.
func (k *Kernel) RunWords(ctx context.Context, in, out []uint64) error {
	switch {
	case overlap(in, out):
		return fmt.Errorf("the inputs and outputs of %s overlap", k.loaded.Name)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case k.loaded.ScratchSize == 0:
		return owned(k.loaded.CallContext(ctx, in, out, nil), k, nil)
	}
	scratch, _ := k.scratch.Get().(*[]byte)
	if scratch == nil {
		if err := sysmem.Check(fmt.Sprintf("a run at width %d", k.Width()), k.loaded.ScratchSize); err != nil {
			return err
		}
		scratch = new(k.loaded.NewScratch())
	}
	defer k.scratch.Put(scratch)
	return owned(k.loaded.CallContext(ctx, in, out, *scratch), k, nil)
}

func overlap(x, y []uint64) bool {
	address := func(word *uint64) uintptr { return uintptr(unsafe.Pointer(word)) }
	return len(x) > 0 && len(y) > 0 && address(&x[0]) <= address(&y[len(y)-1]) && address(&y[0]) <= address(&x[len(x)-1])
}

// Close frees the code, as [Code.Close] does.
func (k *Kernel) Close() error { return k.loaded.Close() }
