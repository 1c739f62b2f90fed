package legalize

import (
	"math/big"
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
)

// words cuts wide integers into I64s, lowest first. The bits of the top word that lie above
// the integer's width hold anything, so an operation that would see them extends first.
type words struct{ *Legalizer }

func (w words) layout(t graph.Type) (graph.Type, int) {
	if !t.IsWide() {
		return t, 0
	}
	return graph.I64, wordCount(t)
}

func (w words) affects(n graph.Node) bool { return involves(w.g, n, graph.Type.IsWide) }

func (w words) word(v int64) graph.Node { return w.g.Const(graph.I64, v) }

func (w words) parts(n graph.Node) []graph.Node {
	g := w.g
	if g.Op(n) != graph.Const {
		return w.splitter.made[n]
	}
	rest, low := new(big.Int).Set(ir.UnsignedBig(g.Big(n), roundedUp(g.Type(n)).Bits())), new(big.Int)
	mask := new(big.Int).SetUint64(^uint64(0))
	return generate(wordCount(g.Type(n)), func(int) graph.Node {
		low.And(rest, mask)
		rest.Rsh(rest, 64)
		return w.word(int64(low.Uint64()))
	})
}

// extended gives the words of an integer of any width, with the top one filled by Zext or Sext.
func (w words) extended(extend graph.Op, n graph.Node) []graph.Node {
	g, t := w.g, w.g.Type(n)
	if t.IsWord() {
		return []graph.Node{g.Resize(extend, graph.I64, n)}
	}
	x, spare := w.parts(n), -t.Bits()&63
	if spare == 0 || g.Op(n) == extend {
		return x
	}
	x = slices.Clone(x)
	top := &x[len(x)-1]
	if extend == graph.Zext {
		*top = foldConst(g, graph.And, *top, int64(^uint64(0)>>spare))
	} else {
		*top = foldConst(g, graph.AShr, foldConst(g, graph.Shl, *top, spare), spare)
	}
	return x
}

// padded lengthens x to count words.
func padded(x []graph.Node, count int, fill graph.Node) []graph.Node {
	return slices.Concat(x, slices.Repeat([]graph.Node{fill}, count-len(x)))
}

func (w words) expand(n graph.Node) []graph.Node {
	g := w.g
	op, t, in := g.Op(n), g.Type(n), g.Operands(n)
	switch op {
	case graph.Load, graph.Proj:
		return w.load(n)
	case graph.Store, graph.Ordered:
		w.store(n)
		return nil
	case graph.And, graph.Or, graph.Xor:
		x, y := w.parts(in[0]), w.parts(in[1])
		return generate(len(x), func(i int) graph.Node { return fold(g, op, x[i], y[i]) })
	case graph.Select:
		return w.choose(in[0], w.parts(in[1]), w.parts(in[2]))
	case graph.Freeze:
		x := w.parts(in[0])
		return generate(len(x), func(i int) graph.Node { return g.Unary(op, x[i]) })
	case graph.Add:
		return w.add(w.parts(in[0]), w.parts(in[1]))
	case graph.Sub:
		return w.subtract(w.parts(in[0]), w.parts(in[1]))
	case graph.Mul:
		return w.multiply(w.parts(in[0]), w.parts(in[1]))
	case graph.UDiv, graph.URem:
		return w.divide(n)
	case graph.Shl, graph.LShr, graph.AShr:
		return w.shift(op, in[0], in[1])
	case graph.Cmp:
		return []graph.Node{w.compare(g.Cond(n), in[0], in[1])}
	case graph.Popcount, graph.LeadingZeros, graph.TrailingZeros:
		return padded([]graph.Node{w.count(op, in[0])}, wordCount(t), w.word(0))
	case graph.ByteSwap:
		x := w.parts(in[0])
		swapped := generate(len(x), func(i int) graph.Node { return g.Unary(op, x[len(x)-1-i]) })
		return w.shiftRightBy(graph.LShr, swapped, uint64(-t.Bits()&63))
	case graph.Zext, graph.Sext, graph.Trunc, graph.Bitcast:
		return w.convert(op, t, in[0])
	}
	panic("legalize: cannot cut into words: " + g.Describe(n))
}

func (w words) convert(op graph.Op, t graph.Type, from graph.Node) []graph.Node {
	g := w.g
	switch {
	case op == graph.Zext:
		return padded(w.extended(op, from), wordCount(t), w.word(0))
	case op == graph.Sext:
		x := w.extended(op, from)
		return padded(x, wordCount(t), signOf(g, x[len(x)-1]))
	case t == graph.F80:
		return []graph.Node{g.Make(ir.F80FromWords, t, 0, graph.None, w.parts(from)...)}
	case g.Type(from) == graph.F80:
		return generate(2, func(i int) graph.Node { return f80Word(g, from, i) })
	case t.IsWord():
		return []graph.Node{g.Resize(graph.Zext, t, w.parts(from)[0])}
	}
	return w.parts(from)[:wordCount(t)]
}

