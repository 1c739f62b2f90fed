package view

import (
	"bytes"
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"pablo/graph"
	"pablo/internal/base/diag"
	"pablo/internal/ir/module"
	"pablo/internal/pipeline"
	"pablo/internal/target/x86"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
	//go:embed page.js
	pageJS string
)

// Page collects every pass of a compile for one HTML page. Give its Observe and Annotate to the
// pipeline, with Debug.Names, Debug.Removals and Assembly set, and then call Write.
type Page struct {
	histories    map[*module.Function]*history
	pictures     []pendingPicture
	pictureNodes int
}

// history is one function through all passes. The page's script reads its exported fields.
//
// A pass may build a new graph, whose numbers start again. A node's key is its number plus the
// base of its graph, so no two have the same.
type history struct {
	Name     string
	Rows     []row // each is stored once, however many columns show it
	Columns  []column
	Bases    []int32
	Lineage  [][2]int32 // the key of a node, and of the one that took its place
	Assembly []int32

	index    map[row]int32
	graph    *graph.Graph
	stage    *Stage // the last, until instructions are selected
	removals int    // how many of the graph's have been seen
	nodes    []row  // as the previous pass left them
}

// row is a line of a column.
type row struct {
	Text string `json:"t"`
	Key  int32  `json:"k,omitempty"` // of the node that it shows or came from
	Line int32  `json:"l,omitempty"`
	Look string `json:"c,omitempty"` // a class of page.css
	Why  string `json:"w,omitempty"` // the rule that removed it
}

// column is what a pass left. A pass that changed nothing has no Rows.
type column struct {
	Title          string
	Rows           []int32
	Added, Changed []int32 // keys
	Removed        []int32
	Base           int32
	Picture        string // SVG
}

func (h *history) intern(rows ...row) []int32 {
	indices := make([]int32, len(rows))
	for i, r := range rows {
		index, ok := h.index[r]
		if !ok {
			index = int32(len(h.Rows))
			h.index[r], h.Rows = index, append(h.Rows, r)
		}
		indices[i] = index
	}
	return indices
}

func (h *history) base() int32 { return h.Bases[len(h.Bases)-1] }

func (h *history) key(n graph.Node) int32 {
	if n == graph.None {
		return 0
	}
	return h.base() + int32(n)
}

// Observe records a function after a pass.
func (p *Page) Observe(s pipeline.Snapshot) {
	if p.histories == nil {
		p.histories = map[*module.Function]*history{}
	}
	h := cmp.Or(p.histories[s.Function], &history{index: map[row]int32{}})
	p.histories[s.Function], h.Name = h, s.Name
	switch {
	case h.Assembly != nil:
	case s.Machine != nil:
		rows := h.machineRows(s.Machine)
		h.followFolded(rows)
		h.Columns = append(h.Columns, column{Title: s.Pass, Rows: h.intern(rows...)})
	default:
		h.stage = Freeze(s)
		if h.addStage(h.stage, s.Function.Graph) {
			p.wantPicture(h, h.stage)
		}
	}
}

// Annotate records the assembly of a function that has been observed.
func (p *Page) Annotate(f *module.Function, options *x86.Options) {
	if h := p.histories[f]; h != nil {
		Comment(f, options)
		options.Listing = func(text []byte, line, node int32) {
			r := row{Text: string(text), Key: h.key(graph.Node(node)), Line: line, Look: "instruction"}
			if bytes.HasPrefix(text, []byte("\t.")) {
				r.Look = "directive"
			} else if !bytes.HasPrefix(text, []byte("\t")) {
				r.Look = "heading"
			}
			h.Assembly = append(h.Assembly, h.intern(r)...)
		}
	}
}

// addStage adds the column of a graph, and reports whether it differs from the last.
func (h *history) addStage(s *Stage, g *graph.Graph) bool {
	why := map[int32]string{}
	if h.graph != nil {
		h.takeRemovals(why)
	}
	if h.graph != g {
		base := int32(0)
		if h.graph != nil {
			base = h.base() + int32(h.graph.Len())
		}
		h.graph, h.removals, h.Bases = g, 0, append(h.Bases, base)
		h.takeRemovals(why)
	}
	c, rows := column{Title: s.pass, Base: h.base()}, h.nodeRows(s)
	changed := !slices.Equal(rows, h.nodes)
	if changed {
		c.Rows = h.intern(rows...)
		h.compare(&c, rows, why)
	}
	h.Columns, h.nodes = append(h.Columns, c), rows
	return changed
}

