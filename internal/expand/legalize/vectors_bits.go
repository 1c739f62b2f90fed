package legalize

import "pablo/graph"

// isPacked reports whether t's parts are not its bytes in memory, where lanes lie bit against bit.
func isPacked(t graph.Type) bool { return t.Elem().Bits()%8 != 0 }

// isFull reports whether t's parts are registers that hold exactly its bits.
func (v vectors) isFull(t graph.Type) bool {
	return t.IsVector() && v.partLanes(t) > 1 && t.Lanes()%v.partLanes(t) == 0
}

func (v vectors) load(n graph.Node) vector {
	t, a := v.g.Type(n), openAccess(v.g, n)
	defer a.finish()
	if isPacked(t) {
		return v.fromInteger(t, a.load(graph.Int(t.Bits()), 0))
	}
	each, size := v.partLanes(t), t.Elem().Bytes()
	return vector{t, generate(partsFor(t.Lanes(), each), func(i int) graph.Node {
		first := i * each
		if first+each <= t.Lanes() {
			return a.load(v.partType(t), int64(first)*size)
		}
		return v.buildPart(v.partType(t), generate(t.Lanes()-first, func(k int) graph.Node {
			return a.load(t.Elem(), int64(first+k)*size)
		}))
	})}
}

func (v vectors) store(n graph.Node) {
	value, a := v.g.In(n, graph.InValue), openAccess(v.g, n)
	defer a.finish()
	t := v.g.Type(value)
	if isPacked(t) {
		a.store(v.toInteger(value), 0)
		return
	}
	x, each, size := v.operand(value), v.partLanes(t), t.Elem().Bytes()
	whole := t.Lanes() / each
	for i, part := range x.parts[:whole] {
		a.store(part, int64(i*each)*size)
	}
	for lane := whole * each; lane < t.Lanes(); lane++ {
		a.store(v.lane(x, lane), int64(lane)*size)
	}
}

func (v vectors) reinterpret(t graph.Type, x graph.Node) graph.Node {
	if v.g.Type(x) == t {
		return x
	}
	return v.g.Convert(graph.Bitcast, t, x)
}

func (v vectors) bitcast(t graph.Type, x graph.Node) []graph.Node {
	from := v.g.Type(x)
	if v.isFull(t) && v.isFull(from) {
		parts := v.operand(x).parts
		return generate(len(parts), func(i int) graph.Node { return v.reinterpret(v.partType(t), parts[i]) })
	}
	var pattern graph.Node
	if from.IsVector() {
		pattern = v.toInteger(x)
	} else {
		pattern = v.reinterpret(graph.Int(from.Bits()), x)
	}
	if t.IsVector() {
		return v.fromInteger(t, pattern).parts
	}
	return []graph.Node{v.reinterpret(t, pattern)}
}

// asWords is the type that has the bits of a vector register as one integer or as words.
func asWords(t graph.Type) graph.Type {
	if t.Bits() <= 64 {
		return graph.Int(t.Bits())
	}
	return graph.Vector(graph.I64, wordCount(t))
}

func (v vectors) toInteger(n graph.Node) graph.Node {
	g, t := v.g, v.g.Type(n)
	if v.keeps(t) {
		return g.Convert(graph.Bitcast, graph.Int(t.Bits()), n)
	}
	x := v.operand(n)
	var fields []graph.Node
	switch each := v.partLanes(x.typ); {
	case isMask(t) && each > 1:
		for _, part := range x.parts {
			fields = append(fields, g.Convert(graph.Bitcast, graph.Int(int64(each)), v.condition(part)))
		}
	case v.isFull(t):
		for _, part := range x.parts {
			part = v.reinterpret(asWords(g.Type(part)), part)
			if g.Type(part).IsVector() {
				fields = append(fields, v.lanesOf(part)...)
			} else {
				fields = append(fields, part)
			}
		}
	default:
		for _, lane := range v.lanes(x, t.Elem()) {
			fields = append(fields, v.reinterpret(asIntegers(t).Elem(), lane))
		}
	}
	return g.Resize(graph.Zext, graph.Int(t.Bits()), v.join(fields))
}

func (v vectors) fromInteger(t graph.Type, pattern graph.Node) vector {
	if v.keeps(t) {
		return vector{t, []graph.Node{v.g.Convert(graph.Bitcast, t, pattern)}}
	}
	if !v.isFull(t) {
		fields := v.cut(nil, pattern, t.Lanes())
		return v.build(t, generate(len(fields), func(i int) graph.Node { return v.reinterpret(t.Elem(), fields[i]) }))
	}
	partType := v.partType(t)
	each := wordCount(partType)
	fields := v.cut(nil, pattern, wordCount(t))
	return vector{t, generate(len(fields)/each, func(i int) graph.Node {
		return v.reinterpret(partType, v.buildPart(asWords(partType), fields[i*each:][:each]))
	})}
}

// join makes one integer of several, the first lowest. Going by halves keeps the work near linear.
func (v vectors) join(fields []graph.Node) graph.Node {
	g := v.g
	if len(fields) == 1 {
		return fields[0]
	}
	low, high := v.join(fields[:len(fields)/2]), v.join(fields[len(fields)/2:])
	t := graph.Int(g.Type(low).Bits() + g.Type(high).Bits())
	lower, upper := g.Convert(graph.Zext, t, low), g.Convert(graph.Zext, t, high)
	return g.Binary(graph.Or, lower, g.BinaryConst(graph.Shl, upper, g.Type(low).Bits()))
}

// cut appends the count equal fields of x, the lowest first.
func (v vectors) cut(fields []graph.Node, x graph.Node, count int) []graph.Node {
	g := v.g
	if count == 1 {
		return append(fields, x)
	}
	width := g.Type(x).Bits()
	low := width / int64(count) * int64(count/2)
	fields = v.cut(fields, g.Convert(graph.Trunc, graph.Int(low), x), count/2)
	return v.cut(fields, g.Convert(graph.Trunc, graph.Int(width-low), g.BinaryConst(graph.LShr, x, low)), count-count/2)
}
