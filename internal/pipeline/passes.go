package pipeline

import (
	"errors"

	"pablo/graph"
	"pablo/internal/base/diag"
	"pablo/internal/expand/legalize"
	"pablo/internal/opt/calls"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
	"pablo/lower"
	"pablo/regalloc"
)

// A pass works on the worker's current function.
type pass struct {
	name  string
	level int  // the lowest -O level that runs it; at 0 it cannot be turned off
	tidy  bool // value numbering follows it
	run   func(*worker) error
}

// The first passes need no other function.
var readPasses = []pass{
	{"parse", 0, false, (*worker).parse},
	{"gvn", 1, true, nil},
}

// These run on callees before their callers, so what is inlined is already small.
var simplifyPasses = []pass{
	{"alwaysinline", 0, false, always((*worker).inlineForced)},
	{"inline", 1, true, always(func(w *worker) { w.inliner.Run(w.unit.plan, w.index) })},
	{"split", 1, true, always((*worker).splitLocals)},
	{"constants", 1, true, always(func(w *worker) { w.gvn.Propagate(w.fn.Graph) })},
	{"builtins", 1, true, always((*worker).expandBuiltins)},
	{"loads", 1, true, always(func(w *worker) { w.memory.Forward(w.fn) })},
	{"escape", 1, true, always((*worker).eliminateAllocations)},
	{"thread", 2, true, always(func(w *worker) { w.threader.Run(w.fn.Graph) })},
	{"selects", 1, true, always(func(w *worker) { w.selects.Run(w.fn.Graph) })},
	{"recursion", 2, true, always(func(w *worker) { calls.LoopRecursion(w.fn) })},
	{"summarize", 0, false, always(func(w *worker) { w.inliner.Summarize(w.unit.plan, w.index) })},
}

// This runs if the module has queries. What only the branches that it kills referred to can then go.
var answerPasses = []pass{
	{"queries", 0, true, always((*worker).answerQueries)},
}

// These run once inlining is over, on the functions that are left.
var optimizePasses = []pass{
	{"ssi", 2, false, always((*worker).findRanges)},
	{"ranges", 2, true, always(func(w *worker) { w.ranges.Simplify(w.fn.Graph) })},
	{"flatten", 2, true, always(func(w *worker) { w.selects.Run(w.fn.Graph) })},
	{"unroll", 2, true, always((*worker).unrollLoops)},
	{"rotate", 2, true, always(func(w *worker) { w.loops.Rotate(w.fn.Graph) })},
	{"induction", 2, true, always(func(w *worker) { w.loops.SimplifyInduction(w.fn.Graph) })},
	{"hoist", 2, true, always((*worker).hoistLoads)},
	{"unswitch", 2, true, always((*worker).unswitchLoops)},
	{"vectorize", 2, true, always((*worker).vectorizeLoops)},
	{"carry", 2, true, always((*worker).carryStores)},
	{"addresses", 2, true, always(func(w *worker) { w.loops.SplitAddresses(w.fn.Graph) })},
	{"safepoints", 2, true, always(func(w *worker) { w.macros.Thin(w.fn.Graph) })},
	{"stores", 1, true, always(func(w *worker) { w.memory.RemoveDeadStores(w.fn) })},
	{"combine", 2, true, always(func(w *worker) { w.memory.Combine(w.fn) })},
	{"frame", 0, false, always((*worker).shareSlots)},
	{"slices", 2, true, always(func(w *worker) { w.memory.Slice(w.fn) })},
	{"optimize", 0, false, (*worker).reportCalls},
}

var generatePasses = []pass{
	{"macros", 0, false, always((*worker).expandMacros)},
	{"expand", 0, false, (*worker).expandKernel},
	{"legalize", 0, true, (*worker).legalize},
	{"branches", 1, true, always(func(w *worker) { lower.Prepare(w.fn) })},
	{"sched", 0, false, always(func(w *worker) { w.schedule.Run(w.fn.Graph); w.scheduled = true })},
	{"lower", 0, false, always((*worker).selectInstructions)},
	{"regalloc", 0, false, func(w *worker) error { return w.allocator.Allocate(w.machine, w.options.allocation()) }},
	{"emit", 0, false, (*worker).emit},
}

