package pablotest

import (
	"math/big"
	"math/rand/v2"
	"strconv"
)

// A structurer writes nests of ifs and loops that move markers. Nearly every body does nothing
// where it has no marker, so nearly every program streams.
type structurer struct {
	*generator
	classes, totals []string
	linear          bool // only steps that distribute over Or, as in a regular expression
	scans           bool // and scans, which do so if their markers cannot collide
}

func (g *generator) structured() {
	s := &structurer{generator: g, linear: g.oneIn(2)}
	s.scans = s.linear && g.oneIn(2)
	g.label("entry")
	for range 2 + g.r.IntN(3) {
		s.classes = append(s.classes, g.class(g.r.IntN(4)))
	}
	for range 6 {
		s.totals = append(s.totals, s.variable("0"))
	}
	start := pick(g.r, "1", "-1", s.class(), s.sparse(), s.sparse(), s.sparse())
	if g.oneIn(5) {
		g.outputs = append(g.outputs, s.variable(s.walk(s.variable(pick(g.r, "1", start)))))
	} else {
		g.outputs = append(g.outputs, s.variable(s.nest(s.variable(start), 1+g.r.IntN(3))))
	}
	g.outputs = append(g.outputs, s.totals[:g.r.IntN(4)]...)
}

func (s *structurer) class() string { return pick(s.r, s.classes...) }

func (s *structurer) sparse() string {
	return s.emit("and", s.emit("and", pick(s.r, s.inputs...), s.class()), pick(s.r, s.inputs...))
}

func (s *structurer) variable(value string) string {
	name := s.fresh("%v")
	s.line("%s = %s", name, value)
	return name
}

func (s *structurer) nest(markers string, depth int) string {
	switch kind := s.r.IntN(10); {
	case depth == 0:
		return s.steps(markers, 0)
	case kind < 4:
		return s.branch(markers, depth-1)
	case kind == 4 && s.oneIn(2):
		return s.untilUnchanged(markers, depth-1)
	case kind == 5:
		return s.walk(markers)
	case kind < 9:
		return s.loop(markers, depth-1)
	}
	return s.nest(s.nest(markers, depth-1), depth-1)
}

// steps moves markers on, and gives zero for zero.
func (s *structurer) steps(markers string, depth int) string {
	count := s.r.IntN(4)
	if s.oneIn(8) {
		count += 6
	}
	for at, nested := 0, s.r.IntN(count+1); at <= count; at++ {
		if at == nested && depth > 0 {
			markers = s.nest(markers, depth)
		} else {
			markers = s.move(markers)
		}
	}
	return markers
}

func (s *structurer) move(markers string) string {
	if s.scans && s.oneIn(2) {
		return s.scan(markers)
	}
	class, kinds := s.class(), 17
	if s.linear {
		kinds = 9
	}
	switch s.r.IntN(kinds) {
	case 0, 1:
		return s.matchStar(markers, class)
	case 2:
		return s.emit("or", markers, s.advance(markers, class))
	case 3:
		return s.emit("shl", markers, pick(s.r, "1", "2", "3", "17", "63", "64", "65", "130", "600"))
	case 4:
		return s.emit("and", s.emit("add", s.emit("and", markers, class), class), s.not(class))
	case 5:
		s.line("%s = or %[1]s, %s", pick(s.r, s.totals[:3]...), markers)
		return markers
	case 6:
		return s.emit("and", s.emit("shl", markers, "1"), s.emit("or", class, s.emit("shl", s.class(), "1")))
	case 9, 10:
		return s.emit("and", s.emit("add", markers, class), s.not(class))
	case 11:
		return s.emit("xor", markers, s.advance(markers, class))
	case 12:
		s.line("%s = %s %[1]s, %[3]s", pick(s.r, s.totals[:3]...), pick(s.r, "xor", "add"), markers)
		return markers
	case 13:
		return s.emit("and", s.doubling(markers), class)
	case 15: // a span, by subtraction
		end := s.emit("and", s.emit("add", markers, class), s.not(class))
		return s.emit("add", s.emit("add", end, s.not(markers)), "1")
	case 14:
		return s.emit("and", markers, s.not(s.emit("shl", pick(s.r, s.totals[:3]...), "1")))
	}
	return s.advance(markers, class)
}

