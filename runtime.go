package pablo

import (
	"context"
	"sync/atomic"
	"unsafe"

	"pablo/internal/base/park"
	"pablo/internal/front/record"
	"pablo/internal/ir/deopt"
)

// Guard ends the whole call from Go unless cond is true. The error is then a [Stop] with the label
// and the values of the variables, in their order. The code that follows is optimized knowing that
// cond holds. A guard costs one branch, and needs no [Options.Safepoints].
func (b *Builder) Guard(cond Value, label string, variables ...Var) {
	b.checkType(cond, I1)
	operands, g := []Value{cond}, deopt.Site{Label: label}
	for _, v := range variables {
		if b.checkVar(v) {
			operands = append(operands, b.Get(v))
			g.Variables = append(g.Variables, b.code.Variables[v.index].InState())
		}
	}
	if !b.failed() {
		b.code.Guards = append(b.code.Guards, g)
		b.add(instruction{kind: record.Guard, aux: int64(len(b.code.Guards) - 1)}, operands...)
	}
}

// Arena is memory that native code takes objects from, by [Builder.Allocate]. Pass it with
// [Pointer]. It serves one call at a time. Its objects may point to each other, and last until it
// is reset or dropped. The zero Arena has no room.
type Arena struct {
	free, end uint64 // the addresses that native code works with
	memory    []byte
}

// NewArena makes an arena of size bytes. Each object takes a multiple of 8.
func NewArena(size int) *Arena {
	words := make([]uint64, max(size, 0)/8)
	a := &Arena{memory: unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))}
	a.free = Slice(a.memory).bits
	a.end = a.free + uint64(len(a.memory))
	return a
}

// Used is the number of bytes that objects have taken.
func (a *Arena) Used() int { return len(a.memory) - int(a.end-a.free) }

// Reset frees all the objects.
func (a *Arena) Reset() { a.free = a.end - uint64(len(a.memory)) }

// At is the memory from an address to the end of the last object. It is nil for an address that
// is in no object of the arena.
func (a *Arena) At(address uint64) []byte {
	offset, used := address-(a.end-uint64(len(a.memory))), uint64(a.Used())
	if offset >= used {
		return nil
	}
	return a.memory[offset:used:used]
}

// Allocate is the address of size bytes of zeros, aligned to 8, from the [Arena] at an address.
// The size may have any integer type. If there is no room, the call from Go ends with a [Stop].
//
// An object of a constant size of up to 512 bytes takes no room if the optimizer sees that its
// address is only used to load, store and lock. Its locks then go as well. It does take room if its
// address is live at a safepoint.
func (b *Builder) Allocate(arena, size Value) Value {
	if !b.checkType(arena, Ptr) || !b.check(size, integers) {
		return Value{}
	}
	return b.add(instruction{kind: record.Allocate, typ: Ptr}, arena, size)
}

// Mutex is a lock that Go and native code can share. It is 4 bytes, aligned to 4, which are zero
// when it is free, so it may also be a field of an object that native code made.
//
// It has no owner and does not count. A call that ends early leaves held the locks that it held.
type Mutex struct{ word atomic.Uint32 }

// Lock waits until m is free, and takes it.
func (m *Mutex) Lock() { park.Lock(context.Background(), &m.word) }

// Unlock frees m.
func (m *Mutex) Unlock() { park.Unlock(&m.word) }

// Lock takes the [Mutex] at an address, by one compare-and-swap if it is free. Otherwise the
// goroutine sleeps, holding no thread, until it is free or the context ends the call with a [Stop].
func (b *Builder) Lock(mutex Value) {
	if b.checkType(mutex, Ptr) {
		b.add(instruction{kind: record.Lock}, mutex)
	}
}

// Unlock frees the [Mutex] at an address.
func (b *Builder) Unlock(mutex Value) {
	if b.checkType(mutex, Ptr) {
		b.add(instruction{kind: record.Unlock}, mutex)
	}
}
