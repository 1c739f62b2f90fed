package wide

import (
	"math/big"
	"slices"

	"pablo/graph"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
)

// A form is a way in which one I64 can stand for a wide value.
type form uint8

const (
	asBit     form = iota // the position of its only set bit, or the width if it is zero
	asCounter             // its value, sign-extended
	forms
)

// A counter starts below 2^32 and moves by at most maxStride at a time,
// so it would take decades to leave an I64.
const (
	maxStart  = 1 << 32
	maxStride = 4
)

// narrowing moves what it can of a program into scalars. The wide nodes that it leaves are those
// of a logic network, phis, constants, and these, which mix widths and so are not a valid graph:
//
//	ShlOrZero x, I64 amount   the amount is at most the width
//	Sext I64                  a counter
//	Extract x, I64 index      one word of x
//	Cmp Ne x, 0               x is not a phi
type narrowing struct {
	*graph.Graph
	width    int64
	scalars  [forms][]graph.Node // by wide node: its I64 in that form, if it has one
	tests    []graph.Node        // by wide node: the I1 that says that it is not zero
	untested []graph.Node        // wide phis whose tests have no inputs yet
}

func narrow(g *graph.Graph, live []graph.Node, width int64) {
	w := narrowing{Graph: g, width: width}
	var fits [forms][]bool
	for f := range forms {
		fits[f], w.scalars[f] = w.classify(live, f), make([]graph.Node, g.Len())
	}
	for _, n := range live {
		g.Position = g.PositionOf(n)
		for f := range forms {
			if fits[f][n] {
				w.scalars[f][n] = w.makeScalar(n, f)
				g.SetName(w.scalars[f][n], g.Name(n))
			}
		}
	}
	for _, n := range live {
		w.connect(n)
	}
	for len(w.untested) > 0 {
		phi := dense.Pop(&w.untested)
		g.Position = g.PositionOf(phi)
		for i := 1; i < len(g.Inputs(phi)); i++ {
			g.SetInput(w.tests[phi], i, w.nonzero(g.In(phi, i)))
		}
	}
	for _, n := range live {
		switch g.Position = g.PositionOf(n); {
		case g.Op(n) == graph.Const:
		case fits[asCounter][n]:
			g.Replace(n, g.Convert(graph.Sext, g.Type(n), w.scalars[asCounter][n]))
		case fits[asBit][n]:
			g.Replace(n, g.Binary(graph.ShlOrZero, g.Const(g.Type(n), 1), w.scalars[asBit][n]))
		}
	}
}

// classify finds the largest set of wide nodes that have a form if their operands do.
func (w *narrowing) classify(live []graph.Node, f form) []bool {
	fits := make([]bool, w.Len())
	var work []graph.Node
	for _, n := range live {
		if w.Type(n).IsWide() {
			fits[n], work = true, append(work, n)
		}
	}
	for len(work) > 0 {
		if n := dense.Pop(&work); fits[n] && !w.keepsForm(n, f, fits) {
			fits[n] = false
			for user := range w.Uses(n) {
				work = append(work, user)
			}
		}
	}
	return fits
}

func (w *narrowing) keepsForm(n graph.Node, f form, fits []bool) bool {
	isBelow := func(x graph.Node, limit int64) bool {
		v, ok := w.Int(x)
		return ok && -limit <= v && v <= limit
	}
	isMovingBit := func(x graph.Node) bool { return fits[x] && w.Op(x) != graph.Const }
	switch op, operands := w.Op(n), w.Operands(n); {
	case op == graph.Phi:
		return !slices.ContainsFunc(operands, func(in graph.Node) bool { return !fits[in] })
	case f == asCounter && op == graph.Add:
		a, b := w.Left(n), w.Right(n)
		return fits[a] && isBelow(b, maxStride) || fits[b] && isBelow(a, maxStride)
	case f == asCounter:
		return isBelow(n, maxStart)
	case op == graph.Const:
		v := w.Big(n)
		return v.Sign() == 0 || v.Sign() > 0 && int(v.TrailingZeroBits()) == v.BitLen()-1
	case op == graph.And && w.Op(operands[0]) != graph.Const && w.Op(operands[1]) != graph.Const:
		return w.branches() && (isMovingBit(operands[0]) || isMovingBit(operands[1]))
	case isShift(op):
		return fits[operands[0]]
	}
	return false
}

// branches reports whether the program does more than run straight to its return.
// One that does not is best left as a single pass.
func (w *narrowing) branches() bool {
	return w.Op(ir.Successor(w.Graph, graph.EntryControl)) != graph.Return
}

func (w *narrowing) word(v int64) graph.Node { return w.Const(graph.I64, v) }

func (w *narrowing) atMost(x graph.Node, n int64) graph.Node { return w.BinaryConst(graph.UMin, x, n) }

