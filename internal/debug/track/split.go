package track

import (
	"cmp"
	"math"
	"slices"

	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/debug/facts"
)

// Split keeps the Residents in sight as a pass turns their objects into values. The reader has followed
// what their own function writes, but not what its callees do, which have since been inlined.
//
// The pass shows it the pieces at each effect and branch, whose order is the source's. A line of the variable's function
// then has a piece's value if all that was shown there agrees. The other lines of a block follow their neighbours.
// A Split may be reused.
type Split struct {
	t         *Tracker
	residents map[graph.Node][]Resident // by Local
	frames    [][]piece
	frameOf   []int32 // by 0 less an instance: an index of frames, whose first is empty
	sightings []sighting
	numbers   map[lineIn]int // indices of sightings
	seen      []facts.Fact   // by the index of a piece in its frame, the pass's name for its value
	now       facts.Set
	bound     map[boundTo]BindingID
	members   []BindingID
	rivals    []Part // that a list has values for already
}

// maxPieces bounds how many are followed in one function or inlined call.
const maxPieces = 256

type piece struct {
	Part
	variable int32 // as the pass numbers them
	life     Lines

	// Most lines have the value of the line before, and so need no look in Split.bound.
	lastValue int32
	last      BindingID
}

// lineIn is a line in a function or an inlined call.
type lineIn struct {
	instance graph.Position
	line     int32
}

func (x lineIn) compare(y lineIn) int {
	return cmp.Or(cmp.Compare(x.instance, y.instance), cmp.Compare(x.line, y.line))
}

// sighting is what a line has throughout.
type sighting struct {
	lineIn
	block      int32
	first, end int32 // in Split.seen
}

type boundTo struct {
	*piece
	value int32
}

// Start reports whether t, which may be nil, has any Residents.
func (s *Split) Start(t *Tracker) bool {
	if t == nil || len(t.Residents) == 0 {
		return false
	}
	s.t, s.residents, s.frames, s.frameOf = t, map[graph.Node][]Resident{}, dense.Zeroed(s.frames, 1), s.frameOf[:0]
	s.numbers, s.sightings, s.seen = map[lineIn]int{}, s.sightings[:0], s.seen[:0]
	// Those whose objects are gone need never be looked at again.
	t.Residents = slices.DeleteFunc(t.Residents, func(r Resident) bool { return t.Current(r.Value).isLost() })
	for _, r := range t.Residents {
		if v := t.Current(r.Value); t.g.Op(v.Node) == graph.Local && v.Steps == nil {
			s.residents[v.Node] = append(s.residents[v.Node], r)
		}
	}
	return true
}

// Add says that some bytes of a stack object, whose life has these markers, become one of the pass's variables.
func (s *Split) Add(local graph.Node, markers []graph.Node, offset, size int64, variable int32) {
	for _, r := range s.residents[local] {
		if s.frameOf = dense.Extended(s.frameOf, 1-int(r.Call)); s.frameOf[-r.Call] == 0 {
			s.frameOf[-r.Call], s.frames = int32(len(s.frames)), append(s.frames, nil)
		}
		if pieces := &s.frames[s.frameOf[-r.Call]]; len(*pieces) < maxPieces {
			*pieces = append(*pieces, piece{Part: Part{r.Record, int32(offset), int32(size)}, variable: variable, life: s.lifeOf(markers, r.Call)})
		}
	}
}

func (s *Split) piecesIn(instance graph.Position) []piece {
	if int(-instance) >= len(s.frameOf) {
		return nil
	}
	return s.frames[s.frameOf[-instance]]
}

// lifeOf gives the lines of an instance that lie between the markers there, or all if those do not say.
func (s *Split) lifeOf(markers []graph.Node, instance graph.Position) Lines {
	life := noLines
	for _, n := range markers {
		if at, _ := s.lineOf(s.t.g.PositionOf(n)); at.instance == instance {
			life = life.hull(Lines{at.line, at.line})
		}
	}
	if life.First >= life.Last {
		return Lines{Last: math.MaxInt32}
	}
	return life
}

func (s *Split) lineOf(p graph.Position) (at lineIn, call graph.Position) {
	line, call := s.t.g.LineAndCall(p)
	return lineIn{s.t.Instance(call), line}, call
}

