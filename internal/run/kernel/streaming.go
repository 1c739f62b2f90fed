package kernel

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"pablo/internal/obj"
	"pablo/internal/run/jit"
	"pablo/internal/run/sysmem"
)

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

// Streaming is a streaming kernel loaded into memory. Its Width is the Piece. Many goroutines may
// call it at once, each with its own State.
type Streaming struct {
	Signature
	Layout

	module *jit.Module
	entry  jit.Func
}

// LoadStreaming makes the streaming kernel in a compiled file callable.
func LoadStreaming(f *obj.File, s Signature, l Layout) (*Streaming, error) {
	module, err := jit.Load(f)
	if err != nil {
		return nil, err
	}
	entry, err := module.Func(s.Name)
	if err != nil {
		return nil, errors.Join(err, module.Close())
	}
	return &Streaming{Signature: s, Layout: l, module: module, entry: entry}, nil
}

// Close frees the code.
func (k *Streaming) Close() error { return k.module.Close() }

// State is how far a streaming kernel has come in one text. The zero State is the start of a text.
type State struct {
	used    []byte // its capacity includes the room
	before  []byte // what a call started from, in case it runs out of room
	scratch []byte
}

// Reset goes back to the start of a text.
func (s *State) Reset() { s.used = s.used[:0] }

// Set makes s a copy of from.
func (s *State) Set(from *State) {
	if cap(s.used) < cap(from.used) {
		s.used = alignedBytes(int64(cap(from.used)))
	}
	s.used = append(s.used[:0], from.used...)
}

// Equal reports whether two states of one kernel are the same, and so have the same future.
func (s *State) Equal(other *State) bool {
	return bytes.Equal(bytes.TrimRight(s.used, "\x00"), bytes.TrimRight(other.used, "\x00"))
}

func alignedBytes(size int64) []byte {
	b := make([]byte, size+ScratchAlign)
	return b[misalignment(b):][:size:size]
}

// Call computes the next length positions, and finds as much room as that takes.
func (k *Streaming) Call(ctx context.Context, s *State, in, out []uint64, length int64) error {
	if length == 0 {
		return nil
	}
	words := obj.AlignUp(length, TileBits) / 64
	holds := func(buffer []uint64, streams int) bool {
		return streams == 0 || int64(len(buffer)) >= int64(streams-1)*k.Words()+words
	}
	if length < 0 || length > k.Width || !holds(in, len(k.Inputs)) || !holds(out, len(k.Outputs)) {
		return fmt.Errorf("the buffers of %s do not hold %d positions", k.Name, length)
	}
	if len(s.used) == 0 {
		if int64(cap(s.used)) < k.StateSize {
			s.used = alignedBytes(k.StateSize + min(k.ListBuffers, 1)*MinRoom)
		}
		s.used = s.used[:k.StateSize]
		clear(s.used)
	}
	if k.ListBuffers > 0 {
		s.before = append(s.before[:0], s.used...)
	}
	for {
		room := int64(cap(s.used)) - k.StateSize
		if size := k.ScratchSize + k.ListBuffers*room; int64(len(s.scratch)) < size {
			s.scratch = alignedBytes(size)
		}
		result, err := k.entry.CallContext(ctx, jit.Slice(in), jit.Slice(out), jit.Slice(s.scratch), jit.Slice(s.used),
			jit.Int(uint64(length)), jit.Int(uint64(room)))
		if err != nil {
			return err
		}
		if result.Int() != 0 {
			s.used = s.used[:result.Int()]
			return nil
		}
		if err := sysmem.Check("the rounds of a loop", 2*room*(k.ListBuffers+1)); err != nil {
			return err
		}
		s.used = append(alignedBytes(k.StateSize + 2*room)[:0], s.before...)
	}
}
