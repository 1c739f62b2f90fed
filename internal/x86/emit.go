package x86

import (
	"pablo/internal/cpu"
	"pablo/internal/mir"
	"pablo/internal/obj"
)

// Options say how to emit a function.
type Options struct {
	CPU      cpu.Features
	File     *obj.File    // names the symbols; it is only read
	Symbol   obj.SymbolID // the function's own, which keeps its labels apart from others'
	Bytes    bool         // fill Code.Bytes, Relocs and CFI
	Assembly bool         // fill Code.Assembly
	Quick    bool         // skip the peepholes and the alignment of loops

	// Comment, if set, gives a comment for an instruction's first line of assembly, or "".
	Comment func(line, node int32) string
	// Listing, if set, is given each line of assembly. The text is valid only during the call.
	Listing func(text []byte, line, node int32)
}

var _ mir.Func
