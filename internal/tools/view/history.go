package view

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"pablo/graph"
	"pablo/regalloc/mir"
)

// history is one function through all passes. The page's script reads its exported fields.
//
// A pass may build a new graph, whose numbers start again. A node's key is its number plus the
// base of its graph, so no two have the same. What has no number has a negative key.
type history struct {
	Name       string // of its symbol
	SourceName string
	Rows       []row // each is stored once, however many columns show it
	Columns    []*column
	Lineage    [][2]int32 // a key, and one that descends from it
	Assembly   []int32

	input    *sourceFile
	index    map[row]int32
	journals []*journal // of the graph in the last column, and of those made after it
	base     int32
	lastKey  int32
	stage    *Stage  // the last, until instructions are selected
	shown    []int32 // its rows
}

// row is a line of a column.
type row struct {
	Text string     `json:"t"`
	Key  int32      `json:"k,omitempty"` // of the node that it shows or came from
	Node graph.Node `json:"n,omitempty"` // as pictures know it
	Line int32      `json:"l,omitempty"`
	Look string     `json:"c,omitempty"` // a class of page.css; an alias is a line that made no node
	Why  string     `json:"w,omitempty"` // the rule that removed it
}

// column is what a pass left. A pass that changed nothing has no Rows.
type column struct {
	Title     string
	Rows      []int32          `json:",omitempty"`
	Removed   []int32          `json:",omitempty"`
	Omitted   []int32          `json:",omitempty"` // rows that no column had before they went
	Added     map[int32]string `json:",omitempty"` // by key: the rule that made it
	Changed   []int32          `json:",omitempty"` // keys
	Picture   string           `json:",omitempty"` // SVG
	NoPicture string           `json:",omitempty"` // why a graph has none
}

func (h *history) intern(r row) int32 {
	index, ok := h.index[r]
	if !ok {
		index = int32(len(h.Rows))
		h.index[r], h.Rows = index, append(h.Rows, r)
	}
	return index
}

func (h *history) internAll(rows []row) []int32 {
	indices := make([]int32, len(rows))
	for i, r := range rows {
		indices[i] = h.intern(r)
	}
	return indices
}

// key is for a node of the current graph.
func (h *history) key(n graph.Node) int32 {
	if n == graph.None {
		return 0
	}
	return h.base + int32(n)
}

func (h *history) newKey() int32 {
	h.lastKey--
	return h.lastKey
}

func (h *history) tie(ancestor, descendant int32) {
	h.Lineage = append(h.Lineage, [2]int32{ancestor, descendant})
}

// addGraph adds the column of a stage of g.
func (h *history) addGraph(s *Stage, g *graph.Graph) *column {
	if old := h.journals[0].g; old != g {
		h.base += int32(old.Len())
		h.journals = h.journals[slices.IndexFunc(h.journals, func(j *journal) bool { return j.g == g }):]
	}
	j := h.journals[0]
	for _, v := range s.nodes {
		v.key = h.key(v.id)
	}
	c, rows := &column{Title: s.pass}, h.internAll(nodeRows(s))
	if !slices.Equal(rows, h.shown) {
		c.Rows = rows
		made := change{history: h, column: c, journal: j, after: s.nodes}
		if h.stage != nil {
			made.before = h.stage.nodes
		}
		made.explain()
	}
	j.turnPage()
	h.Columns, h.stage, h.shown = append(h.Columns, c), s, rows
	return c
}

func (h *history) addMachineCode(pass string, f *mir.Func) {
	rows := h.machineRows(f)
	if h.stage != nil {
		h.followFolded(rows)
	}
	h.Columns, h.stage = append(h.Columns, &column{Title: pass, Rows: h.internAll(rows)}), nil
}

// followFolded lets a value that got no instruction live on in its users, as a comparison does
// in a branch.
func (h *history) followFolded(instructions []row) {
	selected := map[int32]bool{}
	for _, r := range instructions {
		selected[r.Key] = true
	}
	for _, v := range h.stage.nodes {
		for _, in := range v.inputs[1:] {
			if in != nil && in.flow == dataFlow && !in.isConstant() && !in.isProjOrPhi() && !selected[in.key] {
				h.tie(in.key, v.key)
			}
		}
	}
}

func (h *history) addAssembly(text []byte, line int32, n graph.Node) {
	r := row{Text: string(text), Key: h.key(n), Line: line, Look: "instruction"}
	if bytes.HasPrefix(text, []byte("\t.")) {
		r.Look = "directive"
	} else if !bytes.HasPrefix(text, []byte("\t")) {
		r.Look = "heading"
	} else {
		r.Text = tabulate(r.Text)
	}
	h.Assembly = append(h.Assembly, h.intern(r))
}

// tabulate lines up the operands and comments of instructions in less room than tab stops would take.
func tabulate(instruction string) string {
	code, comment, hasComment := strings.Cut(instruction[1:], "\t#")
	mnemonic, operands, _ := strings.Cut(code, "\t")
	if !hasComment {
		return strings.TrimRight(fmt.Sprintf("\t%-7s %s", mnemonic, operands), " ")
	}
	return fmt.Sprintf("\t%-25s #%s", fmt.Sprintf("%-7s %s", mnemonic, operands), comment)
}
