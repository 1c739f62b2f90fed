package driver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/big"
	"os"
	"slices"

	"pablo/internal/base/diag"
	"pablo/internal/front/pablo"
	"pablo/internal/run/scanner"
	"pablo/internal/run/text"
)

// TextRun is a Pablo program that is ready for a text.
type TextRun struct {
	Outputs []text.Output

	// Flush, if set, is called before each read that may wait.
	Flush func() error

	run     Run
	scanner *text.Scanner
	check   func(ctx context.Context, text []byte) // if set, it is shown the whole text after the scan
}

// PrepareText reads a Pablo program. The values are for its inputs that a text does not give.
// With counts, each output is a number.
func (j *Job) PrepareText(r Run, given []Value, counts bool) (*TextRun, error) {
	program, chain, err := j.parse()
	if err != nil {
		return nil, err
	}
	j.warn(program.Warnings)
	values, err := otherInputs(program, given)
	if err != nil {
		return nil, err
	}
	native := j.IsNative(r)
	options := text.Options{Options: j.runOptions(native), Interpret: !native, Values: values, Compile: j.finish}
	options.Counts = counts
	options.Note = func(slow *diag.Error) { j.Note(slow.Error()) }
	loaded, err := text.NewScanner(program, options)
	if err != nil {
		return nil, err
	}
	if native || j.MustStream { // the interpreter holds the text in any case
		if err := j.sayWhyNot(loaded.WhyNotStream()); err != nil {
			return nil, errors.Join(err, loaded.Close())
		}
	}
	t := &TextRun{Outputs: loaded.Outputs(), run: r, scanner: loaded}
	if chain != nil && !native {
		t.check = func(ctx context.Context, text []byte) { j.warn(chain.CheckPromise(ctx, text)) }
	}
	return t, nil
}

// otherInputs matches values to the inputs that a text does not give.
func otherInputs(program *pablo.Program, given []Value) (map[string]*big.Int, error) {
	if program.Text != nil {
		return nil, nil
	}
	isBasis := func(name string) bool { return scanner.BasisIndex(name) >= 0 }
	for _, v := range given {
		if isBasis(v.Name) {
			return nil, fmt.Errorf("%%%s comes from the text, so it cannot be set", v.Name)
		}
	}
	others := slices.DeleteFunc(program.Names(program.Inputs), isBasis)
	values, err := matchInputs(others, given)
	if err != nil {
		return nil, fmt.Errorf("besides %%basis0 to %%basis7, which the text gives: %w", err)
	}
	byName := map[string]*big.Int{}
	for i, name := range others {
		byName[name] = values[i]
	}
	return byName, nil
}

// Scan runs the program, once, on a file, or on stdin if the path is "-". A scan that has to be
// abandoned may still call the sink.
func (t *TextRun) Scan(ctx context.Context, path string, stdin io.Reader, sink text.Sink) error {
	ctx, cancel := t.run.Limit(ctx)
	defer cancel()
	_, err := await(ctx, func(ctx context.Context) (struct{}, error) {
		defer t.scanner.Close()
		if path == "-" {
			return struct{}{}, t.scan(ctx, stdin, sink)
		}
		file, err := os.Open(path) // a FIFO waits here for its writer
		if err != nil {
			return struct{}{}, err
		}
		defer func() { _ = file.Close() }() // it was only read
		return struct{}{}, t.scan(ctx, file, sink)
	})
	return err
}

func (t *TextRun) scan(ctx context.Context, from io.Reader, sink text.Sink) error {
	if t.check == nil {
		return t.scanner.Scan(ctx, text.Live(from, t.Flush), sink)
	}
	var whole bytes.Buffer
	if err := t.scanner.Scan(ctx, io.TeeReader(from, &whole), sink); err != nil {
		return err
	}
	t.check(ctx, whole.Bytes())
	return context.Cause(ctx)
}
