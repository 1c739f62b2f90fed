// Package pablotest makes random Pablo programs, says what they must compute, and shrinks
// those that a compiler gets wrong. It works on source alone, and knows nothing of the graph.
package pablotest

import (
	"errors"
	"fmt"
	"math/big"
	"strings"

	"pablo/internal/front/pablo"
)

// ErrTooLong is Evaluate's error for a program that has not returned after maxBlocks blocks.
var ErrTooLong = errors.New("the program runs too long")

const maxBlocks = 20_000

// Evaluate runs a program's source. Inputs are taken modulo 2^width, and outputs are unsigned.
func Evaluate(p *pablo.Program, width int64, inputs []*big.Int) ([]*big.Int, error) {
	values, err := finalValues(p, width, inputs)
	if err != nil {
		return nil, err
	}
	outputs := make([]*big.Int, len(p.Outputs))
	for i, v := range p.Outputs {
		outputs[i] = values[v]
	}
	return outputs, nil
}

func ones(width int64) *big.Int {
	v := new(big.Int).Lsh(big.NewInt(1), uint(width))
	return v.Sub(v, big.NewInt(1))
}

func finalValues(p *pablo.Program, width int64, inputs []*big.Int) ([]*big.Int, error) {
	mask := ones(width)
	values := make([]*big.Int, len(p.Variables))
	for i, v := range p.Inputs {
		values[v] = new(big.Int).And(inputs[i], mask)
	}
	read := func(o pablo.Operand) *big.Int {
		if o.Constant != nil {
			return new(big.Int).And(o.Constant, mask)
		}
		return values[o.Variable]
	}
	from, at := -1, 0
	for range maxBlocks {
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
			v := apply(in.Op, read(in.Operands[0]), read(in.Operands[len(in.Operands)-1]), width)
			values[in.Result] = v.And(v, mask)
		}
		switch exit := &block.Exit; {
		case exit.Op == pablo.Ret:
			return values, nil
		case exit.Op == pablo.Cb && read(exit.Condition).Sign() == 0:
			from, at = at, exit.Targets[1].Block
		default:
			from, at = at, exit.Targets[0].Block
		}
	}
	return nil, ErrTooLong
}

func apply(op pablo.Op, a, b *big.Int, width int64) *big.Int {
	v := new(big.Int)
	switch op {
	case pablo.Copy:
		v.Set(a)
	case pablo.Add:
		v.Add(a, b)
	case pablo.And:
		v.And(a, b)
	case pablo.Or:
		v.Or(a, b)
	case pablo.Xor:
		v.Xor(a, b)
	case pablo.Shl:
		if b.Cmp(big.NewInt(width)) < 0 {
			v.Lsh(a, uint(b.Uint64()))
		}
	}
	return v
}

// Case is a program with a width, and values for at least its inputs.
type Case struct {
	Source string
	Width  int64
	Values map[string]*big.Int
}

// Solved is a Case with its right outputs.
type Solved struct {
	Case
	Program      *pablo.Program
	Inputs, Want []*big.Int
}

// Solve reads and evaluates a case.
func (c Case) Solve() (*Solved, error) {
	p, err := pablo.Parse("case.pir", []byte(c.Source), pablo.Overrides{})
	if err != nil {
		return nil, err
	}
	s := &Solved{Case: c, Program: p}
	for _, name := range p.Names(p.Inputs) {
		if c.Values[name] == nil {
			return nil, fmt.Errorf("%%%s has no value", name)
		}
		s.Inputs = append(s.Inputs, new(big.Int).And(c.Values[name], ones(c.Width)))
	}
	s.Want, err = Evaluate(p, c.Width, s.Inputs)
	return s, err
}

// Compare says how some outputs differ from the right ones, if they do.
func (s *Solved) Compare(got []*big.Int) error {
	if len(got) != len(s.Want) {
		return fmt.Errorf("%d outputs, want %d", len(got), len(s.Want))
	}
	for i, name := range s.Program.Names(s.Program.Outputs) {
		if difference := new(big.Int).Xor(got[i], s.Want[i]); difference.Sign() != 0 {
			return fmt.Errorf("%%%s is wrong from bit %d: got %s, want %s", name, difference.TrailingZeroBits(), brief(got[i]), brief(s.Want[i]))
		}
	}
	return nil
}

func brief(v *big.Int) string {
	text := v.Text(16)
	if len(text) > 80 {
		return "0x" + text[:32] + "..." + text[len(text)-32:]
	}
	return "0x" + text
}

// String is a file that reproduces the case, with the flags for its inputs in comments.
func (s *Solved) String() string {
	var text strings.Builder
	for i, name := range s.Program.Names(s.Program.Inputs) {
		v := s.Inputs[i]
		if negative := new(big.Int).Not(new(big.Int).Xor(v, ones(s.Width))); negative.BitLen() < v.BitLen() {
			v = negative
		}
		fmt.Fprintf(&text, "; --set %s=%#x\n", name, v)
	}
	fmt.Fprintf(&text, ".width %d\n%s", s.Width, s.Source)
	return text.String()
}
