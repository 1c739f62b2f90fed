package logic

import (
	"math/big"
	"math/rand/v2"
	"testing"
)

const testWidth = 1024

var (
	allOnes = new(big.Int).Sub(new(big.Int).Lsh(big.NewInt(1), testWidth), big.NewInt(1))
	targets = []Target{{Effort: 4}, {Ternary: true, Effort: 4}, {Ternary: true, SplitShifts: true}}
)

// A stream is a signal with the value that it must have.
type stream struct {
	signal Signal
	value  *big.Int
}

type example struct {
	*Network
	inputs []stream
}

// newExample makes inputs whose first 256 bits hold every argument of the basis, and then noise.
func newExample(r *rand.Rand, inputs int) *example {
	e := &example{Network: New(inputs, inputs, 0)}
	for i := range inputs {
		v := new(big.Int)
		for bit := range testWidth {
			if v.SetBit(v, bit, r.UintN(2)); bit < 256 && i < basisSize {
				v.SetBit(v, bit, uint(bit>>i&1))
			}
		}
		e.inputs = append(e.inputs, stream{e.Input(i), v})
	}
	return e
}

func wrap(v *big.Int) *big.Int { return v.And(v, allOnes) }
func not(a stream) stream      { return stream{a.signal.Not(), new(big.Int).Xor(a.value, allOnes)} }

func (e *example) and(a, b stream) stream {
	return stream{e.And(a.signal, b.signal), new(big.Int).And(a.value, b.value)}
}

func (e *example) or(a, b stream) stream { return not(e.and(not(a), not(b))) }

func (e *example) xor(a, b stream) stream {
	return stream{e.Xor(a.signal, b.signal), new(big.Int).Xor(a.value, b.value)}
}

func (e *example) add(a, b stream) stream {
	return stream{e.Add(a.signal, b.signal), wrap(new(big.Int).Add(a.value, b.value))}
}

func (e *example) shift(a stream, by int64) stream {
	return stream{e.Shift(a.signal, by), wrap(new(big.Int).Lsh(a.value, uint(by)))}
}

func (e *example) star(markers, class stream) stream {
	return e.or(e.xor(e.add(e.and(markers, class), class), class), markers)
}

func (e *example) repeat(markers, class stream, times int) stream {
	for range times {
		markers = e.and(e.shift(markers, 1), class)
	}
	return markers
}

// class is a plain sum of products for the bytes in some ranges, each given by its two ends.
func (e *example) class(ranges string) stream {
	union := stream{Zero, new(big.Int)}
	for i := 0; i < len(ranges); i += 2 {
		for c := int(ranges[i]); c <= int(ranges[i+1]); c++ {
			product := stream{Ones, allOnes}
			for bit, in := range e.inputs[:basisSize] {
				if c>>(7-bit)&1 == 0 {
					in = not(in)
				}
				product = e.and(product, in)
			}
			union = e.or(union, product)
		}
	}
	return union
}

func (e *example) evaluate(step Step, a, b, c *big.Int) *big.Int {
	v := new(big.Int)
	switch step.Op {
	case Constant:
		return v.SetInt64(step.Aux)
	case Input:
		return v.Set(e.inputs[step.Aux].value)
	case Not:
		return v.Not(a)
	case Shift:
		return v.Lsh(a, uint(step.Aux))
	case And:
		return v.And(a, b)
	case Or:
		return v.Or(a, b)
	case Xor:
		return v.Xor(a, b)
	case AndNot:
		return v.AndNot(a, b)
	case Add:
		return v.Add(a, b)
	case AddSubset:
		return v.Add(new(big.Int).And(a, b), b)
	}
	for bit := range testWidth {
		if step.Op == Ternary {
			v.SetBit(v, bit, uint(step.Aux>>(4*a.Bit(bit)+2*b.Bit(bit)+c.Bit(bit))&1))
		} else if from := bit - int(step.Aux); from >= 0 && (from/64 == bit/64) == (step.Op == ShiftWithin) {
			v.SetBit(v, bit, a.Bit(from))
		}
	}
	return v
}

// compile checks the program for some streams, and counts its steps of each kind.
func (e *example) compile(t *testing.T, target Target, streams ...stream) map[Op]int {
	t.Helper()
	var roots []Signal
	for _, s := range streams {
		roots = append(roots, s.signal)
	}
	e.Simplify(roots, target)
	p := e.Map(roots, target)
	values, counts := make([]*big.Int, len(p.Steps)), map[Op]int{}
	for i, step := range p.Steps {
		values[i] = wrap(e.evaluate(step, values[step.Args[0]], values[step.Args[1]], values[step.Args[2]]))
		counts[step.Op]++
	}
	for i, s := range streams {
		if values[p.Results[i]].Cmp(s.value) != 0 {
			t.Fatalf("%+v: root %d is wrong in %+v", target, i, p)
		}
	}
	if !target.Ternary && counts[Ternary] > 0 {
		t.Fatalf("%+v: the machine lacks a step of %+v", target, p)
	}
	return counts
}

