package legalize

import (
	"math/big"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/ir"
	"pablo/internal/ir/divide"
)

// backEdge is the second input of the Region of a loop, and of its phis.
const backEdge = 2

// maxUnrolledWords is the longest factor for which a product is written out in full.
const maxUnrolledWords = 8

// significantWords bounds how many of x's words are not zero.
func significantWords(g *graph.Graph, x graph.Node) int {
	switch {
	case g.Op(x) == graph.Zext:
		return wordCount(g.Type(g.Left(x)))
	case g.Op(x) == graph.Const && g.Big(x).Sign() >= 0:
		return (g.Big(x).BitLen() + 63) / 64
	}
	return wordCount(g.Type(x))
}

// needsLoop reports whether n's code would grow with the square of its width if written out.
func needsLoop(g *graph.Graph, n graph.Node) bool {
	switch g.Op(n) {
	case graph.Mul:
		return g.Type(n).IsWide() &&
			min(significantWords(g, g.Left(n)), significantWords(g, g.Right(n))) > maxUnrolledWords
	case graph.UDiv, graph.URem:
		return g.Type(n).IsWide() && wordCount(g.Type(n)) > 2 && significantWords(g, g.Right(n)) > 1
	}
	return false
}

// wideDivision turns a division into shifts if it can, and a signed one into an unsigned one.
func (l *Legalizer) wideDivision(n graph.Node) graph.Node {
	g := l.g
	op, t, x, y := g.Op(n), g.Type(n), g.Left(n), g.Right(n)
	if g.Op(y) == graph.Const {
		d := g.Big(y)
		if twos := int64(d.TrailingZeroBits()); d.Sign() > 0 && twos == int64(d.BitLen()-1) {
			q := foldConst(g, graph.LShr, x, twos)
			if isSigned(op) {
				q = divide.TowardZero(g, x, g.Type(x).Bits(), twos)
			}
			if isRemainder(op) {
				return g.Binary(graph.Sub, x, g.BinaryConst(graph.Shl, q, twos))
			}
			return q
		}
	}
	if !isSigned(op) {
		l.hasLoops = l.hasLoops || needsLoop(g, n)
		return graph.None
	}
	sign, unsigned := signOf(g, x), graph.URem
	if op == graph.SDiv {
		sign, unsigned = g.Binary(graph.Xor, sign, signOf(g, y)), graph.UDiv
	}
	return withSign(g, g.Make(unsigned, t, 0, g.ControlOf(n), magnitudeOf(g, x), magnitudeOf(g, y)), sign)
}

func magnitudeOf(g *graph.Graph, x graph.Node) graph.Node {
	switch g.Op(x) {
	case graph.Const:
		return g.BigConst(g.Type(x), new(big.Int).Abs(g.Big(x)))
	case graph.Zext:
		return x
	case graph.Sext:
		narrow := g.Left(x)
		return g.Convert(graph.Zext, g.Type(x), withSign(g, narrow, signOf(g, narrow)))
	}
	return withSign(g, x, signOf(g, x))
}

// insertLoops gives each long multiplication and division a loop where a schedule puts it.
// The loops keep their operands in phis and move them a word at a time, so they index no memory.
func (l *Legalizer) insertLoops() {
	g, s := l.g, &l.schedule
	s.Run(g)
	end := graph.Node(g.Len())
	for _, b := range s.Order {
		l.insertLoopsIn(b)
	}
	for n := graph.StartNode; n < end; n++ {
		if s.BlockOf(n) == cfg.None && needsLoop(g, n) {
			g.Replace(n, g.Const(g.Type(n), 0))
		}
	}
}

func (l *Legalizer) insertLoopsIn(b cfg.Block) {
	g, block := l.g, &l.schedule.Blocks[b]
	// What was pinned to the control value old is pinned to at, which follows the loops so far.
	old, at := block.Head, block.Head
	for _, n := range block.Nodes {
		if g.Type(n) == graph.Control {
			old, at = n, n
			continue
		}
		if g.ControlOf(n) == old && g.Op(n) != graph.Phi {
			g.SetInput(n, graph.InControl, at)
		}
		if !needsLoop(g, n) {
			continue
		}
		g.Position = g.PositionOf(n)
		whole := roundedUp(g.Type(n))
		x, y := g.Resize(graph.Zext, whole, g.Left(n)), g.Resize(graph.Zext, whole, g.Right(n))
		var loop wordLoop
		loop, at = newWordLoop(g, at, wordCount(whole))
		var result graph.Node
		if g.Op(n) == graph.Mul {
			result = loop.multiply(x, y)
		} else {
			result = loop.divide(g.Op(n), x, y)
		}
		g.Replace(n, g.Resize(graph.Zext, g.Type(n), result))
	}
	if g.Op(block.End) == graph.Region {
		g.SetInput(block.End, block.Way, at)
	}
}

