package scanner

import (
	"pablo/graph"
	"pablo/internal/expand/sieve"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
	"pablo/internal/run/kernel"
)

// To skip is to sift some of a text, to step through what was gathered as if it were the text, and to
// put the results back in their places. The step knows nothing of this.

// A tray is a sifter's memory. These are its parts' offsets.
const (
	trayLength = 0 // of the gathered text, which is whole tiles
	trayScores = 8 // by plan; zero at first, and they change no result
	// An origin is twice the number that a gathered word had in the text, and one more unless it is a lead.
	trayOrigins   = kernel.ScratchAlign
	trayText      = trayOrigins + 8*pieceWords
	trayStretches = trayText + pieceBytes

	// maxSkippingOutputs bounds the memory for stretches.
	maxSkippingOutputs = 64
)

// skipping is how a program's scanner leaves text out.
type skipping struct {
	*sieve.Sieve
	program  *Program
	finder   finder
	maxScore int64 // from which sifting does not pay
}

// findSkipping gives nil if no text is to be left out.
func (p *Program) findSkipping() *skipping {
	if p.options.Level == 0 || len(p.Text.Outputs) > maxSkippingOutputs {
		return nil
	}
	s := sieve.Find(p.Kernel.Streaming(), p.Text)
	if s == nil {
		return nil
	}
	f := chooseFinder(s.Clauses, p.options.CPU)
	// A word that is gathered costs its share of a run's branches, and a copy, on top of the program.
	gathering, whole := float64(40+35*vectorsPerWord(p.options.CPU)), p.wordCost
	maxScore := int64(wholeScore * (whole - f.wordCost(p.options.CPU)) / (whole + gathering))
	if len(f.plans) == 0 || maxScore < leastMaxScore {
		return nil
	}
	return &skipping{s, p, f, maxScore}
}

// trayBytes knows that leads, or words without a bit, lie between an output's stretches.
func (k *skipping) trayBytes() int64 {
	if k == nil {
		return 0
	}
	return trayStretches + int64(len(k.program.Text.Outputs))*(pieceWords/2+1)*stretchSize
}

// defineScatter builds scatter(block, tray, span), for after the step through what a sifting of span
// bytes gathered. It moves the scan on by what was left out, takes the leads' bits out of the totals, and
// returns how many stretches it has left in the tray.
func (k *skipping) defineScatter(m *module.Module, l layout, linkage obj.Linkage) callee {
	return define(m, k.program.options.Name+".scatter", linkage, signature(graph.I64, words(3)...), func(r *routine) {
		block, tray, found := r.params[0], r.params[1], r.local(r.word(0))
		progress, length, list := r.progress(block), r.field(tray, trayLength).get(), r.Offset(tray, trayStretches)
		start := r.minus(progress.done.get(), length)
		for _, position := range []cell{progress.taken, progress.done, progress.reported} {
			position.set(r.sum(start, r.params[2]))
		}
		k.program.eachOutput(r, l, "scatter", func(o output) {
			lastEnd := r.local(r.word(-1))
			r.count(r.over(length, 8), 8, func(at graph.Node) {
				origin, where := r.at(r.Offset(tray, trayOrigins), at).get(), r.sum(o.stream, at)
				bits, isLead := r.at(block, where).get(), r.isZero(r.modulo(origin, 2))
				r.when(r.both(o.isNumber, isLead), func() {
					r.total(block, o.index).add(r.minus(r.word(0), r.Unary(graph.Popcount, bits)))
				})
				r.when(r.both(r.isSet(bits), r.Not(r.Binary(graph.Or, o.isNumber, isLead))), func() {
					r.when(r.Compare(graph.Ne, at, lastEnd.get()), func() {
						position := r.sum(start, r.times(r.over(origin, 2), wordBytes))
						r.stretch(list, found.get()).set(o.index, r.minus(position, o.delay), where, r.word(0))
						found.add(r.word(1))
					})
					r.stretch(list, r.sum(found.get(), r.word(-1))).count.add(r.word(1))
					lastEnd.set(r.sum(at, r.word(8)))
				})
			})
		})
		r.leave(found.get())
	})
}
