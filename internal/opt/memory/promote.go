package memory

import (
	"cmp"
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/debug/track"
	"pablo/internal/ir"
	"pablo/internal/ir/ssa"
)

// event is a Load or Store at its place in the program.
type event struct {
	node  graph.Node
	block cfg.Block
	when  int32 // orders the events of a block

	first, count int32 // the variables that it touches
}

type promoter struct {
	rank   []int32 // by node: its place in the schedule's Live
	events []event
	types  []graph.Type // by variable
	owners []graph.Node // by variable: its Local

	splitting track.Split
}

// startEvents prepares to rename variables at loads and stores.
func (o *Optimizer) startEvents() {
	o.Schedule.PlaceEarly(o.g)
	o.renamer.Reset(o.g, &o.Schedule.Flow)
	o.types, o.owners = o.types[:0], o.owners[:0]
	o.events = o.events[:0]
	o.rankNodes()
}

func (o *Optimizer) rankNodes() {
	o.rank = ir.Table(o.g, o.rank)
	for i, n := range o.Schedule.Live {
		o.rank[n] = int32(i) + 1
	}
}

// addEvent places an effect where it is, and a load right after the state that it reads.
func (o *Optimizer) addEvent(n graph.Node, first, count int) {
	g, s := o.g, o.Schedule
	if o.rank[n] == 0 {
		return
	}
	e := event{node: n, block: s.Earliest(n), when: 2 * o.rank[n], first: int32(first), count: int32(count)}
	if g.Op(n) == graph.Load {
		e.when = 0
		if writer := o.producer(g.In(n, graph.InMemory)); g.Op(writer).IsEffect() && s.BlockOf(writer) == e.block {
			e.when = 2*o.rank[writer] + 1
		}
	}
	o.events = append(o.events, e)
}

// replay handles the events in program order.
func (o *Optimizer) replay(handle func(event)) {
	s, events := o.Schedule, o.events
	slices.SortFunc(events, func(a, b event) int {
		byBlock := cmp.Compare(s.TreeRank(a.block), s.TreeRank(b.block))
		return cmp.Or(byBlock, cmp.Compare(a.when, b.when), cmp.Compare(a.node, b.node))
	})
	for _, e := range events {
		for v := ssa.Variable(e.first); v < ssa.Variable(e.first+e.count); v++ {
			// A write to a slice takes its old state.
			writes := o.g.Op(e.node).IsEffect()
			if !writes || o.types[v] == graph.Memory {
				o.renamer.Reads(v, e.block)
			}
			if writes {
				o.renamer.Assigns(v, e.block)
			}
		}
	}
	for b := range ssa.Rename(s, &o.renamer) {
		for ; len(events) > 0 && events[0].block == b; events = events[1:] {
			o.g.Position = o.g.PositionOf(events[0].node)
			handle(events[0])
		}
	}
}

// promote makes each piece of the chosen objects a variable.
func (o *Optimizer) promote(tracker *track.Tracker) {
	o.startEvents()
	o.renamer.GiveUp = func(v ssa.Variable) { ir.Object(o.g, o.owners[v]).InMemory = true }
	isTracked := o.splitting.Start(tracker)
	for _, local := range o.locals {
		if !o.partition(local) || slices.ContainsFunc(o.accesses, func(a access) bool { return a.typ == graph.Void }) {
			continue
		}
		first := len(o.types)
		for _, p := range o.pieces {
			t := cmp.Or(p.typ, graph.Int(8*p.size))
			o.types, o.owners = append(o.types, t), append(o.owners, local)
			if v := o.renamer.NewVariable(t, o.g.Name(local)); isTracked {
				o.splitting.Add(local, o.markers, p.offset, p.size, int32(v))
			}
		}
		for _, a := range o.accesses {
			before := covering(o.pieces, access{size: a.offset})
			o.addEvent(a.node, first+len(before), len(covering(o.pieces, a)))
		}
		for _, n := range o.markers {
			if o.g.Op(n) == graph.LifeStart && len(o.pieces) > 0 {
				o.addEvent(n, first, len(o.pieces))
			} else {
				o.addEvent(n, noVariable, 0)
			}
		}
	}
	o.g.Because("split a stack object")
	if isTracked && !o.splitting.IsEmpty() {
		o.replayInSight()
	} else {
		o.replay(o.promoteEvent)
	}
}

// These stand for an event's first variable.
const (
	noVariable = -1
	onlyShown  = -2 // nothing is done to its node
)

func (o *Optimizer) promoteEvent(e event) {
	g := o.g
	if e.first != noVariable && ir.Object(g, o.owners[e.first]).InMemory {
		return
	}
	switch g.Op(e.node) {
	case graph.Load:
		g.Replace(e.node, o.gather(g.Type(e.node), e))
		return
	case graph.Store:
		o.scatter(g.In(e.node, graph.InValue), e)
	case graph.LifeStart:
		for v := range e.count {
			o.renamer.Set(ssa.Variable(e.first+v), graph.None)
		}
	}
	g.Replace(e.node, g.In(e.node, graph.InMemory))
}

func (o *Optimizer) gather(t graph.Type, e event) graph.Node {
	g := o.g
	if e.count == 1 {
		return o.cast(t, o.renamer.Get(ssa.Variable(e.first)))
	}
	if o.areLanes(t, e) {
		vector := g.Const(t, 0)
		for lane := range e.count {
			value := o.cast(t.Elem(), o.renamer.Get(ssa.Variable(e.first+lane)))
			vector = g.Make(graph.Insert, t, 0, graph.None, vector, value, g.Const(graph.I64, int64(lane)))
		}
		return vector
	}
	whole := graph.Int(t.Bits())
	value, shift := g.Const(whole, 0), int64(0)
	for v := e.first; v < e.first+e.count; v++ {
		part := g.Convert(graph.Zext, whole, o.asInt(o.renamer.Get(ssa.Variable(v))))
		value = g.Binary(graph.Or, value, g.BinaryConst(graph.Shl, part, shift))
		shift += o.types[v].Bits()
	}
	return o.cast(t, value)
}

// areLanes reports whether each variable of an event is one lane of t.
func (o *Optimizer) areLanes(t graph.Type, e event) bool {
	notLane := func(piece graph.Type) bool { return piece.Bits() != t.Elem().Bits() }
	return t.IsVector() && e.count > 1 && !slices.ContainsFunc(o.types[e.first:e.first+e.count], notLane)
}

func (o *Optimizer) scatter(value graph.Node, e event) {
	g, t := o.g, o.g.Type(value)
	byLane, offset := o.areLanes(t, e), int64(0)
	for v := e.first; v < e.first+e.count; v++ {
		if byLane {
			lane := g.Make(graph.Extract, t.Elem(), 0, graph.None, value, g.Const(graph.I64, int64(v-e.first)))
			o.renamer.Set(ssa.Variable(v), o.cast(o.types[v], lane))
		} else {
			o.renamer.Set(ssa.Variable(v), o.part(o.types[v], value, offset))
		}
		offset += o.types[v].Bytes()
	}
}
