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

// locator finds, at each mark, the variables that its position has. It may be reused.
type locator struct {
	*Trace
	g       *graph.Graph
	tracker *track.Tracker

	variables []variable
	numbers   map[instance]int32         // indices of variables
	outdated  map[instance][]track.Lines // for each that resides in the frame: the lines at which it is not what lies there
	spans     []span
	runs      []run // once they are needed

	isPrepared []bool            // by the complement of a position
	lists      []extent          // by track.List, in members
	members    []track.BindingID // those that may be found
	sought     []sought          // by track.BindingID
	ways       []way
	isNeeded   []bool // by virtual register

	flow   cfg.Flow
	solver facts.Solver
	held   facts.Set
	varIn  []asOf[mir.Var] // by cell
	cellOf []asOf[Cell]    // by virtual register
}

// instance is a part of a variable in one inlined call.
type instance struct {
	track.Part
	call obj.CallID
}

// variable is an instance, and how it was last found.
type variable struct {
	instance
	binding track.BindingID
	cell    Cell
	held    mir.Var // in cell, or zero if the way there is always open
	last    int32   // its last span, if it has any
	spans   int32
}

type span struct {
	obj.Span
	variable int32
}

// extent is a range of an array, once it is known.
type extent struct {
	first, end int32
	isKnown    bool
}

// sought is how to find a binding.
type sought struct {
	ways     extent
	variable int32
	outdated []track.Lines // if set, its memory shows it at all other lines
}

// asOf holds at one mark.
type asOf[T any] struct {
	what  T
	after int32 // the mark that follows
}

func (l *locator) findVariables(t *Trace) []obj.Variable {
	l.Trace, l.g, l.tracker = t, t.calls.g, t.calls.tracker
	l.variables, l.spans, l.runs = l.variables[:0], l.spans[:0], l.runs[:0]
	l.numbers, l.outdated = map[instance]int32{}, map[instance][]track.Lines{}
	if l.placeResidents(); l.tracker.HasBindings() {
		l.prepare()
		l.followCode()
	}
	return l.found()
}

// placeResidents finds the variables that are in the frame all along.
func (l *locator) placeResidents() {
	for _, r := range l.tracker.Residents {
		call, hasCode := l.calls.known(r.Call)
		if l.ways = l.appendWays(l.ways[:0], r.Value); len(l.ways) == 0 || l.ways[0].Var != 0 || !hasCode {
			continue
		}
		whole, end := instance{r.Part, call}, int32(len(l.positions)-1)
		variable, address := l.number(whole), l.ways[0].through(l.ways[0].Fixed)
		local, _ := ir.SplitOffset(l.g, l.tracker.Current(r.Value).Node)
		outdated := l.tracker.Outdated(local)
		if l.outdated[whole] = outdated; outdated == nil {
			l.extend(variable, 0, end, address)
			continue
		}
		for _, run := range l.runsOfLines() {
			if !isAmong(run.line, outdated) {
				l.extend(variable, run.from, run.to, address)
			}
		}
	}
}

// run is a range of marks that have one of the function's own lines.
type run struct{ from, to, line int32 }

func (l *locator) runsOfLines() []run {
	if len(l.runs) > 0 {
		return l.runs
	}
	for mark, p := range l.positions[:len(l.positions)-1] {
		if line := track.OwnLine(l.g, p); mark == 0 || l.runs[len(l.runs)-1].line != line {
			l.runs = append(l.runs, run{int32(mark), int32(mark), line})
		}
		l.runs[len(l.runs)-1].to++
	}
	return l.runs
}

func isAmong(line int32, ranges []track.Lines) bool {
	return slices.ContainsFunc(ranges, func(r track.Lines) bool { return r.Has(line) })
}

func (l *locator) number(of instance) int32 {
	index, known := l.numbers[of]
	if !known {
		index = int32(len(l.variables))
		l.numbers[of], l.variables = index, append(l.variables, variable{instance: of})
	}
	return index
}

// prepare lists the ways to each binding that a mark has.
func (l *locator) prepare() {
	lists, bindings := l.tracker.Len()
	l.lists, l.sought = dense.Zeroed(l.lists, lists), dense.Zeroed(l.sought, bindings)
	l.isPrepared, l.members, l.ways, l.isNeeded = l.isPrepared[:0], l.members[:0], l.ways[:0], l.isNeeded[:0]
	for _, p := range l.positions {
		for p < 0 {
			if l.isPrepared = dense.Extended(l.isPrepared, 1+int(^p)); l.isPrepared[^p] {
				break
			}
			_, call := l.g.LineAndCall(p)
			if list := l.tracker.At(p); !l.lists[list].isKnown {
				l.prepareList(list, l.calls.idOf(call))
			}
			l.isPrepared[^p], p = true, call
		}
	}
}

func (l *locator) prepareList(list track.List, call obj.CallID) {
	first := int32(len(l.members))
	for _, id := range l.tracker.Members(list) {
		s := &l.sought[id]
		if !s.ways.isKnown {
			*s = l.seek(l.tracker.Binding(id), call)
		}
		if s.ways.first < s.ways.end {
			l.members = append(dense.Roomy(l.members, 1), id)
		}
	}
	l.lists[list] = extent{first, int32(len(l.members)), true}
}

