// Package text runs Pablo programs on the bytes of a text, from a file, a pipe or memory.
//
// It needs a program whose inputs all come from the text, or have values given, and hands the
// outputs to a Sink. One that can stream is fed what arrives, as it arrives. Any other is compiled
// for the length of the text, and sees it whole, as does any program in the interpreter.
package text

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/big"
	"slices"
	"sync/atomic"

	"pablo/internal/base/diag"
	"pablo/internal/front/pablo"
	"pablo/internal/pipeline"
	"pablo/internal/run/jit"
	"pablo/internal/run/scanner"
)

// Options say how to run a program.
type Options struct {
	pipeline.Options // Width, Piece and Hasty are set here

	Interpret bool
	Counts    bool                       // make each output a number: for a stream, how many of its bits are set
	Values    map[string]*big.Int        // for the inputs that are not bits of the text
	Compile   func(*pipeline.Unit) error // if set, it stands in for Unit.Compile
	Note      func(*diag.Error)          // if set, it is told of a loop that a text makes slow
}

// A Sink takes the next part of an output, on the goroutine that scans.
type Sink = scanner.Sink

// Scanner runs one program on any number of texts. Many goroutines may scan at once.
type Scanner struct {
	program   *scanner.Program
	options   Options
	streaming *code // nil if the program sees the whole text
	division  division
	leapt     atomic.Int64 // the bytes that helpers have spared the leaders

	// These are for a program that does.
	transpose transposer
	code      *jit.Module // the transposer's, unless it is portable
}

// NewScanner compiles what does not depend on the text.
func NewScanner(source *pablo.Program, options Options) (*Scanner, error) {
	if options.Compile == nil {
		options.Compile = (*pipeline.Unit).Compile
	}
	options.Bytes, options.Hasty = true, len(options.Plugins) == 0 // a caller's passes run once
	program, err := options.prepare(source.WithConstants(options.Values))
	if err != nil {
		return nil, err
	}
	s := &Scanner{program: program, options: options}
	s.division = divide(s.Outputs())
	switch {
	case options.Interpret:
		s.transpose = portable(program.Text.Inputs).transpose
	case program.Kernel == nil:
		err = s.loadTransposer()
	default:
		err = s.load()
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (o *Options) prepare(source *pablo.Program) (*scanner.Program, error) {
	program, err := scanner.Prepare(source, o.Options)
	if err != nil {
		return nil, err
	}
	if program.Note = o.Note; o.Counts {
		text := *program.Text
		text.Outputs, program.Text = slices.Clone(text.Outputs), &text
		for i := range text.Outputs {
			text.Outputs[i].Number = true
		}
	}
	return program, nil
}

// Close frees the code.
func (s *Scanner) Close() error {
	switch {
	case s.streaming != nil:
		return s.streaming.close()
	case s.code != nil:
		return s.code.Close()
	}
	return nil
}

// WhyNotStream is the place and the reason that make native code hold the whole text, or nil.
func (s *Scanner) WhyNotStream() *diag.Error { return s.program.WhyNot }

// Output describes one of a program's results.
type Output struct {
	Name     string // without %
	IsNumber bool
}

// Outputs lists the program's results.
func (s *Scanner) Outputs() []Output {
	var outputs []Output
	for i, name := range s.program.Source.Names(s.program.Source.Outputs) {
		outputs = append(outputs, Output{name, s.program.Text.Outputs[i].Number})
	}
	return outputs
}

// Scan runs the program on all that is left of a text. Cancelling the context does not cut short
// a read, or native code that has no safepoints.
func (s *Scanner) Scan(ctx context.Context, text io.Reader, sink Sink) (err error) {
	file := restOfFile(text)
	switch {
	case s.streaming == nil:
		err = s.whole(ctx, text, sink)
	case file != nil:
		err = s.streamFile(ctx, *file, sink)
	default:
		err = s.stream(ctx, text, sink)
	}
	if err == nil && file != nil { // it was read by offsets, which leave its position as it was
		_, err = file.file.Seek(file.offset+file.length, io.SeekStart)
	}
	return err
}

// ScanBytes is Scan for a text in memory.
func (s *Scanner) ScanBytes(ctx context.Context, text []byte, sink Sink) error {
	if s.streaming == nil {
		return s.whole(ctx, bytes.NewReader(text), sink)
	}
	scan := s.streaming.forText(int64(len(text))).Open()
	defer scan.Release()
	done, err := s.lead(ctx, scan, body{memory: text}, sink)
	if err != nil {
		return err
	}
	return scan.Feed(ctx, text[done:], true, sink)
}