func (h *history) takeRemovals(why map[int32]string) {
	removals := module.FunctionOf(h.graph).Removals[h.graph]
	for _, r := range removals[h.removals:] {
		why[h.key(r.Node)] = r.Rule
		if r.Successor == graph.None || r.Successor == graph.TopNode {
			continue
		}
		successor := &node{id: r.Successor}
		// A constant is shared by all, and would tie strangers together in the lineage.
		if h.graph.Op(r.Successor) == graph.Const {
			successor.op, successor.detail = graph.Const, h.graph.Detail(r.Successor)
		} else {
			h.Lineage = append(h.Lineage, [2]int32{h.key(r.Node), h.key(r.Successor)})
		}
		why[h.key(r.Node)] += " → " + successor.reference()
	}
	h.removals = len(removals)
}

// followFolded lets a value that got no instruction live on in its users, as a comparison does
// in a branch.
func (h *history) followFolded(instructions []row) {
	if h.stage == nil {
		return
	}
	selected := map[int32]bool{}
	for _, r := range instructions {
		selected[r.Key] = true
	}
	for _, v := range h.stage.nodes {
		for _, in := range v.inputs[1:] {
			if in != nil && in.flow == dataFlow && !in.isConstant() && !in.isProjOrPhi() && !selected[h.key(in.id)] {
				h.Lineage = append(h.Lineage, [2]int32{h.key(in.id), h.key(v.id)})
			}
		}
	}
	h.stage = nil
}

// compare notes how rows differ from those of the previous pass.
func (h *history) compare(c *column, rows []row, why map[int32]string) {
	if h.nodes == nil {
		return
	}
	left := make(map[int32]string, len(h.nodes))
	for _, r := range h.nodes {
		left[r.Key] = r.Text
	}
	for _, r := range rows {
		switch text, ok := left[r.Key]; {
		case r.Key == 0:
		case !ok:
			c.Added = append(c.Added, r.Key)
		case text != r.Text:
			c.Changed = append(c.Changed, r.Key)
		}
		delete(left, r.Key)
	}
	for _, r := range h.nodes {
		if _, gone := left[r.Key]; !gone || r.Key == 0 {
			continue
		}
		switch r.Why = strings.TrimSpace(why[r.Key]); {
		case r.Why != "":
		case r.Key < h.base():
			r.Why = "the graph was built anew"
		default:
			r.Why = "no longer used"
		}
		c.Removed = append(c.Removed, h.intern(r)...)
	}
}

// Write writes the page for the module's functions that were observed. It draws pictures if
// Graphviz is installed.
func (p *Page) Write(w io.Writer, m *module.Module, file string, source []byte) error {
	p.drawPictures()
	var data struct {
		Source    map[int32]string
		Functions []*history
	}
	for _, f := range m.Functions {
		if h := p.histories[f]; h != nil {
			data.Functions = append(data.Functions, h)
		}
	}
	data.Source = excerpts(source, data.Functions)
	page, err := template.New("page").Parse(pageHTML)
	if err != nil {
		return err
	}
	style, script := template.CSS(pageCSS), template.JS(pageJS)
	return page.Execute(w, map[string]any{"File": file, "Data": data, "Style": style, "Script": script})
}

// excerpts picks the lines of source, by number, that lie near one that a row came from.
func excerpts(source []byte, functions []*history) map[int32]string {
	const context, longest = 40, 400 // page.js has the same context
	lines := bytes.Split(bytes.TrimSuffix(bytes.TrimPrefix(source, []byte("\ufeff")), []byte("\n")), []byte("\n"))
	used := make([]bool, len(lines)+1)
	for _, h := range functions {
		for _, r := range h.Rows {
			used[min(int(r.Line), len(lines))] = true
		}
	}
	picked := map[int32]string{}
	next := 1
	for line := 1; line <= len(lines); line++ {
		if !used[line] {
			continue
		}
		for next = max(next, line-context); next <= min(line+context, len(lines)); next++ {
			text := bytes.TrimSuffix(lines[next-1], []byte("\r"))
			picked[int32(next)] = diag.Printable(string(text[:min(len(text), longest)]))
		}
	}
	return picked
}
