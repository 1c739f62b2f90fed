package driver

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"pablo/graph"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
	"pablo/internal/pipeline"
	"pablo/internal/tools/view"
)

// Kind is a value of --emit.
type Kind string

const (
	KindAssembly Kind = "asm"
	KindObject   Kind = "obj"
	KindHeader   Kind = "header"
	KindGraph    Kind = "graph"
	KindDot      Kind = "dot"
	KindHTML     Kind = "html"
	KindMinIR    Kind = "minir"
	KindLLVM     Kind = "llvm"
)

// Kinds lists them all.
var Kinds = []Kind{KindAssembly, KindObject, KindHeader, KindGraph, KindDot, KindHTML, KindMinIR, KindLLVM}

var kindByEnding = map[string]Kind{
	".o": KindObject, ".h": KindHeader, ".dot": KindDot, ".html": KindHTML, ".min": KindMinIR, ".ll": KindLLVM,
}

// KindOf is the kind that an output file's name asks for: assembly, if it asks for no other.
func KindOf(path string) Kind {
	return cmp.Or(kindByEnding[strings.ToLower(filepath.Ext(path))], KindAssembly)
}

// Request says what to make. The pass that a dump shows is the job's Options.StopAfter.
type Request struct {
	Kind     Kind
	Scanner  bool   // make a text program's C interface, and not a kernel of fixed width
	Function string // if set, the one function that a dump shows
	Focus    string // if set, the value whose neighbourhood a picture shows
	Radius   int    // of that neighbourhood, in edges
	Own      obj.OwnSections
	Includes []string // where inline assembly finds the files that it names
	MinIRRequest
}

// optimized names the point between the last optimization and the first step towards a machine.
const optimized = "optimize"

// Make compiles as far as the request needs.
func (j *Job) Make(r Request) (Product, error) {
	if r.Scanner {
		return j.makeScanner(r)
	}
	if r.Report != nil && (r.Kind != KindMinIR || r.Stage == "" || r.Stage == StageLower) {
		if err := j.reportCosts(r); err != nil {
			return nil, err
		}
	}
	if j.Source.Language == MinIR || r.Kind == KindMinIR {
		return j.makeMinIR(r)
	}
	switch r.Kind {
	case KindAssembly, KindObject:
		return j.makeCode(r)
	case KindHeader:
		unit, err := j.read(j.Options)
		if err != nil {
			return nil, err
		}
		signature := unit.Signature()
		signature.Text = unit.Module.Kernel.Text
		return signature.WriteHeader, nil
	case KindLLVM:
		return j.makeLLVM()
	case KindGraph:
		texts, err := dump(j, r, view.Text)
		return Bytes([]byte(strings.Join(texts, "\n"))), err
	case KindDot:
		return j.makeDot(r)
	}
	return j.makeHTML(r)
}

func (j *Job) codeOptions(kind Kind) pipeline.Options {
	options := j.Options
	if options.Bytes = kind == KindObject; !options.Bytes {
		options.Assembly, options.Debug.Names, options.Annotate = true, true, view.Comment
	}
	return options
}

func (j *Job) makeCode(r Request) (Product, error) {
	unit, err := j.compile(j.codeOptions(r.Kind))
	if err != nil {
		return nil, err
	}
	return codeProduct(&unit.Module.File, r), nil
}

// codeProduct writes a compiled file as assembly or as an object.
func codeProduct(f *obj.File, r Request) Product {
	if f.Own, f.Verbatim.Includes = r.Own, r.Includes; r.Kind == KindAssembly {
		return func(w io.Writer) error { return obj.WriteAssembly(w, f) }
	}
	return func(w io.Writer) error { return obj.WriteELF(w, f) }
}

func (j *Job) makeLLVM() (Product, error) {
	program, err := j.Program()
	if err != nil {
		return nil, err
	}
	text, err := program.LLVM(cmp.Or(j.Options.Width, program.Width), j.Options.Name)
	return Bytes(text), err
}

func (j *Job) makeDot(r Request) (Product, error) {
	stages, err := dump(j, r, view.Freeze)
	if err != nil {
		return nil, err
	}
	if r.Focus != "" {
		stages = slices.DeleteFunc(stages, func(s *view.Stage) bool { return !s.Focus(r.Focus, r.Radius) })
		if len(stages) == 0 {
			const advice = "try --after parse -O0, or a node's number, such as n12"
			return nil, fmt.Errorf("no value is named %q at this stage: %s", r.Focus, advice)
		}
	}
	return Bytes([]byte(view.Dot(stages))), nil
}

func (j *Job) makeHTML(r Request) (Product, error) {
	page, options := view.NewPage(j.Source.Name, j.Source.Text), j.Options
	options.Assembly, options.Debug.Places, options.Annotate = true, true, page.Annotate
	options.Debug.Watch = func(g *graph.Graph) {
		if f := module.FunctionOf(g); r.mayShow(f.Module.Symbols[f.Symbol].Name) {
			page.Watch(g)
		}
	}
	if page.Demangle = sourceName; j.Source.Language == LLVM {
		page.ReadSources()
	}
	unit, err := j.observe(r, options, page.Observe)
	if err != nil {
		return nil, err
	}
	for _, note := range page.Finish(unit.Module) {
		j.Note(note)
	}
	return page.Write, nil
}

// dump renders functions after the job's last pass, or else once they are optimized, in source order.
func dump[T any](j *Job, r Request, render func(pipeline.Snapshot) T) ([]T, error) {
	options, pass := j.Options, cmp.Or(j.Options.StopAfter, optimized)
	options.StopAfter = pass
	rendered := map[*module.Function]T{}
	unit, err := j.observe(r, options, func(s pipeline.Snapshot) {
		if s.Pass == pass {
			rendered[s.Function] = render(s)
		}
	})
	if err != nil {
		return nil, err
	}
	var list []T
	for _, f := range unit.Module.Functions {
		if item, ok := rendered[f]; ok {
			list = append(list, item)
		}
	}
	return list, nil
}
