package wide

import (
	"cmp"
	"slices"

	"pablo/graph"
	"pablo/internal/expand/logic"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/internal/target/cpu"
	"pablo/sched"
)

// maxWords is the most words that a value is ever split into.
const maxWords = 8

// prefersWords reports whether general registers beat vectors. Words add and branch at once, but
// do logic a word at a time. The costs are rough counts of instructions.
func prefersWords(g *graph.Graph, s *sched.Schedule, width int64, features cpu.Features) bool {
	words := (width + 63) / 64
	if words == 1 || words > maxWords {
		return words == 1
	}
	vectors := (width-1)/int64(features.VectorBits()) + 1
	var inWords, inVectors float32
	for _, n := range s.Live {
		var perWord, perVector, latency int64
		switch op := g.Op(n); {
		case op == graph.Cmp:
			perWord, perVector, latency = 1, 1, 12
		case !g.Type(n).IsWide():
		case op == graph.Phi:
			perWord, perVector, latency = 1, 2, 12*min(vectors-1, 1)
		case op == graph.Add:
			perWord, perVector, latency = 1, 10, 12
		case isShift(op) && g.Op(g.Right(n)) != graph.Const:
			perWord, perVector, latency = 12, 8, 40
		case isShift(op):
			perWord, perVector = 3, 5
		case op != graph.Const:
			perWord, perVector = 1, 1
		}
		often := s.Blocks[s.BlockOf(n)].Freq
		inWords += often * float32(words*perWord)
		inVectors += often * float32(vectors*perVector+latency)
	}
	return inWords <= inVectors
}

// keepInWords gives the function the kernel ABI in place, with whole loads and stores.
func keepInWords(g *graph.Graph, live []graph.Node, k *module.Kernel, o Options) {
	t := graph.Int(k.Width)
	if o.Optimize {
		simplifyInPlace(g, live, t, o)
	}
	var params []graph.Node
	for user := range g.Uses(graph.StartNode) {
		if g.Aux(user) >= graph.ProjValue {
			params = append(params, user)
		}
	}
	stored, access := graph.Int((k.Width+63)&^63), graph.NewAccess(8, 0)
	g.Because("pass values in memory")
	g.Position = g.PositionOf(graph.StartNode)
	in, out := pointerParam(g, 0), pointerParam(g, 1)
	entry := graph.Cursor{Graph: g, Control: graph.EntryControl, Memory: graph.EntryMemory}
	for _, param := range params {
		g.Position = g.PositionOf(param)
		address := g.Offset(in, (g.Aux(param)-graph.ProjValue)*stored.Bytes())
		g.Replace(param, g.Resize(graph.Zext, t, entry.Load(stored, address, access.InSlice(readOnly))))
	}
	for _, n := range live {
		if g.Op(n) != graph.Return {
			continue
		}
		g.Position = g.PositionOf(n)
		exit := graph.Cursor{Graph: g, Control: g.ControlOf(n), Memory: g.In(n, graph.InMemory)}
		for i, result := range slices.Clone(g.Inputs(n)[graph.InResults:]) {
			exit.Store(g.Offset(out, int64(i)*stored.Bytes()), g.Resize(graph.Zext, stored, result), access)
		}
		g.Replace(n, exit.Return())
	}
	g.Position = 0
}

// networkOperands lists what n reads if a logic network can hold it, and is otherwise empty.
func networkOperands(g *graph.Graph, n graph.Node) []graph.Node {
	switch op := g.Op(n); {
	case op == graph.And, op == graph.Or, op == graph.Xor, op == graph.Add, op == ir.Accumulate, op == ir.Outcome:
		return g.Operands(n)
	case isShift(op):
		if by, ok := g.Uint(g.Right(n)); ok && by < uint64(g.Type(n).Bits()) {
			return g.Operands(n)[:1]
		}
	}
	return nil
}

// A signalOf finds what stands for a node in a network.
type signalOf func(graph.Node) logic.Signal

