package llvm

import "pablo/graph"

// bulk describes a copy or a fill. The C function of that name does a volatile one, unless flags forbid a call.
func bulk(pattern string, op graph.Op, library string, flags graph.Flags) *intrinsic {
	return single(pattern, func(b *builder, c *call) graph.Node {
		to, source, length, isVolatile := c.args[0], c.args[1], b.word(c.args[2]), !b.Is(c.args[3], 0)
		if isVolatile && flags&graph.NoCall == 0 {
			if op == graph.MemSet {
				source = b.Convert(graph.Zext, graph.I32, source)
			}
			return b.callLibrary(library, 0, graph.Void, to, source, length)
		}
		b.fenceIf(isVolatile)
		b.SetFlags(b.Write(op, 0, to, source, length), flags)
		return b.fenceIf(isVolatile)
	})
}

func copying(flags graph.Flags) *intrinsic {
	if flags&graph.Disjoint != 0 {
		return bulk("vppnk", graph.MemCopy, "memcpy", flags)
	}
	return bulk("vppnk", graph.MemCopy, "memmove", flags)
}

func filling(flags graph.Flags) *intrinsic { return bulk("vpcnk", graph.MemSet, "memset", flags) }

// fenceIf keeps the optimizer from moving an access past this point.
func (b *builder) fenceIf(needed bool) graph.Node {
	if needed {
		b.Effect(graph.Fence, graph.Void, 0)
	}
	return graph.None
}
