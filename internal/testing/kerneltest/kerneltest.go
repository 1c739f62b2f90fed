// Package kerneltest runs a kernel under the harshest conditions that its ABI allows.
package kerneltest

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"pablo/internal/obj"
	"pablo/internal/run/jit"
	"pablo/internal/run/kernel"
)

// Run is Kernel.Run, twice: with buffers that end at a guard page, and with buffers that begin
// at one. Scratch, the outputs and the inputs' bits above the width start as junk, different
// each time. It is an error if the kernel writes to its inputs, sets a bit above the width, or
// gives two different answers.
func Run(k *kernel.Kernel, inputs []*big.Int) ([]*big.Int, error) {
	first, err := run(k, inputs, jit.GuardAfter, 0xff)
	if err != nil {
		return nil, err
	}
	second, err := run(k, inputs, jit.GuardBefore, 0x5a)
	if err != nil {
		return nil, err
	}
	for i, name := range k.Outputs {
		switch {
		case int64(first[i].BitLen()) > k.Width:
			return nil, fmt.Errorf("output %%%s has bits set above the width", name)
		case first[i].Cmp(second[i]) != 0:
			return nil, fmt.Errorf("output %%%s depends on junk in the buffers, or on their addresses", name)
		}
	}
	return first, nil
}

func run(k *kernel.Kernel, inputs []*big.Int, edge jit.Edge, junk byte) (outputs []*big.Int, err error) {
	sizes := [...]int64{
		8 * k.Words() * int64(len(k.Inputs)),
		8 * k.Words() * int64(len(k.Outputs)),
		obj.AlignUp(k.ScratchSize, kernel.ScratchAlign),
	}
	var buffers [len(sizes)]*jit.Buffer
	for i, size := range sizes {
		if buffers[i], err = jit.NewBuffer(size, edge); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, buffers[i].Close()) }()
		for at := range buffers[i].Bytes {
			buffers[i].Bytes[at] = junk
		}
	}
	in, out := buffers[0].Words(), buffers[1].Words()
	k.Pack(in, inputs)
	if used := k.Width % 64; used != 0 {
		for top := k.Words() - 1; top < int64(len(in)); top += k.Words() {
			in[top] |= uint64(junk) * 0x0101010101010101 << used
		}
	}
	before := slices.Clone(in)
	if err := k.Call(in, out, buffers[2].Bytes); err != nil {
		return nil, err
	}
	if !slices.Equal(in, before) {
		return nil, errors.New("the kernel wrote to its inputs")
	}
	return k.Unpack(out), nil
}
