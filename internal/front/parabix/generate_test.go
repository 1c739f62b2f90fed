package parabix_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// generator makes a random chain of kernels that keeps the promise.
//
// In a body, a stream is gated if it is zero up to the first bit of the condition, and from there
// on set only where the condition is or where a carry arrives. Variables from outside change only
// at the bits of such streams. A loop's cursor only moves on, so the loop ends.
type generator struct {
	*rand.Rand
	inputs, readable, writable, gated []string
	sets                              []string // those of eight streams
	names, depth                      int
}

func generate(r *rand.Rand) (chain []kernel) {
	ports := []port{{"Bytes", "b", 8}}
	for i := range 1 + r.IntN(5)/3 + r.IntN(5)/4 {
		g := generator{Rand: r}
		out := port{fmt.Sprint("T", i), fmt.Sprint("o", i), pick(r, 0, 1, 2, 3, 3, 8)}
		k := kernel{name: fmt.Sprint("K", i), inputs: slices.Clone(ports), output: out}
		for _, in := range ports {
			if g.inputs = append(g.inputs, in.members()...); in.size == 8 {
				g.sets = append(g.sets, in.name)
			}
		}
		g.writable = out.members()
		for range 2 {
			k.body = append(k.body, g.declare(g.class()))
		}
		k.body = append(k.body, g.statements(2+r.IntN(4))...)
		for _, member := range out.members() { // so that little of the above is dead
			k.body = append(k.body, statement{target: member, value: call("^", name(member), g.variable())})
		}
		k.counted = g.any(1)
		chain, ports = append(chain, k), append(ports, out)
	}
	return chain
}

