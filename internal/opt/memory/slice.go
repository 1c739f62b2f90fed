package memory

import (
	"pablo/graph"
	"pablo/internal/analysis/alias"
	"pablo/internal/ir/module"
	"pablo/internal/ir/ssa"
)

// Each slice has phis of its own, so only a few objects get one.
const maxSlices = 8

// Slice moves each private object to a slice of its own. Its accesses then wait for no other
// store or call, and value numbering merges its loads across them. What the caller can
// see of those slices meets the rest of memory in a MergeMem at each Return.
func (o *Optimizer) Slice(f *module.Function) {
	if !o.start(f) {
		return
	}
	g := o.g
	o.alias.Analyze(f, o.Hidden)
	slices, outlives := o.chooseSlices()
	if len(outlives) == 0 {
		return
	}
	o.startEvents()
	for range outlives {
		o.types = append(o.types, graph.Memory)
		o.renamer.NewVariable(graph.Memory, "")
	}
	for _, n := range o.Schedule.Live {
		switch g.Op(n) {
		case graph.Load, graph.Store, graph.MemSet:
			if slice := slices[o.alias.ObjectOf(g.In(n, graph.InAddress))]; slice != 0 {
				o.addEvent(n, int(slice)-1, 1)
			}
		case graph.Return:
			o.addEvent(n, 0, len(outlives))
		}
	}
	o.replay(func(e event) {
		if g.Op(e.node) == graph.Return {
			o.mergeAt(e.node, outlives)
		} else {
			o.moveToSlice(e.node, ssa.Variable(e.first))
		}
	})
	for phi, v := range o.renamer.Phis() {
		g.SetAux(phi, int64(v+1))
	}
}

// chooseSlices gives the slice of each object, and says of each new slice whether it outlives the call.
func (o *Optimizer) chooseSlices() (slices []graph.Slice, outlives []bool) {
	g, objects := o.g, o.alias.Objects
	var excluded []bool
	exclude := func(address graph.Node) { excluded[o.alias.ObjectOf(address)] = true }
	for id, object := range objects {
		if object.Escapes || object.Kind != alias.Local && object.Kind != alias.Restricted || !object.Read {
			continue
		}
		if excluded == nil {
			excluded, slices = make([]bool, len(objects)), make([]graph.Slice, len(objects))
			for n := graph.Node(1); int(n) < g.Len(); n++ {
				switch {
				case g.Op(n) == graph.MemCopy:
					exclude(g.In(n, graph.InAddress))
					exclude(g.In(n, graph.InValue))
				case g.Op(n) == graph.Call && g.Calls[g.Aux(n)].Attrs&(graph.Tail|graph.MustTail) != 0:
					return nil, nil // nothing may come between such a call and the Return
				}
			}
		}
		if !excluded[id] && len(outlives) < maxSlices && g.Permit("slice for a private object") {
			outlives = append(outlives, object.Kind == alias.Restricted)
			slices[id] = graph.Slice(len(outlives))
		}
	}
	return slices, outlives
}

func (o *Optimizer) moveToSlice(n graph.Node, v ssa.Variable) {
	g, state := o.g, o.renamer.Get(v)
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

func (o *Optimizer) mergeAt(exit graph.Node, outlives []bool) {
	g := o.g
	states := make([]graph.Node, 1+len(outlives))
	states[0] = g.In(exit, graph.InMemory)
	needed := false
	for v := range outlives {
		if outlives[v] {
			states[1+v], needed = o.renamer.Get(ssa.Variable(v)), true
		}
	}
	if needed {
		g.SetInput(exit, graph.InMemory, g.Add(graph.MergeMem, graph.Memory, 0, graph.None, states...))
	}
}
