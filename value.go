package pablo

import (
	"fmt"
	"math"
	"strconv"
	"unsafe"

	"pablo/graph"
	"pablo/internal/front/record"
	"pablo/internal/ir/deopt"
	"pablo/internal/run/jit"
)

// Type is the type of a value. As in Go, it says whether an integer is signed.
type Type uint8

// The types.
const (
	Void Type = iota // the result of a function that returns nothing
	I1               // true or false; one byte in memory
	I8
	I16
	I32
	I64
	U8
	U16
	U32
	U64
	F32
	F64
	Ptr // an address
)

// class is a set of types.
type class uint8

const (
	truths class = 1 << iota
	signeds
	unsigneds
	floats
	pointers
	vectors // of the other types in the set

	integers = signeds | unsigneds
	numbers  = integers | floats
	scalars  = truths | numbers | pointers
	values   = scalars | vectors
	ordered  = numbers | pointers | vectors // they also have bits in memory, as an I1 has not
)

// The table has room for every Type, so that one made up by a caller is simply of no class.
var types = [256]struct {
	name  string
	class class
	graph graph.Type
}{
	Void: {"Void", 0, graph.Void},
	I1:   {"I1", truths, graph.I1},
	I8:   {"I8", signeds, graph.I8},
	I16:  {"I16", signeds, graph.I16},
	I32:  {"I32", signeds, graph.I32},
	I64:  {"I64", signeds, graph.I64},
	U8:   {"U8", unsigneds, graph.I8},
	U16:  {"U16", unsigneds, graph.I16},
	U32:  {"U32", unsigneds, graph.I32},
	U64:  {"U64", unsigneds, graph.I64},
	F32:  {"F32", floats, graph.F32},
	F64:  {"F64", floats, graph.F64},
	Ptr:  {"Ptr", pointers, graph.Ptr},
}

func (t Type) String() string {
	if t.isVector() {
		return fmt.Sprintf("Vector(%v, %d)", t.Lane(), t.Lanes())
	}
	if types[t].name == "" {
		return fmt.Sprintf("Type(%d)", uint8(t))
	}
	return types[t].name
}

// Size is the number of bytes that a value takes in memory.
func (t Type) Size() int { return int(t.inGraph().Bytes()) }

func (t Type) is(c class) bool { return types[t].class != 0 && types[t].class&^c == 0 }

func (t Type) inGraph() graph.Type { return types[t].graph }

func (t Type) recorded() record.Type {
	kind := deopt.Integer
	switch {
	case t.is(signeds | vectors):
		kind = deopt.Signed
	case t.is(floats | vectors):
		kind = deopt.Float
	case t == Ptr:
		kind = deopt.Pointer
	}
	return record.Type{Graph: t.inGraph(), Kind: kind}
}

// pick chooses an operation by the class of its operands.
func (t Type) pick(signed, unsigned, float graph.Op) graph.Op {
	return t.recorded().Pick(signed, unsigned, float)
}

// extend widens the low bits that a value of this type has.
func (t Type) extend(bits uint64) uint64 {
	if t.is(signeds) {
		return uint64(t.inGraph().Wrap(int64(bits)))
	}
	return bits & t.inGraph().Mask()
}

// holds reports whether this type has a number, which is given as 64 bits and a sign.
func (t Type) holds(bits uint64, negative bool) bool {
	return t.extend(bits) == bits && negative == (t.is(signeds) && int64(bits) < 0)
}

// asParam says how the C ABI passes a value.
func (t Type) asParam() graph.Param {
	p := graph.Param{Type: t.inGraph()}
	if t.Size() < 4 && !t.isVector() {
		p.Extend = t.recorded().Extension()
	}
	return p
}

// Scalar is an argument or a result of native code. The zero Scalar has the type Void.
type Scalar struct {
	bits    uint64         // an integer is extended as its type says
	pointer unsafe.Pointer // keeps alive what bits points to
	typ     Type
}

// Int is an argument for an integer parameter whose type can hold x.
func Int[T ~int | ~int8 | ~int16 | ~int32 | ~int64 |
	~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr](x T) Scalar {
	if signed := ^T(0) < 0; signed {
		return Scalar{bits: uint64(x), typ: I64}
	}
	return Scalar{bits: uint64(x), typ: U64}
}

// Float is an argument for an F64 parameter or, rounded, for an F32.
func Float(x float64) Scalar { return Scalar{bits: math.Float64bits(x), typ: F64} }

// Bool is an argument for an I1 parameter.
func Bool(x bool) Scalar {
	if x {
		return Scalar{bits: 1, typ: I1}
	}
	return Scalar{typ: I1}
}

// Pointer is an argument for a Ptr parameter. The code may use the memory, and any that it
// points to, until the call returns. It must not store the address of Go memory there.
func Pointer[T any](p *T) Scalar {
	pointer := jit.OffStack(unsafe.Pointer(p))
	return Scalar{bits: uint64(uintptr(pointer)), pointer: pointer, typ: Ptr}
}

// Slice is the [Pointer] to the first element of s. Its length, if the code needs it, is
// another argument.
func Slice[T any](s []T) Scalar { return Pointer(unsafe.SliceData(s)) }

// String is the address of the bytes of s, which must not be written. Its length is another argument.
func String(s string) Scalar { return Pointer(unsafe.StringData(s)) }

// scalarOf makes a Scalar of what a register holds.
func scalarOf(t Type, bits uint64) Scalar { return Scalar{bits: t.extend(bits), typ: t} }

// Type is the type of s.
func (s Scalar) Type() Type { return s.typ }

// Int converts s to an int64, as Go would. True is 1.
func (s Scalar) Int() int64 {
	if s.typ.is(floats) {
		return int64(s.Float())
	}
	return int64(s.bits)
}

// Uint converts s to a uint64, as Go would.
func (s Scalar) Uint() uint64 {
	if s.typ.is(floats) {
		return uint64(s.Float())
	}
	return s.bits
}

// Float converts s to a float64, as Go would.
func (s Scalar) Float() float64 {
	switch {
	case s.typ == F64:
		return math.Float64frombits(s.bits)
	case s.typ == F32:
		return float64(math.Float32frombits(uint32(s.bits)))
	case s.typ.is(signeds):
		return float64(int64(s.bits))
	}
	return float64(s.bits)
}

// Bool reports whether s is other than zero.
func (s Scalar) Bool() bool { return s.Float() != 0 }

// String formats s as package fmt would format its value in Go.
func (s Scalar) String() string {
	switch {
	case s.typ == Void:
		return "void"
	case s.typ == I1:
		return strconv.FormatBool(s.Bool())
	case s.typ == Ptr:
		return "0x" + strconv.FormatUint(s.bits, 16)
	case s.typ.is(floats):
		return strconv.FormatFloat(s.Float(), 'g', -1, 8*s.typ.Size())
	case s.typ.is(signeds):
		return strconv.FormatInt(s.Int(), 10)
	}
	return strconv.FormatUint(s.bits, 10)
}

func (s Scalar) isNegative() bool { return s.typ.is(signeds) && int64(s.bits) < 0 }
