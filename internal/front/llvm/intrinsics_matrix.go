package llvm

import (
	"pablo/graph"
	"pablo/internal/ir"
)

// maxMatrixProducts bounds the code of one multiplication.
const maxMatrixProducts = 1 << 16

// matrixIntrinsics are what -fenable-matrix makes. A matrix is a vector that holds one column after another.
func matrixIntrinsics() map[string]*intrinsic {
	return map[string]*intrinsic{
		"matrix.transpose": single("VVkk", func(b *builder, c *call) graph.Node {
			rows, columns := b.matrixShape(c, c.result, c.args[1], c.args[2])
			source := func(lane int) int { return lane%columns*rows + lane/columns }
			return b.shuffle(c.result, c.args[0], c.args[0], source)
		}),
		"matrix.multiply": single("VUUkkk", (*builder).buildMatrixProduct),
		"matrix.column.major.load": single("Vpnkkk", func(b *builder, c *call) graph.Node {
			address := b.matrixAddress(c, c.result, c.args)
			return b.eachLane(c.result, func(lane int) graph.Node {
				if b.Is(c.args[2], 0) {
					return b.Load(c.result.Elem(), address(lane), 0)
				}
				return ir.LoadOrdered(&b.Cursor, c.result.Elem(), address(lane), graph.Volatile)
			})
		}),
		"matrix.column.major.store": single("vVpnkkk", func(b *builder, c *call) graph.Node {
			address := b.matrixAddress(c, b.Type(c.args[0]), c.args[1:])
			for lane := range b.Type(c.args[0]).Lanes() {
				if x := b.lane(c.args[0], lane); b.Is(c.args[3], 0) {
					b.Store(address(lane), x, 0)
				} else {
					b.ordered(graph.OrderedStore|graph.Volatile, graph.Void, address(lane), x)
				}
			}
			return graph.None
		}),
	}
}

func (b *builder) matrixShape(c *call, t graph.Type, rowCount, columnCount graph.Node) (rows, columns int) {
	r, k := b.Aux(rowCount), b.Aux(columnCount)
	if min(r, k) < 1 || max(r, k) > maxLanes || r*k != int64(t.Lanes()) {
		b.p.failAt(c.pos, "the rows and columns of this matrix do not make up its vector")
	}
	return int(r), int(k)
}

// matrixAddress takes an address, the elements from one column to the next, whether it is volatile, and the shape.
func (b *builder) matrixAddress(c *call, t graph.Type, args []graph.Node) func(lane int) graph.Node {
	rows, _ := b.matrixShape(c, t, args[3], args[4])
	size := powerOfTwoAbove(t.Elem().Bytes())
	return func(lane int) graph.Node {
		column := b.Binary(graph.AddPtr, args[0], b.scale(b.word(args[1]), size*int64(lane/rows), 0))
		return b.Offset(column, size*int64(lane%rows))
	}
}

// buildMatrixProduct sums each element's products in order.
func (b *builder) buildMatrixProduct(c *call) graph.Node {
	x, y := c.args[0], c.args[1]
	rows, inner := b.matrixShape(c, b.Type(x), c.args[2], c.args[3])
	b.matrixShape(c, b.Type(y), c.args[3], c.args[4])
	b.matrixShape(c, c.result, c.args[2], c.args[4])
	b.checkLanes(c, b.Type(x).Elem() == c.result.Elem() && b.Type(y).Elem() == c.result.Elem())
	if inner*c.result.Lanes() > maxMatrixProducts {
		b.p.refuseAt(c.pos, "this product of matrices has more than the limit of %d terms", maxMatrixProducts)
	}
	multiply, add := graph.Mul, graph.Add
	if b.p.scalarKind(c.typ) == kindFloat {
		multiply, add = graph.FMul, graph.FAdd
	}
	var sum graph.Node
	for k := range inner {
		term := b.arithmetic(multiply,
			b.shuffle(c.result, x, x, func(lane int) int { return k*rows + lane%rows }),
			b.shuffle(c.result, y, y, func(lane int) int { return lane/rows*inner + k }))
		if k > 0 {
			term = b.arithmetic(add, sum, term)
		}
		sum = term
	}
	return sum
}
