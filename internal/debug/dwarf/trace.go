package dwarf

// A function's marks are traced to the source, for its rows of lines, its tree of scopes and the places of its locals.
// None of that depends on another function.

import (
	"cmp"
	dw "debug/dwarf"
	"runtime"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"pablo/internal/base/dense"
	"pablo/internal/debug/metadata"
	"pablo/internal/obj"
)

// function is one that has been compiled and traced.
type function struct {
	symbol obj.SymbolID
	root   *instance
	rows   []obj.LineRow // whose files are nodes
	locals []*local      // as it names them, perhaps several times
}

// instance is a scope in one function's code: its own, or that of one inlined call.
type instance struct {
	scope             *scope
	parent            *instance
	frame             *instance // the innermost that is a function
	first, last, next *instance // among those that have code
	extent            []stretch
	placed            []placedLocal
	call              callSite // if it is an inlined function
	number, depth     int32
	enteredAt         int32 // a mark, or -1 if it has no code
}

type callSite struct {
	file         metadata.Node
	line, column uint32
}

// placedLocal has the attribute that says where a local is.
type placedLocal struct {
	node metadata.Node
	encodedAttribute
}

// tracer traces one function at a time.
type tracer struct {
	*program
	*format
	*obj.Places
	function
	locator locator

	rows      rows
	instances []*instance
	byKey     map[instanceKey]*instance
	stretches dense.Groups[stretch] // by instance
	uses      dense.Groups[use]     // likewise
	slab      dense.Slab[instance]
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

// traceAll gives the functions of each unit, in order, or else the fault of the first that has one.
func traceAll(form *format, m *metadata.Module) (map[metadata.Node][]*function, error) {
	const mostTracers = 8 // each parses again the inlined functions that it meets
	details := map[metadata.Node]metadata.Detail{}
	for _, n := range m.Units {
		details[n] = m.Unit(n).Detail
	}
	functions, errs := make([]function, len(m.Functions)), make([]error, len(m.Functions))
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), mostTracers, len(functions)) {
		group.Go(func() {
			t := &tracer{program: newProgram(m), format: form}
			t.locator = locator{program: t.program, format: form}
			for i := next.Add(1) - 1; int(i) < len(functions); i = next.Add(1) - 1 {
				if functions[i], errs[i] = t.trace(m.Functions[i], details); errs[i] != nil {
					return
				}
			}
		})
	}
	group.Wait()
	byUnit := map[metadata.Node][]*function{}
	for i := range functions {
		if f := &functions[i]; f.root != nil {
			home := f.root.scope.subprogram.Unit
			byUnit[home] = append(byUnit[home], f)
		}
	}
	return byUnit, cmp.Or(errs...)
}

// trace gives no root to a function that is not to be described.
func (t *tracer) trace(d metadata.Function, details map[metadata.Node]metadata.Detail) (_ function, err error) {
	defer metadata.Catch(&err)
	symbol := &t.file.Symbols[d.Symbol]
	if d.Subprogram == 0 || !isPlaced(symbol) {
		return function{}, nil
	}
	if t.KindOf(d.Subprogram) != metadata.Subprogram {
		t.Fail(d.Subprogram, "this is used as a function, but is none")
	}
	own := t.scope(d.Subprogram)
	if own.subprogram.Unit == 0 {
		t.Fail(d.Subprogram, "this function has no unit")
	}
	detail := details[own.subprogram.Unit]
	if detail == metadata.Nothing {
		return function{}, nil
	}
	t.start(d.Symbol, own)
	if t.traceMarks(); detail == metadata.Everything {
		t.findVariables()
		t.findLabels(d.Labels)
	}
	t.finishInstances()
	t.function.rows = slices.Clone(t.rows.list)
	return t.function, nil
}

