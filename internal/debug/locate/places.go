package locate

import (
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/debug/facts"
	"pablo/internal/debug/track"
	"pablo/internal/ir"
	"pablo/internal/obj"
	"pablo/regalloc/mir"
)

// instance is a part of a variable in one inlined call.
type instance struct {
	track.Part
	call obj.CallID
}

type locator struct {
	*Trace
	g       *graph.Graph
	tracker *track.Tracker

	Calls     []obj.InlinedCall
	Variables []obj.Variable

	calls     map[graph.Position]obj.CallID
	variables map[instance]int           // indices of Variables
	resides   map[instance][]track.Lines // but for these lines
	lastCells []Cell                     // by variable: where it was last found
	lists     map[seenIn][]sought
	soughtAt  [][]sought // by the complement of a position

	held    facts.Set
	cellOf  []heldIn // by virtual register
	visits  int32    // of marks, so far
	indexed int32    // the last visit that has filled cellOf
}

// heldIn is the best cell for a virtual register, as of one visit.
type heldIn struct {
	cell  Cell
	visit int32
}

type seenIn struct {
	first *track.Binding
	call  obj.CallID
}

// sought is a variable, and the ways to its value from the most direct on.
type sought struct {
	variable int
	ways     []way
	only     []track.Lines // if set, its memory shows it at all other lines
}

// way is what steps make of a home.
type way struct {
	Home
	steps *obj.Step
}

// Places gives the result for the graph whose code was traced. The tracker may be nil.
func (t *Trace) Places(g *graph.Graph, tracker *track.Tracker) *obj.Places {
	l := &locator{Trace: t, g: g, tracker: tracker, calls: map[graph.Position]obj.CallID{}}
	lastCall, lastID := graph.Position(0), obj.CallID(0)
	for i, p := range t.positions {
		if _, call := g.Explain(p); call != lastCall {
			lastCall, lastID = call, l.callID(call)
		}
		t.Marks[i].Call = lastID
	}
	if tracker != nil {
		l.findVariables()
	}
	return &obj.Places{Marks: t.Marks, Calls: l.Calls, Variables: l.foundVariables()}
}

func (l *locator) callID(call graph.Position) obj.CallID {
	if call == 0 {
		return 0
	}
	key := l.tracker.Instance(call)
	if l.calls[key] == 0 {
		line, within := l.g.Explain(call)
		outer := l.callID(within)
		l.Calls = append(l.Calls, obj.InlinedCall{Line: line, Within: outer})
		l.calls[key] = obj.CallID(len(l.Calls))
	}
	return l.calls[key]
}

func (l *locator) findVariables() {
	l.variables, l.resides = map[instance]int{}, map[instance][]track.Lines{}
	l.lists = map[seenIn][]sought{}
	if l.placeResidents(); !l.tracker.HasBindings() {
		return
	}
	var flow cfg.Flow
	blocks := l.blocks(&flow)
	atStart := facts.Solve(&flow, func(b cfg.Block, held *facts.Set) {
		for i := range blocks[b] {
			blocks[b][i].apply(held)
		}
	})
	for b, events := range blocks {
		l.held = atStart[b]
		for i := range events {
			if events[i].apply(&l.held); events[i].kind == marks && int(events[i].to) < len(l.positions)-1 {
				l.visit(events[i].to)
			}
		}
	}
}

// placeResidents finds the variables that are in the frame all along.
func (l *locator) placeResidents() {
	for _, r := range l.tracker.Residents {
		call, hasCode := l.calls[r.Call]
		ways := l.waysTo(r.Binding)
		if len(ways) == 0 || ways[0].Var != 0 || r.Call != 0 && !hasCode {
			continue
		}
		whole, end := instance{r.Part, call}, int32(len(l.positions)-1)
		variable, address := l.variable(whole), ways[0].through(ways[0].Fixed)
		local, _ := ir.SplitOffset(l.g, l.tracker.Current(r.Value).Node)
		if l.resides[whole] = l.tracker.Outdated(local); l.resides[whole] == nil {
			l.extend(variable, 0, end, address)
			continue
		}
		for mark, outdated := int32(0), l.resides[whole]; mark < end; mark++ {
			if !l.isAmong(mark, outdated) {
				l.extend(variable, mark, mark+1, address)
			}
		}
	}
}

func (l *locator) isAmong(mark int32, ranges []track.Lines) bool {
	line := track.OwnLine(l.g, l.positions[mark])
	return slices.ContainsFunc(ranges, func(r track.Lines) bool { return r.First <= line && line <= r.Last })
}

func (l *locator) variable(of instance) int {
	index, known := l.variables[of]
	if !known {
		index = len(l.Variables)
		l.variables[of], l.lastCells = index, append(l.lastCells, 0)
		l.Variables = append(l.Variables, obj.Variable{Record: of.Record, Call: of.call, Offset: of.Offset, Size: of.Size})
	}
	return index
}

