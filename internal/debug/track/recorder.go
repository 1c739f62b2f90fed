package track

import (
	"math"
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/debug/facts"
)

// Variable is a reader's number for something whose bits can be given values.
type Variable int32

// Storage says where a Variable starts out.
type Storage uint8

const (
	NotInMemory Storage = iota
	Private             // a stack object that is written only by name
	Exposed             // one whose address escapes
)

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
	assigns eventKind = iota
	observes
	forgets
	writesAnywhere
)

// event is something that a block does to the variables.
type event struct {
	kind eventKind
	key  key
	note note
}

// note is an index of Recorder.notes. Zero is none.
type note = int32

// noted is a binding, which the Tracker is given only if some node can see it.
type noted struct {
	Binding
	id BindingID
}

// key names some Bits. Zero is none.
type key = int32

// keyed is what is known of a key.
type keyed struct {
	Bits
	last      note // that it was given
	isInEntry bool // IsFirstInEntry has been asked
}

// keysOf gives a variable's first key. Most have no other.
type keysOf struct {
	first     key
	hasOthers bool
}

// stop is a line that a block reaches, after so many of its events.
type stop struct{ line, events int32 }

// meaning is the same for two bindings that show a debugger the same.
type meaning struct {
	key        key
	expression string
	declares   bool
	value      Value
}

func meaningOf(k key, b Binding) meaning {
	return meaning{k, b.Record.Expression, b.Record.Declares, b.Value}
}

// Recorder notes what a function's blocks do to its variables as a reader builds them, and then works out
// what each line sees. It may be reused.
type Recorder struct {
	*Tracker
	first, events dense.Groups[event] // by block
	stops         dense.Groups[stop]  // by block
	counts        []int32             // by block: its events so far
	keys          []keyed             // by key
	variables     []keysOf            // by Variable
	otherKeys     map[Bits]key
	meanings      map[meaning]note
	notes         []noted
	kinds         []Storage // by Variable
	isAnyExposed  bool

	firstLine, lastLine int32 // that have been reached

	solver     facts.Solver
	backward   cfg.Flow
	guards     []guard // by block
	views      []view  // by line, from firstLine
	newMembers []BindingID
}

// view is what a line sees.
type view struct {
	position graph.Position
	isWanted bool // it has a node, and has not been reached yet
}

// Start starts on a function of so many blocks.
func (r *Recorder) Start(t *Tracker, blocks int) {
	r.Tracker, r.firstLine, r.lastLine = t, math.MaxInt32, 0
	r.first.Reset(blocks)
	r.events.Reset(blocks)
	r.stops.Reset(blocks)
	r.counts, r.keys, r.variables = dense.Zeroed(r.counts, blocks), dense.Zeroed(r.keys, 1), r.variables[:0]
	r.otherKeys, r.meanings, r.notes = map[Bits]key{}, map[meaning]note{}, dense.Zeroed(r.notes, 1)
}

func (r *Recorder) key(bits Bits) key {
	r.variables = dense.Extended(r.variables, 1+int(bits.Variable))
	v, next := &r.variables[bits.Variable], key(len(r.keys))
	switch {
	case v.first == 0:
		v.first = next
	case r.keys[v.first].Bits == bits:
		return v.first
	case r.otherKeys[bits] != 0:
		return r.otherKeys[bits]
	default:
		v.hasOthers, r.otherKeys[bits] = true, next
	}
	r.keys = append(r.keys, keyed{Bits: bits})
	return next
}

func (r *Recorder) event(kind eventKind, bits Bits, b Binding) event {
	k := r.key(bits)
	m, last := meaningOf(k, b), &r.keys[k].last
	if *last == 0 || meaningOf(k, r.notes[*last].Binding) != m {
		if *last = r.meanings[m]; *last == 0 && !b.Value.isLost() {
			*last, r.notes = note(len(r.notes)), append(dense.Roomy(r.notes, 1), noted{Binding: b})
			r.meanings[m] = *last
		}
	}
	return event{kind, k, *last}
}

func (r *Recorder) add(block cfg.Block, e event) { r.counts[block] = 1 + r.events.Add(block, e) }

// Reach notes that a block goes on with a line, which sees what has been noted so far.
func (r *Recorder) Reach(block cfg.Block, line int32) {
	r.firstLine, r.lastLine = min(r.firstLine, line), max(r.lastLine, line)
	r.stops.Add(block, stop{line, r.counts[block]})
}

// Assign gives some bits a value.
func (r *Recorder) Assign(block cfg.Block, bits Bits, b Binding) {
	r.add(block, r.event(assigns, bits, b))
}

