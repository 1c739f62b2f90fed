package pipeline

import (
	"pablo/internal/opt/branches"
	"pablo/internal/opt/calls"
	"pablo/internal/opt/floats"
	"pablo/lower"
)

// A pass works on the worker's current function. If it changes the graph, value numbering follows.
type pass struct {
	name  string
	level int // the lowest -O level that runs it; at 0 it cannot be turned off
	run   func(*worker) error

	// It leaves a function alone unless that has all the traits of only, and none of skips.
	only, skips traits
	// The forms that the graph must have, those that it has afterwards, and those that it may lose.
	// It keeps all others. --verify checks those that show in the graph, and a test the order of the rows.
	needs, leaves, ends forms

	then   []string // passes that run again each time that it changes the graph
	repeat bool     // it runs until it changes nothing, up to maxRounds times
	with   string   // a pass without which it is left out
	raw    bool     // no value numbering follows it

	unseen bool // in a plan, it comes after Options.StopAfter, and runs only for the sake of callers
}

// Splitting one object can reveal that another's address goes nowhere, and so on.
// The same holds of loops within loops, and of calls through pointers.
const maxRounds = 3

// A stage takes every function through its passes. Between stages, what nothing refers to is dropped.
type stage = []pass

// The stages, in order.
const (
	reading     = iota // needs no other function
	simplifying        // callees before their callers, so what is inlined is already small
	deciding           // on what is left once inlining is over
	finishing          // follows at once unless there were queries, whose answers can free more functions
	stageCount
)

