package outside

import (
	"context"
	"fmt"
	"reflect"
	"unsafe"

	"pablo/graph"
)

const (
	// MaxParams is the most parameters that a Go function may have.
	MaxParams = 16
	wordBytes = unsafe.Sizeof(uintptr(0))
)

// Shape is the type of a Go function, as the scalars that compiled code passes. A string or a slice
// is two: its address and its length.
type Shape struct {
	Type            reflect.Type
	Params, Results []Word
	HasContext      bool // its first parameter is a context.Context, which Params leaves out
	HasError        bool // its last result is an error, which Results leaves out
}

// Word is a scalar within a parameter or a result.
type Word struct {
	Kind reflect.Kind // of a number, Bool or UnsafePointer
	// Place is its offset in a Frame.
	Place uintptr

	value        int // the index of the parameter or result
	offset, size uintptr
	alsoCapacity bool // it is the length of a slice, and its capacity follows
}

// IsFloat reports whether w passes in a vector register.
func (w *Word) IsFloat() bool { return w.Kind == reflect.Float32 || w.Kind == reflect.Float64 }

// IsPointer reports whether the collector follows w.
func (w *Word) IsPointer() bool { return w.Kind == reflect.UnsafePointer }

// ShapeOf describes a type, or says why compiled code cannot share a function that has it.
func ShapeOf(t reflect.Type) (*Shape, error) {
	switch {
	case t.Kind() != reflect.Func:
		return nil, fmt.Errorf("%v is not the type of a function", t)
	case t.IsVariadic():
		return nil, fmt.Errorf("%v is variadic", t)
	case t.NumIn() > MaxParams:
		return nil, fmt.Errorf("%v has more than %d parameters", t, MaxParams)
	}
	s := &Shape{Type: t}
	s.HasContext = t.NumIn() > 0 && t.In(0) == reflect.TypeFor[context.Context]()
	s.HasError = t.NumOut() > 0 && t.Out(t.NumOut()-1) == reflect.TypeFor[error]()
	var in, out assignment
	for i := range t.NumIn() {
		if i == 0 && s.HasContext {
			in.ints += interfaceWords
		} else if s.Params = in.add(s.Params, t.In(i), i); s.Params == nil {
			return nil, fmt.Errorf("parameter %d of %v is %s", i+1, t, notPassable)
		}
	}
	for i := range t.NumOut() {
		if i == t.NumOut()-1 && s.HasError {
			break
		}
		if s.Results = out.add(s.Results, t.Out(i), i); s.Results == nil {
			return nil, fmt.Errorf("result %d of %v is %s", i+1, t, notPassable)
		}
	}
	if floats := int(out.floats); floats > MaxResults/2 || len(s.Results)-floats > MaxResults/2 {
		return nil, fmt.Errorf("%v returns more than two floats, or more than two other scalars", t)
	}
	return s, nil
}

const notPassable = "not a bool, an integer, a float, a pointer, a string or a slice"

// wordsOf is nil for a type that cannot pass.
func wordsOf(t reflect.Type, value int) []Word {
	address := Word{Kind: reflect.UnsafePointer, value: value, size: wordBytes}
	switch kind := t.Kind(); {
	case reflect.Bool <= kind && kind <= reflect.Float64:
		return []Word{{Kind: kind, value: value, size: t.Size()}}
	case kind == reflect.Pointer || kind == reflect.UnsafePointer:
		return []Word{address}
	case kind == reflect.String || kind == reflect.Slice:
		length := Word{Kind: reflect.Int, value: value, offset: wordBytes, size: wordBytes}
		length.alsoCapacity = kind == reflect.Slice
		return []Word{address, length}
	}
	return nil
}

// Func makes a Go function of this shape callable. The signature has a scalar for each word.
func (s *Shape) Func(function reflect.Value, signature *graph.Signature) *Func {
	g := &goFunc{Shape: s, function: function, params: extensionsOf(signature.Params)}
	g.results = extensionsOf(signature.Results)
	for i, w := range s.Params {
		if w.Kind == reflect.Bool {
			g.params[i].Sign = 0 // Go's true is 1
		}
	}
	return &Func{Signature: signature, Run: g.runner()}
}

// goFunc is a Go function, and how the words that it takes and gives are extended.
type goFunc struct {
	*Shape
	function        reflect.Value
	params, results []Extension
}

func extensionsOf(params []graph.Param) []Extension {
	extensions := make([]Extension, len(params))
	for i, p := range params {
		extensions[i] = ExtensionOf(p)
	}
	return extensions
}
