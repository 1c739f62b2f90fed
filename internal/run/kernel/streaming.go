package kernel

// A streaming kernel computes the next part of streams that come a part at a time. The pipeline
// makes one if its option Piece is set. It keeps no global state and needs no library:
//
//	uint64_t NAME(const uint64_t *in, uint64_t *out, void *scratch, void *state, uint64_t length, uint64_t room);
//
// The call computes length positions, from 1 to Piece. Stream i starts Piece/64 * i words after in
// or out, which are aligned to 8. It is read and written in whole tiles. Past length, the inputs may
// hold anything and the outputs get anything. To start within a buffer, add whole tiles to both pointers.
//
// The state is all that one part hands to the next: StateSize bytes of carries, zero at the start
// of a text, and then the lists of the rounds of loops, for which it has room more bytes. It holds no
// pointer. The result is how many of its bytes are in use. Only those need be copied, and two states
// in which those are equal have the same future. A call whose length is not whole tiles leaves a
// state that is of no use, so a partial tile is computed on a copy, and again when more has arrived.
//
// Scratch memory is ScratchSize + ListBuffers*room bytes, and holds nothing between calls.
// It and the state are aligned to 64, and room is a multiple of 64.
//
// If ListBuffers is zero, room is ignored and the call cannot fail. Otherwise room is at least MinRoom,
// and the result is zero if it was too little. The state and the outputs are then spoiled:
// double room, and call again with a copy of the state as it was before.
//
// Only a kernel with ListBuffers can loop for ever. With safepoints, a context stops it.

const (
	// TileBits is how many positions a tile has.
	TileBits = 512
	// MinRoom is the room for lists that a scan starts with.
	MinRoom = 4096
)

// Layout is the memory that a streaming kernel needs.
type Layout struct {
	StateSize   int64 // a multiple of 64, and never zero
	ScratchSize int64
	ListBuffers int64
}
