package alias

import (
	"cmp"
	"slices"

	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
)

// Tags are compared in pairs, so a function with more than this many has one class for all shared memory.
const maxTags = 64

// maxUpdateDepth bounds the search from a stored value back to a load.
const maxUpdateDepth = 4

// Class is a set of accesses, none of which can overlap an access of another class.
type Class struct {
	Accesses      []graph.Node
	Read, Written bool
	Shared        bool // other functions can touch its memory
	Outlives      bool // the caller can, afterwards
}

// partition is a union-find over the objects and then the tags of one function.
type partition struct {
	parent []int32
	tags   []graph.TagID
	places []place
}

// place is one side of an access.
type place struct {
	Location
	access graph.Node
	member int32
	writes bool
}

// Classes parts the loads and plain writes of the function by object, where no other address can
// point into it, and otherwise by type tag. Loads of constants are in none.
func (a *Analysis) Classes(byTag bool) []Class {
	g, p := a.g, &a.partition
	p.parent = dense.Filled(p.parent, len(a.Objects)+maxTags+1, -1)
	p.tags, p.places = append(p.tags[:0], 0), p.places[:0]
	for n := range graph.Node(g.Len()) {
		switch op := g.Op(n); {
		case op == graph.Load && !a.IsConstant(a.Of(n)):
			a.addPlace(n, a.Of(n), false, byTag)
		case op == graph.MemCopy && !a.IsConstant(a.Source(n)):
			p.union(a.addPlace(n, a.Of(n), true, byTag), a.addPlace(n, a.Source(n), false, byTag))
		case ir.IsPlainWrite(op):
			keepsType := op == graph.Store && a.updates(n, g.In(n, graph.InValue), maxUpdateDepth)
			a.addPlace(n, a.Of(n), true, byTag && keepsType)
		}
	}
	a.joinTags()

	var classes []Class
	index := make([]int, len(p.parent)) // by root: 1 + its class
	for _, at := range p.places {
		root := p.find(at.member)
		if index[root] == 0 {
			classes = append(classes, Class{})
			index[root] = len(classes)
		}
		c := &classes[index[root]-1]
		c.Accesses = append(c.Accesses, at.access)
		c.Read, c.Written = c.Read || !at.writes, c.Written || at.writes
		c.Shared = c.Shared || !a.IsPrivate(at.Location)
		c.Outlives = c.Outlives || c.Shared || a.Objects[at.Object].Kind != Local
	}
	return classes
}

// Ahead is what a Load or a Store touches, to the earlier accesses that it is to be moved ahead of.
// Unless a store is an update, its type says nothing about those.
func (a *Analysis) Ahead(n graph.Node) Location {
	l := a.Of(n)
	if g := a.g; g.Op(n) == graph.Store && !a.updates(n, g.In(n, graph.InValue), maxUpdateDepth) {
		l.Tag = 0
	}
	return l
}

// updates reports whether a store's value is made from what its place held, as the same type.
// Any other store may give the memory a new type, so it must stay behind the accesses of the old one.
func (a *Analysis) updates(store, value graph.Node, depth int) bool {
	switch g := a.g; {
	case g.Op(value) == graph.Load:
		return a.Of(value) == a.Of(store) && g.ControlOf(value) == g.ControlOf(store)
	case depth == 0 || !g.Op(value).IsPure():
		return false
	}
	return slices.ContainsFunc(a.g.Operands(value), func(in graph.Node) bool { return a.updates(store, in, depth-1) })
}

func (a *Analysis) addPlace(access graph.Node, l Location, writes, byTag bool) (member int32) {
	p := &a.partition
	if member = l.Object; !a.IsPrivate(l) {
		if !byTag {
			l.Tag = 0
		}
		i := slices.Index(p.tags, l.Tag)
		if i < 0 && len(p.tags) <= maxTags {
			i, p.tags = len(p.tags), append(p.tags, l.Tag)
		}
		member = int32(len(a.Objects) + max(i, 0))
	}
	p.places = append(p.places, place{l, access, member, writes})
	return member
}

// joinTags joins the tags that may alias, and those with which the same bytes are plainly accessed.
func (a *Analysis) joinTags() {
	p, first := &a.partition, int32(len(a.Objects))
	untagged := slices.ContainsFunc(p.places, func(at place) bool { return at.member == first })
	for i, x := range p.tags {
		for j, y := range p.tags[:i] {
			if y == 0 && untagged || y != 0 && tagsMayAlias(a.module, x, y) {
				p.union(first+int32(i), first+int32(j))
			}
		}
	}
	if untagged || len(p.tags) <= 2 {
		return
	}
	slices.SortFunc(p.places, func(x, y place) int {
		return cmp.Or(cmp.Compare(x.Base, y.Base), cmp.Compare(x.Offset, y.Offset), cmp.Compare(x.access, y.access))
	})
	var furthest place
	for _, at := range p.places {
		if at.Base == furthest.Base && at.Offset < furthest.end() {
			p.union(at.member, furthest.member)
		}
		if at.Base != furthest.Base || at.end() > furthest.end() {
			furthest = at
		}
	}
}

func (p *partition) find(x int32) int32 {
	root := x
	for p.parent[root] >= 0 {
		root = p.parent[root]
	}
	for x != root {
		x, p.parent[x] = p.parent[x], root
	}
	return root
}

func (p *partition) union(x, y int32) {
	if x, y = p.find(x), p.find(y); x != y {
		p.parent[y] = x
	}
}