var stages = [stageCount]stage{
	reading: {
		{name: "parse", run: (*worker).parse, raw: true},
		{name: "gvn", level: 1, leaves: swept, run: does(func(w *worker) { w.tidy() })},
	},

	simplifying: {
		{name: "alwaysinline", only: unoptimized, needs: oneChain, ends: noQueries | noMarkers | noMacros,
			repeat: true, run: does((*worker).inline)},
		{name: "inline", level: 1, needs: swept | oneChain, ends: noQueries | noMarkers | noMacros,
			repeat: true, run: does((*worker).inline)},
		{name: "split", level: 1, skips: returnsTwice, needs: swept | oneChain,
			repeat: true, run: does(func(w *worker) { w.memory.Split(w.fn) })},
		{name: "constants", level: 1, needs: swept,
			run: does(func(w *worker) { w.gvn.Propagate(w.fn.Graph) })},
		{name: "sizes", level: 1, only: queries, needs: swept, then: []string{"split"},
			run: does(func(w *worker) { calls.AnswerSizes(w.fn, false) })},
		{name: "builtins", level: 1, needs: swept | oneChain, then: []string{"split"},
			run: does(func(w *worker) { calls.ExpandBuiltins(w.fn) })},
		{name: "loads", level: 1, skips: returnsTwice, needs: swept,
			run: does(func(w *worker) { w.memory.Forward(w.fn) })},
		// A callee that went through memory may be known by now.
		{name: "devirtualize", level: 2, with: "inline", needs: swept | oneChain, ends: noQueries | noMarkers | noMacros,
			then: []string{"split", "loads"}, run: does((*worker).inline)},
		{name: "escape", level: 1, needs: swept | oneChain, then: []string{"split"},
			repeat: true, run: does(func(w *worker) { w.macros.Eliminate(w.fn.Graph) })},
		{name: "thread", level: 2, skips: smallest, needs: swept | noSigmas,
			run: does(func(w *worker) { w.threader.Run(w.fn.Graph) })},
		{name: "selects", level: 1, needs: swept,
			run: does(func(w *worker) { w.selects.Run(w.fn.Graph) })},
		{name: "recursion", level: 2, skips: returnsTwice, needs: swept | oneChain,
			run: does(func(w *worker) { calls.LoopRecursion(w.fn) })},
		{name: "summarize", needs: oneChain,
			run: does(func(w *worker) { w.inliner.Summarize(w.unit.plan, w.index) })},
	},

	deciding: {
		{name: "ssi", level: 2, with: "ranges", needs: swept | noSigmas | noPoisonTests, ends: noSigmas,
			raw: true, run: does((*worker).findRanges)},
		{name: "ranges", level: 2, with: "ssi", leaves: noSigmas, then: []string{"builtins"},
			run: does(func(w *worker) { w.ranges.Simplify(w.fn.Graph) })},
		{name: "flatten", level: 2, needs: swept | noSigmas, then: []string{"builtins"},
			run: does(func(w *worker) { w.selects.Run(w.fn.Graph) })},
		{name: "unroll", level: 2, only: looping, skips: wideValues, needs: swept | noSigmas | oneChain,
			then:   []string{"split", "builtins"},
			repeat: true, run: does(func(w *worker) { w.loops.Unroll(w.fn.Graph) })},
		{name: "queries", only: queries, needs: noSigmas | oneChain, leaves: noQueries,
			then: []string{"split", "loads"}, run: does((*worker).answerQueries)},
	},

	finishing: {
		{name: "exceptions", only: handling, run: does(func(w *worker) { calls.SettleExceptions(w.fn) })},
		{name: "frame", needs: oneChain, leaves: noMarkers,
			run: does(func(w *worker) { w.memory.ShareSlots(w.fn, !w.has(returnsTwice)) })},
		{name: "slices", level: 2, skips: returnsTwice, needs: swept | oneChain | noMarkers, ends: oneChain,
			run: does(func(w *worker) { w.memory.Slice(w.fn) })},
		{name: "rotate", level: 2, only: looping, skips: wideValues | smallest, needs: swept | noSigmas,
			run: does(func(w *worker) { w.loops.Rotate(w.fn.Graph) })},
		{name: "induction", level: 2, only: looping, skips: wideValues, needs: swept | noSigmas,
			run: does(func(w *worker) { w.loops.SimplifyInduction(w.fn.Graph) })},
		{name: "hoist", level: 2, only: looping, skips: wideValues | returnsTwice, needs: swept,
			run: does(func(w *worker) { w.loops.GiveEntries(w.fn.Graph); w.memory.Forward(w.fn) })},
		// A load that was under a branch may now be sure to run.
		{name: "unswitch", level: 2, only: looping, skips: wideValues | small, needs: swept | noSigmas,
			ends: noPoisonTests, then: []string{"hoist"},
			repeat: true, run: does(func(w *worker) { w.loops.Unswitch(w.fn.Graph) })},
		{name: "floats", level: 1, only: fastMath, needs: swept,
			run: does(func(w *worker) { floats.Relax(w.fn, &w.schedule) })},
		{name: "strips", level: 2, only: looping, skips: wideValues, needs: swept | noSigmas,
			run: does(func(w *worker) { w.macros.MineStrips(w.fn.Graph) })},
		{name: "words", level: 2, with: "vectorize", only: looping, skips: pabloProgram | returnsTwice | small,
			needs: swept, run: does(func(w *worker) { w.memory.CombineWords(w.fn) })},
		{name: "vectorize", level: 2, only: looping, skips: pabloProgram | returnsTwice | small,
			needs: swept | noMarkers, ends: noPoisonTests,
			run: does(func(w *worker) { w.vectorizer.Run(w.fn, w.unit.hidden) })},
		{name: "filters", level: 2, only: looping | fastMath, skips: returnsTwice | small, needs: swept,
			run: does(func(w *worker) { w.selects.RunOnFilters(w.fn.Graph) })},
		{name: "carry", level: 2, only: looping, skips: wideValues | returnsTwice, needs: swept,
			run: does(func(w *worker) { w.loops.Carry(w.fn.Graph) })},
		{name: "addresses", level: 2, only: looping, skips: wideValues, needs: swept,
			run: does(func(w *worker) { w.loops.SplitAddresses(w.fn.Graph) })},
		{name: "safepoints", level: 2, needs: swept | noSigmas,
			run: does(func(w *worker) { w.macros.Thin(w.fn.Graph) })},
		{name: "stores", level: 1, skips: returnsTwice, needs: swept,
			run: does(func(w *worker) { w.memory.RemoveDeadStores(w.fn) })},
		{name: "pack", level: 2, skips: pabloProgram | returnsTwice, needs: swept | noMarkers,
			run: does(func(w *worker) { w.packer.Run(w.fn, w.unit.hidden) })},
		{name: "combine", level: 2, skips: returnsTwice, needs: swept,
			run: does(func(w *worker) { w.memory.Combine(w.fn) })},
		{name: "lookups", level: 2, needs: swept,
			run: does(func(w *worker) { branches.SkipLookups(w.fn) })},
		{name: "optimize", needs: noSigmas | noMarkers | noQueries, run: (*worker).reportCalls},

		{name: "macros", leaves: noMacros,
			run: does(func(w *worker) { w.macros.Expand(w.fn.Graph) })},
		{name: "expand", only: pabloProgram, needs: noMacros, ends: swept | oneChain,
			raw: true, run: (*worker).expandKernel},
		{name: "legalize", needs: noMacros | noQueries, leaves: swept,
			run: func(w *worker) error { return w.legalizer.Run(w.fn) }},
		{name: "branches", level: 1, needs: swept, ends: noPoisonTests,
			run: does(func(w *worker) { lower.Prepare(&w.fn.Function) })},
		{name: "sched", needs: swept, leaves: scheduled,
			raw: true, run: does(func(w *worker) { w.schedule.Run(w.fn.Graph) })},
		{name: "lower", needs: scheduled | noMacros | noMarkers | noQueries | noSigmas, leaves: selected,
			raw: true, run: (*worker).selectInstructions},
		{name: "regalloc", needs: selected, raw: true, run: (*worker).allocate},
		{name: "emit", needs: selected, raw: true, run: (*worker).emit},
	},
}

// does adapts a pass that cannot fail.
func does(run func(*worker)) func(*worker) error {
	return func(w *worker) error {
		run(w)
		return nil
	}
}
