package pablo

import (
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"pablo/internal/base/diag"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
	"pablo/internal/pipeline"
	"pablo/internal/run/jit"
	"pablo/internal/target/x86"
	"pablo/internal/tools/view"
)

// Report shows what a source compiles to.
type Report struct {
	// Assembly is the code, with comments that tie it to the source's lines and names.
	Assembly string
	// Dot draws each function's optimized graph, for Graphviz.
	Dot string
	// Loops lists the innermost loops that the optimizer left, at the effort [Full].
	Loops []Loop

	page func() *view.Page // draws the pictures when it is first called
}

// Loop says what the vectorizer made of a loop.
type Loop struct {
	Function string
	File     string // in a Module, the place is that of a Go call that built the start of the loop
	Line     int
	Lanes    int    // how many trips run at once; 0 if it was not vectorized, or became a fill or a copy
	WhyNot   string // what kept it from being vectorized, if anything did
}

// Explain compiles a source to the native code that [Compile] or [CompileKernel] would load with the
// same options, and describes it. It loads nothing, so it works on any host.
func Explain(source Source, o *Options) (*Report, error) {
	options, err := o.resolve(Native)
	if err != nil {
		return nil, err
	}
	file, text := "module", ""
	var calls listing
	var adapters map[string]bool
	switch source := source.(type) {
	case *Module:
		if source != nil {
			calls, text, adapters = source.listing, source.listing.text(), source.adapters()
		}
	case LLVM:
		file, text = source.File, source.Text
	case Program:
		file, text = source.File, source.Text
	}
	var graphs []*view.Stage
	page := view.NewPage(file, []byte(text))
	options.Assembly, options.InMemory = true, true
	options.Debug = module.Debug{Names: true, Loops: true, Places: true, Watch: page.Watch}
	options.Annotate = func(f *module.Function, emitter *x86.Options) {
		view.Comment(f, emitter)
		if page.Annotate(f, emitter); calls != nil {
			emitter.Comment = calls.comment
		}
	}
	options.Observe = func(s pipeline.Snapshot) {
		if page.Observe(s); s.Pass == "optimize" {
			graphs = append(graphs, view.Freeze(s))
		}
	}
	unit, err := readSource(source, options)
	if err == nil {
		err = o.compile(unit)
	}
	if err != nil {
		return nil, err
	}
	var assembly strings.Builder
	err = obj.WriteAssembly(&assembly, &unit.Module.File)
	r := &Report{Assembly: assembly.String(), Dot: view.Dot(graphs), Loops: loopsOf(unit.Module, file, calls)}
	r.Loops = slices.DeleteFunc(r.Loops, func(l Loop) bool { return adapters[l.Function] }) // theirs are inlined copies
	r.page = sync.OnceValue(func() *view.Page {
		page.Finish(unit.Module) // the page has its own notes
		return page
	})
	return r, err
}

func loopsOf(m *module.Module, file string, calls listing) (loops []Loop) {
	for _, f := range m.Functions {
		for _, l := range f.Loops {
			place := diag.Place{File: file, Line: int(l.Line)}
			if calls != nil && l.Line != 0 {
				place = calls.locate(l.Line)
			}
			loops = append(loops, Loop{m.Symbols[f.Symbol].Name, place.File, place.Line, l.Lanes, l.WhyNot})
		}
	}
	return loops
}

// WriteHTML writes the page that shows each function after every pass. It has pictures if Graphviz
// is installed.
func (r *Report) WriteHTML(w io.Writer) error {
	if r.page == nil {
		return errors.New("the Report was not made by Explain")
	}
	return r.page().Write(w)
}

// StartPerfMap names the functions of all native code that this process loads from now on in /tmp/perf-PID.map,
// where Linux's perf looks for them.
func StartPerfMap() { jit.StartPerfMap() }
