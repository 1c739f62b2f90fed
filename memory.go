package pablo

import (
	"slices"

	"pablo/graph"
	"pablo/internal/front/record"
	"pablo/internal/obj"
)

// maxFrameSize is as much as all of a function's Locals may take.
const maxFrameSize = 1 << 30

// Load reads a value of the type t at an address, which need not be aligned.
// The optimizer may drop a load whose value is not needed.
func (b *Builder) Load(t Type, address Value) Value {
	if t == I1 {
		return b.Ne(b.Load(U8, address), b.constant(U8, 0))
	}
	if !b.checkClass(t, ordered) || !b.checkType(address, Ptr) {
		return Value{}
	}
	return b.add(instruction{kind: record.Load, typ: t}, address)
}

// Store writes x at an address, which need not be aligned.
func (b *Builder) Store(address, x Value) {
	if x.typ == I1 {
		x = b.Convert(U8, x)
	}
	if b.checkType(address, Ptr) && b.check(x, ordered) {
		b.add(instruction{kind: record.Store}, address, x)
	}
}

// Element is the address of element i of an array of the type t. The index may have any integer
// type. Nothing checks it, and the address must be used only within the same array.
func (b *Builder) Element(t Type, array, i Value) Value {
	b.checkClass(t, values)
	return b.Stride(array, i, t.Size())
}

// Stride is [Builder.Element] for elements that lie any number of bytes apart, such as the rows of a matrix.
func (b *Builder) Stride(array, i Value, bytes int) Value {
	if !b.checkType(array, Ptr) || !b.check(i, integers) {
		return Value{}
	}
	return b.add(instruction{kind: record.Element, typ: Ptr, aux: int64(bytes)}, array, i)
}

// Offset is the address some bytes further on in the same object, such as that of a field.
func (b *Builder) Offset(address Value, bytes int) Value {
	return b.Element(U8, address, b.constant(I64, uint64(bytes)))
}

// Local is the address of size bytes in the function's frame, aligned to 16. They start out
// holding anything, and last until the function returns. Each trip round a loop gets the same ones.
func (b *Builder) Local(size int) Value {
	if b.failed() || size < 1 || int64(size) > maxFrameSize-b.code.FrameSize {
		return b.fail("%d bytes cannot be added to the frame, whose limit is 1 GiB", size)
	}
	b.code.FrameSize += obj.AlignUp(int64(size), record.Align)
	return b.add(instruction{kind: record.Local, typ: Ptr, aux: int64(size)})
}

// NoOverlap promises, of each Ptr parameter that it numbers, that memory which is reached through it, and
// which anything writes during the call, is reached in no other way. This is C's restrict. It lets values
// stay in registers across stores, and spares vector loops their checks.
func (b *Builder) NoOverlap(params ...int) {
	for _, i := range params {
		if b.checkType(b.Param(i), Ptr) && !slices.Contains(b.apart, i) {
			b.apart = append(b.apart, i)
		}
	}
}

// Copy copies n bytes between ranges that may overlap. The length may have any integer type, and
// counts as 0 if it is negative. So it does for the other operations on bytes.
func (b *Builder) Copy(to, from, n Value) {
	if b.checkType(to, Ptr) && b.checkType(from, Ptr) && b.check(n, integers) {
		b.need("memcpy")
		b.need("memmove")
		b.add(instruction{kind: record.Write, op: graph.MemCopy}, to, from, b.length(n))
	}
}

// Fill sets n bytes to the U8 x.
func (b *Builder) Fill(to, x, n Value) {
	if b.checkType(to, Ptr) && b.checkType(x, U8) && b.check(n, integers) {
		b.need("memset")
		b.add(instruction{kind: record.Write, op: graph.MemSet}, to, x, b.length(n))
	}
}

// maxBranchlessLength is as many bytes as are compared sooner than a branch on their number is mispredicted.
const maxBranchlessLength = 32

// EqualBytes is an I1 that says whether two strings, each an address and a length, are the same.
func (b *Builder) EqualBytes(x, xLength, y, yLength Value) Value {
	if !b.checkStrings(x, xLength, y, yLength) {
		return Value{}
	}
	// A comparison of a constant length can become a few loads.
	if _, ok := b.constantOf(xLength); ok {
		x, xLength, y, yLength = y, yLength, x, xLength
	}
	n := b.length(yLength)
	sameBytes := func(x Value) Value { return b.Eq(b.memcmp(x, y, n), b.constant(I32, 0)) }
	if length, ok := b.constantOf(yLength); ok && length > 0 && length <= maxBranchlessLength {
		sameLength := b.Eq(b.Convert(I64, xLength), n)
		return b.And(sameLength, sameBytes(b.Select(sameLength, x, y)))
	}
	equal := b.Var("equal", b.Bool(false))
	b.If(b.Eq(b.length(xLength), n), func() { b.Set(equal, sameBytes(x)) }, nil)
	return b.Get(equal)
}

