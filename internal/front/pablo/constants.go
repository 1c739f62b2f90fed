package pablo

import (
	"math/big"
	"slices"
)

// WithConstants is a copy of p in which the given inputs are assigned their values by a new entry block.
func (p *Program) WithConstants(values map[string]*big.Int) *Program {
	if len(values) == 0 {
		return p
	}
	q, start := *p, p.Blocks[0].Position
	entry := Block{Position: start, Exit: Exit{Position: start, Op: Br, Targets: []Target{{Block: 1}}}}
	q.Inputs = nil
	for _, v := range p.Inputs {
		if value := values[p.Variables[v]]; value != nil {
			entry.Code = append(entry.Code, Instruction{start, Copy, v, []Operand{{Position: start, Constant: value}}})
		} else {
			q.Inputs = append(q.Inputs, v)
		}
	}
	q.Blocks = []Block{entry}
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
