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
	"time"

	"pablo"
)

// afterOdd marks each byte that follows an odd one. With a shift by a stream, it needs the whole text.
const (
	afterOdd      = "%marks = shl %basis7, 1\n"
	afterOddWhole = "%far = or %basis0, 0xffffffff\n%gone = shl %basis7, %far\n" +
		"%odd = or %basis7, %gone\n%marks = shl %odd, 1\n"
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
	wrappers := []func(io.Reader) io.Reader{iotest.HalfReader, iotest.OneByteReader, iotest.DataErrReader}
	for program, streams := range map[string]bool{afterOdd: true, afterOddWhole: false} {
		scanner := loadScanner(t, program)
		if scanner.Streams() != (streams && scanner.IsNative()) || !slices.Equal(scanner.Outputs(), []string{"marks"}) {
			t.Errorf("%q: Streams is %v, and the outputs %v", program, scanner.Streams(), scanner.Outputs())
		}
		for _, length := range []int{len(text), 0, 1, 64, 65} {
			for _, wrap := range wrappers {
				got, err := scanAll(t.Context(), scanner, wrap(bytes.NewReader(text[:length])))
				if want := offsetsAfterOdd(text[:length]); err != nil || !slices.Equal(got, want) {
					t.Errorf("%q on %d bytes: %d marks, want %d: %v", program, length, len(got), len(want), err)
				}
			}
		}
	}
}

// endless is a text with no end.
type endless struct{}

func (endless) Read(buffer []byte) (int, error) {
	clear(buffer)
	return len(buffer), nil
}

