package pablo

import (
	"math/big"
	"slices"

	"pablo/internal/ir/deopt"
)

// WithConstants is a copy of p in which the given inputs are assigned their values by a new entry block.
func (p *Program) WithConstants(values map[string]*big.Int) *Program {
	if len(values) == 0 {
		return p
	}
	q := p.enteringAt(0)
	entry := &q.Blocks[0]
	for _, v := range p.Inputs {
		if value := values[p.Variables[v]]; value != nil {
			operands := []Operand{{Position: entry.Position, Constant: value}}
			entry.Code = append(entry.Code, Instruction{entry.Position, Copy, v, operands})
		} else {
			q.Inputs = append(q.Inputs, v)
		}
	}
	return q
}

// Rest is the program that does what is left of p after a stop at a site. Its inputs are the site's variables.
func (p *Program) Rest(site *deopt.Site) *Program {
	start := slices.IndexFunc(p.Blocks, func(b Block) bool { return b.Label == site.Block })
	q := p.enteringAt(start)
	numbers := make(map[string]Variable, len(p.Variables))
	for v, name := range p.Variables {
		numbers[name] = Variable(v)
	}
	isInput := make([]bool, len(p.Variables))
	for _, v := range site.Variables {
		q.Inputs, isInput[numbers[v.Name]] = append(q.Inputs, numbers[v.Name]), true
	}
	for i := range q.Blocks[1+start].Phis {
		phi := &q.Blocks[1+start].Phis[i]
		value := Operand{Position: phi.Position, Variable: phi.Result}
		if !isInput[phi.Result] {
			value.Constant = new(big.Int) // nothing reads it
		}
		phi.Pairs = append(phi.Pairs, Pair{Value: value})
	}
	return q
}

// enteringAt is a copy of p with no inputs, and a new entry that leads to one of its blocks.
func (p *Program) enteringAt(block int) *Program {
	q, start := *p, p.Blocks[block].Position
	q.Inputs = nil
	q.Blocks = []Block{{Position: start, Exit: Exit{Position: start, Op: Br, Targets: []Target{{Block: 1 + block}}}}}
	for _, b := range p.Blocks {
		b.Phis, b.Exit.Targets = slices.Clone(b.Phis), slices.Clone(b.Exit.Targets)
		for i := range b.Exit.Targets {
			b.Exit.Targets[i].Block++
		}
		for i := range b.Phis {
			b.Phis[i].Pairs = slices.Clone(b.Phis[i].Pairs)
			for k := range b.Phis[i].Pairs {
				b.Phis[i].Pairs[k].From.Block++
			}
		}
		q.Blocks = append(q.Blocks, b)
	}
	return &q
}