func always(run func(*worker)) func(*worker) error {
	return func(w *worker) error {
		run(w)
		return nil
	}
}

// Splitting one object can reveal that another's address goes nowhere, and so on.
// The same holds for loops within loops.
const maxRepeats = 3

func (w *worker) splitLocals() {
	for i := 0; i < maxRepeats && w.memory.Split(w.fn); i++ {
		w.tidy()
	}
}

// inlineForced does at -O0 what the inliner does anyway at other levels.
func (w *worker) inlineForced() {
	if w.inliner.OnlyForced = w.options.Level == 0; w.inliner.OnlyForced {
		w.tidy()
		w.inliner.Run(w.unit.plan, w.index)
		w.tidy()
	}
}

func (w *worker) shareSlots() {
	if w.memory.ShareSlots(w.fn) {
		w.tidy()
	}
}

// eliminateAllocations splits what it moves to the stack, since that may hold the addresses of more.
func (w *worker) eliminateAllocations() {
	for i := 0; i < maxRepeats && w.macros.Eliminate(w.fn.Graph); i++ {
		w.tidy()
		w.splitLocals()
	}
}

func (w *worker) expandMacros() {
	if w.macros.Expand(w.fn.Graph) {
		w.tidy()
	}
}

// unrollLoops turns indices into constants, so more objects may then be split.
func (w *worker) unrollLoops() {
	for i := 0; i < maxRepeats && w.loops.Unroll(w.fn.Graph); i++ {
		w.tidy()
		w.splitLocals()
	}
}

func (w *worker) hoistLoads() {
	if w.loops.GiveEntries(w.fn.Graph) {
		w.memory.Forward(w.fn)
	}
}

func (w *worker) carryStores() {
	if w.fn.Attrs&graph.CallsReturnsTwice == 0 {
		w.loops.Carry(w.fn.Graph)
	}
}

// unswitchLoops hoists again, since a load that was under a branch may now be sure to run.
func (w *worker) unswitchLoops() {
	for i := 0; i < maxRepeats && w.loops.Unswitch(w.fn.Graph); i++ {
		w.tidy()
		w.hoistLoads()
		w.tidy()
	}
}

func (w *worker) vectorizeLoops() {
	if features := w.features(); features.OffersVectors() {
		w.vectorizer.Run(w.fn, features, w.unit.hidden)
	}
}

func (w *worker) legalize() error {
	features := w.features()
	err := w.legalizer.Run(w.fn, features)
	if err == nil && features.Has(cpu.NoSSE) {
		legalize.FloatsAsBits(w.fn.Graph)
	}
	return err
}

func (w *worker) selectInstructions() {
	w.selector.CalledOnly = w.unit.calledOnly
	w.machine = w.selector.Select(w.fn, &w.schedule, w.features())
}

func (o *Options) allocation() regalloc.Options {
	return regalloc.Options{Stress: o.Stress, Verify: o.Verify, Fast: o.Level == 0}
}

func (w *worker) emit() error {
	options := x86.Options{
		CPU: w.features(), File: &w.unit.Module.File, Symbol: w.fn.Symbol, Guard: w.unit.guard,
		Bytes: w.options.Bytes, Assembly: w.options.Assembly, Quick: w.options.Level == 0,
	}
	if w.options.Annotate != nil {
		w.options.Annotate(w.fn, &options)
	}
	code, err := w.emitter.Emit(w.machine, options)
	w.unit.code[w.index] = code
	if barred, ok := errors.AsType[*x86.BarredError](err); ok {
		return &diag.Error{Line: int(max(barred.Line, 1)), Column: 1, Message: barred.Error()}
	}
	return err
}
