package memory

import (
	"math"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/analysis/alias"
	"pablo/internal/base/dense"
)

type hoisting struct {
	// firstRisk is, by loop, the rank of its first block after which an iteration may not go on:
	// one with a call, an exit or an inner loop.
	firstRisk []int32
	latches   []cfg.Block // by loop: the common dominator of its back edges' sources
}

func (o *Optimizer) findRisks() {
	s := o.Schedule
	o.firstRisk = dense.Filled(o.firstRisk, len(s.Loops), math.MaxInt32)
	o.latches = dense.Filled(o.latches, len(s.Loops), cfg.None)
	for _, b := range s.Order {
		loop, risky := s.LoopOf(b), s.Blocks[b].Last != s.Blocks[b].Head
		for _, next := range s.Succs(b) {
			risky = risky || s.LoopOf(next) != loop
			if s.IsBackEdge(b, next) {
				o.latches[s.LoopOf(next)] = s.CommonDominator(o.latches[s.LoopOf(next)], b)
			}
		}
		if risky {
			o.firstRisk[loop] = min(o.firstRisk[loop], s.Rank(b))
		}
	}
}

// canHoist reports whether a load or division may run once before a loop: either it cannot
// trap and is worth it, or the first iteration is sure to reach it.
func (o *Optimizer) canHoist(n graph.Node, loop cfg.LoopID) bool {
	g, s := o.g, o.Schedule
	header := s.Loops[loop].Header
	if loop == 0 || s.Loops[loop].Irreducible || !o.hasOneEntry(header) {
		return false
	}
	for _, in := range g.Operands(n) {
		if g.Type(in) != graph.Memory && !o.isBefore(in, header) {
			return false
		}
	}
	control := g.ControlOf(n)
	b := s.BlockOf(control)
	beforeAnyRisk := s.LoopOf(b) == loop && control == s.Blocks[b].Head && s.Rank(b) <= o.firstRisk[loop]
	cannotTrap := g.Op(n) == graph.Load && alias.IsAlwaysReadable(g, o.alias.Of(n))
	isHotter := s.Blocks[b].Freq > s.Blocks[s.Idom(header)].Freq
	return beforeAnyRisk && s.Dominates(b, o.latches[loop]) || cannotTrap && isHotter
}

func (o *Optimizer) hasOneEntry(header cfg.Block) bool {
	s := o.Schedule
	return !s.IsBackEdge(s.Preds(header)[0], header) && s.IsBackEdge(s.Preds(header)[1], header)
}

func (o *Optimizer) isBefore(n graph.Node, header cfg.Block) bool {
	b := o.earliest(n)
	return b != header && o.Schedule.Dominates(b, header)
}

// raiseGuard moves the control of an invariant load or division out of loops that
// write nothing, so that the scheduler can hoist it.
func (o *Optimizer) raiseGuard(n graph.Node) {
	g, s := o.g, o.Schedule
	for {
		loop := s.LoopOf(s.BlockOf(g.ControlOf(n)))
		header := s.Loops[loop].Header
		isOverwritten := g.Op(n) == graph.Load && !o.isBefore(g.In(n, graph.InMemory), header)
		if isOverwritten || !o.canHoist(n, loop) || !g.Permit("hoist out of a loop") {
			return
		}
		g.SetInput(n, graph.InControl, s.Blocks[s.Idom(header)].Last)
		o.early[n] = 0
		o.noteChange(n)
	}
}