func gates(counts map[Op]int) int {
	return counts[Not] + counts[And] + counts[Or] + counts[Xor] + counts[AndNot] + counts[Ternary]
}

func TestRandomNetworks(t *testing.T) {
	for seed := range uint64(1500) {
		r := rand.New(rand.NewPCG(seed, 0))
		e := newExample(r, 1+r.IntN(10))
		streams := append([]stream{{Zero, new(big.Int)}}, e.inputs...)
		recent, rare := 2+r.IntN(30), 3+r.IntN(20)
		pick := func() stream {
			s := streams[len(streams)-1-r.IntN(min(len(streams), recent))]
			if r.IntN(4) == 0 {
				s = e.inputs[r.IntN(len(e.inputs))]
			}
			if r.IntN(4) == 0 {
				return not(s)
			}
			return s
		}
		shifted := func() stream { return e.shift(pick(), 1+r.Int64N(2)) }
		gate := []func(a, b stream) stream{e.and, e.and, e.or, e.or, e.xor}
		others := []func() stream{
			func() stream { return e.shift(pick(), r.Int64N(100)) },
			func() stream { return e.add(pick(), pick()) },
			func() stream { return e.star(shifted(), pick()) },
			func() stream { return gate[r.IntN(len(gate))](shifted(), not(shifted())) },
			func() stream { c := pick(); return e.repeat([]stream{c, pick()}[r.IntN(2)], c, r.IntN(12)) },
			func() stream { c := pick(); return e.or(e.and(shifted(), c), e.or(shifted(), e.and(shifted(), c))) },
		}
		for range r.IntN(60) {
			if r.IntN(rare) == 0 {
				streams = append(streams, others[r.IntN(len(others))]())
			} else {
				streams = append(streams, gate[r.IntN(len(gate))](pick(), pick()))
			}
		}
		e.compile(t, targets[seed%3], streams[len(streams)-1], pick(), pick())
	}
}

func TestClassesAreSmall(t *testing.T) {
	for _, c := range []struct {
		classes         []string
		binary, ternary int
	}{
		{[]string{"az"}, 12, 6},
		{[]string{"azAZ"}, 11, 6},
		{[]string{"09", "//"}, 11, 6},
		{[]string{"azAZ09..__", "@@", "az09", "..", "az"}, 32, 18},
	} {
		for i, limit := range []int{c.binary, c.ternary} {
			e := newExample(rand.New(rand.NewPCG(0, 0)), basisSize)
			var streams []stream
			for _, ranges := range c.classes {
				streams = append(streams, e.class(ranges))
			}
			got := gates(e.compile(t, Target{Ternary: i == 1, Effort: 12}, streams...))
			if got > limit {
				t.Errorf("%q takes %d gates, not %d", c.classes, got, limit)
			}
		}
	}
}

func TestAShiftBeforeAStarIsFree(t *testing.T) {
	e := newExample(rand.New(rand.NewPCG(0, 0)), 2)
	markers, class := e.inputs[0], e.inputs[1]
	counts := e.compile(t, Target{}, e.star(e.shift(e.and(markers, class), 1), class))
	if counts[Shift] != 0 || counts[AddSubset] != 1 {
		t.Errorf("got %v", counts)
	}
}

func TestRepeatsAreDoubled(t *testing.T) {
	e := newExample(rand.New(rand.NewPCG(0, 0)), 2)
	class := e.or(e.inputs[0], e.inputs[1])
	if counts := e.compile(t, Target{}, e.repeat(class, class, 15)); counts[Shift] != 4 {
		t.Errorf("got %v", counts)
	}
}

func TestWordsShareTheirEndings(t *testing.T) {
	e := newExample(rand.New(rand.NewPCG(0, 0)), basisSize)
	union := stream{Zero, new(big.Int)}
	for _, word := range []string{"cat", "hat", "mat"} {
		matched := stream{Ones, allOnes}
		for _, c := range word {
			matched = e.shift(e.and(matched, e.class(string([]rune{c, c}))), 1)
		}
		union = e.or(union, matched)
	}
	if counts := e.compile(t, Target{}, union); counts[Shift] != 3 {
		t.Errorf("got %v", counts)
	}
}
