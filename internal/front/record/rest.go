package record

import (
	"cmp"
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/ir/deopt"
	"pablo/internal/ir/module"
	"pablo/internal/target/cpu"
)

// The rest of a stopped call is a function of its own, as in C2's on-stack replacement. It reads the state from
// words in memory, and writes its results to others. If the stop was in a call, that call's results follow the state.
//
// It has only the blocks that follow the stop. To go round a loop that encloses them would give that loop
// two entries, which no optimizer likes, so it leaves at an Outward site there, whose own rest goes on.

// RestSignature takes the addresses of those words.
var RestSignature = &graph.Signature{Params: []graph.Param{{Type: graph.Ptr}, {Type: graph.Ptr}}}

// Words is how many a value takes.
func Words(bits int64) int { return int(bits+63) / 64 }

func startsBlock(reason deopt.Reason) bool {
	return reason == deopt.BackEdge || reason == deopt.Entry || reason == deopt.Outward
}

// rest is what the translator keeps while it builds one.
type rest struct {
	outward        []bool // by block
	state, results graph.Node
	read           int // how many words of the state have been read
}

// TranslateRest builds, in an empty graph, what is left of f after a stop at a site whose state is complete.
func (f *Function) TranslateRest(g *graph.Graph, flow *cfg.Flow, features cpu.Features, site *deopt.Site) {
	t := newTranslator(f, g, flow, features)
	defer translators.Put(t)
	t.entrySafepoint = -1
	state, blocks := t.within[site.Place], slices.Clone(f.Blocks)
	// The function's own first block has no predecessor, so its number is free for the new one.
	start := site.Place
	switch {
	case site.Reason == deopt.Entry:
		state, blocks[0].First = t.liveness.In(0), int32(f.Params)
	case startsBlock(site.Reason):
		state, blocks[0] = t.liveness.In(start), Block{Successors: []cfg.Block{start}}
	default:
		start = f.Code[site.Place].Block
		if blocks[0], blocks[0].First = blocks[start], site.Place; site.Reason == deopt.InCall {
			blocks[0].First++
		}
	}
	next := blocks[0].First // the first instruction of start that has not run
	if site.Reason != deopt.Entry && startsBlock(site.Reason) {
		next = blocks[start].First
	}
	t.rest = &rest{outward: make([]bool, len(blocks))}
	for _, b := range flow.Order[1 : 1+flow.Rank(start)] {
		if b != start || !startsBlock(site.Reason) {
			t.rest.outward[b], blocks[b] = true, Block{Name: blocks[b].Name}
		}
	}
	t.flow = FlowOf(new(cfg.Flow), blocks)
	t.Start(g, t.flow)
	t.declareVariables(blocks, state)
	for b := range t.Blocks() {
		if b == 0 {
			t.restore(state, site, t.remakeConstants(flow, start, next))
		}
		switch t.block(&blocks[b]); {
		case t.rest.outward[b]:
			t.safepointBefore(b, deopt.BackEdge)
			site, state := t.stateOf(t.liveness.In(b), deopt.Outward, b)
			module.Deoptimize(&t.Cursor, module.AddSite(g, site), state...)
		case blocks[b].End == 0:
			t.Jump()
		}
	}
}

// FlowOf analyzes how some blocks lead to each other.
func FlowOf(flow *cfg.Flow, blocks []Block) *cfg.Flow {
	flow.Reset(len(blocks))
	for from := range blocks {
		for _, to := range blocks[from].Successors {
			flow.AddEdge(cfg.Block(from), to)
		}
	}
	flow.Analyze()
	return flow
}

func (t *translator) restore(state []holder, site *deopt.Site, remade map[holder]graph.Node) {
	t.rest.state, t.rest.results = t.Param(0, graph.Ptr), t.Param(1, graph.Ptr)
	for _, h := range state {
		if i := h - t.valueHolder(0); i < 0 {
			t.Set(t.variables[h], cmp.Or(remade[h], t.nextWords(t.source.Variables[h].Type.Graph)))
		} else {
			t.nodes[i] = cmp.Or(remade[h], t.nextWords(t.source.Code[i].Type.Graph))
		}
	}
	if site.Reason == deopt.InCall && t.source.Code[site.Place].Type.Graph != graph.Void {
		t.nodes[site.Place] = t.nextWords(t.source.Code[site.Place].Type.Graph)
	}
}

// nextWords reads the next value of the state.
func (t *translator) nextWords(typ graph.Type) graph.Node {
	address := t.Offset(t.rest.state, 8*int64(t.rest.read))
	t.rest.read += Words(typ.Bits())
	if typ.Elem() != graph.I1 {
		return t.Load(typ, address, 0)
	}
	bits := t.Resize(graph.Zext, graph.Int(typ.Bits()), t.Load(graph.I64, address, 0))
	if typ.IsVector() {
		return t.Convert(graph.Bitcast, typ, bits)
	}
	return bits
}

func (t *translator) returnInWords(results []graph.Node) {
	words := 0
	for _, result := range results {
		address, typ := t.Offset(t.rest.results, 8*int64(words)), t.Type(result)
		if words += Words(typ.Bits()); typ.Elem() == graph.I1 {
			if typ.IsVector() {
				result = t.Convert(graph.Bitcast, graph.Int(typ.Bits()), result)
			}
			result = t.Resize(graph.Zext, graph.I64, result)
		}
		t.Store(address, result, 0)
	}
	t.Return()
}

// Symbols lists those that f names, some more than once.
func (f *Function) Symbols() (named []graph.Symbol) {
	for _, in := range f.Code {
		if in.Kind == Pure && in.Op == graph.Global {
			named = append(named, graph.Symbol(in.Aux))
		}
	}
	return named
}
