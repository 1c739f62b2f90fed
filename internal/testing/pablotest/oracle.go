// Package pablotest makes random Pablo programs, says what they must compute, and shrinks
// those that a compiler gets wrong. It works on source alone, and knows nothing of the graph.
package pablotest

import (
	"fmt"
	"math/big"
	"strings"

	"pablo/internal/front/pablo"
)

func ones(width int64) *big.Int {
	v := new(big.Int).Lsh(big.NewInt(1), uint(width))
	return v.Sub(v, big.NewInt(1))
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
	s.Want, err = p.Evaluate(c.Width, s.Inputs)
	return s, err
}

// Compare says how some outputs differ from the right ones, if they do.
func (s *Solved) Compare(got []*big.Int) error {
	if len(got) != len(s.Want) {
		return fmt.Errorf("%d outputs, want %d", len(got), len(s.Want))
	}
	for i, name := range s.Program.Names(s.Program.Outputs) {
		if difference := new(big.Int).Xor(got[i], s.Want[i]); difference.Sign() != 0 {
			return fmt.Errorf("%%%s is wrong from bit %d: got %s, want %s",
				name, difference.TrailingZeroBits(), brief(got[i]), brief(s.Want[i]))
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
