package memory

import (
	"cmp"
	"slices"

	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
)

const (
	maxPieces = 128 // of one object
	maxCopied = 192 // bytes in a MemCopy or MemSet that is taken apart
	wordBytes = 8

	maxTypingRounds = 4 // in which the types of pieces pass from copy to copy
)

// access is a Load, Store, MemCopy or MemSet of part of a stack object.
type access struct {
	node         graph.Node
	offset, size int64
	typ          graph.Type // Void for a MemCopy or MemSet
}

// piece is a part of an object that every access either covers or misses.
type piece struct {
	offset, size int64
	typ          graph.Type
}

type splitter struct {
	locals        []graph.Node
	waiting       []graph.Node
	addresses     []graph.Node
	accesses      []access
	markers       []graph.Node
	cuts          []int64
	pieces        []piece
	values        []graph.Node
	offersVectors bool
	promoter
}

// Split replaces by values each stack object that is only read and written at constant
// offsets.
func (o *Optimizer) Split(f *module.Function) {
	o.g, o.offersVectors = f.Graph, f.Machine.PreferredVectorBits() > 0
	g := o.g
	o.loadBeforeChoosing()
	o.locals = o.locals[:0]
	for n := graph.Node(1); int(n) < g.Len(); n++ {
		if g.Op(n) == graph.Local && o.canSplit(n) && g.Permit("split a stack object") {
			o.locals = append(o.locals, n)
		}
	}
	if len(o.locals) == 0 {
		return
	}
	// A copy between two objects is cut as suits the first, which may cut the second further.
	// So those that know the types of their pieces go first.
	o.waiting = append(o.waiting[:0], o.locals...)
	for round := 1; len(o.waiting) > 0; round++ {
		before, isLast := len(o.waiting), round >= maxTypingRounds
		o.waiting = slices.DeleteFunc(o.waiting, func(local graph.Node) bool { return o.expandCopies(local, isLast) })
		if len(o.waiting) == before {
			round = maxTypingRounds
		}
	}
	for _, local := range o.locals {
		if o.findAccesses(local) { // a copy may have become accesses to lanes
			o.keepVectors(local)
		}
	}
	o.promote(f.Variables)
}

// expandCopies reports whether it is done with an object. Unless it must, it leaves one with no typed piece.
func (o *Optimizer) expandCopies(local graph.Node, must bool) bool {
	if !o.canSplit(local) {
		return true
	}
	if !must && !slices.ContainsFunc(o.pieces, func(p piece) bool { return p.typ != graph.Void }) {
		return false
	}
	for _, a := range o.accesses {
		if a.typ == graph.Void && o.g.Op(a.node) != graph.Dead {
			o.expand(a, ir.Object(o.g, local).Align)
		}
	}
	return true
}

// canSplit is partition, once the object's vectors are only touched whole.
func (o *Optimizer) canSplit(local graph.Node) bool {
	if !o.findAccesses(local) {
		return false
	}
	if o.keepVectors(local) {
		o.findAccesses(local)
	}
	return o.findPieces()
}

// partition finds an object's accesses and pieces, if it can be split.
func (o *Optimizer) partition(local graph.Node) bool { return o.findAccesses(local) && o.findPieces() }

func (o *Optimizer) findPieces() bool {
	o.cuts = o.cuts[:0]
	for _, a := range o.accesses {
		o.cuts = append(o.cuts, a.offset, a.offset+a.size)
	}
	slices.Sort(o.cuts)
	if o.cuts = slices.Compact(o.cuts); len(o.cuts) > maxPieces {
		return false
	}
	o.pieces = o.pieces[:0]
	for i := 1; i < len(o.cuts); i++ {
		o.pieces = append(o.pieces, piece{offset: o.cuts[i-1], size: o.cuts[i] - o.cuts[i-1]})
	}
	for _, a := range o.accesses {
		if covered := covering(o.pieces, a); a.typ != graph.Void && len(covered) == 1 && covered[0].typ == graph.Void {
			covered[0].typ = a.typ
		}
	}
	for _, a := range o.accesses {
		covered := covering(o.pieces, a)
		for _, p := range covered {
			whole := p.size == a.size && p.typ.Bits() == a.typ.Bits()
			canCut := (isPlain(a.typ) || inLanes(a.typ, covered)) && (p.typ == graph.Void || isPlain(p.typ))
			if a.typ != graph.Void && !whole && !canCut {
				return false
			}
			if a.typ == graph.Void && p.typ != graph.Void && !o.canCopy(a.node, p.typ) {
				return false
			}
		}
	}
	return true
}

