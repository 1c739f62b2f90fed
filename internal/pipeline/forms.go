package pipeline

import (
	"fmt"
	"math/bits"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
)

// traits are facts about a function that decide which passes it gets.
type traits uint16

const (
	// returnsTwice: it calls setjmp or the like, after which memory changes on a path that the graph does not show.
	returnsTwice traits = 1 << iota
	pabloProgram        // it is a Pablo program
	wideValues          // it is one of more than 64 bits, whose loops are for "expand" to shape
	queries             // its module has an ObjectSize or an IsConstant
	unoptimized         // the level is 0
	looping             // it has a loop
	handling            // it catches exceptions, or cleans up after them
	fastMath            // it has fast-math flags
	small               // its size matters more than its speed
	smallest            // and much more
)

// has reports whether the function at hand has any of the given traits.
func (w *worker) has(asked traits) bool { return w.traits(asked) != 0 }

// traits finds those of the function that are asked for.
func (w *worker) traits(asked traits) (found traits) {
	m := w.unit.Module
	for bit, holds := range [...]bool{
		w.fn.Attrs&graph.CallsReturnsTwice != 0,
		m.Kernel != nil,
		m.Kernel != nil && m.Kernel.Width > 64,
		m.HasQueries,
		w.options.Level == 0,
		asked&looping != 0 && w.hasLoops(),
		w.fn.Personality != 0,
		w.fn.FastMath,
		w.fn.Thrift >= module.Small,
		w.fn.Thrift == module.Smallest,
	} {
		if holds {
			found |= 1 << bit
		}
	}
	return found & asked
}

// hasLoops remembers a no for the rest of a stage, since no pass that asks follows one that makes a first loop.
func (w *worker) hasLoops() bool {
	if !w.straight {
		w.schedule.FindBlocks(w.fn.Graph)
		w.straight = len(w.schedule.Loops) == 1
	}
	return !w.straight
}

// forms are states of a function that passes rely on.
type forms uint16

const (
	swept         forms = 1 << iota // all its control can be reached
	oneChain                        // all its memory is in slice 0
	noSigmas                        // it is in plain SSA form
	noMarkers                       // it has no LifeStart or LifeEnd
	noQueries                       // nor an ObjectSize or IsConstant
	noMacros                        // nor a macro, such as a SafePoint
	noPoisonTests                   // no branch is on poison, so a branch's way is a fact about its operands
	scheduled                       // the worker has its Schedule
	selected                        // and its machine IR

	graphForms = noPoisonTests - 1 // those that show in the graph
)

// String names the first form.
func (f forms) String() string {
	return [...]string{
		"swept", "on one chain of memory", "free of sigmas", "free of lifetime markers", "free of queries",
		"free of macros", "free of branches on poison", "scheduled", "selected",
	}[bits.TrailingZeros16(uint16(f))]
}

// formsOf looks at every node.
func formsOf(g *graph.Graph) forms {
	have, unreached := graphForms, 0
	for n := range graph.Node(g.Len()) {
		if g.Op(n) != graph.Dead && g.IsControl(n) {
			unreached++
		}
	}
	for _, n := range g.Live() {
		switch op := g.Op(n); {
		case op == graph.Sigma:
			have &^= noSigmas
		case ir.IsLifeMarker(op):
			have &^= noMarkers
		case op == ir.ObjectSize || op == ir.IsConstant:
			have &^= noQueries
		case ir.IsMacro(op):
			have &^= noMacros
		case op == graph.MergeMem || ir.SliceOf(g, n) != 0:
			have &^= oneChain
		}
		if g.IsControl(n) {
			unreached--
		}
	}
	if unreached > 0 {
		have &^= swept
	}
	return have
}

// checkForms holds a pass to its row of the table, given the forms before it.
func (p *pass) checkForms(before, after forms) error {
	if missing := p.needs &^ before; missing != 0 {
		return fmt.Errorf("it needs a function that is %v", missing)
	}
	if missing := (before&^p.ends | p.leaves) &^ after; missing != 0 {
		return fmt.Errorf("it must leave the function %v", missing)
	}
	return nil
}
