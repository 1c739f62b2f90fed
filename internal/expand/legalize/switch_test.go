package legalize

import (
	"maps"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pablo/graph"
	"pablo/internal/ir/module"
	"pablo/internal/target/cpu"
)

// switchOver makes a function that returns the way that a value takes.
func switchOver(typ graph.Type, table graph.SwitchTable, exhaustive bool) *module.Function {
	return newFunction([]graph.Type{typ}, func(c *graph.Cursor, in []graph.Node) []graph.Node {
		c.Switches = append(c.Switches, table)
		n := c.Add(graph.Switch, graph.Tuple, 0, c.Control, in[0])
		var ways, values []graph.Node
		for way := range int64(table.Ways) {
			c.Control = c.Add(graph.Proj, graph.Control, way, n)
			if way == 0 && exhaustive {
				c.Halt(false)
				continue
			}
			ways, values = append(ways, c.Control), append(values, c.Const(graph.I32, way))
		}
		c.Control = c.Add(graph.Region, graph.Control, 0, graph.None, ways...)
		return []graph.Node{c.Add(graph.Phi, graph.I32, 0, c.Control, values...)}
	})
}

func TestRandomSwitches(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 600 {
		typ := graph.Int([]int64{1, 2, 5, 8, 16, 32, 40, 64}[r.IntN(8)])
		table := graph.SwitchTable{Ways: 2 + r.IntN(1+r.IntN(9))}
		ways := map[int64]int32{}
		for range 1 + r.IntN(6) {
			value, stride := awkward(r, typ.Bits()).Int64()-3, 1+r.Int64N(1+r.Int64N(20))
			for range 1 + r.IntN(12) {
				value += 1 + r.Int64N(stride)
				ways[typ.Wrap(value)] = r.Int32N(int32(table.Ways))
			}
		}
		for _, value := range slices.Sorted(maps.Keys(ways)) {
			table.Cases = append(table.Cases, graph.Case{Value: value, Way: ways[value]})
		}
		exhaustive := r.IntN(4) == 0
		call := caller(t, legalized(t, switchOver(typ, table, exhaustive), cpu.Baseline, r.IntN(2) == 0))
		for _, c := range table.Cases {
			for _, distance := range []int64{0, -1, 1, 64, 1 << 32} {
				value := typ.Wrap(c.Value + distance)
				if ways[value] == 0 && exhaustive {
					continue
				}
				if got, err := call(big.NewInt(value)); err != nil || got[0].Int64() != int64(ways[value]) {
					t.Fatalf("%v %d takes way %v (%v) of %v", typ, value, got, err, table)
				}
			}
		}
	}
}

func TestShapeOfSwitches(t *testing.T) {
	spaced := func(count, stride, ways int) graph.SwitchTable {
		table := graph.SwitchTable{Ways: ways + 1}
		for i := range count {
			table.Cases = append(table.Cases, graph.Case{Value: int64(i * stride), Way: int32(1 + i%ways)})
		}
		return table
	}
	for _, c := range []struct {
		name          string
		table         graph.SwitchTable
		exhaustive    bool
		tests, tables int
	}{
		{"dense", spaced(50_000, 1, 50_000), false, 1, 1},
		{"no bounds test", spaced(20, 1, 20), true, 0, 1},
		{"one range", spaced(20, 1, 1), false, 1, 0},
		{"bit test", spaced(10, 3, 1), false, 2, 0},
		{"sparse", spaced(12, 1000, 12), false, 15, 0},
	} {
		text := legalized(t, switchOver(graph.I32, c.table, c.exhaustive), cpu.Baseline, true).Graph.Text(nil)
		tests, tables := strings.Count(text, "= If"), strings.Count(text, "= Switch")
		if tests != c.tests || tables != c.tables {
			t.Errorf("%s: %d tests and %d tables, not %d and %d", c.name, tests, tables, c.tests, c.tables)
		}
	}
}
