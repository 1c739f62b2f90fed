package view

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"

	"pablo/graph"
	"pablo/internal/base/diag"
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
	// Demangle, if set, gives the name by which the source knows a symbol.
	Demangle func(symbol string) string

	data      pageData
	histories map[*module.Function]*history
	gallery
}

// pageData is what the script gets. page/data.js has the same types.
type pageData struct {
	Input     *sourceFile
	Sources   *sources `json:",omitempty"`
	Context   int
	Functions []*history
	Notes     []string
}

// NewPage starts the page of an input.
func NewPage(file string, text []byte) *Page {
	data := pageData{Input: newSourceFile(file, text), Context: sourceContext, Functions: []*history{}, Notes: []string{}}
	return &Page{data: data, histories: map[*module.Function]*history{}}
}

// ReadSources has the page show the files that its input, which is LLVM IR, names in its debug information.
func (p *Page) ReadSources() {
	if ir := p.data.Input.text; bytes.Contains(ir, []byte("!dbg")) {
		p.data.Sources = newSources(ir)
	}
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
		h.Name, h.SourceName = s.Name, s.Name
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
	if h := p.histories[f]; h != nil && h.Columns != nil {
		if Comment(f, options); p.data.Sources != nil {
			options.Comment = commenter(f, p.data.Sources.place)
		}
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
	if len(m.Functions) == 0 {
		p.note("the file defines no function that is used")
	}
	for _, h := range p.data.Functions {
		p.keepLines(h)
		if p.Demangle != nil {
			h.SourceName = p.Demangle(h.Name)
		}
	}
	if p.data.Sources != nil {
		for _, note := range p.data.Sources.notes() {
			p.note("%s", diag.Printable(note))
		}
	}
	if err := p.draw(p.data.Functions); err != nil {
		p.note("pictures are missing: %v", err)
	}
	return slices.Clone(p.data.Notes)
}

func (p *Page) keepLines(h *history) {
	for _, r := range h.Rows {
		if r.Line == 0 {
			continue
		}
		if p.data.Input.keep(int(r.Line)); p.data.Sources != nil {
			p.data.Sources.trace(r.Line)
		}
	}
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
