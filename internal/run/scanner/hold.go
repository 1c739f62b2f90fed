package scanner

import (
	"pablo/graph"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
)

// MinWidth is what a shorter text is padded to, for a program that sees it whole.
const MinWidth = 64

// holding is the method for a program that cannot stream. It keeps the text until the close.
func (p *Program) holding(m *module.Module) method {
	whole, arithmetic := layOutWhole(p.Source), defineArithmetic(m, p.options.Name, p.options.CPU)
	run := define(m, p.options.Name+".kernel", obj.Internal, signature(graph.Void, words(3)...), func(r *routine) {
		whole.build(r, arithmetic)
	})
	start := func(h handle) {
		h.capacity.set(h.word(BlockBytes))
		h.buffer.set(h.library("malloc", graph.Ptr, h.word(BlockBytes)))
	}
	return method{start, p.defineFeed(m, func(h handle, bytes, length, isLast graph.Node) {
		h.either(h.isSet(isLast), func() { p.scanHeld(h, whole, run) }, func() { h.hold(bytes, length) })
	})}
}

// hold appends to the text. Its capacity stays a multiple of BlockBytes.
func (h handle) hold(bytes, more graph.Node) {
	before, length := h.length.get(), h.length.add(more)
	h.when(h.Compare(graph.Ugt, length, h.capacity.get()), func() {
		capacity := h.roundUp(h.sum(length, h.over(length, 2)), BlockBytes)
		h.buffer.set(h.need(h.library("realloc", graph.Ptr, h.buffer.get(), capacity)))
		h.capacity.set(capacity)
	})
	h.copyBytes(h.past(h.buffer.get(), before), bytes, more)
}

// scanHeld runs the program and reports its outputs. The values take the text's place as the buffer.
func (p *Program) scanHeld(h handle, whole *wholeProgram, run callee) {
	text, length := h.buffer.get(), h.length.get()
	width := h.most(length, h.word(MinWidth))
	padded := h.roundUp(width, BlockBytes)
	stride := h.over(padded, 8)
	values := h.need(h.allocate(h.times(stride, whole.slots)))
	h.clearBytes(h.past(text, length), h.minus(padded, length))
	h.lanes(p.options.CPU).makeInputs(p.Text.Inputs, text, padded, values, stride)
	h.library("free", graph.Void, text)
	h.buffer.set(values)

	h.call(run, width, values, stride)
	var slots []int64
	for _, v := range whole.Outputs {
		slots = append(slots, whole.slotOf[v])
	}
	h.when(h.isSet(length), func() {
		h.count(h.word(int64(len(slots))), 1, func(output graph.Node) {
			words := h.past(values, h.Binary(graph.Mul, stride, h.lookUp(p.options.Name+".outputs", slots, output)))
			h.clearAbove(words, length)
			h.tell(output, h.word(0), words, h.overUp(length, 64))
		})
	})
}
