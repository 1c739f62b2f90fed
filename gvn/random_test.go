package gvn

import (
	"flag"
	"math/big"
	"math/rand/v2"
	"testing"

	"pablo/graph"
)

var expressions = flag.Int("expressions", 8000, "how many random expressions to optimize")

// Random expressions keep their value. The operands are drawn from few nodes and from
// constants at the edges, so that the rules' patterns come up.
func TestRulesKeepValues(t *testing.T) {
	var o Optimizer
	for seed := range uint64(*expressions) {
		plain, folded := randomFunction(seed, nil), randomFunction(seed, &o)
		o.Run(folded)
		o.Propagate(folded)
		o.Run(folded)
		if err := folded.Verify(); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		random := rand.New(rand.NewPCG(seed, 1))
		for range 12 {
			args := []*big.Int{edgeValue(random), edgeValue(random), edgeValue(random)}
			want, got := results(plain, args), results(folded, args)
			for i := range want {
				if want[i] != nil && (got[i] == nil || got[i].Cmp(want[i]) != 0) {
					t.Fatalf("seed %d, arguments %v: result %d is %v, not %v\n%s\n%s",
						seed, args, i, got[i], want[i], plain.Text(nil), folded.Text(nil))
				}
			}
		}
	}
}

func edgeValue(r *rand.Rand) *big.Int {
	v := big.NewInt(int64(r.IntN(5) - 2))
	switch r.IntN(5) {
	case 0:
		return v.SetInt64(int64(r.Uint64()) >> r.IntN(64))
	case 1:
		return v.Add(v, new(big.Int).Lsh(big.NewInt(1), []uint{3, 5, 7, 8, 15, 31, 32, 62, 63, 64, 99}[r.IntN(11)]))
	case 2:
		return v.SetInt64(int64(r.IntN(33)))
	}
	return v
}

func randomFunction(seed uint64, o *Optimizer) *graph.Graph {
	r := rand.New(rand.NewPCG(seed, 0))
	g := graph.New(nil, 0)
	if o != nil && seed%2 == 0 {
		o.Attach(g)
	}
	types := []graph.Type{graph.I1, graph.Int(5), graph.I8, graph.I32, graph.I64, graph.Int(100)}
	main := types[r.IntN(len(types))]
	values := []graph.Node{g.Param(0, main), g.Param(1, main), g.Param(2, types[r.IntN(len(types))])}
	pick := func(t graph.Type) graph.Node {
		if r.IntN(3) == 0 {
			return g.BigConst(t, edgeValue(r))
		}
		recent := values[max(len(values)-1-r.IntN(5), 0)]
		return g.Resize([]graph.Op{graph.Zext, graph.Sext}[r.IntN(2)], t, recent)
	}
	all := []graph.Op{
		graph.Add, graph.Sub, graph.Mul, graph.And, graph.Or, graph.Xor, graph.Shl, graph.LShr, graph.AShr,
		graph.ShlOrZero, graph.UDiv, graph.SDiv, graph.URem, graph.SRem, graph.UMin, graph.SMax,
		graph.Cmp, graph.Cmp, graph.Select, graph.AddPtr,
	}
	r.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	for range 3 + r.IntN(10) {
		t, op := main, all[r.IntN(5)]
		if r.IntN(4) == 0 {
			t = types[r.IntN(len(types))]
		}
		var n graph.Node
		switch {
		case op == graph.Cmp:
			n = g.Compare(graph.Cond(r.IntN(10)), pick(t), pick(t))
		case op == graph.Select:
			n = g.Select(pick(graph.I1), pick(t), pick(t))
		case op == graph.AddPtr:
			n = g.Binary(op, pick(graph.Ptr), pick(graph.I64))
		case op.Traps():
			n = g.Make(op, t, 0, graph.EntryControl, pick(t), pick(t))
		case op == graph.Add || op == graph.Sub || op == graph.Mul || op == graph.Shl:
			n = g.MakeFlagged(op, graph.Flags(r.IntN(4)&r.IntN(4)), t, 0, graph.None, pick(t), pick(t))
		default:
			n = g.Binary(op, pick(t), pick(t))
		}
		values = append(values, n)
	}
	exit := graph.Cursor{Graph: g, Control: graph.EntryControl, Memory: graph.EntryMemory}
	exit.Return(values[len(values)-1], values[r.IntN(len(values))])
	return g
}

// results gives nil for a value that is poison or traps.
func results(g *graph.Graph, args []*big.Int) (returned []*big.Int) {
	e := newEvaluator(g, args)
	for _, n := range g.Live() {
		if g.Op(n) == graph.Return {
			for _, result := range g.Inputs(n)[graph.InResults:] {
				returned = append(returned, e.value(result))
			}
		}
	}
	return returned
}

func TestWideConstantsStaySmall(t *testing.T) {
	g, wide := graph.New(nil, 0), graph.Int(graph.MaxBits)
	new(Optimizer).Attach(g)
	one := g.Const(wide, 1)
	if n := g.BinaryConst(graph.ShlOrZero, one, 1<<39); g.Op(n) != graph.Shl {
		t.Errorf("1 << 2^39 became a %v", g.Op(n))
	}
	if n := g.BinaryConst(graph.ShlOrZero, one, -1); !g.Is(n, 0) {
		t.Errorf("1 << -1 became a %v", g.Op(n))
	}
	if n := g.BinaryConst(graph.And, g.BinaryConst(graph.Shl, g.Param(0, wide), 8), 255); !g.Is(n, 0) {
		t.Errorf("(x << 8) & 255 became a %v", g.Op(n))
	}
}