// CompareBytes is the I64 -1, 0 or 1, as the first of two strings is less than, equal to or greater than the second.
func (b *Builder) CompareBytes(x, xLength, y, yLength Value) Value {
	if !b.checkStrings(x, xLength, y, yLength) {
		return Value{}
	}
	m, n, zero := b.length(xLength), b.length(yLength), b.constant(I64, 0)
	order := b.Convert(I64, b.memcmp(x, y, b.Min(m, n)))
	order = b.Select(b.Eq(order, zero), b.Sub(m, n), order)
	return b.Sub(b.Convert(I64, b.Gt(order, zero)), b.Convert(I64, b.Lt(order, zero)))
}

func (b *Builder) constantOf(x Value) (bits int64, ok bool) {
	in := &b.code.Code[x.index]
	return in.Aux, in.Kind == record.Constant
}

func (b *Builder) checkStrings(x, xLength, y, yLength Value) bool {
	return b.checkType(x, Ptr) && b.check(xLength, integers) && b.checkType(y, Ptr) && b.check(yLength, integers) &&
		b.checkOpen()
}

func (b *Builder) memcmp(x, y, n Value) Value {
	return b.add(instruction{kind: record.Compare, typ: I32, aux: b.need("memcmp")}, x, y, n)
}

func (b *Builder) length(n Value) Value { return b.Convert(I64, b.Max(n, b.constant(n.typ, 0))) }

// AtomicLoad reads an integer of 32 or 64 bits, or a Ptr. Its address must be a multiple of its size.
// The atomic operations mean what those of package sync/atomic do, with which they may share memory.
func (b *Builder) AtomicLoad(t Type, address Value) Value {
	if !b.checkClass(t, integers|pointers) {
		return Value{}
	}
	return b.atomic(graph.OrderedLoad, address, b.constant(t, 0))
}

// AtomicStore writes x.
func (b *Builder) AtomicStore(address, x Value) { b.AtomicSwap(address, x) }

// AtomicSwap writes x, and is the old value.
func (b *Builder) AtomicSwap(address, x Value) Value { return b.atomic(graph.AtomicSwap, address, x) }

// AtomicAdd adds to an integer, and is the new value.
func (b *Builder) AtomicAdd(address, delta Value) Value {
	return b.Add(b.atomic(graph.AtomicAdd, address, delta), delta)
}

// AtomicAnd clears the bits of an integer that mask lacks, and is the old value.
func (b *Builder) AtomicAnd(address, mask Value) Value {
	return b.atomicUpdate(graph.And, address, mask)
}

// AtomicOr sets the bits of an integer that mask has, and is the old value.
func (b *Builder) AtomicOr(address, mask Value) Value { return b.atomicUpdate(graph.Or, address, mask) }

// AtomicCompareAndSwap writes x if the address holds old, and is an I1 that says whether it did.
func (b *Builder) AtomicCompareAndSwap(address, old, x Value) Value {
	return b.Eq(b.atomic(graph.AtomicCompareSwap, address, old, x), old)
}

func (b *Builder) atomicUpdate(op graph.Op, address, x Value) Value {
	if !b.checkType(address, Ptr) || !b.check(x, integers) || !b.checkOpen() {
		return Value{}
	}
	retry, after := b.inner("atomic", 0), b.Block("after atomic")
	b.Label(retry)
	old := b.AtomicLoad(x.typ, address)
	b.Branch(b.AtomicCompareAndSwap(address, old, b.binary(integers, op, old, x)), after, retry)
	b.Label(after)
	return old
}

// atomic gives the old value. Its operands have the type of the access.
func (b *Builder) atomic(kind graph.Order, address Value, operands ...Value) Value {
	t := operands[0].typ
	if b.checkType(address, Ptr) && b.check(operands[0], integers|pointers) && t.Size() < 4 {
		b.fail("an atomic operation needs 32 or 64 bits, not the type %v", t)
	}
	if !b.checkType(operands[len(operands)-1], t) {
		return Value{}
	}
	return b.add(instruction{kind: record.Atomic, typ: t, aux: int64(kind)}, append([]Value{address}, operands...)...)
}
