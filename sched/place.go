package sched

import (
	"math/rand/v2"
	"slices"

	"pablo/graph"
	"pablo/graph/cfg"
	"pablo/internal/base/dense"
	"pablo/internal/ir"
)

// A load whose state has more uses than this stays where it is, which is always safe.
const maxStateUses = 32

type placement struct {
	// Live lists the live nodes after Place, each after its inputs unless it is a phi.
	Live []graph.Node

	early, late []cfg.Block
	seen        []bool
	stack       []graph.Node
	roots       []graph.Node
	random      *rand.Rand
	cloning
}

// Place does what FindBlocks and EstimateFrequencies do, and gives every live node a block.
// It does not change g.
func (s *Schedule) Place(g *graph.Graph) {
	if s.FindBlocks(g); !s.placed {
		s.place(0, nil)
	}
	s.blockOf, s.placed = s.chosen, true
}

// PlaceEarly is the first half of Place. It is enough for Live and Earliest, and for the blocks of control and effects.
func (s *Schedule) PlaceEarly(g *graph.Graph) {
	if s.FindBlocks(g); !s.placed {
		s.placeEarly()
	}
	s.blockOf = s.chosen
}

// Run does what Place does, then orders each block and lays the blocks out.
func (s *Schedule) Run(g *graph.Graph) {
	cloneBudget := g.Len()/2 + 64
	if s.NoCopies {
		cloneBudget = 0
	}
	s.FindBlocks(g)
	s.place(cloneBudget, s.Stress)
	s.placed = false
	s.orderBlocks()
	s.layOut()
	s.complete, s.left = true, g.Version()
}

func (s *Schedule) place(cloneBudget int, random *rand.Rand) {
	g := s.g
	s.cloneBudget, s.clones, s.random = cloneBudget, s.clones[:0], random
	s.placeEarly()
	s.late = dense.Filled(s.late, g.Len(), cfg.None)
	for _, n := range s.Live {
		if g.Op(n) == graph.Phi {
			for _, p := range s.Preds(s.blockOf[n]) {
				s.needBy(g.In(n, s.Blocks[p].Way), p)
			}
		}
	}
	for _, n := range slices.Backward(s.Live) {
		s.placeLate(n)
	}
	for _, n := range s.Live {
		if g.Op(n) == graph.Proj && s.blockOf[n] == cfg.None {
			s.blockOf[n] = s.blockOf[g.ControlOf(n)]
		}
	}
	s.listClones()
}

// placeEarly finds the live nodes and, for each, the first block where its inputs are known.
func (s *Schedule) placeEarly() {
	g := s.g
	s.EstimateFrequencies()
	s.chosen = append(s.chosen[:0], s.fixed...)
	s.blockOf, s.Live = s.chosen, s.Live[:0]
	s.seen = ir.Table(g, s.seen)
	s.early = append(s.early[:0], s.blockOf...)
	s.deferCaughtResults()
	s.seen[graph.None] = true
	s.roots = append(s.roots[:0], s.pinned...)
	for i := 0; i < len(s.roots); i++ {
		for s.stack = append(s.stack, s.roots[i]); len(s.stack) > 0; {
			switch n := dense.Pop(&s.stack); {
			case n < 0:
				s.finishEarly(-n)
			case !s.seen[n]:
				s.startEarly(n)
			}
		}
	}
	for _, b := range s.Blocks {
		if g.Op(b.Head) != graph.Region {
			continue
		}
		for phi := range g.Uses(b.Head) {
			if !s.seen[phi] {
				s.blockOf[phi] = cfg.None
			}
		}
	}
}

// deferCaughtResults keeps all that uses a call's results from coming between it and its Catch.
func (s *Schedule) deferCaughtResults() {
	g := s.g
	for b := range s.Blocks {
		if end := s.Blocks[b].End; g.Op(end) == graph.Catch {
			for result := range g.Uses(ir.CaughtCall(g, end)) {
				if g.Type(result) != graph.Control {
					s.early[result] = s.Succs(cfg.Block(b))[graph.ProjReturned]
				}
			}
		}
	}
}

func (s *Schedule) startEarly(n graph.Node) {
	g := s.g
	s.seen[n] = true
	s.stack = append(s.stack, -n)
	switch g.Op(n) {
	case graph.Region:
	case graph.Phi:
		for _, p := range s.Preds(s.blockOf[n]) {
			if in := g.In(n, s.Blocks[p].Way); !s.seen[in] {
				s.roots = append(s.roots, in)
			}
		}
	default:
		for _, in := range slices.Backward(g.Inputs(n)) {
			if !s.seen[in] {
				s.stack = append(s.stack, in)
			}
		}
	}
}

