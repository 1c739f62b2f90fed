package pablo

import (
	"unsafe"

	"pablo/graph"
	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
)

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
// address is live at a safepoint, and in [Func.Resume].
func (b *Builder) Allocate(arena, size Value) Value {
	if !b.checkType(arena, Ptr) || !b.check(size, integers) {
		return Value{}
	}
	return b.add(instruction{emit: emitAllocate, typ: Ptr}, arena, size)
}

var allocationState = []deopt.Variable{{Name: "size", Bits: 64}}

func emitAllocate(t *translator, in *instruction) graph.Node {
	module.Of(t.Graph).DeclareLibrary("memset")
	site := t.newSite(deopt.Exhausted, in.block)
	site.Variables = allocationState
	return module.Allocate(&t.Cursor, site, t.operand(in, 0), t.Resize(t.operandType(in, 1).extension(), graph.I64, t.operand(in, 1)))
}
