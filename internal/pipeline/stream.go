package pipeline

import (
	"pablo/internal/base/diag"
	"pablo/internal/expand/stream"
	"pablo/internal/expand/wide"
	"pablo/internal/run/kernel"
)

// WhyNotStream gives the place and the reason that keep a kernel from streaming, or nil if it
// streams. The unit has the option Piece, and the largest width. Compile fails with the same error.
func (u *Unit) WhyNotStream() *diag.Error { return u.whyNot }

// findStreaming looks at a kernel before the optimizer reshapes it. At a fixed width, to stream is
// an optimization, and one that would lose the safepoints of the kernel's loops.
func (u *Unit) findStreaming() {
	o, m := &u.options, u.Module
	if o.Piece == 0 && (o.Level == 0 || o.Width < stream.MinWidth || m.Runtime != 0) {
		return
	}
	wanted := stream.Options{AnyWidth: o.Piece != 0, Guards: o.Level > 0 && o.Width >= wide.MinGuardedWidth}
	if u.streaming, u.whyNot = stream.Analyze(m, wanted); u.whyNot != nil {
		u.whyNot.File = u.file
	}
}

// Layout is the memory that a compiled streaming kernel needs.
func (u *Unit) Layout() kernel.Layout {
	k := u.Module.Kernel
	return kernel.Layout{StateSize: k.StateSize, ScratchSize: k.ScratchSize, ListBuffers: k.ListBuffers}
}
