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

func (s *Scanner) stream(ctx context.Context, text io.Reader, sink Sink) error {
	scan := s.streaming.Open()
	defer scan.Release()
	return feedReads(ctx, scan, text, sink)
}

// feedReads ends a scan with a text. All that one read decides is reported before the next, which may wait.
func feedReads(ctx context.Context, scan *scanner.Scan, text io.Reader, sink Sink) error {
	buffer := buffers.Get().(*[feedBytes]byte)
	defer buffers.Put(buffer)
	for ctx.Err() == nil {
		n, readErr := text.Read(buffer[:])
		isLast := isExhausted(text) || readErr != nil && errors.Is(readErr, io.EOF)
		if err := scan.Feed(ctx, buffer[:n], isLast, sink); err != nil || isLast {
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
	scan := s.streaming.Open()
	defer scan.Release()
	done, err := s.lead(ctx, scan, body{file: &file}, sink)
	if err != nil {
		return explainFault(err)
	}
	file.skip(done)
	if err := feedMapped(ctx, scan, &file, sink); err != nil {
		return explainFault(err)
	}
	return feedReads(ctx, scan, &file, sink)
}

// feedMapped feeds a file for as long as it can be mapped, and that takes few page faults.
func feedMapped(ctx context.Context, scan *scanner.Scan, file *span, sink Sink) error {
	var w window
	defer w.close()
	for {
		mapped, before := w.view(file.part(0, windowBytes)), faults()
		if mapped == nil {
			return nil
		}
		if err := scan.Feed(ctx, mapped, false, sink); err != nil {
			return err
		}
		if file.skip(int64(len(mapped))); faults()-before > windowBytes/minBytesPerFault {
			return nil
		}
	}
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
