package record

import (
	"pablo/graph"
	"pablo/graph/cfg"
)

// remakeConstants computes again, for a rest, what the code before instruction end of a block has made of constants
// alone. The optimizer must see those as it did in the whole function, or a division by one becomes a real one and a
// loop over one is not unrolled. The result has the node of each such holder.
func (t *translator) remakeConstants(flow *cfg.Flow, block cfg.Block, end int32) map[holder]graph.Node {
	source, remade := t.source, map[holder]graph.Node{}
	sets := make([]int, len(source.Variables))
	for i, in := range source.Code {
		switch in.Kind {
		case Constant:
			t.nodes[i] = t.number(in.Type.Graph, in.Aux)
		case Set:
			sets[in.Aux]++
		}
	}
	remake := func(i int32) {
		in, known := &source.Code[i], true
		t.eachRead(i, func(h holder) { known = known && remade[h] != graph.None })
		switch {
		case !known:
		case in.Kind == Set && sets[in.Aux] == 1:
			remade[holder(in.Aux)] = t.operandsFor(in)[0]
		case in.Kind == Get:
			t.nodes[i] = remade[holder(in.Aux)]
			remade[t.valueHolder(i)] = t.nodes[i]
		case in.Kind.needsOnlyOperands():
			t.nodes[i] = t.value(in, t.operandsFor(in))
			remade[t.valueHolder(i)] = t.nodes[i]
		}
	}
	// Only what dominates the stop is sure to have run.
	for _, b := range flow.Order[:1+flow.Rank(block)] {
		if flow.Dominates(b, block) {
			for i := source.Blocks[b].First; i < source.Blocks[b].End && (b != block || i < end); i++ {
				remake(i)
			}
		}
	}
	return remade
}

// needsOnlyOperands reports whether equal operands give equal results, with no call.
func (k Kind) needsOnlyOperands() bool {
	switch k {
	case Pure, Divide, Shift, Convert, Bitcast, Element, Shuffle:
		return true
	}
	return false
}
