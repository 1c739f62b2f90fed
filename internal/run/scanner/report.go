package scanner

import (
	"pablo/graph"
)

// An output is one of a program's, in a loop over them all.
type output struct {
	index, delay, isNumber graph.Node
	stream                 graph.Node // its offset in the block
}

// eachOutput names its tables after the function that it is in.
func (p *Program) eachOutput(r *routine, l layout, function string, body func(output)) {
	var delays, numbers []int64
	for _, output := range p.Text.Outputs {
		delays, numbers = append(delays, output.Delay), append(numbers, bit(output.Number))
	}
	name := p.options.Name + "." + function
	r.count(r.word(int64(len(delays))), 1, func(i graph.Node) {
		delay, isNumber := r.lookUp(name+".delays", delays, i), r.isSet(r.lookUp(name+".numbers", numbers, i))
		body(output{i, delay, isNumber, r.sum(r.times(i, streamBytes), r.word(l.out))})
	})
}

// report makes a stretch of each output from the bits that are new, and that stand for a position.
func (s *stepper) report(finished graph.Node) {
	positions := s.sum(s.taken, s.word(bit(s.program.Text.HasEnd)))
	s.program.eachOutput(s.routine, s.layout, "step", func(o output) {
		from := s.most(s.reported, o.delay)
		length := s.most(s.minus(s.least(s.known, s.sum(positions, o.delay)), from), s.word(0))
		at := s.sum(o.stream, s.times(s.over(s.minus(from, s.done), 64), 8))
		words, size := s.past(s.block, at), s.wordBytes(length)
		s.when(s.isSet(length), func() { s.cut(words, from, length) })
		stretch := s.stretch(s.Offset(s.block, s.stretches), o.index)
		s.either(o.isNumber, func() {
			total := s.total(s.block, o.index)
			sum := s.local(total.get())
			s.count(size, 8, func(at graph.Node) { sum.add(s.Unary(graph.Popcount, s.at(words, at).get())) })
			total.set(sum.get())
			stretch.set(o.index, s.word(0), s.minus(total.address, s.block), finished)
		}, func() { stretch.set(o.index, s.minus(from, o.delay), at, s.over(size, 8)) })
	})
}

// cut moves length bits down to the start of their first word, and clears the rest of their last.
func (s *stepper) cut(words, from, length graph.Node) {
	s.when(s.isSet(s.modulo(from, 64)), func() {
		s.count(s.wordBytes(length), 8, func(at graph.Node) {
			low, high := s.at(words, at), s.at(s.Offset(words, 8), at)
			low.set(s.funnel(graph.FunnelR, high.get(), low.get(), from))
		})
	})
	s.clearAbove(words, length)
}