func (s *Schedule) finishEarly(n graph.Node) {
	s.Live = append(s.Live, n)
	if s.early[n] != cfg.None {
		return
	}
	early := cfg.Block(0)
	for _, in := range s.g.Inputs(n) {
		if b := s.early[in]; b > 0 && s.Depth(b) > s.Depth(early) {
			early = b
		}
	}
	s.early[n] = early
}

// needBy notes that n must be known in b.
func (s *Schedule) needBy(n graph.Node, b cfg.Block) {
	if n != graph.None && s.blockOf[n] == cfg.None {
		s.late[n] = s.CommonDominator(s.late[n], b)
	}
}

// placeLate picks n's block. All its users have theirs.
func (s *Schedule) placeLate(n graph.Node) {
	g := s.g
	switch op := g.Op(n); {
	case op == graph.Phi || op == graph.Region:
		return
	case s.blockOf[n] != cfg.None:
	case op == graph.Proj:
		s.needBy(g.ControlOf(n), s.late[n])
		return
	case op == graph.Sigma:
		s.blockOf[n] = s.early[n]
	case ir.IsRead(op):
		s.blockOf[n] = s.best(n, s.beforeWriters(n))
	default:
		s.blockOf[n] = s.best(n, s.late[n])
		s.cloneIfColder(n)
	}
	s.needInputs(n)
}

func (s *Schedule) needInputs(n graph.Node) {
	for _, in := range s.g.Operands(n) {
		s.needBy(in, s.blockOf[n])
	}
}

// best picks the least frequent block from late up to n's earliest. Only leaving a loop
// makes a dominator less frequent, so it tries the block before each loop.
func (s *Schedule) best(n graph.Node, late cfg.Block) cfg.Block {
	floor := s.Depth(s.early[n])
	if s.random != nil && s.g.Op(n) != graph.MergeMem {
		for s.Depth(late) > floor && s.random.IntN(3) > 0 {
			late = s.Idom(late)
		}
		return late
	}
	if s.LoopOf(late) == 0 || s.isFree(n) {
		return late
	}
	best := late
	for b, steps := late, 0; s.LoopOf(b) != 0 && steps < solvedDepth; steps++ {
		loop := &s.Loops[s.LoopOf(b)]
		b = s.Idom(loop.Header)
		if loop.Irreducible {
			b = s.CommonDominator(b, best)
		}
		if s.Depth(b) < floor {
			break
		}
		if s.Blocks[b].Freq < s.Blocks[best].Freq && s.Dominates(b, late) {
			best = b
		}
	}
	return best
}

// isFree reports whether n usually folds into its user, so that hoisting only ties up a register.
func (s *Schedule) isFree(n graph.Node) bool {
	switch g := s.g; g.Op(n) {
	case graph.Cmp, graph.FCmp, graph.Trunc:
		return !g.Type(n).IsVector()
	case graph.AddPtr:
		offset, ok := g.Int(g.Right(n))
		return ok && offset == int64(int32(offset)) && g.Op(g.Left(n)) != graph.Global
	case graph.MergeMem:
		return true
	}
	return false
}

// beforeWriters is the latest block for a load that no path reaches after its state is overwritten.
func (s *Schedule) beforeWriters(load graph.Node) cfg.Block {
	g := s.g
	early, late := s.early[load], s.late[load]
	state, slice := g.In(load, graph.InMemory), g.Access(load).Slice()
	if late == early || g.UseCount(state) > maxStateUses {
		return early
	}
	// A writer that early does not dominate cannot lie between early and late.
	before := func(b cfg.Block) {
		if b != cfg.None && s.Dominates(early, b) {
			late = s.CommonDominator(late, b)
		}
	}
	for user, i := range g.Uses(state) {
		switch op := g.Op(user); {
		case op == graph.Phi && g.Access(user).Slice() == slice:
			before(s.UseBlock(user, i))
		case op == graph.MergeMem && i == 1+int(slice):
			if g.UseCount(user) > maxStateUses {
				return early
			}
			for barrier := range g.Uses(user) {
				before(s.blockOf[barrier])
			}
		case op.IsEffect() && ir.StateTaken(g, user, slice) == state:
			before(s.blockOf[user])
		}
	}
	return late
}

// Earliest is the first block in which all of n's inputs are known. It follows PlaceEarly.
func (s *Schedule) Earliest(n graph.Node) cfg.Block { return s.early[n] }
