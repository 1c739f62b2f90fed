package memory

import (
	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
)

// maxByteDepth bounds the search for where a byte comes from.
const maxByteDepth = 10

// source is byte number at of a value. The zero source is a byte that is zero.
type source struct {
	value graph.Node
	at    int64
}

// Combine finds words that are put together from single bytes, or stored a part at a time, as
// portable C does it. Each becomes one load or store, with a byte swap if it is big-endian.
func (o *Optimizer) Combine(f *module.Function) { o.combine(f, anyParts) }

// CombineWords is Combine for whole words alone. It suits loops that are yet to be vectorized, where
// to merge some fields of a record and not others would leave them of different sizes.
func (o *Optimizer) CombineWords(f *module.Function) { o.combine(f, wholeWords) }

// extent says what may be combined.
type extent bool

const anyParts, wholeWords extent = false, true

func (o *Optimizer) combine(f *module.Function, e extent) {
	o.g = f.Graph
	depth := maxByteDepth
	if e == wholeWords {
		depth = 1
	}
	g := o.g
	for n := range graph.Node(g.Len()) {
		switch g.Op(n) {
		case graph.Or:
			if g.Op(ir.SoleUser(g, n)) != graph.Or {
				o.combineBytes(n, depth)
			}
		case graph.Store:
			// Walk each run of stores once, from its end.
			if next := ir.SoleUser(g, n); !o.follows(next, n) {
				for n != graph.None {
					n = o.combineStores(n, e)
				}
			}
		}
	}
}

// sourceOf traces one byte of n back through shifts, masks and extensions.
func (o *Optimizer) sourceOf(n graph.Node, at int64, depth int) source {
	g := o.g
	size := g.Type(n).Bytes()
	if at < 0 || at >= size {
		return source{}
	}
	self := source{n, at}
	if depth == 0 || !g.Type(n).IsWord() || !isPlain(g.Type(n)) {
		return self
	}
	inner := func(i int, at int64) source { return o.sourceOf(g.In(n, i), at, depth-1) }
	switch op := g.Op(n); op {
	case graph.Zext, graph.Trunc, graph.Sext:
		if from := g.Type(g.Left(n)); from.IsWord() && isPlain(from) && (op != graph.Sext || at < from.Bytes()) {
			return inner(graph.InLeft, at)
		}
	case graph.ByteSwap:
		return inner(graph.InLeft, size-1-at)
	case graph.Or:
		if a, b := inner(graph.InLeft, at), inner(graph.InRight, at); a.value == graph.None {
			return b
		} else if b.value == graph.None {
			return a
		}
	case graph.And:
		if mask, ok := g.Int(g.Right(n)); ok && uint8(mask>>(8*at)) == 0 {
			return source{}
		} else if ok && uint8(mask>>(8*at)) == 0xff {
			return inner(graph.InLeft, at)
		}
	case graph.Shl, graph.LShr, graph.AShr:
		if k, ok := g.Int(g.Right(n)); !ok || k%8 != 0 || k < 0 || k/8 >= size {
			break
		} else if op == graph.Shl {
			return inner(graph.InLeft, at-k/8)
		} else if op == graph.LShr || at+k/8 < size {
			return inner(graph.InLeft, at+k/8)
		}
	}
	return self
}

// combineBytes replaces an Or whose low bytes are neighbours in memory or in one value.
// If it is more than that, its operands get their turn.
func (o *Optimizer) combineBytes(n graph.Node, depth int) {
	g, t := o.g, o.g.Type(n)
	if g.Op(n) != graph.Or || !t.IsWord() || !isPlain(t) || depth == 0 {
		return
	}
	var room [wordBytes]source
	bytes := room[:0]
	for at := range t.Bytes() {
		bytes = append(bytes, o.sourceOf(n, at, maxByteDepth))
		if bytes[at].value == n {
			break
		}
	}
	for len(bytes) > 0 && bytes[len(bytes)-1].value == graph.None {
		bytes = bytes[:len(bytes)-1]
	}
	g.Position = g.PositionOf(n)
	if len(bytes) > 1 && len(bytes)&(len(bytes)-1) == 0 && bytes[len(bytes)-1].value != n {
		word := o.loadedWord(bytes)
		if word == graph.None && bytes[0].at > bytes[1].at {
			word = o.wordOf(bytes)
		}
		if word != graph.None {
			g.Replace(n, g.Resize(graph.Zext, t, word))
			return
		}
	}
	for i := graph.InLeft; i <= graph.InRight; i++ {
		if g.UseCount(g.In(n, i)) == 1 {
			o.combineBytes(g.In(n, i), depth-1)
		}
	}
}

// direction is 1 if the places go up one by one, -1 if they go down so, and else 0.
func direction(count int, place func(int) int64) int64 {
	step := place(1) - place(0)
	for i := range count {
		if step*step != 1 || place(i) != place(0)+int64(i)*step {
			return 0
		}
	}
	return step
}

func (o *Optimizer) swappedIf(swap bool, word graph.Node) graph.Node {
	if swap {
		return o.g.Unary(graph.ByteSwap, word)
	}
	return word
}

