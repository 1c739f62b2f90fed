package pablo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"reflect"
	"runtime"
	"slices"
	"unsafe"

	"pablo/internal/ir/deopt"
	"pablo/internal/run/jit"
	"pablo/internal/run/outside"
)

// Func is a compiled function. Many goroutines may call it at once.
type Func struct {
	signature
	name  string
	entry jit.Func
	code  *Code

	adapter *Func // by which it is called, if it has several results
}

// Call runs the function and returns its result. It does not start if the context is done. [Bind] makes
// calls cheaper.
func (f *Func) Call(ctx context.Context, args ...Scalar) (Scalar, error) {
	return f.call(ctx, nil, args)
}

// call may be part of a longer call, and then adds to what that keeps alive.
func (f *Func) call(ctx context.Context, kept deopt.Kept, args []Scalar) (Scalar, error) {
	if f.several != nil {
		return Scalar{}, fmt.Errorf("%s has %d results: use CallMulti", f.name, len(f.several))
	}
	if err := f.checkCount(args); err != nil {
		return Scalar{}, err
	}
	var room [8]jit.Arg
	native := room[:0]
	for i, t := range f.params {
		arg, ok := f.pass(args[i], t)
		if !ok {
			return Scalar{}, fmt.Errorf("argument %d of %s has the type %v, which cannot take the %v %v",
				i+1, f.name, t, args[i].typ, args[i])
		}
		native = append(native, arg)
	}
	if ctx.Err() != nil {
		return Scalar{}, context.Cause(ctx)
	}
	result, err := f.run(ctx, kept, native)
	runtime.KeepAlive(args)
	switch {
	case err != nil:
		return Scalar{}, owned(err, f, slices.Clone(args))
	case f.result.is(floats):
		return scalarOf(f.result, result.Floats[0]), nil
	}
	return scalarOf(f.result, result.Int()), nil
}

func (f *Func) checkCount(args []Scalar) error {
	if len(args) != len(f.params) {
		return fmt.Errorf("%s takes %s, not %d", f.name, count(len(f.params), "argument"), len(args))
	}
	return nil
}

// pass converts an argument to a parameter's type, if that can take it.
func (s *signature) pass(arg Scalar, t Type) (jit.Arg, bool) {
	switch {
	case t == F64:
		return jit.Float64(arg.Float()), arg.typ.is(floats)
	case t == F32:
		return jit.Float32(float32(arg.Float())), arg.typ.is(floats)
	case arg.typ == t:
		return jit.Int(arg.bits), true
	case !t.is(integers) || !arg.typ.is(integers):
		return jit.Int(arg.bits), s.signless && t == I64 && arg.typ == Ptr
	case !s.signless:
		return jit.Int(arg.bits), t.holds(arg.bits, arg.isNegative())
	case arg.isNegative():
		return jit.Int(t.extend(arg.bits)), int64(arg.bits) >= math.MinInt64>>(64-8*t.Size())
	}
	return jit.Int(t.extend(arg.bits)), arg.bits <= t.inGraph().Mask()
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// run calls f by whichever runs its code.
func (f *Func) run(ctx context.Context, kept deopt.Kept, args []jit.Arg) (result jit.Result, err error) {
	if f.code.IsNative() {
		return f.entry.CallKeeping(ctx, kept, args...)
	}
	c := outside.Call{Context: ctx, Kept: kept}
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
	results, err := f.code.interpreted.CallKeeping(c.Context, c.Kept, f.name, args...)
	for i, result := range results {
		c.Results[i] = deopt.Unsigned(result, 64).Uint64()
	}
	return err
}

// Bind gives a compiled function the Go type F. It checks that type once, so a call costs far less than
// [Func.Call] does, and allocates nothing.
//
// Each parameter and result of F stands for one of the function's: a bool for an I1, a sized integer or
// float for the [Type] of that size and sign, an int for an I64, a uint for a U64, and any pointer or a
// uintptr for a Ptr. A string or a slice stands for two, a Ptr and its length as an I64. In LLVM IR only
// sizes count. F may have 16 parameters, and return two floats and two other scalars.
//
// F may also take a context.Context first, and return an error last. They are those of [Func.Call].
// If it returns no error, it panics with one. [Func.Resume] can finish a call that stops, unless the function
// has several results.
//
// Go's profiles name the function only if F takes a context.
//
// A short function with no loop and no call runs like one of Go's, on the goroutine's stack, unless F takes
// a context. The memory of its code then outlasts [Code.Close] by a cycle of the collector.
func Bind[F any](f *Func) (bound F, err error) {
	if f == nil {
		return bound, errors.New("the Func is nil")
	}
	shape, err := outside.ShapeOf(reflect.TypeFor[F]())
	if err != nil {
		return bound, fmt.Errorf("%s cannot be bound: %w", f.name, err)
	}
	if wanted := signatureOfShape(shape); !f.matches(wanted) {
		return bound, fmt.Errorf("%s is a %s, so it cannot be a %s", f.name, f.text(), spell(wanted, shape))
	}
	if f.code.IsNative() {
		return f.entry.Bind(shape, f.inGraph(), f.explain).Interface().(F), nil
	}
	return shape.Implement(f.inGraph(), func(c *outside.Call) error {
		if c.Context.Err() != nil {
			return context.Cause(c.Context)
		}
		c.Keeping() // a result may point to what a callback has made
		if err := f.interpret(c); err != nil {
			return f.explain(err, slices.Collect(maps.Keys(c.Kept)))
		}
		return nil
	}).Interface().(F), nil
}

// explain is the error for the caller of a bound function, whose arguments pointed to some memory.
func (f *Func) explain(err error, memory []unsafe.Pointer) error {
	if f.several != nil {
		return exported(err) // only a call by the adapter can be resumed
	}
	args := make([]Scalar, len(memory))
	for i, p := range memory {
		args[i].pointer = p
	}
	return owned(err, f, args)
}
