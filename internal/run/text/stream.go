package text

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"sync"

	"pablo/internal/run/kernel"
	"pablo/internal/run/scanner"
)

var buffers = sync.Pool{New: func() any { return (*[feedBytes]byte)(kernel.Aligned[byte](feedBytes)) }}

// readsPerMove keeps down the cost of trying better code on a text that never allows the move.
const readsPerMove = 256

// stream scans a text that shows its length only as it goes.
func (s *Scanner) stream(ctx context.Context, text io.Reader, sink Sink) error {
	return s.feedReads(ctx, s.streaming.forText(0).Open(), text, sink)
}

// feedReads ends a scan with a text, and releases it. All that one read decides is reported before the
// next, which may wait.
func (s *Scanner) feedReads(ctx context.Context, scan *scanner.Scan, text io.Reader, sink Sink) (err error) {
	buffer := buffers.Get().(*[feedBytes]byte)
	defer buffers.Put(buffer)
	defer func() { scan.Release() }()
	for reads := 1; ctx.Err() == nil; reads++ {
		n, readErr := text.Read(buffer[:])
		isLast := isExhausted(text) || readErr != nil && errors.Is(readErr, io.EOF)
		if best := s.streaming.forText(int64(n)); best != scan.Loaded() && !isLast && reads%readsPerMove == 0 {
			scan, err = scan.FeedAndMove(ctx, buffer[:n], sink, best)
		} else {
			err = scan.Feed(ctx, buffer[:n], isLast, sink)
		}
		if err != nil || isLast {
			return err
		}
		if readErr != nil {
			return readErr
		}
	}
	return context.Cause(ctx)
}

// isExhausted knows of a text in memory that it has ended, which spares computing its last tile twice.
func isExhausted(text io.Reader) bool {
	switch text := text.(type) {
	case *bytes.Reader:
		return text.Len() == 0
	case *strings.Reader:
		return text.Len() == 0
	}
	return false
}

// streamFile scans the file where it lies in the page cache, as far as it can be mapped.
func (s *Scanner) streamFile(ctx context.Context, file span, sink Sink) error {
	scan := s.streaming.forText(file.length).Open()
	done, err := s.lead(ctx, scan, body{file: &file}, sink)
	if file.skip(done); err == nil {
		err = feedMapped(ctx, scan, &file, sink)
	}
	if err != nil {
		scan.Release()
		return explainFault(err)
	}
	return s.feedReads(ctx, scan, &file, sink)
}

// feedMapped feeds a file for as long as it can be mapped, and that takes few page faults.
func feedMapped(ctx context.Context, scan *scanner.Scan, file *span, sink Sink) error {
	var w window
	defer w.close()
	for allowed := faults() + otherFaults; faults() <= allowed; allowed += windowBytes / minBytesPerFault {
		mapped := w.view(file.part(0, windowBytes))
		if mapped == nil {
			return nil
		}
		if err := scan.Feed(ctx, mapped, false, sink); err != nil {
			return err
		}
		file.skip(int64(len(mapped)))
	}
	return nil
}

// Live gives a text that calls flush, if that is set, before each read that may wait.
func Live(text io.Reader, flush func() error) io.Reader {
	if flush == nil || restOfFile(text) != nil {
		return text
	}
	return live{text, flush}
}

type live struct {
	text  io.Reader
	flush func() error
}

func (l live) Read(buffer []byte) (int, error) {
	if err := l.flush(); err != nil {
		return 0, err
	}
	return l.text.Read(buffer)
}
