package llvm

import "pablo/graph"

// laneIntrinsics are the rarer ones that LLVM's vectorizers make.
func laneIntrinsics() map[string]*intrinsic {
	return map[string]*intrinsic{
		"stepvector": single("i", func(b *builder, c *call) graph.Node { return b.laneNumbers(c.result) }),
		"get.active.lane.mask": single("Unn", func(b *builder, c *call) graph.Node {
			left := b.subtractToZero(b.word(c.args[1]), b.word(c.args[0]))
			t := withLanes(graph.I64, c.result)
			return b.Resize(graph.Zext, c.result, b.Compare(graph.Ult, b.laneNumbers(t), b.spread(t, left)))
		}),
		"experimental.cttz.elts": single("nVk", func(b *builder, c *call) graph.Node {
			return b.Resize(graph.Zext, c.result, b.Unary(graph.TrailingZeros, b.nonzeroLanes(c.args[0])))
		}),
		"experimental.vector.extract.last.active": single("?VB?", func(b *builder, c *call) graph.Node {
			b.checkLanes(c, c.result == b.Type(c.args[0]).Elem() && c.result == b.Type(c.args[2]))
			result := c.args[2]
			for lane := range b.Type(c.args[0]).Lanes() {
				result = b.Select(b.lane(c.args[1], lane), b.lane(c.args[0], lane), result)
			}
			return result
		}),
		"vector.extract": single("UVk", func(b *builder, c *call) graph.Node {
			first := b.firstLane(c, b.Type(c.args[0]), c.result, c.args[1])
			return b.shuffle(c.result, c.args[0], c.args[0], func(lane int) int { return first + lane })
		}),
		"vector.insert": single("VVUk", func(b *builder, c *call) graph.Node {
			whole, part := c.args[0], c.args[1]
			first, count := b.firstLane(c, c.result, b.Type(part), c.args[2]), b.Type(part).Lanes()
			part = b.shuffle(c.result, part, part, func(lane int) int { return lane % count })
			return b.shuffle(c.result, whole, part, func(lane int) int {
				if first <= lane && lane < first+count {
					return c.result.Lanes() + lane - first
				}
				return lane
			})
		}),
	}
}

func (b *builder) checkLanes(c *call, ok bool) {
	if !ok {
		b.p.failAt(c.pos, "the lanes of this intrinsic's arguments and result do not agree")
	}
}

func (b *builder) laneNumbers(t graph.Type) graph.Node {
	return b.eachLane(t, func(lane int) graph.Node { return b.Const(t.Elem(), int64(lane)) })
}

// nonzeroLanes is an integer with a bit for each lane.
func (b *builder) nonzeroLanes(x graph.Node) graph.Node {
	if x = b.asInts(x); b.Type(x).Elem() != graph.I1 {
		x = b.Compare(graph.Ne, x, b.zeroLike(x))
	}
	return b.bitcast(graph.Int(int64(b.Type(x).Lanes())), x)
}

// firstLane is where a part lies within a vector.
func (b *builder) firstLane(c *call, whole, part graph.Type, index graph.Node) int {
	first := b.Aux(index)
	b.checkLanes(c, whole.Elem() == part.Elem() && first >= 0 && first <= int64(whole.Lanes()-part.Lanes()))
	return int(first)
}