func (t *tracer) start(symbol obj.SymbolID, own *scope) {
	// Clearing a map takes as long as it ever was.
	if t.byKey == nil || len(t.byKey) > 256 {
		t.byKey = map[instanceKey]*instance{}
	}
	clear(t.byKey)
	t.Places, t.instances = t.file.Symbols[symbol].Code.Places, t.instances[:0]
	t.stretches.Reset(0)
	t.uses.Reset(0)
	t.function = function{symbol: symbol, root: t.newInstance(own)}
	t.root.frame, t.root.enteredAt = t.root, 0
	t.rows.start(int32(own.file), cmp.Or(own.subprogram.ScopeLine, own.subprogram.Line))
}

// traceMarks leaves an instruction that has no location with that of the one before it.
func (t *tracer) traceMarks() {
	current, end := t.root, t.whole(t.symbol).to
	var lastNode metadata.Node
	var at place
	var s *scope
	frame, last := t.root, new(obj.Mark) // the frame is that of the last row in its turn
	for i, m := range newLines(t.Marks) {
		if m.Turn == obj.Moved && !t.rows.inBody {
			t.rows.beginMoved(i)
		}
		n, call := t.locate(m.Line, m.Call)
		if n == 0 || n == lastNode && call == at.call && !changesTurn(last, m) {
			continue
		}
		before := at
		at, lastNode = place{t.Location(n), call}, n
		if at.Scope != before.Scope || at.InlinedAt != before.InlinedAt || at.call != before.call {
			s = t.scope(at.Scope)
			current = t.move(current, t.instance(s, at.InlinedAt, call), i)
		}
		row := obj.LineRow{Mark: i, File: int32(s.file), Line: at.Line, Column: at.Column}
		if last = m; m.Turn != obj.Moved || frame.isCalledAt(current.frame, at.Line) {
			t.rows.add(row, current.frame != frame || m.Turn == obj.JumpedTo)
			frame = current.frame
		} else if row.Line != 0 {
			t.rows.list = append(t.rows.list, row) // but no statement
		}
	}
	t.move(current, t.root, end)
	t.stretches.Add(t.root.number, stretch{0, end})
}

// isCalledAt reports whether a frame lies within a call that was inlined at a line of another. What has
// moved past some of such a call is still in its line's turn, and may be all the code that the line has itself.
func (in *instance) isCalledAt(caller *instance, line uint32) bool {
	for ; in.depth > caller.depth; in = in.parent.frame {
		if in.parent.frame == caller {
			return in.call.line == line
		}
	}
	return false
}

// locate finds the DILocation for a line of IR. The code of a function that is not to be described counts as its call.
func (t *tracer) locate(line int32, call obj.CallID) (metadata.Node, obj.CallID) {
	for t.LocationAt(line) == 0 && call != 0 && t.subprogramAt(line) == 0 {
		line, call = t.Calls[call-1].Line, t.Calls[call-1].Within
	}
	return t.LocationAt(line), call
}

// move ends the stretches of the scopes that a mark is no longer in, and starts those of the ones that it enters.
func (t *tracer) move(from, target *instance, mark int32) *instance {
	for to := target; from != to; {
		if from.depth >= to.depth {
			t.stretches.Add(from.number, stretch{from.enteredAt, mark})
			from = from.parent
			continue
		}
		if to.enteredAt < 0 {
			to.parent.adopt(to)
		}
		to.enteredAt, to = mark, to.parent
	}
	return target
}

func (in *instance) adopt(child *instance) {
	if in.first == nil {
		in.first = child
	} else {
		in.last.next = child
	}
	in.last = child
}

func (t *tracer) newInstance(s *scope) *instance {
	in := t.slab.New()
	in.scope, in.number, in.enteredAt = s, int32(len(t.instances)), -1
	t.instances = append(t.instances, in)
	t.stretches.AddKey()
	t.uses.AddKey()
	return in
}

func (t *tracer) instance(s *scope, inlinedAt metadata.Node, call obj.CallID) *instance {
	s = s.block
	if inlinedAt == 0 && call == 0 && (s.parent == nil || s.function != t.root.scope) {
		return t.root
	}
	key := instanceKey{s.node, inlinedAt, call}
	if known := t.byKey[key]; known != nil {
		return known
	}
	t.descend(s.node)
	in := t.newInstance(s)
	if s.parent != nil {
		in.parent = t.instance(s.parent, inlinedAt, call)
		in.frame = in.parent.frame
	} else {
		site := t.callOf(inlinedAt, call)
		caller := t.scope(site.Scope)
		in.call, in.frame = callSite{caller.file, site.Line, site.Column}, in
		in.parent = t.instance(caller, site.InlinedAt, site.call)
	}
	if in.depth = in.parent.depth + 1; in.depth > maxDepth {
		t.Fail(s.node, "this lies within more than %d scopes", maxDepth)
	}
	t.depth--
	t.byKey[key] = in
	return in
}

