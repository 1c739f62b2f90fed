package text

import (
	"context"
	"errors"
	"io"

	"pablo/internal/run/jit"
	"pablo/internal/run/scanner"
)

// A body is a text that can be read in any order.
type body struct {
	memory []byte
	file   *span // nil for a text in memory
	maps   bool  // whether the file is cheaper to map than to copy
}

func (b body) length() int64 {
	if b.file != nil {
		return b.file.length
	}
	return int64(len(b.memory))
}

// read copies, since only native code survives the fault if a mapped file shrinks.
func (b body) read(buffer []byte, offset int64) error {
	if b.file == nil {
		copy(buffer, b.memory[offset:])
		return nil
	}
	_, err := io.ReadFull(b.file.part(offset, int64(len(buffer))), buffer)
	return err
}

// A feeder gives parts of a body to the scans of one goroutine.
type feeder struct {
	body
	window window
	buffer *[feedBytes]byte
}

// feed takes a scan through some whole tiles, to a point.
func (f *feeder) feed(ctx context.Context, scan *scanner.Scan, offset, length int64, sink Sink) error {
	if f.file == nil {
		return scan.FeedToPoint(ctx, f.memory[offset:][:length], sink)
	}
	if f.maps {
		if mapped := f.window.view(f.file.part(offset, length)); mapped != nil {
			return explainFault(scan.FeedToPoint(ctx, mapped, sink))
		}
	}
	if f.buffer == nil {
		f.buffer = buffers.Get().(*[feedBytes]byte)
	}
	for end := offset + length; offset < end; offset += feedBytes {
		tiles := f.buffer[:min(end-offset, feedBytes)]
		if err := f.read(tiles, offset); err != nil {
			return err
		}
		if err := scan.FeedToPoint(ctx, tiles, sink); err != nil {
			return err
		}
	}
	return nil
}

func (f *feeder) close() {
	if f.window.close(); f.buffer != nil {
		buffers.Put(f.buffer)
	}
}

// explainFault is for the error of a scan of a mapped file.
func explainFault(err error) error {
	if _, shrank := errors.AsType[*jit.Fault](err); shrank {
		return errShrank
	}
	return err
}
