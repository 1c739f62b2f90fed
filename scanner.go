package pablo

import (
	"context"
	"errors"
	"io"
	"iter"
	"math/bits"
	"slices"
	"sync/atomic"

	"pablo/internal/run/text"
)

// Scanner runs a [Program] on texts. Its values are as wide as the text is long, with bit i for
// byte i. The input %basis0 has each byte's high bit, and so on down to %basis7.
// Many goroutines may scan at once.
type Scanner struct {
	loaded  *text.Scanner
	outputs []string
	closed  atomic.Bool
}

// CompileScanner compiles a program whose inputs are among %basis0 to %basis7, and loads it.
// The program's width is ignored.
func CompileScanner(p Program, o *Options) (*Scanner, error) {
	options, err := o.forLoading()
	if err != nil {
		return nil, err
	}
	program, err := p.parse()
	if err != nil {
		return nil, exported(err)
	}
	loaded, err := text.NewScanner(program, text.Options{Options: options})
	if err != nil {
		return nil, exported(err)
	}
	return &Scanner{loaded: loaded, outputs: program.Names(program.Outputs)}, nil
}

// Outputs names the outputs, in order and without %.
func (s *Scanner) Outputs() []string { return slices.Clone(s.outputs) }

// Streams reports whether a text of any length takes little memory. That is so if the program
// has no branch and shifts only by constants, apart from the scans and closures that
// docs/wide-values.md describes. Any other is compiled for the length of the text, and holds it all at once.
func (s *Scanner) Streams() bool { return s.loaded.Streams() }

// Marks is a stretch of one output of a [Scanner].
type Marks struct {
	Output int      // an index of [Scanner.Outputs]
	Offset int64    // of the byte that the lowest bit of the first word stands for
	Words  []uint64 // bits past the end of the text are clear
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

// Scan runs the program on all that is left of r, and gives each output to found, a stretch at
// a time and in order. Found may run on another goroutine, though never on two at once, and must not
// keep the words. An error from it ends the scan and is returned. So does the end of the context,
// once the read or the native call under way is over. A panic in found goes on in the caller.
func (s *Scanner) Scan(ctx context.Context, r io.Reader, found func(Marks) error) error {
	switch {
	case r == nil || found == nil:
		return errors.New("a scan needs a reader and a function")
	case s.closed.Load():
		return ErrClosed
	}
	var stop error // the caller's own, which comes back as it is
	var panicked func()
	err := s.loaded.Scan(ctx, r, func(output int, offset int64, words []uint64) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				panicked, err = func() { panic(cause) }, errors.New("found panicked")
			}
		}()
		stop = found(Marks{Output: output, Offset: offset, Words: words})
		return stop
	})
	if panicked != nil {
		panicked() // here the caller can recover
	}
	if stop != nil {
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