// IsEmpty reports whether none of the objects that were added is a variable.
func (s *Split) IsEmpty() bool { return len(s.frames) == 1 }

// Show gives the pieces as they are at a position. A value is any number that Finish can make a node of, or zero for none.
func (s *Split) Show(p graph.Position, valueOf func(variable int32) int32) {
	for p < 0 {
		at, call := s.lineOf(p)
		if pieces := s.piecesIn(at.instance); len(pieces) > 0 {
			s.now = s.now[:0]
			for i := range pieces {
				if x := &pieces[i]; x.life.Has(at.line) && valueOf(x.variable) != 0 {
					s.now = append(s.now, facts.Fact{Key: int32(i), Value: valueOf(x.variable)})
				}
			}
			s.note(at, s.t.placeOf(p).block)
		}
		p = call
	}
}

func (s *Split) note(at lineIn, block int32) {
	if i, isKnown := s.numbers[at]; isKnown {
		old := &s.sightings[i]
		old.end = old.first + int32(len(s.factsOf(i).SharedWith(s.now)))
		return
	}
	first := int32(len(s.seen))
	s.numbers[at], s.seen = len(s.sightings), append(dense.Roomy(s.seen, len(s.now)), s.now...)
	s.sightings = append(s.sightings, sighting{at, block, first, int32(len(s.seen))})
}

func (s *Split) factsOf(sighting int) facts.Set {
	return s.seen[s.sightings[sighting].first:s.sightings[sighting].end]
}

// Finish adds the pieces to the lists of the positions. A value's node may be None.
func (s *Split) Finish(nodeOf func(value int32) graph.Node) {
	t := s.t
	s.bound = map[boundTo]BindingID{}
	slices.SortFunc(s.sightings, func(a, b sighting) int { return a.compare(b.lineIn) })
	var last List
	for i := range t.places {
		at, _ := s.lineOf(^graph.Position(i))
		pieces, place := s.piecesIn(at.instance), &t.places[i]
		if len(pieces) == 0 || place.block == 0 {
			continue
		}
		known := s.around(at, place.block)
		if len(known) == 0 {
			continue
		}
		s.members, s.rivals = append(s.members[:0], t.Members(place.list)...), s.rivals[:0]
		for _, id := range s.members {
			if t.bindings[id].storage != NotInMemory && !t.current(id).isLost() {
				s.rivals = append(s.rivals, t.bindings[id].Part)
			}
		}
		for _, f := range known {
			if x := &pieces[f.Key]; !slices.ContainsFunc(s.rivals, x.overlaps) {
				s.addBinding(x, f.Value, nodeOf)
			}
		}
		if len(s.members) == len(t.Members(place.list)) {
			continue
		}
		if !slices.Equal(s.members, t.Members(last)) {
			last = t.newList(s.members)
		}
		place.list = last
	}
}

// around gives what was seen at a line or else, since nothing is written in between, at the next and the last in its block.
func (s *Split) around(at lineIn, block int32) facts.Set {
	next, isSeen := slices.BinarySearchFunc(s.sightings, at, sighting.compare)
	if isSeen {
		return s.factsOf(next)
	}
	s.now = s.now[:0]
	for i := max(next-1, 0); i <= next && i < len(s.sightings); i++ {
		if s.sightings[i].instance == at.instance && s.sightings[i].block == block {
			for _, f := range s.factsOf(i) {
				s.now.Put(f.Key, f.Value)
			}
		}
	}
	return s.now
}

func (s *Split) addBinding(x *piece, value int32, nodeOf func(int32) graph.Node) {
	if x.lastValue != value {
		x.lastValue, x.last = value, s.bound[boundTo{x, value}]
		if n := nodeOf(value); x.last == 0 && n != graph.None {
			x.last = s.t.bind(Binding{Part: x.Part, Value: s.t.Current(s.t.Of(n)), storage: Private})
			s.bound[boundTo{x, value}] = x.last
		}
	}
	if x.last != 0 {
		s.members = append(s.members, x.last)
	}
}

func (x Part) overlaps(y Part) bool {
	return x.Record == y.Record && x.Offset < y.Offset+y.Size && y.Offset < x.Offset+x.Size
}
