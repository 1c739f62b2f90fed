package kernel

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/big"
	"unsafe"

	"pablo/internal/base/sysmem"
	"pablo/internal/obj"
	"pablo/internal/run/interp"
	"pablo/internal/run/jit"
)

// ScratchAlign is the alignment that scratch memory must have.
const ScratchAlign = 64

// Kernel is a Pablo program loaded into memory. Many goroutines may call it at once.
type Kernel struct {
	Signature
	ScratchSize int64

	module *jit.Module
	entry  jit.Func

	// These are in place of those, for the interpreter.
	program  *interp.Program
	function string
}

// Load makes the kernel in a compiled file callable.
func Load(f *obj.File, s Signature) (*Kernel, error) { return Link(f, s, jit.Environment{}) }

// Link is Load into an environment.
func Link(f *obj.File, s Signature, env jit.Environment) (*Kernel, error) {
	module, err := jit.Link(f, env)
	if err != nil {
		return nil, err
	}
	entry, noEntry := module.Func(s.Name)
	size, noSize := module.Data(s.Name + ScratchSuffix)
	if noEntry != nil || noSize != nil {
		return nil, errors.Join(noEntry, noSize, module.Close())
	}
	return &Kernel{Signature: s, ScratchSize: int64(binary.LittleEndian.Uint64(size)), module: module, entry: entry}, nil
}

// Close frees the code.
func (k *Kernel) Close() error {
	if !k.IsNative() {
		return k.program.Close()
	}
	return k.module.Close()
}

// NewScratch allocates scratch memory for one call at a time.
func (k *Kernel) NewScratch() []byte { return Aligned[byte](k.ScratchSize) }

// Aligned makes a buffer that is aligned as scratch memory must be.
func Aligned[T byte | uint64](length int64) []T {
	b := make([]T, length+ScratchAlign)
	return b[misalignment(b)/unsafe.Sizeof(b[0]):][:length]
}

// misalignment is the distance in bytes from the start of b to an address fit for scratch.
func misalignment[T any](b []T) uintptr {
	return -uintptr(unsafe.Pointer(unsafe.SliceData(b))) % ScratchAlign
}

// Call runs the kernel on words laid out as its ABI says. In and out must not overlap.
func (k *Kernel) Call(in, out []uint64, scratch []byte) error {
	return k.CallContext(context.Background(), in, out, scratch)
}

// CallContext is Call for a kernel with safepoints, which stops with a *deopt.Stop if the context ends.
func (k *Kernel) CallContext(ctx context.Context, in, out []uint64, scratch []byte) error {
	inWords, outWords := int64(len(k.Inputs))*k.Words(), int64(len(k.Outputs))*k.Words()
	switch {
	case int64(len(in)) < inWords || int64(len(out)) < outWords:
		return fmt.Errorf("%s takes %d words and gives %d, but the buffers hold %d and %d",
			k.Name, inWords, outWords, len(in), len(out))
	case int64(len(scratch)) < k.ScratchSize || k.ScratchSize > 0 && misalignment(scratch) != 0:
		return fmt.Errorf("%s needs %d bytes of scratch memory, aligned to %d", k.Name, k.ScratchSize, ScratchAlign)
	case !k.IsNative():
		return k.interpret(ctx, in[:inWords], out)
	}
	_, err := k.entry.CallContext(ctx, jit.Slice(in), jit.Slice(out), jit.Slice(scratch))
	return err
}

// Run calls the kernel with one value for each input, taken modulo 2^Width, and returns the
// outputs. It refuses a run that memory cannot hold.
func (k *Kernel) Run(ctx context.Context, inputs []*big.Int) ([]*big.Int, error) {
	if len(inputs) != len(k.Inputs) {
		return nil, fmt.Errorf("%s has %d inputs, but %d values were given", k.Name, len(k.Inputs), len(inputs))
	}
	values := int64(len(k.Inputs) + 2*len(k.Outputs)) // Unpack copies the outputs
	if err := sysmem.Check(fmt.Sprintf("a run at width %d", k.Width), 8*values*k.Words()+k.ScratchSize); err != nil {
		return nil, err
	}
	in := make([]uint64, int64(len(k.Inputs))*k.Words())
	out := make([]uint64, int64(len(k.Outputs))*k.Words())
	k.Pack(in, inputs)
	if err := k.CallContext(ctx, in, out, k.NewScratch()); err != nil {
		return nil, err
	}
	return k.Unpack(out), nil
}
