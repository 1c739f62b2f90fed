package pablo

import (
	"errors"
	"math/big"
)

// ErrTooLong is Evaluate's error for a program that has not returned after maxSteps blocks.
var ErrTooLong = errors.New("the program runs too long")

const maxSteps = 20_000

// Evaluate runs the program's source, with no graph, and so says what compiled code must compute.
// Inputs are taken modulo 2^width, and outputs are unsigned.
func (p *Program) Evaluate(width int64, inputs []*big.Int) (outputs []*big.Int, err error) {
	values, err := p.Values(width, inputs)
	if err != nil {
		return nil, err
	}
	for _, v := range p.Outputs {
		outputs = append(outputs, values[v])
	}
	return outputs, nil
}

// Values is like Evaluate, but gives the last value of every variable, or nil if it has had none.
func (p *Program) Values(width int64, inputs []*big.Int) ([]*big.Int, error) {
	mask := new(big.Int).Not(new(big.Int).Lsh(big.NewInt(-1), uint(width)))
	values := make([]*big.Int, len(p.Variables))
	for i, v := range p.Inputs {
		values[v] = new(big.Int).And(inputs[i], mask)
	}
	read := func(o Operand) *big.Int {
		if o.Constant != nil {
			return new(big.Int).And(o.Constant, mask)
		}
		return values[o.Variable]
	}
	from, at := -1, 0
	for range maxSteps {
		block := &p.Blocks[at]
		var incoming []*big.Int
		for _, phi := range block.Phis {
			for _, pair := range phi.Pairs {
				if pair.From.Block == from {
					incoming = append(incoming, read(pair.Value))
				}
			}
		}
		for i, phi := range block.Phis {
			values[phi.Result] = incoming[i]
		}
		for _, in := range block.Code {
			v := operate(in.Op, read(in.Operands[0]), read(in.Operands[len(in.Operands)-1]), width)
			values[in.Result] = v.And(v, mask)
		}
		switch exit := &block.Exit; {
		case exit.Op == Ret:
			return values, nil
		case exit.Op == Cb && read(exit.Condition).Sign() == 0:
			from, at = at, exit.Targets[1].Block
		default:
			from, at = at, exit.Targets[0].Block
		}
	}
	return nil, ErrTooLong
}

func operate(op Op, a, b *big.Int, width int64) *big.Int {
	v := new(big.Int)
	switch op {
	case Copy:
		v.Set(a)
	case Add:
		v.Add(a, b)
	case And:
		v.And(a, b)
	case Or:
		v.Or(a, b)
	case Xor:
		v.Xor(a, b)
	case Shl:
		if b.Cmp(big.NewInt(width)) < 0 {
			v.Lsh(a, uint(b.Uint64()))
		}
	}
	return v
}