// scan moves markers past runs of a class, from places that may or may not keep them apart.
func (s *structurer) scan(markers string) string {
	class := pick(s.r, s.class(), s.not(s.class()))
	passed := class
	switch s.r.IntN(5) {
	case 0:
		passed = s.emit("or", markers, class)
	case 1:
		markers = s.advance(markers, pick(s.r, s.not(class), s.class()))
	case 2:
		markers = s.emit("and", markers, s.class())
	}
	return s.emit("and", s.emit("add", markers, passed), s.not(class))
}

func (s *structurer) branch(markers string, depth int) string {
	some, none, done := s.fresh("some"), s.fresh("none"), s.fresh("done")
	class, skipped := s.class(), pick(s.r, "0", "0", markers)
	taken := pick(s.r, markers, s.emit("and", markers, class))
	condition, result := pick(s.r, taken, taken, markers, s.emit("or", taken, s.sparse())), s.variable(skipped)
	hasElse := s.oneIn(4)
	if !hasElse {
		none = done
	}
	s.line("cb %s, %s, %s", condition, some, none)
	s.label(some)
	found := s.steps(taken, depth)
	if s.oneIn(60) {
		found = s.emit("or", found, class) // so it does not stream
	}
	s.line("%s = or %[1]s, %s", result, found)
	if hasElse {
		s.line("br %s", done)
		s.label(none)
		s.line("%s = xor %s, %s", result, skipped, s.advance(taken, class))
	}
	s.label(done)
	return result
}

// loop has its test at the top, at the bottom, or at both ends, and it masks what was seen or not.
func (s *structurer) loop(markers string, depth int) string {
	head, body, done := s.fresh("head"), s.fresh("body"), s.fresh("done")
	front, seen := s.variable(markers), s.variable(pick(s.r, markers, markers, markers, "0", "0", s.sparse()))
	style, test := s.r.IntN(8), s.r.IntN(6)
	if style == 0 && len(s.totals) > 3 { // it is kept from one run of the loop to the next
		seen, s.totals = s.totals[len(s.totals)-1], s.totals[:len(s.totals)-1]
	}
	if test == 0 {
		s.line("cb %s, %s, %s", front, head, done)
	}
	s.label(head)
	if test == 1 || test == 2 {
		s.line("cb %s, %s, %s", front, body, done)
		s.label(body)
	}
	from := front
	switch style {
	case 1:
		from = seen
	case 2:
		s.line("%s = or %[1]s, %s", seen, front)
	}
	if s.scans && s.oneIn(2) {
		from = s.scan(from)
	}
	next := s.emit("and", s.steps(s.emit("shl", from, pick(s.r, "1", "1", "2", "5")), depth), s.class())
	switch style {
	case 1:
		all := s.emit("or", seen, next)
		s.line("%s = %s", front, pick(s.r, s.emit("xor", all, seen), s.emit("and", all, s.not(seen))))
		s.line("%s = %s", seen, all)
	case 2:
		s.line("%s = %s", front, pick(s.r, next, s.emit("and", next, s.not(seen))))
	case 3:
		s.line("%s = %s", front, next)
		s.line("%s = or %[1]s, %s", seen, next)
	default:
		s.line("%s = and %s, %s", front, next, s.not(seen))
		s.line("%s = %s", seen, pick(s.r, "or "+seen+", "+front, "or "+seen+", "+next, "xor "+seen+", "+front))
	}
	if test == 1 {
		s.line("br %s", head)
	} else {
		s.line("cb %s, %s, %s", front, head, done)
	}
	s.label(done)
	return seen
}

