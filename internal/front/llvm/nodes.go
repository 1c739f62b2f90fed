package llvm

import "pablo/graph"

func (b *builder) plus(x, y graph.Node) graph.Node  { return b.Binary(graph.Add, x, y) }
func (b *builder) minus(x, y graph.Node) graph.Node { return b.Binary(graph.Sub, x, y) }
func (b *builder) times(x, y graph.Node) graph.Node { return b.Binary(graph.Mul, x, y) }
func (b *builder) and(x, y graph.Node) graph.Node   { return b.Binary(graph.And, x, y) }
func (b *builder) or(x, y graph.Node) graph.Node    { return b.Binary(graph.Or, x, y) }
func (b *builder) xor(x, y graph.Node) graph.Node   { return b.Binary(graph.Xor, x, y) }
func (b *builder) zeroLike(x graph.Node) graph.Node { return b.Const(b.Type(x), 0) }

// word is an unsigned integer as an I64.
func (b *builder) word(x graph.Node) graph.Node { return b.Resize(graph.Zext, graph.I64, x) }

// pure makes a node that has no control and no Aux.
func (b *builder) pure(op graph.Op, t graph.Type, operands ...graph.Node) graph.Node {
	return b.Make(op, t, 0, graph.None, operands...)
}

// withNumber is op of x and a constant that has v in every lane.
func (b *builder) withNumber(op graph.Op, x graph.Node, v int64) graph.Node {
	return b.Binary(op, x, b.number(b.Type(x), v))
}

// intsLike has the shape of t, with integers for lanes.
func intsLike(t graph.Type) graph.Type { return graph.Vector(graph.Int(t.Elem().Bits()), t.Lanes()) }

func (b *builder) asInts(x graph.Node) graph.Node { return b.bitcast(intsLike(b.Type(x)), x) }
