package pablo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"pablo/internal/run/outside"
)

// Bind gives a compiled function the Go type F. It checks that type once, so a call costs far less than
// [Func.Call] does, and allocates nothing.
//
// Each parameter and result of F stands for one of the function's: a bool for an I1, a sized integer or
// float for the [Type] of that size and sign, an int for an I64, a uint for a U64, and any pointer or a
// uintptr for a Ptr. A string or a slice stands for two, a Ptr and its length as an I64. In LLVM IR only
// sizes count. F may have 16 parameters, and return two floats and two other scalars.
//
// F may also take a context.Context first, and return an error last. They are those of [Func.Call].
// If it returns no error, it panics with one.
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
