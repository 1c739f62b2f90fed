package pablo

import (
	"cmp"
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/ir/module"
	"pablo/internal/ir/ssa"
	"pablo/internal/obj"
)

var graphOps = [...]graph.Op{Add: graph.Add, And: graph.And, Or: graph.Or, Xor: graph.Xor, Shl: graph.ShlOrZero}

// Options say how to build a graph.
type Options struct {
	Folder     func(*graph.Graph) graph.Folder // may be nil
	Safepoints bool
	Debug      module.Debug
}

// Build makes a module whose one function takes the inputs and returns the outputs, all of the
// given width.
func (p *Program) Build(width int64, name string, o Options) (*module.Module, error) {
	if err := CheckWidth(width); err != nil {
		return nil, err
	}
	m := &module.Module{File: obj.File{Source: p.File}, Safepoints: o.Safepoints, Debug: o.Debug}
	m.Kernel = &module.Kernel{
		Name: name, Width: width, Inputs: p.Names(p.Inputs), Outputs: p.Names(p.Outputs),
		Text: p.Text, Promises: p.Promises,
	}
	param := []graph.Param{{Type: graph.Int(width)}}
	params, results := slices.Repeat(param, len(p.Inputs)), slices.Repeat(param, len(p.Outputs))
	signature := &graph.Signature{Params: params, Results: results}
	f := m.NewFunction(m.Add(obj.Symbol{Name: name, Kind: obj.Function, Defined: true}), signature)
	g := f.NewGraph(len(p.Variables) + len(p.Blocks))
	if o.Folder != nil {
		g.Folder = o.Folder(g)
	}
	b := builder{source: p, typ: graph.Int(width), moves: p.Moves()}
	b.function(g)
	g.Folder = nil
	f.Graph, m.Functions = g, []*module.Function{f}
	return m, nil
}

// declare gives b a variable for each of the program's. One that a single block assigns needs
// no phi: wherever that block does not dominate, some path leaves it unassigned.
func (p *Program) declare(b *ssa.Builder, flow *cfg.Flow, t graph.Type) []ssa.Variable {
	variables := make([]ssa.Variable, len(p.Variables))
	for v, blocks := range p.assigningBlocks(flow) {
		variables[v] = b.NewVariable(t, p.Variables[v])
		if len(blocks) > 1 {
			for _, block := range blocks {
				b.Assigns(variables[v], block)
			}
		}
	}
	return variables
}

type builder struct {
	ssa.Builder
	source    *Program
	typ       graph.Type
	moves     [][]Move
	variables []ssa.Variable
	phis      [][]ssa.Variable // by block
}

func (b *builder) function(g *graph.Graph) {
	p := b.source
	flow := p.flow(false)
	b.Start(g, flow)
	b.variables = p.declare(&b.Builder, flow, b.typ)
	b.phis = make([][]ssa.Variable, len(p.Blocks))
	for i := range p.Blocks {
		for _, phi := range p.Blocks[i].Phis {
			b.phis[i] = append(b.phis[i], b.NewPhi(b.typ, p.Variables[phi.Result], flowBlock(i)))
		}
	}
	if module.Of(g).Safepoints {
		b.addSafepoints(flow)
	}
	for block := range b.Blocks() {
		if block > 0 {
			b.sourceBlock(int(block) - 1)
			continue
		}
		g.SetPosition(graph.StartNode, graph.Position(p.Blocks[0].Line))
		for i, v := range p.Inputs {
			b.Position = graph.Position(cmp.Or(p.InputLines[v], p.Blocks[0].Line))
			b.assign(v, b.Param(i, b.typ))
		}
		b.Position = g.PositionOf(graph.StartNode)
		b.Jump()
	}
	if b.IsWatched() {
		b.explainOmissions(flow)
	}
	g.Position = 0
}

func (b *builder) explainOmissions(flow *cfg.Flow) {
	const unreachable = "unreachable code"
	omit := func(at Position, reason string) {
		b.Position = graph.Position(at.Line)
		b.Omit(graph.None, reason)
	}
	for _, at := range b.source.Unused {
		omit(at, "no output needs it")
	}
	for i, block := range b.source.Blocks {
		if flow.Reachable(flowBlock(i)) {
			continue
		}
		for _, phi := range block.Phis {
			omit(phi.Position, unreachable)
		}
		for _, in := range block.Code {
			omit(in.Position, unreachable)
		}
		omit(block.Exit.Position, unreachable)
	}
}

func (b *builder) sourceBlock(index int) {
	block := &b.source.Blocks[index]
	b.Position = graph.Position(block.Line)
	b.Label(block.Label)
	for i, phi := range block.Phis {
		b.Position = graph.Position(phi.Line)
		b.assign(phi.Result, b.GetPhi(b.phis[index][i]))
	}
	for _, in := range block.Code {
		b.Position = graph.Position(in.Line)
		value := b.value(in.Operands[0])
		if in.Op == Copy {
			b.Omit(value, "a copy is only a name")
		} else {
			value = b.Binary(graphOps[in.Op], value, b.value(in.Operands[1]))
		}
		b.assign(in.Result, value)
	}
	b.Position = graph.Position(block.Exit.Line)
	for _, move := range b.moves[index] {
		b.Set(b.phis[move.Block][move.Phi], b.value(move.Value))
	}
	switch len(block.Exit.Successors()) {
	case 0:
		results := make([]graph.Node, len(b.source.Outputs))
		for i, v := range b.source.Outputs {
			results[i] = b.Get(b.variables[v])
		}
		b.Return(results...)
	case 1:
		b.Jump()
	default:
		b.Branch(b.CompareConst(graph.Ne, b.value(block.Exit.Condition), 0), 0)
	}
}

func (b *builder) assign(v Variable, value graph.Node) {
	b.SetName(value, b.source.Variables[v])
	b.Set(b.variables[v], value)
}

func (b *builder) value(o Operand) graph.Node {
	if o.Constant != nil {
		return b.BigConst(b.typ, o.Constant)
	}
	return b.Get(b.variables[o.Variable])
}
