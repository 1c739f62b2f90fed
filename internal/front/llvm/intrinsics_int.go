package llvm

import (
	"math/big"
	"slices"
	"strings"

	"pablo/graph"
	"pablo/internal/ir"
)

func integerIntrinsics() map[string]*intrinsic {
	table := map[string]*intrinsic{
		"smin": direct("iii", graph.SMin, 2), "smax": direct("iii", graph.SMax, 2),
		"umin": direct("iii", graph.UMin, 2), "umax": direct("iii", graph.UMax, 2),
		"fshl": direct("iiii", graph.FunnelL, 3), "fshr": direct("iiii", graph.FunnelR, 3),
		"ctpop": direct("ii", graph.Popcount, 1),
		"ctlz":  direct("iib", graph.LeadingZeros, 1),
		"cttz":  direct("iib", graph.TrailingZeros, 1),

		"bswap":      single("ii", (*builder).buildByteSwap),
		"bitreverse": single("ii", func(b *builder, c *call) graph.Node { return b.reverseBits(c.args[0]) }),
		"abs": single("iib", func(b *builder, c *call) graph.Node {
			if x := c.args[0]; !c.result.IsVector() {
				return b.Binary(graph.SMax, x, ir.Neg(b.Graph, x))
			}
			return b.Unary(ir.Abs, c.args[0])
		}),
		"scmp": threeWay(graph.Sgt), "ucmp": threeWay(graph.Ugt),

		"sadd.with.overflow": checked(graph.Add, overflows(graph.SignedAdd)),
		"ssub.with.overflow": checked(graph.Sub, overflows(graph.SignedSub)),
		"smul.with.overflow": checked(graph.Mul, overflows(graph.SignedMul)),
		"umul.with.overflow": checked(graph.Mul, overflows(graph.UnsignedMul)),
		"uadd.with.overflow": checked(graph.Add, carries),
		"usub.with.overflow": checked(graph.Sub, borrows),

		// Ranges and the vectorizer know more of a scalar minimum or maximum, here and in abs.
		"uadd.sat": binaryIntrinsic("iii", func(b *builder, x, y graph.Node) graph.Node {
			if !b.Type(x).IsVector() {
				return b.plus(b.Binary(graph.UMin, x, b.Not(y)), y)
			}
			return b.Binary(ir.UAddSat, x, y)
		}),
		"usub.sat": binaryIntrinsic("iii", func(b *builder, x, y graph.Node) graph.Node {
			if !b.Type(x).IsVector() {
				return b.subtractToZero(x, y)
			}
			return b.Binary(ir.USubSat, x, y)
		}),
		"sadd.sat": direct("iii", ir.SAddSat, 2), "ssub.sat": direct("iii", ir.SSubSat, 2),
		"sshl.sat": binaryIntrinsic("iii", (*builder).shiftSaturating),
		"ushl.sat": binaryIntrinsic("iii", func(b *builder, x, y graph.Node) graph.Node {
			shifted := b.Binary(graph.Shl, x, y)
			return b.Select(b.Compare(graph.Eq, b.Binary(graph.LShr, shifted, y), x), shifted, b.Const(b.Type(x), -1))
		}),
	}
	for name, op := range map[string]graph.Op{
		"add": graph.Add, "mul": graph.Mul, "and": graph.And, "or": graph.Or, "xor": graph.Xor,
		"smin": graph.SMin, "smax": graph.SMax, "umin": graph.UMin, "umax": graph.UMax,
	} {
		table["vector.reduce."+name] = reduction("eV", binaryOp(op))
	}
	return table
}

// overflowTest says whether an operation on x and y, which gave result, overflowed.
type overflowTest func(b *builder, x, y, result graph.Node) graph.Node

func overflows(kind graph.Overflow) overflowTest {
	return func(b *builder, x, y, _ graph.Node) graph.Node {
		return b.Make(graph.Overflows, graph.Vector(graph.I1, b.Type(x).Lanes()), int64(kind), graph.None, x, y)
	}
}

func carries(b *builder, x, _, sum graph.Node) graph.Node { return b.Compare(graph.Ult, sum, x) }
func borrows(b *builder, x, y, _ graph.Node) graph.Node   { return b.Compare(graph.Ult, x, y) }

func checked(op graph.Op, test overflowTest) *intrinsic {
	return &intrinsic{pattern: "oii", build: func(b *builder, c *call) value {
		result := b.Binary(op, c.args[0], c.args[1])
		return b.pair(result, test(b, c.args[0], c.args[1], result))
	}}
}

