package pablo

import (
	"errors"
	"fmt"

	"pablo/internal/pipeline"
	"pablo/internal/run/interp"
	"pablo/internal/run/jit"
)

// Code is a compiled source in this process's memory, which it holds until it is closed.
type Code struct {
	loaded      *jit.Module
	interpreted *interp.Program // in place of loaded
	linkage     *linkage
	signatures  map[string]*signature // nil for a function that Go cannot call
	source      *frozen               // if stops can be resumed
	rests       rests[place, *rest]
}

// Compile compiles a source and loads it. Besides its [Imports], it may declare and not define memcpy,
// memmove, memset, memcmp, bcmp, and the functions of math.h for float and double. If native code is
// wanted and this processor cannot run it, the error matches [errors.ErrUnsupported].
func Compile(source Source, o *Options) (*Code, error) {
	options, err := o.forLoading()
	if err != nil {
		return nil, err
	}
	return o.load(source, options)
}

func (o *Options) load(source Source, options pipeline.Options) (*Code, error) {
	options.Debug.Places = !o.interprets() // for faults
	unit, err := readSource(source, options)
	if err != nil {
		return nil, err
	}
	if unit.Module.Kernel != nil {
		return nil, errors.New("a Program is loaded by CompileKernel or CompileScanner")
	}
	code := &Code{}
	if m, ok := source.(*Module); ok {
		code.signatures = m.signatures()
		if options.Safepoints {
			code.source = m.freeze(unit.Module.Symbols, options)
		}
	} else {
		code.signatures = signaturesOf(unit)
	}
	if code.linkage, err = o.compileLinked(source, unit); err != nil {
		return nil, err
	}
	if o.interprets() {
		code.interpreted, err = interp.Load(unit.Module, code.linkage.interpreted)
	} else {
		code.loaded, err = jit.Link(&unit.Module.File, code.linkage.native)
	}
	if err != nil {
		return nil, exported(err)
	}
	return code, nil
}

// IsNative reports whether the processor runs the code, and not the interpreter.
func (c *Code) IsNative() bool { return c.interpreted == nil }

// Func finds a function that the source defines. One from LLVM IR must not be internal, and
// must take and return only scalars.
func (c *Code) Func(name string) (*Func, error) {
	s, ok := c.signatures[name]
	switch {
	case !ok:
		return nil, fmt.Errorf("no function is named %q", name)
	case s == nil:
		return nil, unsupported(fmt.Sprintf("Go cannot call %q: %s", name, notForGo))
	}
	f := &Func{signature: *s, name: name, code: c}
	var err error
	if c.IsNative() {
		if f.entry, err = c.loaded.Func(name); err != nil {
			return nil, err
		}
	}
	if s.several != nil {
		if f.adapter, err = c.Func(name + adapterSuffix); err != nil {
			return nil, err
		}
		f.adapter.entry = f.adapter.entry.Labelled(name)
	}
	return f, nil
}

// hold runs use as if it were a call: not at all if the code has been closed.
func (c *Code) hold(use func() error) error {
	if !c.IsNative() {
		return c.interpreted.Hold(use)
	}
	return c.loaded.Hold(use)
}

// Close frees the code, without waiting. Calls under way run to their end, and later ones fail
// with [ErrClosed]. Closing again does nothing.
func (c *Code) Close() error {
	if !c.IsNative() {
		return exported(errors.Join(c.interpreted.Close(), c.rests.Close()))
	}
	return exported(errors.Join(c.loaded.Close(), c.rests.Close()))
}
