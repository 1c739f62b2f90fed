package scanner

import (
	"pablo/graph"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
	"pablo/internal/run/kernel"
)

// shortOfMemory is what feed and close return once an allocation has failed.
const shortOfMemory = -1

// A handle is the scan that C holds. Its buffer is the block of a program that streams, and for
// any other the text.
type handle struct {
	*routine
	found, context   cell
	status           cell // once it is not zero, the scan has ended
	buffer           cell
	length, capacity cell // of the text
}

const handleSize = 6 * 8

func (r *routine) handle(scan graph.Node) handle {
	word := func(i uintptr) cell { return r.field(scan, 8*i) }
	return handle{r, word(0), word(1), word(2), word(3), word(4), word(5)}
}

// A method is a way to scan for C.
type method struct {
	start func(h handle) // gives a new handle its buffer, or leaves that null
	feed  callee         // handle, bytes, length, isLast; the status is zero, and it may set another
}

// CheckForC refuses a program in the kernel language that does not stream. Only Pablo IR can be held
// and run at the close.
func (p *Program) CheckForC() error {
	if p.WhyNot != nil && p.Source.Text != nil {
		return p.WhyNot
	}
	return nil
}

// ForC makes the file that defines NAME_open, NAME_feed and NAME_close. The kernel, if there is
// one, must be compiled.
func (p *Program) ForC() (*obj.File, error) {
	var m *module.Module
	var how method
	switch err := p.CheckForC(); {
	case err != nil:
		return nil, err
	case p.Kernel != nil:
		m, how = p.streaming()
	default:
		m = &module.Module{File: obj.File{Source: p.Source.File}}
		how = p.holding(m)
	}
	name := p.options.Name
	define(m, name+"_open", obj.External, signature(graph.Ptr, words(2)...), func(r *routine) {
		scan := r.library("calloc", graph.Ptr, r.word(1), r.word(handleSize))
		r.when(r.isZero(scan), func() { r.leave(scan) })
		h := r.handle(scan)
		h.found.set(r.params[0])
		h.context.set(r.params[1])
		how.start(h)
		r.when(r.isSet(h.buffer.get()), func() { r.leave(scan) })
		r.library("free", graph.Void, scan)
		r.leave(r.word(0))
	})
	feed := func(h handle, bytes, length graph.Node, isLast bool) graph.Node {
		h.when(h.isZero(h.status.get()), func() { h.call(how.feed, h.params[0], bytes, length, h.word(bit(isLast))) })
		return h.Convert(graph.Trunc, graph.I32, h.status.get())
	}
	define(m, name+"_feed", obj.External, signature(graph.I32, words(3)...), func(r *routine) {
		r.leave(feed(r.handle(r.params[0]), r.params[1], r.params[2], false))
	})
	define(m, name+"_close", obj.External, signature(graph.I32, graph.Ptr), func(r *routine) {
		scan := r.params[0]
		status := feed(r.handle(scan), scan, r.word(0), true)
		r.library("free", graph.Void, r.handle(scan).buffer.get())
		r.library("free", graph.Void, scan)
		r.leave(status)
	})
	return p.compile(m)
}

func (p *Program) defineFeed(m *module.Module, body func(h handle, bytes, length, isLast graph.Node)) callee {
	return define(m, p.options.Name+".scan", obj.Internal, signature(graph.Void, words(4)...), func(r *routine) {
		body(r.handle(r.params[0]), r.params[1], r.params[2], r.params[3])
	})
}

// endIf ends the scan with a status.
func (h handle) endIf(condition, status graph.Node) {
	h.when(condition, func() {
		h.status.set(status)
		h.leave()
	})
}

// need ends the scan if an allocation has failed.
func (h handle) need(memory graph.Node) graph.Node {
	h.endIf(h.isZero(memory), h.word(shortOfMemory))
	return memory
}

func (r *routine) allocate(size graph.Node) graph.Node {
	return r.library("aligned_alloc", graph.Ptr, r.word(kernel.ScratchAlign), size)
}

// tell gives a stretch to found, unless it is empty, and ends the scan if found says to.
func (h handle) tell(output, offset, words, count graph.Node) {
	h.when(h.isSet(count), func() {
		s := signature(graph.I32, graph.Ptr, graph.I32, graph.I64, graph.Ptr, graph.I64)
		output := h.Convert(graph.Trunc, graph.I32, output)
		answer := h.callAddress(h.found.get(), s, h.context.get(), output, offset, words, count)
		h.endIf(h.CompareConst(graph.Sgt, answer, 0), h.Convert(graph.Sext, graph.I64, answer))
	})
}

// streaming does for C what Loaded.Open and Scan.Feed do for Go.
func (p *Program) streaming() (*module.Module, method) {
	skipping := p.findSkipping()
	l := p.layout(skipping.trayBytes())
	m, step := p.withStep(l, obj.Internal)
	start := func(h handle) {
		block := h.allocate(h.word(l.fixedSize() + l.roomSize()))
		h.buffer.set(block)
		h.when(h.isSet(block), func() {
			h.clearBytes(block, h.word(l.stretches))
			h.clearBytes(h.Offset(block, l.tray), h.word(min(skipping.trayBytes(), trayOrigins)))
			h.clearBytes(h.Offset(block, l.state), h.word(l.StateSize))
		})
	}
	var sift, scatter callee
	if skipping != nil {
		sift, scatter = skipping.defineSift(m, obj.Internal), skipping.defineScatter(m, l, obj.Internal)
	}
	return m, method{start, p.defineFeed(m, func(h handle, bytes, length, isLast graph.Node) {
		taken, top := h.local(h.word(0)), h.newLabel()
		h.place(top)
		block, next, left := h.buffer.get(), h.past(bytes, taken.get()), h.minus(length, taken.get())
		stepThrough := func(bytes, length, isLast graph.Node) graph.Node {
			took := h.call(step, block, bytes, length, isLast)
			if l.ListBuffers > 0 {
				h.when(h.CompareConst(graph.Eq, took, noRoom), func() {
					h.grow(l)
					h.jump(top)
				})
			}
			return took
		}
		tellAll := func(list, count graph.Node) {
			h.count(count, 1, func(i graph.Node) {
				s := h.stretch(list, i)
				h.tell(s.output.get(), s.offset.get(), h.past(block, s.at.get()), s.count.get())
			})
		}
		if tray := h.Offset(block, l.tray); skipping != nil {
			span := h.call(sift, block, tray, next, left)
			h.when(h.isSet(span), func() {
				stepThrough(h.Offset(tray, trayText), h.field(tray, trayLength).get(), h.word(0))
				tellAll(h.Offset(tray, trayStretches), h.call(scatter, block, tray, span))
				taken.add(span)
				h.jump(top)
			})
		}
		took := stepThrough(next, left, isLast)
		tellAll(h.Offset(block, l.stretches), h.word(int64(len(p.Text.Outputs))))
		h.when(h.Compare(graph.Ne, taken.add(took), length), func() { h.jump(top) })
		h.when(h.Compare(graph.Ne, h.progress(block).finished.get(), isLast), func() { h.jump(top) })
	})}
}

func (h handle) grow(l layout) {
	block := h.buffer.get()
	progress := h.progress(block)
	room := h.Binary(graph.Shl, h.word(l.roomSize()), progress.doublings.add(h.word(1)))
	larger := h.need(h.allocate(h.sum(room, h.word(l.fixedSize()))))
	h.copyBytes(larger, block, h.sum(h.most(progress.used.get(), h.word(l.StateSize)), h.word(l.state)))
	h.library("free", graph.Void, block)
	h.buffer.set(larger)
}
