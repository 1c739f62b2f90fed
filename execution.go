package pablo

import (
	"context"
	"errors"
	"math/big"

	"pablo/internal/ir/deopt"
	"pablo/internal/run/jit"
	"pablo/internal/run/outside"
)

// Execution says what runs loaded code.
type Execution int

// The processor can on x86-64 under Linux, macOS and Windows. The interpreter gives the same results
// anywhere, but is hundreds of times slower.
const (
	PreferNative  Execution = iota // the processor if it can, and else the interpreter
	RequireNative                  // the processor, or an error that matches [errors.ErrUnsupported]
	Interpret                      // the interpreter
)

func (o *Options) interprets() bool {
	o = o.orDefault()
	return o.Execution == Interpret || o.Execution == PreferNative && !jit.Supported()
}

// IsNative reports whether the processor runs the code, and not the interpreter.
func (c *Code) IsNative() bool { return c.interpreted == nil }

// IsNative reports whether the processor runs the kernel, and not the interpreter.
func (k *Kernel) IsNative() bool { return k.loaded.IsNative() }

// IsNative reports whether the processor runs the scanner, and not the interpreter.
func (s *Scanner) IsNative() bool { return s.whyInterpreted == nil }

// hold runs use as if it were a call: not at all if the code has been closed.
func (c *Code) hold(use func() error) error {
	if !c.IsNative() {
		return c.interpreted.Hold(use)
	}
	return c.loaded.Hold(use)
}

// run calls f by whichever runs its code.
func (f *Func) run(ctx context.Context, args []jit.Arg) (result jit.Result, err error) {
	if f.code.IsNative() {
		return f.entry.CallContext(ctx, args...)
	}
	c := outside.Call{Context: ctx}
	for _, arg := range args {
		c.Args = append(c.Args, arg.Bits())
	}
	err = f.interpret(&c)
	result.Ints[0], result.Floats[0] = c.Results[0], c.Results[0]
	return result, err
}

func (f *Func) interpret(c *outside.Call) error {
	args := make([]*big.Int, len(c.Args))
	for i, word := range c.Args {
		args[i] = big.NewInt(int64(word))
	}
	results, err := f.code.interpreted.Call(c.Context, f.name, args...)
	for i, result := range results {
		c.Results[i] = deopt.Unsigned(result, 64).Uint64()
	}
	return err
}

// serve calls f for code that has imported it with some signature, and cannot jump to it.
func (f *Func) serve(declared *signature) func(*outside.Call) error {
	return func(c *outside.Call) error {
		args := make([]Scalar, len(c.Args))
		for i, t := range f.params {
			args[i] = scalarOf(t, c.Args[i])
		}
		results, err := f.CallMulti(c.Context, args...)
		if stop, ok := errors.AsType[*Stop](err); ok {
			stop.owner = nil // its caller's state is lost
		}
		if err != nil {
			return outside.Failure{Err: err}
		}
		for i, t := range declared.results() {
			c.Results[i] = t.extend(results[i].bits)
		}
		return nil
	}
}
