package text

import (
	"errors"
	"io"
	"os"
	"runtime"
)

// sliceBytes is how much text is read at once, and then transposed while it is in the cache.
const sliceBytes = 64 << 10

// windowBytes is how much of a file is mapped at once.
const windowBytes = 8 << 20

// feedBytes is how much is read at once for a program that streams. It stays in the second-level cache.
const feedBytes = 256 << 10

// minBytesPerFault is where mapping starts to cost more than copying. Linux maps in 64 KiB at a time
// if it holds a file in small pages, and up to 2 MiB if in large ones.
const minBytesPerFault = 128 << 10

// otherFaults allows for the memory that a scan touches for the first time.
const otherFaults = 64

// workers is how many goroutines read and transpose a whole text.
func workers() int { return min(runtime.GOMAXPROCS(0), 4) }

var errShrank = errors.New("the text shrank while it was read, or could not be read")

// span is part of a file whose parts can be read in any order.
type span struct {
	file           *os.File
	offset, length int64
}

// restOfFile gives what is left of a text if it is such a file, and otherwise nil.
// The sizes of small files are not trusted, as those under /proc and /sys are made up.
func restOfFile(text io.Reader) *span {
	file, ok := text.(*os.File)
	if !ok {
		return nil
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() <= sliceBytes {
		return nil
	}
	start, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil
	}
	return (&span{file, 0, info.Size()}).part(start, info.Size())
}

// part is cut short at the end of s.
func (s *span) part(offset, length int64) *span {
	offset = min(offset, s.length)
	return &span{s.file, s.offset + offset, min(length, s.length-offset)}
}

func (s *span) skip(n int64) { s.offset, s.length = s.offset+n, s.length-n }

func (s *span) Read(buffer []byte) (int, error) {
	if s.length == 0 {
		return 0, io.EOF
	}
	n, err := s.file.ReadAt(buffer[:min(int64(len(buffer)), s.length)], s.offset)
	if s.skip(int64(n)); errors.Is(err, io.EOF) {
		err = errShrank
	}
	return n, err
}

// reader turns text into streams, for one goroutine.
type reader struct {
	*Scanner
	buffer []byte
	window window
}

func (s *Scanner) newReader() *reader { return &reader{Scanner: s, buffer: aligned[byte](sliceBytes)} }

// fill transposes text until it ends or has given limit bytes, a multiple of blockBytes.
// It returns how many it gave. The last block is padded with zero bytes.
func (r *reader) fill(streams []uint64, stride int, text io.Reader, limit int64) (int64, error) {
	length := int64(0)
	// Only native code survives the fault if a mapped file shrinks.
	if file, ok := text.(*span); ok && r.code != nil && len(streams) > 0 {
		if mapped := r.window.view(file.part(0, min(file.length, limit)&^(blockBytes-1))); len(mapped) > 0 {
			if r.transpose(mapped, streams, stride) != nil {
				return 0, errShrank
			}
			length = int64(len(mapped))
			file.skip(length)
		}
	}
	for length < limit {
		slice := r.buffer[:min(int64(len(r.buffer)), limit-length)]
		n, err := readFull(text, slice)
		if err != nil || n == 0 {
			return length, err
		}
		padded := (n + blockBytes - 1) &^ (blockBytes - 1)
		clear(slice[n:padded])
		if len(streams) > 0 {
			if err := r.transpose(slice[:padded], streams[length/64:], stride); err != nil {
				return length, err
			}
		}
		if length += int64(n); n < len(slice) {
			break
		}
	}
	return length, nil
}

// readFull differs from io.ReadFull in that the text's end is no error, and a reader's own
// io.ErrUnexpectedEOF is one.
func readFull(text io.Reader, buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = text.Read(buffer[n:])
		n += more
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}