// addToNetwork makes the operation of a node that has networkOperands.
func addToNetwork(network *logic.Network, g *graph.Graph, n graph.Node, signal signalOf) logic.Signal {
	network.Line = g.LineOf(n)
	a := signal(g.Left(n))
	switch g.Op(n) {
	case graph.And:
		return network.And(a, signal(g.Right(n)))
	case graph.Or:
		return network.Or(a, signal(g.Right(n)))
	case graph.Xor:
		return network.Xor(a, signal(g.Right(n)))
	case graph.Add:
		return network.Add(a, signal(g.Right(n)))
	case ir.Accumulate:
		return network.Accumulate(a, g.Aux(n)%2 == 1, g.Aux(n)/2)
	case ir.Outcome:
		var arguments []logic.Signal
		for _, in := range g.Operands(n) {
			arguments = append(arguments, signal(in))
		}
		return network.Result(network.Call(g.Aux(n)>>variableBits, arguments), g.Aux(n)&(1<<variableBits-1))
	}
	by, _ := g.Uint(g.Right(n))
	return network.Shift(a, int64(by))
}

// isUniform reports whether n is the constant 0 or -1.
func isUniform(g *graph.Graph, n graph.Node) bool { return g.Is(n, 0) || g.Is(n, -1) }

// simplifyInPlace puts the whole function's logic through one network.
func simplifyInPlace(g *graph.Graph, live []graph.Node, t graph.Type, o Options) {
	var members, leaves, outer []graph.Node
	isMember, reads := make([]bool, g.Len()), make([]int, g.Len())
	for _, n := range live {
		if g.Type(n) != t {
			continue
		}
		for _, in := range networkOperands(g, n) {
			isMember[n] = true
			if reads[in]++; reads[in] == 1 && !isMember[in] && !isUniform(g, in) {
				leaves = append(leaves, in)
			}
		}
		if isMember[n] {
			members = append(members, n)
		}
	}
	// Only parameters are known everywhere, so only they may be the basis.
	basis := 0
	for _, leaf := range leaves {
		if g.Op(leaf) == graph.Proj && g.ControlOf(leaf) == graph.StartNode {
			basis++
		} else {
			reads[leaf] = 0
		}
	}
	slices.SortStableFunc(leaves, func(a, b graph.Node) int { return cmp.Compare(reads[b], reads[a]) })

	network, signals := logic.New(len(leaves), basis, len(members)), make([]logic.Signal, g.Len())
	for i, leaf := range leaves {
		signals[leaf] = network.Input(i)
	}
	signal := func(n graph.Node) logic.Signal { return signals[n].Flip(g.Is(n, -1)) }
	var roots []logic.Signal
	for _, n := range members {
		signals[n] = addToNetwork(network, g, n, signal)
		for user := range g.Uses(n) {
			if !isMember[user] {
				outer, roots = append(outer, n), append(roots, signals[n])
				break
			}
		}
	}
	simplify(g, network, roots, logic.Target{}, o)
	steps := network.Map(roots, logic.Target{})
	made := make([]graph.Node, len(steps.Steps))
	for i, step := range steps.Steps {
		g.Position = cmp.Or(graph.Position(step.Line), g.Position, g.PositionOf(graph.StartNode))
		if step.Op == logic.Input {
			made[i] = leaves[step.Aux]
		} else {
			made[i] = wholeStep(g, t, step, made[step.Args[0]], made[step.Args[1]])
		}
	}
	for i, n := range outer {
		g.Replace(n, made[steps.Results[i]])
	}
}

var stepOps = [...]graph.Op{
	logic.And: graph.And, logic.Or: graph.Or, logic.Xor: graph.Xor, logic.Add: graph.Add, logic.AddSubset: graph.Add,
}

// wholeStep makes a step as one operation on values of type t.
func wholeStep(g *graph.Graph, t graph.Type, step logic.Step, a, b graph.Node) graph.Node {
	switch step.Op {
	case logic.Constant:
		return g.Const(t, step.Aux)
	case logic.Not:
		return g.Not(a)
	case logic.AndNot:
		return g.Binary(graph.And, a, g.Not(b))
	case logic.Shift:
		return g.BinaryConst(graph.Shl, a, step.Aux)
	}
	return g.Binary(stepOps[step.Op], a, b)
}
