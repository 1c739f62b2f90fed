// Package driver does the jobs of pablo-opt: it reads a source, drives the pipeline, and makes
// a file or runs the program. It needs checked options, and leaves flags and printing to the command.
package driver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"pablo/internal/base/diag"
	"pablo/internal/base/sysmem"
	"pablo/internal/front/minir"
	"pablo/internal/front/pablo"
	"pablo/internal/front/parabix"
	"pablo/internal/pipeline"
	"pablo/internal/run/scanner"
)

// Language is a value of --lang.
type Language string

const (
	Pablo   Language = "pablo"
	Kernels Language = "kernel"
	LLVM    Language = "llvm"
	MinIR   Language = "minir"
)

// Languages lists them all.
var Languages = []Language{Pablo, Kernels, LLVM, MinIR}

// IsPablo reports whether a language's programs are over bit streams.
func (l Language) IsPablo() bool { return l == Pablo || l == Kernels }

// LanguageOf tells a file's language from its name.
func LanguageOf(path string) Language {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".ll", ".bc":
		return LLVM
	case ".min":
		return MinIR
	case ".pablo":
		return Kernels
	}
	return Pablo
}

// Source is an input file.
type Source struct {
	Name     string // for messages
	Language Language
	Text     []byte
}

const maxSourceBytes = 1 << 30

// ReadSource reads a file, or stdin if the path is "-".
func ReadSource(path string, language Language, stdin io.Reader) (*Source, error) {
	source := &Source{Name: "<stdin>", Language: language}
	limit, size := int64(maxSourceBytes), int64(0)
	switch language {
	case Pablo:
		limit = pablo.MaxSourceBytes
	case Kernels:
		limit = parabix.MaxSourceBytes
	case MinIR:
		limit = minir.MaxBytes
	}
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }() // it was only read
		if info, err := file.Stat(); err == nil {
			size = info.Size()
		}
		source.Name, stdin = path, file
	}
	if size <= limit {
		room := make([]byte, size+bytes.MinRead)
		sysmem.PreferHugePages(room)
		text := bytes.NewBuffer(room[:0])
		var err error
		if size, err = text.ReadFrom(io.LimitReader(stdin, limit+1)); err != nil {
			return nil, err
		}
		source.Text = text.Bytes()
	}
	if size > limit {
		message := "the file is larger than the limit of " + sysmem.Format(limit)
		return nil, &diag.Error{File: source.Name, Line: 1, Column: 1, Message: message}
	}
	if language == LLVM && IsBitcode(source.Text) {
		return Disassemble(source.Name, source.Text)
	}
	return source, nil
}

// AwaitSource is ReadSource for a run. A source that waits for a writer gets as long as the program would.
func (r Run) AwaitSource(path string, language Language, stdin io.Reader) (*Source, error) {
	if r.Timeout == 0 || isRegular(path, stdin) {
		return ReadSource(path, language, stdin)
	}
	ctx, cancel := r.Limit(context.Background())
	defer cancel()
	source, err := await(ctx, func(context.Context) (*Source, error) { return ReadSource(path, language, stdin) })
	if err != nil && errors.Is(err, context.Cause(ctx)) {
		err = fmt.Errorf("%w, waiting for the source", err)
	}
	return source, err
}

func isRegular(path string, stdin io.Reader) bool {
	info, err := os.Stat(path)
	if file, ok := stdin.(*os.File); ok && path == "-" {
		info, err = file.Stat()
	}
	return err == nil && info.Mode().IsRegular()
}

// Job is a source and how to compile it.
type Job struct {
	Source  *Source
	Options pipeline.Options
	Kernels []string // of a source in the kernel language; if nil, all

	MustStream bool // a text program that would hold the whole text is refused

	// What the user should hear of along the way.
	Warn  func(*diag.Error)
	Note  func(string)
	Timed func([]pipeline.PassTime) // called if Options.Timed is set

	scanner *scanner.Program // set if the job is to dump its kernel
}

// read reads the source with the job's options as adjusted by the caller.
func (j *Job) read(options pipeline.Options) (*pipeline.Unit, error) {
	read := pipeline.ReadPablo
	switch j.Source.Language {
	case LLVM:
		read = pipeline.ReadLLVM
	case Kernels:
		read = func(string, []byte, pipeline.Options) (*pipeline.Unit, error) {
			program, _, err := j.parse()
			if err != nil {
				return nil, err
			}
			return pipeline.FromPablo(program, options)
		}
	}
	unit, err := read(j.Source.Name, j.Source.Text, options)
	if err == nil {
		if j.warn(unit.Warnings); j.scanner != nil {
			j.scanner.ChooseInputs(unit)
		}
	}
	return unit, err
}

// Program parses a source in Pablo IR or the kernel language.
func (j *Job) Program() (*pablo.Program, error) {
	program, _, err := j.parse()
	if err == nil {
		j.warn(program.Warnings)
	}
	return program, err
}

// parse also gives the chain of kernels that the program is made from, if it is.
func (j *Job) parse() (program *pablo.Program, chain *parabix.Program, err error) {
	name, text, o := j.Source.Name, j.Source.Text, &j.Options
	selection := parabix.Selection{Kernels: j.Kernels, Outputs: o.Outputs}
	if j.Source.Language == Pablo {
		program, err = pablo.Parse(name, text, pablo.Overrides{Inputs: o.Inputs, Outputs: o.Outputs})
	} else if chain, err = parabix.Read(name, text, selection); err == nil {
		program = chain.Program
	}
	return program, chain, err
}

func (j *Job) warn(warnings []*diag.Error) {
	for _, w := range warnings {
		j.Warn(w)
	}
}

func (j *Job) compile(options pipeline.Options) (*pipeline.Unit, error) {
	unit, err := j.read(options)
	if err != nil {
		return nil, err
	}
	return unit, j.finish(unit)
}

// finish runs the passes over a unit that has been read.
func (j *Job) finish(unit *pipeline.Unit) error {
	reported := len(unit.Warnings)
	err := unit.Compile()
	j.warn(unit.Warnings[reported:])
	if j.Options.Timed {
		j.Timed(unit.Times())
	}
	switch budget := j.Options.Debug.Rewrites; {
	case budget == nil || budget.Limit == 0:
	case budget.Used < budget.Limit:
		j.Note(fmt.Sprintf("there were only %d rewrites", budget.Used))
	default:
		j.Note(fmt.Sprintf("rewrite %d was %q", budget.Used, budget.Last))
	}
	return err
}