// loadedWord is one load of all the bytes, or None if they are not neighbours from several loads.
func (o *Optimizer) loadedWord(bytes []source) graph.Node {
	g, first := o.g, bytes[0].value
	if g.Op(first) != graph.Load || first == bytes[len(bytes)-1].value {
		return graph.None
	}
	base, _ := ir.SplitOffset(g, g.In(first, graph.InAddress))
	at, slice := ir.Before(g, first), ir.SliceOf(g, first)
	var offsets [wordBytes]int64
	for i, b := range bytes {
		if g.Op(b.value) != graph.Load || g.UseCount(b.value) > 1 {
			return graph.None
		}
		if ir.Before(g, b.value) != at || ir.SliceOf(g, b.value) != slice {
			return graph.None
		}
		from, offset := ir.SplitOffset(g, g.In(b.value, graph.InAddress))
		if offsets[i] = offset + b.at; from != base {
			return graph.None
		}
	}
	step := direction(len(bytes), func(i int) int64 { return offsets[i] })
	if step == 0 || !g.Permit("bytes that make one load") {
		return graph.None
	}
	address := g.Offset(base, min(offsets[0], offsets[len(bytes)-1]))
	return o.swappedIf(step < 0, at.Load(graph.Int(8*int64(len(bytes))), address, graph.Access(0).InSlice(slice)))
}

// wordOf is the integer with the given bytes, or None if they are not neighbours in one value.
func (o *Optimizer) wordOf(bytes []source) graph.Node {
	g, value := o.g, bytes[0].value
	for _, b := range bytes {
		if b.value != value {
			return graph.None
		}
	}
	step := direction(len(bytes), func(i int) int64 { return bytes[i].at })
	if step == 0 || !g.Type(value).IsWord() || !isPlain(g.Type(value)) || !g.Permit("bytes of one word") {
		return graph.None
	}
	lowest := min(bytes[0].at, bytes[len(bytes)-1].at)
	return o.swappedIf(step < 0, o.part(graph.Int(8*int64(len(bytes))), value, lowest))
}

// follows reports whether store comes right after the store before, and nothing sees memory between them.
func (o *Optimizer) follows(store, before graph.Node) bool {
	g := o.g
	return g.Op(store) == graph.Store && g.Op(before) == graph.Store && ir.SoleUser(g, before) == store &&
		g.ControlOf(store) == g.ControlOf(before)
}

// combineStores merges the most stores that end with last and fill a word.
// It returns the store that the run goes on with, or None.
func (o *Optimizer) combineStores(last graph.Node, e extent) graph.Node {
	g := o.g
	var room [wordBytes]graph.Node
	run, size := room[:0], int64(0)
	base, _ := ir.SplitOffset(g, g.In(last, graph.InAddress))
	for store := last; ; store = g.In(store, graph.InMemory) {
		t := g.Type(g.In(store, graph.InValue))
		to, _ := ir.SplitOffset(g, g.In(store, graph.InAddress))
		if to != base || !t.IsWord() || !isPlain(t) || size+t.Bytes() > wordBytes {
			break
		}
		if run, size = append(run, store), size+t.Bytes(); !o.follows(store, g.In(store, graph.InMemory)) {
			break
		}
	}
	for ; len(run) > 1; run = run[:len(run)-1] {
		if merged := o.mergeStores(run, base, size, e); merged != graph.None {
			last = merged
			break
		}
		size -= g.Type(g.In(run[len(run)-1], graph.InValue)).Bytes()
	}
	if before := g.In(last, graph.InMemory); o.follows(last, before) {
		return before
	}
	return graph.None
}

// mergeStores replaces a run of stores, given from the last back, by one of size bytes, or gives None.
func (o *Optimizer) mergeStores(run []graph.Node, base graph.Node, size int64, e extent) graph.Node {
	g := o.g
	offsetOf := func(store graph.Node) int64 {
		_, offset := ir.SplitOffset(g, g.In(store, graph.InAddress))
		return offset
	}
	low := offsetOf(run[0])
	for _, store := range run {
		low = min(low, offsetOf(store))
	}
	var bytes [wordBytes]source
	filled, pattern, constant := 0, int64(0), true
	for _, store := range run {
		value, start := g.In(store, graph.InValue), offsetOf(store)-low
		width := g.Type(value).Bytes()
		if start < 0 || start > size-width {
			return graph.None
		}
		k, known := g.Uint(value)
		filled, pattern, constant = filled|(1<<width-1)<<start, pattern|int64(k)<<(8*start), constant && known
		for at := range width {
			bytes[start+at] = o.sourceOf(value, at, maxByteDepth)
		}
	}
	if size&(size-1) != 0 || filled != 1<<size-1 {
		return graph.None
	}
	if from := bytes[0].value; e == wholeWords && (constant || from == graph.None || g.Type(from).Bytes() != size) {
		return graph.None
	}
	g.Position = g.PositionOf(run[0])
	word, savesCode := graph.None, size < wordBytes || len(run) > 2 || pattern == int64(int32(pattern))
	if !constant {
		word = o.wordOf(bytes[:size])
	} else if savesCode && g.Permit("constants that make one store") {
		word = g.Const(graph.Int(8*size), pattern)
	}
	if word == graph.None {
		return graph.None
	}
	at := ir.Before(g, run[len(run)-1])
	g.Replace(run[0], at.Store(g.Offset(base, low), word, graph.Access(0).InSlice(ir.SliceOf(g, run[0]))))
	for _, store := range run[1:] {
		g.Remove(store)
	}
	return at.Memory
}
