package lower

import (
	"cmp"
	"slices"

	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/ir/module"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// defaultBufferSize is LLVM's.
const defaultBufferSize = 8

// harden gives the frame what the function asks for, once all its instructions are selected.
func (s *Selector) harden() {
	frame, m := x86.FrameOf(&s.f), s.fn.Module
	frame.ProbeSize = s.fn.Hardening.ProbeSize
	calledOnly := s.CalledOnly != nil && s.CalledOnly[s.fn.Symbol]
	frame.LandingMark = m.TracksBranches && s.fn.Attrs&graph.NoLandingMark == 0 && !calledOnly
	if s.fn.Hardening.Protector != module.ProtectNone && s.exposeObjects() && s.hasOp(x86.RET, x86.TAILCALL) {
		frame.OnSmash = m.Library[x86.SmashHandler]
	}
	if s.fn.Attrs&graph.NonLeafFramePointer != 0 {
		frame.Pointer = frame.Pointer || frame.OnSmash != 0 || slices.ContainsFunc(s.code, x86.MakesCall)
	}
}

func (s *Selector) hasOp(ops ...mir.Op) bool {
	return slices.ContainsFunc(s.code, func(inst mir.Inst) bool { return slices.Contains(ops, inst.Op) })
}

// exposeObjects ranks the objects that are left in the frame, and reports whether it needs a canary.
func (s *Selector) exposeObjects() bool {
	needed := s.fn.Hardening.Protector == module.ProtectAll || s.hasOp(x86.ALLOCA)
	for n := range graph.Node(s.g.Len()) {
		if s.g.Op(n) != graph.Local {
			continue
		}
		if a := s.frame.locals[s.g.Aux(n)]; a.Space == x86.Object {
			object := &x86.FrameOf(&s.f).Objects[a.Ref]
			object.Exposure = max(object.Exposure, s.exposure(n))
			needed = needed || object.Exposure != x86.Unexposed
		}
	}
	return needed
}

func (s *Selector) exposure(local graph.Node) x86.Exposure {
	object, asked := s.g.Locals[s.g.Aux(local)], s.fn.Hardening
	large := cmp.Or(asked.BufferSize, defaultBufferSize)
	switch {
	case object.ByteArray >= large:
		return x86.LargeArray
	case asked.Protector < module.ProtectStrong:
	case object.HasArray && object.Size >= large:
		return x86.LargeArray
	case object.HasArray:
		return x86.SmallArray
	case isAddressTaken(s.g, local, object.Size):
		return x86.AddressTaken
	}
	return x86.Unexposed
}

// isAddressTaken reports whether anything is done with an object but to access it within its size.
func isAddressTaken(g *graph.Graph, local graph.Node, size int64) bool {
	type pointer struct {
		node graph.Node
		room int64
	}
	for pointers := []pointer{{local, size}}; len(pointers) > 0; {
		p := dense.Pop(&pointers)
		for user, i := range g.Uses(p.node) {
			if g.Op(user) == graph.AddPtr && i == 1 {
				offset, constant := g.Int(g.Right(user))
				if !constant || offset < 0 || offset > p.room {
					return true
				}
				pointers = append(pointers, pointer{user, p.room - offset})
			} else if bytes, known := accessedBytes(g, user, i); !known || bytes > uint64(p.room) {
				return true
			}
		}
	}
	return false
}

// accessedBytes is how much n reads or writes at its ith input, if that is all that it does with it.
func accessedBytes(g *graph.Graph, n graph.Node, i int) (bytes uint64, known bool) {
	switch op := g.Op(n); {
	case op == graph.Load:
		return uint64(g.Type(n).Bytes()), true
	case op == graph.Store && i == graph.InAddress:
		return uint64(g.Type(g.In(n, graph.InValue)).Bytes()), true
	case op == graph.MemSet && i == graph.InAddress, op == graph.MemCopy && i <= graph.InValue:
		return g.Uint(g.In(n, graph.InValue+1))
	}
	return 0, false
}
