package view

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"

	"pablo/graph"
	"pablo/internal/ir/module"
	"pablo/internal/pipeline"
	"pablo/internal/target/x86"
)

//go:embed page/*.html page/*.css page/*.js
var pageFiles embed.FS

// scripts are in the order in which they run.
var scripts = []string{"data.js", "picture.js", "column.js", "board.js", "selection.js", "search.js", "main.js"}

// Page collects every pass of a compile for one HTML page. Give its Watch, Observe and Annotate to
// the pipeline, with Debug.Names and Assembly set, and then call Finish and Write.
type Page struct {
	// KeepsDropped shows the only function observed as far as it gets, if it is inlined or never called.
	KeepsDropped bool
	// ReadsSources shows the files that the input, which is LLVM IR, names in its debug information.
	ReadsSources bool

	data      pageData
	histories map[*module.Function]*history
	observed  []*module.Function
	gallery
}

// pageData is what the script gets. page/data.js has the same types.
type pageData struct {
	Input     *sourceFile
	Sources   []*sourceFile    `json:",omitempty"`
	Origins   map[int32]origin `json:",omitempty"` // by line of the input
	Context   int
	Functions []*history
	Notes     []string
}

// NewPage starts the page of an input.
func NewPage(file string, text []byte) *Page {
	data := pageData{Input: newSourceFile(file, text), Context: sourceContext, Functions: []*history{}, Notes: []string{}}
	return &Page{data: data, histories: map[*module.Function]*history{}}
}

// Watch starts to record the rewrites of a new graph.
func (p *Page) Watch(g *graph.Graph) {
	f := module.FunctionOf(g)
	if p.histories[f] == nil {
		p.histories[f] = &history{input: p.data.Input, index: map[row]int32{}}
	}
	p.histories[f].journals = append(p.histories[f].journals, newJournal(g))
}

// Observe records a function, whose graphs are watched, after a pass.
func (p *Page) Observe(s pipeline.Snapshot) {
	h := p.histories[s.Function]
	if h.Columns == nil {
		h.Name, p.observed = s.Name, append(p.observed, s.Function)
		if read := h.journals[0].g; read != s.Function.Graph { // a scanner has taken its classes out since
			p.addGraph(h, s, read)
			s.Pass = "classes"
		}
	}
	switch {
	case h.Assembly != nil:
	case s.Machine != nil:
		h.addMachineCode(s.Pass, s.Machine)
	default:
		p.addGraph(h, s, s.Function.Graph)
	}
}

func (p *Page) addGraph(h *history, s pipeline.Snapshot, g *graph.Graph) {
	stage := freeze(s, g)
	if c := h.addGraph(stage, g); c.Rows != nil {
		p.order(h, c, stage)
	}
}

// Annotate records the assembly of a function that has been observed.
func (p *Page) Annotate(f *module.Function, options *x86.Options) {
	if h := p.histories[f]; h != nil {
		Comment(f, options)
		options.Listing = func(text []byte, line, node int32) { h.addAssembly(text, line, graph.Node(node)) }
	}
}

// Finish picks the functions that are left in the module, and gathers their source and their
// pictures. It returns what the user should know, which the page says too.
func (p *Page) Finish(m *module.Module) (notes []string) {
	for _, f := range m.Functions {
		if h := p.histories[f]; h != nil && h.Columns != nil {
			p.data.Functions = append(p.data.Functions, h)
		}
	}
	switch {
	case len(p.data.Functions) > 0:
	case len(p.observed) == 0:
		p.note("the file defines no function")
	case p.KeepsDropped:
		h := p.histories[p.observed[0]]
		p.data.Functions = append(p.data.Functions, h)
		p.note("function %q was inlined wherever it is called, or is never called, so its page ends at pass %s",
			h.Name, h.Columns[len(h.Columns)-1].Title)
	default:
		p.note("nothing uses the file's functions, so they were dropped: --func shows one until then")
	}
	for _, h := range p.data.Functions {
		for _, r := range h.Rows {
			if r.Line != 0 {
				p.data.Input.keep(int(r.Line))
			}
		}
	}
	if p.ReadsSources {
		p.traceSources()
	}
	if err := p.draw(p.data.Functions); err != nil {
		p.note("pictures are missing: %v", err)
	}
	return slices.Clone(p.data.Notes)
}

func (p *Page) note(format string, args ...any) {
	p.data.Notes = append(p.data.Notes, fmt.Sprintf(format, args...))
}

// Write writes a finished page.
func (p *Page) Write(w io.Writer) error {
	content := struct {
		Data    pageData
		Style   template.CSS
		Scripts []template.JS
	}{Data: p.data, Style: template.CSS(pageFile("page.css"))}
	for _, name := range scripts {
		content.Scripts = append(content.Scripts, template.JS(pageFile(name)))
	}
	return template.Must(template.New("page").Parse(pageFile("page.html"))).Execute(w, content)
}

func pageFile(name string) string {
	text, err := pageFiles.ReadFile("page/" + name)
	if err != nil {
		panic(err)
	}
	return string(text)
}