// waysTo ends with the first way that is always open, and gives that alone if it is in the frame.
func (l *locator) waysTo(b track.Binding) (ways []way) {
	const maxWays = 4
	for v := l.tracker.Current(b.Value); len(ways) < maxWays; v = l.tracker.Derive(v) {
		switch {
		case v.Kind == track.Constant:
			return append(ways, way{Home{Fixed: obj.Value{Kind: obj.Constant, Number: v.Number}}, v.Steps})
		case v.Kind == track.Symbol:
			return append(ways, way{Home{Fixed: obj.Value{Kind: obj.SymbolAddress, Symbol: obj.SymbolID(v.Number)}}, v.Steps})
		case v.Node == graph.None || int(v.Node) >= len(l.Homes):
			return ways
		case l.Homes[v.Node].Fixed.Kind != obj.Unavailable:
			return []way{{Home{Fixed: l.Homes[v.Node].Fixed}, v.Steps}}
		}
		ways = append(ways, way{l.Homes[v.Node], v.Steps})
		if wider := l.extensionOf(v.Node); wider != graph.None {
			ways = append(ways, way{l.Homes[wider], v.Steps})
		}
	}
	return ways
}

// extensionOf is a node whose low bits are n, or None. An index often outlasts the int that it was made of.
func (l *locator) extensionOf(n graph.Node) graph.Node {
	const few = 8
	if l.g.UseCount(n) > few || !l.g.Type(n).IsWord() {
		return graph.None
	}
	for user := range l.g.Uses(n) {
		if op := l.g.Op(user); (op == graph.Sext || op == graph.Zext) && l.Homes[user].Var != 0 {
			return user
		}
	}
	return graph.None
}

// through is what w's steps make of v.
func (w *way) through(v obj.Value) obj.Value {
	v.Steps = w.steps
	for v.Steps != nil && v.Steps.Op == obj.Plus && v.Kind != obj.InRegister && v.Kind != obj.InFrame {
		v.Number, v.Steps = v.Number+v.Steps.Number, v.Steps.Next
	}
	return v
}

func (l *locator) soughtIn(bindings []track.Binding, call obj.CallID) []sought {
	if len(bindings) == 0 {
		return nil
	}
	key := seenIn{&bindings[0], call}
	list, known := l.lists[key]
	if known {
		return list
	}
	for _, b := range bindings {
		outdated, resides := l.resides[instance{track.Part{Record: b.Record}, call}]
		isAddress := b.Record.Declares && b.Size == 0
		if resides && outdated == nil || isAddress && l.tracker.Outdated(l.tracker.Current(b.Value).Node) != nil {
			continue
		}
		if ways := l.waysTo(b); len(ways) > 0 {
			list = append(list, sought{l.variable(instance{b.Part, call}), ways, outdated})
		}
	}
	l.lists[key] = list
	return list
}

// visit finds the variables of each frame that a mark stands in.
func (l *locator) visit(mark int32) {
	l.visits++
	for p := l.positions[mark]; p < 0; {
		_, call := l.g.Explain(p)
		l.soughtAt = dense.Extended(l.soughtAt, 1+int(^p))
		if bindings := l.tracker.At(p); l.soughtAt[^p] == nil && len(bindings) > 0 {
			l.soughtAt[^p] = l.soughtIn(bindings, l.callID(call))
		}
		for _, s := range l.soughtAt[^p] {
			if s.only != nil && !l.isAmong(mark, s.only) {
				continue
			}
			if v := l.find(s); v.Kind != obj.Unavailable {
				l.extend(s.variable, mark, mark+1, v)
			}
		}
		p = call
	}
}

func (l *locator) find(s sought) obj.Value {
	for i := range s.ways {
		w, cell := &s.ways[i], &l.lastCells[s.variable]
		if w.Var == 0 {
			if w.Fixed.Kind != obj.Unavailable {
				return w.through(w.Fixed)
			}
			continue
		}
		// To stay where it was makes for fewer spans.
		if mir.Var(l.held.Get(int32(*cell))) != w.Var {
			found := l.bestCell(w.Var)
			if found == 0 {
				continue
			}
			*cell = found
		}
		return w.through(l.Cells[*cell])
	}
	return obj.Value{}
}

// bestCell prefers a slot, which outlasts calls.
func (l *locator) bestCell(v mir.Var) Cell {
	if l.indexed != l.visits {
		l.indexed = l.visits
		for _, f := range l.held {
			if l.Cells[f.Key].Kind != obj.Unavailable {
				l.cellOf = dense.Extended(l.cellOf, 1+int(f.Value))
				l.cellOf[f.Value] = heldIn{Cell(f.Key), l.visits}
			}
		}
	}
	if int(v) < len(l.cellOf) && l.cellOf[v].visit == l.visits {
		return l.cellOf[v].cell
	}
	return 0
}

func (l *locator) extend(variable int, from, to int32, v obj.Value) {
	spans := &l.Variables[variable].Spans
	if last := len(*spans) - 1; last >= 0 && (*spans)[last].To == from && (*spans)[last].Value == v {
		(*spans)[last].To = to
		return
	}
	*spans = append(*spans, obj.Span{From: from, To: to, Value: v})
}

func (l *locator) foundVariables() (found []obj.Variable) {
	for _, v := range l.Variables {
		if len(v.Spans) > 0 {
			found = append(found, v)
		}
	}
	return found
}
