package track

import (
	"pablo/graph"
	"pablo/internal/base/dense"
)

// Inlining gives the positions of a callee to its copy, at one call. It needs no Trackers.
type Inlining struct {
	g, from        *graph.Graph
	caller, callee *Tracker
	lines          map[graph.Position]graph.Position // for the positions that are no more than a line
	others         []graph.Position                  // by the complement of each other
	copied         []graph.Position                  // the callee's, in the order of their first use
}

// Inline starts on the copy of from that takes the place of a call at a position of g.
func Inline(g, from *graph.Graph, caller, callee *Tracker, at graph.Position) *Inlining {
	// The call may share its position with its own copies, which are other calls.
	call := g.NewPosition(g.Explain(at))
	caller.setPlace(call, place{caller.At(at), call})
	return &Inlining{g: g, from: from, caller: caller, callee: callee, lines: map[graph.Position]graph.Position{0: call}}
}

// Position is what a position of the callee becomes.
func (in *Inlining) Position(p graph.Position) graph.Position {
	if known := in.known(p); known != 0 {
		return known
	}
	line, call := in.from.Explain(p)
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
	case p >= 0:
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
	// A reader of the callee's tables that shares steps with the caller.
	reader := Tracker{steps: in.caller.steps}
	if in.callee != nil {
		reader.g, reader.fates, reader.places = in.from, in.callee.fates, in.callee.places
		reader.Residents = in.callee.Residents
	}
	adopt := func(b Binding) Binding {
		switch v := reader.Current(b.Value); {
		case v.Kind == Parameter:
			b.Value = Value{Node: args[v.Number], Steps: v.Steps}
		case v.Node != graph.None:
			b.Value = Value{Node: copyOf[v.Node], Steps: v.Steps}
		default:
			b.Value = v
		}
		return b
	}
	for _, r := range reader.Residents {
		in.caller.Residents = append(in.caller.Residents, Resident{adopt(r.Binding), in.Position(r.Call)})
	}
	lists := map[*Binding][]Binding{}
	for i := 0; i < len(in.copied); i++ {
		at := reader.placeOf(in.copied[i])
		if old := at.bindings; len(old) > 0 {
			if _, known := lists[&old[0]]; !known {
				lists[&old[0]] = adoptAll(old, adopt)
			}
			at.bindings = lists[&old[0]]
		}
		in.caller.setPlace(in.known(in.copied[i]), place{at.bindings, in.Position(at.instance)})
	}
}

func adoptAll(old []Binding, adopt func(Binding) Binding) []Binding {
	list := make([]Binding, 0, len(old))
	for _, b := range old {
		if b = adopt(b); b.Value.Node != graph.None || b.Value.Kind != Lost {
			list = append(list, b)
		}
	}
	return list
}
