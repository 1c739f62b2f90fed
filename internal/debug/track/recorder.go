package track

import (
	"math"
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/debug/facts"
)

// Variable is a reader's number for something whose bits can be given values.
type Variable int32

// Bits is a range of a variable.
type Bits struct {
	Variable Variable
	From, To int64
}

func (x Bits) overlaps(y Bits) bool {
	return x.Variable == y.Variable && x.From < y.To && y.From < x.To
}

type eventKind uint8

const (
	reachesLine eventKind = iota
	assigns
	observes
	forgets
	writesAnywhere
)

type event struct {
	kind    eventKind
	line    int32
	key     int32 // 1 + an index of Recorder.ranges
	binding int32 // 1 + an index of Recorder.bindings
}

// meaning is the same for two bindings that show a debugger the same.
type meaning struct {
	key        int32
	expression string
	declares   bool
	value      Value
}

// Recorder notes what a function's blocks do to its variables as a reader builds them, and then works out
// what each line sees. It serves one function.
type Recorder struct {
	*Tracker
	events   [][]event // by block
	ranges   []Bits
	keys     map[Bits]int32
	bindings []Binding
	meanings map[meaning]int32
	assigned map[int32]bool // by key, in the entry block

	firstLine, lastLine int32 // that have been reached
}

// Record starts on a function of so many blocks.
func (t *Tracker) Record(blocks int) *Recorder {
	return &Recorder{
		Tracker: t, events: make([][]event, blocks), firstLine: math.MaxInt32,
		keys: map[Bits]int32{}, meanings: map[meaning]int32{}, assigned: map[int32]bool{},
	}
}

func (r *Recorder) key(bits Bits) int32 {
	if r.keys[bits] == 0 {
		r.ranges = append(r.ranges, bits)
		r.keys[bits] = int32(len(r.ranges))
	}
	return r.keys[bits]
}

func (r *Recorder) assignment(bits Bits, b Binding) event {
	m := meaning{r.key(bits), b.Record.Expression, b.Record.Declares, b.Value}
	if r.meanings[m] == 0 {
		r.bindings = append(r.bindings, b)
		r.meanings[m] = int32(len(r.bindings))
	}
	return event{kind: assigns, key: m.key, binding: r.meanings[m]}
}

// Reach notes that a block goes on with a line, which sees what has been noted so far.
func (r *Recorder) Reach(block cfg.Block, line int32) {
	const usualEvents = 12
	if r.events[block] == nil {
		r.events[block] = make([]event, 0, usualEvents)
	}
	r.firstLine, r.lastLine = min(r.firstLine, line), max(r.lastLine, line)
	r.events[block] = append(r.events[block], event{kind: reachesLine, line: line})
}

// Assign gives some bits a value.
func (r *Recorder) Assign(block cfg.Block, bits Bits, b Binding) {
	r.events[block] = append(r.events[block], r.assignment(bits, b))
}

// Observe gives some bits a value unless they have one, which is then the same.
func (r *Recorder) Observe(block cfg.Block, bits Bits, b Binding) {
	e := r.assignment(bits, b)
	e.kind = observes
	r.events[block] = append(r.events[block], e)
}

// AssignFirst is Assign before all else in a block: for a phi, or for a parameter in the entry.
func (r *Recorder) AssignFirst(block cfg.Block, bits Bits, b Binding) {
	r.events[block] = slices.Insert(r.events[block], 0, r.assignment(bits, b))
}

// IsFirstInEntry reports whether it has not been asked about these bits before.
func (r *Recorder) IsFirstInEntry(bits Bits) bool {
	key := r.key(bits)
	first := !r.assigned[key]
	r.assigned[key] = true
	return first
}

// Forget takes away the values of some bits.
func (r *Recorder) Forget(block cfg.Block, bits Bits) {
	r.events[block] = append(r.events[block], event{kind: forgets, key: r.key(bits)})
}

// WriteAnywhere takes away the values of the variables whose addresses escape.
func (r *Recorder) WriteAnywhere(block cfg.Block) {
	r.events[block] = append(r.events[block], event{kind: writesAnywhere})
}

// Finish gives each node, in place of its line, a position that knows the variables.
func (r *Recorder) Finish(flow *cfg.Flow, escapes func(Variable) bool) {
	if len(r.bindings) == 0 { // all variables are in the frame
		return
	}
	atStart := facts.Solve(flow, func(b cfg.Block, known *facts.Set) {
		for _, e := range r.events[b] {
			r.apply(e, known, escapes)
		}
	})
	type view struct {
		bindings  []Binding
		position  graph.Position
		isReached bool
	}
	views := make([]view, max(r.lastLine-r.firstLine+1, 0)) // by line
	var listed facts.Set
	var list []Binding
	for _, b := range flow.Order {
		known := atStart[b]
		for _, e := range r.events[b] {
			if r.apply(e, &known, escapes); e.kind != reachesLine {
				continue
			}
			if !slices.Equal(known, listed) {
				listed, list = append(listed[:0], known...), make([]Binding, len(known))
				for i, fact := range known {
					list[i] = r.bindings[fact.Value-1]
				}
			}
			if v := &views[e.line-r.firstLine]; !v.isReached {
				*v = view{bindings: list, isReached: true}
			}
		}
	}
	g := r.g
	for n := range graph.Node(g.Len()) {
		line := g.LineOf(n)
		if line < r.firstLine || line > r.lastLine || g.Op(n) == graph.Dead {
			continue
		}
		v := &views[line-r.firstLine]
		if len(v.bindings) == 0 {
			continue
		}
		if v.position == 0 {
			v.position = g.NewPosition(line, 0)
			r.setPlace(v.position, place{v.bindings, v.position})
		}
		g.SetPosition(n, v.position)
	}
}

func (r *Recorder) apply(e event, known *facts.Set, escapes func(Variable) bool) {
	switch e.kind {
	case assigns, observes, forgets:
		if e.kind == observes && known.Get(e.key) != 0 {
			return
		}
		bits := r.ranges[e.key-1]
		known.Drop(func(f facts.Fact) bool { return r.ranges[f.Key-1].overlaps(bits) })
		known.Put(e.key, e.binding)
	case writesAnywhere:
		known.Drop(func(f facts.Fact) bool { return escapes(r.ranges[f.Key-1].Variable) })
	}
}
