package minir_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
)

// A bank is a kind of register in several sizes. Each of levels[i+1] is made of levels[i]'s.
type bank struct {
	levels   []string
	arity    int
	sliding  bool // the largest start at every part, as R1:R2 does beside R0:R1
	partial  bool // only the first two of the largest have parts, as on ARM
	subclass bool // the smallest come in two halves, and their class is a union
}

func randomBanks(r *rand.Rand) []bank {
	banks := make([]bank, 1+r.IntN(2))
	for i := range banks {
		b := bank{arity: 2 + r.IntN(5)/4, subclass: r.IntN(3) == 0}
		for level := range 1 + r.IntN(4) {
			if b.arity == 2 || level < 2 {
				b.levels = append(b.levels, string(rune('A'+4*i+level)))
			}
		}
		b.sliding = len(b.levels) == 2 && r.IntN(3) == 0
		b.partial = len(b.levels) > 1 && !b.sliding && r.IntN(4) == 0
		banks[i] = b
	}
	return banks
}

// targetOf has size of each bank's largest registers.
func targetOf(banks []bank, size int) target {
	t := target{Classes: map[string]class{"FLAGS": {Registers: []string{"Z"}}}, Aliases: map[string][]string{}}
	var all class
	for _, b := range banks {
		count := size
		for level, name := range slices.Backward(b.levels) {
			divided, stride := count, b.arity
			if b.sliding {
				stride = 1
			} else if b.partial && level == len(b.levels)-1 {
				divided = min(count, 2)
			}
			var c class
			for i := range count {
				c.Registers = append(c.Registers, fmt.Sprint(name, i))
				for part := 0; part < b.arity && level > 0 && i < divided; part++ {
					t.Aliases[c.Registers[i]] = append(t.Aliases[c.Registers[i]],
						fmt.Sprint(b.levels[level-1], i*stride+part))
				}
			}
			if level == 0 && b.subclass {
				half := (count + 1) / 2
				t.Classes[name+"low"] = class{Registers: c.Registers[:half]}
				c = class{Registers: c.Registers[half:], Classes: []string{name + "low"}}
			}
			t.Classes[name], all.Classes, count = c, append(all.Classes, name), (divided-1)*stride+b.arity
		}
	}
	t.Classes["all"] = all
	return t
}

// generator makes a function for the targets of some banks, whatever their size.
type generator struct {
	*rand.Rand
	smallest target
	classes  []string
	fn       function
	ops      int
}

