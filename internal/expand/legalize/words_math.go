package legalize

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
)

// chainWords is the longest carry chain in one node: all its operands are in registers at once.
const chainWords = 4

// chain adds or subtracts, and gives the carry out of the top word too.
func (w words) chain(op graph.Op, x, y []graph.Node) (result []graph.Node, carry graph.Node) {
	g := w.g
	carry = w.word(0)
	for start := 0; start < len(x); start += chainWords {
		count := min(chainWords, len(x)-start)
		operands := []graph.Node{carry}
		for i := range count {
			operands = append(operands, x[start+i], y[start+i])
		}
		tuple := g.Make(op, graph.Tuple, 0, graph.None, operands...)
		for i := range count {
			result = append(result, g.Make(graph.Proj, graph.I64, int64(i), tuple))
		}
		carry = g.Make(graph.Proj, graph.I64, int64(count), tuple)
	}
	return result, carry
}

func (w words) add(x, y []graph.Node) []graph.Node {
	g, count := w.g, len(x)
	var low []graph.Node
	for len(x) > 1 && (g.Is(x[0], 0) || g.Is(y[0], 0)) {
		low, x, y = append(low, fold(g, graph.Add, x[0], y[0])), x[1:], y[1:]
	}
	if len(x) == 1 {
		return append(low, fold(g, graph.Add, x[0], y[0]))
	}
	used := min(len(x), 1+max(len(w.trimmed(x)), len(w.trimmed(y))))
	sum, _ := w.chain(graph.AddWords, x[:used], y[:used])
	return padded(append(low, sum...), count, w.word(0))
}

func (w words) subtract(x, y []graph.Node) []graph.Node {
	first := 0
	for first < len(y)-1 && w.g.Is(y[first], 0) {
		first++
	}
	if first == len(y)-1 {
		return append(x[:first:first], fold(w.g, graph.Sub, x[first], y[first]))
	}
	difference, _ := w.chain(graph.SubWords, x[first:], y[first:])
	return slices.Concat(x[:first], difference)
}

// multiply is the schoolbook method, with a row for each word of the shorter factor.
func (w words) multiply(x, y []graph.Node) []graph.Node {
	g, zero := w.g, w.word(0)
	if len(x) == 2 && w.isSignExtended(x) && w.isSignExtended(y) {
		return []graph.Node{g.Binary(graph.Mul, x[0], y[0]), g.Binary(graph.SMulHigh, x[0], y[0])}
	}
	if len(w.trimmed(x)) < len(w.trimmed(y)) {
		x, y = y, x
	}
	sum := padded(nil, len(x), zero)
	for row, digit := range w.trimmed(y) {
		lows, highs := padded(nil, len(x), zero), padded(nil, len(x), zero)
		for i := row; i < len(x); i++ {
			lows[i] = fold(g, graph.Mul, x[i-row], digit)
			if i+1 < len(x) {
				highs[i+1] = fold(g, graph.UMulHigh, x[i-row], digit)
			}
		}
		sum = w.add(sum, w.add(lows, highs))
	}
	return sum
}

// isSignExtended reports whether the second word of x is known to copy the sign of the first.
func (w words) isSignExtended(x []graph.Node) bool {
	g := w.g
	if low, ok := g.Int(x[0]); ok {
		return g.Is(x[1], low>>63)
	}
	return g.Op(x[1]) == graph.AShr && g.Left(x[1]) == x[0] && g.Is(g.Right(x[1]), 63)
}

// divide takes the unsigned divisions that need no loop: by one word, or of two.
func (w words) divide(n graph.Node) []graph.Node {
	g, control := w.g, w.g.ControlOf(n)
	x, y := w.extended(graph.Zext, g.Left(n)), w.extended(graph.Zext, g.Right(n))
	var quotient, remainder []graph.Node
	if len(w.trimmed(y)) == 1 {
		quotient, remainder = w.divideByWord(control, w.trimmed(x), y[0])
	} else {
		quotient = w.divideTwoWords(control, x, y)
		remainder = w.subtract(x, w.multiply(quotient, y))
	}
	if g.Op(n) == graph.URem {
		return padded(remainder, len(x), w.word(0))
	}
	return padded(quotient, len(x), w.word(0))
}

func (w words) divideByWord(control graph.Node, x []graph.Node, d graph.Node) (quotient, remainder []graph.Node) {
	g := w.g
	quotient = make([]graph.Node, len(x))
	var rest graph.Node
	for i, word := range slices.Backward(x) {
		if rest == graph.None {
			quotient[i] = g.Make(graph.UDiv, graph.I64, 0, control, word, d)
		} else {
			quotient[i] = g.Make(ir.UDivWide, graph.I64, 0, control, rest, word, d)
		}
		rest = g.Binary(graph.Sub, word, g.Binary(graph.Mul, quotient[i], d))
	}
	return quotient, []graph.Node{rest}
}

// divideTwoWords needs no branch. If y has one word, it is divideByWord. If not, the quotient has
// one, and half of x divided by y's leading 64 bits gives it or one more (Warren, section 9-5).
func (w words) divideTwoWords(control graph.Node, x, y []graph.Node) []graph.Node {
	g, zero := w.g, w.word(0)
	short := g.CompareConst(graph.Eq, y[1], 0)
	zeros := g.Unary(graph.LeadingZeros, g.BinaryConst(graph.Or, y[1], 1))
	divisor := g.Select(short, y[0], w.funnel(graph.FunnelL, y[1], y[0], zeros))
	upper := g.Make(graph.UDiv, graph.I64, 0, control, x[1], divisor)
	rest := g.Binary(graph.Sub, x[1], g.Binary(graph.Mul, upper, divisor))
	dividend := w.choose(short, []graph.Node{x[0], rest}, w.shiftRightBy(graph.LShr, x, 1))
	lower := g.Make(ir.UDivWide, graph.I64, 0, control, dividend[1], dividend[0], divisor)

	guess := g.Binary(graph.LShr, lower, g.BinaryConst(graph.Xor, zeros, 63))
	guess = g.Binary(graph.Sub, guess, g.Convert(graph.Zext, graph.I64, g.CompareConst(graph.Ne, guess, 0)))
	_, below := w.chain(graph.SubWords, w.subtract(x, w.multiply(y, []graph.Node{guess, zero})), y)
	guess = g.Binary(graph.Sub, g.BinaryConst(graph.Add, guess, 1), below)
	return w.choose(short, []graph.Node{lower, upper}, []graph.Node{guess, zero})
}
