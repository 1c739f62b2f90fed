package dwarf

// A function's marks are traced to the source, for its rows of lines and its tree of scopes.

import (
	"slices"

	"pablo/internal/debug/metadata"
	"pablo/internal/obj"
)

// function is a compiled one.
type function struct {
	*unit
	*obj.Places
	symbol    obj.SymbolID
	root      *instance
	instances map[instanceKey]*instance
}

// instance is a scope in one function's code: its own, or that of one inlined call.
type instance struct {
	scope    *scope
	parent   *instance
	frame    *instance // the innermost that is a function
	depth    int32
	call     place // if it is an inlined function
	extent   []stretch
	children []*instance // those that have code
	uses     []use
}

type instanceKey struct {
	scope, inlinedAt metadata.Node
	call             obj.CallID
}

// use gives a local a place: a variable's spans, or a label's mark.
type use struct {
	local    *local
	variable *obj.Variable
	mark     int32
}

// place is a location within the code that we have inlined for a call.
type place struct {
	metadata.Location
	call obj.CallID
}

func (u *unit) trace(d metadata.Function) *function {
	own := u.scope(d.Subprogram)
	own.copies++
	f := &function{
		unit: u, Places: u.file.Symbols[d.Symbol].Code.Places, symbol: d.Symbol,
		root: &instance{scope: own, extent: []stretch{u.whole(d.Symbol)}}, instances: map[instanceKey]*instance{},
	}
	f.root.frame = f.root
	u.rows.start(own.file, own.subprogram.ScopeLine)
	if own.subprogram.ScopeLine == 0 {
		u.rows.start(own.file, own.subprogram.Line)
	}
	f.traceMarks()
	u.lines.add(d.Symbol, u.rows.list)
	if u.info.Detail == metadata.Everything {
		f.findVariables()
		f.findLabels(d.Labels)
	}
	f.instances = nil
	return f
}

// traceMarks leaves an instruction that has no location with that of the one before it.
func (f *function) traceMarks() {
	current, end := f.root, f.root.extent[0].to
	var lastNode metadata.Node
	var at place
	for i, m := range newLines(f.Marks) {
		n, call := f.locate(m.Line, m.Call)
		if n == 0 || n == lastNode && call == at.call {
			continue
		}
		before, next := at, current
		at, lastNode = place{f.Location(n), call}, n
		s := f.scope(at.Scope)
		if at.Scope != before.Scope || at.InlinedAt != before.InlinedAt || at.call != before.call {
			next = f.instance(s, at.InlinedAt, call)
		}
		f.rows.add(obj.LineRow{Mark: i, File: s.file, Line: at.Line, Column: at.Column}, next.frame != current.frame)
		current = current.leaveFor(next, i)
	}
	current.leaveFor(f.root, end)
}

// locate finds the DILocation for a line of IR. The code of a function that is not to be described counts as its call.
func (f *function) locate(line int32, call obj.CallID) (metadata.Node, obj.CallID) {
	for {
		if n := f.Locations[line]; n != 0 || call == 0 || f.subprogramAt(line) != 0 {
			return n, call
		}
		line, call = f.Calls[call-1].Line, f.Calls[call-1].Within
	}
}

// leaveFor ends the stretches of the scopes that a mark is no longer in, and starts those of the ones that it enters.
func (from *instance) leaveFor(target *instance, mark int32) *instance {
	for to := target; from != to; {
		if from.depth >= to.depth {
			from.extent[len(from.extent)-1].to = mark
			from = from.parent
			continue
		}
		if to.extent == nil {
			to.parent.children = append(to.parent.children, to)
			to.scope.isInlined = to.scope.parent == nil
		}
		to.extent = append(to.extent, stretch{from: mark})
		to = to.parent
	}
	return target
}

func (f *function) instance(s *scope, inlinedAt metadata.Node, call obj.CallID) *instance {
	s = s.block
	if inlinedAt == 0 && call == 0 && (s.parent == nil || s.function != f.root.scope) {
		return f.root
	}
	key := instanceKey{s.node, inlinedAt, call}
	if known := f.instances[key]; known != nil {
		return known
	}
	f.descend(s.node)
	in := &instance{scope: s}
	if s.parent != nil {
		in.parent = f.instance(s.parent, inlinedAt, call)
		in.frame = in.parent.frame
	} else {
		in.call, in.frame = f.callOf(inlinedAt, call), in
		in.parent = f.instance(f.scope(in.call.Scope), in.call.InlinedAt, in.call.call)
	}
	if in.depth = in.parent.depth + 1; in.depth > maxDepth {
		f.Fail(s.node, "this lies within more than %d scopes", maxDepth)
	}
	f.depth--
	f.instances[key] = in
	return in
}

// callOf is where a function was inlined: by LLVM, or else by us.
func (f *function) callOf(inlinedAt metadata.Node, call obj.CallID) place {
	if inlinedAt != 0 {
		return place{f.Location(inlinedAt), call}
	}
	site := f.Calls[call-1]
	n, within := f.locate(site.Line, site.Within)
	if n != 0 {
		return place{f.Location(n), within}
	}
	if caller := f.subprogramAt(site.Line); caller != 0 {
		return place{metadata.Location{Scope: caller}, site.Within}
	}
	return place{Location: metadata.Location{Scope: f.root.scope.node}}
}

func (f *function) findVariables() {
	for i := range f.Variables {
		v := &f.Variables[i]
		l := f.local(f.Numbered(v.Record.Variable))
		in := f.instance(l.scope, f.Location(f.Numbered(v.Record.Location)).InlinedAt, v.Call)
		if in.scope == l.scope && l.Kind == metadata.LocalVariable {
			in.uses = append(in.uses, use{local: l, variable: v})
		}
	}
}

// findLabels puts each of the function's own at the first instruction that is left of its block.
func (f *function) findLabels(labels []metadata.LabelledLines) {
	if len(labels) == 0 {
		return
	}
	marks := make([]int32, len(labels))
	for i, m := range slices.Backward(f.Marks) {
		after, _ := slices.BinarySearchFunc(labels, m.Line, func(l metadata.LabelledLines, line int32) int {
			return int(l.First - line)
		})
		for ; after > 0 && m.Line <= labels[after-1].Last && m.Call == 0 && m.Kind == obj.InBody; after-- {
			marks[after-1] = int32(i) + 1
		}
	}
	for i, label := range labels {
		if l := f.local(label.Label); marks[i] != 0 && l.Kind == metadata.Label && l.scope.function == f.root.scope {
			in := f.instance(l.scope, 0, 0)
			in.uses = append(in.uses, use{local: l, mark: marks[i] - 1})
		}
	}
}