// wordLoop is a loop of one block that runs once for each word.
type wordLoop struct {
	g    *graph.Graph
	head graph.Node
}

func newWordLoop(g *graph.Graph, entry graph.Node, count int) (loop wordLoop, exit graph.Node) {
	loop = wordLoop{g, g.Add(graph.Region, graph.Control, 0, graph.None, entry, graph.None)}
	left := loop.variable(g.Const(graph.I64, int64(count)))
	more := g.CompareConst(graph.Ne, loop.update(left, g.BinaryConst(graph.Add, left, -1)), 0)
	again, exit := g.Branch(loop.head, more, graph.Certain-graph.Certain/graph.Probability(count))
	g.SetInput(loop.head, backEdge, again)
	return loop, exit
}

func (w wordLoop) variable(first graph.Node) graph.Node {
	return w.g.Add(graph.Phi, w.g.Type(first), 0, w.head, first, graph.None)
}

func (w wordLoop) update(variable, next graph.Node) graph.Node {
	w.g.SetInput(variable, backEdge, next)
	return next
}

// multiply follows Horner's rule, from y's top word down.
func (w wordLoop) multiply(x, y graph.Node) graph.Node {
	g, t := w.g, w.g.Type(x)
	sum, rest := w.variable(g.Const(t, 0)), w.variable(y)
	w.update(rest, g.BinaryConst(graph.Shl, rest, 64))
	row := g.Binary(graph.Mul, x, g.Convert(graph.Zext, t, topWord(g, rest)))
	return w.update(sum, g.Binary(graph.Add, g.BinaryConst(graph.Shl, sum, 64), row))
}

// divide is Knuth's algorithm D. The quotient's words enter rest as the dividend's leave it.
func (w wordLoop) divide(op graph.Op, x, y graph.Node) graph.Node {
	g, t := w.g, w.g.Type(x)
	longer := graph.Int(t.Bits() + 128) // a word for the next digit, and one for the sign
	zeros := g.Unary(graph.LeadingZeros, y)
	normal := g.Binary(graph.Shl, y, zeros)
	spilled := g.Binary(graph.LShr, g.BinaryConst(graph.LShr, x, 1), g.Binary(graph.Sub, g.Const(t, t.Bits()-1), zeros))
	remainder, rest := w.variable(spilled), w.variable(g.Binary(graph.Shl, x, zeros))

	high, next, top := topWord(g, remainder), topWord(g, g.BinaryConst(graph.Shl, remainder, 64)), topWord(g, normal)
	fits := g.Compare(graph.Ult, high, top)
	guess := g.Make(ir.UDivWide, graph.I64, 0, w.head, g.Select(fits, high, g.Const(graph.I64, 0)), next, top)
	digit := g.Select(fits, guess, g.Const(graph.I64, -1))

	divisor := g.Convert(graph.Zext, longer, normal)
	part := g.BinaryConst(graph.Shl, g.Convert(graph.Zext, longer, remainder), 64)
	part = g.Binary(graph.Or, part, g.Convert(graph.Zext, longer, topWord(g, rest)))
	part = g.Binary(graph.Sub, part, g.Binary(graph.Mul, divisor, g.Convert(graph.Zext, longer, digit)))
	for range 2 { // the guess is at most two too large
		over := signOf(g, part)
		digit = g.Binary(graph.Add, digit, g.Convert(graph.Trunc, graph.I64, over))
		part = g.Binary(graph.Add, part, g.Binary(graph.And, divisor, over))
	}
	last := w.update(remainder, g.Convert(graph.Trunc, t, part))
	quotient := w.update(rest, g.Binary(graph.Or, g.BinaryConst(graph.Shl, rest, 64), g.Convert(graph.Zext, t, digit)))
	if op == graph.UDiv {
		return quotient
	}
	return g.Binary(graph.LShr, last, zeros)
}
