package graph

import "fmt"

// Type is a node's type. It packs a kind, a lane count and a width, so it needs no table.
type Type uint64

const (
	lanesShift = 44
	kindShift  = 60
	widthMask  = 1<<lanesShift - 1

	// MaxBits is the widest integer, and MaxLanes the longest vector.
	MaxBits  = 1 << 40
	MaxLanes = 1<<(kindShift-lanesShift) - 1
)

const (
	Void Type = iota << kindShift
	Control
	Memory
	Tuple // the type of a node whose results are Projs
	intKind
	floatKind
)

const (
	I1   = intKind | 1
	I8   = intKind | 8
	I16  = intKind | 16
	I32  = intKind | 32
	I64  = intKind | 64
	I128 = intKind | 128
	Ptr  = I64
	F32  = floatKind | 32
	F64  = floatKind | 64
	F80  = floatKind | 80
)

// Int is the integer type of the given width.
func Int(bits int64) Type { return intKind | Type(bits) }

// Vector is the type of lanes values of a scalar type. Lane 0 holds the lowest bits.
func Vector(elem Type, lanes int) Type { return elem | Type(lanes)<<lanesShift }

// Lanes is a vector's length, and 0 for any other type.
func (t Type) Lanes() int { return int(t >> lanesShift & MaxLanes) }

// Elem is a vector's lane type, and any other type itself.
func (t Type) Elem() Type { return t &^ (MaxLanes << lanesShift) }

// Bits is the width of a scalar or of a whole vector.
func (t Type) Bits() int64 { return int64(t&widthMask) * int64(max(t.Lanes(), 1)) }

// Bytes is how many bytes a load or store of t touches.
func (t Type) Bytes() int64 { return (t.Bits() + 7) / 8 }

// IsValue reports whether t is an integer, a float or a vector.
func (t Type) IsValue() bool { return t >= intKind }

// IsInt reports whether t is a scalar integer.
func (t Type) IsInt() bool { return t&^widthMask == intKind }

// IsWord reports whether t is a scalar integer that fits one register.
func (t Type) IsWord() bool { return t >= I1 && t <= I64 }

// IsWide reports whether t is a scalar integer that does not fit one register.
func (t Type) IsWide() bool { return t > I64 && t.IsInt() }

// IsFloat reports whether t is a scalar float.
func (t Type) IsFloat() bool { return t&^widthMask == floatKind }

// IsVector reports whether t is a vector.
func (t Type) IsVector() bool { return t.Lanes() != 0 }

// Mask has the bits of a type of at most 64 bits set.
func (t Type) Mask() uint64 { return ^uint64(0) >> uint(64-t.Bits()) }

// Wrap sign-extends the low bits of v that a value of type t has.
func (t Type) Wrap(v int64) int64 {
	spare := uint(max(64-t.Bits(), 0))
	return v << spare >> spare
}

func (t Type) String() string {
	switch {
	case t.IsVector():
		return fmt.Sprintf("<%d x %v>", t.Lanes(), t.Elem())
	case t.IsInt():
		return fmt.Sprintf("i%d", t.Bits())
	case t.IsFloat():
		return fmt.Sprintf("f%d", t.Bits())
	}
	return [...]string{"void", "control", "memory", "tuple"}[t>>kindShift]
}
