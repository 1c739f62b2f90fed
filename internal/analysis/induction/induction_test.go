package induction_test

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"pablo/graph"
	"pablo/internal/analysis/induction"
	"pablo/internal/ir/eval"
	"pablo/sched"
)

const iterations = 40

var types = []graph.Type{graph.I8, graph.I16, graph.I32, graph.I64}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// sample is a random loop of two counters, and one run of it.
type sample struct {
	*rand.Rand
	g                  *graph.Graph
	header, cond, exit graph.Node
	phis, values       []graph.Node
	params             map[graph.Node]int64
}

func (s *sample) number(t graph.Type) int64 {
	return t.Wrap(pick(s.Rand, 0, 0, 0, 100, int64(t.Mask()>>1), int64(s.Uint64())) + s.Int64N(21) - 10)
}

func (s *sample) invariant(t graph.Type) graph.Node {
	if s.IntN(2) == 0 {
		return s.g.Const(t, s.number(t))
	}
	n := s.g.Param(len(s.params), t)
	s.params[n] = s.number(t)
	return n
}

func (s *sample) promised(op graph.Op, t graph.Type, operands ...graph.Node) graph.Node {
	return s.g.MakeFlagged(op, pick(s.Rand, 0, graph.NoSignedWrap), t, 0, graph.None, operands...)
}

func (s *sample) derived() graph.Node {
	g, x, y := s.g, pick(s.Rand, s.values...), pick(s.Rand, s.values...)
	t := g.Type(x)
	if g.Type(y) != t {
		y = s.invariant(t)
	}
	switch to := pick(s.Rand, types...); s.IntN(7) {
	case 0, 1:
		if to.Bits() < t.Bits() {
			return s.promised(graph.Trunc, to, x)
		}
		return g.Resize(pick(s.Rand, graph.Zext, graph.Sext), to, x)
	case 2:
		return s.promised(graph.Shl, t, x, g.Const(t, s.Int64N(t.Bits())))
	case 3:
		return g.Binary(pick(s.Rand, graph.Xor, graph.And), x, pick(s.Rand, y, g.Const(t, -1)))
	case 4:
		return s.promised(graph.Mul, t, x, s.invariant(t))
	}
	return s.promised(pick(s.Rand, graph.Add, graph.Sub), t, x, y)
}

// newSample makes a loop with two back edges.
func newSample(seed uint64) *sample {
	g := graph.New(nil, 0)
	s := &sample{Rand: rand.New(rand.NewPCG(seed, 0)), g: g, params: map[graph.Node]int64{}}
	s.header = g.Add(graph.Region, graph.Control, 0, graph.None, graph.EntryControl)
	for range 2 {
		t := pick(s.Rand, types...)
		phi := g.Add(graph.Phi, t, 0, s.header, s.invariant(t))
		next := s.promised(pick(s.Rand, graph.Add, graph.Sub), t, phi, g.Const(t, pick(s.Rand, 1, -1, s.number(t))))
		g.AppendInputs(phi, next, next)
		s.phis, s.values = append(s.phis, phi), append(s.values, phi, next)
	}
	for range 8 {
		s.values = append(s.values, s.derived())
	}
	tested := pick(s.Rand, s.values...)
	s.cond = g.Compare(graph.Cond(s.IntN(int(graph.Sgt)+1)), tested, s.invariant(g.Type(tested)))
	stay, exit := g.Branch(s.header, s.cond, 0)
	if s.IntN(2) == 0 {
		stay, exit = exit, stay
	}
	one, other := g.Branch(stay, s.invariant(graph.I1), 0)
	g.AppendInputs(s.header, one, other)
	s.exit = exit
	end := graph.Cursor{Graph: g, Control: exit, Memory: graph.EntryMemory}
	end.Return(s.values...)
	return s
}

// value evaluates n for given values of the phis. It sets poison if a promise is broken.
func (s *sample) value(n graph.Node, phis map[graph.Node]int64, poison *bool) int64 {
	g := s.g
	switch g.Op(n) {
	case graph.Const:
		v, _ := g.Int(n)
		return v
	case graph.Proj:
		return s.params[n]
	case graph.Phi:
		return phis[n]
	}
	var in [3]int64
	for i, operand := range g.Operands(n) {
		in[i] = s.value(operand, phis, poison)
	}
	v, _ := eval.Of(g, n).Eval(in[0], in[1], in[2])
	if g.Flags(n)&graph.NoSignedWrap != 0 {
		exact, y := big.NewInt(in[0]), big.NewInt(in[1])
		switch g.Op(n) {
		case graph.Add:
			exact.Add(exact, y)
		case graph.Sub:
			exact.Sub(exact, y)
		case graph.Mul:
			exact.Mul(exact, y)
		case graph.Shl:
			exact.Lsh(exact, uint(in[1]))
		}
		*poison = *poison || exact.Cmp(big.NewInt(v)) != 0
	}
	return v
}