func (l *locator) seek(b track.Binding, call obj.CallID) sought {
	outdated, resides := l.outdated[instance{track.Part{Record: b.Record}, call}]
	isStaleAddress := b.Record.Declares && b.Size == 0 && l.tracker.Outdated(l.tracker.Current(b.Value).Node) != nil
	first := len(l.ways)
	if isAlwaysShown := resides && outdated == nil; !isAlwaysShown && !isStaleAddress {
		l.ways = l.appendWays(dense.Roomy(l.ways, 1), b.Value)
	}
	s := sought{ways: extent{int32(first), int32(len(l.ways)), true}, outdated: outdated}
	if first < len(l.ways) {
		s.variable = l.number(instance{b.Part, call})
	}
	for _, w := range l.ways[first:] {
		l.isNeeded = dense.Extended(l.isNeeded, 1+int(w.Var))
		l.isNeeded[w.Var] = true
	}
	return s
}

// followCode works out what each cell holds at each mark.
func (l *locator) followCode() {
	for i := range l.events {
		if e := &l.events[i]; e.kind == defines && (int(e.from) >= len(l.isNeeded) || !l.isNeeded[e.from]) {
			e.from = 0
		}
	}
	blocks := l.cutBlocks(&l.flow)
	l.solver.Solve(&l.flow, func(b cfg.Block, held *facts.Set) {
		for i := range blocks[b] {
			blocks[b][i].apply(held)
		}
	})
	l.varIn, l.cellOf = dense.Zeroed(l.varIn, len(l.Cells)), dense.Zeroed(l.cellOf, len(l.isNeeded))
	for b, events := range blocks {
		l.held = append(l.held[:0], l.solver.AtStart(cfg.Block(b))...)
		for i := range events {
			if events[i].apply(&l.held); events[i].kind == marks && int(events[i].to) < len(l.positions)-1 {
				l.visit(events[i].to)
			}
		}
	}
}

// visit finds the variables of each frame that a mark stands in.
func (l *locator) visit(mark int32) {
	// The last cell that has a value wins: a slot outlasts calls.
	for _, f := range l.held {
		if l.Cells[f.Key].Kind != obj.Unavailable {
			l.varIn[f.Key], l.cellOf[f.Value] = asOf[mir.Var]{mir.Var(f.Value), mark + 1}, asOf[Cell]{Cell(f.Key), mark + 1}
		}
	}
	line := track.OwnLine(l.g, l.positions[mark])
	for p := l.positions[mark]; p < 0; _, p = l.g.LineAndCall(p) {
		list := l.lists[l.tracker.At(p)]
		for _, id := range l.members[list.first:list.end] {
			s := &l.sought[id]
			v := &l.variables[s.variable]
			if s.outdated != nil && !isAmong(line, s.outdated) {
				continue
			}
			isStillThere := v.binding == id && (v.held == 0 || l.varIn[v.cell] == asOf[mir.Var]{v.held, mark + 1})
			if isStillThere && l.spans[v.last].To == mark {
				l.spans[v.last].To++
			} else {
				l.find(id, mark)
			}
		}
	}
}

func (l *locator) find(id track.BindingID, mark int32) {
	s := &l.sought[id]
	for i := s.ways.first; i < s.ways.end; i++ {
		w := &l.ways[i]
		if w.Var != 0 && l.cellOf[w.Var].after != mark+1 {
			continue
		}
		v, place := &l.variables[s.variable], w.Fixed
		if v.binding, v.held = id, w.Var; w.Var != 0 {
			// To stay where it was makes for fewer spans.
			if l.varIn[v.cell] != (asOf[mir.Var]{w.Var, mark + 1}) {
				v.cell = l.cellOf[w.Var].what
			}
			place = l.Cells[v.cell]
		}
		l.extend(s.variable, mark, mark+1, w.through(place))
		return
	}
}

func (l *locator) extend(variable, from, to int32, value obj.Value) {
	v := &l.variables[variable]
	if v.spans > 0 && l.spans[v.last].To == from && l.spans[v.last].Value == value {
		l.spans[v.last].To = to
		return
	}
	v.last, v.spans = int32(len(l.spans)), v.spans+1
	l.spans = append(dense.Roomy(l.spans, 1), span{obj.Span{From: from, To: to, Value: value}, variable})
}

// found gives each variable its share of one array.
func (l *locator) found() []obj.Variable {
	found, spans := make([]obj.Variable, len(l.variables)), make([]obj.Span, len(l.spans))
	for i, v := range l.variables {
		found[i] = obj.Variable{Record: v.Record, Call: v.call, Offset: v.Offset, Size: v.Size, Spans: spans[:0:v.spans]}
		spans = spans[v.spans:]
	}
	for _, s := range l.spans {
		found[s.variable].Spans = append(found[s.variable].Spans, s.Span)
	}
	return slices.DeleteFunc(found, func(v obj.Variable) bool { return len(v.Spans) == 0 })
}
