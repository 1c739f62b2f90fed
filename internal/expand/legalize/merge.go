package legalize

import (
	"slices"

	"pablo/graph"
	"pablo/internal/target"
)

// A shuffle of long vectors makes each register of its result from several. Machines move blocks of 128
// bits cheaply, and lanes within their blocks, but not always both at once. The steps that are made here
// are the same for each field of a stride, so value numbering shares them.

const blockBits = 128

// merge picks lanes from registers of one type, which count as laid end to end.
func (v vectors) merge(sources []graph.Node, picks []int64) graph.Node {
	g, t := v.g, v.g.Type(sources[0])
	each, block := int64(t.Lanes()), blockBits/t.Elem().Bits()
	if len(sources) == 1 || len(sources) == 2 && (int64(len(picks)) > each || takesEveryOther(picks)) {
		return pick(g, sources[0], sources[len(sources)-1], picks)
	}
	across := target.LaneOp{Op: graph.Shuffle, To: t.Elem(), From: t.Elem(), Sources: 2}
	blendsFirst := len(sources) > 2 && t.Elem().Bits() >= 32 && canBlend(picks, each)
	if int64(len(picks)) == each && each > block && v.machine.LaneTime(across) > 1 && !blendsFirst {
		if merged := v.mergeByBlocks(sources, picks, block); merged != graph.None {
			return merged
		}
	}
	return v.mergeInTurn(sources, picks, each)
}

func takesEveryOther(picks []int64) bool {
	for i, from := range picks {
		if from != picks[0]%2+2*int64(i) {
			return false
		}
	}
	return true
}

// truncated cuts the lanes of whole registers to half their size, so that two registers become one.
func (v vectors) truncated(x vector) vector {
	g, part := v.g, v.g.Type(x.parts[0])
	elem := graph.Int(part.Elem().Bits() / 2)
	halves, evens := graph.Vector(elem, 2*part.Lanes()), sequence(0, 2*part.Lanes())
	for i := range evens {
		evens[i] *= 2
	}
	return vector{graph.Vector(elem, x.typ.Lanes()), generate(len(x.parts)/2, func(i int) graph.Node {
		return pick(g, v.reinterpret(halves, x.parts[2*i]), v.reinterpret(halves, x.parts[2*i+1]), evens)
	})}
}

// canBlend reports whether no two sources are wanted in one lane of theirs.
func canBlend(picks []int64, each int64) bool {
	wanted := map[int64]int64{}
	for _, from := range picks {
		if other, taken := wanted[from%each]; taken && other != from {
			return false
		}
		wanted[from%each] = from
	}
	return true
}

// mergeInTurn takes in one source after the other.
func (v vectors) mergeInTurn(sources []graph.Node, picks []int64, each int64) graph.Node {
	g := v.g
	if len(sources) <= 2 {
		return pick(g, sources[0], sources[len(sources)-1], picks)
	}
	if length := int64(len(picks)); length > each {
		longer := func(i int) graph.Node { return pick(g, sources[i], sources[i], repeatedLanes(each, length)) }
		moved := make([]int64, length)
		for i, from := range picks {
			moved[i] = from/each*length + from%each
		}
		return v.mergeInTurn(generate(len(sources), longer), moved, length)
	}
	// Where it can, each lane first stays in place, and one shuffle of the blend follows.
	elem := g.Type(sources[0]).Elem()
	across := target.LaneOp{Op: graph.Shuffle, To: elem, From: elem, Sources: 2}
	blends := canBlend(picks, each) && v.machine.LaneTime(across) > 1
	merged, found := sources[0], slices.Clone(picks)
	for source := int64(1); source < int64(len(sources)); source++ {
		step := sequence(0, int(each))
		for i, from := range picks {
			to := int64(i)
			if blends {
				to = from % each
			}
			if from/each == source || from/each == 0 && source == 1 {
				step[to], found[i] = min(from/each, 1)*each+from%each, to
			}
		}
		merged = pick(g, merged, sources[source], step)
	}
	return pick(g, merged, merged, found)
}

func repeatedLanes(each, length int64) []int64 {
	lanes := sequence(0, int(length))
	for i := range lanes {
		lanes[i] %= each
	}
	return lanes
}

// mergeByBlocks parts a merge into moves of whole blocks and moves within them.
// It gives None if it is only one of those.
func (v vectors) mergeByBlocks(sources []graph.Node, picks []int64, block int64) graph.Node {
	each := int64(len(picks))
	blocks := each / block
	needed := make([][]int64, blocks) // by block of the result: the blocks that it draws on
	staysInBlocks, movesBlocks, drawsOnOneLevel := true, true, true
	for i, from := range picks {
		to := int64(i) / block
		if !slices.Contains(needed[to], from/block) {
			needed[to] = append(needed[to], from/block)
		}
		staysInBlocks = staysInBlocks && from/block%blocks == to
		movesBlocks = movesBlocks && from == picks[to*block]+int64(i)%block && from%block == int64(i)%block
		drawsOnOneLevel = drawsOnOneLevel && from/block%blocks == needed[to][0]%blocks
	}
	if staysInBlocks || movesBlocks {
		return graph.None
	}
	if drawsOnOneLevel {
		// Each block of the result is made in its sources' place, and moved from there.
		made := generate(int(blocks), func(to int) graph.Node {
			within := make([]int64, each)
			for i := range within {
				from := picks[int64(to)*block+int64(i)%block]
				within[i] = from/each*each + int64(i)/block*block + from%block
			}
			return v.mergeInTurn(sources, within, each)
		})
		return v.moveBlocks(made, block, func(to int64) int64 { return to*blocks + needed[to][0]%blocks })
	}
	most := 0
	for _, list := range needed {
		slices.Sort(list)
		most = max(most, len(list))
	}
	aligned := generate(most, func(k int) graph.Node {
		return v.moveBlocks(sources, block, func(to int64) int64 { return needed[to][min(k, len(needed[to])-1)] })
	})
	within := make([]int64, each)
	for i, from := range picks {
		to := int64(i) / block
		within[i] = int64(slices.Index(needed[to], from/block))*each + to*block + from%block
	}
	return v.mergeInTurn(aligned, within, each)
}

// moveBlocks takes each block of a register from those of the sources.
func (v vectors) moveBlocks(sources []graph.Node, block int64, sourceOf func(to int64) int64) graph.Node {
	each := int64(v.g.Type(sources[0]).Lanes())
	var used []graph.Node
	picks := make([]int64, each)
	for i := range picks {
		from := sourceOf(int64(i)/block)*block + int64(i)%block
		if !slices.Contains(used, sources[from/each]) {
			used = append(used, sources[from/each])
		}
		picks[i] = int64(slices.Index(used, sources[from/each]))*each + from%each
	}
	return v.mergeInTurn(used, picks, each)
}
