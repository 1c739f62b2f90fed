package kernel

import (
	"context"

	"pablo/internal/ir/module"
	"pablo/internal/run/interp"
)

// Interpret makes a kernel that the interpreter runs. The module is compiled as far as "optimize".
func Interpret(m *module.Module, s Signature, env interp.Environment) (*Kernel, error) {
	program, err := interp.Load(m, env)
	if err != nil {
		return nil, err
	}
	return &Kernel{Signature: s, program: program, function: m.Symbols[m.Functions[0].Symbol].Name}, nil
}

// IsNative reports whether the processor runs the kernel.
func (k *Kernel) IsNative() bool { return k.program == nil }

func (k *Kernel) interpret(ctx context.Context, in, out []uint64) error {
	outputs, err := k.program.Call(ctx, k.function, k.Unpack(in)...)
	k.Pack(out, outputs)
	return err
}
