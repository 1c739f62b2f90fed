package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"pablo"
)

// blockSize is about how much text is read at once. Only a longer line needs more.
const blockSize = 256 << 10

const byteOrderMark = "\uFEFF"

// search calls found with each line that the scanner marks, as soon as the line has arrived.
// A line comes with its newline.
func search(ctx context.Context, scanner *pablo.Scanner, text io.Reader, found func(line []byte) error) error {
	in := &lines{text: text}
	var held []byte // the start of a line
	for {
		held = slices.Grow(held, blockSize+delay)
		n, err := in.Read(held[len(held):][:blockSize])
		end := len(held) + bytes.LastIndexByte(held[len(held):][:n], '\n') + 1
		hasLine := end > len(held)
		if held = held[:len(held)+n]; hasLine {
			// The last mark falls after the last newline, and it does not matter what lies there.
			if err := searchBlock(ctx, scanner, held[:end+delay], found); err != nil {
				return err
			}
			held = append(held[:0], held[end:]...)
		}
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func searchBlock(ctx context.Context, scanner *pablo.Scanner, block []byte, found func(line []byte) error) error {
	return scanner.ScanBytes(ctx, block, func(marks pablo.Marks) error {
		for offset := range marks.All() {
			newline := offset - delay
			if err := found(block[bytes.LastIndexByte(block[:newline], '\n')+1 : newline+1]); err != nil {
				return err
			}
		}
		return nil
	})
}

// count says how many lines the scanner marks. It holds none of them.
func count(ctx context.Context, scanner *pablo.Scanner, text io.Reader) (int, error) {
	return countMarks(ctx, scanner, padded(&lines{text: text}))
}

func padded(text *lines) io.Reader { return io.MultiReader(text, bytes.NewReader(make([]byte, delay))) }

func countMarks(ctx context.Context, scanner *pablo.Scanner, text io.Reader) (total int, err error) {
	err = scanner.Scan(ctx, text, func(marks pablo.Marks) error {
		total += marks.Count()
		return nil
	})
	return total, err
}

// countFile hands a regular file to the scanner itself, which then need not copy it. The lines whose
// marks would fall past its end are counted apart.
func countFile(ctx context.Context, scanner *pablo.Scanner, file *os.File) (int, error) {
	start, head := int64(0), make([]byte, len(byteOrderMark))
	if n, _ := file.ReadAt(head, 0); string(head[:n]) == byteOrderMark { // the scan meets any error again
		start = int64(n)
	}
	if _, err := file.Seek(start, io.SeekStart); err != nil {
		return 0, err
	}
	total, scanErr := countMarks(ctx, scanner, file)
	end, err := file.Seek(0, io.SeekCurrent)
	if err = errors.Join(scanErr, err); err != nil {
		return 0, err
	}
	rest, err := lineStart(file, start, end-delay)
	if err != nil {
		return 0, err
	}
	more, err := countMarks(ctx, scanner, padded(&lines{text: io.NewSectionReader(file, rest, end-rest), begun: true}))
	return total + more, err
}

// lineStart is the offset just past the last newline between two others, or else the first of those.
func lineStart(file io.ReaderAt, start, end int64) (int64, error) {
	for buffer := make([]byte, 4096); end > start; end -= int64(len(buffer)) {
		from := max(start, end-int64(len(buffer)))
		if _, err := file.ReadAt(buffer[:end-from], from); err != nil {
			return 0, err
		}
		if i := bytes.LastIndexByte(buffer[:end-from], '\n'); i >= 0 {
			return from + int64(i) + 1, nil
		}
	}
	return start, nil
}

// lines reads a text without its byte order mark, and with a newline after its last line.
type lines struct {
	text          io.Reader
	begun, inLine bool
}

func (l *lines) Read(buffer []byte) (n int, err error) {
	if !l.begun {
		l.begun = true
		if err := l.skipMark(); err != nil {
			return 0, err
		}
	}
	if n, err = l.text.Read(buffer); n > 0 {
		l.inLine = buffer[n-1] != '\n'
	}
	if err == io.EOF && l.inLine {
		l.text, err = bytes.NewReader([]byte{'\n'}), nil
	}
	return n, err
}

// skipMark reads a byte at a time, so that it never waits for more than could be the mark.
func (l *lines) skipMark() error {
	start := make([]byte, len(byteOrderMark))
	for i := range start {
		switch _, err := io.ReadFull(l.text, start[i:i+1]); {
		case err == io.EOF:
			l.text = bytes.NewReader(start[:i])
			return nil
		case err != nil:
			return err
		case start[i] != byteOrderMark[i]:
			l.text = io.MultiReader(bytes.NewReader(start[:i+1]), l.text)
			return nil
		}
	}
	return nil
}
