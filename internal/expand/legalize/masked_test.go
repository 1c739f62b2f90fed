package legalize

import (
	"math/rand/v2"
	"testing"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/target/cpu"
)

// maskedMove takes memory that is twice as long as a vector of type t, such a vector, and one whose signs are the mask.
// It gives what op reads, or else the memory.
func maskedMove(op graph.Op, t graph.Type) operation {
	memory := graph.Vector(t.Elem(), 2*t.Lanes())
	return operation{op.String(), []graph.Type{memory, t, t}, func(c *graph.Cursor, in []graph.Node) graph.Node {
		local := c.NewLocal(memory.Bytes(), 8)
		c.Store(local, in[0], 0)
		mode, operands := int64(0), []graph.Node{local, in[1], c.CompareConst(graph.Slt, in[2], 0)}
		if op == ir.Gather || op == ir.Scatter {
			indices := ir.VectorConst(c.Graph, graph.Vector(graph.I32, t.Lanes()), sequence(1, t.Lanes()))
			mode, operands = t.Elem().Bytes(), append(operands, indices)
		}
		if read := ir.AccessMasked(c, op, 0, mode, operands...); read != graph.None {
			return read
		}
		return c.Load(memory, local, 0)
	}}
}

var oddVectors = []graph.Type{
	graph.Vector(graph.I8, 3), graph.Vector(graph.I16, 40), graph.Vector(graph.I32, 2), graph.Vector(graph.I32, 9),
	graph.Vector(graph.I32, 24), graph.Vector(graph.I64, 1), graph.Vector(graph.I64, 7),
}

func TestMaskedAccessesOfAwkwardShapes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for _, features := range []cpu.Features{cpu.Baseline, cpu.V3, cpu.V4} {
		t.Run(features.String(), func(t *testing.T) {
			for _, typ := range oddVectors {
				for op := ir.MaskedLoad; op <= ir.Scatter; op++ {
					maskedMove(op, typ).check(t, r, features)
				}
			}
		})
	}
}

// The cost model counts on this.
func TestMaskedMovesStayWhole(t *testing.T) {
	for _, typ := range oddVectors {
		for _, op := range []graph.Op{ir.MaskedLoad, ir.MaskedStore} {
			g := legalized(t, maskedMove(op, typ).throughMemory(-1, nil), cpu.V4, true).Graph
			moves := int64(0)
			for n := range graph.Node(g.Len()) {
				if g.Op(n) == op {
					moves++
				}
			}
			if want := (typ.Bits() + 511) / 512; moves != want {
				t.Errorf("a %v of %v becomes %d, not %d", op, typ, moves, want)
			}
		}
	}
}
