package pablotest

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestProgramsComputeSomething(t *testing.T) {
	const count = 300
	for shape := range Crowded + 1 {
		r := rand.New(rand.NewPCG(1, uint64(shape)))
		varied := 0
		for range count {
			s := Generate(r, shape, RandomWidth(r, 3000))
			for _, v := range s.Want {
				if v.Sign() != 0 && v.Cmp(ones(s.Width)) != 0 {
					varied++
					break
				}
			}
		}
		if varied < count*2/3 {
			t.Errorf("shape %d: only %d of %d programs give more than all zeros or all ones", shape, varied, count)
		}
	}
}

func TestShrinkFindsTheGuiltyLine(t *testing.T) {
	// This compiler takes add for or.
	fails := func(s *Solved) bool {
		wrong, err := Case{strings.ReplaceAll(s.Source, " add ", " or "), s.Width, s.Values}.Solve()
		return err == nil && s.Compare(wrong.Want) != nil
	}
	s := Generate(rand.New(rand.NewPCG(1, 2)), Crowded, 700)
	if !fails(s) {
		t.Fatal("the fault does not show")
	}
	if small := Shrink(s, fails); !fails(small) || strings.Count(small.Source, "\n") > 4 || small.Width > 64 {
		t.Errorf("shrunk only to\n%v", small)
	}
}
