// Package text runs Pablo programs on the bytes of a text.
//
// It needs a program whose inputs are among %basis0 to %basis7, or have values given. It turns
// the bytes into those streams of bits, and hands the output streams to a Sink. A program that can
// stream sees the text a piece at a time; any other sees it whole.
package text

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/big"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sync/errgroup"

	"pablo/internal/front/pablo"
	"pablo/internal/pipeline"
	"pablo/internal/run/jit"
	"pablo/internal/run/kernel"
)

// minWidth is what a shorter text is padded to.
const minWidth = 64

// Options say how to run a program.
type Options struct {
	pipeline.Options // Width and Piece are set here

	Interpret bool
	Values    map[string]*big.Int        // for the inputs that are not bits of the text
	Compile   func(*pipeline.Unit) error // if set, it stands in for Unit.Compile
}

// A Sink takes the next part of an output. Bit 0 stands for the text's byte at offset, and bits
// past the text's end are clear. Calls do not overlap, and the words are valid only during one.
type Sink func(output int, offset int64, words []uint64) error

// BasisIndex is k for the name basisk, and negative for any other.
func BasisIndex(name string) int {
	digit, ok := strings.CutPrefix(name, "basis")
	if !ok || len(digit) != 1 {
		return -1
	}
	return strings.Index("01234567", digit)
}

// Scanner runs one program on any number of texts. Many goroutines may scan at once.
type Scanner struct {
	program   *pablo.Program
	options   Options
	layout    layout
	transpose transposer
	code      *jit.Module       // the transposer's, unless it is portable
	streaming *kernel.Streaming // nil if the program must see the whole text
}

// NewScanner compiles what does not depend on the text.
func NewScanner(program *pablo.Program, options Options) (*Scanner, error) {
	program = program.WithConstants(options.Values)
	s := &Scanner{program: program, options: options, layout: layout(slices.Repeat([]int{unused}, 8))}
	streams := true
	for input, name := range program.Names(program.Inputs) {
		switch basis := BasisIndex(name); {
		case basis >= 0:
			s.layout[basis] = input
		case options.Values[name] == nil:
			return nil, fmt.Errorf("the input %%%s has no value: a text gives only %%basis0 to %%basis7", name)
		default:
			streams = false
		}
	}
	if options.Interpret {
		s.transpose = s.layout.transpose
		return s, nil
	}
	var group errgroup.Group
	group.Go(s.loadTransposer)
	var err error
	if streams {
		err = s.compileStreaming()
	}
	if err = errors.Join(err, group.Wait()); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close frees the code.
func (s *Scanner) Close() (err error) {
	if s.code != nil {
		err = s.code.Close()
	}
	if s.streaming != nil {
		err = errors.Join(err, s.streaming.Close())
	}
	return err
}

// Streams reports whether memory stays small, however long the text.
func (s *Scanner) Streams() bool { return s.streaming != nil }

// Scan runs the program on all that is left of a text. Cancelling the context does not cut short
// a read, or a native kernel that sees the whole text and has no safepoints.
func (s *Scanner) Scan(ctx context.Context, text io.Reader, sink Sink) error {
	scan, file := s.whole, restOfFile(text)
	if s.Streams() {
		scan = s.stream
	}
	err := scan(ctx, text, sink)
	if err == nil && file != nil { // it was read by offsets, which leave its position as it was
		_, err = file.file.Seek(file.offset+file.length, io.SeekStart)
	}
	return err
}

func (s *Scanner) loadTransposer() error {
	module, err := compileTransposer(s.layout, pipeline.Options{CPU: s.options.CPU, Verify: s.options.Verify})
	if err != nil {
		return err
	}
	if s.code, err = jit.Load(module); err != nil {
		return err
	}
	f, err := s.code.Func(transposerName)
	s.transpose = func(text []byte, streams []uint64, stride int) error {
		_, err := f.Call(jit.Slice(text), jit.Int(uint64(len(text))), jit.Slice(streams), jit.Int(8*uint64(stride)))
		return err
	}
	return err
}

func (s *Scanner) compileStreaming() error {
	unit, err := s.unit(pablo.MaxWidth, pieceBytes)
	if err != nil || unit.WhyNotStream() != nil {
		return err
	}
	if err := s.compile(unit); err != nil {
		return err
	}
	s.streaming, err = kernel.LoadStreaming(&unit.Module.File, unit.Signature(), unit.Layout())
	return err
}

func (s *Scanner) unit(width, piece int64) (*pipeline.Unit, error) {
	options := s.options.Options
	options.Width, options.Piece, options.Bytes = width, piece, true
	options.Safepoints = options.Safepoints && piece == 0 // a piece is soon over
	if s.options.Interpret {
		options.StopAfter = "optimize"
	}
	return pipeline.FromPablo(s.program, options)
}

func (s *Scanner) compile(unit *pipeline.Unit) error {
	if s.options.Compile != nil {
		return s.options.Compile(unit)
	}
	return unit.Compile()
}

func (s *Scanner) load(unit *pipeline.Unit) (*kernel.Kernel, error) {
	if err := s.compile(unit); err != nil {
		return nil, err
	}
	return kernel.Load(&unit.Module.File, unit.Signature())
}

// deliver gives the sink the outputs, of stride words each, for length bytes of text.
func deliver(sink Sink, out []uint64, stride int, offset, length int64) error {
	for output := range len(out) / stride {
		words := out[output*stride:][:(length+63)/64]
		if length%64 != 0 {
			words[len(words)-1] &= 1<<(length%64) - 1
		}
		if err := sink(output, offset, words); err != nil {
			return err
		}
	}
	return nil
}

// aligned makes a buffer that starts on a cache line, so that no vector straddles two.
func aligned[T byte | uint64](length int) []T {
	buffer := make([]T, length+cacheLine)
	skip := -uintptr(unsafe.Pointer(&buffer[0])) % cacheLine / unsafe.Sizeof(buffer[0])
	preferHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&buffer[0])), uintptr(length)*unsafe.Sizeof(buffer[0])))
	return buffer[skip:][:length]
}
