package pablo

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"slices"

	"pablo/graph"
	"pablo/internal/obj"
	"pablo/internal/pipeline"
	"pablo/internal/run/interp"
	"pablo/internal/run/jit"
	"pablo/internal/run/outside"
)

// Imports gives meanings to the names that a source declares and does not define. Names that it
// does not declare are ignored. Each value is one of these:
//
//   - A Go function, whose type must match the declaration as [Bind] describes. A context.Context that
//     it takes first is that of the call from Go, and an error that it returns last ends that call. It
//     may block, allocate, call compiled code and panic. Memory that it returns a pointer to stays alive
//     until the call from Go ends, but not if it returns a uintptr.
//   - A *[Func] of other code, with the same signature. Once that code is closed, a call that
//     reaches it is safe, but may end with [ErrClosed].
//   - A uintptr: the address of a C function or of data, which nothing can check. The function runs on
//     the call's stack, and must not call Go by way of cgo.
type Imports map[string]any

// Import declares a function with the signature of a Go function or a *[Func], and gives it that
// meaning, as [Imports] would. [Builder.Call] calls it. In assembly or an object, a linker must find the name.
func (m *Module) Import(name string, function any) {
	if m.failed() {
		return
	}
	s, _, err := describe(function)
	if err != nil {
		m.fail("%q cannot be imported: %v", name, err)
		return
	}
	if m.add(member{name: name, signature: s}); m.imports == nil {
		m.imports = Imports{}
	}
	m.imports[name] = function
}

// describe finds the signature of a *Func or of a Go function, and the shape of the latter.
func describe(function any) (*signature, *outside.Shape, error) {
	f, isCompiled := function.(*Func)
	switch value := reflect.ValueOf(function); {
	case function != nil && !isCompiled && value.Kind() != reflect.Func:
		return nil, nil, fmt.Errorf("it is a %T, and not a function", function)
	case function == nil || value.IsNil():
		return nil, nil, errors.New("it is nil")
	case isCompiled:
		s := newSignature(f.params, f.results())
		s.signless = f.signless
		return s, nil, nil
	}
	shape, err := outside.ShapeOf(reflect.TypeOf(function))
	if err != nil {
		return nil, nil, err
	}
	return signatureOfShape(shape), shape, nil
}

// linkage is what a source's undefined names mean, to native code and to the interpreter.
type linkage struct {
	native      jit.Environment
	interpreted interp.Environment
}

// declarations finds the signatures with which a source declares functions.
type declarations struct {
	module *Module // nil for LLVM IR
	unit   *pipeline.Unit
}

// of is nil if the function passes what Go cannot. One that only the compiler declares has math.h's.
func (d declarations) of(name string) (s *signature, known bool) {
	var declared *graph.Signature
	if d.module == nil {
		if declared, known = d.unit.SignatureOf(name); known && declared == nil {
			return nil, true
		}
	} else if id := d.module.byName[name]; id != 0 {
		if s = d.module.members[id-1].signature; s == nil || s.hasVectors() {
			return nil, true
		}
		return s, true
	}
	if declared == nil && outside.Math(name) != nil {
		declared = outside.Math(name).Signature
	}
	if declared == nil {
		return nil, false
	}
	return signatureOf(declared), true
}

// compileLinked compiles a source that has been read, and checks its imports.
func (o *Options) compileLinked(source Source, unit *pipeline.Unit) (*linkage, error) {
	o = o.orDefault()
	for _, pass := range o.Passes.list() {
		for _, name := range pass.Imports {
			unit.Module.Import(name) // so that it is among the symbols already
		}
	}
	d, given, locate := declarations{unit: unit}, Imports{}, unit.Locator()
	if m, ok := source.(*Module); ok {
		d.module, locate = m, m.listing.locate
		maps.Copy(given, m.imports)
	}
	if o.Imports != nil {
		maps.Copy(given, *o.Imports)
	}
	l := &linkage{
		jit.Environment{Imports: map[string]jit.Import{}, StackSize: o.StackSize, Locate: locate},
		interp.Environment{Functions: map[string]*outside.Func{}, Data: map[string]uintptr{}, Locate: locate},
	}
	l.interpreted.StackSize = int64(cmp.Or(o.StackSize, jit.DefaultStackSize))
	for i := range unit.Module.Symbols {
		s := &unit.Module.Symbols[i]
		if meaning, ok := given[s.Name]; ok && !s.Defined && i > 0 {
			if err := l.add(s, meaning, d, o.interprets()); err != nil {
				return nil, fmt.Errorf("%q cannot be imported: %w", s.Name, err)
			}
		}
	}
	if err := o.compile(unit); err != nil {
		return nil, err
	}
	return l, l.checkMath(d)
}

