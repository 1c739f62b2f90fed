package pablo

import (
	"reflect"
	"unsafe"
)

// Ref is the address of a Go variable, with its Go type, from which the offsets of its parts follow.
// Like a [Value], it belongs to a Builder, and its methods append to the block that is being built.
type Ref struct {
	b        *Builder
	address  Value
	typ      reflect.Type
	inString bool
}

// lengthOffset is where a string or a slice has its length. Its address comes first.
const lengthOffset = int(unsafe.Sizeof(uintptr(0)))

// Ref refers to the variable of type t at an address, such as a parameter for which Go passes a [Pointer].
func (b *Builder) Ref(t reflect.Type, address Value) Ref {
	if t == nil {
		b.fail("the type is nil")
	}
	if !b.checkType(address, Ptr) {
		return Ref{b: b}
	}
	return Ref{b: b, address: address, typ: t}
}

// Address is the variable's address.
func (r Ref) Address() Value { return r.address }

// Field refers to a field of a struct, whether exported or not. As in Go, it may be promoted, and
// pointers on the way to it are followed.
func (r Ref) Field(name string) Ref {
	if r.is(reflect.Pointer) {
		r = r.Elem()
	}
	if !r.check("a struct", reflect.Struct) {
		return Ref{b: r.b}
	}
	field, ok := r.typ.FieldByName(name)
	if !ok {
		r.b.fail("%v has no field named %q", r.typ, name)
		return Ref{b: r.b}
	}
	for _, i := range field.Index {
		if r.is(reflect.Pointer) {
			r = r.Elem()
		}
		if !r.b.failed() {
			r = r.b.Ref(r.typ.Field(i).Type, r.b.Offset(r.address, int(r.typ.Field(i).Offset)))
		}
	}
	return r
}

// Elem refers to what a pointer points to, or to the first element of an array, a slice or a string.
// Nothing checks that there is one.
func (r Ref) Elem() Ref {
	switch {
	case !r.is(reflect.Pointer) && !r.checkSequence():
		return Ref{b: r.b}
	case r.is(reflect.Array):
		return r.b.Ref(r.typ.Elem(), r.address)
	case r.is(reflect.String):
		return Ref{b: r.b, address: r.b.Load(Ptr, r.address), typ: reflect.TypeFor[byte](), inString: true}
	}
	return r.b.Ref(r.typ.Elem(), r.b.Load(Ptr, r.address))
}

// Len is the length of an array, a slice or a string, as an I64.
func (r Ref) Len() Value {
	switch {
	case !r.checkSequence():
		return Value{}
	case r.is(reflect.Array):
		return r.b.Int(I64, int64(r.typ.Len()))
	}
	return r.b.Load(I64, r.b.Offset(r.address, lengthOffset))
}

// Index refers to element i of an array, a slice or a string. The index may have any integer type.
// One that is out of range ends the call as [Builder.Trap] does.
func (r Ref) Index(i Value) Ref {
	b := r.b
	if !r.checkSequence() || !b.check(i, integers) {
		return Ref{b: b}
	}
	first := r.Elem()
	b.If(b.Ge(b.Convert(U64, i), b.Convert(U64, r.Len())), b.Trap, nil)
	return first.Next(i)
}

// Next refers to the variable that lies i places further on in the same array. Nothing checks i.
func (r Ref) Next(i Value) Ref {
	if r.typ != nil {
		r.address = r.b.Stride(r.address, i, int(r.typ.Size()))
	}
	return r
}

// Load reads a bool, an integer, a float or a pointer. A uintptr is a U64.
func (r Ref) Load() Value {
	if t := r.scalar(); t != Void {
		return r.b.Load(t, r.address)
	}
	return Value{}
}

// Store writes a bool, an integer or a float. It refuses a pointer, which the collector would not see move.
func (r Ref) Store(x Value) {
	switch t := r.scalar(); {
	case r.inString:
		r.b.fail("a string cannot be written")
	case t == Ptr:
		r.b.fail("only Go may write a variable of the type %v", r.typ)
	case t != Void && r.b.checkType(x, t):
		r.b.Store(r.address, x)
	}
}

var typesOfKinds = map[reflect.Kind]Type{
	reflect.Bool: I1, reflect.Int8: I8, reflect.Int16: I16, reflect.Int32: I32, reflect.Int64: I64, reflect.Int: I64,
	reflect.Uint8: U8, reflect.Uint16: U16, reflect.Uint32: U32, reflect.Uint64: U64, reflect.Uint: U64,
	reflect.Uintptr: U64, reflect.Float32: F32, reflect.Float64: F64, reflect.Pointer: Ptr, reflect.UnsafePointer: Ptr,
}

// scalar is the Type of the variable, or Void after a misuse.
func (r Ref) scalar() Type {
	if r.typ == nil {
		return Void
	}
	t := typesOfKinds[r.typ.Kind()]
	if t == Void {
		r.b.fail("%v is not a scalar", r.typ)
	}
	return t
}

func (r Ref) is(kind reflect.Kind) bool { return r.typ != nil && r.typ.Kind() == kind }

func (r Ref) check(wanted string, kinds ...reflect.Kind) bool {
	for _, kind := range kinds {
		if r.is(kind) {
			return !r.b.failed()
		}
	}
	r.b.fail("%v is not %s", r.typ, wanted)
	return false
}

func (r Ref) checkSequence() bool {
	return r.check("an array, a slice or a string", reflect.Array, reflect.Slice, reflect.String)
}