// inLanes reports whether the pieces are the lanes of t, or t is a vector that can be cut as an integer.
func inLanes(t graph.Type, pieces []piece) bool {
	notLane := func(p piece) bool { return p.size != t.Elem().Bytes() }
	return t.IsVector() && isPlain(t.Elem()) && (t.Bits() <= 64 || !slices.ContainsFunc(pieces, notLane))
}

// canCopy reports whether a MemCopy or MemSet can move a piece as a value of type t.
func (o *Optimizer) canCopy(n graph.Node, t graph.Type) bool {
	if isPlain(t) {
		return true
	}
	return t.Bits()%8 == 0 && t != graph.F80 && (o.g.Op(n) == graph.MemCopy || o.g.Is(o.g.In(n, graph.InValue), 0))
}

func (o *Optimizer) findAccesses(local graph.Node) bool {
	g := o.g
	if ir.Object(g, local).InMemory {
		return false
	}
	o.accesses, o.markers = o.accesses[:0], o.markers[:0]
	for o.addresses = append(o.addresses[:0], local); len(o.addresses) > 0; {
		address := dense.Pop(&o.addresses)
		_, offset := ir.SplitOffset(g, address)
		for user, i := range g.Uses(address) {
			a := access{node: user, offset: offset}
			switch op := g.Op(user); {
			case op == graph.AddPtr && i == graph.InLeft && g.Op(g.Right(user)) == graph.Const:
				o.addresses = append(o.addresses, user)
				continue
			case ir.IsLifeMarker(op):
				o.markers = append(o.markers, user)
				continue
			case op == graph.Load:
				a.typ = g.Type(user)
			case op == graph.Store && i == graph.InAddress:
				a.typ = g.Type(g.In(user, graph.InValue))
			case op == graph.MemCopy && i != graph.InLength, op == graph.MemSet && i == graph.InAddress:
				length, ok := g.Uint(g.In(user, graph.InLength))
				if !ok || length > maxCopied {
					return false
				}
				a.size = int64(length)
			default:
				return false
			}
			if a.typ != graph.Void {
				a.size = a.typ.Bytes()
			}
			if a.size == 0 || offset < 0 || offset > g.Locals[g.Aux(local)].Size-a.size {
				return false
			}
			o.accesses = append(o.accesses, a)
		}
	}
	return true
}

// covering returns the pieces that make up an access.
func covering(pieces []piece, a access) []piece {
	byOffset := func(p piece, at int64) int { return cmp.Compare(p.offset, at) }
	first, _ := slices.BinarySearchFunc(pieces, a.offset, byOffset)
	end, _ := slices.BinarySearchFunc(pieces, a.offset+a.size, byOffset)
	return pieces[first:end]
}

// expand turns a MemCopy or MemSet into a store for each piece. All the loads come first,
// since the two ranges may overlap.
func (o *Optimizer) expand(a access, align int64) {
	g := o.g
	g.Position = g.PositionOf(a.node)
	c := graph.Cursor{Graph: g, Control: g.ControlOf(a.node), Memory: g.In(a.node, graph.InMemory)}
	to, from := g.In(a.node, graph.InAddress), g.In(a.node, graph.InValue)
	o.values = o.values[:0]
	for _, p := range covering(o.pieces, a) {
		for done := int64(0); done < p.size; {
			t := p.typ
			if t == graph.Void {
				t = largestWord(p.offset+done, p.size-done)
				if vector := o.longVector(align, p.offset+done, p.size-done); vector != graph.Void && o.canCopy(a.node, vector) {
					t = vector
				}
			}
			switch {
			case g.Op(a.node) == graph.MemCopy:
				o.values = append(o.values, c.Load(t, g.Offset(from, p.offset+done-a.offset), 0))
			case g.Is(from, 0):
				o.values = append(o.values, g.Const(t, 0))
			default:
				o.values = append(o.values, o.repeated(t, from))
			}
			done += t.Bytes()
		}
	}
	offset := int64(0)
	for _, value := range o.values {
		c.Store(g.Offset(to, offset), value, 0)
		offset += g.Type(value).Bytes()
	}
	g.Replace(a.node, c.Memory)
}

// largestWord is the widest integer that is aligned at offset and fits in room bytes.
func largestWord(offset, room int64) graph.Type {
	size := int64(wordBytes)
	for size > room || offset%size != 0 {
		size /= 2
	}
	return graph.Int(8 * size)
}
