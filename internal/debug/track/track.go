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
	"math"
	"slices"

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
}

// Resident is a variable that has one address for as long as its function, or an inlined call, runs.
type Resident struct {
	Binding
	Call graph.Position // as Instance gives it
}

// place is what a negative position stands for, beyond its line.
type place struct {
	bindings []Binding // shared, and never changed
	instance graph.Position
}

// Tracker holds the variables of one graph.
type Tracker struct {
	Residents []Resident

	g      *graph.Graph
	places []place // by the complement of a position
	fates  []Value // by node, once it is removed
	steps  map[obj.Step]*obj.Step
	stale  map[graph.Node][]Lines

	// firstSeen is what Substitute has made of each position, by its complement, for the first group that has it.
	// Few have a second.
	firstSeen []seenFrom[graph.Position]
}

// New returns a Tracker that is told of each node that g loses.
func New(g *graph.Graph) *Tracker {
	t := &Tracker{g: g, steps: map[obj.Step]*obj.Step{}, stale: map[graph.Node][]Lines{}}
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
func (t *Tracker) At(p graph.Position) []Binding { return t.placeOf(p).bindings }

// HasBindings reports whether any position has variables, beyond the Residents.
func (t *Tracker) HasBindings() bool {
	return slices.ContainsFunc(t.places, func(at place) bool { return len(at.bindings) > 0 })
}

// Instance is the same for the positions that Substitute has made of one inlined call.
func (t *Tracker) Instance(call graph.Position) graph.Position { return t.placeOf(call).instance }

// Lines is a range of the function's own lines. What was inlined counts as the line of its call.
type Lines struct{ First, Last int32 }

// OwnLine is the line of the function itself that a position lies in.
func OwnLine(g *graph.Graph, p graph.Position) (line int32) {
	for p != 0 {
		line, p = g.Explain(p)
	}
	return line
}

// Outdate says that a stack object has lost a store, and so is not what the source has between the lines of some nodes.
// It follows the last pass that inlines or moves objects.
func (t *Tracker) Outdate(local graph.Node, nodes []graph.Node) {
	if t == nil {
		return
	}
	lines := Lines{First: math.MaxInt32}
	for _, n := range nodes {
		if line := OwnLine(t.g, t.g.PositionOf(n)); line != 0 {
			lines = Lines{min(lines.First, line), max(lines.Last, line)}
		}
	}
	const most = 16 // past which the last range takes in the others
	if all := t.stale[local]; len(all) == most {
		all[most-1] = Lines{min(lines.First, all[most-1].First), max(lines.Last, all[most-1].Last)}
	} else {
		t.stale[local] = append(all, lines)
	}
}

// Outdated lists what Outdate was told of a stack object.
func (t *Tracker) Outdated(local graph.Node) []Lines { return t.stale[local] }

// Named says, by node, which some variable needs.
func (t *Tracker) Named() []bool {
	named := make([]bool, t.g.Len())
	seen := map[*Binding]bool{}
	for _, at := range t.places {
		if len(at.bindings) == 0 || seen[&at.bindings[0]] {
			continue
		}
		seen[&at.bindings[0]] = true
		for _, b := range at.bindings {
			named[t.Current(b.Value).Node] = true
		}
	}
	named[graph.None] = false
	return named
}

// Substitute changes the values that nodes see in the variables. The nodes of one group see alike: where
// a variable had a value that varies, they see its version, or nothing if that is None.
func (t *Tracker) Substitute(
	varies func(graph.Node) bool, groupOf func(graph.Node) int32, version func(group int32, value graph.Node) graph.Node,
) {
	t.restate(varies, groupOf, func(group int32, v Value) Value {
		v.Node = version(group, v.Node)
		return v
	})
}

// restate is Substitute for versions that may have other steps too.
func (t *Tracker) restate(varies func(graph.Node) bool, groupOf func(graph.Node) int32, version func(group int32, v Value) Value) {
	if t == nil {
		return
	}
	t.firstSeen = dense.Zeroed(t.firstSeen, len(t.places))
	s := substitution{
		Tracker: t, varies: varies, version: version, reaches: make([]reach, len(t.places)), varying: map[*Binding][]varying{},
		positions: map[seenFrom[graph.Position]]graph.Position{}, lists: map[seenFrom[*Binding]][]Binding{},
	}
	for n := range graph.Node(t.g.Len()) {
		if p := t.g.PositionOf(n); t.g.Op(n) != graph.Dead && s.isReached(p) {
			t.g.SetPosition(n, s.position(groupOf(n), p))
		}
	}
}

// reach says whether any variable varies at a position.
type reach uint8

const (
	unasked reach = iota
	unreached
	reached
)

// varying is such a variable: its place in a list, and its current value.
type varying struct {
	index int
	value Value
}

func (s *substitution) isReached(p graph.Position) bool {
	if p >= 0 || int(^p) >= len(s.reaches) {
		return false
	}
	if s.reaches[^p] == unasked {
		_, call := s.g.Explain(p)
		if s.reaches[^p] = unreached; len(s.varyingIn(s.At(p))) > 0 || s.isReached(call) {
			s.reaches[^p] = reached
		}
	}
	return s.reaches[^p] == reached
}

func (s *substitution) varyingIn(bindings []Binding) []varying {
	if len(bindings) == 0 {
		return nil
	}
	found, known := s.varying[&bindings[0]]
	if known {
		return found
	}
	for i := range bindings {
		if v := s.Current(bindings[i].Value); v.Node != graph.None && s.varies(v.Node) {
			found = append(found, varying{i, v})
		}
	}
	s.varying[&bindings[0]] = found
	return found
}

type seenFrom[T comparable] struct {
	group int32
	what  T
}

type substitution struct {
	*Tracker
	varies    func(graph.Node) bool
	version   func(group int32, v Value) Value
	reaches   []reach // by the complement of a position
	varying   map[*Binding][]varying
	positions map[seenFrom[graph.Position]]graph.Position
	lists     map[seenFrom[*Binding]][]Binding
}

func (s *substitution) position(group int32, p graph.Position) graph.Position {
	if !s.isReached(p) {
		return p
	}
	key, first := seenFrom[graph.Position]{group, p}, &s.firstSeen[^p]
	if first.what != 0 && first.group == group {
		return first.what
	}
	isFirst := first.what == 0
	if !isFirst && s.positions[key] != 0 {
		return s.positions[key]
	}
	line, call := s.g.Explain(p)
	old := s.placeOf(p)
	bindings, newCall := s.bindings(group, old.bindings), s.position(group, call)
	if newCall != call || !isSame(bindings, old.bindings) {
		p = s.g.NewPosition(line, newCall)
		s.setPlace(p, place{bindings, old.instance})
	}
	if isFirst {
		*first = seenFrom[graph.Position]{group, p}
	} else {
		s.positions[key] = p
	}
	return p
}

func isSame(x, y []Binding) bool { return len(x) == len(y) && (len(x) == 0 || &x[0] == &y[0]) }

func (s *substitution) bindings(group int32, old []Binding) []Binding {
	changing := s.varyingIn(old)
	if len(changing) == 0 {
		return old
	}
	key := seenFrom[*Binding]{group, &old[0]}
	list, known := s.lists[key]
	if known {
		return list
	}
	list = old
	for _, v := range changing {
		if version := s.version(group, v.value); version != v.value {
			if isSame(list, old) {
				list = slices.Clone(old)
			}
			list[v.index].Value = version
		}
	}
	s.lists[key] = list
	return list
}
