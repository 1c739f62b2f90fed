package pablo

import (
	"math/big"
	"slices"
)

// WithConstants is a copy of p in which the given inputs are constants. One that p assigns
// or gives as an output stays an input.
func (p *Program) WithConstants(values map[string]*big.Int) *Program {
	constants := make([]*big.Int, len(p.Variables))
	for _, v := range p.Inputs {
		constants[v] = values[p.Variables[v]]
	}
	for _, v := range p.Outputs {
		constants[v] = nil
	}
	for i := range p.Blocks {
		p.Blocks[i].walk(nil, func(*Operand) {}, func(v Variable) { constants[v] = nil })
	}
	q := *p
	q.Inputs = slices.DeleteFunc(slices.Clone(p.Inputs), func(v Variable) bool { return constants[v] != nil })
	fill := func(o *Operand) {
		if o.Constant == nil {
			o.Constant = constants[o.Variable]
		}
	}
	q.Blocks = slices.Clone(p.Blocks)
	for i := range q.Blocks {
		b := &q.Blocks[i]
		b.Phis, b.Code = slices.Clone(b.Phis), slices.Clone(b.Code)
		for k := range b.Phis {
			b.Phis[k].Pairs = slices.Clone(b.Phis[k].Pairs)
			for pair := range b.Phis[k].Pairs {
				fill(&b.Phis[k].Pairs[pair].Value)
			}
		}
		for k := range b.Code {
			b.Code[k].Operands = slices.Clone(b.Code[k].Operands)
		}
		b.walk(nil, fill, func(Variable) {})
	}
	return &q
}
