package pipeline

// These are the passes whose rows in the table would be too long.

import (
	"cmp"
	"errors"
	"fmt"

	"pablo/graph"
	"pablo/internal/base/diag"
	"pablo/internal/expand/macro"
	"pablo/internal/expand/wide"
	"pablo/internal/ir"
	"pablo/internal/opt/calls"
	"pablo/internal/target/x86"
	"pablo/regalloc"
)

func (w *worker) parse() error {
	if w.fn.Graph != nil {
		return nil
	}
	if w.reader == nil {
		w.reader = w.unit.llvm.NewBodyReader(w.options.CPU, w.folder())
		w.reader.KeepsLocals = w.options.Level == 0
	}
	return w.reader.Build(w.index)
}

func (w *worker) inline() {
	if w.inliner.OnlyForced = w.options.Level == 0; w.inliner.OnlyForced {
		w.tidy()
	}
	w.inliner.Run(w.unit.plan, w.index)
}

func (w *worker) findRanges() {
	w.ranges.Analyze(w.fn.Graph, &w.schedule)
	w.note = w.ranges.Note
}

func (w *worker) expandKernel() error {
	o := w.options
	long := o.Safepoints && o.Piece == 0 && macro.SweepsLong(w.fn.Graph)
	err := wide.Expand(w.unit.Module, wide.Options{
		CPU: o.CPU, Optimize: o.Level > 0, Folder: w.folder(), Piece: o.Piece, Program: w.unit.streaming,
		Hasty: o.Hasty,
	})
	if err != nil {
		return refusal{err}
	}
	if mayNotEnd := w.unit.Module.Kernel.ListBuffers > 0; long || o.Safepoints && mayNotEnd {
		w.macros.PollSweeps(w.fn.Graph)
	}
	return nil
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
	for round, more := 1, true; more; round++ {
		w.gvn.Run(g)
		more = calls.DenyConstants(g, round == maxRounds)
	}
	w.gvn.Propagate(g)
	w.gvn.Run(g)
	if calls.ExpandBuiltins(w.fn); !w.options.numbersValues() {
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
		message := fmt.Sprintf("%q calls %q: %s", w.name(), m.Symbols[callee].Name, reason)
		if complaint.Fatal {
			return &diag.Error{Line: max(int(g.LineOf(n)), 1), Column: 1, Message: message}
		}
		w.fn.Warn(g.LineOf(n), message)
	}
	return nil
}

func (w *worker) selectInstructions() (err error) {
	w.fn.Variables.HideSpeculation(&w.schedule)
	w.selector.CalledOnly = w.unit.calledOnly
	w.machine, err = w.selector.Select(&w.fn.Function, &w.schedule)
	return err
}

func (w *worker) allocate() error {
	o := w.options
	options := regalloc.Options{Stress: o.Stress, Verify: o.Verify, Fast: o.Level == 0, Merged: w.fn.Variables.HasBindings()}
	return w.blameAssembly(w.allocator.Allocate(w.machine, options))
}

func (w *worker) emit() error {
	options := x86.Options{
		CPU: w.features(), File: &w.unit.Module.File, Symbol: w.fn.Symbol, Guard: w.unit.guard,
		Bytes: w.options.Bytes, Assembly: w.options.Assembly, Quick: w.options.Level == 0,
	}
	options.Assembly = options.Assembly || options.File.Verbatim.InFunctions
	if w.unit.Module.Debug.Places {
		options.Trace, w.trace.FollowsValues = &w.trace, w.fn.Variables.HasBindings()
	}
	if w.unit.Module.Debug.Turns {
		w.timing.Find(w.fn.Graph, &w.schedule, w.fn.Variables)
		options.IsMoved = w.timing.IsMoved
	}
	if w.options.Annotate != nil {
		w.options.Annotate(w.fn, &options)
	}
	code, err := w.emitter.Emit(w.machine, options)
	w.unit.code[w.index] = code
	if barred, ok := errors.AsType[*x86.BarredError](err); ok {
		return &diag.Error{Line: int(max(barred.Line, 1)), Column: 1, Message: barred.Error()}
	}
	if err != nil {
		return err
	}
	if options.Trace != nil {
		code.Places = w.trace.Places(w.fn.Graph, w.fn.Variables)
	}
	return w.checkInlineAssembly(code)
}
