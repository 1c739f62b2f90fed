package memory

import (
	"cmp"
	"slices"

	"pablo/graph"
	"pablo/internal/analysis/alias"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/internal/ir/ssa"
)

// A slice may need a phi at each join and an input at each barrier. All together get this many for each node.
const (
	sliceEdgesPerNode = 2
	maxSlices         = 1 << 8
)

// barriers are the nodes of a function that touch all memory that others can see.
type barriers struct {
	effects, exits []graph.Node
	// Calls and fences come through later passes in one piece. The others may be rebuilt as several nodes, on slice 0.
	onlyCalls bool
	tailCalls bool
	stops     bool // it can leave native code, and the caller then sees what it has written
}

// Slice cuts memory into slices that cannot alias: one for each private object, and one for each set
// of types. An access then waits for no store to another slice, and a loop has a phi only for those
// that it writes. The slices that others can see meet in a MergeMem at each barrier.
func (o *Optimizer) Slice(f *module.Function) {
	o.g = f.Graph
	g, b := o.g, o.findBarriers()
	o.alias.Analyze(f, o.Hidden)
	classes := o.chooseClasses(o.alias.Classes(b.onlyCalls), b)
	if len(classes) == 0 {
		return
	}
	o.startEvents()
	shared := 0
	for v, c := range classes {
		o.types = append(o.types, graph.Memory)
		o.renamer.NewVariable(graph.Memory, "")
		for _, n := range c.Accesses {
			o.addEvent(n, v, 1)
		}
		if c.Shared {
			shared++
		}
	}
	for _, n := range b.effects {
		o.addEvent(n, 0, shared)
	}
	outliving := len(slices.DeleteFunc(classes, func(c alias.Class) bool { return !c.Outlives }))
	for _, n := range b.exits {
		o.addEvent(n, 0, outliving)
	}
	o.replay(func(e event) {
		if op := g.Op(e.node); op == graph.Load || ir.IsPlainWrite(op) {
			o.moveToSlice(e.node, ssa.Variable(e.first))
		} else if e.count > 0 {
			o.mergeAt(e.node, int(e.count))
		}
	})
	for phi, v := range o.renamer.Phis() {
		g.SetAux(phi, int64(v+1))
	}
}

func (o *Optimizer) findBarriers() barriers {
	g, b := o.g, barriers{onlyCalls: true}
	for n := range graph.Node(g.Len()) {
		switch op := g.Op(n); {
		case op == graph.Return || op == graph.Halt:
			b.exits = append(b.exits, n)
		case op == graph.Call || op == graph.Landing || op == graph.Fence || op == graph.Prefetch:
			b.effects = append(b.effects, n)
			b.tailCalls = b.tailCalls || op == graph.Call && g.Calls[g.Aux(n)].Attrs&(graph.Tail|graph.MustTail) != 0
		case op.IsEffect() && !ir.IsPlainWrite(op), ir.MayEnd(op), ir.IsMaskedRead(op):
			b.onlyCalls, b.stops = false, b.stops || ir.HasScope(op)
		}
	}
	return b
}

// chooseClasses picks those that gain by a slice, the shared ones first and then those that outlive
// the call. The others stay in slice 0.
func (o *Optimizer) chooseClasses(all []alias.Class, b barriers) (chosen []alias.Class) {
	g, s := o.g, o.Schedule
	sharedWrites := 0
	for _, c := range all {
		sharedWrites += count(c.Shared && c.Written)
	}
	for _, c := range all {
		switch {
		case !c.Read:
		case !c.Shared:
			// Nothing may come between a tail call and the Return.
			if !b.tailCalls && (!b.stops || !c.Outlives) {
				chosen = append(chosen, c)
			}
		case sharedWrites > count(c.Written) && (len(b.effects) == 0 || o.isInQuietLoop(c)):
			chosen = append(chosen, c)
		}
	}
	if len(chosen) == 0 {
		return nil
	}
	s.FindBlocks(g)
	slices.SortStableFunc(chosen, func(x, y alias.Class) int { return len(y.Accesses) - len(x.Accesses) })
	affordable := sliceEdgesPerNode * g.Len() / (1 + s.Edges() + len(b.effects) + len(b.exits))
	chosen = chosen[:min(len(chosen), affordable, maxSlices)]
	chosen = slices.DeleteFunc(chosen, func(alias.Class) bool { return !g.Permit("slice of memory") })
	slices.SortStableFunc(chosen, func(x, y alias.Class) int {
		return cmp.Or(count(y.Shared)-count(x.Shared), count(y.Outlives)-count(x.Outlives))
	})
	return chosen
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// isInQuietLoop reports whether a class is accessed in a block of a loop that makes no call there.
func (o *Optimizer) isInQuietLoop(c alias.Class) bool {
	s := o.Schedule
	s.FindBlocks(o.g)
	return slices.ContainsFunc(c.Accesses, func(n graph.Node) bool {
		b := s.BlockOf(o.g.ControlOf(n))
		return s.LoopOf(b) != 0 && s.Blocks[b].Last == s.Blocks[b].Head
	})
}

func (o *Optimizer) moveToSlice(n graph.Node, v ssa.Variable) {
	g, state := o.g, o.renamer.Get(v)
	if g.Access(n).Slice() != 0 {
		return // a MemCopy is listed for each side
	}
	if g.Op(n) == graph.Load {
		// Its old state may have kept it later than its control does.
		if e := o.Schedule.Earliest(n); e != o.Schedule.BlockOf(g.ControlOf(n)) {
			g.SetInput(n, graph.InControl, o.Schedule.Blocks[e].Head)
		}
	} else {
		g.MoveUses(n, g.In(n, graph.InMemory))
		o.renamer.Set(v, n)
	}
	g.SetInput(n, graph.InMemory, state)
	g.SetAux(n, int64(g.Access(n).InSlice(graph.Slice(v+1))))
}

// mergeAt gives a barrier the first new slices as well as slice 0.
func (o *Optimizer) mergeAt(barrier graph.Node, merged int) {
	g := o.g
	o.values = append(o.values[:0], g.In(barrier, graph.InMemory))
	for v := range ssa.Variable(merged) {
		if o.values = append(o.values, o.renamer.Get(v)); g.Op(barrier).IsEffect() {
			o.renamer.Set(v, ir.Proj(g, barrier, graph.ProjMemory, graph.Memory))
		}
	}
	g.SetInput(barrier, graph.InMemory, g.Add(graph.MergeMem, graph.Memory, 0, graph.None, o.values...))
}
