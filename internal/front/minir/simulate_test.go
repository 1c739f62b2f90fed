package minir_test

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"
)

// cell is what a variable, a slot or an indivisible register holds.
type cell struct {
	value    uint64
	register string // that it was written as a part of
}

// simulator runs a function with opaque operations: each def gets a hash of all that was read so far.
type simulator struct {
	target    *target
	allocated bool // if not, values live in their variables
	cells     map[string]cell
	trace     []string
}

// cellsOf names the cells of an operand.
func (s *simulator) cellsOf(o operand) []string {
	switch {
	case strings.HasPrefix(o.place, "slot"):
		return []string{o.place}
	case s.allocated || o.variable == "":
		return s.target.leaves(o.place)
	}
	return []string{o.variable}
}

// read gives zero for what was never written, or has lost a part.
func (s *simulator) read(text string) cell {
	o := parseOperand(text)
	if o == (operand{}) {
		return cell{value: hash(text)}
	}
	names := s.cellsOf(o)
	found := s.cells[names[0]]
	for _, name := range names {
		if s.cells[name] != found || s.allocated && found.register != o.place {
			return cell{}
		}
	}
	return found
}

func (s *simulator) write(text string, value uint64) {
	o := parseOperand(text)
	for _, name := range s.cellsOf(o) {
		s.cells[name] = cell{value: value, register: o.place}
	}
}

func hash(parts ...any) uint64 {
	h := fnv.New64a()
	_, _ = fmt.Fprintln(h, parts...)
	return h.Sum64()
}

func (s *simulator) step(o *op) {
	var values []uint64
	for _, use := range o.Uses {
		values = append(values, s.read(use).value)
	}
	switch {
	case o.isMove():
		s.write(o.Defs[0], values[0])
	case o.Remat:
		s.write(o.Defs[0], hash(o.Name, values))
	case o.Name != "jump":
		s.trace = append(s.trace, fmt.Sprint(o.Name, " reads ", values))
		for i, def := range slices.Concat(o.ImplicitDefs, o.Defs) {
			s.write(def, hash(len(s.trace), i, values))
		}
	}
}

// simulate gives what the operations read along one path, which the seed picks.
func simulate(d *document, seed uint64) []string {
	const length = 80
	fn, path := &d.Functions[0], rand.New(rand.NewPCG(seed, 0))
	s := simulator{target: &d.Target, allocated: fn.Allocated, cells: map[string]cell{}}
	for from, block := "", &fn.Blocks[0]; len(s.trace) < length; {
		arriving := map[string]uint64{}
		for _, o := range block.Ops {
			for _, use := range o.Uses {
				if o.Name == "phi" && parseOperand(use).from == from {
					arriving[o.Defs[0]] = s.read(use).value
				}
			}
		}
		for i := range block.Ops {
			if o := &block.Ops[i]; o.Name == "phi" {
				s.write(o.Defs[0], arriving[o.Defs[0]])
			} else {
				s.step(o)
			}
		}
		successors := block.Ops[len(block.Ops)-1].successors()
		if len(successors) == 0 {
			break
		}
		next := successors[0]
		if len(successors) > 1 {
			next = pick(path, successors)
		}
		from, block = block.Label, fn.block(next)
	}
	return s.trace
}

func (fn *function) block(label string) *block {
	return &fn.Blocks[slices.IndexFunc(fn.Blocks, func(b block) bool { return b.Label == label })]
}

// differ runs both along a few paths, and describes the first difference.
func differ(original, result *document) error {
	for seed := range uint64(3) {
		want, got := simulate(original, seed), simulate(result, seed)
		for i := range want {
			if i >= len(got) || got[i] != want[i] {
				return fmt.Errorf("on path %d, step %d should be: %s", seed, i, want[i])
			}
		}
	}
	return nil
}

// breaksConstraint finds an operand of an allocation that is not where the original asks.
func breaksConstraint(original, result *document) error {
	fn, byName := &original.Functions[0], map[string]op{}
	for _, block := range fn.Blocks {
		for _, o := range block.Ops {
			byName[o.Name] = o
		}
	}
	for _, block := range result.Functions[0].Blocks {
		for _, o := range block.Ops {
			if o.isMove() || o.Name == "jump" {
				continue
			}
			asked := byName[o.Name]
			wanted := slices.Concat(asked.Defs, asked.Uses, asked.ImplicitDefs)
			for i, text := range slices.Concat(o.Defs, o.Uses, o.ImplicitDefs) {
				if got := parseOperand(text); got != (operand{}) &&
					!slices.Contains(original.Target.allowed(fn, parseOperand(wanted[i])), got.place) {
					return fmt.Errorf("%s has %s for %s", o.Name, text, wanted[i])
				}
			}
			same := func(use int) bool { return parseOperand(o.Defs[0]).place == parseOperand(o.Uses[use]).place }
			if o.Tie != nil && !same(0) && (!o.Commutes || !same(1)) {
				return fmt.Errorf("%s breaks its tie", o.Name)
			}
		}
	}
	return nil
}
