package pipeline

import (
	"pablo/internal/base/diag"
	"pablo/internal/expand/wide"
	"pablo/internal/run/kernel"
)

// WhyNotStream gives the place and the reason that keep a kernel from streaming, or nil if it
// streams. The unit has the option Piece, and the largest width. Compile fails with the same error.
func (u *Unit) WhyNotStream() *diag.Error { return u.whyNot }

// Streaming is the kernel's program, if it streams.
func (u *Unit) Streaming() *wide.Streaming { return u.streaming }

// findStreaming looks at a kernel before the optimizer reshapes it.
func (u *Unit) findStreaming() {
	options := wide.Options{Optimize: u.options.Level > 0, Piece: u.options.Piece}
	if u.streaming, u.whyNot = wide.FindStreaming(u.Module, options); u.whyNot != nil {
		u.whyNot.File = u.file
	}
}

// Layout is the memory that a compiled streaming kernel needs.
func (u *Unit) Layout() kernel.Layout {
	k := u.Module.Kernel
	return kernel.Layout{StateSize: k.StateSize, ScratchSize: k.ScratchSize, ListBuffers: k.ListBuffers}
}
