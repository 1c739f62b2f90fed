package graph

import "math/bits"

// Flags are promises about a node. If one is broken, the result is poison.
type Flags uint8

const (
	NoUnsignedWrap Flags = 1 << iota
	NoSignedWrap
	Exact       // a division or right shift loses no set bit
	InBounds    // an AddPtr stays within its object, which does not hold null
	Disjoint    // a MemCopy's two ranges are the same or do not overlap
	NonNegative // a Zext would give the same as a Sext
	NoCall      // a MemCopy or MemSet may not call the C library
)

// The same bits are LLVM's fast-math flags on an operation that gives floats, and on an FCmp.
// Those that are permissions and no promises make no poison.
const (
	NoNaNs        Flags = 1 << iota // no operand or result is a NaN
	NoInfinities                    // nor infinite
	NoSignedZeros                   // the sign of a zero does not matter
	Reciprocals                     // a division may be a product with the reciprocal
	Contracts                       // it may be fused with another such operation, and rounded once
	Reassociates                    // it may be regrouped with other such operations
)

// Cond is an integer comparison. Conditions that differ in bit 0 are each other's negation.
type Cond int64

const (
	Eq Cond = iota
	Ne
	Ult
	Uge
	Ule
	Ugt
	Slt
	Sge
	Sle
	Sgt
)

// Negated holds exactly when c does not.
func (c Cond) Negated() Cond { return c ^ 1 }

// Swapped is c with its operands exchanged.
func (c Cond) Swapped() Cond { return [...]Cond{Eq, Ne, Ugt, Ule, Uge, Ult, Sgt, Sle, Sge, Slt}[c] }

// IsSigned reports whether c orders its operands as signed numbers.
func (c Cond) IsSigned() bool { return c >= Slt }

// Unsigned is the same ordering on unsigned numbers.
func (c Cond) Unsigned() Cond {
	if c.IsSigned() {
		return c - Slt + Ult
	}
	return c
}

func (c Cond) String() string {
	return [...]string{"eq", "ne", "ult", "uge", "ule", "ugt", "slt", "sge", "sle", "sgt"}[c]
}

// FloatCond is a float comparison: the set of outcomes for which it is true.
type FloatCond int64

const (
	FloatEqual FloatCond = 1 << iota
	FloatGreater
	FloatLess
	FloatUnordered
)

func (c FloatCond) String() string {
	return [...]string{
		"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
		"uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true",
	}[c]
}

// Overflow is the operation that an Overflows node tests. Unsigned sums and differences are Cmps.
type Overflow int64

const (
	SignedAdd Overflow = iota
	SignedSub
	SignedMul
	UnsignedMul
)

func (o Overflow) text() string { return [...]string{"sadd", "ssub", "smul", "umul"}[o] }

// Probability is the chance that an If's condition is true, in parts of Certain. Zero is unknown.
type Probability int64

const (
	Certain  Probability = 1 << 16
	Unlikely             = Certain / 2048
	Likely               = Certain - Unlikely
)

// Negated is the chance of the other way.
func (p Probability) Negated() Probability { return (Certain - p) % Certain }

// Slice is an alias class. Slice 0 is all memory that has no slice of its own.
type Slice uint16

// TagID names a type for alias analysis. Zero may alias anything.
type TagID uint32

// Access describes a memory operation: its slice, alignment and type tag.
// The zero Access promises nothing.
type Access int64

const (
	alignShift = 16
	tagShift   = 32
)

// NewAccess describes an access to slice 0 whose address is a multiple of align, a power of two.
func NewAccess(align int64, tag TagID) Access {
	return Access(bits.TrailingZeros64(uint64(max(align, 1))))<<alignShift | Access(tag)<<tagShift
}

// Slice is the alias class that the access touches.
func (a Access) Slice() Slice { return Slice(a) }

// Align is what the address is a multiple of.
func (a Access) Align() int64 { return 1 << uint8(a>>alignShift) }

// Tag is the access's type tag.
func (a Access) Tag() TagID { return TagID(a >> tagShift) }

// InSlice is a, moved to slice s.
func (a Access) InSlice(s Slice) Access { return a&^0xffff | Access(s) }
