package pablo

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"sync"
	"unsafe"

	"pablo/internal/base/sysmem"
	"pablo/internal/ir/deopt"
	"pablo/internal/pipeline"
	"pablo/internal/run/kernel"
)

// Kernel is a compiled [Program] in this process's memory, which it holds until it is closed.
// Many goroutines may run it at once.
type Kernel struct {
	loaded  *kernel.Kernel
	scratch sync.Pool // of *[]byte

	// For resuming:
	source  Program
	options pipeline.Options
	linkage *linkage
	rests   rests[string, *kernel.Kernel] // by label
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
	l, err := o.compileLinked(p, unit)
	if err != nil {
		return nil, err
	}
	loaded, err := l.loadKernel(unit, o.interprets())
	if err != nil {
		return nil, exported(err)
	}
	p.Inputs, p.Outputs = slices.Clone(p.Inputs), slices.Clone(p.Outputs)
	return &Kernel{loaded: loaded, source: p, options: options, linkage: l}, nil
}

func (l *linkage) loadKernel(unit *pipeline.Unit, interpreted bool) (*kernel.Kernel, error) {
	if interpreted {
		return kernel.Interpret(unit.Module, unit.Signature(), l.interpreted)
	}
	return kernel.Link(&unit.Module.File, unit.Signature(), l.native)
}

// IsNative reports whether the processor runs the kernel, and not the interpreter.
func (k *Kernel) IsNative() bool { return k.loaded.IsNative() }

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
	startsBy := func(x, y []uint64) bool { return address(&x[0]) <= address(&y[len(y)-1]) }
	return len(x) > 0 && len(y) > 0 && startsBy(x, y) && startsBy(y, x)
}

// Resume finishes a run of k that has stopped, as [Func.Resume] does, and returns the outputs.
func (k *Kernel) Resume(ctx context.Context, stop *Stop) (outputs []*big.Int, err error) {
	if err := stop.checkResumer(k); err != nil {
		return nil, err
	}
	frame := stop.state.Frames[0]
	err = k.rests.use(func() error {
		rest, err := k.rests.get(frame.Block, func() (*kernel.Kernel, error) { return k.compileRest(frame.Site) })
		if err == nil {
			outputs, err = rest.Run(ctx, frame.Values)
		}
		return err
	})
	return outputs, owned(err, k, nil)
}

func (k *Kernel) compileRest(site *deopt.Site) (*kernel.Kernel, error) {
	program, err := k.source.parse()
	if err != nil {
		return nil, err
	}
	options := k.options
	options.Name, options.Width, options.Interrupt = k.loaded.Name, k.Width(), nil
	unit, err := pipeline.FromPablo(program.Rest(site), options)
	if err == nil {
		err = unit.Compile()
	}
	if err != nil {
		return nil, err
	}
	return k.linkage.loadKernel(unit, !k.IsNative())
}

// Close frees the code, as [Code.Close] does.
func (k *Kernel) Close() error { return errors.Join(k.loaded.Close(), k.rests.Close()) }