func TestStreamingTakesLittleMemory(t *testing.T) {
	needNative(t)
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
	needNative(t)
	scanner, enough := loadScanner(t, afterOdd), errors.New("enough")
	if err := scanner.Scan(t.Context(), endless{}, func(pablo.Marks) error { return enough }); !errors.Is(err, enough) {
		t.Errorf("with an error from found: %v", err)
	}
	if _, err := scanAll(t.Context(), scanner, iotest.ErrReader(enough)); !errors.Is(err, enough) {
		t.Errorf("with an error from the reader: %v", err)
	}
	ctx, cancel := context.WithCancelCause(t.Context())
	err := scanner.Scan(ctx, endless{}, func(pablo.Marks) error { cancel(enough); return nil })
	if !errors.Is(err, enough) {
		t.Errorf("with a cancelled context: %v", err)
	}
	err = scanner.Scan(t.Context(), endless{}, func(pablo.Marks) error { return scanner.Close() })
	if !errors.Is(err, pablo.ErrClosed) {
		t.Errorf("with Close during the scan: %v", err)
	}
	if _, err := scanAll(t.Context(), scanner, strings.NewReader("a")); !errors.Is(err, pablo.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}

func TestScanPassesOnAPanic(t *testing.T) {
	needNative(t)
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

func TestScannerSaysWhyNot(t *testing.T) {
	needNative(t)
	if err := loadScanner(t, afterOdd).WhyNotStream(); err != nil {
		t.Error(err)
	}
	reason, ok := errors.AsType[*pablo.Error](loadScanner(t, afterOddWhole).WhyNotStream())
	if !ok || !strings.Contains(reason.Message, "shift") {
		t.Errorf("the reason is %v", reason)
	}
}

// Each write waits until the marks of the one before have been found.
func TestScanIsLive(t *testing.T) {
	needNative(t)
	text := make([]byte, 3000)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(text)
	reader, writer := io.Pipe()
	found, scanner := make(chan int64, len(text)), loadScanner(t, afterOdd)
	go func() {
		defer close(found)
		err := scanner.Scan(t.Context(), reader, func(marks pablo.Marks) error {
			for offset := range marks.All() {
				found <- offset
			}
			return nil
		})
		reader.CloseWithError(err)
	}()
	want, start := offsetsAfterOdd(text), 0
	for _, end := range []int{5, 6, 64, 100, 512, 700, 1030, 2900, 3000} {
		if _, err := writer.Write(text[start:end]); err != nil {
			t.Fatal(err)
		}
		for start = end; len(want) > 0 && want[0] < int64(end); want = want[1:] {
			if got := <-found; got != want[0] {
				t.Fatalf("found %d, want %d", got, want[0])
			}
		}
	}
	_ = writer.Close()
	if offset, more := <-found; more {
		t.Errorf("found %d at the end", offset)
	}
}

func TestScanBytesAndOffsets(t *testing.T) {
	text := make([]byte, 50_001)
	_, _ = rand.NewChaCha8([32]byte{2}).Read(text[:40_000])
	for _, program := range []string{afterOdd, afterOddWhole} {
		scanner := loadScanner(t, program)
		for _, length := range []int{len(text), 0, 200, 512, 700} {
			got, count := []int64{-1}, 0
			err := scanner.ScanBytes(t.Context(), text[:length], func(marks pablo.Marks) error {
				got, count = marks.AppendOffsets(got), count+marks.Count()
				return nil
			})
			want := offsetsAfterOdd(text[:length])
			if err != nil || got[0] != -1 || !slices.Equal(got[1:], want) || count != len(want) {
				t.Errorf("%q on %d bytes: %d marks and the error %v, want %d", program, length, count, err, len(want))
			}
		}
	}
}

func TestShortScanMakesNoGarbage(t *testing.T) {
	needNative(t)
	scanner, text, reader := loadScanner(t, afterOdd), make([]byte, 200), new(bytes.Reader)
	found := func(pablo.Marks) error { return nil }
	// The race detector's pools drop things at random, which the average rounds away.
	if n := testing.AllocsPerRun(200, func() { _ = scanner.ScanBytes(t.Context(), text, found) }); n > 0 {
		t.Errorf("ScanBytes allocates %v times", n)
	}
	scan := func() { reader.Reset(text); _ = scanner.Scan(t.Context(), reader, found) }
	if n := testing.AllocsPerRun(200, scan); n > 0 {
		t.Errorf("Scan allocates %v times", n)
	}
}

func BenchmarkShortScan(b *testing.B) {
	source, err := os.ReadFile("testdata/pablo/email.pir")
	if err != nil {
		b.Fatal(err)
	}
	scanner, text := loadScanner(b, string(source)), bytes.Repeat([]byte("write to a@b.org now"), 10)
	ctx, reader, found := b.Context(), new(bytes.Reader), func(pablo.Marks) error { return nil }
	b.Run("bytes", func(b *testing.B) {
		for b.Loop() {
			_ = scanner.ScanBytes(ctx, text, found)
		}
	})
	b.Run("reader", func(b *testing.B) {
		for b.Loop() {
			reader.Reset(text)
			_ = scanner.Scan(ctx, reader, found)
		}
	})
}

// BenchmarkOffsets has one bit in eight set, as the tokens of JSON do.
func BenchmarkOffsets(b *testing.B) {
	marks := pablo.Marks{Words: make([]uint64, 1<<14)}
	for i := range marks.Words {
		marks.Words[i] = rand.Uint64() & rand.Uint64() & rand.Uint64()
	}
	var offsets []int64
	for name, list := range map[string]func(){
		"All":           func() { offsets = slices.AppendSeq(offsets[:0], marks.All()) },
		"AppendOffsets": func() { offsets = marks.AppendOffsets(offsets[:0]) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				list()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(offsets)), "ns/offset")
		})
	}
}

func TestContextStopsAnEndlessLoop(t *testing.T) {
	const spins = "kernel K :: [<i1>[8] b] -> [<i1> r] { m = b[0] while m { r = r ^ m } }"
	scanner, err := pablo.CompileKernels(pablo.KernelFile{Text: spins}, &pablo.Options{Safepoints: true})
	if err != nil {
		t.Fatal(err)
	}
	defer scanner.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := scanAll(ctx, scanner, strings.NewReader("a")); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
