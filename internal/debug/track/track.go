// Package track follows the source's variables through the passes, for a debugger.
//
// A graph has no order, so nothing in it can say "from here on, x is this". Each position says
// instead what the variables were at its line, and an instruction then shows the variables as its own
// line saw them, wherever it was moved to. A variable that names a node is no use of it, and makes no
// node, so tracking changes no code.
//
// A pass that replaces a node by an equal one, or removes it, has nothing to do. One that makes a second
// version of a value, by copying blocks or by making a loop, calls Substitute.
//
// Substitute, Outdate and ForgetUnusedParameters do nothing on a nil Tracker.
package track

import (
	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/obj"
)

// Part is what has a value: the operand of a record or, if Size is not zero, some bytes of what that points to.
type Part struct {
	Record       *obj.Record
	Offset, Size int32
}

// Binding gives a part its value.
type Binding struct {
	Part
	Value Value

	storage Storage
}

// BindingID names a Binding, which belongs to the function itself or to one inlined call. Zero is none.
type BindingID int32

// List names the bindings that some positions share. It never changes. Zero is the empty one.
type List int32

// Resident is a variable that has one address for as long as its function, or an inlined call, runs.
type Resident struct {
	Binding
	Call graph.Position // as Instance gives it
}

// place is what a negative position stands for, beyond its line.
type place struct {
	list     List
	instance graph.Position
	guard    guard
	block    int32 // the first line of its block
}

// Tracker holds the variables of one graph.
type Tracker struct {
	Residents []Resident

	g        *graph.Graph
	places   []place     // by the complement of a position
	bindings []Binding   // by BindingID
	members  []BindingID // of all the lists
	starts   []int32     // by List, in members; and then the end of the last
	within   []guard     // by guard
	fates    []fate      // by node, once it is removed
	derived  []Value     // the fates that are more than a node
	steps    map[obj.Step]*obj.Step
	stale    map[graph.Node][]Lines
}

// New returns a Tracker that is told of each node that g loses.
func New(g *graph.Graph) *Tracker {
	t := &Tracker{g: g, bindings: make([]Binding, 1), starts: make([]int32, 2), within: make([]guard, 1)}
	other := g.Trace.Removed
	g.Trace.Removed = func(n, successor graph.Node, rule string) {
		if t.noteRemoval(n, successor); other != nil {
			other(n, successor, rule)
		}
	}
	return t
}

func (t *Tracker) placeOf(p graph.Position) place {
	if t == nil || p >= 0 || int(^p) >= len(t.places) {
		return place{instance: p}
	}
	return t.places[^p]
}

func (t *Tracker) setPlace(p graph.Position, to place) {
	if t != nil {
		t.places = dense.Extended(t.places, 1+int(^p))
		t.places[^p] = to
	}
}

// At gives the variables of the innermost function at p. Those of its caller are at the call's position.
func (t *Tracker) At(p graph.Position) List { return t.placeOf(p).list }

// Instance is the same for the positions that Substitute has made of one inlined call.
func (t *Tracker) Instance(call graph.Position) graph.Position { return t.placeOf(call).instance }

// Members gives the bindings in a list.
func (t *Tracker) Members(l List) []BindingID { return t.members[t.starts[l]:t.starts[l+1]] }

// Binding gives what an id names.
func (t *Tracker) Binding(id BindingID) Binding { return t.bindings[id] }

// Len gives the sizes of tables by List and by BindingID.
func (t *Tracker) Len() (lists, bindings int) { return len(t.starts) - 1, len(t.bindings) }

// HasBindings reports whether any position has variables, beyond the Residents.
func (t *Tracker) HasBindings() bool { return t != nil && len(t.members) > 0 }

// bind gives zero if the value is lost.
func (t *Tracker) bind(b Binding) BindingID {
	if b.Value.isLost() {
		return 0
	}
	t.bindings = append(dense.Roomy(t.bindings, 1), b)
	return BindingID(len(t.bindings) - 1)
}

func (t *Tracker) newList(members []BindingID) List {
	if len(members) == 0 {
		return 0
	}
	t.members = append(dense.Roomy(t.members, len(members)), members...)
	t.starts = append(dense.Roomy(t.starts, 1), int32(len(t.members)))
	return List(len(t.starts) - 2)
}

// current is the value of a binding, which it brings up to date.
func (t *Tracker) current(id BindingID) *Value {
	v := &t.bindings[id].Value
	if op := t.g.Op(v.Node); v.Node != graph.None && (op == graph.Dead || op == graph.Top || op == graph.Const || op == graph.Global) {
		*v = t.Current(*v)
	}
	return v
}

// Named says, by node, which some variable may need. It reuses a table.
func (t *Tracker) Named(named []bool) []bool {
	named = dense.Zeroed(named, t.g.Len())
	for id := range BindingID(len(t.bindings)) {
		named[t.current(id).Node] = true
	}
	named[graph.None] = false
	return named
}
