package pablo

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	pir "pablo/internal/front/pablo"
	"pablo/internal/front/parabix"
	"pablo/internal/obj"
	"pablo/internal/pipeline"
	"pablo/internal/run/kernel"
)

// Source is what can be compiled: a *[Module], an [LLVM] or a [Program]. Compiling does not
// change it, so one may be compiled many times, and by many goroutines at once.
type Source interface {
	read(pipeline.Options) (*pipeline.Unit, error)
}

// LLVM is a module of LLVM IR, as text with opaque pointers.
type LLVM struct {
	File string // for messages
	Text string
}

func (l LLVM) read(options pipeline.Options) (*pipeline.Unit, error) {
	return pipeline.ReadLLVM(cmp.Or(l.File, "<llvm>"), []byte(l.Text), options)
}

// Program is a program in Pablo IR. A field left zero takes its value from the text.
type Program struct {
	File string // for messages
	Text string

	Name            string   // the kernel's symbol; by default the stem of File, or "kernel"
	Width           int64    // of every value, in bits; in place of .width
	Inputs, Outputs []string // without %; in place of .input and .output
}

func (p Program) parse() (*pir.Program, error) {
	return pir.Parse(cmp.Or(p.File, "<pablo>"), []byte(p.Text), pir.Overrides{Inputs: p.Inputs, Outputs: p.Outputs})
}

func (p Program) read(options pipeline.Options) (*pipeline.Unit, error) {
	options.Name, options.Width = cmp.Or(p.Name, kernel.DefaultName(p.File)), p.Width
	if !kernel.IsIdentifier(options.Name) {
		return nil, fmt.Errorf("the name %q is not a C identifier", p.Name)
	}
	program, err := p.parse()
	if err != nil {
		return nil, err
	}
	return pipeline.FromPablo(program, options)
}

// KernelFile is a file in the kernel language, which docs/kernel-language.md describes.
type KernelFile struct {
	File string // for messages
	Text string

	Kernels []string // the chain of kernels to run; if nil, all in the file's order
	Outputs []string // whole names or their leading parts; if nil, all. No other is computed.
}

func (f KernelFile) parse() (*pir.Program, error) {
	selection := parabix.Selection{Kernels: f.Kernels, Outputs: f.Outputs}
	chain, err := parabix.Read(cmp.Or(f.File, "<kernels>"), []byte(f.Text), selection)
	if err != nil {
		return nil, err
	}
	return chain.Program, nil
}

func readSource(source Source, options pipeline.Options) (*pipeline.Unit, error) {
	if source == nil {
		return nil, errors.New("the Source is nil")
	}
	unit, err := source.read(options)
	return unit, exported(err)
}

// WriteAssembly compiles a source to text for the GNU assembler. It writes nothing unless the
// source compiles.
func WriteAssembly(w io.Writer, source Source, o *Options) error {
	file, err := compileFile(source, o, true)
	if err != nil {
		return err
	}
	return obj.WriteAssembly(w, file)
}

// WriteObject compiles a source to an ELF object that links into any program or shared library.
// It writes nothing unless the source compiles.
func WriteObject(w io.Writer, source Source, o *Options) error {
	file, err := compileFile(source, o, false)
	if err != nil {
		return err
	}
	return obj.WriteELF(w, file)
}

func compileFile(source Source, o *Options, assembly bool) (*obj.File, error) {
	options, err := o.resolve(Baseline)
	if err != nil {
		return nil, err
	}
	options.Assembly, options.Bytes = assembly, !assembly
	unit, err := readSource(source, options)
	if err != nil {
		return nil, err
	}
	if options.Safepoints || unit.Module.Runtime != 0 {
		return nil, unsupported("code with safepoints, guards, allocations or locks calls back into Go, " +
			"so it can be loaded but not written")
	}
	return &unit.Module.File, o.compile(unit)
}
