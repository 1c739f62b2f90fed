package driver

import (
	"pablo/internal/base/diag"
	"pablo/internal/run/scanner"
)

// makeScanner compiles a text program to the C interface. A dump shows its streaming kernel.
func (j *Job) makeScanner(r Request) (Product, error) {
	source, err := j.Program()
	if err != nil {
		return nil, err
	}
	program, err := scanner.Prepare(source, j.codeOptions(r.Kind))
	if err != nil {
		return nil, err
	}
	if r.Kind != KindAssembly && r.Kind != KindObject && r.Kind != KindHeader {
		if program.WhyNot != nil {
			return nil, program.WhyNot
		}
		dump := *j
		dump.scanner = program
		dump.Options, dump.Warn, r.Scanner = scanner.Streaming(j.Options), func(*diag.Error) {}, false
		return dump.Make(r)
	}
	if err := program.CheckForC(); err != nil {
		return nil, err
	}
	if err := j.sayWhyNot(program.WhyNot); err != nil {
		return nil, err
	}
	if r.Kind == KindHeader {
		return program.WriteHeader, nil
	}
	if program.Kernel != nil {
		if err := j.finish(program.Kernel); err != nil {
			return nil, err
		}
	}
	file, err := program.ForC()
	if err != nil {
		return nil, err
	}
	return codeProduct(file, r), nil
}

// sayWhyNot makes a note or an error of what keeps a text program from streaming, if anything does.
func (j *Job) sayWhyNot(reason *diag.Error) error {
	switch {
	case reason != nil && j.MustStream:
		return reason
	case reason != nil:
		j.Note(reason.Error())
	}
	return nil
}
