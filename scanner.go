package pablo

import (
	"context"
	"errors"
	"io"
	"iter"
	"math/bits"
	"sync/atomic"

	pir "pablo/internal/front/pablo"
	"pablo/internal/run/text"
)

// Scanner runs a [Program] or a [KernelFile] on texts. Bit i of a stream stands for byte i. In a
// Program, the input %basis0 has each byte's high bit, and so on down to %basis7. The streams of
// a KernelFile have one more bit, for the end of the text.
// Many goroutines may scan at once.
type Scanner struct {
	loaded  *text.Scanner
	outputs []text.Output
	closed  atomic.Bool

	whyInterpreted *Error // nil for native code
}

// CompileScanner compiles a program, and loads it. Its inputs must be among %basis0 to %basis7,
// and its width is ignored.
func CompileScanner(p Program, o *Options) (*Scanner, error) { return compileScanner(p.parse, o) }

// CompileKernels compiles a chain of kernels into one pass over a text, and loads it.
func CompileKernels(f KernelFile, o *Options) (*Scanner, error) { return compileScanner(f.parse, o) }

func compileScanner(parse func() (*pir.Program, error), o *Options) (*Scanner, error) {
	options, err := o.forLoading()
	if err != nil {
		return nil, err
	}
	program, err := parse()
	if err != nil {
		return nil, exported(err)
	}
	o.warn(program.Warnings)
	var compiled atomic.Bool // some texts get code of their own later, whatever has become of the context
	if interrupt := options.Interrupt; interrupt != nil {
		options.Interrupt = func() error {
			if compiled.Load() {
				return nil
			}
			return interrupt()
		}
	}
	defer compiled.Store(true)
	loaded, err := text.NewScanner(program, text.Options{Options: options, Interpret: o.interprets()})
	if err != nil {
		return nil, exported(err)
	}
	s := &Scanner{loaded: loaded, outputs: loaded.Outputs()}
	if o.interprets() {
		s.whyInterpreted = &Error{File: program.File, Line: 1, Message: "the interpreter holds the whole text"}
	}
	return s, nil
}

// IsNative reports whether the processor runs the scanner, and not the interpreter.
func (s *Scanner) IsNative() bool { return s.whyInterpreted == nil }

// Outputs names the outputs, in order and without %.
func (s *Scanner) Outputs() []string {
	names := make([]string, len(s.outputs))
	for i, output := range s.outputs {
		names[i] = output.Name
	}
	return names
}

// IsNumber reports whether an output is a number and not a stream. A number is found once, at the
// end of the text, as the one word of its [Marks].
func (s *Scanner) IsNumber(output int) bool {
	return 0 <= output && output < len(s.outputs) && s.outputs[output].IsNumber
}

// Streams reports whether a text of any length takes little memory. A program that cannot stream
// is compiled for the length of each text, and holds it all at once.
func (s *Scanner) Streams() bool { return s.WhyNotStream() == nil }

// WhyNotStream is nil if the program streams, and otherwise an [*Error] with the place and the reason.
func (s *Scanner) WhyNotStream() error {
	if reason := s.loaded.WhyNotStream(); reason != nil {
		return new(Error(*reason))
	}
	if !s.IsNative() {
		return new(*s.whyInterpreted)
	}
	return nil
}

// Marks is a stretch of one output of a [Scanner].
type Marks struct {
	Output int      // an index of [Scanner.Outputs]
	Offset int64    // of the byte that the lowest bit of the first word stands for
	Words  []uint64 // bits past what has been read, or past the end of the text, are clear
}

// All yields the offset in the text of each bit that is set, in order.
func (m Marks) All() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for i, word := range m.Words {
			for ; word != 0; word &= word - 1 {
				if !yield(m.Offset + int64(i)*64 + int64(bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// Count says how many bits are set.
func (m Marks) Count() int { return text.Count(m.Words) }

// AppendOffsets appends what [Marks.All] yields. Where many bits are set, it is faster.
func (m Marks) AppendOffsets(offsets []int64) []int64 {
	return text.AppendOffsets(offsets, m.Offset, m.Words)
}

// Scan runs the program on all that is left of r, and gives each output to found, a stretch at
// a time and in order. If the program streams, all that one read decides is found before the next.
// Stretches with no bit set may be left out. Found must not keep the words. An error from it ends the scan
// and is returned. So does the end of the context, once the read or the native call under way is over.
//
// A long *os.File is scanned on up to GOMAXPROCS cores. Found is still called only by this goroutine.
func (s *Scanner) Scan(ctx context.Context, r io.Reader, found func(Marks) error) error {
	if r == nil {
		return errors.New("a scan needs a reader and a function")
	}
	return s.scan(ctx, r, nil, found)
}

// ScanBytes is [Scanner.Scan] for a text in memory, which it does not copy. A long one is scanned on
// several cores, so nothing may change it meanwhile.
func (s *Scanner) ScanBytes(ctx context.Context, text []byte, found func(Marks) error) error {
	return s.scan(ctx, nil, text, found)
}

func (s *Scanner) scan(ctx context.Context, r io.Reader, bytes []byte, found func(Marks) error) (err error) {
	switch {
	case found == nil:
		return errors.New("a scan needs a function")
	case s.closed.Load():
		return ErrClosed
	}
	var stop error // the caller's own, which comes back as it is
	sink := func(output int, offset int64, words []uint64) error {
		stop = found(Marks{Output: output, Offset: offset, Words: words})
		return stop
	}
	if r != nil {
		err = s.loaded.Scan(ctx, r, sink)
	} else {
		err = s.loaded.ScanBytes(ctx, bytes, sink)
	}
	if err == nil || stop != nil {
		return stop
	}
	return exported(err)
}

// Close frees the code, without waiting. A scan under way may end with [ErrClosed], and later
// ones do. Closing again does nothing.
func (s *Scanner) Close() error {
	s.closed.Store(true)
	return s.loaded.Close()
}
