package pablo

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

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
// meaning, as [Imports] would. [Builder.Call] calls it.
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

func signatureOfShape(shape *outside.Shape) *signature {
	typeOfWord := func(w outside.Word) Type {
		if w.Kind == reflect.Uintptr {
			return Ptr
		}
		return typesOfKinds[w.Kind]
	}
	return newSignature(mapped(shape.Params, typeOfWord), mapped(shape.Results, typeOfWord))
}

// matches ignores signs, and the difference between pointers and integers, if either signature does.
func (s *signature) matches(other *signature) bool {
	same := func(t, u Type) bool { return t == u || (s.signless || other.signless) && t.inGraph() == u.inGraph() }
	return slices.EqualFunc(s.params, other.params, same) && slices.EqualFunc(s.results(), other.results(), same)
}

// text is as "func(Ptr, I64) F64".
func (s *signature) text() string {
	list := func(types []Type) string { return strings.Join(mapped(types, Type.String), ", ") }
	text := "func(" + list(s.params) + ")"
	switch {
	case s.several != nil:
		return text + " (" + list(s.several) + ")"
	case s.result != Void:
		return text + " " + s.result.String()
	}
	return text
}
