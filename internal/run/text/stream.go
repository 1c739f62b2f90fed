package text

import (
	"context"
	"errors"
	"io"

	"golang.org/x/sync/errgroup"

	"pablo/internal/front/pablo"
	"pablo/internal/run/kernel"
)

// pieceBytes is the text for one call of a streaming kernel. Its streams fit a second-level cache,
// and the odd block keeps them from all falling in the same sets of the first.
const pieceBytes = 4*sliceBytes - 3*blockBytes

const pieceWords = pieceBytes / 64

var errTooLong = errors.New("the text is longer than 2^40 bytes")

// errEnd stops the other workers once one has finished the last piece.
var errEnd = errors.New("end of the text")

// stream has workers take the pieces in rotation. Each reads and transposes its own, which stays
// in its core's cache, and waits only for its turn at the kernel's state.
func (s *Scanner) stream(ctx context.Context, text io.Reader, sink Sink) error {
	file, count := restOfFile(text), 1
	if file != nil {
		count = workers()
	}
	turns := make([]chan *kernel.State, count)
	for i := range turns {
		turns[i] = make(chan *kernel.State, 1)
	}
	turns[0] <- new(kernel.State)
	group, ctx := errgroup.WithContext(ctx)
	for i := range count {
		group.Go(func() error {
			w := s.newWorker(sink, turns[i], turns[(i+1)%count])
			defer w.window.close()
			for offset := int64(i) * pieceBytes; ; offset += int64(count) * pieceBytes {
				piece := text
				if file != nil {
					piece = file.part(offset, pieceBytes)
				}
				if err := w.process(ctx, piece, offset); err != nil {
					return err
				}
			}
		})
	}
	if err := group.Wait(); !errors.Is(err, errEnd) {
		return err
	}
	return nil
}

type worker struct {
	*reader
	sink       Sink
	turn, next chan *kernel.State // the kernel's state passes along these
	in, out    []uint64
}

func (s *Scanner) newWorker(sink Sink, turn, next chan *kernel.State) *worker {
	return &worker{
		reader: s.newReader(), sink: sink, turn: turn, next: next,
		in:  aligned[uint64](len(s.program.Inputs) * pieceWords),
		out: aligned[uint64](len(s.program.Outputs) * pieceWords),
	}
}

func (w *worker) process(ctx context.Context, piece io.Reader, offset int64) error {
	length, err := w.fill(w.in, pieceWords, piece, pieceBytes)
	if err != nil {
		return err
	}
	var state *kernel.State
	select {
	case state = <-w.turn:
	case <-ctx.Done():
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case offset+length > pablo.MaxWidth:
		return errTooLong
	}
	if err := w.streaming.Call(ctx, state, w.in, w.out, length); err != nil {
		return err
	}
	if err := deliver(w.sink, w.out, pieceWords, offset, length); err != nil {
		return err
	}
	if length < pieceBytes {
		return errEnd
	}
	w.next <- state
	return nil
}
