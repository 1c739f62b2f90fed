package pablotest

import (
	"errors"
	"fmt"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"pablo/internal/front/pablo"
)

// Shape is a kind of random program.
type Shape int

const (
	// Branching has any control flow, with phis and variables that are assigned again.
	Branching Shape = iota
	// Straight is one block of any operations.
	Straight
	// Streaming is one block whose shifts are all constant. Its inputs are %basis0 to %basis7.
	Streaming
	// Pattern matches a regular expression in %basis0 to %basis7, as a Parabix compiler would.
	Pattern
	// Crowded keeps more values alive than there are registers.
	Crowded
	// Structured is a nest of ifs and loops over a text, at least 64 wide. Most such programs stream.
	Structured
)

// RandomShape favours the shapes with the most to go wrong.
func RandomShape(r *rand.Rand) Shape {
	return pick(r, Branching, Branching, Branching, Branching, Straight, Straight, Streaming, Pattern, Pattern, Crowded)
}

// Generate makes a program that ends, with values for its inputs.
func Generate(r *rand.Rand, shape Shape, width int64) *Solved {
	g := &generator{r: r, width: width, constantShifts: shape == Streaming || r.IntN(3) == 0}
	switch shape {
	case Branching:
		g.declare("in", 1+r.IntN(4))
		g.branching()
	case Straight:
		g.declare("in", 1+r.IntN(4))
		g.straight()
	case Streaming:
		g.declare("basis", 8)
		g.straight()
	case Pattern:
		g.declare("basis", 8)
		g.pattern()
	case Structured:
		g.declare("basis", 8)
		g.structured()
	case Crowded:
		g.declare("in", 2+r.IntN(20))
		g.crowded()
	}
	c := Case{Width: width, Values: map[string]*big.Int{}}
	slices.Sort(g.outputs)
	outputs := strings.Join(slices.Compact(g.outputs), ", ")
	c.Source = fmt.Sprintf(".input %s\n.output %s\n%s", strings.Join(g.inputs, ", "), outputs, &g.code)
	for _, name := range g.inputs {
		c.Values[name[1:]] = RandomValue(r, width)
	}
	if shape == Structured {
		c.Values = Basis(RandomText(r, width))
	}
	solved, err := c.Solve()
	if (shape == Pattern || shape == Structured) && errors.Is(err, pablo.ErrTooLong) {
		return Generate(r, shape, width)
	}
	if err != nil {
		panic(fmt.Sprintf("pablotest made a bad program at width %d: %v\n%s", width, err, c.Source))
	}
	return solved
}

type generator struct {
	r               *rand.Rand
	width           int64
	constantShifts  bool
	inputs, outputs []string
	readable        []string // the variables that every path here has assigned
	names           int
	block           string // the current label
	code            strings.Builder
}

func (g *generator) declare(prefix string, count int) {
	for i := range count {
		g.inputs = append(g.inputs, "%"+prefix+strconv.Itoa(i))
	}
	g.readable = slices.Clone(g.inputs)
}

func (g *generator) oneIn(n int) bool { return g.r.IntN(n) == 0 }

func (g *generator) line(format string, args ...any) { fmt.Fprintf(&g.code, "  "+format+"\n", args...) }

func (g *generator) label(name string) {
	g.block = name
	g.code.WriteString(name + ":\n")
}

func (g *generator) fresh(prefix string) string {
	g.names++
	return prefix + strconv.Itoa(g.names)
}

// emit assigns a new variable.
func (g *generator) emit(op, a, b string) string {
	result := g.fresh("%t")
	g.line("%s = %s %s, %s", result, op, a, b)
	return result
}

func (g *generator) not(a string) string { return g.emit("xor", a, "-1") }

// variable favours recent ones, so that expressions grow deep.
func (g *generator) variable() string {
	if g.oneIn(2) {
		return pick(g.r, g.readable[max(len(g.readable)-3, 0):]...)
	}
	return pick(g.r, g.readable...)
}

func (g *generator) operand() string {
	if g.oneIn(6) {
		return g.constant()
	}
	return g.variable()
}

