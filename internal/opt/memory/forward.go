package memory

import (
	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/analysis/alias"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
)

const (
	// The search for one load's value takes at most this many steps, which bounds its recursion.
	maxSteps = 96
	// Lists of uses longer than this are not searched.
	maxUses = 48
)

type forwarder struct {
	early   []cfg.Block // by node: 1 + the first block where it is known, as loads move up
	changed []bool      // by node: an input was replaced
	made    []graph.Node
	hoisting
	query
}

// query is the search for the value of one load.
type query struct {
	load, address graph.Node
	typ           graph.Type
	slice         graph.Slice
	where         alias.Location
	steps         int
	building      bool       // the search has succeeded, and now makes the nodes
	isOnEdge      bool       // it has passed a phi, and so needs values only by the ends of blocks
	hoistFrom     cfg.LoopID // the loop before which a new load may go, if any
}

// Forward replaces each load whose value is known, from stores or other loads, on every path
// to it. If the only path that lacks the value enters a loop, it gets a load of its own,
// which hoists invariant loads and keeps a location that a loop updates in a register.
func (o *Optimizer) Forward(f *module.Function) {
	o.g = f.Graph
	g, s := o.g, o.Schedule
	s.PlaceEarly(g)
	o.alias.Analyze(f, o.Hidden)
	o.resetVisits(g)
	o.findRisks()
	o.rankNodes()
	o.early, o.changed, o.made = ir.Table(g, o.early), ir.Table(g, o.changed), ir.Table(g, o.made)
	for _, n := range s.Live {
		o.early[n] = 1 + s.Earliest(n)
	}
	for _, n := range s.Live {
		op := g.Op(n)
		if !op.IsPure() || op == graph.Phi || op == graph.Proj {
			continue
		}
		g.Position = g.PositionOf(n)
		if o.changed[n] {
			o.early[n] = 0
			o.noteChange(n)
		}
		switch {
		case op == graph.Load:
			o.forward(n)
		case op.Traps():
			o.raiseGuard(n)
		case o.changed[n] && g.Folder != nil && o.alias.MayRemake(n):
			// Equal addresses must be one node by the time that their loads are reached.
			o.replace(n, g.MakeFlagged(op, g.Flags(n), g.Type(n), g.Aux(n), g.ControlOf(n), g.Operands(n)...))
		}
	}
}

// earliest is the first block in which n is known. Only nodes that are new, or whose inputs
// have just been visited, lack an entry, so the recursion is shallow.
func (o *Optimizer) earliest(n graph.Node) cfg.Block {
	g, s := o.g, o.Schedule
	o.early = dense.Extended(o.early, g.Len())
	if o.early[n] == 0 {
		b, inputs := cfg.Block(0), g.Inputs(n)
		if g.Op(n) == graph.Phi {
			inputs = inputs[:1]
		}
		for _, in := range inputs {
			if in != graph.None && s.Depth(o.earliest(in)) > s.Depth(b) {
				b = o.earliest(in)
			}
		}
		o.early[n] = 1 + b
	}
	return o.early[n] - 1
}

func (o *Optimizer) noteChange(n graph.Node) {
	o.earliest(n)
	for user := range o.g.Uses(n) {
		if int(user) < len(o.changed) {
			o.changed[user] = true
		}
	}
}

func (o *Optimizer) replace(old, value graph.Node) {
	if old != value {
		o.noteChange(old)
		o.g.Replace(old, value)
	}
}

func (o *Optimizer) forward(load graph.Node) {
	g := o.g
	o.query = query{load: load, address: g.In(load, graph.InAddress), typ: g.Type(load), where: o.alias.Of(load)}
	o.slice = g.Access(load).Slice()
	state, at := g.In(load, graph.InMemory), o.earliest(load)
	if loop := o.Schedule.LoopOf(at); o.canHoist(load, loop) {
		o.hoistFrom = loop
	}
	alone := g.UseCount(o.address) == 1 && o.alias.Objects[o.where.Object].Kind < alias.Local
	if (!alone || o.hoistFrom != 0) && o.search(state, at) != graph.None && g.Permit("load of a known value") {
		o.building = true
		// The nodes that it makes can push a load out of the part of a list that is searched.
		if value := o.search(state, at); value != graph.None {
			o.replace(load, value)
			return
		}
	}
	o.raiseGuard(load)
}

func (o *Optimizer) search(state graph.Node, at cfg.Block) graph.Node {
	o.walk++
	o.steps, o.isOnEdge = 0, false
	return o.valueIn(state, at)
}

// found stands for the value until the search is building.
const found = graph.TopNode

