// Package ssi puts chosen values into static single information form, and finds their ranges.
//
// Where a branch compares a value, each way gets a Sigma: a new name for the value, under which
// what the branch proved holds everywhere. Form needs a graph with nothing dead in it, and
// leaves the graph as it found it once the Sigmas are removed. Ranges is its client.
//
// Most nodes float, so a node has no block in which to look up its operands' names. It is given
// the deepest block that dominates all its uses. What holds there holds wherever its result is
// wanted, so a client may give those uses another node. It may not change the node itself,
// which value numbering can later share with code where nothing was proved.
package ssi

import (
	"iter"
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/sched"
)

const (
	maxTerms     = 8 // of a condition made of Ands or Ors
	maxJoinWays  = 8 // of a Region that gets phis
	maxJoinNames = 8 // that are looked at on each way to it
)

// Fact says that a Sigma's value plus Offset stands in relation Cond to Other.
type Fact struct {
	Cond   graph.Cond
	Offset int64
	Other  graph.Node
}

// nameID indexes Form.names. Zero stands for a value's own node.
type nameID int32

// name is a Sigma or a phi of Sigmas. It becomes a node only if something uses it.
type name struct {
	value    graph.Node
	node     graph.Node
	block    cfg.Block
	previous nameID // the value's name in the dominator
	older    nameID // the name of any value that came into scope before this one
	fact     Fact   // for a Sigma
	other    nameID // the name of fact.Other
	ways     int32  // for a phi, one more than where its names start in Form.merged
}

// Form is a graph's Sigmas. The zero value is ready, and may be reused.
type Form struct {
	g        *graph.Graph
	schedule *sched.Schedule
	wanted   func(graph.Node) bool

	names   []name
	merged  []nameID
	nameOf  []nameID // by node: the name that it is
	current []nameID // by value: its name in the block being visited
	scope   nameID   // the newest name in scope
	atEnd   []nameID // by block: the scope at its end
	named   []bool   // by value: some branch tests it
	tests   dense.Groups[test]
	uses    dense.Groups[use]
	terms   []graph.Node
	pending []nameID

	placement
}

// test is a fact about a value that holds from the start of a block.
type test struct {
	value graph.Node
	fact  Fact
}

type use struct {
	user  graph.Node
	input int32
}

// Insert gives Sigmas to the integers that the client wants, places phis and renames uses.
func (f *Form) Insert(g *graph.Graph, s *sched.Schedule, wanted func(value graph.Node) bool) {
	f.g, f.schedule, f.wanted = g, s, wanted
	f.names, f.merged, f.scope = append(f.names[:0], name{}), f.merged[:0], 0
	f.nameOf = f.nameOf[:0]
	s.FindBlocks(g)
	if f.findTests(); f.tests.Len() == 0 {
		return
	}
	g.Because("SSI form")
	f.findUses()
	f.current, f.atEnd = ir.Table(g, f.current), dense.Zeroed(f.atEnd, len(s.Blocks))
	for _, b := range s.TreeOrder[1:] {
		for f.scope != f.atEnd[s.Idom(b)] {
			gone := &f.names[f.scope]
			f.current[gone.value], f.scope = gone.previous, gone.older
		}
		f.placePhis(b)
		for _, t := range f.tests.Of(b) {
			f.define(name{value: t.value, block: b, fact: t.fact, other: f.nameInScope(t.fact.Other)})
		}
		f.atEnd[b] = f.scope
		for _, u := range f.uses.Of(b) {
			if id := f.current[g.In(u.user, int(u.input))]; id != 0 {
				g.SetInput(u.user, int(u.input), f.materialize(id))
			}
		}
	}
	if variables := module.VariablesOf(g); variables.HasBindings() {
		f.confine(variables)
	}
}

// Remove gives every use its value's own node again.
func (f *Form) Remove() {
	g := f.g
	g.Because("end of SSI form")
	for _, n := range f.names[1:] {
		if g.Op(n.node) != graph.Dead {
			// A client may have replaced the value or an older name, and this follows both.
			g.Replace(n.node, g.Current(n.value))
		}
	}
	f.names, f.nameOf = f.names[:1], f.nameOf[:0]
}

func (f *Form) name(n graph.Node) *name {
	if int(n) >= len(f.nameOf) {
		return &f.names[0]
	}
	return &f.names[f.nameOf[n]]
}

// Origin is the value that n is a name of, or n itself.
func (f *Form) Origin(n graph.Node) graph.Node {
	if value := f.name(n).value; value != graph.None {
		return value
	}
	return n
}

// Fact is what the branch proved of a Sigma.
func (f *Form) Fact(sigma graph.Node) Fact { return f.name(sigma).fact }

// Previous is the name that n's value had before n, or None if n is the value's own node.
func (f *Form) Previous(n graph.Node) graph.Node {
	at := f.name(n)
	return f.nodeOf(at.previous, at.value)
}

func (f *Form) nodeOf(id nameID, value graph.Node) graph.Node {
	if id == 0 {
		return value
	}
	return f.names[id].node
}

func (f *Form) nameInScope(value graph.Node) nameID {
	if f.g.Op(value) == graph.Const {
		return 0
	}
	return f.current[value]
}