func (l *linkage) add(s *obj.Symbol, meaning any, d declarations, interpreted bool) error {
	if address, ok := meaning.(uintptr); ok {
		return l.addAddress(s, address, interpreted)
	}
	own, shape, err := describe(meaning)
	if err != nil {
		return err
	}
	declared, known := d.of(s.Name)
	switch {
	case s.Kind != obj.Function:
		return errors.New("the source declares it as data, so it needs a uintptr")
	case !known:
		declared = own
	case declared == nil:
		return unsupported(notForGo)
	case !declared.matches(own):
		return fmt.Errorf("it is a %s, but the source declares a %s", spell(own, shape), declared.text())
	}
	if shape != nil {
		l.addGo(s.Name, shape.Func(reflect.ValueOf(meaning), declared.inGraph()))
		return nil
	}
	f := meaning.(*Func)
	if err := f.code.hold(func() error { return nil }); err != nil {
		return err
	}
	if !fitRegisters(declared.results()) {
		return unsupported("it returns more than two floats, or more than two other scalars")
	}
	l.addGo(s.Name, &outside.Func{Signature: declared.inGraph(), Run: f.serve(declared)})
	extendsAlike := slices.EqualFunc(declared.params, f.params, passAlike) &&
		slices.EqualFunc(declared.results(), f.results(), passAlike)
	if f.code.IsNative() && extendsAlike {
		l.native.Imports[s.Name] = jit.Import{Func: f.entry}
	}
	return nil
}

// serve calls f for code that has imported it with some signature, and cannot jump to it.
func (f *Func) serve(declared *signature) func(*outside.Call) error {
	return func(c *outside.Call) error {
		args := make([]Scalar, len(c.Args))
		for i, t := range f.params {
			args[i] = scalarOf(t, c.Args[i])
		}
		results, err := f.callMulti(c.Context, c.Keeping(), args)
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

func fitRegisters(results []Type) bool {
	others := len(slices.DeleteFunc(slices.Clone(results), func(t Type) bool { return t.is(floats) }))
	return max(others, len(results)-others) <= outside.MaxResults/2
}

func passAlike(t, u Type) bool { return t.asParam() == u.asParam() }

func (l *linkage) addGo(name string, f *outside.Func) {
	l.native.Imports[name], l.interpreted.Functions[name] = jit.Import{Go: f}, f
}

func (l *linkage) addAddress(s *obj.Symbol, address uintptr, interpreted bool) error {
	switch {
	case address == 0:
		return errors.New("its address is null")
	case s.Kind == obj.Function && interpreted:
		return unsupported("the interpreter cannot call an address")
	case s.Kind == obj.Function && runtime.GOOS == "windows":
		return unsupported("compiled code follows the System V convention, which C on Windows does not")
	}
	l.native.Imports[s.Name], l.interpreted.Data[s.Name] = jit.Import{Address: address}, address
	return nil
}

// checkMath holds the functions of math.h that compiled code calls against its declarations of them.
func (l *linkage) checkMath(d declarations) error {
	for _, id := range d.unit.Module.Undefined() {
		name := d.unit.Module.Symbols[id].Name
		if _, isImported := l.native.Imports[name]; isImported || outside.Math(name) == nil {
			continue
		}
		ours := signatureOf(outside.Math(name).Signature)
		if declared, _ := d.of(name); declared == nil || !declared.matches(ours) {
			return fmt.Errorf("%q must be imported, or else declared as in math.h: %s", name, ours.text())
		}
	}
	return nil
}