// callOf is where a function was inlined: by LLVM, or else by us.
func (t *tracer) callOf(inlinedAt metadata.Node, call obj.CallID) place {
	if inlinedAt != 0 {
		return place{t.Location(inlinedAt), call}
	}
	site := t.Calls[call-1]
	n, within := t.locate(site.Line, site.Within)
	if n != 0 {
		return place{t.Location(n), within}
	}
	if caller := t.subprogramAt(site.Line); caller != 0 {
		return place{metadata.Location{Scope: caller}, site.Within}
	}
	return place{Location: metadata.Location{Scope: t.root.scope.node}}
}

func (t *tracer) findVariables() {
	t.function.locals = make([]*local, len(t.Variables))
	for i := range t.Variables {
		v := &t.Variables[i]
		l := t.local(metadata.Numbered(v.Record.Variable))
		t.function.locals[i] = l
		in := t.instance(l.scope, t.Location(metadata.Numbered(v.Record.Location)).InlinedAt, v.Call)
		if in.scope == l.scope && in.enteredAt >= 0 && !l.isLabel {
			t.uses.Add(in.number, use{local: l, variable: v})
		}
	}
}

// findLabels puts each of the function's own at the first instruction that is left of its block.
func (t *tracer) findLabels(labels []metadata.LabelledLines) {
	if len(labels) == 0 {
		return
	}
	marks := make([]int32, len(labels))
	for i := len(t.Marks) - 1; i >= 0; i-- {
		m := &t.Marks[i]
		if m.Line < labels[0].First || m.Call != 0 || m.Kind != obj.InBody {
			continue
		}
		after := sort.Search(len(labels), func(j int) bool { return labels[j].First >= m.Line })
		for ; after > 0 && m.Line <= labels[after-1].Last; after-- {
			marks[after-1] = int32(i) + 1
		}
	}
	for i, label := range labels {
		l := t.local(label.Label)
		if t.function.locals = append(t.function.locals, l); marks[i] != 0 && l.isLabel && l.scope.function == t.root.scope {
			t.uses.Add(t.instance(l.scope, 0, 0).number, use{local: l, mark: marks[i] - 1})
		}
	}
}

// finishInstances gives each its extent, and the places of its locals.
func (t *tracer) finishInstances() {
	t.stretches.Seal()
	t.uses.Seal()
	stretches, placed := make([]stretch, 0, t.stretches.Len()), make([]placedLocal, 0, t.uses.Len())
	for _, in := range t.instances {
		if in.enteredAt < 0 {
			continue
		}
		start := len(stretches)
		stretches = append(stretches, t.stretches.Of(in.number)...)
		in.extent, start = stretches[start:], len(placed)
		placed = t.placeLocals(placed, in)
		in.placed = placed[start:]
	}
}

func (t *tracer) placeLocals(placed []placedLocal, in *instance) []placedLocal {
	uses := t.uses.Of(in.number)
	slices.SortStableFunc(uses, func(a, b use) int { return cmp.Compare(a.local.node, b.local.node) })
	for len(uses) > 0 {
		l, count := uses[0].local, 1
		for count < len(uses) && uses[count].local == l {
			count++
		}
		if l.isLabel {
			where := t.locator.begin(dw.AttrLowpc, formAddress)
			where.address(t.symbol, uses[0].mark)
			where.finish()
			placed = append(placed, placedLocal{l.node, where})
		} else if where, ok := t.locator.locateVariable(t.symbol, in.extent, uses[:count]); ok {
			placed = append(placed, placedLocal{l.node, where})
		}
		uses = uses[count:]
	}
	return placed
}
