package pablo

import (
	"math"
	"strconv"
	"unsafe"

	"pablo/internal/run/jit"
)

// Scalar is an argument or a result of native code. The zero Scalar has the type Void.
type Scalar struct {
	bits    uint64         // an integer is extended as its type says
	pointer unsafe.Pointer // keeps alive what bits points to
	typ     Type
}

// Int is an argument for an integer parameter whose type can hold x.
func Int[T ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr](x T) Scalar {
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
