package pablo

import (
	"sync"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/ir/ssa"
	"pablo/internal/obj"
	"pablo/internal/pipeline"
)

// translator makes a graph of the code that a Builder has recorded.
type translator struct {
	ssa.Builder
	source *Builder

	flow      cfg.Flow
	at        int32          // the instruction being translated
	nodes     []graph.Node   // parallel to source.code
	variables []ssa.Variable // parallel to source.variables
	scratch   []graph.Node
	states
}

var translators = sync.Pool{New: func() any { return new(translator) }}

func translate(source *Builder, symbol obj.SymbolID, unit *pipeline.Unit) error {
	t := translators.Get().(*translator)
	defer translators.Put(t)
	t.source = source
	if err := t.analyzeFlow(); err != nil {
		return err
	}
	unit.Define(unit.Module.NewFunction(symbol, source.inGraph()), len(source.code)+2*len(source.blocks), t.build)
	return nil
}

func (t *translator) build(g *graph.Graph) {
	source := t.source
	t.Start(g, &t.flow)
	t.declareVariables()
	t.nodes = dense.Zeroed(t.nodes, len(source.code))
	t.planSafepoints()
	for b := range t.Blocks() {
		block := &source.blocks[b]
		t.Label(block.name)
		for t.at = block.first; t.at < block.end; t.at++ {
			if t.at == t.entrySafepoint {
				t.safepointAtEntry()
			}
			in := &source.code[t.at]
			t.nodes[t.at] = in.emit(t, in)
		}
	}
}

// analyzeFlow finds the misuses that only the whole function shows. Code that cannot be reached
// is let off.
func (t *translator) analyzeFlow() error {
	blocks := t.source.blocks
	t.flow.Reset(len(blocks))
	for from := range blocks {
		for _, to := range blocks[from].successors {
			t.flow.AddEdge(cfg.Block(from), to)
		}
	}
	t.flow.Analyze()
	for _, b := range t.flow.Order {
		switch block := &blocks[b]; {
		case !block.placed:
			return block.site.errorf("control goes to block %q of function %q, but no Label places it", block.name, t.source.name)
		case !block.ended:
			return block.site.errorf("block %q of function %q does not end: it needs a Return, say", block.name, t.source.name)
		}
	}
	for _, use := range t.source.farUses {
		if t.flow.Reachable(use.in) && (!t.flow.Reachable(use.from) || !t.flow.Dominates(use.from, use.in)) {
			return use.site.errorf("an operand is computed in block %q, which not every path to block %q goes through: keep it in a Var",
				blocks[use.from].name, blocks[use.in].name)
		}
	}
	return nil
}

func (t *translator) declareVariables() {
	t.variables = t.variables[:0]
	for _, v := range t.source.variables {
		t.variables = append(t.variables, t.NewVariable(v.typ.inGraph(), v.name))
	}
	for _, b := range t.flow.Order {
		block := &t.source.blocks[b]
		for i := block.first; i < block.end; i++ {
			switch in := &t.source.code[i]; in.role {
			case writes:
				t.Assigns(t.variables[in.aux], b)
			case reads:
				t.Reads(t.variables[in.aux], b)
			}
		}
	}
}

func (t *translator) operand(in *instruction, i int32) graph.Node {
	return t.nodes[t.source.operands[in.first+i]]
}

func (t *translator) operandType(in *instruction, i int32) Type {
	return t.source.code[t.source.operands[in.first+i]].typ
}

// operands lists them all. The slice is valid until the next call.
func (t *translator) operands(in *instruction) []graph.Node {
	t.scratch = t.scratch[:0]
	for i := range in.count {
		t.scratch = append(t.scratch, t.operand(in, i))
	}
	return t.scratch
}
