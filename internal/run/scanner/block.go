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
//	progress, a total for each output, the plans' scores, the partial tile, the stretches,
//	what a sifter needs, the inputs, the outputs, the kernel's state, a copy of that, and its scratch memory
//
// At the start of a text the progress, the totals and the state's carries are zero. The scores change no
// result, and may be left from another text. The last three parts grow with the room for lists. The others,
// and the state, then move to a larger block.
type layout struct {
	kernel.Layout
	scores, tile, stretches, origins, sifted, in, out, state int64 // offsets
}

// progress counts positions in the kernel's streams, which outputs with a delay lag behind.
type progress struct {
	taken    int64 // the length of the text so far
	done     int64 // the whole tiles that the state is past
	reported int64
	finished int64 // whether the text has ended and all is reported

	found    int64 // how many stretches the last step left
	gathered int64 // how many words it sifted out

	used      int64 // bytes of the state, or zero for only its carries
	doublings int64 // of the room for lists
}

// A stretch is what the last step found of an output.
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

func (p *Program) layout() layout {
	l, outputs := layout{Layout: p.Kernel.Layout()}, int64(len(p.Text.Outputs))
	end := progressSize + 8*outputs
	reserve := func(size int64) int64 {
		start := obj.AlignUp(end, kernel.ScratchAlign)
		end = start + size
		return start
	}
	if p.skipping == nil {
		l.tile, l.stretches = reserve(tileBytes), reserve(outputs*stretchSize)
		l.scores = l.tile
	} else {
		l.scores, l.tile = reserve(8*int64(len(p.skipping.finder.plans))), reserve(tileBytes)
		// Words without a bit, or leads, lie between an output's stretches.
		l.stretches = reserve(outputs * (pieceWords/2 + 1) * stretchSize)
		l.origins, l.sifted = reserve(8*pieceWords), reserve(pieceBytes)
	}
	l.in, l.out, l.state = reserve(int64(len(p.inputs))*streamBytes), reserve(outputs*streamBytes), reserve(0)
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
	progressCells struct{ taken, done, reported, finished, found, gathered, used, doublings cell }
	stretchCells  struct{ output, offset, at, count cell }
)

func (r *routine) progress(block graph.Node) progressCells {
	var p progress
	return progressCells{
		r.field(block, unsafe.Offsetof(p.taken)), r.field(block, unsafe.Offsetof(p.done)),
		r.field(block, unsafe.Offsetof(p.reported)), r.field(block, unsafe.Offsetof(p.finished)),
		r.field(block, unsafe.Offsetof(p.found)), r.field(block, unsafe.Offsetof(p.gathered)),
		r.field(block, unsafe.Offsetof(p.used)), r.field(block, unsafe.Offsetof(p.doublings)),
	}
}

// total is the value so far of an output that is a number.
func (r *routine) total(block, output graph.Node) cell {
	return r.at(r.Offset(block, progressSize), r.times(output, 8))
}

func (r *routine) stretch(l layout, block, index graph.Node) stretchCells {
	var s stretch
	at := r.Offset(r.past(block, r.times(index, stretchSize)), l.stretches)
	return stretchCells{
		r.field(at, unsafe.Offsetof(s.output)), r.field(at, unsafe.Offsetof(s.offset)),
		r.field(at, unsafe.Offsetof(s.at)), r.field(at, unsafe.Offsetof(s.count)),
	}
}
