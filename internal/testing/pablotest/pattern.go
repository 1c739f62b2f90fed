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
		case (kind == 0 || kind > 21) && g.width < maxClosureWidth:
			markers = g.closure(markers, class)
			g.readable = append(g.readable, markers)
		case kind == 1:
			g.readable = append(g.readable, g.scan(class))
			markers = g.emit("and", markers, g.variable())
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

// maxClosureWidth bounds the evaluation of a closure, which may take a round for each bit.
const maxClosureWidth = 12_000

// closure repeats a group until it reaches no new position. It is written in many ways, and some
// of them only look like a closure.
func (g *generator) closure(markers, class string) string {
	known := pick(g.r, markers, markers, markers, "0", g.variable())
	before, loop, done := g.block, g.fresh("loop"), g.fresh("done")
	front, seen := g.fresh("%front"), g.fresh("%seen")
	g.label(loop)
	g.line("%s = phi [%s, %s], [%[1]s, %[4]s]", front, markers, before, loop)
	g.line("%s = phi [%s, %s], [%[1]s, %[4]s]", seen, known, before, loop)
	masked := !g.oneIn(4) || g.width < 16 // a shift amount could wrap to zero
	stepped := g.step(front, class)
	switch g.r.IntN(24) {
	case 0, 1, 2, 3, 4, 5:
		stepped = g.emit("or", stepped, g.step(front, g.class(2)))
	case 6:
		stepped = g.emit("xor", stepped, g.step(front, g.class(1)))
	case 7:
		stepped, masked = g.emit("or", stepped, pick(g.r, front, g.class(3), g.advance(seen, class))), true
	}
	if masked {
		g.line("%s = and %s, %s", front, stepped, g.not(seen))
	} else {
		g.line("%s = %s", front, stepped)
	}
	g.line("%s = or %[1]s, %s", seen, pick(g.r, front, front, stepped))
	g.line("cb %s, %s, %s", front, loop, done)
	g.label(done)
	if g.oneIn(16) {
		return g.emit("xor", seen, stepped)
	}
	return seen
}

// step moves every marker on by at least one place.
func (g *generator) step(markers, class string) string {
	markers = g.emit("shl", g.emit("and", markers, class),
		pick(g.r, "1", "1", "1", "1", "1", "2", "64", "129", "250", "700"))
	for range g.r.IntN(4) {
		switch class := pick(g.r, class, g.class(2), g.class(1), g.operand()); g.r.IntN(4) {
		case 0, 1:
			markers = g.matchStar(markers, class)
		case 2:
			markers = g.emit("or", markers, g.advance(markers, class))
		default:
			markers = g.advance(markers, class)
		}
	}
	return markers
}

// scan combines each bit with all those below it, by shifts that double. A few skip some shifts.
func (g *generator) scan(class string) string {
	loop, done, odd, step := g.fresh("loop"), g.fresh("done"), g.fresh("%odd"), g.fresh("%step")
	g.line("%s = %s", odd, class)
	g.line("%s = %s", step, pick(g.r, "1", "1", "1", "1", "1", "3"))
	g.label(loop)
	g.line("%s = %s %[1]s, %[3]s", odd, pick(g.r, "xor", "xor", "xor", "or", "or", "add"), g.emit("shl", odd, step))
	g.line("%s = %s", step, pick(g.r, "shl "+step+", 1", "shl "+step+", 1", "add "+step+", "+step))
	if g.width < 4 { // the step would wrap to zero before it reached the width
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
