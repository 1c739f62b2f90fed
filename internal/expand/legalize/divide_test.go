package legalize

import (
	"math/rand/v2"
	"testing"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/eval"
	"pablo/internal/target/cpu"
	"pablo/internal/target/x86"
)

// checkDivision expands x op d, and evaluates the nodes in the order that they were made.
func checkDivision(t *testing.T, op graph.Op, flags graph.Flags, typ graph.Type, d int64, dividends []int64) {
	var x graph.Node
	f := newFunction([]graph.Type{typ}, func(c *graph.Cursor, in []graph.Node) []graph.Node {
		x = in[0]
		return []graph.Node{c.MakeFlagged(op, flags, typ, 0, c.Control, x, c.Const(typ, d))}
	})
	f.Machine = x86.Machine{Features: cpu.Baseline}
	if err := new(Legalizer).Run(f); err != nil {
		t.Fatal(err)
	}
	g, values := f.Graph, make([]int64, f.Graph.Len())
	for _, dividend := range dividends {
		want, defined := eval.Operation{Op: op, Result: typ, Operand: typ}.Eval(typ.Wrap(dividend), d, 0)
		if !defined {
			continue
		}
		if values[x] = typ.Wrap(dividend); flags != 0 {
			values[x] = typ.Wrap(want * d)
		}
		for n := x + 1; int(n) < g.Len(); n++ {
			switch in := g.Inputs(n); {
			case g.Op(n).Traps():
				t.Fatalf("%v %v by %d is still a division", op, typ, d)
			case g.Op(n) == graph.Const:
				values[n], _ = g.Int(n)
			case g.Op(n).IsPure():
				values[n], _ = eval.Of(g, n).Eval(values[in[1]], values[in[len(in)-1]], 0)
			}
		}
		if got := values[g.In(ir.Successor(g, graph.EntryControl), graph.InResults)]; got != want {
			t.Fatalf("%v %v of %d by %d with flags %d gives %d, not %d", op, typ, values[x], d, flags, got, want)
		}
	}
}

func checkDivisions(t *testing.T, typ graph.Type, d int64, dividends []int64) {
	if d = typ.Wrap(d); d == 0 {
		return
	}
	for op := graph.UDiv; op <= graph.SRem; op++ {
		checkDivision(t, op, 0, typ, d, dividends)
	}
	checkDivision(t, graph.UDiv, graph.Exact, typ, d, dividends)
	checkDivision(t, graph.SDiv, graph.Exact, typ, d, dividends)
}

func TestEveryDivisionAtSmallWidths(t *testing.T) {
	for width := int64(1); width <= 9; width++ {
		all := sequence(0, 1<<width)
		for _, d := range all {
			checkDivisions(t, graph.Int(width), d, all)
		}
	}
}

// A multiplier that is too coarse first fails next to the largest multiples of the divisor.
func TestDivisionNearTheEndsOfTheRange(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for _, width := range []int64{16, 31, 32, 33, 47, 63, 64} {
		typ := graph.Int(width)
		for i := range int64(600) {
			d := typ.Wrap(i - 150)
			if i >= 300 {
				d = awkward(r, width).Int64()
			}
			dividends := []int64{0, 1, -1, d, d - 1, int64(r.Uint64())}
			for _, end := range []uint64{typ.Mask(), typ.Mask() >> 1, typ.Mask()>>1 + 1} {
				for _, step := range []uint64{uint64(d) & typ.Mask(), uint64(-d) & typ.Mask()} {
					multiple := int64(end - end%max(step, 1))
					dividends = append(dividends, int64(end), multiple, multiple-1, -multiple, 1-multiple)
				}
			}
			checkDivisions(t, typ, d, dividends)
		}
	}
}
