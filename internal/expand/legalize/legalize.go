// Package legalize rewrites what instruction selection cannot take into nodes that it can.
//
// It needs a valid graph without Sigmas, and leaves one in which the machine supports every
// live node. Arguments and results first take the form in which they pass. Vectors are cut into
// registers or lanes. Then costly operations become simpler ones of the same width, and last,
// integers over 64 bits are cut into words.
// It calls no library, and uses memory only for masked accesses, so Pablo kernels share it.
package legalize

import (
	"fmt"

	"pablo/graph"
	"pablo/internal/base/diag"
	"pablo/internal/ir/module"
	"pablo/internal/target"
	"pablo/sched"
)

// MaxBits is the size of the largest integer or vector.
const MaxBits = 1 << 16

// Legalizer holds scratch state. The zero value is ready, and may be reused from function to function.
type Legalizer struct {
	g        *graph.Graph
	machine  target.Machine
	splitter splitter
	schedule sched.Schedule

	next         graph.Node // the first node that simplify has not seen
	hasWide      bool
	hasLoops     bool
	mayUseTables bool
	wideMasks    map[graph.Node]vector // what masks that are kept whole were made from
}

// Run legalizes f. It gives f a new Signature if a parameter or result is cut up.
// An error is a *diag.Error without its File.
func (l *Legalizer) Run(f *module.Function) error {
	l.mayUseTables = f.Attrs&graph.NoJumpTables == 0
	clear(l.wideMasks)
	g := f.Graph
	l.g, l.machine = g, f.Machine
	l.hasWide, l.hasLoops = false, false
	folder, position := g.Folder, g.Position
	defer func() { g.Folder, g.Position = folder, position }()
	hasVectors, err := l.survey(f)
	if err != nil || l.next == graph.None && l.machine.HasFloats() {
		return err
	}
	g.Folder = nil // which could put back together what is taken apart here
	g.Because("legalize")
	if l.next != graph.None {
		l.rewrite(f, hasVectors)
	}
	if !l.machine.HasFloats() {
		floatsAsBits(g)
	}
	return nil
}

func (l *Legalizer) rewrite(f *module.Function, hasVectors bool) {
	if hasVectors || l.hasWide {
		l.passInCarriers(f)
	}
	if hasVectors {
		l.fitToRegisters()
		l.splitter.run(f, vectors{l})
		l.next, l.hasWide = graph.StartNode, true
	}
	l.simplify()
	if l.hasLoops {
		l.insertLoops()
		l.simplify()
	}
	if l.hasWide {
		l.splitter.run(f, words{l})
		l.simplify()
	}
}

// survey finds the first node that needs work, which in most functions none does.
func (l *Legalizer) survey(f *module.Function) (hasVectors bool, err error) {
	g := l.g
	l.next = graph.None
	for n := graph.Node(g.Len() - 1); n >= graph.StartNode; n-- {
		note := func(t graph.Type) {
			if l.machine.Holds(t) {
				return
			}
			l.next, l.hasWide, hasVectors = n, l.hasWide || t.IsWide(), hasVectors || t.IsVector()
			if t.Bits() > MaxBits {
				err = l.refuse(n, fmt.Sprintf("%v has more than the limit of %d bits", t, MaxBits))
			}
		}
		op := g.Op(n)
		if signature := signatureOf(f, n); signature != nil {
			for _, params := range [...][]graph.Param{signature.Params, signature.Results} {
				for _, p := range params {
					if note(p.Type); l.passesShort(p.Type) {
						l.next, hasVectors = n, true
					}
				}
			}
		}
		if op >= graph.FirstPrivate && l.machine.Lacks(g, n) {
			return false, l.refuse(n, "this needs an extension that the function into which it was inlined lacks")
		}
		if op == graph.Dead || op == graph.Const || l.supports(n) && !l.dividesByConstant(n) {
			continue
		}
		if isOrdered(g, n, graph.OrderedLoad) && g.FindProj(n, graph.ProjValue) == graph.None {
			// A load is rewritten by way of its value, and this one must happen though nothing uses it.
			g.Position = g.PositionOf(n)
			g.Add(graph.Proj, g.Type(g.In(n, graph.InValue)), graph.ProjValue, n)
		}
		l.next, hasVectors = n, hasVectors || involves(g, n, graph.Type.IsVector)
		note(g.Type(n))
		for _, in := range g.Operands(n) {
			note(g.Type(in))
		}
	}
	return hasVectors, err
}

func (l *Legalizer) refuse(n graph.Node, message string) error {
	return &diag.Error{Line: int(l.g.LineOf(n)), Column: 1, Message: message}
}

func (l *Legalizer) supports(n graph.Node) bool { return l.machine.Supports(l.g, n) }

// involves reports whether the type of n or of an operand passes a test.
func involves(g *graph.Graph, n graph.Node, test func(graph.Type) bool) bool {
	for _, in := range g.Operands(n) {
		if test(g.Type(in)) {
			return true
		}
	}
	return test(g.Type(n))
}

// simplify rewrites the scalar operations that it has not seen yet, and those that this makes.
func (l *Legalizer) simplify() {
	g := l.g
	for ; int(l.next) < g.Len(); l.next++ {
		n := l.next
		if g.Op(n) == graph.Dead || l.supports(n) && !l.dividesByConstant(n) {
			continue
		}
		g.Position = g.PositionOf(n)
		if simpler := l.simpler(n); simpler != graph.None {
			g.Replace(n, simpler)
		}
	}
}

// simpler returns what replaces n, or None if n is gone or is left for a later step.
func (l *Legalizer) simpler(n graph.Node) graph.Node {
	g := l.g
	switch g.Op(n) {
	case graph.Switch:
		lowerSwitch(g, n, l.mayUseTables)
	case graph.Load, graph.Proj:
		if g.Type(n).IsWord() {
			return loadInPieces(g, n)
		}
	case graph.Store, graph.Ordered:
		if g.Type(g.In(n, graph.InValue)).IsWord() && !isOrdered(g, n, graph.OrderedLoad) {
			storeInPieces(g, n)
		}
	case graph.UDiv, graph.SDiv, graph.URem, graph.SRem:
		if g.Type(n).IsWide() {
			return l.wideDivision(n)
		}
		return divideByConstant(g, n)
	case graph.Mul:
		l.hasLoops = l.hasLoops || needsLoop(g, n)
	case graph.SIntToFloat, graph.UIntToFloat:
		return wideToFloat(g, n)
	case graph.FloatToSInt, graph.FloatToUInt:
		return floatToWide(g, n)
	default:
		return simplerArithmetic(g, n)
	}
	return graph.None
}
