package track

import (
	"slices"
	"sync"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
)

// substitution is the scratch memory of Substitute and Confine.
type substitution struct {
	*Tracker
	version func(group int32, v Value) Value

	varies       []bool                 // by BindingID
	ofBindings   []memo[BindingID]      // by BindingID
	ofLists      []memo[List]           // by List
	ofPositions  []memo[graph.Position] // by the complement of a position
	newMembers   []BindingID
	confined     []bool // by node
	toBeConfined []graph.Node
}

var substitutions = sync.Pool{New: func() any { return new(substitution) }}

// memo is what the last group that asked saw in place of something. Nodes of a group mostly come together,
// and many groups see alike, so one is enough.
type memo[T any] struct {
	state   memoState
	group   int32
	version T
}

type memoState uint8

const (
	unasked    memoState = iota
	invariant            // no group sees any other version
	variant              // some may
	remembered           // and group sees version
)

func (m *memo[T]) isFor(group int32) bool { return m.state == remembered && m.group == group }

func (m *memo[T]) remember(group int32, version T) T {
	*m = memo[T]{remembered, group, version}
	return version
}

// Substitute changes the values that nodes see in the variables. The nodes of one group see alike: where
// a variable had a value that varies, they see its version, or nothing if that is None.
func (t *Tracker) Substitute(
	varies func(graph.Node) bool, groupOf func(graph.Node) int32, version func(group int32, value graph.Node) graph.Node,
) {
	if !t.HasBindings() {
		return
	}
	s := substitutions.Get().(*substitution)
	defer substitutions.Put(s)
	s.run(t, varies, groupOf, func(group int32, v Value) Value {
		v.Node = version(group, v.Node)
		return v
	})
}

// Confine is for values that a pass is about to make right only in their own blocks, and in those that these dominate.
// A node floats down to its uses, so the source may compute it far earlier, and the lines in between must not see it.
// They see it in terms of its operands, if they can. The same goes for all that floats and is computed from the values.
func (t *Tracker) Confine(values []graph.Node, flow *cfg.Flow, blockOf func(graph.Node) cfg.Block) {
	if !t.HasBindings() {
		return
	}
	s := substitutions.Get().(*substitution)
	defer substitutions.Put(s)
	confined := s.computedFrom(t.g, values)
	s.run(t, func(n graph.Node) bool { return confined[n] }, blockOf, func(b cfg.Block, v Value) Value {
		for confined[v.Node] {
			if home := blockOf(v.Node); b != cfg.None && home != cfg.None && flow.Dominates(home, b) {
				break
			}
			v = t.Derive(v)
		}
		return v
	})
}

// computedFrom marks some values, and the floating nodes that depend on them.
func (s *substitution) computedFrom(g *graph.Graph, values []graph.Node) []bool {
	s.confined, s.toBeConfined = dense.Zeroed(s.confined, g.Len()), append(s.toBeConfined, values...)
	for len(s.toBeConfined) > 0 {
		n := dense.Pop(&s.toBeConfined)
		if n == graph.None || s.confined[n] {
			continue
		}
		s.confined[n] = true
		for user := range g.Uses(n) {
			if op := g.Op(user); op.IsPure() && op != graph.Phi {
				s.toBeConfined = append(s.toBeConfined, user)
			}
		}
	}
	return s.confined
}

func (s *substitution) run(t *Tracker, varies func(graph.Node) bool, groupOf func(graph.Node) int32, version func(int32, Value) Value) {
	lists, bindings := t.Len()
	s.varies = dense.Zeroed(s.varies, bindings)
	for id := range BindingID(bindings) {
		n := t.current(id).Node
		s.varies[id] = n != graph.None && varies(n)
	}
	if !slices.Contains(s.varies, true) {
		return
	}
	s.Tracker, s.version = t, version
	s.ofBindings, s.ofLists = dense.Zeroed(s.ofBindings, bindings), dense.Zeroed(s.ofLists, lists)
	s.ofPositions = dense.Zeroed(s.ofPositions, len(t.places))
	for n := range graph.Node(t.g.Len()) {
		if p := t.g.PositionOf(n); t.g.Op(n) != graph.Dead && s.positionVaries(p) {
			t.g.SetPosition(n, s.position(groupOf(n), p))
		}
	}
	s.Tracker, s.version = nil, nil
}

func (s *substitution) positionVaries(p graph.Position) bool {
	if p >= 0 || int(^p) >= len(s.ofPositions) {
		return false
	}
	m := &s.ofPositions[^p]
	if m.state == unasked {
		_, call := s.g.LineAndCall(p)
		if m.state = invariant; s.listVaries(s.At(p)) || s.positionVaries(call) {
			m.state = variant
		}
	}
	return m.state != invariant
}

func (s *substitution) listVaries(l List) bool {
	m := &s.ofLists[l]
	if m.state == unasked {
		m.state = invariant
		for _, id := range s.Members(l) {
			if s.varies[id] {
				m.state = variant
				break
			}
		}
	}
	return m.state != invariant
}

func (s *substitution) position(group int32, p graph.Position) graph.Position {
	if !s.positionVaries(p) {
		return p
	}
	m := &s.ofPositions[^p]
	if m.isFor(group) {
		return m.version
	}
	line, oldCall := s.g.LineAndCall(p)
	list, call := s.list(group, s.At(p)), s.position(group, oldCall)
	for _, known := range [...]graph.Position{p, m.version} {
		if _, its := s.g.LineAndCall(known); known != 0 && its == call && s.At(known) == list {
			return m.remember(group, known)
		}
	}
	made := s.g.NewPosition(line, call)
	at := s.placeOf(p)
	at.list = list
	s.setPlace(made, at)
	return m.remember(group, made)
}

func (s *substitution) list(group int32, l List) List {
	if !s.listVaries(l) {
		return l
	}
	m := &s.ofLists[l]
	if m.isFor(group) {
		return m.version
	}
	members := s.newMembers[:0]
	for _, id := range s.Members(l) {
		if s.varies[id] {
			id = s.binding(group, id)
		}
		if id != 0 {
			members = append(members, id)
		}
	}
	s.newMembers = members
	for _, known := range [...]List{l, m.version} {
		if slices.Equal(members, s.Members(known)) {
			return m.remember(group, known)
		}
	}
	return m.remember(group, s.newList(members))
}

func (s *substitution) binding(group int32, id BindingID) BindingID {
	m := &s.ofBindings[id]
	if m.isFor(group) {
		return m.version
	}
	b := s.bindings[id]
	b.Value = s.version(group, b.Value)
	for _, known := range [...]BindingID{id, m.version} {
		if s.bindings[known].Value == b.Value {
			return m.remember(group, known)
		}
	}
	return m.remember(group, s.bind(b))
}
