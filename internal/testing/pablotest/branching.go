package pablotest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// branching writes blocks that pass their results on in a few shared variables. Any block may
// go to any other, but going back burns fuel.
func (g *generator) branching() {
	targets := g.randomEdges(2 + g.r.IntN(2<<g.r.IntN(4)))
	g.label("entry")
	shared := slices.Clone(g.inputs)
	for range 1 + g.r.IntN(6) {
		shared = append(shared, g.fresh("%v"))
		g.line("%s = %s", shared[len(shared)-1], pick(g.r, g.constant(), g.compute()))
	}
	tanks := []string{"%fuel0", "%fuel1", "%fuel2"}
	for _, tank := range tanks {
		fixed := strconv.Itoa(g.r.IntN(32))
		g.line("%s = %s", tank,
			pick(g.r, fixed, g.emit("and", g.variable(), "63"),
				g.emit("or", g.emit("and", g.variable(), "15"), "0x30")))
	}
	for block := range targets {
		g.label(blockName(block))
		g.readable = slices.Clone(shared)
		g.phis(block, targets, shared)
		for range g.r.IntN(1 << g.r.IntN(4)) {
			if v := g.compute(); g.oneIn(3) {
				g.readable = append(g.readable, v)
			} else {
				g.line("%s = %s", pick(g.r, shared...), pick(g.r, v, v, v, g.operand()))
			}
		}
		g.exit(block, targets[block], tanks)
	}
	for range 1 + g.r.IntN(len(shared)) {
		g.outputs = append(g.outputs, pick(g.r, shared...))
	}
}

func blockName(block int) string { return "b" + strconv.Itoa(block) }

// randomEdges gives each block its targets. Only the first of two may lead back.
func (g *generator) randomEdges(count int) [][]int {
	targets := make([][]int, count)
	for block := range count - 1 {
		forward := func() int { return block + 1 + pick(g.r, 0, g.r.IntN(count-1-block)) }
		switch g.r.IntN(12) {
		case 0:
			if block == 0 || g.oneIn(2) {
				targets[block] = []int{forward()}
			}
		case 1, 2:
			targets[block] = []int{forward()}
		case 3, 4, 5, 6:
			targets[block] = []int{pick(g.r, block, g.r.IntN(block+1), g.r.IntN(block+1)), forward()}
		default:
			targets[block] = []int{forward(), block + 1}
		}
	}
	return targets
}

func (g *generator) phis(block int, targets [][]int, shared []string) {
	var preds []string
	if block == 0 {
		preds = append(preds, "entry")
	}
	for from := range targets {
		if slices.Contains(targets[from], block) {
			preds = append(preds, blockName(from))
		}
	}
	if len(preds) == 0 || g.oneIn(2) {
		return
	}
	for _, i := range g.r.Perm(len(shared))[:1+g.r.IntN(len(shared))] {
		var pairs []string
		for _, k := range g.r.Perm(len(preds)) {
			pairs = append(pairs, fmt.Sprintf("[%s, %s]", g.operand(), preds[k]))
		}
		g.line("%s = phi %s", shared[i], strings.Join(pairs, ", "))
	}
}

func (g *generator) exit(block int, targets []int, tanks []string) {
	switch {
	case len(targets) == 0:
		g.line("ret")
	case len(targets) == 1 && targets[0] == block+1 && g.oneIn(2):
	case len(targets) == 1:
		g.line("br %s", blockName(targets[0]))
	case targets[0] <= block:
		g.line("cb %s, %s, %s", g.burn(tanks), blockName(targets[0]), blockName(targets[1]))
	default:
		first := g.r.IntN(2)
		g.line("cb %s, %s, %s", g.condition(), blockName(targets[first]), blockName(targets[1-first]))
	}
}

// burn returns a condition that is nonzero only a few times in a run. Each tank empties in its
// own way, and stays empty.
func (g *generator) burn(tanks []string) string {
	kind := g.r.IntN(len(tanks))
	tank := tanks[kind]
	switch kind {
	case 0:
		g.line("%s = and %[1]s, %s", tank, g.emit("add", tank, "-1"))
	case 1:
		g.line("%s = shl %[1]s, %d", tank, g.width/5+1)
	default:
		g.line("%s = and %s, 0x3ff", tank, g.emit("add", tank, tank))
	}
	if g.oneIn(4) {
		return g.emit("and", tank, g.variable())
	}
	return tank
}

// condition is zero about as often as not.
func (g *generator) condition() string {
	switch v := g.variable(); g.r.IntN(6) {
	case 0:
		return g.operand()
	case 1:
		return g.emit(pick(g.r, "and", "xor"), v, g.variable())
	case 2:
		return g.emit("shl", v, strconv.FormatInt(max(g.width-1-g.r.Int64N(2), 0), 10))
	case 3:
		return g.emit("and", v, "1")
	default:
		return g.emit("and", v, g.emit("shl", "1", strconv.FormatInt(randomBit(g.r, g.width), 10)))
	}
}
