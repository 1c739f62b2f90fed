//go:build amd64 && (linux || darwin || windows)

package pablo_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pablo"
)

// afterOdd marks each byte that follows an odd one. With a shift by a stream, it needs the whole text.
const (
	afterOdd      = "%marks = shl %basis7, 1\n"
	afterOddWhole = "%by = or %basis0, 1\n%by = and %by, 1\n%marks = shl %basis7, %by\n"
)

func loadScanner(t testing.TB, text string) *pablo.Scanner {
	t.Helper()
	scanner, err := pablo.CompileScanner(pablo.Program{Text: text}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = scanner.Close() })
	return scanner
}

func scanAll(ctx context.Context, scanner *pablo.Scanner, r io.Reader) (offsets []int64, err error) {
	err = scanner.Scan(ctx, r, func(marks pablo.Marks) error {
		offsets = slices.AppendSeq(offsets, marks.All())
		return nil
	})
	return offsets, err
}

func offsetsAfterOdd(text []byte) (offsets []int64) {
	for i := 1; i < len(text); i++ {
		if text[i-1]%2 == 1 {
			offsets = append(offsets, int64(i))
		}
	}
	return offsets
}

func TestScanReadsAnyReader(t *testing.T) {
	text := make([]byte, 600_001)
	_, _ = rand.NewChaCha8([32]byte{}).Read(text)
	for program, streams := range map[string]bool{afterOdd: true, afterOddWhole: false} {
		scanner := loadScanner(t, program)
		if scanner.Streams() != streams || !slices.Equal(scanner.Outputs(), []string{"marks"}) {
			t.Errorf("%q: Streams is %v, and the outputs %v", program, scanner.Streams(), scanner.Outputs())
		}
		for _, length := range []int{len(text), 0, 1, 64, 65} {
			for _, wrap := range []func(io.Reader) io.Reader{iotest.HalfReader, iotest.OneByteReader, iotest.DataErrReader} {
				got, err := scanAll(t.Context(), scanner, wrap(bytes.NewReader(text[:length])))
				if want := offsetsAfterOdd(text[:length]); err != nil || !slices.Equal(got, want) {
					t.Errorf("%q on %d bytes: %d marks and the error %v, want %d", program, length, len(got), err, len(want))
				}
			}
		}
	}
}

// endless is a text with no end.
type endless struct{}

func (endless) Read(buffer []byte) (int, error) { return len(buffer), nil }

func TestStreamingTakesLittleMemory(t *testing.T) {
	scanner := loadScanner(t, afterOdd)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if _, err := scanAll(t.Context(), scanner, io.LimitReader(endless{}, 1<<30)); err != nil {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	if took := after.TotalAlloc - before.TotalAlloc; took > 4<<20 {
		t.Errorf("a scan of 1 GiB allocated %d bytes", took)
	}
}

func TestScanEndsEarly(t *testing.T) {
	scanner, enough := loadScanner(t, afterOdd), errors.New("enough")
	if err := scanner.Scan(t.Context(), endless{}, func(pablo.Marks) error { return enough }); !errors.Is(err, enough) {
		t.Errorf("with an error from found: %v", err)
	}
	if _, err := scanAll(t.Context(), scanner, iotest.ErrReader(enough)); !errors.Is(err, enough) {
		t.Errorf("with an error from the reader: %v", err)
	}
	ctx, cancel := context.WithCancelCause(t.Context())
	if err := scanner.Scan(ctx, endless{}, func(pablo.Marks) error { cancel(enough); return nil }); !errors.Is(err, enough) {
		t.Errorf("with a cancelled context: %v", err)
	}
	if err := scanner.Scan(t.Context(), endless{}, func(pablo.Marks) error { return scanner.Close() }); !errors.Is(err, pablo.ErrClosed) {
		t.Errorf("with Close during the scan: %v", err)
	}
	if _, err := scanAll(t.Context(), scanner, strings.NewReader("a")); !errors.Is(err, pablo.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}

func TestScanPassesOnAPanic(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "mine" {
			t.Errorf("recovered %v", cause)
		}
	}()
	t.Error(loadScanner(t, afterOdd).Scan(t.Context(), endless{}, func(pablo.Marks) error { panic("mine") }))
}

func TestScanLeavesAFileAtItsEnd(t *testing.T) {
	const size = 1 << 20
	file, err := os.Create(filepath.Join(t.TempDir(), "text"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := file.Truncate(size); err != nil {
		t.Fatal(err)
	}
	if _, err := scanAll(t.Context(), loadScanner(t, afterOdd), file); err != nil {
		t.Fatal(err)
	}
	if at, err := file.Seek(0, io.SeekCurrent); at != size {
		t.Errorf("the file is at %d, %v", at, err)
	}
}

func TestScannerRefuses(t *testing.T) {
	_, err := pablo.CompileScanner(pablo.Program{Text: "%x = and %basis0, %other"}, nil)
	wantError(t, err, "the input %other has no value")
	wantError(t, loadScanner(t, afterOdd).Scan(t.Context(), nil, nil), "needs a reader and a function")
}
