package pipeline

import (
	"pablo/internal/base/diag"
	"pablo/internal/expand/wide"
	"pablo/internal/run/kernel"
)

// WhyNotStream gives the place and the reason that keep a kernel from streaming, or nil if it
// streams. The unit has the option Piece, and the largest width. Compile fails with the same error.
func (u *Unit) WhyNotStream() *diag.Error {
	if wide.Streams(u.Module) {
		return nil
	}
	return &diag.Error{File: u.file, Line: 1, Column: 1, Message: "a branch or a shift needs the whole text"}
}

// Layout is the memory that a compiled streaming kernel needs.
func (u *Unit) Layout() kernel.Layout {
	k := u.Module.Kernel
	return kernel.Layout{StateSize: k.StateSize, ScratchSize: k.ScratchSize, ListBuffers: k.ListBuffers}
}