func pick[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

func (g *generator) newName() string {
	g.names++
	return fmt.Sprint("v", g.names)
}

func (g *generator) declare(value *expression) statement {
	s := statement{target: g.newName(), value: value}
	g.readable, g.writable = append(g.readable, s.target), append(g.writable, s.target)
	return s
}

func (g *generator) variable() *expression { return name(pick(g.Rand, g.readable...)) }

func (g *generator) class() *expression {
	e := &expression{op: "Class", name: pick(g.Rand, g.sets...), negated: g.IntN(4) == 0}
	for range 1 + g.IntN(2) {
		low := pick(g.Rand, []byte(alphabet)...)
		e.ranges = append(e.ranges, [2]byte{low, byte(min(int(low)+pick(g.Rand, 0, 0, 1, 40), 255))})
	}
	return e
}

func (g *generator) distance() uint64 {
	if g.IntN(12) == 0 {
		return pick[uint64](g.Rand, 0, 63, 64, 65, 127, 256, 513, 1100, 9000)
	}
	return 1 + g.Uint64N(4)
}

func (g *generator) leaf() *expression {
	switch g.IntN(16) {
	case 0:
		return name(pick(g.Rand, "<0>", "<1>", "<1>"))
	case 1:
		return &expression{op: "Repeat", n: pick(g.Rand, 0x5555555555555555, 1, g.Uint64())}
	case 2, 3:
		return &expression{op: "Lookahead", name: pick(g.Rand, g.inputs...), n: g.distance()}
	case 4, 5:
		return g.class()
	case 6, 7, 8:
		return name(pick(g.Rand, g.inputs...))
	}
	return g.variable()
}

var (
	scans = []string{"MatchStar", "ScanThru", "AdvanceThenScanThru", "ScanTo", "AdvanceThenScanTo", "IndexedAdvance"}
	spans = []string{"SpanUpTo", "InclusiveSpan", "ExclusiveSpan"}
)

// any makes an expression with no regard to the condition.
func (g *generator) any(depth int) *expression {
	if depth == 0 {
		return g.leaf()
	}
	operand := func() *expression { return g.any(g.IntN(depth)) }
	if g.IntN(3) == 0 {
		return call("~", operand())
	}
	return g.combine(operand, operand)
}

// combine gives a gated stream if gated does.
func (g *generator) combine(gated, other func() *expression) *expression {
	switch g.IntN(12) {
	case 0, 1, 2:
		return call("&", gated(), other())
	case 3:
		return call(pick(g.Rand, "|", "^"), gated(), gated())
	case 4:
		return call(pick(g.Rand, spans...), gated(), gated())
	case 5:
		return call("Sel", other(), gated(), gated())
	case 6:
		return call(pick(g.Rand, "InFile", "InFile", "AtEOF"), gated())
	case 7, 8:
		return &expression{op: "Advance", operands: []*expression{gated()}, n: g.distance()}
	}
	return &expression{op: pick(g.Rand, scans...), operands: []*expression{gated(), other()}, n: g.Uint64N(4)}
}

func (g *generator) gate(depth int) *expression {
	if depth == 0 {
		return name(pick(g.Rand, g.gated...))
	}
	other := func() *expression { return g.any(g.IntN(4) / 3) }
	return g.combine(func() *expression { return g.gate(g.IntN(depth)) }, other)
}

func (g *generator) statements(n int) (list []statement) {
	for range n {
		switch target := pick(g.Rand, g.writable...); {
		case g.depth == 0 && g.IntN(6) == 0:
			list = append(list, g.lexer(target)...)
		case g.depth == 0 && g.IntN(8) == 0:
			list = append(list, g.walker(target)...)
		case g.depth < 3 && g.IntN(3+g.depth) == 0:
			list = append(list, g.body()...)
		case g.depth == 0 && g.IntN(2) == 0:
			list = append(list, g.declare(g.any(2)))
		case g.depth == 0:
			list = append(list, statement{target: target, how: pick(g.Rand, "", "|", "&"), value: g.any(2)})
		default:
			list = append(list, g.update(target))
		}
	}
	return list
}

func (g *generator) update(target string) statement {
	value := g.gate(g.IntN(3))
	switch g.IntN(6) {
	case 0:
		return statement{target: target, how: "&", value: call("~", value)}
	case 1:
		return statement{target: target, value: call("^", name(target), value)}
	case 2:
		return statement{target: target, value: call("Sel", value, g.leaf(), name(target))}
	case 3:
		local := g.newName()
		g.readable, g.gated = append(g.readable, local), append(g.gated, local)
		return statement{target: local, value: value}
	}
	return statement{target: target, how: "|", value: value}
}

// body makes an if or a while, and what sets up its condition.
func (g *generator) body() []statement {
	start := statement{target: g.newName(), value: g.any(g.IntN(3))}
	if g.depth > 0 {
		start.value = g.gate(g.IntN(2))
	}
	outer := *g
	g.depth, g.gated = g.depth+1, []string{start.target}
	s := statement{how: pick(g.Rand, "if", "while"), value: name(start.target)}
	if g.IntN(4) == 0 { // the same, as an expression
		s.value = pick(g.Rand, call("~", call("~", s.value)), call("Sel", g.leaf(), s.value, s.value))
	}
	s.body = g.statements(1 + g.IntN(3))
	s.body = append(s.body, statement{target: pick(g.Rand, g.writable...), how: "|", value: g.gate(g.IntN(2))})
	if s.how == "while" {
		next := &expression{op: "Advance", operands: []*expression{g.gate(g.IntN(2))}, n: max(g.distance(), 1)}
		if g.IntN(2) == 0 {
			next = call("ScanTo", next, g.leaf())
		}
		s.body = append(s.body, statement{target: start.target, value: call("&", next, g.any(g.IntN(2)))})
	}
	outer.names = g.names
	*g = outer
	return []statement{start, s}
}

// lexer makes a loop of scans over a few classes. Whether its rounds merge depends on where its cursors can be.
func (g *generator) lexer(found string) []statement {
	classes := []*expression{g.class(), g.class(), g.class()}
	class := func() *expression { return pick(g.Rand, classes...) }
	advance := func(e *expression) *expression { return &expression{op: "Advance", operands: []*expression{e}, n: 1} }
	mask := func(e *expression) *expression {
		return pick(g.Rand, e, call("InFile", e), call("&", e, class()), call("&", e, class()))
	}
	cursor := g.newName()
	next, steps := name(cursor), 1+g.IntN(3)
	for step, moving := 0, g.IntN(steps); step < steps; step++ {
		scan := pick(g.Rand, "ScanThru", "ScanTo")
		switch {
		case step != moving:
			next = call(scan, next, class())
		case g.IntN(2) == 0:
			next = call("AdvanceThen"+scan, next, class())
		default:
			next = advance(mask(call(scan, next, class())))
		}
		next = mask(next)
	}
	first := pick(g.Rand, class(), advance(class()), call("&", class(), g.leaf()))
	body := []statement{{target: found, how: "|", value: name(cursor)}, {target: cursor, value: next}}
	return []statement{{target: cursor, value: first}, {how: "while", value: name(cursor), body: body}}
}

// walker makes a loop whose cursors go from one stop to the next, and that may keep what only its last round found.
func (g *generator) walker(found string) []statement {
	advance := func(e *expression) *expression { return &expression{op: "Advance", operands: []*expression{e}, n: 1} }
	cursor, seen, last, stop := g.newName(), g.newName(), g.newName(), g.class()
	start := call("~", advance(name("<1>")))
	body := []statement{{target: seen, how: "|", value: name(cursor)}}
	for range pick(g.Rand, 1, 2, 2, 2, 3) {
		moved := advance(name(cursor))
		next := pick(g.Rand, call("AdvanceThenScanTo", name(cursor), stop), call("ScanTo", moved, stop),
			call("&", call("MatchStar", pick(g.Rand, moved, call("&", moved, g.class())), call("~", stop)), stop))
		body = append(body, statement{target: cursor, value: pick(g.Rand, next, call("InFile", next))})
		stop = pick(g.Rand, stop, g.class())
	}
	body = append(body, statement{target: cursor, value: call("InFile", name(cursor))},
		statement{target: last, value: call("SpanUpTo", name(seen), advance(advance(name(seen))))})
	return []statement{
		{target: cursor, value: pick(g.Rand, start, call("ScanTo", start, stop), g.class())},
		{target: seen, value: name("<0>")}, {target: last, value: name("<0>")},
		{how: "while", value: name(cursor), body: body},
		{target: found, how: "|", value: name(pick(g.Rand, seen, last))},
	}
}

const alphabet = "ab,\"\n]0\x00\xe9"

// randomText has short and long runs, and a length near the edge of a word, a vector, a tile or a piece.
func randomText(r *rand.Rand) []byte {
	edge := pick(r, 0, 64, 64, 128, 256, 512, 512, 1024, 2048, 4096, 8192, 16384)
	if r.IntN(100) == 0 {
		edge = 256<<10 - 512*r.IntN(8)
	}
	length, longRuns := max(edge+r.IntN(7)-4, 0), r.IntN(3)
	var text strings.Builder
	for text.Len() < length {
		run := 1 + r.IntN(3)
		if r.IntN(16) < longRuns*longRuns {
			run = 1 + r.IntN(length)>>r.IntN(5)
		}
		text.WriteString(strings.Repeat(string([]byte{pick(r, []byte(alphabet)...)}), run))
	}
	return []byte(text.String()[:length])
}
