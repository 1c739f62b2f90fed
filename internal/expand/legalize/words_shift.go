package legalize

import "pablo/graph"

func (w words) shift(op graph.Op, value, amount graph.Node) []graph.Node {
	x := w.parts(value)
	switch op {
	case graph.LShr:
		x = w.extended(graph.Zext, value)
	case graph.AShr:
		x = w.extended(graph.Sext, value)
	}
	by := w.parts(amount)[0] // if another word is set, the result is poison
	known, ok := w.g.Uint(by)
	switch {
	case !ok:
		return w.barrelShift(op, x, by)
	case op == graph.Shl:
		return w.shiftLeftBy(x, known)
	}
	return w.shiftRightBy(op, x, known)
}

func (w words) shiftLeftBy(x []graph.Node, by uint64) []graph.Node {
	return w.shiftBits(graph.Shl, w.moveWords(graph.Shl, x, int(min(by/64, uint64(len(x))))), w.word(int64(by%64)))
}

func (w words) shiftRightBy(op graph.Op, x []graph.Node, by uint64) []graph.Node {
	return w.moveWords(op, w.shiftBits(op, x, w.word(int64(by%64))), int(min(by/64, uint64(len(x)))))
}

// barrelShift shifts within the words, then moves them by 1, 2, 4 ... places as the amount's bits say.
func (w words) barrelShift(op graph.Op, x []graph.Node, by graph.Node) []graph.Node {
	g := w.g
	fill := w.fill(op, x)
	x = w.shiftBits(op, x, g.BinaryConst(graph.And, by, 63))
	for places := 1; places < len(x); places *= 2 {
		moves := g.CompareConst(graph.Ne, g.BinaryConst(graph.And, by, 64*int64(places)), 0)
		x = w.choose(moves, moved(op, x, places, fill), x)
	}
	return x
}

// fill is the word that a shift brings in.
func (w words) fill(op graph.Op, x []graph.Node) graph.Node {
	if op == graph.AShr {
		return signOf(w.g, x[len(x)-1])
	}
	return w.word(0)
}

func (w words) moveWords(op graph.Op, x []graph.Node, places int) []graph.Node {
	if places == 0 {
		return x
	}
	return moved(op, x, places, w.fill(op, x))
}

func moved(op graph.Op, x []graph.Node, places int, fill graph.Node) []graph.Node {
	if op == graph.Shl {
		return append(padded(nil, places, fill), x[:len(x)-places]...)
	}
	return padded(x[places:], len(x), fill)
}

// shiftBits shifts by less than a word.
func (w words) shiftBits(op graph.Op, x []graph.Node, by graph.Node) []graph.Node {
	g := w.g
	if g.Is(by, 0) {
		return x
	}
	return generate(len(x), func(i int) graph.Node {
		switch {
		case op == graph.Shl && i > 0:
			return w.funnel(graph.FunnelL, x[i], x[i-1], by)
		case op != graph.Shl && i+1 < len(x):
			return w.funnel(graph.FunnelR, x[i+1], x[i], by)
		}
		return fold(g, op, x[i], by)
	})
}

// funnel makes a double shift, or a plain one if a half is zero.
func (w words) funnel(op graph.Op, high, low, by graph.Node) graph.Node {
	g := w.g
	near, far, toward, away := high, low, graph.Shl, graph.LShr
	if op == graph.FunnelR {
		near, far, toward, away = low, high, graph.LShr, graph.Shl
	}
	known, ok := g.Int(by)
	switch {
	case g.Is(near, 0) && g.Is(far, 0):
		return near
	case g.Is(far, 0):
		return fold(g, toward, near, by)
	case g.Is(near, 0) && ok:
		return foldConst(g, away, far, 64-known)
	}
	return g.Make(op, graph.I64, 0, graph.None, high, low, by)
}