// walk is a loop whose markers go from one stop to the next, as a lexer's cursor does.
func (s *structurer) walk(markers string) string {
	head, done := s.fresh("head"), s.fresh("done")
	front, seen := s.variable(markers), s.variable("0")
	stop, from := pick(s.r, s.class(), s.sparse()), front
	s.label(head)
	s.line("%s = or %[1]s, %s", seen, front)
	for range pick(s.r, 1, 2, 2, 2, 3) {
		switch s.r.IntN(8) {
		case 3:
			moved := pick(s.r, s.emit("shl", from, "1"), s.advance(from, s.class()))
			from = s.emit("and", s.matchStar(moved, s.not(stop)), stop)
		case 2: // two ways, which may or may not exclude each other
			class := s.class()
			other := s.emit("and", from, pick(s.r, s.not(class), s.not(class), s.class()))
			from = s.emit("or", s.advance(from, class), s.emit("shl", other, "3"))
			from = s.emit("and", s.emit("add", from, s.not(stop)), stop)
		case 0:
			from = s.emit("and", s.emit("shl", from, pick(s.r, "1", "1", "2")), stop)
		case 1:
			from = s.emit("and", s.emit("add", s.emit("shl", from, "1"), s.not(stop)), stop)
		default:
			from = s.emit("and", s.emit("add", from, s.emit("or", from, s.not(stop))), stop)
		}
		s.line("%s = or %[1]s, %s", pick(s.r, s.totals[:3]...), from)
		if s.oneIn(3) {
			stop = s.emit("and", s.not(stop), pick(s.r, s.class(), s.sparse()))
		}
	}
	s.line("%s = %s", front, from)
	s.line("cb %s, %s, %s", front, head, done)
	s.label(done)
	return seen
}

// untilUnchanged is a closure whose test, at the top, compares it with what it was a round ago.
func (s *structurer) untilUnchanged(markers string, depth int) string {
	head, body, done := s.fresh("head"), s.fresh("body"), s.fresh("done")
	seen, old := s.variable(markers), s.variable(pick(s.r, "0", "0", s.sparse()))
	s.label(head)
	s.line("cb %s, %s, %s", s.emit("xor", seen, old), body, done)
	s.label(body)
	s.line("%s = %s", old, seen)
	s.line("%s = or %[1]s, %s", seen, s.emit("and", s.steps(s.emit("shl", seen, "1"), depth), s.class()))
	s.line("br %s", head)
	s.label(done)
	return seen
}

// doubling is a scan, with any of several strides and tests.
func (s *structurer) doubling(from string) string {
	head, body, done := s.fresh("head"), s.fresh("body"), s.fresh("done")
	stride := pick(s.r, 1, 1, 1, 2, 3, 8, 64, 100)
	x, step, count := s.variable(from), s.variable(strconv.Itoa(stride)), s.variable("41")
	test := s.r.IntN(5)
	s.label(head)
	if test == 0 {
		s.line("cb %s, %s, %s", s.emit("shl", "-1", step), body, done)
		s.label(body)
	}
	moved, op := "", pick(s.r, "xor", "or")
	for range pick(s.r, 1, 1, 1, 2) {
		moved = s.emit("shl", x, step)
		s.line("%s = %s %[1]s, %[3]s", x, op, moved)
		s.line("%s = %s", step, pick(s.r, "shl "+step+", 1", "add "+step+", "+step))
	}
	s.line("%s = add %[1]s, -1", count)
	if test == 0 {
		s.line("br %s", head)
	} else {
		s.line("cb %s, %s, %s", []string{moved, count, s.emit("shl", "1", step)}[min(test-1, 2)], head, done)
	}
	s.label(done)
	return x
}

// RandomText is stretches of noise, of zeros, and of a few bytes over and over.
func RandomText(r *rand.Rand, length int64) []byte {
	var text []byte
	for int64(len(text)) < length {
		size := 1 + r.IntN(1<<(3+r.IntN(11)))
		motif := make([]byte, pick(r, 1, 1, 2, 3, 4, 7, size))
		if r.IntN(4) > 0 {
			for i := range motif {
				motif[i] = byte(r.Uint32())
			}
		}
		for i := range size {
			text = append(text, motif[i%len(motif)])
		}
	}
	return text[:length]
}

// Basis gives the values of %basis0 to %basis7 for a text.
func Basis(text []byte) map[string]*big.Int {
	values := map[string]*big.Int{}
	for k := range 8 {
		v := new(big.Int)
		for i := len(text) - 1; i >= 0; i-- {
			v.SetBit(v, i, uint(text[i]>>(7-k)&1))
		}
		values["basis"+strconv.Itoa(k)] = v
	}
	return values
}