// makeScalar makes the I64 for a node that has a form. Its operands have theirs, unless it is a phi.
func (w *narrowing) makeScalar(n graph.Node, f form) graph.Node {
	scalars := w.scalars[f]
	switch op := w.Op(n); {
	case op == graph.Phi:
		return w.AddPhi(w.ControlOf(n), graph.I64)
	case op == graph.Add:
		return w.Binary(graph.Add, scalars[w.Left(n)], scalars[w.Right(n)])
	case op == graph.And:
		position, x := scalars[w.Left(n)], w.Right(n)
		if position == graph.None {
			position, x = scalars[x], w.Left(n)
		}
		word := extract(w.Graph, x, w.BinaryConst(graph.LShr, w.atMost(position, w.width-1), 6))
		bit := w.BinaryConst(graph.And, w.Binary(graph.LShr, word, w.BinaryConst(graph.And, position, 63)), 1)
		return w.Select(w.CompareConst(graph.Ne, bit, 0), position, w.word(w.width))
	case isShift(op):
		return w.atMost(w.Binary(graph.Add, scalars[w.Left(n)], w.amount(w.Right(n))), w.width)
	case f == asCounter:
		return w.word(w.Big(n).Int64())
	case w.Is(n, 0):
		return w.word(w.width)
	}
	return w.word(int64(w.Big(n).TrailingZeroBits()))
}

func extract(g *graph.Graph, x, index graph.Node) graph.Node {
	return g.Make(graph.Extract, graph.I64, 0, graph.None, x, index)
}

// connect fills in a phi's scalars, and puts a shift or a comparison into its narrow form.
func (w *narrowing) connect(n graph.Node) {
	w.Position = w.PositionOf(n)
	switch op := w.Op(n); {
	case op == graph.Phi:
		for _, scalars := range w.scalars {
			for i := 1; scalars[n] != graph.None && i < len(w.Inputs(n)); i++ {
				w.SetInput(scalars[n], i, scalars[w.In(n, i)])
			}
		}
	case isShift(op) && w.Type(n).IsWide():
		w.SetInput(n, graph.InRight, w.amount(w.Right(n)))
	case op == graph.Cmp && w.Type(w.Left(n)).IsWide():
		x := w.Left(n)
		if !w.Is(w.Right(n), 0) {
			x = w.Binary(graph.Xor, x, w.Right(n))
		}
		test := w.nonzero(x)
		if w.Cond(n) == graph.Eq {
			test = w.Not(test)
		}
		w.Replace(n, test)
	}
}

func (w *narrowing) scalar(n graph.Node, f form) (graph.Node, bool) {
	if int(n) >= len(w.scalars[f]) {
		return graph.None, false
	}
	return w.scalars[f][n], w.scalars[f][n] != graph.None
}

// amount reads n as unsigned, and caps it at the width.
func (w *narrowing) amount(n graph.Node) graph.Node {
	if w.Op(n) == graph.Const {
		if v, ok := w.Uint(n); ok && v < uint64(w.width) {
			return w.word(int64(v))
		}
		return w.word(w.width)
	}
	if value, ok := w.scalar(n, asCounter); ok {
		return w.atMost(value, w.width)
	}
	if position, ok := w.scalar(n, asBit); ok {
		value := w.Binary(graph.Shl, w.word(1), w.atMost(position, 63))
		return w.Select(w.nonzero(n), w.atMost(value, w.width), w.word(0))
	}
	upperWords := w.Binary(graph.And, n, w.BigConst(w.Type(n), new(big.Int).Lsh(big.NewInt(-1), 64)))
	return w.Select(w.nonzero(upperWords), w.word(w.width), w.atMost(extract(w.Graph, n, w.word(0)), w.width))
}

// nonzero tests n. A phi is tested on each way in, by the passes that make its values.
func (w *narrowing) nonzero(n graph.Node) graph.Node {
	if w.tests = dense.Extended(w.tests, w.Len()); w.tests[n] != graph.None {
		return w.tests[n]
	}
	value, isCounter := w.scalar(n, asCounter)
	position, isBit := w.scalar(n, asBit)
	switch {
	case w.Op(n) == graph.Const:
		w.tests[n] = w.Bool(!w.Is(n, 0))
	case isCounter:
		w.tests[n] = w.CompareConst(graph.Ne, value, 0)
	case isBit:
		w.tests[n] = w.CompareConst(graph.Ne, position, w.width)
	case w.Op(n) == graph.Phi:
		w.tests[n], w.untested = w.AddPhi(w.ControlOf(n), graph.I1), append(w.untested, n)
	default:
		w.tests[n] = w.CompareConst(graph.Ne, n, 0)
	}
	return w.tests[n]
}