// shiftSaturating is signed, and so can only overflow on the side of x.
func (b *builder) shiftSaturating(x, y graph.Node) graph.Node {
	shifted, top := b.Binary(graph.Shl, x, y), b.Type(x).Elem().Bits()-1
	limit := b.xor(b.withNumber(graph.AShr, x, top), b.lowBits(b.Type(x), top))
	return b.Select(b.Compare(graph.Ne, b.Binary(graph.AShr, shifted, y), x), limit, shifted)
}

func (b *builder) subtractToZero(x, y graph.Node) graph.Node {
	return b.minus(b.Binary(graph.UMax, x, y), y)
}

// bigNumber is a constant with v in every lane.
func (b *builder) bigNumber(t graph.Type, v *big.Int) graph.Node {
	return b.spread(t, b.BigConst(t.Elem(), v))
}

// lowBits is a constant with the lowest count bits of every lane set.
func (b *builder) lowBits(t graph.Type, count int64) graph.Node { return b.bigNumber(t, ones(count)) }

func bit(position int64) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(position)) }

func ones(count int64) *big.Int { return new(big.Int).Sub(bit(count), big.NewInt(1)) }

func threeWay(greater graph.Cond) *intrinsic {
	return single("Iii", func(b *builder, c *call) graph.Node {
		above, below := b.Compare(greater, c.args[0], c.args[1]), b.Compare(greater.Swapped(), c.args[0], c.args[1])
		return b.minus(b.Resize(graph.Zext, c.result, above), b.Resize(graph.Zext, c.result, below))
	})
}

func (b *builder) buildByteSwap(c *call) graph.Node {
	if c.result.Elem().Bits()%16 != 0 {
		b.p.failAt(c.pos, "llvm.bswap needs an even number of bytes")
	}
	return b.Unary(graph.ByteSwap, c.args[0])
}

// reverseBits swaps the bytes, and then the nibbles, pairs and bits within them.
func (b *builder) reverseBits(x graph.Node) graph.Node {
	narrow := b.Type(x)
	width := powerOfTwoAbove(max(narrow.Elem().Bits(), 8))
	t := graph.Vector(graph.Int(width), narrow.Lanes())
	if x = b.Resize(graph.Zext, t, x); width > 8 {
		x = b.Unary(graph.ByteSwap, x)
	}
	for distance := int64(4); distance > 0; distance /= 2 {
		// Dividing all ones by 2^d + 1 sets d bits of every 2d.
		mask := b.bigNumber(t, new(big.Int).Div(ones(width), big.NewInt(1<<distance+1)))
		amount := b.number(t, distance)
		up := b.Binary(graph.Shl, b.and(x, mask), amount)
		x = b.or(up, b.and(b.Binary(graph.LShr, x, amount), mask))
	}
	if spare := width - narrow.Elem().Bits(); spare > 0 {
		x = b.Convert(graph.Trunc, narrow, b.withNumber(graph.LShr, x, spare))
	}
	return x
}

// reduction combines the lanes of its last argument, and its first if it has two. Then it goes in order,
// unless the call lets it reassociate. Otherwise it goes by halves, as immintrin.h expects.
func reduction(pattern string, combine binaryFunc) *intrinsic {
	return single(pattern, func(b *builder, c *call) graph.Node {
		vector, hasStart := c.args[len(c.args)-1], len(c.args) > 1
		inOrder := hasStart && !b.reassociates(c)
		for t := b.Type(vector); !inOrder && t.Lanes() > 2 && t.Lanes()%2 == 0; {
			t = graph.Vector(t.Elem(), t.Lanes()/2)
			half := func(first int) graph.Node {
				return b.shuffle(t, vector, vector, func(lane int) int { return first + lane })
			}
			vector = combine(b, half(0), half(t.Lanes()))
		}
		total := b.lane(vector, 0)
		if inOrder {
			total = combine(b, c.args[0], total)
		}
		for lane := 1; lane < b.Type(vector).Lanes(); lane++ {
			total = combine(b, total, b.lane(vector, lane))
		}
		if hasStart && !inOrder {
			total = combine(b, c.args[0], total)
		}
		return total
	})
}

// reassociates reads the fast-math flags of a call, which stand before its callee. Nothing else needs them.
func (b *builder) reassociates(c *call) bool {
	head, _, _ := strings.Cut(b.p.source[c.pos:], "@")
	words := strings.Fields(head)
	return slices.Contains(words, "reassoc") || slices.Contains(words, "fast")
}
