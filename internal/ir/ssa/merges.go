package ssa

import (
	"cmp"
	"math"
	"slices"

	"pablo/graph/cfg"
	"pablo/internal/base/dense"
)

// The cost of a variable is how many operands its phis have in all.
const (
	unprunedCost   = 16      // for each edge and mention; past this, placement looks at the reads
	costPerMention = 32      // what any variable may have
	sharedCost     = 1 << 17 // what the variables of one function may have beyond that
	shortLife      = 64      // steps that a walk over a variable's live range may take, and as many for each read
)

// Merge says that a variable needs a phi in a block.
type Merge struct {
	Variable int32
	Block    cfg.Block
}

// placer finds where variables need phis. It may be reused.
//
// Dominance frontiers alone can ask for a phi for each variable at each join, though few are
// ever read. Where they ask for many, the placer leaves out those at which a variable is dead.
// Exact liveness is quadratic too, so it walks only short live ranges, and confines any other
// variable to the subtree of the dominator tree that holds all its mentions.
type placer struct {
	// Merges is the result of Place.
	Merges []Merge
	// IsPruned says that it may lack those at which a variable is dead.
	IsPruned bool

	flow          frontiers
	mentions      []mention
	lastAssigned  []cfg.Block // by variable: 1 + the block
	assigns, read dense.Groups[cfg.Block]
	order         []confined
	assigned      []int32 // by block: the last walk that found it to assign its variable
	live          []int32 // by block: the last walk that found its variable live there
	walk          int32
	work          []cfg.Block
}

type mention struct {
	variable int32
	block    cfg.Block
	assigns  bool
}

// confined is a variable that is dead at every join whose depth is floor or less.
type confined struct{ variable, floor int32 }

// Reset forgets all mentions. The flow has been analysed.
func (p *placer) Reset(f *cfg.Flow) {
	p.flow.Flow, p.flow.haveFrontiers = f, false
	p.mentions, p.lastAssigned = p.mentions[:0], p.lastAssigned[:0]
}

// Assigns notes that b assigns v. The mentions of one block come together, in their order.
func (p *placer) Assigns(v int32, b cfg.Block) { p.note(mention{v, b, true}) }

// Reads notes that b reads v. A client notes all reads or none.
func (p *placer) Reads(v int32, b cfg.Block) { p.note(mention{v, b, false}) }

func (p *placer) note(m mention) {
	p.lastAssigned = dense.Extended(p.lastAssigned, int(m.variable)+1)
	if last := &p.lastAssigned[m.variable]; *last != m.block+1 && p.flow.Reachable(m.block) {
		p.mentions = append(p.mentions, m)
		if m.assigns {
			*last = m.block + 1
		}
	}
}

// Place fills Merges. Some programs really need a number of phi operands that is quadratic in
// their size. If giveUp is set, it is told the variables that would, and they get no Merges.
func (p *placer) Place(giveUp func(variable int32)) {
	variables := int32(len(p.lastAssigned))
	p.assigns.Reset(int(variables))
	for _, m := range p.mentions {
		if m.assigns {
			p.assigns.Add(m.variable, m.block)
		}
	}
	p.assigns.Seal()
	budget := unprunedCost * (p.flow.Edges() + len(p.mentions))
	if p.assigns.Len() == len(p.mentions) && giveUp == nil {
		budget = math.MaxInt
	}
	p.Merges, p.IsPruned = p.Merges[:0], false
	for v := range variables {
		cost := p.place(v, joinQuery{floor: -1, limit: budget})
		if budget -= cost; budget < 0 {
			p.placePruned(giveUp)
			return
		}
	}
}

// place adds v's merges unless they pass the query's limit, and returns their cost.
func (p *placer) place(v int32, q joinQuery) int {
	if len(p.assigns.Of(v)) == 0 {
		return 0
	}
	joins, cost := p.flow.findJoins(p.assigns.Of(v), q)
	if cost <= q.limit {
		for _, join := range joins {
			p.Merges = append(p.Merges, Merge{v, join})
		}
	}
	return cost
}

func (p *placer) placePruned(giveUp func(variable int32)) {
	f := &p.flow
	f.FindLoops()
	p.confine()
	p.Merges, p.IsPruned = p.Merges[:0], true
	shared := sharedCost + f.Edges()
	for _, c := range p.order {
		q := joinQuery{floor: c.floor, limit: math.MaxInt}
		if _, short := p.walkLiveRange(c.variable); short {
			q.wanted = func(b cfg.Block) bool { return p.live[b] == p.walk }
		}
		own := costPerMention * (len(p.assigns.Of(c.variable)) + len(p.read.Of(c.variable)))
		if giveUp != nil {
			q.limit = own + shared
		}
		cost := p.place(c.variable, q)
		if shared = max(shared-max(cost-own, 0), 0); cost > q.limit {
			giveUp(c.variable)
		}
	}
}

// confine lists the variables that may need phis, by rising floor.
func (p *placer) confine() {
	p.read.Reset(len(p.lastAssigned))
	for _, m := range p.mentions {
		if !m.assigns {
			p.read.Add(m.variable, m.block)
		}
	}
	p.read.Seal()
	p.assigned, p.live, p.walk = dense.Zeroed(p.assigned, p.flow.Len()), dense.Zeroed(p.live, p.flow.Len()), 0
	p.order = p.order[:0]
	for v := range int32(len(p.lastAssigned)) {
		floor, short := p.walkLiveRange(v)
		if !short {
			floor = p.floorOfMentions(v)
		}
		if floor != math.MaxInt32 {
			p.order = append(p.order, confined{v, floor})
		}
	}
	slices.SortStableFunc(p.order, func(a, b confined) int { return cmp.Compare(a.floor, b.floor) })
}

// walkLiveRange marks the blocks at whose start v is live, if they are few.
func (p *placer) walkLiveRange(v int32) (floor int32, short bool) {
	f := &p.flow
	p.walk++
	for _, b := range p.assigns.Of(v) {
		p.assigned[b] = p.walk
	}
	floor = math.MaxInt32
	steps := shortLife * (1 + len(p.read.Of(v)))
	for p.work = append(p.work[:0], p.read.Of(v)...); len(p.work) > 0; {
		b := dense.Pop(&p.work)
		if p.live[b] == p.walk {
			continue
		}
		if steps -= len(f.Preds(b)); steps < 0 {
			return 0, false
		}
		if p.live[b] = p.walk; len(f.Preds(b)) > 1 {
			floor = min(floor, f.Depth(b)-1)
		}
		for _, pred := range f.Preds(b) {
			if p.assigned[pred] != p.walk {
				p.work = append(p.work, pred)
			}
		}
	}
	return floor, true
}

// floorOfMentions is the depth of the block that dominates all of v's mentions, if no value of v
// can enter that block. It follows walkLiveRange.
func (p *placer) floorOfMentions(v int32) int32 {
	f, root := &p.flow, cfg.None
	for _, blocks := range [][]cfg.Block{p.assigns.Of(v), p.read.Of(v)} {
		for _, b := range blocks {
			root = f.CommonDominator(root, b)
		}
	}
	assignsFirst := p.assigned[root] == p.walk && !slices.Contains(p.read.Of(v), root)
	if assignsFirst || f.LoopOf(root) == 0 {
		return f.Depth(root)
	}
	return -1
}
