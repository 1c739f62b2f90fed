package scanner

import (
	"unsafe"

	"pablo/graph"
	"pablo/internal/obj"
	"pablo/internal/run/kernel"
)

const (
	tileBytes = kernel.TileBits

	// pieceBytes is the most text that one step takes. Its streams stay close to the processor,
	// and the odd tile keeps them from all falling in the same sets of its cache.
	pieceBytes = 32<<10 + tileBytes

	streamBytes = pieceBytes / 8
)

// A scan's memory is one block, aligned as scratch memory is, which holds no pointer:
//
//	progress, a total and a stretch for each output, the partial tile, the inputs, the outputs,
//	in C a sifter's tray, the kernel's state, a copy of that, and its scratch memory
//
// At the start of a text the progress, the totals and the state's carries are zero. The last
// three parts grow with the room for lists. The others, and the state, then move to a larger block.
type layout struct {
	kernel.Layout
	stretches, tile, in, out, tray, state int64 // offsets
}

// progress counts positions in the kernel's streams, which outputs with a delay lag behind.
type progress struct {
	taken    int64 // the length of the text so far
	done     int64 // the whole tiles that the state is past
	reported int64
	finished int64 // whether the text has ended and all is reported

	used      int64 // bytes of the state, or zero for only its carries
	doublings int64 // of the room for lists
}

// A stretch is some of what has just been found of an output.
type stretch struct {
	output int64
	offset int64 // in the text
	at     int64 // in the block, of the words
	count  int64 // of the words; zero if there is nothing to report
}

const (
	progressSize = int64(unsafe.Sizeof(progress{}))
	stretchSize  = int64(unsafe.Sizeof(stretch{}))
)

func (p *Program) layout(trayBytes int64) layout {
	l, outputs := layout{Layout: p.Kernel.Layout()}, int64(len(p.Text.Outputs))
	l.stretches = progressSize + 8*outputs
	l.tile = obj.AlignUp(l.stretches+outputs*stretchSize, kernel.ScratchAlign)
	l.in = l.tile + tileBytes
	l.out = l.in + int64(len(p.inputs))*streamBytes
	l.tray = l.out + outputs*streamBytes
	l.state = l.tray + obj.AlignUp(trayBytes, kernel.ScratchAlign)
	return l
}

// A block's size is fixedSize, and roomSize shifted left by its doublings.
func (l layout) fixedSize() int64 {
	return l.state + 2*l.StateSize + obj.AlignUp(l.ScratchSize, kernel.ScratchAlign)
}
func (l layout) roomSize() int64  { return (2 + l.ListBuffers) * l.firstRoom() }
func (l layout) firstRoom() int64 { return min(l.ListBuffers, 1) * kernel.MinRoom }

// progressCells and stretchCells are the fields of those records, for native code.
type (
	progressCells struct{ taken, done, reported, finished, used, doublings cell }
	stretchCells  struct{ output, offset, at, count cell }
)

func (r *routine) progress(block graph.Node) progressCells {
	var p progress
	return progressCells{
		r.field(block, unsafe.Offsetof(p.taken)), r.field(block, unsafe.Offsetof(p.done)),
		r.field(block, unsafe.Offsetof(p.reported)), r.field(block, unsafe.Offsetof(p.finished)),
		r.field(block, unsafe.Offsetof(p.used)), r.field(block, unsafe.Offsetof(p.doublings)),
	}
}

// total is the value so far of an output that is a number.
func (r *routine) total(block, output graph.Node) cell {
	return r.at(r.Offset(block, progressSize), r.times(output, 8))
}

func (r *routine) stretch(list, index graph.Node) stretchCells {
	var s stretch
	at := r.past(list, r.times(index, stretchSize))
	return stretchCells{
		r.field(at, unsafe.Offsetof(s.output)), r.field(at, unsafe.Offsetof(s.offset)),
		r.field(at, unsafe.Offsetof(s.at)), r.field(at, unsafe.Offsetof(s.count)),
	}
}

func (s stretchCells) set(output, offset, at, count graph.Node) {
	s.output.set(output)
	s.offset.set(offset)
	s.at.set(at)
	s.count.set(count)
}
