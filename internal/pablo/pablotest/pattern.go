package pablotest

// pattern writes markers that advance through classes, with the loops that Parabix programs have.
func (g *generator) pattern() {
	g.label("entry")
	for range 1 + g.r.IntN(3) {
		g.readable = append(g.readable, g.class(1+g.r.IntN(5)))
	}
	for range 1 + g.r.IntN(2) {
		matches := "0"
		for range 1 + g.r.IntN(1<<g.r.IntN(4)) {
			matches = g.emit("or", matches, g.sequence("-1"))
		}
		g.outputs = append(g.outputs, matches)
	}
}

// class is a random function of some basis bits. Few enough take part that it often matches.
func (g *generator) class(depth int) string {
	bit := pick(g.r, g.inputs...)
	if g.oneIn(2) {
		bit = g.not(bit)
	}
	switch {
	case depth == 0:
		return bit
	case g.oneIn(3):
		return g.emit("or", g.emit("and", g.class(depth-1), bit), g.emit("and", g.class(depth/2), g.not(bit)))
	}
	return g.emit(pick(g.r, "and", "or", "or"), g.class(depth-1), bit)
}

func (g *generator) advance(markers, class string) string {
	return g.emit("shl", g.emit("and", markers, class), "1")
}

func (g *generator) sequence(markers string) string {
	for range 1 + g.r.IntN(6) {
		class := g.variable()
		if g.oneIn(2) {
			class = g.class(g.r.IntN(4))
		}
		switch kind := g.r.IntN(24); {
		case kind == 0 && g.width < 5000:
			markers = g.closure(markers, class)
		case kind == 1:
			markers = g.emit("and", markers, g.prefixXor(class))
		case kind == 2:
			markers = g.skipIfEmpty(markers, class)
		case kind < 8:
			markers = g.matchStar(markers, class)
		case kind < 11:
			markers = g.emit("or", markers, g.advance(markers, class))
		default:
			markers = g.advance(markers, class)
		}
	}
	return markers
}

// closure repeats a group until it reaches no new position.
func (g *generator) closure(markers, class string) string {
	before, loop, done := g.block, g.fresh("loop"), g.fresh("done")
	front, seen := g.fresh("%front"), g.fresh("%seen")
	g.label(loop)
	g.line("%s = phi [%s, %s], [%[1]s, %[4]s]", front, markers, before, loop)
	g.line("%s = phi [%s, %s], [%[1]s, %[4]s]", seen, markers, before, loop)
	g.line("%s = and %s, %s", front, g.matchStar(g.advance(front, class), g.class(2)), g.not(seen))
	g.line("%s = or %[1]s, %s", seen, front)
	g.line("cb %s, %s, %s", front, loop, done)
	g.label(done)
	return seen
}

// prefixXor marks what lies between pairs of set bits, by shifts that double.
func (g *generator) prefixXor(class string) string {
	loop, done, odd, step := g.fresh("loop"), g.fresh("done"), g.fresh("%odd"), g.fresh("%step")
	g.line("%s = %s", odd, class)
	g.line("%s = 1", step)
	g.label(loop)
	g.line("%s = xor %[1]s, %s", odd, g.emit("shl", odd, step))
	g.line("%s = shl %[1]s, 1", step)
	if g.width == 1 { // the step would wrap to zero before it reached the width
		g.line("br %s", done)
	} else {
		g.line("cb %s, %s, %s", g.emit("shl", "1", step), loop, done)
	}
	g.label(done)
	return odd
}

func (g *generator) skipIfEmpty(markers, class string) string {
	some, done, result := g.fresh("some"), g.fresh("done"), g.fresh("%r")
	g.line("%s = 0", result)
	g.line("cb %s, %s, %s", g.emit("and", markers, class), some, done)
	g.label(some)
	g.line("%s = %s", result, g.matchStar(g.advance(markers, class), g.class(1)))
	g.label(done)
	return result
}
