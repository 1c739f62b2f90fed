package branches

import (
	"slices"

	"pablo/graph"
	"pablo/internal/ir"
	"pablo/internal/ir/eval"
	"pablo/internal/ir/module"
)

const (
	entryShift     = 3  // a table of labels holds words
	maxLookupDepth = 4  // of the phis between its loads and the Switch
	minLookupWays  = 5  // fewer get no jump table
	entriesPerWay  = 10 // how much longer a jump table may become
)

// lookup is a constant table from which a Switch gets its operand.
type lookup struct {
	g       *graph.Graph
	table   graph.Node
	entries []int64
}

// SkipLookups makes each Switch on labels[i], as a computed goto is, into one on i. The jump then waits for
// one table, not two.
func SkipLookups(f *module.Function) {
	g := f.Graph
	if len(g.Switches) == 0 || f.Attrs&graph.NoJumpTables != 0 {
		return
	}
	for n := range graph.Node(g.Len()) {
		if g.Op(n) == graph.Switch && ir.IsNeverTaken(g, g.FindProj(n, 0)) {
			skipLookup(g, n)
		}
	}
}

func skipLookup(g *graph.Graph, n graph.Node) {
	l, operand, old := lookup{g: g}, g.In(n, graph.InCondition), g.Switches[g.Aux(n)]
	var constants []int64
	if old.Ways < minLookupWays || !l.find(operand, maxLookupDepth, &constants) || !l.read(entriesPerWay*old.Ways) {
		return
	}
	isMissing := func(value int64) bool { return !slices.Contains(l.entries, value) }
	if slices.ContainsFunc(constants, isMissing) || !g.Permit("switch on the index of a table") {
		return
	}
	g.Position = g.PositionOf(n)
	cases := make([]graph.Case, len(l.entries))
	for i, value := range l.entries {
		cases[i] = graph.Case{Value: int64(i), Way: int32(eval.Way(&old, value))}
	}
	g.Switches[g.Aux(n)].Cases = cases
	g.SetInput(n, graph.InCondition, l.index(operand))
}

// find reports whether n is always loaded from one table, or else is one of the constants that it lists.
func (l *lookup) find(n graph.Node, depth int, constants *[]int64) bool {
	g := l.g
	switch {
	case g.Type(n) != graph.I64:
		return false
	case g.Op(n) == graph.Const:
		value, _ := g.Int(n)
		*constants = append(*constants, value)
		return true
	case g.Op(n) == graph.Phi:
		isOther := func(in graph.Node) bool { return !l.find(in, depth-1, constants) }
		return depth > 0 && g.UseCount(n) == 1 && !slices.ContainsFunc(g.Operands(n), isOther)
	case g.Op(n) != graph.Load || g.Op(g.In(n, graph.InAddress)) != graph.AddPtr:
		return false
	}
	address := g.In(n, graph.InAddress)
	if l.table == graph.None {
		l.table = g.Left(address)
	}
	offset := g.Right(address)
	return g.Left(address) == l.table && g.Op(offset) == graph.Shl && g.Is(g.Right(offset), entryShift)
}

// read reports whether the table is a constant of at most so many numbers.
func (l *lookup) read(most int) bool {
	g, id := l.g, ir.SymbolOf(l.g, l.table)
	count := module.Of(g).Symbols[id].Size >> entryShift
	if id == 0 || count == 0 || count > int64(most) {
		return false
	}
	for i := range count {
		value, known := g.Int(g.Host.ReadConstant(g, id, i<<entryShift, graph.I64))
		if !known {
			return false
		}
		l.entries = append(l.entries, value)
	}
	return true
}

// index is where the table holds n.
func (l *lookup) index(n graph.Node) graph.Node {
	g := l.g
	if value, ok := g.Int(n); ok {
		return g.Const(graph.I64, int64(slices.Index(l.entries, value)))
	}
	if g.Op(n) == graph.Load {
		return g.BinaryConst(graph.LShr, g.Right(g.In(n, graph.InAddress)), entryShift)
	}
	phi := g.AddPhi(g.ControlOf(n), graph.I64)
	for i := range g.Operands(n) {
		g.SetInput(phi, 1+i, l.index(g.In(n, 1+i)))
	}
	return phi
}
