package scanner

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
)

// noRoom is the result of a step that changed nothing, and must be tried again with twice the room.
const noRoom = -1

// stepper builds step(block, bytes, length, isLast), which takes some of the next bytes of a text
// and returns how many. It leaves a stretch of each output, with all the bits that it now knows.
// A caller steps until its bytes are taken and, if they are the last, the scan is finished.
type stepper struct {
	*routine
	layout
	program *Program
	kernel  callee

	block, done, reported graph.Node // the last two as the step found them
	taken, known          graph.Node // the length of the text, and the positions that are computed, after it
}

// withStep starts a module with the compiled kernel, and adds the step function.
func (p *Program) withStep(l layout, linkage obj.Linkage) (*module.Module, callee) {
	m := &module.Module{File: p.Kernel.Module.File}
	for i := range m.Symbols {
		m.Symbols[i].Used = m.Symbols[i].Defined // the optimizer cannot see what compiled code refers to
	}
	f := p.Kernel.Module.Functions[0]
	m.Symbols[f.Symbol].Name, m.Symbols[f.Symbol].Linkage = p.options.Name+".kernel", obj.Internal
	return m, define(m, p.options.Name+".step", linkage, signature(graph.I64, words(4)...), func(r *routine) {
		s := stepper{routine: r, layout: l, program: p, kernel: callee{f.Symbol, f.Signature}}
		s.build(r.params[0], r.params[1], r.params[2], r.isSet(r.params[3]))
	})
}

func (s *stepper) build(block, bytes, length, isLast graph.Node) {
	progress := s.progress(block)
	s.block, s.done, s.reported = block, progress.done.get(), progress.reported.get()
	before := progress.taken.get()
	tiles, size, took := s.take(bytes, length, s.minus(before, s.done))
	s.taken = s.sum(before, took)

	ends := s.both(isLast, s.Compare(graph.Eq, took, length))
	knowable := s.sum(s.taken, s.Select(ends, s.word(s.program.Text.Tail()), s.word(0)))
	end := s.sum(s.done, size)
	s.known = s.least(knowable, end)
	// The last tile of a text need not be computed again, however little of it there is.
	advances := s.Binary(graph.Or, ends, s.Compare(graph.Eq, s.known, end))
	s.when(s.Compare(graph.Sgt, s.known, s.reported), func() { s.compute(tiles, size, advances) })

	finished := s.oneIf(s.both(ends, s.Compare(graph.Eq, s.known, knowable)))
	s.report(finished)
	progress.taken.set(s.taken)
	progress.done.set(s.Select(advances, end, s.done))
	progress.reported.set(s.known)
	progress.finished.set(finished)
	s.leave(took)
}

// take finds the next tiles: whole ones where they lie, or else the block's own, padded with zeros.
// That has pending bytes already, a number that is negative past the end of the text.
func (s *stepper) take(bytes, length, pending graph.Node) (tiles, size, took graph.Node) {
	own, whole := s.Offset(s.block, s.tile), s.least(s.BinaryConst(graph.And, length, -tileBytes), s.word(pieceBytes))
	pending = s.most(pending, s.word(0))
	more := s.least(length, s.minus(s.word(tileBytes), pending))
	inPlace := s.both(s.isZero(pending), s.isSet(whole))
	s.when(s.Not(inPlace), func() {
		s.when(s.isZero(pending), func() {
			vector := vectorOf(s.program.options.CPU)
			for at := int64(0); at < tileBytes; at += vector.Bytes() {
				s.Store(s.Offset(own, at), s.Const(vector, 0), wordAccess)
			}
		})
		s.copyBytes(s.past(own, pending), bytes, more)
	})
	return s.Select(inPlace, bytes, own), s.Select(inPlace, whole, s.word(tileBytes)), s.Select(inPlace, whole, more)
}

// markEnd mends the inputs that tell where the text ends, if that is not past these tiles. A text
// that goes on is marked too, since no position from there on is reported.
func (s *stepper) markEnd(size graph.Node) {
	inputs := s.program.inputs
	marks := func(in module.TextInput) bool { return in.Filling().At != in.Filling().Before }
	if !slices.ContainsFunc(inputs, marks) {
		return
	}
	end := s.minus(s.taken, s.done)
	s.when(s.Compare(graph.Slt, end, size), func() {
		s.count(s.word(tileBytes/8), 8, func(at graph.Node) {
			left := s.minus(end, s.times(at, 8))
			bit := s.Binary(graph.ShlOrZero, s.word(1), left)
			below := s.Select(s.CompareConst(graph.Slt, left, 0), s.word(0), s.sum(bit, s.word(-1)))
			for i, input := range inputs {
				if f := input.Filling(); marks(input) {
					before, atEnd := s.both(below, s.word(int64(f.Before))), s.both(bit, s.word(int64(f.At)))
					s.at(s.Offset(s.block, s.in+int64(i)*streamBytes), at).set(s.sum(before, atEnd))
				}
			}
		})
	})
}

// sliceBytes is the most text that one call of the kernel takes. Its inputs stay in the first-level
// cache, and memory delivers the next slice, which was asked for ahead, while the kernel runs.
const sliceBytes = pageBytes

// compute makes the inputs and calls the kernel. A partial tile is computed on a copy of the state,
// and again when more of it has arrived. A kernel that may run out of room needs the copy to go back to.
func (s *stepper) compute(tiles, size, advances graph.Node) {
	progress := s.progress(s.block)
	used := s.most(progress.used.get(), s.word(s.StateSize))
	room := s.Binary(graph.Shl, s.word(s.firstRoom()), progress.doublings.get())
	stateSize := s.sum(room, s.word(s.StateSize))
	state := s.Offset(s.block, s.state)
	spare := s.past(state, stateSize)
	mayFail := s.ListBuffers > 0
	if save := func() { s.copyBytes(spare, state, used) }; mayFail {
		save()
	} else {
		s.when(s.Not(advances), save)
	}
	nowUsed, in := s.local(used), s.Offset(s.block, s.in)
	s.count(size, sliceBytes, func(at graph.Node) {
		length := s.least(s.minus(size, at), s.word(sliceBytes))
		s.lanes(s.program.options.CPU).makeInputs(s.program.inputs, s.past(tiles, at), length, in, s.word(streamBytes))
		s.markEnd(size)
		nowUsed.set(s.call(s.kernel, in, s.past(s.Offset(s.block, s.out), s.over(at, 8)), s.past(spare, stateSize),
			s.Select(advances, state, spare), s.least(length, s.minus(s.minus(s.known, s.done), at)), room))
		if mayFail {
			s.when(s.isZero(nowUsed.get()), func() {
				s.when(advances, func() { s.copyBytes(state, spare, used) })
				s.leave(s.word(noRoom))
			})
		}
	})
	if mayFail {
		progress.used.set(s.Select(advances, nowUsed.get(), used))
	}
}
