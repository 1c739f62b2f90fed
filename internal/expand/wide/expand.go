// Package wide gives a Pablo program the kernel ABI, and expands its wide values into ordinary nodes.
//
// It needs a module whose one function takes and returns values of the kernel's width. Over 64
// bits those may only be added, shifted left, combined bit by bit, tested for zero and merged by
// phis. A narrow program keeps its integers, which package legalize then splits into words. Any
// other becomes passes: vector loops that each do all they can in one sweep over memory.
package wide

import (
	"encoding/binary"
	"fmt"

	"pablo/graph"
	"pablo/internal/expand/logic"
	"pablo/internal/ir/module"
	"pablo/internal/obj"
	"pablo/internal/target/cpu"
	"pablo/sched"
)

// Options say what to make of a kernel.
type Options struct {
	CPU      cpu.Features
	Optimize bool
	Hasty    bool                            // the code may run too briefly to pay for a search for small logic
	Folder   func(*graph.Graph) graph.Folder // for the new nodes; may be nil

	// Piece, if set, asks for a streaming kernel, as package kernel describes it, that takes up to
	// that many positions at a time. It is a multiple of 512.
	Piece int64
	// Program is what FindStreaming gave. A Piece needs it.
	Program *Streaming
}

const (
	// maxScratch is half of what a process can address.
	maxScratch = 1 << 46

	// A Piece, and scratch memory, come in whole vectors of the largest size.
	maxVectorBytes = 64

	// expansion is the rule that makes a kernel's nodes, as the HTML page names it.
	expansion = "expand wide values"

	// readOnly is the slice of the inputs and tables. Nothing writes it, so its loads move freely.
	readOnly graph.Slice = 1
)

// Expand rewrites the module's kernel, and defines the symbol for its scratch size.
func Expand(m *module.Module, o Options) error {
	f, k := m.Functions[0], m.Kernel
	if o.Piece != 0 && (o.Piece < 0 || o.Piece%(8*maxVectorBytes) != 0 || o.Program == nil) {
		return fmt.Errorf("%s cannot be computed in pieces of %d bits", k.Name, o.Piece)
	}
	f.Graph.Folder = nil
	f.Graph.Because(expansion)
	if o.shouldStraighten(f.Graph) {
		f.Graph = straighten(f, o)
	}
	var s sched.Schedule
	s.Place(f.Graph)
	if o.Piece == 0 && prefersWords(f.Graph, &s, k.Width, o.CPU) {
		keepInWords(f.Graph, s.Live, k, o)
	} else {
		narrow(f.Graph, s.Live, k.Width)
		s.Place(f.Graph)
		f.Graph = emit(makePlan(f.Graph, &s), o)
	}
	if k.ScratchSize > maxScratch {
		return fmt.Errorf("at width %d, %s needs %d GiB of scratch memory; the limit is %d GiB",
			k.Width, k.Name, k.ScratchSize>>30, maxScratch>>30)
	}
	pointer, word := graph.Param{Type: graph.Ptr}, graph.Param{Type: graph.I64}
	if o.Piece != 0 {
		params := []graph.Param{pointer, pointer, pointer, pointer, word, word}
		k.Width, f.Signature = o.Piece, &graph.Signature{Params: params, Results: []graph.Param{word}}
		return nil
	}
	f.Signature = &graph.Signature{Params: []graph.Param{pointer, pointer, pointer}}
	size := constantData(k.Name+"_scratch_size", binary.LittleEndian.AppendUint64(nil, uint64(k.ScratchSize)))
	size.Linkage, size.Align = obj.External, 8
	m.Add(size)
	return nil
}

// pointerParam makes a parameter of the kernel ABI.
func pointerParam(g *graph.Graph, index int) graph.Node {
	param := g.Param(index, graph.Ptr)
	g.SetName(param, [...]string{"in", "out", "scratch", "state"}[index])
	return param
}

func isShift(op graph.Op) bool { return op == graph.Shl || op == graph.ShlOrZero }

func constantData(name string, bytes []byte) obj.Symbol {
	return obj.Symbol{
		Name: name, Linkage: obj.Private, Defined: true, ReadOnly: true,
		Align: maxVectorBytes, Size: int64(len(bytes)), Chunks: []obj.Chunk{{Bytes: bytes}},
	}
}

// simplify searches harder for small character classes if the streams are long.
func simplify(g *graph.Graph, network *logic.Network, roots []logic.Signal, t logic.Target, o Options) {
	switch {
	case o.Hasty:
	case module.Of(g).Kernel.Width > 1<<16:
		t.Effort = 16
	default:
		t.Effort = 2
	}
	if o.Optimize && g.Permit("simplify the logic network") {
		network.Simplify(roots, t)
	}
}
