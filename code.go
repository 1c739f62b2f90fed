package pablo

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"pablo/graph"
	"pablo/internal/base/sysmem"
	"pablo/internal/obj"
	"pablo/internal/pipeline"
	"pablo/internal/run/interp"
	"pablo/internal/run/jit"
	"pablo/internal/run/kernel"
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

// signature is the type of a function.
type signature struct {
	result  Type
	params  []Type
	several []Type // the results, if there is more than one; result is then Void
	apart   []int  // the parameters that overlap nothing
	// signless is set for LLVM IR, whose integers have no sign and whose pointers are I64.
	signless bool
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

// signaturesOf describes the functions that LLVM IR exports, under their aliases too.
func signaturesOf(unit *pipeline.Unit) map[string]*signature {
	m := unit.Module
	isDefined := make([]bool, len(m.Symbols))
	for _, f := range m.Functions {
		isDefined[f.Symbol] = true
	}
	signatures := map[string]*signature{}
	for id := range m.Symbols {
		s, body := &m.Symbols[id], obj.SymbolID(id)
		if s.Kind == obj.Alias && s.Offset == 0 {
			body = s.Target
		}
		if isDefined[body] && s.Defined && !s.IsLocal() {
			declared, _ := unit.SignatureOf(m.Symbols[body].Name)
			if signatures[s.Name] = nil; declared != nil && len(declared.Results) <= 1 {
				signatures[s.Name] = signatureOf(declared)
			}
		}
	}
	return signatures
}

// signatureOf is nil if the function passes what Go cannot.
func signatureOf(from *graph.Signature) *signature {
	params, results := mapped(from.Params, typeOf), mapped(from.Results, typeOf)
	if from.Variadic || from.ResultAlign != 0 || slices.Contains(params, Void) || slices.Contains(results, Void) {
		return nil
	}
	s := newSignature(params, results)
	s.signless = true
	return s
}

func newSignature(params, results []Type) *signature {
	switch len(results) {
	case 0:
		return &signature{params: params}
	case 1:
		return &signature{params: params, result: results[0]}
	}
	return &signature{params: params, several: results}
}

func mapped[T, U any](list []T, f func(T) U) []U {
	out := make([]U, len(list))
	for i, it := range list {
		out[i] = f(it)
	}
	return out
}

// typeOf is Void for what is not a scalar in a register of its own.
func typeOf(p graph.Param) Type {
	first := I1
	if p.Extend == graph.Zext && p.Type != graph.I1 {
		first = U8
	}
	for t := first; t <= F64 && p.Align == 0 && !p.Pair; t++ {
		if t.inGraph() == p.Type {
			return t
		}
	}
	return Void
}

const notForGo = "it is variadic, is not called as System V says, or passes a value that is not a scalar of at most 64 bits"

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
		f.adapter, err = c.Func(name + adapterSuffix)
	}
	return f, err
}

// Close frees the code, without waiting. Calls under way run to their end, and later ones fail
// with [ErrClosed]. Closing again does nothing.
func (c *Code) Close() error {
	if !c.IsNative() {
		return exported(errors.Join(c.interpreted.Close(), c.rests.Close()))
	}
	return exported(errors.Join(c.loaded.Close(), c.rests.Close()))
}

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
	result, err := f.run(ctx, native)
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

// Close frees the code, as [Code.Close] does.
func (k *Kernel) Close() error { return errors.Join(k.loaded.Close(), k.rests.Close()) }
