package text

import (
	"errors"
	"io"
	"os"
	"runtime"
)

// sliceBytes is how much text is read at once, and then transposed while it is in the cache.
const sliceBytes = 64 << 10

// workers is how many goroutines read and transpose. More would only wait for the kernel.
func workers() int { return min(runtime.GOMAXPROCS(0), 4) }

// seekable gives what is left of a text if it is a file whose parts can be read in any order.
// Files that claim to be empty, as those under /proc do, may not be.
func seekable(text io.Reader) *io.SectionReader {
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
	return io.NewSectionReader(file, start, max(info.Size()-start, 0))
}

// fill reads and transposes text until it ends or has given limit bytes, a multiple of blockBytes.
// It returns how many it gave. The last block is padded with zero bytes.
func (s *Scanner) fill(streams []uint64, stride int, text io.Reader, limit int64, buffer []byte) (int64, error) {
	length := int64(0)
	for length < limit {
		slice := buffer[:min(int64(len(buffer)), limit-length)]
		n, err := readFull(text, slice)
		if err != nil || n == 0 {
			return length, err
		}
		padded := (n + blockBytes - 1) &^ (blockBytes - 1)
		clear(slice[n:padded])
		if len(streams) > 0 {
			if err := s.transpose(slice[:padded], streams[length/64:], stride); err != nil {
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