func (f *Form) findTests() {
	g, s := f.g, f.schedule
	f.tests.Reset(len(s.Blocks))
	f.named = ir.Table(g, f.named)
	for b := range cfg.Block(len(s.Blocks)) {
		if branch := s.Blocks[b].End; g.Op(branch) == graph.If {
			f.addTests(s.Succs(b)[graph.ProjTrue], g.In(branch, graph.InCondition), true)
			f.addTests(s.Succs(b)[graph.ProjFalse], g.In(branch, graph.InCondition), false)
		}
	}
	f.tests.Seal()
}

// addTests lists what follows in block b from cond having the given truth.
func (f *Form) addTests(b cfg.Block, cond graph.Node, truth bool) {
	g := f.g
	joiner, isSo := graph.And, graph.Ne
	if !truth {
		joiner, isSo = graph.Or, graph.Eq
	}
	add := func(value graph.Node, fact Fact) {
		if g.Op(value) != graph.Const && g.UseCount(value) > 1 && (f.named[value] || f.wanted(value)) {
			f.named[value] = true
			f.tests.Add(b, test{value, fact})
		}
	}
	f.terms = append(f.terms[:0], cond)
	for i := 0; i < len(f.terms) && i < maxTerms; i++ {
		term := f.terms[i]
		if g.UseCount(term) > 1 {
			add(term, Fact{Cond: isSo, Other: graph.None})
		}
		if g.Op(term) == joiner {
			f.terms = append(f.terms, g.Operands(term)...)
		}
		if g.Op(term) != graph.Cmp || !g.Type(g.Left(term)).IsWord() {
			continue
		}
		c, x, y := g.Cond(term), g.Left(term), g.Right(term)
		if !truth {
			c = c.Negated()
		}
		add(x, Fact{Cond: c, Other: y})
		add(y, Fact{Cond: c.Swapped(), Other: x})
		if g.Op(x) == graph.Add && g.Op(y) == graph.Const {
			if offset, ok := g.Int(g.Right(x)); ok {
				add(g.Left(x), Fact{c, offset, y})
			}
		}
	}
}

func (f *Form) define(n name) {
	n.previous, n.older = f.current[n.value], f.scope
	f.scope = nameID(len(f.names))
	f.names, f.current[n.value] = append(f.names, n), f.scope
}

// placePhis merges the values that have a new name on every way into b. For any other value,
// the dominator's name says as much as a phi would. So does it at the head of a loop.
func (f *Form) placePhis(b cfg.Block) {
	s := f.schedule
	preds := s.Preds(b)
	if len(preds) < 2 || len(preds) > maxJoinWays || s.IsBackEdge(preds[len(preds)-1], b) {
		return
	}
	outer := f.scope
	newest := func(p cfg.Block, value graph.Node) nameID {
		for id := range f.newestNames(p, outer) {
			if f.names[id].value == value {
				return id
			}
		}
		return 0
	}
	for id := range f.newestNames(preds[0], outer) {
		value, first := f.names[id].value, len(f.merged)
		for _, p := range preds {
			f.merged = append(f.merged, newest(p, value))
		}
		if ways := f.merged[first:]; ways[0] != id || slices.Contains(ways, 0) || f.areOpposites(ways) {
			f.merged = f.merged[:first]
			continue
		}
		f.define(name{value: value, block: b, ways: int32(first + 1)})
	}
}

// newestNames yields a few of the names that are in scope at the end of b, and newer than outer.
func (f *Form) newestNames(b cfg.Block, outer nameID) iter.Seq[nameID] {
	return func(yield func(nameID) bool) {
		for id, seen := f.atEnd[b], 0; id != outer && seen < maxJoinNames && yield(id); seen++ {
			id = f.names[id].older
		}
	}
}

// areOpposites reports whether names are the two sides of one test, which together say nothing.
func (f *Form) areOpposites(ids []nameID) bool {
	a, b := &f.names[ids[0]], &f.names[ids[1]]
	return len(ids) == 2 && a.ways == 0 && b.ways == 0 && f.schedule.Idom(a.block) == f.schedule.Idom(b.block)
}

func (f *Form) ways(n *name) []nameID {
	if n.ways == 0 {
		return nil
	}
	return f.merged[n.ways-1:][:len(f.schedule.Preds(n.block))]
}

// materialize makes the node for a name, after those of the names that it needs.
func (f *Form) materialize(root nameID) graph.Node {
	for f.pending = append(f.pending, root); len(f.pending) > 0; {
		switch id := dense.Pop(&f.pending); {
		case id < 0:
			f.makeNode(-id)
		case id != 0 && f.names[id].node == graph.None:
			n := &f.names[id]
			f.pending = append(append(f.pending, -id, n.previous, n.other), f.ways(n)...)
		}
	}
	return f.names[root].node
}

func (f *Form) makeNode(id nameID) {
	g, s, n := f.g, f.schedule, &f.names[id]
	head, t := s.Blocks[n.block].Head, g.Type(n.value)
	g.Position = g.PositionOf(head)
	if n.ways == 0 {
		n.node = g.Add(graph.Sigma, t, 0, head, f.nodeOf(n.previous, n.value))
		if n.fact.Other = f.nodeOf(n.other, n.fact.Other); n.fact.Other == graph.None {
			n.fact.Other = g.Bool(false)
		}
	} else {
		n.node = g.AddPhi(head, t)
		for i, way := range f.ways(n) {
			g.SetInput(n.node, s.Blocks[s.Preds(n.block)[i]].Way, f.names[way].node)
		}
	}
	g.SetName(n.node, g.Name(n.value))
	f.nameOf = dense.Extended(f.nameOf, g.Len())
	f.nameOf[n.node] = id
}
