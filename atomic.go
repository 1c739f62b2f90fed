package pablo

import (
	"pablo/graph"
	"pablo/internal/front/record"
)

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

// CompareAndSwap writes x if the address holds old, and is an I1 that says whether it did.
func (b *Builder) CompareAndSwap(address, old, x Value) Value {
	return b.Eq(b.atomic(graph.AtomicCompareSwap, address, old, x), old)
}

func (b *Builder) atomicUpdate(op graph.Op, address, x Value) Value {
	if !b.checkType(address, Ptr) || !b.check(x, integers) || !b.checkOpen() {
		return Value{}
	}
	retry, after := b.inner("atomic", 0), b.Block("after atomic")
	b.Label(retry)
	old := b.AtomicLoad(x.typ, address)
	b.Branch(b.CompareAndSwap(address, old, b.binary(integers, op, old, x)), after, retry)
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