func (g *generator) constant() string {
	switch g.r.IntN(8) {
	case 0:
		return fmt.Sprintf("%s%#x", pick(g.r, "", "-"), RandomValue(g.r, min(g.width+70, 5000)))
	case 1:
		return fmt.Sprintf("%#x", RandomValue(g.r, g.width))
	case 2:
		return strconv.FormatInt(pick[int64](g.r, 1, -1)<<pick(g.r, 7, 8, 15, 31, 32, 62, 63)-g.r.Int64N(2), 10)
	case 3:
		return strconv.FormatUint(g.r.Uint64()>>g.r.IntN(64), 10)
	}
	return pick(g.r, "0", "1", "1", "-1", "-1", "2", "-2", "3", "255")
}

func (g *generator) amount() string {
	switch kind := g.r.IntN(12); {
	case kind == 0 && !g.constantShifts:
		return g.variable()
	case kind < 4 && !g.constantShifts:
		return g.emit("and", g.variable(), strconv.Itoa(1<<(1+g.r.IntN(bits.Len64(uint64(g.width))+1))-1))
	case kind == 4:
		return strconv.FormatInt(randomBit(g.r, g.width), 10)
	case kind == 5:
		return strconv.Itoa(8<<g.r.IntN(9) + g.r.IntN(3) - 1)
	case kind == 6 && g.oneIn(2):
		return pick(g.r, "0", "-1", "0x100000001", "0x10000000000000001",
			strconv.FormatInt(g.width+g.r.Int64N(3)-1, 10))
	case kind < 8:
		return strconv.Itoa(1 + g.r.IntN(70))
	}
	return pick(g.r, "1", "1", "1", "2", "3")
}

// compute emits a few operations and returns their result.
func (g *generator) compute() string {
	a, b := g.variable(), g.operand()
	if g.oneIn(4) {
		a, b = b, a
	}
	switch g.r.IntN(20) {
	case 0, 1, 2, 3:
		return g.emit("shl", a, g.amount())
	case 4:
		return g.emit("xor", g.emit("shl", a, g.amount()), b)
	case 5:
		return g.matchStar(a, b)
	case 6:
		return g.emit("add", g.emit("add", a, g.not(b)), "1")
	case 7:
		return g.emit(pick(g.r, "and", "or", "xor"), g.emit("add", a, "-1"), pick(g.r, a, g.not(a)))
	case 8:
		mask := g.variable()
		return g.emit("or", g.emit("and", a, mask), g.emit("and", b, g.not(mask)))
	case 9:
		by := g.amount()
		return g.emit(pick(g.r, "add", "and", "or", "xor"), g.emit("shl", a, by), g.emit("shl", b, by))
	case 10:
		return g.not(a)
	}
	return g.emit(pick(g.r, "add", "add", "add", "xor", "xor", "and", "or"), a, b)
}

// matchStar moves markers over every run of a class.
func (g *generator) matchStar(markers, class string) string {
	return g.emit("or", g.emit("xor", g.emit("add", g.emit("and", markers, class), class), class), markers)
}

func (g *generator) straight() {
	g.label("entry")
	for range 1 + g.r.IntN(1<<g.r.IntN(7)) {
		g.readable = append(g.readable, g.compute())
	}
	g.outputs = append(g.outputs, g.readable[len(g.readable)-1])
	for range g.r.IntN(5) {
		g.outputs = append(g.outputs, g.variable())
	}
}

// crowded folds the same values in two orders, so no schedule lets many of them die early.
func (g *generator) crowded() {
	g.label("entry")
	for range 20 + g.r.IntN(80) {
		g.readable = append(g.readable, g.compute())
	}
	total := "0"
	for range 2 {
		for _, i := range g.r.Perm(len(g.readable)) {
			total = g.emit(pick(g.r, "add", "xor", "xor"), total, g.readable[i])
			if g.oneIn(3) {
				total = g.emit("xor", total, g.emit("shl", total, "1"))
			}
		}
		g.outputs = append(g.outputs, total)
	}
}
