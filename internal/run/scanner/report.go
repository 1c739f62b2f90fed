package scanner

import (
	"pablo/graph"
)

// A reporter makes the stretches of one output.
type reporter struct {
	*stepper
	output, delay, isNumber graph.Node
	stream                  graph.Node // its offset in the block
}

func (s *stepper) eachOutput(body func(reporter)) {
	s.count(s.word(int64(len(s.program.Text.Outputs))), 1, func(output graph.Node) {
		stream := s.sum(s.times(output, streamBytes), s.word(s.out))
		body(reporter{s, output, s.delays.at(output), s.isSet(s.numbers.at(output)), stream})
	})
}

// describeOutputs makes the tables that eachOutput reads.
func (s *stepper) describeOutputs() {
	var delays, numbers []int64
	for _, output := range s.program.Text.Outputs {
		delays, numbers = append(delays, output.Delay), append(numbers, bit(output.Number))
	}
	s.delays, s.numbers = s.table(s.program.options.Name+".delays", delays), s.table(s.program.options.Name+".numbers", numbers)
}

// report makes a stretch of each output from the bits that are new, and that stand for a position.
func (s *stepper) report(finished graph.Node) {
	positions := s.sum(s.taken, s.word(bit(s.program.Text.HasEnd)))
	s.progress(s.block).found.set(s.word(int64(len(s.program.Text.Outputs))))
	s.eachOutput(func(r reporter) {
		from := s.most(s.reported, r.delay)
		length := s.most(s.minus(s.least(s.known, s.sum(positions, r.delay)), from), s.word(0))
		at := s.sum(r.stream, s.times(s.over(s.minus(from, s.done), 64), 8))
		words, size := s.past(s.block, at), s.wordBytes(length)
		s.when(s.isSet(length), func() { s.cut(words, from, length) })
		s.either(r.isNumber, func() {
			total := s.total(s.block, r.output)
			sum := s.local(total.get())
			s.count(size, 8, func(at graph.Node) { sum.add(s.Unary(graph.Popcount, s.at(words, at).get())) })
			total.set(sum.get())
			r.setStretch(r.output, s.word(0), s.minus(total.address, s.block), finished)
		}, func() { r.setStretch(r.output, s.minus(from, r.delay), at, s.over(size, 8)) })
	})
}

func (r reporter) setStretch(index, offset, at, count graph.Node) {
	stretch := r.stretch(r.layout, r.block, index)
	stretch.output.set(r.output)
	stretch.offset.set(offset)
	stretch.at.set(at)
	stretch.count.set(count)
}

// reportSifted makes a stretch of each series of gathered words that have bits and are no leads.
func (s *stepper) reportSifted() {
	progress, found := s.progress(s.block), s.local(s.word(0))
	s.eachOutput(func(r reporter) {
		seriesEnd := s.local(s.word(-1))
		s.count(s.times(progress.gathered.get(), 8), 8, func(at graph.Node) {
			origin, where := s.at(s.Offset(s.block, s.origins), at).get(), s.sum(r.stream, at)
			bits := s.both(s.at(s.block, where).get(), s.minus(s.word(0), s.modulo(origin, 2)))
			add := func() {
				s.either(s.Compare(graph.Eq, at, seriesEnd.get()), func() {
					s.stretch(s.layout, s.block, s.sum(found.get(), s.word(-1))).count.add(s.word(1))
				}, func() {
					position := s.sum(s.done, s.times(s.over(origin, 2), wordBytes))
					r.setStretch(found.get(), s.minus(position, r.delay), where, s.word(1))
					found.add(s.word(1))
				})
				seriesEnd.set(s.sum(at, s.word(8)))
			}
			s.when(s.isSet(bits), func() {
				s.either(r.isNumber, func() { s.total(s.block, r.output).add(s.Unary(graph.Popcount, bits)) }, add)
			})
		})
	})
	progress.found.set(found.get())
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
