package vectorize

import (
	"cmp"
	"math/bits"
	"slices"

	"pablo/graph"
	"pablo/internal/analysis/alias"
	"pablo/internal/ir"
	"pablo/internal/ir/module"
	"pablo/sched"
)

// maxRun bounds the stores that are looked at together, and the terms of a sum.
const maxRun = 64

// Packer makes vectors of straight code. It starts from stores that lie side by side, or from the terms of
// a long sum, and follows their operands for as long as all lanes do the same. It may be reused.
type Packer struct {
	Schedule *sched.Schedule

	g        *graph.Graph
	f        *module.Function
	hidden   []bool
	alias    alias.Analysis
	prepared bool
	run      []neighbour
	tree
}

// neighbour is a store, with its address taken apart.
type neighbour struct {
	store, base  graph.Node
	offset, size int64
	order        int // among the stores of its run
}

// Run packs what it can in f. Hidden is as for alias analysis.
func (p *Packer) Run(f *module.Function, hidden []bool) {
	g := f.Graph
	p.g, p.f, p.hidden, p.prepared = g, f, hidden, false
	if f.Machine.PreferredVectorBits() == 0 {
		return
	}
	for n := range graph.Node(g.Len()) {
		switch op := g.Op(n); {
		case op == graph.Store && p.follows(n, g.In(n, graph.InMemory)) && !p.isFollowed(n):
			for n != graph.None {
				n = p.packStores(n)
			}
		case p.isSum(n) && g.Op(ir.SoleUser(g, n)) != op && (g.Op(g.Left(n)) == op || g.Op(g.Right(n)) == op):
			p.packSum(n)
		}
	}
}

// prepare does what only a function with a seed needs. Packing changes no block, and lets no address escape.
func (p *Packer) prepare() {
	if !p.prepared {
		p.alias.Analyze(p.f, p.hidden)
		p.Schedule.FindBlocks(p.g)
		p.Schedule.EstimateFrequencies()
		p.prepared = true
	}
}

// follows reports whether a store takes the state of another, with no call or branch between them.
func (p *Packer) follows(store, before graph.Node) bool {
	g := p.g
	return g.Op(store) == graph.Store && g.Op(before) == graph.Store && g.ControlOf(store) == g.ControlOf(before)
}

func (p *Packer) isFollowed(store graph.Node) bool {
	for user := range p.g.Uses(store) {
		if p.follows(user, store) {
			return true
		}
	}
	return false
}

// packStores takes the run of stores that ends in last, and returns the one before it if the run goes on.
func (p *Packer) packStores(last graph.Node) (rest graph.Node) {
	g := p.g
	p.run = p.run[:0]
	for rest = last; rest != graph.None && len(p.run) < maxRun; {
		store, t := rest, g.Type(g.In(rest, graph.InValue))
		if base, offset := ir.SplitOffset(g, g.In(store, graph.InAddress)); isLane(t) {
			p.run = append(p.run, neighbour{store, base, offset, t.Bytes(), -len(p.run)})
		}
		if rest = g.In(store, graph.InMemory); !p.follows(store, rest) {
			rest = graph.None
		}
	}
	slices.SortFunc(p.run, func(x, y neighbour) int {
		return cmp.Or(cmp.Compare(x.base, y.base), cmp.Compare(x.offset, y.offset), x.order-y.order)
	})
	for run := p.run; len(run) > 1; {
		first, count := run[0], 1
		for count < len(run) && run[count].base == first.base && run[count].size == first.size &&
			run[count].offset == first.offset+int64(count)*first.size {
			count++
		}
		lanes := p.mostLanes(count, 8*first.size)
		for lanes > 1 && (int64(lanes)*first.size < minPackedBytes || !p.packNeighbours(run[:lanes])) {
			lanes /= 2
		}
		run = run[lanes:]
	}
	return rest
}

// Fewer bytes than this go as well in a general register.
const minPackedBytes = 4

// mostLanes is the longest vector that count elements of so many bits can fill. Straight code gains
// too little from the longest registers to pay for loads that span several recent stores.
func (p *Packer) mostLanes(count int, elemBits int64) int {
	const longest = 256
	return min(1<<(bits.Len(uint(count))-1), maxPacked, min(p.f.Machine.PreferredVectorBits(), longest)/int(elemBits))
}

// packNeighbours replaces stores that lie side by side with one, in the place of the last.
func (p *Packer) packNeighbours(stores []neighbour) bool {
	g := p.g
	p.prepare()
	last := slices.MaxFunc(stores, func(x, y neighbour) int { return x.order - y.order }).store
	var values, replaced []graph.Node
	for _, s := range stores {
		values, replaced = append(values, g.In(s.store, graph.InValue)), append(replaced, s.store)
	}
	weight := p.Schedule.Blocks[p.Schedule.BlockOf(g.ControlOf(last))].Freq
	p.grow(values, weight)
	if !p.gains(replaced, weight*float32(len(stores)-1)) || !p.maySink(replaced, last) || !g.Permit("pack stores") {
		return false
	}
	g.Position = g.PositionOf(last)
	vector := p.build(rootBundle)
	address := g.In(stores[0].store, graph.InAddress)
	for _, store := range replaced {
		if store != last {
			g.Replace(store, g.In(store, graph.InMemory))
		}
	}
	at := ir.Before(g, last)
	g.Replace(last, at.Store(address, vector, sliceOf(g, last)))
	return true
}

// maySink reports whether nothing between some stores and the last of them touches what they write.
// That includes the loads that the tree takes back there from later on, to feed a loop's next iteration.
func (p *Packer) maySink(stores []graph.Node, last graph.Node) bool {
	g := p.g
	var passed []graph.Node
	for state, left := last, len(stores); left > 0; state = g.In(state, graph.InMemory) {
		for user := range g.Uses(state) {
			if state != last && g.Op(user) != graph.Store {
				passed = append(passed, user)
			}
		}
		for _, b := range p.bundles {
			if state != last && b.state == state {
				passed = append(passed, b.lanes...)
			}
		}
		if !slices.Contains(stores, state) {
			passed = append(passed, state)
			continue
		}
		conflicts := func(n graph.Node) bool {
			isPlain := g.Op(n) == graph.Load || g.Op(n) == graph.Store
			return !isPlain || p.alias.MayOverlap(p.alias.Ahead(n), p.alias.Of(state))
		}
		if left--; slices.ContainsFunc(passed, conflicts) {
			return false
		}
	}
	return true
}