func (w words) choose(cond graph.Node, x, y []graph.Node) []graph.Node {
	return generate(len(x), func(i int) graph.Node { return choose(w.g, cond, x[i], y[i]) })
}

// wordType is the type that holds just the bits of t's ith word.
func wordType(t graph.Type, i int) graph.Type { return graph.Int(min(64, t.Bits()-64*int64(i))) }

func (w words) load(n graph.Node) []graph.Node {
	t, a := w.g.Type(n), openAccess(w.g, n)
	defer a.finish()
	return generate(wordCount(t), func(i int) graph.Node {
		return w.g.Resize(graph.Zext, graph.I64, a.load(wordType(t, i), 8*int64(i)))
	})
}

func (w words) store(n graph.Node) {
	value, a := w.g.In(n, graph.InValue), openAccess(w.g, n)
	for i, word := range w.parts(value) {
		a.store(w.g.Resize(graph.Zext, wordType(w.g.Type(value), i), word), 8*int64(i))
	}
	a.finish()
}

// reduce combines x in a balanced tree.
func (w words) reduce(op graph.Op, x []graph.Node) graph.Node {
	if len(x) == 1 {
		return x[0]
	}
	return fold(w.g, op, w.reduce(op, x[:len(x)/2]), w.reduce(op, x[len(x)/2:]))
}

func (w words) compare(c graph.Cond, a, b graph.Node) graph.Node {
	g := w.g
	// Only < and >= come out of a subtraction's borrow.
	if c.Unsigned() == graph.Ule || c.Unsigned() == graph.Ugt {
		c, a, b = c.Swapped(), b, a
	}
	extend := graph.Zext
	if c.IsSigned() {
		extend = graph.Sext
	}
	x, y := w.extended(extend, a), w.extended(extend, b)
	if c == graph.Eq || c == graph.Ne {
		differences := generate(len(x), func(i int) graph.Node { return fold(g, graph.Xor, x[i], y[i]) })
		return g.CompareConst(c, w.reduce(graph.Or, differences), 0)
	}
	for len(y) > 1 && g.Is(y[0], 0) {
		x, y = x[1:], y[1:]
	}
	top := len(x) - 1
	if top == 0 {
		return g.Compare(c, x[0], y[0])
	}
	if !c.IsSigned() && g.Op(y[0]) == graph.Const && len(w.trimmed(y)) == 1 {
		// Against a small constant, such as a bound on a shift, the upper words only need to be zero.
		isOneWord := g.CompareConst(graph.Eq, w.reduce(graph.Or, x[1:]), 0)
		below := g.Binary(graph.And, isOneWord, g.Compare(graph.Ult, x[0], y[0]))
		if c == graph.Uge {
			return g.Not(below)
		}
		return below
	}
	if c.IsSigned() {
		x = append(x[:top:top], foldConst(g, graph.Xor, x[top], -1<<63))
		y = append(y[:top:top], foldConst(g, graph.Xor, y[top], -1<<63))
	}
	_, borrow := w.chain(graph.SubWords, x, y)
	if c.Unsigned() == graph.Ult {
		return g.CompareConst(graph.Ne, borrow, 0)
	}
	return g.CompareConst(graph.Eq, borrow, 0)
}

// trimmed is x without the upper words that are known to be zero. One word always stays.
func (w words) trimmed(x []graph.Node) []graph.Node {
	for len(x) > 1 && w.g.Is(x[len(x)-1], 0) {
		x = x[:len(x)-1]
	}
	return x
}

func (w words) count(op graph.Op, n graph.Node) graph.Node {
	g, width := w.g, w.g.Type(n).Bits()
	x := w.trimmed(w.extended(graph.Zext, n))
	if op == graph.Popcount {
		return w.reduce(graph.Add, generate(len(x), func(i int) graph.Node { return g.Unary(op, x[i]) }))
	}
	// The word that is tested last decides.
	count := w.word(width)
	for step := range len(x) {
		i, before := step, width-64*int64(step+1)
		if op == graph.TrailingZeros {
			i = len(x) - 1 - step
			before = 64 * int64(i)
		}
		here := foldConst(g, graph.Add, g.Unary(op, x[i]), before)
		if step == 0 && (op == graph.LeadingZeros || before+64 == width) {
			count = here
		} else {
			count = g.Select(g.CompareConst(graph.Ne, x[i], 0), here, count)
		}
	}
	return count
}
