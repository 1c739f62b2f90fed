package track

import (
	"slices"

	"pablo/graph"
	"pablo/internal/base/dense"
)

// Inlining gives the positions of a callee to its copy, at one call. It needs no Trackers, and may be reused.
type Inlining struct {
	g, from        *graph.Graph
	caller, callee *Tracker
	call           graph.Position
	lines          map[graph.Position]graph.Position // for the positions that are no more than a line
	others         []graph.Position                  // by the complement of each other
	copied         []graph.Position                  // the callee's, in the order of their first use

	copyOf, args []graph.Node
	lists        []copied[List]      // by the callee's
	bindings     []copied[BindingID] // likewise
	members      []BindingID
}

type copied[T any] struct {
	copy   T
	isMade bool
}

// Start starts on the copy of from that takes the place of a call at a position of g.
func (in *Inlining) Start(g, from *graph.Graph, caller, callee *Tracker, at graph.Position) {
	in.g, in.from, in.caller, in.callee = g, from, caller, callee
	in.lines, in.others, in.copied = map[graph.Position]graph.Position{}, in.others[:0], in.copied[:0]
	// The call may share its position with its own copies, which are other calls.
	in.call = g.NewPosition(g.LineAndCall(at))
	before := caller.placeOf(at)
	if before.list != 0 && mayWrite(from) {
		in.members = append(in.members[:0], caller.Members(before.list)...)
		kept := slices.DeleteFunc(in.members, func(id BindingID) bool { return caller.bindings[id].storage == Exposed })
		if len(kept) < len(in.members) {
			before.list = caller.newList(kept)
		}
	}
	before.instance = in.call
	caller.setPlace(in.call, before)
}

func mayWrite(g *graph.Graph) bool {
	for user := range g.Uses(graph.EntryMemory) {
		if op := g.Op(user); op != graph.Load && op != graph.Return {
			return true
		}
	}
	return false
}

// Position is what a position of the callee becomes.
func (in *Inlining) Position(p graph.Position) graph.Position {
	if known := in.known(p); known != 0 {
		return known
	}
	line, call := in.from.LineAndCall(p)
	made := in.g.NewPosition(line, in.Position(call))
	if in.copied = append(in.copied, p); p >= 0 {
		in.lines[p] = made
	} else {
		in.others = dense.Extended(in.others, 1+int(^p))
		in.others[^p] = made
	}
	return made
}

func (in *Inlining) known(p graph.Position) graph.Position {
	switch {
	case p == 0:
		return in.call
	case p > 0:
		return in.lines[p]
	case int(^p) < len(in.others):
		return in.others[^p]
	}
	return 0
}

// Finish brings over the callee's variables, once each of its nodes has its copy or None.
// The callee is only read, as others may be inlining it too.
func (in *Inlining) Finish(copyOf, args []graph.Node) {
	if in.caller == nil {
		return
	}
	ofCall, guards := in.caller.placeOf(in.call).guard, guard(len(in.caller.within)-1)
	guardOf := func(x guard) guard {
		switch {
		case x == unmet || ofCall == unmet:
			return unmet
		case x == 0:
			return ofCall
		}
		return guards + x
	}
	if in.copyOf, in.args = copyOf, args; in.callee != nil {
		for _, within := range in.callee.within[1:] {
			in.caller.newGuard(max(guardOf(within), 0))
		}
		reader := *in.callee
		reader.steps, in.callee = in.caller.sharedSteps(), &reader
		lists, bindings := reader.Len()
		in.lists, in.bindings = dense.Zeroed(in.lists, lists), dense.Zeroed(in.bindings, bindings)
		for _, r := range reader.Residents {
			in.caller.Residents = append(in.caller.Residents, Resident{in.adopt(r.Binding), in.Position(r.Call)})
		}
	}
	for i := 0; i < len(in.copied); i++ {
		at := in.callee.placeOf(in.copied[i])
		in.caller.setPlace(in.known(in.copied[i]), place{in.list(at.list), in.Position(at.instance), guardOf(at.guard), at.block})
	}
}

func (in *Inlining) list(l List) List {
	if l == 0 {
		return 0
	}
	if !in.lists[l].isMade {
		in.members = in.members[:0]
		for _, id := range in.callee.Members(l) {
			b := &in.bindings[id]
			if !b.isMade {
				*b = copied[BindingID]{in.caller.bind(in.adopt(in.callee.bindings[id])), true}
			}
			if b.copy != 0 {
				in.members = append(in.members, b.copy)
			}
		}
		in.lists[l] = copied[List]{in.caller.newList(in.members), true}
	}
	return in.lists[l].copy
}

// adopt puts a binding of the callee in the caller's terms.
func (in *Inlining) adopt(b Binding) Binding {
	switch v := in.callee.Current(b.Value); {
	case v.Kind == Parameter:
		b.Value = Value{Node: in.args[v.Number], Steps: v.Steps}
	case v.Node != graph.None:
		b.Value = Value{Node: in.copyOf[v.Node], Steps: v.Steps}
	default:
		b.Value = v
	}
	return b
}