// valueIn is what the location holds in a state of memory that is live in block at, or None.
func (o *Optimizer) valueIn(state graph.Node, at cfg.Block) graph.Node {
	g := o.g
	for ; o.steps < maxSteps; o.steps++ {
		if load := o.loadOf(state, at); load != graph.None {
			return load
		}
		writer := o.producer(state)
		switch {
		case g.Op(writer) == graph.Phi:
			return o.valueAtPhi(writer)
		case writer == graph.StartNode:
			return graph.None
		case o.alias.MayWrite(writer, o.where):
			return o.valueWritten(writer)
		}
		state = ir.StateTaken(g, writer, o.slice)
	}
	return graph.None
}

// loadOf finds another load of the location from state that may run by block at.
func (o *Optimizer) loadOf(state graph.Node, at cfg.Block) graph.Node {
	g, shorter := o.g, state
	if g.UseCount(o.address) < g.UseCount(state) {
		shorter = o.address
	}
	seen := 0
	for load := range g.Uses(shorter) {
		if seen++; seen > maxUses {
			break
		}
		if g.Op(load) != graph.Load || load == o.load {
			continue
		}
		samePlace := g.In(load, graph.InMemory) == state && g.In(load, graph.InAddress) == o.address
		if samePlace && g.Type(load) == o.typ && o.Schedule.Dominates(o.earliest(load), at) && !o.mayComeLater(load) {
			return load
		}
	}
	return graph.None
}

// mayComeLater reports whether a step can stand between the load being searched for and another in its block.
// A safepoint, or a call on another slice, leaves the state as it is, and may need the value of the first.
func (o *Optimizer) mayComeLater(other graph.Node) bool {
	g, s := o.g, o.Schedule
	control, own := g.ControlOf(other), g.ControlOf(o.load)
	b := s.BlockOf(control)
	if o.isOnEdge || b != o.earliest(o.load) || control == s.Blocks[b].Head {
		return false
	}
	return s.BlockOf(own) != b || o.rank[own] < o.rank[control]
}

func (o *Optimizer) valueWritten(writer graph.Node) graph.Node {
	g := o.g
	if !ir.IsPlainWrite(g.Op(writer)) || !o.alias.Of(writer).Covers(o.where) {
		return graph.None
	}
	value, offset := g.In(writer, graph.InValue), o.where.Offset-o.alias.Of(writer).Offset
	switch op := g.Op(writer); {
	case op == graph.Store && g.Type(value) == o.typ:
		return value
	case !isPlain(o.typ) || op == graph.Store && !isPlain(g.Type(value)):
		return graph.None
	case !o.building:
		return found
	case op == graph.Store:
		return o.part(o.typ, value, offset)
	case op == graph.MemSet:
		return o.repeated(o.typ, value)
	}
	before := ir.Before(g, writer)
	return before.Load(o.typ, g.Offset(value, offset), graph.Access(0).InSlice(o.slice))
}

func (o *Optimizer) valueAtPhi(phi graph.Node) graph.Node {
	g, s := o.g, o.Schedule
	if !o.visit(phi) {
		return g.Current(o.made[phi])
	}
	region := g.ControlOf(phi)
	b := s.BlockOf(region)
	// The address must mean the same on the far side of the phi.
	if len(g.Operands(phi)) > maxSteps-o.steps || !o.isBefore(o.address, b) {
		o.made[phi] = graph.None
		return graph.None
	}
	merged := found
	if o.building {
		merged = g.AddPhi(region, o.typ)
	}
	o.made[phi], o.isOnEdge = merged, true
	for i := len(g.Operands(phi)); i > 0; i-- {
		o.steps++
		value := o.valueOnEdge(phi, i)
		if value == graph.None {
			o.made[phi] = graph.None
			return graph.None
		}
		if o.building {
			g.SetInput(merged, i, value)
		}
	}
	return o.unlessTrivial(merged)
}

// valueOnEdge does not look past the entry of the loop that it hoists from: a later round
// deals with the new load.
func (o *Optimizer) valueOnEdge(phi graph.Node, i int) graph.Node {
	g, s := o.g, o.Schedule
	region, from := g.ControlOf(phi), s.UseBlock(phi, i)
	header := s.BlockOf(region)
	if o.hoistFrom == 0 || s.Loops[o.hoistFrom].Header != header || s.IsBackEdge(from, header) {
		return o.valueIn(g.In(phi, i), from)
	}
	if !o.building {
		return found
	}
	return g.Make(graph.Load, o.typ, g.Aux(o.load), g.In(region, i), g.In(phi, i), o.address)
}

// unlessTrivial replaces a new phi that has only one value, so that what uses it is seen to be invariant.
func (o *Optimizer) unlessTrivial(phi graph.Node) graph.Node {
	if !o.building {
		return phi
	}
	only := ir.SoleValue(o.g, phi)
	if only == graph.None {
		return phi
	}
	o.g.Replace(phi, only)
	return only
}