// before evaluates a node that was made for the code before the loop.
func (s *sample) before(n graph.Node) int64 { return s.value(n, nil, new(bool)) }

// run gives the values of each iteration, whatever the test says, until one is poison.
func (s *sample) run() (rows []map[graph.Node]int64) {
	g, phis, poison := s.g, map[graph.Node]int64{}, false
	for _, phi := range s.phis {
		phis[phi] = s.before(g.Left(phi))
	}
	for range iterations {
		row := map[graph.Node]int64{s.cond: s.value(s.cond, phis, &poison)}
		for _, n := range s.values {
			row[n] = s.value(n, phis, &poison)
		}
		if poison {
			break
		}
		rows = append(rows, row)
		for _, phi := range s.phis {
			phis[phi] = row[g.Right(phi)]
		}
	}
	return rows
}

func (s *sample) leaves(row map[graph.Node]int64) bool {
	return (row[s.cond] != 0) == (s.g.Aux(s.exit) == graph.ProjTrue)
}

func (s *sample) staysInRange(loop *induction.Loop, last graph.Node) bool {
	for _, n := range s.values {
		if cond := loop.StaysInRange(n, last); cond != graph.None && s.before(cond) == 0 {
			return false
		}
	}
	return true
}

func TestPredictionsMatchRuns(t *testing.T) {
	var schedule sched.Schedule
	var loop induction.Loop
	var sure, assumed, repeated, counted int
	for seed := range uint64(1000) {
		s := newSample(seed)
		g, rows := s.g, s.run()
		schedule.Place(g)
		loop.Start(g, &schedule, 1)
		repeats := uint64(0)
		if test, ok := loop.ExitTest(s.exit); ok {
			if count, guard := loop.Repeats(test); s.before(guard) != 0 {
				repeats = uint64(s.before(count))
			}
		}
		trips, left := induction.Trips(g, s.header, s.cond, g.Aux(s.exit) == graph.ProjTrue, iterations), false
		for k, row := range rows {
			iteration := g.Const(graph.I64, int64(k))
			inRange := s.staysInRange(&loop, iteration)
			for _, n := range s.values {
				v := loop.Of(n)
				switch {
				case !v.Affine || v.Assumed && !inRange:
					continue
				case v.Assumed:
					assumed++
				default:
					sure++
				}
				if got := s.before(loop.At(n, iteration)); got != row[n] {
					t.Fatalf("seed %d: node %d is %d in iteration %d, not %d\n%s", seed, n, row[n], k, got, g.Text(nil))
				}
			}
			if inRange && uint64(k) < repeats {
				if repeated++; s.leaves(row) {
					t.Fatalf("seed %d: it ends in iteration %d of %d\n%s", seed, k, repeats, g.Text(nil))
				}
			}
			if trips > 0 && !left {
				if counted, left = counted+1, s.leaves(row); left != (k+1 == trips) {
					t.Fatalf("seed %d: iteration %d disagrees with %d trips\n%s", seed, k, trips, g.Text(nil))
				}
			}
		}
	}
	if min(sure, assumed, repeated, counted) < 100 {
		t.Errorf("too few predictions: %d sure, %d assumed, %d repeats, %d trips", sure, assumed, repeated, counted)
	}
}

func TestAPhiThatIsResetIsNoCounter(t *testing.T) {
	g := graph.New(nil, 0)
	header, zero := g.Add(graph.Region, graph.Control, 0, graph.None, graph.EntryControl), g.Const(graph.I32, 0)
	phi := g.Add(graph.Phi, graph.I32, 0, header, zero)
	g.AppendInputs(phi, g.BinaryConst(graph.Sub, phi, 3))
	if c, ok := induction.CounterOf(g, phi); !ok || c.Step != -3 || c.Start != zero {
		t.Errorf("got %+v, %v; want a step of -3 from 0", c, ok)
	}
	g.AppendInputs(phi, zero)
	if c, ok := induction.CounterOf(g, phi); ok {
		t.Errorf("got %+v", c)
	}
}
