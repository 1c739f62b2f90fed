package regalloc

import (
	"slices"

	"pablo/internal/base/dense"
	"pablo/regalloc/mir"
)

// A detour is a new block that holds the moves of an edge.
type detour struct {
	code  extent
	to    int32
	preds []mir.BlockID
	freq  float32
}

type resolver struct {
	detours  []detour
	detourOf []int32 // by edge: 1 + an index of detours
	lastEdge []int32 // by block: 1 + its edge that was resolved last
}

// resolveEdges moves each value from where a block leaves it to where the next expects it.
func (a *Allocator) resolveEdges() error {
	a.detours, a.starved = a.detours[:0], false
	a.detourOf = dense.Zeroed(a.detourOf, len(a.edges))
	a.lastEdge = dense.Zeroed(a.lastEdge, len(a.blocks))
	for i := range a.edges {
		e := &a.edges[i]
		if sibling := a.lastEdge[e.from] - 1; sibling >= 0 && a.needSameMoves(e, &a.edges[sibling]) {
			a.takeDetour(int32(i), a.detourOf[sibling])
			continue
		}
		a.lastEdge[e.from] = int32(i) + 1
		a.resolveEdge(int32(i))
		if a.starved {
			return a.fault(e.to, nil, "bare registers leave no register to move a phi's operand through")
		}
	}
	return nil
}

// needSameMoves reports whether two edges from one block need the same moves.
func (a *Allocator) needSameMoves(e, other *edge) bool {
	differs := func(phi mir.Inst) bool { return a.phiUse(&phi, e) != a.phiUse(&phi, other) }
	return e.to == other.to && !slices.ContainsFunc(a.phisOf(e.to), differs)
}

func (a *Allocator) takeDetour(id, number int32) {
	if number == 0 {
		return
	}
	d := &a.detours[number-1]
	d.preds = append(d.preds, mir.BlockID(a.edges[id].from))
	d.freq += a.edges[id].freq
	a.detourOf[id] = number
}

func (a *Allocator) resolveEdge(id int32) {
	e := &a.edges[id]
	from, to := &a.blocks[e.from], &a.blocks[e.to]
	a.findEdgeMoves(e)
	body := a.bodyOf(e.from)
	terminator := &body[len(body)-1]
	a.origin = terminator.Origin
	code := extent{from: int32(len(a.code))}
	a.emitMoves(a.reservedAt(to.head).after)
	code.to = int32(len(a.code))
	switch {
	case code.len() == 0:
	case len(a.f.Blocks[e.from].Succs) == 1 && terminator.Count == 0 && terminator.Clobbers == 0:
		from.after = code
	case to.in.len() == 1:
		to.before = code
	case from.after.len() == 0 && a.canHoist(e, terminator, code):
		from.after = code
	default:
		a.detours = append(a.detours, detour{code: code, to: e.to})
		a.takeDetour(id, int32(len(a.detours)))
	}
}

func (a *Allocator) findEdgeMoves(e *edge) {
	a.moves = a.moves[:0]
	for _, s := range a.edgeStores[e.stores.from:e.stores.to] {
		if seg := &a.segments[s]; seg.out != 0 && a.storesOnEviction(s) {
			a.addStoreMove(seg.v, seg.v, seg.out)
		}
	}
	for k, from := range a.linksOf(e) {
		seg := &a.segments[a.blocks[e.to].entry.from+int32(k)]
		if seg.in != 0 {
			a.addMove(seg.v, location{reg: seg.in}, a.source(seg.v, e), a.segments[from].out)
		} else if !a.vars[seg.v].remat {
			a.addStoreMove(seg.v, a.source(seg.v, e), a.segments[from].out)
		}
	}
	stamp, phis := int32(0), a.phisOf(e.to)
	for i := range phis {
		def, use := a.phiDef(&phis[i]), a.phiUse(&phis[i], e)
		if !a.isMemoryPhi(&phis[i]) || a.vars[def].web == a.vars[use].web {
			continue
		}
		if stamp == 0 {
			stamp = a.markExits(e.from)
		}
		a.addStoreMove(def, use, a.segments[a.markedExit(use, stamp)].out)
	}
}

func (a *Allocator) addStoreMove(def, value mir.Var, from mir.Reg) {
	a.addMove(def, location{slot: a.slotOf(def)}, value, from)
}

