package llvm

import "pablo/graph"

func copying(flags graph.Flags) *intrinsic {
	library := "memmove"
	if flags&graph.Disjoint != 0 {
		library = "memcpy"
	}
	return single("vppnk", func(b *builder, c *call) graph.Node {
		length, isVolatile := b.Resize(graph.Zext, graph.I64, c.args[2]), !b.Is(c.args[3], 0)
		if isVolatile && flags&graph.NoCall == 0 {
			return b.callLibrary(library, 0, graph.Void, c.args[0], c.args[1], length)
		}
		b.fenceIf(isVolatile)
		b.copyMemory(flags, 0, c.args[0], c.args[1], length)
		return b.fenceIf(isVolatile)
	})
}

func filling(flags graph.Flags) *intrinsic {
	return single("vpcnk", func(b *builder, c *call) graph.Node {
		length, isVolatile := b.Resize(graph.Zext, graph.I64, c.args[2]), !b.Is(c.args[3], 0)
		if isVolatile && flags&graph.NoCall == 0 {
			return b.callLibrary("memset", 0, graph.Void, c.args[0], b.Convert(graph.Zext, graph.I32, c.args[1]), length)
		}
		b.fenceIf(isVolatile)
		b.SetFlags(b.Write(graph.MemSet, 0, c.args[0], c.args[1], length), flags)
		return b.fenceIf(isVolatile)
	})
}

// fenceIf keeps the optimizer from moving an access past this point.
func (b *builder) fenceIf(needed bool) graph.Node {
	if needed {
		b.Effect(graph.Fence, graph.Void, 0)
	}
	return graph.None
}

func (b *builder) copyMemory(flags graph.Flags, a graph.Access, to, from, length graph.Node) graph.Node {
	b.SetFlags(b.Write(graph.MemCopy, a, to, from, length), flags)
	return graph.None
}
