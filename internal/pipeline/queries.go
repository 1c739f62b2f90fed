package pipeline

import (
	"cmp"
	"fmt"

	"pablo/graph"
	"pablo/internal/base/diag"
	"pablo/internal/ir"
	"pablo/internal/opt/calls"
)

// expandBuiltins splits again if a checked copy has become a plain one.
func (w *worker) expandBuiltins() {
	answered := w.unit.Module.HasQueries && calls.AnswerSizes(w.fn, false)
	if answered {
		w.tidy()
	}
	if calls.ExpandBuiltins(w.fn) || answered {
		w.tidy()
		w.splitLocals()
	}
}

// answerQueries numbers values at every level, since a program may count on the branches that
// the answers kill being gone: they can call functions that exist nowhere.
func (w *worker) answerQueries() {
	g := w.fn.Graph
	if !calls.HasQueries(g) {
		return
	}
	w.gvn.Run(g)
	calls.AnswerSizes(w.fn, true)
	w.gvn.Run(g)
	calls.DenyConstants(g)
	w.gvn.Run(g)
	w.gvn.Propagate(g)
	w.gvn.Run(g)
	if calls.ExpandBuiltins(w.fn) && w.options.Level > 0 {
		w.tidy()
		w.splitLocals()
		w.memory.Forward(w.fn)
	}
	if !w.options.numbersValues() {
		g.Folder = nil
	}
}

// reportCalls delivers the complaints about calls that the optimizer has left.
func (w *worker) reportCalls() error {
	g, m := w.fn.Graph, w.unit.Module
	if len(m.Complaints) == 0 {
		return nil
	}
	w.gvn.Sweep(g)
	for n := range graph.Node(g.Len()) {
		if g.Op(n) != graph.Call {
			continue
		}
		callee := ir.SymbolOf(g, g.In(n, graph.InCallee))
		complaint, found := m.Complaints[callee]
		if !found {
			continue
		}
		reason := cmp.Or(complaint.Message, "it must not be called")
		fault := &diag.Error{File: w.unit.file, Line: max(int(g.LineOf(n)), 1), Column: 1}
		fault.Message = fmt.Sprintf("%q calls %q: %s", w.name(), m.Symbols[callee].Name, reason)
		if complaint.Fatal {
			return fault
		}
		w.complaints = append(w.complaints, fault)
	}
	return nil
}