// maxHoisted is the most moves that may run for nothing on a branch's other side.
const maxHoisted = 2

// canHoist reports whether an edge's moves may go before the branch, which saves a block and
// a jump. They must write only registers that the other side does not need.
func (a *Allocator) canHoist(e *edge, terminator *mir.Inst, code extent) bool {
	outs := a.outEdgesOf(e.from)
	if len(outs) != 2 || terminator.Clobbers != 0 || len(a.reserved) > 0 {
		return false
	}
	other := &a.edges[outs[1-e.succIndex]]
	if other.to == e.to || e.freq < other.freq && (code.len() > maxHoisted || e.freq < other.freq/4) {
		return false
	}
	var needed units
	for _, op := range a.f.OperandsOf(terminator) {
		if op.Role != mir.Use {
			return false
		}
		needed.add(a.m.units[op.Reg])
	}
	need := func(s segmentID) { needed.add(a.m.units[a.segments[s].out]) }
	for _, s := range a.linksOf(other) {
		need(s)
	}
	for _, s := range a.edgeStores[other.stores.from:other.stores.to] {
		need(s)
	}
	stamp, phis := a.markExits(e.from), a.phisOf(other.to)
	for i := range phis {
		need(a.markedExit(a.phiUse(&phis[i], other), stamp))
	}
	for _, inst := range a.code[code.from:code.to] {
		if def := &a.f.Operands[inst.First]; def.Reg == 0 || a.m.units[def.Reg].overlaps(needed) {
			return false
		}
	}
	return true
}

// rewrite gives the blocks their new code, and adds the detours.
func (a *Allocator) rewrite() {
	f := a.f
	insts := make([]mir.Inst, 0, len(a.code)+len(a.detours))
	join := func(parts ...extent) []mir.Inst {
		start := len(insts)
		for _, part := range parts {
			insts = append(insts, a.code[part.from:part.to]...)
		}
		return insts[start:len(insts):len(insts)]
	}
	for b := range f.Blocks {
		block, info := &f.Blocks[b], &a.blocks[b]
		if !a.flow.Reachable(int32(b)) {
			*block = mir.Block{Label: block.Label}
			continue
		}
		split := max(info.code.to-1, info.code.from)
		block.Insts = join(info.before, extent{info.code.from, split}, info.after, extent{split, info.code.to})
		block.Preds = block.Preds[:0]
		for id := info.in.from; id < info.in.to; id++ {
			if a.detourOf[id] == 0 {
				block.Preds = append(block.Preds, mir.BlockID(a.edges[id].from))
			}
		}
	}
	first := mir.BlockID(len(f.Blocks))
	for id, number := range a.detourOf {
		if e := &a.edges[id]; number != 0 {
			f.Blocks[e.from].Succs[e.succIndex] = first + mir.BlockID(number-1)
		}
	}
	for i, d := range a.detours {
		jump := extent{int32(len(a.code)), int32(len(a.code)) + 1}
		a.code = append(a.code, mir.Inst{Op: mir.Jump, Origin: a.code[d.code.from].Origin})
		f.Blocks[d.to].Preds = append(f.Blocks[d.to].Preds, first+mir.BlockID(i))
		f.Blocks = append(f.Blocks, mir.Block{
			Insts: join(d.code, jump), Preds: d.preds, Succs: []mir.BlockID{mir.BlockID(d.to)}, Freq: d.freq,
		})
	}
}

// noteMerged says where the phis' values arrive.
func (a *Allocator) noteMerged() {
	for _, b := range a.flow.Order {
		phis, entry := a.phisOf(b), a.blocks[b].entry
		if len(phis) == 0 {
			continue
		}
		arrivals := map[mir.Var]mir.Reg{}
		for _, segment := range a.segments[entry.from:entry.to] {
			arrivals[segment.v] = segment.in
		}
		for i := range phis {
			merged := mir.Operand{Var: a.phiDef(&phis[i]), Role: mir.Def}
			if merged.Reg = arrivals[merged.Var]; merged.Reg == 0 {
				merged.Slot = a.slots[a.slotOfWeb[a.vars[merged.Var].web]].area
			}
			if a.vars[merged.Var].used && (merged.Reg != 0 || merged.Slot != 0) {
				a.f.Blocks[b].Merged = append(a.f.Blocks[b].Merged, merged)
			}
		}
	}
}
