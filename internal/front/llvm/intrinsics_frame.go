package llvm

import (
	"pablo/graph"
	"pablo/internal/ir/asm"
	"pablo/internal/target/x86"
	"pablo/regalloc/mir"
)

// savesAll makes its function save every register that a callee must keep, where a collector can find them.
var savesAll = &asm.Statement{Line: 1, Column: 1,
	Clobbers: []mir.Reg{x86.RBX, x86.RBP, x86.R12, x86.R13, x86.R14, x86.R15},
}

// frameIntrinsics are those with which run-time systems look at the stack.
func frameIntrinsics() map[string]*intrinsic {
	above := func(b *builder, offset int64) graph.Node {
		return b.BinaryConst(graph.Add, b.Make(graph.FrameAddress, graph.Ptr, 0, graph.None), offset)
	}
	read := single("nk", func(b *builder, c *call) graph.Node {
		if b.Is(c.args[0], int64(x86.RSP)) {
			return b.Resize(graph.Zext, c.result, b.Effect(graph.StackSave, graph.Ptr, 0))
		}
		return b.Resize(graph.Zext, c.result, above(b, 0))
	})
	write := single("vkl", func(b *builder, c *call) graph.Node {
		if !b.Is(c.args[0], int64(x86.RSP)) {
			b.p.refuseAt(c.pos, "the frame pointer cannot be assigned; use inline assembly")
		}
		return b.Effect(graph.StackRestore, graph.Void, 0, c.args[1])
	})
	read.takesMetadata, write.takesMetadata = true, true
	return map[string]*intrinsic{
		"read_register": read, "read_volatile_register": read, "write_register": write,
		"stackaddress":           effect("p", graph.StackSave, 0),
		"addressofreturnaddress": single("p", func(b *builder, _ *call) graph.Node { return above(b, 8) }),
		"eh.dwarf.cfa": single("pw", func(b *builder, c *call) graph.Node {
			return b.plus(above(b, 16), b.Convert(graph.Sext, graph.I64, c.args[0]))
		}),
		"thread.pointer": single("p", func(b *builder, c *call) graph.Node {
			return b.accessSegment(c.pos, segmentFS, graph.Ptr, b.Const(graph.Ptr, 0), graph.None)
		}),
		"eh.unwind.init": single("v", func(b *builder, _ *call) graph.Node {
			b.callStatement(savesAllKey, savesAll, &graph.Signature{}, 0)
			return graph.None
		}),
	}
}