func pick[T any](r *rand.Rand, list []T) T { return list[r.IntN(len(list))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func randomFunction(r *rand.Rand, banks []bank) function {
	g := generator{Rand: r, smallest: targetOf(banks, 1), fn: function{Label: "f", Vars: map[string]string{}}}
	for _, b := range banks {
		if g.classes = append(g.classes, b.levels...); b.subclass {
			g.classes = append(g.classes, b.levels[0]+"low")
		}
	}
	successors := g.flow(1 + r.IntN(8))
	g.fn.Blocks = make([]block, len(successors))
	predecessors := make([][]int, len(successors))
	for b, list := range successors {
		for _, s := range slices.Compact(slices.Sorted(slices.Values(list))) {
			predecessors[s] = append(predecessors[s], b)
		}
	}
	// A block sees the variables of those that dominate it.
	dominators, visible := findDominators(predecessors), make([][]string, len(successors))
	for b := range g.fn.Blocks {
		if b > 0 {
			visible[b] = slices.Clone(visible[dominators[b]])
		}
		visible[b] = g.block(b, visible[b], successors[b], len(predecessors[b]))
	}
	for b := range g.fn.Blocks {
		g.fillPhis(&g.fn.Blocks[b], predecessors[b], visible)
	}
	return g.fn
}

// flow reaches every block from an earlier one. Other edges go anywhere, so loops may be irreducible.
func (g *generator) flow(blocks int) [][]int {
	successors := make([][]int, blocks)
	for b := 1; b < blocks; b++ {
		from := max(b-1-g.IntN(4)/2*g.IntN(3), 0)
		successors[from] = append(successors[from], b)
	}
	for range g.IntN(blocks + 2) {
		if from, to := g.IntN(blocks), g.IntN(blocks); to > 0 || g.oneIn(4) {
			successors[from] = append(successors[from], to)
		}
	}
	return successors
}

// findDominators needs every block's dominators to come before it.
func findDominators(predecessors [][]int) []int {
	sets := slices.Repeat([]uint{^uint(0)}, len(predecessors))
	sets[0] = 1
	for range predecessors {
		for b := 1; b < len(sets); b++ {
			for _, p := range predecessors[b] {
				sets[b] &= sets[p] | 1<<b
			}
		}
	}
	nearest := make([]int, len(sets))
	for b := range sets {
		for other := range b {
			if sets[b]>>other&1 != 0 {
				nearest[b] = other
			}
		}
	}
	return nearest
}

func (g *generator) newVar(class string) string {
	v := fmt.Sprint("v", len(g.fn.Vars))
	g.fn.Vars[v] = class
	return v
}

// constrain ties an operand to its class, a narrower one, or one register.
func (g *generator) constrain(v string) string {
	class := g.fn.Vars[v]
	switch _, narrows := g.smallest.Classes[class+"low"]; {
	case g.oneIn(7):
		return v + "." + pick(g.Rand, g.smallest.registers(class))
	case narrows && g.oneIn(4):
		return v + "." + class + "low"
	case g.oneIn(2):
		return v
	}
	return v + "." + class
}

func label(b int) string { return fmt.Sprint("b", b) }

func (g *generator) block(b int, visible []string, successors []int, predecessors int) []string {
	block := &g.fn.Blocks[b]
	if block.Label = label(b); g.oneIn(2) {
		block.Frequency = float64(1+g.IntN(400)) / 4
	}
	var phis []string
	for i := g.IntN(3 * max(predecessors, 1)); i > 0 && b > 0; i-- {
		phis = append(phis, g.newVar(g.fn.Vars[pick(g.Rand, visible)]))
		block.Ops = append(block.Ops, op{Name: "phi", Defs: []string{phis[len(phis)-1]}})
	}
	visible = append(visible, phis...)
	for count := 1 + g.IntN(8); count > 0; count-- {
		for _, o := range g.operations(visible, count == 1) {
			block.Ops = append(block.Ops, o)
			for _, def := range slices.Concat(o.Defs, o.ImplicitDefs) {
				if def := parseOperand(def); def.variable != "" && !def.dead {
					visible = append(visible, def.variable)
				}
			}
		}
	}
	switch last := &block.Ops[len(block.Ops)-1]; len(successors) {
	case 1:
		last.Fallthru = label(successors[0])
	case 2:
		last.Target, last.Fallthru = label(successors[0]), label(successors[1])
	default:
		for _, s := range successors {
			last.Targets = append(last.Targets, label(s))
		}
	}
	return visible
}

// operations makes one, or two that hand on a bare register.
func (g *generator) operations(visible []string, last bool) []op {
	g.ops++
	switch o := g.operation(visible); {
	case len(visible) == 0 || !last && g.oneIn(8):
		return []op{
			{Name: o.Name, Defs: []string{g.newVar(pick(g.Rand, g.classes))}, Uses: []string{"7"}, Remat: !last},
		}
	case !last && g.oneIn(8):
		from := pick(g.Rand, visible)
		return []op{
			{Name: "copy", Defs: []string{g.constrain(g.newVar(g.fn.Vars[from]))}, Uses: []string{g.constrain(from)}},
		}
	case g.oneIn(8):
		bare := pick(g.Rand, g.smallest.registers(pick(g.Rand, []string{"FLAGS", "all"})))
		o.Uses = append(o.Uses, bare)
		return []op{{Name: o.Name + "before", Defs: []string{bare}}, o}
	default:
		return []op{o}
	}
}

func (g *generator) operation(visible []string) op {
	o := op{Name: fmt.Sprint("op", g.ops)}
	for i := g.IntN(4); i > 0 && len(visible) > 0; i-- {
		o.Uses = append(o.Uses, g.constrain(pick(g.Rand, visible)))
	}
	if len(o.Uses) > 0 && g.oneIn(4) {
		first := parseOperand(o.Uses[0]).variable
		o.Tie, o.Defs = new(int), []string{g.constrain(g.newVar(g.fn.Vars[first]))}
		if len(o.Uses) > 1 && g.fn.Vars[parseOperand(o.Uses[1]).variable] == g.fn.Vars[first] {
			o.Uses[0], o.Uses[1], o.Commutes = first, parseOperand(o.Uses[1]).variable, true
		}
	}
	for i := (2 + g.IntN(7)) / 4; i > len(o.Defs); {
		o.Defs = append(o.Defs, g.constrain(g.newVar(pick(g.Rand, g.classes))))
	}
	switch g.IntN(12) {
	case 0:
		o.ImplicitDefs = []string{g.constrain(g.newVar(pick(g.Rand, g.classes))) + pick(g.Rand, []string{"<dead>", ""})}
	case 1:
		for _, r := range g.smallest.registers(pick(g.Rand, g.classes)) {
			o.ImplicitDefs = append(o.ImplicitDefs, r+"<dead>")
		}
	}
	return o
}

func (g *generator) fillPhis(block *block, predecessors []int, visible [][]string) {
	for i := 0; block.Ops[i].Name == "phi"; i++ {
		phi := &block.Ops[i]
		for _, p := range predecessors {
			alike := slices.DeleteFunc(slices.Clone(visible[p]), func(v string) bool {
				return g.fn.Vars[v] != g.fn.Vars[phi.Defs[0]]
			})
			phi.Uses = append(phi.Uses, pick(g.Rand, alike)+"<"+label(p)+">")
		}
	}
}

// A want is a need for one of some registers, during some of an operation's three phases.
type want struct {
	registers []string
	phases    uint8
	value     string // wants that read one value may share a register
}

const (
	reads = 1 << iota
	clobbers
	writes
)

// canPlace tries every way.
func (t *target) canPlace(wants []want, chosen []string) bool {
	if len(chosen) == len(wants) {
		return true
	}
	next := wants[len(chosen)]
	return slices.ContainsFunc(next.registers, func(r string) bool {
		for i, other := range chosen {
			shared := wants[i].phases & next.phases
			if shared != 0 && t.overlap(r, other) && (shared != reads || r != other || wants[i].value != next.value) {
				return false
			}
		}
		return t.canPlace(wants, append(chosen, r))
	})
}

func (t *target) allowed(fn *function, o operand) []string {
	if o.place == "" {
		return t.registers(fn.Vars[o.variable])
	}
	return t.registers(o.place)
}

// suffices reports whether each operation has room by itself. All else can wait in memory.
func (t *target) suffices(fn *function) bool {
	for _, block := range fn.Blocks {
		for _, o := range block.Ops {
			if o.Name == "phi" || t.canPlace(t.wants(fn, &o), nil) {
				continue
			}
			if !o.Commutes {
				return false
			}
			o.Uses = slices.Concat([]string{o.Uses[1], o.Uses[0]}, o.Uses[2:])
			if !t.canPlace(t.wants(fn, &o), nil) {
				return false
			}
		}
	}
	return true
}

func (t *target) wants(fn *function, o *op) (wants []want) {
	for _, text := range o.Uses {
		if use := parseOperand(text); use != (operand{}) {
			wants = append(wants, want{t.allowed(fn, use), reads, use.variable})
		}
	}
	for i, text := range o.Defs {
		registers := t.allowed(fn, parseOperand(text))
		if i > 0 || o.Tie == nil {
			wants = append(wants, want{registers: registers, phases: writes})
			continue
		}
		wants[0].phases |= writes
		wants[0].registers = slices.DeleteFunc(wants[0].registers, func(r string) bool {
			return !slices.Contains(registers, r)
		})
	}
	for _, text := range o.ImplicitDefs {
		if def := parseOperand(text); def.variable != "" && isRead(fn, def.variable) {
			wants = append(wants, want{registers: t.allowed(fn, def), phases: clobbers | writes})
		}
	}
	return wants
}

func isRead(fn *function, v string) bool {
	return slices.ContainsFunc(fn.Blocks, func(b block) bool {
		return slices.ContainsFunc(b.Ops, func(o op) bool {
			return slices.ContainsFunc(o.Uses, func(use string) bool { return parseOperand(use).variable == v })
		})
	})
}

// findExcess gives a set of variables that are live at once and do not fit the registers, or nil.
func (t *target) findExcess(fn *function) []string {
	liveIn, tried := map[[2]string]map[string]bool{}, map[string]bool{} // by edge
	for changed := true; changed; {
		changed = false
		for _, block := range slices.Backward(fn.Blocks) {
			live := map[string]bool{}
			for _, s := range block.Ops[len(block.Ops)-1].successors() {
				maps.Copy(live, liveIn[[2]string{"", s}])
				maps.Copy(live, liveIn[[2]string{block.Label, s}])
			}
			for _, o := range slices.Backward(block.Ops) {
				if set := slices.Sorted(maps.Keys(live)); !t.holds(fn, set, tried) {
					return set
				}
				for _, def := range slices.Concat(o.Defs, o.ImplicitDefs) {
					delete(live, parseOperand(def).variable)
				}
				for _, text := range o.Uses {
					use := parseOperand(text)
					if edge := [2]string{use.from, block.Label}; use.from != "" && !liveIn[edge][use.variable] {
						liveIn[edge], changed = maps.Collect(maps.All(liveIn[edge])), true
						liveIn[edge][use.variable] = true
					} else if use.from == "" && use.variable != "" && o.Name != "reload" {
						live[use.variable] = true
					}
				}
			}
			top := [2]string{"", block.Label}
			liveIn[top], changed = live, changed || len(live) != len(liveIn[top])
		}
	}
	return nil
}

func (t *target) holds(fn *function, vars []string, tried map[string]bool) bool {
	var classes []string
	for _, v := range vars {
		classes = append(classes, fn.Vars[v])
	}
	slices.Sort(classes)
	slices.Reverse(classes) // the large and the narrow first
	key := fmt.Sprint(classes)
	if !tried[key] {
		var wants []want
		for _, class := range classes {
			wants = append(wants, want{registers: t.registers(class), phases: writes})
		}
		tried[key] = t.canPlace(wants, nil)
	}
	return tried[key]
}