// Observe gives some bits a value unless they have one, which is then the same.
func (r *Recorder) Observe(block cfg.Block, bits Bits, b Binding) {
	r.add(block, r.event(observes, bits, b))
}

// AssignFirst is Assign before all else in a block: for a phi, or for a parameter in the entry.
func (r *Recorder) AssignFirst(block cfg.Block, bits Bits, b Binding) {
	r.first.Add(block, r.event(assigns, bits, b))
}

// IsFirstInEntry reports whether it has not been asked about these bits before.
func (r *Recorder) IsFirstInEntry(bits Bits) bool {
	k := r.key(bits)
	first := !r.keys[k].isInEntry
	r.keys[k].isInEntry = true
	return first
}

// Forget takes away the values of some bits.
func (r *Recorder) Forget(block cfg.Block, bits Bits) {
	r.add(block, event{kind: forgets, key: r.key(bits)})
}

// WriteAnywhere takes away the values of the variables whose addresses escape.
func (r *Recorder) WriteAnywhere(block cfg.Block) { r.add(block, event{kind: writesAnywhere}) }

// Finish gives each node, in place of its line, a position that knows the variables. Kinds is by Variable.
func (r *Recorder) Finish(flow *cfg.Flow, kinds []Storage) {
	if len(r.meanings) == 0 && r.g.Folder == nil { // all variables are in the frame, and nothing will move
		return
	}
	r.kinds, r.isAnyExposed = kinds, slices.Contains(kinds, Exposed)
	r.first.Seal()
	r.events.Seal()
	r.stops.Seal()
	r.solver.Solve(flow, func(b cfg.Block, known *facts.Set) {
		r.apply(r.first.Of(b), known)
		r.apply(r.events.Of(b), known)
	})
	r.views = dense.Zeroed(r.views, int(max(r.lastLine-r.firstLine+1, 0)))
	for n := range graph.Node(r.g.Len()) {
		if v := r.viewOf(n); v != nil {
			v.isWanted = true
		}
	}
	r.bindings = slices.Grow(r.bindings, len(r.notes))
	r.findGuards(flow)
	r.fillViews(flow)
	for n := range graph.Node(r.g.Len()) {
		if v := r.viewOf(n); v != nil && v.position != 0 {
			r.g.SetPosition(n, v.position)
		}
	}
}

// viewOf is nil for a node that is gone, or whose line no block has.
func (r *Recorder) viewOf(n graph.Node) *view {
	if line := r.g.LineOf(n); line >= r.firstLine && line <= r.lastLine && r.g.Op(n) != graph.Dead {
		return &r.views[line-r.firstLine]
	}
	return nil
}

func (r *Recorder) fillViews(flow *cfg.Flow) {
	var known facts.Set
	var list List
	for _, b := range flow.Order {
		known = append(known[:0], r.solver.AtStart(b)...)
		r.apply(r.first.Of(b), &known)
		applied, isListed := int32(0), false
		for _, s := range r.stops.Of(b) {
			v := &r.views[s.line-r.firstLine]
			if !v.isWanted {
				continue
			}
			if !isListed || applied < s.events {
				r.apply(r.events.Of(b)[applied:s.events], &known)
				list, applied, isListed = r.listOf(known, list), s.events, true
			}
			v.isWanted, v.position = false, r.g.NewPosition(s.line, 0)
			r.setPlace(v.position, place{list, v.position, r.guards[b], r.stops.Of(b)[0].line})
		}
	}
}

// listOf gives a list of the bindings that are known, which is the last one if that will do.
func (r *Recorder) listOf(known facts.Set, last List) List {
	r.newMembers = r.newMembers[:0]
	for _, f := range known {
		n := &r.notes[f.Value]
		if n.id == 0 {
			kind := r.kinds[r.keys[f.Key].Variable]
			n.storage = kind
			n.id = r.bind(n.Binding)
		}
		r.newMembers = append(r.newMembers, n.id)
	}
	if slices.Equal(r.newMembers, r.Members(last)) {
		return last
	}
	return r.newList(r.newMembers)
}

func (r *Recorder) apply(events []event, known *facts.Set) {
	for _, e := range events {
		switch bits := &r.keys[e.key].Bits; {
		case e.kind == writesAnywhere:
			if r.isAnyExposed {
				known.Drop(func(f facts.Fact) bool { return r.kinds[r.keys[f.Key].Variable] == Exposed })
			}
		case e.kind != observes || known.Get(e.key) == 0:
			if r.variables[bits.Variable].hasOthers {
				known.Drop(func(f facts.Fact) bool { return r.keys[f.Key].overlaps(*bits) })
			}
			known.Put(e.key, e.note)
		}
	}
}
