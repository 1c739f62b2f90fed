package cc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"sync"

	"pablo/internal/base/diag"
	"pablo/internal/front/llvm"
	"pablo/internal/obj"
	"pablo/internal/pipeline"
	"pablo/internal/target/cpu"
	"pablo/internal/tools/driver"
)

// settings are what a command line asks of the back end, beyond what the IR says.
type settings struct {
	level      int
	disable    []string
	own        obj.OwnSections
	includes   []string
	quiet      bool
	compresses bool
}

func verifies() bool { return os.Getenv("PABLO_VERIFY") != "" }

// outcome is what the back end made of some IR.
type outcome struct {
	ir       *driver.Source
	origins  func() *llvm.Origins
	product  driver.Product
	warnings []*diag.Error
	err      error
}

func (s *settings) generate(ir *driver.Source, kind driver.Kind) (o outcome) {
	o.ir, o.origins = ir, sync.OnceValue(func() *llvm.Origins { return llvm.NewOrigins(ir.Text) })
	job := driver.Job{
		Source: ir,
		// Each function names its own processor.
		Options: pipeline.Options{
			Level: s.level, CPU: cpu.Baseline, Disable: s.disable, Verify: verifies(), CompressDebug: s.compresses,
		},
		Warn: func(w *diag.Error) {
			if !s.quiet {
				o.warnings = append(o.warnings, w)
			}
		},
	}
	defer func() {
		if cause := recover(); cause != nil {
			o.err = &pipeline.InternalError{Pass: "read", Cause: fmt.Errorf("%v", cause), Stack: debug.Stack()}
		}
	}()
	o.product, o.err = job.Make(driver.Request{Kind: kind, Own: s.own, Includes: s.includes})
	return o
}

// needsLines reports whether there is something to say that source lines would make clearer.
func (o *outcome) needsLines() bool {
	_, refused := errors.AsType[*diag.Error](o.err)
	isInFunction := func(w *diag.Error) bool {
		origin := o.origins().At(w.Line)
		return origin.Function != "" && origin.File == ""
	}
	return refused || slices.ContainsFunc(o.warnings, isInFunction)
}

// report prints the warnings and the error, at their places in the source that the IR was made from.
func (o *outcome) report() error {
	for _, w := range o.warnings {
		o.say(w, "warning")
	}
	if fault, ok := errors.AsType[*diag.Error](o.err); ok {
		o.say(fault, "error")
		return status(1)
	}
	if fault, ok := errors.AsType[*pipeline.InternalError](o.err); ok {
		if os.Getenv("PABLO_TRACE") != "" {
			printf("%s", fault.Stack)
		}
		return fmt.Errorf("%s: %w\nThis is a fault in the compiler. A lower -O level may get round it, "+
			"and -S -emit-llvm writes the IR for pablo-opt --verify", o.ir.Name, fault)
	}
	if o.err != nil {
		return fmt.Errorf("%s: %w", o.ir.Name, o.err)
	}
	return nil
}

func (o *outcome) say(fault *diag.Error, severity string) {
	origin := o.origins().At(fault.Line)
	if origin.File == "" {
		where := ""
		if origin.Function != "" {
			where = "in function " + origin.Function + ": "
		}
		printf("%s: %s: %s%s\n", o.ir.Name, severity, where, fault.Message)
		return
	}
	at := diag.Error{File: origin.File, Line: origin.Line, Column: max(origin.Column, 1)}
	at.Message = severity + ": " + fault.Message
	text, _ := os.ReadFile(origin.File) // without it, there is no excerpt
	printf("%v\n%s", &at, at.Excerpt(text))
}

// compile runs a command of clang's front end, with our back end in place of LLVM's.
func (s *session) compile(c command) error {
	t, err := translate(c)
	if err != nil {
		return err
	}
	if t.kind == "" {
		return s.execute(t.frontEnd, standard)
	}
	if t.splitsDWARF && !t.quiet {
		printf("pablo-cc: warning: -gsplit-dwarf writes no .dwo file; the debug information stays in the object\n")
	}
	name, piped := t.input, []byte(nil)
	if name == "-" {
		name = "<stdin>"
		if piped, err = io.ReadAll(os.Stdin); err != nil {
			return err
		}
	}
	attempt := func(frontEnd command, messages io.Writer) (outcome, error) {
		var ir bytes.Buffer
		streams := driver.Streams{In: os.Stdin, Out: &ir, Err: messages}
		if t.input == "-" {
			streams.In = bytes.NewReader(piped)
		}
		if err := s.execute(frontEnd, streams); err != nil {
			return outcome{}, err
		}
		shareCores()
		return t.generate(&driver.Source{Name: name, Language: driver.LLVM, Text: ir.Bytes()}, t.kind), nil
	}
	result, err := attempt(t.frontEnd, os.Stderr)
	if err != nil {
		return err
	}
	told := result
	if result.needsLines() {
		// Lines would slow every compile, and so are made only now. A source that cannot be read twice has none.
		withLines := slices.Insert(slices.Clone(t.frontEnd), 2, "-debug-info-kind=constructor", "-dwarf-version=5")
		again, err := attempt(withLines, io.Discard)
		if err == nil && (again.err == nil) == (result.err == nil) && len(again.warnings) >= len(result.warnings) {
			told = again
		}
	}
	if err := told.report(); err != nil {
		return err
	}
	if t.output == "-" {
		return result.product(os.Stdout)
	}
	return result.product.Save(t.output)
}
